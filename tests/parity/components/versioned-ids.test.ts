// That results are those of a plain world is shown by the golden scenes and the soak.
import * as core from '@bitphys/core'
import {
  addComponent,
  addEntity,
  addPrefab,
  createEntityIndex,
  createWorld,
  entityExists,
  getAllEntities,
  getComponent,
  getId,
  hasComponent,
  Prefab,
  query,
  removeComponent,
  removeEntity,
  withVersioning,
} from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, createContext, NO_GRAVITY, seededRandom, sphere } from '../context.js'
import { createRecycledWorld } from '../versioned-world.js'

const [backend] = backends
const DOWN = [0, -1, 0]
const create = (options: Partial<core.PhysicsOptions> = {}) => createContext(backend, options, createRecycledWorld())

function visited<T>(physics: core.Physics, forEach: (physics: core.Physics, visit: (item: T) => void) => void) {
  const items: T[] = []
  forEach(physics, (item) => items.push(typeof item === 'object' ? { ...item } : item))
  return items
}

test.each([1, 2, 8, 16])(
  'with %i version bits no live entity is lost, before, with or after a physics',
  async (bits) => {
    const index = createEntityIndex(withVersioning(bits))
    const world = createWorld(index)
    const [first, second] = [addEntity(world), addEntity(world)]
    removeEntity(world, second)
    const live = [addEntity(world)]
    removeEntity(world, first)
    const { physics, spawn, position, Transform } = await createContext(backend, NO_GRAVITY, world)
    addComponent(world, live[0], Transform.with({ position: [live[0] % 1000, 0, 0] }))
    const random = seededRandom(bits)

    function churn(add: () => number) {
      if (live.length < 3 || (live.length < 9 && random() < 0.5)) live.push(add())
      else removeEntity(world, live.splice(Math.floor(random() * live.length), 1)[0])
      expect(getAllEntities(world).filter((entity) => entityExists(world, entity))).toEqual(live)
    }

    for (let round = 0; round < 300; round++) {
      churn(() => {
        const entity = spawn({ shape: sphere(0.1), collider: { collidesWith: [] }, body: {} })
        Transform.positionX[getId(index, entity)] = entity % 1000
        return entity
      })
      physics.tick()
      expect(live.map((entity) => position(entity)[0] + 0)).toEqual(live.map((entity) => (entity % 1000) + 0))
    }
    physics.dispose()
    for (let round = 0; round < 50; round++) churn(() => addEntity(world))
  },
)

test('one entity more than the version bits leave slots for is refused, and the others stay', async () => {
  const { world, spawn } = await createContext(backend, {}, createWorld(createEntityIndex(withVersioning(29))))
  const all = Array.from({ length: 7 }, () => spawn())
  expect(() => spawn()).toThrow(/29 version bits has room for 7 entities/)
  removeEntity(world, all.shift())
  all.push(spawn())
  expect(getAllEntities(world).filter((entity) => entityExists(world, entity))).toEqual(all)
})

