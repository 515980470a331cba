import type { Clock } from '../base/clock.js'
import { IntSet } from '../base/collections/int-set.js'
import { ANY_DOUBLE } from '../base/math/double.js'
import {
  createScaledPose,
  POSE_STRIDE,
  readScaledPose,
  relativeScaledPose,
  writeScaledPose,
} from '../base/math/pose.js'
import { integrateQuat, turnBetween } from '../base/math/quaternion.js'
import { shiftPoints } from '../base/math/shift.js'
import type { Vec3 } from '../base/math/types.js'
import { addScaled, length, readVector, subtract, vec3, writeVector } from '../base/math/vector.js'
import { POSITION, ROTATION } from '../base/roles.js'
import type { Entities } from './components/entities.js'
import type { DrawnOffsets, Interpolation } from './interpolation.js'

// The fields of an entity's ease.
/** Two vectors, in the space that the entity is interpolated in: its offset and its turn when the ease began. */
const SHIFT = 0
const TURN = 3
/** When it began, and how long it takes, in ticks. */
const START = 6
const DURATION = 7
/** How much of the offset is left in this frame. */
const SHARE = 8
const STRIDE = 9

/** Radians, and metres for each metre from the origin. A smaller correction is the rounding of `RenderTransform`. */
const ROUNDING = 2e-6

const shown = createScaledPose()
const pose = createScaledPose()
const parentPose = createScaledPose()
const shift = vec3()
const turn = vec3()

/**
 * Draws corrected entities with an offset that starts where they were shown and fades out. None of it is state, so it
 * lasts through a restore. Its time is that of the picture: the ticks, and the alpha that is drawn.
 */
export class Easing implements DrawnOffsets {
  readonly entities: IntSet
  isCorrecting = false
  private readonly eases: Float64Array
  /** The poses that were shown when the correction began. */
  private readonly before: Float32Array
  /** One more than the generation of the entity that was shown then, or 0 for none. */
  private readonly owners: Int32Array
  /** In ticks. It stands still during a correction, and so is `lead` ahead of the clock. */
  private time = ANY_DOUBLE
  private lead = 0

  constructor(
    private readonly interpolation: Interpolation,
    private readonly table: Entities,
    private readonly clock: Clock,
  ) {
    this.entities = new IntSet(table.capacity)
    this.eases = new Float64Array(table.capacity * STRIDE)
    this.before = new Float32Array(table.capacity * POSE_STRIDE)
    this.owners = new Int32Array(table.capacity)
  }

  /** Call when all has been drawn as it was before the correction. */
  beginCorrection(): void {
    const { known, generation, highest } = this.table
    this.isCorrecting = true
    for (let entity = 1; entity <= highest; entity++) {
      this.owners[entity] = known[entity] ? generation[entity] + 1 : 0
      writeScaledPose(this.before, entity * POSE_STRIDE, this.interpolation.readOutput(entity, pose))
    }
  }

  /** The origin has moved during the correction. */
  shift(offset: Vec3): void {
    shiftPoints(this.before, POSE_STRIDE, 0, this.table.highest + 1, offset)
  }

  /** Call when all has been drawn as it is after the correction. The next draw shows the poses from before it. */
  endCorrection(ticks: number, maxDistance: number): void {
    this.isCorrecting = false
    this.lead = this.time - this.clock.ticks - this.interpolation.alpha
    for (let entity = 1, last = this.table.highest; entity <= last; entity++) {
      if (this.wasShown(entity) && this.measureCorrection(entity)) this.restart(entity, ticks, maxDistance)
    }
  }

  advance(): void {
    const { entities, eases, interpolation } = this
    if (!this.isCorrecting) this.time = this.clock.ticks + interpolation.alpha + this.lead
    for (let i = entities.count - 1; i >= 0; i--) {
      const entity = entities.items[i]
      const at = entity * STRIDE
      const elapsed = this.time - eases[at + START]
      // It starts at full speed, so that a correction on every tick cannot hold it still.
      eases[at + SHARE] = (1 - Math.max(elapsed, 0) / eases[at + DURATION]) ** 2
      if (this.table.known[entity]) interpolation.redraw(entity)
      // A restore that is not eased can take the time back, and give the id to another entity.
      if (elapsed >= eases[at + DURATION] || elapsed < -1 || !this.wasShown(entity)) entities.delete(entity)
    }
  }

  apply(entity: number): void {
    const at = entity * STRIDE
    this.interpolation.readOutput(entity, pose)
    addScaled(pose.position, pose.position, this.readOffset(shift, entity, SHIFT), this.eases[at + SHARE])
    integrateQuat(pose.rotation, pose.rotation, this.readOffset(turn, entity, TURN), this.eases[at + SHARE])
    this.interpolation.writeOutput(entity, pose)
  }

  drop(entity: number, parts: number): void {
    const at = entity * STRIDE
    if (parts & POSITION) this.eases.fill(0, at + SHIFT, at + SHIFT + 3)
    if (parts & ROTATION) this.eases.fill(0, at + TURN, at + TURN + 3)
  }

  forget(entity: number): void {
    this.owners[entity] = 0
    this.entities.delete(entity)
  }

  private wasShown(entity: number): boolean {
    return this.table.known[entity] !== 0 && this.owners[entity] === this.table.generation[entity] + 1
  }

  private readOffset(out: Vec3, entity: number, field: number): Vec3 {
    return readVector(out, this.eases, entity * STRIDE + field)
  }

  /** Reads the entity's poses from before and after into `shown` and `pose`, and returns whether they differ. */
  private measureCorrection(entity: number): boolean {
    const { interpolation, before } = this
    readScaledPose(shown, before, entity * POSE_STRIDE)
    interpolation.readOutput(entity, pose)
    const rounding = ROUNDING * (1 + length(pose.position))
    const carrier = interpolation.carrierOf(entity)
    if (carrier !== 0) {
      relativeScaledPose(pose, interpolation.readOutput(carrier, parentPose), pose)
      if (this.wasShown(carrier)) readScaledPose(parentPose, before, carrier * POSE_STRIDE)
      relativeScaledPose(shown, parentPose, shown)
    }
    if (length(subtract(shift, shown.position, pose.position)) > rounding) return true
    return length(turnBetween(turn, pose.rotation, shown.rotation)) > ROUNDING
  }

  /** Sets the offset that draws an entity at `shown`. With the offset that it has, it is at `pose`. */
  private restart(entity: number, ticks: number, maxDistance: number): void {
    const { eases, entities } = this
    const at = entity * STRIDE
    if (entities.has(entity)) {
      addScaled(pose.position, pose.position, this.readOffset(shift, entity, SHIFT), -eases[at + SHARE])
      integrateQuat(pose.rotation, pose.rotation, this.readOffset(turn, entity, TURN), -eases[at + SHARE])
    }
    writeVector(eases, at + SHIFT, subtract(shift, shown.position, pose.position))
    writeVector(eases, at + TURN, turnBetween(turn, pose.rotation, shown.rotation))
    eases[at + START] = this.time
    eases[at + DURATION] = ticks
    if (ticks > 0 && length(shift) <= maxDistance) entities.add(entity)
    else entities.delete(entity)
    this.interpolation.redraw(entity)
  }
}
