// The solver's records. Each is its fields, and then the vectors that its getters name. All begin as zeros.

import { MAX_CONTACT_POINTS } from '../../src/kernel/row-kinds'
import { Matrix, Quaternion, VECTOR_BYTES, Vector } from '../vector'
import { FLOATS_BYTES, Floats } from './floats/vectors'

/** A body as one group sees it. One that is not dynamic has a record in each group that hangs from it. */
@unmanaged
export class Body {
  /** Where the engine keeps its floats. A body with no address stands still at the origin. */
  positionAt: usize
  rotationAt: usize
  velocityAt: usize
  spinAt: usize
  isDynamic: bool
  hasExtra: bool
  /** Its `FloatBody`, while the group `hasFloats`. */
  floats: usize
  /** The longest lever of its joints, in metres. */
  reach: f64

  /** Its velocity, or while poses are corrected its displacement. */
  @inline
  get linear(): Vector {
    return changetype<Vector>(this.slot(0))
  }

  @inline
  get angular(): Vector {
    return changetype<Vector>(this.slot(1))
  }

  /** Along each world axis. */
  @inline
  get inverseMass(): Vector {
    return changetype<Vector>(this.slot(2))
  }

  /** In world space, with `extra`. */
  @inline
  get inverseInertia(): Matrix {
    return changetype<Matrix>(this.slot(3))
  }

  @inline
  get position(): Vector {
    return changetype<Vector>(this.slot(6))
  }

  @inline
  get rotation(): Quaternion {
    return changetype<Quaternion>(this.slot(7))
  }

  @inline
  get axes(): Matrix {
    return changetype<Matrix>(this.slot(9))
  }

  /** About its own axes, as are the next five. */
  @inline
  get moments(): Vector {
    return changetype<Vector>(this.slot(12))
  }

  /** The moments that the tension in its joints asks for. */
  @inline
  get needed(): Vector {
    return changetype<Vector>(this.slot(13))
  }

  /** What is added to the moments, and what was in the last step. */
  @inline
  get extra(): Vector {
    return changetype<Vector>(this.slot(14))
  }

  @inline
  get lastExtra(): Vector {
    return changetype<Vector>(this.slot(15))
  }

  /** The angular momentum that `extra` brings into this step. */
  @inline
  get carried(): Vector {
    return changetype<Vector>(this.slot(16))
  }

  /** The angular impulse that `extra` has given the body so far. */
  @inline
  get given(): Vector {
    return changetype<Vector>(this.slot(17))
  }

  /** 1 for each world axis that it can turn about, else 0. */
  @inline
  get turns(): Vector {
    return changetype<Vector>(this.slot(18))
  }

  /** Its velocity after the last step. */
  @inline
  get lastLinear(): Vector {
    return changetype<Vector>(this.slot(19))
  }

  @inline
  get lastAngular(): Vector {
    return changetype<Vector>(this.slot(20))
  }

  /** Its angular velocity over the last few steps, less about the axes that had less `extra`. */
  @inline
  get meanSpin(): Vector {
    return changetype<Vector>(this.slot(21))
  }

  /** The rate at which that changes by itself, if its moments differ. */
  @inline
  get wobble(): Vector {
    return changetype<Vector>(this.slot(24))
  }

  /** What the numbers at `velocityAt` are added to. */
  @inline
  get baseLinear(): Vector {
    return changetype<Vector>(this.slot(22))
  }

  @inline
  get baseAngular(): Vector {
    return changetype<Vector>(this.slot(23))
  }

  /** The floats that were last written at `velocityAt`. */
  @inline
  get writtenLinear(): Floats {
    return changetype<Floats>(this.slot(25))
  }

  @inline
  get writtenAngular(): Floats {
    return changetype<Floats>(this.slot(25) + FLOATS_BYTES)
  }

  @inline
  private slot(index: usize): usize {
    return changetype<usize>(this) + offsetof<Body>() + index * VECTOR_BYTES
  }
}

export const BODY_BYTES: usize = offsetof<Body>() + 25 * VECTOR_BYTES + 2 * FLOATS_BYTES

/** The settings of one of a joint's six coordinates: see `JointAxis`. */
@unmanaged
export class Axis {
  min: f64
  max: f64
  limitStiffness: f64
  limitDamping: f64
  springStiffness: f64
  springDamping: f64
  rest: f64
  friction: f64
  /** The motor's, in the order of `EngineJoints.setMotor`. The position is NaN if there is none. */
  velocity: f64
  position: f64
  maxForce: f64
  maxSpeed: f64
  stiffness: f64
  damping: f64

