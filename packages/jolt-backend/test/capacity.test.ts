import { CONTACT_STRIDE, LAYER_WORDS, type Vec3 } from '@bitphys/core/backend'
import { expect, test, vi } from 'vitest'
import { Archive } from '../../core/src/base/archive.js'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import { Arena } from '../src/arena.js'
import { capacityFor } from '../src/capacity.js'
import { Heap } from '../src/heap.js'
import type { JoltBackendOptions } from '../src/index.js'
import { ARENA_BLOCK_BYTES } from '../src/layout.js'
import { loadJolt } from '../src/load.js'
import './always-share.js'
import { ball, box, Rig, type Spawn } from './rig.js'
import { without } from './without-stand-ins.js'

const times = <Item>(count: number, make: (index: number) => Item) => Array.from({ length: count }, (_, at) => make(at))

function cell(index: number, side: number, spacing: number): Vec3 {
  return [
    (index % side) * spacing,
    Math.floor(index / side ** 2) * spacing,
    (Math.floor(index / side) % side) * spacing,
  ]
}

test('50,000 bodies fit, within the bytes that were reserved', async () => {
  const rig = await Rig.create(50_000)
  rig.addAll(times(50_000, (index) => ({ shape: ball(0.2), position: cell(index, 40, 1) })))
  expect(rig.step().bodyCount).toBe(50_000)
  const reserved = capacityFor({ maxBodies: 50_000, maxIds: 50_000, states: rig.states }).heapBytes
  expect(rig.engine.getStats().heapBytes).toBeLessThan(reserved)
})

test('an empty world is small, and its heap grows with its bodies', async () => {
  const rig = await Rig.create(16_384)
  const megabytes = () => rig.step().contactInts.buffer.byteLength / 1e6
  expect(megabytes()).toBeLessThan(36)
  for (let batch = 0; batch < 10; batch++) {
    rig.addAll(times(100, (index) => ({ shape: box(0.3), position: cell(100 * batch + index, 10, 0.6) })))
    expect(megabytes()).toBeLessThan(40 + 3.5 * (batch + 1))
  }
})

test.each([100, 170, 300, 600])(
  '%i bodies that are put in one place have all their contacts at once',
  async (count) => {
    const rig = await Rig.create(16_384)
    rig.step()
    // Around the origin, where eight cells of any grid meet.
    const position = (index: number) => cell(index % 8, 2, 0.02).map((x) => x - 0.01 + index * 1e-6) as Vec3
    rig.addAll(times(count, (index) => ({ shape: ball(0.5), position: position(index) })))
    expect(rig.step()).toMatchObject({ contactCount: (count * (count - 1)) / 2, overflowed: false })
  },
)

test('a wide body of two parts has its contacts with thousands of triangles in the step in which it lands', async () => {
  const rig = await Rig.create(16)
  const heights = new Float32Array(81 * 81)
  rig.add({ motion: 'static', shape: { type: 'heightfield', heights, columns: 81, rows: 81, cellSize: 0.25 } })
  const children = [-4, 4].map((x) => ({ shape: box(4, 0.5, 8), position: [x, 0, 0] }))
  rig.add({ shape: { type: 'compound', children }, position: [0, 0.5, 0] })
  const { contactCount, overflowed } = rig.step()
  expect(contactCount).toBeGreaterThanOrEqual(2 * 64 * 64)
  expect(overflowed).toBe(false)
})

