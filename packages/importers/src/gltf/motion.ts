import { type AxisFlags, check, math, type Plain, type Quat, type RigidbodySettings, type Vec3 } from '@bitphys/core'
import { onlyGathers } from './extensions.js'
import type { Fields } from './file/fields.js'
import { AXES, matrixOfPose, unitVector } from './file/matrices.js'
import { type Level, type LevelNode, rounded } from './level.js'

type Settings = Omit<Plain<RigidbodySettings>, 'maxSpeed' | 'maxAngularSpeed'>

/** Kilograms: what a `Rigidbody` takes. */
const checkMass = check.between(1e-9, 1e15)
const checkMotionType = check.oneOf(['static', 'kinematic', 'dynamic'])

const ALL_AXES: AxisFlags = [true, true, true]
/** An infinite moment that no lock can stand for becomes this many times the largest finite one. */
const NEARLY_INFINITE = 1000
/** The cosine within which a direction lies along an axis of the world. */
const ALIGNED = 1 - 1e-6

function checkMoments(value: unknown, field: string): Vec3 {
  const moments = check.vector(value, field)
  for (const moment of moments) check.between(0, 1e12)(moment, field)
  return moments
}

/** Gives each node with a motion, or a name that asks for one, its `Rigidbody`, and every node its body. */
export function addBodies(level: Level): void {
  for (const node of level.nodes.values()) {
    const motion = node.physics?.motion
    if (motion) {
      const read = node.physics.dialect.name === 'KHR' ? readKhrMotion : readOmiMotion
      node.components.Rigidbody = withoutUnused(level, node, read(level, node, motion))
    } else if (node.hint?.isDynamic) {
      node.components.Rigidbody = {}
    } else if (node.physics && onlyGathers(node.physics) && !node.parent?.body) {
      node.components.Rigidbody = { motion: 'static' }
    }
    node.body = node.components.Rigidbody ? node : node.parent?.body
  }
}

/** What both dialects say in the same way. */
function readShared(level: Level, node: LevelNode, motion: Fields): Settings {
  return {
    centerOfMass: level.setting(node, motion, 'centerOfMass', check.vector),
    linearVelocity: level.setting(node, motion, 'linearVelocity', check.vector),
    angularVelocity: level.setting(node, motion, 'angularVelocity', check.vector),
    gravityScale: level.setting(node, motion, 'gravityFactor', check.finite),
  }
}

function readInertia(level: Level, node: LevelNode, motion: Fields): { moments: Vec3 | undefined; axes: Quat } {
  const axes = level.setting(node, motion, 'inertiaOrientation', check.rotation) ?? math.quat()
  return { moments: level.setting(node, motion, 'inertiaDiagonal', checkMoments), axes }
}

/** Here a mass or a moment of zero is infinite, and velocities are in the node's space. */
function readKhrMotion(level: Level, node: LevelNode, motion: Fields): Settings {
  const settings = readShared(level, node, motion)
  const signs = math.vec3(...AXES.map((axis) => Math.sign(node.world.scale[axis])))
  const toWorld = (vector: Vec3): Vec3 => math.rotate(vector, node.world.rotation, math.multiply(vector, vector, signs))
  // A mirror image spins the other way.
  const handedness = signs[0] * signs[1] * signs[2]
  settings.linearVelocity &&= toWorld(math.readVector(math.vec3(), settings.linearVelocity))
  settings.angularVelocity &&= toWorld(math.scale(math.vec3(), settings.angularVelocity, handedness))

  const isImmovable = motion.values.mass === 0
  settings.mass = isImmovable ? undefined : level.setting(node, motion, 'mass', checkMass)
  if (level.setting(node, motion, 'isKinematic', check.boolean)) return { motion: 'kinematic', ...settings }

  const { moments, axes } = readInertia(level, node, motion)
  if (isImmovable && settings.gravityScale !== 0) {
    level.warn(node, 'its mass is infinite, so gravity does not move it. A "gravityFactor" of 0 says the same')
  }
  if (isImmovable && !moments?.some((moment) => moment > 0)) return { motion: 'kinematic', ...settings }
  if (isImmovable) settings.lockPosition = ALL_AXES
  return moments ? { ...settings, ...convertInertia(level, node, moments, axes) } : settings
}

/** A lock is exact only about an axis that stays where it is: when the body can turn about one axis, or none. */
function convertInertia(level: Level, node: LevelNode, moments: Vec3, inertiaRotation: Quat): Settings {
  const free = AXES.filter((axis) => moments[axis] > 0)
  if (free.length === 3) return { inertia: moments, inertiaRotation }
  if (free.length === 0) return { lockRotation: ALL_AXES }

  const largest = Math.max(...moments)
  const rotation = math.multiplyQuats(math.quat(), node.world.rotation, inertiaRotation)
  const direction = matrixOfPose({ ...math.createScaledPose(), rotation })[free[0]]
  const [x, y, z] = AXES.map((axis) => Math.abs(math.dot(direction, unitVector(axis))) < ALIGNED)
  if (free.length === 1 && !(x && y && z)) return { inertia: [largest, largest, largest], lockRotation: [x, y, z] }

  const standIn = NEARLY_INFINITE * largest
  level.warn(
    node,
    `its infinite moments of inertia become ${rounded(standIn)} kg·m², so it can turn a little about them`,
  )
  return { inertia: moments.map((moment) => moment || standIn), inertiaRotation }
}

/** Here the mass is 1 kg and its centre the origin unless they are given, and moments of zero are to be worked out. */
function readOmiMotion(level: Level, node: LevelNode, motion: Fields): Settings {
  if (!motion.has('type')) level.warn(node, `${motion.place} has no "type", so it is dynamic`)
  const type = level.setting(node, motion, 'type', checkMotionType) ?? 'dynamic'
  const settings = { ...readShared(level, node, motion), mass: level.setting(node, motion, 'mass', checkMass) ?? 1 }
  if (type !== 'dynamic') return { motion: type, ...settings }

  settings.centerOfMass ??= math.vec3()
  const { moments, axes } = readInertia(level, node, motion)
  if (moments?.every((moment) => moment > 0)) return { ...settings, inertia: moments, inertiaRotation: axes }
  if (moments?.some((moment) => moment > 0)) {
    level.warn(node, 'only some of its moments of inertia are given, so all three are worked out from its colliders')
  }
  return settings
}

/** Leaves out what is not set, and warns of a velocity that the body cannot have. */
function withoutUnused(level: Level, node: LevelNode, settings: Settings): Settings {
  const { motion, lockPosition, lockRotation } = settings
  const limits = [
    ['linearVelocity', lockPosition],
    ['angularVelocity', lockRotation],
  ] as const
  for (const [key, locks] of limits) {
    const velocity = settings[key]
    if (!velocity) continue
    const kept = AXES.map((axis) => (motion === 'static' || locks?.[axis] ? 0 : velocity[axis]))
    if (math.length(kept) < ALIGNED * math.length(velocity)) {
      level.warn(node, `its "${key}" is left out along the axes that it cannot be moved on`)
    }
    settings[key] = motion === 'static' ? undefined : check.vector(kept, `the ${key} of ${node.source.fields.place}`)
  }
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
}
