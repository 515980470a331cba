import { createFluidSample, getFluidAt, getWindAt, installProjectiles, isSleeping, teleport } from '@bitphys/core'
import { addComponent, addEntity, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, capsule, cylinder, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { createFieldContext, shareOf } from './field-context.js'

const CORK = { shape: box(0.3, 0.1, 0.3), collider: { density: 250 }, body: {} }
const UPRIGHT = { lockRotation: [true, true, true] } as const

onEachBackend('fluids', (backend) => {
  test.for(shareOf(backend, [0.005, 2]))('carry what floats along at their flow of %f m/s', async (speed) => {
    const { physics, Fluid, volume, spawn, wait, velocity } = await createFieldContext(backend)
    const rotation = turn([0, 1, 0], Math.PI / 2)
    volume(Fluid.with({ flow: [speed, 0, 0] }), { shape: box(100), position: [0, -100, 0], rotation })
    const cork = spawn(CORK)
    wait(15)
    expectNear(velocity(cork), [0, 0, -speed], 0.01 * speed)
    expect(isSleeping(physics, cork)).toBe(false)
  })

  test('wake what floats when they change, move or go, and at no other time', async () => {
    const { world, physics, Collider, Fluid, Rigidbody, sea, spawn, wait, position } = await createFieldContext(backend)
    const water = sea()
    const cork = spawn(CORK)
    const ashore = spawn({ ...CORK, position: [0, 20, 0], body: { gravityScale: 0 } })
    function expectRestAt(height: number) {
      wait(0.1)
      expect(isSleeping(physics, ashore) || physics.ticks < 30).toBe(true)
      wait(5)
      expectNear(position(cork)[1], height, 0.002)
      expect(isSleeping(physics, cork)).toBe(true)
    }
    expectRestAt(0.05)
    addComponent(world, water, Fluid.with({ density: 500 }))
    expectRestAt(0)
    teleport(physics, water, { position: [0, -51, 0] })
    expectRestAt(-1)
    addComponent(world, water, Rigidbody.with({ motion: 'kinematic', linearVelocity: [0, 0.02, 0] }))
    wait(5)
    Rigidbody.linearVelocityY[water] = 0
    expectRestAt(-0.9)

    for (const takeAway of [
      (entity: number) => addComponent(world, entity, Collider.with({ enabled: false })),
      (entity: number) => addComponent(world, entity, Collider.with({ collidesWith: [] })),
      (entity: number) => removeComponent(world, entity, Fluid),
      (entity: number) => removeEntity(world, entity),
    ]) {
      const flood = sea()
      expectRestAt(0.05)
      takeAway(flood)
      expectRestAt(-0.9)
    }
  })

  test('do not dip a sleeper that something touches', async () => {
    const { sea, spawn, run, wait, position } = await createFieldContext(backend)
    sea()
    const cork = spawn(CORK)
    wait(3)
    spawn({ shape: sphere(0.01), position: [-0.4, 0.05, 0], body: { gravityScale: 0, linearVelocity: [1, 0, 0] } })
    for (let tick = 0; tick < 30; tick++) {
      run(1)
      expectNear(position(cork)[1], 0.05, 0.001)
    }
  })

  test('lift a cork on their waves, leave a ship level, and wake what a crest reaches', async () => {
    const { world, physics, Fluid, sea, spawn, run, wait, position } = await createFieldContext(backend)
    const water = sea()
    const cork = spawn({ ...CORK, position: [0, 0, 30] })
    const ship = spawn({ shape: box(12, 1, 3), collider: { density: 500 }, body: {} })
    spawn({ shape: box(2, 0.1, 5), position: [0, 0, -30] })
    const stranded = spawn({ ...CORK, position: [0, 0.2, -27] })
    const stone = spawn({ shape: box(0.2), position: [0, -4, 10], body: { gravityScale: 0 } })
    wait(2)
    expect(isSleeping(physics, stranded)).toBe(true)
    addComponent(world, water, Fluid.with({ waves: [{ height: 0.5, length: 24 }] }))
    wait(4)
    const sample = createFluidSample()
    let highest = 0
    for (let tick = 0; tick < 240; tick++) {
      run(1)
      const [x, y, z] = position(cork)
      const surface = 0.25 * Math.sin((Math.PI * x) / 12 - Math.sqrt((9.81 * Math.PI) / 12) * Fluid.time[water])
      expect(getFluidAt(physics, [x, -1, z], sample)).toBe(true)
      expectNear(sample.depth, 1 + surface, 1e-6)
      expectNear(y, surface + 0.05, 0.01)
      expectNear(position(ship)[1], 0, 0.03)
      highest = Math.max(highest, position(stranded)[1])
    }
    expect(highest).toBeGreaterThan(0.27)
    expect(isSleeping(physics, stone)).toBe(true)
  })

  test('follow a height function, and wake what it rises to', async () => {
    const { sea, spawn, wait, position, rotation } = await createFieldContext(backend)
    sea({ height: (_x, z, time) => 0.02 * time - 0.2 + (z > 10 ? 0.2 * (z - 20) : 0) })
    spawn({ shape: box(2, 0.1, 2), position: [0, -0.1, 0] })
    const stranded = spawn({ ...CORK, position: [0, 0.1, 0] })
    const sloping = spawn({ ...CORK, position: [0, 0, 20] })
    wait(20)
    expectNear(position(stranded)[1], 0.25, 0.002)
    // Its weight lies 7.5 cm above its buoyancy and 60 cm below its metacentre, which leans it further.
    expectNear(rotation(sloping)[0], -Math.sin(Math.atan(0.2 / (1 - 0.075 / 0.6)) / 2), 0.003)
  })

  test('say what is at a point, by layer', async () => {
    const { physics, Fluid, Wind, volume, spawn } = await createFieldContext(backend)
    const sample = createFluidSample()
    expect(getFluidAt(physics, [0, 0, 0], sample)).toBe(false)
    const pool = { shape: box(2, 1, 2), position: [0, -1, 0], collider: { ignores: ['ghost'] } }
    const entity = volume(Fluid.with({ density: 800, drag: 2, flow: [1, 0, 0] }), pool)
    volume(Wind.with({ velocity: [0, 0, 3] }), { shape: sphere(10) })
    const ghost = spawn({ shape: box(), collider: { layer: 'ghost' }, body: {} })
    expect(getFluidAt(physics, [1, -0.5, 1], sample)).toBe(true)
    expect(sample).toMatchObject({ entity, depth: 0.5, density: 800, drag: 2, flow: [1, 0, 0] })
    expectNear(sample.up, [0, 1, 0], 0)
    expect([getFluidAt(physics, [3, -1, 0], sample), getFluidAt(physics, [0, -1, 0], sample, ghost)]).toEqual([
      false,
      false,
    ])
    const winds = [1, -1, 11].map((y) => getWindAt(physics, [0, y, 0])[2])
    expect(winds).toEqual([3, 0, 0])
  })

  test('slow a projectile that has a radius', async () => {
    const { world, physics, Transform, Fluid, volume, run } = await createFieldContext(backend, NO_GRAVITY)
    volume(Fluid.with())
    const { Projectile } = installProjectiles(physics)
    const [ray, ball] = [0, 0.005].map((radius) =>
      addEntity(world, Transform, Projectile.with({ velocity: [100, 0, 0], radius, mass: 0.01 })),
    )
    run(6)
    expect(Projectile.velocityX[ray]).toBe(100)
    expectNear(Projectile.velocityX[ball], 100 / (1 + (500 * Math.PI * 0.005 ** 2 * 100 * 0.1) / 0.01), 1e-4)
  })
})

onEachBackend('wind', (backend) => {
  test('pushes by the area that a body shows', async () => {
    const { Wind, volume, spawn, run, velocity } = await createFieldContext(backend, NO_GRAVITY)
    volume(Wind.with({ velocity: [20, 0, 0] }))
    const row = [0, 1, 2].map((x) => ({ shape: box(0.5), position: [x, 0, 0] }))
    const cases = [
      [{ shape: box(0.01, 1, 0.5) }, 2],
      [{ shape: box(1, 0.01, 0.5) }, 0.02],
      [{ shape: box(0.5), rotation: turn([0, 1, 0], Math.PI / 4) }, Math.SQRT2],
      [{ shape: sphere(0.5) }, Math.PI / 4],
      [{ shape: cylinder(0.5, 1) }, 2],
      [{ shape: capsule(0.5, 1) }, 2 + Math.PI / 4],
      [{ shape: { type: 'compound', children: row } }, 1],
      [{ shape: { type: 'compound', children: row }, rotation: turn([0, 0, 1], Math.PI / 2) }, 3],
    ] as const
    const things = cases.map(([spawned], z) => spawn({ ...spawned, position: [0, 0, 5 * z], body: { mass: 1000 } }))
    run(6)
    for (const [at, [, area]] of cases.entries()) {
      expectNear(velocity(things[at])[0] / ((0.5 * 1.225 * area * 400 * 0.1) / 1000), 1, 0.03)
    }
  })

  test.for(shareOf(backend, [30, 240]))(
    'carries a feather, and gives a falling ball its terminal speed, at %i ticks a second',
    async (tickRate) => {
      const { Wind, volume, spawn, wait, velocity } = await createFieldContext(backend, { tickRate })
      volume(Wind.with({ velocity: [0, 0, 15], drag: 0.5 }))
      const feather = spawn({ shape: box(0.05, 0.001, 0.02), body: { mass: 1e-5, gravityScale: 0 } })
      const ball = spawn({ shape: sphere(0.3), position: [5, 0, 0], body: { mass: 0.1 } })
      wait(3)
      expectNear(velocity(feather), [0, 0, 15], 0.2)
      expectNear(velocity(ball), [0, -Math.sqrt((2 * 0.1 * 9.81) / (1.225 * 0.5 * Math.PI * 0.09)), 15], 0.03)
    },
  )

  test('lets what friction holds sleep, and moves it once it is strong enough', async () => {
    const { world, physics, Wind, volume, ground, spawn, wait, velocity } = await createFieldContext(backend)
    ground()
    const air = volume(Wind.with({ velocity: [10, 0, 0] }))
    const crate = spawn({ shape: box(0.5, 0.2, 0.5), position: [0, 0.2, 0], body: { mass: 10 } })
    wait(1)
    expect(isSleeping(physics, crate)).toBe(true)
    addComponent(world, air, Wind.with({ velocity: [20, 0, 0] }))
    wait(8)
    expectNear(velocity(crate)[0], 20 - Math.sqrt((0.5 * 98.1) / (0.5 * 1.225 * 0.4)), 0.1)
  })

  test('blows only on what is above the water', async () => {
    const { Wind, volume, sea, spawn, run, velocity } = await createFieldContext(backend)
    sea({ drag: 0 })
    volume(Wind.with({ velocity: [20, 0, 0] }))
    const float = spawn({ shape: box(0.5), position: [0, -0.25, 0], collider: { density: 750 }, body: UPRIGHT })
    run(6)
    expectNear(velocity(float)[0], (0.5 * 1.225 * 0.25 * 400 * 0.1) / 750, 1e-4)
  })
})
