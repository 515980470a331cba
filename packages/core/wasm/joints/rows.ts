// What a row measures, and what its impulse does.

import { FRICTION, LOCK, MOTOR, SPRING } from '../../src/kernel/row-kinds'
import { clamp, most } from '../math'
import { Vector } from '../vector'
import { aimPin, pushPin } from './pins'
import { Block, Body, Coordinates, FIRST_ROTATION, Joint, Row } from './records'

/** Such a row acts about an axis of frame B and not on an angle, since angles fail near a swing of half a turn. */
function usesBasis(joint: Joint, row: Row): bool {
  if (row.kind === FRICTION) return true
  if (!joint.tumbles) return false
  const axis = joint.axis(row.coordinate)
  return (row.kind === SPRING && axis.springStiffness === 0) || (row.kind === MOTOR && isNaN(axis.position))
}

/**
 * Aims the rows of a joint that has just been measured. With `atOnePoint`, both bodies are pushed where frame A is, so
 * that joints which repeat each other do so exactly, whatever their gaps.
 */
export function aimRows(joint: Joint, coordinates: Coordinates, atOnePoint: bool): void {
  const armA = joint.armA
  const armB = joint.armB
  armA.copy(coordinates.armA)
  armB.copy(coordinates.armB)
  // The axes of a sliding joint turn with B, so there B is always pushed where frame A is.
  if (joint.isPinned ? atOnePoint : !joint.isRadial) armB.addScaled(coordinates.gap, 1)
  let index = 0
  if (joint.isPinned) aimPin(joint.block(index++), armA, armB)
  for (; index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      let rate = coordinates.rate(row.coordinate)
      if (block.isAngular) {
        if (row.kind !== LOCK && usesBasis(joint, row)) rate = coordinates.basis.axis(row.coordinate - FIRST_ROTATION)
        row.leverA.copy(rate)
        row.leverB.setScaled(rate, -1)
      } else {
        row.direction.copy(rate)
        row.leverA.setCross(armA, rate)
        row.leverB.setCross(rate, armB)
      }
    }
  }
}

export function rateOf(block: Block, row: Row): f64 {
  const turning = row.leverA.dot(block.a.angular) + row.leverB.dot(block.b.angular)
  if (block.isAngular) return turning
  const a = block.a.linear
  const b = block.b.linear
  return turning + row.direction.times(a.x - b.x, a.y - b.y, a.z - b.z)
}

/** Adds an impulse to each row of a block, and gives it to the bodies. */
export function push(block: Block, first: f64, second: f64, third: f64): void {
  const p = block.row(0)
  const q = block.row(1)
  const r = block.row(2)
  const a = block.a
  const b = block.b
  p.impulse += first
  q.impulse += second
  r.impulse += third
  if (block.isPin) {
    pushPin(block, first, second, third)
    return
  }
  const aboutX = p.leverA.x * first + q.leverA.x * second + r.leverA.x * third
  const aboutY = p.leverA.y * first + q.leverA.y * second + r.leverA.y * third
  const aboutZ = p.leverA.z * first + q.leverA.z * second + r.leverA.z * third
  a.inverseInertia.addTo(a.angular, aboutX, aboutY, aboutZ)
  if (block.isAngular) {
    b.inverseInertia.addTo(b.angular, -aboutX, -aboutY, -aboutZ)
    return
  }
  b.inverseInertia.addTo(
    b.angular,
    p.leverB.x * first + q.leverB.x * second + r.leverB.x * third,
    p.leverB.y * first + q.leverB.y * second + r.leverB.y * third,
    p.leverB.z * first + q.leverB.z * second + r.leverB.z * third,
  )
  const x = p.direction.x * first + q.direction.x * second + r.direction.x * third
  const y = p.direction.y * first + q.direction.y * second + r.direction.y * third
  const z = p.direction.z * first + q.direction.z * second + r.direction.z * third
  a.linear.add(x * a.inverseMass.x, y * a.inverseMass.y, z * a.inverseMass.z)
  b.linear.add(-x * b.inverseMass.x, -y * b.inverseMass.y, -z * b.inverseMass.z)
}

