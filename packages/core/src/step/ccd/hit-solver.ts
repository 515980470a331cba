import { CONTACT_RANGE, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { combineFriction, MIN_BOUNCE_SPEED } from '../../backend/materials.js'
import { createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, normalize, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { contactPatch, createPatch } from '../../geometry/patches/patch.js'
import { TOUCH_GAP } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { mobility } from '../../state/bodies/inertia.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { Impact } from '../../state/contacts/contact.js'
import type { ContactRecorder } from '../contacts/recorder.js'
import { MIN_STRIKE_SPEED, type Strikes } from '../contacts/strikes.js'
import type { PendingHit } from './hit-queue.js'
import type { Sweeper } from './sweeper.js'

/** One of the two bodies, at the moment of a hit. */
class Side {
  body = 0
  readonly pose = createPose()
  readonly arm = vec3()
}

const sideA = new Side()
const sideB = new Side()
const impact = new Impact()
const patch = createPatch()
const relative = vec3()
const velocity = vec3()
const impulse = vec3()

/** Solves a hit that the engine would have missed: one impulse with the pair's restitution and friction. */
export class HitSolver {
  constructor(
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly sweeper: Sweeper,
    private readonly strikes: Strikes,
    private readonly recorder: ContactRecorder,
  ) {}

  /** Changes both velocities and records the contact. Returns the seconds since the surfaces first touched. */
  solve(hit: PendingHit): number {
    const { a, b, touch, time } = hit
    const swept = this.sweeper.place(a, hit.partA, b, hit.partB)
    sideA.body = swept[0].path.body
    sideB.body = swept[1].path.body
    swept[0].path.poseAt(sideA.pose, time)
    swept[1].path.poseAt(sideB.pose, time)
    readVector(impact.normal, touch.normal)

    this.measureAt(touch.point)
    const sinceTouch = impact.approachSpeed > 0 ? Math.max(-touch.distance, 0) / impact.approachSpeed : 0
    // A face is stopped at its middle. If only a corner closes in, that corner is.
    if (contactPatch(swept[0].moveTo(hit).whole, swept[1].moveTo(hit).whole, touch.normal, CONTACT_RANGE, patch)) {
      const atDeepest = impact.approachSpeed
      this.measureAt(patch.centroid)
      if (impact.approachSpeed < atDeepest / 2) this.measureAt(touch.point)
    }
    const setOff = Math.max(swept[0].path.lastLeg.start, swept[1].path.lastLeg.start)
    // What lay on the surface already when it set off is being pressed into it, and does not strike it.
    const wasClear = (time - sinceTouch - setOff) * impact.approachSpeed > TOUCH_GAP
    if (impact.approachSpeed > 0) this.push(a, b, time, wasClear || !this.recorder.wereTouching(a, b))
    return sinceTouch
  }

  private measureAt(point: Vec3): void {
    const { bodies } = this
    readVector(impact.point, point)
    subtract(sideA.arm, point, sideA.pose.position)
    subtract(sideB.arm, point, sideB.pose.position)
    readVector(impact.velocityA, bodies.states, sideA.body * STATE_STRIDE + STATE_LINEAR)
    readVector(impact.velocityB, bodies.states, sideB.body * STATE_STRIDE + STATE_LINEAR)
    impact.approachSpeed = -dot(this.relativeVelocity(), impact.normal)
  }

  private relativeVelocity(): Vec3 {
    const { bodies } = this
    bodies.velocityAt(relative, bodies.states, sideA.body, sideA.arm)
    return subtract(relative, relative, bodies.velocityAt(velocity, bodies.states, sideB.body, sideB.arm))
  }

  private push(a: number, b: number, time: number, isStrike: boolean): void {
    const { normal, approachSpeed } = impact
    const yielding = this.mobilityAlong(normal)
    if (yielding <= 0) return
    const restitution = this.strikes.restitutionOf(a, b)
    const pressing = ((1 + (approachSpeed >= MIN_BOUNCE_SPEED ? restitution : 0)) * approachSpeed) / yielding
    this.apply(normal, pressing)

    const slide = this.relativeVelocity()
    const slideSpeed = normalize(addScaled(slide, slide, normal, -dot(slide, normal)))
    const friction = combineFriction(this.colliders.get(a).material, this.colliders.get(b).material)
    if (slideSpeed > 0) this.apply(slide, -Math.min(friction * pressing, slideSpeed / this.mobilityAlong(slide)))

    impact.gap = 0
    impact.impulse = isStrike && approachSpeed >= MIN_STRIKE_SPEED ? ((1 + restitution) * approachSpeed) / yielding : 0
    this.recorder.submit(a, b, impact, time)
  }

  private mobilityAlong(direction: Vec3): number {
    const { bodies } = this
    return (
      mobility(bodies.get(sideA.body).inertia, sideA.pose.rotation, sideA.arm, direction) +
      mobility(bodies.get(sideB.body).inertia, sideB.pose.rotation, sideB.arm, direction)
    )
  }

  private apply(direction: Vec3, amount: number): void {
    this.applyTo(sideA, scale(impulse, direction, amount))
    this.applyTo(sideB, scale(impulse, direction, -amount))
  }

  private applyTo(side: Side, amount: Vec3): void {
    if (this.bodies.motion[side.body] !== DYNAMIC) return
    this.bodies.beginStep(side.body)
    this.bodies.applyImpulse(side.body, side.pose.rotation, side.arm, amount)
  }
}
