// The packing of a mesh's tree and the step module's search of it, beside Jolt's own.

import { CONTACT_GAP, CONTACT_STRIDE, type Quat, type Vec3 } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'
import { gridMesh } from '../../../tests/parity/shapes/surfaces.js'
import type { Shape } from '../../core/src/geometry/shapes/shape.js'
import type { JoltBackendOptions } from '../src/index.js'
import { ball, box, Rig, type Spawn } from './rig.js'
import { isDropped, without } from './without-stand-ins.js'

const SEARCHES = ['convex mesh search', 'sphere mesh search']
const joltsSearch = without(SEARCHES)

const SHAPES: Shape[] = [
  ball(0.3),
  box(0.4, 0.2, 0.3),
  { type: 'capsule', radius: 0.15, halfHeight: 0.5 },
  { type: 'cylinder', radius: 0.3, halfHeight: 0.2 },
  { type: 'hull', points: [0, 0, 0, 0.6, 0, 0, 0, 0.6, 0, 0, 0, 0.6] },
  {
    type: 'compound',
    children: [ball(0.2), box(0.2)].map((shape, index) => ({ shape, position: [index - 0.5, 0, 0] })),
  },
]

const bumps = (cells: number, size: number) => gridMesh(cells, size, (x, z) => 0.3 * Math.sin(x) * Math.cos(1.3 * z))

function shifted(mesh: Shape, x: number): Shape {
  return { ...mesh, vertices: mesh.vertices.map((value, index) => (index % 3 === 0 ? value + x : value)) }
}

const GROUNDS: [string, Spawn][] = [
  ['a fine mesh', { shape: bumps(60, 0.25) }],
  ['one leaf', { shape: gridMesh(1, 30) }],
  [
    'a turned, mirrored and stretched mesh',
    { shape: bumps(30, 1), scale: [-0.7, 1.5, 2], rotation: [0.03, 0.6, 0, 0.7994] },
  ],
  ['a mesh that is built enlarged', { shape: bumps(10, 0.1), scale: [20, 1, 20] }],
  ['a mesh beyond the range of half floats', { shape: shifted(bumps(30, 1), -70_000), position: [70_000, 0, 0] }],
  [
    'meshes in a compound',
    {
      shape: {
        type: 'compound',
        children: [-1, 0, 1].map((x) => ({ shape: bumps(16, 0.5), position: [8 * x, 0, 0] })),
      },
    },
  ],
]

async function expectSameTumbling(ground: Spawn, shapes: Shape[], options: JoltBackendOptions) {
  const random = seededRandom(6)
  const spread = (size: number) => [0, 0, 0].map(() => size * (random() - 0.5)) as Vec3
  const bodies = Array.from(
    { length: 48 },
    (_, index): Spawn => ({
      shape: shapes[index % shapes.length],
      position: [1.4 * (index % 8) - 5, 1.5, 1.2 * Math.floor(index / 8) - 3],
      velocity: spread(2),
      spin: spread(8),
    }),
  )
  const rigs = [await Rig.create(64), await Rig.create(64, options)]
  for (const rig of rigs) rig.addAll([{ ...ground, motion: 'static' }, ...bodies])
  let contacts = 0
  for (let step = 0; step < 120; step++) {
    const [ours, jolts] = rigs.map((rig) => rig.step().contactCount)
    expect([ours, rigs[0].states], `step ${step}`).toEqual([jolts, rigs[1].states])
    contacts += ours
  }
  expect(contacts).toBeGreaterThan(2000)
}

test.skipIf(SEARCHES.every(isDropped)).each(GROUNDS)(
  "bodies tumble on %s to the bit as under Jolt's own search",
  (_, ground) => expectSameTumbling(ground, SHAPES, joltsSearch),
)

