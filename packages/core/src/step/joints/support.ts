import { FIRST_ROTATION, type JointDescription } from '../../backend/joints.js'
import { IntSet } from '../../base/collections/int-set.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, length, readVector, scale, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { NORMAL } from '../../state/contacts/contact.js'
import { IS_SENSOR, IS_SUBMITTED, PAIR_FLOATS, type PairTable } from '../../state/contacts/pair-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'

/** m/s². Friction that slows a body by this much soon stops one that is slow enough to sleep. */
const FIRM_BRAKING = 0.1
/** The sine of the least slope of a contact's normal at which a body lies on the other, and does not just brush it. */
const LEAST_RISE = 0.1
/** A body floats if a fluid leaves it less than this share of its weight. */
const LEAST_NET_SHARE = 0.05

const normal = vec3()
const net = vec3()

export interface SupportParts {
  joints: JointTable
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  settings: { readonly value: { readonly gravity: Vec3 } }
}

/**
 * Finds whether friction holds a body: whether it lies on something that is not dynamic, directly, through other bodies, or
 * through stiff joints to those, as the raised arm of a ragdoll does. It keeps its answers until `forget`.
 */
export class Support {
  private readonly reached: IntSet
  private readonly supported: IntSet
  private readonly unsupported: IntSet

  constructor(
    capacity: number,
    private readonly parts: SupportParts,
  ) {
    this.reached = new IntSet(capacity)
    this.supported = new IntSet(capacity)
    this.unsupported = new IntSet(capacity)
  }

  holds(body: number): boolean {
    const { reached } = this
    let isFound = false
    reached.add(body)
    for (let i = 0; i < reached.count && !isFound; i++) {
      const next = reached.items[i]
      if (this.unsupported.has(next)) continue
      isFound = this.supported.has(next) || this.followContacts(next)
      if (!isFound) this.followJoints(next)
    }
    if (isFound) this.supported.add(body)
    else for (let i = 0; i < reached.count; i++) this.unsupported.add(reached.items[i])
    reached.clear()
    return isFound
  }

  forget(): void {
    this.supported.clear()
    this.unsupported.clear()
  }

  /** Adds what a body lies on to `reached`. Returns true as soon as any of that is not dynamic. */
  private followContacts(body: number): boolean {
    const { bodies, colliders, pairs } = this.parts
    const gravity = this.weightOf(body)
    const members = bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) {
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
        const other = colliders.body[pairs.colliderAt(end ^ 1)]
        if (other === 0 || pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) continue
        // The normal points to the first collider of the pair.
        readVector(normal, pairs.rows.floats, (end >> 1) * PAIR_FLOATS + NORMAL)
        if (dot(normal, gravity) * (end & 1 ? 1 : -1) <= LEAST_RISE * length(gravity)) continue
        if (bodies.motion[other] !== DYNAMIC) return true
        this.reached.add(other)
      }
    }
    return false
  }

  /** Only its direction counts. What is lighter than a fluid lies on the ceiling. */
  private weightOf(body: number): Vec3 {
    const { bodies, settings } = this.parts
    const gravity = bodies.gravityOn(body, settings.value.gravity)
    if (!bodies.fields) return gravity
    bodies.fields.addPush(scale(net, gravity, bodies.mass[body] * bodies.gravityScale[body]), body, false)
    return length(net) > LEAST_NET_SHARE * bodies.mass[body] * length(gravity) ? net : gravity
  }

  private followJoints(body: number): void {
    const { bodies, joints } = this.parts
    for (const joint of joints.of(bodies.entity[body])) {
      const { held } = joints.get(joint)
      if (!held) continue
      const other = held.a.body === body ? held.b.body : held.a.body
      if (bodies.motion[other] === DYNAMIC && this.isStiff(held, body)) this.reached.add(other)
    }
  }

  /** Whether each axis of a joint is locked, or has firm friction for one of its bodies. */
  private isStiff({ a, b, axes }: JointDescription, body: number): boolean {
    const force = FIRM_BRAKING * this.parts.bodies.mass[body]
    const torque = force * length((a.body === body ? a : b).frame.position)
    for (let i = 0; i < axes.length; i++) {
      const { min, max, limitSpring, friction } = axes[i]
      if ((min !== max || limitSpring) && friction <= (i < FIRST_ROTATION ? force : torque)) return false
    }
    return true
  }
}
