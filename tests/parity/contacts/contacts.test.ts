import {
  forEachContact,
  getSeparation,
  ignoreCollision,
  isSleeping,
  setParent,
  shiftOrigin,
  submitContact,
  teleport,
} from '@bitphys/core'
import { addComponent, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, capsule, createContext, expectNear, NO_GRAVITY, onEachBackend, seededRandom, sphere } from '../context.js'

const SENSOR = { sensor: true }

/** A crate asleep on the ground. */
async function resting(backend) {
  const context = await createContext(backend)
  const floor = context.ground({ layer: 'floor' })
  const crate = context.spawn({ shape: box(), position: [0, 0.5, 0], body: {} })
  const log = context.listen()
  context.run(90)
  expect(isSleeping(context.physics, crate)).toBe(true)
  return { ...context, floor, crate, log }
}

onEachBackend('contacts', (backend) => {
  test('each side hears the contact from its own side', async () => {
    const { world, spawn, run, listen, ContactListener } = await createContext(backend, NO_GRAVITY)
    const left = spawn({ shape: sphere(), position: [-1, 0, 0], body: { mass: 2, linearVelocity: [3, 0, 0] } })
    const right = spawn({ position: [1, 0, 0], body: { mass: 2, linearVelocity: [-1, 0, 0] } })
    const part = spawn({ parent: right, shape: sphere(), collider: { layer: 'part' } })
    const heard = []
    addComponent(world, right, ContactListener.with({ added: (contact) => heard.push(structuredClone(contact)) }))
    const log = listen({ entity: left })
    run(30)
    const [mine] = log.of('added')
    expect(mine).toMatchObject({
      self: left,
      other: part,
      selfBody: left,
      otherBody: right,
      otherLayer: 'part',
      sensor: false,
    })
    expect(heard).toMatchObject([{ self: part, other: left, selfBody: right, otherRemoved: false }])
    expectNear([...mine.normal, ...heard[0].normal], [-1, 0, 0, 1, 0, 0], 1e-4)
    expectNear(
      [...mine.selfVelocity, ...mine.otherVelocity, mine.approachSpeed, mine.impulse],
      [3, 0, 0, -1, 0, 0, 4, 4],
      1e-3,
    )
    expectNear(mine.point, [0.25, 0, 0], 0.02)
  })

  test('persisted comes on every tick while awake, and sleep ends nothing', async () => {
    const { physics, run, log, floor, crate } = await resting(backend)
    const ticks = log.events.map((event) => event.tick)
    expect(ticks).toEqual(ticks.map((_, index) => index))
    expect(ticks.length).toBeLessThan(80)
    run(10)
    expect([log.story(), log.events.length]).toEqual(['added', ticks.length])
    const touching = []
    forEachContact(physics, (contact) => touching.push([contact.self, contact.other]))
    expect(touching).toEqual([[floor, crate]])
  })

  test('removing or disabling a collider ends its contacts, unless it is undone before the next tick', async () => {
    const { world, run, log, floor, crate, Collider } = await resting(backend)
    Collider.enabled[crate] = 0
    Collider.enabled[crate] = 1
    removeComponent(world, floor, Collider)
    addComponent(world, floor, Collider.with({ shape: box(100, 0.5, 100) }))
    run(5)
    expect(log.story()).toBe('added')
    Collider.enabled[crate] = 0
    run(1)
    expect(log.story()).toBe('added removed')
    Collider.enabled[crate] = 1
    run(2)
    removeComponent(world, floor, Collider)
    run(1)
    expect(log.story()).toBe('added removed added removed')
    expect(log.events.at(-1).otherRemoved).toBe(false)
  })

  test('a removed entity hears nothing more, and the other side is told that it is gone', async () => {
    const { world, spawn, run, listen, floor, crate } = await resting(backend)
    const [ofFloor, ofCrate] = [listen({ entity: floor }), listen({ entity: crate })]
    run(1)
    removeEntity(world, crate)
    expect(spawn({ shape: box(), position: [0, 0.5, 0], body: {} })).toBe(crate)
    run(1)
    expect(ofFloor.events).toMatchObject([
      { type: 'added', otherRemoved: false },
      { type: 'removed', other: crate, otherRemoved: true },
      { type: 'added', other: crate, otherRemoved: false },
    ])
    expect(ofCrate.story()).toBe('added')
  })

  test('an entity removed by an earlier callback of the same tick is marked on added too', async () => {
    const { world, physics, spawn, ground, run, listen } = await createContext(backend)
    const bullet = spawn({ shape: sphere(), position: [0, 0.5, 0], body: {} })
    const log = listen({ entity: ground() })
    physics.addContactListener({ added: () => removeEntity(world, bullet) }, { entity: bullet })
    run(3)
    expect(log.events).toMatchObject([
      { type: 'added', otherRemoved: true },
      { type: 'removed', otherRemoved: true },
    ])
  })

  test('a late listener first gets added, without impulse, for what already touches', async () => {
    const { physics, run, listen, crate } = await resting(backend)
    const late = [
      listen(),
      listen({ entity: crate }),
      listen({ layer: 'floor' }),
      listen({ entity: crate, layer: 'wall' }),
    ]
    run(3)
    expect(late.map((log) => log.events.map((event) => [event.type, event.impulse]))).toEqual([
      ...Array(3).fill([['added', 0]]),
      [],
    ])
    expect(late[2].events[0].otherLayer).toBe('floor')
    teleport(physics, crate, { position: [0, 9, 0] })
    const tooLate = listen()
    run(1)
    expect([late[0].story(), tooLate.story()]).toEqual(['added removed', ''])
  })

  test("a listener on a body or a layer gains and loses a pair as a collider's body or layer changes", async () => {
    const { world, physics, spawn, run, listen, Collider } = await createContext(backend, NO_GRAVITY)
    const zone = spawn({ shape: box(5), collider: SENSOR })
    const [first, second] = [spawn({ body: {} }), spawn({ body: {} })]
    const part = spawn({ parent: first, shape: box() })
    const logs = [first, second, part].map((entity) => listen({ entity }))
    logs.push(listen({ entity: zone, layer: 'default' }), listen({ entity: zone, layer: 'red' }))
    run(2)
    setParent(physics, part, second)
    addComponent(world, part, Collider.with({ layer: 'red' }))
    run(2)
    expect(logs.map((log) => log.story())).toEqual(['added removed', 'added', 'added', 'added removed', 'added'])
  })

  test('a sensor reports everything but its own body, and never two static colliders', async () => {
    const { spawn, run, listen, Collider } = await createContext(backend, NO_GRAVITY)
    const at = (x: number) => ({ shape: box(), position: [x, 0, 0] })
    const dynamic = spawn({ ...at(-4), body: {} })
    const kinematic = spawn({ ...at(-2), body: { motion: 'kinematic' } })
    const wall = spawn(at(2))
    const otherSensor = spawn({ ...at(4), collider: SENSOR })
    const owner = spawn({ ...at(0), body: { motion: 'kinematic' } })
    const moving = spawn({ parent: owner, shape: box(9), collider: { sensor: true, enabled: false } })
    const fixed = spawn({ shape: box(9), collider: { sensor: true, enabled: false } })
    const logs = [listen({ entity: moving }), listen({ entity: fixed })]
    run(90)
    Collider.enabled[moving] = 1
    Collider.enabled[fixed] = 1
    run(5)
    const others = logs.map((log) => log.of('added').map((event) => event.other))
    expect(others).toEqual([
      [dynamic, kinematic, wall, otherSensor, fixed],
      [dynamic, kinematic, owner, moving],
    ])
    expect(logs[0].events.every((event) => event.sensor && event.impulse === 0 && event.type === 'added')).toBe(true)
  })

  test('sensors hold just what overlaps them, on every tick, whatever drifts, spins, stops or jumps', async () => {
    const { world, physics, spawn, run, Rigidbody, Collider } = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(5)
    const scatter = (size: number) => [0, 0, 0].map(() => (random() - 0.5) * size)
    const shapes = [sphere(0.3), box(1.5, 0.1, 0.1), capsule(0.2, 0.8), box(1), sphere(1.2), sphere(0.05)]
    const sensors = Array.from({ length: 18 }, (_, i) =>
      spawn({
        shape: shapes[i % 6],
        position: scatter(6),
        collider: SENSOR,
        body: i % 5 === 0 ? { motion: 'kinematic' } : undefined,
      }),
    )
    const collider = { layer: 'visitor', ignores: ['visitor'] }
    const bodies = Array.from({ length: 18 }, (_, i) => {
      const body = { linearVelocity: scatter(i % 2 ? 3 : 0), angularVelocity: scatter(4), ccd: false }
      return spawn({ shape: shapes[i % 3], position: scatter(5), collider, body })
    })
    const visitors = [...bodies, spawn({ parent: bodies[0], shape: sphere(0.2), position: [2, 0, 0], collider })]
    const inside = new Set<string>()
    let entries = 0
    for (const entity of sensors) {
      physics.addContactListener(
        {
          added({ other }) {
            inside.add(`${entity} ${other}`)
            entries++
          },
          removed: ({ other }) => inside.delete(`${entity} ${other}`),
        },
        { entity },
      )
    }
    const wrong = []
    for (let tick = 0; tick < 200; tick++) {
      const index = Math.floor(random() * 18)
      const change = tick % 40
      if (change === 5) addComponent(world, sensors[5], Rigidbody.with({ linearVelocity: scatter(8) }))
      if (change === 15) addComponent(world, sensors[5], Rigidbody.with({ linearVelocity: [0, 0, 0] }))
      if (change === 20) teleport(physics, sensors[index], { position: scatter(4) })
      if (change === 25) addComponent(world, bodies[index], Collider.with({ shape: shapes[3] }))
      if (change === 30) teleport(physics, bodies[index], { position: scatter(4) })
      if (change === 35) shiftOrigin(physics, scatter(0.1))
      run(1)
      for (const sensor of sensors) {
        for (const visitor of visitors) {
          const distance = getSeparation(physics, sensor, visitor, 0.1)?.distance ?? 0.1
          const isRight = Math.abs(distance) < 1e-3 || distance < 0 === inside.has(`${sensor} ${visitor}`)
          if (!isRight) wrong.push({ tick, sensor, visitor, distance })
        }
      }
    }
    expect(wrong).toEqual([])
    expect(entries).toBeGreaterThan(50)
  })

  test('a sensor gives the point, the normal and the speed of an entry', async () => {
    const { spawn, run, listen } = await createContext(backend, NO_GRAVITY)
    const log = listen({ entity: spawn({ shape: box(1), collider: SENSOR }) })
    spawn({ shape: sphere(), position: [-2, 0, 0], body: { linearVelocity: [2, 0, 0] } })
    run(130)
    const [entry] = log.events
    expect(log.story()).toBe('added removed')
    expectNear([...entry.point, ...entry.normal, entry.approachSpeed], [-1, 0, 0, 1, 0, 0, 2], 0.02)
    expectNear(log.of('persisted').at(-1).normal, [-1, 0, 0], 1e-3)
  })

  test('a kinematic body reports solid ones only with kinematicContacts, by its nominal mass', async () => {
    const { spawn, ground, run, listen } = await createContext(backend)
    ground()
    const body = { motion: 'kinematic', mass: 10, linearVelocity: [0, -5, 0] } as const
    spawn({ shape: box(), position: [3, 1, 0], body })
    const asking = spawn({ shape: box(), position: [0, 1, 0], body: { ...body, kinematicContacts: true } })
    const log = listen()
    run(60)
    expect([log.story(), log.strikes().length, log.events[0].other]).toEqual(['added removed', 1, asking])
    expectNear(log.events[0].impulse, 50, 0.1)
  })

  test('a submitted contact lasts while it is submitted', async () => {
    const { physics, spawn, run, listen } = await createContext(backend)
    const wall = spawn({ shape: box(), position: [9, 0, 0] })
    const walker = spawn({ shape: box(), body: { motion: 'kinematic' } })
    const log = listen({ entity: walker })
    physics.onTick((_, tick) => {
      if (tick < 3)
        submitContact(physics, {
          self: walker,
          other: wall,
          point: [1, 0, 0],
          normal: [-1, 0, 0],
          impulse: tick ? 0 : 7,
        })
    })
    run(6)
    expect(log.events.map((event) => `${event.type} ${event.impulse}`)).toEqual([
      'added 7',
      'persisted 0',
      'persisted 0',
      'removed 0',
    ])
    expect(log.events[0].normal).toEqual([-1, 0, 0])
  })

  test('a static collider that is put into a sleeper wakes it and pushes it out', async () => {
    const { spawn, run, position, crate } = await resting(backend)
    spawn({ shape: box(), position: [-0.8, 0.5, 0] })
    run(90)
    expectNear(position(crate)[0], 0.2, 0.02)
  })
})

