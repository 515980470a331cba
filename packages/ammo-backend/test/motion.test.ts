import { STATE_ANGULAR, STATE_LINEAR, STATE_ROTATION } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { box, createRig, TICK } from './rig.js'

test.each([0.01, 1, 8.4, 8.6, 40])('a body that spins at %f rad/s has the true angle after 10 s', async (speed) => {
  const { add, run, stateOf } = await createRig(4)
  const axis = [2 / 7, 3 / 7, -6 / 7]
  add(0, box(0.5), [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, ...axis.map((share) => share * speed)], { angularDamping: 0 })
  run(600)
  const half = (speed * 600 * TICK) / 2
  const rotation = stateOf(0).slice(STATE_ROTATION, STATE_ROTATION + 4)
  const expected = [...axis.map((share) => share * Math.sin(half)), Math.cos(half)]
  for (const [index, value] of expected.entries()) expect(rotation[index]).toBeCloseTo(value, 4)
  expect(Math.hypot(...rotation)).toBeCloseTo(1, 6)
})

test('each body has its own damping, whatever its neighbours have and however long the step', async () => {
  const { engine, add, run, stateOf } = await createRig(8)
  engine.setGravity([0, 0, 0])
  const dampings = [0, 2, 2, 0.5, 0]
  for (const [id, damping] of dampings.entries()) {
    const state = [0, 3 * id, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 0]
    add(id, box(0.5), state, { linearDamping: damping, angularDamping: 2 - damping })
  }
  run(30)
  run(120, 4)
  for (const [id, damping] of dampings.entries()) {
    expect(stateOf(id)[STATE_LINEAR]).toBeCloseTo(Math.exp(-damping), 4)
    expect(stateOf(id)[STATE_ANGULAR]).toBeCloseTo(Math.exp(damping - 2), 4)
  }
})

test('a new body has nothing of the one whose record it takes', async () => {
  const { engine, add, remove, run, stateOf } = await createRig(4)
  engine.setGravity([0, 0, 0])
  add(0, box(0.5), [0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5, 6])
  engine.applyForce(0, [100, 0, 0], [0, 100, 0])
  remove([0])
  add(1, box(0.5), [0, 0, 0], { asleep: true })
  engine.wake(1)
  run(1)
  expect(stateOf(1)).toEqual([0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])
})
