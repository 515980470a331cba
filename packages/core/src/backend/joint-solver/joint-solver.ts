import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Pose } from '../../base/math/pose.js'
import { add, cross, length, readVector, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { FIRST_ROTATION, type JointDescription, type JointEnd, type JointLoad } from '../joints.js'
import { Coordinates } from './coordinates.js'
import { HIGH, IMPULSE, JointRows, LEVER_A, LINEAR, LOW, MAX_IMPULSE, ROW_STRIDE } from './rows.js'
import { Shift, steadied } from './shift.js'
import { Targets } from './targets.js'
import { isLocked, LIMIT, LOCK, listTerms, type Term } from './terms.js'

/** Errors below these are left alone: metres and radians. */
const OFFSET_SLOP = 2e-4
const ANGLE_SLOP = 2e-3
/** How many times a step calls `correct` on each joint. With two, a heavy ragdoll can rest with a gap of 5 mm. */
export const JOINT_CORRECTIONS = 3

/** The most that one pass corrects, which keeps its straight lines close to the real arcs: metres and radians. */
const MAX_OFFSET_CORRECTION = 0.2
const MAX_ANGLE_CORRECTION = 0.15
/**
 * The rad/s at which one pass in each step turns an angle back to its limit. A pass knows no contacts, so a faster one
 * would press a limb into what it lies on faster than the engine lifts it out.
 */
const UNBENDING_SPEED = 0.2

const WORLD_AXES = [vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)]

const coordinates = new Coordinates()
const targets = new Targets()
const shift = new Shift()
const share = new Float64Array(1)
const errors = new Float64Array(coordinates.values.length)
const farArm = vec3()
const push = vec3()
const twist = vec3()
const moment = vec3()
const load: JointLoad = { force: ANY_DOUBLE, torque: ANY_DOUBLE, overloaded: false }

/**
 * Solves one joint between an engine's passes over its contacts, so that a joint means the same on every engine. In a
 * step: `prepare`, `warmStart`, `solve` once in each iteration, and, when the bodies have moved, `correct` a few times.
 *
 * Velocities are changed in place. Each body's linear one is at the index given, and its angular one four numbers on.
 */
export class JointSolver {
  /** The metres by which the frames were further apart than the joint allows, at the last `measureGap`. */
  gap = ANY_DOUBLE
  private terms: readonly Term[] = []
  private readonly rows = new JointRows()
  /** All three offsets are locked at zero. */
  private isPinned = false
  private isBreakable = false
  private overloaded = false
  private seconds = ANY_DOUBLE
  private maxUnbending = ANY_DOUBLE
  private readonly armA = vec3()

  private steadyA: JointEnd
  private steadyB: JointEnd

  constructor(public joint: JointDescription) {
    this.steadyA = joint.a
    this.steadyB = joint.b
    this.change(joint)
  }

  /** Takes new settings. The impulses of the last step are kept if the joint still has the same terms. */
  change(joint: JointDescription): void {
    const terms = listTerms(joint)
    const isLike = (old: Term, index: number): boolean =>
      old.kind === terms[index].kind && old.coordinate === terms[index].coordinate
    if (terms.length !== this.terms.length || !this.terms.every(isLike)) this.rows.resize(terms.length)
    this.joint = joint
    this.terms = terms
    this.steadyA = steadied(joint.a)
    this.steadyB = steadied(joint.b)
    this.isPinned = joint.axes.slice(0, FIRST_ROTATION).every((axis) => isLocked(axis) && axis.min === 0)
    this.isBreakable = Number.isFinite(Math.min(joint.breakForce, joint.breakTorque))
  }

  /** `poseA` and `poseB` are the bodies' states at the start of the step. */
  prepare(poseA: Pose, poseB: Pose, step: { readonly seconds: number }): void {
    const { joint, terms, rows } = this
    const { data } = rows
    const ratio = step.seconds / this.seconds
    this.seconds = step.seconds
    targets.seconds = step.seconds
    coordinates.measure(joint, poseA, joint.a.frame, poseB, joint.b.frame)
    readVector(this.armA, coordinates.armA)
    rows.begin(joint.a, poseA.rotation, joint.b, poseB.rotation)
    for (let i = 0; i < terms.length; i++) {
      const row = this.addRow(rows, terms[i])
      targets.value = coordinates.values[terms[i].coordinate]
      if (terms[i].kind !== LOCK) targets.set(data, row, terms[i])
      const most = data[row + MAX_IMPULSE]
      data[row + IMPULSE] = Math.min(Math.max(data[row + IMPULSE] * ratio, -most), most)
    }
  }

  /** Gives the bodies' starting velocities, if the engine's solver holds only changes of them. Call it after `prepare`. */
  rebase(velocities: Float32Array, atA: number, atB: number): void {
    this.rows.rebase(velocities, atA, atB)
  }

  warmStart(velocities: Float32Array, atA: number, atB: number): void {
    share[0] = 1
    this.rows.apply(velocities, atA, atB, share)
  }

