import type { CombineRule, JointFrame, JointLimits, QuatInput, ShapeInput, Vec3Input } from '../../api/index.js'

/** One body of a ragdoll. Its entity has the position and rotation of its bone. */
export interface RagdollPartDefinition {
  /** Unique in the ragdoll. */
  name: string
  /** The name of the bone that it follows and drives. Default: `name`. */
  bone?: string
  /** Where the bone is at rest, in metres in the space of the ragdoll's entity. */
  position?: Vec3Input
  /** How the bone is turned at rest, in that space. */
  rotation?: QuatInput
  shape: ShapeInput
  /** Where the shape lies from the bone, in metres along the bone's axes. */
  offset?: { position?: Vec3Input; rotation?: QuatInput }
  /** Kilograms. */
  mass: number
  /** Default 0.6. */
  friction?: number
  /** Default 0. */
  restitution?: number
  /** These three are as on a `Collider`, with its defaults. */
  frictionCombine?: CombineRule | null
  restitutionCombine?: CombineRule | null
  rollingResistance?: number
  /** Multiplies the damage that a blow on this part does. Default 1. */
  damageScale?: number
}

/** Hangs part `a` from part `b`. The rest is as on a `Joint`. */
export interface RagdollJointDefinition {
  type: 'hinge' | 'coneTwist'
  a: string
  b: string
  /** On the bone of `a`. Its X axis is the hinge or twist axis. */
  frameA?: JointFrame
  /** On the bone of `b`. Default: where `frameA` is at rest. */
  frameB?: JointFrame
  /** Radians: the range of the hinge or the twist. Default: free. */
  limits?: JointLimits
  /** Radians either way about the frame's Y and Z axes, for a `coneTwist`. Default: free. */
  swingLimits?: ArrayLike<number>
  /** The torque that it takes to turn it, in N·m. Default 0. */
  friction?: number
}

/** A ragdoll as plain data. Any number of entities can share one. */
export interface RagdollDefinition {
  /** The first is the hip. */
  parts: readonly RagdollPartDefinition[]
  /** One for each part but the hip, so that all hang from that. */
  joints: readonly RagdollJointDefinition[]
  /** The way that it faces at rest, in the space of its entity. Default `[0, 0, 1]`. */
  forward?: Vec3Input
}
