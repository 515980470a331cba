import {
  explode,
  getChildren,
  getStats,
  getWorldTransform,
  installProjectiles,
  instantiate,
  isSleeping,
  type PhysicsError,
  raycast,
  type Shape,
  shatter,
} from '@bitphys/core'
import { addComponent, addEntity, entityExists, getComponent, Prefab, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../../context.js'
import { createQuarry, DORMANT } from './destructibles-quarry.js'

const SENSOR = { sensor: true }
const CORNERS = [0, 0, 0, 0.4, 0, 0, 0, 0.4, 0, 0, 0, 0.4]
const HULL: Shape = { type: 'hull', points: CORNERS }
const MESH: Shape = { type: 'mesh', vertices: CORNERS, indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] }

onEachBackend('a destructible breaks', (backend) => {
  test('once, on a contact above minImpulse, and its pieces leave it', async () => {
    const { wall, spawn, run, breaks, physics, world, Collider } = await createQuarry(backend, NO_GRAVITY)
    const [strong, weak] = [0, 5].map((z) => wall({ position: [0, 0, z], settings: { minImpulse: 20 - 2 * z } }))
    const [, ball] = [0, 5].map((z) =>
      spawn({ shape: sphere(0.2), position: [-1, 0, z], body: { mass: 3, linearVelocity: [5, 0, 0] } }),
    )
    run(40)
    expect(breaks).toMatchObject([{ entity: weak.entity, pieces: weak.pieces, cause: 'blow', source: ball }])
    expect(
      [strong.entity, strong.pieces[0], weak.entity, weak.pieces[0]].map((entity) => Collider.enabled[entity]),
    ).toEqual([1, 0, 0, 1])
    expect(getChildren(physics, weak.entity)).toEqual([])
    expect(shatter(physics, weak.entity)).toEqual([])
    removeEntity(world, weak.entity)
    expect(weak.pieces.every((piece) => entityExists(world, piece))).toBe(true)
  })

  test('as a sensor, on the entry of anything solid on its layers, however slow', async () => {
    const { wall, spawn, run, breaks } = await createQuarry(backend, NO_GRAVITY)
    const intruders = [{ layer: 'player' }, { layer: 'rat' }, { layer: 'player', sensor: true }]
    const walls = intruders.map((collider, lane) => {
      const body = { motion: 'kinematic', linearVelocity: [0.2, 0, 0] } as const
      spawn({ shape: sphere(0.2), position: [-0.32, 0, lane * 5], collider, body })
      return wall({ position: [0, 0, lane * 5], collider: SENSOR, settings: { minImpulse: 1e6, brokenBy: ['player'] } })
    })
    run(30)
    expect(breaks).toMatchObject([{ entity: walls[0].entity, cause: 'entry' }])
  })

  test.each([false, true])('on a hitbox or a projectile that is strong enough (sensor: %s)', async (sensor) => {
    const { wall, spawn, run, breaks, world, physics, Hitbox, Transform, momentum } = await createQuarry(
      backend,
      NO_GRAVITY,
    )
    const walls = [0, 5, 10, 15].map((z) =>
      wall({ position: [0, 0, z], collider: { sensor }, settings: { minImpulse: 10 } }),
    )
    const { Projectile } = installProjectiles(physics)
    for (const [lane, impulse] of [9, 11].entries()) {
      const fist = spawn({
        shape: sphere(0.3),
        position: [-0.3, 0, lane * 5],
        collider: SENSOR,
        body: { motion: 'kinematic' },
      })
      addComponent(world, fist, Hitbox.with({ impulse }))
      const shot = Projectile.with({ mass: impulse / 100, velocity: [100, 0, 0] })
      addEntity(world, Transform.with({ position: [-3, 0, 10 + lane * 5] }), shot)
    }
    run(3)
    expect(breaks).toMatchObject([
      { entity: walls[1].entity, cause: 'hitbox' },
      { entity: walls[3].entity, cause: 'projectile' },
    ])
    for (const { pieces } of breaks) expectNear(momentum(pieces), [11, 0, 0], 0.01)
  })

  test('when its health runs out, and the last blow goes through', async () => {
    const quarry = await createQuarry(backend, NO_GRAVITY)
    const { wall, spawn, run, breaks, world, Health, ImpactDamage, applyDamage, velocity } = quarry
    const { entity } = wall({ settings: { minImpulse: null } })
    for (const setter of [Health.with({ max: 600 }), ImpactDamage.with()]) addComponent(world, entity, setter)
    applyDamage(entity, 200)
    expect(breaks).toEqual([])
    const ball = spawn({ shape: sphere(0.2), position: [-1, 0, 0], body: { mass: 100, linearVelocity: [5, 0, 0] } })
    run(20)
    expect(breaks).toHaveLength(1)
    expect(velocity(ball)[0]).toBeGreaterThan(4.5)
  })

  test('in a blast, by its falloff, and flies apart from one inside it', async () => {
    const { wall, physics, breaks, momentum, velocity } = await createQuarry(backend)
    const walls = [0, 2.1, 3.9].map((x) => wall({ position: [x, 0, 0], settings: { minImpulse: 10 } }))
    explode(physics, { center: [0, 0, 0], radius: 4, impulse: 90 })
    expect(breaks.map(({ entity }) => entity)).toEqual([walls[0].entity, walls[1].entity])
    expectNear(velocity(walls[0].pieces[7]), [0, 10, 0], 0.001)
    expectNear(momentum(walls[1].pieces), [45, 0, 0], 0.001)
  })
})

