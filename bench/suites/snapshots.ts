import { type Backend, createPhysics, type Physics, restoreSnapshot, type Shape, takeSnapshot } from '@bitphys/core'
import RAPIER from '@dimforge/rapier3d-simd-compat'
import { addEntity, createWorld } from 'bitecs'
import { allocatedBy } from '../allocation.js'
import { backends, formatRatio, interleave, percentile, printTable, type Runner } from '../harness.js'

const SETTLING_TICKS = 60
/** The cells along a side of the level, each of two triangles. */
const LEVEL_SIDE = 708
const ROUNDS = 50

/** Cubes of 1 m in stacks of four, which all touch something and never sleep. */
function places(count: number): [number, number, number][] {
  const side = Math.ceil(Math.sqrt(count / 4))
  return Array.from({ length: count }, (_, i) => [
    ((i >> 2) % side) * 1.5,
    0.5 + (i % 4),
    Math.floor((i >> 2) / side) * 1.5,
  ])
}

/** A million triangles, just below the floor, so that the contacts are the same with and without them. */
function level(): Shape {
  const size = LEVEL_SIDE + 1
  const vertices = new Float32Array(3 * size * size)
  const indices = new Uint32Array(6 * LEVEL_SIDE * LEVEL_SIDE)
  for (let i = 0; i < size * size; i++)
    vertices.set([(i % size) - size / 2, Math.sin(i) - 3, Math.floor(i / size) - size / 2], 3 * i)
  for (let cell = 0; cell < LEVEL_SIDE * LEVEL_SIDE; cell++) {
    const a = cell + Math.floor(cell / LEVEL_SIDE)
    indices.set([a, a + size, a + 1, a + 1, a + size, a + size + 1], 6 * cell)
  }
  return { type: 'mesh', vertices, indices }
}

async function createOurs(backend: Backend, count: number, scenery?: Shape): Promise<Physics> {
  const physics = await createPhysics(createWorld(), { backend })
  const { Transform, Collider, Rigidbody } = physics.components
  const floor: Shape = { type: 'box', halfExtents: [100, 0.5, 100] }
  const cube: Shape = { type: 'box', halfExtents: [0.5, 0.5, 0.5] }
  addEntity(physics.world, Transform.with({ position: [0, -0.5, 0] }), Collider.with({ shape: floor }))
  if (scenery) addEntity(physics.world, Transform, Collider.with({ shape: scenery }))
  for (const position of places(count)) {
    addEntity(
      physics.world,
      Transform.with({ position }),
      Collider.with({ shape: cube }),
      Rigidbody.with({ canSleep: false }),
    )
  }
  for (let tick = 0; tick < SETTLING_TICKS; tick++) physics.tick()
  return physics
}

function takeAndRestore(physics: Physics): Runner {
  const snapshot = takeSnapshot(physics)
  return () => restoreSnapshot(physics, takeSnapshot(physics, snapshot))
}

function takeAndRestoreRapier(count: number): Runner {
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 })
  world.createCollider(RAPIER.ColliderDesc.cuboid(100, 0.5, 100).setTranslation(0, -0.5, 0))
  for (const position of places(count)) {
    const body = world.createRigidBody(
      RAPIER.RigidBodyDesc.dynamic()
        .setTranslation(...position)
        .setCanSleep(false),
    )
    world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5), body)
  }
  for (let tick = 0; tick < SETTLING_TICKS; tick++) world.step()
  return () => RAPIER.World.restoreSnapshot(world.takeSnapshot()).free()
}

/** A take and a restore together, beside Rapier's, and what a reused snapshot allocates. */
export async function run(): Promise<void> {
  await RAPIER.init()
  const scenery = level()
  const rows: (string | number)[][] = []
  for (const backend of backends) {
    for (const count of [200, 2000]) {
      const worlds = [await createOurs(backend, count), await createOurs(backend, count, scenery)]
      const runners = [...worlds.map(takeAndRestore), takeAndRestoreRapier(count)]
      const [ours, inLevel, rapier] = interleave(runners, { warmUp: 100, turns: 60, framesPerTurn: 5 }).map(
        ({ median }) => median,
      )

      // A tick's own garbage is left out.
      const [physics] = worlds
      const snapshot = takeSnapshot(physics)
      const empty = percentile(
        Array.from({ length: ROUNDS }, () => allocatedBy(() => {})),
        0.5,
      )
      const garbage = Array.from({ length: ROUNDS }, () => {
        physics.tick()
        return allocatedBy(() => takeSnapshot(physics, snapshot)) - empty
      })
      const held = worlds.map((world) => Math.round(takeSnapshot(world).byteLength / 1000)).join(', ')
      const sizes = [held, percentile(garbage, 0.5)]
      rows.push([backend.name, count, ours, rapier, formatRatio(ours / rapier), formatRatio(inLevel / ours), ...sizes])
      for (const world of worlds) world.dispose()
    }
  }
  const header = [
    '',
    'bodies',
    'ms',
    'Rapier SIMD',
    'ratio',
    'with a million triangles',
    'kB held, and with those',
    'bytes a reuse',
  ]
  printTable('A take and a restore', header, rows)
}
