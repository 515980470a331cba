// A box about the origin against the triangle, by separating axes.

import { CONTACT_RANGE } from '../imports'
import {
  APART,
  aX,
  axisX,
  axisY,
  axisZ,
  aY,
  aZ,
  bX,
  bY,
  bZ,
  crossSize,
  crossX,
  crossY,
  crossZ,
  cX,
  cY,
  cZ,
  gap,
  greater,
  heightOf,
  insetOf,
  lesser,
  loadDouble,
  normalX,
  normalY,
  normalZ,
  setAxis,
  setFoot,
  setPoint,
  TOUCHING,
  UNSURE,
} from './placed-triangle'

/** Metres by which an axis must beat the one before. Of those that rounding alone tells apart, the face's then wins. */
const CLEARLY_WIDER: f64 = 1e-6
/** Metres by which the box is grown to find where an edge meets it. */
const SLACK: f64 = 1e-5
/** Metres. Jolt tells by the point whether a corner or an edge was hit, so one this near to a corner is put on it. */
const NEAR_CORNER: f64 = 1e-3
/** An edge is taken to lie along an axis of the box below this squared sine. */
const PARALLEL: f64 = 1e-10

let halfX: f64 = 0
let halfY: f64 = 0
let halfZ: f64 = 0
/** The part of an edge that lies within the box so far, as shares of the edge. */
let entry: f64 = 0
let exit: f64 = 0

/** Tries an axis both ways. The triangle spans `first` to `second` along it, and the box `reach` to either side. */
function tryAxis(wayX: f64, wayY: f64, wayZ: f64, first: f64, second: f64, reach: f64, sizeSquared: f64): void {
  const size = sqrt(sizeSquared)
  const middle = 0.5 * (first + second)
  const span = abs(middle) - 0.5 * abs(first - second) - reach
  if (span <= (gap + CLEARLY_WIDER) * size) return
  const factor = copysign(f64(1) / size, middle)
  setAxis(wayX * factor, wayY * factor, wayZ * factor, span / size)
}

function tryFace(wayX: f64, wayY: f64, wayZ: f64, first: f64, second: f64, third: f64, reach: f64): void {
  tryAxis(wayX, wayY, wayZ, lesser(lesser(first, second), third), greater(greater(first, second), third), reach, 1)
}

/** Tries the three axes that cross an edge with those of the box. `on` is a point of the edge, `off` the third corner. */
function tryEdge(
  edgeX: f64,
  edgeY: f64,
  edgeZ: f64,
  onX: f64,
  onY: f64,
  onZ: f64,
  offX: f64,
  offY: f64,
  offZ: f64,
): void {
  const squareX = edgeX * edgeX
  const squareY = edgeY * edgeY
  const squareZ = edgeZ * edgeZ
  const least = PARALLEL * (squareX + squareY + squareZ)
  if (squareY + squareZ > least) {
    const reach = halfY * abs(edgeZ) + halfZ * abs(edgeY)
    inline.always(
      tryAxis(0, -edgeZ, edgeY, onZ * edgeY - onY * edgeZ, offZ * edgeY - offY * edgeZ, reach, squareY + squareZ),
    )
  }
  if (squareZ + squareX > least) {
    const reach = halfZ * abs(edgeX) + halfX * abs(edgeZ)
    inline.always(
      tryAxis(edgeZ, 0, -edgeX, onX * edgeZ - onZ * edgeX, offX * edgeZ - offZ * edgeX, reach, squareZ + squareX),
    )
  }
  if (squareX + squareY > least) {
    const reach = halfX * abs(edgeY) + halfY * abs(edgeX)
    inline.always(
      tryAxis(-edgeY, edgeX, 0, onY * edgeX - onX * edgeY, offY * edgeX - offX * edgeY, reach, squareX + squareY),
    )
  }
}

function clip(start: f64, travel: f64, half: f64): void {
  if (travel === 0) {
    if (abs(start) > half) exit = -1
    return
  }
  const middle = -start / travel
  const spread = half / abs(travel)
  entry = greater(entry, middle - spread)
  exit = lesser(exit, middle + spread)
}

/** Whether an edge meets the box once the gap is closed. If so, the nearest point is put on it. */
function meetsEdge(fromX: f64, fromY: f64, fromZ: f64, toX: f64, toY: f64, toZ: f64): bool {
  entry = 0
  exit = 1
  clip(fromX - gap * axisX, toX - fromX, halfX + SLACK)
  clip(fromY - gap * axisY, toY - fromY, halfY + SLACK)
  clip(fromZ - gap * axisZ, toZ - fromZ, halfZ + SLACK)
  if (entry > exit) return false
  const isCornerInside = (entry === 0) !== (exit === 1)
  pointOnEdge(fromX, fromY, fromZ, toX, toY, toZ, isCornerInside ? f64(exit === 1) : 0.5 * (entry + exit))
  return true
}

function pointOnEdge(fromX: f64, fromY: f64, fromZ: f64, toX: f64, toY: f64, toZ: f64, share: f64): void {
  const edgeX = toX - fromX
  const edgeY = toY - fromY
  const edgeZ = toZ - fromZ
  const end = nearest(share)
  const awaySquared = (share - end) * (share - end) * (edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ)
  if (awaySquared > NEAR_CORNER * NEAR_CORNER)
    setPoint(fromX + share * edgeX, fromY + share * edgeY, fromZ + share * edgeZ)
  else if (end === 0) setPoint(fromX, fromY, fromZ)
  else setPoint(toX, toY, toZ)
}

