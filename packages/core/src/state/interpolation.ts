import type { Clock } from '../base/clock.js'
import { IntList } from '../base/collections/int-list.js'
import type { IntSet } from '../base/collections/int-set.js'
import { ANY_DOUBLE } from '../base/math/double.js'
import {
  composeScaledPoses,
  createScaledPose,
  POSE_ROTATION,
  POSE_SCALE,
  POSE_STRIDE,
  readScaledPose,
  type ScaledPose,
  writeScaledPose,
} from '../base/math/pose.js'
import { conjugate, multiplyQuats, quat, readQuat, rotate, writeQuat } from '../base/math/quaternion.js'
import type { Quat, Vec3 } from '../base/math/types.js'
import { setVector, vec3, writeVector } from '../base/math/vector.js'
import { KINEMATIC, POSITION, ROTATION, SCALE, WHOLE } from '../base/roles.js'
import type { StateStore } from '../base/store/state-store.js'
import type { TableMemory } from '../kernel/table-kernel.js'
import { POSE_LENGTH } from '../kernel/table-layout.js'
import type { Tree } from './hierarchy/tree.js'

const flatPose = new Float64Array(POSE_STRIDE)
const local = createScaledPose()
const parentPose = createScaledPose()
const worldPose = createScaledPose()
const lag = quat()
const reached = quat()
const raised = vec3()

function writeParts(to: Float32Array, at: number, pose: ScaledPose, parts: number): void {
  if (parts & POSITION) writeVector(to, at, pose.position)
  if (parts & ROTATION) writeQuat(to, at + POSE_ROTATION, pose.rotation)
  if (parts & SCALE) writeVector(to, at + POSE_SCALE, pose.scale)
}

/** What draws some entities away from their poses. */
export interface DrawnOffsets {
  readonly entities: IntSet
  /** Runs before each draw. */
  advance(): void
  /** Adds an entity's offset to its output, before that is put on its parent's. */
  apply(entity: number): void
  /** Those `parts` of the entity are to be drawn as they are. */
  drop(entity: number, parts: number): void
  /** The id has a new entity. */
  forget(entity: number): void
}

/**
 * Keeps each entity's pose at the last two ticks and writes `RenderTransform` between them. A body that moves keeps
 * them in world space. Any other entity keeps them locally and is drawn on its parent, so it never slides against it.
 */
export class Interpolation {
  /** `RenderTransform`: field `f` of entity `e` is at `f × stride + e`. */
  private readonly output: Float32Array
  private readonly stride: number
  /** The entities that the last `draw` wrote. */
  readonly drawn = new IntList()
  /** 1 for a kinematic body whose rotation, if written between frames, is drawn as it is. */
  readonly turnsAtOnce: Uint8Array
  /** The metres by which a body is drawn above where it lands, along its own Y. */
  readonly lifts: Float64Array
  /** That of the last `draw`. */
  alpha = ANY_DOUBLE
  offsets: DrawnOffsets | undefined = undefined

  private readonly from: Float32Array
  private readonly to: Float32Array
  /** The tick that took each entity from `from` to `to`. */
  private readonly movedAt: Int32Array
  private readonly moving: IntSet
  /** Entities that have neither been drawn nor seen a step, and so have no pose to come from. */
  private readonly newEntities: IntSet
  private readonly drawnAt: Int32Array
  private draws = 0
  /** Of `moving`, in the last draw: those with a parent or a child, and whether any had not moved in the last tick. */
  private readonly inTrees = new IntList()
  private hasStill = false

  constructor(
    store: StateStore,
    private readonly tables: TableMemory,
    private readonly tree: Tree,
    private readonly roles: Uint8Array,
    private readonly clock: Clock,
  ) {
    this.stride = tables.stride
    this.output = tables.output
    this.from = store.keep(tables.from, POSE_STRIDE)
    this.to = store.keep(tables.to, POSE_STRIDE)
    this.turnsAtOnce = store.column(Uint8Array)
    this.lifts = store.column(Float64Array)
    this.movedAt = store.column(Int32Array)
    this.moving = store.intSet()
    this.newEntities = store.intSet()
    this.drawnAt = new Int32Array(store.capacity)
    for (let field = 0; field < POSE_STRIDE; field++) store.keep(this.field(field))
  }

  /** The array that the game gets for one field of `RenderTransform`. */
  field(index: number): Float32Array {
    return this.output.subarray(index * this.stride, index * this.stride + this.drawnAt.length)
  }

  reset(entity: number, pose: ScaledPose): void {
    this.offsets?.forget(entity)
    this.newEntities.add(entity)
    this.movedAt[entity] = -1
    this.snap(entity, pose, WHOLE)
    this.writeOutput(entity, pose)
  }

