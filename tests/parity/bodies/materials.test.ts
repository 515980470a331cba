import { expect, test } from 'vitest'
import { box, createContext, expectNear, onEachBackend, sphere, turn } from '../context.js'

const DEGREE = Math.PI / 180
const PHASES = 12

/** Metres in which 5 m/s stops at this friction. Ticks make it half a tick's travel less than v² / 2μg. */
const slideLength = (friction: number) => 25 / (2 * friction * 9.81) - 5 / 120

onEachBackend('materials', (backend) => {
  test.each([0.3, 0.8, 1])('restitution %d gives that share of the speed back at every phase', async (restitution) => {
    const { spawn, ground, run, velocity } = await createContext(backend)
    // The larger of the two counts.
    ground({ restitution: 0.1 })
    const balls = [5, 12].flatMap((speed) =>
      Array.from({ length: PHASES }, (_, phase) => {
        const position = [phase * 2, 0.8 + (phase / PHASES) * (speed / 60), speed]
        const body = { linearVelocity: [0, -speed, 0] }
        return { entity: spawn({ shape: sphere(), position, collider: { restitution }, body }), before: 0, after: 0 }
      }),
    )
    for (let tick = 0; tick < 10; tick++) {
      run(1)
      for (const ball of balls) {
        const speed = velocity(ball.entity)[1]
        ball.before = Math.max(ball.before, -speed)
        ball.after = Math.max(ball.after, speed)
      }
    }
    for (const { before, after } of balls) expectNear(after / before / restitution, 1, 0.05)
  })

  test('nothing bounces below 1 m/s', async () => {
    const { spawn, ground, run, velocity } = await createContext(backend)
    ground({ restitution: 1 })
    const ball = spawn({ shape: sphere(), position: [0, 0.505, 0], body: { linearVelocity: [0, -0.9, 0] } })
    for (let tick = 0; tick < 20; tick++) {
      run(1)
      expect(velocity(ball)[1]).toBeLessThan(0.05)
    }
  })

  test('a box at 5 m/s with friction 0.5 stops after 2.51 m on any heading', async () => {
    const { spawn, ground, run, position } = await createContext(backend)
    ground()
    const slides = [0, 17, 30, 45, 90, 135, 200, 290].map((degrees, index) => {
      const heading = [Math.cos(degrees * DEGREE), 0, Math.sin(degrees * DEGREE)]
      const start = [index * 8 - 30, 0.5, 0]
      const body = { linearVelocity: heading.map((part) => part * 5) }
      return { heading, start, entity: spawn({ shape: box(), position: start, body }) }
    })
    run(90)
    for (const { entity, start, heading } of slides) {
      const miss = position(entity).map((part, axis) => part - start[axis] - 2.51 * heading[axis])
      expect(Math.hypot(...miss)).toBeLessThan(0.05 * 2.51)
    }
  })

  test('friction combines as the root of the product', async () => {
    const { spawn, ground, run, position } = await createContext(backend)
    ground({ friction: 0.8 })
    const body = { linearVelocity: [5, 0, 0] }
    const rough = spawn({ shape: box(), position: [0, 0.5, 0], collider: { friction: 0.2 }, body })
    const slick = spawn({ shape: box(), position: [0, 0.5, 3], collider: { friction: 0 }, body })
    run(120)
    expectNear(position(rough)[0] / slideLength(0.4), 1, 0.05)
    expectNear(position(slick)[0], 10, 0.01)
  })

  test.each([25, 28])('friction 0.5 on a slope of %i° gives what Coulomb says', async (degrees) => {
    const { spawn, run, position } = await createContext(backend)
    const angle = degrees * DEGREE
    const rotation = turn([0, 0, 1], angle)
    spawn({ shape: box(20, 0.5, 5), rotation })
    const start = [-Math.sin(angle), Math.cos(angle), 0]
    const crate = spawn({ shape: box(), rotation, position: start, body: {} })
    run(180)
    const slid = Math.hypot(...position(crate).map((part, axis) => part - start[axis]))
    const expected = Math.max(0, 9.81 * (Math.sin(angle) - 0.5 * Math.cos(angle))) * (3 ** 2 / 2)
    expectNear(slid, expected, Math.max(0.01, 0.1 * expected))
  })

  test('each collider of a body has its own friction', async () => {
    const { spawn, run, position } = await createContext(backend)
    const floor = spawn({ body: { motion: 'static' } })
    const frictions = [0.125, 0.5]
    const crates = frictions.map((friction, lane) => {
      spawn({ parent: floor, shape: box(20, 0.5, 2), position: [0, -0.5, lane * 4], collider: { friction } })
      return spawn({ shape: box(), position: [0, 0.5, lane * 4], body: { linearVelocity: [5, 0, 0] } })
    })
    // Half of this one's weight is on a runner without friction.
    const sledge = spawn({
      position: [-15, 0.05, 4],
      body: { linearVelocity: [5, 0, 0], lockRotation: [false, true, false] },
    })
    spawn({ parent: sledge, shape: box(1, 0.05, 0.05), position: [0, 0, -1], collider: { friction: 0 } })
    spawn({ parent: sledge, shape: box(1, 0.05, 0.05), position: [0, 0, 1] })
    run(180)
    expectNear(position(crates[0])[0] / slideLength(0.25), 1, 0.05)
    expectNear(position(crates[1])[0] / slideLength(0.5), 1, 0.05)
    expectNear((position(sledge)[0] + 15) / slideLength(0.25), 1, 0.05)
  })

  test('each collider of a body has its own restitution', async () => {
    const { spawn, ground, run, velocity } = await createContext(backend, { gravity: [0, 0, 0] })
    ground()
    const [rubberFirst, clayFirst] = [0, Math.PI].map((angle, index) => {
      const rotation = turn([1, 0, 0], angle)
      const club = spawn({ position: [index * 3, 1.3, 0], rotation, body: { linearVelocity: [0, -5, 0] } })
      spawn({ parent: club, shape: sphere(), position: [0, -0.5, 0], collider: { restitution: 0.8 } })
      spawn({ parent: club, shape: sphere(), position: [0, 0.5, 0] })
      return club
    })
    run(10)
    expectNear(velocity(rubberFirst), [0, 4, 0], 0.2)
    expectNear(velocity(clayFirst), [0, 0, 0], 0.05)
  })
})