  @inline
  get hasSoftLimits(): bool {
    return this.limitStiffness > 0 || this.limitDamping > 0
  }

  @inline
  get isFree(): bool {
    return this.min === -Infinity && this.max === Infinity
  }
}

/** The first of the three rotations among a joint's coordinates. */
export const FIRST_ROTATION = 3
/** The seventh coordinate: the radians by which the swing is outside the joint's cone, or inside if negative. */
export const CONE = 6

/** It is followed by its vectors, its axes and its blocks. */
@unmanaged
export class Joint {
  a: Body
  b: Body
  blockCount: i32
  twistAxis: i32
  isRadial: bool
  isCone: bool
  /** It has a `patch`, and no use for its frames and axes. */
  isContact: bool
  /** All three offsets are locked at zero, and are the first block. */
  isPinned: bool
  /** All three rotations are free. */
  tumbles: bool
  hasAngles: bool
  /** Some row depends on the angle of the twist. */
  hasTwist: bool
  /** Some row is a spring, a motor or a soft limit. */
  needsMobility: bool
  overloaded: bool
  breakForce: f64
  breakTorque: f64
  /** The share of its own mobility by which each row gives way. It is not zero if other joints may repeat this one. */
  give: f64
  /** The size of its impulse, and of its angular impulse about frame A. */
  push: f64
  twist: f64
  /** The same in the last step, as N and N·m. */
  force: f64
  torque: f64
  /** The length of that step. */
  seconds: f64
  /** The distance between the frames, unless they are pinned. For a contact, that of its points from their middle. */
  span: f64
  /** The m/s at which a contact slides. */
  slip: f64
  /** The kilograms that resist the sway of a radial joint. */
  swayMass: f64
  lastSwayMass: f64

  /** The cone has the settings of the first swing. */
  @inline
  axis(coordinate: i32): Axis {
    const index = coordinate === CONE ? FIRST_ROTATION + 1 : coordinate
    return changetype<Axis>(this.slot(JOINT_VECTORS) + usize(index) * offsetof<Axis>())
  }

  @inline
  block(index: i32): Block {
    return changetype<Block>(changetype<usize>(this) + JOINT_BYTES + usize(index) * BLOCK_BYTES)
  }

  /** It takes the room of the axes. */
  @inline
  get patch(): Patch {
    return changetype<Patch>(this.axis(0))
  }

  /** Each frame, in the space of its body. */
  @inline
  get anchorA(): Vector {
    return changetype<Vector>(this.slot(0))
  }

  @inline
  get anchorB(): Vector {
    return changetype<Vector>(this.slot(1))
  }

  @inline
  get frameA(): Quaternion {
    return changetype<Quaternion>(this.slot(2))
  }

  @inline
  get frameB(): Quaternion {
    return changetype<Quaternion>(this.slot(4))
  }

  /** The distance of each anchor from each axis of its body. */
  @inline
  get leversA(): Vector {
    return changetype<Vector>(this.slot(6))
  }

  @inline
  get leversB(): Vector {
    return changetype<Vector>(this.slot(7))
  }

  /** From the centre of each body to where the joint pushes it, in world space. */
  @inline
  get armA(): Vector {
    return changetype<Vector>(this.slot(8))
  }

  @inline
  get armB(): Vector {
    return changetype<Vector>(this.slot(9))
  }

  @inline
  private slot(index: usize): usize {
    return changetype<usize>(this) + offsetof<Joint>() + index * VECTOR_BYTES
  }
}

const JOINT_VECTORS: usize = 10
export const JOINT_BYTES: usize = offsetof<Joint>() + JOINT_VECTORS * VECTOR_BYTES + 6 * offsetof<Axis>()

/** Where the bodies of a contact touch. It begins with the doubles of a `JointPatch`, up to its last point. */
@unmanaged
export class Patch {
  pointCount: f64
  roundingA: f64
  roundingB: f64
  friction: f64
  restitution: f64

  @inline
  get count(): i32 {
    return i32(this.pointCount)
  }

  @inline
  get normal(): Vector {
    return changetype<Vector>(changetype<usize>(this) + offsetof<Patch>())
  }

  /** It is followed by its gap. */
  @inline
  point(index: i32): Vector {
    return changetype<Vector>(changetype<usize>(this.normal) + VECTOR_BYTES + usize(index) * (VECTOR_BYTES + 8))
  }

  @inline
  gap(index: i32): f64 {
    return this.point(index).at(3)
  }

