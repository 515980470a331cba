import { addForce, getEffectiveMass, math, type Tether, type Vec3 } from '../../api/index.js'
import { MAX_LOAD } from './dynamics.js'
import { flatten, normalizePart, riseOf } from './level.js'
import { type CharacterState, type MoveContext, ZERO } from './state.js'

// A rope keeps a character within its length of the other end, as if that end did not yield, and then pulls on that end
// as hard as this took. In the air the steps are those of the RATTLE integrator, so a swing keeps its energy.

const { add, addScaled, dot, length, normalize, readVector, scale, subtract, vec3 } = math

/** Several ropes take this many turns. */
const PASSES = 16
/** Metres. A rope that is this near to its limit is taut. */
const TAUT = 1e-3
/** m/s. A rope that is too short draws it in at this speed, which it does not keep. */
const REEL_SPEED = 20
/** It is dragged along the ground by at most this many times what the rope is too short. A steeper rope lifts it. */
const MAX_LEVERAGE = 4
/** Metres by which a rope must be too short to lift it off the ground. */
const MIN_LIFT = 0.005
/** Metres by which a body may stretch the rope of a character that is stuck. Of the rest, a share is undone in a tick. */
const SLOP = 0.03
const PARTING_SHARE = 0.3
const MAX_PARTING_SPEED = 1

/** What one tether does in this move. */
class Pull {
  /** Unit length, from the other end toward the character. */
  readonly outward = vec3()
  /** The kilograms that the other end has along it, and those that the two have together. */
  endMass = math.ANY_DOUBLE
  mass = math.ANY_DOUBLE
  /** The lengths that the move must end between. */
  min = math.ANY_DOUBLE
  max = math.ANY_DOUBLE
  /** The m/s that it has added along `outward`: to the move, and then to the velocity at its end. */
  early = math.ANY_DOUBLE
  late = math.ANY_DOUBLE
  /** Newtons, besides those. */
  force = math.ANY_DOUBLE
}

const pulls: Pull[] = []
const offset = vec3()
const way = vec3()

const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max)

/** Sets `offset` to the way from an `anchor` to the character's end after `move`, and returns its length. */
function measure({ position }: CharacterState, tether: Tether, anchor: Vec3, move: Vec3): number {
  return length(add(offset, subtract(offset, add(offset, position, tether.arm), anchor), move))
}

/** How far `offset` must go along a unit `direction` to have a `size`, or to come nearest to that. */
function findShift(direction: Vec3, size: number): number {
  const along = dot(offset, direction)
  const root = Math.sqrt(Math.max(along * along - dot(offset, offset) + size * size, 0))
  return (along < 0 ? -root : root) - along
}

/** Starts the pulls of this move. Returns the number of passes that they need. */
function beginPulls({ physics, around }: MoveContext, character: CharacterState): number {
  const { items, count } = around.tethers
  for (let i = 0; i < count; i++) {
    pulls[i] ??= new Pull()
    const tether = items[i]
    const pull = pulls[i]
    const size = measure(character, tether, tether.start, ZERO)
    const outward = size > 0 ? scale(pull.outward, offset, 1 / size) : readVector(pull.outward, character.down)
    pull.endMass = tether.body
      ? getEffectiveMass(physics, tether.body, tether.start, outward)
      : Number.POSITIVE_INFINITY
    pull.mass = 1 / (1 / Math.min(character.values.mass, pull.endMass * MAX_LOAD) + 1 / pull.endMass)
    pull.min = Math.min(tether.min, size)
    pull.max = Math.max(tether.max, size)
    pull.early = 0
    pull.late = 0
    pull.force = 0
    character.lockNormal(outward)
  }
  return count > 1 ? PASSES : 1
}

