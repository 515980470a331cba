import type { JointLoad } from '../../backend/joints.js'
import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, readVector, vec3 } from '../../base/math/vector.js'
import { STATIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { NORMAL } from '../../state/contacts/contact.js'
import { IS_SENSOR, IS_SUBMITTED, PAIR_FLOATS, type PairTable } from '../../state/contacts/pair-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { Space } from '../../state/space.js'
import type { EngineLink } from '../bodies/engine-link.js'
import type { JointGroups } from './groups.js'

/** m/s². A joint that could speed up a body by this much presses it hard. A rope that only lies on the ground does not. */
const HARD_PRESS = 150
/** The cosine above which two normals are the same, and that above which one may have turned into the other in a step. */
const SAME_NORMAL = 0.999999
const LIKE_NORMAL = 0.9999

const load: JointLoad = { force: ANY_DOUBLE, torque: ANY_DOUBLE, overloaded: false }
const reported = vec3()
const nearby = new IntList()

export interface GroundSearchParts {
  joints: JointTable
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  link: EngineLink
  space: Space
}

/** Finds the light bodies that joints press against static ones: the wheels of a heavy cart, or a taut rope over a beam. */
export class GroundSearch {
  /** Each static collider, followed by the light one. */
  readonly pairs = new IntList()
  /**
   * The light colliders that have a contact with the ground already. Such a wheel gets the next tile even while it bears
   * nothing, or it never would again. `run` empties it.
   */
  readonly grounded: IntSet

  constructor(
    capacity: number,
    private readonly parts: GroundSearchParts,
    private readonly groups: JointGroups,
  ) {
    this.grounded = new IntSet(capacity)
  }

  /** It goes by the contacts and the loads of the last step. */
  run(): void {
    const { bodies } = this.parts
    const { items, count } = this.groups.burdened
    this.pairs.clear()
    for (let i = 0; i < count; i++) {
      if (bodies.asleep[items[i]]) continue
      const members = bodies.get(items[i]).colliders
      for (let k = 0; k < members.length; k++) this.searchAround(items[i], members[k])
    }
    this.grounded.clear()
  }

  /**
   * Whether a normal may be that of a seam, which an engine hides. That is so unless the engine has found the same, on this
   * static collider or on another: a wheel is over the next tile a step before the engine tells of that. One that is only
   * like the engine's is that of a real edge, if no other collider is there to make a seam with.
   */
  mayBeSeam(ground: number, light: number, normal: Vec3): boolean {
    const { pairs, colliders } = this.parts
    const { bodyParts } = colliders.get(ground)
    const { type } = bodyParts[0].geometry
    if (bodyParts.length === 1 && (type === 'cylinder' || type === 'capsule' || type === 'sphere')) return false
    let isLikeOwn = false
    let isLikeOther = false
    for (let end = pairs.firstEnd[light]; end !== 0; end = pairs.nextEnd(end)) {
      if (!this.isOnStatic(end)) continue
      readVector(reported, pairs.rows.floats, (end >> 1) * PAIR_FLOATS + NORMAL)
      const cosine = Math.abs(dot(reported, normal))
      if (cosine >= SAME_NORMAL) return false
      if (cosine < LIKE_NORMAL) continue
      if (pairs.colliderAt(end ^ 1) === ground) isLikeOwn = true
      else isLikeOther = true
    }
    return isLikeOther || !isLikeOwn
  }

  private searchAround(body: number, light: number): void {
    const { space } = this.parts
    if (!this.grounded.has(light) && !(this.touchesStatic(light) && this.isPressed(body))) return
    space.findNear(light, space.statics, nearby)
    for (let i = 0; i < nearby.count; i++) {
      this.pairs.push(nearby.items[i])
      this.pairs.push(light)
    }
  }

  private touchesStatic(light: number): boolean {
    const { pairs } = this.parts
    for (let end = pairs.firstEnd[light]; end !== 0; end = pairs.nextEnd(end)) if (this.isOnStatic(end)) return true
    return false
  }

  /** Whether the engine has found the other collider of a pair's `end`, and that is static. */
  private isOnStatic(end: number): boolean {
    const { bodies, colliders, pairs } = this.parts
    const other = colliders.body[pairs.colliderAt(end ^ 1)]
    return other !== 0 && bodies.motion[other] === STATIC && !pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)
  }

  private isPressed(body: number): boolean {
    const { bodies, joints, link } = this.parts
    for (const joint of joints.of(bodies.entity[body])) {
      if (!joints.get(joint).held) continue
      link.engine.joints?.readLoad(joint, load)
      if (load.force > HARD_PRESS * bodies.mass[body]) return true
    }
    return false
  }
}
