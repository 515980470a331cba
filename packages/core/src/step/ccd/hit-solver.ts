import { STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { BOUNCE_FALL_TIME, combineFriction, MIN_BOUNCE_SPEED, SLOWEST_BOUNCE_SPEED } from '../../backend/materials.js'
import { createPose } from '../../base/math/pose.js'
import { normalizeQuat, rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, readVector, setVector, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC, STATIC } from '../../base/roles.js'
import { TOUCH_GAP } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { mobility } from '../../state/bodies/inertia.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { readSurfaceVelocity } from '../../state/colliders/directions.js'
import { Impact } from '../../state/contacts/contact.js'
import type { Paths } from '../../state/paths.js'
import type { ContactRecorder } from '../contacts/recorder.js'
import { MIN_STRIKE_SPEED, type Strikes } from '../contacts/strikes.js'
import { HitImpulses, NO_SIDE } from './hit-impulses.js'
import type { HitManifold } from './hit-manifold.js'
import type { PendingHit } from './hit-queue.js'

/** The range of friction that counts in a pinch. Even without any, a square pinch holds. */
const MIN_PINCH_FRICTION = 0.02
const MAX_PINCH_FRICTION = 0.5
/** A body pinches one that it outweighs by more than this. */
const PINCH_MASS_RATIO = 4

const impact = new Impact()
const endPose = createPose()
const arm = vec3()
const velocity = vec3()
const gravity = vec3()

export interface HitSolverParts {
  bodies: BodyTable
  colliders: ColliderTable
  paths: Paths
  strikes: Strikes
  recorder: ContactRecorder
  manifold: HitManifold
  settings: { readonly value: { readonly gravity: Vec3 } }
}

/** Solves a hit that the engine would have missed, with the pair's restitution and friction. */
export class HitSolver {
  private readonly impulses: HitImpulses

  constructor(private readonly parts: HitSolverParts) {
    this.impulses = new HitImpulses(parts.bodies)
  }

  /** Changes both velocities and records the contact. Returns the time from which the bodies go on with them. */
  solve(hit: PendingHit): number {
    const { manifold } = this.parts
    manifold.find(hit)
    for (let side = 0; side < 2; side++) this.rewindSpin(side)
    // A sweep that has run out of steps ends in the open.
    if (hit.touch.distance > TOUCH_GAP) return manifold.time
    this.findPointOfImpact()
    if (impact.approachSpeed <= 0) return manifold.time
    this.push(manifold.isSwapped ? hit.b : hit.a, manifold.isSwapped ? hit.a : hit.b)
    return manifold.time
  }

  /** A body that waits from the last hit on does not fall, so it gives back the speed that it would have gained. */
  takeBackFall(body: number): void {
    const { bodies, paths, manifold } = this.parts
    const at = body * STATE_STRIDE + STATE_LINEAR
    readVector(velocity, bodies.states, at)
    writeVector(bodies.states, at, addScaled(velocity, velocity, this.gravityOn(body), manifold.time - paths.seconds))
  }

  /** A state's spin goes with its pose at the end of the slice. About the body's own axes, it has the same energy. */
  private rewindSpin(side: number): void {
    const { bodies, manifold } = this.parts
    const body = manifold.bodies[side]
    if (bodies.motion[body] !== DYNAMIC) return
    bodies.beginStep(body)
    const at = body * STATE_STRIDE + STATE_ANGULAR
    const { rotation } = bodies.readPose(endPose, body)
    rotateBack(velocity, normalizeQuat(rotation, rotation), readVector(velocity, bodies.states, at))
    writeVector(bodies.states, at, rotate(velocity, manifold.poses[side].rotation, velocity))
  }

  /** A face strikes with its middle. If only a corner closes in, that corner does. */
  private findPointOfImpact(): void {
    const { points, count, middle, normal } = this.parts.manifold
    readVector(impact.normal, normal)
    let fastest = 0
    let most = Number.NEGATIVE_INFINITY
    for (let i = 0; i < count; i++) {
      this.measureAt(points[i])
      if (impact.approachSpeed <= most) continue
      most = impact.approachSpeed
      fastest = i
    }
    this.measureAt(middle)
    if (impact.approachSpeed < most / 2) this.measureAt(points[fastest])
  }

  private measureAt(point: Vec3): void {
    const { bodies, manifold } = this.parts
    readVector(impact.point, point)
    impact.approachSpeed = 0
    for (let side = 0; side < 2; side++) {
      const body = manifold.bodies[side]
      readVector(side === 0 ? impact.velocityA : impact.velocityB, bodies.states, body * STATE_STRIDE + STATE_LINEAR)
      bodies.velocityAt(velocity, bodies.states, body, subtract(arm, point, manifold.poses[side].position))
      impact.approachSpeed += dot(velocity, impact.normal) * (side === 0 ? -1 : 1)
    }
  }

  /** `a` is the collider of the manifold's first body. */
  private push(a: number, b: number): void {
    const { bodies, colliders, paths, strikes, recorder, manifold } = this.parts
    const { impulses } = this
    const { approachSpeed } = impact
    let yielding = 0
    let setOff = 0
    for (let side = 0; side < 2; side++) {
      const { position, rotation } = manifold.poses[side]
      const { inertia } = bodies.get(manifold.bodies[side])
      yielding += mobility(inertia, rotation, subtract(arm, impact.point, position), impact.normal)
      setOff = Math.max(setOff, paths.of(manifold.bodies[side]).lastLeg.start)
    }
    if (yielding <= 0) return
    const restitution = strikes.restitutionOf(a, b)
    impulses.restitution = this.isFastEnoughToBounce() ? restitution : 0
    impulses.friction = combineFriction(colliders.get(a).material, colliders.get(b).material)
    readSurfaceVelocity(impulses.slip, this.parts, a, manifold.normal)
    subtract(impulses.slip, impulses.slip, readSurfaceVelocity(velocity, this.parts, b, manifold.normal))
    impulses.firmSide = this.isPinched(0) ? 0 : this.isPinched(1) ? 1 : NO_SIDE
    if (impulses.firmSide !== NO_SIDE) {
      const at = manifold.bodies[impulses.firmSide] * STATE_STRIDE
      bodies.states.fill(0, at + STATE_LINEAR, at + STATE_STRIDE)
    }
    this.measureFall()
    impulses.solve(manifold)
    if (bodies.motion[manifold.bodies[1]] === STATIC) {
      const path = paths.of(manifold.bodies[0])
      readVector(path.wallNormal, manifold.normal)
      readVector(path.wallPosition, manifold.poses[0].position)
    }

    // What lay on the surface already when it set off is being pressed into it, and does not strike it.
    const wasClear = (manifold.time - setOff) * approachSpeed > TOUCH_GAP
    const isStrike = approachSpeed >= MIN_STRIKE_SPEED && (wasClear || !recorder.wereTouching(a, b))
    impact.gap = 0
    impact.impulse = isStrike ? ((1 + restitution) * approachSpeed) / yielding : 0
    recorder.submit(a, b, impact, manifold.time)
  }

  /**
   * Whether a heavy body drives this side into a wall that it still touches, too squarely for it to slip out. It is then
   * as firm as the wall. Passing the load on hit by hit would take as many hits as the ratio of their masses.
   */
  private isPinched(side: number): boolean {
    const { bodies, paths, manifold } = this.parts
    const { wallNormal, wallPosition } = paths.of(manifold.bodies[side])
    const friction = Math.min(Math.max(this.impulses.friction, MIN_PINCH_FRICTION), MAX_PINCH_FRICTION)
    // Friction holds a wedge of up to twice its angle.
    const leastCosine = (1 - friction * friction) / (1 + friction * friction)
    if (dot(wallNormal, manifold.normal) * (side === 0 ? -1 : 1) < leastCosine) return false
    const other = manifold.bodies[1 - side]
    const { mass } = bodies.get(manifold.bodies[side]).inertia
    if (bodies.motion[other] !== DYNAMIC || bodies.get(other).inertia.mass <= PINCH_MASS_RATIO * mass) return false
    return dot(subtract(arm, manifold.poses[side].position, wallPosition), wallNormal) < TOUCH_GAP
  }

  /** See {@link SLOWEST_BOUNCE_SPEED}. */
  private isFastEnoughToBounce(): boolean {
    const { bodies, manifold, settings } = this.parts
    let pull = 0
    for (let side = 0; side < 2; side++) {
      const { values } = bodies.get(manifold.bodies[side])
      if (values.motion !== 'dynamic') continue
      const along = dot(bodies.gravityOn(manifold.bodies[side], settings.value.gravity), impact.normal)
      pull = Math.max(pull, Math.abs(along * values.gravityScale))
    }
    const fallSpeed = pull * BOUNCE_FALL_TIME
    return impact.approachSpeed >= Math.min(Math.max(fallSpeed, SLOWEST_BOUNCE_SPEED), MIN_BOUNCE_SPEED)
  }

  private measureFall(): void {
    const { paths, manifold } = this.parts
    const { fall, firmSide } = this.impulses
    setVector(fall, 0, 0, 0)
    for (let side = 0; side < 2; side++) {
      const { body, isHalted } = paths.of(manifold.bodies[side])
      const seconds = (isHalted ? paths.seconds : manifold.time) - paths.seconds / 2
      if (side !== firmSide) addScaled(fall, fall, this.gravityOn(body), side === 0 ? seconds : -seconds)
    }
  }

  private gravityOn(body: number): Vec3 {
    const { bodies, settings } = this.parts
    const { values } = bodies.get(body)
    const pull = bodies.gravityOn(body, settings.value.gravity)
    for (let axis = 0; axis < 3; axis++) {
      const isFree = values.motion === 'dynamic' && !values.lockPosition[axis]
      gravity[axis] = isFree ? pull[axis] * values.gravityScale : 0
    }
    return gravity
  }
}
