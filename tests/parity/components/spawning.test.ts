import {
  type Backend,
  getMassProperties,
  getStats,
  ignoreCollision,
  instantiate,
  isSleeping,
  type Shape,
  spawnMany,
} from '@bitphys/core'
import { addComponent, addEntity, getAllEntities, getComponent, hasComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, capsule, createContext, cylinder, expectNear, onEachBackend, sphere, turn } from '../context.js'

const WEDGE = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]

/** A backend that counts the bodies it is told to remove, and with `tunes` off has no `tuneBody`. */
function watch(backend: Backend, tunes = true) {
  const counts = { removed: 0 }
  const createEngine: Backend['createEngine'] = async (settings) => {
    const engine = await backend.createEngine(settings)
    const remove = engine.removeBodies.bind(engine)
    engine.removeBodies = (bodies) => {
      counts.removed += bodies.length
      remove(bodies)
    }
    if (!tunes) engine.tuneBody = undefined
    return engine
  }
  return { counts, backend: { name: backend.name, createEngine } }
}

onEachBackend('spawning', (backend) => {
  test('a collider that is enabled has the form and the centre of mass that it was given meanwhile', async () => {
    const { world, ground, spawn, run, position, Transform, Collider, Rigidbody } = await createContext(backend)
    ground()
    const changes = [
      { height: 0.5, setter: Collider.with({ friction: 0.9 }) },
      { height: 1, setter: Transform.with({ scale: [2, 2, 2] }) },
      { height: 0.25, setter: Collider.with({ center: [0, 0.25, 0] }) },
      { height: 0.5, setter: Rigidbody.with({ centerOfMass: [0, -0.3, 0] }) },
    ]
    const entities = changes.map((_, i) =>
      spawn({ shape: box(), position: [4 * i, 1.2, 0], collider: { enabled: false }, body: {} }),
    )
    run(2)
    for (const [i, entity] of entities.entries()) addComponent(world, entity, changes[i].setter)
    run(2)
    for (const entity of entities) addComponent(world, entity, Collider.with({ enabled: true }))
    run(90)
    for (const [i, entity] of entities.entries()) expectNear(position(entity)[1], changes[i].height, 0.01)
  })

  test('colliders that come one after another keep their own material and filter', async () => {
    const { physics, ground, spawn, run, position } = await createContext(backend)
    const floor = ground({ layer: 'floor', friction: 1, frictionCombine: 'min' })
    const slides = { linearVelocity: [0, 0, 3] }
    const [rough, ignored, alike, smooth, filtered] = [
      {},
      {},
      {},
      { friction: 0 },
      { friction: 0, ignores: ['floor'] },
    ].map((collider, i) => spawn({ shape: box(), position: [3 * i, 0.5, 0], collider, body: slides }))
    ignoreCollision(physics, ignored, floor)
    run(60)
    for (const entity of [rough, alike]) expectNear(position(entity).slice(1), [0.5, 3 ** 2 / 9.81], 0.05)
    expectNear(position(smooth).slice(1), [0.5, 3], 0.02)
    for (const entity of [ignored, filtered]) expect(position(entity)[1]).toBeLessThan(-4)
  })

  test('bodies that differ in one thing each have their own mass, and a change reaches only its entity', async () => {
    const { world, physics, spawn, Collider, Rigidbody } = await createContext(backend)
    const hull: Shape = { type: 'hull', points: WEDGE }
    const kinds = [
      { mass: 1000, make: { shape: box() } },
      { mass: 2000, make: { shape: box(), scale: [2, 1, 1] } },
      { mass: 500, make: { shape: box(), collider: { density: 500 } } },
      { mass: 7, make: { shape: box(), body: { mass: 7 } } },
      { mass: 1, make: { shape: box(), collider: { sensor: true } } },
      { mass: 250 * Math.PI, make: { shape: cylinder(0.5, 0.5) } },
      { mass: (1250 / 3) * Math.PI, make: { shape: capsule(0.5, 0.5) } },
      { mass: (500 / 3) * Math.PI, make: { shape: sphere(0.5) } },
      { mass: 1000 / 6, make: { shape: hull } },
      { mass: 8000 / 6, make: { shape: hull, scale: [2, 2, 2] } },
    ]
    for (let round = 0; round < 3; round++) {
      const bodies = kinds.flatMap(({ mass, make }) => [0, 1].map(() => [spawn({ body: {}, ...make }), mass]))
      for (const [entity, mass] of bodies) expectNear(getMassProperties(physics, entity).mass / mass, 1, 1e-9)
      const [[first], [second]] = bodies
      addComponent(world, first, Collider.with({ density: 10, center: [0, 1, 0] }))
      addComponent(world, first, Rigidbody.with({ linearDamping: 3 }))
      expect(getMassProperties(physics, first)).toMatchObject({ mass: 10, localCenterOfMass: [0, 1, 0] })
      expect(getMassProperties(physics, second)).toMatchObject({ mass: 1000, localCenterOfMass: [0, 0, 0] })
      expect(getComponent(world, second, Rigidbody).linearDamping).toBe(0)
      for (const [entity] of bodies) removeEntity(world, entity)
    }
    physics.tick()
    expect(getStats(physics)).toMatchObject({ bodies: 0, shapes: 0 })
  })

  test('changing the points that were read from a hull does not reach an equal hull', async () => {
    const { world, spawn, Collider } = await createContext(backend)
    const shape: Shape = { type: 'hull', points: WEDGE }
    const { points } = getComponent(world, spawn({ shape }), Collider).shape
    const original = [...points]
    points[0] = 9
    expect([...getComponent(world, spawn({ shape }), Collider).shape.points]).toEqual(original)
  })

  test('spawnMany gives what addEntity gives, to the bit', async () => {
    const items = Array.from({ length: 20 }, (_, i) => ({
      position: [0.9 * (i % 4), 1 + 0.3 * i, 0],
      rotation: turn([0, 0, 1], i),
      scale: [1, 1 + (i % 3), 1],
      linearVelocity: [0, -i, 1],
      angularVelocity: [i, 0, 0],
    }))
    const [many, single] = [await createContext(backend), await createContext(backend)]
    for (const { ground } of [many, single]) ground()
    const Tag = {}
    const setters = [many.Collider.with({ shape: box(0.2) }), many.Transform.with({ position: [9, 9, 9] })]
    const spawned = spawnMany(many.physics, [...setters, many.Rigidbody, Tag], {
      positions: new Float64Array(items.flatMap((item) => item.position)),
      rotations: items.flatMap((item) => item.rotation),
      scales: items.flatMap((item) => item.scale),
      linearVelocities: items.flatMap((item) => item.linearVelocity),
      angularVelocities: items.flatMap((item) => item.angularVelocity),
    })
    const added = items.map(({ linearVelocity, angularVelocity, ...pose }) =>
      single.spawn({ ...pose, shape: box(0.2), body: { linearVelocity, angularVelocity } }),
    )
    for (const { run } of [many, single]) run(40)
    expect(spawned.map(many.position)).toEqual(added.map(single.position))
    expect(spawned.every((entity) => hasComponent(many.world, entity, Tag))).toBe(true)
  })

  test('spawnMany names what it refuses, and leaves nothing', async () => {
    const { world, physics, Rigidbody } = await createContext(backend, { maxEntities: 8 })
    const positions = [0, 0, 0, 1, 1, 1]
    const cases: [object[], object, RegExp][] = [
      [[], {}, /positions is required/],
      [[], { positions: [0, 0] }, /positions must be a flat list with 3 numbers/],
      [[], { positions: [0, 0, 0, 1, Number.NaN, 1] }, /positions: item 1 must be three finite numbers/],
      [[], { positions, rotations: [0, 0, 0, 1] }, /rotations has 1 items, but there are 2/],
      [[], { positions, scales: [1, 1, 1, 1, 0, 1] }, /scales: item 1/],
      [[], { positions, linearVelocities: positions }, /needs a Rigidbody/],
      [[], { positions, colours: [] }, /no setting 'colours'/],
      [[Rigidbody, null], { positions }, /components\[1\] must be a component/],
      [[Rigidbody], { positions: new Float32Array(30) }, /maxEntities/],
    ]
    for (const [components, arrays, message] of cases) {
      expect(() => spawnMany(physics, components, arrays)).toThrow(message)
      expect(getAllEntities(world)).toEqual([])
    }
  })

  test('a spawn or a copy that passes maxEntities leaves the room that there was', async () => {
    const { physics } = await createContext(backend, { maxEntities: 8 })
    const spawn = (count: number, ...components: object[]) =>
      spawnMany(physics, components, { positions: new Float32Array(3 * count) })
    expect(() => spawn(20)).toThrow(/maxEntities/)
    const [root] = spawn(1)
    spawn(4, physics.components.Parent.with({ entity: root }))
    expect(() => instantiate(physics, root)).toThrow(/maxEntities/)
    expect(spawn(3)).toEqual([6, 7, 8])
  })
})

