import { vec3 } from '@bitphys/core/backend'
import { type Body, FIRST_LOCKED_TURN } from '../body.js'
import { clear, type Heap } from '../heap.js'
import type { Integrator } from '../integrator.js'
import * as layout from '../layout.js'
import { ItemList } from '../pools.js'
import { turnBy } from '../pose.js'
import * as records from '../records.js'

const { SOLVER_BODIES, SOLVER_BODY_CHANGE, SOLVER_BODY_FORCED, SOLVER_BODY_PUSH, SOLVER_BODY_WORDS, VECTOR_WORDS } =
  layout
const { BODY_ANGULAR, BODY_LINEAR, BODY_ORIGIN } = records

/** Radians. Undoing an overlap turns a body by no more than this in a step, however small it is. */
const MAX_PUSHED_TURN = Math.PI / 4

const turn = vec3()

/** The bodies that are being solved, in the form that Bullet's iterations take. The first stands for all that is static. */
export class SolverBodies {
  readonly list: ItemList
  /** In the order of `list`, from its second item on. */
  private readonly members: Body[] = []

  constructor(
    private readonly heap: Heap,
    private readonly solver: number,
    private readonly integrator: Integrator,
  ) {
    this.list = new ItemList(heap, SOLVER_BODY_WORDS)
    this.list.reserve(1)
    this.list.add()
  }

  /** Gives the body a `solverIndex`, unless it has one or is static. */
  enlist(body: Body): void {
    if (body.solverIndex === 0 && body.motion !== 'static') this.add(body)
  }

  show(): void {
    this.list.showAs((this.solver >> 2) + SOLVER_BODIES)
  }

  /** Gives the bodies what the solver has found, and empties the list. */
  finish(): void {
    const { list, members } = this
    for (let index = 1; index < list.count; index++) {
      const body = members[index - 1]
      body.solverIndex = 0
      if (body.motion === 'dynamic') this.writeBack(body, list.at + index * SOLVER_BODY_WORDS)
    }
    list.count = 1
    // Only zeros are added to the static one, unless an impulse was not a number.
    clear(this.heap.floats, list.at + SOLVER_BODY_CHANGE)
    clear(this.heap.floats, list.at + SOLVER_BODY_CHANGE + VECTOR_WORDS)
  }

  private add(body: Body): void {
    const { list, integrator } = this
    list.reserve(1)
    body.solverIndex = list.count
    this.members[list.count - 1] = body
    const item = list.add()
    const { floats, kernel } = this.heap
    const { at, lockedAxes } = body
    const isDynamic = body.motion === 'dynamic'
    if (isDynamic) integrator.applyForces(body)
    for (let axis = 0; axis < 3; axis++)
      floats[item + SOLVER_BODY_FORCED + axis] = isDynamic ? integrator.gain[axis] : 0
    kernel.writeSolverBody(item << 2, at << 2, isDynamic ? 1 : 0, lockedAxes, lockedAxes >> FIRST_LOCKED_TURN)
  }

  private writeBack(body: Body, item: number): void {
    const { floats } = this.heap
    const { seconds } = this.integrator
    const { at } = body
    let squared = 0
    for (let axis = 0; axis < 3; axis++) {
      const linear = item + axis
      const angular = linear + VECTOR_WORDS
      floats[at + BODY_LINEAR + axis] += floats[linear + SOLVER_BODY_FORCED] + floats[linear + SOLVER_BODY_CHANGE]
      floats[at + BODY_ANGULAR + axis] += floats[angular + SOLVER_BODY_CHANGE]
      floats[at + BODY_ORIGIN + axis] += floats[linear + SOLVER_BODY_PUSH] * seconds
      turn[axis] = floats[angular + SOLVER_BODY_PUSH] * seconds
      squared += turn[axis] * turn[axis]
    }
    const share = Math.min(1, MAX_PUSHED_TURN / Math.sqrt(squared))
    for (let axis = 0; axis < 3; axis++) turn[axis] *= share
    turnBy(floats, at, turn)
    body.wasSolved = true
  }
}
