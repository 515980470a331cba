import { isSleeping, loadScene, saveScene } from '@bitphys/core'
import { expect, test } from 'vitest'
import { simulationOf } from '../../../packages/core/src/api/physics.js'
import {
  backends,
  box,
  type Context,
  createContext,
  expectNear,
  onEachBackend,
  seededRandom,
  turn,
} from '../context.js'

const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index))

/** Each builds a stack of pieces that are `size` high, and returns them from the bottom up. */
const STACKS = {
  'a crooked tower of 15 cubes': ({ spawn }: Context, size: number) => {
    const random = seededRandom(7)
    const offset = () => (random() - 0.5) * 0.06 * size
    return times(15, (level) =>
      spawn({
        shape: box(size / 2),
        position: [offset(), size * (level + 0.5), offset()],
        rotation: turn([0, 1, 0], (random() - 0.5) * 0.1),
        body: {},
      }),
    )
  },
  'a wall of 120 bricks': ({ spawn }: Context, size: number) =>
    times(15, (level) =>
      times(15 - level, (index) =>
        spawn({
          shape: box(1.654 * size, size / 2, 0.785 * size),
          position: [(index + level / 2) * 3.385 * size, size * (level + 0.5), 0],
          body: {},
        }),
      ),
    ).flat(),
  'a tower of 54 blocks': ({ spawn }: Context, size: number) =>
    times(18, (level) =>
      [-1.7, 0, 1.7].map((across) =>
        spawn({
          shape: box(2.5 * size, size / 2, (5 / 6) * size),
          position: level % 2 ? [0, size * (level + 0.5), across * size] : [across * size, size * (level + 0.5), 0],
          rotation: turn([0, 1, 0], level % 2 ? 0 : Math.PI / 2),
          body: {},
        }),
      ),
    ).flat(),
}

/** Runs until all sleep, and expects that within `ticks`, with every piece where it was built. */
function expectToStand(context: Context, pieces: number[], size: number, ticks: number) {
  const { physics, position } = context
  const places = pieces.map(position)
  const allSleep = () => pieces.every((piece) => isSleeping(physics, piece))
  for (let tick = 0; tick < ticks && (tick === 0 || !allSleep()); tick++) physics.tick()
  expect(allSleep()).toBe(true)
  for (const [index, piece] of pieces.entries()) expectNear(position(piece), places[index], 0.15 * size)
}

