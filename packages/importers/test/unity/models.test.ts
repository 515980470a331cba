import { getRagdollParts, installRagdolls, raycast } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { Bone, Group } from 'three'
import { expect, test } from 'vitest'
import { bindRagdoll, createThreeSync } from '../../../three-sync/src/index.js'
import { xxHash64 } from '../../src/unity/models/xxhash.js'
import { binaryFbx, type FbxNode, textFbx } from './fbx.js'
import { component, importLevel, instance, meta, object, ref, stripped, xyz } from './files.js'
import { backends, expectNear, load, onEachBackend } from './world.js'

/** In centimetres. */
const BONES: [name: string, parent: string | undefined, position: number[]][] = [
  ['Hips', undefined, [0, 100, 0]],
  ['Spine', 'Hips', [0, 30, 0]],
  ['LeftLeg', 'Hips', [15, -15, 0]],
  ['LeftKnee', 'LeftLeg', [0, -40, 0]],
  ['RightLeg', 'Hips', [-15, -15, 0]],
]
const SKELETON: FbxNode[] = [
  ...BONES.map(([name, parent, position]) => ({ name, parent, settings: { 'Lcl Translation': position } })),
  { name: 'Skin' },
]

function pathOf(name: string): string {
  const parent = BONES.find((bone) => bone[0] === name)?.[1]
  return `${parent ? pathOf(parent) : '//RootNode/root'}/${name}`
}

const hashed = (name: string) => xxHash64(`Type:GameObject->${pathOf(name)}0`)
const numbered = (name: string) => 100002 + 2 * BONES.findIndex((bone) => bone[0] === name)
const OLD_TABLE = `  fileIDToRecycleName:\n    400000: //RootNode\n${BONES.map(([name]) => `    ${numbered(name)}: ${name}\n`).join('')}`
const NEW_TABLE = `  internalIDToNameTable:\n${BONES.map(([name]) => `  - first:\n      1: ${numbered(name)}\n    second: ${name}\n`).join('')}`
const HASHED_ROOT = '-8679921383154817045'

/** A ragdoll on an instance of the model, 2 m along Unity's X. */
function importRagdoll(
  model: Uint8Array,
  table: string,
  idOf: (name: string) => string | number,
  root: string | number,
) {
  const parts = BONES.flatMap(([name, parent], index) => {
    const id = 200 + 10 * index
    const limits = { m_Axis: xyz(-1, 0, 0), m_LowTwistLimit: { limit: 0 }, m_HighTwistLimit: { limit: 80 } }
    const m_ConnectedBody = ref(201 + 10 * BONES.findIndex((bone) => bone[0] === parent))
    return [
      stripped('GameObject', id, 100, idOf(name), 3),
      component(id + 1, id, ['Rigidbody', { m_Mass: 2 }]),
      component(id + 2, id, ['CapsuleCollider', { m_Radius: 0.05, m_Height: 0.2, m_Center: xyz(0, -0.1, 0) }]),
      ...(parent ? [component(id + 3, id, ['CharacterJoint', { m_ConnectedBody, ...limits }])] : []),
    ]
  })
  return importLevel([instance(100, 3, [[root, 'm_LocalPosition.x', 2]]), ...parts], {
    'Assets/Hero.fbx': model,
    'Assets/Hero.fbx.meta': meta(3, `ModelImporter:\n${table}  meshes:\n    globalScale: 1\n`),
  })
}

test('the hash gives the ids that Unity gives the top of every model', () => {
  expect(xxHash64('Type:GameObject->//RootNode/root0')).toBe('919132149155446097')
  expect(xxHash64('Type:Transform->//RootNode/root/Transform0')).toBe(HASHED_ROOT)
  expect(xxHash64('a')).toBe('-3292477735350538661')
})

test.each([
  ['hashes', binaryFbx, '', hashed, HASHED_ROOT],
  ['fileIDToRecycleName', textFbx, OLD_TABLE, numbered, 400000],
  ['internalIDToNameTable', binaryFbx, NEW_TABLE, numbered, 400000],
])('the bones of a model instance are found by %s', async (_, write, table, idOf, root) => {
  const { scene, warnings } = await importRagdoll(write(SKELETON), table, idOf, root)
  expect(warnings).toEqual([])
  expect(scene.nodes.filter(({ components }) => components?.Joint)).toHaveLength(4)
  expect(scene.ragdolls).toMatchObject([{ name: 'Hero', node: 0, parts: { length: 5 }, joints: { length: 4 } }])
  const { position } = await load(backends[0], scene)
  expectNear(position('LeftKnee'), [-2 + 0.15, 0.45, 0], 1e-6)
})

test('bones whose ids are unknown give the advice to unpack, and the instance keeps its place', async () => {
  const { node, warnings } = await importRagdoll(binaryFbx(SKELETON), '', numbered, 400000)
  expect(node('Hero').Transform).toEqual({ position: [-2, 0, 0] })
  expect(warnings).toEqual([expect.stringMatching(/^Hero: .*4 CharacterJoint, 5 Rigidbody.*Unpack Completely/)])
})

