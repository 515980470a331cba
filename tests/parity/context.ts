import { resolve } from 'node:path'
import { ammoBackend } from '@bitphys/ammo-backend'
import {
  type Backend,
  type ColliderSettings,
  type Contact,
  createPhysics,
  getWorldTransform,
  type ListenerOptions,
  math,
  type PhysicsOptions,
  type RigidbodySettings,
  type Shape,
  type TransformSettings,
  type Vec3,
} from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { addComponent, addEntity, createWorld } from 'bitecs'
import { describe, expect, onTestFinished } from 'vitest'

/** The path of a module whose default export is a backend from elsewhere. It takes the place of ammo.js. */
const outsider = process.env.BITPHYS_BACKEND

export const backends: Backend[] = [joltBackend(), outsider ? (await import(resolve(outsider))).default : ammoBackend()]

/** Declares the same tests once for each backend. */
export function onEachBackend(title: string, declare: (backend: Backend) => void) {
  for (const backend of backends) describe(`${title} on ${backend.name}`, () => declare(backend))
}

export const box = (x = 0.5, y = x, z = x): Shape => ({ type: 'box', halfExtents: [x, y, z] })
export const sphere = (radius = 0.5): Shape => ({ type: 'sphere', radius })
export const capsule = (radius = 0.25, halfHeight = 0.5): Shape => ({ type: 'capsule', radius, halfHeight })
export const cylinder = (radius = 0.5, halfHeight = 0.5): Shape => ({ type: 'cylinder', radius, halfHeight })

export const NO_GRAVITY = { gravity: [0, 0, 0] }

/** The quaternion of a turn by `angle` radians about a unit `axis`. */
export function turn(axis: number[], angle: number) {
  return [...axis.map((part) => part * math.sin(angle / 2)), math.cos(angle / 2)]
}

/** Seeded numbers from 0 to 1. */
export function seededRandom(seed: number) {
  let state = seed
  return () => {
    state = (state + 0x6d2b79f5) | 0
    let mixed = Math.imul(state ^ (state >>> 15), state | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
}

/** Expects a number, or each number of a list, within `tolerance` of what is given. */
export function expectNear(actual: number | ArrayLike<number>, expected: number | number[], tolerance: number) {
  const values = typeof actual === 'number' ? [actual] : Array.from(actual)
  const wanted = [expected].flat()
  expect(values.length).toBe(wanted.length)
  const error = Math.max(...values.map((value, index) => Math.abs(value - wanted[index])))
  expect(error, `[${values}] should be [${wanted}]`).toBeLessThanOrEqual(tolerance)
}

export interface Spawn extends TransformSettings {
  shape?: Shape
  collider?: ColliderSettings
  /** Gives it a `Rigidbody`. */
  body?: RigidbodySettings
  parent?: number
}

export type Logged = Contact & { type: 'added' | 'persisted' | 'removed'; tick: number }

/** A small world that is disposed when the test ends. */
export async function createContext(backend: Backend, options: Partial<PhysicsOptions> = {}, world = createWorld()) {
  const physics = await createPhysics(world, { backend, maxBodies: 512, maxEntities: 4096, ...options })
  onTestFinished(() => physics.dispose())
  const { Transform, Parent, Collider, Rigidbody } = physics.components
  const { slotOf } = physics
  let tick = -1
  physics.onTick((_, number) => {
    tick = number
  })

  function spawn({ shape, collider, body, parent, ...transform }: Spawn = {}) {
    const entity = addEntity(world, Transform.with(transform))
    if (parent !== undefined) addComponent(world, entity, Parent.with({ entity: parent }))
    if (shape) addComponent(world, entity, Collider.with({ shape, ...collider }))
    if (body) addComponent(world, entity, Rigidbody.with(body))
    return entity
  }

  const read = (entity: number, x: Float32Array, y: Float32Array, z: Float32Array): Vec3 => [
    x[slotOf(entity)],
    y[slotOf(entity)],
    z[slotOf(entity)],
  ]

  return {
    world,
    physics,
    ...physics.components,
    slotOf,
    spawn,
    /** A static slab whose top is at y = 0. */
    ground: (collider?: ColliderSettings) => spawn({ shape: box(100, 0.5, 100), position: [0, -0.5, 0], collider }),
    run(ticks: number) {
      for (let i = 0; i < ticks; i++) physics.tick()
    },
    position: (entity: number) => getWorldTransform(physics, entity).position,
    rotation: (entity: number) => getWorldTransform(physics, entity).rotation,
    velocity: (entity: number) =>
      read(entity, Rigidbody.linearVelocityX, Rigidbody.linearVelocityY, Rigidbody.linearVelocityZ),
    spin: (entity: number) =>
      read(entity, Rigidbody.angularVelocityX, Rigidbody.angularVelocityY, Rigidbody.angularVelocityZ),
    drawn(entity: number) {
      const { positionX, positionY, positionZ } = physics.components.RenderTransform
      return read(entity, positionX, positionY, positionZ)
    },
    /** Logs a copy of every event that a listener with these options hears. */
    listen(listenerOptions?: ListenerOptions) {
      const events: Logged[] = []
      const log = (type: Logged['type']) => (contact: Contact) =>
        events.push({ ...structuredClone(contact), type, tick })
      const stop = physics.addContactListener(
        { added: log('added'), persisted: log('persisted'), removed: log('removed') },
        listenerOptions,
      )
      return {
        events,
        stop,
        of: (type: Logged['type']) => events.filter((event) => event.type === type),
        strikes: () => events.filter((event) => event.impulse > 0),
        /** The events without `persisted`, such as "added removed". */
        story: () => events.flatMap((event) => (event.type === 'persisted' ? [] : [event.type])).join(' '),
      }
    },
  }
}

export type Context = Awaited<ReturnType<typeof createContext>>
