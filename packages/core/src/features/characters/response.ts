import { getEffectiveMass, math, type Vec3 } from '../../api/index.js'
import { addBarrier } from './airborne.js'
import type { CharacterContact } from './contacts.js'
import { pushBody } from './dynamics.js'
import { flatten, normalizePart, setRise } from './level.js'
import { Planes } from './planes.js'
import { OVERLAP } from './riding.js'
import { type CharacterState, type MoveContext, TOUCH_GAP, ZERO } from './state.js'

const { addScaled, dot, readVector, vec3 } = math

/** m/s. As between bodies, a slower meeting is no strike. */
const MIN_STRIKE_SPEED = 0.5
/** m/s. Characters that overlap part no faster than this. */
const PARTING_SPEED = 2

const planes = new Planes()
const barrier = vec3()

/** Removes up to `most` m/s of the part of `velocity` that runs into `barrier`. Returns how much it removed. */
function removeInwardSpeed(velocity: Vec3, most: number): number {
  const lost = Math.min(Math.max(-dot(velocity, barrier), 0), most)
  addScaled(velocity, velocity, barrier, lost)
  return lost
}

/** Changes the character's velocity so that it no longer closes on a surface that has stopped or pushed it. */
function keepAhead(character: CharacterState, { normal, surfaceVelocity }: CharacterContact): void {
  const { externalVelocity, airVelocity, isGrounded, up } = character
  if (isGrounded && character.isWalkable(normal)) return
  if (normalizePart(character.lock(isGrounded ? flatten(barrier, normal, up) : readVector(barrier, normal))) === 0)
    return
  const surfaceSpeed = dot(surfaceVelocity, barrier)
  const relative = surfaceSpeed - dot(isGrounded ? character.groundVelocity : ZERO, barrier)
  // A wall that stands still only holds back a character that a platform carries past.
  const least = surfaceSpeed > 0 ? relative : Math.min(relative, 0)
  let missing = least - dot(externalVelocity, barrier) - dot(airVelocity, barrier)
  if (missing <= 0) return
  missing -= removeInwardSpeed(externalVelocity, missing)
  missing -= removeInwardSpeed(airVelocity, missing)
  addScaled(isGrounded ? externalVelocity : airVelocity, isGrounded ? externalVelocity : airVelocity, barrier, missing)
}

/** Pushes the dynamic bodies that a move has met, and removes from each velocity the part that ran into something. */
export function respondToContacts(context: MoveContext, character: CharacterState, wasGrounded: boolean): void {
  const { items, count } = character.contacts
  // The bodies that came to it are first in the list, and are solved.
  let first = 0
  while (first < count && items[first].isSolved) first++
  planes.clear()
  for (let i = first; i < count; i++) {
    const contact = items[i]
    if (contact.motion === 'dynamic') {
      if (character.contacts.find(contact.other, contact.normal, first) === contact)
        pushBody(context, character, contact, wasGrounded)
      if (wasGrounded) continue
    } else if (contact.approachSpeed >= MIN_STRIKE_SPEED) {
      const otherMass = getEffectiveMass(context.physics, contact.other, contact.point, contact.normal)
      contact.impulse = contact.approachSpeed / (1 / character.values.mass + 1 / otherMass)
    }
    keepAhead(character, contact)
    if (contact.motion !== 'dynamic' && !character.isWalkable(contact.normal))
      addBarrier(planes, character, contact.normal)
  }
  if (planes.count === 0) return
  // Its own velocity loses the part into a wall too, or it would have to brake before it could leave the wall.
  const { ownVelocity, up } = character
  const rise = dot(ownVelocity, up)
  planes.confine(ownVelocity)
  setRise(ownVelocity, up, rise)
}

/** Adds the contacts that it has where it ended up, and sets `nudge` to get it out of other characters. */
export function addNearbyContacts({ around, dt }: MoveContext, character: CharacterState): void {
  const { contacts, nudge } = character
  readVector(nudge, ZERO)
  character.isClear = true
  for (let i = 0, count = around.measure(character.position, TOUCH_GAP); i < count; i++) {
    const found = around.found[i]
    if (!contacts.find(found.entity, found.normal))
      readVector(contacts.add(around, found).selfVelocity, character.velocity)
    if (found.distance < -OVERLAP) character.isClear = false
    if (found.motion !== 'mover' || found.distance > -TOUCH_GAP) continue
    normalizePart(character.lock(flatten(barrier, found.normal, character.up)))
    addScaled(nudge, nudge, barrier, Math.min(-found.distance, PARTING_SPEED * dt))
  }
}

/** Puts its contacts in core's contact table. */
export function submitContacts({ contacts, lastContacts, mover }: CharacterState): void {
  for (let i = 0; i < contacts.count; i++) {
    const contact = contacts.items[i]
    const before = lastContacts.find(contact.other, contact.normal)
    // A push that goes on has an impulse only on its first tick, unless it gets clearly faster.
    const goesOn =
      before?.blocks && before.approachSpeed > 0 && contact.approachSpeed < before.approachSpeed + MIN_STRIKE_SPEED
    if (goesOn || contact.approachSpeed < MIN_STRIKE_SPEED) contact.impulse = 0
    mover.submit(contact)
  }
}
