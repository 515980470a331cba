import { addForce, getStats } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { describe, expect, test } from 'vitest'
import { shoot, TARGETS } from '../../../bench/shots.js'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { FRAME_RATES } from '../tick/frames.js'

const REMEDIES = [
  { name: 'by default', options: {}, body: {} },
  { name: 'with slicing', options: { slicing: true }, body: { ccd: false } },
]
const PHASES = [0, 0.13, 0.37, 0.5, 0.71, 0.99]
const WALL = { shape: box(0.01, 50, 50) }
const FLOOR_MESH = {
  type: 'mesh',
  vertices: [-200, 0, -200, 200, 0, -200, -200, 0, 200, 200, 0, 200],
  indices: [0, 2, 1, 2, 3, 1],
}

onEachBackend('fast bodies', (backend) => {
  test('without a remedy most shots pass, so the matrix proves something', async () => {
    for (const target of TARGETS) {
      const { passed } = await shoot(backend, target, { body: { ccd: false } }, 1)
      expect(passed.length).toBeGreaterThan(12)
    }
  })

  describe.each(REMEDIES)('$name', ({ options, body }) => {
    const fast = (linearVelocity: number[]) => ({ mass: 2, maxSpeed: 2000, linearVelocity, ...body })

    test.each(TARGETS)('no shot passes a %s', async (target) => {
      const { passed } = await shoot(backend, target, { ...options, body }, 4 * Number(process.env.STRESS ?? 1))
      expect(passed).toEqual([])
    })

    test('a head-on sphere rebounds by its restitution, with one added and the right impulse', async () => {
      const { world, spawn, run, listen, velocity } = await createContext(backend, { ...NO_GRAVITY, ...options })
      spawn(WALL)
      for (const [speed, radius, restitution] of [
        [20, 0.5, 0.8],
        [20, 0.025, 0.3],
        [100, 0.1, 0.8],
        [1000, 0.025, 0.5],
        [1000, 0.5, 0],
      ]) {
        for (const phase of PHASES) {
          const position = [-radius - 0.05 - (phase * speed) / 60, 0, 0]
          const ball = spawn({ shape: sphere(radius), position, collider: { restitution }, body: fast([speed, 0, 0]) })
          const log = listen({ entity: ball })
          run(6)
          expectNear(velocity(ball), [-restitution * speed, 0, 0], Math.max(0.1 * restitution * speed, 0.1))
          expect([log.of('added').length, log.strikes().length]).toEqual([1, 1])
          expectNear(log.events[0].impulse / (2 * speed * (1 + restitution)), 1, 0.05)
          removeEntity(world, ball)
        }
      }
    })

    test.each([sphere(0.1), box(0.1)])('a grazing $type slides on, and loses no travel', async (shape) => {
      const { spawn, run, position, velocity } = await createContext(backend, options)
      spawn({ shape: FLOOR_MESH, collider: { friction: 0 } })
      const shots = PHASES.map((phase, lane) =>
        spawn({ shape, position: [-100, 0.2 + phase, 3 * lane], body: fast([200, -54, 0]) }),
      )
      run(60)
      for (const [lane, shot] of shots.entries())
        expectNear([...position(shot), velocity(shot)[0]], [100, 0.1, 3 * lane, 200], 0.05)
    })

    test.each([
      ['head-on', [-1, 0, 0], [-300, 0, 0]],
      ['at right angles', [0, 1, 0], [0, 300, 0]],
    ])('two fast bodies that meet %s within a tick collide', async (_, heading, exchanged) => {
      const { spawn, run, listen, velocity } = await createContext(backend, { ...NO_GRAVITY, ...options })
      const collider = { restitution: 1, friction: 0 }
      const pairs = PHASES.map((phase, lane) => {
        const lead = 0.3 + 5 * phase
        return [[1, 0, 0], heading].map((way) =>
          spawn({
            shape: sphere(0.05),
            collider,
            position: [-way[0] * lead, -way[1] * lead, lane],
            body: fast(way.map((x) => 300 * x)),
          }),
        )
      })
      const log = listen()
      run(4)
      expect(log.strikes().length).toBe(PHASES.length)
      for (const [first, second] of pairs)
        expectNear([...velocity(first), ...velocity(second)], [...exchanged, 300, 0, 0], 15)
    })

    test('a fast body that crosses a thin sensor gives added, then removed, and filters are obeyed', async () => {
      const { spawn, run, listen, velocity } = await createContext(backend, { ...NO_GRAVITY, ...options })
      const gate = spawn({ ...WALL, collider: { sensor: true } })
      spawn({ ...WALL, position: [1, 0, 0], collider: { sensor: true, ignores: ['shot'] } })
      spawn({ ...WALL, position: [2, 0, 0], collider: { collidesWith: ['default'] } })
      const shots = PHASES.map((phase, lane) =>
        spawn({
          shape: sphere(0.025),
          position: [-0.1 - 8 * phase, 0, lane],
          collider: { layer: 'shot' },
          body: fast([480, 0, 0]),
        }),
      )
      const logs = shots.map((entity) => listen({ entity }))
      run(5)
      for (const [lane, log] of logs.entries()) {
        expect(log.events).toMatchObject([
          { type: 'added', other: gate },
          { type: 'removed', other: gate },
        ])
        expectNear([...log.events[0].point, ...velocity(shots[lane])], [-0.01, 0, lane, 480, 0, 0], 0.002)
      }
    })

    test('a sensor behind a wall hears nothing of a shot that the wall stops', async () => {
      const { spawn, run, listen } = await createContext(backend, { ...NO_GRAVITY, ...options })
      spawn(WALL)
      const logs = [-1, 1].map((x) =>
        listen({ entity: spawn({ ...WALL, position: [x, 0, 0], collider: { sensor: true } }) }),
      )
      spawn({ shape: sphere(0.05), position: [-2, 0, 0], collider: { restitution: 1 }, body: fast([480, 0, 0]) })
      run(4)
      expect(logs.map((log) => log.story())).toEqual(['added removed', ''])
    })

    test.each(['30 fps', '60 fps', '144 fps', 'uneven'])(
      'a sensor blade swung in 0.1 s at %s reports every post',
      async (rate) => {
        const { physics, spawn, listen, Transform } = await createContext(backend, options)
        const hilt = spawn({ body: { motion: 'kinematic', ...body } })
        spawn({ parent: hilt, shape: box(0.5, 50, 0.005), position: [0.6, 49.5, 0], collider: { sensor: true } })
        for (let post = 0; post < 100; post++) {
          const angle = 0.1 + (2.9 * post) / 99
          spawn({
            shape: { type: 'cylinder', radius: 0.05, halfHeight: 0.4 },
            position: [Math.cos(angle), post, -Math.sin(angle)],
          })
        }
        const log = listen()
        const nextFrame = FRAME_RATES[rate]()
        physics.update(0.03)
        for (let time = 0; time < 0.2; ) {
          const seconds = nextFrame()
          time += seconds
          const [, y, , w] = turn([0, 1, 0], Math.PI * Math.min(time / 0.1, 1))
          Transform.rotationY[hilt] = y
          Transform.rotationW[hilt] = w
          physics.update(seconds)
        }
        expect([log.of('added').length, log.of('removed').length]).toEqual([100, 100])
      },
    )

    test('a stack near the shooting stays standing', async () => {
      const { world, physics, spawn, ground, run, position } = await createContext(backend, options)
      ground()
      spawn({ ...WALL, position: [3, 0, 0] })
      const stack = [0, 1, 2, 3, 4].map((level) =>
        spawn({ shape: box(), position: [0, level + 0.5, 0], body: { canSleep: false } }),
      )
      run(60)
      const before = stack.flatMap(position)
      let shot = 0
      physics.onTick((_, tick) => {
        if (tick % 3 !== 0) return
        removeEntity(world, shot)
        shot = spawn({ shape: sphere(0.05), position: [0, 2, 2], body: fast([400, 0, 0]) })
      })
      run(180)
      expectNear(stack.flatMap(position), before, 0.02)
    })

    test('a shot wakes what it hits and passes its momentum on', async () => {
      const { spawn, run, velocity } = await createContext(backend, { ...NO_GRAVITY, ...options })
      const plate = spawn({ shape: box(0.01, 1, 1), body: { mass: 18 } })
      run(60)
      const shot = spawn({ shape: sphere(0.025), position: [-3, 0, 0], body: fast([400, 0, 0]) })
      run(3)
      expectNear([...velocity(plate), ...velocity(shot)], [40, 0, 0, 40, 0, 0], 0.5)
    })
  })

  test('a speed cap, a higher tick rate and substeps each stop a shot without ccd', async () => {
    for (const [options, body] of [
      [{}, { maxSpeed: 4 }],
      [{ tickRate: 600 }, {}],
      [{ substeps: 10 }, {}],
    ]) {
      const { physics, spawn, position } = await createContext(backend, { ...NO_GRAVITY, ...options })
      spawn(WALL)
      const shots = PHASES.map((phase, lane) =>
        spawn({
          shape: sphere(0.1),
          position: [-0.2 - phase, 0, lane],
          body: { ccd: false, linearVelocity: [40, 0, 0], ...body },
        }),
      )
      for (let frame = 0; frame < 60; frame++) physics.update(1 / 60)
      for (const shot of shots) expect(position(shot)[0]).toBeLessThan(-0.1)
    }
  })
})

