// The step module's tests of two convex shapes, and its culling of pairs, beside the code of Jolt's that they replace.

import { CONTACT_GAP, CONTACT_NORMAL, CONTACT_POINT, CONTACT_RANGE, type Quat, type Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import { ball, box, Rig, type Spawn } from './rig.js'
import { isDropped, without } from './without-stand-ins.js'

const random = seededRandom(6)
const signed = () => 2 * random() - 1
const distance = (a: number[], b: number[]) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])

/** The two builds of Jolt negate a zero differently. */
const withoutMinusZero = (value: number) => value + 0

function unit(length: number): number[] {
  const parts = Array.from({ length }, signed)
  return parts.map((part) => part / Math.hypot(...parts))
}

function rock(size: number, corners: number): Shape {
  const points = Array.from({ length: corners }, () => unit(3).map((part, axis) => part * size * (1 - axis / 5)))
  return { type: 'hull', points: points.flat() }
}

function prism(size: number, sides: number): Shape {
  const angles = Array.from({ length: sides }, (_, side) => (2 * Math.PI * side) / sides)
  const points = angles.flatMap((angle) => [-0.5, 0.5].flatMap((y) => [Math.cos(angle), y, Math.sin(angle)]))
  return { type: 'hull', points: points.map((part) => part * size) }
}

function shapesOf(size: number): Shape[] {
  const capsule: Shape = { type: 'capsule', radius: 0.4 * size, halfHeight: 0.6 * size }
  const rocks = [9, 22, 70].map((corners) => rock(size, corners))
  return [ball(0.7 * size), capsule, box(0.8 * size, 0.5 * size, 0.4 * size), prism(size, 20), ...rocks]
}

/** Keeps the shapes in the engine, and returns a function that gives the contact of two bodies. */
async function createMeeting(shapes: Shape[], options: Parameters<typeof Rig.create>[1]) {
  const rig = await Rig.create(16, options)
  rig.addAll(shapes.map((shape, index) => ({ id: 2 + index, shape, motion: 'static', position: [99, 0, 0] })))
  rig.engine.setGravity([0, 0, 0])
  return (pair: Spawn[]) => {
    const ids = rig.addAll(pair)
    const { contactCount, contactFloats } = rig.step()
    const [normal, point] = [CONTACT_NORMAL, CONTACT_POINT].map((at) =>
      [...contactFloats.subarray(at, at + 3)].map(withoutMinusZero),
    )
    rig.remove(ids)
    return contactCount === 0 ? undefined : { normal, point, gap: contactFloats[CONTACT_GAP] }
  }
}

// The smallest hulls are built larger and scaled back.
test.skipIf(isDropped('convex tests')).each([0.06, 0.5, 3])(
  'convex shapes of %d m meet as in Jolt, and alike in both builds',
  async (size) => {
    const shapes = shapesOf(size)
    const finder = await createMeeting(shapes, { build: 'simd' })
    const ours = await createMeeting(shapes, { build: 'simd' })
    const plain = await createMeeting(shapes, { build: 'default' })
    const jolts = await createMeeting(shapes, without(['convex tests']))
    const tally = { touching: 0, apart: 0, otherNormal: 0, otherPoint: 0 }
    for (let round = 0; round < 4 * shapes.length ** 2; round++) {
      const [first, second] = [0, 1].map(() => (round % 5 === 0 ? [0, 0, 0, 1] : unit(4)) as Quat)
      const way = unit(3)
      const pairAt = (far: number): Spawn[] => [
        { id: 0, shape: shapes[round % shapes.length], rotation: first },
        {
          id: 1,
          shape: shapes[Math.floor(round / shapes.length) % shapes.length],
          rotation: second,
          position: way.map((part) => part * far) as Vec3,
          motion: round % 3 === 0 ? 'static' : 'dynamic',
        },
      ]
      let reach = 0
      for (let step = 2 * size; step > 0.002; step /= 2) if (finder(pairAt(reach + step))) reach += step
      for (const beyond of [0.01, -0.005, -0.02, -0.024, -0.028, -0.04]) {
        const pair = pairAt(reach + beyond)
        const [found, wanted] = [ours(pair), jolts(pair)]
        expect(plain(pair), `round ${round}`).toEqual(found)
        if (!found || !wanted) {
          const only = found ?? wanted
          if (only) expect(only.gap, `round ${round}`).toBeGreaterThan(CONTACT_RANGE - 0.005)
          else tally.apart++
          continue
        }
        tally.touching++
        expect(distance(found.normal, wanted.normal), `round ${round}`).toBeLessThan(0.2)
        expect(Math.abs(found.gap - wanted.gap), `round ${round}`).toBeLessThan(0.005)
        if (distance(found.normal, wanted.normal) > 0.02) tally.otherNormal++
        if (distance(found.point, wanted.point) > 0.04 * size) tally.otherPoint++
      }
    }
    expect(tally.touching).toBeGreaterThan(900)
    expect(tally.apart).toBeGreaterThan(150)
    // Jolt's search ends a little short of the nearest features, and between parallel ones any point is as near.
    expect(tally.otherNormal).toBeLessThan(0.01 * tally.touching)
    expect(tally.otherPoint).toBeLessThan(0.02 * tally.touching)
  },
)