test('queries, getters and visitors give the ids that bitECS gave', async () => {
  const { world, physics, spawn, ground, run, Joint, Parent } = await create()
  const { Fluid } = core.installFields(physics)
  core.keepHistory(physics)
  const floor = ground({ surfaceVelocity: [0.001, 0, 0] })
  const body = spawn({ position: [0, 0.5, 0], body: {} })
  const crate = spawn({ parent: body, shape: box() })
  const pool = spawn({ position: [9, 0, 0], shape: box(), collider: { sensor: true, ignores: ['default'] } })
  addComponent(world, pool, Fluid.with())
  const joint = addEntity(
    world,
    Joint.with({ type: 'distance', a: body, b: floor, limits: [0, 9], collideConnected: true }),
  )
  expect([floor, body, crate, pool, joint].some((entity) => entity < 0)).toBe(true)
  run(10)

  const ray = { origin: [0, 5, 0], direction: DOWN }
  const hit = { entity: crate, body }
  const asked = new Set<number>()
  const ask = (entity: number) => asked.add(entity).size > 0
  expect(core.raycast(physics, ray)).toMatchObject(hit)
  expect(core.raycast(physics, { ...ray, tick: 5 })).toMatchObject(hit)
  expect(core.raycast(physics, { ...ray, exclude: [body] }).entity).toBe(floor)
  expect(core.raycastAll(physics, { ...ray, predicate: ask })).toMatchObject([hit, { entity: floor, body: floor }])
  expect(core.raycast(physics, { origin: [9, 5, 0], direction: DOWN, sensors: ask }).entity).toBe(pool)
  expect(asked).toEqual(new Set([floor, crate, pool]))
  expect(core.castShape(physics, { ...ray, shape: sphere() })).toMatchObject(hit)
  expect(core.overlapShape(physics, { shape: sphere(), position: [0, 0, 0] })).toEqual([floor, crate])
  expect(core.findOverlaps(physics, [crate], (other) => other === floor, 0.1)).toMatchObject([{ a: crate, b: floor }])

  const casts = { origins: new Float32Array(ray.origin), directions: new Float32Array(DOWN) }
  const hits = { entities: new Int32Array(1), bodies: new Int32Array(1) }
  const castBatch = core.createBatchCaster(physics)
  castBatch(casts, hits)
  expect([...hits.entities, ...hits.bodies]).toEqual([crate, body])
  expect(() => castBatch(casts, { entities: new Uint32Array(1) })).toThrow(/hits\.entities must be an Int32Array of/)

  expect(core.getContacts(physics, body)).toMatchObject([{ self: crate, other: floor, otherBody: floor }])
  expect(core.getGround(physics, body)).toMatchObject({ entity: floor, body: floor })
  expect(core.getEntityOfBody(physics, core.getBodyId(physics, crate))).toBe(body)
  expect([core.getParent(physics, crate), core.getChildren(physics, body)]).toEqual([body, [crate]])
  expect(core.getSettings(physics, crate, Parent)).toEqual({ entity: body })
  expect(core.getSettings(physics, body, Parent)).toBeUndefined()
  expect(getComponent(world, joint, Joint)).toMatchObject({ a: body, b: floor })
  const fluid = core.createFluidSample()
  expect(core.getFluidAt(physics, [9, 0.2, 0], fluid) && fluid.entity).toBe(pool)
  const view = core.createBodyView(physics)
  expect(view.read(crate) && view.entity).toBe(body)

  expect(visited(physics, core.forEachContact)).toMatchObject([{ self: floor, other: crate, otherBody: body }])
  expect(visited(physics, core.forEachPart).map(({ entity }) => entity)).toEqual([floor, crate, pool])
  expect(visited(physics, core.forEachCenterOfMass)).toEqual([body])
  expect(visited(physics, core.forEachJoint)).toMatchObject([{ entity: joint }])
  expect(visited(physics, core.forEachArrow)).toMatchObject([{ entity: floor }])
})

test('events, errors and the live fields that hold entities give those ids too', async () => {
  const errors: core.PhysicsError[] = []
  const context = await create({ onError: (error) => errors.push(error) })
  const { world, physics, spawn, ground, run, slotOf, Joint, Transform } = context
  const { Character, onLand } = core.installCharacters(physics)
  const { Vehicle, Wheel } = core.installVehicles(physics)
  const { Projectile, onProjectileHit } = core.installProjectiles(physics)
  const { Health, ImpactDamage, onDamage } = core.installImpactDamage(physics)
  const withOwn = (entity: number, ...components: object[]) => {
    for (const component of components) addComponent(world, entity, component)
    return entity
  }
  const hero = withOwn(spawn({ position: [5, 0.5, 0] }), Character.with())
  const floor = ground()
  const crate = withOwn(spawn({ shape: box(), position: [0, 1, 0], body: {} }), Health, ImpactDamage)
  const bullet = withOwn(spawn({ position: [0, 3, 0] }), Projectile.with({ velocity: [0, -50, 0], shooter: hero }))
  const car = withOwn(spawn({ shape: box(1, 0.1, 1), position: [-9, 0.5, 0], body: { mass: 500 } }), Vehicle)
  const wheel = withOwn(spawn({ parent: car, position: [0, -0.2, 0] }), Wheel)
  const lamp = spawn({ shape: sphere(), position: [0, -9, 0], body: {} })
  const joint = addEntity(world, Joint.with({ type: 'point', a: lamp, b: floor, breakForce: 1 }))
  expect(floor).toBeLessThan(0)

  const heard: Record<string, object> = {}
  const hear = (name: string) => (event: object) => {
    heard[name] ??= event
  }
  const drawn = new Set<number>()
  onLand(hear('land'))
  onProjectileHit(hear('hit'))
  onDamage(hear('damage'))
  core.onJointBreak(physics, hear('break'))
  core.onBlows(physics, hear('blows'), (collider) => collider === crate)
  core.addBoundary(physics, { min: [-99, -9.5, -99], onExit: (entity) => hear('exit')({ entity }) })
  core.onRenderTransforms(physics, (entities, count) => entities.subarray(0, count).map((id) => drawn.add(id).size))
  run(30)

  expect(heard).toMatchObject({
    land: { entity: hero, ground: floor },
    hit: { projectile: bullet, shooter: hero, entity: crate, body: crate },
    damage: { entity: crate, collider: crate, source: bullet },
    break: { joint, a: lamp, b: floor },
    exit: { entity: lamp },
  })
  expect(heard.blows[0].pairs[0]).toContainEqual(expect.objectContaining({ collider: crate, body: crate }))
  expect(drawn).toEqual(new Set([hero, floor, crate, bullet, car, wheel, lamp, joint]))
  expect([Character.groundEntity[slotOf(hero)], Wheel.groundEntity[slotOf(wheel)]]).toEqual([floor, floor])
  expect(visited(physics, core.forEachWheel)).toMatchObject([{ entity: wheel }])

  Transform.positionX[slotOf(floor)] = Number.NaN
  run(1)
  expect(errors.map(({ entity }) => entity)).toEqual([floor])
  expect(() => core.setParent(physics, car, wheel)).toThrow(`${wheel} would make a cycle of parents (entity ${car})`)
})

