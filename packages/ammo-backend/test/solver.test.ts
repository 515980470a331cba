// What Bullet's solver gets wrong when left to itself.

import { STATE_ANGULAR, STATE_LINEAR, type Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import { box, createRig } from './rig.js'

const ball = { type: 'sphere', radius: 0.5 } as const
const moving = (position: Vec3, velocity: Vec3) => [...position, 0, 0, 0, 1, ...velocity]
const cube = (half: number) => ({ inertia: new Array(3).fill((2 * half * half) / 3) as Vec3, canSleep: false })

test.each([1, 4, 16])('a 3 cm overlap parts without speed, and no faster in %i slices', async (slices) => {
  const { engine, add, run, stateOf } = await createRig(4)
  engine.setGravity([0, 0, 0])
  add(0, box(5, 0.5, 5), [0, -0.5, 0], { motion: 'static' })
  add(1, box(0.5), [0, 0.47, 0], cube(0.5))
  run(slices, slices)
  expect(stateOf(1)[1] - 0.47).toBeGreaterThan(0.004)
  expect(stateOf(1)[1] - 0.47).toBeLessThan(0.2 * 0.03)
  run(60 * slices, slices)
  expect(stateOf(1)[1]).toBeCloseTo(0.499, 3)
  expect(stateOf(1)[STATE_LINEAR + 1]).toBe(0)
})

test('a heavy body stops against a light one that is locked', async () => {
  const { engine, add, run, stateOf } = await createRig(4)
  engine.setGravity([0, 0, 0])
  add(0, ball, [0, 0, 0], { mass: 0.01, lockedAxes: 0b000001 })
  add(1, ball, moving([-1, 0, 0], [3, 0, 0]), { mass: 1000 })
  run(1)
  expect(stateOf(1)[STATE_LINEAR]).toBeCloseTo(0, 4)
  expect(stateOf(0)[0]).toBe(0)
})

test('a body that can only turn is turned by a kinematic one', async () => {
  const { add, run, stateOf } = await createRig(4)
  add(0, box(1), moving([0, -1.01, 0.9], [0, 0.1, 0]), { motion: 'kinematic' })
  add(1, box(0.1, 0.01, 0.5), [0, 0, -0.3], { lockedAxes: 0b110111 })
  run(1)
  // The floor lifts the plate's underside from z = -0.1 to 0.2, which is at least 0.2 m from its axle.
  expect(stateOf(1)[STATE_ANGULAR]).toBeCloseTo(-0.1 / 0.2, 1)
  expect(stateOf(1).slice(0, 3)).toEqual([0, 0, Math.fround(-0.3)])
})

test('a tower of ten small cubes that never sleep stands for 10 s', async () => {
  const { add, run, stateOf } = await createRig(16)
  add(0, box(5, 0.5, 5), [0, -0.5, 0], { motion: 'static' })
  for (let level = 1; level <= 10; level++) {
    add(level, box(0.25), [0.01 * Math.sin(level), 0.5 * level - 0.25, 0.01 * Math.cos(level)], cube(0.25))
  }
  run(600)
  const [x, y, z] = stateOf(10)
  expect(y).toBeGreaterThan(4.73)
  // It sways within the overlap that is left alone, but its top stays well over its base.
  expect(Math.hypot(x, z)).toBeLessThan(0.1)
})

test('a body that only passes close by wakes nothing, and one that touches wakes a whole row at once', async () => {
  const { engine, add, run } = await createRig(16)
  engine.setGravity([0, 0, 0])
  for (let id = 0; id < 10; id++) add(id, ball, [id, 0, 0], { asleep: true })
  add(10, ball, moving([0, 0.8, 0.8], [5, 0, 0]))
  for (let step = 0; step < 30; step++) expect(run(1).bodyCount).toBe(1)
  add(11, ball, moving([-1, 0, 0], [1, 0, 0]))
  expect(run(1)).toMatchObject({ bodyCount: 12, contactCount: 10 })
})

test('a body may turn by more than 45° in a step, up to its own limit', async () => {
  const { add, run, stateOf } = await createRig(4)
  add(0, ball, [...moving([0, 0, 0], [0, 0, 0]), 0, 200, 0], { maxAngularSpeed: 120, angularDamping: 0 })
  run(1)
  expect(stateOf(0)[STATE_ANGULAR + 1]).toBeCloseTo(120, 3)
  expect(2 * Math.acos(stateOf(0)[6])).toBeCloseTo(2, 4)
})

test.each([1, 2, 3])('a crowd of unlike boxes that collide keeps its momentum (%i)', async (seed) => {
  const random = seededRandom(seed)
  const { engine, add, run, stateOf } = await createRig(216)
  engine.setGravity([0, 0, 0])
  const bodies = Array.from({ length: 216 }, (_, id) => {
    const position = [id % 6, Math.floor(id / 6) % 6, Math.floor(id / 36)].map((cell) => 1.01 * (cell - 2.5))
    const velocity = position.map((place) => random() - 0.5 - place)
    const mass = 1 + 9 * random()
    const inertia: Vec3 = [mass / 6, mass / 5, mass / 4]
    add(id, box(0.5), [...position, 0, 0, 0, 1, ...velocity], { mass, inertia, angularDamping: 0 })
    return { position, velocity, mass, inertia }
  })
  expect(run(1).contactCount).toBeGreaterThan(500)

  // Impulses act where the bodies were before the step, and none was turned then.
  for (let axis = 0; axis < 3; axis++) {
    const [second, third] = [(axis + 1) % 3, (axis + 2) % 3]
    let linear = 0
    let angular = 0
    let exchanged = 0
    for (const [id, { position, velocity, mass, inertia }] of bodies.entries()) {
      const impulse = velocity.map((before, index) => mass * (stateOf(id)[STATE_LINEAR + index] - before))
      linear += impulse[axis]
      angular += position[second] * impulse[third] - position[third] * impulse[second]
      angular += inertia[axis] * stateOf(id)[STATE_ANGULAR + axis]
      exchanged += Math.abs(impulse[axis])
    }
    expect(exchanged).toBeGreaterThan(500)
    expect(Math.abs(linear)).toBeLessThan(1e-5 * exchanged)
    // Friction acts on both surfaces, which are a centimetre apart.
    expect(Math.abs(angular)).toBeLessThan(1e-3 * exchanged)
  }
})

test('one kinematic belt carries stacks and lone boxes alike, though they are solved apart', async () => {
  const { add, run, stateOf } = await createRig(256)
  add(0, box(200, 0.5, 5), moving([0, -0.5, 0], [0, 0, 0.5]), { motion: 'kinematic' })
  let count = 1
  for (let place = 0; place < 150; place++) {
    for (let level = 0; level < (place % 10 === 0 ? 2 : 1); level++) {
      add(count++, box(0.5), [2 * place - 150, 0.5 + level, 0], cube(0.5))
    }
  }
  run(60)
  for (let id = 1; id < count; id++) expect(stateOf(id)[STATE_LINEAR + 2]).toBeCloseTo(0.5, 2)
})
