import type { Archive, Serializable } from '../archive.js'
import { ANY_DOUBLE } from '../math/double.js'
import type { IdRange } from './ids.js'

/** The typed arrays that a column can be. */
export type ColumnArray = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array

/** A typed array with `width` numbers for each id. Only the ids in use are copied, so the rest is never touched. */
export class Column<T extends ColumnArray> implements Serializable {
  constructor(
    public array: T,
    protected readonly width: number,
    private readonly ids: IdRange,
  ) {}

  serialize(archive: Archive): void {
    const { array, width, ids } = this
    const length = archive.int((ids.highest + 1) * width)
    archive.array(array, length)
    if (archive.isLoading) array.fill(0, length, (ids.peak + 1) * width)
  }
}

/** A column that is only as long as its ids need. Its `array` is replaced when one comes that is higher than any before. */
export class GrowingColumn<T extends ColumnArray> extends Column<T> {
  constructor(
    private readonly Type: new (length: number) => T,
    width: number,
    ids: IdRange,
    private readonly capacity: number,
  ) {
    super(new Type(width), width, ids)
    this.reserve(ids.peak)
    ids.onPeak.push((id) => this.reserve(id))
  }

  /** Makes room for the ids up to this one. */
  reserve(id: number): void {
    const { array, width } = this
    if (id * width < array.length) return
    this.array = new this.Type(Math.max(Math.min(2 * id, this.capacity), id + 1) * width)
    this.array.set(array)
  }
}

/** One number. Writing a fraction allocates nothing. */
export class Scalar implements Serializable {
  value = ANY_DOUBLE

  constructor(initial: number) {
    this.value = initial
  }

  serialize(archive: Archive): void {
    this.value = archive.double(this.value)
  }
}