// The triangle tests leave these shapes to Jolt, so all that differs is who removes the hits on inner edges.
test.skipIf(isDropped('triangle tests'))(
  "round bodies pass over inner edges to the bit as under Jolt's own collector",
  () => {
    const dumbbell: Shape = {
      type: 'compound',
      children: [-0.3, 0.3].map((x) => ({ shape: ball(0.2), position: [x, 0, 0] })),
    }
    const shapes: Shape[] = [ball(0.5), dumbbell, { type: 'cylinder', radius: 0.3, halfHeight: 0.2 }]
    return expectSameTumbling({ shape: bumps(120, 0.125) }, shapes, without(['triangle tests']))
  },
)

const joltsBuilder = without(['mesh packing'])

test.skipIf(isDropped('mesh packing')).each(GROUNDS)(
  'balls lie as deep in %s as when Jolt builds it',
  async (_, ground) => {
    const balls = Array.from({ length: 196 }, (_, index): Spawn => {
      return { shape: ball(0.3), position: [0.7 * (index % 14) - 4.5, 0.2, 0.7 * Math.floor(index / 14) - 4.5] }
    })
    const depths: number[][] = []
    for (const options of [undefined, { build: 'default' } as const, joltsBuilder]) {
      const rig = await Rig.create(256, options)
      rig.addAll([{ ...ground, motion: 'static' }, ...balls])
      const { contactCount, contactInts, contactFloats } = rig.step()
      const deepest = new Array(balls.length + 2).fill(0)
      for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
        const id = Math.max(contactInts[at], contactInts[at + 1])
        deepest[id] = Math.min(deepest[id], contactFloats[at + CONTACT_GAP])
      }
      depths.push(deepest)
    }
    expect(depths[2].filter((gap) => gap < 0).length).toBeGreaterThan(50)
    expect(depths[1]).toEqual(depths[0])
    expect(depths[0]).toEqual(depths[2].map((gap) => expect.closeTo(gap, 5)))
  },
)

// A mesh in a compound has all of its hits handled at once. A large box has more on the fine one than can be put off.
test.skipIf(isDropped('triangle tests')).each([
  ['ridges', gridMesh(40, 0.5, (x, z) => 0.15 * Math.sin(4 * x) * Math.cos(3 * z))],
  ['a fine mesh', bumps(160, 0.125)],
])('hits on the edges of %s count the same when they are put off', async (_, mesh) => {
  const random = seededRandom(8)
  const shapes = [SHAPES[1], SHAPES[2], SHAPES[4], box(0.9, 0.1, 0.9)].map(
    // With two parts, no hits are merged on either ground.
    (shape): Shape => ({ type: 'compound', children: [{ shape }, { shape, position: [0.5, 0, 0] }] }),
  )
  const bodies = Array.from({ length: 400 }, (_, index): Spawn => {
    const turn = [0.3 * random(), random(), 0.3 * random(), 1]
    return {
      shape: shapes[index % shapes.length],
      position: [16 * random() - 8, 0.1 + 0.3 * random(), 16 * random() - 8],
      rotation: turn.map((part) => part / Math.hypot(...turn)) as Quat,
      collider: { mask: Int32Array.of(0b10, 0, 0, 0) },
    }
  })
  const inCompound: Shape = { type: 'compound', children: [{ shape: mesh }, { shape: mesh, position: [0, -64, 0] }] }
  const gaps: number[][] = []
  for (const shape of [mesh, inCompound]) {
    const rig = await Rig.create(512)
    rig.addAll([{ shape, motion: 'static', collider: { layer: 1 } }, ...bodies])
    const { contactCount, contactFloats } = rig.step()
    const found = Array.from({ length: contactCount }, (_, at) => contactFloats[at * CONTACT_STRIDE + CONTACT_GAP])
    gaps.push(found.sort((first, second) => first - second))
  }
  expect(gaps[0].length).toBeGreaterThan(400)
  expect(gaps[0]).toEqual(gaps[1].map((gap) => expect.closeTo(gap, 4)))
})
