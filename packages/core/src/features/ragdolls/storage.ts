import { type FeatureState, type IdPool, math, type Quat, type Rows, type Vec3 } from '../../api/index.js'
import type { BlueprintJoint } from './blueprint.js'
import type { Strengths } from './strengths.js'

/** The numbers in a pose: position, then rotation. */
export const POSE_LENGTH = 7

/** A view of one row of numbers in the state store. It holds no state itself. */
export class Row {
  private readonly start: number

  constructor(
    private readonly rows: Rows,
    readonly id: number,
    width: number,
  ) {
    this.start = id * width
  }

  get(field: number): number {
    return this.rows.floats[this.start + field]
  }

  set(field: number, value: number): void {
    this.rows.floats[this.start + field] = value
  }

  readVector(out: Vec3, field: number): Vec3 {
    return math.readVector(out, this.rows.floats, this.start + field)
  }

  writeVector(field: number, vector: Vec3): void {
    const { floats } = this.rows
    const at = this.start + field
    floats[at] = vector[0]
    floats[at + 1] = vector[1]
    floats[at + 2] = vector[2]
  }

  readPose(out: math.Pose, field: number): math.Pose {
    return math.readPose(out, this.rows.floats, this.start + field)
  }

  writePose(field: number, { position, rotation }: math.Pose): void {
    const { floats } = this.rows
    const at = this.start + field
    this.writeVector(field, position)
    floats[at + 3] = rotation[0]
    floats[at + 4] = rotation[1]
    floats[at + 5] = rotation[2]
    floats[at + 6] = rotation[3]
  }
}

/** Hands out rows of `width` zeros, and reuses those that are given back. */
class RowPool {
  private readonly rows: Rows
  private readonly ids: IdPool

  constructor(
    state: FeatureState,
    private readonly width: number,
  ) {
    this.rows = state.rows(0, width)
    this.ids = state.idPool()
  }

  take(): Row {
    const id = this.ids.take()
    this.rows.reserve(id)
    this.rows.floats.fill(0, id * this.width, (id + 1) * this.width)
    return new Row(this.rows, id, this.width)
  }

  give({ id }: Row): void {
    this.ids.give(id)
  }
}

// The fields of a ragdoll's row. Flags are 0 or 1, and times are in seconds.

/** The index of its `RagdollState`, of which 0 is `'animated'`. */
export const STATE = 0
/** The time since it entered its state. */
export const ELAPSED = 1
/** The length of its last tick in this state. */
export const TICK_TIME = 2
/** How long its recovery takes. */
export const RECOVERY_TIME = 3
/** Whether it has switched off its entity's collider, and must switch that on again. */
export const HIDES_COLLIDER = 4
/** Whether its hip was awake after its last limp tick. */
export const WAS_AWAKE = 5
/** The time until overlapping parts are next tested. */
export const OVERLAP_WAIT = 6
/** Whether the game has ever given an animated pose. */
export const IS_POSED = 7
/** The time between the last two animated poses, or 0 if their motion is unknown. */
export const POSE_INTERVAL = 8
/** The time since the last animated pose was given. */
export const POSE_AGE = 9
/** Whether `LAST_POSE` has been written. */
export const HAS_LAST_POSE = 10
/** A pose: where its entity was when a tick last ended or a frame last began. */
export const LAST_POSE = 11
/** How its entity moved in the last tick, and how it moved before the last frame. Each is the three vectors below. */
export const TICK_MOTION = 18
export const FRAME_MOTION = 27
/** The velocity, even if that was a teleport. */
export const RAW_VELOCITY = 0
/** The velocities, with teleports left out. */
export const VELOCITY = 3
export const SPIN = 6
/** A vector: the hip's position in the entity's space when it went limp. */
export const HIP_OFFSET = 36
/** The field of the parts' rows that holds the latest pose: `POSE_A` or `POSE_B`. */
export const LATEST_POSE = 39
/** How far the latest animated pose is ahead of the last tick. */
export const POSE_LEAD = 40
/** The same for a move of its entity between frames, and the time that the whole move is to take. */
export const MOVE_LEAD = 41
export const MOVE_TIME = 42
/** The index of its `Reaction`, and the time since the last hit of a flinch or for which it has lain still. */
export const REACTION = 43
export const REACTION_TIME = 44

// These count only while it is powered.

/** The time until the ground is next looked for. */
export const FOOTING_WAIT = 45
/** The world pose that the last tick took its entity to, and the velocities that took it there. */
export const FRAME = 46
export const FRAME_VELOCITY = 53
export const FRAME_SPIN = 56
/** The index of a dynamic part, and its world pose after the last step. */
export const REFERENCE = 59
export const REFERENCE_POSE = 60
const RAGDOLL_WIDTH = 67

/** The two fields of a part's row, which take turns to hold the latest animated pose of its bone and the one before. */
export const POSE_A = 0
export const POSE_B = 7
// The rest of a part's row counts only while the ragdoll is powered.
export const STRENGTH = 14
export const SUPPORT = 15
/** The pose of its bone at the end of the last tick, in the entity's space. */
export const TARGET = 16
/** How the bone moved in that tick, in world space: at the part's centre of mass, about it, and at the bone's origin. */
export const TARGET_VELOCITY = 23
export const TARGET_SPIN = 26
export const BONE_VELOCITY = 29
/** The least and the most of the twist and the two swings that its joint allows. */
export const JOINT_RANGES = 32
const PART_WIDTH = 38

/** A joint that is still being turned back inside its limits. */
export interface EasingJoint {
  /** The index of the part that hangs from it. */
  readonly part: number
  readonly plan: BlueprintJoint
  /** The present rotation of frame A, which is on its way to the plan's. */
  readonly rotation: Quat
}

export type PartPair = readonly [a: number, b: number]

/** Each of the parts `feet` ignores each collider of the `ground`. The game may remove those, and reuse their ids. */
export interface FootingPairs {
  readonly feet: readonly number[]
  readonly ground: readonly { readonly entity: number; readonly identity: object | undefined }[]
}

/** The state of every `RagdollInstance` of one physics. The maps are keyed by the id of the ragdoll's row. */
export class RagdollStorage {
  readonly ragdollRows: RowPool
  readonly partRows: RowPool
  /** The poses that a recovery starts from. */
  readonly fallenPoses: Map<number, readonly math.Pose[]>
  readonly easingJoints: Map<number, readonly EasingJoint[]>
  /** The parts that ignore each other until they no longer overlap. */
  readonly overlaps: Map<number, readonly PartPair[]>
  /** What the game has asked for. They are kept through a knock-down. */
  readonly strengths: Map<number, Strengths>
  readonly footings: Map<number, FootingPairs>

  constructor(state: FeatureState) {
    this.ragdollRows = new RowPool(state, RAGDOLL_WIDTH)
    this.partRows = new RowPool(state, PART_WIDTH)
    this.fallenPoses = state.map()
    this.easingJoints = state.map()
    this.overlaps = state.map()
    this.strengths = state.map()
    this.footings = state.map()
  }

  /** Forgets one ragdoll. */
  release(row: Row, partRows: readonly Row[]): void {
    for (const map of [this.fallenPoses, this.easingJoints, this.overlaps, this.strengths, this.footings])
      map.delete(row.id)
    for (const partRow of partRows) this.partRows.give(partRow)
    this.ragdollRows.give(row)
  }
}
