import { type Archive, IntList, vec3 } from '@bitphys/core/backend'
import type { Bodies } from '../bodies.js'
import { type Body, FIRST_LOCKED_TURN, LOCKED_MOVES } from '../body.js'
import { clear, type Heap, load } from '../heap.js'
import type { Manifolds } from '../manifolds.js'
import * as records from '../records.js'

const {
  BODY_ORIGIN,
  BODY_RADIUS,
  MANIFOLD_COUNT,
  MANIFOLD_IS_WEDGED,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  POINT_FRICTION,
  POINT_GAP,
  POINT_IMPULSE,
  POINT_ON_A,
  POINT_WORDS,
} = records

/** A body cannot move along a normal if the square of the normal's part along its free axes is below this. */
const LEAST_FREEDOM = 1e-4
/** Of the body's radius, squared. A shorter lever cannot turn a point clear. */
const LEAST_LEVER_SQUARED = 1e-4
/** Metres. A point with a wider gap does not hold the body. */
const TOUCHING_GAP = 0.001

/** For each awake body: the sum of the levers of its points, and then 1 if it is wedged. */
const STRIDE = 4
const IS_WEDGED = 3

const normal = vec3()
const arm = vec3()
const lever = vec3()

/**
 * Finds the contacts that locked axes make it impossible to leave, such as that of a crate with Y locked and the floor
 * that it dips into. Their points would press against each other with any force at all, and brake the body by friction.
 * A body is wedged if it cannot move along their normals, and no turn takes all their points clear. A flap that
 * rests its edge on the floor is therefore not.
 */
export class Wedges {
  /** The indices of this step's manifolds along whose normal neither body can move. */
  private readonly pinned = new IntList()
  /** The records that have `MANIFOLD_IS_WEDGED` set. */
  private readonly marked = new IntList()
  private byBody = new Float64Array(0)

  constructor(private readonly heap: Heap) {}

  serialize(archive: Archive): void {
    this.marked.serialize(archive)
  }

  mark(manifolds: Manifolds, { awakeCount, lockedCount }: Bodies): void {
    const { pinned, marked } = this
    const { floats, ints } = this.heap
    for (let index = 0; index < marked.count; index++) ints[marked.items[index] + MANIFOLD_IS_WEDGED] = 0
    marked.clear()
    if (lockedCount === 0) return
    pinned.clear()
    for (let index = 0; index < manifolds.count; index++) {
      const a = manifolds.partsA[index].body
      const b = manifolds.partsB[index].body
      if (((a.lockedAxes | b.lockedAxes) & LOCKED_MOVES) === 0) continue
      load(normal, floats, manifolds.ats[index] + MANIFOLD_NORMAL)
      if (isPinned(a) && isPinned(b)) pinned.push(index)
    }
    if (pinned.count === 0) return

    if (this.byBody.length < awakeCount * STRIDE) this.byBody = new Float64Array(2 * awakeCount * STRIDE)
    this.byBody.fill(0, 0, awakeCount * STRIDE)
    for (let pass = 0; pass < 2; pass++) {
      for (let place = 0; place < pinned.count; place++) {
        const index = pinned.items[place]
        this.visitLevers(manifolds.ats[index], manifolds.partsA[index].body, 1, pass === 0)
        this.visitLevers(manifolds.ats[index], manifolds.partsB[index].body, -1, pass === 0)
      }
    }
    for (let place = 0; place < pinned.count; place++) {
      const index = pinned.items[place]
      const a = manifolds.partsA[index].body
      const b = manifolds.partsB[index].body
      if (this.isWedged(a) || this.isWedged(b)) this.markOne(manifolds.ats[index], a.motion === 'dynamic' ? a : b)
    }
  }

  /** Adds up the levers, or else looks for a point that a turn about their sum would not take clear. */
  private visitLevers(at: number, body: Body, sign: number, isAdding: boolean): void {
    if (body.motion !== 'dynamic') return
    const { floats, ints } = this.heap
    const { byBody } = this
    const sum = body.awakeIndex * STRIDE
    const radius = floats[body.at + BODY_RADIUS]
    load(normal, floats, at + MANIFOLD_NORMAL)
    for (let index = 0; index < ints[at + MANIFOLD_COUNT]; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      if (floats[point + POINT_GAP] > TOUCHING_GAP) continue
      for (let axis = 0; axis < 3; axis++)
        arm[axis] = floats[point + POINT_ON_A + axis] - floats[body.at + BODY_ORIGIN + axis]
      lever[0] = arm[1] * normal[2] - arm[2] * normal[1]
      lever[1] = arm[2] * normal[0] - arm[0] * normal[2]
      lever[2] = arm[0] * normal[1] - arm[1] * normal[0]
      let clearing = 0
      for (let axis = 0; axis < 3; axis++) {
        if ((body.lockedAxes >> (FIRST_LOCKED_TURN + axis)) & 1) continue
        if (isAdding) byBody[sum + axis] += sign * lever[axis]
        else clearing += sign * lever[axis] * byBody[sum + axis]
      }
      if (!isAdding && clearing <= LEAST_LEVER_SQUARED * radius * radius) byBody[sum + IS_WEDGED] = 1
    }
  }

  private isWedged(body: Body): boolean {
    return body.motion === 'dynamic' && this.byBody[body.awakeIndex * STRIDE + IS_WEDGED] === 1
  }

  /** Also forgets the manifold's impulses, and puts its normal exactly along the locked axes of `body`. */
  private markOne(at: number, { lockedAxes }: Body): void {
    const { floats, ints } = this.heap
    ints[at + MANIFOLD_IS_WEDGED] = 1
    this.marked.push(at)
    for (let axis = 0; axis < 3; axis++) if (((lockedAxes >> axis) & 1) === 0) floats[at + MANIFOLD_NORMAL + axis] = 0
    for (let index = 0; index < ints[at + MANIFOLD_COUNT]; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      floats[point + POINT_IMPULSE] = 0
      clear(floats, point + POINT_FRICTION)
    }
  }
}

/** Whether the body cannot move along `normal`. */
function isPinned({ motion, lockedAxes }: Body): boolean {
  if (motion !== 'dynamic') return true
  let freedom = 0
  for (let axis = 0; axis < 3; axis++) if (((lockedAxes >> axis) & 1) === 0) freedom += normal[axis] * normal[axis]
  return freedom < LEAST_FREEDOM
}
