import { addImpulse, isSleeping } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  sphere,
  turn,
} from '../context.js'

const ON_ITS_SIDE = turn([0, 0, 1], Math.PI / 2)

/** With the height of the centre at rest. */
const RESTING = [
  { name: 'box', shape: box(0.5, 0.3, 0.4), height: 0.3 },
  { name: 'sphere', shape: sphere(0.5), height: 0.5 },
  { name: 'lying capsule', shape: capsule(0.25, 0.5), rotation: ON_ITS_SIDE, height: 0.25 },
  { name: 'standing cylinder', shape: cylinder(0.5, 0.3), height: 0.3 },
  { name: 'lying cylinder', shape: cylinder(0.4, 0.6), rotation: ON_ITS_SIDE, height: 0.4 },
]

onEachBackend('rest and sleep', (backend) => {
  test.each(RESTING)('a $name dropped from 5 m ends at its true height', async ({ shape, rotation, height }) => {
    const { physics, spawn, ground, run, position } = await createContext(backend)
    ground()
    const body = spawn({ shape, ...(rotation && { rotation }), position: [0, 5, 0], body: {} })
    run(300)
    expectNear(position(body)[1], height, 0.01)
    // The others may roll away.
    if (shape.type === 'box' || shape.type === 'sphere') expect(isSleeping(physics, body)).toBe(true)
  })

  test.each(RESTING)('a $name set down at rest falls asleep there', async ({ shape, rotation, height }) => {
    const { physics, spawn, ground, run, position, velocity } = await createContext(backend)
    ground()
    const body = spawn({ shape, ...(rotation && { rotation }), position: [0, height, 0], body: {} })
    run(120)
    expect(isSleeping(physics, body)).toBe(true)
    expectNear(position(body), [0, height, 0], 0.01)
    expectNear(velocity(body), [0, 0, 0], 0)
  })

  test('a body that cannot sleep stays awake', async () => {
    const { physics, spawn, ground, run } = await createContext(backend)
    ground()
    const body = spawn({ shape: box(), position: [0, 0.5, 0], body: { canSleep: false } })
    run(120)
    expect(isSleeping(physics, body)).toBe(false)
  })

  test('ten stacked cubes stand for 10 s, and all fall when the lowest is removed in their sleep', async () => {
    const { world, physics, spawn, ground, run, position, velocity } = await createContext(backend)
    ground()
    const cubes = Array.from({ length: 10 }, (_, level) =>
      spawn({ shape: box(), position: [0, level + 0.5, 0], body: {} }),
    )
    run(600)
    for (const [level, cube] of cubes.entries()) {
      expectNear(position(cube), [0, level + 0.5, 0], 0.05)
      expect(isSleeping(physics, cube)).toBe(true)
    }
    const [lowest, ...rest] = cubes
    removeEntity(world, lowest)
    run(20)
    for (const cube of rest) expectNear(velocity(cube)[1], -9.81 / 3, 0.2)
  })

  test('a body drifting at 0.2 m/s is still drifting after 10 s', async () => {
    const { physics, spawn, run, position, velocity } = await createContext(backend, NO_GRAVITY)
    const body = spawn({ shape: box(), body: { linearVelocity: [0.2, 0, 0] } })
    run(600)
    expect(isSleeping(physics, body)).toBe(false)
    expectNear(velocity(body), [0.2, 0, 0], 1e-6)
    expectNear(position(body), [2, 0, 0], 0.001)
  })

  test('a body that falls asleep inside a sensor is not removed from it until it leaves', async () => {
    const { physics, spawn, ground, run, listen } = await createContext(backend)
    ground()
    const sensor = spawn({ shape: box(1), position: [0, 1, 0], collider: { sensor: true } })
    const ball = spawn({ shape: sphere(0.25), position: [0, 3, 0], body: { mass: 1 } })
    const log = listen({ entity: sensor })
    run(300)
    expect(isSleeping(physics, ball)).toBe(true)
    expect(log.story()).toBe('added')
    addImpulse(physics, ball, [4, 0, 0])
    run(5)
    expect(log.story()).toBe('added')
    run(55)
    expect(log.story()).toBe('added removed')
  })
})
