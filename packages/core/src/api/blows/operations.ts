import { entityExists } from 'bitecs'
import { STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { add, dot, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { ANGULAR, LINEAR } from '../../state/bodies/velocities.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { addImpulse, findBody, getEffectiveMass, requireDynamicBody } from '../bodies/operations.js'
import { type Physics, simulationOf } from '../physics.js'
import type { Blow } from './blow.js'
import { BlowCollector, type Struck } from './collector.js'

const BLOWS: FeatureKey<BlowCollector> = { name: 'onBlows' }

function startCollecting(simulation: Simulation): BlowCollector {
  const collector = new BlowCollector(simulation)
  let blows: readonly Blow[] = []
  simulation.recorder.onStrike.value = collector.add
  simulation.hooks.beforeListeners.add(
    () => {
      blows = collector.take()
      return blows.length > 0
    },
    () => collector.listeners.run(blows),
  )
  simulation.hooks.onDispose.add(() => collector.listeners.clear())
  return collector
}

export function installBlowCollector(simulation: Simulation): BlowCollector {
  return simulation.features.install(BLOWS, () => startCollecting(simulation))
}

export function findBlowCollector(simulation: Simulation): BlowCollector | undefined {
  return simulation.features.find(BLOWS)
}

/**
 * Tells `callback` the blows of each tick that has any, before the contact listeners. A blow is all the strikes of one
 * impact together. Measuring one takes time, so `concerns` can say which colliders matter; it must change nothing.
 */
export function onBlows(
  physics: Physics,
  callback: (blows: readonly Blow[]) => void,
  concerns?: (collider: number) => boolean,
): () => void {
  const simulation = simulationOf(physics)
  const interest = { concerns: concerns && check.callback<typeof concerns>(concerns, 'onBlows: concerns') }
  const { listeners, interests } = installBlowCollector(simulation)
  const stop = listeners.add(callback)
  interests.value = [...interests.value, interest]
  return () => {
    stop()
    interests.value = interests.value.filter((other) => other !== interest)
  }
}

/** What `followThrough` needs to know of a blow. A damage or death event has all of it. */
export interface YieldedBlow {
  /** The hitter. Without one, nothing happens. */
  sourceBody: number | null
  /** From the hitter toward what gave way. */
  normal: Vec3Input
  /** m/s. */
  approachSpeed: number
}

/** Gives a body back the velocity that it had before the last step's blows, once. Returns its first blow, if any. */
function restoreVelocity(simulation: Simulation, entity: number): Struck | undefined {
  const { velocities, entities } = simulation
  const allStruck = simulation.features.find(BLOWS)?.struck
  const struck = allStruck?.get(entity)
  if (struck?.generation !== entities.generation[entity]) return undefined
  if (!struck.isRestored) {
    velocities.set(entity, LINEAR, struck.side.velocity)
    velocities.set(entity, ANGULAR, struck.side.angularVelocity)
    allStruck?.set(entity, { ...struck, isRestored: true })
  }
  return struck
}

/** Gives a dynamic body the velocity that it had before this tick's blows, unless this or `followThrough` has done so. */
export function undoBounce(physics: Physics, entity: number): void {
  const simulation = simulationOf(physics)
  restoreVelocity(simulation, simulation.bodies.entity[requireDynamicBody(simulation, entity, 'undoBounce')])
}

/**
 * For a blow of this tick on something that turned out to give way, such as a wall that broke: the hitter does not bounce,
 * but goes on as if it had run into `mass` loose kilograms. Returns the impulse that those are to be given, in N·s.
 */
export function followThrough(physics: Physics, blow: YieldedBlow, mass: number): Vec3 {
  const simulation = simulationOf(physics)
  const { sourceBody: hitter } = blow
  if (hitter === null || !entityExists(physics.world, hitter)) return vec3()
  const normal = check.direction(blow.normal, 'followThrough: normal')
  const approachSpeed = check.nonNegative(blow.approachSpeed, 'followThrough: approachSpeed')
  check.positive(mass, 'followThrough: mass')
  const body = findBody(simulation, hitter, 'followThrough')
  if (body === 0) return vec3()

  const { bodies, velocities } = simulation
  const isDynamic = bodies.motion[body] === DYNAMIC
  const struck = isDynamic ? restoreVelocity(simulation, bodies.entity[body]) : undefined
  // A fast hitter is far from the point by now, so it is pushed where that was on it, or else at its centre.
  const point = readVector(vec3(), bodies.states, body * STATE_STRIDE)
  let closingSpeed = approachSpeed
  if (struck) {
    add(point, point, struck.arm)
    // It may have been slowed by something else that gave way in this tick.
    const now = velocities.read(bodies.entity[body], LINEAR, vec3())
    closingSpeed = Math.max(approachSpeed - dot(subtract(now, struck.side.velocity, now), normal), 0)
  }
  const impulse = closingSpeed / (1 / mass + 1 / getEffectiveMass(physics, hitter, point, normal))
  if (isDynamic) addImpulse(physics, hitter, scale(vec3(), normal, -impulse), point)
  return scale(normal, normal, impulse)
}