  solve(velocities: Float32Array, atA: number, atB: number): void {
    this.rows.solve(velocities, atA, atB)
    if (this.isBreakable) this.giveWay(velocities, atA, atB)
  }

  /**
   * Moves both poses toward closing the joint, which gives them no speed. Returns false if they are as they were.
   * `maxUnbending` is the most radians by which an angle is turned back to its limit.
   */
  correct(poseA: Pose, poseB: Pose, maxUnbending?: number): boolean {
    const { joint, terms } = this
    if (this.overloaded) return false
    coordinates.measure(joint, poseA, joint.a.frame, poseB, joint.b.frame)
    this.maxUnbending = UNBENDING_SPEED * this.seconds
    if (maxUnbending !== undefined) this.maxUnbending = maxUnbending
    if (!this.findErrors()) return false
    const rows = shift.begin(this.steadyA, poseA, this.steadyB, poseB)
    for (let i = 0; i < terms.length; i++) {
      const { kind, coordinate } = terms[i]
      const error = errors[coordinate]
      if (kind !== LOCK && (kind !== LIMIT || error === 0)) continue
      const row = this.addRow(rows, terms[i])
      rows.data[row + LOW] += kind === LIMIT && error > 0 ? Number.NEGATIVE_INFINITY : -error
      rows.data[row + HIGH] += kind === LIMIT && error < 0 ? Number.POSITIVE_INFINITY : -error
    }
    shift.finish(poseA, poseB)
    return true
  }

  /** Sets `gap`. */
  measureGap(poseA: Pose, poseB: Pose): void {
    const { axes, a, b } = this.joint
    if (this.isPinned) {
      coordinates.measureGap(poseA, a.frame, poseB, b.frame)
      this.gap = length(coordinates.gap)
      return
    }
    coordinates.measure(this.joint, poseA, a.frame, poseB, b.frame)
    for (let axis = 0; axis < FIRST_ROTATION; axis++) {
      const value = coordinates.values[axis]
      push[axis] = axes[axis].limitSpring ? 0 : Math.max(axes[axis].min - value, value - axes[axis].max, 0)
    }
    this.gap = length(push)
  }

  readLoad(out: JointLoad): void {
    const { data, end } = this.rows
    setVector(push, 0, 0, 0)
    setVector(twist, 0, 0, 0)
    for (let row = 0; row < end; row += ROW_STRIDE) {
      for (let i = 0; i < 3; i++) {
        push[i] += data[row + LINEAR + i] * data[row + IMPULSE]
        twist[i] += data[row + LEVER_A + i] * data[row + IMPULSE]
      }
    }
    out.force = length(push) / this.seconds
    out.torque = length(subtract(twist, twist, cross(moment, this.armA, push))) / this.seconds
    out.overloaded = this.overloaded
  }

  /** Takes back any impulse above the joint's rating, so that a joint that breaks holds with no more than that. */
  private giveWay(velocities: Float32Array, atA: number, atB: number): void {
    const { joint, rows } = this
    this.readLoad(load)
    const strain = Math.max(load.force / joint.breakForce, load.torque / joint.breakTorque)
    this.overloaded = strain > 1
    if (!this.overloaded) return
    share[0] = 1 / strain - 1
    rows.apply(velocities, atA, atB, share)
    for (let row = 0; row < rows.end; row += ROW_STRIDE) rows.data[row + IMPULSE] /= strain
  }

  /** Fills `errors` with what this pass corrects of each coordinate. Returns whether any is above its slop. */
  private findErrors(): boolean {
    const { terms } = this
    let matters = false
    for (let i = 0; i < errors.length; i++) errors[i] = 0
    for (let i = 0; i < terms.length; i++) {
      const { kind, coordinate, min, max, isSoft } = terms[i]
      if (kind !== LOCK && (kind !== LIMIT || isSoft)) continue
      const isOffset = coordinate < FIRST_ROTATION
      const value = isOffset && this.isPinned ? coordinates.gap[coordinate] : coordinates.values[coordinate]
      const error = value - Math.min(Math.max(value, min), max)
      const mostTurn = kind === LIMIT ? this.maxUnbending : MAX_ANGLE_CORRECTION
      const most = isOffset ? MAX_OFFSET_CORRECTION : mostTurn
      errors[coordinate] = Math.min(Math.max(error, -most), most)
      matters ||= Math.abs(error) > (isOffset ? OFFSET_SLOP : ANGLE_SLOP)
    }
    return matters
  }

  private addRow(rows: JointRows, { kind, coordinate, usesBasis }: Term): number {
    const { rates, basis, armA, armB, gap } = coordinates
    if (coordinate >= FIRST_ROTATION) rows.aimAbout(usesBasis ? basis[coordinate - FIRST_ROTATION] : rates[coordinate])
    // A weight keeps its direction while the bodies turn, so impulses along world axes carry over best.
    else if (this.isPinned) rows.aimAlong(WORLD_AXES[coordinate], armA, armB)
    // The axis turns with B, so B is pushed where frame A is.
    else rows.aimAlong(rates[coordinate], armA, add(farArm, armB, gap))
    return rows.add(kind === LOCK)
  }
}
