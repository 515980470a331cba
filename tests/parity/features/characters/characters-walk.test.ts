import { type Backend, getSeparation, jump, type Shape } from '@bitphys/core'
import { expect, it } from 'vitest'
import { backends, box, capsule, cylinder, expectNear, seededRandom, sphere, turn } from '../../context.js'
import { gridMesh } from '../../shapes/surfaces.js'
import { boxMesh, createCharacterContext } from './character-context.js'
import { addExternalVelocity, isTurned, onEachWorld, raycast } from './turned-world.js'

/** Ticks of the random walk. `STRESS=25` runs all 100,000 on each backend. */
const WALK_TICKS = 4000 * Number(process.env.STRESS ?? 1)
const TICKS_PER_COURSE = 2000
/** Metres from the middle of a course to its fence. */
const REACH = 7

/** Hills of any steepness inside a fence, strewn with every kind of shape, and a player who presses keys at random. */
async function createCourse(backend: Backend, seed: number, tickRate: number) {
  const context = await createCharacterContext(backend, { tickRate })
  const { physics, spawn, set } = context
  const random = seededRandom(seed)
  const between = (low: number, high: number) => low + (high - low) * random()
  const roughness = between(0.2, 2.5)
  const heights = Array.from({ length: 17 * 17 }, () => roughness * random())
  const field: Shape = { type: 'heightfield', heights, columns: 17, rows: 17 }
  const land = spawn({ shape: seed % 2 ? field : gridMesh(16, 1, (x, z) => heights[(z + 8) * 17 + x + 8]) })
  const solids = [land]
  for (const side of [-1, 1]) {
    solids.push(spawn({ shape: box(0.01, 200, REACH), position: [side * REACH, 0, 0] }))
    solids.push(spawn({ shape: boxMesh(REACH, 200, 0.01), position: [0, 0, side * REACH] }))
  }
  const size = () => 0.02 + 1.5 * random() ** 2
  const shapes = [
    () => box(size(), size(), size()),
    () => boxMesh(size(), size(), size()),
    () => sphere(size()),
    () => capsule(size(), size()),
    () => cylinder(size(), size()),
    (): Shape => ({ type: 'hull', points: Array.from({ length: 24 }, () => between(-1, 1)) }),
  ]
  for (let i = 0; i < 48; i++) {
    const axis = [between(-1, 1), between(-1, 1), between(-1, 1)]
    const rotation = turn(
      axis.map((part) => part / Math.hypot(...axis)),
      random() < 0.4 ? 0 : between(0, 6),
    )
    const position = [between(-REACH, REACH), between(0, roughness + 2), between(-REACH, REACH)]
    solids.push(spawn({ shape: shapes[i % shapes.length](), position, rotation }))
  }

  const walker = context.character([0, 10, 0])
  physics.onTick((dt) => {
    const [heading, speed] = [between(0, 7), between(0, 9)]
    const way = (length: number) => [length * Math.cos(heading), 0, length * Math.sin(heading)]
    if (random() < 2 * dt) set(walker, { move: way(speed) })
    if (random() < dt) jump(physics, walker, between(0.3, 3))
    if (random() < 0.3 * dt) addExternalVelocity(physics, walker, way(between(5, 100)))
    if (random() < 0.1 * dt) addExternalVelocity(physics, walker, [0, between(-60, 12), 0])
    if (random() < 0.5 * dt) set(walker, { height: random() < 0.4 ? 0.8 : 1.8 })
  })
  return { ...context, walker, land, solids }
}

it('ends a minute of the same input in the same place on both backends', async () => {
  const ends = []
  for (const backend of backends) {
    const { play, position, walker } = await createCourse(backend, 1, 60)
    play(60)
    ends.push(position(walker))
  }
  expectNear(ends[0], ends[1], 0)
})

onEachWorld('a character that walks at random', (backend) => {
  it('never ends a tick inside or under anything', async () => {
    let [deepest, distance] = [0, 0]
    for (let course = 0; course < WALK_TICKS / TICKS_PER_COURSE; course++) {
      const seed = 100 * (isTurned(backend) ? 2 : backends.indexOf(backend)) + course
      const tickRate = [30, 60, 144, 60, 360][course % 5]
      const { physics, position, pace, walker, land, solids } = await createCourse(backend, seed, tickRate)
      for (let tick = 0; tick < TICKS_PER_COURSE; tick++) {
        physics.tick()
        const [x, y, z] = position(walker)
        const below = raycast(physics, { origin: [x, y + 0.3, z], direction: [0, -1, 0], predicate: (e) => e === land })
        if (!below || Math.max(Math.abs(x), Math.abs(z)) > REACH)
          throw new Error(`Lost on course ${seed}, tick ${tick}`)
        for (const solid of solids)
          deepest = Math.max(deepest, -(getSeparation(physics, walker, solid, 0)?.distance ?? 0))
        distance += Math.hypot(...pace(walker)) / tickRate
      }
      physics.dispose()
    }
    expect(deepest).toBeLessThan(0.001)
    // A character that were stuck would pass the rest.
    expect(distance / WALK_TICKS).toBeGreaterThan(0.02)
  }, 600_000)

  it('is never forced into anything static by paddles and crates', async () => {
    const { physics, spawn, play, walker, solids, position } = await createCourse(backend, 3, 30)
    const random = seededRandom(1)
    for (let i = 0; i < 4; i++) {
      const place = [i & 1 ? 3 : -3, 2, i & 2 ? 3 : -3]
      const angularVelocity = [i / 4, 2 + 4 * random(), 0]
      spawn({ shape: box(4, 2 * random(), 0.05), position: place, body: { motion: 'kinematic', angularVelocity } })
      spawn({ shape: box(0.4), position: [i - 1.5, 7, 0], body: { mass: 10 ** i } })
    }
    let deepest = 0
    play(15, () => {
      for (const solid of solids) deepest = Math.max(deepest, -(getSeparation(physics, walker, solid)?.distance ?? 0))
      expect(position(walker)[1]).toBeGreaterThan(0)
    })
    expect(deepest).toBeLessThan(0.001)
  })
})
