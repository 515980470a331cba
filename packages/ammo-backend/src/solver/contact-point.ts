import { ANY_DOUBLE, type Vec3, vec3 } from '@bitphys/core/backend'
import { clear, type Heap } from '../heap.js'
import * as layout from '../layout.js'
import * as records from '../records.js'

const {
  ROW_AXIS_A,
  ROW_AXIS_B,
  ROW_BODY_A,
  ROW_BODY_B,
  ROW_IMPULSE,
  ROW_LEVER_A,
  ROW_LEVER_B,
  ROW_MASS,
  ROW_TARGET,
  ROW_TURN_A,
  ROW_TURN_B,
  SOLVER_BODY_CHANGE,
  SOLVER_BODY_FREE_INVERSE_MASS,
  SOLVER_BODY_INVERSE_INERTIA,
  SOLVER_BODY_INVERSE_MASS,
  SOLVER_BODY_MOVES,
  SOLVER_BODY_ORIGIN,
  SOLVER_BODY_VELOCITY,
  VECTOR_WORDS,
} = layout
const { POINT_GAP, POINT_ON_A } = records

/** A row that locks leave less than this share of its freedom cannot move anything. */
const LEAST_FREEDOM = 1e-6

/** Radians in a step. Nothing rides on what turns faster than this, and the drift on what turns slower is too small to see. */
const MAX_CARRYING_TURN = 0.5
const MIN_CARRYING_TURN = 1e-4

/** One of the two bodies at a contact point. */
class Side {
  /** Among the solver's bodies: its index, and where it is. */
  index = 0
  at = 0
  /** From its origin to the point. */
  readonly arm = vec3()
  /** Radians that it turns about the normal in this step. */
  twist = ANY_DOUBLE
}

/** The point that rows are being written for. A row is a `btSolverConstraint`: one axis at one point. */
export class ContactPoint {
  readonly a = new Side()
  readonly b = new Side()
  /** Of A against B. */
  readonly velocity = vec3()

  /** Sets the arms, and the velocity before the step's forces, for the point of a manifold at `point`. */
  measure(floats: Float32Array, point: number, normal: Vec3): void {
    const gap = floats[point + POINT_GAP]
    let x = 0
    let y = 0
    let z = 0
    for (let sign = 1; sign >= -1; sign -= 2) {
      const { at, arm } = sign > 0 ? this.a : this.b
      const behind = sign > 0 ? 0 : gap
      const armX = floats[point + POINT_ON_A] - behind * normal[0] - floats[at + SOLVER_BODY_ORIGIN]
      const armY = floats[point + POINT_ON_A + 1] - behind * normal[1] - floats[at + SOLVER_BODY_ORIGIN + 1]
      const armZ = floats[point + POINT_ON_A + 2] - behind * normal[2] - floats[at + SOLVER_BODY_ORIGIN + 2]
      const linear = at + SOLVER_BODY_VELOCITY
      const spinX = floats[linear + VECTOR_WORDS]
      const spinY = floats[linear + VECTOR_WORDS + 1]
      const spinZ = floats[linear + VECTOR_WORDS + 2]
      x += sign * (floats[linear] + spinY * armZ - spinZ * armY)
      y += sign * (floats[linear + 1] + spinZ * armX - spinX * armZ)
      z += sign * (floats[linear + 2] + spinX * armY - spinY * armX)
      arm[0] = armX
      arm[1] = armY
      arm[2] = armZ
    }
    this.velocity[0] = x
    this.velocity[1] = y
    this.velocity[2] = z
  }

  /** Sets each side's `twist`, and says whether the heavier body turns under the other as a turntable does. */
  measureTwists(floats: Float32Array, normal: Vec3, { seconds }: { seconds: number }): boolean {
    const { a, b } = this
    // A static body turns nothing.
    if (a.index === 0 || b.index === 0) return false
    for (let sign = 1; sign >= -1; sign -= 2) {
      const side = sign > 0 ? a : b
      const spin = side.at + SOLVER_BODY_VELOCITY + VECTOR_WORDS
      side.twist = (floats[spin] * normal[0] + floats[spin + 1] * normal[1] + floats[spin + 2] * normal[2]) * seconds
      if (Math.abs(side.twist) > MAX_CARRYING_TURN) return false
    }
    const carrier = floats[a.at + SOLVER_BODY_FREE_INVERSE_MASS] < floats[b.at + SOLVER_BODY_FREE_INVERSE_MASS] ? a : b
    return Math.abs(carrier.twist) > MIN_CARRYING_TURN
  }

