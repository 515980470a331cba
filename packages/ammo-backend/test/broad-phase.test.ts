// Bullet's tree is told of a piece only when it leaves its leaf, so no pair may depend on being told more often.

import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_STRIDE,
  STATE_LINEAR,
  STATE_STRIDE,
} from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import { createRig } from './rig.js'

const COUNT = 120
const RADIUS = 0.5
const ball = { type: 'sphere', radius: RADIUS } as const
const keyOf = (a: number, b: number) => Math.min(a, b) * COUNT + Math.max(a, b)

test.each([1, 2, 3])('every overlap is found among balls that fly, sleep, jump and are replaced (%i)', async (seed) => {
  const random = seededRandom(seed)
  const vector = (size: number) => [0, 1, 2].map(() => (2 * random() - 1) * size)
  const { engine, states, add, remove, run, stateOf } = await createRig(COUNT)
  engine.setGravity([0, 0, 0])
  const isStatic = (id: number) => id % 6 === 0
  const create = (id: number) => {
    const motion = isStatic(id) ? 'static' : 'dynamic'
    add(id, ball, [...vector(5), 0, 0, 0, 1, ...vector(2)], { motion, asleep: random() < 0.5, linearDamping: 4 })
  }
  const disturb = (id: number, choice: number) => {
    if (choice < 0.2) {
      remove([id])
      create(id)
    } else if (choice < 0.6 || isStatic(id)) {
      const reach = random() < 0.5 ? 0.2 : 3
      for (const [axis, step] of vector(reach).entries()) states[id * STATE_STRIDE + axis] += step
      engine.movePose(id)
    } else {
      states.set(vector(random() < 0.5 ? 1 : 15), id * STATE_STRIDE + STATE_LINEAR)
      engine.moveVelocity(id)
      engine.wake(id)
    }
  }
  for (let id = 0; id < COUNT; id++) create(id)

  let overlaps = 0
  let naps = 0
  for (let step = 0; step < 400; step++) {
    disturb(Math.floor(random() * COUNT), random())
    const before = Array.from({ length: COUNT }, (_, id) => stateOf(id))
    const { bodyIds, bodyCount, bodyAsleep, contactInts, contactCount } = run(1)
    const found = Array.from({ length: contactCount }, (_, index) => index * CONTACT_STRIDE).map((at) =>
      keyOf(contactInts[at + CONTACT_COLLIDER_A], contactInts[at + CONTACT_COLLIDER_B]),
    )
    expect(new Set(found).size).toBe(contactCount)
    naps += bodyAsleep.subarray(0, bodyCount).filter(Boolean).length
    for (const a of bodyIds.subarray(0, bodyCount)) {
      for (const [b, [x, y, z]] of before.entries()) {
        const distance = Math.hypot(x - before[a][0], y - before[a][1], z - before[a][2])
        if (a === b || distance > 2 * RADIUS - 1e-4) continue
        expect(found).toContain(keyOf(a, b))
        overlaps++
      }
    }
  }
  expect(overlaps).toBeGreaterThan(1000)
  expect(naps).toBeGreaterThan(50)
})

test('a ball that has slept meets what was put where its leaf used to reach', async () => {
  const { engine, states, add, run, stateOf } = await createRig(4)
  engine.setGravity([0, 0, 0])
  const setSpeed = (speed: number) => {
    states[STATE_LINEAR] = speed
    engine.moveVelocity(0)
    engine.wake(0)
  }
  add(0, ball, [0, 0, 0])
  setSpeed(1)
  run(2)
  setSpeed(0)
  expect(run(60).bodyCount).toBe(0)
  add(1, ball, [1.2, 0, 0], { motion: 'static' })
  setSpeed(1)
  run(20)
  expect(stateOf(0)[0]).toBeLessThan(0.22)
})
