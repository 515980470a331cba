import {
  castShape,
  getRagdollParts,
  getWorldTransform,
  type Hit,
  installCharacters,
  installDestructibles,
  installRagdolls,
  keepHistory,
  overlapShape,
  raycast,
  raycastAll,
  restoreSnapshot,
  shatter,
  takeSnapshot,
  teleport,
} from '@bitphys/core'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import {
  box,
  type Context,
  capsule,
  createContext,
  expectNear,
  NO_GRAVITY,
  onEachBackend,
  seededRandom,
  sphere,
} from '../context.js'
import { dummy } from '../features/ragdolls/figures.js'

/** Things that fall, sleep, jump, change and come and go. `play` makes the changes of one tick. */
function addBustle({ world, physics, spawn, ground, Collider }: Context) {
  const random = seededRandom(5)
  const place = () => [random() * 6 - 3, 0.3 + random() * 2, random() * 6 - 3]
  const shapes = [box(0.3), sphere(0.4), capsule(0.1, 0.6), box(0.8, 0.05, 0.4)]
  ground()
  const add = (index: number) =>
    spawn({ shape: shapes[index % 4], position: place(), body: index % 5 === 0 ? undefined : { angularDamping: 3 } })
  const things = Array.from({ length: 24 }, (_, index) => add(index))
  for (const parent of things.slice(1, 4)) spawn({ shape: box(0.2), position: [0.5, 0, 0], parent })
  spawn({ shape: box(1, 0.1, 1), position: [-3, 1.5, 0], body: { motion: 'kinematic', angularVelocity: [0, 2, 1] } })
  const whole = spawn({ shape: box(0.5), position: [2, 0.5, 2] })
  addComponent(world, whole, installDestructibles(physics).Destructible.with({ minImpulse: null, burst: 2 }))
  for (const x of [-0.25, 0.25]) {
    spawn({ shape: box(0.25, 0.5, 0.5), position: [x, 0, 0], parent: whole, body: {}, collider: { enabled: false } })
  }
  const { Character } = installCharacters(physics)
  const walker = spawn({ position: [-4, 0, 1] })
  addComponent(world, walker, Character.with({ move: [3, 0, 0] }))

  /** Returns the entity that it has removed, if any. */
  return function play(tick: number): number | undefined {
    const index = 4 + (tick % 20)
    const thing = things[index]
    if (tick === 40) shatter(physics, whole)
    if (tick % 30 === 15) addComponent(world, walker, Character.with({ height: tick % 60 === 15 ? 0.9 : 1.8 }))
    if (tick % 7 === 0) teleport(physics, thing, { position: place() })
    else if (tick % 11 === 0) addComponent(world, thing, Collider.with({ shape: shapes[tick % 4] }))
    else if (tick % 13 === 0) addComponent(world, thing, Collider.with({ layer: 'ghost' }))
    else if (tick % 17 === 0) addComponent(world, thing, Collider.with({ enabled: !Collider.enabled[thing] }))
    else if (tick % 19 === 0) addComponent(world, thing, Collider.with({ sensor: true }))
    else if (tick % 9 === 0) {
      removeEntity(world, thing)
      things[index] = add(index)
      return thing
    }
    return undefined
  }
}

/** Queries of every kind, which depend only on `seed`. They leave out the entities in `hidden`. */
function ask({ physics }: Context, seed: number, hidden: number[], tick?: number) {
  const random = seededRandom(seed)
  const predicate = (entity: number) => !hidden.includes(entity)
  return Array.from({ length: 3 }, (_, index) => {
    const filter = { tick, predicate, sensors: index % 2 === 0, ignoreLayers: index % 3 ? [] : ['ghost'] }
    const ray = { ...filter, origin: [-6, 0.2 + random(), random() * 6 - 3], direction: [1, 0, random() * 0.4 - 0.2] }
    return {
      first: raycast(physics, ray),
      all: raycastAll(physics, { ...ray, maxDistance: 8 }),
      shape: castShape(physics, { ...ray, shape: sphere(0.15) }),
      overlaps: overlapShape(physics, { ...filter, shape: box(1, 0.5, 1), position: [random() * 6 - 3, 0.7, 0] }),
    }
  })
}

