import {
  addForce,
  addImpulse,
  type Encounter,
  getEffectiveMass,
  getMassProperties,
  getPairMaterial,
  getWorldTransform,
  math,
  type Physics,
  raycast,
  setWorldTransform,
} from '../../api/index.js'
import type { CharacterContact } from './contacts.js'
import { flatten, normalizePart, setRise } from './level.js'
import { Planes } from './planes.js'
import { pushers } from './pushers.js'
import { type CharacterState, type MoveContext, ZERO } from './state.js'

// No engine solves a character's contacts, because it would take the capsule for infinitely heavy. They are solved here.

const { add, addScaled, dot, length, readVector, scale, subtract, vec3 } = math

/** m/s. A body that comes on more slowly than this is at rest. */
const MIN_SPEED = 0.01
/** Metres that a body may overlap a character. Of the rest, a share is undone in each tick, up to a speed in m/s. */
export const SLOP = 0.01
const PARTING_SHARE = 0.3
const MAX_PARTING_SPEED = 2
/** Metres. A body that begins a tick deeper than this was put there, or has no way out. */
const DEEP = 0.05
/** Metres. A body that is still further away than this is brought to the character before it bounces off. */
const NEAR = 0.01
/** A body bears at most this many times the mass that it has underfoot. Engines cannot hold a pebble still under more. */
export const MAX_LOAD = 20
/** A body with less than this share of a character's mass never moves it aside. It is held back instead. */
const MIN_PUSHER_SHARE = 0.05

const planes = new Planes()
const passive = vec3()
const velocity = vec3()
const free = vec3()
const push = vec3()
const point = vec3()
const surface = vec3()
/** The colliders that would reach the character in this tick, if nothing else stopped them first. */
const shielded: number[] = []
/** The colliders that reach it on its way. */
const arrived: number[] = []

/** Sets `free` to the part of a push along `normal` that the ground and the walls do not take. */
function findFreeWay(character: CharacterState, { normal }: CharacterContact): void {
  const { items, count } = character.lastContacts
  planes.clear()
  planes.addLocks(character.freedom)
  if (character.isGrounded) planes.add(character.ground.normal)
  for (let i = 0; i < count; i++) if (items[i].motion !== 'dynamic') planes.add(items[i].normal)
  planes.confine(readVector(free, normal))
}

/** The pair's restitution, or 0 if they meet too slowly to bounce. */
function restitutionOf(physics: Physics, character: CharacterState, contact: CharacterContact): number {
  const { restitution, minBounceSpeed } = getPairMaterial(physics, character.entity, contact.other, contact.normal)
  return contact.approachSpeed >= minBounceSpeed ? restitution : 0
}

/** Changes the speed at which a body and a character close by `speed`, pushing the body at `point`. Returns the N·s. */
function exchangeImpulse(
  physics: Physics,
  character: CharacterState,
  contact: CharacterContact,
  speed: number,
): number {
  const { other, normal } = contact
  const { mass } = character.values
  findFreeWay(character, contact)
  const mobility = dot(free, normal) / mass + 1 / getEffectiveMass(physics, other, point, normal)
  contact.isSolved = true
  if (mobility <= 0) return 0
  const impulse = speed / mobility
  addImpulse(physics, other, scale(push, normal, -impulse), point)
  addScaled(character.externalVelocity, character.externalVelocity, free, impulse / mass)
  return impulse
}

/** Whether a body would hit something else in the `seconds` before it reaches the character. */
function isShielded(
  physics: Physics,
  character: CharacterState,
  body: number,
  contact: CharacterContact,
  seconds: number,
): boolean {
  const direction = contact.surfaceVelocity
  const maxDistance = length(direction) * seconds
  return raycast(physics, { origin: point, direction, maxDistance, exclude: [body, character.entity] }) !== null
}

