import type { Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import {
  box,
  type Context,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
  turn,
} from '../context.js'
import { boxHull, flatField, gridMesh } from './surfaces.js'

/** A closed box as a mesh. */
function boxMesh(x: number, y: number, z: number): Shape {
  const vertices = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => [bits & 1 ? x : -x, bits & 2 ? y : -y, bits & 4 ? z : -z])
  const sides = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
  ]
  return { type: 'mesh', vertices, indices: sides.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]) }
}

/** Floors of 40 m by 40 m, each with the height of its origin that puts its top at y = 0. */
const FLOORS = {
  box: { shape: box(20, 0.5, 20), height: -0.5 },
  hull: { shape: boxHull(20, 0.5, 20), height: -0.5 },
  sheet: { shape: gridMesh(8, 5), height: 0 },
  slab: { shape: boxMesh(20, 0.5, 20), height: -0.5 },
  heightfield: { shape: flatField(21, 2), height: 0 },
}
type Floor = keyof typeof FLOORS

const PAIRS: [Floor, Floor][] = [
  ['box', 'box'],
  ['sheet', 'sheet'],
  ['slab', 'slab'],
  ['box', 'sheet'],
  ['heightfield', 'hull'],
]
const LANES = 48

/** Two floors without friction that meet at x = 0. */
function layFloors({ spawn }: Context, names: Floor[], parent?: number) {
  for (const [index, name] of names.entries()) {
    const { shape, height } = FLOORS[name]
    spawn({ shape, position: [index * 40 - 20, height, 0], collider: { friction: 0 }, parent })
  }
}

/** Sends bodies down at the seam from both sides, and expects each to keep its speed along the floor. */
function throwAtSeam(context: Context, shapeOf: (size: number) => Shape, restitution: number, rotation = [0, 0, 0, 1]) {
  const random = seededRandom(7)
  const thrown = Array.from({ length: LANES }, (_, lane) => {
    const size = [0.03, 0.1, 0.25][lane % 3]
    const speed = [0.5, 3, 15, -8][lane % 4]
    const fall = 1 + 4 * random()
    const time = (2 + random()) / 60
    const landing = size * (2.4 * random() - 1.2) * random()
    const entity = context.spawn({
      shape: shapeOf(size),
      position: [landing - speed * time, size + fall * time, lane * 0.8 - 19],
      rotation,
      collider: { restitution },
      body: { linearVelocity: [speed, -fall, 0], mass: 10 ** ((lane % 5) - 2) },
    })
    return { entity, speed, size }
  })
  context.run(20)
  for (const [lane, { entity, speed, size }] of thrown.entries()) {
    const [x, , z] = context.velocity(entity)
    expect.soft(Math.hypot(x - speed, z), `lane ${lane}`).toBeLessThan(0.02 + 0.005 * Math.abs(speed))
    expect.soft(context.position(entity)[1], `lane ${lane}`).toBeGreaterThan(size - 0.05)
  }
}

const LYING = turn([1, 0, 0], Math.PI / 2)

onEachBackend('seams', (backend) => {
  for (const names of PAIRS) {
    test.each([
      ['balls that bounce', sphere, 0.8, undefined],
      ['balls that land', sphere, 0, undefined],
      ['boxes', (size: number) => box(size), 0, undefined],
      ['capsules', (size: number) => capsule(size, size / 3), 0, LYING],
      ['wheels', (size: number) => cylinder(size, size), 0, LYING],
    ])(`%s are not deflected between a ${names[0]} and a ${names[1]}`, async (_, shapeOf, restitution, rotation) => {
      const context = await createContext(backend)
      layFloors(context, names)
      throwAtSeam(context, shapeOf, restitution, rotation)
    })
  }

  test.each(['static', 'kinematic'] as const)('nor between two parts of one %s body', async (motion) => {
    const context = await createContext(backend)
    layFloors(context, ['box', 'box'], context.spawn({ body: { motion } }))
    throwAtSeam(context, sphere, 0.8)
  })

  test('a ball rests on a gap of half a millimetre', async () => {
    const { spawn, run, position } = await createContext(backend)
    for (const side of [-1, 1]) spawn({ shape: box(2, 0.5, 2), position: [2.00025 * side, -0.5, 0] })
    const ball = spawn({ shape: sphere(0.04), position: [0, 0.05, 0], body: {} })
    run(60)
    expectNear(position(ball), [0, 0.04, 0], 0.002)
  })

  test('a floor that a body passes through hides no edge from it', async () => {
    const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    spawn({ shape: box(2, 0.5, 2), position: [-2, -0.5, 0], collider: { collidesWith: [] } })
    spawn({ shape: box(2, 0.5, 2), position: [2, -0.5, 0] })
    const body = { linearVelocity: [2, 0, 0], lockRotation: [true, true, true] }
    const crate = spawn({ shape: box(0.25), position: [-0.5, 0.2, 0], body })
    run(30)
    expect(velocity(crate)[0]).toBeLessThan(0.1)
  })
})

onEachBackend('near misses', (backend) => {
  /** Sends balls past the edge along Z at the origin, each at another phase. The obstacle fills x < 0 and y < 0. */
  async function pass(floor: Floor, radius: number, speed: number, clearance: number, slope: number) {
    const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    spawn({ shape: FLOORS[floor].shape, position: [-20, FLOORS[floor].height, 0] })
    const [sine, cosine] = [Math.sin(slope), Math.cos(slope)]
    const launch = [speed * cosine, -speed * sine, 0]
    const balls = Array.from({ length: 30 }, (_, phase) => {
      // After two ticks it is a little short of the edge.
      const lead = speed / 30 + (phase / 30) * Math.sqrt(0.05 * radius)
      const reach = radius + clearance
      const position = [reach * sine - lead * cosine, reach * cosine + lead * sine, phase * 1.2 - 18.1]
      return spawn({ shape: sphere(radius), position, body: { linearVelocity: launch } })
    })
    run(12)
    return balls.map((ball) => Math.hypot(...velocity(ball).map((part, axis) => part - launch[axis])) / speed)
  }

  for (const floor of ['box', 'slab', 'sheet'] as const) {
    test.each([
      [0.5, 60, 0.017, Math.PI / 4],
      [0.1, 60, 0.017, Math.PI / 2],
      [0.1, 10, 0.003, 0.5],
      [0.02, 3, 0.002, 1],
      [0.25, 200, 0.01, 1],
    ])(`a ball of %d m at %d m/s passes %d m clear of the edge of a ${floor}`, async (...shot) => {
      expect(Math.max(...(await pass(floor, ...shot)))).toBeLessThan(1e-4)
    })

    test(`a ball that clips the edge of a ${floor} is deflected`, async () => {
      expect(Math.min(...(await pass(floor, 0.25, 10, -0.05, Math.PI / 4)))).toBeGreaterThan(0.1)
    })
  }
})
