import type { Archive } from '../archive.js'
import { sortByKey } from './sort.js'

/** A set of ids below a fixed capacity. Read `items` up to `count`; deleting moves the last item into the gap. */
export class IntSet {
  readonly items: Int32Array
  count = 0
  /** For each id, its place in `items` plus one, or zero. */
  private readonly places: Int32Array

  constructor(capacity: number) {
    this.items = new Int32Array(capacity)
    this.places = new Int32Array(capacity)
  }

  has(id: number): boolean {
    return this.places[id] !== 0
  }

  add(id: number): void {
    if (this.places[id] !== 0) return
    this.items[this.count++] = id
    this.places[id] = this.count
  }

  delete(id: number): void {
    const place = this.places[id]
    if (place === 0) return
    const last = this.items[--this.count]
    this.items[place - 1] = last
    this.places[last] = place
    this.places[id] = 0
  }

  clear(): void {
    for (let i = 0; i < this.count; i++) this.places[this.items[i]] = 0
    this.count = 0
  }

  /** Puts the ids in rising order, so that what follows does not depend on the order in which they came. */
  sort(): void {
    sortByKey(this.items, this.count)
    this.findPlaces()
  }

  serialize(archive: Archive): void {
    if (archive.isLoading) this.clear()
    this.count = archive.int(this.count)
    archive.range(this.items, 0, this.count)
    if (archive.isLoading) this.findPlaces()
  }

  private findPlaces(): void {
    for (let i = 0; i < this.count; i++) this.places[this.items[i]] = i + 1
  }
}
