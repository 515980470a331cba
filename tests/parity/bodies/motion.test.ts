import { addForce, addImpulse, addTorque } from '@bitphys/core'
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

const MASS = 12
const TICK = 1 / 60

/** The moments of a capsule of 1 kg about X, Y and Z: a cylinder, and two half balls that lie off its centre. */
function capsuleMoments(radius: number, halfHeight: number) {
  const ballShare = (4 * radius) / (4 * radius + 6 * halfHeight)
  const along = radius ** 2 * ((1 - ballShare) / 2 + 0.4 * ballShare)
  const tube = radius ** 2 / 4 + halfHeight ** 2 / 3
  const caps = 0.4 * radius ** 2 + halfHeight ** 2 + 0.75 * halfHeight * radius
  const across = (1 - ballShare) * tube + ballShare * caps
  return [across, along, across]
}

/** With their moments for 1 kg. */
const PRIMITIVES = [
  { shape: box(0.3, 0.6, 0.9), moments: [(0.36 + 0.81) / 3, (0.09 + 0.81) / 3, (0.09 + 0.36) / 3] },
  { shape: sphere(0.5), moments: [0.1, 0.1, 0.1] },
  { shape: capsule(0.25, 0.5), moments: capsuleMoments(0.25, 0.5) },
  { shape: cylinder(0.4, 0.6), moments: [0.16 / 4 + 0.36 / 3, 0.16 / 2, 0.16 / 4 + 0.36 / 3] },
]

/** Each part within 1% of its own size. */
function expectWithinOnePercent(actual: number[], expected: number[]) {
  const ratios = actual.map((value, axis) => value / expected[axis])
  expectNear(ratios, [1, 1, 1], 0.01)
}