test("a stale id is a removed entity, and never acts on its slot's new owner", async () => {
  const { world, physics, spawn, run, slotOf, position, Joint, Parent } = await create(NO_GRAVITY)
  const { Health, applyDamage } = core.installImpactDamage(physics)
  const { Character } = core.installCharacters(physics)
  const other = spawn({ shape: box(), position: [9, 0, 0], body: {} })
  const stale = spawn({ shape: box(), body: {} })
  const setters = [Parent.with({ entity: stale }), Joint.with({ type: 'fixed', a: stale })]
  const hold = core.grab(physics, stale)
  hold.setTarget({ position: [0, 5, 0] })
  removeEntity(world, stale)
  const owner = spawn({ shape: box(), body: {} })
  addComponent(world, owner, Health)
  expect(slotOf(owner)).toBe(slotOf(stale))

  const ONE = [1, 1, 1]
  const refused = {
    ...{ addForce: [ONE], addImpulse: [ONE], addTorque: [ONE], takeImpulses: [() => {}], grab: [], putToSleep: [] },
    ...{ wakeUp: [], isSleeping: [], getMotion: [], getBodyId: [], getMassProperties: [], getPointVelocity: [ONE] },
    ...{ teleport: [{}], setWorldTransform: [{}], getWorldTransform: [], getParent: [], getChildren: [] },
    ...{ setParent: [other], instantiate: [], isInPrefab: [], ignoreCollision: [other], ignoreUntilParted: [other] },
    ...{ getContacts: [], getGround: [], getPairMaterial: [other], getClosestPoint: [ONE], getSeparation: [other] },
    ...{ dropThrough: [], getOneWay: [], getGravityOn: [], createMover: [], getMover: [], getJointState: [] },
    ...{ undoBounce: [], shatter: [], getNetworkId: [], setNetworkId: [1] },
  }
  for (const [name, rest] of Object.entries(refused)) {
    expect(() => Reflect.get(core, name)(physics, stale, ...rest), name).toThrow(
      expect.objectContaining({ code: 'no-entity' }),
    )
  }
  expect(() => applyDamage(stale, 5)).toThrow(/exists/)
  expect(() => physics.addContactListener({}, { entity: stale })).toThrow(/exists/)
  for (const setter of setters) expect(() => addComponent(world, addEntity(world), setter)).toThrow(/exists/)
  expect(core.raycast(physics, { origin: [0, 5, 0], direction: DOWN, exclude: [stale] }).entity).toBe(owner)
  expect([core.createBodyView(physics).read(stale), core.getIdentity(physics, stale)]).toEqual([false, undefined])
  run(5)
  expect([hold.held, position(owner), Health.current[slotOf(owner)]]).toEqual([false, [0, 0, 0], 100])

  const walker = spawn({ shape: sphere(), position: [20, 0, 0], body: { motion: 'kinematic' } })
  const mover = core.createMover(physics, walker)
  removeEntity(world, walker)
  const hero = addEntity(world, Character.with())
  run(1)
  expect([slotOf(hero), mover.isSimulated, mover.release()]).toEqual([slotOf(walker), false, false])
  expect(core.getMover(physics, hero)).toBe(hero)
  expect(() => core.jump(physics, walker, 1)).toThrow(/Character/)
})

