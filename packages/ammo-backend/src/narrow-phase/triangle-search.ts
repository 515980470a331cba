import { CONTACT_RANGE, findTriangles, IntList, readTriangle, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Heap } from '../heap.js'
import { VECTOR_WORDS } from '../layout.js'
import { pointToLocal } from '../pose.js'
import { BODY_BASIS, PART_BOX } from '../records.js'

const middle = vec3()
const halfSize = vec3()
const bounds = new Float64Array(6)
const corners = new Float64Array(9)

/** Finds triangles with core's tree or grid, which its queries need anyway. Bullet holds no copy of a surface. */
export class TriangleSearch {
  private readonly triangles = new IntList()
  /** Room for three corners. */
  private readonly at: number

  /** `found` is told where the three corners of a triangle are, in the surface's frame. */
  constructor(
    private readonly heap: Heap,
    private readonly found: (at: number) => void,
  ) {
    this.at = heap.allocate(3 * VECTOR_WORDS) >> 2
  }

  /** Visits the triangles near the part's bounding box. */
  around(part: WorldPart, { at, surface }: WorldPart): void {
    if (!surface) return
    const { triangles } = this
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      const low = floats[part.at + PART_BOX + axis]
      const high = floats[part.at + PART_BOX + 3 + axis]
      middle[axis] = (low + high) / 2
      halfSize[axis] = (high - low + CONTACT_RANGE) / 2
    }
    pointToLocal(middle, floats, at, middle)
    for (let axis = 0; axis < 3; axis++) {
      let reach = 0
      for (let row = 0; row < 3; row++) {
        reach += Math.abs(floats[at + BODY_BASIS + row * VECTOR_WORDS + axis]) * halfSize[row]
      }
      bounds[axis] = (middle[axis] - reach) / surface.scale[axis]
      bounds[axis + 3] = (middle[axis] + reach) / surface.scale[axis]
    }

    triangles.clear()
    findTriangles(surface.data, bounds, triangles)
    for (let index = 0; index < triangles.count; index++) {
      readTriangle(surface, triangles.items[index], corners)
      for (let corner = 0; corner < 3; corner++) {
        for (let axis = 0; axis < 3; axis++) floats[this.at + corner * VECTOR_WORDS + axis] = corners[3 * corner + axis]
      }
      this.found(this.at)
    }
  }
}
