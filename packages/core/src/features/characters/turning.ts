import { getGravityAt, math, type Surroundings, type Vec3 } from '../../api/index.js'
import type { CharacterFields } from './character.js'
import { readUp, writeUp } from './fields.js'
import { normalizePart } from './level.js'
import { pushers } from './pushers.js'
import { CRUSH_DEPTH, giveWay, measureOverlap } from './riding.js'
import { type CharacterState, type MoveContext, Y_AXIS } from './state.js'

const { addScaled, cross, dot, integrateQuat, length, normalize, quat, readVector, rotate, scale, vec3 } = math

/** Radians. A smaller difference is the rounding of the live fields, or of a `Transform`. */
const SAME_WAY = 1e-6
/** In a turn that meets something, its ends move by at most this share of its radius at a time. */
const SAFE_SHARE = 0.5

const Z_AXIS = vec3(0, 0, 1)
const NO_TURN = quat()
const gravity = vec3()
const wanted = vec3()
const axis = vec3()
const ownY = vec3()
const between = vec3()
const partTurn = quat()
const old = { up: vec3(), position: vec3(), footing: vec3() }

/** Sets `axis` to that of the shortest turn, and returns its angle. A half turn is about its own Z, so it faces as before. */
function findTurn(character: CharacterState, from: Vec3, to: Vec3): number {
  const cosine = dot(from, to)
  const sine = normalizePart(cross(axis, from, to))
  if (sine === 0 && cosine > 0) return 0
  if (sine === 0) {
    rotate(axis, character.pose.rotation, Z_AXIS)
    normalize(addScaled(axis, axis, from, -dot(axis, from)))
  }
  return math.atan2(sine, cosine)
}

/** Turns its capsule about its middle, which is `height` above its feet. */
function pivot(around: Surroundings, character: CharacterState, up: Vec3, height: number): void {
  const { position } = character
  character.lock(math.subtract(between, character.up, up))
  addScaled(position, position, between, height)
  character.setUp(up)
  character.look(around)
  around.setTime(0)
}

function undoTurn(character: CharacterState): void {
  character.setUp(old.up)
  readVector(character.position, old.position)
  readVector(character.footing, old.footing)
}

/** Turns it to `wanted` by `angle` about `axis`, moving it out of what it meets. Returns false if there is no room. */
function turnCapsule(around: Surroundings, character: CharacterState, angle: number, middle: number): boolean {
  readVector(old.up, character.up)
  readVector(old.position, character.position)
  readVector(old.footing, character.footing)
  pivot(around, character, wanted, middle)
  if (measureOverlap(around, character) > CRUSH_DEPTH) {
    undoTurn(character)
    pushers.clear()
    const parts = Math.ceil((angle * middle) / (around.moverRadius * SAFE_SHARE))
    for (let part = 1; part <= parts; part++) {
      rotate(ownY, integrateQuat(partTurn, NO_TURN, axis, (angle * part) / parts), old.up)
      pivot(around, character, part === parts ? wanted : ownY, middle)
      giveWay(around, character)
      if (measureOverlap(around, character) <= CRUSH_DEPTH) continue
      undoTurn(character)
      return false
    }
  }
  character.isClear = false
  if (character.isGrounded && !character.isWalkable(character.ground.normal)) character.leaveGround(0)
  if (!character.isWalkable(character.faceNormal)) readVector(character.faceNormal, wanted)
  return true
}

/** Turns a character to the `up` that the game or gravity asks for, and sets its `freeFall`. `around` answers for it. */
export function turnUpright(
  { physics, around }: MoveContext,
  fields: CharacterFields,
  character: CharacterState,
): void {
  const { entity, values, up, pose } = character
  // At its middle, which a turn does not move. One that has just been put here turns about its feet.
  const middle = character.heightIn(around) / 2
  const height = character.wasTeleported && values.followsGravity ? 0 : middle
  getGravityAt(physics, addScaled(between, pose.position, up, height), gravity, entity)
  readUp(physics, fields, character, wanted)
  const isUpright = !values.followsGravity && wanted[0] === 0 && wanted[1] > 0 && wanted[2] === 0
  if (values.followsGravity && dot(character.lock(gravity), gravity) > 0) {
    normalize(scale(wanted, gravity, values.gravityScale < 0 ? 1 : -1))
    writeUp(fields, character.slot, wanted)
  }
  normalize(wanted)
  // It stands within the plane that it is kept in. If that lies across its `up`, it floats there.
  const canFall = normalizePart(character.lock(readVector(between, wanted))) > 0
  if (canFall && character.isLocked) readVector(wanted, between)

  const angle = isUpright && up[1] === 1 ? 0 : findTurn(character, up, wanted)
  let hasTurned = angle > SAME_WAY
  if (hasTurned && character.wasTeleported) character.setUp(wanted)
  else if (hasTurned) hasTurned = turnCapsule(around, character, angle, middle)
  if (angle > SAME_WAY) character.look(around)
  if (hasTurned || up[1] !== 1) {
    const tilt = findTurn(character, rotate(ownY, pose.rotation, Y_AXIS), up)
    if (tilt > SAME_WAY) integrateQuat(pose.rotation, pose.rotation, axis, tilt)
  }
  if (!canFall && character.isGrounded) character.leaveGround(0)
  const pull = isUpright || values.followsGravity ? dot(gravity, up) : -length(gravity)
  character.freeFall = canFall ? pull * values.gravityScale : 0
}
