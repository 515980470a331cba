import { CONTACT_RANGE, STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import type { JointLoad } from '../../backend/joints.js'
import { combineFriction } from '../../backend/materials.js'
import type { Clock } from '../../base/clock.js'
import { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose } from '../../base/math/pose.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import {
  add,
  addScaled,
  clampLength,
  cross,
  dot,
  multiply,
  readVector,
  scale,
  subtract,
  vec3,
} from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Forces } from '../../state/bodies/forces.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { readSurfaceVelocity } from '../../state/colliders/directions.js'
import { Impact } from '../../state/contacts/contact.js'
import type { ContactGroups } from '../../state/contacts/groups.js'
import { FIRST_GROUP, IS_SENSOR, IS_SUBMITTED, PAIR_INTS, type PairTable } from '../../state/contacts/pair-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { EngineLink } from '../bodies/engine-link.js'

/** Metres. A place of a pair that is further open than this bears nothing. */
const OPEN_GAP = CONTACT_RANGE / 4

const NO_FORCE = vec3()
const place = new Impact()
const pose = createPose()
const load: JointLoad = { force: ANY_DOUBLE, torque: ANY_DOUBLE, overloaded: false }
/** Gravity, fields and the game's forces on the body, in newtons. */
const push = vec3()
const arm = vec3()
const momentum = vec3()
const velocity = vec3()
const spare = vec3()

/** The place that a body presses on hardest. */
class Footing {
  other = 0
  /** Newtons. */
  force = ANY_DOUBLE
  coefficient = ANY_DOUBLE
  readonly point = vec3()
  readonly normal = vec3()
}
const footing = new Footing()

export interface RollingResistanceParts {
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  groups: ContactGroups
  joints: JointTable
  forces: Forces
  link: EngineLink
  clock: Clock
}

/**
 * Brakes round bodies with a torque of up to coefficient × radius × normal force. Engines do not report that force, so it
 * is taken from gravity, the game's forces and the load on the body's joints.
 */
export class RollingResistance {
  private readonly rollers: IntSet

  constructor(
    capacity: number,
    private readonly parts: RollingResistanceParts,
  ) {
    this.rollers = new IntSet(capacity)
  }

  /** Once the forces of a tick are known. */
  planTick(gravity: Vec3): void {
    const { colliders, pairs } = this.parts
    const { rollers } = this
    if (colliders.resistingRolling.count === 0) return
    for (let i = 0; i < pairs.active.count; i++) {
      const a = pairs.colliderAt(2 * pairs.active.items[i])
      const b = pairs.colliderAt(2 * pairs.active.items[i] + 1)
      if (!colliders.resistingRolling.has(a) && !colliders.resistingRolling.has(b)) continue
      if (this.rolls(a)) rollers.add(colliders.body[a])
      if (this.rolls(b)) rollers.add(colliders.body[b])
    }
    rollers.sort()
    for (let i = 0; i < rollers.count; i++)
      if (this.findFooting(rollers.items[i], gravity)) this.brake(rollers.items[i])
    rollers.clear()
  }

  private rolls(collider: number): boolean {
    const { bodies, colliders } = this.parts
    const body = colliders.body[collider]
    if (bodies.motion[body] !== DYNAMIC || bodies.asleep[body]) return false
    const { parts } = colliders.get(collider)
    for (let i = 0; i < parts.length; i++) {
      const { type } = parts[i].geometry
      if (type === 'sphere' || type === 'capsule' || type === 'cylinder') return true
    }
    return false
  }

  /** Sets `push` and `footing`, and says whether that resists. */
  private findFooting(body: number, gravity: Vec3): boolean {
    const { bodies, pairs, forces } = this.parts
    const { values, colliders: members } = bodies.get(body)
    addScaled(
      push,
      forces.readForce(push, body),
      bodies.gravityOn(body, gravity),
      bodies.mass[body] * values.gravityScale,
    )
    bodies.fields?.addPush(push, body, false)
    footing.force = 0
    for (let i = 0; i < members.length; i++) {
      if (!this.rolls(members[i])) continue
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) this.consider(end)
    }
    return footing.force > 0 && footing.coefficient > 0
  }

  private consider(end: number): void {
    const { colliders, pairs, groups } = this.parts
    if (pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) return
    const own = colliders.get(pairs.colliderAt(end))
    const other = pairs.colliderAt(end ^ 1)
    for (let group = pairs.rows.ints[(end >> 1) * PAIR_INTS + FIRST_GROUP]; group !== 0; group = groups.next(group)) {
      groups.read(group, place)
      if (end & 1) scale(place.normal, place.normal, -1)
      const force = -dot(push, place.normal)
      // Pairs come in the engine's order, so a tie goes to the lower entity.
      if (place.gap > OPEN_GAP || force < footing.force || (force === footing.force && other > footing.other)) continue
      const { values, material } = colliders.get(other)
      footing.other = other
      footing.force = force
      // A ball that is braked harder than friction can hold would slide instead.
      footing.coefficient = Math.min(
        Math.max(own.values.rollingResistance, values.rollingResistance),
        combineFriction(own.material, material),
      )
      readVector(footing.point, place.point)
      readVector(footing.normal, place.normal)
    }
  }

  /** Friction leaves the angular momentum about the contact as it is, so the torque that cancels that stops the body. */
  private brake(body: number): void {
    const { bodies, colliders, forces, clock } = this.parts
    const { states } = bodies
    const ground = colliders.body[footing.other]
    scale(arm, bodies.armTo(arm, bodies.startStates(body), body, footing.point), -1)

    readVector(momentum, states, body * STATE_STRIDE + STATE_ANGULAR)
    subtract(momentum, momentum, readVector(spare, states, ground * STATE_STRIDE + STATE_ANGULAR))
    const { rotation } = bodies.readPose(pose, body)
    rotate(
      momentum,
      rotation,
      multiply(momentum, rotateBack(momentum, rotation, momentum), bodies.get(body).inertia.moments),
    )
    bodies.velocityAt(velocity, states, ground, bodies.armTo(spare, states, ground, pose.position))
    add(velocity, velocity, readSurfaceVelocity(spare, this.parts, footing.other, footing.normal))
    subtract(velocity, readVector(spare, states, body * STATE_STRIDE + STATE_LINEAR), velocity)
    addScaled(momentum, momentum, cross(spare, arm, velocity), bodies.mass[body])

    const torque = add(momentum, scale(momentum, momentum, 1 / clock.dt), cross(spare, arm, push))
    const radius = Math.abs(dot(arm, footing.normal))
    clampLength(torque, footing.coefficient * radius * (footing.force + this.jointLoadOn(body)))
    if (bodies.motion[ground] === DYNAMIC && !bodies.asleep[ground]) forces.add(ground, NO_FORCE, torque, true)
    forces.add(body, NO_FORCE, scale(torque, torque, -1), true)
  }

  /** Newtons: what a wheel's axle adds to its own weight. */
  private jointLoadOn(body: number): number {
    const { bodies, joints, link } = this.parts
    const attached = joints.of(bodies.entity[body])
    let most = 0
    if (attached.size === 0) return most
    for (const joint of attached) {
      if (!joints.get(joint).held) continue
      link.engine.joints?.readLoad(joint, load)
      most = Math.max(most, load.force)
    }
    return most
  }
}
