import { addForce, isSleeping } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'

const SPEEDS = [0.1, 0.25, 0.5, 0.9]
const RADII = [0.008, 0.0286, 0.5]
const CASES = SPEEDS.flatMap((speed) => RADII.map((radius) => ({ speed, radius })))

onEachBackend('slow bounces', (backend) => {
  for (const tickRate of [30, 60, 240]) {
    test.each(['in space', 'on a table'])(`balls pass on their speed %s, at ${tickRate} Hz`, async (place) => {
      const options = place === 'in space' ? { tickRate, ...NO_GRAVITY } : { tickRate }
      const { spawn, ground, run, velocity } = await createContext(backend, options)
      if (place === 'on a table') ground({ friction: 0 })
      const collider = { restitution: 0.9, friction: 0 }
      const pairs = CASES.map(({ speed, radius }, lane) => {
        const position = [-2 * radius - speed * (0.3 + lane * 0.003), radius, lane * 2]
        const cue = spawn({ shape: sphere(radius), position, collider, body: { linearVelocity: [speed, 0, 0] } })
        const body = { canSleep: lane % 2 === 0 }
        return { speed, cue, struck: spawn({ shape: sphere(radius), position: [0, radius, lane * 2], collider, body }) }
      })
      run(tickRate / 2)
      for (const { speed, cue, struck } of pairs) {
        expectNear([velocity(cue)[0] / speed, velocity(struck)[0] / speed], [0.05, 0.95], 0.02)
      }
    })
  }

  test('a ball that slides into a cushion rebounds', async () => {
    const { spawn, ground, run, velocity } = await createContext(backend)
    ground({ friction: 0 })
    spawn({ shape: box(0.5, 1, 50), position: [0.5, 1, 0], collider: { restitution: 0.7, friction: 0 } })
    const balls = CASES.map(({ speed, radius }, lane) => {
      const position = [-radius - speed * (0.3 + lane * 0.003), radius, lane * 2]
      return spawn({ shape: sphere(radius), position, body: { linearVelocity: [speed, 0, 0] } })
    })
    run(30)
    for (const [lane, ball] of balls.entries()) expectNear(velocity(ball)[0] / CASES[lane].speed, -0.7, 0.02)
  })

  test('a weightless ball bounces off the floor slowly, and one with weight does not', async () => {
    const { spawn, ground, run, velocity } = await createContext(backend)
    ground({ restitution: 0.8 })
    const [weightless, heavy] = [0, 1].map((gravityScale) => {
      const body = { gravityScale, linearVelocity: [0, -0.3, 0] }
      return spawn({ shape: sphere(), position: [gravityScale * 2, 0.51, 0], body })
    })
    run(10)
    expectNear([velocity(weightless)[1], velocity(heavy)[1]], [0.24, 0], 0.01)
  })

  test('on the Moon a ball bounces at 0.5 m/s', async () => {
    const { spawn, ground, run, velocity } = await createContext(backend, { gravity: [0, -1.62, 0] })
    ground({ restitution: 0.8 })
    const ball = spawn({ shape: sphere(), position: [0, 0.5 + 0.5 ** 2 / (2 * 1.62), 0], body: {} })
    let rebound = 0
    for (let tick = 0; tick < 30; tick++) {
      run(1)
      rebound = Math.max(rebound, velocity(ball)[1])
    }
    expectNear(rebound, 0.4, 0.04)
  })

  for (const tickRate of [30, 60]) {
    test.each([1.62, 9.81, 30])(`a dropped ball comes to sleep at %d m/s² and ${tickRate} Hz`, async (gravity) => {
      const { physics, spawn, ground, run, position } = await createContext(backend, {
        tickRate,
        gravity: [0, -gravity, 0],
      })
      ground()
      const balls = [0.5, 0.8, 0.9].flatMap((restitution, row) =>
        [0.02, 0.1, 0.5].map((radius, column) => {
          const start = [row * 2, radius + 0.3, column * 2]
          return {
            radius,
            ball: spawn({ shape: sphere(radius), position: start, collider: { restitution }, body: {} }),
          }
        }),
      )
      run(14 * tickRate)
      for (const { ball, radius } of balls) {
        expect(isSleeping(physics, ball)).toBe(true)
        expectNear(position(ball)[1], radius, 0.005)
      }
    })

    test.each([2, 10, 40])(
      `a ball that a force presses to a wall at %i m/s² comes to rest, at ${tickRate} Hz`,
      async (push) => {
        const { physics, spawn, run, position, velocity } = await createContext(backend, { tickRate, ...NO_GRAVITY })
        spawn({ shape: box(0.5, 5, 5), position: [0.5, 0, 0] })
        const balls = [0.5, 0.8].map((restitution, lane) =>
          spawn({ shape: sphere(0.2), position: [-0.5, 0, lane], collider: { restitution }, body: { mass: 3 } }),
        )
        physics.onTick(() => {
          for (const ball of balls) addForce(physics, ball, [3 * push, 0, 0])
        })
        run(7 * tickRate)
        for (let tick = 0; tick < 10; tick++) {
          run(1)
          for (const ball of balls) expectNear([position(ball)[0], velocity(ball)[0]], [-0.2, 0], 0.01)
        }
      },
    )

    test(`a ball with restitution 1 never rises above where it was dropped, at ${tickRate} Hz`, async () => {
      const { spawn, ground, run, position } = await createContext(backend, { tickRate })
      ground({ restitution: 1 })
      const heights = [0.1, 0.23, 0.5, 0.77, 1.3, 2]
      const balls = heights.map((height, lane) =>
        spawn({ shape: sphere(), position: [lane * 2, 0.5 + height, 0], body: {} }),
      )
      const tops = heights.map(() => 0)
      for (let tick = 0; tick < 20 * tickRate; tick++) {
        run(1)
        for (const [lane, ball] of balls.entries()) tops[lane] = Math.max(tops[lane], position(ball)[1] - 0.5)
      }
      for (const [lane, height] of heights.entries()) expect(tops[lane]).toBeLessThan(1.02 * height)
    })
  }

  test('slow balls with restitution 1 in a closed box gain no energy', async () => {
    const { spawn, run, velocity } = await createContext(backend, NO_GRAVITY)
    const collider = { restitution: 1, friction: 0 }
    for (let face = 0; face < 6; face++) {
      const position = [0, 1, 2].map((axis) => (axis === face % 3 ? (face < 3 ? 1.5 : -1.5) : 0))
      spawn({ shape: box(1), position, collider })
    }
    const balls = Array.from({ length: 27 }, (_, index) => {
      const position = [index % 3, Math.floor(index / 3) % 3, Math.floor(index / 9)].map((cell) => 0.3 * (cell - 1))
      const linearVelocity = [1, 2, 3].map((axis) => 0.4 * Math.sin(index * 7 + axis * axis))
      return spawn({ shape: sphere(0.08), position, collider, body: { linearVelocity } })
    })
    const energy = () => balls.reduce((sum, ball) => sum + Math.hypot(...velocity(ball)) ** 2, 0)
    run(1)
    const start = energy()
    for (let second = 0; second < 10; second++) {
      run(60)
      expect(energy() / start).toBeLessThan(1.005)
    }
    expect(energy() / start).toBeGreaterThan(0.7)
  })
})
