import {
  dropThrough,
  getRagdollParts,
  installFields,
  installRagdolls,
  instantiate,
  isDroppingThrough,
  isSleeping,
  loadScene,
  type PhysicsError,
  restoreSnapshot,
  takeSnapshot,
} from '@bitphys/core'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, addEntity, getComponent, Prefab, removeEntity } from 'bitecs'
import { describe, expect, test } from 'vitest'
import { backends, box, type Context, createContext, expectNear, sphere, turn } from '../context.js'
import { createPeers } from '../network/peers.js'
import { fitsSchema, fork, save } from '../scene/saved-game.js'
import { gridMesh } from '../shapes/surfaces.js'
import { createFieldContext } from './field-context.js'

const CORK = { shape: box(0.3, 0.1, 0.3), collider: { density: 250 }, body: {} }

/** Something in each kind of field and on each kind of surface, of which the first two sleep. */
function populate({ world, physics, spawn, run }: Context) {
  const { Fluid, GravityField, Wind } = installFields(physics)
  const fields = [
    Fluid.with({ density: 1200 }),
    GravityField.with({ point: [0, 0, 0], strength: 5, priority: 2, falloffRadius: 3 }),
    Fluid.with({ flow: [0.2, 0, 0], drag: 2, waves: [{ height: 0.4, length: 9, direction: [0, 0, 1] }] }),
    Wind.with({ velocity: [0, 30, 0], drag: 0.8 }),
  ].map((field, at) => {
    const entity = spawn({ shape: box(8), position: [20 * at, -8, 0], collider: { sensor: true } })
    addComponent(world, entity, field)
    return entity
  })
  spawn({ shape: sphere(2), position: [20, -8, 0] })
  spawn({
    shape: box(9, 0.1, 3),
    position: [80, -0.1, 0],
    collider: { oneWay: [0, 1, 0], surfaceVelocity: [0.5, 0, 0] },
  })
  const things = [
    spawn(CORK),
    spawn({ ...CORK, position: [20, -10.1, 0] }),
    spawn({ ...CORK, position: [40, 0, 0] }),
    spawn({ shape: sphere(0.2), position: [60, -8, 0], body: { mass: 5.5 } }),
    ...[78, 80, 82].map((x) => spawn({ ...CORK, position: [x, 0.1, 0] })),
  ]
  run(150)
  // One has begun to drop, and one has only just stopped: were it judged anew, it would be held.
  dropThrough(physics, things[5], 0.05)
  run(3)
  dropThrough(physics, things[6])
  return { fields, things }
}

