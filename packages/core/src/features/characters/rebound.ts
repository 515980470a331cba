import { getEffectiveMass, math, type Vec3 } from '../../api/index.js'
import { pushBody } from './dynamics.js'
import { addBarrier } from './flight.js'
import { Planes } from './planes.js'
import { OVERLAP } from './riding.js'
import type { Touch } from './touches.js'
import { type Tick, TOUCH_GAP, type Walker, ZERO } from './walker.js'

const { addScaled, dot, normalize, readVector, setVector, vec3 } = math

/** m/s. As between bodies, a slower meeting is no strike. */
const MIN_STRIKE_SPEED = 0.5
/** m/s. Characters that overlap part no faster than this. */
const PARTING_SPEED = 2

const planes = new Planes()
const barrier = vec3()

/** Takes from `velocity` up to `most` of its part against `barrier`, and returns how much that was. */
function blunt(velocity: Vec3, most: number): number {
  const lost = Math.min(Math.max(-dot(velocity, barrier), 0), most)
  addScaled(velocity, velocity, barrier, lost)
  return lost
}

/** Makes the character leave a surface that has stopped or pushed it no slower than that follows. */
function keepAhead(walker: Walker, { normal, surfaceVelocity }: Touch): void {
  const { external, air, isGrounded } = walker
  if (isGrounded && normal[1] >= walker.minGroundY) return
  if (normalize(setVector(barrier, normal[0], isGrounded ? 0 : normal[1], normal[2])) === 0) return
  const surfaceSpeed = dot(surfaceVelocity, barrier)
  const relative = surfaceSpeed - dot(isGrounded ? walker.groundVelocity : ZERO, barrier)
  // A wall that stands still only holds back a character that a platform carries past.
  const least = surfaceSpeed > 0 ? relative : Math.min(relative, 0)
  let missing = least - dot(external, barrier) - dot(air, barrier)
  if (missing <= 0) return
  missing -= blunt(external, missing)
  missing -= blunt(air, missing)
  addScaled(isGrounded ? external : air, isGrounded ? external : air, barrier, missing)
}

/** After a move: passes blows on to dynamic bodies, and takes from each velocity what ran into something. */
export function rebound(tick: Tick, walker: Walker, wasGrounded: boolean): void {
  const { items, count } = walker.touches
  planes.clear()
  for (let i = 0; i < count; i++) {
    const touch = items[i]
    if (touch.isSolved) continue
    if (touch.motion === 'dynamic') {
      if (walker.touches.find(touch.other, touch.normal) === touch) pushBody(tick, walker, touch, wasGrounded)
      if (wasGrounded) continue
    } else if (touch.approachSpeed >= MIN_STRIKE_SPEED) {
      const otherMass = getEffectiveMass(tick.physics, touch.other, touch.point, touch.normal)
      touch.impulse = touch.approachSpeed / (1 / walker.values.mass + 1 / otherMass)
    }
    keepAhead(walker, touch)
    if (touch.motion !== 'dynamic' && touch.normal[1] < walker.minGroundY) addBarrier(planes, walker, touch.normal)
  }
  if (planes.count === 0) return
  // Or it would have to undo a speed into the wall before it could leave it.
  const rise = walker.own[1]
  planes.confine(walker.own)
  walker.own[1] = rise
}

/** Adds what it touches where it has ended up, and plans to get out of other characters. */
export function feelAround({ around, dt }: Tick, walker: Walker): void {
  const { touches, nudge } = walker
  readVector(nudge, ZERO)
  walker.isClear = true
  for (let i = 0, count = around.measure(walker.position, TOUCH_GAP); i < count; i++) {
    const found = around.found[i]
    if (!touches.find(found.entity, found.normal)) readVector(touches.add(around, found).selfVelocity, walker.velocity)
    if (found.distance < -OVERLAP) walker.isClear = false
    if (found.motion !== 'mover' || found.distance > -TOUCH_GAP) continue
    normalize(setVector(barrier, found.normal[0], 0, found.normal[2]))
    addScaled(nudge, nudge, barrier, Math.min(-found.distance, PARTING_SPEED * dt))
  }
}

/** Puts its touches in the table of contacts. */
export function reportTouches({ touches, lastTouches, mover }: Walker): void {
  for (let i = 0; i < touches.count; i++) {
    const touch = touches.items[i]
    const before = lastTouches.find(touch.other, touch.normal)
    // What goes on pushing is one blow, unless it comes clearly faster.
    const goesOn =
      before?.blocks && before.approachSpeed > 0 && touch.approachSpeed < before.approachSpeed + MIN_STRIKE_SPEED
    if (goesOn || touch.approachSpeed < MIN_STRIKE_SPEED) touch.impulse = 0
    mover.submit(touch)
  }
}