function collideWithArrival(
  { physics, dt }: MoveContext,
  character: CharacterState,
  arrival: Encounter,
  contact: CharacterContact,
): boolean {
  const seconds = Math.max(arrival.distance, 0)
  const depth = Math.max(-arrival.distance, 0)
  const parting = Math.min((Math.max(depth - SLOP, 0) * PARTING_SHARE) / dt, MAX_PARTING_SPEED)
  const speed = contact.approachSpeed
  const bodySpeed = dot(contact.surfaceVelocity, contact.normal)
  if (speed + parting <= 0 || (parting === 0 && bodySpeed < MIN_SPEED)) return false
  addScaled(point, contact.point, contact.surfaceVelocity, -seconds)
  const isFar = bodySpeed * seconds > NEAR
  if (isFar && isShielded(physics, character, arrival.body, contact, seconds)) {
    shielded.push(contact.other)
    return false
  }

  const restitution = restitutionOf(physics, character, contact)
  const change = speed * (1 + restitution) + parting
  const impulse = exchangeImpulse(physics, character, contact, change)
  contact.impulse = (impulse * Math.max(change - parting, 0)) / change
  if (isFar) {
    // The impulse slows the body for the whole step, so move it on by what it loses before it arrives.
    const lost = Math.min(impulse / getMassProperties(physics, arrival.body).mass / (1 + restitution), bodySpeed)
    const { position } = getWorldTransform(physics, arrival.body)
    setWorldTransform(physics, arrival.body, {
      position: addScaled(position, position, contact.normal, lost * seconds),
    })
  }
  if (parting > 0 && character.lastContacts.find(contact.other, contact.normal)?.isSolved) {
    // The body did not yield in the last tick, and may be against a wall, so the character moves too.
    addScaled(
      character.nudge,
      character.nudge,
      character.lock(flatten(push, contact.normal, character.up)),
      parting * dt,
    )
  }
  if (depth > character.values.radius && depth > character.crushDepth && dot(free, contact.normal) < MIN_SPEED) {
    character.crusher = contact.other
    character.crushDepth = depth
  }
  return true
}

/** Whether it stands on a body, or is about to. */
export function isUnderfoot(character: CharacterState, { body, entity, normal }: Encounter): boolean {
  const { isGrounded, ground } = character
  return (!isGrounded || body === ground.body) && (character.isWalkable(normal) || entity === ground.entity)
}

/** Lists as `pushers` the bodies that, after their impulses, still come through the place where it is now. */
function findPushers({ physics, around, dt }: MoveContext, character: CharacterState): void {
  const { mass } = character.values
  add(velocity, character.readPassiveVelocity(passive), character.ownVelocity)
  for (let i = 0, count = around.findArrivals(character.position, ZERO); i < count; i++) {
    const arrival = around.found[i]
    const { entity, normal } = arrival
    if (isUnderfoot(character, arrival) || shielded.includes(entity)) continue
    around.setTime(Math.max(arrival.distance, 0))
    around.getVelocity(surface, entity, arrival.point)
    // It dodges a body that it neither meets nor keeps ahead of.
    if (!arrived.includes(entity) && dot(surface, normal) > dot(velocity, normal)) continue
    const bodyMass = getMassProperties(physics, entity).mass
    if (bodyMass < mass * MIN_PUSHER_SHARE) continue
    // Of an overlap that is there already, it undoes its share by mass.
    const depth = Math.max(-arrival.distance, 0)
    const undone = Math.min((Math.max(depth - SLOP, 0) * bodyMass) / (bodyMass + mass), MAX_PARTING_SPEED * dt)
    pushers.add(entity, depth - undone)
    const spin = length(around.getAngularVelocity(push, entity))
    pushers.speed = Math.max(pushers.speed, length(surface) + spin * character.height)
  }
}

/**
 * Lets the dynamic bodies that reach a character in this tick knock it back and bounce off, and lists the `pushers`. Runs
 * before it moves. Returns false if no body comes near it.
 */
export function collideWithArrivals(context: MoveContext, character: CharacterState): boolean {
  const { around } = context
  const { contacts } = character
  pushers.clear()
  shielded.length = 0
  arrived.length = 0
  const count = around.findArrivals(
    character.position,
    add(velocity, character.readPassiveVelocity(passive), character.ownVelocity),
  )
  for (let i = 0; i < count; i++) {
    const arrival = around.found[i]
    if (arrival.distance < -DEEP) context.deepPairs.push(character.entity, arrival.entity)
    if (isUnderfoot(character, arrival)) continue
    arrived.push(arrival.entity)
    around.setTime(Math.max(arrival.distance, 0))
    const contact = character.addBlockingContact(around, arrival, character.readPassiveVelocity(passive))
    if (!collideWithArrival(context, character, arrival, contact)) contacts.count--
  }
  if (contacts.count > 0) character.look(around)
  if (around.hasAwakeBodies(character.position)) findPushers(context, character)
  around.setTime(context.dt)
  return arrived.length + pushers.count > 0
}

