import { IntList } from '../collections/int-list.js'
import { IntSet } from '../collections/int-set.js'
import { Rows } from '../collections/rows.js'
import { Column, type NumberArray, Scalar } from './columns.js'
import { IdPool, IdRange } from './ids.js'
import type { StatePart } from './state-part.js'
import { IdMultimap, Value, ValueColumn, ValueMap } from './values.js'

/** All of a store's state at one moment between frames. */
export interface StateCopy {
  readonly highestEntity: number
  readonly parts: readonly StatePart[]
  readonly copies: readonly unknown[]
}

/**
 * The home of everything outside the engine that a later tick depends on. Scratch space that every use overwrites, and
 * caches that cannot change a result, stay outside.
 */
export class StateStore {
  /** The entities that core has known. Columns are indexed by these unless they name other ids. */
  readonly entityIds = new IdRange()
  private parts: readonly StatePart[] = []
  private readonly header = this.rows(0, 1)

  /** `capacity` is one more than the highest id that there can be. */
  constructor(readonly capacity: number) {}

  /** A typed array of zeros, with `width` numbers for each entity. It is never replaced, so it can be a live field. */
  column<T extends NumberArray>(Type: new (length: number) => T, width = 1, ids: IdRange = this.entityIds): T {
    const array = new Type(this.capacity * width)
    this.add(new Column(array, width, ids))
    return array
  }

  /** Makes a column of an array that exists already, with one number for each entity. */
  keep<T extends NumberArray>(array: T): T {
    this.add(new Column(array, 1, this.entityIds))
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
    return new Scalar(this.header, initial)
  }

  /** One immutable value. */
  value<T>(initial: T): Value<T> {
    return this.add(new Value(initial))
  }

  /** An immutable value, or none, for each entity. */
  valueColumn<T>(ids: IdRange = this.entityIds): ValueColumn<T> {
    return this.add(new ValueColumn<T>(this.capacity, ids))
  }

  /** A `Map` of immutable values, which keeps its order through a restore. */
  map<Key, T>(): Map<Key, T> {
    return this.add(new ValueMap<Key, T>())
  }

  /** An ordered set of entities for each entity. */
  multimap(): IdMultimap {
    return this.add(new IdMultimap())
  }

  add<Part extends StatePart>(part: Part): Part {
    this.parts = [...this.parts, part]
    return part
  }

  remove(part: StatePart): void {
    this.parts = this.parts.filter((other) => other !== part)
  }

  save(): StateCopy {
    const { parts, entityIds } = this
    return { highestEntity: entityIds.highest, parts, copies: parts.map((part) => part.save()) }
  }

  /** Copies can be restored any number of times, in any order. A part that was added since is dropped. */
  restore({ highestEntity, parts, copies }: StateCopy): void {
    this.entityIds.highest = highestEntity
    this.parts = parts
    for (let i = 0; i < parts.length; i++) parts[i].restore(copies[i])
  }
}
