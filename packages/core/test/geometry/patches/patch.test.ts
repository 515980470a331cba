import fc from 'fast-check'
import { BoxGeometry, PlaneGeometry } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { describe, expect, it } from 'vitest'
import type { Quat } from '../../../src/base/math/types.js'
import { closestPoints } from '../../../src/geometry/distance/closest.js'
import { contactCentroid, contactPatch, createPatch } from '../../../src/geometry/patches/patch.js'
import type { Shape } from '../../../src/geometry/shapes/shape.js'
import { createTouch } from '../../../src/geometry/touch.js'
import { heightOver, moved, place, posedSolid, solids, vector } from '../scenes.js'
import { between, box, check, IDENTITY, meshOf, terrain, turned } from '../shapes/samples.js'

const UP = [0, 1, 0]
const BAND = 0.01
const patch = createPatch()
const FLOORS = [
  place(box(150, 0.5, 150), [90, -0.5, 0]),
  place(terrain(21, 21, 0.3, 0)),
  place(meshOf(new PlaneGeometry(10, 10).rotateX(-Math.PI / 2))),
  place(meshOf(new PlaneGeometry(10, 10).rotateX(Math.PI / 2))),
]

function expectCentroid(expected: number[]): void {
  expect(vector(patch.centroid).distanceTo(vector(expected))).toBeLessThan(1e-4)
}

describe('contactPatch', () => {
  const [cube, sphere, capsule, cylinder, hull] = solids(0.5)
  const lying = turned(0, 0.7, Math.PI / 2)
  it.each<[string, Shape, Quat, number, number]>([
    ['box', cube, turned(0, 0.3, 0), 0.5, 4],
    ['box on its edge', cube, turned(0, 0, Math.PI / 4), Math.SQRT1_2, 2],
    ['box on its corner', cube, turned(-Math.atan(Math.SQRT1_2), 0, Math.PI / 4), Math.sqrt(0.75), 1],
    ['hull', hull, turned(0, 1, 0), 0.5, 4],
    ['hull on its edge', hull, turned(Math.PI / 4, 0, 0), Math.SQRT1_2, 2],
    ['sphere', sphere, lying, 0.5, 1],
    ['standing capsule', capsule, IDENTITY, 0.5, 1],
    ['lying capsule', capsule, lying, 0.25, 2],
    ['standing cylinder', cylinder, IDENTITY, 0.5, 8],
    ['lying cylinder', cylinder, lying, 0.5, 2],
  ])('puts the centroid of a %s below its centre', (_, shape, rotation, height, count) => {
    const places = fc.oneof(between(-1, 1), fc.constant(0))
    check(
      fc.property(places, places, fc.constantFrom(0.03, 0, -0.005, -0.2), (x, z, gap) => {
        const a = place(shape, [x, height + gap, z], rotation)
        for (const floor of FLOORS) {
          expect(contactPatch(a, floor, UP, BAND, patch)).toBe(true)
          expectCentroid([x, gap / 2, z])
          expect(patch.count).toBe(count)
          expect(patch.points[1]).toBeCloseTo(0, 6)
          expect(patch.gaps[count - 1]).toBeCloseTo(gap, 6)
          expect(contactPatch(floor, a, [0, -1, 0], BAND, patch)).toBe(true)
          expectCentroid([x, gap / 2, z])
          expect(patch.points[1]).toBeCloseTo(gap, 6)
        }
      }),
      20,
    )
  })

  it('keeps to the part that is over a ledge', () => {
    for (const ledge of [box(1), meshOf(new BoxGeometry(2, 2, 2))]) {
      contactPatch(place(cube, [1.25, 1.5, 0]), place(ledge), UP, BAND, patch)
      expectCentroid([0.875, 1, 0])
    }
  })

  it('keeps to the band of a tilted face', () => {
    const tilt = 0.04
    const a = place(cube, [0, 0.5 * (Math.cos(tilt) + Math.sin(tilt)), 0], turned(0, 0, tilt))
    for (const floor of FLOORS) {
      contactPatch(a, floor, UP, BAND, patch)
      expectCentroid([0.5 * (Math.sin(tilt) - Math.cos(tilt)) + BAND / Math.tan(tilt) / 2, BAND / 4, 0])
    }
  })

  it('finds the line of parallel capsules and the point of crossed ones', () => {
    const below = place(capsule, [0, 0, 0], turned(0, 0, Math.PI / 2))
    contactPatch(moved(below, [0.2, 0.5, 0], 1), below, UP, BAND, patch)
    expect(patch.count).toBe(2)
    expectCentroid([0.1, 0.25, 0])
    contactPatch(place(capsule, [0.1, 0.5, 0.05], turned(Math.PI / 2, 0, 0)), below, UP, BAND, patch)
    expect(patch.count).toBe(1)
    expectCentroid([0.1, 0.25, 0])
  })

  it('is not misled by a step that the shape brushes, or a shelf above it', () => {
    const level = (x: number, y: number) => new PlaneGeometry(4, 4).rotateX(-Math.PI / 2).translate(x, y, 0)
    const room = place(meshOf(mergeGeometries([level(0, 0), level(2.499, 0.2), level(0, 1.05)])))
    contactPatch(place(cube, [0, 0.5, 0]), room, UP, BAND, patch)
    expectCentroid([0, 0, 0])
  })

  it('lies on both solids, and holds their least gap', () => {
    const touch = createTouch()
    check(
      fc.property(posedSolid, posedSolid, between(-0.005, 0.03), (first, second, gap) => {
        const b = place(...second)
        closestPoints(place(...first), b, Infinity, touch)
        const a = moved(place(...first), touch.normal, gap - touch.distance)
        fc.pre(closestPoints(a, b, 1, touch) && Math.abs(touch.distance - gap) < 1e-6)
        expect(contactPatch(a, b, touch.normal, BAND, patch)).toBe(true)
        for (let index = 0; index < patch.count; index++) {
          const point = vector(patch.points, 3 * index)
          expect(Math.abs(heightOver(b, point))).toBeLessThan(6e-3)
          expect(Math.abs(heightOver(a, point.addScaledVector(vector(touch.normal), patch.gaps[index])))).toBeLessThan(
            6e-3,
          )
        }
        expect(Math.abs(Math.min(...patch.gaps.subarray(0, patch.count)) - gap)).toBeLessThan(1e-3)
        const alone = createPatch()
        expect(contactCentroid(a, b, touch.normal, BAND, alone)).toBe(true)
        expect(alone.centroid).toEqual(patch.centroid)
      }),
      400,
    )
  })
})
