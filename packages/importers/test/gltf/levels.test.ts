import { getPairMaterial, installCharacters, raycast } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { describe, expect, test } from 'vitest'
import { backends, expectNear, onEachBackend, sphere, turn } from '../../../../tests/parity/context.js'
import {
  CUBE_MESH,
  componentsOf,
  convert,
  embed,
  gltf,
  type Json,
  khr,
  khrNode,
  sample,
  shaped,
  shapeOf,
  simulate,
} from './fixtures.js'

const STRICT = { strict: true }

/** Adds an accessor of floats to the cube's, for each list. */
function withFloats(...lists: [type: string, numbers: number[]][]): Json {
  const { accessors, bufferViews, buffers } = structuredClone<Record<string, Json[]>>(CUBE_MESH)
  for (const [type, numbers] of lists) {
    const buffer = buffers.push(embed(Buffer.from(new Float32Array(numbers).buffer))) - 1
    const bufferView = bufferViews.push({ buffer, byteLength: 4 * numbers.length }) - 1
    accessors.push({ bufferView, type, componentType: 5126, count: numbers.length / Number(type.at(-1)) })
  }
  return { accessors, bufferViews, buffers }
}

/** The height of the colliders at each place, or `null` where there are none. */
async function heightsOf(content: Json | Buffer, places: number[][], options = {}) {
  const { physics } = await simulate(backends[0], content, { ...STRICT, ...options })
  return places.map(([x, z]) => {
    const hit = raycast(physics, { origin: [x, 50, z], direction: [0, -1, 0] })
    return hit ? Math.round(100 * hit.point[1]) / 100 + 0 : null
  })
}

onEachBackend('a level', (backend) => {
  test.each([
    ['plain-level.gltf', 'Crate-rigid'],
    ['plain-level.draco.glb', 'Crate-rigid'],
    ['plain-level.meshopt.glb', 'Crate-rigid'],
    ['plain-level.gltfpack.glb', 'Crate-rigid'],
    ['double-sided-floor.gltf', 'Crate-rigid'],
    ['one-body-hides-names.gltf', 'Crate'],
    ['flat-box-floor.gltf', 'Crate'],
    ['flat-hull-floor.gltf', 'Crate'],
  ])('%s holds its crate', async (file, name) => {
    const { find, run, position } = await simulate(backend, sample(file), STRICT)
    run(120)
    expectNear(position(find(name)), [0, 0.5, 0], 0.01)
  })

  test("with Blender's filter holds what is on the game's own layers", async () => {
    const { world, physics, Transform, spawn, run, position } = await simulate(
      backend,
      sample('blender-default-filter.gltf'),
    )
    const ball = spawn({ shape: sphere(), position: [3, 2, 0], collider: { layer: 'debris' }, body: {} })
    const { Character } = installCharacters(physics)
    const player = addEntity(world, Transform.with({ position: [0, 1, 0] }), Character.with({ layer: 'player' }))
    Character.moveZ[player] = 2
    run(120)
    expectNear([...position(ball), ...position(player)], [3, 0.5, 0, 0, 0, 4], 0.03)
  })

  test('averages frictions that have no mode', async () => {
    const { find, run, velocity } = await simulate(backend, sample('friction-no-combine.gltf'), STRICT)
    run(60)
    const slope = Math.asin(0.2571)
    expectNear(Math.hypot(...velocity(find('Sticky'))), 0, 0.01)
    expectNear(Math.hypot(...velocity(find('Slippery'))), 9.81 * (Math.sin(slope) - 0.01 * Math.cos(slope)), 0.05)
  })

  test('takes the smaller restitution where it says so', async () => {
    const { find, run, position } = await simulate(backend, sample('combine-minimum.gltf'), STRICT)
    run(75)
    expectNear(position(find('Ball')), [0, 0.5, 0], 0.01)
  })

  test('holds a weight on a pin from Godot', async () => {
    const { find, run, position } = await simulate(backend, sample('godot-pin-joint.gltf'), STRICT)
    run(120)
    expectNear(position(find('Weight')), [0, 3, 0], 0.01)
  })

  test.each([0.01, 1, 100])('with a flat box scaled by %d stops a small, fast ball', async (factor) => {
    const shapes = [{ type: 'box', box: { size: [4 / factor, 0, 4 / factor] } }]
    const floor = khrNode('Floor', { collider: shaped() }, { scale: [factor, factor, factor] })
    const { spawn, run, position } = await simulate(backend, khr([floor], { shapes }), STRICT)
    const ball = spawn({ shape: sphere(0.05), position: [0, 3, 0], body: { linearVelocity: [0, -40, 0] } })
    run(30)
    expectNear(position(ball), [0, 0.05, 0], 0.005)
  })
})

test("a level's missing combine modes leave the game's own bodies their rules", async () => {
  const { physics, find, spawn } = await simulate(backends[0], sample('friction-no-combine.gltf'))
  const ball = spawn({ shape: sphere(), position: [0, 9, 0], collider: { restitution: 0.9 }, body: {} })
  expectNear(getPairMaterial(physics, ball, find('Slope')).restitution, 0.9, 1e-6)
})

