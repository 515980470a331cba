import fc from 'fast-check'
import {
  BoxGeometry,
  DoubleSide,
  FrontSide,
  IcosahedronGeometry,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  Raycaster,
  TorusGeometry,
} from 'three'
import { describe, expect, it } from 'vitest'
import { IntList } from '../../../src/base/collections/int-list.js'
import type { Vec3 } from '../../../src/base/math/types.js'
import { castConvex, castRay } from '../../../src/geometry/casts/cast.js'
import { closestPoints, overlaps } from '../../../src/geometry/distance/closest.js'
import { Placed } from '../../../src/geometry/placed.js'
import { collectTriangles, collectTrianglesAlong } from '../../../src/geometry/surface-query.js'
import { createTouch } from '../../../src/geometry/touch.js'
import {
  directions,
  gapAlong,
  heightOver,
  moved,
  place,
  posedSolid,
  rotations,
  solids,
  trianglesOf,
  vector,
} from '../scenes.js'
import { between, box, check, meshOf, terrain, triple, turned } from '../shapes/samples.js'

const ACCURACY = 1e-4
const DOWN: Vec3 = [0, -1, 0]
const hit = createTouch()
const near = createTouch()
const FLAT = [terrain(21, 21, 0.5, 0), meshOf(new PlaneGeometry(10, 10, 20, 20).rotateX(-Math.PI / 2))]
const FLOORS = FLAT.map((shape) => place(shape))
const UPSIDE_DOWN = FLAT.map((shape) => place(shape, [0, 0, 0], [1, 0, 0, 0]))
const ONE_SIDED = FLAT.map((shape) => place({ ...shape, sides: 'front' }))

function distanceBetween(a: Placed, b: Placed): number {
  closestPoints(a, b, Infinity, near)
  return near.distance
}

/** The least of a convex function between 0 and `end`. */
function least(value: (at: number) => number, end: number): number {
  let [low, high] = [0, end]
  while (high - low > 1e-5) {
    const third = (high - low) / 3
    if (value(low + third) < value(high - third)) high -= third
    else low += third
  }
  return value(low)
}

describe('castRay', () => {
  it('meets every solid where it first enters it', () => {
    check(
      fc.property(posedSolid, triple(between(-0.7, 0.7)), directions, between(0, 4), (posed, aim, direction, back) => {
        const shape = place(...posed)
        const origin = vector(aim).add(vector(shape.position)).addScaledVector(vector(direction), -back)
        const heightAt = (travel: number) =>
          heightOver(shape, origin.clone().addScaledVector(vector(direction), travel))
        if (!castRay(origin.toArray(), direction, Infinity, shape, hit)) {
          expect(least(heightAt, 10)).toBeGreaterThan(-ACCURACY)
        } else if (heightAt(0) < -1e-5) {
          expect(hit).toEqual({ distance: 0, point: origin.toArray(), normal: direction.map((value) => -value) })
        } else {
          expect(heightOver(shape, vector(hit.point))).toBeCloseTo(0, 4)
          expect(vector(hit.normal).dot(vector(direction))).toBeLessThan(1e-9)
          expect(gapAlong(new Placed().setSphere(0, hit.point), shape, vector(hit.normal))).toBeCloseTo(0, 4)
          expect(castRay(origin.toArray(), direction, hit.distance - 1e-6, shape, hit)).toBe(false)
        }
      }),
      600,
    )
  })

  it.each(['both', 'front'] as const)('agrees with three.js on meshes and heightfields with sides: %s', (sides) => {
    const field = terrain(9, 6, 0.5, 0.4)
    const plane = new PlaneGeometry(4, 2.5, 8, 5).rotateX(-Math.PI / 2)
    for (let at = 0; at < field.heights.length; at++) plane.attributes.position.setY(at, field.heights[at])
    const torus = new TorusGeometry(1, 0.4, 8, 16)
    const cases = [
      { shape: field, geometry: plane },
      { shape: meshOf(torus), geometry: torus },
    ]
    check(
      fc.property(
        fc.constantFrom(0, 1),
        rotations,
        triple(between(-1, 1)),
        directions,
        (index, tilt, aim, direction) => {
          const mesh = new Mesh(
            cases[index].geometry,
            new MeshBasicMaterial({ side: sides === 'both' ? DoubleSide : FrontSide }),
          )
          mesh.quaternion.fromArray(tilt)
          mesh.updateMatrixWorld()
          const origin = vector(aim).addScaledVector(vector(direction), -2)
          const [expected] = new Raycaster(origin, vector(direction)).intersectObject(mesh)
          const surface = place({ ...cases[index].shape, sides }, [0, 0, 0], tilt)
          expect(castRay(origin.toArray(), direction, Infinity, surface, hit)).toBe(expected !== undefined)
          if (!expected) return
          expect(vector(hit.normal).dot(vector(direction))).toBeLessThan(0)
          expect(hit.distance).toBeCloseTo(expected.distance, 4)
        },
      ),
      300,
    )
  })

  it('never slips through a corner or an edge', () => {
    const globe = place(meshOf(new IcosahedronGeometry(3, 3)), [5000, 0, 5000], turned(1, 2, 3))
    for (const { corners, position } of trianglesOf(globe)) {
      for (const share of [0, 0.5]) {
        const aim = vector(corners).lerp(vector(corners, 3), share).add(vector(position))
        const inward = vector(globe.position).sub(aim).normalize()
        expect(castRay(aim.addScaledVector(inward, -2).toArray(), inward.toArray(), 3, globe, hit)).toBe(true)
        expect(castRay(globe.position, inward.negate().toArray(), 4, globe, hit)).toBe(true)
      }
    }
    for (const floor of FLOORS) {
      for (let x = -5; x <= 5; x += 0.25) expect(castRay([x, 1, -x], DOWN, Infinity, floor, hit)).toBe(true)
    }
  })

  it('goes on from a hit on either side as from any surface', () => {
    for (const floor of [...FLOORS, ...UPSIDE_DOWN]) {
      expect(castRay([0.3, 1, 0.1], [0.6, -0.8, 0], Infinity, floor, near)).toBe(true)
      expect(castRay(near.point, [0.6, 0.8, 0], Infinity, floor, hit)).toBe(false)
      expect(castRay(near.point, DOWN, Infinity, floor, hit)).toBe(true)
    }
  })

  it('hits from a surface only when it leads in', () => {
    for (const shape of [...solids(1).map((solid) => place(solid, [0, -1, 0])), ...FLOORS]) {
      for (const height of [0, 5e-6, -5e-6]) {
        expect(castRay([0, height, 0], [1, 0, 0], Infinity, shape, hit)).toBe(false)
        expect(castRay([0, height, 0], [0, 1, 0], Infinity, shape, hit)).toBe(false)
        expect(castRay([0, height, 0], DOWN, Infinity, shape, hit)).toBe(true)
        expect(hit.distance).toBeCloseTo(0, 4)
      }
    }
  })
})

