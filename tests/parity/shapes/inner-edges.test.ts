import type { Backend, Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, type Context, createContext, expectNear, onEachBackend, sphere } from '../context.js'
import { flatField, gridMesh, resting } from './surfaces.js'

/** Metres. */
const MAX_HOP = 0.005
const SPEEDS = [1, 5, 20]
const HEADINGS = [0, 0.4, Math.PI / 4]
const sliders = (['box', 'ball', 'capsule'] as const).map((name) => [name, resting[name]] as const)

type Pose = (typeof resting)['box']

/** Sets a body down near the origin and slides it for a second. Returns how far it hopped, and its events. */
function slide(context: Context, pose: Pose, speed: number, heading: number) {
  const { spawn, run, position, velocity, listen, Rigidbody, Collider } = context
  const body = spawn({ ...pose, position: [0.1, 0.5, 0.2], collider: { friction: 0 }, body: { canSleep: false } })
  const log = listen({ entity: body })
  run(10)
  const restingHeight = position(body)[1]
  const launch = [speed * Math.cos(heading), 0, speed * Math.sin(heading)]
  Rigidbody.linearVelocityX[body] = launch[0]
  Rigidbody.linearVelocityZ[body] = launch[2]
  let hop = 0
  for (let tick = 0; tick < 60; tick++) {
    run(1)
    hop = Math.max(hop, Math.abs(position(body)[1] - restingHeight))
  }
  expect(hop, `at ${speed} m/s and ${heading} rad`).toBeLessThanOrEqual(MAX_HOP)
  expectNear(velocity(body), launch, 0.01 * speed)
  expect(log.strikes()).toEqual([])
  log.stop()
  Collider.enabled[body] = 0
  return log
}

/** Two static boxes whose tops are at y = 0, and which meet at x = `seam`. */
async function createSeam(backend: Backend, seam: number) {
  const context = await createContext(backend)
  for (const side of [-1, 1]) context.spawn({ shape: box(30, 0.5, 30), position: [seam + 30 * side, -0.5, 0] })
  return context
}

/** Level up to x = 0, where it drops by 2 m. */
const ledgeMesh: Shape = {
  type: 'mesh',
  vertices: [-4, 0, -2, -4, 0, 2, 0, 0, -2, 0, 0, 2, 0, -2, -2, 0, -2, 2],
  indices: [0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4],
}

onEachBackend('inner edges', (backend) => {
  for (const shape of [gridMesh(64, 0.7), flatField(128, 0.35)]) {
    test.each(sliders)(`a %s slides over a flat ${shape.type} with one contact throughout`, async (_, pose) => {
      const context = await createContext(backend)
      context.spawn({ shape })
      for (const speed of SPEEDS) {
        for (const heading of HEADINGS) expect(slide(context, pose, speed, heading).story()).toBe('added')
      }
    })
  }

  test.each(sliders)('a %s slides over the seam of two flush boxes', async (_, pose) => {
    const context = await createSeam(backend, 0.73)
    for (const speed of SPEEDS) for (const heading of HEADINGS) slide(context, pose, speed, heading)
  })

  test.each(SPEEDS)('a ball rolls over the seam of two flush boxes at %i m/s, at every phase', async (speed) => {
    const { spawn, run, position, velocity } = await createSeam(backend, 0)
    const radius = 0.25
    const body = { linearVelocity: [speed, 0, 0], angularVelocity: [0, 0, -speed / radius], angularDamping: 0 }
    const balls = Array.from({ length: 12 }, (_, phase) =>
      spawn({ shape: sphere(radius), position: [(-speed * (15 + phase / 12)) / 60, radius, phase], body }),
    )
    for (let tick = 0; tick < 30; tick++) {
      run(1)
      for (const ball of balls) expectNear(position(ball)[1], radius, MAX_HOP)
    }
    for (const ball of balls) expectNear(velocity(ball), [speed, 0, 0], 0.01 * speed)
  })

  test('a step of 5 cm is no seam: it stops a box', async () => {
    const { spawn, run, position, ground } = await createContext(backend)
    ground({ friction: 0 })
    spawn({ shape: box(2, 0.5, 2), position: [3, -0.45, 0] })
    const crate = spawn({ shape: box(), position: [0, 0.5, 0], body: { linearVelocity: [1, 0, 0] } })
    run(120)
    expect(position(crate)[0]).toBeLessThan(0.51)
  })

  test.each([
    ['box', { shape: box(2, 1, 2), position: [-2, -1, 0] }],
    ['mesh', { shape: ledgeMesh }],
  ])('a slow ball rolls around the ledge of a %s and off it', async (_, ledge) => {
    const { spawn, run, position } = await createContext(backend)
    spawn(ledge)
    const body = { linearVelocity: [0.5, 0, 0], angularVelocity: [0, 0, -1] }
    const ball = spawn({ shape: sphere(), position: [-0.2, 0.5, 0.3], body })
    let ticksOnEdge = 0
    for (let tick = 0; tick < 120; tick++) {
      run(1)
      const [x, y] = position(ball)
      // Until it flies off, the edge holds its middle a radius away.
      if (x <= 0 || x > 0.25) continue
      ticksOnEdge++
      expectNear(Math.hypot(x, y), 0.5, 0.006)
    }
    expect(ticksOnEdge).toBeGreaterThan(10)
    expect(position(ball)[1]).toBeLessThan(-2)
  })

  test('a box stays on a mesh ledge while its middle is over it, and else tips off', async () => {
    const { spawn, run, position } = await createContext(backend)
    spawn({ shape: ledgeMesh })
    const stays = spawn({ shape: box(), position: [-0.1, 0.5, -1], body: {} })
    const tips = spawn({ shape: box(), position: [0.1, 0.5, 1], body: {} })
    run(150)
    expectNear(position(stays), [-0.1, 0.5, -1], MAX_HOP)
    expect(position(tips)[1]).toBeLessThan(-2)
  })

  test('the floor and the wall of one mesh both hold a box', async () => {
    const { spawn, run, position } = await createContext(backend, { gravity: [-6, -8, 0] })
    const vertices = [0, 3, -2, 0, 3, 2, 0, 0, -2, 0, 0, 2, 4, 0, -2, 4, 0, 2]
    spawn({ shape: { ...ledgeMesh, vertices } as Shape, collider: { friction: 0 } })
    const crate = spawn({ shape: box(), position: [1.5, 0.5, 0], body: {} })
    run(120)
    expectNear(position(crate), [0.5, 0.5, 0], 0.01)
  })
})
