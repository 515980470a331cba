import type { Archive, Serializable } from '../archive.js'
import { IntList } from '../collections/int-list.js'
import { IntSet } from '../collections/int-set.js'
import { Rows } from '../collections/rows.js'
import { Column, type ColumnArray, GrowingColumn, Scalar } from './columns.js'
import { IdPool, IdRange } from './ids.js'
import { Slots, WHOLE_ID } from './slots.js'
import { IdMultimap, Value, ValueColumn, ValueMap } from './values.js'

/**
 * The home of everything outside the engine that a later tick depends on. Scratch space that every use overwrites, and
 * caches that cannot change a result, stay outside.
 */
export class StateStore implements Serializable {
  /** The entities that core has known. Columns are indexed by these unless they name other ids. */
  readonly entityIds = new IdRange()
  /** The list is replaced on each change. */
  parts: readonly Serializable[] = []
  readonly slots: Slots

  /** `capacity` is one more than the highest slot that there can be. `slotMask` takes the version off an entity's id. */
  constructor(
    readonly capacity: number,
    slotMask = WHOLE_ID,
  ) {
    this.slots = this.add(new Slots(slotMask, capacity, this.entityIds))
  }

  /** A typed array of zeros, with `width` numbers for each entity. It is never replaced, so it can be a live field. */
  column<T extends ColumnArray>(Type: new (length: number) => T, width = 1, ids: IdRange = this.entityIds): T {
    return this.keep(new Type(this.capacity * width), width, ids)
  }

  /** As `column`, for a wide one that nothing else holds on to. It takes memory only for the ids in use. */
  growingColumn<T extends ColumnArray>(Type: new (length: number) => T, width: number, ids: IdRange): GrowingColumn<T> {
    return this.add(new GrowingColumn(Type, width, ids, this.capacity))
  }

  /** As `column`, of an array that exists already. */
  keep<T extends ColumnArray>(array: T, width = 1, ids: IdRange = this.entityIds): T {
    this.add(new Column(array, width, ids))
    return array
  }

  /** A table that grows on demand, for many numbers that few entities have. Take its row numbers from an `idPool`. */
  rows(ints: number, floats: number): Rows {
    return this.add(new Rows(ints, floats))
  }

  /** Hands out ids from 1 upward, and reuses those that are given back. */
  idPool(): IdPool {
    return this.add(new IdPool())
  }

  /** A set of entities, to loop over without creating objects. */
  intSet(): IntSet {
    return this.add(new IntSet(this.capacity))
  }

  /** A list of integers that grows on demand. */
  intList(): IntList {
    return this.add(new IntList())
  }

  /** One number. */
  scalar(initial = 0): Scalar {
    return this.add(new Scalar(initial))
  }

  /** One immutable value. */
  value<T>(initial: T): Value<T> {
    return this.add(new Value(initial))
  }

  /** An immutable value, or none, for each entity. */
  valueColumn<T>(ids: IdRange = this.entityIds): ValueColumn<T> {
    return this.add(new ValueColumn<T>(ids))
  }

  /** A `Map` of immutable values, which keeps its order through a restore. */
  map<Key, T>(): Map<Key, T> {
    return this.add(new ValueMap<Key, T>())
  }

  /** An ordered set of entities for each entity. */
  multimap(): IdMultimap {
    return this.add(new IdMultimap())
  }

  add<Part extends Serializable>(part: Part): Part {
    this.parts = [...this.parts, part]
    return part
  }

  remove(part: Serializable): void {
    this.parts = this.parts.filter((other) => other !== part)
  }

  /** Loading drops the parts that were added since. */
  serialize(archive: Archive): void {
    this.entityIds.serialize(archive)
    this.parts = archive.value(this.parts)
    for (let i = 0; i < this.parts.length; i++) this.parts[i].serialize(archive)
  }
}
