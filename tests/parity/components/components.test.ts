import {
  createPhysics,
  getBodyId,
  getEntityOfBody,
  getMassProperties,
  getMotion,
  getPhysics,
  getStats,
  getWorldTransform,
  raycast,
} from '@bitphys/core'
import {
  addComponent,
  addComponents,
  addEntity,
  addPrefab,
  getComponent,
  getEntityComponents,
  hasComponent,
  IsA,
  observe,
  onRemove,
  Prefab,
  query,
  removeComponent,
  removeEntity,
  set,
  setComponent,
} from 'bitecs'
import { createSoADeserializer, createSoASerializer } from 'bitecs/serialization'
import { expect, test } from 'vitest'
import { backends, box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'

onEachBackend('components', (backend) => {
  test('with changes only the settings given, and getComponent gives what set takes', async () => {
    const { world, spawn, Collider, Rigidbody, Transform, RenderTransform } = await createContext(backend)
    const entity = spawn({ shape: box(), position: [1, 2, 3], collider: { friction: 0.2 }, body: { mass: 4 } })
    addComponent(world, entity, Collider.with({ layer: 'props' }))
    setComponent(world, entity, Rigidbody, { linearDamping: 1 })
    expect(getComponent(world, entity, Collider)).toMatchObject({
      shape: box(),
      friction: 0.2,
      layer: 'props',
      density: 1000,
    })
    expect(getComponent(world, entity, Rigidbody)).toMatchObject({
      mass: 4,
      linearDamping: 1,
      angularDamping: 0.05,
      maxSpeed: 500,
    })
    const twin = addEntity(world)
    for (const store of [Transform, Collider, Rigidbody]) {
      addComponent(world, twin, set(store, getComponent(world, entity, store)))
      expect(getComponent(world, twin, store)).toEqual(getComponent(world, entity, store))
    }
    expect(hasComponent(world, twin, RenderTransform)).toBe(true)
    removeComponent(world, twin, Transform)
    expect(hasComponent(world, twin, RenderTransform)).toBe(false)
  })

  test('the order in which components come makes no difference', async () => {
    const ends = []
    for (const order of ['tcr', 'trc', 'ctr', 'crt', 'rtc', 'rct']) {
      const { world, physics, ground, run, position, Transform, Collider, Rigidbody } = await createContext(backend)
      ground()
      const setters = {
        t: Transform.with({ position: [0, 2, 0], scale: [1, 2, 1] }),
        c: Collider.with({ shape: box(), center: [0.1, 0, 0] }),
        r: Rigidbody.with({ linearVelocity: [1, 0, 0] }),
      }
      const entity = addEntity(world)
      for (const letter of order) {
        addComponent(world, entity, setters[letter])
        raycast(physics, { origin: [0, 9, 0], direction: [0, -1, 0] })
      }
      run(60)
      ends.push(position(entity).join())
    }
    expect(new Set(ends).size).toBe(1)
  })

  test('a collider is static without a Rigidbody, inert without a shape, and a bare Rigidbody weighs 1 kg', async () => {
    const { world, physics, spawn, run, position, Collider, Rigidbody } = await createContext(backend)
    const inert = addEntity(world, Collider)
    const bare = spawn({ body: {} })
    const ghost = spawn({ shape: box(), collider: { sensor: true }, body: { mass: 3 }, position: [5, 0, 0] })
    const wall = spawn({ shape: box(), position: [9, 0, 0] })
    run(60)
    expect([inert, bare, wall].map((entity) => getMotion(physics, entity))).toEqual([undefined, 'dynamic', 'static'])
    expect([bare, ghost].map((entity) => getMassProperties(physics, entity).mass)).toEqual([1, 3])
    expectNear([position(bare)[1], position(ghost)[1], position(wall)[1]], [-4.987, -4.987, 0], 1e-3)

    const id = getBodyId(physics, wall)
    addComponent(world, wall, Rigidbody)
    run(60)
    expectNear(position(wall)[1], -4.987, 1e-3)
    expect([getBodyId(physics, wall), getEntityOfBody(physics, id)]).toEqual([id, wall])
    removeEntity(world, wall)
    expect(getEntityOfBody(physics, id)).toBeUndefined()
  })

  test('a recycled id inherits nothing', async () => {
    const context = await createContext(backend, NO_GRAVITY)
    const { world, physics, spawn, run, Transform, Collider, Rigidbody } = context
    const body = { linearVelocity: [5, 0, 0], mass: 9 }
    const first = spawn({ shape: box(), position: [1, 2, 3], scale: [2, 2, 2], collider: { layer: 'old' }, body })
    const log = context.listen({ entity: first })
    run(2)
    Collider.enabled[first] = 0
    removeEntity(world, first)
    const second = addEntity(world)
    addComponents(world, second, Transform, Rigidbody, Collider.with({ shape: sphere() }))
    spawn({ shape: box(), collider: { sensor: true } })
    run(2)
    expect(second).toBe(first)
    expect(getWorldTransform(physics, second)).toEqual({
      position: [0, 0, 0],
      rotation: [0, 0, 0, 1],
      scale: [1, 1, 1],
    })
    expectNear(getMassProperties(physics, second).mass, 523.6, 0.1)
    expect([getComponent(world, second, Collider).layer, getStats(physics).contacts, log.events]).toEqual([
      'default',
      1,
      [],
    ])
  })

  test("the game's onRemove observer can still ask where an entity was", async () => {
    const { world, physics, spawn, Transform } = await createContext(backend)
    const child = spawn({ parent: spawn({ position: [1, 0, 0] }), position: [0, 2, 0] })
    const seen = []
    observe(world, onRemove(Transform), (entity) => seen.push(getWorldTransform(physics, entity).position))
    removeEntity(world, child)
    expect(seen).toEqual([[1, 2, 0]])
  })

  test('a prefab and its descendants are never simulated, and IsA copies its components', async () => {
    const { world, physics, spawn, run, position, Transform, Collider, Rigidbody } = await createContext(backend)
    const prefab = addPrefab(world)
    addComponents(
      world,
      prefab,
      Transform.with({ position: [0, 5, 0] }),
      Collider.with({ shape: box() }),
      Rigidbody.with(),
    )
    spawn({ parent: prefab, shape: sphere(), body: {} })
    const late = spawn({ shape: sphere(), position: [9, 0, 0], body: {} })
    run(1)
    expect(getStats(physics).bodies).toBe(1)
    addComponent(world, late, Prefab)
    const instance = addEntity(world, IsA(prefab))
    run(60)
    expect(getStats(physics).bodies).toBe(1)
    expectNear([position(prefab)[1], position(instance)[1]], [5, 5 - 4.987], 1e-3)
  })

  test('equal shapes share one engine shape, which is freed with its last user', async () => {
    const { world, physics, spawn, run } = await createContext(backend)
    const crates = [0, 2, 4].map((x) => spawn({ shape: box(), position: [x, 0, 0], body: {} }))
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 3, shapes: 1 })
    for (const crate of crates) removeEntity(world, crate)
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 0, shapes: 0 })
  })

  test('operations inside a query loop commit no removal', async () => {
    const { world, physics, spawn, Rigidbody } = await createContext(backend)
    const bodies = [0, 2, 4, 6].map((x) => spawn({ shape: box(), position: [x, 0, 0], body: {} }))
    const visited = []
    for (const entity of query(world, [Rigidbody])) {
      visited.push(entity)
      getMassProperties(physics, entity)
      removeEntity(world, entity)
      raycast(physics, { origin: [0, 9, 0], direction: [0, -1, 0] })
    }
    expect(visited).toEqual(bodies)
  })

  test('live fields go through bitecs/serialization into another world, on the other backend', async () => {
    const server = await createContext(backend)
    const client = await createContext(backends.find((other) => other !== backend))
    const [sent, received] = [server, client].map((side) => side.spawn({ shape: sphere(), body: {} }))
    server.run(30)
    const stores = (side) => [side.Transform, side.Collider, side.Rigidbody]
    createSoADeserializer(stores(client))(createSoASerializer(stores(server))([sent]))
    server.run(30)
    client.run(30)
    expectNear(client.position(received), server.position(sent), 1e-4)
  })

  test('dispose removes the components, and the world can have physics again', async () => {
    const { world, physics, spawn, run } = await createContext(backend)
    const mine = {}
    const entity = spawn({ parent: spawn(), shape: box(), body: {} })
    addComponent(world, entity, mine)
    run(1)
    expect(getPhysics(world)).toBe(physics)
    physics.dispose()
    expect([getPhysics(world), getEntityComponents(world, entity)]).toEqual([undefined, [mine]])

    const again = await createPhysics(world, { backend, maxBodies: 8 })
    addComponents(world, entity, again.components.Transform, again.components.Rigidbody)
    again.tick()
    expectNear(again.components.Rigidbody.linearVelocityY[entity], -9.81 / 60, 1e-6)
    again.dispose()
  })
})
