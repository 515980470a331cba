import { getComponent } from 'bitecs'
import {
  addForce,
  addImpulse,
  type Encounter,
  getEffectiveMass,
  getMassProperties,
  getWorldTransform,
  math,
  type Physics,
  raycast,
  setWorldTransform,
} from '../../api/index.js'
import type { CharacterContact } from './contacts.js'
import { Planes } from './planes.js'
import { type CharacterState, DOWN, type MoveContext } from './state.js'

// No engine solves a character's contacts, because it would take the capsule for infinitely heavy. They are solved here.

const { add, addScaled, dot, length, normalize, readVector, scale, setVector, subtract, vec3 } = math

/** m/s. As between bodies, nothing bounces below this. */
const MIN_BOUNCE_SPEED = 1
/** m/s. A body that comes on more slowly than this is at rest. */
const MIN_SPEED = 0.01
/** Metres that a body may overlap a character. Of the rest, a share is undone in each tick, up to a speed in m/s. */
const SLOP = 0.01
const PARTING_SHARE = 0.3
const MAX_PARTING_SPEED = 2
/** Metres. A body that is still further away than this is brought to the character before it bounces off. */
const NEAR = 0.01
/** A body bears at most this many times the mass that it has underfoot. Engines cannot hold a pebble still under more. */
const MAX_LOAD = 20

const planes = new Planes()
const passive = vec3()
const velocity = vec3()
const free = vec3()
const push = vec3()
const point = vec3()

/** Sets `free` to the part of a push along `normal` that the ground and the walls do not take. */
function findFreeWay(character: CharacterState, { normal }: CharacterContact): void {
  const { items, count } = character.lastContacts
  planes.clear()
  if (character.isGrounded) planes.add(character.ground.normal)
  for (let i = 0; i < count; i++) if (items[i].motion !== 'dynamic') planes.add(items[i].normal)
  planes.confine(readVector(free, normal))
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
  if (isFar && isShielded(physics, character, arrival.body, contact, seconds)) return false

  const { Collider } = physics.components
  const bounces = speed >= MIN_BOUNCE_SPEED
  const restitution = bounces ? getComponent(physics.world, contact.other, Collider).restitution : 0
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
    addScaled(character.nudge, character.nudge, setVector(push, contact.normal[0], 0, contact.normal[2]), parting * dt)
  }
  if (depth > character.values.radius && depth > character.crushDepth && dot(free, contact.normal) < MIN_SPEED) {
    character.crusher = contact.other
    character.crushDepth = depth
  }
  return true
}

/** Lets the dynamic bodies that reach a character in this tick knock it back and bounce off. Runs before it moves. */
export function collideWithArrivals(context: MoveContext, character: CharacterState): void {
  const { around } = context
  const { contacts, ground } = character
  const count = around.findArrivals(
    character.position,
    add(velocity, character.readPassiveVelocity(passive), character.ownVelocity),
  )
  for (let i = 0; i < count; i++) {
    const arrival = around.found[i]
    const isUnderfoot = character.isGrounded ? arrival.body === ground.body : true
    if (isUnderfoot && (arrival.normal[1] >= character.minGroundY || arrival.entity === ground.entity)) continue
    around.setTime(Math.max(arrival.distance, 0))
    const contact = character.addBlockingContact(around, arrival, character.readPassiveVelocity(passive))
    if (!collideWithArrival(context, character, arrival, contact)) contacts.count--
  }
  around.setTime(context.dt)
  if (contacts.count > 0) around.begin(character.entity)
}

/** Pushes a body with at most `pushForce`, at the height of its centre of mass so that it does not tip over. */
function pushByWalking(
  { physics, dt }: MoveContext,
  character: CharacterState,
  { other, normal, surfaceVelocity }: CharacterContact,
): void {
  if (normalize(setVector(push, -normal[0], 0, -normal[2])) === 0 || dot(character.ownVelocity, push) <= 0) return
  add(velocity, character.ownVelocity, character.isGrounded ? character.groundVelocity : character.airVelocity)
  const closing = dot(subtract(velocity, velocity, surfaceVelocity), push)
  if (closing <= 0) return
  point[1] = getMassProperties(physics, other).centerOfMass[1]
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
  if (approachSpeed > MIN_SPEED && wasGrounded)
    contact.impulse = exchangeImpulse(physics, character, contact, approachSpeed)
  else if (approachSpeed > MIN_SPEED) {
    const mass = 1 / (1 / character.values.mass + 1 / getEffectiveMass(physics, other, point, normal))
    addImpulse(physics, other, scale(push, normal, -mass * approachSpeed), point)
    // A landing stops the character dead, however light the thing that lies on the floor.
    contact.impulse = (normal[1] >= character.minGroundY ? character.values.mass : mass) * approachSpeed
  }
  if (normal[1] < character.minGroundY) pushByWalking(context, character, contact)
}

/**
 * Weighs down the dynamic body that it stands on. The character is treated as a mass that falls onto the body on every
 * tick, so a seesaw gives way no faster than a fall, and a body that holds bears the whole weight.
 */
export function weighDown({ physics, around, dt, gravity }: MoveContext, character: CharacterState): void {
  const { ground, values } = character
  const fall = -gravity * values.gravityScale * dt
  if (fall <= 0) return
  addScaled(point, ground.point, around.getVelocity(velocity, ground.entity, ground.point), -dt)
  const bodyMass = getEffectiveMass(physics, ground.entity, point, DOWN)
  const mass = Math.min(values.mass, bodyMass * MAX_LOAD)
  const closing = Math.max(character.sinkSpeed + fall + velocity[1], 0)
  const impulse = closing / (1 / mass + 1 / bodyMass)
  character.sinkSpeed = closing - velocity[1] - impulse / mass
  character.mover.load(ground.entity, scale(push, DOWN, impulse / dt), point)
}
