// A capsule along Y about the origin against the triangle, by the nearest points of its axis.

import { CONTACT_RANGE } from '../imports'
import {
  APART,
  aX,
  aY,
  aZ,
  bX,
  bY,
  bZ,
  crossY,
  cX,
  cY,
  cZ,
  greater,
  heightOf,
  landsInside,
  lesser,
  normalX,
  normalY,
  normalZ,
  pointX,
  pointY,
  pointZ,
  setAxis,
  setPoint,
  TOUCHING,
  UNSURE,
} from './placed-triangle'

/** Metres. An axis that comes nearer than this to the plane gives no sure direction. */
const MIN_CLEARANCE: f64 = 1e-4

let leastSquared: f64 = 0
/** The point of the axis that is nearest so far. */
let nearestY: f64 = 0

function clamp(value: f64, low: f64, high: f64): f64 {
  return lesser(greater(value, low), high)
}

function tryEdge(fromX: f64, fromY: f64, fromZ: f64, toX: f64, toY: f64, toZ: f64, halfHeight: f64): void {
  const edgeX = toX - fromX
  const edgeY = toY - fromY
  const edgeZ = toZ - fromZ
  // Seen along the axis, it is the edge's nearest point to the origin. Past an end of the axis, it is that end's.
  const flatSquared = edgeX * edgeX + edgeZ * edgeZ
  const flatLead = -(fromX * edgeX + fromZ * edgeZ)
  const firstGuess = flatSquared > 0 ? clamp(flatLead / flatSquared, 0, 1) : 0.5
  const onAxis = clamp(fromY + firstGuess * edgeY, -halfHeight, halfHeight)
  const share = clamp((flatLead + (onAxis - fromY) * edgeY) / (flatSquared + edgeY * edgeY), 0, 1)
  const atX = fromX + share * edgeX
  const atY = fromY + share * edgeY
  const atZ = fromZ + share * edgeZ
  const squared = atX * atX + (atY - onAxis) * (atY - onAxis) + atZ * atZ
  if (squared >= leastSquared) return
  leastSquared = squared
  nearestY = onAxis
  setPoint(atX, atY, atZ)
}

export function testCapsule(radius: f64, halfHeight: f64): i32 {
  const reach = radius + f64(CONTACT_RANGE)
  const lowEnd = copysign(halfHeight, -crossY)
  const height = heightOf(0, lowEnd, 0)
  if (height > reach) return APART
  if (height < MIN_CLEARANCE) return UNSURE
  if (landsInside(0, lowEnd, 0)) {
    setAxis(-normalX, -normalY, -normalZ, height - radius)
    return TOUCHING
  }

  leastSquared = f64.MAX_VALUE
  tryEdge(aX, aY, aZ, bX, bY, bZ, halfHeight)
  tryEdge(bX, bY, bZ, cX, cY, cZ, halfHeight)
  tryEdge(cX, cY, cZ, aX, aY, aZ, halfHeight)
  if (leastSquared > reach * reach) return APART
  const distance = sqrt(leastSquared)
  setAxis(pointX / distance, (pointY - nearestY) / distance, pointZ / distance, distance - radius)
  return TOUCHING
}
