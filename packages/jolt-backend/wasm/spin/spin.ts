// Jolt turns a body at a constant angular velocity, which is right only if its three moments are equal. Its own gyroscopic
// term is off by degrees at ordinary spins. So after each step, this takes that turn back, and makes the one that keeps the
// angular momentum. The spin then follows from the momentum, and a last small turn restores the energy.

import {
  MOTION_ANGULAR,
  MOTION_FREE_AXES,
  MOTION_INVERSE_INERTIA,
  MOTION_MAX_ANGULAR_SPEED,
  RECORD_IS_JOINTED,
  RECORD_IS_ON_RIM,
} from '../../src/layout'
import { lengthOf, recordOf, storeFullVector, x, y, z } from '../heap'
import {
  inverseX,
  inverseY,
  inverseZ,
  loadOrientation,
  outX,
  outY,
  outZ,
  storeOrientation,
  toBody,
  toWorld,
  turnBy,
} from './orientation'

/** Moments within this share of each other are equal. */
const EQUAL_SHARE: f32 = 1e-5
/** Radians in a step. Below the first nothing is done, and below the second only the spin changes. */
const STILL_ANGLE: f32 = 1e-4
const SLOW_ANGLE: f32 = 0.01
/** Radians in a step, above which a wheel on the ground is kept from wobbling. */
const RIM_ANGLE: f32 = 1.5
const AXLE_COSINE: f64 = 0.999
/** Radians in a substep, for a body that is free and for one with a locked axis. */
const FREE_ANGLE: f64 = 0.25
const LOCKED_ANGLE: f64 = 0.05
const MAX_SUBSTEPS = 256
/** The energy is restored to this share, in at most this many turns of at most this many radians. */
const ENERGY_TOLERANCE: f64 = 1e-8
const MAX_CORRECTIONS = 8
const MAX_CORRECTION: f64 = 0.1

const ALL_FREE: u32 = 0b111

/** A bit for each world axis that the body may turn about. */
let freeAxes: u32 = 0
/** In world space. Its part along a locked axis is not kept, and not used. */
let momentumX: f64 = 0
let momentumY: f64 = 0
let momentumZ: f64 = 0
/** In the body's frame. */
let spinX: f64 = 0
let spinY: f64 = 0
let spinZ: f64 = 0

/** Twice the energy of the spin. */
function energyOfSpin(): f64 {
  return (spinX * spinX) / inverseX + (spinY * spinY) / inverseY + (spinZ * spinZ) / inverseZ
}

function speedOfSpin(): f64 {
  return sqrt(spinX * spinX + spinY * spinY + spinZ * spinZ)
}

/** Finds the spin that has the momentum at the present orientation. */
function findSpin(): void {
  toBody(momentumX, momentumY, momentumZ)
  spinX = outX * inverseX
  spinY = outY * inverseY
  spinZ = outZ * inverseZ
  if (freeAxes === ALL_FREE) return
  // The lock adds whatever momentum along its axis leaves no spin about that.
  toBody(f64((freeAxes & 1) === 0), f64((freeAxes & 2) === 0), f64((freeAxes & 4) === 0))
  const response = outX * outX * inverseX + outY * outY * inverseY + outZ * outZ * inverseZ
  const reaction = (spinX * outX + spinY * outY + spinZ * outZ) / response
  spinX -= reaction * outX * inverseX
  spinY -= reaction * outY * inverseY
  spinZ -= reaction * outZ * inverseZ
}

/** Turns about the body's own axes, each at the rate that its momentum has along it times a factor. */
function turnAboutAxes(factorX: f64, factorY: f64, factorZ: f64): void {
  toBody(momentumX, momentumY, momentumZ)
  turnBy(outX * factorX, outY * factorY, outZ * factorZ)
}

/**
 * The motion is that of a ball with the middle moment, and a turn about each of the other two axes for the difference.
 * Each of the three is exact alone. The last two take turns in substeps, unless two moments are equal and one is nothing.
 */
function turnFreely(seconds: f64): void {
  const most = max(inverseX, max(inverseY, inverseZ))
  const least = min(inverseX, min(inverseY, inverseZ))
  const middle = max(min(inverseX, inverseY), min(max(inverseX, inverseY), inverseZ))
  const isSymmetric = most === middle || least === middle
  const substeps = isSymmetric ? 1 : i32(min(ceil((speedOfSpin() * seconds) / FREE_ANGLE), f64(MAX_SUBSTEPS)))
  const interval = seconds / f64(substeps)
  const extraX = (inverseX - middle) * interval
  const extraY = (inverseY - middle) * interval
  const extraZ = (inverseZ - middle) * interval
  turnAboutAxes(middle * seconds, middle * seconds, middle * seconds)
  if (isSymmetric) {
    turnAboutAxes(extraX, extraY, extraZ)
    return
  }
  for (let substep = 0; substep <= substeps; substep++) {
    const share: f64 = substep === 0 || substep === substeps ? 0.5 : 1
    turnAboutAxes(max(extraX, 0) * share, max(extraY, 0) * share, max(extraZ, 0) * share)
    if (substep < substeps) turnAboutAxes(min(extraX, 0), min(extraY, 0), min(extraZ, 0))
  }
}

