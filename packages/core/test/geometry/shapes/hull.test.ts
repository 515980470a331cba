import fc from 'fast-check'
import { BoxGeometry, CylinderGeometry, Quaternion, SphereGeometry, Vector3 } from 'three'
import { describe, expect, it } from 'vitest'
import type { HullGeometry } from '../../../src/geometry/shapes/geometry.js'
import { createBox } from '../../../src/geometry/shapes/primitives.js'
import { anyRotation, between, check, partsOf, triple } from './samples.js'

/** Also checks that it is closed and convex, and holds every point to within `slack`. */
function hullOf(points: ArrayLike<number>, slack: number, mayOverlap = false): HullGeometry {
  const [{ geometry, position }] = partsOf({ type: 'hull', points })
  if (geometry.type !== 'hull') throw new Error('not a hull')
  const { faces, planes } = geometry
  let volume = 0
  faces.forEach((face, index) => {
    const normal = new Vector3().fromArray(planes, 4 * index)
    const corners = face.map((corner) => new Vector3().fromArray(geometry.points, 3 * corner))
    const point = new Vector3()
    let highest = -Infinity
    for (let at = 0; at < points.length; at += 3) highest = Math.max(highest, point.fromArray(points, at).dot(normal))
    expect(highest - point.fromArray(position).dot(normal) - planes[4 * index + 3]).toBeLessThan(slack)
    expect(Math.min(...corners.map((corner) => corner.dot(normal)))).toBeGreaterThan(planes[4 * index + 3] - slack)
    for (let at = 2; at < corners.length; at++)
      volume += corners[0].dot(point.crossVectors(corners[at - 1], corners[at])) / 6
  })
  expect(mayOverlap ? Math.min(1, volume / geometry.volume) : volume / geometry.volume).toBeCloseTo(1, 3)
  return geometry
}

describe('a hull', () => {
  it('of a finely divided box in single precision is that box, however it is turned', () => {
    check(
      fc.property(anyRotation, triple(between(-10, 10)), (rotation, offset) => {
        const source = new BoxGeometry(1, 2, 3, 4, 4, 4)
          .applyQuaternion(new Quaternion(...rotation))
          .translate(...offset)
        const hull = hullOf(source.attributes.position.array, 2e-5)
        expect([hull.points.length / 3, hull.faces.length]).toEqual([8, 6])
        expect(hull.volume).toBeCloseTo(6, 3)
      }),
      60,
    )
  })

  it('has the measures of the solid', () => {
    const hull = hullOf(new BoxGeometry(1, 2, 3).translate(4, 5, 6).attributes.position.array, 1e-12)
    const { inertia, innerRadius, outerRadius } = createBox(0.5, 1, 1.5)
    for (let entry = 0; entry < 6; entry++) expect(hull.inertia[entry]).toBeCloseTo(inertia[entry], 9)
    expect(hull.innerRadius).toBeCloseTo(innerRadius, 9)
    expect(hull.outerRadius).toBeCloseTo(outerRadius, 9)
    expect(hullOf(new CylinderGeometry(1, 1, 2, 48, 3).attributes.position.array, 1e-5).faces).toHaveLength(50)
  })

  it('takes repeated, coplanar and nearly coplanar points', () => {
    const noisy = fc.tuple(fc.integer({ min: -2, max: 2 }), between(-1, 1))
    const clouds = fc.array(noisy, { minLength: 30, maxLength: 600, size: 'max' })
    check(
      fc.property(
        clouds,
        fc.constantFrom(0, 1e-12, 1e-7, 3e-6, 1e-5, 1e-3),
        fc.constantFrom(1, 0.01),
        (cloud, noise, thin) => {
          const points = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, ...cloud.map(([whole, share]) => whole + share * noise)]
          hullOf(
            points.slice(0, points.length - (points.length % 3)).map((value, at) => value * (at % 3 ? 1 : thin)),
            1e-4,
            // Noise about as large as what counts as coplanar.
            noise > 1e-6 && noise * thin < 1e-4,
          )
        },
      ),
      150,
    )
  })

  it('keeps the 256 corners that matter most', () => {
    const hull = hullOf(new SphereGeometry(1, 100, 50).attributes.position.array, 0.03)
    expect(hull.points).toHaveLength(3 * 256)
    expect(hull.volume).toBeGreaterThan(0.96 * (4 / 3) * Math.PI)
  })
})
