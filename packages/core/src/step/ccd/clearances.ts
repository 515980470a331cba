import { type BodyPart, STATE_ROTATION, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose } from '../../base/math/pose.js'
import { rotate } from '../../base/math/quaternion.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, length, readVector, vec3 } from '../../base/math/vector.js'
import type { GrowingColumn } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import { type Clearance, shrinkToClear } from '../../geometry/distance/clearance.js'
import { Placed } from '../../geometry/placed.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Space } from '../../state/space.js'

/** Metres. The radius of a part's core, and the share of its inner radius that a core has at most. */
const CORE_RADIUS = 0.002
const MAX_CORE_SHARE = 0.25

/** A measurement looks this share of a part's inner radius far, which stops short of the ground that it rests on. */
const RESTING_SHARE = 0.8
/** It also looks as far as the body would move in this many slices, up to so many metres. */
const SLICES_AHEAD = 16
const MAX_LOOKOUT = 4
const SLICES_AHEAD_FOR_TRIANGLES = 2
const MAX_LOOKOUT_FOR_TRIANGLES = 0.25

// A row is the pose at which a body was measured, and then these.
/** Metres that each core could move from there without touching anything static. */
const CLEARANCE = 7
/** Metres from the body's centre to its farthest core. */
const LEVER = 8
/** 1 if it has one part, at its centre. Its record need not be fetched then, which would take as long as the rest. */
const IS_SIMPLE = 9
const STRIDE = 10

const pose = createPose()
const target = new Placed()
const ball: Clearance = { centre: vec3(), radius: ANY_DOUBLE, triangleRange: ANY_DOUBLE }
const bounds = new Float64Array(6)
const nearby = new IntList()

/** The radius of the small ball at a part's centre that is kept out of static geometry. */
export function coreRadiusOf({ geometry }: BodyPart): number {
  return Math.min(CORE_RADIUS, geometry.innerRadius * MAX_CORE_SHARE)
}

/** Remembers how far each body is from static geometry, so that it need not be looked at until it has moved that far. */
export class Clearances {
  private readonly column: GrowingColumn<Float64Array>
  /** Of the body and the part being measured, in metres. */
  private travel = ANY_DOUBLE
  private innerRadius = ANY_DOUBLE

  constructor(
    store: StateStore,
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly space: Space,
  ) {
    this.column = store.growingColumn(Float64Array, STRIDE, bodies.ids)
  }

  private get rows(): Float64Array {
    return this.column.array
  }

  forget(body: number): void {
    this.rows[body * STRIDE + CLEARANCE] = 0
    this.rows[body * STRIDE + IS_SIMPLE] = 0
  }

  shift(offset: Vec3): void {
    shiftPoints(this.rows, STRIDE, 0, this.bodies.ids.highest + 1, offset)
  }

  forgetAll(): void {
    for (let body = 1; body <= this.bodies.ids.highest; body++) this.forget(body)
  }

  /** Whether the body's cores, posed as in `states`, are within the free space that was last measured. */
  covers(body: number, states: Float64Array): boolean {
    const { rows } = this
    const row = body * STRIDE
    const at = body * STATE_STRIDE
    const x = states[at] - rows[row]
    const y = states[at + 1] - rows[row + 1]
    const z = states[at + 2] - rows[row + 2]
    let room = rows[row + CLEARANCE]
    if (rows[row + LEVER] > 0) {
      // A turn moves a point by at most its distance from the centre, times twice the distance between the quaternions.
      let apart = 0
      let apartIfNegated = 0
      for (let i = STATE_ROTATION; i < STATE_ROTATION + 4; i++) {
        apart += (states[at + i] - rows[row + i]) * (states[at + i] - rows[row + i])
        apartIfNegated += (states[at + i] + rows[row + i]) * (states[at + i] + rows[row + i])
      }
      room -= 2 * rows[row + LEVER] * Math.sqrt(Math.min(apart, apartIfNegated))
    }
    return room > 0 && x * x + y * y + z * z < room * room
  }

  /** Measures the free space around a body that has moved in this slice. Filters are left out, as they may change. */
  measure(body: number): void {
    const { bodies, rows } = this
    const { states, before } = bodies
    const row = body * STRIDE
    const at = body * STATE_STRIDE
    const x = states[at] - before[at]
    const y = states[at + 1] - before[at + 1]
    const z = states[at + 2] - before[at + 2]
    this.travel = Math.sqrt(x * x + y * y + z * z)
    for (let i = 0; i < CLEARANCE; i++) rows[row + i] = states[at + i]
    rows[row + CLEARANCE] = Number.POSITIVE_INFINITY
    rows[row + LEVER] = 0
    if (rows[row + IS_SIMPLE]) {
      readVector(ball.centre, states, at)
      this.innerRadius = bodies.thinnest[body]
      this.measurePart(row)
      return
    }
    const parts = bodies.descriptionOf(body)?.parts
    bodies.readPose(pose, body)
    for (let i = 0; parts && i < parts.length; i++) {
      add(ball.centre, pose.position, rotate(ball.centre, pose.rotation, parts[i].position))
      this.innerRadius = parts[i].geometry.innerRadius
      this.measurePart(row)
      rows[row + LEVER] = Math.max(rows[row + LEVER], length(parts[i].position))
    }
    if (parts?.length === 1 && rows[row + LEVER] === 0) rows[row + IS_SIMPLE] = 1
  }

  private measurePart(row: number): void {
    const { rows, travel, innerRadius } = this
    const resting = innerRadius * RESTING_SHARE
    ball.radius = resting + Math.min(travel * SLICES_AHEAD, MAX_LOOKOUT)
    ball.triangleRange = resting + Math.min(travel * SLICES_AHEAD_FOR_TRIANGLES, MAX_LOOKOUT_FOR_TRIANGLES)
    this.shrinkBall()
    const room = ball.radius - Math.min(CORE_RADIUS, innerRadius * MAX_CORE_SHARE)
    rows[row + CLEARANCE] = Math.min(rows[row + CLEARANCE], room)
  }

  private shrinkBall(): void {
    const { colliders, space } = this
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = ball.centre[axis] - ball.radius
      bounds[axis + 3] = ball.centre[axis] + ball.radius
    }
    nearby.clear()
    space.statics.tree.query(bounds, nearby)
    for (let i = 0; i < nearby.count; i++) {
      const collider = nearby.items[i]
      const parts = colliders.get(collider).bodyParts
      for (let k = 0; k < parts.length && ball.radius > 0; k++) {
        shrinkToClear(ball, space.place(target, parts[k], colliders.body[collider]))
      }
    }
  }
}
