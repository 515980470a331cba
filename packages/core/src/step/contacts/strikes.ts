import { CONTACT_RANGE, STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { combineRestitution } from '../../backend/materials.js'
import { createPose, readPose } from '../../base/math/pose.js'
import { length, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { contactCentroid, contactPatch, createPatch } from '../../geometry/patches/patch.js'
import { Placed } from '../../geometry/placed.js'
import { TOUCH_GAP } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { mobility } from '../../state/bodies/inertia.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { Impact } from '../../state/contacts/contact.js'
import type { Space } from '../../state/space.js'

/** m/s. A slower meeting is no strike: resting, rolling and settling all stay below it. */
export const MIN_STRIKE_SPEED = 0.5

const pose = createPose()
const arm = vec3()
/** An engine may have undone this share of an overlap in the last step, which no velocity shows. */
const UNDONE_SHARE = 0.25

const placedA = new Placed()
const placedB = new Placed()
const patch = createPatch()
const atPoint = new Impact()
const between = vec3()

/** Measures how hard two colliders meet, from the state that their bodies had before the solver. */
export class Strikes {
  constructor(
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly space: Space,
  ) {}

  /** Fills in the velocities and the approach speed at the impact's point, and clears its impulse. */
  measureApproach(a: number, b: number, impact: Impact): void {
    impact.approachSpeed = 0
    impact.impulse = 0
    this.addApproach(this.colliders.body[a], impact, true)
    this.addApproach(this.colliders.body[b], impact, false)
  }

  /** Fills in the impulse of an impact whose approach is measured. */
  measureImpulse(a: number, b: number, impact: Impact): void {
    if (impact.approachSpeed < MIN_STRIKE_SPEED) return
    const { bodies, colliders } = this
    const bodyA = colliders.body[a]
    const bodyB = colliders.body[b]
    const inverseMass =
      bodies.motion[bodyA] === DYNAMIC || bodies.motion[bodyB] === DYNAMIC
        ? this.mobilityOf(bodyA, impact) + this.mobilityOf(bodyB, impact)
        : this.nominalMobilityOf(bodyA) + this.nominalMobilityOf(bodyB)
    if (inverseMass > 0) impact.impulse = ((1 + this.restitutionOf(a, b)) * impact.approachSpeed) / inverseMass
  }

  restitutionOf(a: number, b: number): number {
    return combineRestitution(this.colliders.get(a).material, this.colliders.get(b).material)
  }

  /**
   * Moves the impact's point to the middle of the area that touches. Engines keep a few points of that area, each its
   * own, and a point off the middle would make a flat landing seem weaker than it is.
   */
  centre(a: number, b: number, impact: Impact, statesA: Float64Array, statesB: Float64Array): void {
    const { colliders, space } = this
    const partsA = colliders.get(a).bodyParts
    const partsB = colliders.get(b).bodyParts
    if (partsA.length !== 1 || partsB.length !== 1) return
    if (partsA[0].geometry.type === 'sphere' || partsB[0].geometry.type === 'sphere') return
    space.place(placedA, partsA[0], colliders.body[a], statesA)
    space.place(placedB, partsB[0], colliders.body[b], statesB)
    if (contactCentroid(placedA, placedB, impact.normal, CONTACT_RANGE, patch)) readVector(impact.point, patch.centroid)
  }

  /**
   * Whether two colliders are only being pressed together: each place that closes was touching a step ago. That is no
   * strike, though an engine can let a light body give way under a heavy one at any speed.
   */
  isPressing(a: number, b: number, impact: Impact, seconds: number): boolean {
    const { bodies, colliders, space } = this
    const bodyA = colliders.body[a]
    const bodyB = colliders.body[b]
    const partsA = colliders.get(a).bodyParts
    const partsB = colliders.get(b).bodyParts
    const band = CONTACT_RANGE + Math.max(-impact.gap, 0)
    let presses = false
    readVector(atPoint.normal, impact.normal)
    for (let i = 0; i < partsA.length; i++) {
      space.place(placedA, partsA[i], bodyA, bodies.startStates(bodyA))
      for (let k = 0; k < partsB.length; k++) {
        space.place(placedB, partsB[k], bodyB, bodies.startStates(bodyB))
        const reach = partsA[i].geometry.outerRadius + partsB[k].geometry.outerRadius + CONTACT_RANGE
        if (length(subtract(between, placedA.position, placedB.position)) > reach) continue
        if (!contactPatch(placedA, placedB, impact.normal, band, patch)) continue
        for (let index = 0; index < patch.count; index++) {
          readVector(atPoint.point, patch.points, 3 * index)
          this.measureApproach(a, b, atPoint)
          const travel = atPoint.approachSpeed * seconds
          if (atPoint.approachSpeed < MIN_STRIKE_SPEED || patch.gaps[index] > travel + TOUCH_GAP) continue
          if (patch.gaps[index] + travel > TOUCH_GAP + UNDONE_SHARE * Math.max(-patch.gaps[index], 0)) return false
          presses = true
        }
      }
    }
    return presses
  }

  private addApproach(body: number, impact: Impact, isA: boolean): void {
    const states = this.bodies.startStates(body)
    const { point, normal } = impact
    const at = body * STATE_STRIDE
    const linear = readVector(isA ? impact.velocityA : impact.velocityB, states, at + STATE_LINEAR)
    const x = point[0] - states[at]
    const y = point[1] - states[at + 1]
    const z = point[2] - states[at + 2]
    const spin = at + STATE_ANGULAR
    const speed =
      (linear[0] + states[spin + 1] * z - states[spin + 2] * y) * normal[0] +
      (linear[1] + states[spin + 2] * x - states[spin] * z) * normal[1] +
      (linear[2] + states[spin] * y - states[spin + 1] * x) * normal[2]
    impact.approachSpeed += isA ? -speed : speed
  }

  private mobilityOf(body: number, impact: Impact): number {
    if (this.bodies.motion[body] !== DYNAMIC) return 0
    readPose(pose, this.bodies.startStates(body), body * STATE_STRIDE)
    subtract(arm, impact.point, pose.position)
    return mobility(this.bodies.get(body).inertia, pose.rotation, arm, impact.normal)
  }

  private nominalMobilityOf(body: number): number {
    return this.bodies.watchesSolids[body] ? 1 / this.bodies.get(body).inertia.mass : 0
  }
}
