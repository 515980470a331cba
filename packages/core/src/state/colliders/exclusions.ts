import type { StateStore } from '../../base/store/state-store.js'
import type { IdMultimap } from '../../base/store/values.js'

/** Pairs of entities that never meet. An entity stands for its own collider and, if it is a body, for all of those. */
export class Exclusions {
  private readonly partners: IdMultimap

  constructor(store: StateStore) {
    this.partners = store.multimap()
  }

  get isEmpty(): boolean {
    return this.partners.isEmpty
  }

  partnersOf(entity: number): ReadonlySet<number> {
    return this.partners.get(entity)
  }

  set(a: number, b: number, excluded: boolean): void {
    if (excluded) {
      this.partners.add(a, b)
      this.partners.add(b, a)
    } else {
      this.partners.delete(a, b)
      this.partners.delete(b, a)
    }
  }

  /** Whether collider `a` or its body excludes collider `b` or its body. */
  excludes(a: number, bodyA: number, b: number, bodyB: number): boolean {
    const ofCollider = this.partnersOf(a)
    const ofBody = this.partnersOf(bodyA)
    return ofCollider.has(b) || ofCollider.has(bodyB) || ofBody.has(b) || ofBody.has(bodyB)
  }
}
