// An anchor moves on an arc, and a step moves its body on a line. Holding the anchors' velocities equal would open the
// joint in each step and lose the speed that points outward in the next: two thirds of it in 5 s, for a ball that whirls
// at 10 rad/s. So the rows aim along the chord. They never ask for more inward speed than the last step has left pointing
// outward, which keeps a chain that whips from gaining energy.

import { clamp, least } from '../math'
import { Vector } from '../vector'
import { Body, Coordinates, Joint } from './records'

/** The share of the outward speed that may be turned inward. */
const MAX_REBOUND: f64 = 0.99

/** Adds the velocity that a point of the body had after the last step. */
function addPointVelocity(out: Vector, body: Body, arm: Vector, sign: f64): void {
  out.addScaled(body.lastLinear, sign)
  out.addCross(body.lastAngular, arm, sign)
}

/** Sets `wobble` by Euler's equations. Without it, a link's spin about its length would seem to swing its ends. */
export function findWobble(body: Body): void {
  const moments = body.moments
  const x = body.axes.axis(0).dot(body.lastAngular)
  const y = body.axes.axis(1).dot(body.lastAngular)
  const z = body.axes.axis(2).dot(body.lastAngular)
  const turns = body.turns.x * body.turns.y * body.turns.z
  body.wobble.clear()
  body.axes.addTo(
    body.wobble,
    (turns * y * z * (moments.y - moments.z)) / moments.x,
    (turns * z * x * (moments.z - moments.x)) / moments.y,
    (turns * x * y * (moments.x - moments.y)) / moments.z,
  )
}

/** Adds the mean velocity over a step that a point has beyond its tangent's. */
function addBend(out: Vector, body: Body, arm: Vector, halfStep: f64): void {
  const spin = body.lastAngular
  const squared = spin.dot(spin)
  if (squared === 0) return
  // The game may have stopped the body since. A turn of a radian or more in a step is too coarse to predict.
  const kept = clamp(spin.dot(body.angular) / squared, 0, 1)
  const turnSquared = 4 * squared * halfStep * halfStep
  const factor = (halfStep * kept * kept) / (1 + turnSquared * turnSquared)
  const wobble = body.wobble
  const along = spin.dot(arm)
  out.add(
    (spin.x * along - arm.x * squared + wobble.y * arm.z - wobble.z * arm.y) * factor,
    (spin.y * along - arm.y * squared + wobble.z * arm.x - wobble.x * arm.z) * factor,
    (spin.z * along - arm.z * squared + wobble.x * arm.y - wobble.y * arm.x) * factor,
  )
}

/** Sets `coordinates.fourth` to the velocity of frame A relative to B that keeps the offsets as they are over a step. */
export function findChord(joint: Joint, coordinates: Coordinates, seconds: f64): void {
  const a = joint.a
  const b = joint.b
  const bend = coordinates.fourth
  const parting = coordinates.first
  bend.clear()
  parting.clear()
  addBend(bend, a, joint.armA, seconds / 2)
  addBend(bend, b, joint.armB, -seconds / 2)
  addPointVelocity(parting, a, joint.armA, 1)
  addPointVelocity(parting, b, joint.armB, -1)
  if (joint.isRadial) bendRod(joint, coordinates, seconds)
  else if (!joint.isPinned) bendRail(joint, coordinates, seconds)
  const squared = bend.dot(bend)
  if (squared > 0) bend.setScaled(bend, -clamp((MAX_REBOUND * parting.dot(bend)) / squared, 0, 1))
}

/** A rod also lengthens as its ends pass each other. Only what is along it counts. */
function bendRod(joint: Joint, coordinates: Coordinates, seconds: f64): void {
  const along = coordinates.rate(0)
  const last = coordinates.first
  const now = coordinates.second
  now.copy(joint.a.linear)
  now.addCross(joint.a.angular, joint.armA, 1)
  now.addScaled(joint.b.linear, -1)
  now.addCross(joint.b.angular, joint.armB, -1)
  const lastAlong = last.dot(along)
  const nowAlong = now.dot(along)
  const squared = least(last.dot(last) - lastAlong * lastAlong, now.dot(now) - nowAlong * nowAlong)
  const isSmooth = squared * seconds * seconds < joint.span * joint.span && joint.span > 0
  const passing = isSmooth ? (squared * seconds) / (2 * joint.span) : 0
  coordinates.fourth.setScaled(along, coordinates.fourth.dot(along) + passing)
}

/** A rail turns under what slides on it. Only what is across it counts. */
function bendRail(joint: Joint, coordinates: Coordinates, seconds: f64): void {
  const bend = coordinates.fourth
  bend.addCross(joint.b.lastAngular, coordinates.first, -seconds)
  for (let index = 0; index < 3; index++) {
    const axis = joint.axis(index)
    if (axis.min !== axis.max) bend.addScaled(coordinates.rate(index), -bend.dot(coordinates.rate(index)))
  }
}