/** How far a coordinate lies outside the box, with its sign. */
function excess(value: f64, half: f64): f64 {
  return copysign(greater(abs(value) - half, 0), value)
}

/** Makes an edge's nearest point to the box the result, if it is nearer than `gap`. */
function approachEdge(fromX: f64, fromY: f64, fromZ: f64, toX: f64, toY: f64, toZ: f64): void {
  const edgeX = toX - fromX
  const edgeY = toY - fromY
  const edgeZ = toZ - fromZ
  // The slope of the squared distance rises along the edge, and is straight between the box's six planes.
  let low: f64 = 0
  let high: f64 = 1
  let lowSlope: f64 = 0
  let highSlope: f64 = 0
  for (let stop = 0; stop < 8; stop++) {
    let at = f64(stop)
    const side: f64 = stop & 1 ? 1 : -1
    if (stop >= 6) at = (side * halfZ - fromZ) / edgeZ
    else if (stop >= 4) at = (side * halfY - fromY) / edgeY
    else if (stop >= 2) at = (side * halfX - fromX) / edgeX
    if (!(at >= low && at <= high)) continue
    const slope =
      excess(fromX + at * edgeX, halfX) * edgeX +
      excess(fromY + at * edgeY, halfY) * edgeY +
      excess(fromZ + at * edgeZ, halfZ) * edgeZ
    if (slope < 0) {
      low = at
      lowSlope = slope
    } else {
      high = at
      highSlope = slope
    }
  }
  const share = high > low ? low + ((high - low) * lowSlope) / (lowSlope - highSlope) : low
  const awayX = excess(fromX + share * edgeX, halfX)
  const awayY = excess(fromY + share * edgeY, halfY)
  const awayZ = excess(fromZ + share * edgeZ, halfZ)
  const distance = sqrt(awayX * awayX + awayY * awayY + awayZ * awayZ)
  if (distance >= gap) return
  setAxis(awayX / distance, awayY / distance, awayZ / distance, distance)
  pointOnEdge(fromX, fromY, fromZ, toX, toY, toZ, share)
}

/** For two that are apart, and nearest at a corner of one and a corner or an edge of the other. */
function measureDistance(): i32 {
  setAxis(0, 0, 0, f64.MAX_VALUE)
  approachEdge(aX, aY, aZ, bX, bY, bZ)
  approachEdge(bX, bY, bZ, cX, cY, cZ)
  approachEdge(cX, cY, cZ, aX, aY, aZ)
  if (gap > f64(CONTACT_RANGE)) return APART
  return gap > 0 ? TOUCHING : UNSURE
}

function squaredOf(wayX: f64, wayY: f64, wayZ: f64): f64 {
  return wayX * wayX + wayY * wayY + wayZ * wayZ
}

/**
 * Whether the lowest corner is so far inside the triangle that no axis can beat its normal. After any move shorter than
 * the corner's depth, the line from there to the box's centre then still passes through the triangle.
 */
function isWellInside(inset: f64, height: f64): bool {
  const depth = greater(-height, 0)
  const reach = halfX * abs(normalX) + halfY * abs(normalY) + halfZ * abs(normalZ)
  const margin = depth * (reach + 2 * sqrt(squaredOf(halfX, halfY, halfZ))) * crossSize
  const first = squaredOf(bX - aX, bY - aY, bZ - aZ)
  const longest = greater(greater(first, squaredOf(cX - bX, cY - bY, cZ - bZ)), squaredOf(aX - cX, aY - cY, aZ - cZ))
  return 2 * depth < reach && inset * reach >= margin * sqrt(longest)
}

/** The widest gap along any axis is the distance only if the two touch once it is closed. */
export function testBox(halfExtents: usize): i32 {
  const range = f64(CONTACT_RANGE)
  halfX = loadDouble(halfExtents)
  halfY = loadDouble(halfExtents + 4)
  halfZ = loadDouble(halfExtents + 8)
  const cornerX = copysign(halfX, -crossX)
  const cornerY = copysign(halfY, -crossY)
  const cornerZ = copysign(halfZ, -crossZ)
  const height = heightOf(cornerX, cornerY, cornerZ)
  if (height > range) return APART
  setAxis(-normalX, -normalY, -normalZ, height)
  const inset = inline.always(insetOf(cornerX, cornerY, cornerZ))
  if (inset >= 0 && isWellInside(inset, height)) {
    setFoot(cornerX, cornerY, cornerZ)
    return TOUCHING
  }

  tryFace(1, 0, 0, aX, bX, cX, halfX)
  tryFace(0, 1, 0, aY, bY, cY, halfY)
  tryFace(0, 0, 1, aZ, bZ, cZ, halfZ)
  if (gap > range) return APART
  tryEdge(bX - aX, bY - aY, bZ - aZ, aX, aY, aZ, cX, cY, cZ)
  tryEdge(cX - bX, cY - bY, cZ - bZ, bX, bY, bZ, aX, aY, aZ)
  tryEdge(aX - cX, aY - cY, aZ - cZ, cX, cY, cZ, bX, bY, bZ)
  if (gap > range) return APART

  if (gap === height && inset >= 0) {
    setFoot(cornerX, cornerY, cornerZ)
    return TOUCHING
  }
  if (meetsEdge(aX, aY, aZ, bX, bY, bZ) || meetsEdge(bX, bY, bZ, cX, cY, cZ)) return TOUCHING
  return meetsEdge(cX, cY, cZ, aX, aY, aZ) ? TOUCHING : measureDistance()
}
