import { Archive, type Serializable } from '../archive.js'
import type { StateStore } from './state-store.js'
import { Value, ValueMap } from './values.js'

function union<T>(list: readonly T[], more: readonly T[]): readonly T[] {
  return [...new Set([...list, ...more])]
}

/** Returns the function that adds to a part what it has gained by then, if that is anything. */
function watch(part: Serializable): () => (() => void) | undefined {
  if (part instanceof ValueMap) {
    const keys = new Set(part.keys())
    return () => {
      const gained = [...part].filter(([key]) => !keys.has(key))
      return gained.length === 0 ? undefined : () => gained.map(([key, value]) => part.set(key, value))
    }
  }
  if (!(part instanceof Value)) return () => undefined
  const before: unknown = part.value
  return () => {
    const after: unknown = part.value
    if (after === before) return undefined
    if (!Array.isArray(before) || !Array.isArray(after)) return () => (part.value ??= after)
    const gained = after.filter((item) => !before.includes(item))
    return () => (part.value = union(part.value, gained))
  }
}

/**
 * What installing something has added to a store: parts of its own, and entries in older lists and maps, such as its
 * hooks. It can be added again to a store that was restored to an earlier time.
 */
export class Addition implements Serializable {
  private parts: readonly Serializable[]
  private watchers: ReturnType<typeof watch>[]
  private entries: (() => void)[] = []
  private readonly initial = new Archive()

  /** Begins to watch. */
  constructor(private readonly store: StateStore) {
    this.parts = store.parts
    this.watchers = store.parts.map(watch)
  }

  end(): this {
    const older = new Set(this.parts)
    this.parts = this.store.parts.filter((part) => !older.has(part))
    this.entries = this.watchers.flatMap((watcher) => watcher() ?? [])
    this.watchers = []
    this.initial.save(this)
    return this
  }

  redo(): void {
    this.store.parts = union(this.store.parts, this.parts)
    this.initial.load(this)
    for (const add of this.entries) add()
  }

  serialize(archive: Archive): void {
    for (const part of this.parts) part.serialize(archive)
  }
}
