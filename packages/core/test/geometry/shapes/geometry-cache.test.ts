import fc from 'fast-check'
import { BoxGeometry, Matrix4, PlaneGeometry, Quaternion, TorusGeometry } from 'three'
import { describe, expect, it } from 'vitest'
import type { Quat, Vec3 } from '../../../src/base/math/types.js'
import { StateStore } from '../../../src/base/store/state-store.js'
import { castRay } from '../../../src/geometry/casts/cast.js'
import { Placed } from '../../../src/geometry/placed.js'
import { CheckedShape, checkShape } from '../../../src/geometry/shapes/check-shape.js'
import type { Part } from '../../../src/geometry/shapes/geometry.js'
import { GeometryCache } from '../../../src/geometry/shapes/geometry-cache.js'
import type { Shape } from '../../../src/geometry/shapes/shape.js'
import { createTouch } from '../../../src/geometry/touch.js'
import { CUBE_CORNERS, directions, vector } from '../scenes.js'
import {
  anyRotation,
  between,
  box,
  check,
  IDENTITY,
  meshOf,
  partsOf,
  quarterTurn,
  terrain,
  triple,
  turned,
  UNMOVED,
} from './samples.js'

const WEDGE: Shape = { type: 'hull', points: [1, 0, 0, 0, 2, 0, 0, 0, 1.5, -1, -1, -0.5, 1, 1, 1] }

function matrixOf(position: Vec3, rotation: Quat, scale: Vec3 = [1, 1, 1]): Matrix4 {
  return new Matrix4().compose(vector(position), new Quaternion(...rotation), vector(scale))
}

function rayOn({ geometry, position, rotation }: Part, origin: Vec3, direction: Vec3) {
  const hit = createTouch()
  return castRay(origin, direction, Infinity, new Placed().set(geometry, position, rotation), hit)
    ? vector(origin).addScaledVector(vector(direction), hit.distance)
    : undefined
}

