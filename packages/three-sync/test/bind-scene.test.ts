import {
  instantiate,
  type LoadSceneOptions,
  loadScene,
  type Physics,
  raycast,
  type SceneFile,
  type SceneNode,
  saveScene,
  shatter,
  shiftOrigin,
} from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { BoxGeometry, Mesh, MeshBasicMaterial, type Object3D, Raycaster, Vector3 } from 'three'
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'
import { describe, expect, it } from 'vitest'
import { type BindSceneOptions, bindScene } from '../src/index.js'
import { createScene } from './setup.js'

/** A corner of a cube, which no turn or mirror maps onto itself. */
const WEDGE = { vertices: [0, 0, 0, 1, 0, 0, 0, 0.7, 0, 0, 0, 0.4], indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] }
const SHAPES: SceneFile['shapes'] = [
  { type: 'mesh', ...WEDGE },
  { type: 'box', halfExtents: [0.5, 0.5, 0.5] },
  { type: 'sphere', radius: 0.5 },
  { type: 'capsule', radius: 0.5, halfHeight: 0.5 },
  { type: 'cylinder', radius: 0.5, halfHeight: 1 },
]
const TURN = [0.1, 0.5, 0.5, 0.7]
const AWAY = { position: [3, 4, 5], rotation: [0.6, 0, 0, 0.8] }
const CUBE = { type: 'primitive', primitive: 'cube' } as const

async function show(nodes: SceneNode[], options?: BindSceneOptions, loadOptions?: LoadSceneOptions) {
  const context = await createScene()
  const scene = { format: 'bitphys-scene', version: 1, shapes: SHAPES, geometries: [WEDGE], nodes }
  const loaded = loadScene(context.physics, scene, loadOptions)
  const bound = bindScene(context.view, loaded, options)
  context.frames()
  return { ...context, loaded, bound }
}

/** Rays from all round a point inside the shape meet what is drawn where they meet the collider. */
function expectCoincidence(physics: Physics, entity: number, object: Object3D | undefined, tolerance = 1e-4) {
  if (!object) throw new Error('The entity has no object')
  object.updateWorldMatrix(true, true)
  const inside = object.localToWorld(new Vector3(0.1, 0.1, 0.1))
  for (let ray = 0; ray < 12; ray++) {
    const direction = new Vector3(Math.sin(ray), Math.cos(2.3 * ray), Math.sin(1.7 * ray + 1)).normalize()
    const origin = inside.clone().addScaledVector(direction, -5)
    const query = { origin: origin.toArray(), direction: direction.toArray() }
    const solid = raycast(physics, { ...query, predicate: (other) => other === entity })
    const [drawn] = new Raycaster(origin, direction).intersectObject(object)
    expect(Math.abs(drawn?.distance - (solid?.distance ?? Number.NaN))).toBeLessThan(tolerance)
  }
}

/** A glTF whose mesh 0 is the wedge, with X and Z times `sign`. */
function parseGltf(nodes: object[], roots: number[], sign = 1) {
  const floats = new Float32Array(WEDGE.indices.flatMap((at) => WEDGE.vertices.slice(3 * at, 3 * at + 3)))
  const binary = Buffer.from(floats.map((value, at) => (at % 3 === 1 ? value : sign * value)).buffer)
  const json = JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: roots }],
    nodes,
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 12, type: 'VEC3', min: [-1, 0, -1], max: [1, 1, 1] }],
    bufferViews: [{ buffer: 0, byteLength: binary.length }],
    buffers: [{ byteLength: binary.length }],
  })
  const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer)
  const text = Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)))
  const chunks = Buffer.concat([
    words(text.length),
    Buffer.from('JSON'),
    text,
    words(binary.length),
    Buffer.from('BIN\0'),
  ])
  const file = Buffer.concat([Buffer.from('glTF'), words(2, 12 + chunks.length + binary.length), chunks, binary])
  return new GLTFLoader().parseAsync(new Uint8Array(file).buffer, '')
}

