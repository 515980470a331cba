import type { IntSet } from '../../base/collections/int-set.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { IdMultimap } from '../../base/store/values.js'

/** Which bodies are passing through which one-way colliders, here called platforms. A body is given by its entity. */
export class Passages {
  readonly bodiesIn: IdMultimap
  readonly platformsOf: IdMultimap
  /** The platforms and the bodies whose exclusions the engine has yet to be told. */
  readonly changedPlatforms: IntSet
  readonly changedBodies: IntSet

  constructor(store: StateStore) {
    this.bodiesIn = store.multimap()
    this.platformsOf = store.multimap()
    this.changedPlatforms = store.intSet()
    this.changedBodies = store.intSet()
  }

  get isEmpty(): boolean {
    return this.bodiesIn.isEmpty
  }

  has(platform: number, body: number): boolean {
    return this.bodiesIn.get(platform).has(body)
  }

  /** Returns whether that is a change. */
  set(platform: number, body: number, isPassing: boolean): boolean {
    if (this.has(platform, body) === isPassing) return false
    if (isPassing) {
      this.bodiesIn.add(platform, body)
      this.platformsOf.add(body, platform)
    } else {
      this.bodiesIn.delete(platform, body)
      this.platformsOf.delete(body, platform)
    }
    this.changedPlatforms.add(platform)
    this.changedBodies.add(body)
    return true
  }

  /** The colliders that `entity` stands for have changed. */
  markPartners(entity: number): void {
    for (const platform of this.platformsOf.get(entity)) this.changedPlatforms.add(platform)
  }

  forget(entity: number): void {
    if (this.isEmpty) return
    for (const platform of this.platformsOf.get(entity)) this.set(platform, entity, false)
    for (const body of this.bodiesIn.get(entity)) this.set(entity, body, false)
  }
}