// Only core holds this state. The golden scene takes it through snapshots and a swap on both backends.
describe('fields and surfaces', () => {
  const backend = backends[1]

  test('go on from a save, with their sleepers asleep', async () => {
    const original = await createContext(backend)
    const { things } = populate(original)
    const copy = await fork(backend, original)
    expect(fitsSchema(copy.file), JSON.stringify(fitsSchema.errors)).toBe(true)
    expect(isDroppingThrough(copy.physics, copy.twin(things[6]))).toBe(true)
    for (const context of [original, copy]) context.run(20)
    expect(things.map((thing) => isSleeping(copy.physics, copy.twin(thing)))).toEqual(things.map((_, at) => at < 2))
    for (const context of [original, copy]) context.run(40)
    for (const thing of things) expectNear(copy.position(copy.twin(thing)), original.position(thing), 0.002)
    expect(copy.position(copy.twin(things[5]))[1]).toBeLessThan(-3)
  })

  test('turn with a scene that is loaded elsewhere', async () => {
    const original = await createContext(backend)
    const { things } = populate(original)
    const copy = await fork(backend, original, { position: [0, 100, 0], rotation: turn([0, 1, 0], Math.PI) })
    for (const context of [original, copy]) context.run(60)
    for (const thing of things) {
      const [x, y, z] = original.position(thing)
      expectNear(copy.position(copy.twin(thing)), [-x, y + 100, -z], 0.005)
    }
  })

  test('wake a sleeper whose water goes just before a save, or just after a load', async () => {
    const original = await createContext(backend)
    const { fields, things } = populate(original)
    const early = await fork(backend, original)
    removeEntity(early.world, early.twin(fields[0]))
    removeEntity(original.world, fields[0])
    const late = await fork(backend, original)
    for (const copy of [early, late]) {
      copy.run(30)
      expect(copy.position(copy.twin(things[0]))[1]).toBeLessThan(-1)
      expect(isSleeping(copy.physics, copy.twin(things[1]))).toBe(true)
    }
  })

  test('reach a client on another backend', async () => {
    const { server, client, sync, twin, runBoth } = await createPeers(backend, {}, backends[0])
    const { fields, things } = populate(server)
    sync()
    runBoth(40)
    for (const thing of things) expectNear(client.position(twin(thing)), server.position(thing), 0.01)
    expect(isSleeping(client.physics, twin(things[0]))).toBe(true)
    addComponent(server.world, fields[0], installFields(server.physics).Fluid.with({ density: 1000 }))
    sync()
    runBoth(120)
    expectNear(client.position(twin(things[0]))[1], 0.05, 0.002)
  })

  test('are undone by a snapshot from before they were installed', async () => {
    const { world, physics, spawn, run, position } = await createContext(backend)
    const cork = spawn(CORK)
    const snapshot = takeSnapshot(physics)
    const heights = [false, true, false, true].map((hasWater) => {
      restoreSnapshot(physics, snapshot)
      if (hasWater) {
        const pond = spawn({ shape: box(5), position: [0, -5, 0], collider: { sensor: true } })
        addComponent(world, pond, installFields(physics).Fluid)
      }
      run(30)
      return position(cork)[1]
    })
    expect(heights.slice(2)).toEqual(heights.slice(0, 2))
    expect([heights[0] < -1, heights[1] > 0]).toEqual([true, true])
  })

  test('are copied from a prefab, and do nothing in it', async () => {
    const { world, physics, Fluid, volume, spawn, run, position } = await createFieldContext(backend)
    const waves = [{ height: 0, length: 2, direction: [1, 0, 0] }]
    const prefab = volume(Fluid.with({ density: 500, waves }), { shape: box(5), position: [0, -5, 0] })
    addComponent(world, prefab, Prefab)
    const pond = instantiate(physics, prefab, { position: [20, -5, 0] })
    const corks = [0, 20].map((x) => spawn({ ...CORK, position: [x, 0, 0] }))
    run(60)
    expect(position(corks[0])[1]).toBeLessThan(-4)
    expectNear(position(corks[1])[1], 0, 0.002)
    expect(getComponent(world, pond, Fluid)).toEqual({ density: 500, drag: 1, flow: [0, 0, 0], waves, height: null })
  })

  test('carry, catch, drop and float a ragdoll', async () => {
    const { world, physics, sea, spawn, wait, position, velocity } = await createFieldContext(backend)
    sea({ density: 2500 })
    spawn({ shape: box(20, 0.05, 5), position: [0, 2, 0], collider: { oneWay: [0, 1, 0], surfaceVelocity: [1, 0, 0] } })
    const doll = spawn({ position: [0, 2.1, 0], rotation: turn([1, 0, 0], 1) })
    addComponent(
      world,
      doll,
      installRagdolls(physics).Ragdoll.with({ definition: ragdollFromSkeleton(createDummy()), limp: true }),
    )
    wait(3)
    const parts = getRagdollParts(physics, doll).map(({ entity }) => entity)
    for (const part of parts) expectNear(velocity(part), [1, 0, 0], 0.1)
    dropThrough(physics, doll)
    wait(15)
    for (const part of parts) {
      expectNear(position(part)[1], 0, 0.2)
      expect(isSleeping(physics, part)).toBe(true)
    }
  })

  test('let a dynamic planet and its settlers sleep', async () => {
    const context = await createFieldContext(backend, { gravity: [0, 0, 0] })
    const { physics, GravityField, volume, spawn, wait } = context
    const planet = spawn({ shape: sphere(3), body: { mass: 1e7 } })
    volume(GravityField.with({ point: [0, 0, 0] }), { shape: sphere(10), parent: planet })
    const crates = [-3.3, 3.3].map((x) => spawn({ shape: box(0.25), position: [x, 0, 0], body: {} }))
    wait(3)
    for (let tick = 0; tick < 3; tick++) {
      physics.tick()
      expect([planet, ...crates].map((entity) => isSleeping(physics, entity))).toEqual([true, true, true])
    }
  })

  test('report what is impossible, once, and work when it is put right', async () => {
    const errors: PhysicsError[] = []
    const context = await createFieldContext(backend, { onError: (error) => errors.push(error) })
    const { world, physics, Collider, Transform, Fluid, GravityField, Wind, volume, spawn, run, position } = context
    expect(() => Fluid.with({ density: 0 })).toThrow('Fluid.density')
    expect(() => Fluid.with({ waves: [{ height: 1 } as never] })).toThrow('Fluid.waves[0].length is required')
    expect(() => GravityField.with({ direction: [0, 0, 0] })).toThrow('GravityField.direction')
    expect(() => Wind.with({ velocity: [0, Number.NaN, 0] })).toThrow('Wind.velocity')

    const solid = volume(Fluid.with(), { shape: box(5), position: [0, -5, 0], collider: { sensor: false } })
    const bare = addEntity(world, Transform, Wind)
    const hollow = volume(GravityField.with(), { shape: gridMesh(2, 1), position: [50, 0, 0] })
    run(3)
    expect(errors.map(({ code, entity, message }) => [code, entity, message])).toEqual([
      ['invalid-value', solid, expect.stringMatching(/Fluid.*its Collider is solid/)],
      ['invalid-value', bare, expect.stringMatching(/Wind.*no Collider/)],
      ['invalid-value', hollow, expect.stringMatching(/GravityField.*no inside/)],
    ])
    errors.length = 0

    addComponent(world, solid, Collider.with({ sensor: true }))
    addComponent(world, solid, Fluid.with({ height: () => Number.NaN }))
    Fluid.time[solid] = Number.NaN
    const cork = spawn(CORK)
    run(90)
    expect(errors.slice(0, 2).map(({ field }) => field)).toEqual(['Fluid.time', 'The result of Fluid.height'])
    expect(errors.length).toBe(91)
    expectNear(position(cork)[1], 0.05, 0.002)
    const { file } = save(physics)
    expect(() => loadScene(physics, { ...file, nodes: [{ components: { Fluid: { drag: -1 } } }] })).toThrow(
      'Fluid.drag',
    )
  })
})
