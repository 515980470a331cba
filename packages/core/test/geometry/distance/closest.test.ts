import fc from 'fast-check'
import { SphereGeometry, TorusGeometry, Triangle, Vector3 } from 'three'
import { describe, expect, it } from 'vitest'
import { closestPoints, overlaps } from '../../../src/geometry/distance/closest.js'
import { Placed } from '../../../src/geometry/placed.js'
import { createTouch } from '../../../src/geometry/touch.js'
import {
  anySolid,
  directions,
  gapAlong,
  heightOver,
  moved,
  place,
  posedSolid,
  reach,
  rotations,
  solids,
  trianglesOf,
  vector,
} from '../scenes.js'
import { between, box, check, meshOf, terrain, triple, turned } from '../shapes/samples.js'

const ACCURACY = 1e-4
const touch = createTouch()
const ball = new SphereGeometry(1, 12, 8).attributes.position
const AROUND = Array.from({ length: ball.count }, (_, index) => vector(ball.array, 3 * index).normalize())

/** The gap along the normal bounds the distance from below, and the two points bound it from above. */
function expectNearest(a: Placed, b: Placed): void {
  expect(closestPoints(a, b, Infinity, touch)).toBe(true)
  const { distance } = touch
  const normal = vector(touch.normal)
  const point = vector(touch.point)
  expect(normal.length()).toBeCloseTo(1, 9)
  expect(Math.abs(gapAlong(a, b, normal) - distance)).toBeLessThan(ACCURACY)
  expect(Math.abs(heightOver(b, point))).toBeLessThan(ACCURACY)
  expect(Math.abs(heightOver(a, point.addScaledVector(normal, distance)))).toBeLessThan(ACCURACY)
  if (distance < 0) expect(Math.max(...AROUND.map((way) => gapAlong(a, b, way)))).toBeLessThan(distance + ACCURACY)
  if (Math.abs(distance) > 1e-7) expect(overlaps(a, b)).toBe(distance < 0)
  expect(closestPoints(a, b, distance - ACCURACY, touch)).toBe(false)
  expect(closestPoints(a, b, distance + ACCURACY, touch)).toBe(true)
}

describe('Placed', () => {
  it('has the bounds and the support of its true surface', () => {
    check(
      fc.property(posedSolid, directions, (posed, direction) => {
        const shape = place(...posed)
        const bounds = new Float64Array(6)
        shape.bounds(bounds)
        for (let axis = 0; axis < 3; axis++) {
          expect(bounds[axis]).toBeCloseTo(-reach(shape, new Vector3().setComponent(axis, -1)), 9)
          expect(bounds[axis + 3]).toBeCloseTo(reach(shape, new Vector3().setComponent(axis, 1)), 9)
        }
        const support = vector(
          shape.support(
            direction.map((value) => 3 * value),
            [0, 0, 0],
          ),
        )
        expect(support.dot(vector(direction))).toBeCloseTo(reach(shape, vector(direction)), 9)
      }),
      100,
    )
  })
})

describe('closestPoints', () => {
  it('finds the signed distance of any two solids', () => {
    check(
      fc.property(posedSolid, posedSolid, (a, b) => expectNearest(place(...a), place(...b))),
      600,
    )
  })

  it('is as exact when they all but touch', () => {
    const gaps = fc.constantFrom(0, 1e-9, -1e-9, 3e-8, 1e-6, -1e-6, 1e-3, -1e-3)
    check(
      fc.property(posedSolid, posedSolid, gaps, (first, second, gap) => {
        const a = place(...first)
        const b = place(...second)
        closestPoints(a, b, Infinity, touch)
        expectNearest(moved(a, touch.normal, gap - touch.distance), b)
      }),
      400,
    )
  })

  it('is as exact on a 300 m slab 5 km from the origin', () => {
    const gaps = fc.constantFrom(0, 1e-7, 1e-5, 0.02, -1e-5, -0.02)
    const shapes = fc.constantFrom(...solids(0.025))
    check(
      fc.property(shapes, rotations, rotations, triple(between(-149, 149)), gaps, (shape, own, tilt, at, gap) => {
        const slab = place(box(150, 0.5, 150), [5000, -300, 5000], tilt)
        const up = vector(slab.axes[1])
        const above = place(shape, slab.toWorld([0, 0, 0], [at[0], 1, at[2]]), own)
        const small = moved(above, slab.axes[1], gap - gapAlong(above, slab, up))
        expectNearest(small, slab)
        expect(touch.distance).toBeCloseTo(gap, 6)
        expect(vector(touch.normal).distanceTo(up)).toBeLessThan(1e-4)
      }),
      300,
    )
  })

  it('parts concentric shapes by the shortest way', () => {
    const tall = { type: 'cylinder', radius: 1, halfHeight: 3 } as const
    closestPoints(place(tall), place(tall), 0, touch)
    expect(touch.distance).toBeCloseTo(-2, 5)
    for (const a of solids(1)) for (const b of solids(0.5)) expectNearest(place(a), place(b))
  })

  it('finds the nearest triangle of a surface, from either side and in either order', () => {
    const surfaces = [meshOf(new TorusGeometry(1, 0.3, 5, 8)), terrain(7, 5, 0.5, 0.3)]
    check(
      fc.property(
        fc.constantFrom(...surfaces),
        rotations,
        anySolid,
        triple(between(-2, 2)),
        (shape, tilt, solid, at) => {
          const surface = place(shape, [0.1, 0.2, 0.3], tilt)
          const a = place(solid, at)
          const triangles = trianglesOf(surface)
          const least = Math.min(
            ...triangles.map((one) => (closestPoints(a, one, Infinity, touch) ? touch.distance : Number.NaN)),
          )
          expect(closestPoints(a, surface, Infinity, touch)).toBe(true)
          expect(touch.distance).toBeCloseTo(least, 6)
          expect(closestPoints(surface, a, Infinity, touch)).toBe(true)
          expect(touch.distance).toBeCloseTo(least, 6)
          expect(Math.abs(heightOver(a, vector(touch.point)))).toBeLessThan(ACCURACY)
          expect(overlaps(surface, a)).toBe(least <= 0)

          const byThree = triangles.map(({ corners, position }) => {
            const [p, q, r] = [0, 3, 6].map((start) => vector(corners, start).add(vector(position)))
            return new Triangle(p, q, r).closestPointToPoint(vector(at), new Vector3()).distanceTo(vector(at))
          })
          closestPoints(new Placed().setSphere(0.1, at), surface, Infinity, touch)
          expect(touch.distance).toBeCloseTo(Math.min(...byThree) - 0.1, 6)
        },
      ),
      60,
    )
  })

  it('measures two surfaces', () => {
    const ground = place(terrain(5, 5, 1, 0))
    const wall = place(terrain(3, 3, 1, 0), [0.2, 3, 0.1], turned(Math.PI / 2, 0, 0))
    expect(closestPoints(wall, ground, Infinity, touch)).toBe(true)
    expect(touch.distance).toBeCloseTo(2, 9)
    expect(touch.normal[1]).toBeCloseTo(1, 9)
    expect(overlaps(wall, ground)).toBe(false)
    expect(overlaps(moved(wall, [0, -1, 0], 2.5), ground)).toBe(true)
  })
})
