// What a feature gets in a world with versioned ids. They take and give ids, and a stale one is in neither.

import type { Archive } from '../archive.js'
import { IntSet } from '../collections/int-set.js'
import type { IdRange } from './ids.js'
import { ValueColumn } from './values.js'

export class VersionedSet extends IntSet {
  /** The same entities in the same order, by slot. */
  private readonly slots: IntSet
  /** By slot. */
  private readonly ids: Int32Array

  constructor(
    capacity: number,
    private readonly mask: number,
  ) {
    super(capacity)
    this.slots = new IntSet(capacity)
    this.ids = new Int32Array(capacity)
  }

  override has(id: number): boolean {
    return this.ids[id & this.mask] === id && this.slots.has(id & this.mask)
  }

  override indexOf(id: number): number {
    return this.slots.indexOf(id & this.mask)
  }

  override add(id: number): void {
    this.slots.add(id & this.mask)
    this.ids[id & this.mask] = id
    this.copy(id & this.mask)
  }

  override delete(id: number): void {
    if (!this.has(id)) return
    const last = this.slots.items[--this.count]
    this.slots.delete(id & this.mask)
    if (this.slots.has(last)) this.copy(last)
  }

  override clear(): void {
    this.slots.clear()
    this.count = 0
  }

  /** By slot, so that nothing depends on versions. */
  override sort(): void {
    this.slots.sort()
    for (let i = 0; i < this.count; i++) this.items[i] = this.ids[this.slots.items[i]]
  }

  override serialize(archive: Archive): void {
    const count = archive.int(this.count)
    archive.range(this.items, 0, count)
    if (!archive.isLoading) return
    this.clear()
    for (let i = 0; i < count; i++) this.add(this.items[i])
  }

  private copy(slot: number): void {
    const { slots, items } = this
    if (items.length < slots.items.length) {
      this.items = new Int32Array(slots.items.length)
      this.items.set(items)
    }
    this.items[slots.indexOf(slot)] = this.ids[slot]
    this.count = slots.count
  }
}

export class VersionedValueColumn<T> extends ValueColumn<T> {
  private readonly owners: ValueColumn<number>

  constructor(
    range: IdRange,
    private readonly mask: number,
  ) {
    super(range)
    this.owners = new ValueColumn(range)
  }

  override get(id: number): T | undefined {
    return this.owners.get(id & this.mask) === id ? super.get(id & this.mask) : undefined
  }

  override set(id: number, value: T | undefined): void {
    if (this.owners.get(id & this.mask) !== id) {
      if (value === undefined) return
      this.owners.set(id & this.mask, id)
    }
    super.set(id & this.mask, value)
  }

  override forEach(visit: (value: T, id: number) => void): void {
    super.forEach((value, slot) => {
      visit(value, this.owners.get(slot) ?? 0)
    })
  }

  override serialize(archive: Archive): void {
    super.serialize(archive)
    this.owners.serialize(archive)
  }
}