test('a removed contact names the ids that its collider and its body had', async () => {
  const { world, spawn, ground, run, listen, slotOf } = await create()
  const floor = ground()
  const log = listen({ entity: floor })
  const addCrate = () => {
    const body = spawn({ position: [0, 0.5, 0], body: {} })
    return { otherBody: body, other: spawn({ parent: body, shape: box() }) }
  }
  const first = addCrate()
  run(3)
  removeEntity(world, first.otherBody)
  const second = addCrate()
  run(3)
  expect(Object.values(second).map(slotOf)).toEqual(Object.values(first).map(slotOf))
  expect(log.events.filter(({ type }) => type !== 'persisted')).toMatchObject([
    { type: 'added', self: floor, selfBody: floor, ...first },
    { type: 'removed', self: floor, otherRemoved: true, ...first },
    { type: 'added', self: floor, otherRemoved: false, ...second },
  ])
})

test("a feature's components, sets and value columns take and give ids, through restores", async () => {
  const { world, physics, spawn, slotOf } = await create()
  const { Tag, set, names } = core.installFeature(physics, { name: 'tags' }, (state) => {
    const homes = { set: state.intSet(), names: state.valueColumn<string>() }
    const Tag = core.defineComponent(physics, {
      name: 'Tag',
      live: {},
      check: core.check.settings({ name: core.check.name, friend: core.check.entity }),
      add: (entity) => homes.set.add(entity),
      set: (entity, { name }) => homes.names.set(entity, name),
      get: (entity) => ({ name: homes.names.get(entity) }),
      remove(entity) {
        homes.set.delete(entity)
        homes.names.set(entity, undefined)
      },
    })
    return { Tag, ...homes }
  })
  const members = () => [...set.items.subarray(0, set.count)]
  const all = Array.from({ length: 100 }, () => spawn())
  for (const entity of all.toReversed()) addComponent(world, entity, Tag.with({ name: `${entity}`, friend: entity }))
  expect(() => Tag.with({ friend: -1 })).toThrow(/Tag\.friend/)
  set.sort()
  expect(members()).toEqual(all)

  const snapshot = core.takeSnapshot(physics)
  const stale = all[7]
  removeEntity(world, stale)
  const copy = core.instantiate(physics, all[8])
  set.delete(stale)
  names.set(stale, undefined)
  expect([slotOf(copy), set.has(stale), names.get(stale)]).toEqual([slotOf(stale), false, undefined])
  expect([members().at(-1), set.count, names.get(copy)]).toEqual([copy, 100, `${all[8]}`])

  core.restoreSnapshot(physics, snapshot)
  const listed: number[] = []
  names.forEach((name, entity) => void (name === `${entity}` && listed.push(entity)))
  expect([members(), listed, [...query(world, [Tag])].sort()]).toEqual([all, all, all.toSorted()])
  expect([entityExists(world, copy), hasComponent(world, copy, Tag), set.has(copy)]).toEqual([false, false, false])
  removeEntity(world, stale)
  expect(addEntity(world)).toBe(copy)
})

test("snapshots and the hash take a game's plain arrays, by slot or by whole id", async () => {
  const { world, physics, spawn, slotOf } = await create()
  const Score = { bySlot: [], byId: [], byNegativeId: [], later: [1] }
  const [first, second] = [spawn(), spawn()]
  expect([Math.sign(first), Math.sign(second)]).toEqual([1, -1])
  for (const entity of [first, second]) addComponent(world, entity, Score)
  Score.bySlot.push(0, 0, 1)
  Score.byId[first] = { points: 2 }
  Score.byNegativeId[second] = 3
  core.includeInSnapshots(physics, Score)
  const contents = () => JSON.stringify(Object.values(Score).map((array) => [array.length, Object.entries(array)]))
  const before = [contents(), core.getStateHash(physics)]
  const snapshot = core.takeSnapshot(physics)
  for (const change of [
    () => Score.bySlot[slotOf(second)]++,
    () => Score.byId[first].points++,
    () => Score.byNegativeId[second]++,
    () => Object.assign(Score.byId, { [second]: 4, [first + 9]: 5 }),
    () => Object.assign(Score.later, { [first]: 6, [second]: 7 }),
  ]) {
    change()
    expect(core.getStateHash(physics)).not.toBe(before[1])
    core.restoreSnapshot(physics, snapshot)
    expect([contents(), core.getStateHash(physics)]).toEqual(before)
  }
})