  forget(entity: number): void {
    this.moving.delete(entity)
    this.turnsAtOnce[entity] = 0
    this.lifts[entity] = 0
  }

  /** From now on, moves of the entities added so far are drawn as motion. */
  endNewEntities(): void {
    this.newEntities.clear()
  }

  /** Puts `parts` of an entity at `pose`, with nothing drawn between. */
  snap(entity: number, pose: ScaledPose, parts: number): void {
    writeParts(this.from, entity * POSE_STRIDE, pose, parts)
    writeParts(this.to, entity * POSE_STRIDE, pose, parts)
    this.moving.add(entity)
    this.offsets?.drop(entity, parts)
  }

  /** A write by the game: one made in a tick is that tick's motion, and one made between frames is drawn as it is. */
  move(entity: number, pose: ScaledPose, parts: number): void {
    if (!this.clock.inFrame || this.newEntities.has(entity)) {
      this.snap(entity, pose, parts)
      return
    }
    this.beginMove(entity)
    writeParts(this.to, entity * POSE_STRIDE, pose, parts)
  }

  /** The game has written a body's rotation. What the last tick turned it by is still drawn as motion. */
  steer(entity: number, rotation: Quat): void {
    if (!this.turnsAtOnce[entity] || this.clock.inFrame) return
    const at = entity * POSE_STRIDE + POSE_ROTATION
    multiplyQuats(lag, readQuat(lag, this.from, at), conjugate(reached, readQuat(reached, this.to, at)))
    writeQuat(this.from, at, multiplyQuats(lag, lag, rotation))
    writeQuat(this.to, at, rotation)
    this.moving.add(entity)
    this.offsets?.drop(entity, ROTATION)
  }

  /**
   * Call before an entity that is drawn on its parent leaves that for the root, where its pose is `pose`. The rest of the
   * last tick's motion is then still drawn.
   */
  release(entity: number, pose: ScaledPose): void {
    let hasMoved = false
    for (let at = entity; at !== 0; at = this.carrierOf(at)) {
      const moves = this.movedAt[at] === this.clock.ticks
      readScaledPose(at === entity ? worldPose : parentPose, moves ? this.from : this.to, at * POSE_STRIDE)
      if (at !== entity) composeScaledPoses(worldPose, parentPose, worldPose)
      hasMoved ||= moves
    }
    this.snap(entity, pose, WHOLE)
    if (!hasMoved) return
    this.movedAt[entity] = this.clock.ticks
    writeParts(this.from, entity * POSE_STRIDE, worldPose, WHOLE)
  }

  /** Notes that a body moves in this tick. Returns false if that was known, and else the caller must begin its motion. */
  markMoved(entity: number): boolean {
    if (this.movedAt[entity] === this.clock.ticks) return false
    this.movedAt[entity] = this.clock.ticks
    this.moving.add(entity)
    return true
  }

  /** The position and rotation at which this tick leaves a body. A body's scale is never drawn moving. */
  land(entity: number, pose: Float64Array, start: number): void {
    const { from, to } = this
    const at = entity * POSE_STRIDE
    if (this.markMoved(entity)) for (let i = 0; i < POSE_LENGTH; i++) from[at + i] = to[at + i]
    for (let i = 0; i < POSE_LENGTH; i++) to[at + i] = pose[start + i]
    if (this.lifts[entity] === 0) return
    rotate(raised, readQuat(reached, pose, start + POSE_ROTATION), setVector(raised, 0, this.lifts[entity], 0))
    for (let axis = 0; axis < 3; axis++) to[at + axis] = pose[start + axis] + raised[axis]
  }

  /** Writes `RenderTransform` for everything that has moved, at `alpha` of the way through the last tick. */
  draw(alpha: number): void {
    const { moving, movedAt, offsets, drawn } = this
    this.alpha = alpha
    this.tables.alpha[0] = alpha
    this.draws++
    offsets?.advance()
    this.drawAlone()
    if (offsets && offsets.entities.count > 0) {
      for (let i = 0; i < drawn.count; i++) if (offsets.entities.has(drawn.items[i])) offsets.apply(drawn.items[i])
    }
    for (let i = 0; i < this.inTrees.count; i++) {
      const entity = this.inTrees.items[i]
      if (this.drawnAt[entity] !== this.draws) this.drawSubtree(this.highestMovingCarrier(entity))
    }
    for (let i = this.hasStill ? moving.count - 1 : -1; i >= 0; i--) {
      const entity = moving.items[i]
      // One with an offset stays, or a snapshot would bring that offset back for good.
      if (movedAt[entity] !== this.clock.ticks && !offsets?.entities.has(entity)) moving.delete(entity)
    }
    this.endNewEntities()
  }

