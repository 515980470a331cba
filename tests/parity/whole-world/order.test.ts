import type { Backend } from '@bitphys/core'
import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_STRIDE,
  STATE_STRIDE,
  type StepResult,
} from '@bitphys/core/backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { describe, expect, test } from 'vitest'
import { BUSY_SCENES, type BusyScene, recordBusyScene } from './busy-world.js'
import '../../../packages/jolt-backend/test/always-share.js'

function reorder(rows: Int32Array | Float32Array | Uint8Array, stride: number, order: number[]) {
  const before = rows.slice(0, order.length * stride)
  for (const [to, from] of order.entries()) rows.set(before.subarray(from * stride, (from + 1) * stride), to * stride)
}

/** Gives the bodies and the pairs another order, and keeps that of the contacts within a pair. */
function scramble(result: StepResult): StepResult {
  const backward = Array.from({ length: result.bodyCount }, (_, index) => result.bodyCount - 1 - index)
  reorder(result.bodyIds, 1, backward)
  reorder(result.bodyAsleep, 1, backward)
  reorder(result.bodyStates, STATE_STRIDE, backward)
  const keys = Array.from({ length: result.contactCount }, (_, index) => {
    const at = index * CONTACT_STRIDE
    return Math.sin(result.contactInts[at + CONTACT_COLLIDER_A] * result.contactInts[at + CONTACT_COLLIDER_B])
  })
  reorder(
    result.contactInts,
    CONTACT_STRIDE,
    [...keys.keys()].sort((a, b) => keys[a] - keys[b]),
  )
  return result
}

const scrambled: Backend = {
  name: 'scrambled',
  async createEngine(settings) {
    const engine = await joltBackend().createEngine(settings)
    const step = engine.step.bind(engine)
    engine.step = (seconds, slices) => scramble(step(seconds, slices))
    return engine
  },
}

describe.each(Object.keys(BUSY_SCENES) as BusyScene[])('%s', (scene) => {
  test('is the same whatever the order of the results, and on any number of threads', async () => {
    const plain = await recordBusyScene(joltBackend(), scene)
    expect(plain.contactCount).toBeGreaterThan(500)
    expect(plain.threads).toBe(1)
    expect.soft(await recordBusyScene(scrambled, scene)).toEqual(plain)
    for (const threads of [2, 4]) {
      expect.soft(await recordBusyScene(joltBackend({ threads }), scene)).toEqual({ ...plain, threads })
    }
  })
})
