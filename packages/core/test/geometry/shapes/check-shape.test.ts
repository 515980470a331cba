import { BoxGeometry, PlaneGeometry } from 'three'
import { describe, expect, it } from 'vitest'
import { checkShape } from '../../../src/geometry/shapes/check-shape.js'
import type { Shape } from '../../../src/geometry/shapes/shape.js'
import { convexEdges, triangleCount } from '../../../src/geometry/shapes/triangles.js'
import { box, meshOf, partsOf, terrain } from './samples.js'

const CORNERS = [0, 0, 0, 0, 0, 1, 1, 0, 0]

function nested(depth: number, width: number): Shape {
  let shape = box(1)
  for (let level = 0; level < depth; level++) shape = { type: 'compound', children: Array(width).fill({ shape }) }
  return shape
}

function surfaceOf(shape: Shape) {
  const [{ geometry }] = partsOf(shape)
  if (geometry.type !== 'mesh' && geometry.type !== 'heightfield') throw new Error('not a surface')
  return geometry
}

function edgesOf(shape: Shape): number[] {
  const geometry = surfaceOf(shape)
  return Array.from({ length: triangleCount(geometry) }, (_, index) => convexEdges(geometry, index))
}

describe('checkShape', () => {
  const loop = { type: 'compound', children: [] as unknown[] }
  loop.children.push({ shape: loop })

  it.each<[string, string, unknown]>([
    ['shape', 'invalid-value', null],
    ['shape.type', 'invalid-value', { type: 'cone' }],
    ['shape.size', 'unknown-setting', { type: 'box', size: 1 }],
    ['shape.halfExtents', 'invalid-value', box(1, 0, 1)],
    ['shape.radius', 'invalid-value', { type: 'sphere', radius: Number.NaN }],
    ['shape.halfHeight', 'invalid-value', { type: 'cylinder', radius: 1, halfHeight: 0 }],
    ['shape.points', 'invalid-shape', { type: 'hull', points: [...CORNERS, 1, 0, 1] }],
    ['shape.points', 'invalid-shape', { type: 'hull', points: [1, 1, 1] }],
    ['shape.points[9]', 'invalid-value', { type: 'hull', points: [...CORNERS, Infinity, 1, 1] }],
    ['shape.points', 'limit-exceeded', { type: 'hull', points: new Uint8Array(3_000_003) }],
    ['shape.vertices', 'invalid-shape', { type: 'mesh', vertices: [], indices: [] }],
    ['shape.indices[2]', 'invalid-shape', { type: 'mesh', vertices: CORNERS, indices: [0, 1, 3] }],
    ['shape.indices', 'invalid-shape', { type: 'mesh', vertices: CORNERS, indices: [0, 1, 1] }],
    ['shape.indices', 'limit-exceeded', { type: 'mesh', vertices: CORNERS, indices: new Uint8Array(6_000_003) }],
    ['shape.heights', 'invalid-shape', { ...terrain(3, 3, 1, 0), rows: 4 }],
    ['shape.heights', 'limit-exceeded', { ...terrain(3, 3, 1, 0), columns: 5000, rows: 5000 }],
    ['shape.cellSize', 'invalid-value', terrain(3, 3, -1, 0)],
    ['shape.children', 'invalid-shape', { type: 'compound', children: [] }],
    ['shape.children[0].shape', 'invalid-shape', loop],
    ['shape.children[0].scale', 'unknown-setting', { type: 'compound', children: [{ shape: box(1), scale: 2 }] }],
  ])('refuses %s as %s', (field, code, shape) => {
    expect(() => checkShape(shape, 'shape')).toThrow(
      expect.objectContaining({ field, code, message: expect.stringContaining('shape') }),
    )
  })

  it('refuses compounds that are too deep, or that multiply to too many shapes', () => {
    expect(checkShape(nested(32, 1), 'shape').depth).toBe(32)
    expect(() => checkShape(nested(33, 1), 'shape')).toThrow('limit is 32')
    expect(() => checkShape(nested(30, 10), 'shape')).toThrow('limit is 16384')
  })

  it('hands back a copy that it knows again', () => {
    const halfExtents = [1, 2, 3]
    const checked = checkShape({ type: 'compound', children: [{ shape: { type: 'box', halfExtents } }] }, 'shape')
    halfExtents[0] = 9
    expect(checked.shape).toEqual({
      type: 'compound',
      children: [{ shape: box(1, 2, 3), position: [0, 0, 0], rotation: [0, 0, 0, 1] }],
    })
    expect(checkShape(checked.shape, 'shape')).toBe(checked)
  })

  it('reads a large array once, and notices when it is rewritten', () => {
    const heights = Array(10_000).fill(1)
    let reads = 0
    const counted = new Proxy(heights, {
      get: (target, key) => {
        reads++
        return Reflect.get(target, key)
      },
    })
    const shape: Shape = { type: 'heightfield', heights: counted, columns: 100, rows: 100 }
    const first = surfaceOf(shape)
    reads = 0
    expect(surfaceOf({ ...shape }).data).toBe(first.data)
    expect(surfaceOf(checkShape(shape, 'shape').shape).data).toBe(first.data)
    expect(reads).toBeLessThan(300)
    heights.fill(2, 5000, 5300)
    expect([first.bounds[4], surfaceOf(shape).bounds[4]]).toEqual([1, 2])
  })

  it('drops degenerate and repeated triangles, but not the other side of one', () => {
    const vertices = [...CORNERS, -0, 0, 0, 2, 0, 0]
    const { data } = surfaceOf({ type: 'mesh', vertices, indices: [0, 1, 2, 1, 2, 3, 0, 3, 1, 0, 2, 4, 0, 2, 1] })
    expect(data).toEqual({ vertices: Float32Array.from(CORNERS), indices: Uint32Array.of(0, 1, 2, 0, 2, 1) })
  })
})

describe('convexEdges', () => {
  it('marks the edges of an unindexed box but not its diagonals, and none from inside', () => {
    const outside = meshOf(new BoxGeometry().toNonIndexed())
    expect(edgesOf(outside)).toEqual(Array(6).fill([0b101, 0b011]).flat())
    expect(edgesOf({ ...outside, indices: Array.from(outside.indices).reverse() })).toEqual(Array(12).fill(0))
  })

  it('sees through the other side of a two-sided sheet', () => {
    const indices = [0, 1, 2, 1, 3, 2, 2, 1, 0, 2, 3, 1]
    expect(edgesOf({ type: 'mesh', vertices: [...CORNERS, 1, 0, 1], indices })).toEqual([0b101, 0b011, 0b110, 0b011])
  })

  it('is the same for a heightfield as for its mesh', () => {
    const field = terrain(6, 4, 1, 0.05)
    const plane = new PlaneGeometry(5, 3, 5, 3).rotateX(-Math.PI / 2)
    for (let at = 0; at < field.heights.length; at++) plane.attributes.position.setY(at, field.heights[at])
    expect(edgesOf(field)).toEqual(edgesOf(meshOf(plane)))
  })
})
