import { LAYER_WORDS } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Value } from '../../base/store/values.js'

export const MAX_LAYERS = LAYER_WORDS * 32
export const DEFAULT_LAYER = 'default'

export function hasLayer(masks: Int32Array, start: number, layer: number): boolean {
  return (masks[start + (layer >> 5)] & (1 << layer)) !== 0
}

/** The names of layers. A layer exists once it is named. */
export class Layers {
  private readonly list: Value<readonly string[]>
  private readonly indices: Map<string, number>

  constructor(store: StateStore) {
    this.list = store.value([DEFAULT_LAYER])
    this.indices = store.map<string, number>().set(DEFAULT_LAYER, 0)
  }

  get names(): readonly string[] {
    return this.list.value
  }

  /** Takes a layer's name, and makes sure that there is room for it. */
  readonly check: check.Check<string> = (value, field) => {
    const name = check.name(value, field)
    this.indexOf(name, field)
    return name
  }

  indexOf(name: string, field = 'layer'): number {
    const known = this.indices.get(name)
    if (known !== undefined) return known
    if (this.names.length === MAX_LAYERS) {
      const message = `${field} ${check.show(name)} would be one more than the ${MAX_LAYERS} layers a world can have`
      throw new PhysicsError('limit-exceeded', message, { field, value: name })
    }
    this.indices.set(name, this.names.length)
    this.list.value = [...this.names, name]
    return this.names.length - 1
  }

  /** Gives back the room of all layers but the first `count`. Nothing may be using them. */
  truncate(count: number): void {
    for (const name of this.names.slice(count)) this.indices.delete(name)
    this.list.value = this.names.slice(0, count)
  }

  /** Writes the mask of the layers in `accepted` and not in `ignored`. `null` accepts all, later ones too. */
  writeMask(masks: Int32Array, start: number, accepted: readonly string[] | null, ignored: readonly string[]): void {
    for (let word = 0; word < LAYER_WORDS; word++) masks[start + word] = accepted ? 0 : -1
    if (accepted) for (const name of accepted) masks[start + (this.indexOf(name) >> 5)] |= 1 << this.indexOf(name)
    for (const name of ignored) masks[start + (this.indexOf(name) >> 5)] &= ~(1 << this.indexOf(name))
  }
}