/** Turns by the spin that the body has halfway through each substep. */
function turnWithLock(seconds: f64): void {
  for (let left = seconds; left > 0; ) {
    findSpin()
    const interval = min(left, max(LOCKED_ANGLE / speedOfSpin(), seconds / f64(MAX_SUBSTEPS)))
    const halfX = spinX * interval * 0.5
    const halfY = spinY * interval * 0.5
    const halfZ = spinZ * interval * 0.5
    turnBy(halfX, halfY, halfZ)
    findSpin()
    turnBy(-halfX, -halfY, -halfZ)
    turnBy(spinX * interval, spinY * interval, spinZ * interval)
    left -= interval
  }
}

/** Turns the body the shortest way to where its momentum has this energy, and finds its spin there. */
function restoreEnergy(energy: f64): void {
  findSpin()
  for (let round = 0; round < MAX_CORRECTIONS; round++) {
    const missing = energy - energyOfSpin()
    if (abs(missing) <= energy * ENERGY_TOLERANCE) return
    const slopeX = 2 * spinY * spinZ * (1 / inverseZ - 1 / inverseY)
    const slopeY = 2 * spinZ * spinX * (1 / inverseX - 1 / inverseZ)
    const slopeZ = 2 * spinX * spinY * (1 / inverseY - 1 / inverseX)
    const slope = sqrt(slopeX * slopeX + slopeY * slopeY + slopeZ * slopeZ)
    if (slope === 0) return
    const share = max(-MAX_CORRECTION, min(missing / slope, MAX_CORRECTION)) / slope
    turnBy(slopeX * share, slopeY * share, slopeZ * share)
    findSpin()
  }
}

/** Euler's equations, by the spin halfway through the step. */
function precessSlowly(seconds: f64): void {
  const rateX = inverseX * (1 / inverseY - 1 / inverseZ) * seconds
  const rateY = inverseY * (1 / inverseZ - 1 / inverseX) * seconds
  const rateZ = inverseZ * (1 / inverseX - 1 / inverseY) * seconds
  const halfX = spinX + 0.5 * rateX * spinY * spinZ
  const halfY = spinY + 0.5 * rateY * spinZ * spinX
  const halfZ = spinZ + 0.5 * rateZ * spinX * spinY
  spinX += rateX * halfY * halfZ
  spinY += rateY * halfZ * halfX
  spinZ += rateZ * halfX * halfY
}

/**
 * A fast wheel wobbles by a whole turn or so in a step, and so ends up tilted against what its contacts were solved for,
 * which rocks it ever harder. The ground stops that wobble anyway. This turns its axle to its momentum, if it is near that.
 */
function stopWobble(): void {
  toBody(momentumX, momentumY, momentumZ)
  const size = sqrt(outX * outX + outY * outY + outZ * outZ)
  const axleX = abs(outX) > size * AXLE_COSINE ? copysign(f64(1) / size, outX) : 0
  const axleY = abs(outY) > size * AXLE_COSINE ? copysign(f64(1) / size, outY) : 0
  const axleZ = abs(outZ) > size * AXLE_COSINE ? copysign(f64(1) / size, outZ) : 0
  turnBy(axleY * outZ - axleZ * outY, axleZ * outX - axleX * outZ, axleX * outY - axleY * outX)
  findSpin()
}

function hasEqualMoments(inverse: usize): bool {
  return abs(x(inverse) - y(inverse)) + abs(x(inverse) - z(inverse)) <= x(inverse) * EQUAL_SHARE
}

/** After a step, for a dynamic body. */
export function advanceSpin(body: usize, motion: usize, step: f32): void {
  if (hasEqualMoments(motion + MOTION_INVERSE_INERTIA)) return
  const angular = motion + MOTION_ANGULAR
  const angle = lengthOf(angular) * step
  freeAxes = u32(load<u8>(motion, MOTION_FREE_AXES)) >> 3
  // About a single fixed axis, the moment never changes.
  if (!(angle > STILL_ANGLE) || popcnt(freeAxes) < 2) return
  const isJointed = load<bool>(recordOf(body), RECORD_IS_JOINTED)

  const seconds = f64(step)
  loadOrientation(body)
  toBody(x(angular), y(angular), z(angular))
  spinX = outX
  spinY = outY
  spinZ = outZ
  const energy = energyOfSpin()
  if (angle < SLOW_ANGLE && freeAxes === ALL_FREE) precessSlowly(seconds)
  else {
    turnBy(-spinX * seconds, -spinY * seconds, -spinZ * seconds)
    toWorld(spinX / inverseX, spinY / inverseY, spinZ / inverseZ)
    momentumX = outX
    momentumY = outY
    momentumZ = outZ
    if (freeAxes === ALL_FREE) turnFreely(seconds)
    else turnWithLock(seconds)
    restoreEnergy(energy)
    if (angle > RIM_ANGLE && !isJointed && load<bool>(recordOf(body), RECORD_IS_ON_RIM)) stopWobble()
    storeOrientation(body)
  }

  const allowed = f64(load<f32>(motion, MOTION_MAX_ANGULAR_SPEED)) / speedOfSpin()
  const share = min(min(sqrt(energy / energyOfSpin()), allowed), 1)
  toWorld(spinX * share, spinY * share, spinZ * share)
  storeFullVector(angular, freeAxes & 1 ? f32(outX) : 0, freeAxes & 2 ? f32(outY) : 0, freeAxes & 4 ? f32(outZ) : 0)
}
