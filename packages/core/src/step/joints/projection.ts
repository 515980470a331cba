import { FIRST_ROTATION, type JointDescription, WORLD_BODY } from '../../backend/joints.js'
import { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, type Pose, readPose } from '../../base/math/pose.js'
import { length, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { WasmModule } from '../../kernel/wasm.js'
import { Coordinates } from '../../state/joints/coordinates.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { Paths } from '../../state/paths.js'
import { PoseSolver } from './pose-solver.js'
import { ProjectedBody, type ProjectedBodyParts } from './projected-body.js'

/** Metres. A narrower gap is left to the engine's next steps. */
const WIDE_GAP = 0.015
/** A group of small bodies is left with no more than this share of its length in gaps. */
const WIDE_SHARE = 0.006
const LEAST_WIDE_SUM = 0.002
/** The passes end below this share of either. */
const CLOSED = 2 / 3
const MAX_PASSES = 48
/** Only these first passes correct angles that are past their limits. The later ones just close gaps. */
const STRICT_PASSES = 8
/** Radians by which each strict pass turns an angle back to its limit. */
const UNBENDING = 0.1
/** Metres that a body may be moved beyond the sum of its group's gaps. */
const SPARE_RANGE = 0.05

const AT_ORIGIN = new Float64Array([0, 0, 0, 0, 0, 0, 1])
const poseA = createPose()
const poseB = createPose()
const coordinates = new Coordinates()
const excess = vec3()

/** Whether all three offsets are locked at zero. */
function isPinned({ axes }: JointDescription): boolean {
  for (let i = 0; i < FIRST_ROTATION; i++)
    if (axes[i].min !== 0 || axes[i].max !== 0 || axes[i].limitSpring) return false
  return true
}

export interface JointProjectionParts extends ProjectedBodyParts {
  joints: JointTable
  paths: Paths
  jointKernel: WasmModule
}

/**
 * Closes the joints that a slice has torn open. Sweeping stops each fast body by itself, and an engine may move a
 * sleeper that was hit before it wakes what that is joined to. Only poses change: the next step evens out velocities.
 */
export class JointProjection {
  /** The bodies that were looked at in this slice, and those of the group at hand. */
  private readonly seen: IntSet
  private readonly group: IntSet
  private readonly held: JointDescription[] = []
  private heldCount = 0
  /** The metres by which the last joint that was measured is further apart than it allows. */
  private gap = ANY_DOUBLE
  /** The same for the whole group: the widest gap, and the sum of all. */
  private widest = ANY_DOUBLE
  private sum = ANY_DOUBLE
  /** The greatest sum that is left to the engine. */
  private wideSum = ANY_DOUBLE
  private solver: PoseSolver | undefined
  private readonly projected: ProjectedBody[] = []

  constructor(
    private readonly parts: JointProjectionParts,
    capacity: number,
  ) {
    this.seen = new IntSet(capacity)
    this.group = new IntSet(capacity)
  }

  /** After the sweeps of a slice. */
  run(): void {
    const { joints, paths, bodies } = this.parts
    if (joints.all.count === 0) return
    for (let i = 0; i < paths.usedCount; i++) {
      if (paths.used[i].isFast || paths.used[i].legCount > 1) this.inspect(paths.used[i].body)
    }
    for (let i = 0; i < bodies.wokeThisTick.count; i++) this.inspect(bodies.wokeThisTick.items[i])
    this.seen.clear()
  }

  private inspect(body: number): void {
    const { joints, bodies } = this.parts
    if (this.seen.has(body) || bodies.motion[body] !== DYNAMIC || joints.of(bodies.entity[body]).size === 0) return
    this.gather(body)
    this.measureLength()
    this.measureAll()
    if (this.widest > WIDE_GAP || this.sum > this.wideSum) this.project(this.sum + SPARE_RANGE)
    this.group.clear()
  }

  /** Finds the dynamic bodies that are joined to `first`, however indirectly, and their joints. */
  private gather(first: number): void {
    const { joints, bodies } = this.parts
    const { group, seen } = this
    this.heldCount = 0
    group.add(first)
    for (let i = 0; i < group.count; i++) {
      const body = group.items[i]
      seen.add(body)
      for (const joint of joints.of(bodies.entity[body])) {
        const { held } = joints.get(joint)
        if (!held) continue
        const other = held.a.body === body ? held.b.body : held.a.body
        if (seen.has(other)) continue
        if (bodies.motion[other] === DYNAMIC) group.add(other)
        this.held[this.heldCount++] = held
      }
    }
  }

  private project(range: number): void {
    const { bodies, space, jointKernel } = this.parts
    const { group, projected } = this
    this.solver ??= PoseSolver.create(jointKernel, bodies)
    this.solver.begin(this.held.slice(0, this.heldCount))
    for (let i = 0; i < group.count; i++) {
      if (i === projected.length) projected.push(new ProjectedBody(this.parts))
      bodies.beginStep(group.items[i])
      space.outdate(group.items[i])
      if (bodies.asleep[group.items[i]]) bodies.wake(group.items[i])
      projected[i].begin(group.items[i], range, group)
    }
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      this.solver.project(pass < STRICT_PASSES ? UNBENDING : 0)
      for (let i = 0; i < group.count; i++) projected[i].stride()
      this.measureAll()
      if (this.widest < CLOSED * WIDE_GAP && this.sum < CLOSED * this.wideSum) break
    }
    for (let i = 0; i < group.count; i++) {
      if (!projected[i].hasMoved) continue
      bodies.poseDirty.add(group.items[i])
      space.outdate(group.items[i])
    }
  }

  /** Sets `wideSum`. */
  private measureLength(): void {
    const { motion } = this.parts.bodies
    let metres = 0
    for (let i = 0; i < this.heldCount; i++) {
      const { a, b, isRadial, axes } = this.held[i]
      if (motion[a.body] === DYNAMIC) metres += length(a.frame.position)
      if (motion[b.body] === DYNAMIC) metres += length(b.frame.position)
      if (isRadial) metres += axes[0].max
    }
    this.wideSum = Math.max(WIDE_SHARE * metres, LEAST_WIDE_SUM)
  }

  private measureAll(): void {
    this.widest = 0
    this.sum = 0
    for (let i = 0; i < this.heldCount; i++) {
      this.measure(this.held[i])
      this.widest = Math.max(this.widest, this.gap)
      this.sum += this.gap
    }
  }

  /** Sets `gap`. */
  private measure(joint: JointDescription): void {
    const { a, b, axes } = joint
    this.readPose(poseA, a.body)
    this.readPose(poseB, b.body)
    if (isPinned(joint)) {
      coordinates.measureGap(poseA, a.frame, poseB, b.frame)
      this.gap = length(coordinates.gap)
      return
    }
    coordinates.measure(joint, poseA, a.frame, poseB, b.frame)
    for (let axis = 0; axis < FIRST_ROTATION; axis++) {
      const value = coordinates.values[axis]
      excess[axis] = axes[axis].limitSpring ? 0 : Math.max(axes[axis].min - value, value - axes[axis].max, 0)
    }
    this.gap = length(excess)
  }

  private readPose(out: Pose, body: number): Pose {
    return body === WORLD_BODY ? readPose(out, AT_ORIGIN, 0) : this.parts.bodies.readPose(out, body)
  }
}