describe('castConvex', () => {
  it('stops any solid where it first touches another', () => {
    check(
      fc.property(posedSolid, posedSolid, directions, fc.constantFrom(0, 2, 5), (first, second, direction, back) => {
        const a = moved(place(...first), direction, -back)
        const b = place(...second)
        const start = distanceBetween(a, b)
        if (!castConvex(a, direction, Infinity, b, hit)) {
          expect(least((travel) => distanceBetween(moved(a, direction, travel), b), 12)).toBeGreaterThan(-ACCURACY)
          return
        }
        const there = moved(a, direction, hit.distance)
        expect(Math.abs(heightOver(b, vector(hit.point)))).toBeLessThan(ACCURACY)
        expect(Math.abs(gapAlong(there, b, vector(hit.normal)) - Math.min(0, start))).toBeLessThan(ACCURACY)
        if (start < -ACCURACY) expect(hit.distance).toBe(0)
        if (start < ACCURACY) return
        expect(Math.abs(distanceBetween(there, b))).toBeLessThan(ACCURACY)
        expect(vector(hit.normal).dot(vector(direction))).toBeLessThan(0)
        expect(castConvex(a, direction, hit.distance - 0.01, b, near)).toBe(false)
        expect(castConvex(a, direction, hit.distance + 0.02, b, near)).toBe(true)
      }),
      600,
    )
  })

  it('lands on a floor with the normal of its face, wherever the inner edges are', () => {
    const slab = place(box(150, 0.5, 150), [100, -0.5, -120])
    const offsets = fc.oneof(triple(between(-1, 1)), triple(fc.constantFrom(0, 0.25, 0.5)))
    const slants = fc.constantFrom(0, 0, 0.5, 2)
    const shapes = fc.constantFrom(...solids(0.025), ...solids(0.5))
    check(
      fc.property(shapes, rotations, offsets, slants, (shape, rotation, [x, , z], slant) => {
        const a = place(shape, [x, 1, z], rotation)
        const direction = vector([slant, -1, 0]).normalize()
        const expected = gapAlong(a, slab, vector([0, 1, 0])) / -direction.y
        for (const floor of [...FLOORS, ...UPSIDE_DOWN, slab]) {
          expect(castConvex(a, direction.toArray(), Infinity, floor, hit)).toBe(true)
          expect(Math.abs(hit.distance - expected)).toBeLessThan(ACCURACY)
          expect(hit.normal[1]).toBeCloseTo(1, 8)
        }
      }),
      200,
    )
  })

  it('slides along what it touches, over seams and inner edges', () => {
    const ahead = place(box(1), [2, -1, 0])
    for (const shape of solids(0.3)) {
      for (const gap of [0, 8e-6, -8e-6]) {
        const a = place(shape, [0, 0.3 + gap, 0])
        for (const floor of [...FLOORS, ...UPSIDE_DOWN, place(box(1), [0, -1, 0]), ahead]) {
          for (const direction of [
            [1, 0, 0],
            [0.6, 0, 0.8],
            [0.8, 0.6, 0],
          ]) {
            expect(castConvex(a, direction, Infinity, floor, hit)).toBe(false)
          }
          expect(castConvex(a, DOWN, 1, floor, hit)).toBe(floor !== ahead)
        }
      }
    }
  })

  it('passes through a one-sided floor from below, and is pushed out of one that it starts in', () => {
    check(
      fc.property(fc.constantFrom(...solids(0.3)), rotations, between(-1, 1), (shape, rotation, slant) => {
        for (const floor of ONE_SIDED) {
          const upward = vector([slant, 1, slant / 3])
            .normalize()
            .toArray()
          expect(castConvex(place(shape, [0.1, -1, 0], rotation), upward, Infinity, floor, hit)).toBe(false)
          expect(castConvex(place(shape, [slant, 0.25, 0]), upward, 1, floor, hit)).toBe(true)
          expect([hit.distance, hit.normal[1]]).toEqual([0, 1])
        }
      }),
      40,
    )
  })

  it.each([1, -1])('meets a closed mesh of winding %i where it meets the same solid, edges and corners too', (sign) => {
    const mesh = place(meshOf(new BoxGeometry(2, 2, 2, 3, 3, 3).scale(sign, 1, 1)))
    const solid = place(box(1))
    check(
      fc.property(posedSolid, directions, (posed, direction) => {
        const a = moved(place(...posed), direction, -6)
        const isHit = castConvex(a, direction, Infinity, solid, near)
        expect(castConvex(a, direction, Infinity, mesh, hit)).toBe(isHit)
        if (!isHit) return
        expect(Math.abs((hit.distance - near.distance) * vector(near.normal).dot(vector(direction)))).toBeLessThan(
          ACCURACY,
        )
        expect(gapAlong(moved(a, direction, hit.distance), solid, vector(hit.normal))).toBeGreaterThan(-1e-3)
      }),
      300,
    )
  })

  it('prefers a face to a corner that it meets at the same time', () => {
    const disc = place(
      { type: 'cylinder', radius: 1, halfHeight: 0.205608025 },
      [1, 0, 6],
      turned(Math.PI / 2, Math.PI / 2, 0),
    )
    expect(castConvex(disc, [0, 0, -1], Infinity, place(meshOf(new BoxGeometry(2, 2, 2, 3, 3, 3))), hit)).toBe(true)
    expect(hit.normal[2]).toBeCloseTo(1, 9)
  })

  it('never passes through rough terrain', () => {
    const ground = place(terrain(40, 40, 0.5, 0.4))
    check(
      fc.property(posedSolid, triple(between(-1, 1)), (posed, [x, , z]) => {
        const a = moved(place(...posed), [0, 1, 0], 4)
        const direction = vector([x, -1, z]).normalize().toArray()
        expect(castConvex(a, direction, Infinity, ground, hit)).toBe(true)
        expect(Math.abs(distanceBetween(moved(a, direction, hit.distance), ground))).toBeLessThan(ACCURACY)
      }),
      150,
    )
  })
})

describe('collecting triangles', () => {
  it('finds all that a box or a swept sphere meets, and few others', () => {
    for (const floor of FLOORS) {
      const tilted = new Placed().set(floor.geometry, [0, 0, 0], turned(0.01, 0.1, 0))
      const along = new IntList()
      const within = new IntList()
      collectTrianglesAlong(tilted, [-4, 0, -4], [4, 0, 4], 0.2, along)
      collectTriangles(tilted, Float64Array.of(-1, -1, -1, 1, 1, 1), within)
      const swept = place(
        { type: 'capsule', radius: 0.2, halfHeight: Math.hypot(4, 4) },
        [0, 0, 0],
        turned(0, -Math.PI / 4, Math.PI / 2),
      )
      for (const [shape, list] of [
        [swept, along],
        [place(box(1)), within],
      ] as const) {
        const met = trianglesOf(tilted).flatMap((triangle, index) => (overlaps(shape, triangle) ? [index] : []))
        expect([...list.items.subarray(0, list.count)]).toEqual(expect.arrayContaining(met))
        expect(list.count).toBeLessThan(2 * met.length)
      }
    }
  })
})