  /** Writes the entities that have never been drawn, and so are still at the origin in `RenderTransform`. */
  drawNewEntities(): void {
    const { newEntities, moving } = this
    this.draws++
    for (let i = 0; i < newEntities.count; i++) {
      const entity = newEntities.items[i]
      if (moving.has(entity) && this.drawnAt[entity] !== this.draws) this.drawSubtree(this.highestMovingCarrier(entity))
    }
  }

  /**
   * Subtracts `offset` from all that is in world space. What stands at its `exact` position is rounded from that anew, so
   * that shifts leave no error behind.
   */
  shift(entity: number, exact: Vec3, offset: Vec3): void {
    for (let axis = 0; axis < 3; axis++) {
      const move = (floats: Float32Array, at: number): void => {
        floats[at] = (floats[at] === Math.fround(exact[axis]) ? exact[axis] : floats[at]) - offset[axis]
      }
      move(this.output, axis * this.stride + entity)
      if (this.carrierOf(entity) !== 0) continue
      move(this.from, entity * POSE_STRIDE + axis)
      move(this.to, entity * POSE_STRIDE + axis)
    }
    this.redraw(entity)
  }

  /** Has the next `draw` write the entity, though it has not moved. */
  redraw(entity: number): void {
    this.moving.add(entity)
  }

  /** The parent that the entity is drawn on, or 0 if it is drawn in world space. */
  carrierOf(entity: number): number {
    return this.roles[entity] < KINEMATIC ? this.tree.parent[entity] : 0
  }

  readOutput(entity: number, out: ScaledPose): ScaledPose {
    for (let i = 0; i < POSE_STRIDE; i++) flatPose[i] = this.output[i * this.stride + entity]
    return readScaledPose(out, flatPose, 0)
  }

  writeOutput(entity: number, pose: ScaledPose): void {
    writeScaledPose(flatPose, 0, pose)
    for (let i = 0; i < POSE_STRIDE; i++) this.output[i * this.stride + entity] = flatPose[i]
  }

  private beginMove(entity: number): void {
    if (!this.markMoved(entity)) return
    const { from, to } = this
    for (let at = entity * POSE_STRIDE, end = at + POSE_STRIDE; at < end; at++) from[at] = to[at]
  }

  /** The entity, or the highest moving ancestor that it is drawn on. */
  private highestMovingCarrier(entity: number): number {
    let highest = entity
    for (let at = entity; this.carrierOf(at) !== 0; ) {
      at = this.tree.parent[at]
      if (this.moving.has(at)) highest = at
    }
    return highest
  }

  private drawSubtree(entity: number): void {
    const { tree, roles } = this
    this.tables.kernel.blend(this.movedAt[entity] === this.clock.ticks ? entity : ~entity)
    if (this.offsets?.entities.has(entity)) this.offsets.apply(entity)
    if (this.carrierOf(entity) !== 0) this.putOnParent(entity)
    this.drawnAt[entity] = this.draws
    this.drawn.push(entity)
    for (let child = tree.firstChild[entity]; child !== 0; child = tree.nextSibling[child]) {
      if (roles[child] < KINEMATIC) this.drawSubtree(child)
    }
  }

  private putOnParent(entity: number): void {
    this.readOutput(entity, local)
    this.writeOutput(
      entity,
      composeScaledPoses(worldPose, this.readOutput(this.tree.parent[entity], parentPose), local),
    )
  }

  /** Blends the moving entities that have neither a parent nor a child, and lists the others in `inTrees`. */
  private drawAlone(): void {
    const { movedAt, drawn, inTrees } = this
    const { items, count } = this.moving
    const { parent, firstChild } = this.tree
    const { kernel, list } = this.tables
    const { ticks } = this.clock
    inTrees.clear()
    drawn.clear()
    const alone = drawn.reserve(count)
    const others = inTrees.reserve(count)
    let size = 0
    let anyStill = 0
    for (let i = 0; i < count; i++) {
      const entity = items[i]
      const stillBits = movedAt[entity] === ticks ? 0 : -1
      anyStill |= stillBits
      if ((parent[entity] | firstChild[entity]) === 0) {
        list[size] = entity ^ stillBits
        alone[size++] = entity
      } else others[i - size] = entity
    }
    drawn.count = size
    inTrees.count = count - size
    this.hasStill = anyStill !== 0
    kernel.blendAll(size)
  }
}
