import fc from 'fast-check'
import { CapsuleGeometry, CylinderGeometry, Quaternion, SphereGeometry, Vector3 } from 'three'
import { describe, expect, it } from 'vitest'
import { combineMass, principalAxes } from '../../../src/geometry/shapes/mass.js'
import type { Shape } from '../../../src/geometry/shapes/shape.js'
import { anyRotation, between, box, check, IDENTITY, partsOf, quarterTurn, terrain, triple } from './samples.js'

function massOf(shape: Shape, placement = {}) {
  return combineMass(partsOf(shape, placement).map((part) => ({ part, density: 1000 })))
}

describe('mass', () => {
  it.each<[Shape, ArrayLike<number>]>([
    [{ type: 'sphere', radius: 1 }, new SphereGeometry(1, 64, 32).attributes.position.array],
    [{ type: 'cylinder', radius: 1, halfHeight: 2 }, new CylinderGeometry(1, 1, 4, 64).attributes.position.array],
    [{ type: 'capsule', radius: 1, halfHeight: 1 }, new CapsuleGeometry(1, 2, 16, 48).attributes.position.array],
  ])('of a $type is nearly that of its hull', (shape, points) => {
    const exact = massOf(shape)
    const hull = massOf({ type: 'hull', points })
    expect(hull.mass / exact.mass).toBeCloseTo(1, 1)
    for (let axis = 0; axis < 3; axis++)
      expect(hull.tensor[axis] / hull.mass / (exact.tensor[axis] / exact.mass)).toBeCloseTo(1, 1)
  })

  it('of two halves and a surface is that of the whole, and its axes are the box’s', () => {
    check(
      fc.property(triple(between(0.1, 2)), anyRotation, triple(between(-5, 5)), ([x, y, z], rotation, center) => {
        const children = [-x / 2, x / 2].map((offset) => ({ shape: box(x / 2, y, z), position: [offset, 0, 0] }))
        const halves = massOf(
          { type: 'compound', children: [...children, { shape: terrain(2, 2, 1, 1) }] },
          { rotation, center },
        )
        const corners = [-x, x].flatMap((p) => [-y, y].flatMap((q) => [-z, z].map((r) => new Vector3(p, q, r))))
        const whole = massOf({
          type: 'hull',
          points: corners.flatMap((corner) => corner.applyQuaternion(new Quaternion(...rotation)).toArray()),
        })
        expect(halves.mass).toBeCloseTo(8000 * x * y * z, 6)
        expect(halves.center).toEqual(center.map((value) => expect.closeTo(value, 9)))
        for (let entry = 0; entry < 6; entry++) expect(halves.tensor[entry]).toBeCloseTo(whole.tensor[entry], 5)

        const axes = principalAxes(halves.tensor)
        const [part] = partsOf(box(x, y, z))
        const undone = new Quaternion(...axes.rotation)
          .invert()
          .multiply(new Quaternion(...rotation))
          .toArray()
        const { tensor } = combineMass([{ part: { ...part, rotation: undone }, density: 1000 }])
        expect([...tensor]).toEqual([...axes.moments, 0, 0, 0].map((value) => expect.closeTo(value, 5)))
      }),
      100,
    )
  })

  it('has exactly the identity for axes when it is diagonal within rounding', () => {
    check(
      fc.property(quarterTurn, anyRotation, (quarter, rotation) => {
        expect(principalAxes(massOf(box(1, 2, 3), { rotation: quarter }).tensor).rotation).toEqual(IDENTITY)
        expect(principalAxes(massOf(box(1), { rotation }).tensor).rotation).toEqual(IDENTITY)
      }),
      30,
    )
  })
})
