import type { Archive, NumberArray, Serializable } from '../../base/archive.js'
import { refuse } from '../../base/checks.js'
import type { Slots } from '../../base/store/slots.js'
import { type Physics, simulationOf } from '../physics.js'

/** State that only the game can copy. `save` returns a value that nothing changes later. */
export interface CustomState<T> {
  save(): T
  restore(saved: T): void
}

function isCustom(state: object): state is CustomState<unknown> {
  return typeof Reflect.get(state, 'save') === 'function' && typeof Reflect.get(state, 'restore') === 'function'
}

export function isNumberArray(value: unknown): value is NumberArray {
  return ArrayBuffer.isView(value) && 'BYTES_PER_ELEMENT' in value
}

/** Whether a snapshot copies the contents of a value, and not only the reference. */
export function isPlainData(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false
  if (Array.isArray(value) || isNumberArray(value) || value instanceof Map || value instanceof Set) return true
  const prototype: unknown = Object.getPrototypeOf(value)
  return prototype === Object.prototype || prototype === null
}

function countKeys(object: object): number {
  let count = 0
  for (const _ in object) count++
  return count
}

/** Makes an object's keys the saved ones, in their order. It keeps those that are in place already. */
function serializeKeys(archive: Archive, object: object): void {
  let left = archive.int(countKeys(object))
  let missing: string | undefined
  for (const key in object) {
    const saved = missing === undefined && left-- > 0 ? archive.value(key) : missing
    if (saved === key && missing === undefined) continue
    missing = saved
    Reflect.deleteProperty(object, key)
  }
  if (missing !== undefined) Reflect.set(object, missing, undefined)
  while (left-- > 0) Reflect.set(object, archive.value(''), undefined)
}

/** A game may index a plain array by whole versioned ids, which leaves it with vast gaps, or with negative keys. */
function isKeyedByIds(array: unknown[], { mask }: Slots): boolean {
  return array.length > mask || Number(Object.keys(array).at(-1)) < 0
}

/** Data of the game's, which is restored into the same objects. */
export class GameState implements Serializable {
  private readonly queue: object[] = []
  private queued = 0
  /** For each object, the last pass that met it. */
  private readonly metIn = new WeakMap<object, number>()
  private passes = 0

  constructor(
    private readonly root: object,
    private readonly slots: Slots,
  ) {}

  get value(): unknown {
    return isCustom(this.root) ? this.root.save() : this.root
  }

  serialize(archive: Archive): void {
    const { root, queue } = this
    if (isCustom(root)) {
      if (archive.isLoading) root.restore(archive.value(undefined))
      else archive.value(root.save())
      return
    }
    this.metIn.set(root, ++this.passes)
    queue[0] = root
    this.queued = 1
    for (let i = 0; i < this.queued; i++) this.serializeContents(archive, queue[i])
  }

  private serializeContents(archive: Archive, object: object): void {
    if (isNumberArray(object)) archive.array(object)
    else if (Array.isArray(object) && !this.isKeyed(archive, object)) {
      archive.list(object)
      object.forEach(this.visit)
    } else if (object instanceof Map) {
      archive.map(object)
      object.forEach(this.visit)
    } else if (object instanceof Set) {
      archive.set(object)
      object.forEach(this.visit)
    } else {
      if (Array.isArray(object)) object.length = archive.value(object.length)
      serializeKeys(archive, object)
      for (const key in object) {
        const value = archive.value(Reflect.get(object, key))
        if (archive.isLoading) Reflect.set(object, key, value)
        this.visit(value)
      }
    }
  }

  /** Whether an array is copied key by key, as it is if it was keyed by ids when saved. */
  private isKeyed(archive: Archive, array: unknown[]): boolean {
    if (!this.slots.hasVersions) return false
    const isKeyedNow = isKeyedByIds(array, this.slots)
    const wasKeyed = archive.value(isKeyedNow)
    if (isKeyedNow && !wasKeyed) for (const key in array) Reflect.deleteProperty(array, key)
    return wasKeyed
  }

  private readonly visit = (value: unknown): void => {
    if (!isPlainData(value) || this.metIn.get(value) === this.passes) return
    this.metIn.set(value, this.passes)
    this.queue[this.queued++] = value
  }
}

/**
 * Puts a bitECS store or any other data of the game's into all later snapshots. A restore writes it back in place: its
 * fields, and the arrays, typed arrays, maps, sets and plain objects within. Instances of classes within are only referred to.
 */
export function includeInSnapshots<T>(physics: Physics, state: CustomState<T> | object): void {
  if (typeof state !== 'object' || state === null) refuse('includeInSnapshots: state', 'an object or an array', state)
  simulationOf(physics).features.install({ name: 'includeInSnapshots' }, (store) =>
    store.add(new GameState(state, store.slots)),
  )
}
