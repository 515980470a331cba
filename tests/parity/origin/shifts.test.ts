import {
  addBoundary,
  addForce,
  addImpulse,
  type Backend,
  createFluidSample,
  easeCorrection,
  forEachContact,
  getFluidAt,
  getOrigin,
  getRagdollParts,
  getStateHash,
  getStats,
  grab,
  installFields,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  installVehicles,
  instantiate,
  isSleeping,
  keepHistory,
  loadScene,
  math,
  onBlows,
  onOriginShift,
  poseRagdoll,
  powerRagdoll,
  putToSleep,
  raycast,
  restoreSnapshot,
  saveScene,
  shatter,
  shiftOrigin,
  takeSnapshot,
  teleport,
  wakeUp,
} from '@bitphys/core'
import {
  addComponent,
  addEntity,
  addPrefab,
  getAllEntities,
  getComponent,
  hasComponent,
  query,
  removeEntity,
} from 'bitecs'
import { describe, expect, test } from 'vitest'
import { HUMANOID, swayingPose } from '../../golden/scenes/ragdolls.js'
import {
  backends,
  box,
  type Context,
  createContext,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  sphere,
  turn,
} from '../context.js'
import { addAdventurers } from '../features/characters/adventure.js'
import { addMasonry, solid } from '../features/destructibles/masonry.js'
import { addVehicle, CAR } from '../features/vehicles/models.js'
import { createPeers } from '../network/peers.js'
import { readFixture } from '../scene/scene-fixture.js'
import { createTwin, createTwins, type Twin } from './twins.js'

const addStack = ({ spawn }: Pick<Twin, 'spawn'>, count: number, half: number, x = 0) =>
  Array.from({ length: count }, (_, level) =>
    spawn({ shape: box(half), position: [x, (2 * level + 1) * half, 0.123], body: {} }),
  )

/** Much that keeps world positions in its settings or in its running state. */
function addPlayground(context: Context) {
  const { physics, world, spawn, Collider, Joint } = context
  addAdventurers(context)
  addStack(context, 2, 0.3, -5.123)
  addVehicle(physics, CAR, { position: [-12, 0, 0], speed: 5 })
  spawn({ shape: box(), position: [-20, 3, 0], body: { motion: 'kinematic', linearVelocity: [0, 0, 1] } })
  const bob = spawn({ shape: sphere(0.1), position: [-25, 3, 0], body: {} })
  addEntity(world, Joint.with({ type: 'point', a: bob, anchor: [-24.1, 3.3, 0.7] }))
  const figure = spawn({ position: [-30, 0, 0] })
  addComponent(world, figure, installRagdolls(physics).Ragdoll.with({ definition: HUMANOID }))
  powerRagdoll(physics, figure)
  const post = addEntity(world, Collider.with({ shape: box(), center: [-35, 0.5, 0] }))
  spawn({ shape: box(0.2), position: [-35, 1.2, 0], parent: post, body: {} })
}

/** The same engine, as one that was written before there were shifts. */
const withoutShifts = (backend: Backend): Backend => ({
  name: backend.name,
  createEngine: async (settings) => Object.assign(await backend.createEngine(settings), { shiftOrigin: undefined }),
})

