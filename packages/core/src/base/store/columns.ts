import type { Rows } from '../collections/rows.js'
import type { IdRange } from './ids.js'
import type { StatePart } from './state-part.js'

/** The typed arrays that a column can be. */
export type NumberArray = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array

/** A typed array with `width` numbers for each id. Only the ids in use are copied, so the rest is never touched. */
export class Column implements StatePart<NumberArray> {
  constructor(
    private readonly array: NumberArray,
    private readonly width: number,
    private readonly ids: IdRange,
  ) {}

  save(): NumberArray {
    return this.array.slice(0, (this.ids.highest + 1) * this.width)
  }

  restore(copy: NumberArray): void {
    this.array.fill(0, copy.length, (this.ids.peak + 1) * this.width).set(copy)
  }
}

/** One number. All scalars of a store share one array, so that writing a fraction allocates nothing. */
export class Scalar {
  private readonly row: number

  constructor(
    private readonly header: Rows,
    initial: number,
  ) {
    this.row = header.count
    header.reserve(this.row)
    this.value = initial
  }

  get value(): number {
    return this.header.floats[this.row]
  }

  set value(value: number) {
    this.header.floats[this.row] = value
  }
}
