// The step module's exact tests of boxes, capsules and hulls against triangles, beside the general one of Jolt's that they replace.

import {
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_RANGE,
  CONTACT_STRIDE,
  type Quat,
  type Vec3,
} from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import type { JoltBuild } from '../src/load.js'
import { box, Rig } from './rig.js'
import { isDropped, without } from './without-stand-ins.js'

function createRig(build: JoltBuild, isOurs: boolean) {
  return Rig.create(3, isOurs ? { build } : without(['triangle tests'], build))
}

function meet(rig: Rig, shape: Shape, rotation: Quat, vertices: number[], mirror: number) {
  const mesh: Shape = { type: 'mesh', vertices, indices: [0, 1, 2] }
  const ids = rig.addAll([
    { id: 0, shape, rotation },
    { id: 1, shape: mesh, scale: [mirror, 1, 1], motion: 'static' },
  ])
  const { contactCount, contactFloats } = rig.step()
  const [normal, point] = [CONTACT_NORMAL, CONTACT_POINT].map((at) => [...contactFloats.subarray(at, at + 3)])
  const found = contactCount === 0 ? undefined : { normal, point, gap: contactFloats[CONTACT_GAP] }
  rig.remove(ids)
  return found
}

const distance = (a: number[], b: number[]) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])

const SHAPES: Record<string, Shape> = {
  box: box(0.5, 0.3, 0.2),
  capsule: { type: 'capsule', radius: 0.25, halfHeight: 0.4 },
  hull: {
    type: 'hull',
    points: Array.from({ length: 20 }, (_, at) => {
      const height = (at - 9.5) / 10
      return [0.5 * Math.cos(2.4 * at), 0.4 * height, 0.3 * Math.sin(2.4 * at)].map((part, axis) =>
        axis === 1 ? part : part * Math.sqrt(1 - height * height),
      )
    }).flat(),
  },
}

test.skipIf(isDropped('triangle tests')).each([
  ['box', 'simd'],
  ['box', 'default'],
  ['capsule', 'simd'],
  ['capsule', 'default'],
  ['hull', 'simd'],
] as const)('a %s meets triangles as in Jolt, in the %s build', async (kind, build) => {
  const random = seededRandom(4)
  const signed = () => 2 * random() - 1
  const [ours, jolts] = [await createRig(build, true), await createRig(build, false)]
  // Out of the way, it keeps the shape from being built again for each round.
  for (const rig of [ours, jolts]) rig.add({ id: 2, shape: SHAPES[kind], position: [99, 0, 0], asleep: true })
  const tally = { touching: 0, apart: 0, otherPoint: 0 }
  for (let round = 0; round < 4000; round++) {
    const turn = round % 5 === 0 ? [0, 0, 0, 1] : [signed(), signed(), signed(), signed()]
    const rotation = turn.map((value) => value / Math.hypot(...turn)) as Quat
    const middle: Vec3 = [0.6 * signed(), 0.6 * signed(), 0.6 * signed()]
    const size = [0.2, 1, 5][round % 3]
    const vertices = Array.from({ length: 9 }, (_, index) => middle[index % 3] + size * signed())
    const [found, wanted] = [ours, jolts].map((rig) => meet(rig, SHAPES[kind], rotation, vertices, round % 2 ? -1 : 1))
    if (!found || !wanted) {
      // Jolt rounds the edges of a box, and so loses them a little sooner.
      const only = found ?? wanted
      if (only) expect(only.gap, `round ${round}`).toBeGreaterThan(CONTACT_RANGE - 0.005)
      else tally.apart++
      continue
    }
    tally.touching++
    // Jolt's rounded edges turn the normal where the two are nearest at a corner.
    const isAtCorner = wanted.gap > 0 && distance(found.normal, wanted.normal) > 0.02
    expect(distance(found.normal, wanted.normal), `round ${round}`).toBeLessThan(isAtCorner ? 0.5 : 0.02)
    expect(Math.abs(found.gap - wanted.gap), `round ${round}`).toBeLessThan(0.005)
    if (distance(found.point, wanted.point) > 0.02) tally.otherPoint++
  }
  expect(tally.touching).toBeGreaterThan(300)
  expect(tally.apart).toBeGreaterThan(300)
  // Of more than four points Jolt keeps four, and rounding can change which.
  expect(tally.otherPoint).toBeLessThan(0.01 * tally.touching)
})

/** 40 m across. */
function flatMesh(cell: number): Shape {
  const side = Math.round(40 / cell) + 1
  const corners = Array.from({ length: side * side }, (_, at) => [at % side, Math.floor(at / side)])
  return {
    type: 'mesh',
    vertices: corners.flatMap(([x, z]) => [x * cell - 20, 0, z * cell - 20]),
    indices: corners.flatMap(([x, z], at) =>
      x < side - 1 && z < side - 1 ? [at, at + side, at + 1, at + side, at + side + 1, at + 1] : [],
    ),
  }
}

test.each([0.25, 0.7, 5])('boxes and capsules meet no inner edge of a flat mesh with cells of %d m', async (cell) => {
  const random = seededRandom(5)
  const rig = await Rig.create(128)
  rig.add({ shape: flatMesh(cell), motion: 'static', collider: { layer: 1 } })
  const collider = { friction: 0, mask: Int32Array.of(0b10, 0, 0, 0) }
  for (let count = 0; count < 120; count++) {
    // Half of them run along the lines of the mesh, where everything ties.
    const angle = () => (count % 2 ? random() * 2 * Math.PI : (Math.floor(random() * 8) * Math.PI) / 4)
    const place = () => (count % 2 ? random() * 4 : Math.floor(random() * 80) * 0.05)
    const [heading, yaw, speed] = [angle(), angle() / 2, [0.3, 1, 5][count % 3]]
    const [sine, cosine] = [Math.sin(yaw), Math.cos(yaw)]
    const lying = [sine, sine, cosine, cosine].map((value) => value * Math.SQRT1_2) as Quat
    const isBox = count < 90
    rig.add({
      shape: isBox ? box(0.5) : SHAPES.capsule,
      rotation: isBox ? [0, sine, 0, cosine] : lying,
      position: [place(), (isBox ? 0.5 : 0.25) - (count % 4 < 2 ? 0 : 0.003), place()],
      velocity: [speed * Math.cos(heading), 0, speed * Math.sin(heading)],
      collider,
    })
  }
  let sideways = 0
  for (let step = 0; step < 120; step++) {
    const { contactCount, contactFloats } = rig.step()
    expect(contactCount).toBeGreaterThanOrEqual(120)
    for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
      if (Math.abs(contactFloats[at + CONTACT_NORMAL + 1]) < 0.999) sideways++
    }
  }
  expect(sideways).toBe(0)
})
