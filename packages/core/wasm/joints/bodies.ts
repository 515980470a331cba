// Copies poses and velocities between the engine's floats and the solver's doubles.

import { cosine, HALF_TURN, least, sinc } from '../math'
import { Quaternion, Vector } from '../vector'
import { Floats } from './floats/vectors'
import { BODY_BYTES, Body, Group } from './records'

/** From a linear velocity to the angular one, in the engine. */
const ANGULAR_OFFSET: usize = 16

function readVector(out: Vector, at: usize): void {
  out.set(load<f32>(at), load<f32>(at, 4), load<f32>(at, 8))
}

function addVector(out: Vector, at: usize): void {
  out.add(load<f32>(at), load<f32>(at, 4), load<f32>(at, 8))
}

function writeVector(at: usize, x: f64, y: f64, z: f64, repeatsZ: bool): void {
  store<f32>(at, f32(x))
  store<f32>(at, f32(y), 4)
  store<f32>(at, f32(z), 8)
  if (repeatsZ) store<f32>(at, f32(z), 12)
}

/** For an engine whose solver holds only changes of velocity, which start from the sum of two other velocities. */
export function locateVelocity(body: Body, changeAt: usize, firstAt: usize, secondAt: usize): void {
  body.velocityAt = changeAt
  readVector(body.baseLinear, firstAt)
  readVector(body.baseAngular, firstAt + ANGULAR_OFFSET)
  if (secondAt === 0) return
  addVector(body.baseLinear, secondAt)
  addVector(body.baseAngular, secondAt + ANGULAR_OFFSET)
}

export function readPose(body: Body): void {
  if (body.positionAt === 0) return
  const at = body.rotationAt
  readVector(body.position, body.positionAt)
  body.rotation.set(load<f32>(at), load<f32>(at, 4), load<f32>(at, 8), load<f32>(at, 12))
  body.rotation.normalize()
  body.axes.setRotation(body.rotation)
}

export function readSpin(body: Body): void {
  readVector(body.lastAngular, body.spinAt)
}

/** The spin turns with the body. Left as it was, that of a thin link about its length would set the link tumbling. */
function turnSpin(body: Body, turn: Quaternion, repeatsZ: bool): void {
  const at = body.rotationAt
  const spin = body.lastAngular
  turn.set(-load<f32>(at), -load<f32>(at, 4), -load<f32>(at, 8), load<f32>(at, 12))
  turn.setProduct(body.rotation.x, body.rotation.y, body.rotation.z, body.rotation.w, turn)
  turn.rotate(spin)
  writeVector(body.spinAt, spin.x, spin.y, spin.z, repeatsZ)
}

export function writePose(group: Group, body: Body): void {
  const position = body.position
  const rotation = body.rotation
  if (body.spinAt !== 0) turnSpin(body, group.coordinates.relative, group.repeatsZ)
  writeVector(body.positionAt, position.x, position.y, position.z, group.repeatsZ)
  writeVector(body.rotationAt, rotation.x, rotation.y, rotation.z, false)
  store<f32>(body.rotationAt, f32(rotation.w), 12)
}

/** Moves a body by its `linear` and `angular` times `factor`. Its `axes` are left as they were. */
export function move(body: Body, factor: f64): void {
  const spin = body.angular
  body.position.addScaled(body.linear, factor)
  const squared = least((spin.dot(spin) * factor * factor) / 4, (HALF_TURN * HALF_TURN) / 4)
  const sine = (sinc(squared) * factor) / 2
  body.rotation.setProduct(spin.x * sine, spin.y * sine, spin.z * sine, cosine(squared), body.rotation)
  body.rotation.normalize()
}

/** The two halves of the engine's velocity at an address. */
export function velocityOf(at: usize): Floats {
  return changetype<Floats>(at)
}

export function spinOf(at: usize): Floats {
  return changetype<Floats>(at + ANGULAR_OFFSET)
}

/** Sets a body's velocity from what the engine holds or held. */
export function takeVelocity(body: Body, linear: Floats, angular: Floats): void {
  const base = body.baseLinear
  const spin = body.baseAngular
  body.linear.set(base.x + linear.x, base.y + linear.y, base.z + linear.z)
  body.angular.set(spin.x + angular.x, spin.y + angular.y, spin.z + angular.z)
}

export function readVelocity(body: Body): void {
  if (body.velocityAt !== 0) takeVelocity(body, velocityOf(body.velocityAt), spinOf(body.velocityAt))
}

export function writeVelocity(body: Body, repeatsZ: bool): void {
  const linear = body.linear
  const angular = body.angular
  const base = body.baseLinear
  const spin = body.baseAngular
  body.writtenLinear.round(linear.x - base.x, linear.y - base.y, linear.z - base.z)
  body.writtenAngular.round(angular.x - spin.x, angular.y - spin.y, angular.z - spin.z)
  body.writtenLinear.write(velocityOf(body.velocityAt), repeatsZ)
  body.writtenAngular.write(spinOf(body.velocityAt), repeatsZ)
}

/** Whether the engine has changed any velocity since `writeVelocity`. */
export function isDisturbed(group: Group): bool {
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (!body.isDynamic) continue
    if (!body.writtenLinear.equals(velocityOf(body.velocityAt))) return true
    if (!body.writtenAngular.equals(spinOf(body.velocityAt))) return true
  }
  return false
}

/** Sets `inverseInertia` from the moments, `extra` and the axes. */
export function findInverseInertia(body: Body): void {
  const first = body.axes.axis(0)
  const second = body.axes.axis(1)
  const third = body.axes.axis(2)
  const turns = body.turns
  const a = 1 / (body.moments.x + body.extra.x)
  const b = 1 / (body.moments.y + body.extra.y)
  const c = 1 / (body.moments.z + body.extra.z)
  const xx = (a * first.x * first.x + b * second.x * second.x + c * third.x * third.x) * turns.x
  const yy = (a * first.y * first.y + b * second.y * second.y + c * third.y * third.y) * turns.y
  const zz = (a * first.z * first.z + b * second.z * second.z + c * third.z * third.z) * turns.z
  const xy = (a * first.x * first.y + b * second.x * second.y + c * third.x * third.y) * turns.x * turns.y
  const xz = (a * first.x * first.z + b * second.x * second.z + c * third.x * third.z) * turns.x * turns.z
  const yz = (a * first.y * first.z + b * second.y * second.z + c * third.y * third.z) * turns.y * turns.z
  body.inverseInertia.axis(0).set(xx, xy, xz)
  body.inverseInertia.axis(1).set(xy, yy, yz)
  body.inverseInertia.axis(2).set(xz, yz, zz)
}