  /** The normal and the points, in the space of a body. */
  @inline
  get normalB(): Vector {
    return this.point(MAX_CONTACT_POINTS)
  }

  @inline
  anchorA(index: i32): Vector {
    return changetype<Vector>(changetype<usize>(this.normalB) + usize(1 + index) * VECTOR_BYTES)
  }

  @inline
  anchorB(index: i32): Vector {
    return this.anchorA(MAX_CONTACT_POINTS + index)
  }
}

/**
 * One demand on one coordinate. Its rate is direction · (vA − vB) + leverA · ωA + leverB · ωB, and it pushes when that
 * is outside the range from `low` to `high`.
 */
@unmanaged
export class Row {
  kind: u8
  coordinate: u8
  /** Its impulse is an unknown of the system. Otherwise that stays as it is, at zero or at a bound. */
  isActive: bool
  wasActive: bool
  impulse: f64
  /** While it is active: the end of the range that it holds, and the bounds of its impulse there. */
  target: f64
  minImpulse: f64
  maxImpulse: f64
  /** The rate that it gives up for each unit of impulse, as a spring, and for each unit of change, to be solvable. */
  softness: f64
  slack: f64
  low: f64
  high: f64
  /** The greatest impulse either way. */
  bound: f64
  lastImpulse: f64
  /** For a servo, how fast a unit of impulse moves all that it carries, or 0 if that is not known. */
  loadedMobility: f64

  @inline
  get direction(): Vector {
    return changetype<Vector>(this.slot(0))
  }

  @inline
  get leverA(): Vector {
    return changetype<Vector>(this.slot(1))
  }

  @inline
  get leverB(): Vector {
    return changetype<Vector>(this.slot(2))
  }

  @inline
  private slot(index: usize): usize {
    return changetype<usize>(this) + offsetof<Row>() + index * VECTOR_BYTES
  }
}

export const ROW_BYTES: usize = offsetof<Row>() + 3 * VECTOR_BYTES

/** Up to three rows of a joint, all offsets or all angles. Every piece of the system's matrix is therefore 3 × 3. */
@unmanaged
export class Block {
  a: Body
  b: Body
  /** To the later blocks that it is coupled with, in their order. */
  links: usize
  linksEnd: usize
  /** Its `FloatBlock`, while the group `hasFloats`. */
  floats: usize
  rowCount: i32
  isAngular: bool
  /** It is the three locks of a pinned joint, along the world's axes. */
  isPin: bool
  /** It has a row that is not a lock. */
  hasBounds: bool
  /** It had an active row when the system was factored. */
  isActive: bool
  give: f64
  /** Its piece of the diagonal. Once factored, the inverse pivots are on the diagonal and the multipliers below. */
  d00: f64
  d10: f64
  d11: f64
  d20: f64
  d21: f64
  d22: f64

  /** Its part of the right-hand side, and then of the solution. */
  @inline
  get unknowns(): Vector {
    return changetype<Vector>(changetype<usize>(this) + offsetof<Block>())
  }

  @inline
  setUnknown(index: i32, value: f64): void {
    store<f64>(changetype<usize>(this.unknowns) + (usize(index) << 3), value)
  }

  @inline
  row(index: i32): Row {
    return changetype<Row>(changetype<usize>(this) + offsetof<Block>() + VECTOR_BYTES + usize(index) * ROW_BYTES)
  }
}

export const BLOCK_BYTES: usize = offsetof<Block>() + VECTOR_BYTES + 3 * ROW_BYTES

/** A piece of the matrix below the diagonal: a row for each of `other`'s, and a column for each of its own block's. */
@unmanaged
export class Link {
  other: Block
  /** Which ends are the same dynamic body. Bits 0 and 1: its own A is the other's A, or B. Bits 2 and 3: its own B. */
  shared: i32

  @inline
  row(index: i32): Vector {
    return changetype<Vector>(changetype<usize>(this) + offsetof<Link>() + usize(index) * VECTOR_BYTES)
  }
}

export const LINK_BYTES: usize = offsetof<Link>() + 3 * VECTOR_BYTES

/** Joints that are solved at once. As a rule a group has one system, and only a very dense one has several. */
@unmanaged
export class System {
  /** The addresses of its blocks, in the order of elimination. */
  blocks: usize
  blocksEnd: usize
  isFactored: bool
  hasBounds: bool
  isRedundant: bool
  /** The least share of its mobility that the factors leave to a row. */
  pivotShare: f64
}

