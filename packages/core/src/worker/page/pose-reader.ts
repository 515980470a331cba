import { nameFields } from '../../api/components/transform.js'
import type { RenderTransformComponent } from '../../api/index.js'
import { IntList } from '../../base/collections/int-list.js'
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
  MOTION_CARRIER,
  MOTION_FROM,
  MOTION_STRIDE,
  MOTION_TO,
  PLACEMENT_STRIDE,
  SCALING_FROM,
  SCALING_STRIDE,
  SCALING_TO,
} from '../messages.js'

/** Above this cosine of half the angle, a normalised lerp is within 4e-5 rad of the slerp. */
const NEARLY_PARALLEL = 0.995

const flatPose = new Float64Array(POSE_STRIDE)
const pose = createScaledPose()
const carrierPose = createScaledPose()
const start = quat()
const end = quat()
const turn = vec3()

/** The page's `RenderTransform`, written straight from the rows of frames. */
export class PoseReader {
  readonly store: RenderTransformComponent
  /** By slot: the entity that the page knows there, or 0. */
  readonly entities: Int32Array
  /** The entities that the last `draw` wrote, and those that were placed before it. */
  readonly drawn = new IntList()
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
    const { entities, drawn, placed } = this
    drawn.clear()
    for (let at = 0; at < rows.length; at += MOTION_STRIDE) {
      const slot = rows[at] | 0
      this.blend(slot, rows, at)
      if (rows[at + MOTION_CARRIER] !== 0) this.putOnCarrier(slot, rows[at + MOTION_CARRIER] | 0)
      if (placed.count > 0) placed.delete(slot)
      if (entities[slot] !== 0) drawn.push(entities[slot])
    }
    for (let i = 0; i < placed.count; i++) if (entities[placed.items[i]] !== 0) drawn.push(entities[placed.items[i]])
    placed.clear()
  }

  private blend(slot: number, rows: Float32Array, row: number): void {
    const { output, stride, alpha } = this
    const from = row + MOTION_FROM
    const to = row + MOTION_TO
    const rest = 1 - alpha
    // Measured from `to`, so that a number which has not changed comes out exactly.
    output[slot] = rows[to] + (rows[from] - rows[to]) * rest
    output[slot + stride] = rows[to + 1] + (rows[from + 1] - rows[to + 1]) * rest
    output[slot + 2 * stride] = rows[to + 2] + (rows[from + 2] - rows[to + 2]) * rest

    const a = from + POSE_ROTATION
    const b = to + POSE_ROTATION
    const dot = rows[a] * rows[b] + rows[a + 1] * rows[b + 1] + rows[a + 2] * rows[b + 2] + rows[a + 3] * rows[b + 3]
    if (Math.abs(dot) < NEARLY_PARALLEL) {
      this.slerp(slot, rows, a, b)
      return
    }
    const share = dot < 0 ? -rest : rest
    const x = rows[a] * share + rows[b] * alpha
    const y = rows[a + 1] * share + rows[b + 1] * alpha
    const z = rows[a + 2] * share + rows[b + 2] * alpha
    const w = rows[a + 3] * share + rows[b + 3] * alpha
    const factor = 1 / Math.sqrt(x * x + y * y + z * z + w * w)
    output[slot + 3 * stride] = x * factor
    output[slot + 4 * stride] = y * factor
    output[slot + 5 * stride] = z * factor
    output[slot + 6 * stride] = w * factor
  }

  private slerp(slot: number, rows: Float32Array, from: number, to: number): void {
    turnBetween(turn, readQuat(start, rows, from), readQuat(end, rows, to))
    for (let axis = 0; axis < 3; axis++) turn[axis] *= this.alpha - 1
    integrateQuat(end, end, turn, 1)
    for (let i = 0; i < 4; i++) this.output[(POSE_ROTATION + i) * this.stride + slot] = end[i]
  }

  private putOnCarrier(slot: number, carrier: number): void {
    composePoses(pose, this.read(carrier, carrierPose), this.read(slot, pose))
    this.write(slot, pose)
  }

  private read(slot: number, out: ScaledPose): ScaledPose {
    for (let field = 0; field < POSE_STRIDE; field++) flatPose[field] = this.output[field * this.stride + slot]
    return readScaledPose(out, flatPose, 0)
  }
}