onEachBackend('motion', (backend) => {
  test('a body falls 4.987 m in 60 ticks, whatever its mass', async () => {
    const { spawn, run, position } = await createContext(backend)
    const bodies = [0.001, 1, 1e6].map((mass, index) =>
      spawn({ shape: sphere(), position: [index * 3, 0, 0], body: { mass } }),
    )
    run(60)
    for (const [index, body] of bodies.entries()) expectNear(position(body), [index * 3, -4.987, 0], 0.001)
  })

  test('gravityScale multiplies gravity', async () => {
    const { spawn, run, position } = await createContext(backend)
    const scales = [0, 0.5, 2, -1]
    const bodies = scales.map((gravityScale, index) =>
      spawn({ shape: box(), position: [index * 3, 0, 0], body: { gravityScale } }),
    )
    run(60)
    for (const [index, body] of bodies.entries()) expectNear(position(body)[1], -4.987 * scales[index], 0.002)
  })

  test.each(PRIMITIVES)('a $shape.type obeys a force, a torque and an off-centre impulse', async (primitive) => {
    const { physics, spawn, run, velocity, spin } = await createContext(backend, NO_GRAVITY)
    const moments = primitive.moments.map((moment) => moment * MASS)
    const [pushed, twisted, struck] = [0, 10, 20].map((x) =>
      spawn({ shape: primitive.shape, position: [x, 0, 0], body: { mass: MASS, angularDamping: 0 } }),
    )
    const torque = [3, -2, 4]
    physics.onTick(() => {
      addForce(physics, pushed, [24, -12, 6])
      addTorque(physics, twisted, torque)
    })
    // Gentle, because a spin about no principal axis changes within the tick, by a share that grows with it.
    addImpulse(physics, struck, [0.01, 0.02, -0.03], [20.1, -0.05, 0.05])
    run(1)
    const turning = (impulse: number[]) => impulse.map((part, axis) => part / moments[axis])
    expectWithinOnePercent(spin(twisted), turning(torque.map((part) => part * TICK)))
    expectNear(velocity(twisted), [0, 0, 0], 1e-6)
    expectWithinOnePercent(velocity(struck), [0.01 / MASS, 0.02 / MASS, -0.03 / MASS])
    expectWithinOnePercent(spin(struck), turning([0.0005, 0.0035, 0.0025]))
    run(59)
    expectWithinOnePercent(velocity(pushed), [2, -1, 0.5])
    expectNear(spin(pushed), [0, 0, 0], 1e-6)
  })

  test('a torque meets the inertia of a turned body', async () => {
    const { physics, spawn, run, spin } = await createContext(backend, NO_GRAVITY)
    const [{ shape, moments }] = PRIMITIVES
    // Its own X lies along the world's Y.
    const body = spawn({ shape, rotation: turn([0, 0, 1], Math.PI / 2), body: { mass: 1, angularDamping: 0 } })
    physics.onTick(() => addTorque(physics, body, [1, 1, 1]))
    run(1)
    expectWithinOnePercent(spin(body), [TICK / moments[1], TICK / moments[0], TICK / moments[2]])
  })

  test.each([
    { tickRate: 60, substeps: 1 },
    { tickRate: 20, substeps: 1 },
    { tickRate: 60, substeps: 3 },
  ])('damping is exponential at $tickRate ticks of $substeps slices', async (options) => {
    const { spawn, run, velocity, spin } = await createContext(backend, { ...NO_GRAVITY, ...options })
    const rates = [0.1, 1, 4]
    const start = { linearVelocity: [0, 0, 20], angularVelocity: [0, 10, 0] }
    const bodies = rates.map((rate, index) =>
      spawn({
        shape: sphere(),
        position: [index * 3, 0, 0],
        body: { ...start, linearDamping: rate, angularDamping: rate / 2 },
      }),
    )
    run(options.tickRate)
    for (const [index, body] of bodies.entries()) {
      expectNear(velocity(body)[2] / (20 * Math.exp(-rates[index])), 1, 0.01)
      expectNear(spin(body)[1] / (10 * Math.exp(-rates[index] / 2)), 1, 0.01)
    }
  })

  test('no cap hides below maxSpeed and maxAngularSpeed', async () => {
    const { spawn, run, position, velocity, spin } = await createContext(backend, NO_GRAVITY)
    const limits = { maxSpeed: 2000, maxAngularSpeed: 1000, angularDamping: 0 }
    const body = spawn({
      shape: sphere(),
      body: { ...limits, linearVelocity: [1500, 0, 0], angularVelocity: [0, 700, 0] },
    })
    run(6)
    expectNear(velocity(body), [1500, 0, 0], 0.01)
    expectNear(spin(body), [0, 700, 0], 0.01)
    expectNear(position(body), [150, 0, 0], 0.01)
  })

  test('a body is never faster than maxSpeed and maxAngularSpeed', async () => {
    const { physics, spawn, run, velocity, spin } = await createContext(backend)
    const body = spawn({ shape: sphere(), body: { mass: 1, maxSpeed: 3, maxAngularSpeed: 2 } })
    physics.onTick(() => addTorque(physics, body, [0, 0, 5]))
    for (let tick = 0; tick < 60; tick++) {
      run(1)
      expect(Math.hypot(...velocity(body))).toBeLessThanOrEqual(3.0001)
      expect(Math.hypot(...spin(body))).toBeLessThanOrEqual(2.0001)
    }
    expectNear(velocity(body), [0, -3, 0], 0.01)
    expectNear(spin(body), [0, 0, 2], 0.01)
  })

  test.each([0, 1, 2])('locks on axis %i hold against velocities and forces, and free the others', async (locked) => {
    const { physics, spawn, run, position, spin } = await createContext(backend, NO_GRAVITY)
    const flags = [locked === 0, locked === 1, locked === 2] as const
    const body = spawn({
      shape: sphere(),
      // Locks are about the world's axes, however the body is turned.
      rotation: turn([0.6, 0, 0.8], 1),
      body: {
        mass: 1,
        angularDamping: 0,
        lockPosition: flags,
        lockRotation: flags,
        linearVelocity: [1, 1, 1],
        angularVelocity: [1, 1, 1],
      },
    })
    physics.onTick(() => {
      addForce(physics, body, [2, 2, 2])
      addTorque(physics, body, [0.1, 0.1, 0.1])
    })
    run(60)
    const unlessLocked = (value: number) => flags.map((flag) => (flag ? 0 : value))
    expectNear(position(body), unlessLocked(1 + 61 / 60), 0.001)
    expectNear(spin(body), unlessLocked(2), 0.001)
  })

  test('a body with its rotation locked lands on an edge and stays so', async () => {
    const { spawn, ground, run, position, rotation } = await createContext(backend)
    ground()
    const tilt = turn([0, 0, 1], 0.3)
    const body = spawn({
      shape: box(),
      position: [0, 2, 0],
      rotation: tilt,
      body: { lockRotation: [true, true, true] },
    })
    run(120)
    expectNear(rotation(body), tilt, 1e-5)
    expectNear(position(body), [0, (Math.cos(0.3) + Math.sin(0.3)) / 2, 0], 0.01)
  })

  test('a body with every axis locked stays in the floor and bears a load', async () => {
    const { spawn, ground, run, position } = await createContext(backend)
    ground()
    const all = [true, true, true] as const
    const pinned = spawn({ shape: box(), position: [0, 0.4, 0], body: { lockPosition: all, lockRotation: all } })
    const load = spawn({ shape: box(), position: [0.2, 2, 0], body: {} })
    run(120)
    expectNear(position(pinned), [0, 0.4, 0], 1e-6)
    expectNear(position(load), [0.2, 1.4, 0], 0.01)
  })
})
