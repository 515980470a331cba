import {
  addImpulse,
  getBodyId,
  getChildren,
  getMassProperties,
  getMotion,
  getStats,
  getWorldTransform,
  ignoreCollision,
  instantiate,
  isSleeping,
  raycast,
  setParent,
  teleport,
} from '@bitphys/core'
import {
  addComponent,
  addComponents,
  addPrefab,
  entityExists,
  getComponent,
  removeComponent,
  removeEntity,
} from 'bitecs'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  sphere,
  turn,
} from '../context.js'

const Y = [0, 1, 0]
const Z = [0, 0, 1]

onEachBackend('hierarchy', (backend) => {
  test('child colliders are one body, and keep their own entity, material and sensor flag', async () => {
    const { physics, spawn, ground, run, listen, position } = await createContext(backend)
    const floor = ground()
    const table = spawn({ position: [0, 1.01, 0], body: {} })
    const legs = [-1, 1].map((x) => spawn({ parent: spawn({ parent: table }), shape: box(), position: [x, -0.5, 0] }))
    const aura = spawn({ parent: table, shape: sphere(3), collider: { sensor: true } })
    const log = listen({ entity: table })
    run(60)
    expect(getStats(physics).bodies).toBe(2)
    expectNear([getMassProperties(physics, table).mass, position(table)[1]], [2000, 1], 0.01)
    expect(
      log
        .of('added')
        .map((event) => [event.self, event.selfBody, event.other, event.sensor])
        .sort(),
    ).toEqual([
      [legs[0], table, floor, false],
      [legs[1], table, floor, false],
      [aura, table, floor, true],
    ])
    expect(raycast(physics, { origin: [1, 5, 0], direction: [0, -1, 0] })).toMatchObject({
      entity: legs[1],
      body: table,
    })
    expect(getBodyId(physics, legs[0])).toBe(getBodyId(physics, table))
  })

  test("changing a child updates the mass, with no jump in the pose or in the other colliders' contacts", async () => {
    const { world, physics, spawn, ground, run, listen, position, Transform, Collider } = await createContext(backend)
    ground()
    const base = spawn({ shape: box(2, 0.5, 2), position: [0, 0.5, 0], body: {} })
    const log = listen({ entity: base })
    run(60)
    const rest = position(base)
    const load = spawn({ position: [1, 1.5, 0] })
    const steps = [
      [
        () => setParent(physics, load, base) ?? addComponent(world, load, Collider.with({ shape: box() })),
        17_000,
        1 / 17,
      ],
      [() => Object.assign(Transform.positionX, { [load]: -1.7 }), 17_000, -0.1],
      [() => Object.assign(Collider.enabled, { [load]: 0 }), 16_000, 0],
      [() => addComponent(world, load, Collider.with({ enabled: true, density: 4000 })), 20_000, -0.34],
      [
        () =>
          setParent(physics, load, spawn({ body: { gravityScale: 0 } })) ??
          teleport(physics, load, { position: [0, 9, 0] }),
        16_000,
        0,
      ],
    ] as const
    for (const [change, mass, centre] of steps) {
      change()
      for (let tick = 0; tick < 20; tick++) {
        run(1)
        expectNear(position(base), rest, 0.003)
      }
      const properties = getMassProperties(physics, base)
      expectNear([properties.mass, properties.localCenterOfMass[0]], [mass, centre], 1e-3)
    }
    expect([log.story(), log.strikes()]).toEqual(['added', []])
  })

  test('a hammer spins about its centre of mass, and its Transform stays at its origin', async () => {
    const { physics, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    const hammer = spawn({
      shape: box(0.05, 0.5, 0.05),
      collider: { center: [0, 0.5, 0] },
      body: { angularVelocity: [0, 0, 2], angularDamping: 0 },
    })
    const head = spawn({ parent: hammer, shape: box(0.1), position: [0, 1, 0], collider: { density: 11_250 } })
    const centre = (10 * 0.5 + 90 * 1) / 100
    for (let tick = 1; tick <= 120; tick++) {
      run(1)
      const angle = (2 * tick) / 60
      expectNear(getMassProperties(physics, hammer).centerOfMass, [0, centre, 0], 1e-4)
      expectNear(position(hammer), [centre * Math.sin(angle), centre - centre * Math.cos(angle), 0], 1e-3)
      expectNear(position(head), [-0.05 * Math.sin(angle), centre + 0.05 * Math.cos(angle), 0], 1e-3)
    }
  })

  test('mass, centerOfMass and inertia may be given, and a lopsided body turns about its principal axes', async () => {
    const { physics, spawn, spin } = await createContext(backend, NO_GRAVITY)
    const given = spawn({
      shape: box(),
      scale: [2, 1, 1],
      body: { mass: 3, centerOfMass: [0.25, 0, 0], inertia: [1, 2, 4] },
    })
    expect(getMassProperties(physics, given)).toMatchObject({ mass: 3, centerOfMass: [0.5, 0, 0], inertia: [1, 2, 4] })
    addImpulse(physics, given, [0, 8, 0], [1.5, 0, 0])
    expectNear(spin(given), [0, 0, 2], 1e-6)

    const rod = spawn({
      shape: box(1, 0.1, 0.1),
      position: [0, 9, 0],
      collider: { rotation: turn(Z, Math.PI / 4) },
      body: { mass: 3 },
    })
    addImpulse(physics, rod, [0, 0, 1], [-Math.SQRT1_2, 9 + Math.SQRT1_2, 0])
    expectNear(spin(rod), [50 * Math.SQRT1_2, 50 * Math.SQRT1_2, 0], 1e-3)
  })

  test('round shapes stay round under non-uniform scale, and scale can change at run time', async () => {
    const { physics, spawn, ground, run, position, Transform } = await createContext(backend)
    ground()
    const parent = spawn({ scale: [3, 1, -2] })
    const shapes = [sphere(0.5), capsule(0.25, 1), cylinder(0.25, 1)]
    const colliders = shapes.map((shape, index) => spawn({ parent, shape, position: [index * 3, 9, 0] }))
    const radii = colliders.map(
      (_, index) => -raycast(physics, { origin: [index * 9, 9, -5], direction: [0, 0, 1] }).point[2],
    )
    expectNear(radii, [1.5, 0.75, 0.75], 1e-6)

    const crate = spawn({ parent: spawn({ position: [0, 0, 20] }), shape: box(), position: [0, 0.5, 0], body: {} })
    const rider = spawn({ shape: box(0.2), position: [0, 1.2, 20], body: {} })
    run(90)
    Transform.scaleY[crate] = 0.5
    run(90)
    expectNear([position(crate)[1], position(rider)[1], getMassProperties(physics, crate).mass], [0.25, 0.7, 500], 0.01)
  })

  test('setParent keeps the world pose and the velocity, and Parent keeps the local Transform', async () => {
    const context = await createContext(backend, NO_GRAVITY)
    const { world, physics, spawn, run, position, velocity, Parent } = context
    const parent = spawn({ position: [1, 2, 3], rotation: turn(Y, 1), scale: [-2, 2, 2] })
    const ball = spawn({ shape: sphere(), rotation: turn(Z, 0.5), body: { linearVelocity: [1, 0, 0] } })
    run(30)
    const before = getWorldTransform(physics, ball)
    setParent(physics, ball, parent)
    run(30)
    const after = getWorldTransform(physics, ball)
    expectNear([...after.position, ...after.rotation, ...after.scale], [1, 0, 0, ...before.rotation, 1, 1, 1], 1e-5)
    expect([getChildren(physics, parent), getComponent(world, ball, Parent)]).toEqual([[ball], { entity: parent }])
    setParent(physics, ball, null)
    expectNear([...position(ball), ...velocity(ball)], [1, 0, 0, 1, 0, 0], 1e-5)

    addComponent(world, ball, Parent.with({ entity: spawn({ position: [0, 5, 0] }) }))
    expectNear(position(ball), [1, 5, 0], 1e-5)
    removeComponent(world, ball, Parent)
    expectNear(position(ball), [1, 0, 0], 1e-5)
  })

  test('a simulated dynamic body is carried by teleport alone, and a disabled one follows its parent', async () => {
    const { physics, spawn, run, position, Transform, Collider } = await createContext(backend, NO_GRAVITY)
    const parent = spawn()
    const loose = spawn({ parent, shape: box(), position: [0, 1, 0], body: {} })
    const dormant = spawn({ parent, shape: box(), position: [0, 5, 0], body: {}, collider: { enabled: false } })
    Transform.positionZ[parent] = 1
    run(1)
    Transform.positionX[parent] = 4
    run(1)
    expectNear([...position(loose), ...position(dormant), Transform.positionX[loose]], [0, 1, 1, 4, 5, 1, -4], 1e-6)
    teleport(physics, parent, { position: [14, 0, 1] })
    Collider.enabled[dormant] = 1
    run(1)
    expectNear([...position(loose), ...position(dormant)], [10, 1, 1, 14, 5, 1], 1e-6)

    Transform.positionY[parent] = 100
    Transform.positionY[loose] = 2
    run(1)
    expectNear([position(loose)[1], position(dormant)[1]], [102, 5], 1e-5)
  })

  test('a child is drawn rigidly on its spinning parent', async () => {
    const { physics, spawn, drawn } = await createContext(backend, { ...NO_GRAVITY, tickRate: 10 })
    const wheel = spawn({ shape: sphere(), scale: [2, 2, 2], body: { angularVelocity: [0, 5, 0], angularDamping: 0 } })
    const mark = spawn({ parent: wheel, position: [1, 0, 0] })
    physics.update(0.1)
    for (let frame = 1; frame <= 30; frame++) {
      physics.update(0.013)
      const angle = 5 * 0.013 * frame
      expectNear(drawn(mark), [2 * Math.cos(angle), 0, -2 * Math.sin(angle)], 1e-4)
    }
  })

  test('moving the parent of static colliders moves them, and wakes what rests on them', async () => {
    const { physics, spawn, run, position, Transform } = await createContext(backend)
    const level = spawn()
    spawn({ parent: level, shape: box(3, 0.5, 3), position: [0, -0.5, 0] })
    const crate = spawn({ shape: box(), position: [0, 0.5, 0], body: {} })
    run(90)
    expect(isSleeping(physics, crate)).toBe(true)
    Transform.positionY[level] = -1
    run(90)
    expectNear(position(crate)[1], -0.5, 0.01)
  })

  test('removing an entity removes its descendants, and removing a Rigidbody hands its colliders up', async () => {
    const { world, physics, spawn, run, Rigidbody } = await createContext(backend)
    const root = spawn({ body: { motion: 'kinematic' } })
    const middle = spawn({ parent: root, body: {} })
    const leaf = spawn({ parent: middle, shape: box() })
    expect(getMotion(physics, leaf)).toBe('dynamic')
    removeComponent(world, middle, Rigidbody)
    expect(getMotion(physics, leaf)).toBe('kinematic')
    run(1)
    removeEntity(world, root)
    run(1)
    expect([entityExists(world, middle), entityExists(world, leaf), getStats(physics).bodies]).toEqual([
      false,
      false,
      0,
    ])
  })

  test('instantiate copies a subtree to a pose, with its references remapped', async () => {
    const { world, physics, spawn, ground, run, position, Transform, Collider, Rigidbody } =
      await createContext(backend)
    ground()
    const prefab = addPrefab(world)
    addComponents(world, prefab, Transform.with({ scale: [2, 2, 2] }), Collider.with({ shape: box() }), Rigidbody)
    const inner = spawn({ parent: prefab, shape: sphere(0.25), position: [0.1, 0, 0], body: {} })
    ignoreCollision(physics, prefab, inner)
    const copies = []
    const onCopy = (source, copy, remap) => copies.push([source, copy, remap(inner)])
    const copy = instantiate(physics, prefab, { position: [5, 1, 0], rotation: turn(Y, Math.PI / 2), onCopy })
    const [innerCopy] = getChildren(physics, copy)
    expect(copies).toEqual([
      [prefab, copy, innerCopy],
      [inner, innerCopy, innerCopy],
    ])
    run(60)
    expectNear(
      [...position(copy), ...position(innerCopy), ...position(inner)],
      [5, 1, 0, 5, 0.5, -0.2, 0.2, 0, 0],
      0.01,
    )

    const fail = () => {
      throw new Error('no mesh')
    }
    expect(() => instantiate(physics, prefab, { onCopy: fail })).toThrow('no mesh')
    run(1)
    expect(getStats(physics).bodies).toBe(3)
  })

  test('one body takes 10,000 child colliders', async () => {
    const { world, physics, spawn, run, Transform } = await createContext(backend, {
      ...NO_GRAVITY,
      maxEntities: 10_001,
    })
    const root = spawn({ body: { motion: 'kinematic' } })
    const shape = box(0.4)
    const children = Array.from({ length: 10_000 }, (_, i) =>
      spawn({ parent: root, shape, position: [i % 100, 0, Math.floor(i / 100)] }),
    )
    run(1)
    Transform.positionY[root] = 0.01
    run(1)
    const hit = raycast(physics, { origin: [37, 9, 52], direction: [0, -1, 0] })
    expect(hit.entity).toBe(children[5237])
    expectNear(hit.point[1], 0.41, 1e-6)
    removeEntity(world, root)
    run(1)
    expect(getStats(physics)).toMatchObject({ bodies: 0, shapes: 0 })
  })
})