/** Each sets up a world whose next step has many times the contacts of any before, and returns how many at least. */
const SURGES: Record<string, (rig: Rig) => number> = {
  'two crowds of balls fly into each other': (rig) => {
    // Each crowd ignores itself, so nothing touches until they meet.
    for (const layer of [1, 2]) {
      const collider = { layer, mask: new Int32Array(LAYER_WORDS).fill(~(1 << layer)) }
      const side = 2 * layer - 3
      const spawn = { shape: ball(0.5), collider, velocity: [-30 * side, 0, 0] as Vec3 }
      rig.addAll(times(200, (index) => ({ ...spawn, position: [0.9 * side, index * 1e-4, 0] })))
    }
    rig.step()
    return 200 * 200
  },
  'two compounds of many parts meet': (rig) => {
    const children = times(150, (index) => ({ shape: ball(0.5), position: cell(index, 6, 0.001) }))
    rig.addAll([0, 0.98].map((y) => ({ shape: { type: 'compound', children }, position: [0, y, 0] })))
    return 150 * 150
  },
  'a sleeping heap wakes': (rig) => {
    rig.addAll(times(220, (index) => ({ shape: ball(0.5), position: cell(index, 7, 0.01), asleep: true })))
    rig.run(2)
    rig.add({ shape: ball(0.1), position: [0, 0.6, 0] })
    return (220 * 219) / 2
  },
  'planks land on a field of props': (rig) => {
    const children = times(60 * 60, (index) => ({ shape: box(0.04), position: cell(index, 60, 0.1) }))
    rig.add({ motion: 'static', shape: { type: 'compound', children } })
    const collider = { layer: 1, mask: new Int32Array(LAYER_WORDS).fill(~2) }
    rig.addAll(times(6, () => ({ shape: box(4, 0.1, 4), position: [3, 0.14, 3], collider })))
    return 6 * 60 * 60
  },
  'thousands of pairs are near before the first touches': (rig) => {
    const tilt = Math.acos(1 / Math.sqrt(3)) / 2
    const lean = Math.sin(tilt) * Math.SQRT1_2
    const rod: Spawn = { shape: box(0.01, 10, 0.01), rotation: [lean, 0, -lean, Math.cos(tilt)] }
    rig.addAll(times(400, (index) => ({ ...rod, position: cell(index, 20, 0.1) })))
    rig.addAll([0, 0.9].map((y) => ({ shape: ball(0.5), position: [90, y, 0] })))
    return 1
  },
}

test.each(Object.keys(SURGES))('no contact is lost when %s', async (name) => {
  async function play(options: JoltBackendOptions) {
    const rig = await Rig.create(2048, options)
    const least = SURGES[name](rig)
    const steps = times(2, () => {
      const { contactCount, overflowed, bodyCount } = rig.step()
      return { contactCount, overflowed, bodyCount }
    })
    expect(steps[0].contactCount).toBeGreaterThanOrEqual(least)
    expect(steps[0].overflowed).toBe(false)
    rig.engine.dispose()
    return { steps, states: rig.states.join() }
  }
  // It is the same engine with all of its room from the start.
  const openArena = Arena.prototype.open
  const open = vi.spyOn(Arena.prototype, 'open').mockImplementation(function (this: Arena) {
    if (this.get(ARENA_BLOCK_BYTES) < this.settings.limit) this.replaceBlock(this.settings.limit)
    openArena.call(this)
  })
  const withFullRoom = await play({})
  open.mockRestore()
  expect(await play({})).toEqual(withFullRoom)
  expect(await play({ threads: 3 })).toEqual(withFullRoom)
})

test.each([1, 3])('a field of balls is held up in the step that outgrows its room, on %i threads', async (threads) => {
  const rig = await Rig.create(8192, { threads })
  rig.addFloor()
  const position = (index: number): Vec3 => [index % 90, 0.2, Math.floor(index / 90)]
  const balls = rig.addAll(
    times(8000, (index) => ({ shape: ball(0.2), position: position(index), velocity: [0, -3, 0] })),
  )
  rig.step()
  expect(balls.filter((id) => Math.abs(rig.state(id)[8]) > 1e-3)).toEqual([])
  rig.engine.dispose()
})

test('a snapshot holds the contacts of a step that has outgrown its room', async () => {
  const rig = await Rig.create(2048)
  SURGES['a sleeping heap wakes'](rig)
  const [before, after] = [new Archive().save(rig.engine), new Archive()]
  rig.step()
  after.save(rig.engine)
  const play = (steps: number) => {
    rig.run(steps)
    return rig.states.join()
  }
  const straight = play(2)
  after.load(rig.engine)
  expect(play(2)).toBe(straight)
  before.load(rig.engine)
  expect(play(3)).toBe(straight)
})

