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
import type { EngineLink } from '../bodies/engine-link.js'
import type { JointGroups } from './groups.js'

/** m/s². A joint that could speed up a body by this much presses it hard. A rope that only lies on the ground does not. */
const HARD_PRESS = 150
/** The cosine above which two normals are the same. */
const SAME_NORMAL = 0.9999

const load: JointLoad = { force: ANY_DOUBLE, torque: ANY_DOUBLE, overloaded: false }
const reported = vec3()

export interface GroundSearchParts {
  joints: JointTable
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  link: EngineLink
}

/** Finds the light bodies that joints press against static ones: the wheels of a heavy cart, or a taut rope over a beam. */
export class GroundSearch {
  /** Each static collider, followed by the light one. */
  readonly pairs = new IntList()
  private readonly found: IntSet

  constructor(
    capacity: number,
    private readonly parts: GroundSearchParts,
    private readonly groups: JointGroups,
  ) {
    this.found = new IntSet(capacity)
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
  }

  /** Whether a normal may be that of a seam, which an engine hides. That is so unless the engine has found the same. */
  mayBeSeam(ground: number, light: number, normal: Vec3): boolean {
    const { pairs, colliders } = this.parts
    const { bodyParts } = colliders.get(ground)
    const { type } = bodyParts[0].geometry
    if (bodyParts.length === 1 && (type === 'cylinder' || type === 'capsule' || type === 'sphere')) return false
    const pair = pairs.findEitherWay(ground, light)
    if (pair === 0) return true
    return Math.abs(dot(readVector(reported, pairs.rows.floats, pair * PAIR_FLOATS + NORMAL), normal)) < SAME_NORMAL
  }

  private searchAround(body: number, light: number): void {
    const { bodies, colliders, pairs } = this.parts
    const { found } = this
    for (let end = pairs.firstEnd[light]; end !== 0; end = pairs.nextEnd(end)) {
      const other = pairs.colliderAt(end ^ 1)
      if (colliders.body[other] === 0 || pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) continue
      if (bodies.motion[colliders.body[other]] === STATIC) found.add(other)
    }
    if (found.count > 0 && this.isPressed(body)) {
      found.sort()
      for (let i = 0; i < found.count; i++) {
        this.pairs.push(found.items[i])
        this.pairs.push(light)
      }
    }
    found.clear()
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
