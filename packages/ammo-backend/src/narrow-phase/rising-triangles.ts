import { type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load } from '../heap.js'
import { VECTOR_WORDS } from '../layout.js'
import { pointToWorld } from '../pose.js'
import { copy, Plane, SAME_NORMAL } from './planes.js'
import { TriangleSearch } from './triangle-search.js'

/** Metres. A triangle whose plane passes this close to a point may be what the point lies on. */
const NEAR = 0.003
/** The sine of the angle by which a corner may fall away from the plane of a contact, and still lie in it. */
const IN_PLANE = 0.02

/** The sine of the slope from which an edge rises from a floor. A gentler one is that of uneven ground. */
const STEEP = 0.2

/** From the point. */
const corners = [vec3(), vec3(), vec3()]

/** Tells the foot of a wall or a slope, which rises from a floor, from the rim of a mesh that only continues the floor. */
export class RisingTriangles {
  private readonly search: TriangleSearch
  private readonly point = vec3()
  private readonly normal = vec3()
  private floor = new Plane()
  private surfaceAt = 0
  private found = false

  constructor(private readonly heap: Heap) {
    this.search = new TriangleSearch(heap, (at) => this.consider(at))
  }

  /** Whether the face or the edge of `surface` that `part` meets at `point`, along `normal`, goes on above `floor`. */
  anyAt(point: Vec3, normal: Vec3, floor: Plane, part: WorldPart, surface: WorldPart): boolean {
    copy(this.point, point)
    copy(this.normal, normal)
    this.floor = floor
    this.surfaceAt = surface.at
    this.found = false
    this.search.around(part, surface)
    return this.found
  }

  private consider(at: number): void {
    const { floats } = this.heap
    const { point, normal } = this
    let rises = false
    let risesSteeply = false
    for (let index = 0; index < 3; index++) {
      const corner = corners[index]
      pointToWorld(corner, floats, this.surfaceAt, load(corner, floats, at + index * VECTOR_WORDS))
      const isAbove = !this.floor.covers(corner)
      let height = 0
      let rise = 0
      let squared = 0
      for (let axis = 0; axis < 3; axis++) {
        corner[axis] -= point[axis]
        height += corner[axis] * normal[axis]
        rise += corner[axis] * this.floor.normal[axis]
        squared += corner[axis] * corner[axis]
      }
      const distance = Math.sqrt(squared)
      if (!isAbove || height < -IN_PLANE * distance) continue
      rises = true
      risesSteeply ||= rise > STEEP * distance
    }
    if (!rises) return
    const a = corners[0]
    const b = corners[1]
    const c = corners[2]
    const x = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
    const y = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
    const z = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    const offset = a[0] * x + a[1] * y + a[2] * z
    const size = Math.sqrt(x * x + y * y + z * z)
    const isFace = Math.abs(normal[0] * x + normal[1] * y + normal[2] * z) > SAME_NORMAL * size
    this.found ||= Math.abs(offset) <= NEAR * size && (isFace || risesSteeply)
  }
}
