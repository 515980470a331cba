import {
  activateRagdoll,
  addForce,
  check,
  createSceneCodec,
  defineComponent,
  defineRunningState,
  forEachContact,
  getRagdollBlend,
  getRagdollParts,
  getRagdollState,
  getStats,
  getWorldTransform,
  installCharacters,
  installScenes,
  isSleeping,
  jump,
  loadScene,
  math,
  recoverRagdoll,
  type SceneFile,
  saveScene,
  shatter,
  type Vec3,
} from '@bitphys/core'
import { addComponent, addComponents, addEntity, entityExists, getAllEntities, removeEntity } from 'bitecs'
import { describe, expect, it } from 'vitest'
import { HUMANOID } from '../../golden/scenes/ragdolls.js'
import { backends, box, type Context, createContext, expectNear, onEachBackend, sphere, turn } from '../context.js'
import { fork, logHarm, save } from './saved-game.js'
import { installEverything, readFixture, sceneOf } from './scene-fixture.js'

const ELSEWHERE = { position: math.vec3(30, 5, -20), rotation: math.quat(...turn([0, 1, 0], 2)) }

onEachBackend('a loaded game', (backend) => {
  async function createGame() {
    const context = await createContext(backend)
    const { physics, world, spawn } = context
    const add = (entity: number, ...components: object[]) => {
      addComponents(world, entity, ...components)
      return entity
    }
    const crate = (x: number, y: number) => spawn({ shape: box(), position: [x, y, 0], body: { mass: 10 } })
    return { ...context, ...installEverything(physics), add, crate, floor: context.ground() }
  }

  /** Runs a world, and two copies of which one is put elsewhere. `entities` must end in the same places. */
  async function expectSameCourse(game: Context, entities: number[], ticks: number, tolerance: number) {
    const [copy, moved] = [await fork(backend, game), await fork(backend, game, ELSEWHERE)]
    for (const context of [game, copy, moved]) context.run(ticks)
    for (const entity of entities) {
      expectNear(copy.position(copy.twin(entity)), game.position(entity), tolerance)
      const expected = math.composePoses(math.createPose(), ELSEWHERE, getWorldTransform(game.physics, entity))
      expectNear(moved.position(moved.twin(entity)), expected.position, tolerance)
    }
    return [copy, moved]
  }

  it('leaves sleepers asleep and tells no listener of old contacts, until their floor goes', async () => {
    const game = await createGame()
    const tower = [0.5, 1.5, 2.5].map((y) => game.crate(0, y))
    game.spawn({ shape: box(), position: [0, 3, 0], collider: { sensor: true } })
    const corpse = game.add(
      game.spawn({ position: [5, 0, 0] }),
      game.Ragdoll.with({ definition: HUMANOID, limp: true }),
    )
    game.run(400)
    expect(getStats(game.physics).awakeBodies).toBe(0)
    for (const options of [{}, ELSEWHERE]) {
      const copy = await fork(backend, game, options)
      const log = copy.listen()
      const places = [...tower, corpse].map((entity) => copy.position(copy.twin(entity)))
      copy.run(20)
      expect([...tower, corpse].map((entity) => copy.position(copy.twin(entity)))).toEqual(places)
      expect(getStats(copy.physics)).toMatchObject({ awakeBodies: 0, contacts: getStats(game.physics).contacts })
      const heard = log.events.map(({ type, resumed, impulse }) => [type, resumed, impulse])
      expect(heard).toEqual(Array(getStats(game.physics).contacts).fill(['added', true, 0]))
      removeEntity(copy.world, copy.twin(game.floor))
      copy.run(20)
      for (const entity of tower) expect(copy.velocity(copy.twin(entity))[1]).toBeLessThan(-3)
      expect(log.of('removed').length).toBeGreaterThan(1)
    }
  })

  it('wakes a sleeper that was about to wake, or has lost its floor or its gravity', async () => {
    const game = await createGame()
    const { physics, floor, Transform } = game
    const crate = game.crate(0, 0.5)
    game.run(60)
    const { file } = save(physics, (entity) => entity !== floor)
    const sleepsIn = async (scene: SceneFile, options = {}, hasFloor = false) => {
      const other = await createContext(backend)
      if (hasFloor) other.ground()
      const log = other.listen()
      const entity = loadScene(other.physics, scene, options).entities.at(-1) ?? 0
      other.run(2)
      expect(log.of('added').filter(({ resumed }) => !resumed)).toEqual([])
      return isSleeping(other.physics, entity)
    }
    expect([await sleepsIn(file, {}, true), await sleepsIn(file)]).toEqual([true, false])
    expect(await sleepsIn(saveScene(physics), { rotation: turn([1, 0, 0], 1) })).toBe(false)
    physics.configure({ gravity: [0, -1.6, 0] })
    game.run(60)
    expect([await sleepsIn(saveScene(physics), { applySettings: true }), await sleepsIn(saveScene(physics))]).toEqual([
      true,
      false,
    ])
    Transform.positionY[floor] -= 1
    expect(isSleeping(physics, crate)).toBe(true)
    await expectSameCourse(game, [crate], 20, 1e-4)
  })

  it('keeps the target or the velocity of a kinematic body, and the forces on a dynamic one', async () => {
    const game = await createGame()
    const { physics, spawn, Transform } = game
    const kinematic = (z: number, body = {}) =>
      spawn({ shape: box(), position: [0, 5, z], body: { motion: 'kinematic', ...body } })
    const [stopped, aimed, driven] = [kinematic(0), kinematic(3), kinematic(6, { linearVelocity: [1, 0, 0] })]
    const [rider, pushed] = [spawn({ shape: box(0.3), position: [0, 5.8, 3], body: {} }), game.crate(9, 20)]
    for (let frame = 0; frame < 10; frame++) {
      Transform.positionX[stopped] += 0.05
      physics.tick()
    }
    Transform.positionY[aimed] += 0.05
    addForce(physics, pushed, [600, 0, 0])
    await expectSameCourse(game, [stopped, aimed, driven, rider, pushed], 15, 1e-3)
    expect(game.position(rider)[1]).toBeGreaterThan(6)
  })

  it('keeps the crouch, the speed, the platform and the jump timers of characters', async () => {
    const game = await createGame()
    const { physics, spawn, add, Character } = game
    const character = (position: number[], settings: object) => add(spawn({ position }), Character.with(settings))
    spawn({ shape: box(3, 0.1, 1), position: [0, 1.1, 0] })
    const croucher = character([0, 0, 0], { height: 0.9 })
    const runner = character([0, 0, 4], { move: [5, 0, 0], groundAcceleration: 4 })
    spawn({ shape: box(1, 0.1, 1), position: [0, 2, 8], body: { motion: 'kinematic', linearVelocity: [2, 1, 0] } })
    const rider = character([0, 2.1, 8], {})
    spawn({ shape: box(1, 1, 1), position: [-1, 1, 12] })
    const late = character([-1.2, 2, 12], { move: [4, 0, 0], coyoteTime: 0.3 })
    const early = character([0, 1.1, 16], { jumpBuffer: 0.3 })
    game.run(5)
    add(croucher, Character.with({ height: 1.8 }))
    game.run(20)
    expect([Character.grounded[late], Character.grounded[early]]).toEqual([0, 0])
    for (const entity of [late, early]) jump(physics, entity, 1)
    const [copy] = await expectSameCourse(game, [croucher, runner, rider, late, early], 20, 1e-4)
    expect(installEverything(copy.physics).Character.currentHeight[copy.twin(croucher)]).toBeCloseTo(0.9)
    expect([game.position(late)[1] > 2.5, game.position(early)[1] > 0.5]).toEqual([true, true])
  })

  it('does the damage of a fall once, whichever tick it is saved in', async () => {
    const game = await createGame()
    const { spawn, add, Health, ImpactDamage } = game
    for (const [index, tilt] of [0, 0.05, 0.2].entries()) {
      const pose = { position: [3 * index, 0.9, 0], rotation: turn([0, 0, 1], tilt) }
      const crate = spawn({ ...pose, shape: box(), body: { mass: 10, linearVelocity: [0, -6, 0] } })
      add(crate, Health.with({ max: 1e4 }), ImpactDamage.with({ minSpeed: 2 }))
    }
    const harm = logHarm(game.physics)
    const copies = []
    for (let tick = 0; tick < 8; tick++) {
      game.run(1)
      copies.push({ done: harm.length, copy: await fork(backend, game) })
    }
    game.run(10)
    expect(harm.length).toBeGreaterThanOrEqual(3)
    for (const [tick, { done, copy }] of copies.entries()) {
      const more = logHarm(copy.physics)
      copy.run(17 - tick)
      expect(done + more.length, `tick ${tick}`).toBe(harm.length)
    }
  })

  it("remembers a hitbox's victims, inside it or not, and a death that is still to be told", async () => {
    const game = await createGame()
    const { spawn, add, Health, Hitbox, Transform } = game
    const [left, inside, fresh, dying] = [0, 2, 4, 9].map((x) =>
      add(spawn({ shape: box(), position: [x, 3, 0] }), Health.with()),
    )
    const blade = {
      shape: sphere(0.3),
      position: [0, 3, 0],
      collider: { sensor: true },
      body: { motion: 'kinematic' },
    } as const
    const sword = add(spawn(blade), Hitbox.with({ damage: 25 }))
    game.run(2)
    Transform.positionX[sword] = 2
    game.run(2)
    Health.current[dying] = 0
    const copy = await fork(backend, game)
    const harm = logHarm(copy.physics)
    for (const x of [2, 0, 4]) {
      copy.Transform.positionX[copy.twin(sword)] = x
      copy.run(2)
    }
    expect(harm.map(({ what, entity }) => [what, entity])).toEqual([
      ['death', copy.twin(dying)],
      ['damage by hitbox', copy.twin(fresh)],
    ])
    expect([Health.current[left], Health.current[inside]]).toEqual([75, 75])
  })

  it('lets debris and projectiles end in the tick in which they would have, the oldest first', async () => {
    const game = await createGame()
    const { physics, world, spawn, add, Debris, Destructible, Projectile, Health, ImpactDamage, Rigidbody } = game
    const young = spawn()
    const old = add(spawn(), Debris.with())
    const whole = add(
      spawn({ shape: box(1.5, 0.5, 0.5), position: [0, 9, 0] }),
      Destructible.with({ debrisLifetime: 0.2 }),
    )
    const pieces = [-0.8, 0.8].map((x) =>
      spawn({ parent: whole, shape: box(), position: [x, 0, 0], collider: { enabled: false }, body: {} }),
    )
    for (const piece of pieces) add(piece, Health.with(), ImpactDamage.with())
    const bullet = addEntity(world, Projectile.with({ velocity: [0, 9, 0], lifetime: 0.15 }))
    shatter(physics, whole)
    add(pieces[0], Rigidbody.with({ linearVelocity: [8, 0, 0] }))
    game.run(2)
    add(young, Debris.with())
    const copy = await fork(backend, game)
    const harm = logHarm(copy.physics)
    for (let tick = 0; tick < 12; tick++) {
      for (const context of [game, copy]) context.run(1)
      const alive = [...pieces, bullet].map((entity) => entityExists(world, entity))
      expect([...pieces, bullet].map((entity) => entityExists(copy.world, copy.twin(entity)))).toEqual(alive)
    }
    expect([harm, entityExists(world, pieces[0])]).toEqual([[], false])
    installEverything(copy.physics).setDebrisBudget(1)
    copy.run(1)
    expect([old, young].map((entity) => entityExists(copy.world, copy.twin(entity)))).toEqual([false, true])
  })

  it('does not fire again a projectile that was saved as it hit', async () => {
    const { physics, world, add, spawn, Health, ImpactDamage, Projectile, onDamage } = await createGame()
    add(spawn({ shape: box(), position: [1, 3, 0] }), Health.with(), ImpactDamage.with())
    add(spawn({ position: [0, 3, 0] }), Projectile.with({ velocity: [100, 0, 0], lifetime: 0.01 }))
    const files: SceneFile[] = []
    onDamage(() => files.push(saveScene(physics)))
    physics.tick()
    const copy = await createContext(backend)
    const harm = logHarm(copy.physics)
    loadScene(copy.physics, files[0])
    copy.run(2)
    expect([harm, getAllEntities(copy.world).length]).toEqual([[], getAllEntities(world).length])
  })

  it('lets a ragdoll go on falling and recovering', async () => {
    const game = await createGame()
    const { physics, spawn, add, Ragdoll } = game
    const figure = add(
      spawn({ shape: box(0.2), collider: { sensor: true } }),
      Ragdoll.with({ definition: HUMANOID, hitboxes: true }),
    )
    activateRagdoll(physics, figure, { impulse: [0, 300, 50] })
    const parts = [figure, ...getRagdollParts(physics, figure).map(({ entity }) => entity)]
    game.run(4)
    await expectSameCourse(game, parts, 4, 0.01)
    game.run(60)
    recoverRagdoll(physics, figure, { duration: 0.5 })
    game.run(10)
    for (const copy of await expectSameCourse(game, parts, 10, 1e-4)) {
      const twin = copy.twin(figure)
      const read = () => [getRagdollState(copy.physics, twin), copy.Collider.enabled[twin]]
      expect(getRagdollBlend(copy.physics, twin)).toBeCloseTo(getRagdollBlend(physics, figure), 6)
      expect(read()).toEqual(['recovering', 0])
      copy.run(12)
      expect(read()).toEqual(['animated', 1])
    }
  })
})

