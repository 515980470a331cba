import {
  type Backend,
  createPhysics,
  installDestructibles,
  instantiate,
  type Physics,
  type Shape,
  shatter,
} from '@bitphys/core'
import { addComponent, addEntity, createWorld, Prefab, removeEntity } from 'bitecs'
import { backends, formatRatio, interleave, percentile, printTable, seededRandom, time } from '../harness.js'

const COUNT = 1000
/** Metres from the middle of a piece to its sides. */
const HALF_PIECE = 0.1
/** The ticks after a break that are timed as later ones: the debris is awake, and piling up. */
const LATER_TICKS = { from: 10, to: 30 }
const BREAKS = { warmUp: 15, timed: 15 }
const ROUNDS = { warmUp: 4, timed: 6 }
/** Where a building is hit, in metres: at its foot, and higher up. */
const HITS = [
  [-0.5, 0.1],
  [0.5, 0.1],
  [-0.5, 0.7],
  [0.5, 0.7],
  [-0.5, 1.5],
  [0.5, 1.5],
]

async function createFloor(backend: Backend): Promise<Physics> {
  const physics = await createPhysics(createWorld(), { backend, maxBodies: 2048 })
  const { Transform, Collider } = physics.components
  const shape: Shape = { type: 'box', halfExtents: [200, 0.5, 200] }
  addEntity(physics.world, Transform.with({ position: [0, -0.5, 0] }), Collider.with({ shape }))
  return physics
}

/** A cube with each corner cut off at a depth of its own, so that no two pieces share a shape. */
function chippedCube(random: () => number): Shape {
  const signs = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => [x, y, z])))
  const points = signs.flatMap((corner) => {
    const kept = 1 - 0.5 * random()
    return corner.flatMap((_, cut) => corner.map((sign, axis) => sign * HALF_PIECE * (axis === cut ? kept : 1)))
  })
  return { type: 'hull', points }
}

/** A dynamic block of hull pieces, `counts` along each axis, that stands on the floor. */
function addBlock(physics: Physics, counts: number[], random: () => number): number {
  const { world } = physics
  const { Transform, Collider, Rigidbody, Parent } = physics.components
  const [wide, high, deep] = counts
  const whole = addEntity(
    world,
    Transform.with({ position: [0, high * HALF_PIECE, 0] }),
    Collider.with({ shape: { type: 'box', halfExtents: counts.map((count) => count * HALF_PIECE) } }),
    Rigidbody.with(),
    installDestructibles(physics).Destructible.with(),
  )
  for (let index = 0; index < wide * high * deep; index++) {
    const cell = [index % wide, Math.floor(index / wide) % high, Math.floor(index / wide / high)]
    addEntity(
      world,
      Transform.with({ position: cell.map((place, axis) => (2 * place + 1 - counts[axis]) * HALF_PIECE) }),
      Parent.with({ entity: whole }),
      Collider.with({ shape: chippedCube(random), enabled: false }),
      Rigidbody.with(),
    )
  }
  return whole
}

function placeOf(index: number, y: number): number[] {
  return [(index % 32) * 2, y, Math.floor(index / 32) * 2]
}

async function timeIntact(backend: Backend): Promise<(string | number)[]> {
  const intact = await createFloor(backend)
  const prefab = addBlock(intact, [5, 3, 2], seededRandom(1))
  addComponent(intact.world, prefab, Prefab)
  for (let index = 0; index < COUNT; index++) instantiate(intact, prefab, { position: placeOf(index, 3 * HALF_PIECE) })

  const spheres = await createFloor(backend)
  const { Transform, Collider, Rigidbody } = spheres.components
  const ball = [Collider.with({ shape: { type: 'sphere', radius: 0.3 } }), Rigidbody.with({ canSleep: false })]
  for (let index = 0; index < COUNT; index++) {
    addEntity(spheres.world, Transform.with({ position: placeOf(index, 0.3) }), ...ball)
  }

  const runners = [intact, spheres].map((physics) => () => physics.update(1 / 60))
  const [ofIntact, ofSpheres] = interleave(runners, { warmUp: 120, turns: 10, framesPerTurn: 20 })
  for (const physics of [intact, spheres]) physics.dispose()
  return [backend.name, ofIntact.median, ofSpheres.median, formatRatio(ofIntact.median / ofSpheres.median)]
}