export function pushRow(block: Block, index: i32, impulse: f64): void {
  push(block, index === 0 ? impulse : 0, index === 1 ? impulse : 0, index === 2 ? impulse : 0)
}

/** Makes a row an unknown that holds the low or the high end of its range. */
export function activate(row: Row, isLow: bool): void {
  const isEquation = row.low === row.high
  row.isActive = true
  row.target = isLow ? row.low : row.high
  row.minImpulse = isEquation || !isLow ? -row.bound : 0
  row.maxImpulse = isEquation || isLow ? row.bound : 0
}

/** Starts a row from its last impulse, which it has yet to give to the bodies. */
export function resume(row: Row, ratio: f64): void {
  const last = row.lastImpulse * ratio
  row.impulse = clamp(last, -row.bound, row.bound)
  row.isActive = false
  if (row.low === row.high) {
    // One that was at its bound stays there, though the bound may have changed.
    if (row.bound > 0 && (row.wasActive || last === 0 || !isFinite(row.bound))) activate(row, true)
    else row.impulse = last === 0 ? 0 : copysign(row.bound, last)
  } else if (last !== 0 && isFinite(last > 0 ? row.low : row.high)) activate(row, last > 0)
  else row.impulse = 0
}

function turning(body: Body, first: Vector, second: Vector): f64 {
  const tensor = body.inverseInertia
  return first.times(tensor.axis(0).dot(second), tensor.axis(1).dot(second), tensor.axis(2).dot(second))
}

/** The change in the rate of one row of a joint that a unit impulse on another makes. */
export function coupling(joint: Joint, first: Row, second: Row): f64 {
  const a = joint.a.inverseMass
  const b = joint.b.inverseMass
  const along = second.direction
  return (
    first.direction.times(along.x * (a.x + b.x), along.y * (a.y + b.y), along.z * (a.z + b.z)) +
    turning(joint.a, first.leverA, second.leverA) +
    turning(joint.b, first.leverB, second.leverB)
  )
}

/** A row cannot move anything if the locks leave it less than this share of its mobility. */
const LEAST_FREEDOM: f64 = 1e-10
const TABLE_ROW: usize = 48

/**
 * The change in a row's rate that a unit impulse on it makes, while the joint's first `count` locks hold. It is the
 * next line of a Cholesky factor, which is kept in `table`. A line ends with the inverse of its diagonal.
 */
function addLine(table: usize, joint: Joint, row: Row, count: usize): f64 {
  const line = table + count * TABLE_ROW
  const whole = coupling(joint, row, row)
  let left = whole
  let column: usize = 0
  for (let index = 0; column < count; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount && column < count; i++) {
      if (block.row(i).kind !== LOCK) continue
      const earlier = table + column * TABLE_ROW
      let entry = coupling(joint, row, block.row(i))
      for (let k: usize = 0; k < column; k++) entry -= load<f64>(line + k * 8) * load<f64>(earlier + k * 8)
      entry *= load<f64>(earlier + column * 8)
      store<f64>(line + column++ * 8, entry)
      left -= entry * entry
    }
  }
  const canMove = left > whole * LEAST_FREEDOM
  store<f64>(line + count * 8, canMove ? 1 / sqrt(left) : 0)
  return most(left, 0)
}

/** Prepares `mobilityOf` for a joint with at most five locks, and returns their number. */
export function factorLocks(table: usize, joint: Joint): usize {
  let count: usize = 0
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++)
      if (block.row(i).kind === LOCK) addLine(table, joint, block.row(i), count++)
  }
  return count
}

/** How fast a unit impulse moves a row, if the joint's two bodies are held by nothing but its locks. */
export function mobilityOf(table: usize, joint: Joint, row: Row, lockCount: usize): f64 {
  return addLine(table, joint, row, lockCount)
}
