import { addImpulse, addTorque, isSleeping, type JointSettings } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { createJointRig, degrees, GRAVITY } from './joint-rig.js'

const Z = [0, 0, 1]
const AT_ORIGIN = { anchor: [0, 0, 0] }

onEachBackend('joints', (backend) => {
  test.each<JointSettings>([
    { type: 'point', ...AT_ORIGIN },
    { type: 'hinge', axis: Z, ...AT_ORIGIN },
    { type: 'coneTwist', axis: [0, -1, 0], swingLimits: [1, 1], ...AT_ORIGIN },
    { type: 'sixDof', axes: { rotationZ: {} }, ...AT_ORIGIN },
    { type: 'distance', anchorB: [0, 0, 0] },
  ])('a pendulum on a $type joint has the period of theory', async (settings) => {
    const { block, join, period, position } = await createJointRig(backend)
    const bob = block({ position: [2 * Math.sin(0.1), -2 * Math.cos(0.1), 0] })
    join({ a: bob, ...settings })
    const inertia = settings.type === 'distance' ? 4 : 4.1
    const expected = 2 * Math.PI * Math.sqrt(inertia / (GRAVITY * 2))
    expectNear(period(600, () => position(bob)[0]) / expected, 1, 0.005)
  })

  test('a weld keeps two bodies as one, with their momentum', async () => {
    const { physics, block, join, run, state, velocity } = await createJointRig(backend, NO_GRAVITY)
    const a = block({ rotation: turn([0, 1, 0], 1) })
    const b = block({ position: [1, 0, 0], body: { mass: 3 } })
    const joint = join({ type: 'fixed', a, b })
    addImpulse(physics, a, [0, 4, 0])
    run(120)
    expectNear(state(joint).offsets, [0, 0, 0], 0.001)
    expectNear(state(joint).angles, [0, 0, 0], 0.003)
    expectNear(
      velocity(a).map((part, axis) => part + 3 * velocity(b)[axis]),
      [0, 4, 0],
      0.001,
    )
  })

  test.each([
    [-30, 60, 1],
    [-30, 60, -1],
    [0, 180, 1],
    [0, 180, -1],
    [20, 300, 1],
    [-200, -10, -1],
  ])('a hinge of %d° to %d°, turned %d way, stops there without a bounce', async (min, max, way) => {
    const { physics, block, join, run, state, rotation, spin } = await createJointRig(backend, NO_GRAVITY)
    const door = block({ body: { angularVelocity: [0, 0, 20 * way] } })
    const joint = join({ type: 'hinge', a: door, axis: Z, limits: [degrees(min), degrees(max)] })
    const limit = degrees(way > 0 ? max : min)
    for (let tick = 0; tick < 30; tick++) {
      run(1)
      expect((state(joint).angle - limit) * way).toBeLessThan(degrees(0.5))
    }
    expectNear(spin(door), [0, 0, 0], 0.01)
    physics.onTick(() => addTorque(physics, door, [0, 0, 50 * way]))
    run(30)
    expectNear(state(joint).angle, limit, degrees(0.5))
    const alike = turn(Z, limit).reduce((sum, part, index) => sum + part * rotation(door)[index], 0)
    expectNear(Math.abs(alike), 1, 1e-4)
  })

  test('limits are for a relative to b, so swapping the two swaps their sign', async () => {
    const { block, spawn, join, run, state, rotation } = await createJointRig(backend, NO_GRAVITY)
    const wheel = block({ body: { angularVelocity: [0, 0, 5] } })
    const joint = join({ type: 'hinge', a: spawn({ shape: box() }), b: wheel, axis: Z, limits: [-0.3, 1] })
    run(30)
    expectNear(state(joint).angle, -0.3, 0.005)
    expectNear(rotation(wheel), turn(Z, 0.3), 0.005)
  })

  test.each([1, -1])('a slider keeps to its axis and stops at its limit (%d)', async (way) => {
    const { block, join, run, state, position, rotation } = await createJointRig(backend)
    const car = block({ body: { linearVelocity: [0, 0, 9 * way], angularVelocity: [1, 2, 3] } })
    const joint = join({ type: 'slider', a: car, anchor: [1, 0, 0], axis: Z, limits: [-0.5, 2] })
    run(40)
    const limit = way > 0 ? 2 : -0.5
    expectNear(state(joint).offset, limit, 0.002)
    expectNear(position(car), [0, 0, limit], 0.003)
    expectNear(rotation(car), [0, 0, 0, 1], 0.002)
  })

  test('a rod pushes and pulls, and a rope only pulls', async () => {
    const { block, join, run, state, position } = await createJointRig(backend)
    const propped = block({ position: [0, 1, 0] })
    join({ type: 'distance', a: propped, anchorB: [0, 0, 0] })
    const tied = block({ position: [5, 1, 0] })
    const rope = join({ type: 'distance', a: tied, anchorB: [5, 0, 0], limits: [0, 3] })
    run(30)
    expectNear(position(tied)[1], 1 - (GRAVITY * 0.5 * (0.5 + 1 / 60)) / 2, 0.001)
    run(60)
    expectNear(position(propped), [0, 1, 0], 0.001)
    expectNear(position(tied), [5, -3, 0], 0.001)
    expectNear([state(rope).offset, state(rope).force], [3, GRAVITY], 0.01)
  })

  test.each([
    { torque: [1, 0, 0], angles: [50, 0, 0] },
    { torque: [-1, 0, 0], angles: [-10, 0, 0] },
    { torque: [0, 1, 0], angles: [0, 30, 0] },
    { torque: [0, -1, 0], angles: [0, -30, 0] },
    { torque: [0, 0, 1], angles: [0, 0, 70] },
  ])('a cone-twist under a torque of $torque rests at $angles', async ({ torque, angles }) => {
    const { physics, block, join, run, state, rotation } = await createJointRig(backend, NO_GRAVITY)
    const a = block()
    const limits = [degrees(-10), degrees(50)]
    const joint = join({ type: 'coneTwist', a, limits, swingLimits: [degrees(30), degrees(70)] })
    physics.onTick(() => addTorque(physics, a, torque))
    run(60)
    expectNear(state(joint).angles, angles.map(degrees), degrees(0.5))
    expectNear(rotation(a), turn(torque, Math.abs(degrees(angles[0] + angles[1] + angles[2]))), 0.005)
  })

  test.each([
    [40, 70],
    [16, 60],
    [3, 60],
    [0, 60],
    [150, 120],
  ])('a limb that whirls in a cone of %d° by %d° passes it by a tick at most', async (y, z) => {
    const { physics, block, join, run, state, spin } = await createJointRig(backend)
    const a = block({ position: [0.3, 0, 0] })
    const joint = join({ type: 'coneTwist', a, ...AT_ORIGIN, limits: [-0.2, 0.6], swingLimits: [y, z].map(degrees) })
    physics.onTick((_, tick) =>
      addTorque(physics, a, [Math.sin(tick / 9), 3 * Math.sin(tick / 13), 3 * Math.cos(tick / 17)]),
    )
    let touches = 0
    for (let tick = 0; tick < 400; tick++) {
      run(1)
      const [twist, ...swings] = state(joint).angles
      const reach = (play: number) => {
        const shares = [swings[0] / (degrees(y) + play), swings[1] / (degrees(z) + play)]
        return z < 4 * y ? Math.hypot(...shares) : Math.max(...shares.map(Math.abs))
      }
      const play = degrees(2) + Math.hypot(...spin(a)) / 60
      expect(reach(play)).toBeLessThan(1)
      expectNear(twist, 0.2, 0.4 + play)
      if (reach(0.01) > 0.95) touches++
    }
    expect(touches).toBeGreaterThan(0)
  })

  test('a sixDof locks, limits and frees each axis by itself', async () => {
    const { block, join, run, state, position, spin } = await createJointRig(backend)
    const a = block({ body: { linearVelocity: [1, 0, 1], angularVelocity: [1, 9, 1] } })
    const joint = join({
      type: 'sixDof',
      a,
      axes: { x: {}, y: { limits: [-0.4, 0] }, z: { limits: [0.2, 0.2] }, rotationY: {} },
    })
    run(120)
    expectNear(position(a), [2, -0.4, 0.2], 0.002)
    expectNear(spin(a), [0, 9, 0], 0.01)
    expectNear(state(joint).angles, [0, 18 - 6 * Math.PI, 0], 0.01)
  })

  test('limits that close in on every tick bring a body along, no faster than they move', async () => {
    const { block, join, change, run, state, spin } = await createJointRig(backend, NO_GRAVITY)
    const a = block({ rotation: turn(Z, 1.5), body: { angularDamping: 3 } })
    const joint = join({ type: 'coneTwist', a, frameA: {}, frameB: {}, swingLimits: [1.5, 1.5] })
    for (let reach = 1.5; reach > 0.49; reach -= 0.02) {
      change(joint, { swingLimits: [reach, reach] })
      run(1)
      expectNear(state(joint).angles, [0, 0, reach], 0.003)
      expectNear(spin(a), [0, 0, 0], 0.02 * 60)
    }
    run(30)
    expect(state(joint).angles[2]).toBeLessThan(0.5 + degrees(0.5))
  })

  test.each([0, 30])('a chain of 20 links, released at %d°, holds ten times a link', async (angle) => {
    const rig = await createJointRig(backend, { substeps: 4, solverIterations: 20 })
    const { links, joints, at } = rig.chain(20, [0, 0, 0], degrees(angle), { type: 'point' })
    const weight = rig.spawn({ shape: sphere(0.2), position: at(20.4), body: { mass: 10 } })
    joints.push(rig.join({ type: 'point', a: links[0], anchor: at(0) }))
    joints.push(rig.join({ type: 'point', a: weight, b: links[19], anchor: at(20) }))
    let widest = 0
    for (let tick = 0; tick < 400; tick++) {
      rig.run(1)
      widest = Math.max(widest, rig.gap(joints))
    }
    expect(widest).toBeLessThan(0.01)
    if (angle === 0) {
      expectNear(rig.state(joints[19]).force / (30 * GRAVITY), 1, 0.02)
      expect(isSleeping(rig.physics, weight)).toBe(true)
    }
  })
})
