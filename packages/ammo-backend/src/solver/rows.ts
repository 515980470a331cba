import { ANY_DOUBLE, type Archive, type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Colliders } from '../colliders.js'
import { clear, type Heap, load } from '../heap.js'
import type { Integrator } from '../integrator.js'
import * as layout from '../layout.js'
import { ItemList } from '../pools.js'
import * as records from '../records.js'
import { Bounces } from './bounces.js'
import { ContactPoint } from './contact-point.js'
import { addSlip } from './conveyors.js'
import { aimFriction } from './friction.js'
import type { SolverBodies } from './solver-bodies.js'

const {
  ROW_AXIS_A,
  ROW_CONTACT,
  ROW_FRICTION,
  ROW_IMPULSE,
  ROW_LEAST_IMPULSE,
  ROW_MASS,
  ROW_POINT,
  ROW_PUSH_IMPULSE,
  ROW_PUSH_TARGET,
  ROW_TARGET,
  ROW_WORDS,
  SOLVER_BODY_FORCED,
  SOLVER_BODY_FREE_INVERSE_MASS,
  SOLVER_BODY_WORDS,
  SOLVER_CONTACT_ORDER,
  SOLVER_CONTACT_ROWS,
  SOLVER_FRICTION_ORDER,
  SOLVER_FRICTION_ROWS,
} = layout
const {
  MANIFOLD_CAPACITY,
  MANIFOLD_COUNT,
  MANIFOLD_IS_WEDGED,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  POINT_FRICTION,
  POINT_GAP,
  POINT_IMPULSE,
  POINT_WORDS,
} = records

/** Metres. An overlap this shallow is left alone, so that a resting contact does not come and go. */
const MAX_SLOP = 0.001
/** Of the inner radius, so that a stack of thin things loses only 2.5% of its height. */
const MAX_SLOP_SHARE = 0.05
/** Metres. A deeper overlap is undone no faster than one of this depth, as in Jolt. */
const MAX_CORRECTED_DEPTH = 0.2

/** Stored in place of a row's point, so that the impulse of a bounce does not warm-start the next step. */
const FORGOTTEN = 0

/**
 * N·s. Bullet skips the friction of a point whose impulse is zero, and so leaves in force what the point started from.
 * A point that starts from an impulse therefore keeps at least this one.
 */
const TOKEN_IMPULSE = 2 ** -60

const contact = new ContactPoint()
const normal = vec3()
const along = vec3()
const across = vec3()
/** What the step's forces and conveyors add to the velocity of A against B. */
const gain = vec3()
const wanted = vec3()

/**
 * The rows that Bullet's iterations work on: for each point one along the normal, and one or two for friction. Bullet's
 * own set-up takes as long as four iterations, knows nothing of locked axes, and takes a gap out of a rebound.
 */
export class Rows {
  /** The length of the current step, and the share of an overlap that it corrects. */
  seconds = ANY_DOUBLE
  errorReduction = ANY_DOUBLE
  /** Whether every point gets two friction rows. The second costs half as much again. */
  hasTwoTangents = false
  private readonly contacts: ItemList
  private readonly frictions: ItemList
  /** The indices of the contact rows that have an overlap to undo. */
  private readonly overlaps: ItemList
  /** 0, 1, 2 and so on. */
  private readonly inOrder: ItemList
  private readonly solverAt: number
  private readonly bounces: Bounces

  constructor(
    private readonly heap: Heap,
    solver: number,
    private readonly bodies: SolverBodies,
    private readonly colliders: Colliders,
    integrator: Integrator,
  ) {
    this.solverAt = solver >> 2
    this.contacts = new ItemList(heap, ROW_WORDS)
    this.frictions = new ItemList(heap, ROW_WORDS)
    this.overlaps = new ItemList(heap, 1)
    this.inOrder = new ItemList(heap, 1)
    this.bounces = new Bounces(heap, integrator, bodies.list, this.contacts, this.frictions)
  }

