import { DEFAULT_SOLVER_ITERATIONS } from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Body } from './body.js'
import type { Contacts } from './contacts.js'
import { AddressList, type Heap, type WasmFunction } from './heap.js'
import { type Islands, NONE } from './islands.js'
import type { Joints } from './joints.js'
import {
  ARRAY_SIZE,
  INFO_ERP,
  INFO_ITERATIONS,
  INFO_MODE,
  INFO_SPLIT_ERP,
  INFO_SPLIT_THRESHOLD,
  INFO_SPLIT_TURN_ERP,
  INFO_TIME_STEP,
  INFO_WARM_START,
  MODE_GIVEN_TANGENTS,
  MODE_TWO_TANGENTS,
  ROW_AXIS_A,
  ROW_AXIS_B,
  ROW_BODY_A,
  ROW_BODY_B,
  ROW_LEVER_A,
  ROW_LEVER_B,
  ROW_MASS,
  ROW_SPLIT_TARGET,
  ROW_TARGET,
  ROW_TURN_A,
  ROW_TURN_B,
  ROW_WORDS,
  SOLVER_BODIES,
  SOLVER_BODY_INVERSE_MASS,
  SOLVER_BODY_WORDS,
  SOLVER_CONTACT_ROWS,
  SOLVER_FINISH,
  SOLVER_FRICTION_ROWS,
  SOLVER_ITERATE_ONCE,
  SOLVER_PUSH_APART,
  SOLVER_SET_UP,
} from './layout.js'
import type { Manifolds } from './manifolds.js'
import type { Integrator } from './motion.js'

/** The share of an overlap that one tick corrects. */
const ERROR_REDUCTION = 0.2
/** The share of the last step's impulses that the solver starts from. With Bullet's 0.85, a stack sags on each step. */
const WARM_START = 1

/** For undoing overlaps, which goes on over several steps in any case. Jolt takes 2. */
const OVERLAP_ITERATIONS = 4
/**
 * After ten iterations a tower is still springy enough to buckle. So an island gets more for each body that others
 * carry, as far as a fixed amount of work allows: a large pile is wide, and stands without them.
 */
const EXTRA_PER_CARRIED_BODY = 6
const MAX_EXTRA_ITERATIONS = 60
/** Iterations times manifolds. */
const MAX_EXTRA_WORK = 2000

/** Small islands are solved together until they have this many manifolds, which still fit in the cache. */
const BATCH_MANIFOLDS = 128

/** A row that locks leave less than this share of its freedom cannot move anything. */
const LEAST_FREEDOM = 1e-6

/** Bullet's sequential impulse solver. */
export class Solver {
  /** Counts the steps. A body with this `solvedStep` was given to the solver. */
  step = 0
  iterations = DEFAULT_SOLVER_ITERATIONS
  /** The manifolds of islands that get the usual effort, and of one that gets more or has joints. */
  private readonly batch: AddressList
  private readonly tower: AddressList
  private readonly setUp: WasmFunction
  private readonly pushApart: WasmFunction
  private readonly iterateOnce: WasmFunction
  private readonly finish: WasmFunction

  constructor(
    private readonly heap: Heap,
    private readonly address: number,
    private readonly info: number,
    private readonly bodies: Bodies,
    private readonly integrator: Integrator,
    private readonly contacts: Contacts,
    private readonly joints: Joints,
  ) {
    this.batch = new AddressList(heap)
    this.tower = new AddressList(heap)
    this.setUp = heap.method(address, SOLVER_SET_UP)
    this.pushApart = heap.method(address, SOLVER_PUSH_APART)
    this.iterateOnce = heap.method(address, SOLVER_ITERATE_ONCE)
    this.finish = heap.method(address, SOLVER_FINISH)
    // Every overlap is undone by moving the bodies, which gives them no speed.
    heap.floats[(info >> 2) + INFO_SPLIT_THRESHOLD] = 0
    heap.floats[(info >> 2) + INFO_SPLIT_TURN_ERP] = 1
    heap.floats[(info >> 2) + INFO_WARM_START] = WARM_START
    heap.ints[(info >> 2) + INFO_MODE] |= MODE_GIVEN_TANGENTS
  }

