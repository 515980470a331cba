import { existsSync, readFileSync } from 'node:fs'
import { BoxGeometry, type Mesh, RingGeometry, SphereGeometry } from 'three'
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'
import { describe, expect, it } from 'vitest'
import type { Vec3 } from '../../../src/base/math/types.js'
import { StateStore } from '../../../src/base/store/state-store.js'
import { checkShape } from '../../../src/geometry/shapes/check-shape.js'
import { GeometryCache } from '../../../src/geometry/shapes/geometry-cache.js'
import { combineMass } from '../../../src/geometry/shapes/mass.js'
import type { Shape } from '../../../src/geometry/shapes/shape.js'
import { measureFit } from './fit.js'
import * as props from './props.js'
import { box, partsOf, terrain, turned, UNMOVED } from './samples.js'

const hullsOf = (shape: Shape, scale: Vec3 = [1, 1, 1]) => partsOf(shape, { scale }, true, true)
const weigh = (parts: ReturnType<typeof hullsOf>) => combineMass(parts.map((part) => ({ part, density: 1 })))

function expectSameMass(found: ReturnType<typeof weigh>, wanted: ReturnType<typeof weigh>, share: number) {
  expect(Math.abs(found.mass / wanted.mass - 1)).toBeLessThan(share)
  for (let axis = 0; axis < 3; axis++)
    expect(Math.abs(found.center[axis] - wanted.center[axis])).toBeLessThan(share / 4)
  const largest = Math.max(...wanted.tensor)
  for (let at = 0; at < 6; at++) expect(Math.abs(found.tensor[at] - wanted.tensor[at])).toBeLessThan(share * largest)
}

function expectFit(prop: props.Prop, mostHulls: number) {
  const parts = hullsOf(prop)
  const { excess, shortfall } = measureFit(prop, parts)
  expect(parts.length).toBeLessThanOrEqual(mostHulls)
  expect(excess).toBeLessThan(0.02)
  expect(shortfall).toBeLessThan(0.02)
  return parts
}

