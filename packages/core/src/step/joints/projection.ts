import { STATE_STRIDE } from '../../backend/engine.js'
import { JointSolver } from '../../backend/joint-solver/joint-solver.js'
import { type JointDescription, WORLD_BODY } from '../../backend/joints.js'
import { IntSet } from '../../base/collections/int-set.js'
import { createPose, type Pose, readPose, writePose } from '../../base/math/pose.js'
import { DYNAMIC } from '../../base/roles.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { Paths } from '../../state/paths.js'
import { ProjectedBody, type ProjectedBodyParts } from './projected-body.js'

/** Metres. A narrower gap is left to the engine's next steps. */
const WIDE_GAP = 0.015
const CLOSED_GAP = 0.01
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

export interface JointProjectionParts extends ProjectedBodyParts {
  joints: JointTable
  paths: Paths
}

/**
 * Closes the joints that a slice has torn open. Sweeping stops each fast body by itself, and an engine may move a
 * sleeper that was hit before it wakes what that is joined to. Only poses change: the next step evens out velocities.
 */
export class JointProjection {
  /** The bodies that were looked at in this slice, and those of the group at hand. */
  private readonly seen: IntSet
  private readonly group: IntSet
  private readonly solvers: JointSolver[] = []
  private solverCount = 0
  /** Only saves making them again: a solver that just corrects poses remembers nothing. */
  private readonly solverCache = new WeakMap<JointDescription, JointSolver>()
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
    let widest = 0
    let sum = 0
    for (let i = 0; i < this.solverCount; i++) {
      const { gap } = this.measure(this.solvers[i])
      widest = Math.max(widest, gap)
      sum += gap
    }
    if (widest > WIDE_GAP) this.project(sum + SPARE_RANGE)
    this.group.clear()
  }

  /** Finds the dynamic bodies that are joined to `first`, however indirectly, and their joints. */
  private gather(first: number): void {
    const { joints, bodies } = this.parts
    const { group, seen } = this
    this.solverCount = 0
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
        this.solvers[this.solverCount++] = this.solverOf(held)
      }
    }
  }

  private solverOf(joint: JointDescription): JointSolver {
    const solver = this.solverCache.get(joint) ?? new JointSolver(joint)
    this.solverCache.set(joint, solver)
    return solver
  }

  private project(range: number): void {
    const { bodies, space } = this.parts
    const { group, projected, solvers, solverCount } = this
    for (let i = 0; i < group.count; i++) {
      if (i === projected.length) projected.push(new ProjectedBody(this.parts))
      bodies.beginStep(group.items[i])
      if (bodies.asleep[group.items[i]]) bodies.wake(group.items[i])
      projected[i].begin(group.items[i], range, group)
    }
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      // Out from the body that was found first, and back.
      for (let i = 0; i < solverCount; i++) {
        this.correct(solvers[pass % 2 === 0 ? i : solverCount - 1 - i], pass < STRICT_PASSES ? UNBENDING : 0)
      }
      for (let i = 0; i < group.count; i++) projected[i].stride()
      if (this.isClosed()) break
    }
    for (let i = 0; i < group.count; i++) {
      if (!projected[i].hasMoved) continue
      bodies.poseDirty.add(group.items[i])
      space.outdate(group.items[i])
    }
  }

  private isClosed(): boolean {
    for (let i = 0; i < this.solverCount; i++) if (this.measure(this.solvers[i]).gap > CLOSED_GAP) return false
    return true
  }

  private measure(solver: JointSolver): JointSolver {
    solver.measureGap(this.readPose(poseA, solver.joint.a.body), this.readPose(poseB, solver.joint.b.body))
    return solver
  }

  private correct(solver: JointSolver, unbending: number): void {
    const { states } = this.parts.bodies
    const a = solver.joint.a.body
    const b = solver.joint.b.body
    if (!solver.correct(this.readPose(poseA, a), this.readPose(poseB, b), unbending)) return
    if (this.group.has(a)) writePose(states, a * STATE_STRIDE, poseA)
    if (this.group.has(b)) writePose(states, b * STATE_STRIDE, poseB)
  }

  private readPose(out: Pose, body: number): Pose {
    return body === WORLD_BODY ? readPose(out, AT_ORIGIN, 0) : this.parts.bodies.readPose(out, body)
  }
}
