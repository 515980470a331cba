// The contact solver's stand-in, beside Jolt's own code.

import type { Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import { BODY_BOUNDS, BODY_MOTION, MOTION_SLEEP_SPHERES, ROOM_STEP_USED, VECTOR_BYTES } from '../src/layout.js'
import './always-share.js'
import { ball, box, Rig, type Spawn, TICK } from './rig.js'
import { isDropped, without } from './without-stand-ins.js'

const joltsSolver = without(['contact solver'])
const comparison = test.skipIf(isDropped('contact solver'))

function solverBytesOf(rig: Rig): number {
  const { heap, stepModule } = rig.engine.world
  return heap.ints[(stepModule.tables.room + ROOM_STEP_USED) >> 2]
}

/** Every pairing of motion types in either order of ids, with and without friction, bounce and locked axes. */
function heap(count: number, side: number, spacing = 1): Spawn[] {
  const random = seededRandom(3)
  const shapes = [box(0.4), ball(0.4), { type: 'capsule', radius: 0.25, halfHeight: 0.3 } as const, box(0.45, 0.2, 0.3)]
  const across = (index: number) => ((index % side) - (side - 1) / 2) * spacing
  const bodies = Array.from(
    { length: count },
    (_, index): Spawn => ({
      shape: shapes[Math.floor(random() * 4)],
      position: [across(index) + 0.1 * random(), 0.6 + Math.floor(index / side ** 2), across(Math.floor(index / side))],
      gravityScale: random() < 0.2 ? 1.5 : 1,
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
    ...(motion === 'kinematic' && { velocity: [0.2, 0, 0.1], spin: [0, 0.02, 0] }),
  })
  return [half('kinematic', 9, 9), half('static', -9, 9), ...bodies, half('kinematic', -9, -9), half('static', 9, -9)]
}

/** One body with more contacts than Jolt has splits, and a ball that bounces on it. */
function raft(): Spawn[] {
  const cargo = (index: number): Spawn => ({ shape: box(0.2), position: [(index % 12) - 6, 0.6, index / 12 - 6] })
  return [
    { motion: 'static', shape: box(20, 1, 20), position: [0, -1, 0] },
    { shape: box(8, 0.2, 8), position: [0, 0.2, 0], mass: 100 },
    ...Array.from({ length: 144 }, (_, index) => cargo(index)),
    { shape: ball(0.3), position: [7, 12, 7], collider: { restitution: 0.6 } },
  ]
}

/** Its cargo has one to four points of contact, slides, begins sunk into it, or has locked axes. */
function unrulyRaft(): Spawn[] {
  return raft().map((spawn, index) => {
    if (index < 2) return spawn
    const [x, y, z] = spawn.position as Vec3
    return {
      ...spawn,
      shape: index % 5 === 0 ? ball(0.2) : spawn.shape,
      position: [x, index % 7 === 0 ? y - 0.05 : y, z],
      rotation: index % 6 === 0 ? [0.1, 0, 0, Math.sqrt(0.99)] : undefined,
      velocity: [0.1 * (index % 3), 0, 0.1],
      lockedAxes: index % 9 === 0 ? index % 64 : 0,
    }
  })
}

/** Combs of many parts, whose manifolds Jolt does not merge. One slides and one rests, under a third. */
function combs(): Spawn[] {
  const children = Array.from({ length: 40 }, (_, index) => ({
    shape: box(0.1),
    position: [index / 4 - 5, 0, 0] as Vec3,
  }))
  const comb: Spawn = { shape: { type: 'compound', children } }
  return [
    { ...comb, position: [0, 0.1, 0], velocity: [0, 0, 3] },
    { motion: 'static', shape: box(20, 1, 20), position: [0, -1, 0] },
    { ...comb, position: [0, 0.1, -2] },
    { ...comb, position: [0.1, 0.5, -2] },
  ]
}

/** Each cube touches up to 26 others, which is more than any buffer starts with. */
function block(side: number): Spawn[] {
  return Array.from({ length: side ** 3 }, (_, index) => {
    const position: Vec3 = [index % side, Math.floor(index / side) % side, Math.floor(index / side ** 2)]
    return { shape: box(0.5), position, velocity: position.map((value) => 0.1 * (4 - value)) as Vec3 }
  })
}

/** Shapes of each kind and build, in more islands than a thread takes at once. They come to rest at different times. */
function litter(): Spawn[] {
  const random = seededRandom(5)
  const size = () => 0.15 + 0.3 * random()
  const corners = () => Float32Array.from({ length: 30 }, () => random() - 0.5)
  const makers: (() => Spawn['shape'])[] = [
    () => box(size(), size(), size()),
    () => box(0.3),
    () => ball(size()),
    () => ({ type: 'capsule', radius: size(), halfHeight: size() }),
    () => ({ type: 'cylinder', radius: size(), halfHeight: size() }),
    () => ({ type: 'hull', points: corners() }),
    () => ({ type: 'compound', children: [{ shape: box(0.2) }, { shape: ball(0.2), position: [0.4, 0, 0] }] }),
  ]
  const bodies = Array.from(
    { length: 180 },
    (_, index): Spawn => ({
      shape: makers[index % makers.length](),
      position: [(index % 12) * 3, 1 + 1.5 * Math.floor(index / 144), Math.floor((index % 144) / 12) * 3],
      spin: [3 * random(), 3 * random(), 3 * random()],
      linearDamping: 1,
      angularDamping: 4,
      canSleep: index % 11 !== 0,
    }),
  )
  return [{ motion: 'static', shape: box(80, 1, 80), position: [0, -1, 0] }, ...bodies]
}

/** The bounds of each body, and what its test for sleep has gathered. */
function watchOf(rig: Rig, count: number): number[][] {
  const { heap, stepModule } = rig.engine.world
  const floatsAt = (address: number, length: number) =>
    numbersOf(heap.floats.subarray(address >> 2).subarray(0, length))
  return Array.from({ length: count }, (_, index) => {
    const body = heap.ints[(stepModule.tables.bodies >> 2) + index]
    const motion = heap.ints[(body + BODY_MOTION) >> 2]
    const bounds = [...floatsAt(body + BODY_BOUNDS, 3), ...floatsAt(body + BODY_BOUNDS + VECTOR_BYTES, 3)]
    return motion === 0 ? bounds : [...bounds, ...floatsAt(motion + MOTION_SLEEP_SPHERES, 13)]
  })
}

// Adding a zero impulse can turn −0 into 0.
const numbersOf = (states: Float64Array | Float32Array) => Array.from(states, (value) => value + 0)

comparison.each([
  { name: 'a small heap', spawns: heap(24, 2), steps: 150, threads: 1 },
  { name: 'a large heap', spawns: heap(250, 6), steps: 150, threads: 1 },
  { name: 'many small islands', spawns: heap(150, 8, 2), steps: 100, threads: 1 },
  { name: 'a loaded raft', spawns: raft(), steps: 110, threads: 1 },
  { name: 'a raft with unruly cargo', spawns: unrulyRaft(), steps: 60, threads: 1 },
  { name: 'bodies of many parts', spawns: combs(), steps: 60, threads: 1 },
  { name: 'a block of flush cubes', spawns: block(9), steps: 2, threads: 1 },
  { name: 'a large heap on three threads', spawns: heap(250, 6), steps: 40, threads: 3 },
  { name: 'a loaded raft on two threads', spawns: raft(), steps: 10, threads: 2 },
  { name: 'a block of flush cubes on five threads', spawns: block(9), steps: 2, threads: 5 },
])("$name: every bit is as under Jolt's own solver", async ({ spawns, steps, threads }) => {
  const [ours, jolts] = [await Rig.create(spawns.length, { threads }), await Rig.create(spawns.length, joltsSolver)]
  for (const rig of [ours, jolts]) {
    for (const id of rig.addAll(spawns)) {
      if (spawns[id].motion === 'kinematic') rig.engine.moveVelocity(id)
      else if (!spawns[id].motion && id % 7 === 0) rig.engine.setEffort(id, 12 + (id % 5), 256)
    }
  }
  for (let step = 0; step < steps; step++) {
    for (const rig of [ours, jolts]) {
      if (step >= 90) rig.engine.applyForce(5, [3, -20, 0], [0, 0, 0])
      rig.step(step % 50 === 49 ? TICK / 2 : TICK)
    }
    expect(numbersOf(ours.states), `step ${step}`).toEqual(numbersOf(jolts.states))
  }
  expect(solverBytesOf(ours)).toBeGreaterThan(0)
  expect(solverBytesOf(jolts)).toBe(0)
  ours.engine.dispose()
})

comparison.each([1, 3])(
  "bodies have Jolt's own bounds and fall asleep in the same step, on %i threads",
  async (threads) => {
    const spawns = litter()
    const [ours, jolts] = [await Rig.create(spawns.length, { threads }), await Rig.create(spawns.length, joltsSolver)]
    for (const rig of [ours, jolts]) rig.addAll(spawns)
    let awake = 0
    for (let step = 0; step < 200; step++) {
      if (step === 20) for (const rig of [ours, jolts]) rig.engine.applyForce(5, [3, 20, 0], [1, 2, 3])
      awake = ours.step().bodyCount
      expect(awake, `step ${step}`).toBe(jolts.step().bodyCount)
      if (step % 10 === 0) expect(watchOf(ours, spawns.length), `step ${step}`).toEqual(watchOf(jolts, spawns.length))
    }
    expect(numbersOf(ours.states)).toEqual(numbersOf(jolts.states))
    expect(awake).toBeGreaterThan(15)
    expect(awake).toBeLessThan(90)
    ours.engine.dispose()
  },
)
