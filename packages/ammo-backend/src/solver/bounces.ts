import {
  ANY_DOUBLE,
  BOUNCE_FALL_TIME,
  IntList,
  MIN_BOUNCE_SPEED,
  SLOWEST_BOUNCE_SPEED,
  type Vec3,
} from '@bitphys/core/backend'
import type { Body } from '../body.js'
import type { Heap } from '../heap.js'
import type { Integrator } from '../integrator.js'
import * as layout from '../layout.js'
import type { ItemList } from '../pools.js'
import { BODY_GRAVITY_SCALE } from '../records.js'

const {
  ROW_AXIS_A,
  ROW_AXIS_B,
  ROW_BODY_A,
  ROW_BODY_B,
  ROW_IMPULSE,
  ROW_LEVER_A,
  ROW_LEVER_B,
  ROW_TURN_A,
  ROW_TURN_B,
  ROW_WORDS,
  SOLVER_BODY_CHANGE,
  SOLVER_BODY_FORCED,
  SOLVER_BODY_INVERSE_MASS,
  SOLVER_BODY_VELOCITY,
  SOLVER_BODY_WORDS,
  VECTOR_WORDS,
} = layout

/** What one manifold's rows did to one of its bodies. Each has three linear numbers and three angular ones. */
class Kick {
  /** Where the solver's body is. */
  at = 0
  readonly impulse = new Float64Array(6)
  readonly change = new Float64Array(6)
}

const kicks = [new Kick(), new Kick()]

/** Decides how fast a pair must meet to bounce, and keeps a bounce from adding energy. */
export class Bounces {
  /** m/s, for the pair that was last given to `findThreshold`. */
  threshold = ANY_DOUBLE
  /** For each manifold that bounces: where its contact rows begin and end, and then its friction rows. */
  private readonly ranges = new IntList()

  constructor(
    private readonly heap: Heap,
    private readonly integrator: Integrator,
    private readonly bodies: ItemList,
    private readonly contacts: ItemList,
    private readonly frictions: ItemList,
  ) {}

  /** `gain` is what the step's forces add to the velocity of A against B. A force that presses them together counts as gravity does. */
  findThreshold(a: Body, b: Body, normal: Vec3, gain: Vec3): void {
    const { floats } = this.heap
    const { gravity, seconds } = this.integrator
    // The record of a body that is not dynamic has a scale of zero.
    const scale = Math.max(Math.abs(floats[a.at + BODY_GRAVITY_SCALE]), Math.abs(floats[b.at + BODY_GRAVITY_SCALE]))
    const falling = scale * Math.abs(gravity[0] * normal[0] + gravity[1] * normal[1] + gravity[2] * normal[2])
    const pressing = -(gain[0] * normal[0] + gain[1] * normal[1] + gain[2] * normal[2]) / seconds
    const speed = Math.max(falling, pressing) * BOUNCE_FALL_TIME
    this.threshold = Math.min(Math.max(speed, SLOWEST_BOUNCE_SPEED), MIN_BOUNCE_SPEED)
  }

  /** The rows from these indices on are those of a manifold that bounces. */
  add(firstContact: number, firstFriction: number): void {
    const { ranges } = this
    ranges.push(firstContact)
    ranges.push(this.contacts.count)
    ranges.push(firstFriction)
    ranges.push(this.frictions.count)
  }

  /**
   * Call after the iterations. Each point rebounds with its share of its own approach, which with friction or several points
   * can give a body more energy than it brought. This takes back as much of such a manifold's impulses as removes the gain.
   */
  finish(): void {
    const { items, count } = this.ranges
    for (let index = 0; index < count; index += 4) {
      for (let side = 0; side < 2; side++) {
        kicks[side].impulse.fill(0)
        kicks[side].change.fill(0)
      }
      this.gather(this.contacts, items[index], items[index + 1])
      this.gather(this.frictions, items[index + 2], items[index + 3])
      this.removeGain()
    }
    this.ranges.clear()
  }

  private gather(rows: ItemList, first: number, end: number): void {
    const { floats, ints } = this.heap
    for (let row = rows.at + first * ROW_WORDS; row < rows.at + end * ROW_WORDS; row += ROW_WORDS) {
      const size = floats[row + ROW_IMPULSE]
      for (let side = 0; side < 2; side++) {
        const kick = kicks[side]
        const { impulse, change } = kick
        kick.at = this.bodies.at + ints[row + (side === 0 ? ROW_BODY_A : ROW_BODY_B)] * SOLVER_BODY_WORDS
        for (let axis = 0; axis < 3; axis++) {
          const along = size * floats[row + (side === 0 ? ROW_AXIS_A : ROW_AXIS_B) + axis]
          impulse[axis] += along
          change[axis] += along * floats[kick.at + SOLVER_BODY_INVERSE_MASS + axis]
          impulse[3 + axis] += size * floats[row + (side === 0 ? ROW_LEVER_A : ROW_LEVER_B) + axis]
          change[3 + axis] += size * floats[row + (side === 0 ? ROW_TURN_A : ROW_TURN_B) + axis]
        }
      }
    }
  }

  private removeGain(): void {
    const { floats } = this.heap
    // The impulses times the velocities before the step, times those after it, and times the change that they made.
    let before = 0
    let after = 0
    let own = 0
    for (let side = 0; side < 2; side++) {
      const { at, impulse, change } = kicks[side]
      for (let index = 0; index < 6; index++) {
        const word = at + (index < 3 ? index : index - 3 + VECTOR_WORDS)
        const velocity = floats[word + SOLVER_BODY_VELOCITY]
        before += impulse[index] * velocity
        after += impulse[index] * (velocity + floats[word + SOLVER_BODY_FORCED] + floats[word + SOLVER_BODY_CHANGE])
        own += impulse[index] * change[index]
      }
    }
    // Their work is (before + after) / 2, and taking back a share s of them adds s² × own / 2 − s × after to it.
    if (before + after <= 0 || after <= 0 || own <= 0) return
    const share = Math.min(1, (after - Math.sqrt(Math.max(0, after * after - own * (before + after)))) / own)
    for (let side = 0; side < 2; side++) {
      const { at, change } = kicks[side]
      for (let axis = 0; axis < 3; axis++) {
        floats[at + SOLVER_BODY_CHANGE + axis] -= share * change[axis]
        floats[at + SOLVER_BODY_CHANGE + VECTOR_WORDS + axis] -= share * change[3 + axis]
      }
    }
  }
}
