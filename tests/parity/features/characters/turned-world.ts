// Runs tests that are written for an `up` of +Y in a world that is turned as a whole. All that a test gives is turned into
// that world, and all that it reads is turned back.

import * as core from '@bitphys/core'
import { type Backend, math, type Physics, type PhysicsOptions, type Vec3Like } from '@bitphys/core'
import { describe } from 'vitest'
import { backends, box, createContext, onEachBackend, type Spawn, turn } from '../../context.js'

const IS_THOROUGH = Number(process.env.STRESS ?? 1) > 1
const TURNS = {
  askew: turn([0.48, 0.6, -0.64], 2.2),
  ...(IS_THOROUGH && { 'on its side': [0.5, 0.5, 0.5, 0.5], 'upside down': [1, 0, 0, 0] }),
}
const NO_TURN = [0, 0, 0, 1]
const WORLD_VECTORS = [
  ...['position', 'linearVelocity', 'angularVelocity', 'velocity', 'move', 'airVelocity', 'externalVelocity', 'up'],
  ...['anchor', 'anchorB', 'axis', 'origin', 'direction', 'center', 'point', 'normal', 'selfVelocity', 'otherVelocity'],
]

const turns = new WeakMap<Backend | Physics, number[]>()

export const isTurned = (backend: Backend) => turns.has(backend)

/** Of several cases, those to run: in a turned world only the given few, unless `STRESS` is set. */
export const casesFor = <Case>(backend: Backend, all: readonly Case[], few: readonly Case[]) =>
  isTurned(backend) && !IS_THOROUGH ? few : all

/** Declares the same tests for each backend, and again for a turned world. `STRESS=2` adds more turns, on each backend. */
export function onEachWorld(title: string, declare: (backend: Backend) => void) {
  onEachBackend(title, declare)
  onTurnedWorlds(title, declare)
}

/** As `onEachWorld`, for tests that no engine takes part in: one backend has the plain world, and the other the turned one. */
export function onEitherWorld(title: string, declare: (backend: Backend) => void) {
  describe(`${title} on ${backends[0].name}`, () => declare(backends[0]))
  onTurnedWorlds(title, declare)
}

function onTurnedWorlds(title: string, declare: (backend: Backend) => void) {
  for (const [name, rotation] of Object.entries(TURNS)) {
    for (const backend of IS_THOROUGH ? backends : backends.slice(-1)) {
      const turned = Object.create(backend)
      turns.set(turned, rotation)
      describe(`${title} on ${backend.name}, ${name}`, () => declare(turned))
    }
  }
}

function turnBy(rotation: Vec3Like | undefined, vector: Vec3Like) {
  return rotation && vector.length === 3 ? math.rotate(math.vec3(), rotation, vector) : math.vec3(...Array.from(vector))
}

function turnAll<T extends object>(rotation: Vec3Like | undefined, values: T): T {
  if (!rotation) return values
  const turnValue = (key: string, value: Vec3Like) => {
    if (key === 'rotation') return math.multiplyQuats(math.quat(), rotation, value)
    return WORLD_VECTORS.includes(key) && value ? turnBy(rotation, value) : value
  }
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, turnValue(key, value)])) as T
}

const withVector =
  (call: (physics: Physics, entity: number, vector: Vec3Like) => void) =>
  (physics: Physics, entity: number, vector: Vec3Like) =>
    call(physics, entity, turnBy(turns.get(physics), vector))

const withOptions =
  <Options extends object, Result>(call: (physics: Physics, options: Options) => Result) =>
  (physics: Physics, options: Options) =>
    call(physics, turnAll(turns.get(physics), options))

export const addExternalVelocity = withVector(core.addExternalVelocity)
export const addImpulse = withVector(core.addImpulse)
export const explode = withOptions(core.explode)
export const overlapShape = withOptions(core.overlapShape)
export const raycast = withOptions(core.raycast)
export const teleport = (physics: Physics, entity: number, pose: core.WorldPose) =>
  core.teleport(physics, entity, turnAll(turns.get(physics), pose))

/** As `createContext`. Settings that do not go through it need `toWorld`, and live fields `fromWorld`. */
export async function createTurnedContext(backend: Backend, options: Partial<PhysicsOptions>) {
  const rotation = turns.get(backend)
  const back = rotation && math.conjugate(math.quat(), rotation)
  const context = await createContext(backend, {
    ...options,
    gravity: turnBy(rotation, options.gravity ?? [0, -9.81, 0]),
  })
  if (rotation) turns.set(context.physics, rotation)
  const toWorld = <T extends object>(values: T) => turnAll(rotation, values)
  const fromWorld = (vector: Vec3Like) => turnBy(back, vector)
  const spawn = ({ body, ...rest }: Spawn = {}) =>
    context.spawn({ ...(rest.parent ? rest : toWorld({ rotation: NO_TURN, ...rest })), body: body && toWorld(body) })
  return {
    ...context,
    toWorld,
    fromWorld,
    spawn,
    ground: (collider?: core.ColliderSettings) =>
      spawn({ shape: box(100, 0.5, 100), position: [0, -0.5, 0], collider }),
    position: (entity: number) => fromWorld(context.position(entity)),
    velocity: (entity: number) => fromWorld(context.velocity(entity)),
    drawn: (entity: number) => fromWorld(context.drawn(entity)),
    rotation: (entity: number) => turnAll(back, { rotation: context.rotation(entity) }).rotation,
    listen(listenerOptions?: core.ListenerOptions) {
      const log = context.listen(listenerOptions)
      return { ...log, strikes: () => log.strikes().map((strike) => turnAll(back, strike)) }
    },
  }
}
