import { type Archive, type ColliderDescription, LAYER_WORDS } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import {
  COLLIDER_BYTES,
  COLLIDER_EXCLUDED,
  COLLIDER_FRICTION,
  COLLIDER_FRICTION_RULE,
  COLLIDER_IS_CONVEYOR,
  COLLIDER_LAYER,
  COLLIDER_MASK,
  COLLIDER_RESTITUTION,
  COLLIDER_RESTITUTION_RULE,
  COLLIDER_SURFACE_VELOCITY,
} from './layout.js'

const EVERY_LAYER = -1
/** An id that core never uses. */
export const NO_COLLIDER = 0

/** The materials and filters of all colliders, where the step module can read them. */
export class Colliders {
  readonly address: number
  /** The lists of exclusions by collider. Rows of the table hold anything until they are first set. */
  private readonly lists = new Map<number, number>()
  private highest = 0

  constructor(
    private readonly heap: Heap,
    maxIds: number,
  ) {
    this.address = heap.allocateScratch(maxIds * COLLIDER_BYTES, 'the colliders')
  }

  set(id: number, collider: ColliderDescription): void {
    const excluded = this.replaceList(id, collider.excluded)
    this.highest = Math.max(this.highest, id)
    const row = this.address + id * COLLIDER_BYTES
    const { bytes, ints, floats } = this.heap
    floats[(row + COLLIDER_FRICTION) >> 2] = collider.friction
    floats[(row + COLLIDER_RESTITUTION) >> 2] = collider.restitution
    bytes[row + COLLIDER_LAYER] = collider.layer
    bytes[row + COLLIDER_FRICTION_RULE] = collider.frictionRule
    bytes[row + COLLIDER_RESTITUTION_RULE] = collider.restitutionRule
    bytes[row + COLLIDER_IS_CONVEYOR] = collider.surfaceVelocity ? 1 : 0
    if (collider.surfaceVelocity) this.heap.writeFloats(row + COLLIDER_SURFACE_VELOCITY, collider.surfaceVelocity, 0, 3)
    ints[(row + COLLIDER_EXCLUDED) >> 2] = excluded
    for (let word = 0; word < LAYER_WORDS; word++) ints[((row + COLLIDER_MASK) >> 2) + word] = collider.mask[word]
  }

  /** Makes {@link NO_COLLIDER} refuse every layer. */
  defineNone(): void {
    const row = this.address + NO_COLLIDER * COLLIDER_BYTES
    this.heap.bytes.fill(0, row, row + COLLIDER_BYTES)
  }

  /** Whether a collider refuses any layer or any other collider. */
  isFiltered(id: number): boolean {
    const row = this.address + id * COLLIDER_BYTES
    const { ints } = this.heap
    for (let word = 0; word < LAYER_WORDS; word++) {
      if (ints[((row + COLLIDER_MASK) >> 2) + word] !== EVERY_LAYER) return true
    }
    return ints[(row + COLLIDER_EXCLUDED) >> 2] !== 0
  }

  serialize(archive: Archive): void {
    this.highest = archive.int(this.highest)
    archive.range(this.heap.ints, this.address >> 2, ((this.highest + 1) * COLLIDER_BYTES) >> 2)
    archive.map(this.lists)
  }

  private replaceList(id: number, excluded: readonly number[]): number {
    const { heap, lists } = this
    const list = excluded.length === 0 ? 0 : heap.allocate((excluded.length + 1) * 4, 'excluded colliders')
    const old = lists.get(id)
    if (old !== undefined) {
      heap.free(old)
      lists.delete(id)
    }
    if (list === 0) return 0
    lists.set(id, list)
    const first = (list >> 2) + 1
    heap.ints[first - 1] = excluded.length
    heap.ints.set(excluded, first)
    heap.ints.subarray(first, first + excluded.length).sort()
    return list
  }
}