  /**
   * Makes `velocity` that of the chords along which the two points move as their bodies twist. A body moves in a straight
   * line for a whole step, so a rider with the velocity of the tangent would spiral outward.
   */
  followChords(normal: Vec3, { seconds }: { seconds: number }): void {
    const { velocity } = this
    for (let sign = 1; sign >= -1; sign -= 2) {
      const { arm, twist } = sign > 0 ? this.a : this.b
      const squared = twist * twist
      // The series of cos(twist) − 1 and of sin(twist) − twist.
      const outward = (-sign * squared * (1 / 2 - squared * (1 / 24 - squared / 720))) / seconds
      const forward = (-sign * squared * twist * (1 / 6 - squared * (1 / 120 - squared / 5040))) / seconds
      const height = arm[0] * normal[0] + arm[1] * normal[1] + arm[2] * normal[2]
      velocity[0] += outward * (arm[0] - height * normal[0]) + forward * (normal[1] * arm[2] - normal[2] * arm[1])
      velocity[1] += outward * (arm[1] - height * normal[1]) + forward * (normal[2] * arm[0] - normal[0] * arm[2])
      velocity[2] += outward * (arm[2] - height * normal[2]) + forward * (normal[0] * arm[1] - normal[1] * arm[0])
    }
  }

  /**
   * Writes a row that stops `velocity` along `axis`, and applies the impulse that it starts from, which must be in it.
   * Its mass counts locked axes, or a heavy body would sink into a light one that cannot give way.
   */
  writeRow({ floats, ints }: Heap, row: number, axis: Vec3): void {
    const impulse = floats[row + ROW_IMPULSE]
    let inverseMass = 0
    let freeInverseMass = 0
    for (let sign = 1; sign >= -1; sign -= 2) {
      const { at, arm } = sign > 0 ? this.a : this.b
      const x = sign * axis[0]
      const y = sign * axis[1]
      const z = sign * axis[2]
      const leverX = arm[1] * z - arm[2] * y
      const leverY = arm[2] * x - arm[0] * z
      const leverZ = arm[0] * y - arm[1] * x
      const rowAxis = row + (sign > 0 ? ROW_AXIS_A : ROW_AXIS_B)
      const lever = row + (sign > 0 ? ROW_LEVER_A : ROW_LEVER_B)
      const turn = row + (sign > 0 ? ROW_TURN_A : ROW_TURN_B)
      floats[rowAxis] = x
      floats[rowAxis + 1] = y
      floats[rowAxis + 2] = z
      floats[lever] = leverX
      floats[lever + 1] = leverY
      floats[lever + 2] = leverZ
      if (ints[at + SOLVER_BODY_MOVES] === 0) {
        clear(floats, turn)
        continue
      }

      const inertia = at + SOLVER_BODY_INVERSE_INERTIA
      const xy = floats[inertia + 1]
      const xz = floats[inertia + 2]
      const yz = floats[inertia + VECTOR_WORDS + 2]
      const turnX = floats[inertia] * leverX + xy * leverY + xz * leverZ
      const turnY = xy * leverX + floats[inertia + VECTOR_WORDS + 1] * leverY + yz * leverZ
      const turnZ = xz * leverX + yz * leverY + floats[inertia + 2 * VECTOR_WORDS + 2] * leverZ
      const moveX = floats[at + SOLVER_BODY_INVERSE_MASS] * x
      const moveY = floats[at + SOLVER_BODY_INVERSE_MASS + 1] * y
      const moveZ = floats[at + SOLVER_BODY_INVERSE_MASS + 2] * z
      const turning = leverX * turnX + leverY * turnY + leverZ * turnZ
      inverseMass += turning + moveX * x + moveY * y + moveZ * z
      freeInverseMass += turning + floats[at + SOLVER_BODY_FREE_INVERSE_MASS]

      floats[turn] = turnX
      floats[turn + 1] = turnY
      floats[turn + 2] = turnZ
      if (impulse === 0) continue
      const change = at + SOLVER_BODY_CHANGE
      floats[change] += moveX * impulse
      floats[change + 1] += moveY * impulse
      floats[change + 2] += moveZ * impulse
      floats[change + VECTOR_WORDS] += turnX * impulse
      floats[change + VECTOR_WORDS + 1] += turnY * impulse
      floats[change + VECTOR_WORDS + 2] += turnZ * impulse
    }
    const { velocity } = this
    const mass = inverseMass > LEAST_FREEDOM * freeInverseMass ? 1 / inverseMass : 0
    floats[row + ROW_MASS] = mass
    floats[row + ROW_TARGET] = -mass * (velocity[0] * axis[0] + velocity[1] * axis[1] + velocity[2] * axis[2])
    ints[row + ROW_BODY_A] = this.a.index
    ints[row + ROW_BODY_B] = this.b.index
  }
}