onEachBackend('a ragdoll from Unity', (backend) => {
  test("bindRagdoll puts its definition on the model's own skeleton", async () => {
    const { scene } = await importRagdoll(binaryFbx(SKELETON), '', hashed, HASHED_ROOT)
    const { physics, level } = await load(backend, { ...scene, nodes: [{}] })
    const model = new Group()
    for (const [name, parent, position] of BONES) {
      const bone = Object.assign(new Bone(), { name })
      bone.position.fromArray(position).multiplyScalar(0.01)
      model.getObjectByName(parent ?? '')?.add(bone)
    }
    const { definition } = level.ragdolls[0]
    expectNear(definition.parts.find(({ name }) => name === 'LeftKnee')?.position ?? [], [0.15, 0.45, 0], 1e-6)
    const { Ragdoll } = installRagdolls(physics)
    const entity = addEntity(
      physics.world,
      physics.components.Transform.with({}),
      Ragdoll.with({ definition, hitboxes: true }),
    )
    bindRagdoll(createThreeSync(physics), entity, model)
    physics.tick()
    const knee = getRagdollParts(physics, entity).find(({ bone }) => bone === 'LeftKnee')
    const hit = raycast(physics, { origin: [0.15, 0.35, 1], direction: [0, 0, -1], sensors: true })
    expect(hit).toMatchObject({ entity: knee?.entity, distance: expect.closeTo(0.95) })
  })
})

/** An L of three square metres that faces +Y, listed from a corner from which a fan would cover its notch. */
const L_FLOOR = [2, 0, 0, 0, 0, 0, 0, 0, 2, 1, 0, 2, 1, 0, 1, 2, 0, 1].map((metres) => 100 * metres)

test.each([binaryFbx, textFbx])('a MeshCollider reads a concave face of an FBX about its pivot', async (write) => {
  const m_Mesh = ref(xxHash64('Type:Mesh->Floor0'), 3)
  const nodes = [
    { name: 'Other', polygon: [0, 0, 0, 1, 0, 0, 0, 1, 0] },
    { name: 'Floor', polygon: L_FLOOR, settings: { RotationPivot: [0, 100, 0] } },
  ]
  const { scene, node } = await importLevel(
    [object(10, 'A', {}, ['MeshCollider', { m_Mesh }], ['MeshFilter', { m_Mesh }])],
    {
      'Assets/Room.fbx': write(nodes),
      'Assets/Room.fbx.meta': meta(3),
    },
  )
  expect(node('A').mesh).toMatchObject({
    file: 'Assets/Room.fbx',
    name: 'Floor',
    scale: [0.01, 0.01, 0.01],
    position: [0, -1, 0],
  })
  const { physics } = await load(backends[0], scene)
  const drop = (x: number, z: number) => raycast(physics, { origin: [x, 0, z], direction: [0, -1, 0] })?.distance
  expect([drop(1.5, 0.5), drop(0.5, 1.5), drop(1.2, 1.2)]).toEqual([expect.closeTo(1), expect.closeTo(1), undefined])
})

test('a model with Z up is turned upright, and its only top node is its root', async () => {
  const nodes = [{ name: 'Top' }, { name: 'Tip', parent: 'Top', settings: { 'Lcl Translation': [1, 2, 3] } }]
  const axes = { UpAxis: [2], FrontAxis: [1], FrontAxisSign: [-1], UnitScaleFactor: [100] }
  const { scene } = await importLevel([instance(100, 3)], {
    'Assets/Max.fbx': binaryFbx(nodes, axes),
    'Assets/Max.fbx.meta': meta(3),
  })
  expect(scene.nodes.map(({ name }) => name)).toEqual(['Max', 'Tip'])
  expectNear((await load(backends[0], scene)).position('Tip'), [1, 3, -2], 1e-6)
})

test('a mesh comes from a glTF, or from the hook, and an unreadable model is told of', async () => {
  const vertices = [0, 0, 0, 1, 0, 0, 0, 1, 0]
  const gltf = JSON.stringify({
    asset: { version: '2.0' },
    meshes: [{ name: 'Rock', primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: 'VEC3' }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36, uri: 'rock.bin' }],
  })
  const level = [object(10, 'A', {}, ['MeshCollider', { m_Mesh: ref(xxHash64('Type:Mesh->Rock0'), 3) }])]
  const inFile = (name: string, content: string) => ({ [`Assets/${name}`]: content, [`Assets/${name}.meta`]: meta(3) })
  const files = { ...inFile('Rock.gltf', gltf), 'Assets/rock.bin': Float32Array.from(vertices).buffer }
  const shape = { type: 'mesh', vertices, indices: [0, 1, 2] }
  expect((await importLevel(level, files)).node('A').shape).toEqual(shape)
  const readModel = () => ({ nodes: [], meshes: [{ name: 'Rock', ...shape }] })
  expect((await importLevel(level, inFile('Rock.blend', ''), { readModel })).node('A').shape).toEqual(shape)
  expect((await importLevel(level, inFile('Rock.blend', ''))).warnings[0]).toMatch(/^A: .*\.blend files are not read/)
  const pointer = inFile('Rock.fbx', 'version https://git-lfs.github.com/spec/v1\n')
  expect((await importLevel(level, pointer)).warnings[0]).toMatch(/^A: .*Git LFS pointer/)
})
