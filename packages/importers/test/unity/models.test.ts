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

test.each([binaryFbx, textFbx])(
  'an FBX 6.1 has the nodes and meshes of its FBX 7, and is drawn from the scene',
  async (write) => {
    const nodes = [
      { name: 'Hall', settings: { 'Lcl Translation': [0, 0, 50], 'Lcl Rotation': [90, 0, 0] } },
      { name: 'Floor', parent: 'Hall', polygon: L_FLOOR, settings: { 'Lcl Scaling': [2, 1, 1] } },
      { name: 'Lamp' },
    ]
    const axes = { UpAxis: [2], FrontAxis: [1], FrontAxisSign: [-1], UnitScaleFactor: [2] }
    const [old, modern] = await Promise.all(
      [6100, 7400].map((version) =>
        importLevel([instance(100, 3)], {
          'Assets/Room.fbx': write(nodes, axes, version),
          'Assets/Room.fbx.meta': meta(3, 'ModelImporter:\n  meshes:\n    addColliders: 1\n'),
        }),
      ),
    )
    const withoutMeshes = ({ scene }: typeof old) => scene.nodes.map((node) => ({ ...node, mesh: null }))
    expect(old.warnings).toEqual([])
    expect(withoutMeshes(old)).toEqual(withoutMeshes(modern))
    expect(old.node('Floor').mesh).toMatchObject({ type: 'inline' })
    expect(modern.node('Floor').shape).toMatchObject(old.scene.geometries?.[0] ?? { missing: true })
    const { physics } = await load(backends[0], old.scene)
    expect(raycast(physics, { origin: [7, 3, 1], direction: [0, -1, 0] })?.distance).toBeCloseTo(2)
  },
)

test("Unity 4's settings take no notice of a file's units", async () => {
  const { node } = await importLevel([instance(100, 3)], {
    'Assets/Old.fbx': binaryFbx(SKELETON),
    'Assets/Old.fbx.meta': meta(3, 'ModelImporter:\n  serializedVersion: 15\n  meshes:\n    globalScale: .01\n'),
  })
  expect(node('Hips').Transform).toEqual({ position: [0, 1, 0] })
})

test.each(['    fileIdsGeneration: 1\n', ''])(
  "edits to a model's children are found by their names with %j",
  async (key) => {
    const named = (type: string, name: string) => xxHash64(`Type:${type}->${name}0`)
    const files = {
      'Assets/House.fbx': binaryFbx(['Wall', 'Door', 'Roof'].map((name) => ({ name, polygon: L_FLOOR }))),
      'Assets/House.fbx.meta': meta(3, `ModelImporter:\n  meshes:\n    addColliders: 1\n${key}`),
    }
    const edits = (door: string, roof: string) =>
      instance(
        100,
        3,
        [
          [door, 'm_IsTrigger', 1],
          [named('Transform', 'Wall'), 'm_LocalPosition.y', 4],
        ],
        { m_RemovedComponents: [ref(roof, 3)] },
      )
    const added = [
      stripped('GameObject', 200, 100, named('GameObject', 'Roof'), 3),
      component(201, 200, ['BoxCollider']),
    ]
    const { node, warnings } = await importLevel(
      [edits(named('MeshCollider', 'Door'), named('MeshCollider', 'Roof')), ...added],
      files,
    )
    expect(warnings).toEqual([])
    expect(named('GameObject', '//RootNode')).toBe('-927199367670048503')
    expect([node('Wall').Transform, node('Door').Collider?.sensor, node('Roof').shape?.type]).toEqual([
      { position: [0, 4, 0] },
      true,
      'box',
    ])
    expect((await importLevel([edits('77', '78')], files)).warnings).toEqual([
      expect.stringMatching(/changes to 2 of its objects/),
    ])
  },
)

test('a child with the name of the root is found under that name and a number', async () => {
  const nodes = [{ name: 'Rock' }, { name: 'Rock', parent: 'Rock', polygon: L_FLOOR }]
  const table = '  fileIDToRecycleName:\n    400000: //RootNode\n    6400002: Rock 1\n'
  const { scene, warnings } = await importLevel([instance(100, 3, [[6400002, 'm_IsTrigger', 1]])], {
    'Assets/Rock.fbx': binaryFbx(nodes),
    'Assets/Rock.fbx.meta': meta(3, `ModelImporter:\n${table}  meshes:\n    addColliders: 1\n`),
  })
  expect(warnings).toEqual([])
  expect(scene.nodes[1].components?.Collider?.sensor).toBe(true)
})

test('an OBJ has a child for each group, and a bad one is told of by its line', async () => {
  const importObj = (text: string) =>
    importLevel([instance(100, 3)], {
      'Assets/Yard.obj': text,
      'Assets/Yard.obj.meta': meta(3, 'ModelImporter:\n  meshes:\n    addColliders: 1\n    globalScale: 2\n'),
    })
  const floor = 'o Yard\r\nv 0 1 0\r\nv 0 1 2\r\nv 2 1 2 # a comment\r\nv 2 1 0\r\nf 1/1/1 2//1 \\\r\n3 4\r\n'
  const { scene, warnings } = await importObj(`${floor}g stone step\nv 5 2 0\nv 5 2 1\nv 6 2 0\nf -3 -2 -1`)
  expect(warnings).toEqual([])
  expect(scene.nodes.map(({ name, mesh }) => `${name} ${mesh?.type}`)).toEqual([
    'Yard undefined',
    'default inline',
    'stone_step inline',
  ])
  const { physics } = await load(backends[0], scene)
  const heightAt = (x: number) => raycast(physics, { origin: [x, 9, 0.5], direction: [0, -1, 0] })?.point[1]
  expect([3.9, 6, 10.5].map(heightAt)).toEqual([expect.closeTo(2), undefined, expect.closeTo(4)])
  expect((await importObj(floor)).scene.nodes).toHaveLength(2)
  expect((await importObj(`${floor}f 1 2 9\n`)).warnings[0]).toMatch(/Yard\.obj:8: .*names a vertex/)
  expect((await importObj(`${floor}v 1,5 2 0\n`)).warnings[0]).toMatch(/Yard\.obj:8: .*three numbers/)
})
