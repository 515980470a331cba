import fc from 'fast-check'
import { Box3, Ray } from 'three'
import { describe, expect, it } from 'vitest'
import { IntList } from '../../../src/base/collections/int-list.js'
import { BoundsTree } from '../../../src/geometry/trees/bounds-tree.js'
import { directions, vector } from '../scenes.js'
import { between, check, triple } from '../shapes/samples.js'

const MARGIN = 0.05
const boxes = fc
  .tuple(triple(between(-5, 5)), triple(between(0, 4)))
  .map(([at, size]) => new Box3().setFromCenterAndSize(vector(at), vector(size)))

function boundsOf({ min, max }: Box3): Float64Array {
  return Float64Array.of(...min, ...max)
}

function row(count: number): BoundsTree {
  const tree = new BoundsTree(MARGIN)
  for (let item = 0; item < count; item++) tree.insert(item, Float64Array.of(item, 0, 0, item + 0.5, 1, 1))
  return tree
}

describe('BoundsTree', () => {
  it('finds what a search of every box finds, after any changes', () => {
    const changes = fc.array(fc.tuple(fc.nat(60), fc.option(boxes)), { maxLength: 200, size: 'max' })
    check(
      fc.property(changes, boxes, directions, (steps, probe, direction) => {
        const tree = new BoundsTree(MARGIN)
        const held = new Map<number, { leaf: number; box: Box3 }>()
        for (const [item, box] of steps) {
          const leaf = held.get(item)?.leaf
          if (leaf !== undefined && box) tree.move(leaf, boundsOf(box))
          if (leaf !== undefined && !box) tree.remove(leaf)
          if (box) held.set(item, { leaf: leaf ?? tree.insert(item, boundsOf(box)), box })
          else held.delete(item)
        }
        const expectFound = (found: number[], meets: (box: Box3) => boolean) => {
          const within = (slack: number) =>
            [...held].filter(([, { box }]) => meets(box.clone().expandByScalar(slack))).map(([item]) => item)
          expect(new Set(found).size).toBe(found.length)
          expect(found).toEqual(expect.arrayContaining(within(0)))
          expect(within(4 * MARGIN)).toEqual(expect.arrayContaining(found))
        }
        const list = new IntList()
        tree.query(boundsOf(probe), list)
        expectFound([...list.items.subarray(0, list.count)], (box) => box.intersectsBox(probe))
        const visited: number[] = []
        tree.cast(probe.min.toArray(), direction, Infinity, [0.5, 0.5, 0.5], (item, limit) => {
          visited.push(item)
          return limit
        })
        expectFound(visited, (box) => new Ray(probe.min, vector(direction)).intersectsBox(box.expandByScalar(0.5)))
      }),
      60,
    )
  })

  it('stays shallow when items come in order, or all in one place', () => {
    expect(row(10_000).height).toBeLessThan(2 * Math.log2(10_000))
    const heap = new BoundsTree(MARGIN)
    for (let item = 0; item < 10_000; item++) heap.insert(item, Float64Array.of(0, 0, 0, 1, 1, 1))
    expect(heap.height).toBeLessThan(2 * Math.log2(10_000))
  })

  it('visits near items first, stops where told, and may be searched from a visit that then throws', () => {
    const tree = row(100)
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
