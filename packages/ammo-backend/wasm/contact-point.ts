// The point that rows are being written for. A row is a `btSolverConstraint`: one axis at one point.

import {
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
  SOLVER_BODY_WORDS,
  VECTOR_WORDS,
} from '../src/layout'
import { ARGUMENT_SECONDS, POINT_GAP, POINT_ON_A } from '../src/records'
import { addVector, argument, dot, field, get, getInt, set, setInt, setVector } from './heap'

/** A row that locks leave less than this share of its freedom cannot move anything. */
const LEAST_FREEDOM = 1e-6

/** Radians in a step. Nothing rides on what turns faster than this, and the drift on what turns slower is too small to see. */
const MAX_CARRYING_TURN = 0.5
const MIN_CARRYING_TURN = 1e-4

const SPIN = SOLVER_BODY_VELOCITY + VECTOR_WORDS

/** The two solver bodies: their indices, and their addresses. */
let indexA = 0
let indexB = 0
export let bodyA: usize = 0
export let bodyB: usize = 0
/** From each one's origin to the point. */
let armAX: f64 = 0
let armAY: f64 = 0
let armAZ: f64 = 0
let armBX: f64 = 0
let armBY: f64 = 0
let armBZ: f64 = 0
/** For each metre of its arm, what its chord adds to the velocity: away from its axis, and around it. */
let outwardA: f64 = 0
let outwardB: f64 = 0
let forwardA: f64 = 0
let forwardB: f64 = 0
/** Of A against B. */
export let velocityX: f64 = 0
export let velocityY: f64 = 0
export let velocityZ: f64 = 0
/** Along the row that is being written: as it is, and as it would be with no axis locked. */
let inverseMass: f64 = 0
let freeInverseMass: f64 = 0

export function setBodies(list: usize, a: i32, b: i32): void {
  indexA = a
  indexB = b
  bodyA = field(list, a * SOLVER_BODY_WORDS)
  bodyB = field(list, b * SOLVER_BODY_WORDS)
}

export function addVelocity(x: f64, y: f64, z: f64): void {
  velocityX += x
  velocityY += y
  velocityZ += z
}

function addVelocityAt(body: usize, sign: f64, armX: f64, armY: f64, armZ: f64): void {
  const spinX = get(body, SPIN)
  const spinY = get(body, SPIN + 1)
  const spinZ = get(body, SPIN + 2)
  addVelocity(
    sign * (get(body, SOLVER_BODY_VELOCITY) + spinY * armZ - spinZ * armY),
    sign * (get(body, SOLVER_BODY_VELOCITY + 1) + spinZ * armX - spinX * armZ),
    sign * (get(body, SOLVER_BODY_VELOCITY + 2) + spinX * armY - spinY * armX),
  )
}

/** Sets the arms, and the velocity before the step's forces, for the point of a manifold. */
export function measure(point: usize, normalX: f64, normalY: f64, normalZ: f64): void {
  const gap = get(point, POINT_GAP)
  armAX = get(point, POINT_ON_A) - get(bodyA, SOLVER_BODY_ORIGIN)
  armAY = get(point, POINT_ON_A + 1) - get(bodyA, SOLVER_BODY_ORIGIN + 1)
  armAZ = get(point, POINT_ON_A + 2) - get(bodyA, SOLVER_BODY_ORIGIN + 2)
  armBX = get(point, POINT_ON_A) - gap * normalX - get(bodyB, SOLVER_BODY_ORIGIN)
  armBY = get(point, POINT_ON_A + 1) - gap * normalY - get(bodyB, SOLVER_BODY_ORIGIN + 1)
  armBZ = get(point, POINT_ON_A + 2) - gap * normalZ - get(bodyB, SOLVER_BODY_ORIGIN + 2)
  velocityX = velocityY = velocityZ = 0
  inline.always(addVelocityAt(bodyA, 1, armAX, armAY, armAZ))
  inline.always(addVelocityAt(bodyB, -1, armBX, armBY, armBZ))
}

/** Says whether the heavier body turns under the other as a turntable does, and if so prepares `followChords`. */
export function measureTwists(normalX: f64, normalY: f64, normalZ: f64): bool {
  // A static body turns nothing.
  if (indexA === 0 || indexB === 0) return false
  const seconds = argument(ARGUMENT_SECONDS)
  const twistA = dot(bodyA, SPIN, normalX, normalY, normalZ) * seconds
  const twistB = dot(bodyB, SPIN, normalX, normalY, normalZ) * seconds
  if (abs(twistA) > MAX_CARRYING_TURN || abs(twistB) > MAX_CARRYING_TURN) return false
  const isAHeavier = get(bodyA, SOLVER_BODY_FREE_INVERSE_MASS) < get(bodyB, SOLVER_BODY_FREE_INVERSE_MASS)
  if (!(abs(isAHeavier ? twistA : twistB) > MIN_CARRYING_TURN)) return false
  outwardA = cosineLessOne(twistA) / seconds
  outwardB = -cosineLessOne(twistB) / seconds
  forwardA = sineLessAngle(twistA) / seconds
  forwardB = -sineLessAngle(twistB) / seconds
  return true
}

