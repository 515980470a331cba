// The step module's solver of four contacts at a time, beside Jolt's own.

import type { Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import { capacityFor } from '../src/capacity.js'
import { WORLD_QUAD_COUNT } from '../src/layout.js'
import { ball, box, Rig, type Spawn, TICK } from './rig.js'
import { isDropped, without } from './without-stand-ins.js'

const joltsSolver = without(['contact sort', 'velocity solver', 'position solver'])
const comparison = test.skipIf(isDropped('velocity solver'))

async function createRig(maxBodies: number, isOurs: boolean) {
  const rig = await Rig.create(maxBodies, isOurs ? {} : joltsSolver)
  const { heap, stepModule } = rig.engine.world
  return { rig, quads: () => heap.ints[(stepModule.tables.world + WORLD_QUAD_COUNT) >> 2] }
}

/** Every pairing of motion types in either order of ids, with and without friction, bounce and locked axes. */
function heap(count: number): Spawn[] {
  const random = seededRandom(3)
  const shapes = [box(0.4), ball(0.4), { type: 'capsule', radius: 0.25, halfHeight: 0.3 } as const, box(0.45, 0.2, 0.3)]
  const bodies = Array.from(
    { length: count },
    (_, index): Spawn => ({
      shape: shapes[Math.floor(random() * 4)],
      position: [(index % 6) - 2.5 + 0.1 * random(), 0.6 + Math.floor(index / 36), (Math.floor(index / 6) % 6) - 2.5],
      mass: 0.5 + 3 * random(),
      spin: [0, 4 * random(), 0],
      lockedAxes: random() < 0.1 ? Math.floor(random() * 64) : 0,
      collider: { friction: random() < 0.2 ? 0 : random(), restitution: random() < 0.2 ? 0.5 : 0 },
    }),
  )
  const half = (motion: Spawn['motion'], x: number, z: number): Spawn => ({
    motion,
    shape: box(9, 1, 9),
    position: [x, -1, z],
  })
  return [half('kinematic', 9, 9), half('static', -9, 9), ...bodies, half('kinematic', -9, -9), half('static', 9, -9)]
}

// Adding a zero impulse can turn −0 into 0.
const numbersOf = (states: Float64Array) => Array.from(states, (value) => value + 0)

comparison.each([24, 250])("a heap of %i moves to the bit as under Jolt's own solver", async (count) => {
  const [ours, jolts] = [await createRig(256, true), await createRig(256, false)]
  const spawns =
    count === 24
      ? heap(36 * 6).filter(({ position, motion }) => motion || Math.hypot(position[0], position[2]) < 1)
      : heap(count)
  let mostQuads = 0
  for (const { rig } of [ours, jolts]) {
    const ids = rig.addAll(spawns)
    for (const id of ids.filter((id) => spawns[id].motion === 'kinematic')) {
      rig.state(id).set([0.2, 0, 0.1, 0, 0.02, 0], 7)
      rig.engine.moveVelocity(id)
    }
  }
  for (let step = 0; step < 150; step++) {
    for (const { rig } of [ours, jolts]) rig.step(step % 50 === 49 ? TICK / 2 : TICK)
    mostQuads = Math.max(mostQuads, ours.quads())
    expect(numbersOf(ours.rig.states), `step ${step}`).toEqual(numbersOf(jolts.rig.states))
  }
  expect(mostQuads).toBeGreaterThan(count / 5)
  expect(jolts.quads()).toBe(0)
})

comparison('contacts that find no room to be packed are solved all the same', async () => {
  const side = 9
  const [ours, jolts] = [await createRig(side ** 3, true), await createRig(side ** 3, false)]
  const place = (index: number): Vec3 => [index % side, Math.floor(index / side) % side, Math.floor(index / side ** 2)]
  for (const { rig } of [ours, jolts]) {
    const inward = (index: number) => place(index).map((value) => 0.1 * (4 - value)) as Vec3
    rig.addAll(
      Array.from({ length: side ** 3 }, (_, index) => ({
        shape: box(0.5),
        position: place(index),
        velocity: inward(index),
      })),
    )
    rig.run(2)
  }
  expect(ours.quads()).toBeGreaterThan(capacityFor({ maxBodies: side ** 3, maxIds: 1, states: ours.rig.states }).quads)
  expect(numbersOf(ours.rig.states)).toEqual(numbersOf(jolts.rig.states))
})
