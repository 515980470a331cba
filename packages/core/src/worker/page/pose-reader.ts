import { nameFields } from '../../api/components/transform.js'
import type { RenderTransformComponent } from '../../api/index.js'
import { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import {
  composePoses,
  createScaledPose,
  POSE_ROTATION,
  POSE_SCALE,
  POSE_STRIDE,
  readScaledPose,
  type ScaledPose,
  writeScaledPose,
} from '../../base/math/pose.js'
import { integrateQuat, quat, readQuat, turnBetween } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import {
  MOTION_BACK,
  MOTION_CARRIER,
  MOTION_END,
  MOTION_STRIDE,
  PLACEMENT_STRIDE,
  SCALING_FROM,
  SCALING_STRIDE,
  SCALING_TO,
  SLERP,
} from '../messages.js'

const flatPose = new Float64Array(POSE_STRIDE)
const pose = createScaledPose()
const carrierPose = createScaledPose()
const start = quat()
const turn = vec3()

/** The page's `RenderTransform`, written straight from the rows of frames. */
export class PoseReader {
  readonly store: RenderTransformComponent
  /** By slot: the entity that the page knows there, or 0. */
  readonly entities: Int32Array
  /** The entities that the last `draw` wrote, and those that were placed before it. */
  readonly drawn: Int32Array
  drawnCount = 0
  /** How far through its motions the frame is drawn. */
  alpha = ANY_DOUBLE
  /** Field `f` of slot `s` is at `f × stride + s`. */
  private readonly output: Float32Array
  private readonly stride: number
  private readonly placed: IntSet

  constructor(capacity: number) {
    // Not a power of two, or the fields of one entity could all compete for the same cache set.
    const stride = capacity + 17
    const output = new Float32Array(POSE_STRIDE * stride)
    this.stride = stride
    this.output = output
    this.store = nameFields((field) => output.subarray(field * stride, field * stride + capacity))
    this.entities = new Int32Array(capacity)
    this.drawn = new Int32Array(capacity)
    this.placed = new IntSet(capacity)
    this.alpha = 1
  }

  write(slot: number, pose: ScaledPose): void {
    writeScaledPose(flatPose, 0, pose)
    for (let field = 0; field < POSE_STRIDE; field++) this.output[field * this.stride + slot] = flatPose[field]
  }

  shift(slot: number, offset: Vec3): void {
    for (let axis = 0; axis < 3; axis++) this.output[axis * this.stride + slot] -= offset[axis]
  }

  place(rows: Float32Array): void {
    for (let at = 0; at < rows.length; at += PLACEMENT_STRIDE) {
      const slot = rows[at] | 0
      for (let field = 0; field < POSE_STRIDE; field++) this.output[field * this.stride + slot] = rows[at + 1 + field]
      this.placed.add(slot)
    }
  }

  /** Writes the scales at `alpha`. */
  scale(rows: Float32Array): void {
    for (let at = 0; at < rows.length; at += SCALING_STRIDE) {
      for (let axis = 0; axis < 3; axis++) {
        const to = rows[at + SCALING_TO + axis]
        const scale = to + (rows[at + SCALING_FROM + axis] - to) * (1 - this.alpha)
        this.output[(POSE_SCALE + axis) * this.stride + (rows[at] | 0)] = scale
      }
    }
  }

  /** Writes the motions at `alpha`, and lists all that has been written. */
  draw(rows: Float32Array): void {
    const { output, stride, entities, drawn, placed } = this
    const rest = 1 - this.alpha
    let count = 0
    for (let row = 0; row < rows.length; row += MOTION_STRIDE) {
      const slot = rows[row] | 0
      const end = row + MOTION_END
      const back = row + MOTION_BACK
      const x = rows[end + 3] + rows[back + 3] * rest
      const y = rows[end + 4] + rows[back + 4] * rest
      const z = rows[end + 5] + rows[back + 5] * rest
      const w = rows[end + 6] + rows[back + 6] * rest
      const factor = 1 / Math.sqrt(x * x + y * y + z * z + w * w)
      output[slot] = rows[end] + rows[back] * rest
      output[slot + stride] = rows[end + 1] + rows[back + 1] * rest
      output[slot + 2 * stride] = rows[end + 2] + rows[back + 2] * rest
      output[slot + 3 * stride] = x * factor
      output[slot + 4 * stride] = y * factor
      output[slot + 5 * stride] = z * factor
      output[slot + 6 * stride] = w * factor
      if (rows[row + MOTION_CARRIER] !== 0) this.refine(slot, rows, row)
      if (entities[slot] !== 0) drawn[count++] = entities[slot]
    }
    if (placed.count > 0) for (let row = 0; row < rows.length; row += MOTION_STRIDE) placed.delete(rows[row] | 0)
    for (let i = 0; i < placed.count; i++)
      if (entities[placed.items[i]] !== 0) drawn[count++] = entities[placed.items[i]]
    placed.clear()
    this.drawnCount = count
  }

  /** Turns an entity by slerp instead, and puts it on its carrier if it has one. */
  private refine(slot: number, rows: Float32Array, row: number): void {
    const { rotation } = this.read(slot, pose)
    const carrier = rows[row + MOTION_CARRIER] | 0
    readQuat(rotation, rows, row + MOTION_END + POSE_ROTATION)
    for (let i = 0; i < 4; i++) start[i] = rotation[i] + rows[row + MOTION_BACK + POSE_ROTATION + i]
    turnBetween(turn, rotation, start)
    for (let axis = 0; axis < 3; axis++) turn[axis] *= 1 - this.alpha
    integrateQuat(rotation, rotation, turn, 1)
    if (carrier !== SLERP) composePoses(pose, this.read(carrier, carrierPose), pose)
    this.write(slot, pose)
  }

  private read(slot: number, out: ScaledPose): ScaledPose {
    for (let field = 0; field < POSE_STRIDE; field++) flatPose[field] = this.output[field * this.stride + slot]
    return readScaledPose(out, flatPose, 0)
  }
}