onEachBackend('changing a body in place', (backend) => {
  test('a tower and a chain go on to the bit through changes that are taken back before they matter', async () => {
    const watched = watch(backend)
    async function play(changes: boolean) {
      const { world, ground, spawn, run, position, listen, Rigidbody, Joint } = await createContext(watched.backend)
      ground()
      const body = { canSleep: false, angularDamping: 0 }
      const bodies = [0, 1, 2, 3].map((i) => spawn({ shape: box(), position: [0, 0.5 + i, 0], body }))
      for (let i = 1; i <= 3; i++) {
        const link = spawn({ shape: sphere(0.1), position: [10 + i, 10, 0], body })
        addEntity(
          world,
          Joint.with({ type: 'point', a: link, b: i > 1 ? bodies.at(-1) : null, anchor: [9 + i, 10, 0] }),
        )
        bodies.push(link)
      }
      run(30)
      const log = listen()
      for (let tick = 1; tick <= 30; tick++) {
        // Too little for a float to tell, but another description.
        const tiny = Rigidbody.with({ linearDamping: tick * 1e-30, gravityScale: 1 + tick * 1e-12 })
        if (changes) for (const entity of bodies) addComponent(world, entity, tiny)
        run(1)
      }
      return { positions: bodies.map(position), story: log.story() }
    }
    expect(await play(true)).toEqual(await play(false))
    expect(watched.counts.removed).toBe(0)
  })

  test.each([true, false])('new damping and gravity scales hold from the next tick (tuneBody: %s)', async (tunes) => {
    const watched = watch(backend, tunes)
    const { world, physics, ground, spawn, run, velocity, spin, Rigidbody } = await createContext(watched.backend)
    ground()
    const body = { linearVelocity: [4, 0, 0], angularVelocity: [0, 2, 0], gravityScale: 0, angularDamping: 0 }
    const flying = spawn({ shape: sphere(), position: [0, 50, 0], body })
    const sleeper = spawn({ shape: box(), position: [9, 0.5, 0], body: {} })
    run(60)
    expect(isSleeping(physics, sleeper)).toBe(true)
    addComponent(world, flying, Rigidbody.with({ linearDamping: 2, angularDamping: 1 }))
    // With a setting that asks for a rebuild, but changes nothing.
    addComponent(world, sleeper, Rigidbody.with({ gravityScale: -1, mass: null }))
    run(30)
    expectNear([velocity(flying)[0], spin(flying)[1]], [4 * Math.exp(-1), 2 * Math.exp(-0.5)], 1e-3)
    expectNear(velocity(sleeper)[1], 9.81 / 2, 0.02)
    expect(watched.counts.removed).toBe(tunes ? 0 : 2)
  })

  test('a new material holds from the next tick, and the tower on it does not stir', async () => {
    const watched = watch(backend)
    const { world, ground, spawn, run, velocity, listen, Collider } = await createContext(watched.backend)
    const floor = ground({ friction: 0 })
    const slider = spawn({ shape: box(1, 0.2, 1), position: [9, 0.2, 0], body: { linearVelocity: [5, 0, 0] } })
    const tower = [0, 1, 2, 3, 4].map((i) =>
      spawn({ shape: box(), position: [0, 0.5 + i, 0], body: { canSleep: false } }),
    )
    run(90)
    const log = listen()
    run(1)
    const story = log.story()
    addComponent(world, floor, Collider.with({ friction: 0.5 }))
    for (const entity of tower) addComponent(world, entity, Collider.with({ friction: 0.6 }))
    for (let tick = 0; tick < 30; tick++) {
      run(1)
      for (const entity of tower) expectNear(velocity(entity)[1], 0, 1e-3)
    }
    expectNear(velocity(slider)[0], 5 - (0.5 * 9.81) / 2, 0.05)
    expect([log.story(), watched.counts.removed]).toEqual([story, 0])
  })
})
