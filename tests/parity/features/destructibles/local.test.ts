import {
  applyState,
  type Backend,
  type BreakEvent,
  captureState,
  explode,
  getChildren,
  getMassProperties,
  getMotion,
  getParent,
  getStats,
  ignoreCollision,
  installCharacters,
  installDestructibles,
  installProjectiles,
  instantiate,
  isSleeping,
  math,
  type Physics,
  type PhysicsOptions,
  raycast,
  restoreSnapshot,
  shatter,
  takeSnapshot,
} from '@bitphys/core'
import { addComponent, addEntity, entityExists, getComponent, Prefab, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import {
  backends,
  box,
  createContext,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
} from '../../context.js'
import { fitsSchema, fork } from '../../scene/saved-game.js'
import { createQuarry } from './destructibles-quarry.js'
import { addMasonry, type Masonry, solid, TOWER } from './masonry.js'

async function createSite(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const quarry = await createQuarry(backend, options)
  const events: BreakEvent[] = []
  quarry.onBreak((event) => events.push(event))
  return {
    ...quarry,
    events,
    build: (rows: string[], masonry?: Masonry) => addMasonry(quarry, rows, masonry),
    /** Breaks the whole of a brick at the middle of that, and throws away what is freed. */
    knockOut(brick: number) {
      const whole = getParent(quarry.physics, brick) ?? 0
      const freed = shatter(quarry.physics, whole, { point: quarry.position(brick) })
      for (const piece of freed) removeEntity(quarry.world, piece)
      return freed
    },
  }
}

const look = (physics: Physics, x: number, y: number) => raycast(physics, { origin: [x, y, 3], direction: [0, 0, -1] })

/** A backend that counts the bodies it is told to remove, and that can be without `removeParts`. */
function watch(backend: Backend, removesParts: boolean) {
  const removed: number[] = []
  const createEngine: Backend['createEngine'] = async (settings) => {
    const engine = await backend.createEngine(settings)
    const remove = engine.removeBodies.bind(engine)
    engine.removeBodies = (ids) => remove(ids.filter((id) => removed.push(id)))
    if (!removesParts) engine.removeParts = undefined
    return engine
  }
  return { backend: { name: backend.name, createEngine }, removed }
}

onEachBackend('local destruction', (backend) => {
  it.each([0.1, 0.5, 3])('frees just the pieces within the radius, with bricks of %s m', async (size) => {
    const { physics, build, ground, run, position, events, breaks } = await createSite(backend)
    ground()
    const radius = 1.1 * size
    const wall = build(solid(9, 8), { size, settings: { radius } })
    run(1)
    const point = [0.3 * size, 4.4 * size, size / 2]
    const distanceOf = (piece: number) =>
      Math.hypot(...position(piece).map((at, axis) => Math.max(Math.abs(at - point[axis]) - size / 2, 0)))
    const near = wall.pieces.filter((piece) => distanceOf(piece) < radius)
    expect(shatter(physics, wall.entity, { point })).toEqual(near)
    expect(events).toMatchObject([{ entity: wall.entity, pieces: near, chunks: [], cause: 'direct' }])
    expect(breaks).toEqual([])
    run(1)
    expect(getStats(physics).bodies).toBe(2 + near.length)
    expect(look(physics, -3 * size, size / 2)).toMatchObject({ entity: wall.at(1, 0), body: wall.entity })
    expect(shatter(physics, wall.entity, { point: [0, 100, 0] })).toEqual([])
    expect(events.length).toBe(1)
  })

  it.each([true, false])(
    'leaves a hole for rays and bodies in a solid rest (removeParts: %s)',
    async (removesParts) => {
      const watched = watch(backend, removesParts)
      const { physics, build, spawn, run, position, knockOut } = await createSite(watched.backend, NO_GRAVITY)
      const wall = build(solid(7, 5), { settings: { radius: 0.4, minImpulse: null } })
      run(2)
      watched.removed.length = 0
      expect(knockOut(wall.at(3, 2)).length).toBe(9)
      expect(look(physics, 0, 1.25)).toBeNull()
      // The balls get the ids that the pieces had.
      const hurl = (x: number, speed: number) =>
        spawn({ shape: sphere(0.1), position: [x, 1.25, 1], body: { linearVelocity: [0, 0, -speed] } })
      const balls = [hurl(-0.3, 3), hurl(0.3, 200), hurl(-1.25, 3), hurl(1.25, 200)]
      run(40)
      expect(balls.map((ball) => position(ball)[2] < 0)).toEqual([true, true, false, false])
      expect(watched.removed.length).toBe(removesParts ? 0 : 1)
      expect(knockOut(wall.at(0, 0)).length).toBe(4)
    },
  )

  it.each([
    [0.1, 8],
    [0.5, 20],
    [0.5, 120],
    [2, 40],
  ])('lets a heavy ball clear a hole in tight bricks of %s m at %s m/s', async (size, speed) => {
    const { build, spawn, ground, run, position, events } = await createSite(backend)
    ground()
    const wall = build(solid(9, 8), { size, settings: { radius: 1.2 * size } })
    const body = { mass: 8, linearVelocity: [0, 0, -speed] }
    const ball = spawn({ shape: sphere(size / 4), position: [0.2 * size, 4.6 * size, size], body })
    run(45)
    expect(events[0].entity).toBe(wall.entity)
    for (const each of [ball, ...events[0].pieces]) expect(position(each)[2]).toBeLessThan(-size)
  })

  it('keeps freed pieces out of what stands behind them', async () => {
    const { physics, build, ground, run, position } = await createSite(backend)
    ground()
    const wall = build(solid(5, 3), { settings: { minImpulse: null } })
    run(1)
    const [piece] = shatter(physics, wall.entity, { point: [-1.25, 0.75, 0], impulse: [20, 0, 0] })
    run(30)
    expectNear(position(piece), [-1, 0.75, 0], 0.02)
  })

  it('lets a character through the hole only', async () => {
    const { physics, world, build, ground, spawn, run, position, knockOut } = await createSite(backend)
    ground()
    const wall = build(solid(9, 6), { settings: { minImpulse: null } })
    run(1)
    for (const x of [3, 4, 5]) for (const y of [0, 1, 2, 3]) knockOut(wall.at(x, y))
    const { Character } = installCharacters(physics)
    const walkers = [0, 1.6].map((x) => spawn({ position: [x, 0, 1.5] }))
    for (const walker of walkers) addComponent(world, walker, Character.with({ move: [0, 0, -3] }))
    run(70)
    expect(walkers.map((walker) => position(walker)[2] < 0)).toEqual([true, false])
  })

  it('drops what slept on a piece, keeps the hole through a swap and a restore, and frees every shape', async () => {
    const { physics, world, build, ground, spawn, run, position, knockOut } = await createSite(backend)
    ground()
    run(1)
    const { shapes } = getStats(physics)
    const wall = build(solid(5, 3), { settings: { minImpulse: null } })
    addComponent(world, wall.at(2, 2), physics.components.Collider.with({ shape: box(0.24, 0.25, 0.25) }))
    const crates = [0, 1].map((x) => spawn({ shape: box(0.2), position: [x, 1.7, 0], body: {} }))
    run(60)
    const snapshot = takeSnapshot(physics)
    knockOut(wall.at(2, 2))
    run(1)
    expect(crates.map((crate) => isSleeping(physics, crate))).toEqual([false, true])
    restoreSnapshot(physics, snapshot)
    run(5)
    expectNear(position(crates[0])[1], 1.7, 0.01)
    knockOut(wall.at(2, 2))
    run(30)
    expectNear(position(crates[0])[1], 1.2, 0.01)
    knockOut(wall.at(2, 1))
    await physics.setBackend(backends.find((other) => other !== backend) ?? backend)
    run(30)
    expectNear(position(crates[0])[1], 0.7, 0.01)
    await physics.setBackend(backend)
    knockOut(wall.at(2, 0))
    run(1)
    for (const entity of [wall.entity, ...crates]) removeEntity(world, entity)
    run(1)
    expect(getStats(physics)).toMatchObject({ shapes, bodies: 1 })
  })

  it('no longer shields a freed piece by what ignores its whole', async () => {
    const { physics, build, spawn, run, velocity } = await createSite(backend, NO_GRAVITY)
    const wall = build(solid(3, 3))
    const ball = spawn({ shape: sphere(0.1), position: [0, 0.75, 1], body: { linearVelocity: [0, 0, -3] } })
    ignoreCollision(physics, ball, wall.entity)
    run(2)
    const [piece] = shatter(physics, wall.entity, { point: [0, 0.75, 0] })
    run(20)
    expect(velocity(piece)[2]).toBeLessThan(-0.5)
  })

  it('brings a tower down as one chunk when its last leg goes, and that breaks where it lands', async () => {
    const { physics, build, ground, run, position, events, knockOut, world, Debris } = await createSite(backend)
    ground()
    const tower = build(TOWER, { settings: { minImpulse: 20 } })
    run(1)
    knockOut(tower.at(0, 0))
    knockOut(tower.at(0, 1))
    knockOut(tower.at(2, 1))
    expect(events.map(({ chunks }) => chunks.length)).toEqual([0, 0, 1])
    const [chunk] = events[2].chunks
    expect(getChildren(physics, tower.entity)).toEqual([tower.at(2, 0)])
    expect(getChildren(physics, chunk).length).toBe(13)
    expectNear(getMassProperties(physics, chunk).mass, 26, 1e-6)
    expect(getComponent(world, chunk, Debris)).toEqual({ lifetime: null })
    run(15)
    expectNear(position(tower.at(1, 6)), [0, 3.25 - (9.81 * 15 * 16) / 2 / 3600, 0], 0.002)
    run(90)
    expect(events.slice(3).some(({ entity, cause }) => entity === chunk && cause === 'blow')).toBe(true)
    expect(position(tower.at(1, 6))[1]).toBeLessThan(2.3)
  })

  it('holds up just what has a path to an anchor, through random hits', async () => {
    const { physics, world, build, ground, run, knockOut, events, DestructiblePiece } = await createSite(backend)
    ground()
    const random = seededRandom(5)
    for (let round = 0; round < 4; round++) {
      const wall = build(solid(8, 7))
      const hook = [Math.floor(random() * 8), 6]
      addComponent(world, wall.at(hook[0], hook[1]), DestructiblePiece.with({ anchored: true }))
      run(1)
      for (let left = wall.pieces; left.length > 0; ) {
        const hit = left[Math.floor(random() * left.length)]
        const held = new Set<number>()
        const climb = (x: number, y: number) => {
          const piece = x >= 0 && x < 8 && y >= 0 && y < 7 ? wall.at(x, y) : 0
          if (piece === hit || !left.includes(piece) || held.has(piece)) return
          held.add(piece)
          for (const dx of [-1, 0, 1]) for (const dy of [-1, 0, 1]) climb(x + dx, y + dy)
        }
        for (let x = 0; x < 8; x++) climb(x, 0)
        climb(hook[0], hook[1])
        knockOut(hit)
        for (const chunk of events.splice(0)[0].chunks) removeEntity(world, chunk)
        left = left.filter((piece) => held.has(piece))
        expect(getChildren(physics, wall.entity)).toEqual(left)
      }
    }
  })

  it('keeps the largest part of what has no anchor, and tells of the end once', async () => {
    const { physics, world, build, run, events, breaks, knockOut, Destructible } = await createSite(backend, NO_GRAVITY)
    const beam = build(['######'])
    run(1)
    knockOut(beam.at(2, 0))
    const [chunk] = events[0].chunks
    expect(getChildren(physics, chunk)).toEqual(beam.pieces.slice(0, 2))
    expect(knockOut(beam.at(4, 0))).toEqual([beam.at(4, 0), beam.at(5, 0)])
    expect(getComponent(world, beam.entity, Destructible)).toMatchObject({ damaged: true, broken: false })
    expect(breaks).toEqual([])
    knockOut(beam.at(3, 0))
    expect(shatter(physics, chunk)).toEqual(beam.pieces.slice(0, 2))
    expect(breaks.map(({ entity }) => entity)).toEqual([beam.entity, chunk])
    expect([beam.entity, chunk].map((entity) => entityExists(world, entity))).toEqual([true, false])
    expect(shatter(physics, beam.entity)).toEqual([])
  })

  it.each([
    [0.1, 0.05, 1],
    [0.5, 2, 10],
    [2, 5000, 40],
  ])('splits a moving whole (%s m, %s kg, %s m/s) with its momentum and its energy', async (size, mass, speed) => {
    const { physics, build, run, events, energy, momentum, position } = await createSite(backend, NO_GRAVITY)
    const body = { mass: 30 * mass, linearVelocity: [speed, 0, -speed], angularVelocity: [1, 2, 3] }
    const beam = build(['### ###', '#######', '### ###'], { size, body, brick: { mass } })
    run(3)
    expectNear(getMassProperties(physics, beam.entity).mass / mass, 30, 1e-6)
    const before = { energy: energy([beam.entity]), momentum: momentum([beam.entity]) }
    shatter(physics, beam.entity, { point: position(beam.at(3, 1)) })
    const bodies = [beam.entity, ...events[0].pieces, ...events[0].chunks]
    expect(bodies.length).toBe(3)
    expectNear(momentum(bodies), before.momentum, 1e-5 * math.length(before.momentum))
    expectNear(energy(bodies) / before.energy, 1, 1e-5)
  })

  it.each([4, 20, 150])('keeps the momentum and adds no energy when two collide at %s m/s', async (speed) => {
    const { physics, build, run, events, energy, momentum } = await createSite(backend, NO_GRAVITY)
    const settings = { radius: 0.3 }
    const slab = build(solid(5, 5), { body: { mass: 50 }, settings })
    const thrown = { mass: 12, linearVelocity: [0, 0, -speed] }
    const dart = build(['#####'], {
      position: [0.1, 1.4, 3],
      rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2],
      body: thrown,
      settings,
    })
    run(1)
    const all = () => [slab.entity, dart.entity, ...events.flatMap(({ pieces, chunks }) => [...pieces, ...chunks])]
    for (let tick = 0; tick < 60 && events.length === 0; tick++) run(1)
    expect(events.map(({ entity }) => entity).sort()).toEqual([slab.entity, dart.entity].sort())
    expect(getMotion(physics, slab.entity)).toBe('dynamic')
    expectNear(momentum(all()), [0, 0, -12 * speed], 1e-3 * 12 * speed)
    expect(energy(all())).toBeLessThan(6 * speed ** 2)
  })

  it.each(['blow', 'projectile', 'hitbox', 'explosion'])(
    'is broken locally and once by a %s, twice over',
    async (cause) => {
      const { physics, world, build, ground, spawn, run, events, velocity, Transform, Hitbox } =
        await createSite(backend)
      ground()
      const wall = build(solid(11, 5), { brick: { mass: 0.5 }, settings: { radius: 0.4, minImpulse: 10 } })
      const attacks: Record<string, (position: number[]) => unknown> = {
        blow: (position) => spawn({ shape: sphere(0.1), position, body: { mass: 10, linearVelocity: [0, 0, -20] } }),
        projectile: (position) =>
          addEntity(
            world,
            Transform.with({ position }),
            installProjectiles(physics).Projectile.with({ velocity: [0, 0, -400], mass: 0.1 }),
          ),
        hitbox(position) {
          const body = { motion: 'kinematic', linearVelocity: [0, 0, -6] } as const
          addComponent(
            world,
            spawn({ shape: sphere(0.1), position, collider: { sensor: true }, body }),
            Hitbox.with({ impulse: 40 }),
          )
        },
        explosion: (center) => explode(physics, { center, radius: 1.5, impulse: 80 }),
      }
      // The first comes before its first tick.
      for (const x of [-1.5, 1.5]) {
        attacks[cause]([x, 1.25, 0.6])
        for (let tick = 0; tick < 10 && events.length === 0; tick++) run(1)
        const [{ pieces }] = events
        expect(pieces).toContain(wall.at(5 + 2 * x, 2))
        expect(pieces.length).toBeLessThanOrEqual(9)
        expect(velocity(wall.at(5 + 2 * x, 2))[2]).toBeLessThan(-1)
        run(20)
        expect(events.splice(0)).toMatchObject([{ entity: wall.entity, cause }])
      }
    },
  )

  it('lets overlapping pieces part gently, and frees all when its health runs out', async () => {
    const { physics, world, build, run, velocity, breaks, Health, applyDamage } = await createSite(backend, NO_GRAVITY)
    const wall = build(solid(3, 3), { swell: 0.03 })
    addComponent(world, wall.entity, Health.with({ max: 1 }))
    run(1)
    const [piece] = shatter(physics, wall.entity, { point: [0, 0.25, 0] })
    run(5)
    applyDamage(wall.entity, 5)
    run(5)
    expect(breaks[0].pieces).toEqual(wall.pieces.filter((other) => other !== piece))
    for (const each of wall.pieces) expectNear(velocity(each), [0, 0, 0], 1e-6)
  })

  it('can be removed whole, with a hole or without', async () => {
    const { physics, world, build, run, knockOut } = await createSite(backend)
    const walls = [0, 5].map((x) => build(solid(3, 3), { position: [x, 0, 0] }))
    run(2)
    knockOut(walls[0].at(1, 1))
    run(1)
    for (const { entity } of walls) removeEntity(world, entity)
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 0, shapes: 0 })
  })

  it('is a sensor until its first break, and solid after', async () => {
    const { physics, build, spawn, run, events } = await createSite(backend, NO_GRAVITY)
    const wall = build(solid(5, 5), { collider: { sensor: true }, settings: { radius: 0.2 } })
    run(2)
    expect(look(physics, 1, 1.25)).toBeNull()
    spawn({ shape: sphere(0.1), position: [0, 1.25, 1], body: { linearVelocity: [0, 0, -3] } })
    run(30)
    expect(events).toMatchObject([{ cause: 'entry', pieces: [wall.at(2, 2)] }])
    expect(look(physics, 1, 1.25)?.body).toBe(wall.entity)
  })

  it.each(['kinematic', 'dynamic'] as const)(
    'breaks as a part of a larger %s body, whose speed its pieces keep',
    async (motion) => {
      const { physics, build, spawn, run, position, velocity } = await createSite(backend, NO_GRAVITY)
      const cart = spawn({ shape: box(1, 0.1, 1), position: [0, -0.1, 0], body: { motion, linearVelocity: [3, 0, 0] } })
      const wall = build(solid(3, 3), { parent: cart })
      run(5)
      const [piece] = shatter(physics, wall.entity, { point: position(wall.at(1, 2)) })
      run(5)
      for (const body of [cart, piece]) expectNear(velocity(body), [3, 0, 0], 1e-3)
      expect(look(physics, position(cart)[0], 0.2)?.body).toBe(cart)
    },
  )

  it('takes pieces of several colliders, and pieces that break again once they are free', async () => {
    const { physics, world, build, spawn, ground, run, events, Destructible } = await createSite(backend)
    ground()
    const wall = build(['##'], { settings: { minImpulse: 1 } })
    const dormant = { shape: box(0.25), collider: { enabled: false } }
    const lintel = spawn({ parent: wall.entity, position: [0, 0.5, 0], body: { mass: 7 } })
    for (const x of [-0.25, 0.25]) spawn({ ...dormant, parent: lintel, position: [x, 0, 0] })
    addComponent(world, wall.at(0, 0), Destructible.with({ minImpulse: 1 }))
    const core = spawn({ ...dormant, parent: wall.at(0, 0), body: {} })
    run(1)
    for (const x of [-0.25, 0.25])
      explode(physics, {
        center: [x, 0.25, 0.5],
        radius: 0.3,
        impulse: 10,
        predicate: (hit) => getMotion(physics, hit) === 'static',
      })
    expect(events.map(({ entity, pieces }) => [entity, ...pieces])).toEqual([
      [wall.entity, wall.at(0, 0)],
      [wall.entity, wall.at(1, 0), lintel],
    ])
    expect(getMassProperties(physics, lintel).mass).toBe(7)
    expect(shatter(physics, wall.at(0, 0))).toEqual([core])
  })

  it('goes on from a save, a network state and a copy', async () => {
    const site = await createSite(backend)
    const { physics, world, build, ground, run } = site
    ground()
    const prefab = build(TOWER, { brick: { mass: 3, gravityScale: 0.5 } }).entity
    addComponent(world, prefab, Prefab)
    const original = instantiate(physics, prefab)
    run(1)
    const intact = captureState(physics)
    shatter(physics, original, { point: [-0.5, 0.75, 0], impulse: [0, 0, 30] })
    run(10)
    const saved = await fork(backend, site)
    expect(fitsSchema(saved.file), JSON.stringify(fitsSchema.errors)).toBe(true)
    const client = await createContext(backend)
    applyState(client.physics, intact)
    client.run(1)
    // A wrong guess, which the next state mends.
    shatter(client.physics, look(client.physics, 0.5, 3)?.body ?? 0, { point: [0.5, 1.75, 0] })
    shatter(client.physics, look(client.physics, 0.5, 3)?.body ?? 0, { point: [-0.5, 1.75, 0] })
    client.run(2)
    applyState(client.physics, captureState(physics))
    instantiate(physics, original, { position: [10, 1.75, 0] })
    for (const [each, x] of [
      [physics, 0],
      [saved.physics, 0],
      [client.physics, 0],
      [physics, 10],
    ] as const) {
      expect(look(each, x - 0.5, 0.9)?.body).not.toBe(look(each, x, 3)?.body)
      const chunks: number[] = []
      installDestructibles(each).onBreak((event) => chunks.push(...event.chunks))
      const [piece, ...more] = shatter(each, look(each, x, 3)?.body ?? 0, { point: [x + 0.5, 0.75, 0] })
      expect(more).toEqual([])
      expect(getComponent(each.world, piece, each.components.Rigidbody)).toMatchObject({ mass: 3, gravityScale: 0.5 })
      expect(chunks.map((chunk) => getChildren(each, chunk).length)).toEqual([13])
      expectNear(getMassProperties(each, chunks[0]).mass, 39, 1e-3)
    }
  })

  it('refuses a bad radius, and stands unchanged if its pieces do not fit', async () => {
    const { physics, build, run, Destructible, DestructiblePiece } = await createSite(backend, { maxBodies: 4 })
    for (const radius of [0, -1, Number.NaN, Number.POSITIVE_INFINITY]) {
      expect(() => Destructible.with({ radius })).toThrow(/Destructible.radius/)
    }
    expect(() => DestructiblePiece.with({ body: { mass: -1 } })).toThrow(/mass/)
    expect(() => DestructiblePiece.with({ body: { motion: 'static' } })).toThrow(/DestructiblePiece.body.motion/)
    const wall = build(solid(5, 5), { settings: { radius: 0.3 } })
    run(1)
    expect(() => shatter(physics, wall.entity, { point: [0, 1.25, 0] })).toThrow(/maxBodies/)
    expect(getChildren(physics, wall.entity)).toEqual(wall.pieces)
    expect(shatter(physics, wall.entity, { point: [-1.4, 2.6, 0] })).toEqual([wall.at(0, 4)])
  })
})
