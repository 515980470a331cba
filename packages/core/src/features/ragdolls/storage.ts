import { type FeatureState, type IdPool, math, type Quat, type Rows, type Vec3 } from '../../api/index.js'
import type { BlueprintJoint } from './blueprint.js'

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
const RAGDOLL_WIDTH = 40

/** The two fields of a part's row, which take turns to hold the latest animated pose of its bone and the one before. */
export const POSE_A = 0
export const POSE_B = 7
const PART_WIDTH = 14

/** A joint that is still being turned back inside its limits. */
export interface EasingJoint {
  readonly entity: number
  readonly plan: BlueprintJoint
  /** The present rotation of frame A, which is on its way to the plan's. */
  readonly rotation: Quat
}

export type PartPair = readonly [a: number, b: number]

/** The state of every `RagdollInstance` of one physics. The maps are keyed by the id of the ragdoll's row. */
export class RagdollStorage {
  readonly ragdollRows: RowPool
  readonly partRows: RowPool
  /** The poses that a recovery starts from. */
  readonly fallenPoses: Map<number, readonly math.Pose[]>
  readonly easingJoints: Map<number, readonly EasingJoint[]>
  /** The parts that ignore each other until they no longer overlap. */
  readonly overlaps: Map<number, readonly PartPair[]>

  constructor(state: FeatureState) {
    this.ragdollRows = new RowPool(state, RAGDOLL_WIDTH)
    this.partRows = new RowPool(state, PART_WIDTH)
    this.fallenPoses = state.map()
    this.easingJoints = state.map()
    this.overlaps = state.map()
  }

  /** Forgets one ragdoll. */
  release(row: Row, partRows: readonly Row[]): void {
    for (const map of [this.fallenPoses, this.easingJoints, this.overlaps]) map.delete(row.id)
    for (const partRow of partRows) this.partRows.give(partRow)
    this.ragdollRows.give(row)
  }
}