onEachBackend('filters', (backend) => {
  test('two colliders meet only if each accepts the other, on any of 128 layers', async () => {
    const { spawn, ground, run, position } = await createContext(backend)
    ground({ layer: 'floor', ignores: ['layer 100'] })
    const filters = Array.from({ length: 126 }, (_, index) => ({ layer: `layer ${index}` }))
    Object.assign(filters[70], { ignores: ['floor'] })
    Object.assign(filters[80], { collidesWith: ['layer 3'] })
    Object.assign(filters[90], { collidesWith: ['floor'] })
    const balls = filters.map((collider, index) =>
      spawn({ shape: sphere(), position: [index * 1.5 - 95, 0.5, 0], collider, body: {} }),
    )
    run(30)
    expect(balls.flatMap((ball, index) => (position(ball)[1] < 0 ? [index] : []))).toEqual([70, 80, 100])
    expect(() => ground({ layer: 'one too many' })).toThrow(/128 layers/)
  })

  const changes = {
    ignores: ({ world, crate, Collider }, off) =>
      addComponent(world, crate, Collider.with({ ignores: off ? ['floor'] : [] })),
    collidesWith: ({ world, floor, Collider }, off) =>
      addComponent(world, floor, Collider.with({ collidesWith: off ? [] : null })),
    ignoreCollision: ({ physics, crate, floor }, off) => ignoreCollision(physics, crate, floor, off),
  }

  test.each(Object.keys(changes))('%s applies at once to a pair that touches, also in its sleep', async (name) => {
    const context = await resting(backend)
    const { run, log, position, crate } = context
    changes[name](context, true)
    run(1)
    expect(log.story()).toBe('added removed')
    run(9)
    expect(position(crate)[1]).toBeLessThan(0.4)
    changes[name](context, false)
    run(120)
    expect(log.story()).toBe('added removed added')
    expectNear(position(crate)[1], 0.5, 0.01)
  })

  test('each collider of a body has its own filter, and a switched-off pair covers later colliders', async () => {
    const { world, physics, spawn, ground, run, position } = await createContext(backend)
    const floor = ground({ layer: 'floor' })
    const stool = spawn({ shape: box(), position: [0, 2, 0], body: {} })
    spawn({ parent: stool, shape: box(0.2, 0.5, 0.2), position: [0, -1, 0], collider: { ignores: ['floor'] } })
    const ghost = spawn({ position: [5, 2, 0], body: {} })
    ignoreCollision(physics, floor, ghost)
    run(1)
    spawn({ parent: ghost, shape: box() })
    run(90)
    expectNear(position(stool)[1], 0.5, 0.01)
    expect(position(ghost)[1]).toBeLessThan(-5)

    removeEntity(world, ghost)
    const heirs = [5, 8].map((x) => spawn({ shape: box(), position: [x, 1, 0], body: {} }))
    run(60)
    expectNear(
      heirs.map((heir) => position(heir)[1]),
      [0.5, 0.5],
      0.01,
    )
  })
})
