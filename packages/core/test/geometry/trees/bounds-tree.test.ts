import fc from 'fast-check'
import { Box3, Ray } from 'three'
import { describe, expect, it } from 'vitest'
import { seededRandom } from '../../../../../tests/parity/context.js'
import { IntList } from '../../../src/base/collections/int-list.js'
import type { Vec3 } from '../../../src/base/math/types.js'
import { BoundsTree } from '../../../src/geometry/trees/bounds-tree.js'
import { views } from '../../../src/kernel/space-kernel.js'
import { NODE_CHILDREN, TREE_NODES } from '../../../src/kernel/space-layout.js'
import { directions, vector } from '../scenes.js'
import { between, check, triple } from '../shapes/samples.js'

/** Metres that a box may grow by being rounded to floats. */
const ROUNDING = 1e-4
const boxes = fc
  .tuple(triple(between(-5, 5)), triple(between(0, 4)))
  .map(([at, size]) => new Box3().setFromCenterAndSize(vector(at), vector(size)))

function boundsOf({ min, max }: Box3): Float64Array {
  return Float64Array.of(...min, ...max)
}

function within(tree: BoundsTree, bounds: Float64Array): number[] {
  const list = new IntList()
  tree.query(bounds, list)
  return [...list.items.subarray(0, list.count)]
}

function along(tree: BoundsTree, origin: Vec3, direction: Vec3): number[] {
  const visited: number[] = []
  tree.cast(origin, direction, Infinity, [0.5, 0.5, 0.5], (item, limit) => {
    visited.push(item)
    return limit
  })
  return visited
}

function heightOf(tree: BoundsTree, node = 0): number {
  const { ints } = views()
  const at = (ints[(tree.address + TREE_NODES) >> 2] + node + NODE_CHILDREN) >> 2
  return 1 + Math.max(...Array.from(ints.subarray(at, at + 4), (child) => (child > 0 ? heightOf(tree, child) : 0)))
}

describe('BoundsTree', () => {
  it('finds what a search of every box finds, and as a new tree of the same boxes does', () => {
    const changes = fc.array(fc.tuple(fc.nat(60), fc.option(boxes), fc.boolean()), { maxLength: 200, size: 'max' })
    check(
      fc.property(changes, boxes, directions, (steps, probe, direction) => {
        const tree = new BoundsTree()
        const held = new Map<number, Box3>()
        for (const [item, box, isSearched] of steps) {
          if (box) tree.put(item, boundsOf(box))
          else tree.remove(item)
          if (box) held.set(item, box)
          else held.delete(item)
          if (isSearched) within(tree, boundsOf(probe))
        }
        const fresh = new BoundsTree()
        for (const [item, box] of held) fresh.put(item, boundsOf(box))
        const expectFound = (search: (tree: BoundsTree) => number[], meets: (box: Box3) => boolean) => {
          const found = search(tree)
          const near = (slack: number) =>
            [...held].filter(([, box]) => meets(box.clone().expandByScalar(slack))).map(([item]) => item)
          expect(new Set(found).size).toBe(found.length)
          expect(found).toEqual(expect.arrayContaining(near(0)))
          expect(near(ROUNDING)).toEqual(expect.arrayContaining(found))
          expect(search(fresh)).toEqual(found)
        }
        expectFound(
          (each) => within(each, boundsOf(probe)),
          (box) => box.intersectsBox(probe),
        )
        expectFound(
          (each) => along(each, probe.min.toArray(), direction),
          (box) => new Ray(probe.min, vector(direction)).intersectsBox(box.expandByScalar(0.5)),
        )
      }),
      60,
    )
  })

  it.each<[string, (item: number) => number]>([
    ['in a row', (item) => item],
    ['all in one place', () => 0],
    ['at every scale', (item) => 1.01 ** item - 1],
    ['beside one that is far away', (item) => (item === 7 ? 1e15 : item / 8)],
  ])('keeps thousands of items that come %s, drift and go', (_, placeOf) => {
    const random = seededRandom(3)
    const tree = new BoundsTree()
    const places = new Map<number, number>()
    const boxAt = (x: number) => Float64Array.of(x, 0, 0, x + 0.5, 1, 1)
    const put = (item: number, x: number) => {
      places.set(item, x)
      tree.put(item, boxAt(x))
      if (item % 5 === 0) expect(within(tree, boxAt(x)).includes(item)).toBe(true)
    }
    for (let item = 0; item < 2000; item++) put(item, placeOf(item))
    for (let round = 0; round < 4; round++) {
      for (const [item, x] of places) {
        if (random() > 0.2) put(item, x + 20 * random())
        else if (places.delete(item)) tree.remove(item)
      }
      const everywhere = Float64Array.of(-Infinity, -Infinity, -Infinity, Infinity, Infinity, Infinity)
      expect(within(tree, everywhere)).toEqual([...places.keys()])
      expect([...places].filter(([item, x]) => !within(tree, boxAt(x)).includes(item))).toEqual([])
    }
  })

  it.each([
    ['in order', 1],
    ['all in one place', 0],
  ])('stays shallow when items come %s', (_, spacing) => {
    const [atOnce, oneByOne] = [new BoundsTree(), new BoundsTree()]
    const search = (tree: BoundsTree) => within(tree, Float64Array.of(-2, 0, 0, -1, 1, 1))
    for (let item = 0; item < 10_000; item++) {
      for (const tree of [atOnce, oneByOne])
        tree.put(item, Float64Array.of(item * spacing, 0, 0, item * spacing + 0.5, 1, 1))
      search(oneByOne)
      // A branch grows until its insertions have cost as much as building anew would, and that cost is its depth cubed.
      if (item % 250 === 249) expect(heightOf(oneByOne)).toBeLessThan(12 * Math.cbrt(item))
    }
    search(atOnce)
    expect(heightOf(atOnce)).toBeLessThan(Math.log2(10_000))
  })

  it('visits near items first, stops where told, and may be searched from a visit that then throws', () => {
    const tree = new BoundsTree()
    for (let item = 0; item < 100; item++) tree.put(item, Float64Array.of(item, 0, 0, item + 0.5, 1, 1))
    const visited: number[] = []
    const fail = () => {
      throw new Error('from a predicate')
    }
    tree.cast([200, 0.5, 0.5], [-1, 0, 0], Infinity, [0, 0, 0], (item) => {
      visited.push(item)
      expect(() => tree.cast([-5, 0.5, 0.5], [1, 0, 0], 50, [0, 0, 0], fail)).toThrow('from a predicate')
      return 103
    })
    expect(visited).toEqual([99, 98, 97])
  })
})
