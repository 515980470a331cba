import type { Archive, Serializable } from '../base/archive.js'
import { Addition } from '../base/store/addition.js'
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

/**
 * What has been installed on one physics: features, and the parts of core that start on first use. The game holds on to
 * a feature's components, so a restore uninstalls nothing: what came after the snapshot is as if just installed.
 */
export class FeatureRegistry implements Serializable {
  private readonly installed: ByKey = new Map<object, never>()
  private readonly additions: Addition[] = []

  constructor(private readonly store: StateStore) {}

  find<T extends object>(key: FeatureKey<T>): T | undefined {
    return this.installed.get(key)
  }

  install<T extends object>(key: FeatureKey<T>, create: (store: StateStore) => T): T {
    const known = this.find(key)
    if (known) return known
    const addition = new Addition(this.store)
    const feature = create(this.store)
    this.additions.push(addition.end())
    this.installed.set(key, feature)
    return feature
  }

  /** Follows the store. */
  serialize(archive: Archive): void {
    const { additions } = this
    for (let i = archive.int(additions.length); i < additions.length; i++) additions[i].redo()
  }
}