describe('a concave mesh as hulls', () => {
  const bucket = props.bucket()
  it.each([
    ['a bucket', bucket, 20],
    ['a bucket with thin walls', props.bucket(48, 0.008), 24],
    ['a bucket with mixed winding', props.rewound(bucket, (triangle) => triangle % 3 === 0), 20],
    ['a bucket with cracks', props.cracked(bucket, 5e-4), 20],
    ['a bucket with T-junctions', props.withTJunctions(bucket), 20],
    ['an open cylinder with a bottom', props.pail(), 20],
    ['a bowl', props.bowl(), 96],
    ['a ring', props.ring(), 16],
    ['a flat ring', props.join(new RingGeometry(0.3, 0.5, 32)), 16],
    ['a chair', props.chair(), 6],
    ['a water wheel', props.waterWheel(), 11],
  ])('follows %s within 2%%, with few hulls and no slivers', (_, prop, mostHulls) => {
    for (const { geometry } of expectFit(prop, mostHulls)) expect(geometry.innerRadius).toBeGreaterThan(0.0025)
  })

  it('is the one hull of a mesh that is nearly convex, or too small to split', () => {
    const knob = new BoxGeometry(0.1, 0.02, 0.1).translate(0, 0.5, 0)
    for (const shape of [props.join(new BoxGeometry(), knob), props.join(new SphereGeometry()), terrain(3, 3, 1, 0)]) {
      expect(hullsOf(shape)).toEqual(partsOf(shape, {}, true))
    }
    expect(hullsOf(props.pail(), [0.002, 0.002, 0.002]).length).toBe(1)
  })

  it('has at most 128 hulls', () => {
    const cubes = Array.from({ length: 144 }, (_, at) => [
      0.02,
      0.02,
      0.02,
      (at % 12) / 11,
      Math.floor(at / 12) / 11,
      0,
    ])
    expect(hullsOf(props.join(...props.boxes(cubes))).length).toBe(128)
  })

  it('weighs what its solid does, at any scale and turn', () => {
    const children = props.CHAIR.map(([x, y, z, ...position]) => ({ shape: box(x / 2, y / 2, z / 2), position }))
    const compound: Shape = { type: 'compound', children }
    const chair = props.chair()
    expectSameMass(weigh(hullsOf(chair, [-2, 1, 3])), weigh(hullsOf(compound, [-2, 1, 3])), 1e-6)
    const placement = { rotation: turned(1, 2, 3) }
    expectSameMass(weigh(partsOf(chair, placement, true, true)), weigh(partsOf(compound, placement)), 1e-6)
    const solid = weigh(hullsOf(compound))
    expectSameMass(weigh(hullsOf(props.rewound(chair, () => true))), solid, 1e-6)
    expectSameMass(weigh(hullsOf(props.rewound(chair, (triangle) => triangle % 5 === 0))), solid, 0.02)
    const buried = [0.3, 0.04, 0.3, 0, 0.475, 0]
    expectSameMass(weigh(hullsOf(props.join(...props.boxes([...props.CHAIR, buried])))), solid, 0.02)
  })

  it('weighs a shell as if it were 1% of its size thick, with one winding or both', () => {
    const tray = props.join(new BoxGeometry(2, 2, 2))
    tray.indices.splice(12, 6)
    const doubled = { ...tray, indices: [...tray.indices, ...props.rewound(tray, () => true).indices] }
    for (const shape of [tray, doubled]) {
      const { mass, center } = weigh(hullsOf(shape))
      expect(mass).toBeCloseTo(5 * 4 * 0.02, 6)
      expect(center[1]).toBeCloseTo(-0.2, 6)
    }
  })

  it('is the same each time, is shared, and goes with its last user', () => {
    expect(hullsOf(props.pail())).toEqual(hullsOf(props.pail()))
    const cache = new GeometryCache(new StateStore(1))
    const [first, second] = [0, 1].map(() => cache.acquire(checkShape(props.chair(), 'shape'), UNMOVED, true, true))
    expect(first.every((part, index) => part.geometry === second[index].geometry)).toBe(true)
    cache.release(first)
    expect(cache.size).toBe(6)
    cache.release(second)
    expect(cache.size).toBe(0)
  })

  it('follows the meshes of a real model', async ({ skip }) => {
    const path = '../shared/data/characters/KayKit_Knight.glb'
    if (!existsSync(path)) skip(`${path} is absent`)
    const loader = new GLTFLoader().register(() => ({ name: 'no textures', loadTexture: async () => null as never }))
    const { scene } = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, '')
    for (const name of ['Round_Shield', 'Knight_Cape', 'Knight_Head']) {
      expectFit(props.join((scene.getObjectByName(name) as Mesh).geometry), 20)
    }
  })
})

describe('sides', () => {
  it.each([props.chair(), terrain(3, 3, 1, 1)])(
    'of a $type is checked, is read back, and keeps shapes apart',
    (shape) => {
      const checked = (sides: unknown) => checkShape({ ...shape, sides }, 'shape')
      expect(() => checked('back')).toThrow('shape.sides')
      expect(checked('front').shape).toMatchObject({ sides: 'front' })
      expect(checked('both').shape).not.toHaveProperty('sides')
      const cache = new GeometryCache(new StateStore(1))
      const [unsaid, both, front] = [undefined, 'both', 'front'].map(
        (sides) => cache.acquire(checked(sides), UNMOVED, false)[0].geometry,
      )
      expect(unsaid).toBe(both)
      expect(both).toMatchObject({ isTwoSided: true })
      expect(front).toMatchObject({ isTwoSided: false })
    },
  )

  it('is refused on a solid', () => {
    expect(() => checkShape({ ...box(1), sides: 'front' }, 'shape')).toThrow('has no setting')
  })
})