test('a stack goes on to the bit while the room for contacts grows', async () => {
  async function play(grows: boolean) {
    const rig = await Rig.create(4096)
    rig.addFloor()
    const stack = rig.addAll(times(6, (index) => ({ shape: box(0.5), position: [-9, 0.5 + index, 0] })))
    for (let step = 0; step < 20; step++) {
      if (grows) rig.addAll(times(150, (index) => ({ shape: ball(0.1), position: [index, 50 + step, 0] })))
      rig.step()
    }
    return stack.map((id) => [...rig.state(id)])
  }
  expect(await play(true)).toEqual(await play(false))
})

test('a maxBodies that cannot fit is refused', async () => {
  await expect(Rig.create(200_000)).rejects.toMatchObject({ code: 'limit-exceeded', field: 'maxBodies' })
})

test('a full world of flush cubes in one block keeps every contact', async () => {
  const side = 18
  const rig = await Rig.create(side ** 3)
  rig.addAll(times(side ** 3, (index) => ({ shape: box(0.5), position: cell(index, side, 1) })))
  const { contactCount, overflowed } = rig.step()
  // Each cube touches all of its up to 26 neighbours.
  expect(contactCount).toBe(((3 * side - 2) ** 3 - side ** 3) / 2)
  expect(overflowed).toBe(false)
})

test('a world of two bodies has room for 10,000 parts on the floor', async () => {
  const rig = await Rig.create(2)
  const children = times(10_000, (index) => ({ shape: box(0.4), position: cell(index, 100, 1) }))
  rig.add({ motion: 'static', shape: { type: 'compound', children } })
  rig.add({ shape: box(51, 0.5, 51), position: [49.5, 0.9, 49.5] })
  expect(rig.step()).toMatchObject({ contactCount: 10_000, overflowed: false })
})

test('a moving body may have 10,000 parts and a large heightfield', async () => {
  const rig = await Rig.create(3)
  const field: Shape = { type: 'heightfield', heights: new Float32Array(600 * 600), columns: 600, rows: 600 }
  const crates = times(9999, (index) => ({ shape: box(0.4), position: cell(index, 100, 1) }))
  const level = rig.add({ motion: 'kinematic', shape: { type: 'compound', children: [...crates, { shape: field }] } })
  const onCrate = rig.add({ shape: ball(0.1), position: [7, 1.5, 7] })
  const onField = rig.add({ shape: ball(0.1), position: [-7, 1.1, -7] })
  expect(rig.engine.getStats().bodies).toBe(3)
  rig.state(level).set([0, 1, 0, 0, 0, 0, 1, 0, 2, 0])
  rig.engine.movePose(level)
  rig.engine.moveVelocity(level)
  expect(rig.step().contactCount).toBe(2)
  expect(rig.state(onCrate)[8]).toBeCloseTo(2, 1)
  expect(rig.state(onField)[8]).toBeCloseTo(2, 1)
  rig.remove([level])
  expect(rig.step().contactCount).toBe(0)
  expect(rig.engine.getStats().bodies).toBe(2)
})

test.each([1, 3])('too many contacts are reported, on %i threads', async (threads) => {
  const rig = await Rig.create(400, { threads })
  rig.addAll(times(400, (index) => ({ shape: ball(1), position: cell(index, 8, 0.01) })))
  const { contactCount, contactInts, overflowed } = rig.step()
  expect(overflowed).toBe(true)
  expect(contactCount * CONTACT_STRIDE).toBe(contactInts.length)
  expect(rig.states.every(Number.isFinite)).toBe(true)
  rig.engine.dispose()
})

test('too many pairs are reported, even if none of them touches', async () => {
  const rig = await Rig.create(1000)
  const rod = box(0.01, 10, 0.01)
  const tilt = Math.acos(1 / Math.sqrt(3)) / 2
  const rotation: Spawn['rotation'] = [Math.sin(tilt) * Math.SQRT1_2, 0, -Math.sin(tilt) * Math.SQRT1_2, Math.cos(tilt)]
  rig.addAll(times(1000, (index) => ({ shape: rod, rotation, position: cell(index, 32, 0.1) })))
  expect(rig.step()).toMatchObject({ contactCount: 0, overflowed: true })
})

