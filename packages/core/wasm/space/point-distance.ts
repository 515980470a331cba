// How far a point is outside a solid, in the solid's own space.

import { BOX, HULL, HULL_PLANES } from '../../src/kernel/space-layout'
import { clamp, most } from '../math'
import { Vector } from '../vector'
import { Part } from './parts'

const PLANE_BYTES = 32

/** Points out of the solid, where the point last measured is nearest to it. Its length is `outwardLength`. */
export const outward = changetype<Vector>(memory.data(24, 8))
export let outwardLength: f64 = 1

export function planeCount(hull: Part): i32 {
  return load<i32>(hull.data)
}

/** The normal of a hull's plane. Its fourth number is its distance from the origin. */
export function planeOf(hull: Part, index: i32): Vector {
  return changetype<Vector>(hull.data + HULL_PLANES + index * PLANE_BYTES)
}

function fromBox(point: Vector, half: Vector): f64 {
  outward.set(
    point.x - clamp(point.x, -half.x, half.x),
    point.y - clamp(point.y, -half.y, half.y),
    point.z - clamp(point.z, -half.z, half.z),
  )
  const distance = outward.length
  if (distance > 0) {
    outwardLength = distance
    return distance
  }
  const x = abs(point.x) - half.x
  const y = abs(point.y) - half.y
  const z = abs(point.z) - half.z
  if (z > most(x, y)) outward.z = point.z < 0 ? -1 : 1
  else if (x > y) outward.x = point.x < 0 ? -1 : 1
  else outward.y = point.y < 0 ? -1 : 1
  return most(most(x, y), z)
}

function fromCylinder(point: Vector, radius: f64, halfHeight: f64): f64 {
  const across = sqrt(point.x * point.x + point.z * point.z)
  const beyondSide = across - radius
  const beyondCap = abs(point.y) - halfHeight
  if (beyondSide > 0 && beyondCap > 0) {
    const share = radius === 0 ? 1.0 : beyondSide / across
    outward.set(point.x * share, copysign(beyondCap, point.y), point.z * share)
    outwardLength = outward.length
    return outwardLength
  }
  if (beyondCap >= beyondSide) {
    outward.set(0, point.y < 0 ? -1 : 1, 0)
    return beyondCap
  }
  outward.set(across > 0 ? point.x : 1, 0, point.z)
  if (across > 0) outwardLength = across
  return beyondSide
}

function fromHull(point: Vector, hull: Part): f64 {
  let highest = -Infinity
  for (let index = 0; index < planeCount(hull); index++) {
    const plane = planeOf(hull, index)
    const height = plane.dot(point) - plane.at(3)
    if (height <= highest) continue
    highest = height
    outward.copy(plane)
  }
  return highest
}

/** Negative inside. Outside a hull it is the greatest height above a face's plane, which may be less. */
export function distanceFrom(solid: Part, point: Vector): f64 {
  outwardLength = 1
  if (solid.kind === BOX) return fromBox(point, solid.size)
  if (solid.kind === HULL) return fromHull(point, solid)
  return fromCylinder(point, solid.size.x, solid.size.y) - solid.size.z
}
