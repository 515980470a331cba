import {
  addImpulse,
  forEachContact,
  getChildren,
  getMotion,
  getStats,
  getWorldTransform,
  setParent,
  teleport,
} from '@bitphys/core'
import { addComponent, entityExists, getComponent, hasComponent, removeComponent, removeEntity } from 'bitecs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { backends, type Context, createContext, NO_GRAVITY, onEachBackend, seededRandom, sphere } from '../context.js'

const LAYERS = ['default', 'red', 'blue']
const MOTIONS = ['dynamic', 'dynamic', 'dynamic', 'kinematic', 'static']
const TICKS = 150
/** Metres. Nearer to touching than this, either answer is right. */
const UNCLEAR = 0.03

/** Makes random changes to a world of spheres, whose overlaps have a closed form. */
function createMeddler({ world, physics, spawn, Transform, Collider, Rigidbody }: Context, random: () => number) {
  const pick = (list) => list[Math.floor(random() * list.length)]
  const vector = (size: number) => [0, 1, 2].map(() => (random() - 0.5) * size)
  const filter = () => ({ layer: pick(LAYERS), ignores: random() < 0.2 ? [pick(LAYERS)] : [] })
  const everyone = new Set<number>()
  const alive = () => [...everyone].filter((entity) => entityExists(world, entity))
  const isBelow = (entity: number, root: number) =>
    entity === root || getChildren(physics, root).some((child) => isBelow(entity, child))
  const add = () => {
    const body = random() < 0.7 ? { motion: pick(MOTIONS), linearVelocity: vector(2), linearDamping: 3 } : undefined
    const collider = { ...filter(), sensor: random() < 0.25 }
    everyone.add(spawn({ shape: sphere(0.3 + random() * 0.4), position: vector(4), collider, body }))
  }
  const changes = [
    (entity) => removeEntity(world, entity),
    (entity) => [removeEntity(world, entity), add()],
    (entity) => Object.assign(Collider.enabled, { [entity]: 1 - Collider.enabled[entity] }),
    (entity) => addComponent(world, entity, Collider.with({ shape: sphere(0.3 + random() * 0.4), enabled: true })),
    (entity) => addComponent(world, entity, Collider.with(filter())),
    (entity) => addComponent(world, entity, Collider.with({ sensor: random() < 0.3 })),
    (entity) => removeComponent(world, entity, pick([Collider, Rigidbody])),
    (entity) => addComponent(world, entity, Rigidbody.with({ motion: pick(MOTIONS), linearDamping: 3 })),
    (entity) => teleport(physics, entity, { position: vector(4) }),
    (entity) => Object.assign(Transform.positionX, { [entity]: Transform.positionX[entity] + random() * 0.2 }),
    (entity) => getMotion(physics, entity) === 'dynamic' && addImpulse(physics, entity, vector(500)),
    (entity) => {
      const parent = random() < 0.4 ? null : pick(alive())
      if (parent === null || !isBelow(parent, entity)) setParent(physics, entity, parent)
    },
  ]
  return { alive, pick, meddle: () => (alive().length < 24 ? add() : pick(changes)(pick(alive()))) }
}

/** What the components say, worked out without core. */
function describeWorld({ world, physics, Parent, Collider, Rigidbody }: Context, entities: number[]) {
  const parentOf = (entity) => getComponent(world, entity, Parent)?.entity ?? null
  const rigidbodyOver = (entity) =>
    entity === null || hasComponent(world, entity, Rigidbody) ? entity : rigidbodyOver(parentOf(entity))
  const motionOf = (body) => getComponent(world, body, Rigidbody)?.motion ?? 'static'
  const colliders = entities
    .map((entity) => ({ entity, body: rigidbodyOver(entity) ?? entity, ...getComponent(world, entity, Collider) }))
    .filter((collider) => collider.shape)
    .map((collider) => ({
      ...collider,
      motion: motionOf(collider.body),
      ...getWorldTransform(physics, collider.entity),
    }))
  const engineBodies = entities.filter((entity) => {
    const own = colliders.filter((collider) => collider.body === entity)
    if (own.some((collider) => collider.enabled && !collider.sensor)) return true
    return motionOf(entity) === 'dynamic' && (own.length === 0 || own.some((collider) => collider.enabled))
  })
  return { colliders, engineBodies: engineBodies.length }
}

