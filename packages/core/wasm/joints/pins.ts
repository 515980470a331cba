// Nearly every joint pins two points together. The rows of such a block are mostly zeros and ones, which these skip.

import { Vector } from '../vector'
import { Block } from './records'

export function aimPin(block: Block, armA: Vector, armB: Vector): void {
  block.row(0).leverA.set(0, armA.z, -armA.y)
  block.row(1).leverA.set(-armA.z, 0, armA.x)
  block.row(2).leverA.set(armA.y, -armA.x, 0)
  block.row(0).leverB.set(0, -armB.z, armB.y)
  block.row(1).leverB.set(armB.z, 0, -armB.x)
  block.row(2).leverB.set(-armB.y, armB.x, 0)
}

/** Sets `unknowns` to what the three rates lack of their targets. */
export function findPinResiduals(block: Block): void {
  const p = block.row(0)
  const q = block.row(1)
  const a = block.a
  const b = block.b
  const ax = q.leverA.z
  const ay = -p.leverA.z
  const az = p.leverA.y
  const bx = -q.leverB.z
  const by = p.leverB.z
  const bz = -p.leverB.y
  const x = a.linear.x + a.angular.y * az - a.angular.z * ay - (b.linear.x + b.angular.y * bz - b.angular.z * by)
  const y = a.linear.y + a.angular.z * ax - a.angular.x * az - (b.linear.y + b.angular.z * bx - b.angular.x * bz)
  const z = a.linear.z + a.angular.x * ay - a.angular.y * ax - (b.linear.z + b.angular.x * by - b.angular.y * bx)
  block.unknowns.set(p.target - x, q.target - y, block.row(2).target - z)
}

export function pushPin(block: Block, x: f64, y: f64, z: f64): void {
  const p = block.row(0)
  const q = block.row(1)
  const a = block.a
  const b = block.b
  const ax = q.leverA.z
  const ay = -p.leverA.z
  const az = p.leverA.y
  const bx = -q.leverB.z
  const by = p.leverB.z
  const bz = -p.leverB.y
  a.linear.add(x * a.inverseMass.x, y * a.inverseMass.y, z * a.inverseMass.z)
  b.linear.add(-x * b.inverseMass.x, -y * b.inverseMass.y, -z * b.inverseMass.z)
  a.inverseInertia.addTo(a.angular, ay * z - az * y, az * x - ax * z, ax * y - ay * x)
  b.inverseInertia.addTo(b.angular, bz * y - by * z, bx * z - bz * x, by * x - bx * y)
}
