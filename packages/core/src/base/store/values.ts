// Holders of immutable values. A copy shares the values themselves, so change one only by replacing it. A holder that has
// not changed since its last copy hands out that copy again, which makes a large, still level free to save.

import type { Archive, Serializable } from '../archive.js'
import type { IdRange } from './ids.js'

/** One immutable value. */
export class Value<T> implements Serializable {
  constructor(public value: T) {}

  serialize(archive: Archive): void {
    this.value = archive.value(this.value)
  }
}

/** An immutable value, or none, for each id. */
export class ValueColumn<T> implements Serializable {
  private readonly items: (T | undefined)[] = []
  private saved: readonly (T | undefined)[] | undefined

  constructor(private readonly ids: IdRange) {}

  get(id: number): T | undefined {
    return id < this.items.length ? this.items[id] : undefined
  }

  set(id: number, value: T | undefined): void {
    // A gap could make V8 store the array as a dictionary.
    while (this.items.length <= id) this.items.push(undefined)
    this.items[id] = value
    this.saved = undefined
  }

  /** Visits the ids that have a value, in rising order. */
  forEach(visit: (value: T, id: number) => void): void {
    for (const [id, value] of this.items.entries()) if (value !== undefined) visit(value, id)
  }

  serialize(archive: Archive): void {
    if (!archive.isLoading) this.saved ??= this.items.slice(0, this.ids.highest + 1)
    const copy = archive.value(this.saved)
    if (!copy || copy === this.saved) return
    for (let id = 0; id < this.items.length; id++) this.items[id] = id < copy.length ? copy[id] : undefined
    this.saved = copy
  }
}

/** A map of immutable values. Its order is part of the state. */
export class ValueMap<Key, T> extends Map<Key, T> implements Serializable {
  private saved: ReadonlyMap<Key, T> | undefined

  override set(key: Key, value: T): this {
    this.saved = undefined
    return super.set(key, value)
  }

  override delete(key: Key): boolean {
    if (!super.delete(key)) return false
    this.saved = undefined
    return true
  }

  override clear(): void {
    if (this.size === 0) return
    this.saved = undefined
    super.clear()
  }

  serialize(archive: Archive): void {
    if (!archive.isLoading) this.saved ??= new Map(this)
    const copy = archive.value(this.saved)
    if (!copy || copy === this.saved) return
    this.clear()
    for (const [key, value] of copy) this.set(key, value)
    this.saved = copy
  }
}

type Entries = readonly (readonly [key: number, ids: readonly number[]])[]
const NO_IDS: ReadonlySet<number> = new Set()

/** An ordered set of ids for each key. Replacing a whole set on each change would be quadratic for a large one. */
export class IdMultimap implements Serializable {
  private readonly sets = new Map<number, Set<number>>()
  private saved: Entries | undefined

  get isEmpty(): boolean {
    return this.sets.size === 0
  }

  get(key: number): ReadonlySet<number> {
    return this.sets.get(key) ?? NO_IDS
  }

  add(key: number, id: number): void {
    const ids = this.sets.get(key)
    if (ids) ids.add(id)
    else this.sets.set(key, new Set<number>().add(id))
    this.saved = undefined
  }

  delete(key: number, id: number): void {
    const ids = this.sets.get(key)
    if (!ids?.delete(id)) return
    if (ids.size === 0) this.sets.delete(key)
    this.saved = undefined
  }

  serialize(archive: Archive): void {
    if (!archive.isLoading) this.saved ??= Array.from(this.sets, ([key, ids]) => [key, [...ids]])
    const copy = archive.value(this.saved)
    if (!copy || copy === this.saved) return
    this.sets.clear()
    for (const [key, ids] of copy) this.sets.set(key, new Set(ids))
    this.saved = copy
  }
}