/** Starts or ends a swing, in which all its velocity is `airVelocity`. Runs before it takes on its `move`. */
export function updateSwing({ around, dt }: MoveContext, character: CharacterState): void {
  const { items, count } = around.tethers
  const { airVelocity, ownVelocity, externalVelocity, up, gravity } = character
  const canSwing = count > 0 && !character.isGrounded && !character.isSwimming && gravity !== 0
  if (character.isSwinging && !canSwing) {
    // What it has of its `move` is its own again, so that letting go adds no speed.
    const wanted = dot(flatten(way, character.move, up), way)
    scale(ownVelocity, way, wanted > 0 ? clamp(dot(airVelocity, way) / wanted, 0, 1) : 0)
    subtract(airVelocity, airVelocity, ownVelocity)
  }
  character.isSwinging &&= canSwing
  if (!canSwing) return
  add(way, add(way, airVelocity, ownVelocity), externalVelocity)
  scale(way, addScaled(way, way, up, gravity * dt), dt)
  for (let i = 0; i < count; i++) {
    const size = measure(character, items[i], items[i].end, way)
    character.isSwinging ||= size > items[i].max || size < items[i].min
  }
  if (!character.isSwinging) return
  add(airVelocity, add(airVelocity, airVelocity, ownVelocity), externalVelocity)
  readVector(ownVelocity, ZERO)
  readVector(externalVelocity, ZERO)
  const speed = normalize(character.lock(flatten(way, character.move, up)))
  addScaled(
    airVelocity,
    airVelocity,
    way,
    clamp(speed - dot(airVelocity, way), 0, character.values.swingAcceleration * dt),
  )
}

/** Whether a rope that is too short to let it stand pulls it too steeply to drag it along the ground. */
export function isLiftedByRope({ around }: MoveContext, character: CharacterState): boolean {
  const { items, count } = around.tethers
  for (let i = 0; i < count; i++) {
    const size = measure(character, items[i], items[i].end, ZERO)
    const error = clamp(size, items[i].min, items[i].max) - size
    if (Math.abs(error) < MIN_LIFT || error * dot(offset, character.ground.normal) <= 0) continue
    if (length(character.lock(flatten(way, offset, character.ground.normal))) * MAX_LEVERAGE < size) return true
  }
  return false
}

/** Changes a level `move` on the ground so that it ends within the ropes. */
export function tetherWalk(context: MoveContext, character: CharacterState, move: Vec3): void {
  const { dt } = context
  const { items, count } = context.around.tethers
  const { ground, up, ownVelocity, externalVelocity, values } = character
  const travel = length(addScaled(move, move, up, riseOf(ground.normal, move, up)))
  for (let pass = beginPulls(context, character); pass > 0; pass--) {
    for (let i = 0; i < count; i++) {
      const tether = items[i]
      const pull = pulls[i]
      const before = measure(character, tether, tether.end, ZERO)
      const reel = (REEL_SPEED + length(tether.velocity)) * dt
      const drag = clamp(clamp(before, tether.min, tether.max) - before, -reel, reel)
      pull.max = Math.max(tether.max, before + drag)
      const size = measure(character, tether, tether.end, move)
      const wanted = clamp(size, Math.min(tether.min, before + drag), pull.max)
      if (wanted === size || normalizePart(character.lock(flatten(way, offset, ground.normal))) === 0) continue
      const most = travel + Math.abs(drag) * MAX_LEVERAGE
      const shift = clamp(findShift(way, wanted), -most, most)
      addScaled(move, move, way, shift)
      // From here on `way` is the one that the rope bars.
      const sign = -Math.sign(shift)
      scale(way, way, sign)
      const lost = clamp(
        dot(externalVelocity, way) - dot(tether.velocity, way),
        0,
        Math.max(dot(externalVelocity, way), 0),
      )
      addScaled(externalVelocity, externalVelocity, way, -lost)
      pull.early -= sign * lost
      const held = Math.min(dot(ownVelocity, way), Math.abs(shift) / dt)
      if (held > 0) pull.force = sign * Math.min((held * pull.endMass) / dt, values.pushForce)
    }
  }
  flatten(move, move, up)
}

/** The most m/s that a tether can give it in a tick without breaking. */
function strengthOf(tether: Tether, pull: Pull, dt: number): number {
  return (tether.breakForce * dt) / pull.mass
}