onEachBackend('pieces', (backend) => {
  test('start where they were drawn, under any scale, rotation and center', async () => {
    const { spawn, run, physics, world, Destructible, drawn } = await createQuarry(backend, NO_GRAVITY)
    const above = spawn({ position: [1, 2, 3], rotation: turn([0, 1, 0], 1), scale: [2, 2, 2] })
    const pose = { rotation: turn([0.6, 0, 0.8], 0.7), scale: [1, -2, 0.5] }
    const whole = spawn({ parent: above, ...pose, shape: box(), collider: { center: [1, 0, 0] } })
    const pieces = [sphere(0.1), HULL, MESH].map((shape, x) => {
      const collider = { ...DORMANT, center: [0, 0.1, 0] }
      return spawn({
        parent: whole,
        shape,
        position: [2 * x, 0.3, 0],
        rotation: turn([1, 0, 0], x),
        collider,
        body: {},
      })
    })
    addComponent(world, whole, Destructible)
    run(2)
    const poses = () =>
      pieces.flatMap((piece) => [...Object.values(getWorldTransform(physics, piece)).flat(), ...drawn(piece)])
    const before = poses()
    expect(shatter(physics, whole)).toEqual(pieces)
    run(2)
    expectNear(poses(), before, 1e-4)
    expect(getStats(physics).bodies).toBe(3)
  })

  test('of a moving whole are drawn on their way without a jump', async () => {
    const { wall, physics, drawn } = await createQuarry(backend, NO_GRAVITY)
    const { entity, pieces } = wall({ body: { mass: 9, linearVelocity: [12, 0, 0] } })
    physics.afterTick((_, tick) => tick === 3 && shatter(physics, entity))
    const path = Array.from({ length: 24 }, () => {
      physics.update(1 / 240)
      return drawn(pieces[0])[0]
    })
    for (let frame = 8; frame < path.length; frame++) expectNear(path[frame] - path[frame - 1], 0.05, 1e-4)
  })

  test("inherit the whole's motion, and a blow sends the nearest fastest", async () => {
    const { wall, physics, velocity, spin, momentum } = await createQuarry(backend, NO_GRAVITY)
    const spinning = wall({ body: { mass: 9, linearVelocity: [1, 0, 0], angularVelocity: [2, 0, 0] } })
    shatter(physics, spinning.entity)
    expectNear([...velocity(spinning.pieces[8]), ...spin(spinning.pieces[8])], [1, -1, 1, 2, 0, 0], 1e-5)

    const { entity, pieces } = wall({ position: [0, 5, 0] })
    shatter(physics, entity, { point: [-0.1, 5.5, 0.5], impulse: [18, 0, 0] })
    expectNear(momentum(pieces), [18, 0, 0], 1e-4)
    expect(velocity(pieces[8])[0]).toBeGreaterThan(4 * velocity(pieces[0])[0])
    expect(velocity(pieces[2])[1]).toBeLessThan(0)

    const bursting = wall({ position: [0, 10, 0], settings: { burst: 3 } })
    shatter(physics, bursting.entity)
    expectNear(velocity(bursting.pieces[7]), [0, 3, 0], 1e-5)
  })

  test.each([
    ['standing', 5, {}],
    ['standing', 150, {}],
    ['loose', 5, { body: { mass: 9 } }],
    ['sensor', 20, { collider: SENSOR }],
    ['overlapping', 12, { swell: 0.02 }],
  ])('let a heavy ball through a %s wall at %d m/s, slowed, and add no energy', async (_, speed, options) => {
    for (const phase of [0, 0.3, 0.6, 0.9]) {
      const { wall, spawn, run, velocity, energy, momentum, physics } = await createQuarry(backend, NO_GRAVITY)
      const { pieces } = wall(options)
      const position = [-0.5 - (phase * speed) / 60, 0.1, 0.2]
      const ball = spawn({
        shape: sphere(0.3),
        position,
        collider: { restitution: 0.5 },
        body: { mass: 50, linearVelocity: [speed, 0, 0] },
      })
      const start = energy([ball])
      for (let tick = 0; tick < 30; tick++) {
        run(1)
        expect(energy([ball, ...pieces])).toBeLessThanOrEqual(start * 1.0001)
      }
      expect(velocity(ball)[0] / speed).toBeGreaterThan(0.8)
      expect(velocity(ball)[0] / speed).toBeLessThan(0.97)
      expectNear(momentum([ball, ...pieces]), [50 * speed, 0, 0], 0.05 * speed)
      physics.dispose()
    }
  })

  test('of two panels that one ball breaks at once slow it twice, and it breaks the next wall too', async () => {
    const { wall, spawn, run, breaks, energy, momentum } = await createQuarry(backend, NO_GRAVITY)
    const walls = [
      [0, 0, -0.75],
      [0, 0, 0.75],
      [0.5, 0, 0],
    ].map((position) => wall({ position }))
    const ram = spawn({ shape: box(0.3), position: [-1, 0, 0], body: { mass: 100, linearVelocity: [20, 0, 0] } })
    const bodies = [ram, ...walls.flatMap(({ pieces }) => pieces)]
    while (breaks.length === 0) run(1)
    expect(breaks.length).toBeGreaterThanOrEqual(2)
    expectNear(momentum(bodies.slice(0, 19))[0], 2000, 1)
    run(10)
    expect(breaks).toHaveLength(3)
    expect(energy(bodies)).toBeLessThan(20_000)
  })

  test('that overlap each other or a bystander stay still, and collide once they have parted', async () => {
    const { wall, spawn, run, physics, position, world, Rigidbody, listen } = await createQuarry(backend, NO_GRAVITY)
    const { entity, pieces } = wall({ swell: 0.03, collider: SENSOR, settings: { brokenBy: [] } })
    const bodies = [...pieces, spawn({ shape: sphere(0.2), position: [0.1, -0.5, 0], body: {} })]
    const before = bodies.flatMap(position)
    shatter(physics, entity)
    run(20)
    expectNear(bodies.flatMap(position), before, 1e-5)
    const log = listen({ entity: pieces[7] })
    for (const y of [2, -2]) {
      addComponent(world, pieces[7], Rigidbody.with({ linearVelocity: [0, y, 0] }))
      run(20)
    }
    expect(log.strikes().length).toBeGreaterThan(0)
  })

  test('of a dropped whole land on what it hit, with less energy than it had', async () => {
    const { wall, spawn, ground, run, position, breaks, energy } = await createQuarry(backend)
    ground()
    spawn({ shape: box(20, 0.5, 20), position: [0, 0.5, 0], body: { mass: 5000 } })
    const { entity, pieces } = wall({ position: [0, 2.5, 0], body: { mass: 9 } })
    while (breaks.length === 0) run(1)
    expect(breaks[0].entity).toBe(entity)
    expect(energy(pieces)).toBeLessThan(9 * 9.81 * 0.75)
    run(90)
    for (const piece of pieces) expect(position(piece)[1]).toBeGreaterThan(1)
  })

  test('can be destructibles, which do not break each other as they part', async () => {
    const { wall, spawn, run, physics, world, Destructible, breaks, listen } = await createQuarry(backend, NO_GRAVITY)
    const { entity, pieces } = wall()
    for (const parent of pieces) {
      addComponent(world, parent, Destructible.with({ minImpulse: 0.01 }))
      for (const x of [-0.05, 0.05])
        spawn({ parent, shape: box(0.05, 0.25, 0.25), position: [x, 0, 0], collider: DORMANT, body: { mass: 0.5 } })
    }
    const log = listen()
    shatter(physics, entity, { point: [0, 0.75, 0], impulse: [0, -30, 0] })
    run(40)
    expect(log.strikes().length).toBeGreaterThan(0)
    expect(breaks).toHaveLength(1)
    explode(physics, { center: getWorldTransform(physics, pieces[0]).position, radius: 0.05, impulse: 1 })
    expect(breaks[1]).toMatchObject({ entity: pieces[0], pieces: { length: 2 } })
  })

  test('let what slept on the whole fall', async () => {
    const { wall, spawn, run, physics, position } = await createQuarry(backend)
    const { entity } = wall()
    const vase = spawn({ shape: box(0.1), position: [0, 0.85, 0], body: {} })
    run(60)
    expect(isSleeping(physics, vase)).toBe(true)
    shatter(physics, entity)
    run(30)
    expect(position(vase)[1]).toBeLessThan(0)
  })

  test('go after their lifetime, and oldest first beyond the budget, unless they are kept', async () => {
    const { wall, run, physics, world, setDebrisBudget, Debris } = await createQuarry(backend, NO_GRAVITY)
    const [brief, old, recent] = [0.5, null, null].map((debrisLifetime, x) =>
      wall({ position: [x, 0, 0], settings: { debrisLifetime } }),
    )
    const left = (pieces: number[]) => pieces.filter((piece) => entityExists(world, piece))
    shatter(physics, brief.entity)
    removeComponent(world, brief.pieces[0], Debris)
    run(29)
    expect(left(brief.pieces)).toHaveLength(9)
    run(1)
    expect(left(brief.pieces)).toEqual([brief.pieces[0]])
    setDebrisBudget(12)
    for (const { entity } of [old, recent]) shatter(physics, entity)
    expect(left([...old.pieces, ...recent.pieces])).toEqual([...old.pieces.slice(6), ...recent.pieces])
    setDebrisBudget(2)
    run(1)
    expect(left([...old.pieces, ...recent.pieces])).toEqual(recent.pieces.slice(7))
  })

  test('take no room while dormant, and have their shapes ready, also after a swap', async () => {
    const { wall, run, physics, world } = await createQuarry(backend, { maxBodies: 16 })
    const walls = [0, 1, 2, 3, 4].map((x) => wall({ position: [x, 0, 0] }))
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 5, shapes: 2 })
    await physics.setBackend(backends.find((other) => other !== backend) ?? backend)
    expect(getStats(physics)).toMatchObject({ bodies: 5, shapes: 2 })
    shatter(physics, walls[0].entity)
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 13, shapes: 2 })
    for (const { entity, pieces } of walls) for (const gone of [...pieces, entity]) removeEntity(world, gone)
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 0, shapes: 0 })
  })

  test('are copied from a prefab, which itself never breaks', async () => {
    const { wall, physics, world, Destructible } = await createQuarry(backend)
    const { entity } = wall({ settings: { burst: 2, brokenBy: ['player'] } })
    addComponent(world, entity, Prefab)
    const copy = instantiate(physics, entity)
    expect(() => shatter(physics, entity)).toThrow(/prefab/)
    expect(shatter(physics, copy)).toHaveLength(9)
    expect(getComponent(world, copy, Destructible)).toMatchObject({ burst: 2, brokenBy: ['player'], broken: true })
  })
})

