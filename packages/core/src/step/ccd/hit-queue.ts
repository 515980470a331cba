import { SweepHit } from './sweeper.js'

/** A hit between two colliders, which holds as long as neither path has changed since it was found. */
export class PendingHit extends SweepHit {
  a = 0
  b = 0
  legsA = 0
  legsB = 0
}

function comesBefore(first: PendingHit, second: PendingHit): boolean {
  if (first.time !== second.time) return first.time < second.time
  return first.a !== second.a ? first.a < second.a : first.b < second.b
}

/** Hits in order of time, as a binary heap whose objects are reused. */
export class HitQueue {
  count = 0
  /** The heap, and after it the spare objects. */
  private readonly hits: PendingHit[] = []

  /** The object to fill in before `push`. */
  get next(): PendingHit {
    if (this.count === this.hits.length) this.hits.push(new PendingHit())
    return this.hits[this.count]
  }

  push(): void {
    for (let at = this.count++; at > 0 && comesBefore(this.hits[at], this.hits[(at - 1) >> 1]); at = (at - 1) >> 1) {
      this.swap(at, (at - 1) >> 1)
    }
  }

  /** The earliest hit. It is the next to be overwritten. */
  pop(): PendingHit {
    const { hits } = this
    this.swap(0, --this.count)
    for (let at = 0, child = 1; child < this.count; at = child, child = 2 * at + 1) {
      if (child + 1 < this.count && comesBefore(hits[child + 1], hits[child])) child++
      if (!comesBefore(hits[child], hits[at])) break
      this.swap(at, child)
    }
    return hits[this.count]
  }

  private swap(i: number, k: number): void {
    const held = this.hits[i]
    this.hits[i] = this.hits[k]
    this.hits[k] = held
  }
}
