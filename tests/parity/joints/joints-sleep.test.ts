import { isSleeping, type JointSettings, putToSleep } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { createJointRig, type JointRig } from './joint-rig.js'

const Z = [0, 0, 1]

/** Runs until a body sleeps, and returns the seconds that took, or Infinity if it is awake after `most`. */
function runToSleep({ physics }: JointRig, body: number, most: number, tickRate = 60) {
  for (let tick = 1; tick <= most * tickRate; tick++) {
    physics.tick()
    if (isSleeping(physics, body)) return tick / tickRate
  }
  return Number.POSITIVE_INFINITY
}

onEachBackend('the sleep of joined bodies', (backend) => {
  test.each([
    [0.05, 0.2, 60],
    [5, 0.035, 60],
    [5, 0.035, 10],
    [40, 0.005, 60],
  ])('a pendulum of %d m that swings by %d rad stays awake, at %d ticks a second', async (length, angle, tickRate) => {
    const rig = await createJointRig(backend, { tickRate })
    const position = [length * Math.sin(angle), -length * Math.cos(angle), 0]
    const a = rig.spawn({ shape: sphere(length / 10), position, body: {} })
    rig.join({ type: 'point', a, anchor: [0, 0, 0] })
    expect(runToSleep(rig, a, 7, tickRate)).toBe(Number.POSITIVE_INFINITY)
  })

  test.each([0.3, 5])('a damped pendulum of %d m sleeps within a centimetre of its lowest point', async (length) => {
    const rig = await createJointRig(backend)
    const a = rig.block({ position: [0.1, -length, 0], body: { linearDamping: 1 } })
    rig.join({ type: 'point', a, anchor: [0, 0, 0] })
    expect(runToSleep(rig, a, 30)).toBeLessThan(30)
    expectNear(rig.position(a)[0], 0, 0.01)
  })

  test('a swing stays awake on a frame that stands loose, with a rider, and beside a wall', async () => {
    const rig = await createJointRig(backend)
    rig.ground()
    rig.spawn({ shape: box(5, 5, 0.5), position: [0, 5, -1], collider: { friction: 0, frictionCombine: 'min' } })
    const frame = rig.spawn({ shape: box(2, 0.1, 0.4), position: [0, 0.1, 0], body: { mass: 500 } })
    const seat = rig.spawn({ shape: box(0.5, 0.05, 0.5), position: [0.15, 1, 0], body: { mass: 10 } })
    rig.spawn({ shape: box(0.2), position: [0.15, 1.25, 0], body: { mass: 5 } })
    rig.join({ type: 'hinge', a: seat, b: frame, anchor: [0, 6, 0], axis: Z })
    expect(runToSleep(rig, seat, 7)).toBe(Number.POSITIVE_INFINITY)
  })

  test('a wheel that is a little heavier on one side turns until that is down', async () => {
    const rig = await createJointRig(backend)
    const a = rig.block({ position: [0.002, 0, 0], body: { inertia: [1, 1, 1], angularDamping: 0.25 } })
    const axle = rig.join({ type: 'hinge', a, anchor: [0, 0, 0], axis: Z })
    expect(runToSleep(rig, a, 90)).toBeLessThan(90)
    expectNear(rig.state(axle).angle, -Math.PI / 2, 0.05)
  })

  test.each<[string, JointSettings, number]>([
    ['a knob at 0.2 rad/s', { type: 'hinge', motor: { position: 1.5, maxSpeed: 0.2, maxForce: 1000 } }, 1.5],
    ['a knob at 0.0005 rad/s', { type: 'hinge', motor: { position: 0.004, maxSpeed: 0.0005 } }, 0.004],
    ['a knob that takes the short way', { type: 'hinge', motor: { position: 6.28, maxSpeed: 0.0005 } }, -0.003185],
    ['a slider at 0.3 mm/s', { type: 'slider', motor: { position: -0.002, maxSpeed: 0.0003 } }, -0.002],
    ['a soft motor', { type: 'slider', motor: { position: 0.03, stiffness: 10, damping: 10 } }, 0.03],
    ['a cone', { type: 'coneTwist', motor: { rotation: turn([1, 0, 0], 0.1), stiffness: 1, damping: 1 } }, 0.1],
  ])('%s arrives, and then sleeps', async (_, settings, target) => {
    const rig = await createJointRig(backend, NO_GRAVITY)
    const a = rig.spawn({ shape: box(0.05), body: {} })
    const joint = rig.join({ ...settings, a })
    expect(runToSleep(rig, a, 15)).toBeLessThan(15)
    const { angle, offset } = rig.state(joint)
    expectNear(settings.type === 'slider' ? offset : angle, target, 1e-4)
  })

  test('a slow winch arrives although its load only trembles', async () => {
    const rig = await createJointRig(backend)
    const a = rig.block({ position: [0.002, -1, 0] })
    const rope = rig.join({ type: 'distance', a, anchorB: [0, 0, 0], motor: { position: 0.996, maxSpeed: 0.0005 } })
    expect(runToSleep(rig, a, 20)).toBeLessThan(20)
    expectNear(rig.state(rope).offset, 0.996, 1e-4)
  })

  test('a door that a spring closes slowly is shut when it sleeps', async () => {
    const rig = await createJointRig(backend)
    const a = rig.block()
    const hinge = rig.join({ type: 'hinge', a, spring: { rest: 0.3, stiffness: 1, damping: 3 } })
    expect(runToSleep(rig, a, 30)).toBeLessThan(30)
    expectNear(rig.state(hinge).angle, 0.3, 0.005)
  })

  test.each([0.1, 100])('a motor that a wall, a limit or a load of %d kg has stalled sleeps', async (mass) => {
    const rig = await createJointRig(backend)
    rig.spawn({ shape: box(), position: [0.7, 0, 0] })
    const motor = { position: 1, maxSpeed: 1, maxForce: 5 * mass }
    const stalls = [{}, { limits: [0, 0.1] }, { axis: [0, 1, 0], limits: [0, 2] }]
    const bodies = stalls.map((stall, index) => {
      const a = rig.block({ position: [0, 0, 3 * index], body: { mass } })
      rig.join({ type: 'slider', a, motor, ...stall })
      return a
    })
    rig.run(120)
    expect(bodies.map((body) => isSleeping(rig.physics, body))).toEqual([true, true, true])
  })

  test('a chain sleeps in half a second if it hangs still, and soon after it has fallen on the ground', async () => {
    const rig = await createJointRig(backend)
    rig.ground()
    const hanging = rig.chain(10, [0, 9, 5], 0, { type: 'point' })
    rig.join({ type: 'point', a: hanging.links[0], anchor: [0, 9, 5] })
    const falling = rig.chain(10, [0, 2, 0], 1.3, { type: 'coneTwist', limits: [-0.3, 0.3], swingLimits: [0.8, 0.8] })
    expect(runToSleep(rig, hanging.links[9], 1)).toBeLessThan(0.6)
    expect(runToSleep(rig, falling.links[9], 10)).toBeLessThan(10)
  })

  test('putToSleep outlasts a write to a motor before it, and gives way to one after it', async () => {
    const { physics, Joint, block, join, run, state } = await createJointRig(backend)
    const a = block()
    const hinge = join({ type: 'hinge', a, motor: { position: 0 } })
    run(1)
    Joint.motorPosition[hinge] = 0.5
    putToSleep(physics, a)
    run(2)
    expect(isSleeping(physics, a)).toBe(true)
    putToSleep(physics, a)
    Joint.motorPosition[hinge] = 1
    run(20)
    expectNear(state(hinge).angle, 1, 0.002)
  })
})
