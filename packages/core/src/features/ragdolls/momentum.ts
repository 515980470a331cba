import {
  addImpulse,
  getEffectiveMass,
  getMassProperties,
  getMotion,
  getWorldTransform,
  math,
  type Physics,
  type Vec3,
} from '../../api/index.js'
import type { AnimatedPose } from './animated-pose.js'
import { MAX_PART_SPIN, type Rig } from './rig.js'
import type { EntityVelocity } from './velocity-tracker.js'

/** m/s: the most that a blow speeds up the point that it lands on, relative to the rest of the ragdoll. */
const MAX_KICK = 8

interface BoneMotion {
  /** Of the bone's origin. */
  velocity: Vec3
  spin: Vec3
  origin: Vec3
}

function velocityAt({ velocity, spin, origin }: BoneMotion, point: Vec3): Vec3 {
  const arm = math.subtract(math.vec3(), point, origin)
  return math.add(arm, velocity, math.cross(arm, spin, arm))
}

/**
 * Gives the dynamic parts the motion that their bones had. Each takes its velocity from the place where it hangs on its parent,
 * so that the joints have nothing to correct.
 */
export function inheritMotion(
  physics: Physics,
  rig: Rig,
  entityVelocity: EntityVelocity,
  animation: AnimatedPose,
): void {
  const { position, rotation, scale } = getWorldTransform(physics, rig.entity)
  const whole = { ...entityVelocity, origin: position }
  const animated = animation.measureVelocities()
  const motions = rig.parts.map((part, index): BoneMotion => {
    const spin = math.rotate(math.vec3(), rotation, animated?.spins[index] ?? math.vec3())
    const origin = getWorldTransform(physics, part).position
    return { velocity: math.vec3(), spin: math.clampLength(math.add(spin, spin, whole.spin), MAX_PART_SPIN), origin }
  })

  const [hip] = motions
  if (animated) math.rotate(hip.velocity, rotation, math.multiply(hip.velocity, animated.velocity, scale))
  math.add(hip.velocity, hip.velocity, velocityAt(whole, hip.origin))
  for (const { child, parent } of rig.blueprint.links) {
    motions[child].velocity = velocityAt(motions[parent], motions[child].origin)
  }
  for (const [index, part] of rig.parts.entries()) {
    const linearVelocity = velocityAt(motions[index], getMassProperties(physics, part).centerOfMass)
    if (getMotion(physics, part) === 'dynamic') rig.setVelocities(index, linearVelocity, motions[index].spin)
  }
}

/**
 * Adds `impulse` to a ragdoll whose parts are dynamic. `part` takes as much as `MAX_KICK` allows, since more would tear it from its joints.
 * The rest, or all of it if there is no part, is shared among the parts by mass.
 */
export function pushRagdoll(physics: Physics, rig: Rig, impulse: Vec3, part?: number, point?: Vec3): void {
  const rest = math.vec3(...impulse)
  if (math.length(impulse) === 0) return
  if (part !== undefined) {
    const at = point ?? getMassProperties(physics, part).centerOfMass
    const kick = math.clampLength(math.vec3(...impulse), MAX_KICK * getEffectiveMass(physics, part, at, impulse))
    addImpulse(physics, part, kick, at)
    math.subtract(rest, rest, kick)
  }
  const { definition, mass } = rig.blueprint
  for (const [index, each] of rig.parts.entries()) {
    addImpulse(physics, each, math.scale(math.vec3(), rest, definition.parts[index].mass / mass))
  }
}

/** The part whose centre is nearest to a world `point`. */
export function nearestPart(physics: Physics, { parts }: Rig, point: Vec3): number {
  const distances = parts.map((part) => {
    const { centerOfMass } = getMassProperties(physics, part)
    return math.length(math.subtract(centerOfMass, centerOfMass, point))
  })
  return parts[distances.indexOf(Math.min(...distances))]
}