/** A cast's last bits depend on how far earlier hits have let it look. */
const rounded = (value: unknown) =>
  JSON.parse(JSON.stringify(value), (_, item) => (typeof item === 'number' ? Math.round(item * 1e6) + 0 : item))

onEachBackend('queries of an earlier tick', (backend) => {
  it('give what the same queries gave then, but for the entities that are gone', async () => {
    const context = await createContext(backend)
    const history = keepHistory(context.physics, { ticks: 20 })
    const play = addBustle(context)
    const TICKS = 100
    // A first run finds out when each id loses its owner.
    const trial = await createContext(backend)
    const playTrial = addBustle(trial)
    const removed = Array.from({ length: TICKS }, (_, tick) => [playTrial(tick), trial.run(1)][0] ?? 0)

    const AGES = [1, 20]
    const answers: ReturnType<typeof ask>[][] = []
    const hits = new Set<number>()
    for (let tick = 0; tick < TICKS; tick++) {
      play(tick)
      for (const [index, age] of AGES.entries()) {
        if (age > tick) continue
        const then = answers[tick - age][index]
        expect(rounded(ask(context, tick - age, [], tick - age))).toEqual(rounded(then))
        for (const hit of then.flatMap((answer) => answer.all)) hits.add(hit.entity)
      }
      answers.push(AGES.map((age) => ask(context, tick, removed.slice(tick + 1, tick + age + 1))))
      expect(rounded(ask(context, tick, [], tick))).toEqual(rounded(ask(context, tick, [])))
      context.run(1)
    }
    expect(hits.size).toBeGreaterThan(20)
    expect(history.oldestTick).toBe(TICKS - 20)
  })

  it('change nothing in the simulation', async () => {
    const places = []
    for (const isKept of [false, true]) {
      const context = await createContext(backend)
      const play = addBustle(context)
      if (isKept) keepHistory(context.physics)
      for (let tick = 0; tick < 50; tick++) {
        play(tick)
        if (isKept) ask(context, tick, [], tick * 0.9)
        context.run(1)
      }
      places.push(Object.values(context.Transform).map((field) => [...field.slice(0, 64)]))
    }
    expect(places[1]).toEqual(places[0])
  })

  it('see the history of whichever snapshot has been restored', async () => {
    const context = await createContext(backend)
    const { physics, run } = context
    const play = addBustle(context)
    const start = takeSnapshot(physics)
    const history = keepHistory(physics, { ticks: 10 })
    const askAll = () => [0, 3.5, 9.5].map((ticks) => ask(context, 1, [], history.oldestTick + ticks))
    // Two futures that differ, each longer than the history.
    const futures = [0, 7].map((first) => {
      restoreSnapshot(physics, start)
      expect(history.oldestTick).toBe(0)
      for (let tick = first; tick < 15; tick += 7) play(tick)
      run(25)
      return { snapshot: takeSnapshot(physics), answers: askAll() }
    })
    expect(futures[0].answers).not.toEqual(futures[1].answers)
    for (const { snapshot, answers } of futures) {
      run(4)
      restoreSnapshot(physics, snapshot)
      expect(history.oldestTick).toBe(15)
      expect(askAll()).toEqual(answers)
    }
  })

  it('take no more memory as time passes, and none for what stands still', async () => {
    const sizes = []
    for (const ticks of [1, 50]) {
      const { world, physics, spawn, run, Collider } = await createContext(backend, NO_GRAVITY)
      for (let x = 0; x < 100; x++) spawn({ shape: box(), position: [2 * x, 5, 0] })
      const ball = spawn({ shape: sphere(), body: { linearVelocity: [1, 0, 0] } })
      physics.onTick((_, tick) => addComponent(world, ball, Collider.with({ layer: tick % 2 ? 'red' : 'blue' })))
      keepHistory(physics, { ticks })
      run(60)
      sizes.push(takeSnapshot(physics).byteLength)
      run(200)
      expect(takeSnapshot(physics).byteLength).toBe(sizes.at(-1))
    }
    // A snapshot grows in steps. Recording the boxes too would take 650 kB.
    expect(sizes[1] - sizes[0]).toBeLessThan(100_000)
  })

  it.each([0.5, 12, 200])('see a body at %s m/s where it was drawn between two ticks', async (speed) => {
    const { physics, spawn, drawn } = await createContext(backend, NO_GRAVITY)
    const ball = spawn({ shape: sphere(0.05), body: { linearVelocity: [speed, 0, 0] } })
    keepHistory(physics)
    const seen = Array.from({ length: 40 }, () => {
      physics.update(1 / 144)
      return { tick: Math.max(physics.ticks - 1 + physics.alpha, 0), x: drawn(ball)[0] }
    })
    for (const { tick, x } of seen) {
      const hit = raycast(physics, { tick, origin: [x, 1, 0], direction: [0, -1, 0] })
      expectNear(hit?.point ?? [], [x, 0.05, 0], 1e-4)
    }
  })

  it('see a door part of the way round, also once it has stopped, and nothing on the way of a teleport', async () => {
    const { world, physics, spawn, run, Rigidbody } = await createContext(backend, NO_GRAVITY)
    const door = spawn({ shape: box(2, 1, 0.001), body: { motion: 'kinematic', angularVelocity: [0, 30, 0] } })
    const crate = spawn({ shape: box(), position: [0, 10, 0], body: {} })
    keepHistory(physics)
    run(1)
    addComponent(world, door, Rigidbody.with({ angularVelocity: [0, 0, 0] }))
    teleport(physics, crate, { position: [10, 10, 0] })
    run(5)
    const hit = raycast(physics, { tick: 0.5, origin: [1, 0, 5], direction: [0, 0, -1] })
    expectNear(hit?.point[2] ?? 0, -Math.tan(0.25), 2e-3)
    const crateAt = (tick: number, x: number) => overlapShape(physics, { tick, shape: sphere(), position: [x, 10, 0] })
    expect([crateAt(0, 0), crateAt(0.5, 5), crateAt(1, 10)]).toEqual([[crate], [], [crate]])
  })

  it("hit a character's capsule or its hitboxes, whichever it had then", async () => {
    const { world, physics, spawn, ground, run } = await createContext(backend)
    const { Ragdoll } = installRagdolls(physics)
    ground()
    const hero = spawn()
    addComponent(world, hero, installCharacters(physics).Character)
    addComponent(world, hero, Ragdoll.with({ definition: ragdollFromSkeleton(dummy.model) }))
    keepHistory(physics)
    const shots: { tick: number; origin: number[]; direction: number[]; hit: Hit | null }[] = []
    for (const settings of [{}, { hitboxes: true }, { hitboxes: false }, { limp: true }]) {
      addComponent(world, hero, Ragdoll.with(settings))
      if (settings.hitboxes) addComponent(world, hero, installCharacters(physics).Character.with({ move: [6, 0, 0] }))
      run(10)
      const head = getRagdollParts(physics, hero).find(({ name }) => name === 'head')?.entity ?? 0
      const [x, y, z] = getWorldTransform(physics, head).position
      const ray = { origin: [x, y + 0.05, z + 5], direction: [0, 0, -1] }
      shots.push({ ...ray, tick: physics.ticks, hit: raycast(physics, ray) })
      expect(shots.at(-1)?.hit?.entity).toBe(settings.hitboxes || settings.limp ? head : hero)
      run(1)
    }
    run(10)
    for (const { hit, ...ray } of shots) {
      expect(rounded(raycast(physics, ray))).toEqual(rounded(hit))
      expect(raycast(physics, { ...ray, exclude: [hero] })).toBeNull()
    }
  })

  it('refuse a tick that is not kept', async () => {
    const { physics, run } = await createContext(backend)
    const at = (tick: number) => () => raycast(physics, { tick, origin: [0, 0, 0], direction: [1, 0, 0] })
    run(3)
    expect(at(3)).toThrow('needs keepHistory')
    const history = keepHistory(physics, { ticks: 5 })
    run(2)
    expect(at(2.9)).toThrow('from 3 to 5, but is 2.9')
    run(10)
    expect(at(9)).toThrow('from 10 to 15')
    expect(at(15.1)).toThrow('from 10 to 15')
    expect(at(Number.NaN)).toThrow('raycast.tick must be a finite number')
    expect(keepHistory(physics)).toBe(history)
    expect(() => keepHistory(physics, { ticks: 6 })).toThrow('5 ticks already')
  })
})
