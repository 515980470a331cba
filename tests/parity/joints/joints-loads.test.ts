import { ignoreCollision, type JointSettings, loadScene, saveScene } from '@bitphys/core'
import { query } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'
import { createJointRig, GRAVITY, type JointRig } from './joint-rig.js'
import { distance, hangRope, type Rope, spawnBar, Z } from './structures.js'

const ROPES: Rope[] = [
  { count: 5, pitch: 0.1, linkMass: 0.01, loadMass: 0.01 },
  { count: 5, pitch: 0.1, linkMass: 0.2, loadMass: 2000 },
  { count: 20, pitch: 0.25, linkMass: 0.2, loadMass: 80 },
  { count: 20, pitch: 0.25, linkMass: 1, loadMass: 10_000, joint: { type: 'hinge', axis: Z } },
  { count: 100, pitch: 0.05, linkMass: 0.05, loadMass: 500 },
]
const ROPE_NAME = 'a chain of $count links of $pitch m and $linkMass kg, with $loadMass kg,'

/** Runs `ticks`, and gives the greatest stretch, and the greatest and the last gain of energy, all as shares. */
function watch(rig: JointRig, { count, pitch }: Rope, rope: ReturnType<typeof hangRope>, ticks: number) {
  const sum = (each: (body: number) => number) =>
    rope.bodies.reduce((total, body, index) => total + rope.masses[index] * each(body), 0)
  const kinetic = () => sum((body) => Math.hypot(...rig.velocity(body)) ** 2 / 2)
  // A velocity is that of the middle of the last step.
  const energy = () => kinetic() + sum((body) => GRAVITY * (rig.position(body)[1] - rig.velocity(body)[1] / 120))
  const start = energy()
  const scale = kinetic() + sum(() => GRAVITY * count * pitch)
  let stretch = 0
  let gain = 0
  for (let tick = 0; tick < ticks; tick++) {
    rig.run(1)
    stretch = Math.max(stretch, rope.joints.reduce((total, joint) => total + rig.gap([joint]), 0) / (count * pitch))
    gain = Math.max(gain, (energy() - start) / scale)
  }
  return { stretch, gain, change: (energy() - start) / scale }
}

