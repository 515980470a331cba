import { addImpulse, getContacts, getGround, isGrounded, isSleeping, teleport } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, capsule, createContext, expectNear, onEachBackend, sphere, turn } from '../context.js'

onEachBackend('ground', (backend) => {
  test('is found on a floor, in sleep and while rolling fast, and lost with a jump or a teleport', async () => {
    const { spawn, ground, run, physics } = await createContext(backend)
    const floor = ground({ layer: 'level' })
    const upright = { mass: 80, lockRotation: [true, true, true] } as const
    const [player, other] = [0, 3].map((x) => spawn({ shape: capsule(), position: [x, 0.75, 0], body: upright }))
    const rolling = { linearVelocity: [20, 0, 0], angularVelocity: [0, 0, -40] }
    const ball = spawn({ shape: sphere(), position: [0, 0.5, 5], body: rolling })
    for (let tick = 0; tick < 90; tick++) {
      run(1)
      expect([isGrounded(physics, player), isGrounded(physics, ball)]).toEqual([true, true])
    }
    expect(isSleeping(physics, player)).toBe(true)
    expect(getGround(physics, player)).toMatchObject({ entity: floor, body: floor, velocity: [0, 0, 0] })
    expect(getContacts(physics, player)).toMatchObject([
      { self: player, other: floor, otherLayer: 'level', sensor: false },
    ])
    teleport(physics, other, { position: [3, 5, 0] })
    expect(isGrounded(physics, other)).toBe(false)
    addImpulse(physics, player, [0, 80, 0])
    run(1)
    expect(isGrounded(physics, player)).toBe(false)
    run(20)
    expect(isGrounded(physics, player)).toBe(true)
  })

  test('is a ramp up to maxSlope, and a moving platform with its velocity', async () => {
    const { spawn, run, physics } = await createContext(backend)
    const rotation = turn([0, 0, 1], 0.4)
    spawn({ shape: box(3, 0.5, 3), rotation })
    const crate = spawn({ shape: box(), rotation, position: [-Math.sin(0.4), Math.cos(0.4), 0], body: {} })
    const lift = spawn({
      shape: box(3, 0.5, 3),
      position: [0, 0, 10],
      body: { motion: 'kinematic', linearVelocity: [1, 2, 0] },
    })
    const rider = spawn({ shape: box(), position: [0, 1, 10], body: {} })
    run(30)
    expectNear(getGround(physics, crate)?.normal ?? [], [-Math.sin(0.4), Math.cos(0.4), 0], 0.01)
    expect([0.39, 0.41].map((maxSlope) => isGrounded(physics, crate, { maxSlope }))).toEqual([false, true])
    expect(getGround(physics, rider)?.entity).toBe(lift)
    expectNear(getGround(physics, rider)?.velocity ?? [], [1, 2, 0], 0.001)
    expect(() => isGrounded(physics, crate, { maxSlope: 50 })).toThrow(/isGrounded.maxSlope/)
    expect(() => getContacts(physics, spawn())).toThrow(/needs an entity with/)
  })

  test('is no wall, ceiling or sensor', async () => {
    const { spawn, run, physics } = await createContext(backend)
    const others = [
      spawn({ shape: box(), position: [1, 0, 0] }),
      spawn({ shape: box(), position: [0, 1, 0] }),
      spawn({ shape: box(), position: [0, -0.9, 0], collider: { sensor: true } }),
    ]
    const balloon = spawn({ shape: sphere(), body: { gravityScale: -1, linearVelocity: [0.2, 0, 0] } })
    run(5)
    const contacts = getContacts(physics, balloon)
    expect(contacts.map((contact) => contact.other)).toEqual(others)
    expectNear(
      contacts.flatMap((contact) => contact.normal),
      [-1, 0, 0, 0, -1, 0, 0, 1, 0],
      0.05,
    )
    expect(isGrounded(physics, balloon)).toBe(false)
    expect(isGrounded(physics, balloon, { up: [0, -1, 0] })).toBe(true)
  })

  test('is found where floor and wall are one mesh, also in sleep', async () => {
    const { spawn, run, physics } = await createContext(backend)
    const vertices = [-5, 0, -5, 0.5, 0, -5, 0.5, 0, 5, -5, 0, 5, 0.5, 5, -5, 0.5, 5, 5]
    spawn({ shape: { type: 'mesh', vertices, indices: [0, 2, 1, 0, 3, 2, 1, 2, 5, 1, 5, 4] } })
    const crate = spawn({ shape: box(), position: [-0.01, 0.5, 0], body: {} })
    physics.configure({ gravity: [9, -6, 0] })
    run(120)
    expect(isSleeping(physics, crate)).toBe(true)
    expect(getContacts(physics, crate)).toHaveLength(2)
    expectNear(getGround(physics, crate, { up: [0, 1, 0] })?.normal ?? [], [0, 1, 0], 0.01)
  })
})