/** Slows the bodies that would still end the tick inside it, as when it has a wall behind it. Runs after the move. */
export function holdBack({ physics, around, dt }: MoveContext, character: CharacterState): void {
  let isChanged = false
  for (let i = 0, count = around.measure(character.position, 0); i < count; i++) {
    const found = around.found[i]
    const { entity, normal, distance } = found
    if (found.motion !== 'dynamic' || distance >= -SLOP || isUnderfoot(character, found)) continue
    if (shielded.includes(entity)) continue
    around.getVelocity(surface, entity, found.point)
    const speed = Math.min((-distance - SLOP) / dt, dot(surface, normal))
    if (speed <= 0) continue
    addScaled(point, found.point, around.getVelocity(surface, entity), -dt)
    const mass = getEffectiveMass(physics, entity, point, normal)
    if (mass === Number.POSITIVE_INFINITY) continue
    addImpulse(physics, entity, scale(push, normal, -mass * speed), point)
    isChanged = true
  }
  if (isChanged) character.look(around)
}

/** Pushes a body with at most `pushForce`, at the height of its centre of mass so that it does not tip over. */
function pushByWalking(
  { physics, dt }: MoveContext,
  character: CharacterState,
  { other, normal, surfaceVelocity }: CharacterContact,
): void {
  const { up } = character
  if (normalizePart(flatten(push, scale(push, normal, -1), up)) === 0 || dot(character.ownVelocity, push) <= 0) return
  add(velocity, character.ownVelocity, character.isGrounded ? character.groundVelocity : character.airVelocity)
  const closing = dot(subtract(velocity, velocity, surfaceVelocity), push)
  if (closing <= 0) return
  setRise(point, up, dot(getMassProperties(physics, other).centerOfMass, up))
  const force = Math.min((closing * getEffectiveMass(physics, other, point, push)) / dt, character.values.pushForce)
  addForce(physics, other, scale(push, push, force), point)
}

/** Gives a dynamic body that was in a character's way the impulse of a dash or a fall, and a push. Runs after the move. */
export function pushBody(
  context: MoveContext,
  character: CharacterState,
  contact: CharacterContact,
  wasGrounded: boolean,
): void {
  const { physics } = context
  const { other, normal, approachSpeed } = contact
  addScaled(point, contact.point, contact.surfaceVelocity, -context.dt)
  const hits = approachSpeed > MIN_SPEED && character.contacts.find(other, normal) === contact
  const isLanding = character.isWalkable(normal)
  const change = hits && !isLanding ? approachSpeed * (1 + restitutionOf(physics, character, contact)) : approachSpeed
  if (hits && wasGrounded) contact.impulse = exchangeImpulse(physics, character, contact, change)
  else if (hits) {
    const bodyMass = getEffectiveMass(physics, other, point, normal)
    const mass = 1 / (1 / character.values.mass + 1 / bodyMass)
    addImpulse(physics, other, scale(push, normal, -mass * change), point)
    // A body that comes up from below takes the character along only at the speed that it has left.
    if (isLanding && !character.isGrounded && dot(contact.surfaceVelocity, normal) > 0)
      addScaled(contact.surfaceVelocity, contact.surfaceVelocity, push, 1 / bodyMass)
    // A landing stops the character dead, however light the thing that lies on the floor.
    contact.impulse = (isLanding ? character.values.mass : mass) * change
  }
  if (!isLanding) pushByWalking(context, character, contact)
}

/**
 * Weighs down the dynamic body that it stands on. The character is treated as a mass that falls onto the body on every
 * tick, so a seesaw gives way no faster than a fall, and a body that holds bears the whole weight.
 */
export function weighDown({ physics, around, dt }: MoveContext, character: CharacterState): void {
  const { ground, values, up, down } = character
  const fall = -character.gravity * dt
  if (fall <= 0) return
  addScaled(point, ground.point, around.getVelocity(velocity, ground.entity, ground.point), -dt)
  const bodyMass = getEffectiveMass(physics, ground.entity, point, down)
  const mass = Math.min(values.mass, bodyMass * MAX_LOAD)
  const closing = Math.max(character.sinkSpeed + fall + dot(velocity, up), 0)
  const impulse = closing / (1 / mass + 1 / bodyMass)
  character.sinkSpeed = closing - dot(velocity, up) - impulse / mass
  character.mover.load(ground.entity, scale(push, down, impulse / dt), point)
}
