import { type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load } from '../heap.js'
import { VECTOR_WORDS } from '../layout.js'
import { pointToWorld } from '../pose.js'
import { copy, FLUSH, GENTLE_BEND, type Plane } from './planes.js'
import { TriangleSearch } from './triangle-search.js'

/** From the point. */
const corners = [vec3(), vec3(), vec3()]

/** Follows uneven ground from a contact to a point nearby, where the plane of that contact may be millimetres off. */
export class FloorTriangles {
  private readonly search: TriangleSearch
  private readonly point = vec3()
  private readonly normal = vec3()
  private surfaceAt = 0
  private found = false

  constructor(private readonly heap: Heap) {
    this.search = new TriangleSearch(heap, (at) => this.consider(at))
  }

  /** Whether `point` lies in the plane of a triangle of `surface` that is near `part`, and bends gently from `floor`. */
  reach(point: Vec3, floor: Plane, part: WorldPart, surface: WorldPart): boolean {
    copy(this.point, point)
    copy(this.normal, floor.normal)
    this.surfaceAt = surface.at
    this.found = false
    this.search.around(part, surface)
    return this.found
  }

  private consider(at: number): void {
    const { floats } = this.heap
    const { point, normal } = this
    for (let index = 0; index < 3; index++) {
      const corner = corners[index]
      pointToWorld(corner, floats, this.surfaceAt, load(corner, floats, at + index * VECTOR_WORDS))
      for (let axis = 0; axis < 3; axis++) corner[axis] -= point[axis]
    }
    const a = corners[0]
    const b = corners[1]
    const c = corners[2]
    const x = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
    const y = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
    const z = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    const size = Math.sqrt(x * x + y * y + z * z)
    const isGentle = Math.abs(normal[0] * x + normal[1] * y + normal[2] * z) > GENTLE_BEND * size
    this.found ||= isGentle && Math.abs(a[0] * x + a[1] * y + a[2] * z) <= FLUSH * size
  }
}