test('a prefab is noticed, copied with its references, and cleared away when its slot is reused', async () => {
  const world = createRecycledWorld()
  const older = addPrefab(world)
  const { physics, spawn, run, position, Joint, Parent } = await createContext(backend, {}, world)
  const { Health, applyDamage } = core.installImpactDamage(physics)
  addComponent(world, older, Health.with({ max: 5 }))
  removeEntity(world, older)
  const door = spawn({ shape: box(), body: {} })
  expect(() => applyDamage(door, 1)).toThrow(/needs a Health/)
  const knob = spawn({ parent: door, shape: sphere(), position: [2, 0, 0], body: {} })
  addEntity(world, Parent.with({ entity: door }), Joint.with({ type: 'fixed', a: knob, b: door }))
  const rock = spawn({ shape: box(), position: [-9, 0, 0], body: { gravityScale: 0 } })
  const isRockSeen = () => core.raycast(physics, { origin: [-9, 5, 0], direction: DOWN }) !== null
  addComponent(world, door, Prefab)
  const pairs = new Map<number, number>()
  const copy = core.instantiate(physics, door, { position: [9, 0, 0], onCopy: (from, to) => pairs.set(from, to) })
  const [knobCopy, jointCopy] = core.getChildren(physics, copy)
  expect([pairs.get(door), pairs.get(knob)]).toEqual([copy, knobCopy])
  expect(getComponent(world, jointCopy, Joint)).toMatchObject({ a: knobCopy, b: copy })
  run(10)
  expect([position(door)[1] < 0, position(copy)[1] < 0]).toEqual([false, true])
  removeComponent(world, door, Prefab)
  run(10)
  expect([position(door)[1] < 0, isRockSeen()]).toEqual([true, true])

  addComponent(world, rock, Prefab)
  const snapshot = core.takeSnapshot(physics)
  for (let round = 0; round < 2; round++) {
    run(1)
    expect(isRockSeen()).toBe(false)
    core.restoreSnapshot(physics, snapshot)
  }
})

test("hashes, scenes and network states do not depend on versions, with the game's own arrays and a shift", async () => {
  async function build(world) {
    const position = { x: new Float32Array(4097), y: new Float32Array(4097), z: new Float32Array(4097) }
    const context = await createContext(backend, { transform: { position } }, world)
    const { physics, spawn, run, slotOf, Collider, Joint } = context
    addEntity(world, Collider.with({ shape: box(50, 0.01, 50) }))
    const crates = [0.5, 1.5, 2.5].map((y) => spawn({ shape: box(), position: [0, y, 0], body: {} }))
    addEntity(world, Joint.with({ type: 'point', a: crates[0], b: crates[1] }))
    addComponent(world, spawn({ position: [3, 0.1, 0] }), core.installCharacters(physics).Character.with())
    core.ignoreCollision(physics, crates[0], crates[2])
    removeEntity(world, spawn({ position: [7, 7, 7] }))
    position.y[slotOf(spawn({ shape: sphere(), body: {} }))] = 4
    core.shiftOrigin(physics, [10, 0, 0])
    run(40)
    const bytes = core.encodeState(core.captureState(physics))
    return { ...context, crates, seen: [core.getStateHash(physics), core.saveScene(physics), bytes, position] }
  }
  const plain = await build(createWorld())
  const server = await build(createRecycledWorld())
  expect(server.seen).toEqual(plain.seen)

  const client = await create()
  const send = () => core.applyState(client.physics, core.captureState(server.physics))
  const onClient = (entity: number) => core.findByNetworkId(client.physics, core.getNetworkId(server.physics, entity))
  expect([send(), send()]).toEqual([true, false])
  const gone = onClient(server.crates[2])
  removeEntity(server.world, server.crates[2])
  const ball = server.spawn({ shape: sphere(), position: [0, 9, 0], body: {} })
  expect([send(), send()]).toEqual([true, false])
  expect([entityExists(client.world, gone), client.position(onClient(ball))]).toEqual([false, [10, 9, 0]])

  const loader = await create()
  const loaded = core.loadScene(loader.physics, plain.seen[1])
  expect(loaded.entities).toEqual(getAllEntities(loader.world))
  const twin = await createContext(backend)
  core.loadScene(twin.physics, plain.seen[1])
  for (const { run } of [loader, twin]) run(10)
  expect(core.saveScene(loader.physics)).toEqual(core.saveScene(twin.physics))
  loaded.unload()
  expect(getAllEntities(loader.world)).toEqual([])
})
