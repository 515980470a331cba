import {
  addForce,
  addImpulse,
  castShape,
  createPhysics,
  getChildren,
  getStats,
  getWorldTransform,
  overlapShape,
  PhysicsError,
  raycast,
  setParent,
  teleport,
} from '@bitphys/core'
import {
  addComponent,
  addEntity,
  createWorld,
  getComponent,
  getEntityComponents,
  hasComponent,
  removeEntity,
  setComponent,
} from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'

function refusal(act: () => unknown) {
  try {
    act()
  } catch (error) {
    expect(error).toBeInstanceOf(PhysicsError)
    return error
  }
  throw new Error(`${act} was not refused`)
}

const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 0, 1]

/** A component, its settings, and what the message must name. */
const BAD_SETTINGS = [
  ['Collider', { shape: sphere(0) }, /shape\.radius.* 0/],
  ['Collider', { shape: box(1, -2, 1) }, /halfExtents.*-2/],
  ['Collider', { shape: sphere(Number.NaN) }, /radius.*NaN/],
  ['Collider', { shape: { type: 'cone' } }, /type.*cone/],
  ['Collider', { shape: { type: 'hull', points: [...TRIANGLE, 1, 0, 1] } }, /points.*volume/],
  ['Collider', { shape: { type: 'mesh', vertices: TRIANGLE, indices: [0, 1, 3] } }, /indices.*3/],
  ['Collider', { shape: { type: 'mesh', vertices: [], indices: [] } }, /shape\.(vertices|indices)/],
  ['Collider', { shape: { type: 'heightfield', heights: [0, 0, 0], columns: 2, rows: 2 } }, /heights/],
  ['Collider', { friction: 0.1, bounce: 1 }, /no setting 'bounce'/],
  ['Collider', { restitution: 2 }, /restitution.*2/],
  ['Collider', { collidesWith: 'props' }, /collidesWith.*list/],
  ['Transform', { position: [0, Number.NaN, 0] }, /position.*NaN/],
  ['Transform', { position: { x: 0, y: 0 } }, /position.*\[x, y, z\]/],
  ['Transform', { rotation: [0, 0, 0, 0] }, /rotation.*not zero/],
  ['Transform', { position: [7, 7, 7], scale: [1, 0, 1] }, /scale.*not zero/],
  ['Rigidbody', { mass: 0 }, /mass.* 0/],
  ['Rigidbody', { motion: 'floating' }, /motion.*floating/],
  ['Rigidbody', { linearVelocity: [Number.POSITIVE_INFINITY, 0, 0] }, /linearVelocity.*Infinity/],
  ['ContactListener', { add: () => {} }, /no setting 'add'/],
  ['Parent', { entity: 999 }, /Parent\.entity.*999/],
] as const

