import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, readPose, writePose } from '../../base/math/pose.js'
import { integrateQuat, turnBetween } from '../../base/math/quaternion.js'
import { addScaled, length, setVector, subtract, vec3 } from '../../base/math/vector.js'
import type { Simulation } from '../../tick/simulation.js'
import { Probe } from '../queries/probe.js'
import {
  COLLIDER,
  type ColliderForm,
  type ColliderHistory,
  FORM,
  POSE_LENGTH,
  PREVIOUS_POSE,
  REACH,
  SINCE,
  VERSION_FLOATS,
  VERSION_INTS,
} from './collider-history.js'

const pose = createPose()
const previous = createPose()
const change = vec3()

/** A probe that sees an earlier tick. It finds what has not changed since in the present tree, and the rest in the history. */
export class PastProbe extends Probe {
  /** The first record at or after the time. It is one more than the last for the present. */
  record = 0
  /** The share of a tick by which the time lies before that record. */
  lag = ANY_DOUBLE

  private readonly present = new Float64Array(VERSION_FLOATS)
  /** The pose of the collider that is being tested, laid out as the state of body 0. */
  private readonly state = new Float64Array(POSE_LENGTH)
  private radius = ANY_DOUBLE
  private maxDistance = ANY_DOUBLE
  /** What an overlap has found. A cast has none. */
  private overlapped: number[] | undefined

  constructor(
    simulation: Simulation,
    private readonly history: ColliderHistory,
  ) {
    super(simulation)
  }

  override overlap(): number[] {
    this.catchUp()
    const overlapped = super.overlap()
    this.overlapped = overlapped
    this.findBox()
    setVector(this.direction, 0, 0, 0)
    this.searchHistory(0)
    return overlapped.sort((a, b) => a - b)
  }

  protected override cast(): void {
    this.catchUp()
    super.cast()
    this.overlapped = undefined
    this.findBox()
    this.searchHistory(this.first?.entity ? this.first.distance : this.reach)
  }

  protected override sees(collider: number): boolean {
    const { pending, since } = this.history
    return !pending.has(collider) && since[collider] <= this.record && super.sees(collider)
  }

  private catchUp(): void {
    this.simulation.changes.apply()
    this.history.gather()
  }

  private searchHistory(maxDistance: number): void {
    const { history, record, present } = this
    const { pending, since, versions } = history
    const last = history.records.value
    this.radius = length(this.extents)
    this.maxDistance = maxDistance
    for (let i = 0; i < pending.count; i++) {
      const collider = pending.items[i]
      const at = collider * VERSION_FLOATS
      if (record > last) {
        const form = history.readPresent(collider, present)
        if (form && this.isNear(present, 0)) this.test(collider, form, present, 0)
      } else if (since[collider] <= record && this.isNear(versions, at)) {
        this.test(collider, history.forms.get(collider), versions, at)
      }
    }
    for (let later = record + 1; later <= last; later++) {
      const { ints, floats, count } = history.logOf(later)
      if (ints[SINCE] > record) continue
      for (let row = 1; row < count; row++) {
        if (ints[row * VERSION_INTS + SINCE] > record || !this.isNear(floats, row * VERSION_FLOATS)) continue
        const collider = ints[row * VERSION_INTS + COLLIDER]
        const form = history.findForm(collider, Math.abs(ints[row * VERSION_INTS + FORM]))
        this.test(collider, form, floats, row * VERSION_FLOATS)
      }
    }
  }

  /** Whether the probe's bounding sphere meets that of a version on its way. */
  private isNear(floats: Float64Array, at: number): boolean {
    const { centre, direction } = this
    let x = floats[at] - centre[0]
    let y = floats[at + 1] - centre[1]
    let z = floats[at + 2] - centre[2]
    const along = Math.min(Math.max(x * direction[0] + y * direction[1] + z * direction[2], 0), this.maxDistance)
    x -= along * direction[0]
    y -= along * direction[1]
    z -= along * direction[2]
    const reach = floats[at + REACH] + this.radius
    return x * x + y * y + z * z <= reach * reach
  }

  private test(collider: number, form: ColliderForm | undefined, floats: Float64Array, at: number): void {
    const { generation } = this.simulation.entities
    const { overlapped, state } = this
    // The id of an entity that has been removed may be another's by now.
    if (form?.generation !== generation[collider] || (form.hasStandIn && !overlapped)) return
    if (!this.filter.passesLayer(form.layer) || !this.filter.passesAs(collider, form.sensor)) return
    this.readState(floats, at)
    if (overlapped) {
      if (this.overlaps(form.parts, 0, state)) overlapped.push(collider)
    } else if (this.castAt(form.parts, 0, state, this.maxDistance)) {
      const bodyEntity = generation[form.bodyEntity] === form.bodyGeneration ? form.bodyEntity : collider
      this.maxDistance = this.keepHit(collider, bodyEntity, this.maxDistance)
    }
  }

  private readState(floats: Float64Array, at: number): void {
    const { position, rotation } = readPose(pose, floats, at)
    if (this.lag > 0) {
      readPose(previous, floats, at + PREVIOUS_POSE)
      addScaled(position, position, subtract(change, previous.position, position), this.lag)
      integrateQuat(rotation, rotation, turnBetween(change, rotation, previous.rotation), this.lag)
    }
    writePose(this.state, 0, pose)
  }
}