  solve(manifolds: Manifolds, islands: Islands, seconds: number, slices: number): void {
    const { heap, info, batch, tower } = this
    this.step++
    if (manifolds.count === 0 && this.joints.awakeCount === 0) return
    heap.floats[(info >> 2) + INFO_TIME_STEP] = seconds
    heap.floats[(info >> 2) + INFO_ERP] = ERROR_REDUCTION / slices
    heap.floats[(info >> 2) + INFO_SPLIT_ERP] = ERROR_REDUCTION / slices
    batch.reset(manifolds.count)
    tower.reset(manifolds.count)

    for (let root = 0; root < this.bodies.awakeCount; root++) {
      const count = islands.manifoldCounts.items[root]
      const hasJoints = islands.firstJoints.items[root] !== NONE
      if (count === 0 && !hasJoints) continue
      const wanted = Math.min(EXTRA_PER_CARRIED_BODY * islands.carriedCounts.items[root], MAX_EXTRA_ITERATIONS)
      const extra = Math.min(wanted, Math.floor(MAX_EXTRA_WORK / count))
      const iterations = Math.max(this.iterations + extra, islands.iterations.items[root])
      // Joints pull a body in ways that its own velocity does not foretell, so one friction row cannot be aimed.
      const hasTwoTangents = extra > 0 || hasJoints
      const list = hasJoints || iterations > this.iterations ? tower : batch
      for (let index = islands.firstManifolds.items[root]; index !== NONE; index = islands.nextManifolds.items[index]) {
        const a = manifolds.piecesA[index]
        const b = manifolds.piecesB[index]
        list.push(manifolds.ats[index])
        this.enlist(a.body)
        this.enlist(b.body)
        this.contacts.report(manifolds.ats[index], a, b)
        this.contacts.instruct(manifolds.ats[index], a, b, hasTwoTangents)
      }
      if (hasJoints) this.enlistJoints(islands, root)
      if (list === tower || batch.count >= BATCH_MANIFOLDS) this.solveList(list, iterations, extra, hasTwoTangents)
    }
    if (batch.count > 0) this.solveList(batch, this.iterations, 0, false)
  }

  /** Solves and empties the list. A second friction row costs half as much again. */
  private solveList(list: AddressList, iterations: number, extraIterations: number, hasTwoTangents: boolean): void {
    const { heap, address, info, joints } = this
    if (hasTwoTangents) heap.ints[(info >> 2) + INFO_MODE] |= MODE_TWO_TANGENTS
    else heap.ints[(info >> 2) + INFO_MODE] &= ~MODE_TWO_TANGENTS

    // The solver finds all other bodies through the manifolds. The empty list is that of Bullet's own constraints.
    this.setUp(address, joints.members.address, joints.members.count, list.address, list.count, 0, 0, info, 0)
    joints.prepare(heap.itemsOf((address >> 2) + SOLVER_BODIES))
    if (this.bodies.lockedCount > 0) {
      this.weighRows(SOLVER_CONTACT_ROWS)
      this.weighRows(SOLVER_FRICTION_ROWS)
    }
    heap.ints[(info >> 2) + INFO_ITERATIONS] = OVERLAP_ITERATIONS + extraIterations
    this.pushApart(address, 0, 0, list.address, list.count, 0, 0, info, 0)
    for (let iteration = 0; iteration < iterations; iteration++) {
      joints.solve()
      if (list.count > 0) this.iterateOnce(address, 0, 0, 0, list.address, list.count, 0, 0, info, 0)
    }
    joints.finish()
    this.finish(address, 0, 0, info)
    list.count = 0
  }

  private enlistJoints({ firstJoints, nextJoints }: Islands, root: number): void {
    for (let index = firstJoints.items[root]; index !== NONE; index = nextJoints.items[index]) {
      const joint = this.joints.awake[index]
      this.enlist(joint.a)
      this.enlist(joint.b)
      this.joints.enlist(joint)
    }
  }

  private enlist(body: Body): void {
    if (body.solvedStep === this.step || body.motion !== 'dynamic') return
    body.solvedStep = this.step
    this.integrator.prepareForSolver(body)
  }

  /**
   * Bullet works out the mass that a row meets as if no body had a locked axis, so a heavy body would sink into a light
   * one that cannot give way. This puts in the true mass.
   */
  private weighRows(pool: number): void {
    const { heap } = this
    const { floats, ints } = heap
    const solver = this.address >> 2
    const inverseMasses = heap.itemsOf(solver + SOLVER_BODIES) + SOLVER_BODY_INVERSE_MASS
    const first = heap.itemsOf(solver + pool)
    for (let row = first; row < first + ints[solver + pool + ARRAY_SIZE] * ROW_WORDS; row += ROW_WORDS) {
      const inverseMassA = inverseMasses + ints[row + ROW_BODY_A] * SOLVER_BODY_WORDS
      const inverseMassB = inverseMasses + ints[row + ROW_BODY_B] * SOLVER_BODY_WORDS
      let inverseMass = 0
      for (let axis = 0; axis < 3; axis++) {
        inverseMass += floats[row + ROW_AXIS_A + axis] ** 2 * floats[inverseMassA + axis]
        inverseMass += floats[row + ROW_AXIS_B + axis] ** 2 * floats[inverseMassB + axis]
        inverseMass += floats[row + ROW_LEVER_A + axis] * floats[row + ROW_TURN_A + axis]
        inverseMass += floats[row + ROW_LEVER_B + axis] * floats[row + ROW_TURN_B + axis]
      }
      const freedom = inverseMass * floats[row + ROW_MASS]
      const factor = freedom > LEAST_FREEDOM ? 1 / freedom : 0
      floats[row + ROW_MASS] *= factor
      floats[row + ROW_TARGET] *= factor
      floats[row + ROW_SPLIT_TARGET] *= factor
    }
  }
}