/** The joints that dynamic bodies connect, and those bodies. One thread works on it at a time. */
@unmanaged
export class Group {
  /** Its records of bodies and of systems, and the addresses of its joints. */
  bodies: usize
  bodiesEnd: usize
  systems: usize
  systemsEnd: usize
  joints: usize
  jointsEnd: usize
  /** The same for its copy in floats. */
  floatBodies: usize
  floatBodiesEnd: usize
  floatBlocks: usize
  lastFloatBlock: usize
  floatBlocksEnd: usize
  /** The calls of `solve` and of `correct` in this step, and the steps so far. */
  solves: i32
  corrections: i32
  steps: i32
  /** A vector in the engine has four floats, and the last repeats the third. */
  repeatsZ: bool
  /** Something else has changed a velocity between the passes of this step, and of the last. */
  isTouched: bool
  wasTouched: bool
  isPrepared: bool
  isBreakable: bool
  hasContacts: bool
  /** Of no use but to `prefetch`. */
  prefetched: u8
  hasOverload: bool
  /** The joints' `push` and `twist` are those of their present impulses. */
  isWeighed: bool
  /** The factors are still those of the velocities. */
  hasStepFactors: bool
  /** The last look at the poses found a limit that must push, and is not in the factors. */
  needsOtherRows: bool
  /** The limits of angles are left out of the correction of poses. */
  letsAnglesGo: bool
  /** A servo with a limit on its force is on its way, and needs to know what it carries. */
  isServoMoving: bool
  /** The copy in floats is that of the present factors, and has impulses and velocities that the doubles lack. */
  hasFloats: bool
  areFloatsAhead: bool
  seconds: f64
  /** Of all its dynamic bodies. */
  mass: f64
  /** The errors that are left alone: metres and radians. */
  offsetSlop: f64
  angleSlop: f64

  @inline
  get coordinates(): Coordinates {
    return changetype<Coordinates>(changetype<usize>(this) + offsetof<Group>())
  }

  /** Scratch space, where the body at rest would have its flywheel. */
  @inline
  get firstFloats(): Floats {
    return changetype<Floats>(this.floatBodies - FLOATS_BYTES)
  }

  @inline
  get secondFloats(): Floats {
    return changetype<Floats>(this.floatBodies - 2 * FLOATS_BYTES)
  }
}

/** How the frames of the joint at hand stand to each other, in world space. */
@unmanaged
export class Coordinates {
  /** The six axes and the cone. An angle lies within half a turn of the middle of its limits. */
  @inline
  value(coordinate: i32): f64 {
    return load<f64>(this.slot(VALUES) + (usize(coordinate) << 3))
  }

  @inline
  setValue(coordinate: i32, value: f64): void {
    store<f64>(this.slot(VALUES) + (usize(coordinate) << 3), value)
  }

  /** The rate of a value is this vector times the relative velocity, linear or angular. */
  @inline
  rate(coordinate: i32): Vector {
    return changetype<Vector>(this.slot(RATES + usize(coordinate)))
  }

  /** Room for 6 × 6 doubles. */
  @inline
  get table(): usize {
    return this.slot(TABLE)
  }

  /** From the centre of each body to its frame, and from frame B to frame A. */
  @inline
  get armA(): Vector {
    return changetype<Vector>(this.slot(0))
  }

  @inline
  get armB(): Vector {
    return changetype<Vector>(this.slot(1))
  }

  @inline
  get gap(): Vector {
    return changetype<Vector>(this.slot(2))
  }

  /** The axes of frame B. */
  @inline
  get basis(): Matrix {
    return changetype<Matrix>(this.slot(3))
  }

  @inline
  get rotation(): Quaternion {
    return changetype<Quaternion>(this.slot(6))
  }

  @inline
  get relative(): Quaternion {
    return changetype<Quaternion>(this.slot(8))
  }

  /** Scratch space. */
  @inline
  get first(): Vector {
    return changetype<Vector>(this.slot(10))
  }

  @inline
  get second(): Vector {
    return changetype<Vector>(this.slot(11))
  }

  @inline
  get third(): Vector {
    return changetype<Vector>(this.slot(12))
  }

  @inline
  get fourth(): Vector {
    return changetype<Vector>(this.slot(13))
  }

  @inline
  private slot(index: usize): usize {
    return changetype<usize>(this) + offsetof<Coordinates>() + index * VECTOR_BYTES
  }
}

const VALUES: usize = 14
const RATES: usize = VALUES + 3
const TABLE: usize = RATES + 7
export const GROUP_BYTES: usize = offsetof<Group>() + (TABLE + 12) * VECTOR_BYTES
