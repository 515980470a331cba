import {
  ANY_DOUBLE,
  type Archive,
  type ColliderDescription,
  combineFriction,
  combineRestitution,
  LAYER_WORDS,
  type Material,
  type Vec3,
} from '@bitphys/core/backend'

const ALL_LAYERS = -1

class LoadedMaterial implements Material {
  friction = ANY_DOUBLE
  restitution = ANY_DOUBLE
  frictionRule = 0
  restitutionRule = 0
}

const materialA = new LoadedMaterial()
const materialB = new LoadedMaterial()

/** The material and the filter of each collider. Bullet sees neither: they are looked up for each pair on each step. */
export class Colliders {
  /** Of the pair that was last given to `combine`. */
  pairFriction = ANY_DOUBLE
  pairRestitution = ANY_DOUBLE
  private readonly frictions: Float32Array
  private readonly restitutions: Float32Array
  private readonly frictionRules: Uint8Array
  private readonly restitutionRules: Uint8Array
  private readonly layers: Uint8Array
  private readonly masks: Int32Array
  /** 1 for a collider that refuses anything at all. */
  private readonly filtered: Uint8Array
  private readonly excluded = new Map<number, Set<number>>()
  /** Of the conveyors, in the frames of their bodies. */
  readonly surfaceVelocities = new Map<number, Vec3>()
  private highest = 0

  constructor(maxIds: number) {
    this.frictions = new Float32Array(maxIds)
    this.restitutions = new Float32Array(maxIds)
    this.frictionRules = new Uint8Array(maxIds)
    this.restitutionRules = new Uint8Array(maxIds)
    this.layers = new Uint8Array(maxIds)
    this.masks = new Int32Array(maxIds * LAYER_WORDS)
    this.filtered = new Uint8Array(maxIds)
  }

  set(id: number, collider: ColliderDescription): void {
    const { layer, mask, excluded } = collider
    this.highest = Math.max(this.highest, id)
    this.frictions[id] = collider.friction
    this.restitutions[id] = collider.restitution
    this.frictionRules[id] = collider.frictionRule
    this.restitutionRules[id] = collider.restitutionRule
    this.layers[id] = layer
    this.filtered[id] = excluded.length > 0 ? 1 : 0
    for (let word = 0; word < LAYER_WORDS; word++) {
      this.masks[id * LAYER_WORDS + word] = mask[word]
      if (mask[word] !== ALL_LAYERS) this.filtered[id] = 1
    }
    if (excluded.length > 0) this.excluded.set(id, new Set(excluded))
    else this.excluded.delete(id)
    if (collider.surfaceVelocity) this.surfaceVelocities.set(id, collider.surfaceVelocity)
    else this.surfaceVelocities.delete(id)
  }

  meet(a: number, b: number): boolean {
    if ((this.filtered[a] | this.filtered[b]) === 0) return true
    return this.accepts(a, b) && this.accepts(b, a) && !this.excluded.get(a)?.has(b)
  }

  combine(a: number, b: number): void {
    this.loadMaterial(materialA, a)
    this.loadMaterial(materialB, b)
    this.pairFriction = combineFriction(materialA, materialB)
    this.pairRestitution = combineRestitution(materialA, materialB)
  }

  serialize(archive: Archive): void {
    this.highest = archive.int(this.highest)
    const count = this.highest + 1
    archive.array(this.frictions, count)
    archive.array(this.restitutions, count)
    archive.array(this.frictionRules, count)
    archive.array(this.restitutionRules, count)
    archive.array(this.layers, count)
    archive.array(this.masks, count * LAYER_WORDS)
    archive.array(this.filtered, count)
    archive.map(this.excluded)
    archive.map(this.surfaceVelocities)
  }

  private loadMaterial(out: LoadedMaterial, id: number): void {
    out.friction = this.frictions[id]
    out.restitution = this.restitutions[id]
    out.frictionRule = this.frictionRules[id]
    out.restitutionRule = this.restitutionRules[id]
  }

  private accepts(collider: number, other: number): boolean {
    const layer = this.layers[other]
    return ((this.masks[collider * LAYER_WORDS + (layer >> 5)] >> (layer & 31)) & 1) === 1
  }
}
