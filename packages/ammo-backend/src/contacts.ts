import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  MIN_BOUNCE_SPEED,
  type StepResult,
  vec3,
} from '@bitphys/core/backend'
import type { Piece } from './body.js'
import type { Colliders } from './colliders.js'
import { aimFriction } from './friction.js'
import type { Heap } from './heap.js'
import {
  BODY_ANGULAR,
  BODY_FORCE,
  BODY_INVERSE_MASS,
  BODY_LINEAR,
  BODY_ORIGIN,
  MANIFOLD_BODY_A,
  MANIFOLD_BODY_B,
  MANIFOLD_COUNT,
  MANIFOLD_POINTS,
  POINT_FRICTION,
  POINT_GAP,
  POINT_NORMAL,
  POINT_ON_A,
  POINT_ON_B,
  POINT_RESTITUTION,
  POINT_WORDS,
} from './layout.js'

/** Metres. An overlap this shallow is left alone, so that a resting contact does not come and go. */
const MAX_SLOP = 0.001
/** Of the inner radius: a thin shape must keep its middle above a triangle, which has no back. */
const MAX_SLOP_SHARE = 0.2
/** Metres. A deeper overlap is undone no faster than one of this depth, as in Jolt. */
const MAX_CORRECTED_DEPTH = 0.2

/** Of A against B, at the point in hand. */
const velocity = vec3()
/** What the step's forces will add to it. */
const gain = vec3()

/** Sets `velocity`. */
function measureVelocity(floats: Float32Array, point: number, bodyA: number, bodyB: number): void {
  let x = 0
  let y = 0
  let z = 0
  for (let sign = 1; sign >= -1; sign -= 2) {
    const body = sign > 0 ? bodyA : bodyB
    const spin = body + BODY_ANGULAR
    const armX = floats[point + POINT_ON_A] - floats[body + BODY_ORIGIN]
    const armY = floats[point + POINT_ON_A + 1] - floats[body + BODY_ORIGIN + 1]
    const armZ = floats[point + POINT_ON_A + 2] - floats[body + BODY_ORIGIN + 2]
    x += sign * (floats[body + BODY_LINEAR] + floats[spin + 1] * armZ - floats[spin + 2] * armY)
    y += sign * (floats[body + BODY_LINEAR + 1] + floats[spin + 2] * armX - floats[spin] * armZ)
    z += sign * (floats[body + BODY_LINEAR + 2] + floats[spin] * armY - floats[spin + 1] * armX)
  }
  velocity[0] = x
  velocity[1] = y
  velocity[2] = z
}

/** Between the narrow phase and the solver: reports each manifold, and tells the solver how to treat its points. */
export class Contacts {
  /** The length of the current step. */
  seconds = 0.5

  constructor(
    private readonly heap: Heap,
    private readonly colliders: Colliders,
    private readonly result: StepResult,
  ) {}

  /** Empties the list of raw contacts, and makes room for that many. */
  startReport(capacity: number): void {
    const { result } = this
    result.contactCount = 0
    if (result.contactInts.length >= capacity * CONTACT_STRIDE) return
    result.contactInts = new Int32Array(2 * capacity * CONTACT_STRIDE)
    result.contactFloats = new Float32Array(result.contactInts.buffer)
  }

  report(at: number, a: Piece, b: Piece): void {
    const { floats, ints } = this.heap
    const { contactInts, contactFloats } = this.result
    const contact = this.result.contactCount++ * CONTACT_STRIDE
    const count = ints[at + MANIFOLD_COUNT]
    let deepest = at + MANIFOLD_POINTS
    let x = 0
    let y = 0
    let z = 0
    for (let index = 0, point = deepest; index < count; index++, point += POINT_WORDS) {
      x += floats[point + POINT_ON_A] + floats[point + POINT_ON_B]
      y += floats[point + POINT_ON_A + 1] + floats[point + POINT_ON_B + 1]
      z += floats[point + POINT_ON_A + 2] + floats[point + POINT_ON_B + 2]
      if (floats[point + POINT_GAP] < floats[deepest + POINT_GAP]) deepest = point
    }
    contactInts[contact + CONTACT_COLLIDER_A] = a.collider
    contactInts[contact + CONTACT_COLLIDER_B] = b.collider
    contactInts[contact + CONTACT_POINT_COUNT] = count
    contactFloats[contact + CONTACT_POINT] = x / (2 * count)
    contactFloats[contact + CONTACT_POINT + 1] = y / (2 * count)
    contactFloats[contact + CONTACT_POINT + 2] = z / (2 * count)
    contactFloats[contact + CONTACT_GAP] = floats[deepest + POINT_GAP]
    for (let axis = 0; axis < 3; axis++) {
      contactFloats[contact + CONTACT_NORMAL + axis] = floats[deepest + POINT_NORMAL + axis]
    }
  }

  instruct(at: number, a: Piece, b: Piece, hasTwoFrictionRows: boolean): void {
    const { floats, ints } = this.heap
    const { rootFriction, restitution } = this.colliders
    const friction = rootFriction[a.collider] * rootFriction[b.collider]
    const bounciness = Math.max(restitution[a.collider], restitution[b.collider])
    const thinnest = Math.min(a.innerRadius, b.innerRadius)
    const slop = Math.min(MAX_SLOP, MAX_SLOP_SHARE * thinnest)
    const bodyA = a.body.at
    const bodyB = b.body.at
    ints[at + MANIFOLD_BODY_A] = bodyA << 2
    ints[at + MANIFOLD_BODY_B] = bodyB << 2
    const inverseMassA = floats[bodyA + BODY_INVERSE_MASS]
    const inverseMassB = floats[bodyB + BODY_INVERSE_MASS]
    const count = ints[at + MANIFOLD_COUNT]
    const massPerPoint = 1 / ((inverseMassA + inverseMassB) * count)
    for (let axis = 0; axis < 3; axis++) {
      const force = BODY_FORCE + axis
      gain[axis] = (floats[bodyA + force] * inverseMassA - floats[bodyB + force] * inverseMassB) * this.seconds
    }

    for (let index = 0; index < count; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      const gap = floats[point + POINT_GAP]
      measureVelocity(floats, point, bodyA, bodyB)
      let approach = 0
      for (let axis = 0; axis < 3; axis++) {
        approach -= velocity[axis] * floats[point + POINT_NORMAL + axis]
        velocity[axis] = (velocity[axis] + gain[axis]) * massPerPoint
      }
      const bounces = bounciness > 0 && approach > MIN_BOUNCE_SPEED && approach * this.seconds > gap
      floats[point + POINT_FRICTION] = friction
      floats[point + POINT_RESTITUTION] = bounces ? bounciness : 0
      // Bullet takes the speed that would close a gap out of the rebound, so a bounce is shown none.
      if (gap < 0 || bounces) floats[point + POINT_GAP] = Math.max(-MAX_CORRECTED_DEPTH, Math.min(0, gap + slop))
      aimFriction(this.heap, point, velocity, hasTwoFrictionRows)
    }
  }
}
