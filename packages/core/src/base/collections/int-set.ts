import type { Archive } from '../archive.js'
import type { IntList } from './int-list.js'
import { sortByKey } from './sort.js'

const FIRST_LENGTH = 64

/**
 * A set of ids below a fixed capacity. Read `items` up to `count`: deleting moves the last item into the gap, and adding
 * may replace the array with a longer one.
 */
export class IntSet {
  items = new Int32Array(FIRST_LENGTH)
  count = 0
  /** For each id, its place in `items` plus one, or zero. */
  private places = new Int32Array(FIRST_LENGTH)

  constructor(private readonly capacity: number) {}

  has(id: number): boolean {
    return id < this.places.length && this.places[id] !== 0
  }

  /** Where an id that it has is in `items`. */
  indexOf(id: number): number {
    return this.places[id] - 1
  }

  add(id: number): void {
    if (id >= this.places.length) this.grow(id)
    if (this.places[id] !== 0) return
    this.items[this.count++] = id
    this.places[id] = this.count
  }

  /** As `add` for each of a list, whose ids are no higher than `highest`. */
  addAll({ items: ids, count: idCount }: IntList | IntSet, highest: number): void {
    if (highest >= this.places.length) this.grow(highest)
    const { items, places } = this
    let { count } = this
    for (let i = 0; i < idCount; i++) {
      if (places[ids[i]] !== 0) continue
      items[count++] = ids[i]
      places[ids[i]] = count
    }
    this.count = count
  }

  delete(id: number): void {
    if (!this.has(id)) return
    const place = this.places[id]
    const last = this.items[--this.count]
    this.items[place - 1] = last
    this.places[last] = place
    this.places[id] = 0
  }

  clear(): void {
    const { items, places, count } = this
    // Filling all is about 16 times as fast for each id.
    if (count > places.length >> 4) places.fill(0)
    else for (let i = 0; i < count; i++) places[items[i]] = 0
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

  private grow(id: number): void {
    const { items, places } = this
    const length = Math.max(Math.min(2 * id, this.capacity), id + 1)
    this.items = new Int32Array(length)
    this.places = new Int32Array(length)
    this.items.set(items)
    this.places.set(places)
  }

  private findPlaces(): void {
    for (let i = 0; i < this.count; i++) this.places[this.items[i]] = i + 1
  }
}