onEachBackend('stacks', (backend) => {
  for (const [name, build] of Object.entries(STACKS)) {
    test.each([
      [0.015, 60],
      [0.015, 30],
      [0.065, 60],
      [0.2, 30],
      [2, 60],
      [2, 30],
    ])(`${name}, each %f m high, stands and then sleeps at %i ticks a second`, async (size, tickRate) => {
      const context = await createContext(backend, { tickRate })
      context.ground()
      expectToStand(context, build(context, size), size, 4 * tickRate)
    })
  }

  const buildTower = STACKS['a crooked tower of 15 cubes']

  test('a tower of small cubes stands for ten seconds without sleep', async () => {
    const context = await createContext(backend)
    context.ground()
    const pieces = buildTower(context, 0.04)
    const top = context.position(pieces[14])
    for (let tick = 0; tick < 600; tick++) {
      if (tick % 20 === 0) context.physics.configure({ gravity: [0, tick % 40 ? -9.8 : -9.81, 0] })
      context.run(1)
      expect(isSleeping(context.physics, pieces[14])).toBe(false)
    }
    expectNear(context.position(pieces[14]), top, 0.01)
  })

  test('a sleeping tower stands when it is woken, on the other backend, and after a load', async () => {
    const context = await createContext(backend)
    const { physics } = context
    context.ground()
    const pieces = buildTower(context, 0.03)
    expectToStand(context, pieces, 0.03, 120)
    await physics.setBackend(backends.find((other) => other !== backend))
    physics.configure({ gravity: [0, -9.8, 0] })
    expectToStand(context, pieces, 0.03, 120)

    const copy = await createContext(backend)
    const { entities } = loadScene(copy.physics, saveScene(physics))
    expectToStand(copy, entities.slice(1), 0.03, 120)
  })

  test('a tower stands on a mesh, among thousands of things that are made with it', async () => {
    const context = await createContext(backend, { maxBodies: 4096 })
    context.spawn({
      shape: { type: 'mesh', vertices: [-9, 0, -9, -9, 0, 9, 9, 0, 9, 9, 0, -9], indices: [0, 1, 2, 0, 2, 3] },
    })
    times(3000, (index) =>
      context.spawn({ shape: box(0.01), position: [1 + (index % 60) / 10, 0.01, index / 600], body: {} }),
    )
    expectToStand(context, buildTower(context, 0.015), 0.015, 120)
  })

  test('a tower stands when it is built a piece at a time, and when it rides a lift', async () => {
    const { ground, spawn, run, position, Rigidbody } = await createContext(backend)
    ground()
    const lift = spawn({ shape: box(1, 0.1, 1), position: [0, 0.9, 0], body: { motion: 'kinematic' } })
    const pieces = times(15, (level) => {
      const piece = spawn({ shape: box(0.025), position: [0.001 * Math.sin(level), 1.03 + level * 0.05, 0], body: {} })
      run(level % 3 ? 10 : 45)
      return piece
    })
    Rigidbody.linearVelocityY[lift] = 0.3
    run(300)
    expectNear(position(pieces[14]), [0, 1.725 + 1.5, 0], 0.015)
  })

  test('a tower that is out of balance still falls', async () => {
    const { ground, spawn, run, position } = await createContext(backend)
    ground()
    const pieces = times(10, (level) =>
      spawn({ shape: box(0.05), position: [level * 0.015, 0.05 + level * 0.1, 0], body: {} }),
    )
    run(120)
    expect(position(pieces[9])[1]).toBeLessThan(0.3)
  })

  test('only the stack gets more iterations, and not once it has fallen', async () => {
    const context = await createContext(backend)
    const { bodies } = simulationOf(context.physics)
    const effortOf = (entity: number) => bodies.effort[bodies.ofEntity[entity]]
    context.ground()
    const crates = [0.5, 1.5].map((y) => context.spawn({ shape: box(), position: [5, y, 0], body: {} }))
    const pieces = buildTower(context, 0.1)
    context.run(5)
    expect(crates.map(effortOf)).toEqual([0, 0])
    expect(effortOf(pieces[0])).toBeGreaterThan(100)
    for (const [level, piece] of pieces.entries()) context.Rigidbody.linearVelocityZ[piece] = 0.5 * level
    context.run(180)
    expect(Math.max(...pieces.map(effortOf))).toBeLessThan(50)
  })
})

onEachBackend('a heavy cube on a light one', (backend) => {
  const cases = [60, 30].flatMap((tickRate) =>
    [
      [10, 1],
      [30, 1],
      [100, 1],
      [1000, 0],
    ].map(([ratio, drop]) => [ratio, drop, tickRate]),
  )
  test.each(cases)('holds at %i:1, from %f m, at %i ticks a second', async (ratio, drop, tickRate) => {
    const { physics, ground, spawn, run, position } = await createContext(backend, { tickRate })
    ground()
    const sizes = [
      [0.1, 0.1],
      [0.25, 0.5],
      [0.5, 0.5],
      [1, 1],
    ]
    const stacks = sizes.map(([lower, upper], lane) => {
      const mass = 0.1 * 4 ** lane
      const [x, y] = [3 * lane, lower + upper / 2]
      return {
        light: spawn({ shape: box(lower / 2), position: [x, lower / 2, 0], body: { mass } }),
        heavy: spawn({
          shape: box(upper / 2),
          position: [x + 0.04 * lower, y + drop, 0.02 * lower],
          body: { mass: ratio * mass },
        }),
        place: [x, lower / 2, 0],
        y,
      }
    })
    run(3 * tickRate)
    for (const { light, heavy, place, y } of stacks) {
      expectNear(position(heavy)[1], y, 0.01)
      expectNear(position(light), place, 0.01)
      expect(isSleeping(physics, heavy)).toBe(true)
    }
  })
})