describe('GeometryCache', () => {
  it('scales, mirrors and moves a nested shape as the matrices do', () => {
    const shapes = [
      box(0.5, 1, 1.5),
      WEDGE,
      meshOf(new TorusGeometry(1, 0.4, 5, 7)),
      { ...terrain(5, 7, 1, 0.5), cellSize: [0.7, 0.4] },
    ]
    const uniform = between(0.2, 3).map((size): Vec3 => [size, size, size])
    const withoutShear = fc.oneof(
      fc.tuple(uniform, anyRotation, anyRotation),
      fc.tuple(triple(between(0.2, 3)), quarterTurn, quarterTurn),
    )
    const points = triple(between(-1, 1))
    check(
      fc.property(
        fc.constantFrom(...shapes),
        withoutShear,
        triple(fc.constantFrom(1, -1)),
        points,
        points,
        points,
        directions,
        (shape, [sizes, rotation, childRotation], signs, center, position, aim, direction) => {
          const scale = vector(sizes).multiply(vector(signs)).toArray()
          const compound: Shape = { type: 'compound', children: [{ shape, position, rotation: childRotation }] }
          const matrix = matrixOf([0, 0, 0], IDENTITY, scale)
            .multiply(matrixOf(center, rotation))
            .multiply(matrixOf(position, childRotation))
          const origin = vector(aim).addScaledVector(vector(direction), -5)
          const expected = rayOn(partsOf(shape)[0], origin.toArray(), direction)?.applyMatrix4(matrix)
          const [part] = partsOf(compound, { scale, center, rotation })
          const found = rayOn(
            part,
            origin.applyMatrix4(matrix).toArray(),
            vector(direction).transformDirection(matrix).toArray(),
          )
          expect(found === undefined).toBe(expected === undefined)
          if (found && expected) expect(found.distanceTo(expected)).toBeLessThan(1e-6)
        },
      ),
      300,
    )
  })

  it('keeps round shapes round', () => {
    const scaled = (shape: Shape, scale: Vec3) => partsOf(shape, { scale })[0].geometry
    const capsule: Shape = { type: 'capsule', radius: 0.5, halfHeight: 0.5 }
    expect(scaled({ type: 'sphere', radius: 1 }, [1, -3, 2])).toMatchObject({ radius: 3 })
    expect(scaled({ ...capsule, type: 'cylinder' }, [1, 5, -2])).toMatchObject({ radius: 1, halfHeight: 2.5 })
    expect(scaled(capsule, [2, 3, 1])).toMatchObject({ type: 'capsule', radius: 1, halfHeight: 2 })
    expect(scaled(capsule, [4, 1, 1])).toMatchObject({ type: 'sphere', radius: 2 })
    expect(scaled({ ...capsule, halfHeight: 0 }, [1, 1, 1])).toMatchObject({ type: 'sphere', radius: 0.5 })
    expect(partsOf(capsule, { scale: [-1, 2, 3] })[0]).toMatchObject({ position: [0, 0, 0], rotation: IDENTITY })
  })

  it('shares equal geometry, and lets it go with its last user', () => {
    const cache = new GeometryCache(new StateStore(1))
    const acquire = (shape: Shape, scale: Vec3 = [1, 1, 1]) =>
      cache.acquire(checkShape(shape, 'shape'), { ...UNMOVED, scale }, false)
    const pairs = [
      [acquire(box(1), [2, -2, 2]), acquire(box(2))],
      [acquire(meshOf(new BoxGeometry())), acquire(meshOf(new BoxGeometry().toNonIndexed()))],
      [acquire(terrain(4, 4, 2, 1)), acquire(terrain(4, 4, 1, 1), [2, 1, 2])],
      [acquire(WEDGE), acquire(structuredClone(WEDGE))],
    ]
    for (const [first, second] of pairs) expect(first[0].geometry).toBe(second[0].geometry)
    for (const [first] of pairs) cache.release(first)
    expect(cache.size).toBe(4)
    for (const [, second] of pairs) cache.release(second)
    expect(cache.size).toBe(0)
  })

  it('tells apart contents with the same hash', () => {
    const cache = new GeometryCache(new StateStore(1))
    for (const bumps of [1, 2]) {
      const { form } = checkShape(terrain(3, 3, 1, bumps), 'shape')
      if (form.type === 'heightfield')
        cache.acquire(new CheckedShape({ ...form, source: { ...form.source, hash: 7 } }), UNMOVED, false)
    }
    expect(cache.size).toBe(2)
  })

  it('refuses an unusable size, and keeps nothing of the shape', () => {
    const cache = new GeometryCache(new StateStore(1))
    const shape = checkShape({ type: 'compound', children: [{ shape: WEDGE }, { shape: box(1, 0.001, 1) }] }, 'shape')
    expect(() => cache.acquire(shape, { ...UNMOVED, scale: [1, 0.01, 1] }, false)).toThrow('the least is 0.0001 m')
    expect(() => cache.acquire(shape, { ...UNMOVED, scale: [1e6, 1, 1] }, false)).toThrow('the most is 100000 m')
    expect(cache.size).toBe(0)
  })

  it('makes a surface into its hull, and a flat one 1 cm thick at any scale', () => {
    const [cube] = partsOf(
      { type: 'mesh', vertices: CUBE_CORNERS, indices: [0, 1, 2, 3, 4, 5, 5, 6, 7] },
      { scale: [1, 2, 3] },
      true,
    )
    expect(cube.geometry).toMatchObject({ type: 'hull', volume: expect.closeTo(48, 9) })
    const tilted = new PlaneGeometry(2, 2, 3, 3).applyQuaternion(new Quaternion(...turned(1, 2, 3)))
    for (const flat of [meshOf(tilted), terrain(3, 3, 1, 0)]) {
      for (const size of [0.01, 1, 50]) {
        const [{ geometry, position }] = partsOf(flat, { scale: [size, size, size] }, true)
        expect(geometry.innerRadius).toBeCloseTo(0.005, 4)
        expect(geometry).toMatchObject({ volume: expect.closeTo(0.04 * size * size, 1) })
        expect(Math.hypot(...position)).toBeLessThan(1e-3 * size)
      }
    }
  })
})