describe('bindScene', () => {
  it('draws primitives and inline meshes where their colliders are, under a mirrored parent and in motion', async () => {
    const Transform = { position: [1, 0, 2], rotation: TURN }
    const primitives = (['cube', 'sphere', 'capsule', 'cylinder'] as const).map((primitive, index) => ({
      parent: 0,
      components: { Transform, Collider: { shape: index + 1, center: [0, 0.25, 0] } },
      mesh: { type: 'primitive', primitive, position: [0, 0.25, 0] } as const,
    }))
    const root = { Transform: { scale: [-2, 2, 2] }, Rigidbody: { motion: 'kinematic', linearVelocity: [3, 0, 0] } }
    const inline = {
      parent: 0,
      components: { Transform, Collider: { shape: 0 } },
      mesh: { type: 'inline', geometry: 0 },
    }
    const nodes = [{ components: root }, inline, ...primitives] as SceneNode[]
    const { physics, loaded, bound, frames } = await show(nodes, {}, AWAY)
    frames(3)
    // A frame is drawn a tick behind the colliders, so the comparison waits until they stand still.
    physics.components.Rigidbody.linearVelocityX[loaded.entities[0]] = 0
    frames(2)
    for (const entity of loaded.entities.slice(1)) expectCoincidence(physics, entity, bound.objects.get(entity), 0.02)
    expect(bound.unmatched).toEqual([])
  })

  it('asks the resolver for models, and lists those that it lacks', async () => {
    const model = (file: string) => ({ type: 'model', file, name: 'Box', scale: [0.01, 0.01, 0.01] }) as const
    const geometry = new BoxGeometry(100, 100, 100)
    const object = new Mesh(geometry).translateX(7)
    const material = new MeshBasicMaterial()
    const components = { Collider: { shape: 1 } }
    const nodes = ['a.fbx', 'b.glb', 'c.fbx'].map((file) => ({ name: file, components, mesh: model(file) }))
    const { physics, loaded, bound } = await show(nodes, {
      resolve: ({ file }) => ({ 'a.fbx': geometry, 'b.glb': object })[file],
      material: () => material,
    })
    for (const entity of loaded.entities.slice(0, 2)) expectCoincidence(physics, entity, bound.objects.get(entity))
    expect(bound.objects.get(loaded.entities[0])?.children[0]).toHaveProperty('material', material)
    const message = 'its mesh Box of c.fbx was not given by resolve'
    expect(bound.unmatched).toEqual([{ path: 'c.fbx', entity: loaded.entities[2], message }])
  })

  it('takes the objects of the glTF that the scene came from, for any number of loads', async () => {
    const gltf = await parseGltf(
      [
        { mesh: 0, translation: [1, 2, 3], children: [1] },
        { mesh: 0, rotation: TURN },
      ],
      [0],
    )
    const Collider = { shape: 0 }
    const nodes: SceneNode[] = [
      { components: { Transform: { position: [1, 2, 3] }, Collider }, mesh: { type: 'gltf', node: 0 } },
      {
        parent: 0,
        components: { Transform: { rotation: TURN }, Collider },
        mesh: { type: 'gltf', node: 1, visible: false },
      },
      { name: 'Lost', mesh: { type: 'gltf', node: 9 } },
    ]
    for (const pose of [{}, AWAY]) {
      const { physics, loaded, bound } = await show(nodes, { gltf }, pose)
      for (const entity of loaded.entities.slice(0, 2)) expectCoincidence(physics, entity, bound.objects.get(entity))
      expect(Array.from(bound.objects.values(), (object) => object.visible)).toEqual([true, false])
      expect(bound.unmatched).toMatchObject([{ path: 'Lost', message: 'the glTF has no node 9 in its scene' }])
    }
  })

  it('moves what no entity carries with the origin', async () => {
    const gltf = await parseGltf([{ mesh: 0 }, { name: 'Scenery', mesh: 0, translation: [1, 2, 3] }], [0, 1])
    const { physics, bound } = await show([{ mesh: { type: 'gltf', node: 0 } }], { gltf })
    shiftOrigin(physics, [10, 0, 0])
    expect(bound.object.getObjectByName('Scenery')?.getWorldPosition(new Vector3()).toArray()).toEqual([-9, 2, 3])
  })

  it.each([1, -1])('matches a separate glTF by path, with X and Z times %i', async (sign) => {
    const place = (x: number) => ({ mesh: 0, translation: [sign * x, 1, sign * 2] })
    const exported = [
      { name: 'Export', children: [1] },
      { name: 'My house', children: [2, 3, 4] },
      ...[1, 2].map((x) => ({ name: 'Wall.1', ...place(x) })),
      { name: 'Lamp', ...place(5) },
    ]
    const wall = (x: number) => ({ Transform: { position: [x, 1, 2] }, Collider: { shape: 0 } })
    const nodes: SceneNode[] = [
      { name: 'My house' },
      ...[1, 2].map((x) => ({ name: 'Wall.1', parent: 0, components: wall(x), mesh: CUBE })),
      { name: 'Door', parent: 0, mesh: { type: 'model', file: 'Door.fbx' } },
    ]
    const { physics, loaded, bound } = await show(nodes, { gltf: await parseGltf(exported, [0], sign) })
    for (const entity of loaded.findAll('Wall.1')) {
      const object = bound.objects.get(entity)
      expectCoincidence(physics, entity, object)
    }
    const lamp = bound.object.getObjectByName('Lamp')?.getWorldPosition(new Vector3())
    expect(lamp?.distanceTo(new Vector3(5, 1, 2))).toBeLessThan(1e-6)
    expect(bound.unmatched).toMatchObject([
      { path: 'My house/Lamp', entity: null },
      { path: 'My house/Door', entity: loaded.find('Door') },
    ])
  })

  it('shows a destructible whole until it breaks, and its pieces after, also once saved', async () => {
    const piece = { Collider: { shape: 2, enabled: false }, Rigidbody: {} }
    const { physics, world, loaded, bound } = await show([
      { components: { Collider: { shape: 1 }, Destructible: {} }, mesh: CUBE },
      { parent: 0, components: piece, mesh: CUBE },
      { parent: 0, components: piece, mesh: { ...CUBE, visible: false } },
    ])
    const visible = (group: Object3D) => group.children.map((object) => object.visible)
    expect(visible(bound.object)).toEqual([true, false, false])
    shatter(physics, loaded.entities[0])
    expect(visible(bound.object)).toEqual([false, true, true])
    const other = await createScene()
    expect(visible(bindScene(other.view, loadScene(other.physics, saveScene(physics))).object)).toEqual([
      false,
      true,
      true,
    ])
    removeEntity(world, loaded.entities[0])
    expect(visible(bound.object)).toEqual([true, true])
  })

  it('draws the copies of a prefab and not the prefab, and goes with the level', async () => {
    const { physics, loaded, bound, frames } = await show([
      { prefab: true },
      { parent: 0, components: { Collider: { shape: 1 } }, mesh: CUBE },
      { mesh: CUBE },
    ])
    expect(bound.object.children.length).toBe(1)
    const copy = instantiate(physics, loaded.entities[0], { position: [4, 0, 0], onCopy: bound.onCopy })
    frames()
    expect(bound.object.children.map((object) => object.position.x)).toEqual([0, 4])
    loaded.unload()
    removeEntity(physics.world, copy)
    expect([bound.object.children.length, bound.objects.size]).toEqual([0, 0])
  })

  it('frees the geometries that it made', async () => {
    const { bound } = await show([{ mesh: CUBE }, { mesh: CUBE }])
    const [first, second] = bound.object.children as Mesh[]
    let freed = 0
    first.geometry.addEventListener('dispose', () => freed++)
    expect(second.geometry).toBe(first.geometry)
    bound.dispose()
    expect(freed).toBe(1)
  })

  it('refuses what is no loaded scene or glTF', async () => {
    const { view, loaded } = await show([])
    expect(() => bindScene(view, loaded.scene as never)).toThrow('bindScene: loaded must be what loadScene returned')
    expect(() => bindScene(view, loaded, { gltf: new Mesh() as never })).toThrow(
      'bindScene.gltf must be what GLTFLoader',
    )
  })
})
