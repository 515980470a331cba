import { addForce, type Shape, teleport } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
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
import { flatField, gridMesh } from '../shapes/surfaces.js'

/** The top of each is at y = 0. */
const FLOORS = {
  mesh: { shape: gridMesh(4, 5) },
  'back of a mesh': { shape: gridMesh(4, 5), rotation: [1, 0, 0, 0] },
  'one-sided mesh': { shape: { ...gridMesh(4, 5), sides: 'front' } as Shape },
  heightfield: { shape: flatField(5, 5) },
  'thin box': { shape: box(10, 0.001, 10), position: [0, -0.001, 0] },
}
const KINDS = Object.keys(FLOORS) as (keyof typeof FLOORS)[]
const SMALL = [0.002, 0.02, 0.1].flatMap((half) =>
  [box(half), sphere(half), capsule(half / 2, half / 2), cylinder(2 * half, half)].map((shape) => ({ shape, half })),
)

const CHAIR: Shape = {
  type: 'compound',
  children: [
    { shape: box(0.25, 0.05, 0.25) },
    ...[-0.2, 0.2].map((x) => ({ shape: box(0.02, 0.2, 0.2), position: [x, -0.25, 0] })),
  ],
}

onEachBackend('containment', (backend) => {
  test.each(KINDS)('what a kinematic body crushes on a %s is on top when it has passed', async (kind) => {
    const { spawn, run, position } = await createContext(backend)
    spawn(FLOORS[kind])
    const things = [true, false].flatMap((ccd, z) =>
      SMALL.map(({ shape, half }, x) => spawn({ shape, position: [x / 2 - 3, half, z], body: { ccd } })),
    )
    spawn({ shape: box(9, 0.2, 9), position: [0, 0.5, 0], body: { motion: 'kinematic', linearVelocity: [0, -1, 0] } })
    for (let tick = 0; tick < 60; tick++) {
      run(1)
      expect(Math.min(...things.map((thing) => position(thing)[1]))).toBeGreaterThan(0)
    }
  })

  test.each(KINDS)('100,000 times the mass presses nothing through a %s', async (kind) => {
    const { spawn, run, position } = await createContext(backend)
    spawn(FLOORS[kind])
    const things = SMALL.map(({ shape, half }, lane) => {
      spawn({ shape: box(0.3), position: [lane - 6, 1, 0], body: { mass: 1000 } })
      return spawn({ shape, position: [lane - 6, half, 0], body: { mass: 0.01 } })
    })
    for (let tick = 0; tick < 45; tick++) {
      run(1)
      const onFloor = things.map(position).filter(([x, , z]) => Math.max(Math.abs(x), Math.abs(z)) < 9)
      expect(Math.min(...onFloor.map(([, y]) => y))).toBeGreaterThan(0)
    }
  })

  test.each([1000, 100_000])('a fast weight of %d times the mass is stopped by what it lands on', async (ratio) => {
    const { spawn, run, position, velocity } = await createContext(backend)
    spawn(FLOORS.mesh)
    spawn({ shape: box(0.2, 0.05, 0.2), position: [0, 0.05, 0], body: { mass: 0.1 } })
    const weight = spawn({
      shape: box(0.1),
      position: [0, 0.5, 0],
      body: { mass: 0.1 * ratio, linearVelocity: [0, -30, 0] },
    })
    run(1)
    expectNear([position(weight)[1], ...velocity(weight)], [0.2, 0, 0, 0], 0.01)
  })

  test('a joint pulls nothing through a floor', async () => {
    const { world, spawn, run, position, Joint } = await createContext(backend)
    spawn(FLOORS.mesh)
    const a = spawn({ position: [0, 0.5, 0], body: { motion: 'kinematic', linearVelocity: [0, -20, 0] } })
    const b = spawn({ shape: sphere(0.03), position: [0, 0.5, 0], body: {} })
    addEntity(world, Joint.with({ type: 'fixed', a, b }))
    run(30)
    expect(position(b)[1]).toBeGreaterThan(0)
  })

  test('dropped pencils and coins stay on rough ground', async () => {
    const { spawn, run, position } = await createContext(backend)
    const random = seededRandom(5)
    spawn({ shape: gridMesh(20, 1, (x, z) => 0.05 * Math.sin(1.7 * x + 2.3 * z)) })
    const things = Array.from({ length: 60 }, (_, lane) =>
      spawn({
        shape: lane % 2 ? capsule(0.004, 0.09) : cylinder(0.012, 0.001),
        position: [(lane % 8) - 4 + random() / 2, 1.5, (lane >> 3) - 4 + random() / 2],
        rotation: turn([0.6, 0, 0.8], 6 * random()),
        body: { angularVelocity: [0, 1, 2].map(() => 20 * random() - 10) },
      }),
    )
    run(70)
    expect(Math.min(...things.map((thing) => position(thing)[1]))).toBeGreaterThan(-0.05)
  })

  test('a floor that is added or moved later holds too', async () => {
    const { physics, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    const moved = spawn({ ...FLOORS.mesh, position: [30, -50, 0] })
    const balls = [0, 30].map((x) => spawn({ shape: sphere(0.02), position: [x, 0.2, 0], body: {} }))
    spawn({ shape: box(50, 0.2, 1), position: [0, 0.43, 0], body: { motion: 'kinematic', linearVelocity: [0, -2, 0] } })
    run(3)
    spawn(FLOORS.mesh)
    teleport(physics, moved, { position: [30, 0, 0] })
    run(20)
    for (const ball of balls) expect(position(ball)[1]).toBeGreaterThan(0)
  })

  test('teleports, filters, sensors and the backs of one-sided triangles let a body through', async () => {
    const { physics, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    spawn({ ...FLOORS['one-sided mesh'], position: [0, -1, 0], rotation: [1, 0, 0, 0] })
    spawn({ ...FLOORS.mesh, position: [0, -2, 0], collider: { sensor: true } })
    spawn({ ...FLOORS.mesh, position: [0, -3, 0], collider: { ignores: ['ghost'] } })
    spawn(FLOORS.mesh)
    const balls = [1, 40].map((speed, x) => {
      const body = { linearVelocity: [0, -speed, 0] }
      return spawn({ shape: sphere(0.05), position: [x, 2, 0], collider: { layer: 'ghost' }, body })
    })
    run(1)
    for (const [x, ball] of balls.entries()) teleport(physics, ball, { position: [x, -0.5, 0] })
    run(180)
    expectNear(
      balls.map((ball) => position(ball)[1]),
      [-3.5, -120.5],
      0.01,
    )
  })

  test.each(KINDS)('what the game puts with its centre on a %s leaves by the front', async (kind) => {
    const side = kind === 'back of a mesh' ? -1 : 1
    const { spawn, run, position } = await createContext(backend, { gravity: [0, -9.81 * side, 0] })
    spawn(FLOORS[kind])
    const body = { lockRotation: [true, true, true] }
    const things = SMALL.slice(4).map(({ shape }, x) => spawn({ shape, position: [x - 4, 0, 0.3], body }))
    run(60)
    expectNear(
      things.map((thing) => position(thing)[1] * side),
      SMALL.slice(4).map(({ half }) => half),
      0.005,
    )
  })

  test('what the game puts inside something can get out', async () => {
    const { physics, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    spawn({ shape: box(1), position: [30, 0, 0] })
    const ball = spawn({ shape: sphere(0.1), position: [30, 0.8, 0], body: {} })
    spawn(FLOORS['one-sided mesh'])
    const chair = spawn({ shape: CHAIR, position: [0, 0.15, 0], body: { mass: 1 } })
    physics.onTick(() => addForce(physics, chair, [0, 5, 0]))
    run(60)
    expect(position(ball)[1]).toBeGreaterThan(1.09)
    expect(position(chair)[1]).toBeGreaterThan(1)
  })
})
