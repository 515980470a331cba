import type { Physics } from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import { IntSet } from '../../base/collections/int-set.js'
import {
  createPose,
  POSE_ROTATION,
  POSE_SCALE,
  POSE_STRIDE,
  type Pose,
  readPose,
  relativePose,
  writePose,
} from '../../base/math/pose.js'
import type { Interpolation } from '../../state/interpolation.js'
import {
  type GameTypes,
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
import type { Appearances } from './appearances.js'
import { RowList } from './row-list.js'

/** Above this cosine of half the angle, a normalised lerp is within 4e-5 rad of the slerp. */
const NEARLY_PARALLEL = 0.995

const start = createPose()
const end = createPose()
const carrierPose = createPose()

/** Reads a slot's pose, in the frame of `carrier` unless that is 0. */
function readRelative(out: Pose, poses: Float32Array, slot: number, carrier: number): void {
  readPose(out, poses, slot * POSE_STRIDE)
  if (carrier !== 0) relativePose(out, readPose(carrierPose, poses, carrier * POSE_STRIDE), out)
}

function differ(a: Float32Array, b: Float32Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (a[at] !== b[at]) return true
  return false
}

function copy(to: Float32Array, toAt: number, from: Float32Array, start: number, end: number): void {
  for (let at = start; at < end; at++) to[toAt + at - start] = from[at]
}

/**
 * Writes what has moved as rows. A tick's motion is `RenderTransform` at an alpha of 0 and of 1, so teleports, easing and
 * all else are drawn on the page as core would draw them.
 */
export class PoseWriter<Game extends GameTypes> {
  readonly placements = new RowList(Float32Array, PLACEMENT_STRIDE)
  readonly motions = new RowList(Float32Array, MOTION_STRIDE)
  readonly scalings = new RowList(Float32Array, SCALING_STRIDE)

  private readonly interpolation: Interpolation
  private readonly fields: Float32Array[]
  /** The slots that have been drawn since the last frame, and those that it had motions for. */
  private drawn: IntSet
  /** The slots that have a motion in this frame. */
  private moving: IntSet
  /** By slot: its poses in this frame, and the last that the page was sent. */
  private readonly from: Float32Array
  private readonly to: Float32Array
  private readonly sent: Float32Array
  /** How many of `drawn` have been read at the start of the tick. */
  private startCount = 0

  constructor(
    private readonly physics: Physics,
    private readonly appearances: Appearances<Game>,
  ) {
    const { interpolation, entities, hooks } = simulationOf(physics)
    this.interpolation = interpolation
    this.fields = Array.from({ length: POSE_STRIDE }, (_, field) => interpolation.field(field))
    this.drawn = new IntSet(entities.capacity)
    this.moving = new IntSet(entities.capacity)
    this.from = new Float32Array(entities.capacity * POSE_STRIDE)
    this.to = new Float32Array(entities.capacity * POSE_STRIDE)
    this.sent = new Float32Array(entities.capacity * POSE_STRIDE)
    hooks.onRenderTransforms.add((slots, count) => {
      for (let i = 0; i < count; i++) {
        this.drawn.add(slots[i])
        appearances.noticePrefab(slots[i])
      }
    })
  }

  /** Call when the start of a tick is drawn. */
  readStart(): void {
    const { drawn } = this
    this.startCount = drawn.count
    for (let i = 0; i < drawn.count; i++) this.read(this.from, drawn.items[i])
  }

  /** Call when its end is drawn. What was not read at the start has been there all along. */
  readEnd(): void {
    const { drawn } = this
    for (let i = 0; i < drawn.count; i++) this.read(this.to, drawn.items[i])
    for (let i = this.startCount; i < drawn.count; i++) this.read(this.from, drawn.items[i])
    this.startCount = 0
  }

  /** Writes the rows of what has been read. Call it when the page knows the entities. */
  write(): void {
    const { drawn, moving, to, sent } = this
    const { isShown, newcomers } = this.appearances
    for (let i = 0; i < newcomers.count; i++) {
      const slot = newcomers.items[i]
      if (!isShown[slot]) continue
      if (!drawn.has(slot)) this.read(to, slot)
      this.place(slot)
    }
    newcomers.clear()
    for (let i = 0; i < drawn.count; i++) {
      const slot = drawn.items[i]
      if (!isShown[slot] || this.move(slot)) continue
      if (differ(to, sent, slot * POSE_STRIDE, (slot + 1) * POSE_STRIDE)) this.place(slot)
    }
    drawn.clear()
    this.drawn = moving
    this.moving = drawn
  }

  /** Has all that is drawn next be sent, even where it was before. The page rounds what it shifts by itself. */
  forgetSent(): void {
    const { highest } = simulationOf(this.physics).entities
    for (let slot = 1; slot <= highest; slot++) this.sent[slot * POSE_STRIDE] = Number.NaN
  }

  private read(poses: Float32Array, slot: number): void {
    for (let field = 0; field < POSE_STRIDE; field++) poses[slot * POSE_STRIDE + field] = this.fields[field][slot]
  }

  private place(slot: number): void {
    const at = slot * POSE_STRIDE
    const row = this.placements.add()
    this.placements.items[row] = slot
    copy(this.placements.items, row + 1, this.to, at, at + POSE_STRIDE)
    copy(this.sent, at, this.to, at, at + POSE_STRIDE)
  }

  /** Writes the slot's motion, after that of its carrier. Returns whether it has one. */
  private move(slot: number): boolean {
    const { from, to, sent } = this
    const at = slot * POSE_STRIDE
    if (this.moving.has(slot)) return true
    if (!this.drawn.has(slot) || !differ(from, to, at, at + POSE_STRIDE)) return false
    const parent = this.interpolation.carrierOf(slot)
    const carrier = parent !== 0 && this.move(parent) ? parent : 0
    this.writeMotion(slot, carrier)
    this.moving.add(slot)
    // The page may stop anywhere on the way, or skip the frame, so the entity must be placed when it comes to rest.
    sent[at] = Number.NaN
    const scale = at + POSE_SCALE
    if (differ(from, sent, scale, scale + 3) || differ(to, sent, scale, scale + 3)) this.rescale(slot, scale)
    return true
  }

  private writeMotion(slot: number, carrier: number): void {
    readRelative(start, this.from, slot, carrier)
    readRelative(end, this.to, slot, carrier)
    let cosine = 0
    for (let i = 0; i < 4; i++) cosine += start.rotation[i] * end.rotation[i]
    const sign = cosine < 0 ? -1 : 1
    const row = this.motions.add()
    const { items } = this.motions
    items[row] = slot
    items[row + MOTION_CARRIER] = carrier === 0 && sign * cosine < NEARLY_PARALLEL ? SLERP : carrier
    writePose(items, row + MOTION_END, end)
    for (let i = 0; i < 3; i++) items[row + MOTION_BACK + i] = start.position[i] - end.position[i]
    for (let i = 0; i < 4; i++)
      items[row + MOTION_BACK + POSE_ROTATION + i] = sign * start.rotation[i] - end.rotation[i]
  }

  private rescale(slot: number, at: number): void {
    const row = this.scalings.add()
    this.scalings.items[row] = slot
    copy(this.scalings.items, row + SCALING_FROM, this.from, at, at + 3)
    copy(this.scalings.items, row + SCALING_TO, this.to, at, at + 3)
    copy(this.sent, at, this.to, at, at + 3)
  }
}