onEachBackend('slicing', (backend) => {
  async function slicesFor(target, speed: number, slicing: unknown = { maxSlices: 64 }) {
    const { physics, spawn, run } = await createContext(backend, { ...NO_GRAVITY, slicing })
    spawn(target)
    spawn({ shape: sphere(0.2), position: [0, 0.5, 0], body: { linearVelocity: [0, -speed, 0] } })
    run(1)
    return getStats(physics).slices
  }

  test('cuts a tick only if a sweep hits, by speed and thinness, and more for a mesh', async () => {
    const slab = { shape: box(9, 0.01, 9) }
    expect([
      await slicesFor(slab, 3),
      await slicesFor({ ...slab, position: [0, -9, 0] }, 57),
      await slicesFor({ ...slab, collider: { sensor: true } }, 57),
      await slicesFor({ ...slab, collider: { collidesWith: [] } }, 57),
      await slicesFor(slab, 57, false),
      await slicesFor(slab, 57),
      await slicesFor({ shape: FLOOR_MESH }, 56),
      await slicesFor(slab, 490),
      await slicesFor(slab, 490, true),
    ]).toEqual([1, 1, 1, 1, 1, 10, 19, 64, 16])
  })

  test('a box that slides fast on a floor needs no slices', async () => {
    const { physics, spawn, ground, run } = await createContext(backend, { slicing: true })
    ground()
    spawn({ shape: box(0.1), position: [0, 0.1, 0], body: { linearVelocity: [40, 0, 0] } })
    run(5)
    expect(getStats(physics).slices).toBe(1)
  })

  test('forces last through all slices, callbacks come once, and an overlap parts no faster', async () => {
    const outcomes = []
    for (const isSliced of [false, true]) {
      const { world, physics, spawn, run, listen, velocity, position } = await createContext(backend, {
        ...NO_GRAVITY,
        slicing: true,
      })
      spawn({ ...WALL, position: [20, 0, 0] })
      spawn({ shape: box() })
      const sunk = spawn({ shape: box(), position: [0, 0.97, 0], body: {} })
      const pushed = spawn({ shape: sphere(), position: [0, 0, 9], body: { mass: 1 } })
      const log = listen({ entity: sunk })
      const parting = []
      for (let tick = 0; tick < 3; tick++) {
        const shot = isSliced
          ? spawn({ shape: sphere(0.05), position: [19, 0, 0], body: { linearVelocity: [400, 0, 0] } })
          : 0
        const [, before] = position(sunk)
        addForce(physics, pushed, [0, 0, 60])
        run(1)
        expect(getStats(physics).slices).toBe(isSliced ? 16 : 1)
        parting.push(position(sunk)[1] - before)
        expectNear(velocity(sunk), [0, 0, 0], 0.01)
        removeEntity(world, shot)
      }
      expectNear(velocity(pushed), [0, 0, 3], 1e-4)
      expect(log.events.map((event) => event.type)).toEqual(['added', 'persisted', 'persisted'])
      outcomes.push(Math.max(...parting))
    }
    expect(outcomes[0]).toBeGreaterThan(0.001)
    expect(outcomes[1]).toBeLessThanOrEqual(outcomes[0])
  })
})
