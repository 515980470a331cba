import { check, type Physics, PhysicsError, type Vec3, type Vec3Input } from '../../api/index.js'
import { findRagdollTable, requireRagdollTable } from './install.js'
import { nearestPart, pushRagdoll } from './momentum.js'
import type { RagdollState } from './ragdoll.js'
import { DEFAULT_RECOVERY_TIME, type RagdollInstance } from './ragdoll-instance.js'
import { isFaceUp } from './standing-pose.js'
import { POSE_LENGTH } from './storage.js'
import { checkStrength, UNPOWERED, uniformStrengths, withStrengthBelow } from './strengths.js'

/** A blow that a ragdoll takes as it goes limp, in world space. */
export interface RagdollBlow {
  /** The name or the entity of the part that was hit. Default: the one nearest to `point`, or without that, all alike. */
  part?: string | number
  /** N·s. */
  impulse?: Vec3Input
  /** Default: the part's centre of mass. */
  point?: Vec3Input
}

/** How `recoverRagdoll` blends back to the animation. */
export interface RecoveryOptions {
  /** The seconds that the blend back to the animation takes. Default 0.5. */
  duration?: number
}

/** What `powerRagdoll` takes. */
export interface PowerOptions {
  /** The name or the entity of a part, which is powered with all that hangs from it. Default: the whole figure. */
  below?: string | number
  /** From 0, which is as limp, to 1, the default, which follows the animation. */
  strength?: number
}

/** The numbers that `getRagdollTargets` writes for each part. */
const TARGET_LENGTH = POSE_LENGTH + 1
const MIN_ROTATION_LENGTH_SQUARED = 1e-12

function checkPartOf({ rig }: RagdollInstance): check.Check<number> {
  const names = rig.blueprint.definition.parts.map((part) => part.name)
  return (value, field) =>
    rig.parts.find((part, index) => part === value || names[index] === value) ??
    check.refuse(field, `one of ${names.join(', ')}, or the entity of one`, value)
}

/**
 * Makes a ragdoll go limp from the pose that it is in, with the velocity that its bones have. One that is limp already
 * just takes the blow.
 */
export function activateRagdoll(physics: Physics, entity: number, blow: RagdollBlow = {}): void {
  const table = requireRagdollTable(physics, 'activateRagdoll')
  const instance = table.require(entity, 'activateRagdoll')
  const { part, impulse, point } = check.settings<{ part: number; impulse: Vec3; point: Vec3 }>({
    part: checkPartOf(instance),
    impulse: check.vector,
    point: check.vector,
  })(blow, 'activateRagdoll')
  instance.goLimp()
  if (impulse)
    pushRagdoll(physics, instance.rig, impulse, part ?? (point && nearestPart(physics, instance.rig, point)), point)
  table.announce(entity)
}

/**
 * Makes parts dynamic and pulls them toward the playing animation, so that they give way to hits and come back. Call it again
 * to change a strength, on every tick if need be. Other parts keep theirs, or go on as hitboxes. A limp ragdoll is stood up
 * as by `recoverRagdoll`, and its other parts have no strength.
 */
export function powerRagdoll(physics: Physics, entity: number, options: PowerOptions = {}): void {
  const table = requireRagdollTable(physics, 'powerRagdoll')
  const instance = table.require(entity, 'powerRagdoll')
  const checks = { below: checkPartOf(instance), strength: checkStrength }
  const { below, strength = 1 } = check.settings<{ below: number; strength: number }>(checks)(options, 'powerRagdoll')
  const { blueprint, parts } = instance.rig
  const present = instance.strengths ?? uniformStrengths(blueprint, instance.state === 'limp' ? 0 : UNPOWERED)
  instance.setStrengths(withStrengthBelow(blueprint, present, below === undefined ? 0 : parts.indexOf(below), strength))
  table.announce(entity)
}

/**
 * Blends a limp or powered ragdoll back to its animation. Unless it is on its feet, its entity is put upright on the ground under the hip, turned the way
 * that it would get up. `faceUp` says whether it lies on its back, and so which clip to play.
 */
export function recoverRagdoll(physics: Physics, entity: number, options: RecoveryOptions = {}): { faceUp: boolean } {
  const table = requireRagdollTable(physics, 'recoverRagdoll')
  const instance = table.require(entity, 'recoverRagdoll')
  const { duration } = check.settings<RecoveryOptions>({ duration: check.nonNegative })(options, 'recoverRagdoll')
  if (!instance.isSimulated) {
    const message = `recoverRagdoll needs a limp ragdoll, but it is ${instance.state}. A powered one will do too`
    throw new PhysicsError('invalid-state', message, { entity })
  }
  const faceUp = isFaceUp(physics, instance.rig)
  instance.recover(duration ?? DEFAULT_RECOVERY_TIME)
  table.announce(entity)
  return { faceUp }
}

