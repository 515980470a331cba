import { LAYER_WORDS } from '../../backend/engine.js'
import { show } from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Value } from '../../base/store/values.js'

export const MAX_LAYERS = LAYER_WORDS * 32
export const DEFAULT_LAYER = 'default'
/** In place of a name, for a number that is free. */
const FREE = ''

/** Gives the number that a layer has from now on. */
export type Renumber = (layer: number) => number

export function hasLayer(masks: Int32Array, start: number, layer: number): boolean {
  return (masks[start + (layer >> 5)] & (1 << layer)) !== 0
}

/**
 * Gives each layer in use a number below `MAX_LAYERS`, which is its bit in masks. When those run out, it takes back the
 * numbers of the layers that no collider and no reservation names. So nothing else may keep a number or a mask, unless it
 * follows `onRenumber` or notices that `names` has been replaced. Keep the name.
 */
export class Layers {
  /** By a key of their owner's, layers that keep their numbers though no collider may name them. */
  readonly reservations: Map<object, readonly string[]>
  private readonly list: Value<readonly string[]>
  private readonly indices: Map<string, number>
  private readonly followers: ((renumber: Renumber) => void)[] = []

  constructor(store: StateStore) {
    this.list = store.value([DEFAULT_LAYER])
    this.indices = store.map<string, number>().set(DEFAULT_LAYER, 0)
    this.reservations = store.map()
  }

  /** By number. From `MAX_LAYERS` on come the freed layers that contacts still have to report. */
  get names(): readonly string[] {
    return this.list.value
  }

  /** For what keeps numbers only to tell their names later. It must replace each by what `renumber` gives. */
  onRenumber(follower: (renumber: Renumber) => void): void {
    this.followers.push(follower)
  }

  /** Gives each of `names` a number, or throws and changes nothing. `listUsed` gives those that colliders name. */
  claim(names: readonly string[], listUsed: () => Set<string>, fieldOf: (name: string) => string): void {
    const { indices } = this
    if (names.every((name) => indices.has(name))) return
    const missing = new Set(names.filter((name) => !indices.has(name)))
    if (indices.size + missing.size > MAX_LAYERS) {
      const used = listUsed().add(DEFAULT_LAYER)
      for (const reserved of this.reservations.values()) for (const name of reserved) used.add(name)
      const excess = names.find((name) => used.add(name).size > MAX_LAYERS)
      if (excess !== undefined) refuseLayer(excess, fieldOf(excess))
      this.freeAllBut(used)
    }
    const list = [...this.names]
    for (const name of missing) {
      const index = list.includes(FREE) ? list.indexOf(FREE) : list.length
      list[index] = name
      indices.set(name, index)
    }
    this.list.value = list
  }

  /** The number of a layer that has been claimed. */
  indexOf(name: string): number {
    const index = this.indices.get(name)
    if (index === undefined) throw new Error(`bitphys lost the layer ${show(name)}`)
    return index
  }

  /**
   * Writes the mask of the layers in `accepted` and not in `ignored`. `null` accepts all, later ones too. A name without a
   * number is skipped, since no collider is on it.
   */
  writeMask(masks: Int32Array, start: number, accepted: readonly string[] | null, ignored: readonly string[]): void {
    for (let word = 0; word < LAYER_WORDS; word++) masks[start + word] = accepted ? 0 : -1
    if (accepted) for (const name of accepted) this.setBit(masks, start, name, true)
    for (const name of ignored) this.setBit(masks, start, name, false)
  }

  private setBit(masks: Int32Array, start: number, name: string, isSet: boolean): void {
    const index = this.indices.get(name)
    if (index === undefined) return
    if (isSet) masks[start + (index >> 5)] |= 1 << index
    else masks[start + (index >> 5)] &= ~(1 << index)
  }

  private freeAllBut(used: ReadonlySet<string>): void {
    const old = this.names
    for (const name of [...this.indices.keys()]) if (!used.has(name)) this.indices.delete(name)
    const list = Array.from({ length: MAX_LAYERS }, (_, index) => (used.has(old[index]) ? old[index] : FREE))
    const moved: number[] = []
    const renumber: Renumber = (layer) => {
      if (layer < MAX_LAYERS && list[layer] !== FREE) return layer
      moved[layer] ??= list.push(old[layer]) - 1
      return moved[layer]
    }
    for (const follower of this.followers) follower(renumber)
    this.list.value = list
  }
}

function refuseLayer(name: string, field: string): never {
  const message = `${field} ${show(name)} would be one more than the ${MAX_LAYERS} layers a world can have in use at once`
  throw new PhysicsError('limit-exceeded', message, { field, value: name })
}
