// Balls touch exactly when their centres are near enough, so a search of all pairs knows what a step must report.

import { CONTACT_RANGE, CONTACT_STRIDE, type Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import type { JoltBackendOptions } from '../src/index.js'
import { ball, Rig, type Spawn } from './rig.js'
import './always-share.js'

/** Metres about the edge of the range, within which either answer is right. A pair that has barely moved is not tested again. */
const DOUBT = 0.003

class Balls {
  readonly all = new Map<number, { radius: number; isDynamic: boolean }>()
  contactsChecked = 0

  constructor(readonly rig: Rig) {}

  add(id: number, radius: number, spawn: Spawn) {
    this.rig.add({ id, shape: ball(radius), gravityScale: 0, linearDamping: 4, angularDamping: 4, ...spawn })
    this.all.set(id, { radius, isDynamic: spawn.motion === undefined })
  }

  remove(id: number) {
    this.rig.remove([id])
    this.all.delete(id)
  }

  /** Takes a step, and returns the pairs that were reported twice, wrongly or not at all. */
  step() {
    const balls = [...this.all].map(([id, rest]) => ({ id, ...rest, at: [...this.rig.state(id)] }))
    const { bodyIds, bodyCount, contactInts, contactCount } = this.rig.step()
    const awake = new Set(bodyIds.subarray(0, bodyCount))
    const reports = new Map<number, number>()
    const keyOf = (a: number, b: number) => Math.min(a, b) * 1e4 + Math.max(a, b)
    for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
      const key = keyOf(contactInts[at], contactInts[at + 1])
      reports.set(key, (reports.get(key) ?? 0) + 1)
    }
    this.contactsChecked += contactCount
    const wrong: string[] = []
    for (const a of balls.filter(({ id }) => awake.has(id))) {
      for (const b of balls) {
        if (a === b) continue
        const gap = Math.hypot(a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]) - a.radius - b.radius
        const count = reports.get(keyOf(a.id, b.id)) ?? 0
        const isRight = Math.abs(gap - CONTACT_RANGE) < DOUBT ? count <= 1 : count === Number(gap < CONTACT_RANGE)
        if (!isRight) wrong.push(`${a.id} and ${b.id}, ${gap} m apart, ${count} times`)
      }
    }
    return wrong
  }
}

test.each<JoltBackendOptions>([{ build: 'simd' }, { build: 'default' }, { threads: 2 }])(
  'each pair is found once while bodies come, go, jump, sleep and wake, with %j',
  async (options) => {
    const random = seededRandom(9)
    const spread = (size: number): Vec3 => [0, 0, 0].map(() => (random() - 0.5) * size) as Vec3
    const balls = new Balls(await Rig.create(400, options))
    const { rig } = balls

    function change(id: number) {
      const choice = random()
      if (!balls.all.has(id)) {
        const radius = random() < 0.03 ? 2 : 0.1 + 0.4 * random()
        const position = spread(random() < 0.02 ? 1e5 : 12)
        if (choice < 0.3) balls.add(id, radius, { position, motion: 'kinematic' })
        else balls.add(id, radius, { position, asleep: choice < 0.7, velocity: choice < 0.7 ? undefined : spread(8) })
      } else if (choice < 0.5) balls.remove(id)
      else {
        rig.state(id).set(spread(12))
        rig.engine.movePose(id)
      }
    }

    balls.add(399, 3, { position: [0, -6, 0], motion: 'static' })
    let fewestAwake = Number.POSITIVE_INFINITY
    for (let step = 0; step < 600; step++) {
      // Busy spells, and quiet ones in which most fall asleep.
      const changes = step % 200 === 0 ? 300 : step % 200 < 40 ? 5 : Number(step % 10 === 0)
      for (let done = 0; done < changes; done++) change(Math.floor(random() * 399))
      expect(balls.step(), `step ${step}`).toEqual([])
      if (step % 200 === 199) fewestAwake = Math.min(fewestAwake, rig.step().bodyCount)
    }
    expect(balls.contactsChecked).toBeGreaterThan(3000)
    expect(fewestAwake).toBeLessThan(balls.all.size / 4)
    rig.engine.dispose()
  },
)

test('a touch wakes a whole sleeping row in one step, with every contact', async () => {
  const balls = new Balls(await Rig.create(128))
  for (let id = 0; id < 100; id++) balls.add(id, 0.5, { position: [id, 0, 0], asleep: true })
  balls.add(100, 0.5, { position: [0, 9, 0], canSleep: false })
  for (let step = 0; step < 10; step++) balls.step()
  expect(balls.contactsChecked).toBe(0)
  balls.add(101, 0.5, { position: [-1, 0, 0] })
  expect(balls.step()).toEqual([])
  expect(balls.contactsChecked).toBe(100)
})

test('bodies that all have one centre are sorted and paired', async () => {
  const rig = await Rig.create(64)
  for (let id = 0; id < 50; id++) rig.add({ shape: ball(0.5), gravityScale: 0 })
  expect(rig.step().contactCount).toBe((50 * 49) / 2)
})
