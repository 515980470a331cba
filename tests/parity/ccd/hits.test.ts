import { getMassProperties, type Shape } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { Quaternion, Vector3 } from 'three'
import { expect, test } from 'vitest'
import {
  box,
  type Context,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
  turn,
} from '../context.js'
import { boxHull, gridMesh } from '../shapes/surfaces.js'

const PHASES = [0.13, 0.37, 0.5, 0.71, 0.93]

function kineticEnergy({ physics, velocity, spin }: Context, entity: number): number {
  const { mass, inertia, inertiaRotation } = getMassProperties(physics, entity)
  const own = new Vector3(...spin(entity)).applyQuaternion(new Quaternion(...inertiaRotation).invert())
  return (mass * Math.hypot(...velocity(entity)) ** 2 + own.dot(own.clone().multiply(new Vector3(...inertia)))) / 2
}

onEachBackend('swept hits', (backend) => {
  test.each([0, 2])('a centred, slanting hit spins neither box, with friction %d', async (friction) => {
    const { spawn, run, spin, velocity } = await createContext(backend, NO_GRAVITY)
    const pairs = [0.05, 0.5].flatMap((half, row) =>
      PHASES.map((phase, lane) => {
        const [lead, z] = [phase / 60, 5 * lane + 50 * row]
        // Without friction the faces meet squarely. With it, the path leads through both centres.
        const aside = friction === 0 ? 0 : -2 * half * (100 / 250)
        const position = [-2 * half - 250 * lead, aside - 100 * lead, z]
        const shared = { shape: box(half), collider: { friction } }
        return [
          spawn({ ...shared, position, body: { linearVelocity: [250, 100, 0] } }),
          spawn({ ...shared, position: [0, 0, z], body: {} }),
        ]
      }),
    )
    run(2)
    for (const [first, second] of pairs) {
      expectNear([...spin(first), ...spin(second)], [0, 0, 0, 0, 0, 0], 0.2)
      expectNear(velocity(second), [125, friction === 0 ? 0 : 50, 0], 0.05)
    }
  })

  test('a ball that is cut sends the other off along the line of their centres', async () => {
    const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    const shared = { shape: sphere(0.03), collider: { friction: 0, restitution: 1 } }
    const struck = PHASES.map((phase, z) => {
      spawn({ ...shared, position: [-0.1 - 0.5 * phase, -0.036, z], body: { linearVelocity: [40, 0, 0] } })
      return spawn({ ...shared, position: [0, 0, z], body: {} })
    })
    run(1)
    for (const ball of struck) expectNear(velocity(ball), [40 * 0.64, 40 * 0.48, 0], 0.05)
  })

  test('a ball that passes clear of an edge within a tick flies on', async () => {
    const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    spawn({ shape: box(0.1, 1, 50), position: [0, -1, 0] })
    const balls = [0.017, 0.001].flatMap((gap, row) =>
      PHASES.map((phase, lane) => {
        const body = { linearVelocity: [60, 0, 0], angularVelocity: [0, 0, 100] }
        return spawn({ shape: sphere(0.05), position: [-0.3 - phase / 2, 0.05 + gap, lane + 10 * row], body })
      }),
    )
    run(3)
    for (const ball of balls) expectNear(velocity(ball), [60, 0, 0], 1e-4)
  })

  const FLOORS: Record<string, (x: number) => { shape: Shape; position: number[]; rotation?: number[] }> = {
    boxes: (x) => ({ shape: box(20, 0.5, 20), position: [x, -0.5, 0] }),
    meshes: (x) => ({ shape: gridMesh(2, 20), position: [x, 0, 0] }),
    'backs of meshes': (x) => ({ shape: gridMesh(2, 20), position: [x, 0, 0], rotation: [1, 0, 0, 0] }),
  }
  test.each(Object.keys(FLOORS))('a seam between %s deflects nothing that lands on it', async (kind) => {
    const { world, spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(4)
    const collider = { friction: 0, restitution: 0.5 }
    for (const x of [-20, 20]) spawn({ ...FLOORS[kind](x), collider })
    const tilted = turn([0, 0, 1], Math.PI / 4)
    const landers = [
      { shape: sphere(0.1), low: 0.1 },
      { shape: box(0.1), low: 0.1 },
      { shape: cylinder(0.1, 0.1), low: 0.1 },
      { shape: box(0.1), rotation: tilted, low: 0.1 * Math.SQRT2 },
      { shape: boxHull(0.1), rotation: tilted, low: 0.1 * Math.SQRT2 },
    ]
    for (const { low, ...lander } of landers) {
      const shots = Array.from({ length: 60 }, (_, lane) => {
        const [along, down, lead] = [40 * random(), 10 + 20 * random(), (0.3 + 0.6 * random()) / 60]
        const landing = (lander.rotation ? 0.04 : 0.3) * (random() - 0.7)
        const position = [landing - along * lead, low + down * lead, lane / 2 - 15]
        return {
          along,
          down,
          entity: spawn({ ...lander, position, collider, body: { linearVelocity: [along, -down, 0] } }),
        }
      })
      run(1)
      for (const { along, down, entity } of shots) {
        expectNear(velocity(entity), [along, down / 2, 0], 0.02)
        removeEntity(world, entity)
      }
    }
  })

  test('a thin thing ends no tick within a thick floor', async () => {
    const { spawn, ground, run, position } = await createContext(backend, NO_GRAVITY)
    ground()
    const coins = Array.from({ length: 20 }, (_, lane) => {
      const body = { linearVelocity: [0, -6, 0] }
      return spawn({ shape: cylinder(0.012, 0.001), position: [lane, 0.1 - 0.0005 * lane, 0], body })
    })
    run(1)
    for (const coin of coins) expect(position(coin)[1]).toBeGreaterThan(0.0004)
  })

  test.each([
    [[0, 0, 0], 0.4],
    [[0, 0, -9.81], 0.4],
    [[0, -9.81, 0], 0],
  ])('a slow hit with gravity %j bounces at %d m/s', async (gravity, rebound) => {
    const { spawn, ground, run, velocity } = await createContext(backend, { gravity })
    ground({ friction: 0 })
    const body = { linearVelocity: [60, -0.5, 0] }
    const ball = spawn({
      shape: sphere(0.002),
      position: [-100.2, 0.002 + 0.003, 0],
      collider: { restitution: 0.8, friction: 0 },
      body,
    })
    run(1)
    expectNear(velocity(ball)[1], rebound, 0.01)
  })

  test('an elastic ball comes back to its height, wherever in a tick it lands', async () => {
    const { spawn, ground, run, position } = await createContext(backend)
    ground({ restitution: 1 })
    const heights = PHASES.map((phase) => 5 + phase / 7)
    const balls = heights.map((y, x) => spawn({ shape: sphere(0.01), position: [x, y, 0], body: {} }))
    const tops = heights.map(() => 0)
    run(90)
    for (let tick = 0; tick < 50; tick++) {
      run(1)
      for (const [lane, ball] of balls.entries()) tops[lane] = Math.max(tops[lane], position(ball)[1])
    }
    expectNear(tops, heights, 0.005)
  })

  test('a rough, elastic hit on a corner adds no energy', async () => {
    const context = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(9)
    const around = (size: number) => [0, 1, 2].map(() => size * (2 * random() - 1))
    context.ground({ friction: 1, restitution: 1 })
    const sticks = Array.from({ length: 100 }, (_, lane) => {
      const [x, , z] = around(40)
      const rotation = new Quaternion(...around(1), random()).normalize().toArray()
      const body = { linearVelocity: [x, -30, z], angularVelocity: around(20) }
      return context.spawn({
        shape: box(0.1, 0.02, 0.01),
        position: [2 * (lane % 10), 0.3, lane / 2],
        rotation,
        collider: { friction: 1, layer: 'stick', ignores: ['stick'] },
        body,
      })
    })
    const before = sticks.map((stick) => kineticEnergy(context, stick))
    context.run(1)
    for (const [lane, stick] of sticks.entries())
      expect(kineticEnergy(context, stick) / before[lane]).toBeLessThan(1.0001)
  })

  test('a wall stands still, though it is built after a fast body has gone', async () => {
    const { world, spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    const gone = spawn({ shape: sphere(), position: [0, 50, 0], body: { linearVelocity: [-100, 0, 0] } })
    run(1)
    removeEntity(world, gone)
    run(1)
    spawn({ shape: box() })
    const ball = spawn({ shape: sphere(0.05), position: [-1, 0, 0], body: { linearVelocity: [60, 0, 0] } })
    run(1)
    expectNear(velocity(ball), [0, 0, 0], 0.01)
  })
})
