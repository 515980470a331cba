import {
  blocksFrom,
  dropThrough,
  getOneWay,
  installProjectiles,
  isDroppingThrough,
  isSleeping,
  math,
  type PhysicsOptions,
  type Shape,
  teleport,
} from '@bitphys/core'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, capsule, createContext, expectNear, onEachBackend, sphere, turn } from '../context.js'
import { shareOf } from '../fields/field-context.js'

const UPWARD = { oneWay: [0, 1, 0] }
const UNDAMPED = { linearDamping: 0, angularDamping: 0 }
const SHEET: Shape = {
  type: 'mesh',
  vertices: new Float32Array([-20, 0, -20, -20, 0, 20, 20, 0, -20, 20, 0, 20]),
  indices: new Uint32Array([0, 1, 2, 2, 1, 3]),
}

onEachBackend('one-way colliders', (backend) => {
  /** With a platform whose top is at y = 0. */
  async function createPlatform(options?: Partial<PhysicsOptions>, isSheet = false) {
    const context = await createContext(backend, options)
    const slab = { shape: box(20, 0.1, 20), position: [0, -0.1, 0] }
    return { ...context, platform: context.spawn({ ...(isSheet ? { shape: SHEET } : slab), collider: UPWARD }) }
  }

  test.for(
    shareOf(backend, [
      [30, false],
      [60, true],
      [240, false],
    ] as const),
  )('let things up and catch them, at %i ticks a second (mesh: %s)', async ([tickRate, isSheet]) => {
    const { physics, spawn, run, position, listen } = await createPlatform({ tickRate }, isSheet)
    const heard = listen()
    const things = [0.02, 0.2, 0.8].flatMap((size, row) =>
      [box(size), sphere(size), capsule(size / 2, size / 2)].map((shape, column) => {
        const body = { ...UNDAMPED, linearVelocity: [0, 9, 0], lockRotation: [true, true, true] as const }
        return { size, entity: spawn({ shape, position: [3 * row, -1.5, 3 * column], body }) }
      }),
    )
    run(0.9 * tickRate)
    expect(heard.events).toEqual([])
    for (const { entity } of things) expectNear(position(entity)[1], 2.63 - 4.42 / tickRate, 0.01)
    run(2.1 * tickRate)
    for (const { entity, size } of things) {
      expectNear(position(entity)[1], size, 0.006)
      expect(isSleeping(physics, entity)).toBe(true)
    }
  })

  test.for(shareOf(backend, [30, 60, 240]))(
    'never pop what gets part of the way, at %i ticks a second',
    async (tickRate) => {
      const { spawn, run, position } = await createPlatform({ tickRate })
      // Each has a twin that jumps beside the platform.
      const twins = [-0.45, -0.3, -0.1, 0.1, 0.2, 0.235].flatMap((peak, row) =>
        [box(0.25), sphere(0.25)].map((shape, column) => {
          const body = { ...UNDAMPED, linearVelocity: [0, Math.sqrt(2 * 9.81 * (peak + 1)), 0] }
          return [0, 50].map((x) => spawn({ shape, position: [x + row, -1, column], body }))
        }),
      )
      for (let tick = 0; tick < tickRate; tick++) {
        run(1)
        for (const [inside, beside] of twins) expectNear(position(inside)[1], position(beside)[1], 1e-4)
      }
    },
  )

  test('let pass what comes from the side, or is put half way in', async () => {
    const { physics, spawn, run, position } = await createPlatform({ gravity: [0, 0, 0] })
    const sideways = spawn({ shape: box(0.2), position: [-21, 0, 0], body: { ...UNDAMPED, linearVelocity: [3, 0, 0] } })
    const spawned = spawn({ shape: box(0.2), position: [0, 0.15, 0], body: {} })
    const moved = spawn({ shape: box(0.2), position: [2, 0.2, 0], body: {} })
    run(5)
    teleport(physics, moved, { position: [2, 0.15, 0] })
    run(55)
    expectNear(position(sideways), [-18, 0, 0], 1e-3)
    for (const entity of [spawned, moved]) expectNear(position(entity)[1], 0.15, 1e-6)
  })

  test.for(shareOf(backend, [20, 100, 450]))(
    'let a ball at %i m/s up, and stop it after its bounce off a ceiling',
    async (speed) => {
      const { spawn, run, position, velocity } = await createPlatform({ gravity: [0, 0, 0] })
      spawn({ shape: box(20, 0.1, 20), position: [0, 0.7, 0], collider: { restitution: 0.8 } })
      const balls = [0.5, 0.71, 0.93, 1.6].map((depth, x) =>
        spawn({ shape: sphere(0.05), position: [x, -depth, 0], body: { ...UNDAMPED, linearVelocity: [0, speed, 0] } }),
      )
      run(30)
      for (const ball of balls) {
        expectNear(position(ball)[1], 0.05, 0.011)
        expectNear(velocity(ball)[1], 0, 0.01)
      }
    },
  )

  test('let a fast body that bounces while half way through go back', async () => {
    const { spawn, run, position, velocity } = await createPlatform({ gravity: [0, 0, 0] })
    spawn({ shape: box(20, 0.1, 20), position: [0, 0.45, 0], collider: { restitution: 0.8 } })
    const ball = spawn({ shape: sphere(0.2), position: [0, -1, 0], body: { ...UNDAMPED, linearVelocity: [0, 90, 0] } })
    run(5)
    expectNear(velocity(ball)[1], -72, 1)
    expect(position(ball)[1]).toBeLessThan(-3)
  })

  test.for([1, 30])('carry what slides at %i m/s from tile to tile', async (speed) => {
    const { spawn, run, position } = await createContext(backend)
    for (let x = 0; x < 34; x++) {
      spawn({ shape: box(0.5, 0.1, 3), position: [x, -0.1, 0], collider: { ...UPWARD, friction: 0 } })
    }
    const body = { ...UNDAMPED, linearVelocity: [speed, 0, 0] }
    const things = [box(0.05), box(0.4), sphere(0.05)].map((shape, z) =>
      spawn({ shape, position: [0, z === 1 ? 0.4 : 0.05, z - 1], body }),
    )
    run(60)
    for (const [z, thing] of things.entries()) expectNear(position(thing), [speed, z === 1 ? 0.4 : 0.05, z - 1], 0.02)
  })

  test('let a body of several colliders pass as a whole', async () => {
    const { spawn, run, position } = await createPlatform()
    const stool = spawn({ shape: box(0.3, 0.05, 0.3), position: [0, -1, 0], body: { linearVelocity: [0, 5.2, 0] } })
    spawn({ shape: box(0.05, 0.3, 0.05), position: [0, -0.35, 0], parent: stool })
    run(30)
    expect(position(stool)[1]).toBeGreaterThan(0.2)
    run(40)
    expect(position(stool)[1]).toBeLessThan(-1)
  })

  test('face any way, turn with their body, and leave sleepers alone', async () => {
    const { physics, spawn, run, position, platform } = await createPlatform()
    const sleeper = spawn({ shape: box(0.2), position: [5, 0.2, 0], body: {} })
    const rotation = turn([0, 0, 1], -Math.PI / 2)
    const gate = spawn({ shape: box(2, 0.05, 2), position: [0, 10, 0], rotation, collider: UPWARD })
    run(60)
    const floating = (x: number, z: number) =>
      spawn({ shape: sphere(0.2), position: [x, 10, z], body: { gravityScale: 0, linearVelocity: [-2 * x, 0, 0] } })
    const [stopped, passed] = [floating(1, 1), floating(-1, -1)]
    spawn({ shape: box(0.2), position: [0, -1, 0], body: { linearVelocity: [0, 6, 0] } })
    for (let tick = 0; tick < 60; tick++) {
      run(1)
      expect(isSleeping(physics, sleeper)).toBe(true)
    }
    expectNear(position(stopped)[0], 0.25, 0.006)
    expect(position(passed)[0]).toBeGreaterThan(0.8)

    const direction = math.vec3()
    expect([getOneWay(physics, sleeper), getOneWay(physics, gate, direction)]).toEqual([false, true])
    expectNear(direction, [1, 0, 0], 1e-6)
    expect([blocksFrom(physics, platform, [0, 1, 0]), blocksFrom(physics, platform, [1, 0, 0])]).toEqual([true, false])
    teleport(physics, platform, { rotation: turn([1, 0, 0], Math.PI) })
    run(30)
    expect(position(sleeper)[1]).toBeLessThan(-0.5)
  })

  test('lift what is above a moving one, and pass over what is below', async () => {
    const { ground, spawn, run, position, Rigidbody } = await createContext(backend)
    ground()
    const crate = spawn({ shape: box(0.25), position: [0, 0.25, 0], body: {} })
    const body = { motion: 'kinematic', linearVelocity: [0, -1, 0] } as const
    const lift = spawn({ shape: box(2, 0.05, 2), position: [0, 1.5, 0], collider: UPWARD, body })
    run(120)
    expectNear(position(crate), [0, 0.25, 0], 0.005)
    Rigidbody.linearVelocityY[lift] = 1
    run(120)
    expectNear(position(crate)[1], 1.8, 0.01)
  })

  test('drop a body to the next platform, and a jointed group together', async () => {
    const { world, physics, Joint, spawn, run, position } = await createPlatform()
    spawn({ shape: box(20, 0.1, 20), position: [0, -2.1, 0], collider: UPWARD })
    const [crate, other] = [0, 2].map((x) => spawn({ shape: box(0.4), position: [x, 0.4, 0], body: {} }))
    const group = spawn()
    const [a, b] = [5, 6].map((x) => spawn({ shape: box(0.3), position: [x, 0.3, 0], parent: group, body: {} }))
    addEntity(world, Joint.with({ type: 'point', a, b, anchor: [5.5, 0.3, 0] }))
    run(60)
    dropThrough(physics, crate)
    dropThrough(physics, group)
    expect([crate, other, b].map((entity) => isDroppingThrough(physics, entity))).toEqual([true, false, true])
    run(15)
    expect(isDroppingThrough(physics, crate)).toBe(false)
    run(75)
    expectNear(
      [crate, other, a, b].map((entity) => position(entity)[1]),
      [-1.6, 0.4, -1.7, -1.7],
      0.006,
    )
  })

  test('are solid all round again without the setting, and leave nothing to the next owner of an id', async () => {
    const { world, Collider, spawn, run, position, platform } = await createPlatform()
    const hovering = spawn({ shape: box(0.2), position: [0, 0.1, 0], body: { gravityScale: 0 } })
    const removed = spawn({ shape: box(0.2), position: [2, 0, 0], body: { gravityScale: 0 } })
    run(60)
    removeEntity(world, removed)
    const heir = spawn({ shape: box(0.2), position: [2, 1, 0], body: {} })
    run(60)
    expect(heir).toBe(removed)
    expectNear(position(heir)[1], 0.2, 0.006)
    addComponent(world, platform, Collider.with({ oneWay: null }))
    run(60)
    expectNear(position(hovering)[1], 0.2, 0.01)
  })

  test.for(shareOf(backend, [0, 0.05]))('stop a projectile of radius %f on the solid side only', async (radius) => {
    const { world, physics, Transform, spawn, run, platform } = await createPlatform({ gravity: [0, 0, 0] })
    const ceiling = spawn({ shape: box(20, 0.1, 20), position: [0, 0.5, 0] })
    const floor = spawn({ shape: box(20, 0.1, 20), position: [0, -3, 0] })
    const { Projectile } = installProjectiles(physics)
    const hits: number[] = []
    for (const [index, [y, speed]] of [
      [-1, 300],
      [-1, 4],
      [0.2, -300],
      [-0.1, -300],
    ].entries()) {
      const onHit = ({ entity }: { entity: number }) => hits.splice(index, 0, entity)
      addEntity(
        world,
        Transform.with({ position: [0, y, 0] }),
        Projectile.with({ velocity: [0, speed, 0], radius, onHit }),
      )
    }
    run(30)
    expect(hits).toEqual([ceiling, ceiling, platform, floor])
  })

  test('refuse what is impossible', async () => {
    const { physics, Collider, spawn, platform } = await createPlatform()
    expect(() => Collider.with({ oneWay: [0, 0, 0] })).toThrow('Collider.oneWay must be a direction')
    expect(() => dropThrough(physics, platform, -1)).toThrow('dropThrough: seconds')
    expect(() => dropThrough(physics, spawn())).toThrow('dropThrough needs an entity with a Rigidbody')
    expect(() => blocksFrom(physics, platform, [Number.NaN, 0, 0])).toThrow('blocksFrom: normal')
  })
})