  serialize(archive: Archive): void {
    this.bodies.list.serialize(archive)
    this.contacts.serialize(archive)
    this.frictions.serialize(archive)
    this.overlaps.serialize(archive)
    this.inOrder.serialize(archive)
    if (archive.isLoading) this.inOrder.count = 0
  }

  /** Adds the rows of the manifold at `at`, and its bodies. */
  add(at: number, a: WorldPart, b: WorldPart): void {
    const { heap, contacts, colliders, seconds } = this
    this.makeRoom(a, b)
    const { floats, ints } = heap
    colliders.combine(a.collider, b.collider)
    const isWedged = ints[at + MANIFOLD_IS_WEDGED] === 1
    const friction = isWedged ? 0 : colliders.pairFriction
    const bounciness = isWedged ? 0 : colliders.pairRestitution
    const slop = Math.min(MAX_SLOP, MAX_SLOP_SHARE * Math.min(a.innerRadius, b.innerRadius))
    const count = ints[at + MANIFOLD_COUNT]
    const atA = contact.a.at
    const atB = contact.b.at
    const inverseMass = floats[atA + SOLVER_BODY_FREE_INVERSE_MASS] + floats[atB + SOLVER_BODY_FREE_INVERSE_MASS]
    const massPerPoint = 1 / (inverseMass * count)
    const perSecond = 1 / seconds
    const { velocity } = contact
    load(normal, floats, at + MANIFOLD_NORMAL)
    for (let axis = 0; axis < 3; axis++) {
      gain[axis] = floats[atA + SOLVER_BODY_FORCED + axis] - floats[atB + SOLVER_BODY_FORCED + axis]
    }
    if (bounciness > 0) this.bounces.findThreshold(a.body, b.body, normal, gain)
    const isConveyed = colliders.surfaceVelocities.size > 0 && addSlip(gain, floats, colliders, a, b, normal)
    const isCarried = contact.measureTwists(floats, normal, this)
    // The friction that holds a rider on a turntable keeps turning, so an aimed row misses a little of it. A second row at
    // every other point takes that up.
    const isRider = isCarried && a.body.motion !== b.body.motion
    const firstFriction = this.frictions.count
    let anyBounces = false

    for (let index = 0; index < count; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      const gap = floats[point + POINT_GAP]
      contact.measure(floats, point, normal)
      const approach = -(velocity[0] * normal[0] + velocity[1] * normal[1] + velocity[2] * normal[2])
      const bounces = bounciness > 0 && approach > this.bounces.threshold && approach * seconds > gap
      if (isCarried) contact.followChords(normal, this)
      for (let axis = 0; axis < 3; axis++) {
        velocity[axis] += gain[axis]
        wanted[axis] = floats[point + POINT_FRICTION + axis] - velocity[axis] * massPerPoint
      }

      const row = contacts.add()
      ints[row + ROW_POINT] = bounces ? FORGOTTEN : point
      floats[row + ROW_IMPULSE] = floats[point + POINT_IMPULSE]
      floats[row + ROW_LEAST_IMPULSE] = floats[point + POINT_IMPULSE] > 0 ? TOKEN_IMPULSE : 0
      contact.writeRow(heap, row, normal)
      const mass = floats[row + ROW_MASS]
      if (bounces) floats[row + ROW_TARGET] += mass * bounciness * approach
      else if (gap > 0) floats[row + ROW_TARGET] -= mass * gap * perSecond
      // An overlap is undone by moving the bodies, which gives them no speed. A rebound undoes its own, and lifting
      // the body as well would add energy.
      if (gap < -slop && !bounces && !isWedged) {
        const depth = Math.min(MAX_CORRECTED_DEPTH, -gap - slop)
        floats[row + ROW_PUSH_TARGET] = mass * depth * this.errorReduction * perSecond
        floats[row + ROW_PUSH_IMPULSE] = 0
        ints[this.overlaps.add()] = contacts.count - 1
      }

      aimFriction(along, across, normal, wanted)
      floats[this.addFriction(point, along) + ROW_FRICTION] = friction
      if (this.hasTwoTangents || (isRider && (index & 1) === 0))
        floats[this.addFriction(point, across) + ROW_FRICTION] = friction
      if (!bounces) continue
      floats[point + POINT_IMPULSE] = 0
      clear(floats, point + POINT_FRICTION)
      anyBounces = true
    }
    if (!anyBounces) return
    // A belt may add energy to a bounce.
    if (!isConveyed) this.bounces.add(contacts.count - count, firstFriction)
    // Under weak gravity, hops can be so low that the body would fall asleep in the air.
    a.body.stillTime = 0
    b.body.stillTime = 0
  }