/**
 * Says where an animation has put the bones: for each part in turn, position x, y, z and rotation x, y, z, w in the
 * space of the ragdoll's entity. `seconds` have passed since the last pose. `bindRagdoll` does this on every frame.
 */
export function poseRagdoll(physics: Physics, entity: number, poses: ArrayLike<number>, seconds: number): void {
  const instance = requireRagdollTable(physics, 'poseRagdoll').require(entity, 'poseRagdoll')
  const length = instance.rig.parts.length * POSE_LENGTH
  if (poses?.length !== length) check.refuse('poseRagdoll: poses', `${length} numbers, seven for each part`, poses)
  for (let at = 0; at < length; at += POSE_LENGTH) {
    const distance = poses[at] ** 2 + poses[at + 1] ** 2 + poses[at + 2] ** 2
    const size = poses[at + 3] ** 2 + poses[at + 4] ** 2 + poses[at + 5] ** 2 + poses[at + 6] ** 2
    if (Number.isFinite(Math.fround(distance + size)) && size > MIN_ROTATION_LENGTH_SQUARED) continue
    const field = `poseRagdoll: the pose of '${instance.rig.blueprint.definition.parts[at / POSE_LENGTH].name}'`
    check.refuse(field, 'finite, with a rotation that is not zero', Array.from(poses).slice(at, at + POSE_LENGTH))
  }
  instance.pose(poses, check.nonNegative(seconds, 'poseRagdoll: seconds'))
}

/** Whether a ragdoll's belly points above the horizon. When it starts to get up, that says which clip to play. */
export function isRagdollFaceUp(physics: Physics, entity: number): boolean {
  return isFaceUp(physics, requireRagdollTable(physics, 'isRagdollFaceUp').require(entity, 'isRagdollFaceUp').rig)
}

/**
 * For drawing a powered ragdoll, whose bodies are drawn up to a tick behind its animation. Writes eight numbers for each part:
 * the world position and rotation that it was pulled toward at the moment that is drawn, and how closely it follows those,
 * from 0 to 1. That is −1 for a part that is not powered.
 */
export function getRagdollTargets(physics: Physics, entity: number, out: Float64Array): Float64Array {
  const instance = requireRagdollTable(physics, 'getRagdollTargets').require(entity, 'getRagdollTargets')
  const { power, state, rig } = instance
  const length = rig.parts.length * TARGET_LENGTH
  if (out?.length !== length) check.refuse('getRagdollTargets: out', `${length} numbers, eight for each part`, out)
  if (state !== 'powered') {
    throw new PhysicsError('invalid-state', `getRagdollTargets needs a powered ragdoll, but it is ${state}`, { entity })
  }
  const targets = power.drive.readTargets(instance.drawnDelay)
  const isRising = instance.blend < 1
  for (let part = 0; part < rig.parts.length; part++) {
    const { position, rotation } = targets[part].end
    const at = part * TARGET_LENGTH
    for (let i = 0; i < 3; i++) out[at + i] = position[i]
    for (let i = 0; i < 4; i++) out[at + 3 + i] = rotation[i]
    out[at + POSE_LENGTH] = isRising ? 0 : power.supportOf(part)
  }
  return out
}

/** The state of an entity's ragdoll, or `undefined` if it has none. */
export function getRagdollState(physics: Physics, entity: number): RagdollState | undefined {
  return findRagdollTable(physics)?.find(entity)?.state
}

/** From 0 to 1: how far a ragdoll has blended into being limp, or back out of it. It is 1 while animated. */
export function getRagdollBlend(physics: Physics, entity: number): number {
  return requireRagdollTable(physics, 'getRagdollBlend').require(entity, 'getRagdollBlend').drawnBlend
}

/** A part of a ragdoll. */
export interface RagdollPartInfo {
  name: string
  bone: string
  /** Has its `Collider` and `Rigidbody`, and the pose of its bone. */
  entity: number
  /** The entity with the `Joint` that it hangs from; `null` for the hip. */
  joint: number | null
}

/** The parts of a ragdoll, in the order of its definition. */
export function getRagdollParts(physics: Physics, entity: number): RagdollPartInfo[] {
  const { rig } = requireRagdollTable(physics, 'getRagdollParts').require(entity, 'getRagdollParts')
  return rig.blueprint.definition.parts.map(({ name, bone }, index) => {
    return { name, bone, entity: rig.parts[index], joint: rig.joints[index] ?? null }
  })
}