onEachBackend('a destructible that cannot break', (backend) => {
  test('stays whole, and says why', async () => {
    const errors: PhysicsError[] = []
    const options = { ...NO_GRAVITY, maxBodies: 11, onError: (error: PhysicsError) => errors.push(error) }
    const { wall, spawn, run, physics, world, Destructible, Collider, breaks, velocity } = await createQuarry(
      backend,
      options,
    )
    expect(() => Destructible.with({ minImpulse: -1 })).toThrow(/Destructible.minImpulse must be/)
    const empty = spawn({ shape: box(), position: [0, 5, 0] })
    addComponent(world, empty, Destructible)
    expect(() => shatter(physics, empty)).toThrow(`no children to be its pieces (entity ${empty})`)
    const faulty = wall({ position: [0, 10, 0] })
    removeComponent(world, faulty.pieces[4], Collider)
    expect(() => shatter(physics, faulty.entity)).toThrow(
      `piece ${faulty.pieces[4]} has no Collider (entity ${faulty.entity})`,
    )

    const { entity, pieces } = wall()
    const ball = spawn({ shape: sphere(0.2), position: [-1, 0, 0], body: { mass: 50, linearVelocity: [5, 0, 0] } })
    run(20)
    expect(errors).toMatchObject([
      { code: 'limit-exceeded', entity, message: expect.stringMatching(/9 pieces.* room for 7/) },
    ])
    expect([breaks, getChildren(physics, entity)]).toEqual([[], pieces])
    expect(raycast(physics, { origin: [1, 0, 0], direction: [-1, 0, 0] })?.entity).toBe(entity)
    expectNear(velocity(ball), [0, 0, 0], 0.01)
    for (const other of [ball, empty]) removeEntity(world, other)
    expect(shatter(physics, entity)).toEqual(pieces)
    run(1)
    expect(errors).toHaveLength(1)
  })
})
