import { getGround, getSurfaceVelocity, isSleeping, type Shape } from '@bitphys/core'
import { addComponent, addEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, onEachBackend, sphere, turn } from '../context.js'

const BELT = { surfaceVelocity: [2, 0, 0] }
const SHEET: Shape = {
  type: 'mesh',
  vertices: new Float32Array([-50, 0, -50, -50, 0, 50, 50, 0, -50, 50, 0, 50]),
  indices: new Uint32Array([0, 1, 2, 2, 1, 3]),
}

onEachBackend('conveyors', (backend) => {
  test.for([30, 240])('speed a crate up at μg, whatever its size, at %i ticks a second', async (tickRate) => {
    const { ground, spawn, run, velocity, position } = await createContext(backend, { tickRate })
    ground(BELT)
    const crates = [0.03, 0.25, 1].map((size, index) =>
      spawn({ shape: box(2 * size, size, size), position: [0, size, 4 * index], body: { linearDamping: 0 } }),
    )
    run(0.2 * tickRate)
    for (const crate of crates) expectNear(velocity(crate)[0], 0.5 * 9.81 * 0.2, 0.05)
    run(1.8 * tickRate)
    for (const [index, crate] of crates.entries()) {
      expectNear(velocity(crate), [2, 0, 0], 0.01)
      expectNear(position(crate)[2], 4 * index, 0.01)
    }
  })

  test('run in the space of the collider, on a mesh and on a moving body too', async () => {
    const { physics, spawn, run, velocity } = await createContext(backend)
    const quarter = turn([0, 1, 0], Math.PI / 2)
    const slab = box(20, 0.5, 20)
    const cart = spawn({ position: [0, 29.5, 0], body: { motion: 'kinematic', linearVelocity: [1, 0, 0] } })
    const belts = [
      spawn({ shape: SHEET, rotation: quarter, collider: BELT }),
      spawn({ shape: slab, position: [0, 9.5, 0], collider: { ...BELT, rotation: quarter } }),
      spawn({ shape: slab, position: [0, 19.5, 0], scale: [-2, 1, 1], collider: BELT }),
      spawn({ shape: slab, parent: cart, rotation: quarter, collider: { surfaceVelocity: [2, 5, 0] } }),
    ]
    const crates = belts.map((_, index) => spawn({ shape: box(0.3), position: [0, 10 * index + 0.3, 0], body: {} }))
    run(90)
    const expected = [
      [0, 0, -2],
      [0, 0, -2],
      [-2, 0, 0],
      [1, 0, -2],
    ]
    for (const [index, crate] of crates.entries()) {
      expectNear(velocity(crate), expected[index], 0.02)
      expectNear(getGround(physics, crate)?.velocity ?? [], expected[index], 1e-4)
    }
    expectNear(getSurfaceVelocity(physics, belts[3], [0, 1, 0]), [0, 0, -2], 1e-6)
    expect(getSurfaceVelocity(physics, crates[0], [0, 1, 0])).toEqual([0, 0, 0])
  })

  test('drive a dynamic body along the ground, as a track does', async () => {
    const { ground, spawn, run, velocity } = await createContext(backend)
    ground()
    const collider = { surfaceVelocity: [0, 0, -1.5], center: [0.3, 0, 0] }
    const tank = spawn({ shape: box(1, 0.2, 0.6), position: [0, 0.2, 0], collider, body: {} })
    run(120)
    expectNear(velocity(tank), [0, 0, 1.5], 0.02)
  })

  test('wake a stack, carry it however slowly, and let it sleep once they stop', async () => {
    const { world, physics, Collider, ground, spawn, run, position } = await createContext(backend)
    const belt = ground()
    const stack = [0.25, 0.75].map((y) => spawn({ shape: box(0.25), position: [0, y, 0], body: {} }))
    run(90)
    expect(isSleeping(physics, stack[1])).toBe(true)
    addComponent(world, belt, Collider.with({ surfaceVelocity: [0.01, 0, 0] }))
    run(300)
    for (const crate of stack) expectNear(position(crate)[0], 0.05, 0.003)
    addComponent(world, belt, Collider.with({ surfaceVelocity: [0, 0, 0] }))
    run(60)
    expect(isSleeping(physics, stack[1])).toBe(true)
  })

  test('roll a ball to 2/7 of their speed, and on to all of it with rolling resistance', async () => {
    const { ground, spawn, run, velocity } = await createContext(backend)
    ground(BELT)
    const body = { linearDamping: 0, angularDamping: 0 }
    const free = spawn({ shape: sphere(0.2), position: [0, 0.2, 0], body })
    const braked = spawn({ shape: sphere(0.2), position: [0, 0.2, 2], collider: { rollingResistance: 0.2 }, body })
    run(180)
    expectNear(velocity(free)[0], (2 * 2) / 7, 0.02)
    expectNear(velocity(braked)[0], 2, 0.02)
  })

  test.for([3, 200])('fling what lands at %i m/s as a moving floor would', async (speed) => {
    const { ground, spawn, run, velocity } = await createContext(backend, { gravity: [0, 0, 0] })
    ground({ surfaceVelocity: [0, 0, 3], friction: 1 })
    const body = { linearVelocity: [0, -speed, 0], linearDamping: 0, angularDamping: 0 }
    const ball = spawn({ shape: sphere(0.1), position: [0, 0.5, 0], collider: { restitution: 0.9, friction: 1 }, body })
    run(20)
    expectNear(velocity(ball)[1] / speed, 0.9, 0.04)
    expectNear(velocity(ball)[2], (3 * 2) / 7, 0.03)
  })

  test('carry a chain of jointed bodies', async () => {
    const { world, Joint, ground, spawn, run, velocity } = await createContext(backend)
    ground(BELT)
    const links = [1, 50, 1].map((mass, at) => spawn({ shape: box(0.2), position: [0, 0.2, at], body: { mass } }))
    for (const at of [0, 1]) {
      addEntity(world, Joint.with({ type: 'point', a: links[at], b: links[at + 1], anchor: [0, 0.2, at + 0.5] }))
    }
    run(120)
    for (const link of links) expectNear(velocity(link), [2, 0, 0], 0.03)
  })

  test('refuse a velocity that is not a vector', async () => {
    const { Collider } = await createContext(backend)
    expect(() => Collider.with({ surfaceVelocity: [Number.NaN, 0, 0] })).toThrow('Collider.surfaceVelocity')
  })
})