function cosineLessOne(angle: f64): f64 {
  const squared = angle * angle
  return -squared * (0.5 - squared * (1.0 / 24 - squared / 720))
}

function sineLessAngle(angle: f64): f64 {
  const squared = angle * angle
  return -squared * angle * (1.0 / 6 - squared * (1.0 / 120 - squared / 5040))
}

/**
 * Makes the velocity that of the chords along which the two points move as their bodies twist. A body moves in a straight
 * line for a whole step, so a rider with the velocity of the tangent would spiral outward.
 */
export function followChords(normalX: f64, normalY: f64, normalZ: f64): void {
  inline.always(followChord(outwardA, forwardA, armAX, armAY, armAZ, normalX, normalY, normalZ))
  inline.always(followChord(outwardB, forwardB, armBX, armBY, armBZ, normalX, normalY, normalZ))
}

function followChord(outward: f64, forward: f64, armX: f64, armY: f64, armZ: f64, x: f64, y: f64, z: f64): void {
  const height = armX * x + armY * y + armZ * z
  addVelocity(
    outward * (armX - height * x) + forward * (y * armZ - z * armY),
    outward * (armY - height * y) + forward * (z * armX - x * armZ),
    outward * (armZ - height * z) + forward * (x * armY - y * armX),
  )
}

/**
 * Writes a row that stops the velocity along an axis, and applies the impulse that it starts from, which must be in it.
 * Its mass counts locked axes, or a heavy body would sink into a light one that cannot give way.
 */
export function writeRow(row: usize, x: f64, y: f64, z: f64): void {
  inverseMass = freeInverseMass = 0
  inline.always(writeSide(row, true, x, y, z))
  inline.always(writeSide(row, false, -x, -y, -z))
  const mass = inverseMass > LEAST_FREEDOM * freeInverseMass ? 1 / inverseMass : 0
  set(row, ROW_MASS, mass)
  set(row, ROW_TARGET, -mass * (velocityX * x + velocityY * y + velocityZ * z))
  setInt(row, ROW_BODY_A, indexA)
  setInt(row, ROW_BODY_B, indexB)
}

function writeSide(row: usize, isA: bool, x: f64, y: f64, z: f64): void {
  const body = isA ? bodyA : bodyB
  const armX = isA ? armAX : armBX
  const armY = isA ? armAY : armBY
  const armZ = isA ? armAZ : armBZ
  const leverX = armY * z - armZ * y
  const leverY = armZ * x - armX * z
  const leverZ = armX * y - armY * x
  setVector(row, isA ? ROW_AXIS_A : ROW_AXIS_B, x, y, z)
  setVector(row, isA ? ROW_LEVER_A : ROW_LEVER_B, leverX, leverY, leverZ)
  if (getInt(body, SOLVER_BODY_MOVES) === 0) {
    setVector(row, isA ? ROW_TURN_A : ROW_TURN_B, 0, 0, 0)
    return
  }

  const turnX = dot(body, SOLVER_BODY_INVERSE_INERTIA, leverX, leverY, leverZ)
  const turnY = dot(body, SOLVER_BODY_INVERSE_INERTIA + VECTOR_WORDS, leverX, leverY, leverZ)
  const turnZ = dot(body, SOLVER_BODY_INVERSE_INERTIA + 2 * VECTOR_WORDS, leverX, leverY, leverZ)
  const moveX = get(body, SOLVER_BODY_INVERSE_MASS) * x
  const moveY = get(body, SOLVER_BODY_INVERSE_MASS + 1) * y
  const moveZ = get(body, SOLVER_BODY_INVERSE_MASS + 2) * z
  const turning = leverX * turnX + leverY * turnY + leverZ * turnZ
  inverseMass += turning + moveX * x + moveY * y + moveZ * z
  freeInverseMass += turning + get(body, SOLVER_BODY_FREE_INVERSE_MASS)
  setVector(row, isA ? ROW_TURN_A : ROW_TURN_B, turnX, turnY, turnZ)

  const impulse = get(row, ROW_IMPULSE)
  if (impulse === 0) return
  addVector(body, SOLVER_BODY_CHANGE, moveX * impulse, moveY * impulse, moveZ * impulse)
  addVector(body, SOLVER_BODY_CHANGE + VECTOR_WORDS, turnX * impulse, turnY * impulse, turnZ * impulse)
}
