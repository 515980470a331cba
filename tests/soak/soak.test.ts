import { addBoundary, getStats, isSleeping, raycast, teleport } from '@bitphys/core'
import { createEntityIndex, createWorld, entityExists, withVersioning } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, createContext, expectNear, onEachBackend, sphere } from '../parity/context.js'
import { soak } from './soak.js'

test('a short soak ends without a fault, and on the same hash with rewinds, wrong guesses and versioned ids', async () => {
  const hash = await soak(backends, 1, 1500)
  expect(await soak(backends, 1, 1500, { rewinds: true })).toBe(hash)
  // With three bits, versions turn ids negative and wrap many times.
  const world = createWorld(createEntityIndex(withVersioning(3)))
  expect(await soak(backends, 1, 1500, { rewinds: true, world })).toBe(hash)
  expect(await soak(backends.toReversed(), 2, 1500)).not.toBe(hash)
})

onEachBackend('hard use', (backend) => {
  test('a world filled to maxBodies in one pile loses no body', async () => {
    const side = Number(process.env.PILE_SIDE ?? 8)
    const maxBodies = side ** 3 + 1
    const { physics, spawn, ground, run, position } = await createContext(backend, {
      maxBodies,
      maxEntities: maxBodies,
    })
    ground()
    const cubes = Array.from({ length: side ** 3 }, (_, i) =>
      spawn({
        shape: box(),
        position: [i % side, Math.floor(i / side ** 2) + 0.5, Math.floor(i / side) % side],
        body: {},
      }),
    )
    run(60)
    expect(getStats(physics).bodies).toBe(maxBodies)
    expect(Math.min(...cubes.map((cube) => position(cube)[1]))).toBeGreaterThan(0.45)
  })

  test('a stall of 10 s and a frame of 0 s leave a stack and a platform as they should be', async () => {
    const { physics, spawn, ground, position, drawn, Transform } = await createContext(backend)
    ground()
    const top = [0.5, 1.5, 2.5].map((y) => spawn({ shape: box(), position: [0, y, 0], body: {} })).at(-1)
    const deck = spawn({ shape: box(), position: [5, 1, 0], body: { motion: 'kinematic' } })
    for (const seconds of [0, 10, 0, 1 / 60, 0, 10, 10]) {
      Transform.positionZ[deck] += Math.min(seconds, 0.1)
      physics.update(seconds)
    }
    expectNear([...position(top), ...drawn(deck)], [0, 2.5, 0, 5, 1, 0.3], 0.01)
  })

  test('5 km from the origin a stack stands and sleeps, a ball bounces, a shot is stopped and rays hit', async () => {
    const { physics, spawn, run, listen, position } = await createContext(backend)
    const at = (x: number, y: number) => [5000 + x, y, -5000]
    spawn({ shape: box(50, 0.01, 50), position: at(0, -0.01) })
    const top = [0.5, 1.5, 2.5].map((y) => spawn({ shape: box(), position: at(0, y), body: {} })).at(-1)
    const ball = spawn({ shape: sphere(), position: at(4, 3), collider: { restitution: 0.8 }, body: {} })
    const shot = spawn({ shape: sphere(0.05), position: at(8, 9), body: { linearVelocity: [0, -400, 0] } })
    const log = listen({ entity: ball })
    run(240)
    expectNear([...position(top), position(shot)[1]], [...at(0, 2.5), 0.05], 0.02)
    expectNear(log.strikes()[1].approachSpeed / log.strikes()[0].approachSpeed, 0.8, 0.04)
    expect([isSleeping(physics, top), raycast(physics, { origin: at(0, 9), direction: [0, -1, 0] }).entity]).toEqual([
      true,
      top,
    ])
  })

  test('a boundary removes a body that falls for ever, or reports each exit once', async () => {
    const { world, physics, spawn, run } = await createContext(backend)
    const exits = []
    const below = (y: number) => [Number.NEGATIVE_INFINITY, y, Number.NEGATIVE_INFINITY]
    addBoundary(physics, { min: below(-1), onExit: (entity) => exits.push(entity) })
    addBoundary(physics, { min: below(-20) })
    expect(() => addBoundary(physics, { min: [0, 0, 0], max: [1, 0, 1] })).toThrow(/addBoundary\.max/)
    const ball = spawn({ shape: sphere(), body: {} })
    const cellar = spawn({ shape: box(), position: [9, -50, 0] })
    run(60)
    teleport(physics, ball, { position: [0, 0, 0] })
    run(30)
    expect([exits, entityExists(world, ball)]).toEqual([[ball, ball], true])
    run(90)
    expect([entityExists(world, ball), entityExists(world, cellar)]).toEqual([false, true])
  })

  test.each(backends)('a world is not affected by one on $name beside it, nor by its end', async (other) => {
    async function createPile(pileBackend, gravity: number) {
      const context = await createContext(pileBackend, { gravity: [0, gravity, 0] })
      context.ground()
      const shapes = [box(0.3), sphere(0.3)]
      const bodies = Array.from({ length: 30 }, (_, i) =>
        context.spawn({ shape: shapes[i % 2], position: [Math.sin(i) / 4, 1 + i, 0], body: {} }),
      )
      return { ...context, poses: () => bodies.map(context.position) }
    }
    const alone = await createPile(backend, -9.81)
    alone.run(200)
    const [ours, theirs] = [await createPile(backend, -9.81), await createPile(other, -30)]
    // From inside a callback, so that even scratch space that they share would show.
    const stop = ours.physics.addContactListener({ added: () => theirs.physics.tick() })
    ours.run(100)
    stop()
    theirs.physics.dispose()
    ours.run(100)
    expect(ours.poses()).toEqual(alone.poses())
  })
})