onEachBackend('bad input', (backend) => {
  test('bad settings are refused by name, at the call, and change nothing', async () => {
    const { world, physics, spawn } = await createContext(backend)
    for (const [name, settings, message] of BAD_SETTINGS) {
      const store = physics.components[name]
      expect(refusal(() => store.with(settings)).message).toMatch(message)

      const empty = addEntity(world)
      expect(refusal(() => setComponent(world, empty, store, settings))).toMatchObject({ entity: empty })
      expect(getEntityComponents(world, empty)).toEqual([])

      const full = spawn({ shape: box(), body: {} })
      addComponent(world, full, store)
      const before = getComponent(world, full, store)
      refusal(() => setComponent(world, full, store, settings))
      expect(getComponent(world, full, store)).toEqual(before)
    }
  })

  test('bad options are refused by name', async () => {
    const { physics } = await createContext(backend)
    for (const [name, values] of Object.entries({
      tickRate: [0, -60, Number.NaN, Number.POSITIVE_INFINITY, '60'],
      substeps: [0, 1.5, -1],
      slicing: ['yes', { maxSlices: 0 }, { maxSlices: 2.5 }],
      gravity: [[0, 1], 9.81],
      tickrate: [60],
    })) {
      for (const value of values) {
        const named = typeof value === 'object' && 'maxSlices' in value ? 'maxSlices' : name
        expect(refusal(() => physics.configure({ [name]: value })).message).toContain(named)
        await expect(createPhysics(createWorld(), { backend, [name]: value })).rejects.toThrow(named)
      }
    }
    await expect(createPhysics(createWorld(), {})).rejects.toThrow(/options\.backend/)
    await expect(createPhysics(physics.world, { backend })).rejects.toMatchObject({ code: 'invalid-state' })
    await expect(createPhysics(createWorld(), { backend, maxBodies: 1e9 })).rejects.toMatchObject({
      code: 'limit-exceeded',
    })
    for (const seconds of [-1, Number.NaN, undefined])
      expect(refusal(() => physics.update(seconds)).field).toBe('seconds')
  })

  test('an engine that fails to load leaves the world free', async () => {
    const world = createWorld()
    const broken = { name: 'broken', createEngine: () => Promise.reject(new Error('no wasm')) }
    await expect(createPhysics(world, { backend: broken })).rejects.toMatchObject({
      code: 'backend-failed',
      message: /no wasm/,
    })
    const physics = await createPhysics(world, { backend, maxBodies: 8 })
    physics.dispose()
  })

  test('operations refuse bad values and entities without a body', async () => {
    const { world, physics, spawn } = await createContext(backend)
    const [ball, wall, dead] = [spawn({ shape: sphere(), body: {} }), spawn({ shape: box() }), spawn()]
    const bare = addEntity(world)
    removeEntity(world, dead)
    expect(refusal(() => addImpulse(physics, wall, [1, 0, 0]))).toMatchObject({ code: 'no-body', entity: wall })
    expect(refusal(() => addForce(physics, bare, [1, 0, 0])).code).toBe('no-body')
    expect(refusal(() => getWorldTransform(physics, bare)).code).toBe('no-body')
    expect(refusal(() => teleport(physics, dead, {})).code).toBe('no-entity')
    expect(refusal(() => addImpulse(physics, ball, [1, 0, 0], [Number.NaN, 0, 0])).message).toMatch(/point.*NaN/)
    expect(refusal(() => raycast(physics, { origin: [0, 0, 0], direction: [0, 0, 0] })).field).toBe('raycast.direction')
    expect(refusal(() => raycast(physics, { origin: [0, 0, 0] })).field).toBe('raycast.direction')
    expect(refusal(() => castShape(physics, { origin: [0, 0, 0], direction: [1, 0, 0] })).field).toBe('castShape.shape')
    expect(refusal(() => overlapShape(physics, { shape: box(), position: [0, 0, 0], layer: 'a' })).code).toBe(
      'unknown-setting',
    )
  })

  test('a cycle, a dead parent and nesting too deep are refused, and nothing changes', async () => {
    const { world, physics, spawn, Parent } = await createContext(backend)
    const root = spawn()
    let leaf = root
    for (let depth = 0; depth < 256; depth++) leaf = spawn({ parent: leaf })
    const [loose, dead] = [spawn(), spawn()]
    const stale = Parent.with({ entity: dead })
    removeEntity(world, dead)
    expect(refusal(() => addComponent(world, root, Parent.with({ entity: leaf })))).toMatchObject({
      code: 'invalid-parent',
    })
    expect(refusal(() => setParent(physics, root, root)).message).toMatch(/cycle/)
    expect(refusal(() => addComponent(world, loose, stale)).code).toBe('invalid-parent')
    expect(refusal(() => setParent(physics, loose, leaf)).code).toBe('limit-exceeded')
    expect(refusal(() => setParent(physics, root, loose)).message).toMatch(/256 deep/)
    expect([hasComponent(world, root, Parent), hasComponent(world, loose, Parent), getChildren(physics, leaf)]).toEqual(
      [false, false, []],
    )
  })

  test('an entity past maxEntities gets no component', async () => {
    const { world, spawn, run, position, Transform, Collider } = await createContext(backend, { maxEntities: 2 })
    spawn()
    const last = spawn({ body: {} })
    const past = addEntity(world)
    for (const added of [Transform, Collider.with({ shape: box() })]) {
      expect(refusal(() => addComponent(world, past, added))).toMatchObject({ code: 'limit-exceeded', entity: past })
    }
    expect(getEntityComponents(world, past)).toEqual([])
    run(60)
    expectNear(position(last)[1], -4.987, 1e-3)
  })

  test('a body past maxBodies is reported once and waits for room', async () => {
    const errors = []
    const context = await createContext(backend, { maxBodies: 2, onError: (error) => errors.push(error) })
    const { world, physics, spawn, run, position } = context
    const [first, second, third] = [0, 2, 4].map((x) => spawn({ shape: box(), position: [x, 0, 0], body: {} }))
    spawn({ shape: box(), position: [9, 0, 0], body: {}, collider: { enabled: false } })
    run(60)
    expect(errors).toMatchObject([{ code: 'limit-exceeded', field: 'maxBodies', entity: third }])
    expectNear([position(second)[1], position(third)[1]], [-4.987, 0], 1e-3)
    removeEntity(world, first)
    run(60)
    expectNear(position(third)[1], -4.987, 1e-3)
    expect([errors.length, getStats(physics).bodies]).toEqual([1, 2])
  })

  test('bodies that the engine has no memory for are reported, and the rest go on', async () => {
    let isFull = false
    const cramped = {
      name: 'cramped',
      async createEngine(settings) {
        const engine = await backend.createEngine(settings)
        const addBodies = engine.addBodies.bind(engine)
        engine.addBodies = (bodies) => {
          if (isFull) throw new PhysicsError('limit-exceeded', 'The heap is full')
          addBodies(bodies)
        }
        return engine
      },
    }
    const { physics, spawn, run, position } = await createContext(cramped)
    const first = spawn({ shape: box(), body: {} })
    run(30)
    isFull = true
    const second = spawn({ shape: sphere(), position: [5, 0, 0], body: {} })
    expect(refusal(() => physics.tick())).toMatchObject({ code: 'limit-exceeded', entity: second })
    run(29)
    expectNear([position(first)[1], position(second)[1]], [-4.987, 0], 1e-3)
    expect(getStats(physics)).toMatchObject({ bodies: 1, shapes: 1 })
  })

  test('a bad value in a live field is restored and reported once the frame has finished', async () => {
    const { physics, spawn, run, position, Transform, Rigidbody } = await createContext(backend, NO_GRAVITY)
    const ball = spawn({ shape: sphere(), body: { linearVelocity: [60, 0, 0] } })
    const writes = [
      [Transform.positionY, Number.NaN, 'Transform.position'],
      [Transform.rotationW, 0, 'Transform.rotation'],
      [Transform.scaleZ, 0, 'Transform.scale'],
      [Rigidbody.linearVelocityZ, Number.POSITIVE_INFINITY, 'Rigidbody.linearVelocity'],
      [Rigidbody.angularVelocityX, Number.NaN, 'Rigidbody.angularVelocity'],
    ] as const
    for (const [field, value, name] of writes) {
      const good = field[ball]
      field[ball] = value
      expect(refusal(() => physics.update(2 / 60))).toMatchObject({ field: name, entity: ball })
      expect(field[ball]).toBe(good)
      run(1)
    }
    expectNear(position(ball), [15, 0, 0], 1e-4)
  })

  test('a callback that throws stops no other, and no error is lost', async () => {
    const { physics, spawn, ground, listen } = await createContext(backend)
    ground()
    spawn({ shape: box(), position: [0, 0.5, 0], body: {} })
    const cause = new Error('oops')
    physics.addContactListener({
      added() {
        throw cause
      },
    })
    const log = listen()
    const stop = physics.afterTick((_, tick) => tick === 0 && physics.update(0.1))
    const error = refusal(() => physics.update(3 / 60))
    stop()
    expect(error).toMatchObject({ code: 'callback-failed', cause, others: [{ code: 'invalid-state' }] })
    expect(log.events.map((event) => event.type)).toEqual(['added', 'persisted', 'persisted'])
    physics.tick()
  })

  test('use after dispose is refused, also when a callback disposes', async () => {
    const { physics, spawn, ground, Transform } = await createContext(backend)
    ground()
    const [crate] = [0, 3].map((x) => spawn({ shape: box(), position: [x, 0.5, 0], body: {} }))
    let calls = 0
    physics.addContactListener({
      added() {
        calls++
        physics.dispose()
      },
    })
    physics.update(0.1)
    expect(calls).toBe(1)
    const uses = [
      () => physics.tick(),
      () => Transform.with(),
      () => addForce(physics, crate, [1, 0, 0]),
      () => physics.onTick(() => {}),
    ]
    for (const use of uses) expect(refusal(use).code).toBe('disposed')
    await expect(physics.setBackend(backend)).rejects.toMatchObject({ code: 'disposed' })
  })
})
