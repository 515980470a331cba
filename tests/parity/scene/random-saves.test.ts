import {
  addBoundary,
  addForce,
  type Backend,
  getContacts,
  getMotion,
  getRagdollState,
  getSeparation,
  isInPrefab,
  isSleeping,
  loadScene,
  math,
  type Physics,
  type PhysicsError,
  poseRagdoll,
  type SceneFile,
  teleport,
  type Vec3Like,
} from '@bitphys/core'
import { addComponent, addEntity, entityExists, getAllEntities, hasComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { SCENES } from '../../golden/scenes/index.js'
import { HUMANOID } from '../../golden/scenes/ragdolls.js'
import { createStage } from '../../golden/stage.js'
import { createActions } from '../../soak/actions.js'
import { backends, box, type Context, createContext, onEachBackend, seededRandom, sphere, turn } from '../context.js'
import { fitsSchema, logHarm, save } from './saved-game.js'
import { installEverything } from './scene-fixture.js'

const STRESS = Number(process.env.STRESS ?? 1)
const SEEDS = Array.from({ length: STRESS }, (_, index) => index + 1)
const SAVES = 20
/** The ticks for which a copy is compared. An engine starts afresh on a load, so the two worlds then drift apart. */
const HORIZON = 4
/** The original has these ticks more to do what the copy has done. */
const GRACE = 2
/** m/s and rad/s. A body that is slower than this for the whole comparison is at rest. */
const AT_REST = 0.01
/** Metres that its copy may then end from it. */
const DRIFT = 0.002

/** The soak's actions write NaN on purpose. */
function onError(error: PhysicsError) {
  if (!Array.isArray(error.value) || !error.value.some(Number.isNaN)) throw error
}

/** Loads a save over whatever a world holds, and expects it to save as the same text. */
function reload({ physics, world }: Context, file: SceneFile) {
  for (const entity of [...getAllEntities(world)]) if (entityExists(world, entity)) removeEntity(world, entity)
  physics.tick()
  expect(fitsSchema(file), JSON.stringify(fitsSchema.errors)).toBe(true)
  const level = loadScene(physics, file, { applySettings: true })
  const again = save(physics)
  // The objects make a readable difference, and the text has the order of keys.
  if (again.text !== JSON.stringify(file)) expect(again.file).toEqual(file)
  expect(again.text === JSON.stringify(file)).toBe(true)
  return level.entities
}

const isDynamic = (physics: Physics, entity: number) =>
  hasComponent(physics.world, entity, physics.components.Rigidbody) &&
  physics.components.Collider.enabled[entity] === 1 &&
  !isInPrefab(physics, entity) &&
  getMotion(physics, entity) === 'dynamic'

/** Whether a body is balanced on an edge. An engine may hold it there by a cached normal, which it does not find again. */
const isOnEdge = (physics: Physics, entity: number) =>
  getContacts(physics, entity).some(({ self, other, normal, sensor }) => {
    const found = sensor ? null : getSeparation(physics, self, other, 0.02)
    return found !== null && Math.abs(math.dot(found.normal, normal)) < 0.95
  })

/** An arena with what the soak's actions lack. Returns its entities, and the game that plays with them. */
function buildArena(
  { physics, world, spawn, ground, Transform, Collider, Rigidbody, Joint }: Context,
  random: () => number,
) {
  const { Health, ImpactDamage, Hitbox, Character, Ragdoll } = installEverything(physics)
  const mortal = (entity: number) => {
    addComponent(world, entity, Health.with({ max: 1e6 }))
    addComponent(world, entity, ImpactDamage.with({ minImpulse: 5 }))
    return entity
  }
  ground()
  addBoundary(physics, { min: [-40, -9, -40], max: [40, 60, 40] })
  for (const at of [-7, 7]) {
    spawn({ shape: box(0.1, 3, 7), position: [at, 3, 0] })
    spawn({ shape: box(7, 3, 0.1), position: [0, 3, at] })
  }
  const crate = (position: number[]) => mortal(spawn({ shape: box(0.3), position, body: { mass: 10 } }))
  // Outside the walls, things can come to rest.
  const tower = [0, 1, 2, 3].map((level) => crate([12, 0.3 + 0.6 * level, 0]))
  for (const level of [0, 1, 2]) {
    mortal(spawn({ shape: box(0.3), position: [15, 0.3 + 0.6 * level, 0], body: { mass: 5, canSleep: false } }))
  }
  const links = [1, 2, 3].map((index) =>
    spawn({ shape: sphere(0.1), position: [12, 5 - index / 2, 5], body: { mass: 10 } }),
  )
  for (const [index, a] of links.entries()) {
    const anchor = [12, 4.75 - index / 2, 5]
    const breakForce = 1.3 * 9.81 * 10 * (links.length - index)
    addEntity(world, Joint.with({ type: 'point', a, b: links[index - 1] ?? null, anchor, breakForce }))
  }
  const lift = spawn({ shape: box(1, 0.1, 1), position: [-12, 1, 0], body: { motion: 'kinematic' } })
  crate([-12.5, 1.4, 0])
  mortal(addEntity(world, Transform.with({ position: [-11.5, 1.1, 0] }), Character.with({ groundAcceleration: 3 })))
  const arm = spawn({ position: [0, 0.5, 0], body: { motion: 'kinematic', angularVelocity: [0, 2, 0] } })
  const sword = spawn({ parent: arm, shape: box(3, 0.5, 0.3), position: [2, 0, 0], collider: { sensor: true } })
  addComponent(world, sword, Hitbox.with({ damage: 3, impulse: 5 }))
  for (const x of [-2, 2]) crate([x, 0.3, 0])
  const guard = addEntity(
    world,
    Transform.with({ position: [12, 0, -5] }),
    Ragdoll.with({ definition: HUMANOID, hitboxes: true }),
  )

  const hail = [0, 1, 2, 3].map((index) => crate([20, 0.3, 4 * index]))

  function play(time: number) {
    for (const [index, stone] of hail.entries()) {
      if (random() > 0.03) continue
      teleport(physics, stone, { position: [20, 0.7, 4 * index], rotation: turn([0.6, 0, 0.8], random() / 2) })
      addComponent(world, stone, Rigidbody.with({ linearVelocity: [0, -3 - 5 * random(), 0] }))
    }
    if (Math.sin(time) > 0) Transform.positionZ[lift] += 0.01 * Math.cos(2 * time)
    if (random() < 0.02) Collider.enabled[sword] ^= 1
    if (random() < 0.003) addForce(physics, tower[3], [300, 0, 0])
    if (getRagdollState(physics, guard) !== 'animated') return
    const sway = 0.05 * Math.sin(4 * time)
    const poses = HUMANOID.parts.flatMap(({ position: [x, y, z], rotation = [0, 0, 0, 1] }) => [
      x + sway * y,
      y,
      z,
      ...Array.from(rotation),
    ])
    poseRagdoll(physics, guard, poses, 1 / 60)
  }
  return { fixtures: [...getAllEntities(world)], play }
}

/** Plays a busy world, and compares it with a copy from each save. Returns the differences, and what the saves had in them. */
async function compareSaves(backend: Backend, seed: number) {
  const original = await createContext(backend, { onError })
  const copy = await createContext(backend)
  const { physics } = original
  const random = seededRandom(seed)
  const { fixtures, play } = buildArena(original, random)
  const { act } = createActions(physics, random, fixtures)
  const [harm, copyHarm] = [logHarm(physics), logHarm(copy.physics)]
  const begun = new Set<string>()
  copy.physics.addContactListener({
    added: ({ self, other, resumed }) => resumed || begun.add(`${self} ${other}`).add(`${other} ${self}`),
  })
  const faults: string[] = []
  const seen = new Set<string>()
  let time = 0

  function compare(round: number) {
    const { file, entities } = save(physics)
    const twins = reload(copy, file)
    const fault = (what: string, node: number) =>
      faults.push(`save ${round}: ${what}: ${JSON.stringify(file.nodes[node])}`)
    for (const node of file.nodes) for (const name in node.state) seen.add(name)
    for (const log of [harm, copyHarm]) log.length = 0
    begun.clear()

    const isBody = (node: number) => entityExists(original.world, entities[node]) && isDynamic(physics, entities[node])
    const sleeps = (node: number) => isBody(node) && isSleeping(physics, entities[node])
    const rests = (node: number) =>
      isBody(node) && Math.hypot(...original.velocity(entities[node]), ...original.spin(entities[node])) < AT_REST
    let [asleep, resting] = [sleeps, rests].map((isSo) => [...entities.keys()].filter(isSo))
    const starts = new Map(resting.map((node) => [node, original.position(entities[node])]))
    const firstHarm: (typeof harm)[] = []
    for (let tick = 0; tick < HORIZON; tick++) {
      for (const context of [original, copy]) context.run(1)
      asleep = asleep.filter(sleeps)
      resting = resting.filter(rests)
      if (tick > 0) continue
      firstHarm.push([...harm], [...copyHarm])
      for (const { a, b, isNew } of file.contacts ?? [])
        if (!isNew && begun.has(`${twins[a]} ${twins[b]}`)) fault('touched anew', a)
    }
    for (const node of asleep) if (!isSleeping(copy.physics, twins[node])) fault('woke', node)
    for (const node of resting) {
      const end = original.position(entities[node])
      const from = (place: Vec3Like = end) => Math.hypot(...end.map((part, axis) => part - place[axis]))
      const drift = from(copy.position(twins[node]))
      // An engine pushes a body out of an overlap without giving it a velocity.
      if (drift > DRIFT && from(starts.get(node)) < AT_REST * (HORIZON / 60) && !isOnEdge(physics, entities[node]))
        fault(`moved ${drift} m`, node)
    }

    original.run(GRACE)
    // The first tick starts from the same state, so there even the number of blows must agree. Later bounces may not.
    const count = (log: typeof harm, what: string, victim: number) =>
      log.filter((event) => event.what === what && event.entity === victim).length
    for (const { what, entity, amount } of copyHarm) {
      const node = twins.indexOf(entity)
      const isExtra = count(firstHarm[1], what, entity) > count(firstHarm[0], what, entities[node])
      if (isExtra || count(harm, what, entities[node]) === 0) fault(`${what} of ${amount}`, node)
    }
    if (copyHarm.length > 0) seen.add('harm')
    if (asleep.length > 0) seen.add('sleep')
    if (resting.length > asleep.length) seen.add('rest')
  }

  for (let round = 0; round < SAVES; round++) {
    const pace = random() < 0.3 ? 0 : 0.5
    for (let frames = 1 + random() * 30; frames > 0; frames--) {
      const seconds = (random() < 0.7 ? 1 : 0.3 + random() * 2) / 60
      physics.update(seconds)
      time += seconds
      play(time)
      if (random() < pace) act()
    }
    compare(round)
  }
  return { faults, seen }
}

onEachBackend('a save at a random moment', (backend) => {
  test.each(SEEDS)('carries on as the busy world of seed %i does', { timeout: 120_000 }, async (seed) => {
    const { faults, seen } = await compareSaves(backend, seed)
    expect(faults).toEqual([])
    const wanted = ['Rigidbody', 'Character', 'Health', 'Hitbox', 'Ragdoll', 'harm', 'sleep', 'rest']
    expect(wanted.filter((what) => !seen.has(what))).toEqual([])
  })

  // Without STRESS, the backends share out the scenes that have most of what the busy world lacks.
  const names = STRESS > 1 ? Object.keys(SCENES) : backend === backends[0] ? ['hierarchy', 'joints'] : ['frames']
  test.each(names)('loads and saves the same, in the golden scene %s', { timeout: 600_000 }, async (name) => {
    const scene = SCENES[name]
    const stage = await createStage(backend, scene.options)
    const copy = await createContext(backend, { onError() {} })
    const random = seededRandom(name.length)
    const files: SceneFile[] = []
    const sometimes = () => random() < 0.005 * STRESS && files.push(save(stage.physics).file)
    stage.control.isRecording = false
    stage.control.beforeFrame = sometimes
    stage.physics.onTick(sometimes)
    stage.physics.afterTick(sometimes)
    await scene.run(stage, backends.find((other) => other !== backend) ?? backend)
    for (const file of [...files, save(stage.physics).file]) reload(copy, file)
  })
})