describe('a flat shape', () => {
  test('that is a hull covers its whole outline, and no more', async () => {
    const ell = [0, 0, 0, 4, 0, 0, 4, 0, 1, 1, 0, 1, 1, 0, 4, 0, 0, 4]
    const meshes = [{ primitives: [{ attributes: { POSITION: 2 }, mode: 6 }] }]
    const content = gltf([{ name: 'Floor-convcol', mesh: 0 }], { meshes, ...withFloats(['VEC3', ell]) })
    const places = [0.5, 2.4, 2.6].map((along) => [along, along])
    expect(await heightsOf(content, places)).toEqual([0, 0, null])
  })

  test.each([
    [{ type: 'cylinder', cylinder: { height: 0, radiusTop: 1, radiusBottom: 1 } }, [1, 1, 1]],
    [{ type: 'box' }, [1, 1e-5, 1]],
    [undefined, [1, 1e-5, 1]],
  ])('%j scaled by %j is solid', async (shape, scale) => {
    const collider = shape ? shaped() : { geometry: { mesh: 0, convexHull: true } }
    const content = khr([khrNode('Floor', { collider }, { scale })], { shapes: [shape ?? {}] })
    expect(await heightsOf(content, [[0.2, 0.1]])).toEqual([0])
  })
})

describe('an optimised level', () => {
  test.each(['draco', 'meshopt', 'gltfpack'])('from %s has the colliders of the plain one', async (method) => {
    const file = sample(`plain-level.${method}.glb`)
    const places = [0, 0.6, 9.9, 10.1].map((x) => [x, -x])
    expect(await heightsOf(file, places)).toEqual([3.5, 0, 0, null])
    const { scene } = await convert(file)
    const named = scene.nodes.filter(({ components }) => components?.Collider).map(({ name }) => name)
    expect(named).toEqual(['Floor-col', 'Crate-rigid'])
  })

  test("may have meshopt under Khronos's name", async () => {
    const file = sample('plain-level.meshopt.glb')
    const renamed = Buffer.from(file.toString('latin1').replaceAll('EXT_meshopt', 'KHR_meshopt'), 'latin1')
    expect(await convert(renamed)).toEqual(await convert(file))
  })

  test("gives an unnamed child's mesh the hint of its parent", async () => {
    const parents = ['Step-colonly', 'Grass-nocol', 'Exit-trigger'].map((name, at) => ({ name, children: [3 + at] }))
    const { scene } = await convert(gltf([...parents, ...parents.map(() => ({ mesh: 0 }))]), { colliders: 'box' })
    const summary = scene.nodes.map(({ components, mesh }) => [Boolean(components?.Collider), mesh?.visible ?? true])
    expect(summary.join(' ')).toBe('true,false false,false false,true false,true true,false false,false')
    expect(componentsOf(scene, 'Exit-trigger').Collider?.sensor).toBe(true)
  })

  const instances = { attributes: { TRANSLATION: 2, ROTATION: 3, SCALE: 4 } }
  const poses = withFloats(
    ['VEC3', [0, 0, 0, 10, 1, 0]],
    ['VEC4', [0, 0, 0, 1, ...turn([0, 0, 1], Math.PI / 2)]],
    ['VEC3', [1, 1, 1, 3, 1, 1]],
  )
  const rocks = (name: string, physics?: Json): Json => ({
    name,
    mesh: 0,
    translation: [0, 0, 5],
    scale: [2, 2, 2],
    extensions: { EXT_mesh_gpu_instancing: instances, KHR_physics_rigid_bodies: physics },
  })
  const shapes = [{ type: 'box', box: { size: [2, 2, 2] } }]

  test.each<[string, Json, Json?]>([
    ['its name', gltf([rocks('Rocks-col')], poses)],
    ['the name of its parent', gltf([{ name: 'Rocks-convcol', children: [1] }, rocks('')], poses)],
    ['the option', gltf([rocks('')], poses), { colliders: 'box' }],
    ['its physics', khr([rocks('Rocks', { collider: shaped() })], { shapes }, poses)],
  ])('gives each GPU instance the collider that %s asks for', async (_, content, options) => {
    const places = [0, 10, 21.9, 22.1].map((x) => [x, 5])
    expect(await heightsOf(content, places, options)).toEqual([2, null, 8, null])
  })
})

describe('names', () => {
  test("are read in all of Godot's spellings", async () => {
    const { scene } = await convert(sample('godot-name-hints.gltf'), STRICT)
    expect(scene.nodes.map(({ name = '' }) => shapeOf(scene, name)?.type)).toEqual(Array(6).fill('mesh'))
  })

  test.each([
    ['Rock_CONVCOL 2', 'hull'],
    ['Wall$colonly_left', 'mesh hidden'],
    ['Crate_rigid.001', 'hull dynamic'],
    ['Walk-navmesh', 'hidden'],
    ['Wall-occonly', 'hidden'],
    ['Protocol', ''],
    ['Roof-color', ''],
    ['Gun_trigger', ''],
  ])('%s gives "%s"', async (name, expected) => {
    const { scene } = await convert(gltf([{ name, mesh: 0 }]))
    const [{ mesh, components }] = scene.nodes
    const found = [shapeOf(scene, name)?.type, components?.Rigidbody && 'dynamic', mesh?.visible === false && 'hidden']
    expect(found.filter(Boolean).join(' ')).toBe(expected)
  })

  test('count on a mesh too, and not below -noimp', async () => {
    const nodes = [
      { name: 'Wall', mesh: 0 },
      { name: 'Draft-noimp', children: [2] },
      { name: 'Old-col', mesh: 0 },
    ]
    const { scene } = await convert(gltf(nodes, { meshes: [{ ...CUBE_MESH.meshes[0], name: 'Cube-convcol' }] }), STRICT)
    expect(['Wall', 'Old-col'].map((name) => shapeOf(scene, name)?.type)).toEqual(['hull', undefined])
    expect(scene.nodes[2].mesh?.visible).toBe(false)
  })

  test("give way to a node's own physics", async () => {
    const { scene } = await convert(khr([khrNode('Crate-colonly', { collider: shaped() }, { mesh: 0 })]), STRICT)
    expect([shapeOf(scene, 'Crate-colonly')?.type, scene.nodes[0].mesh?.visible]).toEqual(['box', undefined])
  })
})
