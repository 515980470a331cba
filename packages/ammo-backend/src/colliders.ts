import { type ColliderDescription, LAYER_WORDS } from '@bitphys/core/backend'

const ALL_LAYERS = -1

/** The material and the filter of each collider. Bullet sees neither: they are looked up for each pair on each step. */
export class Colliders {
  /** The square root of each friction, so that a pair's is a product. */
  readonly rootFriction: Float32Array
  readonly restitution: Float32Array
  private readonly layers: Uint8Array
  private readonly masks: Int32Array
  /** 1 for a collider that refuses anything at all. */
  private readonly filtered: Uint8Array
  private readonly excluded = new Map<number, Set<number>>()

  constructor(maxIds: number) {
    this.rootFriction = new Float32Array(maxIds)
    this.restitution = new Float32Array(maxIds)
    this.layers = new Uint8Array(maxIds)
    this.masks = new Int32Array(maxIds * LAYER_WORDS)
    this.filtered = new Uint8Array(maxIds)
  }

  set(id: number, { friction, restitution, layer, mask, excluded }: ColliderDescription): void {
    this.rootFriction[id] = Math.sqrt(friction)
    this.restitution[id] = restitution
    this.layers[id] = layer
    this.filtered[id] = excluded.length > 0 ? 1 : 0
    for (let word = 0; word < LAYER_WORDS; word++) {
      this.masks[id * LAYER_WORDS + word] = mask[word]
      if (mask[word] !== ALL_LAYERS) this.filtered[id] = 1
    }
    if (excluded.length > 0) this.excluded.set(id, new Set(excluded))
    else this.excluded.delete(id)
  }

  meet(a: number, b: number): boolean {
    if ((this.filtered[a] | this.filtered[b]) === 0) return true
    return this.accepts(a, b) && this.accepts(b, a) && !this.excluded.get(a)?.has(b)
  }

  private accepts(collider: number, other: number): boolean {
    const layer = this.layers[other]
    return ((this.masks[collider * LAYER_WORDS + (layer >> 5)] >> (layer & 31)) & 1) === 1
  }
}