async function timeBreak(backend: Backend): Promise<(string | number)[]> {
  const physics = await createFloor(backend)
  const random = seededRandom(2)
  const rounds = Array.from({ length: BREAKS.warmUp + BREAKS.timed }, () => {
    const whole = addBlock(physics, [5, 5, 4], random)
    physics.tick()
    let pieces: number[] = []
    const call = time(() => {
      pieces = shatter(physics, whole, { point: [0, 0.7, -0.4], impulse: [0, 0, 500] })
    })
    const ticks = Array.from({ length: LATER_TICKS.to }, () => time(physics.tick))
    for (const entity of [whole, ...pieces]) removeEntity(physics.world, entity)
    const later = percentile(ticks.slice(LATER_TICKS.from), 0.5)
    return [call, ticks[0], later, (call + ticks[0]) / later]
  })
  physics.dispose()
  const [call, first, later, ratio] = rounds[0].map((_, column) =>
    percentile(
      rounds.slice(BREAKS.warmUp).map((round) => round[column]),
      0.5,
    ),
  )
  return [backend.name, call, first, later, formatRatio(ratio), rounds[0][0] + rounds[0][1]]
}

/** A static wall of hull pieces, two thick, that breaks locally. */
function addBuilding(physics: Physics, wide: number, high: number): number {
  const whole = addBlock(physics, [wide, high, 2], seededRandom(3))
  addComponent(physics.world, whole, physics.components.Rigidbody.with({ motion: 'static' }))
  addComponent(physics.world, whole, installDestructibles(physics).Destructible.with({ radius: 1.5 * HALF_PIECE }))
  return whole
}

/** Both buildings are hit in the same places, in turns. Each round has new ones, so first hits count too. */
async function timeHits(backend: Backend): Promise<(string | number)[]> {
  const worlds = [await createFloor(backend), await createFloor(backend)]
  const times: number[][] = [[], []]
  const bonding: number[] = []
  let freed = 0
  for (let round = 0; round < ROUNDS.warmUp + ROUNDS.timed; round++) {
    const wholes = [addBuilding(worlds[0], 10, 10), addBuilding(worlds[1], 40, 25)]
    bonding.push(worlds.map((physics) => time(() => [physics.tick(), physics.tick()]))[1])
    for (const [x, y] of HITS) {
      for (const [index, physics] of worlds.entries()) {
        let pieces: number[] = []
        const cost = time(() => {
          pieces = shatter(physics, wholes[index], { point: [x, y, -HALF_PIECE], impulse: [0, 0, 500] })
          physics.tick()
        })
        if (round >= ROUNDS.warmUp) times[index].push(cost)
        freed = pieces.length
        for (const piece of pieces) removeEntity(physics.world, piece)
        physics.tick()
      }
    }
    for (const [index, physics] of worlds.entries()) removeEntity(physics.world, wholes[index])
  }
  for (const physics of worlds) physics.dispose()
  const [small, large] = times.map((costs) => percentile(costs, 0.5))
  return [backend.name, freed, small, large, formatRatio(large / small), percentile(bonding, 0.5)]
}

export async function run(): Promise<void> {
  const intact = []
  const breaks = []
  const hits = []
  for (const backend of backends) {
    intact.push(await timeIntact(backend))
    breaks.push(await timeBreak(backend))
    hits.push(await timeHits(backend))
  }
  printTable(
    '1,000 intact destructibles of 30 pieces at rest, against 1,000 awake spheres on a floor (ms a frame; target 1×)',
    ['backend', 'destructibles', 'spheres', 'ratio'],
    intact,
  )
  printTable(
    'Breaking 100 hull pieces: the call and the next tick, against a later tick of the debris (ms; target 2×)',
    ['backend', 'shatter', 'next tick', 'later tick', 'ratio', 'the first break'],
    breaks,
  )
  printTable(
    'A local hit and the next tick, on buildings of 200 and 2,000 hull pieces (ms; target 2×)',
    ['backend', 'pieces freed', '200', '2,000', 'ratio', 'first 2 ticks of 2,000'],
    hits,
  )
}
