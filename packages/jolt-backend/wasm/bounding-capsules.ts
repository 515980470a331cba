// The bounds of a turned body are loose, and in a heap most pairs whose bounds overlap are far from touching. A second
// look spares Jolt those: each body also lies within a capsule about its centre, which for most is a ball.

import { BODY_JOLT_ID, BODY_POSITION, BODY_ROTATION, RECORD_RADIUS, RECORD_SHAFT } from '../src/layout'
import { recordOf, x, y, z } from './heap'
import { CONTACT_RANGE } from './imports'
import { rotate, turnedX, turnedY, turnedZ } from './rotate'

/** Allows for rounding, which is greatest between long shafts that are nearly parallel. */
const SPARE_SHARE: f32 = 1.01

function turnShaft(body: usize): void {
  const shaft = recordOf(body) + RECORD_SHAFT
  rotate(body + BODY_ROTATION, 1, x(shaft), y(shaft), z(shaft))
}

/** 0 for a body that lies within a ball. */
function shaftBits(body: usize): u32 {
  const shaft = recordOf(body) + RECORD_SHAFT
  return load<u32>(shaft) | load<u32>(shaft, 4) | load<u32>(shaft, 8)
}

/** `part / whole`, kept between −1 and 1. */
function limitedShare(part: f64, whole: f64): f64 {
  return abs(part) < whole ? part / whole : copysign<f64>(1, part)
}

/** The square of the distance between two shafts. The vector is from the centre of the second body to that of the first. */
function squaredBetweenShafts(first: usize, second: usize, awayX: f64, awayY: f64, awayZ: f64): f64 {
  turnShaft(first)
  const firstX = f64(turnedX)
  const firstY = f64(turnedY)
  const firstZ = f64(turnedZ)
  turnShaft(second)
  const secondX = f64(turnedX)
  const secondY = f64(turnedY)
  const secondZ = f64(turnedZ)
  const firstSquared = firstX * firstX + firstY * firstY + firstZ * firstZ
  const secondSquared = secondX * secondX + secondY * secondY + secondZ * secondZ
  const alike = firstX * secondX + firstY * secondY + firstZ * secondZ
  const alongFirst = firstX * awayX + firstY * awayY + firstZ * awayZ
  const alongSecond = secondX * awayX + secondY * awayY + secondZ * awayZ
  const guess = limitedShare(
    alike * alongSecond - secondSquared * alongFirst,
    firstSquared * secondSquared - alike * alike,
  )
  const onSecond = limitedShare(alike * guess + alongSecond, secondSquared)
  const onFirst = limitedShare(alike * onSecond - alongFirst, firstSquared)
  const gapX = awayX + onFirst * firstX - onSecond * secondX
  const gapY = awayY + onFirst * firstY - onSecond * secondY
  const gapZ = awayZ + onFirst * firstZ - onSecond * secondZ
  return gapX * gapX + gapY * gapY + gapZ * gapZ
}

/** Whether the capsules of two bodies are within the range of a contact. Their order does not change the answer. */
export function capsulesMeet(body: usize, other: usize): bool {
  const radii = load<f32>(recordOf(body), RECORD_RADIUS) + load<f32>(recordOf(other), RECORD_RADIUS)
  const range = (radii + CONTACT_RANGE) * SPARE_SHARE
  const awayX = x(body + BODY_POSITION) - x(other + BODY_POSITION)
  const awayY = y(body + BODY_POSITION) - y(other + BODY_POSITION)
  const awayZ = z(body + BODY_POSITION) - z(other + BODY_POSITION)
  const ballsMeet = awayX * awayX + awayY * awayY + awayZ * awayZ <= range * range
  if ((shaftBits(body) | shaftBits(other)) === 0 || ballsMeet) return ballsMeet
  const squared =
    load<u32>(body, BODY_JOLT_ID) < load<u32>(other, BODY_JOLT_ID)
      ? squaredBetweenShafts(body, other, awayX, awayY, awayZ)
      : squaredBetweenShafts(other, body, -awayX, -awayY, -awayZ)
  return squared <= range * range
}
