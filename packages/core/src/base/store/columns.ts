import type { Archive, Serializable } from '../archive.js'
import { ANY_DOUBLE } from '../math/double.js'
import type { IdRange } from './ids.js'

/** The typed arrays that a column can be. */
export type ColumnArray = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array

/** A typed array with `width` numbers for each id. Only the ids in use are copied, so the rest is never touched. */
export class Column implements Serializable {
  constructor(
    private readonly array: ColumnArray,
    private readonly width: number,
    private readonly ids: IdRange,
  ) {}

  serialize(archive: Archive): void {
    const { array, width, ids } = this
    const length = archive.int((ids.highest + 1) * width)
    archive.array(array, length)
    if (archive.isLoading) array.fill(0, length, (ids.peak + 1) * width)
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