onEachBackend('joints under load', (backend) => {
  test.each(ROPES)(`${ROPE_NAME} bears its true weight from the first tick`, async (settings) => {
    const rig = await createJointRig(backend)
    const { joints, masses } = hangRope(rig, settings)
    for (let tick = 0; tick < 3; tick++) {
      rig.run(1)
      for (const [index, joint] of joints.entries()) {
        const weight = GRAVITY * masses.slice(index).reduce((sum, mass) => sum + mass)
        expectNear(rig.state(joint).force / weight, 1, 0.005)
      }
    }
    expect(rig.gap(joints)).toBeLessThan(1e-5)
  })

  test.each(ROPES)(`${ROPE_NAME} swings from level without stretching or gaining energy`, async (settings) => {
    const rig = await createJointRig(backend)
    const { stretch, gain } = watch(rig, settings, hangRope(rig, { ...settings, lean: Math.PI / 2 }), 180)
    expect(stretch).toBeLessThan(0.01)
    expect(gain).toBeLessThan(0.001)
  })

  test.each(ROPES)(`${ROPE_NAME} follows a hand that jerks it at 7 m/s`, async (settings) => {
    const rig = await createJointRig(backend)
    const hook = rig.spawn({ body: { motion: 'kinematic' } })
    const rope = hangRope(rig, { ...settings, hook })
    for (const linearVelocity of [
      [5, 5, 0],
      [0, -5, 5],
      [-5, 0, -5],
      [0, 5, 5],
      [0, 0, 0],
    ]) {
      rig.setBody(hook, { linearVelocity })
      expect(watch(rig, settings, rope, 10).stretch).toBeLessThan(0.01)
    }
    const { stretch, gain, change } = watch(rig, settings, rope, 120)
    expect(stretch).toBeLessThan(0.01)
    // The spin of the links is not counted, and while they whip they lend the load a little height.
    expect(gain).toBeLessThan(0.02)
    expect(change).toBeLessThan(0.001)
  })

  test.each([
    [0.2, 20, 5],
    [200, 20, 100],
    [200, 5, 300],
  ])('links that whirl %d kg at %d rad/s gain nothing from spinning at %d rad/s', async (mass, rate, twirl) => {
    const rig = await createJointRig(backend, NO_GRAVITY)
    const rope = hangRope(rig, { count: 5, pitch: 0.1, linkMass: 0.2, loadMass: mass, lean: Math.PI / 2 })
    for (const [index, body] of rope.bodies.entries()) {
      const linearVelocity = [0, rate * rig.position(body)[0], 0]
      rig.setBody(body, { linearVelocity, angularVelocity: [index < 5 ? twirl : 0, 0, rate], angularDamping: 0 })
    }
    for (let tick = 0; tick < 300; tick++) {
      rig.run(1)
      expect(Math.hypot(...rig.velocity(rope.bodies[5]))).toBeLessThan(1.02 * rate * 0.62)
      expect(Math.hypot(...rig.spin(rope.bodies[0]))).toBeLessThan(1.2 * Math.hypot(rate, twirl))
    }
  })

  test.each([
    ['hinge', 1, 10, 1],
    ['point', 1, 10, 500],
    ['distance', 1, 10, 0.01],
    ['hinge', 5, 30, 80],
  ] as const)('a ball on a %s arm of %d m keeps most of %d m/s', async (type, radius, speed, mass) => {
    const { spawn, join, run, velocity, state } = await createJointRig(backend, NO_GRAVITY)
    const body = { mass, angularDamping: 0, linearVelocity: [0, speed, 0], angularVelocity: [0, 0, speed / radius] }
    const a = spawn({ shape: sphere(0.1), position: [radius, 0, 0], body })
    const joint = join({ type, a, ...(type === 'distance' ? { anchorB: [0, 0, 0] } : { anchor: [0, 0, 0], axis: Z }) })
    run(300)
    const left = Math.hypot(...velocity(a))
    expectNear(left / speed, 0.925, 0.075)
    expectNear(state(joint).force / ((mass * left * left) / radius), 1, 0.02)
  })

  const ARMS: Record<string, (torque: number) => JointSettings> = {
    welds: () => ({ type: 'fixed' }),
    servos: (torque) => ({ type: 'hinge', axis: Z, motor: { position: 0, maxForce: 1.5 * torque } }),
    brakes: (torque) => ({ type: 'hinge', axis: Z, motor: { velocity: 0, maxForce: 1.5 * torque } }),
    limits: () => ({ type: 'hinge', axis: Z, limits: [0, 1] }),
  }
  test.each(
    Object.keys(ARMS).flatMap((kind) => [
      [kind, 4, 0.5, 1] as const,
      [kind, 20, 0.05, 0.02] as const,
      [kind, 30, 0.5, 30] as const,
    ]),
  )('a level arm on %s, of %d links of %d m and %d kg, holds 100 times a link', async (kind, count, pitch, mass) => {
    const rig = await createJointRig(backend)
    const at = (links: number) => [links * pitch, 0, 0]
    const torque = GRAVITY * mass * pitch * (100 * (count + 0.5) + (count * count) / 2)
    const links = Array.from({ length: count + 1 }, (_, index) =>
      spawnBar(rig, at(index), at(index + 1), index < count ? mass : 100 * mass, [pitch / 8, pitch / 4]),
    )
    const joints = links.map((a, index) =>
      rig.join({ ...ARMS[kind](torque), a, b: links[index - 1] ?? null, anchor: at(index) }),
    )
    for (let tick = 0; tick < 25; tick++) {
      rig.run(1)
      expect(distance(rig.position(links[count]), at(count + 0.5))).toBeLessThan(0.005 * count * pitch)
      expectNear(rig.state(joints[0]).torque / torque, 1, 0.01)
    }
  })

  test.each([
    [4, 0.5],
    [25, 0.08],
  ])('a welded tower of %d blocks of %d m stands when its heavy top is struck', async (count, size) => {
    const rig = await createJointRig(backend)
    const blocks = Array.from({ length: count }, (_, index) =>
      rig.spawn({ shape: box(size / 2), position: [0, (index + 0.5) * size, 0], body: { mass: 1 } }),
    )
    const top = [0.4 * size, (count + 0.5) * size, 0]
    blocks.push(rig.spawn({ shape: box(size / 2), position: top, body: { mass: 100, linearVelocity: [3, 0, 1] } }))
    for (const [index, a] of blocks.entries()) {
      rig.join({ type: 'fixed', a, b: blocks[index - 1] ?? null, anchor: [0, index * size, 0] })
    }
    for (let tick = 0; tick < 40; tick++) {
      rig.run(1)
      expect(distance(rig.position(blocks[count]), top)).toBeLessThan(0.005 * count * size)
    }
  })

  test.each([
    [0.1, 1, 15],
    [1, 200, 2],
    [1, 200, 15],
  ])('a four-bar linkage with a crank of %d m and a rod of %d kg runs at %d rad/s', async (size, mass, velocity) => {
    const rig = await createJointRig(backend)
    const pins = [
      [0, 0, 0],
      [0, size, 0],
      [3 * size, 2.5 * size, 0],
      [3 * size, 0, 0],
    ]
    const bars = [1, mass, 1].map((kg, index) =>
      spawnBar(rig, pins[index], pins[index + 1], kg, [size / 20, size / 20]),
    )
    ignoreCollision(rig.physics, bars[0], bars[2])
    const joints = pins.map((anchor, index) => {
      const ends = index < 3 ? { a: bars[index], b: bars[index - 1] ?? null } : { a: bars[2] }
      return rig.join({ type: 'hinge', axis: Z, anchor, ...ends, ...(index === 0 ? { motor: { velocity } } : {}) })
    })
    for (let tick = 0; tick < 200; tick++) {
      rig.run(1)
      expect(rig.gap(joints)).toBeLessThan(0.003 * size)
      expectNear(rig.spin(bars[0]), [0, 0, velocity], 0.01 * velocity)
    }
  })

  test.each([2, 5, 12])('%d hinges on one door share its weight, and let it swing', async (count) => {
    const rig = await createJointRig(backend)
    const body = { mass: 40, angularDamping: 0, linearVelocity: [0, 0, -0.5], angularVelocity: [0, 1, 0] }
    const a = rig.spawn({ shape: box(0.5, 1, 0.02), position: [0.5, 0, 0], body })
    const joints = Array.from({ length: count }, (_, index) =>
      rig.join({ type: 'hinge', a, axis: [0, 1, 0], anchor: [0, (2 * index) / (count - 1) - 1, 0] }),
    )
    rig.run(120)
    expectNear(rig.spin(a), [0, 1, 0], 0.01)
    expect(rig.gap(joints)).toBeLessThan(0.001)
    expect(Math.max(...joints.map((joint) => rig.state(joint).force))).toBeLessThan((2 * 40 * GRAVITY) / count)
  })

  test.each(['swap', 'load'])('a chain that is rated 5%% above its load outlasts a %s', async (change) => {
    const rig = await createJointRig(backend)
    const joint = { breakForce: 1.05 * GRAVITY * 510 }
    const { bodies } = hangRope(rig, { count: 10, pitch: 0.3, linkMass: 1, loadMass: 500, joint })
    for (const body of bodies) rig.setBody(body, { canSleep: false })
    rig.run(20)
    const next = change === 'swap' ? rig : await createJointRig(backend)
    if (change === 'swap') await rig.physics.setBackend(backends[1 - backends.indexOf(backend)])
    else loadScene(next.physics, saveScene(rig.physics))
    next.run(1)
    const states = [...query(next.world, [next.Joint])].map(next.state)
    expect(states.filter(({ active }) => active).length).toBe(11)
    expectNear(Math.max(...states.map(({ force }) => force)) / (GRAVITY * 510), 1, 0.005)
  })
})
