import { addForce, instantiate, isSleeping } from '@bitphys/core'
import { addComponent, addEntity, getComponent } from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  sphere,
  turn,
} from '../context.js'

const G = 9.81
const ON_ITS_SIDE = turn([1, 0, 0], Math.PI / 2)

/** A body that rolls along X without slipping. */
const rolling = (speed: number, radius: number) => ({
  linearVelocity: [speed, 0, 0],
  angularVelocity: [0, 0, -speed / radius],
  angularDamping: 0,
})

/** A torque of c × r × m × g slows a body whose inertia is k × m × r² by c × g / (1 + k). */
const distanceOf = (speed: number, coefficient: number, k: number) => (speed ** 2 * (1 + k)) / (2 * coefficient * G)

onEachBackend('rolling resistance', (backend) => {
  test.each([
    [0.0286, 0.01, 0.8, 60],
    [0.11, 0.1, 4, 60],
    [0.11, 0.1, 4, 30],
    [1, 0.3, 8, 60],
  ])(
    'stops a ball of %f m at %f from %f m/s, at %i ticks a second',
    async (radius, rollingResistance, speed, tickRate) => {
      const { physics, ground, spawn, run, position } = await createContext(backend, { tickRate })
      ground()
      const ball = spawn({
        shape: sphere(radius),
        position: [0, radius, 0],
        collider: { rollingResistance },
        body: rolling(speed, radius),
      })
      run(14 * tickRate)
      const distance = distanceOf(speed, rollingResistance, 0.4)
      expectNear(position(ball)[0], distance, 0.05 * distance)
      expect(isSleeping(physics, ball)).toBe(true)
    },
  )

  test('a pair has the larger, and without any a ball rolls on', async () => {
    const { spawn, run, position, velocity } = await createContext(backend)
    const lane = (z: number, ofFloor: number, ofBody: number, shape = sphere(0.2)) => {
      spawn({ shape: box(100, 0.5, 1), position: [0, -0.5, z], collider: { rollingResistance: ofFloor } })
      const collider = { rollingResistance: ofBody, rotation: ON_ITS_SIDE }
      return spawn({ shape, position: [0, 0.2, z], collider, body: rolling(3, 0.2) })
    }
    const balls = [lane(0, 0.1, 0), lane(3, 0.02, 0.1)]
    const [free, barrel, log] = [
      lane(6, 0, 0),
      lane(9, 0.1, 0, cylinder(0.2, 0.3)),
      lane(12, 0.1, 0, capsule(0.2, 0.3)),
    ]
    run(400)
    for (const ball of balls) expectNear(position(ball)[0], distanceOf(3, 0.1, 0.4), 0.3)
    expectNear(position(barrel)[0], distanceOf(3, 0.1, 0.5), 0.3)
    expectNear(position(log)[0], distanceOf(3, 0.1, 0.47), 0.3)
    expectNear(velocity(free)[0], 3, 0.05)
  })

  test.each([
    [0.08, false],
    [0.12, true],
  ])('at 0.1, a slope of %f makes a ball roll: %s', async (slope, rolls) => {
    const angle = Math.atan(slope)
    const gravity = [G * Math.sin(angle), -G * Math.cos(angle), 0]
    const { physics, ground, spawn, run, position } = await createContext(backend, { gravity })
    ground({ rollingResistance: 0.1 })
    const ball = spawn({ shape: sphere(0.2), position: [0, 0.2, 0], body: { angularDamping: 0 } })
    run(180)
    const acceleration = rolls ? (G * (Math.sin(angle) - 0.1 * Math.cos(angle))) / 1.4 : 0
    expectNear(position(ball)[0], (acceleration * 9) / 2, rolls ? 0.05 : 0.002)
    expect(isSleeping(physics, ball)).toBe(!rolls)
  })

  test('stops a ball that spins on the spot, and one that a force holds down', async () => {
    const { physics, ground, spawn, run, position, spin } = await createContext(backend, NO_GRAVITY)
    ground({ rollingResistance: 0.1 })
    const top = spawn({ shape: sphere(0.2), position: [0, 0.2, 5], body: { mass: 2, angularVelocity: [0, 20, 0] } })
    const ball = spawn({ shape: sphere(0.2), position: [0, 0.2, 0], body: { mass: 2, ...rolling(3, 0.2) } })
    physics.onTick(() => {
      for (const entity of [top, ball]) addForce(physics, entity, [0, -2 * G, 0])
    })
    run(400)
    expectNear(spin(top), [0, 0, 0], 0.01)
    expectNear(position(ball)[0], distanceOf(3, 0.1, 0.4), 0.3)
  })

  test("brakes a cart by the load on its wheels' axles", async () => {
    const { world, Joint, ground, spawn, run, velocity } = await createContext(backend)
    ground({ friction: 1, rollingResistance: 0.05 })
    const b = spawn({ shape: box(1, 0.1, 0.5), position: [0, 0.3, 0], body: { mass: 200, linearVelocity: [5, 0, 0] } })
    for (const x of [-0.8, 0.8]) {
      for (const z of [-0.9, 0.9]) {
        const a = spawn({ shape: sphere(0.3), position: [x, 0.3, z], body: { mass: 10, ...rolling(5, 0.3) } })
        addEntity(world, Joint.with({ type: 'hinge', a, b, axis: [0, 0, 1] }))
      }
    }
    run(240)
    expectNear(5 - velocity(b)[0], (4 * 0.05 * G * 240) / (240 + 0.4 * 40), 0.1)
  })

  test('is checked, read back, copied and can be switched off', async () => {
    const { world, physics, Collider, ground, spawn, run, velocity } = await createContext(backend)
    expect(() => Collider.with({ rollingResistance: -1 })).toThrow('Collider.rollingResistance')
    ground()
    const ball = spawn({
      shape: sphere(0.2),
      position: [0, 0.2, 0],
      collider: { rollingResistance: 0.3 },
      body: rolling(2, 0.2),
    })
    const copy = instantiate(physics, ball, { position: [0, 0.2, 3] })
    expect(getComponent(world, copy, Collider).rollingResistance).toBe(0.3)
    addComponent(world, ball, Collider.with({ rollingResistance: 0 }))
    run(90)
    expectNear(velocity(ball)[0], 2, 0.05)
    expectNear(velocity(copy)[0], 0, 0.001)
  })
})