onEachBackend('a shift of the origin', (backend) => {
  test.each([10_000, 50_000, 5_000_000])('lets a body drift at 0.1 m/s, %d m out', async (distance) => {
    const { physics, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    const body = spawn({ shape: sphere(), position: [distance, 0, 0], body: { linearVelocity: [0.1, 0, 0] } })
    shiftOrigin(physics, [distance, 0, 0])
    run(600)
    expectNear(position(body)[0] + getOrigin(physics)[0], distance + 1, 1e-5)
  })

  test.each([
    [15, 0.5],
    [8, 0.05],
  ])('does not make a stack of %d twitch, or sleep later', async (count, half) => {
    const twins = await createTwins(backend, (twin) => {
      twin.ground()
      twin.spawn({ shape: box(1), collider: { sensor: true } })
      return addStack(twin, count, half)
    })
    for (let round = 0; round < 12; round++) {
      twins.play(10, 2e-4)
      for (const entity of twins.built) expectNear(twins.moved.velocity(entity), twins.still.velocity(entity), 1e-3)
    }
    expect(getStats(twins.moved.physics).awakeBodies).toBe(0)
  })

  test('leaves what sleeps far behind exactly as it was', async () => {
    const twins = await createTwins(backend, (twin) => [twin.ground(), ...addStack(twin, 4, 0.21, 0.377)])
    const { physics } = twins.moved
    twins.each(({ run }) => run(90))
    for (const step of [1000, -1000]) {
      for (let leg = 0; leg < 50; leg++) {
        shiftOrigin(physics, [step, 0, -step])
        twins.each(({ run }) => run(1))
        expect(getStats(physics).awakeBodies).toBe(0)
      }
    }
    twins.expectAlike(1e-10)
    twins.each(({ physics, run }, [, lowest]) => {
      wakeUp(physics, lowest)
      run(10)
    })
    twins.expectAlike(1e-6)
  })

  test.each([
    ['its own engine', backend],
    ['an engine without shiftOrigin', withoutShifts(backend)],
  ])('keeps bodies, targets, forces and joints to the world on %s', async (_, engine) => {
    const twins = await createTwins(engine, (twin) => {
      const { physics, world, spawn, join, block, chain, Collider, Transform } = twin
      const awake = { canSleep: false }
      // A floor without a Transform.
      addEntity(world, Collider.with({ shape: box(40, 0.5, 40), center: [0, -0.5, 0] }))
      spawn({ shape: sphere(0.3), position: [5, 0.3, 0], body: { linearVelocity: [2, 0, 1] } })
      spawn({ shape: sphere(0.05), position: [5, 60, -5], body: { linearVelocity: [0, -200, 0], ...awake } })
      const lift = spawn({ shape: box(1, 0.1, 1), position: [-5, 1, 0], body: { motion: 'kinematic' } })
      spawn({ shape: box(0.2), position: [-5, 1.3, 0], body: awake })
      spawn({ shape: box(0.1), position: [0.7, 0.5, 0], parent: spawn({ position: [0, 1, 0], parent: lift }) })
      const { links, at } = chain(4, [0, 5, 5], 0.6, { type: 'point' })
      const hook = join({ type: 'point', a: links[0], anchor: at(0) })
      join({ type: 'hinge', a: block({ position: [0, 3, -5] }), anchor: [0, 3.5, -5], motor: { velocity: 1 } })
      join({ type: 'distance', a: block({ position: [2, 3, 9] }), anchorB: [0, 4, 9] })
      const pushed = block({ position: [9, 3, 9], body: { gravityScale: 0 } })
      const held = grab(physics, block({ position: [-9, 2, 9] }))
      held.setTarget({ position: [-8, 3, 9] })
      const disturb = () => {
        Transform.positionY[lift] += 0.02
        addForce(physics, pushed, [0, 0, 5], math.add(math.vec3(), twin.position(pushed), [0.1, 0, 0]))
      }
      return { hook, disturb }
    })
    for (let round = 0; round < 8; round++) {
      twins.each((_, { disturb }) => disturb())
      twins.shift()
      twins.play(10, 1e-3)
    }
    const { moved, still, built } = twins
    expectNear(moved.absolute(getComponent(moved.world, built.hook, moved.Joint).frameB.position), [0, 5, 5], 1e-9)
    expectNear(moved.state(built.hook).force, still.state(built.hook).force, 0.1)
  })

  test('lets a pendulum and a loaded plank settle and wake as their twins do', async () => {
    const twins = await createTwins(backend, ({ spawn, join, block }) => {
      const bob = block({ position: [5.02, 2, 0], body: { linearDamping: 5 } })
      join({ type: 'point', a: bob, anchor: [5, 3, 0] })
      const plank = spawn({ shape: box(1, 0.05, 1), body: { mass: 1 } })
      join({ type: 'fixed', a: plank })
      return { bob, load: spawn({ shape: box(0.5), position: [0, 0.55, 0], body: { mass: 1000 } }) }
    })
    twins.play(150, 2e-4)
    expect(getStats(twins.moved.physics).awakeBodies).toBe(0)
    // This wakes the load inside a step.
    twins.each(({ spawn, relative }) => spawn({ shape: box(0.2), position: relative([0, 1.3, 0]), body: { mass: 50 } }))
    twins.play(30, 2e-4)
  })

  test.each([30, 5_000_000])('loses no collider on a trip of %d m, nor one that is moved meanwhile', async (way) => {
    const { physics, spawn, run, position } = await createContext(backend)
    const tiles = Array.from({ length: 40 }, (_, index) => spawn({ shape: box(0.1), position: [index * 0.7, 0, 0] }))
    const rider = spawn({ shape: sphere(0.1), position: [0, 9, 5], body: { gravityScale: 0 } })
    run(2)
    for (const step of [way, 0.37, -way]) shiftOrigin(physics, [step, 0, 0])
    teleport(physics, tiles[0], { position: [-9, 0, 0] })
    teleport(physics, rider, { position: math.add(math.vec3(), position(tiles[1]), [0, 0.2, 0]) })
    shiftOrigin(physics, [1, 0, 0])
    addComponent(physics.world, rider, physics.components.Rigidbody.with({ gravityScale: 1 }))
    const others = tiles.filter((tile) => tile !== tiles[1])
    const balls = others.map((tile) => spawn({ shape: sphere(0.1), position: [position(tile)[0], 0.2, 0], body: {} }))
    run(20)
    for (const ball of [rider, ...balls]) expectNear(position(ball)[1], 0.2, 0.005)
  })

  test('keeps a body that has just been put to sleep asleep', async () => {
    const { physics, spawn, run, ground } = await createContext(backend)
    ground()
    const body = spawn({ shape: box(), position: [0, 3, 0], body: {} })
    run(2)
    putToSleep(physics, body)
    shiftOrigin(physics, [100, 5, 0])
    run(2)
    expect(isSleeping(physics, body)).toBe(true)
  })

  test('moves contact points, queries, the history and boundaries', async () => {
    const twins = await createTwins(backend, (twin) => {
      const { physics, spawn } = twin
      twin.ground()
      keepHistory(physics)
      const exits: number[] = []
      addBoundary(physics, { min: [-9, -9, -9], max: [9, 9, 4], onExit: () => exits.push(physics.ticks) })
      const flying = { gravityScale: 0, linearVelocity: [0, 0, 6] }
      spawn({ shape: sphere(), position: [3, 2, 0.05], body: flying })
      return { exits, crate: addStack(twin, 1, 0.5)[0] }
    })
    twins.play(50, 1e-4)
    twins.each(({ world }, { crate }) => removeEntity(world, crate))
    twins.shift()
    const [expected, found] = twins.each(({ physics, absolute, relative, heard, spawn }, { exits }) => {
      const down = { origin: relative([3, 9, 2]), direction: [0, -1, 0] }
      const points = [undefined, 19.5].map((tick) => absolute(raycast(physics, { ...down, tick }).point))
      spawn({ shape: box(), position: relative([-3, 0.5, 0]), body: {} })
      physics.tick()
      return [...points.flat(), ...absolute(heard.of('removed')[0].point), ...exits]
    })
    expectNear(found, expected, 1e-3)
    expect(expected[4]).toBeGreaterThan(2)
    expect(expected.length).toBe(10)
    twins.shift()
    const points: number[] = []
    forEachContact(twins.moved.physics, ({ point }) => points.push(...twins.moved.absolute(point)))
    expectNear(points, [-3, 0, 0], 1e-3)
  })

  test('keeps a car on the road, and a projectile on its way', async () => {
    const twins = await createTwins(backend, ({ physics, world, spawn, ground, Transform, absolute }) => {
      ground()
      const { Projectile, onProjectileHit } = installProjectiles(physics)
      const hits: number[] = []
      onProjectileHit(({ point }) => hits.push(...absolute(point)))
      addEntity(world, Transform.with({ position: [9, 3, 0] }), Projectile.with({ velocity: [20, 0, 0] }))
      spawn({ shape: box(2, 0.1, 1), position: [0, -0.05, 8] })
      return { hits, ...addVehicle(physics, CAR, { speed: 10, vehicle: { throttle: 0.5, steer: 0.05 } }) }
    })
    twins.play(65, 2e-3)
    const [expected, found] = twins.each(({ physics, absolute }, { wheels: [wheel], hits }) => {
      const { groundPointX, groundPointY, groundPointZ } = installVehicles(physics).Wheel
      return [...absolute([groundPointX[wheel], groundPointY[wheel], groundPointZ[wheel]]), ...hits]
    })
    expect(expected.length).toBe(6)
    expectNear(found, expected, 2e-3)
  })

  test('counts a blow across it once, and breaks a wall where it is struck', async () => {
    const twins = await createTwins(backend, (twin) => {
      const { physics, spawn, absolute } = twin
      installImpactDamage(physics)
      const blows: number[] = []
      onBlows(physics, (all) => blows.push(...all.flatMap(({ point }) => absolute(point))))
      // It lands on one tile with an edge, and then on the other.
      for (const x of [-2, 2]) spawn({ shape: box(2, 0.5, 2), position: [x, -0.5, 0] })
      const falling = { linearVelocity: [0, -4, 0] }
      spawn({ shape: box(1, 0.1, 1), position: [0, 0.4, 0], rotation: turn([0, 0, 1], 0.15), body: falling })
      return { blows, wall: addMasonry(twin, solid(5, 3), { position: [0, 9, 20], settings: { radius: 0.3 } }) }
    })
    for (let tick = 0; tick < 12; tick++) {
      twins.each(({ physics }) => physics.tick())
      twins.shift()
    }
    const [expected, found] = twins.each(({ physics, position }, { blows, wall }) => [
      ...blows,
      ...shatter(physics, wall.entity, { point: position(wall.at(2, 1)) }),
    ])
    expect(twins.built.blows.length).toBe(3)
    expectNear(found, expected, 1e-3)
  })

  test('goes with prefabs and their joints, and through a swap of the backend', async () => {
    const twins = await createTwins(backend, ({ world, spawn, Transform, Joint, Parent }) => {
      const prefab = addPrefab(world)
      addComponent(world, prefab, Transform.with({ position: [1, 5, 0] }))
      const a = spawn({ shape: box(0.1), position: [1, 0, 0], parent: prefab, body: {} })
      addEntity(world, Parent.with({ entity: prefab }), Joint.with({ type: 'point', a, anchor: [1, 5, 0] }))
      return prefab
    })
    twins.shift()
    twins.each(({ physics, relative }, prefab) => {
      instantiate(physics, prefab)
      instantiate(physics, prefab, { position: relative([0, 5, 5]) })
    })
    twins.play(15, 1e-3)
    const other = backends.find((other) => other !== backend)
    await Promise.all(twins.each(({ physics }) => physics.setBackend(other)))
    twins.play(15, 1e-3)
  })

  test('is undone and redone by snapshots, which tell the callbacks', async () => {
    const context = await createContext(backend)
    const { physics, run } = context
    context.ground()
    const [, top] = addStack(context, 2, 0.5)
    const before = takeSnapshot(physics)
    const heard: unknown[] = []
    onOriginShift(physics, (offset, isRestore) => heard.push([...offset, isRestore]))
    function play() {
      run(5)
      shiftOrigin(physics, [300, 0, 7])
      addImpulse(physics, top, [900, 0, 0])
      run(5)
      return getStateHash(physics)
    }
    const hash = play()
    const after = takeSnapshot(physics)
    restoreSnapshot(physics, before)
    expect(getOrigin(physics)).toEqual([0, 0, 0])
    expect(raycast(physics, { origin: [0, 9, 0], direction: [0, -1, 0] })?.entity).toBe(top)
    expect(play()).toBe(hash)
    restoreSnapshot(physics, after)
    expect(heard).toEqual([
      [300, 0, 7, false],
      [-300, 0, -7, true],
      [300, 0, 7, false],
    ])
  })
})

// No backend has a part in these beyond what the tests above cover.
describe('a shift of the origin', () => {
  const [, backend] = backends

  test('keeps water, its waves, wind and gravity fields', async () => {
    const twins = await createTwins(backend, ({ physics, world, spawn }) => {
      const { Fluid, GravityField, Wind } = installFields(physics)
      const fill = (x: number, field: object) =>
        addComponent(world, spawn({ shape: box(3), position: [x, -3, 0], collider: { sensor: true } }), field)
      fill(0, Fluid.with({ waves: [{ height: 0.2, length: 5 }], height: (x, z) => 0.05 * x + 0.02 * z }))
      fill(10, Wind.with({ velocity: [0, 30, 1] }))
      fill(20, GravityField.with({ point: [0, 0, 0] }))
      spawn({ shape: sphere(1), position: [20, -3, 0] })
      // A field on a body that is awake must not look as if it had moved.
      const pond = spawn({ shape: box(3), position: [-10, -3, 0], collider: { sensor: true } })
      addComponent(world, pond, physics.components.Rigidbody.with({ motion: 'kinematic', canSleep: false }))
      addComponent(world, pond, Fluid)
      const floats = { shape: box(0.4, 0.1, 0.4), collider: { density: 500 }, body: {} }
      spawn({ ...floats, position: [1, 0, 0] })
      spawn({ ...floats, position: [10, -3, 0], collider: { density: 50 } })
      spawn({ shape: sphere(0.2), position: [20, -4.5, 0], body: {} })
      return spawn({ ...floats, position: [-10, 0, 0] })
    })
    twins.play(70, 1e-3)
    expect(isSleeping(twins.moved.physics, twins.built)).toBe(true)
    const [expected, depth] = twins.each(({ physics, relative }) => {
      const sample = createFluidSample()
      getFluidAt(physics, relative([2, -1, 1]), sample)
      return sample.depth
    })
    expect(expected).toBeGreaterThan(0.9)
    expectNear(depth, expected, 1e-6)
  })

  test('keeps characters on their ground, ladders and ropes, and in water', async () => {
    const twins = await createTwins(backend, addAdventurers)
    twins.play(70, 1e-3)
  })

  test('keeps animated, powered and limp ragdolls moving as they were', async () => {
    const twins = await createTwins(backend, ({ physics, world, spawn, Transform }) => {
      const { Ragdoll } = installRagdolls(physics)
      const [runner, powered] = [0, 4].map((x) => {
        const entity = spawn({ position: [x, 0, 0] })
        addComponent(world, entity, Ragdoll.with({ definition: HUMANOID, hitboxes: true }))
        return entity
      })
      physics.onTick((dt, tick) => {
        if (tick === 2) powerRagdoll(physics, powered)
        for (const entity of [runner, powered]) Transform.positionZ[entity] += 2 * dt
        poseRagdoll(physics, powered, swayingPose(tick * dt), dt)
      })
      return { runner, Ragdoll }
    })
    twins.play(30, 2e-3)
    // A small shift could pass for motion, where a large one passes for a teleport.
    shiftOrigin(twins.moved.physics, [0.1, 0, 0])
    twins.each(({ physics, world }, { runner, Ragdoll }) => {
      physics.tick()
      addComponent(world, runner, Ragdoll.with({ limp: true }))
    })
    twins.play(15, 2e-3)
    const hip = getRagdollParts(twins.moved.physics, twins.built.runner)[0].entity
    expectNear(twins.moved.velocity(hip)[2], 2, 0.1)
  })

  test('is saved, and a save loads where it was in a world with any origin', async () => {
    const saved = await createTwin(backend)
    shiftOrigin(saved.physics, [50_000.3, 0, -20_000])
    addPlayground(saved)
    saved.run(40)
    const text = JSON.stringify(saveScene(saved.physics))
    const entities = getAllEntities(saved.world)
    const count = entities.length
    const loads = []
    for (const applySettings of [true, false]) {
      const twin = await createTwin(backend)
      shiftOrigin(twin.physics, [7.7, 0, 900])
      loads.push({ twin, loaded: loadScene(twin.physics, JSON.parse(text), { applySettings }) })
    }
    const [{ twin: taker }, { twin: keeper }] = loads
    expect(getOrigin(taker.physics)).toEqual(getOrigin(saved.physics))
    expect(JSON.stringify(saveScene(taker.physics))).toBe(text)
    expect(getOrigin(keeper.physics)).toEqual([7.7, 0, 900])
    shiftOrigin(keeper.physics, keeper.relative([50_010, 0, -20_000]))
    const [expected, found] = loads.map(({ twin, loaded }) => {
      twin.run(20)
      expect(loaded.entities.length).toBe(count)
      return loaded.entities.filter((entity) => !hasComponent(twin.world, entity, twin.Joint)).flatMap(twin.place)
    })
    expectNear(found, expected, 5e-4)
  })

  test.each([
    ['the server', [300.7, 5, -40.1], [0, 0, 0]],
    ['the client', [0, 0, 0], [-20.3, 1, 40.9]],
    ['both', [50_000, 0, 0], [50_030.1, 0, 12.7]],
  ])('of %s changes nothing that a network state says', async (_, serverOrigin, clientOrigin) => {
    const { server, client, sync, twin, runBoth } = await createPeers(backend)
    const isFar = serverOrigin[0] > 1000
    if (isFar) shiftOrigin(server.physics, serverOrigin)
    addPlayground(server)
    if (!isFar) shiftOrigin(server.physics, serverOrigin)
    server.run(45)
    const place = ({ physics, position }: typeof server, entity: number) =>
      math.add(math.vec3(), position(entity), getOrigin(physics))
    function expectInStep(tolerance: number) {
      const entities = [...query(server.world, [server.Transform])]
      const expected = entities.flatMap((entity) => place(server, entity))
      expectNear(
        entities.map(twin).flatMap((entity) => place(client, entity)),
        expected,
        tolerance,
      )
    }
    // One that joins from far away moves its origin afterwards.
    if (!isFar) shiftOrigin(client.physics, clientOrigin)
    sync()
    if (isFar) shiftOrigin(client.physics, clientOrigin)
    expectInStep(2e-4)
    expect(sync().differed).toBe(false)
    shiftOrigin(client.physics, [3.3, -1.1, 7.7])
    expect(sync().differed).toBe(false)
    // What is nearer to the server's new origin may be sent more finely.
    shiftOrigin(server.physics, [3.3, -1.1, 7.7])
    sync()
    expect(sync().differed).toBe(false)
    runBoth(10)
    expectInStep(0.01)
    sync()
    expectInStep(3e-4)
    expect(sync().differed).toBe(false)
  })

  test('is taken back with a scene that is refused, and a position overrides that of a file', async () => {
    const { physics, place } = await createTwin(backend)
    const file = readFixture('version-1-origin')
    const onNode = () => expect.fail('refused')
    expect(() => loadScene(physics, file, { applySettings: true, onNode })).toThrow('refused')
    expect(() => loadScene(physics, { ...file, origin: [1, 2] })).toThrow('scene.origin')
    expectNear(place(loadScene(physics, file).roots[0]), [50_000.123, 2, -20_000.5], 1e-6)
    const placed = loadScene(physics, file, { position: [1, 0, 0], applySettings: true })
    expectNear(place(placed.roots[0]), [1.123, 2, 0], 1e-6)
    expect(getOrigin(physics)).toEqual([0, 0, 0])
  })

  test('is no correction to ease, and ends none', async () => {
    const twins = await createTwins(
      backend,
      ({ spawn }) => spawn({ shape: sphere(), body: { linearVelocity: [3, 0, 0] } }),
      NO_GRAVITY,
    )
    twins.play(5, 1e-4)
    const snapshots = twins.each(({ physics }) => takeSnapshot(physics))
    twins.play(5, 1e-4)
    twins.each((twin, ball) =>
      easeCorrection(twin.physics, { seconds: 0.3 }, () => {
        restoreSnapshot(twin.physics, snapshots[twin === twins.still ? 0 : 1])
        addImpulse(twin.physics, ball, [0, 5000, 0])
        twin.run(5)
      }),
    )
    twins.expectAlike(1e-4)
    twins.play(20, 1e-4)
  })

  test('refuses a bad offset, and a call in the middle of something', async () => {
    const errors: string[] = []
    const context = await createContext(backend, { onError: ({ message }) => errors.push(message) })
    const { physics } = context
    expect(() => shiftOrigin(physics, [1, Number.NaN, 0])).toThrow(/shiftOrigin: offset/)
    context.ground()
    context.spawn({ shape: box(), position: [0, 0.51, 0], body: { linearVelocity: [0, -3, 0] } })
    const shift = () => shiftOrigin(physics, { x: 1, y: 0, z: 0 })
    physics.addContactListener({ added: shift })
    onBlows(physics, shift)
    onOriginShift(physics, shift)
    physics.afterTick(shift)
    physics.tick()
    expect(errors.map((message) => message.match(/called (.*?):/)?.[1])).toEqual([
      'inside a callback of onBlows',
      'in the middle of a tick',
      'inside a callback of onOriginShift',
    ])
    expect(getOrigin(physics)).toEqual([1, 0, 0])
  })
})
