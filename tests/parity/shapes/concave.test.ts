import {
  getMassProperties,
  getStats,
  instantiate,
  isSleeping,
  loadScene,
  overlapShape,
  raycast,
  type Shape,
  saveScene,
  shatter,
} from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { bucket, chair, pail, ring, waterWheel } from '../../../packages/core/test/geometry/shapes/props.js'
import {
  backends,
  box,
  type Context,
  createContext,
  cylinder,
  expectNear,
  onEachBackend,
  sphere,
  turn,
} from '../context.js'
import { createQuarry, DORMANT } from '../features/destructibles/destructibles-quarry.js'

const BUCKET = bucket()
const PAIL = pail()
const DISH: Shape = {
  type: 'heightfield',
  heights: Array.from({ length: 25 }, (_, at) => (at % 5 === 0 || at % 5 === 4 || at < 5 || at > 19 ? 0.3 : 0)),
  columns: 5,
  rows: 5,
  cellSize: 0.25,
}

/** The height of the first thing below a point above `x`. */
function heightAt({ physics }: Pick<Context, 'physics'>, x: number): number {
  return raycast(physics, { origin: [x, 5, 0.01], direction: [0, -1, 0] })?.point[1] ?? Number.NaN
}

onEachBackend('a concave mesh on a dynamic body', (backend) => {
  test('weighs what its solid does, and holds a ball where it falls', async () => {
    const { physics, ground, spawn, run, position } = await createContext(backend)
    ground()
    const body = spawn({ shape: BUCKET, body: {} })
    const ball = spawn({ shape: sphere(0.1), position: [0, 1, 0], body: {} })
    run(180)
    expectNear(position(ball), [0, 0.15, 0], 0.01)
    expectNear(getMassProperties(physics, body).mass, 103.7, 0.1)
  })

  test.each([
    ['bucket', BUCKET, 0.05],
    ['shell', PAIL, 0.01],
    ['heightfield', DISH, 0.01],
  ])('that is a %s takes a ball, stands and sleeps, at any size and mirrored', async (_, shape, floor) => {
    const { physics, ground, spawn, run, position } = await createContext(backend)
    ground()
    const pairs = [0.2, 1, 3].map((size, index) => ({
      size,
      body: spawn({ shape, position: [5 * index, 0.01, 0], scale: [index === 1 ? -size : size, size, size], body: {} }),
      ball: spawn({ shape: sphere(0.1 * size), position: [5 * index, size, 0], body: {} }),
    }))
    run(150)
    for (const { size, body, ball } of pairs) {
      expectNear(position(body)[1], 0, 0.005)
      expectNear(position(ball)[1], (floor + 0.1) * size, 0.01 * size + 0.005)
      expect(isSleeping(physics, body)).toBe(true)
    }
  })

  test('lets a ball roll round its wall as it does in a static one', async () => {
    const { ground, spawn, run, position, velocity } = await createContext(backend)
    ground()
    const [moving, fixed] = [{}, undefined].map((body, index) => {
      spawn({ shape: BUCKET, position: [3 * index, 0, 0], body })
      const rolling = { linearVelocity: [0, 0, 1], angularVelocity: [10, 0, 0] }
      return spawn({ shape: sphere(0.1), position: [3 * index + 0.33, 0.15, 0], body: rolling })
    })
    for (let tick = 0; tick < 90; tick++) {
      run(1)
      expectNear(position(moving)[1], 0.15, 0.005)
    }
    expect(Math.hypot(...velocity(moving))).toBeGreaterThan(0.8 * Math.hypot(...velocity(fixed)))
  })

  test('goes over a peg as a ring, and over a crate as a chair, and is balanced as a wheel', async () => {
    const { physics, ground, spawn, run, position } = await createContext(backend)
    ground()
    spawn({ shape: cylinder(0.25, 0.3), position: [0, 0.3, 0] })
    const hoop = spawn({ shape: ring(), position: [0, 0.8, 0], rotation: turn([1, 0, 0], Math.PI / 2), body: {} })
    spawn({ shape: box(0.18), position: [3, 0.18, 0] })
    const seat = spawn({ shape: chair(), position: [3, 0.4, 0], body: {} })
    const wheel = spawn({ shape: waterWheel(), position: [9, 5, 0], body: { gravityScale: 0 } })
    run(90)
    expectNear(position(hoop)[1], 0.1, 0.005)
    expectNear(position(seat), [3, 0, 0], 0.005)
    expectNear(getMassProperties(physics, seat).mass, 29.5, 0.001)
    expectNear(getMassProperties(physics, wheel).localCenterOfMass, [0, 0, 0], 0.001)
  })

  test('stays hollow through a change of motion, a copy, a save and a swap', async () => {
    const context = await createContext(backend)
    const { physics, world, Rigidbody, ground, spawn, run, position } = context
    ground()
    const body = spawn({ shape: BUCKET, body: {} })
    const { mass } = getMassProperties(physics, body)
    for (const motion of ['kinematic', 'static', 'dynamic'] as const) {
      addComponent(world, body, Rigidbody.with({ motion }))
      run(2)
      expectNear(heightAt(context, 0.1), 0.05, 0.005)
    }
    expect(getMassProperties(physics, body).mass).toBe(mass)
    const { shapes } = getStats(physics)
    const copy = instantiate(physics, body, { position: [3, 0, 0] })
    run(1)
    expect(getStats(physics).shapes).toBe(shapes)

    const loaded = await createContext(backend)
    loadScene(loaded.physics, JSON.parse(JSON.stringify(saveScene(physics))))
    loaded.run(2)
    expectNear(heightAt(loaded, 3.1), 0.05, 0.005)
    expect(getStats(loaded.physics).shapes).toBe(shapes)

    const ball = spawn({ shape: sphere(0.1), position: [3, 0.7, 0], body: {} })
    await physics.setBackend(backends[1 - backends.indexOf(backend)])
    run(90)
    expectNear(position(ball)[1], 0.15, 0.01)
    for (const entity of [body, copy, ball]) removeEntity(world, entity)
    run(1)
    expect(getStats(physics).shapes).toBe(1)
  })

  test('is hollow as a piece of a destructible', async () => {
    const quarry = await createQuarry(backend, { gravity: [0, 0, 0] })
    const { spawn, run, physics, world, Destructible } = quarry
    const whole = spawn({ shape: box() })
    const piece = spawn({ parent: whole, shape: BUCKET, collider: DORMANT, body: {} })
    addComponent(world, whole, Destructible)
    run(1)
    expect(shatter(physics, whole)).toEqual([piece])
    run(1)
    expectNear(heightAt(quarry, 0.1), 0.05, 0.02)
  })

  test('is still one hull as the shape of a query', async () => {
    const { physics, spawn } = await createContext(backend)
    const ball = spawn({ shape: sphere(0.1), position: [0, 0.3, 0] })
    expect(overlapShape(physics, { shape: BUCKET, position: [0, 0, 0] })).toEqual([ball])
  })
})
