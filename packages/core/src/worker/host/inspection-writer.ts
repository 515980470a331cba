import {
  forEachArrow,
  forEachCenterOfMass,
  forEachContact,
  forEachJoint,
  forEachPart,
  type Physics,
} from '../../api/index.js'
import type { Pose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { forEachWheel } from '../../features/vehicles/index.js'
import { CODECS, type FieldWriter, type Inspection, type ListName, type Views } from '../inspection.js'

const WALKS: { [Name in ListName]: (physics: Physics, visit: (view: Readonly<Views[Name]>) => void) => void } = {
  parts: forEachPart,
  wheels: forEachWheel,
  arrows: forEachArrow,
  contacts: forEachContact,
  centersOfMass: (physics, visit) => forEachCenterOfMass(physics, (entity, position) => visit({ entity, position })),
  joints: forEachJoint,
}

/** Writes the lists that the page's debug view has asked for. */
export class InspectionWriter implements FieldWriter {
  wanted: readonly ListName[] = []
  private readonly starts = new Map<ListName, Float64Array>()
  private readonly numbers: number[] = []
  /** The number of each shared value that this frame uses, and of each that the last one used. */
  private used = new Map<unknown, number>()
  private known = new Map<unknown, number>()
  private lastNumber = 0

  constructor(private readonly physics: Physics) {}

  /** Call when the start of a tick is drawn. */
  readStart(): void {
    for (const name of this.wanted) this.starts.set(name, this.write(name))
  }

  /** Call when its end is drawn. */
  readEnd(): Inspection | undefined {
    const { wanted, starts, used, known } = this
    if (wanted.length === 0 && known.size === 0) return undefined
    const inspection: Inspection = { lists: {}, added: new Map(), dropped: [] }
    for (const name of wanted) {
      const end = this.write(name)
      const start = starts.get(name)
      inspection.lists[name] = { start: start?.length === end.length ? start : end, end }
    }
    for (const [value, number] of used) if (!known.has(value)) inspection.added.set(number, value)
    for (const [value, number] of known) if (!used.has(value)) inspection.dropped.push(number)
    starts.clear()
    this.known = used
    this.used = new Map()
    return inspection
  }

  number(value: number): void {
    this.numbers.push(value)
  }

  vector(value: Readonly<Vec3>): void {
    this.numbers.push(...value)
  }

  pose({ position, rotation }: Pose): void {
    this.numbers.push(...position, ...rotation)
  }

  shared(value: unknown): void {
    const number = this.used.get(value) ?? this.known.get(value) ?? ++this.lastNumber
    this.used.set(value, number)
    this.numbers.push(number)
  }

  private write<Name extends ListName>(name: Name): Float64Array {
    this.numbers.length = 0
    WALKS[name](this.physics, (view) => CODECS[name].write(this, view))
    return new Float64Array(this.numbers)
  }
}
