import { addImpulse } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, createContext, cylinder, expectNear, NO_GRAVITY, onEachBackend, turn } from '../context.js'
import { gridMesh, resting } from '../shapes/surfaces.js'

type Locks = [boolean, boolean, boolean]

const ONLY_Y: Locks = [false, true, false]
const ALL_BUT_Y: Locks = [true, false, true]
const ALL: Locks = [true, true, true]
const NONE: Locks = [false, false, false]
/** Metres. */
const DEPTHS = [0, 0.003, 0.01, 0.05]
const ROUGH = { friction: 1 }

const FLOORS = {
  box: { shape: box(100, 0.5, 100), position: [0, -0.5, 0], collider: ROUGH },
  mesh: { shape: gridMesh(50, 4), collider: ROUGH },
}

onEachBackend('locked axes', (backend) => {
  for (const [kind, floor] of Object.entries(FLOORS)) {
    test.each(['first', 'last'])(
      `a body with Y locked slides on in a ${kind} floor that was made %s`,
      async (order) => {
        const { spawn, run, velocity, position } = await createContext(backend)
        if (order === 'first') spawn(floor)
        let lane = -40
        const sliders = Object.values(resting).flatMap((pose) =>
          DEPTHS.flatMap((depth) =>
            [NONE, ALL_BUT_Y, ALL].map((lockRotation) => {
              const body = { linearVelocity: [5, 0, 0], lockPosition: ONLY_Y, lockRotation }
              const start = [0, 0.5 - depth, 2.1 * lane++]
              return { start, entity: spawn({ ...pose, position: start, collider: ROUGH, body }) }
            }),
          ),
        )
        if (order === 'last') spawn(floor)
        run(60)
        for (const { entity, start } of sliders) {
          expectNear(velocity(entity), [5, 0, 0], 0.05)
          expectNear(position(entity), [5, start[1], start[2]], 0.05)
        }
      },
    )

    test.each(['first', 'last'])(`a turnstile keeps turning in a ${kind} floor that was made %s`, async (order) => {
      const { spawn, run, spin } = await createContext(backend)
      if (order === 'first') spawn(floor)
      let lane = -20
      const gates = [box(1), cylinder(1, 1)].flatMap((shape) =>
        DEPTHS.flatMap((depth) =>
          [NONE, ALL_BUT_Y].map((lockRotation) => {
            const body = { mass: 1, angularDamping: 0, angularVelocity: [0, 2.5, 0], lockPosition: ALL, lockRotation }
            return spawn({ shape, position: [0, 1 - depth, 4 * lane++], collider: ROUGH, body })
          }),
        ),
      )
      if (order === 'last') spawn(floor)
      run(60)
      for (const gate of gates) expectNear(spin(gate), [0, 2.5, 0], 0.025)
    })
  }

  test('a table with Y locked slides on with its legs in the floor, even after a knock', async () => {
    const { physics, spawn, ground, run, velocity } = await createContext(backend)
    ground(ROUGH)
    const body = { mass: 10, linearVelocity: [3, 0, 0], lockPosition: ONLY_Y }
    const table = spawn({ position: [0, 0.29, 0], body })
    for (const x of [-0.5, 0.5])
      for (const z of [-0.4, 0.4]) spawn({ parent: table, shape: box(0.05, 0.3, 0.05), position: [x, 0, z] })
    run(10)
    addImpulse(physics, table, [0, -2, 0], [1, 0.3, 0.4])
    run(10)
    const [speed] = velocity(table)
    expect(speed).toBeGreaterThan(2.7)
    run(60)
    expectNear(velocity(table)[0], speed, 0.03)
  })

  test('a body with Z locked falls freely past a backdrop that it overlaps', async () => {
    const { spawn, run, velocity } = await createContext(backend)
    spawn({ shape: box(50, 50, 0.5), position: [0, 0, -0.98], collider: ROUGH })
    const crate = spawn({
      shape: box(),
      body: { lockPosition: [false, false, true], lockRotation: [true, true, false] },
    })
    run(60)
    expectNear(velocity(crate), [0, -9.81, 0], 0.05)
  })

  test('two bodies with Y locked slide over each other', async () => {
    const { spawn, run, velocity } = await createContext(backend)
    const lower = spawn({ shape: box(5, 0.5, 2), body: { lockPosition: ONLY_Y } })
    const upper = spawn({
      shape: box(),
      position: [-1, 0.99, 0],
      body: { lockPosition: ONLY_Y, linearVelocity: [2, 0, 0] },
    })
    run(60)
    expectNear([velocity(lower)[0], velocity(upper)[0]], [0, 2], 0.02)
  })

  test('a wall still stops a body with Y locked, and a load on it still grips', async () => {
    const { spawn, ground, run, position, velocity } = await createContext(backend)
    ground()
    spawn({ shape: box(0.5, 2, 2), position: [3, 2, 0] })
    const body = { mass: 10, lockPosition: ONLY_Y, lockRotation: ALL }
    const cart = spawn({ shape: box(1, 0.25, 1), position: [0, 0.24, 0], body: { ...body, linearVelocity: [2, 0, 0] } })
    const load = spawn({ shape: box(0.2, 0.1, 0.2), position: [0, 0.59, 0], body: { mass: 10 } })
    run(30)
    expectNear([velocity(cart)[0], velocity(load)[0]], [1, 1], 0.02)
    run(120)
    expectNear(position(cart)[0], 1.5, 0.01)
  })

  test('a flap on a fixed axle is still turned out of the floor', async () => {
    const { spawn, ground, run, rotation } = await createContext(backend, NO_GRAVITY)
    ground()
    const body = { lockPosition: ALL, lockRotation: [true, true, false] as Locks, canSleep: false }
    const flap = spawn({ shape: box(1, 0.02, 0.5), position: [0, 0.5, 0], rotation: turn([0, 0, 1], 0.55), body })
    run(60)
    const angle = 2 * Math.asin(rotation(flap)[2])
    expect(Math.sin(angle) + 0.02 * Math.cos(angle)).toBeLessThan(0.506)
  })
})
