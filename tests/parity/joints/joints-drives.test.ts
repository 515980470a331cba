import { addForce, addTorque, isSleeping, type JointBreak, type JointSettings, onJointBreak } from '@bitphys/core'
import { getComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'
import { createJointRig, degrees, GRAVITY } from './joint-rig.js'

const Z = [0, 0, 1]

/** Each frees the block along or about Z. `inertia` is what it then moves, and `read` finds the coordinate. */
const DRIVEN = [
  { name: 'hinge', inertia: 0.1, turns: true, with: (axis: object) => ({ type: 'hinge', axis: Z, ...axis }) },
  { name: 'slider', inertia: 1, turns: false, with: (axis: object) => ({ type: 'slider', axis: Z, ...axis }) },
  {
    name: 'sixDof turn',
    inertia: 0.1,
    turns: true,
    with: (rotationZ: object) => ({ type: 'sixDof', axes: { rotationZ } }),
  },
  { name: 'sixDof offset', inertia: 1, turns: false, with: (z: object) => ({ type: 'sixDof', axes: { z } }) },
] satisfies { name: string; inertia: number; turns: boolean; with(axis: object): JointSettings }[]

for (const driven of DRIVEN) {
  onEachBackend(`a ${driven.name}`, (backend) => {
    async function setUp(axis: JointSettings) {
      const rig = await createJointRig(backend, NO_GRAVITY)
      const a = rig.block()
      const joint = rig.join({ a, ...driven.with(axis) })
      const load = { size: 0 }
      rig.physics.onTick(
        () => load.size !== 0 && (driven.turns ? addTorque : addForce)(rig.physics, a, [0, 0, load.size]),
      )
      const index = driven.name.startsWith('sixDof') ? 2 : 0
      return {
        ...rig,
        a,
        joint,
        load,
        set: (settings: JointSettings) => rig.change(joint, driven.with(settings)),
        speed: () => (driven.turns ? rig.spin(a) : rig.velocity(a))[2],
        value: () => rig.state(joint)[driven.turns ? 'angles' : 'offsets'][index],
      }
    }

    test('has a motor that reaches its speed, and stalls at its force', async () => {
      const { run, speed, load } = await setUp({ motor: { velocity: 3, maxForce: 5 * driven.inertia } })
      run(12)
      expectNear(speed(), 1, 0.001)
      load.size = -5 * driven.inertia
      run(60)
      expectNear(speed(), 1, 0.001)
      load.size *= 0.5
      run(60)
      expectNear(speed(), 3, 0.001)
    })

    test('has a motor that goes to its position under a load, no faster than allowed', async () => {
      const { run, speed, value, load } = await setUp({
        motor: { position: -2, maxSpeed: 1.5, maxForce: 20 * driven.inertia },
      })
      load.size = -5 * driven.inertia
      for (let tick = 0; tick < 120; tick++) {
        run(1)
        expect(-speed()).toBeLessThan(1.501)
        expect(value()).toBeGreaterThan(-2.01)
      }
      expectNear(value(), -2, 0.001)
    })

    test('has a soft motor whose force is that of its gains', async () => {
      const { run, value, speed, load, set } = await setUp({ motor: { position: 1, stiffness: 40, damping: 12 } })
      load.size = 10
      run(180)
      expectNear(value(), 1.25, 0.01)
      set({ motor: { velocity: 1, damping: 20 } })
      run(60)
      expectNear(speed(), 1.5, 0.001)
    })

    test('has a spring with the period of theory, which keeps its energy', async () => {
      const { period, value, speed } = await setUp({ spring: { stiffness: 50 * driven.inertia, rest: 0.5 } })
      expectNear(period(300, () => value() - 0.5) / ((2 * Math.PI) / Math.sqrt(50)), 1, 0.005)
      expectNear(Math.hypot(value() - 0.5, speed() / Math.sqrt(50)), 0.5, 0.04)
    })

    test('has friction, soft limits, and a motor that can change on every tick', async () => {
      const { run, value, speed, load, set } = await setUp({ friction: 2 })
      load.size = 1.9
      run(20)
      expectNear(value(), 0, 1e-5)
      load.size = 2 + driven.inertia
      run(30)
      expectNear(speed(), 0.5, 0.001)

      set({ friction: 0, limits: [-1, 0.5], limitSpring: { stiffness: 100, damping: 15 } })
      load.size = 20
      run(90)
      expectNear(value(), 0.7, 0.005)

      for (let tick = 0; tick < 20; tick++) {
        set({ limits: null, motor: { velocity: Math.sin(tick) } })
        run(1)
        expectNear(speed(), Math.sin(tick), 0.001)
      }
    })
  })
}

onEachBackend('springs and motors', (backend) => {
  test('a distance spring stretches by the weight, and its damping is in N·s/m', async () => {
    const { block, join, run, state, period } = await createJointRig(backend)
    const a = block({ position: [0, -2, 0], body: { mass: 4, canSleep: false } })
    const joint = join({ type: 'distance', a, anchorB: [0, 0, 0], spring: { stiffness: 100, damping: 2 } })
    const stretch = (4 * GRAVITY) / 100
    const expected = (2 * Math.PI) / Math.sqrt(25 - 0.25 ** 2)
    const ticks = Math.round(4 * expected * 60)
    expectNear(period(ticks, () => state(joint).offset - 2 - stretch) / expected, 1, 0.01)
    expectNear(state(joint).offset, 2 + stretch * (1 - Math.exp((-0.25 * ticks) / 60)), 0.005)
    run(1500)
    expectNear(state(joint).offset, 2 + stretch, 0.001)
  })

  test('very stiff springs that share a light body stay stable', async () => {
    const { block, join, run, position } = await createJointRig(backend)
    for (const [index, stiffness] of [1e3, 4e3, 1e5, 1e9].entries()) {
      const a = block({ position: [index, 0, 0] })
      for (let i = 0; i < 6; i++) join({ type: 'slider', a, axis: [0, 1, 0], spring: { stiffness } })
      run(120)
      expectNear(position(a)[1], -GRAVITY / (6 * stiffness), 2e-4)
    }
  })

  test('a motor lifts an arm only if its torque is enough, and a slow one never falls asleep', async () => {
    const { physics, block, join, run, state } = await createJointRig(backend)
    const lift = (z: number, velocity: number, maxForce: number) => {
      const a = block({ position: [1, 0, z] })
      return { a, joint: join({ type: 'hinge', a, anchor: [0, 0, z], axis: Z, motor: { velocity, maxForce } }) }
    }
    const [weak, slow] = [lift(0, 1, 0.98 * GRAVITY), lift(1, 0.01, 1.02 * GRAVITY)]
    run(120)
    expect(state(weak.joint).angle).toBeLessThan(-0.1)
    expectNear(state(slow.joint).angle, 0.02, 0.001)
    expect(isSleeping(physics, slow.a)).toBe(false)
  })

  test('a motor takes the short way round on a free hinge, and the long way within limits', async () => {
    const { block, join, change, run, state, spin } = await createJointRig(backend, NO_GRAVITY)
    for (const limits of [null, [degrees(-170), degrees(170)]]) {
      const a = block({ position: [limits ? 1 : 0, 0, 0] })
      const joint = join({ type: 'hinge', a, axis: Z, limits, motor: { position: 2.5, maxSpeed: 10 } })
      run(40)
      change(joint, { motor: { position: -2.5, maxSpeed: 10 } })
      run(1)
      expectNear(spin(a)[2], limits ? -10 : 10, 0.001)
      run(60)
      expectNear(state(joint).angle, -2.5, 0.001)
    }
  })

  test.each(['point', 'coneTwist'] as const)('friction slows the spin of a %s joint', async (type) => {
    const { block, join, run, spin } = await createJointRig(backend, NO_GRAVITY)
    const a = block({ body: { angularVelocity: [0, 10, 0] } })
    join({ type, a, friction: 0.5 })
    run(60)
    expectNear(spin(a), [0, 5, 0], 0.01)
  })
})

onEachBackend('breaking', (backend) => {
  test.each([
    { rating: { breakForce: 500 }, arm: 0, substeps: 1 },
    { rating: { breakForce: 500 }, arm: 2, substeps: 4 },
    { rating: { breakTorque: 1000 }, arm: 2, substeps: 1 },
  ])('a weld of $rating with an arm of $arm m breaks at its rating, once', async ({ rating, arm, substeps }) => {
    const { world, physics, Joint, block, spawn, join, run, state, velocity } = await createJointRig(backend, {
      ...NO_GRAVITY,
      substeps,
    })
    const a = block({ position: [arm, 0, 0] })
    const b = spawn({ shape: box(), position: [0, 5, 0] })
    const joint = join({ type: 'fixed', a, b, anchor: [0, 0, 0], ...rating })
    let pull = 0
    const breaks: (JointBreak & { pull: number })[] = []
    onJointBreak(physics, (event) => breaks.push({ ...event, pull }))
    physics.onTick(() => {
      pull += 5
      addForce(physics, a, [0, -pull, 0])
    })
    run(80)
    expectNear([state(joint).force, state(joint).torque], [400, 400 * arm], 0.5)
    run(40)
    expect(breaks).toMatchObject([{ joint, a, b }])
    expectNear(breaks[0].pull, 500, 5)
    expectNear(breaks[0].point, [0, 0, 0], 0.01)
    expect(velocity(a)[1]).toBeLessThan(-50)
    expect(state(joint).active).toBe(false)
    expect(getComponent(world, joint, Joint).enabled).toBe(false)
  })

  test('what breaks through is slowed only by the rating, and a callback may remove anything', async () => {
    const { world, physics, block, spawn, join, run, velocity } = await createJointRig(backend, NO_GRAVITY)
    const plank = block()
    const joints = [0, 1].map(() => join({ type: 'fixed', a: plank, breakForce: 300 }))
    const ball = spawn({ shape: sphere(), position: [-1, 0, 0], body: { mass: 20, linearVelocity: [5, 0, 0] } })
    const heard: number[] = []
    onJointBreak(physics, ({ joint, a }) => {
      heard.push(joint)
      removeEntity(world, a)
    })
    run(20)
    expect(heard).toEqual([joints[0]])
    expectNear(velocity(ball)[0], (20 * 5 - 600 / 60) / 21, 0.1)
  })

  test('a broken joint holds again once it is enabled', async () => {
    const { block, join, change, run, position } = await createJointRig(backend)
    const a = block()
    const joint = join({ type: 'fixed', a, breakForce: 5 })
    run(20)
    expect(position(a)[1]).toBeLessThan(-0.4)
    change(joint, { enabled: true, breakForce: null })
    run(20)
    expectNear(position(a), [0, 0, 0], 0.001)
  })
})
