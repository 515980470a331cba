import { CONTACT_RANGE, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Heap, WasmFunction } from '../heap.js'
import { SURFACE_VISIT_TRIANGLES, VECTOR_WORDS, VISITOR_TRIANGLE } from '../layout.js'
import { pointToLocal } from '../pose.js'
import { BODY_BASIS, PART_BOX } from '../records.js'

const middle = vec3()
const halfSize = vec3()

/** Finds triangles with Bullet's tree or heightfield. This is the only place where the wasm calls JavaScript. */
export class TriangleSearch {
  /** A `btTriangleCallback` that calls `consider`. */
  private readonly visitor: number
  /** The two corners of the box to search. */
  private readonly bounds: number
  /** The method that searches, by the vtable of the shape. */
  private readonly searches = new Map<number, WasmFunction>()

  /** `found` is told where the three corners of a triangle are, in the surface's frame. It must not call the wasm. */
  constructor(
    private readonly heap: Heap,
    private readonly found: (at: number) => void,
  ) {
    const vtable = heap.allocate(VISITOR_TRIANGLE + 1)
    const callback = heap.ammo.addFunction((_visitor, corners) => this.consider(corners >> 2), 'viiii')
    this.visitor = heap.allocate(1)
    this.bounds = heap.allocate(2 * VECTOR_WORDS)
    heap.ints[(vtable >> 2) + VISITOR_TRIANGLE] = callback
    heap.ints[this.visitor >> 2] = vtable
  }

  /** Has Bullet visit the triangles near the part's bounding box. */
  around(part: WorldPart, surface: WorldPart): void {
    const { heap } = this
    const { floats, ints } = heap
    const min = this.bounds >> 2
    for (let axis = 0; axis < 3; axis++) {
      const low = floats[part.at + PART_BOX + axis]
      const high = floats[part.at + PART_BOX + 3 + axis]
      middle[axis] = (low + high) / 2
      halfSize[axis] = (high - low + CONTACT_RANGE) / 2
    }
    pointToLocal(middle, floats, surface.at, middle)
    for (let axis = 0; axis < 3; axis++) {
      let reach = 0
      for (let row = 0; row < 3; row++) {
        reach += Math.abs(floats[surface.at + BODY_BASIS + row * VECTOR_WORDS + axis]) * halfSize[row]
      }
      floats[min + axis] = middle[axis] - reach
      floats[min + VECTOR_WORDS + axis] = middle[axis] + reach
    }

    const { shape } = surface
    const vtable = ints[shape >> 2]
    let visit = this.searches.get(vtable)
    if (!visit) {
      visit = heap.method(shape, SURFACE_VISIT_TRIANGLES)
      this.searches.set(vtable, visit)
    }
    visit(shape, this.visitor, this.bounds, this.bounds + VECTOR_WORDS * 4)
  }

  /** Called by Bullet, with the corners in the surface's frame. A heightfield offers many that are nowhere near. */
  private consider(at: number): void {
    const { floats } = this.heap
    const min = this.bounds >> 2
    for (let axis = 0; axis < 3; axis++) {
      const a = floats[at + axis]
      const b = floats[at + VECTOR_WORDS + axis]
      const c = floats[at + 2 * VECTOR_WORDS + axis]
      const low = floats[min + axis]
      const high = floats[min + VECTOR_WORDS + axis]
      if ((a < low && b < low && c < low) || (a > high && b > high && c > high)) return
    }
    this.found(at)
  }
}
