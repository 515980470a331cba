import type { Archive, Serializable } from '../archive.js'
import { Column } from './columns.js'
import type { IdRange } from './ids.js'

/** The mask of a world without versions, where an id is its own slot. */
export const WHOLE_ID = -1

/**
 * Converts between an entity's id, which the game has, and its slot: the id without its version. Core's tables are indexed
 * by slot and hold slots, so below `api` an entity is a slot unless it is called an id. Slot 0 has the id 0.
 */
export class Slots implements Serializable {
  /** The id that each slot had when it was last claimed. A world without versions needs none. */
  private readonly ids: Column<Int32Array> | undefined

  constructor(
    readonly mask: number,
    capacity: number,
    range: IdRange,
  ) {
    this.ids = mask === WHOLE_ID ? undefined : new Column(new Int32Array(capacity), 1, range)
  }

  get hasVersions(): boolean {
    return this.ids !== undefined
  }

  /** Returns the slot of a live id, and makes `idOf` give that id. */
  claim(id: number): number {
    if (this.ids === undefined) return id
    this.ids.array[id & this.mask] = id
    return id & this.mask
  }

  /** The slot of an id that nothing has checked, or 0 if the slot is another version's. */
  find(id: number): number {
    if (this.ids === undefined) return id
    return this.ids.array[id & this.mask] === id ? id & this.mask : 0
  }

  /** The slot's owner now. Whatever may be told after that has been removed must keep the id instead. */
  idOf(slot: number): number {
    return this.ids === undefined ? slot : this.ids.array[slot]
  }

  serialize(archive: Archive): void {
    this.ids?.serialize(archive)
  }
}
