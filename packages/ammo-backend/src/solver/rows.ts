import { ANY_DOUBLE, type Archive, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Colliders } from '../colliders.js'
import { type Heap, load } from '../heap.js'
import type { Integrator } from '../integrator.js'
import * as layout from '../layout.js'
import { ItemList } from '../pools.js'
import * as records from '../records.js'
import { Bounces } from './bounces.js'
import { addSlip } from './conveyors.js'
import type { SolverBodies } from './solver-bodies.js'

const {
  ROW_WORDS,
  SOLVER_BODY_FORCED,
  SOLVER_BODY_WORDS,
  SOLVER_CONTACT_ORDER,
  SOLVER_CONTACT_ROWS,
  SOLVER_FRICTION_ORDER,
  SOLVER_FRICTION_ROWS,
} = layout
const {
  ADDED_BOUNCE,
  ADDED_OVERLAP,
  ARGUMENT_BOUNCE_THRESHOLD,
  ARGUMENT_BOUNCINESS,
  ARGUMENT_ERROR_REDUCTION,
  ARGUMENT_FRICTION,
  ARGUMENT_GAIN,
  ARGUMENT_SECONDS,
  MANIFOLD_CAPACITY,
  MANIFOLD_COUNT,
  MANIFOLD_IS_WEDGED,
  MANIFOLD_NORMAL,
} = records

const normal = vec3()
/** What the step's forces and conveyors add to the velocity of A against B. */
const gain = vec3()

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
    const { heap, bodies, contacts, frictions, overlaps } = this
    this.makeRoom(a, b)
    const isConveyed = this.passArguments(at, a, b)
    const firstContact = contacts.count
    const firstFriction = frictions.count
    const added = heap.kernel.addRows(
      at << 2,
      a.at << 2,
      b.at << 2,
      bodies.list.at << 2,
      a.body.solverIndex,
      b.body.solverIndex,
      contacts.at << 2,
      firstContact,
      (frictions.at + firstFriction * ROW_WORDS) << 2,
      (overlaps.at + overlaps.count) << 2,
      this.hasTwoTangents ? 1 : 0,
    )
    contacts.count += heap.ints[at + MANIFOLD_COUNT]
    frictions.count += added % ADDED_OVERLAP
    overlaps.count += ((added % ADDED_BOUNCE) / ADDED_OVERLAP) | 0
    if (added < ADDED_BOUNCE) return
    // A belt may add energy to a bounce.
    if (!isConveyed) this.bounces.add(firstContact, firstFriction)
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
    this.bounces.finish()
    this.heap.kernel.keepImpulses(contacts.at << 2, contacts.count, frictions.at << 2, frictions.count)
    contacts.count = 0
    frictions.count = 0
    this.overlaps.count = 0
  }

  /** Does all that may move a list or the heap. */
  private makeRoom({ body: a }: WorldPart, { body: b }: WorldPart): void {
    const { bodies } = this
    this.contacts.reserve(MANIFOLD_CAPACITY)
    this.overlaps.reserve(MANIFOLD_CAPACITY)
    this.frictions.reserve(2 * MANIFOLD_CAPACITY)
    bodies.enlist(a)
    bodies.enlist(b)
  }

  /** Tells the kernel about the step and the pair. Returns whether either part is a conveyor. */
  private passArguments(at: number, a: WorldPart, b: WorldPart): boolean {
    const { colliders, bounces } = this
    const { floats, ints, doubles, argumentsAt } = this.heap
    colliders.combine(a.collider, b.collider)
    const isWedged = ints[at + MANIFOLD_IS_WEDGED] === 1
    const bounciness = isWedged ? 0 : colliders.pairRestitution
    const forcedA = this.bodies.list.at + a.body.solverIndex * SOLVER_BODY_WORDS + SOLVER_BODY_FORCED
    const forcedB = this.bodies.list.at + b.body.solverIndex * SOLVER_BODY_WORDS + SOLVER_BODY_FORCED
    load(normal, floats, at + MANIFOLD_NORMAL)
    for (let axis = 0; axis < 3; axis++) gain[axis] = floats[forcedA + axis] - floats[forcedB + axis]
    if (bounciness > 0) bounces.findThreshold(a.body, b.body, normal, gain)
    const isConveyed = colliders.surfaceVelocities.size > 0 && addSlip(gain, floats, colliders, a, b, normal)

    doubles[argumentsAt + ARGUMENT_SECONDS] = this.seconds
    doubles[argumentsAt + ARGUMENT_ERROR_REDUCTION] = this.errorReduction
    doubles[argumentsAt + ARGUMENT_FRICTION] = isWedged ? 0 : colliders.pairFriction
    doubles[argumentsAt + ARGUMENT_BOUNCINESS] = bounciness
    doubles[argumentsAt + ARGUMENT_BOUNCE_THRESHOLD] = bounces.threshold
    for (let axis = 0; axis < 3; axis++) doubles[argumentsAt + ARGUMENT_GAIN + axis] = gain[axis]
    return isConveyed
  }
}
