import {
  type DamageEvent,
  explode,
  installImpactDamage,
  instantiate,
  type PhysicsError,
  takeImpulses,
} from '@bitphys/core'
import { addComponent, addComponents, getComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../../context.js'
import { createArena } from './damage-arena.js'

const SENSOR = { sensor: true }

onEachBackend('health', (backend) => {
  test('starts full, dies once, and can die again after it is raised', async () => {
    const { victim, run, Health, applyDamage, damages, deaths, physics } = await createArena(backend)
    const crate = victim({ position: [1, 2, 3] }, {}, 30)
    expect(installImpactDamage(physics).Health).toBe(Health)
    expect(Health.current[crate]).toBe(30)
    expect(applyDamage(crate, 20)).toBe(20)
    applyDamage(crate, 20, { source: crate, normal: [0, 2, 0], impulse: 7 })
    expect(applyDamage(crate, 20)).toBe(0)
    run(2)
    expect(damages).toHaveLength(2)
    expect(deaths).toMatchObject([
      { entity: crate, source: crate, amount: 20, point: [1, 2, 3], normal: [0, 1, 0], impulse: 7 },
    ])
    expect(Health.current[crate]).toBe(0)
    Health.current[crate] = 5
    applyDamage(crate, 5)
    expect(deaths).toHaveLength(2)
    Health.current[crate] = 5
    run(1)
    Health.current[crate] = -1
    run(2)
    expect(deaths).toHaveLength(3)
  })

  test('beforeDamage changes or cancels it, and a callback that fails stops nothing', async () => {
    const errors: PhysicsError[] = []
    const arena = await createArena(backend, { onError: (error) => errors.push(error) })
    const crate = arena.victim({}, {}, 100)
    const halve = (event: DamageEvent) => {
      event.amount /= 2
    }
    const filters = [() => 3, () => false, halve, () => Number.NaN, () => JSON.parse('{')]
    const done = filters.map((filter) => {
      const stop = arena.beforeDamage(filter)
      const amount = arena.applyDamage(crate, 10)
      stop()
      return amount
    })
    expect(done).toEqual([3, 0, 5, 10, 10])
    arena.Health.current[crate] = Number.NaN
    arena.run(1)
    expect(arena.Health.current[crate]).toBe(72)
    expect(errors.map((error) => error.field ?? error.code)).toEqual([
      'beforeDamage: amount',
      'callback-failed',
      'Health.current',
    ])
  })

  test('refuses bad input at once', async () => {
    const { spawn, victim, Health, ImpactDamage, Hitbox, DamageScale, applyDamage, physics } =
      await createArena(backend)
    expect(() => Health.with({ max: 0 })).toThrow(/Health.max/)
    expect(() => ImpactDamage.with({ minImpulse: -1 })).toThrow(/ImpactDamage.minImpulse/)
    expect(() => ImpactDamage.with({ layers: { rock: { minSpeed: -1 } } })).toThrow(/ImpactDamage.layers.rock.minSpeed/)
    expect(() => Hitbox.with({ damage: -1 })).toThrow(/Hitbox.damage/)
    expect(() => DamageScale.with({ taken: Number.NaN })).toThrow(/DamageScale.taken/)
    expect(() => applyDamage(victim({}), -1)).toThrow(/amount/)
    expect(() => applyDamage(spawn(), 1)).toThrow(/needs a Health/)
    expect(() => applyDamage(999, 1)).toThrow(/entity that exists/)
    expect(() => explode(physics, { center: [0, 0, 0], radius: 0, impulse: 1 })).toThrow(/explode.radius/)
  })

  test('is copied with its rules, and a recycled id inherits nothing', async () => {
    const { victim, spawn, run, world, physics, Health, ImpactDamage, applyDamage, deaths } = await createArena(backend)
    const crate = victim({}, { minSpeed: 2, layers: { rock: { minImpulse: 1 } } }, 50)
    applyDamage(crate, 20)
    const copy = instantiate(physics, crate)
    expect(getComponent(world, copy, Health)).toEqual({ max: 50, current: 30 })
    expect(getComponent(world, copy, ImpactDamage)).toEqual(getComponent(world, crate, ImpactDamage))
    applyDamage(crate, 30)
    instantiate(physics, crate)
    removeEntity(world, crate)
    expect(spawn()).toBe(crate)
    addComponent(world, crate, Health)
    run(1)
    expect([Health.current[crate], deaths.length]).toEqual([100, 1])
  })

  test('layers, minSpeed and scales change what a blow does', async () => {
    const { victim, spawn, run, world, DamageScale, amountsOf } = await createArena(backend, NO_GRAVITY)
    const rule = { minImpulse: 10, minSpeed: 2, layers: { feather: { damagePerImpulse: 0 }, rock: { minImpulse: 0 } } }
    const shots = [{}, { layer: 'feather' }, { layer: 'rock' }, { speed: 1 }, { taken: 3 }, { dealt: 2 }]
    const walls = shots.map(({ layer, speed = 5, taken, dealt }, lane) => {
      const wall = victim({ shape: box(), position: [1.2, 0, lane * 3] }, rule)
      const body = { mass: 50 / speed, linearVelocity: [speed, 0, 0] }
      const ball = spawn({ shape: sphere(), position: [0, 0, lane * 3], collider: { layer }, body })
      addComponent(world, wall, DamageScale.with({ taken }))
      addComponent(world, ball, DamageScale.with({ dealt }))
      return wall
    })
    run(30)
    expect(walls.map((wall) => amountsOf(wall).map(Math.round))).toEqual([[40], [], [50], [], [120], [80]])
  })

  test('bodies below one Health share it, and never hurt each other', async () => {
    const { victim, spawn, run, damages } = await createArena(backend, NO_GRAVITY)
    const owner = victim({})
    const arm = spawn({ parent: owner, shape: sphere(), body: { mass: 1, linearVelocity: [4, 0, 0] } })
    const leg = spawn({ parent: owner, shape: sphere(), position: [1.5, 0, 0], body: { mass: 1 } })
    const wall = spawn({ shape: box(), position: [4, 0, 0] })
    run(90)
    expect(damages).toMatchObject([{ entity: owner, collider: leg, source: wall }])
    expect(damages[0].collider).not.toBe(arm)
  })

  test('a callback may dispose the physics with blows still to be told', async () => {
    const { victim, spawn, physics, onDamage, damages } = await createArena(backend, NO_GRAVITY)
    victim({ shape: box(), position: [1.05, 0, 0] })
    victim({ shape: sphere(), body: { mass: 2, linearVelocity: [5, 0, 0] } })
    spawn({ shape: sphere(), position: [0, 5, 0], body: {} })
    onDamage(() => physics.dispose())
    physics.update(0.1)
    expect(damages).toHaveLength(1)
  })

  test('a hitter that is removed as it lands still does its damage', async () => {
    const { victim, run, world, onDeath, amountsOf } = await createArena(backend, NO_GRAVITY)
    const wall = victim({ shape: box(), position: [2, 0, 0] })
    victim({ shape: sphere(), body: { mass: 2, linearVelocity: [5, 0, 0] } }, {}, 1)
    onDeath(({ entity }) => removeEntity(world, entity))
    run(30)
    expectNear(amountsOf(wall), 10, 0.01)
  })
})

onEachBackend('a hitbox', (backend) => {
  test('strikes and pushes each body once for each enabling, and spares its owner', async () => {
    const arena = await createArena(backend, NO_GRAVITY)
    const { victim, spawn, run, world, Hitbox, DamageScale, Collider, Transform, amountsOf, velocity } = arena
    const owner = victim({ body: { motion: 'kinematic' } })
    spawn({ parent: owner, shape: sphere(0.2), position: [0, -1, 0], body: { mass: 1 } })
    const fist = spawn({ parent: owner, shape: sphere(2), collider: { ...SENSOR, enabled: false } })
    addComponent(world, fist, Hitbox.with({ damage: 7, impulse: 20 }))
    const enemy = victim({ position: [1, 0, 0], body: { mass: 1000 } }, { minImpulse: 1000 })
    const [, head] = [-0.3, 0.3].map((z) => spawn({ parent: enemy, shape: sphere(0.2), position: [0, 0, z] }))
    addComponent(world, head, DamageScale.with({ taken: 2 }))
    const watcher = victim({ position: [0, 5, 0] })
    spawn({ parent: watcher, shape: sphere(4), collider: SENSOR })

    Collider.enabled[fist] = 1
    run(5)
    Transform.positionY[fist] = -50
    run(2)
    Transform.positionY[fist] = 0
    run(2)
    expect(amountsOf(enemy)).toEqual([14])
    expectNear(velocity(enemy), [0.02, 0, 0], 1e-4)
    Collider.enabled[fist] = 0
    run(1)
    Collider.enabled[fist] = 1
    run(2)
    expect(amountsOf(enemy)).toEqual([14, 14])
    expect(arena.damages).toHaveLength(2)
    expect(arena.damages[0]).toMatchObject({
      cause: 'hitbox',
      collider: head,
      source: fist,
      sourceBody: owner,
      impulse: 20,
    })
  })

  test('hurts a health again on its next swing, though the body that it struck is gone', async () => {
    const { victim, spawn, run, world, Hitbox, Collider, amountsOf } = await createArena(backend, NO_GRAVITY)
    const enemy = victim({ position: [0, 9, 0], body: { motion: 'kinematic' } })
    const blade = spawn({ shape: sphere(1), collider: { ...SENSOR, enabled: false }, body: { motion: 'kinematic' } })
    addComponent(world, blade, Hitbox.with({ damage: 7 }))
    for (let swing = 0; swing < 2; swing++) {
      const limb = spawn({ parent: enemy, shape: sphere(0.2), position: [0, -9, 0], body: { mass: 1 } })
      Collider.enabled[blade] = 1
      run(2)
      removeEntity(world, limb)
      Collider.enabled[blade] = 0
      run(2)
    }
    expect(amountsOf(enemy)).toEqual([7, 7])
  })

  test('that swings through a body within one tick pushes it the way that it swings', async () => {
    const { victim, spawn, run, world, Hitbox, velocity, amountsOf } = await createArena(backend, NO_GRAVITY)
    const body = { motion: 'kinematic', linearVelocity: [0, 0, 200] } as const
    const blade = spawn({ shape: box(1, 1, 0.01), position: [0, 0, -2], collider: SENSOR, body })
    addComponents(world, blade, Hitbox.with({ damage: 1, impulse: 6 }))
    const ball = victim({ shape: sphere(0.2), body: { mass: 2 } })
    run(3)
    expect(amountsOf(ball)).toEqual([1])
    expectNear(velocity(ball), [0, 0, 3], 0.01)
  })
})

onEachBackend('explode', (backend) => {
  test('and a hitbox knock back a kinematic body that takes impulses', async () => {
    const { spawn, run, physics, world, Hitbox } = await createArena(backend)
    const body = { motion: 'kinematic' } as const
    const walker = spawn({ shape: sphere(), position: [1.5, 0, 0], body })
    const taken: number[] = []
    takeImpulses(physics, walker, (impulse) => taken.push(...impulse))
    explode(physics, { center: [0, 0, 0], radius: 2, impulse: 100 })
    const boot = spawn({ shape: sphere(2), collider: SENSOR, rotation: turn([0, 0, 1], Math.PI / 2), body })
    addComponent(world, boot, Hitbox.with({ impulse: 30, direction: [1, 0, 0] }))
    run(2)
    expectNear(taken, [50, 0, 0, 0, 30, 0], 0.001)
  })

  test('pushes each body once with falloff, with no layer installed', async () => {
    const { spawn, physics, velocity } = await createContext(backend)
    const [near, far, outside] = [1.5, 3.5, 4.6].map((x) =>
      spawn({ shape: sphere(), position: [x, 0, 0], body: { mass: 2 } }),
    )
    const twin = spawn({ position: [0, 2.5, 0], body: { mass: 2 } })
    for (const y of [0, 1]) spawn({ parent: twin, shape: sphere(), position: [0, y, 0] })
    const splinter = spawn({ shape: sphere(0.1), position: [0, 0, -1], body: { mass: 0.001 } })
    expect(explode(physics, { center: [0, 0, 0], radius: 4, impulse: 16, maxSpeed: 20 })).toEqual([
      near,
      far,
      twin,
      splinter,
    ])
    expectNear(
      [near, far, outside, twin, splinter].flatMap(velocity),
      [6, 0, 0, 2, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, -20],
      0.001,
    )
  })

  test('hurts by the rule or by its own damage, and a wall can block it', async () => {
    const { spawn, victim, ground, physics, amountsOf, velocity } = await createArena(backend)
    ground()
    const [open, hidden] = [-2.5, 2.5].map((x) =>
      victim({ shape: box(), position: [x, 0.5, 0], body: { mass: 10 } }, { minImpulse: 10 }),
    )
    spawn({ shape: box(0.1, 2, 2), position: [1, 2, 0] })
    const blast = { center: [0, 0, 0], radius: 4, impulse: 100 }
    explode(physics, { ...blast, blockedByWalls: true })
    expect(velocity(hidden)).toEqual([0, 0, 0])
    explode(physics, { ...blast, damage: 30 })
    expectNear([...amountsOf(open), ...amountsOf(hidden)], [40, 15, 15], 0.001)
  })
})
