import type { Bodies } from './bodies.js'
import type { Body } from './body.js'
import { AddressList, type Heap, type WasmFunction } from './heap.js'
import {
  ARRAY_SIZE,
  INFO_ERP,
  INFO_SPLIT_ERP,
  INFO_SPLIT_THRESHOLD,
  INFO_SPLIT_TURN_ERP,
  INFO_TIME_STEP,
  INFO_WARM_START,
  MANIFOLD_COUNT,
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
  SOLVER_ITERATE,
  SOLVER_SET_UP,
} from './layout.js'
import type { Manifolds } from './manifolds.js'
import type { Integrator } from './motion.js'

/** The share of an overlap that one tick corrects. */
const ERROR_REDUCTION = 0.2
const WARM_START = 1

/** A row that locks leave less than this share of its freedom cannot move anything. */
const LEAST_FREEDOM = 1e-6

/** Bullet's sequential impulse solver. */
export class Solver {
  /** Counts the steps. A body with this `solvedStep` was given to the solver. */
  step = 0
  private readonly manifoldList: AddressList
  private readonly setUp: WasmFunction
  private readonly iterate: WasmFunction
  private readonly finish: WasmFunction

  constructor(
    private readonly heap: Heap,
    private readonly address: number,
    private readonly info: number,
    private readonly bodies: Bodies,
    private readonly integrator: Integrator,
  ) {
    this.manifoldList = new AddressList(heap)
    this.setUp = heap.method(address, SOLVER_SET_UP)
    this.iterate = heap.method(address, SOLVER_ITERATE)
    this.finish = heap.method(address, SOLVER_FINISH)
    heap.floats[(info >> 2) + INFO_SPLIT_THRESHOLD] = 0
    heap.floats[(info >> 2) + INFO_SPLIT_TURN_ERP] = 1
    heap.floats[(info >> 2) + INFO_WARM_START] = WARM_START
  }

  solve(manifolds: Manifolds, seconds: number, slices: number): void {
    const { heap, address, info, manifoldList: list } = this
    this.step++
    list.reset(manifolds.count)
    for (let index = 0; index < manifolds.count; index++) {
      if (heap.ints[manifolds.ats[index] + MANIFOLD_COUNT] === 0) continue
      list.push(manifolds.ats[index])
      this.enlist(manifolds.piecesA[index].body)
      this.enlist(manifolds.piecesB[index].body)
    }
    if (list.count === 0) return
    heap.floats[(info >> 2) + INFO_TIME_STEP] = seconds
    heap.floats[(info >> 2) + INFO_ERP] = ERROR_REDUCTION / slices
    heap.floats[(info >> 2) + INFO_SPLIT_ERP] = ERROR_REDUCTION / slices

    // The solver finds the bodies through the manifolds. The second empty list is that of the joints.
    this.setUp(address, 0, 0, list.address, list.count, 0, 0, info, 0)
    if (this.bodies.lockedCount > 0) {
      this.weighRows(SOLVER_CONTACT_ROWS)
      this.weighRows(SOLVER_FRICTION_ROWS)
    }
    this.iterate(address, 0, 0, list.address, list.count, 0, 0, info, 0)
    this.finish(address, 0, 0, info)
  }

  private enlist(body: Body): void {
    if (body.solvedStep === this.step || body.motion !== 'dynamic') return
    body.solvedStep = this.step
    this.integrator.updateInertia(body)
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