describe('a saved game', () => {
  const [backend] = backends

  it('of version 1 gives back every value of its state', async () => {
    const { physics } = await createContext(backend)
    const file = readFixture('version-1-saved-game')
    loadScene(physics, file)
    const saved = saveScene(physics)
    expect(saved.nodes.map(({ state }) => state)).toEqual(file.nodes.map(({ state }) => state))
    for (const key of ['contacts', 'blows', 'data', 'moreData'] as const) expect(saved[key], key).toEqual(file[key])
    let pairs = 0
    forEachContact(physics, () => pairs++)
    expect(pairs).toBe(4)
  })

  it('of version 1 gives back its vehicles, fields, surfaces, climbers and broken walls', async () => {
    const { physics } = await createContext(backend)
    const file = readFixture('version-1-features')
    loadScene(physics, file)
    expect(saveScene(physics)).toEqual(file)
  })

  it('tells listeners nothing if its load fails', async () => {
    const { physics, run, listen } = await createContext(backend)
    const log = listen()
    run(1)
    const onNode = () => expect.fail('refused')
    expect(() => loadScene(physics, readFixture('version-1-saved-game'), { onNode })).toThrow('refused')
    run(1)
    expect(log.events).toEqual([])
  })

  it('keeps the data and the unused ragdolls of its scenes for as long as they are loaded', async () => {
    const context = await createContext(backend)
    const { physics, world } = context
    const [guard] = readFixture().ragdolls ?? []
    const spare = { name: 'Spare', node: 0, parts: [{ name: 'hips', shape: 0, mass: 3 }], joints: [] }
    const level = loadScene(physics, readFixture())
    const room = loadScene(
      physics,
      sceneOf([{ name: 'Plinth' }], { ragdolls: [spare, { ...spare, name: 'Twin' }], data: 7 }),
    )
    const { level: again } = await fork(backend, context)
    expect(again.ragdolls.map(({ name, entity }) => [name, entity])).toEqual([
      [guard.name, again.find('Guard')],
      ['Spare', again.find('Plinth')],
      ['Twin', again.find('Plinth')],
    ])
    expect(again.scene).toMatchObject({ data: level.data, moreData: [7] })
    expect(saveScene(physics, { data: 'mine' })).not.toHaveProperty('moreData')
    level.unload()
    expect(saveScene(physics).data).toBe(7)
    removeEntity(world, room.entities[0])
    expect(Object.keys(saveScene(physics))).toEqual(['format', 'version', 'settings', 'nodes'])
  })

  it("carries the running state of the game's own components", async () => {
    const { physics, world, spawn } = await createContext(backend)
    interface Chase {
      shieldLeft: number
      prey: number
      lastSeen: Vec3
    }
    const chases = new Map<number, Chase>()
    const blank: Chase = { shieldLeft: 0, prey: 0, lastSeen: [0, 0, 0] }
    const Hunter = defineComponent(physics, {
      name: 'Hunter',
      live: {},
      check: check.settings({}),
      add: (entity) => chases.set(entity, blank),
      set() {},
      get: () => ({}),
      remove: (entity) => chases.delete(entity),
    })
    defineRunningState<Chase>(physics, Hunter, {
      layout: { shieldLeft: check.nonNegative, prey: 'entity', lastSeen: 'point' },
      read: (entity) => chases.get(entity) ?? blank,
      write: (entity, chase) => chases.set(entity, chase),
    })
    installScenes(physics).addCodec(createSceneCodec(physics, { name: 'Hunter', component: Hunter }))
    const [prey, hunter] = [spawn(), spawn()]
    addComponent(world, hunter, Hunter)
    chases.set(hunter, { shieldLeft: 1.5, prey, lastSeen: [1, 2, 3] })
    const { entities } = loadScene(physics, save(physics).file, { position: [10, 0, 0] })
    expect(chases.get(entities[1])).toEqual({ shieldLeft: 1.5, prey: entities[0], lastSeen: [11, 2, 3] })
  })
})

it('saves the same text again for a body in several one-way colliders and a character on several ropes', async () => {
  const context = await createContext(backends[0])
  const { physics, world, spawn, run } = context
  const { Transform, Joint } = physics.components
  for (const y of [-0.2, 0, 0.2])
    spawn({ shape: box(2, 0.02, 2), position: [0, y, 0], collider: { oneWay: [0, 1, 0] } })
  spawn({ shape: sphere(0.5), body: { gravityScale: 0 } })
  const climber = addEntity(world, Transform.with({ position: [9, 0, 0] }), installCharacters(physics).Character.with())
  for (const x of [6, 12]) {
    addEntity(world, Joint.with({ type: 'distance', a: climber, anchorB: [x, 4, 0], limits: [0, 5] }))
  }
  run(5)
  const { file } = await fork(backends[0], context)
  expect(file.nodes[3].state?.Rigidbody.passing).toHaveLength(3)
  expect(file.nodes[4].state?.Character.ropes).toHaveLength(2)
})
