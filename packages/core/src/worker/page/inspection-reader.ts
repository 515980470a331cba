import type { Pose } from '../../base/math/pose.js'
import { integrateQuat, quat, readQuat, turnBetween } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import { CODECS, type FieldReader, type Inspection, type ListName, type Views } from '../inspection.js'

/** Seconds for which the worker goes on sending a list that is no longer read. */
const LINGER = 0.5

const startRotation = quat()
const turn = vec3()

/** Reads one list, at `alpha` of the way from its start to its end. */
class ListReader implements FieldReader {
  private at = 0

  constructor(
    private readonly start: Float64Array,
    private readonly end: Float64Array,
    private readonly alpha: number,
    private readonly values: ReadonlyMap<number, unknown>,
  ) {}

  get isAtEnd(): boolean {
    return this.at === this.end.length
  }

  number(): number {
    return this.end[this.at++]
  }

  vector(): Vec3 {
    const { start, end } = this
    const vector = vec3()
    for (let axis = 0; axis < 3; axis++, this.at++) {
      vector[axis] = end[this.at] + (start[this.at] - end[this.at]) * (1 - this.alpha)
    }
    return vector
  }

  pose(): Pose {
    const position = this.vector()
    const rotation = readQuat(quat(), this.end, this.at)
    turnBetween(turn, rotation, readQuat(startRotation, this.start, this.at))
    this.at += 4
    return { position, rotation: integrateQuat(rotation, rotation, turn, 1 - this.alpha) }
  }

  /** It has the type of what was written in this place. */
  shared<T>(): T {
    return this.values.get(this.number()) as T
  }
}

/** Holds the lists of the frame that is being drawn, and knows which ones are being read. */
export class InspectionReader {
  private lists: Inspection['lists'] = {}
  private readonly values = new Map<number, unknown>()
  /** The seconds for which each list is still wanted. */
  private readonly timeLeft = new Map<ListName, number>()

  get wanted(): ListName[] {
    return [...this.timeLeft.keys()]
  }

  advance(seconds: number): void {
    for (const [name, left] of this.timeLeft) {
      if (left > seconds) this.timeLeft.set(name, left - seconds)
      else this.timeLeft.delete(name)
    }
  }

  begin(inspection: Inspection | undefined): void {
    this.lists = inspection?.lists ?? {}
    if (!inspection) return
    for (const number of inspection.dropped) this.values.delete(number)
    for (const [number, value] of inspection.added) this.values.set(number, value)
  }

  forEach<Name extends ListName>(name: Name, alpha: number, visit: (view: Views[Name]) => void): void {
    this.timeLeft.set(name, LINGER)
    const list = this.lists[name]
    const reader = list && new ListReader(list.start, list.end, alpha, this.values)
    while (reader && !reader.isAtEnd) visit(CODECS[name].read(reader))
  }
}
