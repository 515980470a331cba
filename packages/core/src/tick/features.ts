import type { StateStore } from '../base/store/state-store.js'

/** Stands for one feature, by its identity: make it once, as a constant. `T` is what installing the feature gives. */
export interface FeatureKey<T> {
  readonly name: string
  /** Never set. It only ties the key to `T`. */
  readonly type?: T
}

interface ByKey {
  get<T>(key: FeatureKey<T>): T | undefined
  set<T>(key: FeatureKey<T>, feature: T): unknown
}

/** What has been installed on one physics: features, and the parts of core that start on first use. */
export class FeatureRegistry {
  private readonly installed: ByKey

  constructor(private readonly store: StateStore) {
    this.installed = store.map<object, never>()
  }

  find<T extends object>(key: FeatureKey<T>): T | undefined {
    return this.installed.get(key)
  }

  install<T extends object>(key: FeatureKey<T>, create: (store: StateStore) => T): T {
    const known = this.find(key)
    if (known) return known
    const feature = create(this.store)
    this.installed.set(key, feature)
    return feature
  }
}