test.each([
  ['layers', { layer: 70, mask: new Int32Array(LAYER_WORDS).fill(-1).fill(~(1 << 6), 2, 3) }],
  ['exclusions', { excluded: times(1000, (index) => 1000 - index) }],
])('1,000 bodies in one place that ignore each other by %s take no room', async (_, collider) => {
  const rig = await Rig.create(1001)
  rig.addFloor()
  rig.addAll(times(1000, () => ({ shape: ball(0.5), position: [0, 0.5, 0], collider })))
  expect(rig.step()).toMatchObject({ contactCount: 1000, overflowed: false })
})

test.each(['simd', 'default'] as const)(
  'the heap of the %s build refuses what cannot fit, and goes on',
  async (build) => {
    const heap = new Heap((await loadJolt(build)).jolt)
    const block = heap.allocate(2 ** 30, 'one half')
    expect(() => heap.allocate(2 ** 30, 'the other half')).toThrow(expect.objectContaining({ code: 'limit-exceeded' }))
    heap.free(block)
    expect(heap.allocate(2 ** 30, 'the other half')).toBe(block)
  },
)

test.each([
  ['our', {}],
  ["Jolt's", without(['broad phase'])],
])('filling and emptying %s broad phase, with and without steps, never runs out of room', async (_, options) => {
  const rig = await Rig.create(256, options)
  for (let round = 0; round < 120; round++) {
    const motion = round % 4 < 2 ? 'static' : 'dynamic'
    const ids = times(256, (id) => rig.add({ id, motion, shape: ball(0.2), position: cell(id, 8, 1) }))
    if (round < 60) rig.step()
    rig.remove(ids)
    if (round < 30) rig.step()
  }
  expect(rig.engine.getStats()).toMatchObject({ bodies: 0, shapes: 0 })
})

test('bodies that place one geometry differently each keep their own place, and leave nothing behind', async () => {
  const rig = await Rig.create(16)
  const floor = rig.addFloor()
  const play = (round: number) => {
    const drops = [0.2, 0.2, 0.5, 0.2, 0.7]
    const shape = ball(0.1 + round / 1000)
    const ids = drops.map((drop, index) => {
      const children = [{ shape, position: [0, -drop, 0] }]
      const position: Vec3 = [index, drop + 0.1 + round / 1000, 0]
      return rig.add({ id: floor + 1 + index, shape: { type: 'compound', children }, position, lockedAxes: 0b111000 })
    })
    rig.run(3)
    for (const [index, id] of ids.entries()) expect(rig.state(id)[1]).toBeCloseTo(drops[index] + 0.1 + round / 1000, 3)
    rig.remove(ids)
    return rig.engine.getStats().heapBytes
  }
  const sizes = times(60, play)
  expect(Math.abs(sizes[59] - sizes[10])).toBeLessThan(512)
})

test('shapes that are never the same twice leave nothing behind', async () => {
  const rig = await Rig.create(16)
  const shapesOfSize = (size: number): Shape[] => [
    box(size),
    ball(size),
    { type: 'capsule', radius: size, halfHeight: 1 },
    { type: 'cylinder', radius: size, halfHeight: 1 },
    { type: 'hull', points: [0, 0, 0, size, 0, 0, 0, size, 0, 0, 0, size] },
    { type: 'compound', children: [-1, 2].map((x) => ({ shape: box(size), position: [x, 0, 0] })) },
    { type: 'mesh', vertices: [0, 0, 0, 0, 0, size, size, 0, 0], indices: [0, 1, 2] },
    { type: 'heightfield', heights: [0, size, 0, 0, 0, size], columns: 3, rows: 2 },
  ]
  const churn = (from: number, to: number) => {
    for (let round = from; round < to; round++) {
      const spawns = shapesOfSize(0.1 + round / 1000).map((shape, id): Spawn => {
        const motion = id > 5 || round % 2 ? 'static' : 'dynamic'
        return { id, shape, motion, collider: { excluded: [15] } }
      })
      const ids = rig.addAll(spawns)
      rig.step()
      rig.remove(ids)
    }
    return rig.engine.getStats().heapBytes
  }
  const settled = churn(0, 200)
  // The allocator's padding varies by a few bytes. One leak in each round would be thousands.
  expect(Math.abs(churn(200, 500) - settled)).toBeLessThan(512)
})
