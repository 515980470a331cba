import type { Backend, Shape } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, type Context, capsule, createContext, cylinder, onEachBackend, sphere, turn } from '../context.js'
import { flatField, gridMesh } from '../shapes/surfaces.js'

/** Puts the axis of a cylinder or a capsule along Z. */
const AXLE = turn([1, 0, 0], Math.PI / 2)
const GRIP = { friction: 1 }
const WHEELS: Record<string, (radius: number) => Shape> = {
  cylinder: (radius) => cylinder(radius, 0.3 * radius),
  sphere,
  capsule: (radius) => capsule(radius, 0.3 * radius),
}
const ROADS = {
  box: { shape: box(200, 1, 200), position: [0, -1, 0] },
  mesh: { shape: gridMesh(50, 8) },
  heightfield: { shape: flatField(101, 4) },
}

const RADIUS = 0.35
const WHEELBASE = 2.8

function rolling(speed: number, radius: number) {
  return {
    linearVelocity: [speed, 0, 0],
    angularVelocity: [0, 0, -speed / radius],
    angularDamping: 0,
    maxAngularSpeed: 1000,
  }
}

/** A car of 1,080 kg that coasts along X. With a `circle`, its front wheels are set to turn about a point that far along Z. */
function buildCar({ world, spawn, Joint }: Context, wheel: Shape, [x, z]: number[], speed: number, circle = Infinity) {
  const chassis = spawn({
    shape: box(2, 0.3, 0.6),
    position: [x, 0.6, z],
    body: { mass: 1000, linearVelocity: [speed, 0, 0] },
  })
  const wheels = [-1, 1].flatMap((end) =>
    [-1, 1].map((side) => {
      const steer = end > 0 ? Math.atan(WHEELBASE / (circle - side)) : 0
      const entity = spawn({
        shape: wheel,
        position: [x + (end * WHEELBASE) / 2, RADIUS, z + side],
        rotation: turn([0, 1, 0], -steer),
        collider: { ...GRIP, rotation: AXLE },
        body: { mass: 20, ...rolling(speed, RADIUS) },
      })
      addEntity(
        world,
        Joint.with({ type: 'hinge', a: entity, b: chassis, axis: [-Math.sin(steer), 0, Math.cos(steer)] }),
      )
      return entity
    }),
  )
  return { chassis, wheels }
}

async function createRoad(backend: Backend, road: keyof typeof ROADS, tickRate = 60) {
  const context = await createContext(backend, { tickRate })
  context.spawn({ ...ROADS[road], collider: GRIP })
  return context
}

onEachBackend('wheels', (backend) => {
  for (const road of ['box', 'mesh', 'heightfield'] as const) {
    test.each([30, 60])(`lone wheels stay on top of a ${road} at up to 50 m/s, at %i Hz`, async (tickRate) => {
      const { spawn, run, position } = await createRoad(backend, road, tickRate)
      let lane = 0
      const wheels = Object.values(WHEELS).flatMap((shapeOf) =>
        [0.1, 0.35, 1].flatMap((radius) =>
          [5, 30, 50].map((speed) => {
            // It lands in the first half second, and may sink as it does.
            const at = [-150, radius + 0.1, 3.1 * lane++]
            const entity = spawn({
              shape: shapeOf(radius),
              position: at,
              rotation: AXLE,
              collider: GRIP,
              body: rolling(speed, radius),
            })
            return {
              entity,
              radius,
              z: at[2],
              name: `${shapeOf(radius).type} of ${radius} m at ${speed} m/s`,
              worst: 0,
            }
          }),
        ),
      )
      run(tickRate / 2)
      for (let tick = 0; tick < 1.5 * tickRate; tick++) {
        run(1)
        for (const wheel of wheels)
          wheel.worst = Math.max(wheel.worst, Math.abs(position(wheel.entity)[1] - wheel.radius))
      }
      for (const { entity, worst, z, name } of wheels) {
        expect.soft(worst, name).toBeLessThan(0.01)
        expect.soft(Math.abs(position(entity)[2] - z), name).toBeLessThan(0.1)
      }
    })

    test.each(Object.keys(WHEELS))(`a car on %ss keeps its line and height for 100 m of a ${road}`, async (kind) => {
      const context = await createRoad(backend, road)
      for (const [lane, speed] of [15, 20, 30, 50].entries()) {
        const z = lane * 10 + 0.3
        const { chassis, wheels } = buildCar(context, WHEELS[kind](RADIUS), [-60, z], speed)
        let worst = 0
        for (let tick = 0; tick < (100 / speed) * 60; tick++) {
          context.run(1)
          for (const wheel of wheels) worst = Math.max(worst, Math.abs(context.position(wheel)[1] - RADIUS))
        }
        expect.soft(worst, `height at ${speed} m/s`).toBeLessThan(0.01)
        expect.soft(Math.abs(context.position(chassis)[2] - z), `drift at ${speed} m/s`).toBeLessThan(0.1)
        expect.soft(context.position(chassis)[0], `distance at ${speed} m/s`).toBeGreaterThan(35)
      }
    })
  }

  // Each backend is within 2.5% of the geometry, and so within 5% of any other.
  test.each(Object.keys(WHEELS))('a car on %ss turns in the circle that its wheels are set to', async (kind) => {
    const context = await createRoad(backend, 'box')
    const cars = [
      [8, 4],
      [20, 8],
      [60, 15],
    ].map(([circle, speed], index) => ({
      circle,
      ...buildCar(context, WHEELS[kind](RADIUS), [index * 100 - 100, 0], speed, circle),
    }))
    context.run(120)
    for (const { chassis, circle } of cars) {
      const measured = Math.hypot(...context.velocity(chassis)) / Math.abs(context.spin(chassis)[1])
      expect
        .soft(Math.abs(measured / Math.hypot(circle, WHEELBASE / 2) - 1), `${measured} m for ${circle} m`)
        .toBeLessThan(0.025)
    }
  })
})