/** Changes a `move` through the air so that it ends within the ropes, and its velocity with that. */
export function tetherFlight(context: MoveContext, character: CharacterState, move: Vec3): void {
  const { dt } = context
  const { items, count } = context.around.tethers
  const { airVelocity } = character
  const passes = beginPulls(context, character)
  for (let i = 0; i < count; i++) {
    // The last tick slowed it as if the other end stood firm. That was too much by what that end has gained.
    const owed = (items[i].tension * dt) / pulls[i].endMass
    addScaled(airVelocity, airVelocity, pulls[i].outward, owed)
    addScaled(move, move, pulls[i].outward, owed * dt)
  }
  for (let pass = 0; pass < passes; pass++) {
    for (let i = 0; i < count; i++) {
      const pull = pulls[i]
      const { outward } = pull
      const size = measure(character, items[i], items[i].end, addScaled(move, move, outward, -pull.early * dt))
      const wanted = clamp(size, pull.min, pull.max)
      const strength = strengthOf(items[i], pull, dt)
      pull.early = wanted === size ? 0 : clamp(findShift(outward, wanted) / dt, -strength, strength)
      addScaled(move, move, outward, pull.early * dt)
    }
  }
  for (let i = 0; i < count; i++) {
    const tether = items[i]
    const pull = pulls[i]
    addScaled(airVelocity, airVelocity, pull.outward, pull.early)
    if (Math.abs(pull.early) >= strengthOf(tether, pull, dt)) continue
    const size = measure(character, tether, tether.end, move)
    const wanted = size + clamp(clamp(size, tether.min, tether.max) - size, -REEL_SPEED * dt, REEL_SPEED * dt)
    pull.max = Math.max(tether.max, wanted)
    normalize(character.lock(readVector(way, offset)))
    if (wanted !== size) addScaled(move, move, way, clamp(findShift(way, wanted), -REEL_SPEED * dt, REEL_SPEED * dt))
  }
}

/** Removes the part of its velocity in the air that would stretch a taut rope. */
function stopAtLimits({ around, dt }: MoveContext, character: CharacterState): void {
  const { items, count } = around.tethers
  const { airVelocity, externalVelocity } = character
  for (let pass = count > 1 ? PASSES : 1; pass > 0; pass--) {
    for (let i = 0; i < count; i++) {
      const tether = items[i]
      const pull = pulls[i]
      const size = measure(character, tether, tether.end, ZERO)
      normalize(character.lock(readVector(way, offset)))
      const speed = dot(airVelocity, way) + dot(externalVelocity, way) - dot(tether.velocity, way) - pull.late
      const isHeld = speed > 0 ? size > tether.max - TAUT : tether.min > 0 && size < tether.min + TAUT
      const strength = strengthOf(tether, pull, dt)
      const late = isHeld ? clamp(-speed, -strength - pull.early, strength - pull.early) : 0
      addScaled(airVelocity, airVelocity, way, late - pull.late)
      pull.late = late
    }
  }
}

/** After the move: pulls on the other end of each rope, and breaks those that cannot bear that. */
export function loadRopes(context: MoveContext, character: CharacterState): void {
  const { physics, dt } = context
  const { tethers } = context.around
  if (!character.isGrounded) stopAtLimits(context, character)
  for (let i = 0; i < tethers.count; i++) {
    const tether = tethers.items[i]
    const pull = pulls[i]
    const size = measure(character, tether, tether.end, ZERO)
    const speed = pull.early + pull.late
    const isSpent = Math.abs(speed) >= strengthOf(tether, pull, dt) * (1 - Number.EPSILON * PASSES)
    let tension = isSpent ? -Math.sign(speed) * tether.breakForce : pull.force - (speed * pull.mass) / dt
    normalize(readVector(way, offset))
    if (size > Math.max(pull.max + TAUT, tether.max + SLOP) && pull.endMass < Number.POSITIVE_INFINITY) {
      // It is stuck, and so holds the body back.
      const parting = Math.min(((size - tether.max - SLOP) * PARTING_SHARE) / dt, MAX_PARTING_SPEED)
      tension = Math.max(tension, ((parting - dot(tether.velocity, way)) * pull.endMass) / dt)
    }
    tension = clamp(tension, -tether.breakForce, tether.breakForce)
    if (tether.body && tension !== 0) addForce(physics, tether.body, scale(way, way, tension), tether.start)
    tethers.report(tether, tension)
  }
}
