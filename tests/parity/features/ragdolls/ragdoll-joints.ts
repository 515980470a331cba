import { getWorldTransform, type JointFrame, type Physics, type RagdollJointDefinition } from '@bitphys/core'
import { getComponent } from 'bitecs'
import { Quaternion, Vector3 } from 'three'
import { type Actor, degrees } from './figures.js'

// These measure a ragdoll's joints from its bodies' poses, without asking the joints what they think of themselves.

function frameInWorld(physics: Physics, entity: number, frame: JointFrame = {}) {
  const { position, rotation, scale } = getWorldTransform(physics, entity)
  const turn = new Quaternion(...rotation)
  const offset = new Vector3().fromArray(frame.position ?? [0, 0, 0]).multiply(new Vector3(...scale))
  return {
    position: offset.applyQuaternion(turn).add(new Vector3(...position)),
    rotation: turn.multiply(new Quaternion().fromArray(Array.from(frame.rotation ?? [0, 0, 0, 1]))),
  }
}

/** Returns a function that gives the widest gap of any joint in metres, with the anchors that they have now. */
export function watchGaps(physics: Physics, { parts }: Pick<Actor, 'parts'>): () => number {
  const joints = parts.flatMap(({ joint }) =>
    joint ? [getComponent(physics.world, joint, physics.components.Joint)] : [],
  )
  const gapOf = ({ a, b, frameA, frameB }: (typeof joints)[number]) =>
    frameInWorld(physics, a, frameA).position.distanceTo(frameInWorld(physics, b, frameB).position)
  return () => Math.max(...joints.map(gapOf))
}

/** The radians by which one joint is outside the limits of its definition. */
function excessOf(physics: Physics, actor: Actor, joint: RagdollJointDefinition): number {
  const inA = frameInWorld(physics, actor.part(joint.a), joint.frameA).rotation
  const bend = frameInWorld(physics, actor.part(joint.b), joint.frameB).rotation.invert().multiply(inA)
  const [min, max] = Array.from(joint.limits ?? [-Math.PI, Math.PI])
  const middle = (min + max) / 2
  const twist = 2 * Math.atan2(bend.x, bend.w) - middle
  const twistExcess = Math.abs(Math.atan2(Math.sin(twist), Math.cos(twist))) - (max - middle)

  const axis = new Vector3(1, 0, 0).applyQuaternion(bend)
  const swing = axis.angleTo(new Vector3(1, 0, 0))
  if (!joint.swingLimits) return Math.max(twistExcess, swing)
  const [aboutY, aboutZ] = Array.from(joint.swingLimits)
  const allowed = Math.hypot(axis.y, axis.z) / Math.hypot(axis.z / aboutY, axis.y / aboutZ)
  return Math.max(twistExcess, swing - (allowed || 0), 0)
}

/** The most degrees by which any joint is outside its limits. */
export function worstExcess(physics: Physics, actor: Actor): number {
  return degrees(Math.max(...actor.definition.joints.map((joint) => excessOf(physics, actor, joint))))
}