function canMeet(a, b) {
  if (!a.enabled || !b.enabled || a.body === b.body || a.ignores.includes(b.layer) || b.ignores.includes(a.layer))
    return false
  const motions = [a.motion, b.motion]
  return a.sensor || b.sensor ? motions.some((motion) => motion !== 'static') : motions.includes('dynamic')
}

const gapBetween = (a, b) =>
  Math.hypot(...a.position.map((x, axis) => x - b.position[axis])) - a.shape.radius - b.shape.radius

/** Listens, and fails as soon as a pair's events do not spell `added persisted* removed`. */
function spellCheck({ physics }: Context, options, alsoDo: () => void) {
  const open = new Set<string>()
  const hear = (type: string) => (contact) => {
    const key = [contact.self, contact.other].sort((a, b) => a - b).join()
    expect(open.has(key), `${type} of ${key}`).toBe(type !== 'added')
    if (type === 'added') open.add(key)
    if (type === 'removed') open.delete(key)
    alsoDo()
  }
  physics.addContactListener({ added: hear('added'), persisted: hear('persisted'), removed: hear('removed') }, options)
  return open
}

async function play(backend, seed: number) {
  const context = await createContext(backend, NO_GRAVITY)
  const { physics, world, Parent } = context
  const random = seededRandom(seed)
  const { alive, pick, meddle } = createMeddler(context, random)
  let isCalm = false
  const sometimes = (chance: number) => () => !isCalm && random() < chance && meddle()
  const open = spellCheck(context, {}, sometimes(0.03))
  physics.onTick(sometimes(0.3))
  physics.afterTick(sometimes(0.3))
  let checked = 0

  for (let tick = 0; tick < TICKS; tick++) {
    isCalm = false
    for (let i = 0; i < (tick === 0 ? 24 : 1); i++) meddle()
    if (tick % 10 === 3)
      spellCheck(context, pick([{}, { entity: pick(alive()) }, { layer: pick(LAYERS) }]), sometimes(0))
    if (tick === TICKS / 2) await physics.setBackend(backends.find((other) => other !== backend))
    physics.tick()
    if (tick % 5 !== 4) continue

    // A solid contact is found at the start of a step and a sensor's at its end, so look at both.
    isCalm = true
    physics.tick()
    const before = describeWorld(context, alive())
    physics.tick()
    const after = describeWorld(context, alive())
    expect(getStats(physics).bodies).toBe(after.engineBodies)
    const table = new Set<string>()
    forEachContact(physics, (contact) => table.add(`${contact.self},${contact.other}`))
    expect(open).toEqual(table)
    // A body that is carried by another is not where its Transform says until the next tick.
    const isCarried = (collider) => collider.motion !== 'dynamic' && hasComponent(world, collider.body, Parent)
    for (const [i, a] of after.colliders.entries()) {
      for (const [k, b] of after.colliders.entries()) {
        if (a.entity >= b.entity) continue
        const gaps = [gapBetween(a, b), gapBetween(before.colliders[i], before.colliders[k])]
        const isClear = !isCarried(a) && !isCarried(b) && (Math.max(...gaps) < -UNCLEAR || Math.min(...gaps) > UNCLEAR)
        if (canMeet(a, b) && !isClear) continue
        const touches = canMeet(a, b) && gaps[0] < 0
        expect(table.has(`${a.entity},${b.entity}`), `${a.entity} and ${b.entity} with gaps ${gaps}`).toBe(touches)
        if (touches) checked++
      }
    }
  }
  physics.dispose()
  expect(checked).toBeGreaterThan(20)
}

onEachBackend('random changes', (backend) => {
  test('events pair up, the table matches the geometry, and the engine holds what the components describe', async () => {
    const numRuns = 8 * Number(process.env.STRESS ?? 1)
    await fc.assert(
      fc.asyncProperty(fc.noShrink(fc.integer()), (seed) => play(backend, seed)),
      { seed: 2, numRuns },
    )
  })
})
