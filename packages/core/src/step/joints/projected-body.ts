import { STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { Rows } from '../../base/collections/rows.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, writePose } from '../../base/math/pose.js'
import { integrateQuat, turnBetween } from '../../base/math/quaternion.js'
import { addScaled, cross, length, multiply, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { createTouch } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { mobility, spinFrom } from '../../state/bodies/inertia.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import type { Space } from '../../state/space.js'

/** Metres within which an obstacle's distance is measured. */
const LOOKOUT = 0.15
/** Metres that a body may sink into an obstacle, unless it began deeper. It is pushed out to half of that. */
const ALLOWED_DEPTH = 0.008
/** The longest stride. A safe travel is half the body's radius, so its centre cannot cross a surface in one stride. */
const STRIDE_IN_SAFE_TRAVELS = 1.5
const MAX_PUSHES = 4
/** A dynamic body is in the way if it is this many times as heavy. The engine's next step moves a lighter one aside. */
const HEAVY = 2

// The columns of an obstacle.
const OWN = 0
const OTHER = 1
/** Metres that the body can still move without touching it. */
const CLEARANCE = 0
const DEPTH = 1

const pose = createPose()
const touch = createTouch()
const move = vec3()
const turn = vec3()
const arm = vec3()
const bounds = new Float64Array(6)
const nearby = new IntList()

export interface ProjectedBodyParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
  space: Space
}

/** A body whose state is moved outside the engine, in strides too short to take it through anything. */
export class ProjectedBody {
  body = 0
  hasMoved = false
  /** The last pose that was clear of its obstacles. */
  private readonly safe = createPose()
  /** Obstacles are known as long as its centre stays within `range` of `start`. */
  private readonly start = createPose()
  private range = ANY_DOUBLE
  private readonly obstacles = new Rows(2, 2)
  private count = 0

  constructor(private readonly parts: ProjectedBodyParts) {}

  /** The bodies of `group` move with it, and are no obstacles. */
  begin(body: number, range: number, group: IntSet): void {
    const { bodies, space } = this.parts
    this.body = body
    this.range = range
    this.count = 0
    this.hasMoved = false
    bodies.readPose(this.safe, body)
    const { position } = bodies.readPose(this.start, body)
    const parts = bodies.descriptionOf(body)?.parts ?? []
    let radius = 0
    for (let i = 0; i < parts.length; i++) {
      radius = Math.max(radius, length(parts[i].position) + parts[i].geometry.outerRadius)
    }
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = position[axis] - radius - range
      bounds[axis + 3] = position[axis] + radius + range
    }
    nearby.clear()
    space.refresh(space.everything).tree.query(bounds, nearby)
    for (let i = 0; i < nearby.count; i++) this.consider(nearby.items[i], group)
  }

  /** Call when its state has been moved: takes it as far that way as is safe, sliding along what it meets. */
  stride(): void {
    const { bodies } = this.parts
    const { body, safe } = this
    const { floats } = this.obstacles
    bodies.readPose(pose, body)
    subtract(move, pose.position, safe.position)
    turnBetween(turn, safe.rotation, pose.rotation)
    const wanted = length(move) + length(turn) * bodies.turnReach[body]
    if (length(move) + length(turn) === 0) return
    let clearance = Number.POSITIVE_INFINITY
    for (let i = 0; i < this.count; i++) clearance = Math.min(clearance, floats[2 * i + CLEARANCE])
    const allowed = Math.max(clearance, 0) + STRIDE_IN_SAFE_TRAVELS * bodies.safeTravel[body]
    if (wanted > allowed) {
      addScaled(pose.position, safe.position, move, allowed / wanted)
      integrateQuat(pose.rotation, safe.rotation, turn, allowed / wanted)
    }
    for (let i = 0; i < this.count; i++) floats[2 * i + CLEARANCE] -= Math.min(wanted, allowed)
    writePose(bodies.states, body * STATE_STRIDE, pose)

    if (this.getClear() && length(subtract(move, pose.position, this.start.position)) <= this.range) {
      bodies.readPose(safe, body)
      this.hasMoved = true
      return
    }
    writePose(bodies.states, body * STATE_STRIDE, safe)
    for (let i = 0; i < this.count; i++) floats[2 * i + CLEARANCE] = 0
  }

  private consider(other: number, group: IntSet): void {
    const { bodies, colliders, filter, space } = this.parts
    const otherBody = colliders.body[other]
    const { inertia, colliders: members } = bodies.get(this.body)
    if (group.has(otherBody)) return
    if (bodies.motion[otherBody] === DYNAMIC && bodies.get(otherBody).inertia.mass < HEAVY * inertia.mass) return
    for (let i = 0; i < members.length; i++) {
      if (filter.meeting(members[i], other) !== SOLVED) continue
      const at = 2 * this.count
      this.obstacles.reserve(this.count++)
      const { ints, floats } = this.obstacles
      ints[at + OWN] = members[i]
      ints[at + OTHER] = other
      floats[at + CLEARANCE] = space.nearest(members[i], other, LOOKOUT, touch) ? touch.distance : LOOKOUT
      floats[at + DEPTH] = Math.max(-floats[at + CLEARANCE], ALLOWED_DEPTH)
    }
  }

  /** Pushes it out of its obstacles, and says whether that worked. */
  private getClear(): boolean {
    const { ints, floats } = this.obstacles
    for (let pushes = 0, at = 0; at < 2 * this.count; at += 2) {
      if (floats[at + CLEARANCE] > 0) continue
      const isNear = this.parts.space.nearest(ints[at + OWN], ints[at + OTHER], LOOKOUT, touch)
      floats[at + CLEARANCE] = isNear ? touch.distance : LOOKOUT
      if (floats[at + CLEARANCE] >= -floats[at + DEPTH]) continue
      if (pushes++ === MAX_PUSHES || !this.pushOut(at)) return false
      at = -2
    }
    return true
  }

  private pushOut(obstacle: number): boolean {
    const { bodies } = this.parts
    const { floats } = this.obstacles
    const { body } = this
    const { inertia } = bodies.get(body)
    subtract(arm, touch.point, pose.position)
    const yielding = mobility(inertia, pose.rotation, arm, touch.normal)
    if (yielding <= 0) return false
    const push = (-touch.distance - floats[obstacle + DEPTH] + ALLOWED_DEPTH / 2) / yielding
    multiply(move, touch.normal, inertia.inverseMass)
    spinFrom(turn, inertia, pose.rotation, cross(turn, arm, touch.normal))
    addScaled(pose.position, pose.position, move, push)
    integrateQuat(pose.rotation, pose.rotation, turn, push)
    writePose(bodies.states, body * STATE_STRIDE, pose)
    const travel = (length(move) + length(turn) * bodies.turnReach[body]) * push
    for (let i = 0; i < this.count; i++) floats[2 * i + CLEARANCE] -= travel
    floats[obstacle + CLEARANCE] = 0
    return true
  }
}
