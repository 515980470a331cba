import type { Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, createRig } from './rig.js'

const range = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index)

test('a maxBodies that cannot fit in 2 GB is refused', async () => {
  await expect(createRig(100_000)).rejects.toMatchObject({ code: 'limit-exceeded', field: 'maxBodies' })
})

test('50,000 bodies fit, in contact', async () => {
  const { engine, add, run } = await createRig(50_001)
  const crate = box(0.5)
  add(0, box(300, 0.5, 300), [0, -0.5, 0], { motion: 'static' })
  // Scattered, as Bullet's tree grows lopsided from rows.
  for (const id of range(1, 50_000)) {
    const cell = (id * 7919) % 50_000
    add(id, crate, [(cell % 250) * 2 - 250, 0.5, Math.floor(cell / 250) * 2 - 200])
  }
  expect(run(1)).toMatchObject({ bodyCount: 50_000, contactCount: 50_000, overflowed: false })
  expect(engine.getStats().heapBytes).toBeLessThan(2 ** 28)
})

test('the heap stays level while bodies come and go with shapes that are never the same twice', async () => {
  const { engine, add, remove, run } = await createRig(64)
  add(0, box(50, 0.5, 50), [0, -0.5, 0], { motion: 'static' })
  const used: number[] = []
  for (let round = 0; round < 120; round++) {
    const size = 0.5 + round * 1e-5
    const solids: Shape[] = [
      box(size),
      { type: 'sphere', radius: size },
      { type: 'capsule', radius: size, halfHeight: 0.1 },
      { type: 'cylinder', radius: size, halfHeight: size },
      { type: 'hull', points: [0, size, 0, -1, -size, -1, 1, -size, -1, 0, -size, 1] },
      { type: 'compound', children: range(0, 40).map((step) => ({ shape: box(size), position: [0, 0, step] })) },
    ]
    const surfaces: Shape[] = [
      { type: 'mesh', vertices: [-9, 0, -9, 0, 0, 9 + size, 9, 0, -9], indices: [0, 1, 2] },
      { type: 'heightfield', heights: [0, 0, 0, size / 100], columns: 2, rows: 2, cellSize: 20 },
    ]
    for (const [index, shape] of solids.entries()) add(1 + index, shape, [index * 0.9, 0.5, 0])
    for (const [index, shape] of surfaces.entries()) add(7 + index, shape, [0, 0, 0], { motion: 'static' })
    expect(run(2).contactCount).toBeGreaterThan(40)
    const whileFull = engine.getStats().heapBytes
    remove(range(1, 8))
    const stats = engine.getStats()
    expect(stats).toMatchObject({ bodies: 1, shapes: 1 })
    expect(stats.heapBytes).toBeLessThan(whileFull)
    used.push(stats.heapBytes)
  }
  // The spare manifolds reach their greatest number early on. After that, only the allocator's rounding is left.
  expect(Math.abs(used[119] - used[60])).toBeLessThan(256)
})

test('removing a batch leaves the pairs of the others intact', async () => {
  const { engine, add, remove, run, stateOf } = await createRig(512)
  add(0, box(200, 0.5, 200), [0, -0.5, 0], { motion: 'static' })
  for (const id of range(1, 300)) add(id, box(0.5), [id - 150, 0.5, 0], { canSleep: false })
  run(2)
  remove(range(1, 300).filter((id) => id % 3 !== 0))
  expect(run(30)).toMatchObject({ bodyCount: 100, contactCount: 100 })
  for (const third of range(1, 100)) expect(stateOf(3 * third)[1]).toBeCloseTo(0.5, 2)
  expect(engine.getStats().bodies).toBe(101)
})