  /** Gives Bullet only the rows that have an overlap to undo. */
  showOverlaps(): void {
    this.contacts.showAs(this.solverAt + SOLVER_CONTACT_ROWS, this.overlaps.count)
    this.overlaps.showAs(this.solverAt + SOLVER_CONTACT_ORDER)
  }

  showAll(): void {
    const { contacts, frictions, inOrder, solverAt } = this
    inOrder.reserve(frictions.count - inOrder.count)
    while (inOrder.count < frictions.count) this.heap.ints[inOrder.add()] = inOrder.count - 1
    contacts.showAs(solverAt + SOLVER_CONTACT_ROWS)
    frictions.showAs(solverAt + SOLVER_FRICTION_ROWS)
    inOrder.showAs(solverAt + SOLVER_CONTACT_ORDER)
    inOrder.showAs(solverAt + SOLVER_FRICTION_ORDER)
  }

  /** Leaves the impulses with the points, for the next step to start from, and empties the lists. */
  finish(): void {
    const { contacts, frictions } = this
    const { floats, ints } = this.heap
    this.bounces.finish()
    const frictionsEnd = frictions.at + frictions.count * ROW_WORDS
    let friction = frictions.at
    for (let index = 0; index < contacts.count; index++) {
      const row = contacts.at + index * ROW_WORDS
      const point = ints[row + ROW_POINT]
      let x = 0
      let y = 0
      let z = 0
      for (; friction < frictionsEnd && ints[friction + ROW_CONTACT] === index; friction += ROW_WORDS) {
        const impulse = floats[friction + ROW_IMPULSE]
        x += impulse * floats[friction + ROW_AXIS_A]
        y += impulse * floats[friction + ROW_AXIS_A + 1]
        z += impulse * floats[friction + ROW_AXIS_A + 2]
      }
      if (point === FORGOTTEN) continue
      const kept = floats[row + ROW_IMPULSE] > TOKEN_IMPULSE ? 1 : 0
      floats[point + POINT_IMPULSE] = kept * floats[row + ROW_IMPULSE]
      floats[point + POINT_FRICTION] = kept * x
      floats[point + POINT_FRICTION + 1] = kept * y
      floats[point + POINT_FRICTION + 2] = kept * z
    }
    contacts.count = 0
    frictions.count = 0
    this.overlaps.count = 0
  }

  /** Does all that may move a list or the heap, and then finds the bodies of `contact`. */
  private makeRoom({ body: a }: WorldPart, { body: b }: WorldPart): void {
    const { bodies } = this
    this.contacts.reserve(MANIFOLD_CAPACITY)
    this.overlaps.reserve(MANIFOLD_CAPACITY)
    this.frictions.reserve(2 * MANIFOLD_CAPACITY)
    bodies.enlist(a)
    bodies.enlist(b)
    contact.a.index = a.solverIndex
    contact.b.index = b.solverIndex
    contact.a.at = bodies.list.at + a.solverIndex * SOLVER_BODY_WORDS
    contact.b.at = bodies.list.at + b.solverIndex * SOLVER_BODY_WORDS
  }

  /** For the contact row that was added last. Returns where the new row is. */
  private addFriction(point: number, tangent: Vec3): number {
    const { floats, ints } = this.heap
    const row = this.frictions.add()
    const last = point + POINT_FRICTION
    floats[row + ROW_IMPULSE] =
      floats[last] * tangent[0] + floats[last + 1] * tangent[1] + floats[last + 2] * tangent[2]
    ints[row + ROW_CONTACT] = this.contacts.count - 1
    contact.writeRow(this.heap, row, tangent)
    return row
  }
}
