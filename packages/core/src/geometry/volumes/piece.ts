import { ANY_DOUBLE } from '../../base/math/double.js'
import { acos } from '../../base/math/portable.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, readVector, scale, setVector, vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'
import { FACET, Facets, MARK } from './facets.js'
import { OFFSET, PLANE, type Planes } from './planes.js'

/** The corners of a triangle that a plane leaves, at most four, and then the first point that the plane has cut. */
const kept = new Float64Array(15)
const FIRST_CUT = 12
const heights = new Float64Array(3)
const normal = vec3()
const facing = vec3()
const middle = vec3()

/** The area and its moments, along `right` and `ahead`, of where a piece has been cut from above, as seen from above. */
export const AREA = 0
export const RIGHT = 1
export const AHEAD = 2
export const RIGHT_RIGHT = 3
export const RIGHT_AHEAD = 4
export const AHEAD_AHEAD = 5

/** What lies of a convex shape inside some planes. All is measured from the shape's own centre. */
export class Piece {
  /** A right-handed frame, to be set before `cut`. */
  readonly right = vec3()
  readonly ahead = vec3()
  readonly up = vec3()

  volume = ANY_DOUBLE
  readonly centre = vec3()
  /** Its whole surface in m², and after `show` its outline. */
  area = ANY_DOUBLE
  shownArea = ANY_DOUBLE
  readonly waterline = new Float64Array(6)

  private facets = new Facets()
  private spare = new Facets()
  /** For a ball with at most one cut, which is along `facing`: its outline from above and from the side. Else negative. */
  private topArea = ANY_DOUBLE
  private sideArea = ANY_DOUBLE

  /** Only the planes before `surfaceEnd` make a waterline. Returns false if nothing is left. */
  cut(shape: Placed, planes: Planes, surfaceEnd: number): boolean {
    this.waterline.fill(0)
    readVector(facing, this.up)
    for (let at = 0, most = -2; at < planes.end; at += PLANE) {
      const rise = dot(readVector(normal, planes.numbers, at), this.up)
      if (rise > most) readVector(facing, normal)
      most = Math.max(most, rise)
    }
    if (shape.core === 'point' && planes.end <= PLANE) this.cutBall(shape, planes, surfaceEnd)
    else {
      this.facets.set(shape, facing)
      for (let at = 0; at < planes.end; at += PLANE) this.clip(planes.numbers, at, at < surfaceEnd ? 1 : 0)
      this.measure()
    }
    return this.volume > 0
  }

  /** Sets `shownArea`, as seen along a unit direction. */
  show(direction: Vec3): void {
    if (this.topArea >= 0) {
      const share = dot(direction, facing) ** 2
      this.shownArea = share * this.topArea + (1 - share) * this.sideArea
      return
    }
    const { numbers, end } = this.facets
    let sum = 0
    for (let at = 0; at < end; at += FACET) {
      findNormal(numbers, at)
      sum += Math.abs(normal[0] * direction[0] + normal[1] * direction[1] + normal[2] * direction[2])
    }
    this.shownArea = sum / 4
  }

  private cutBall({ rounding: radius }: Placed, planes: Planes, surfaceEnd: number): void {
    const level = planes.end === 0 ? radius : Math.min(Math.max(planes.numbers[OFFSET], -radius), radius)
    const depth = level + radius
    const squared = radius * radius - level * level
    this.volume = (Math.PI * depth * depth * (3 * radius - depth)) / 3
    scale(this.centre, facing, (-3 * (radius - level) ** 2) / (4 * (3 * radius - depth)))
    this.area = Math.PI * (2 * radius * depth + squared)
    this.topArea = Math.PI * (level < 0 ? squared : radius * radius)
    this.sideArea = radius * radius * acos(-level / radius) + level * Math.sqrt(squared)
    const rise = dot(facing, this.up)
    if (surfaceEnd === 0 || rise <= 0) return
    const { waterline } = this
    scale(middle, facing, level)
    const x = dot(middle, this.right)
    const y = dot(middle, this.ahead)
    const area = Math.PI * squared * rise
    waterline[AREA] = area
    waterline[RIGHT] = area * x
    waterline[AHEAD] = area * y
    waterline[RIGHT_RIGHT] = area * (x * x + squared / 4)
    waterline[RIGHT_AHEAD] = area * x * y
    waterline[AHEAD_AHEAD] = area * (y * y + squared / 4)
  }

  /** Cuts each triangle, and closes the hole with a fan of triangles that have `mark`. */
  private clip(planes: Float64Array, plane: number, mark: number): void {
    const { facets: from, spare: to } = this
    const { numbers, end } = from
    to.end = 0
    to.reserve((3 * end) / FACET)
    let hasCut = false
    for (let at = 0; at < end; at += FACET) {
      let inside = 0
      for (let k = 0; k < 3; k++) {
        const corner = at + 3 * k
        heights[k] =
          numbers[corner] * planes[plane] +
          numbers[corner + 1] * planes[plane + 1] +
          numbers[corner + 2] * planes[plane + 2] -
          planes[plane + OFFSET]
        if (heights[k] <= 0) inside++
      }
      if (inside === 3) to.add(numbers, at, at + 3, at + 6, numbers[at + MARK])
      if (inside === 3 || inside === 0) continue
      let count = 0
      let leaving = 0
      let entering = 0
      for (let k = 0; k < 3; k++) {
        const next = (k + 1) % 3
        const isInside = heights[k] <= 0
        for (let i = 0; isInside && i < 3; i++) kept[count++] = numbers[at + 3 * k + i]
        if (isInside === heights[next] <= 0) continue
        if (isInside) leaving = count
        else entering = count
        const share = heights[k] / (heights[k] - heights[next])
        for (let i = 0; i < 3; i++) {
          kept[count++] = numbers[at + 3 * k + i] + share * (numbers[at + 3 * next + i] - numbers[at + 3 * k + i])
        }
      }
      for (let corner = 6; corner < count; corner += 3) to.add(kept, 0, corner - 3, corner, numbers[at + MARK])
      if (hasCut) to.add(kept, FIRST_CUT, entering, leaving, mark)
      else kept.copyWithin(FIRST_CUT, leaving, leaving + 3)
      hasCut = true
    }
    this.facets = to
    this.spare = from
  }

  /** By the tetrahedra between each triangle and the first corner, which is exact even for a sliver far from the centre. */
  private measure(): void {
    const { numbers, end } = this.facets
    const { centre } = this
    let sixfold = 0
    let twiceArea = 0
    setVector(centre, 0, 0, 0)
    for (let at = 0; at < end; at += FACET) {
      findNormal(numbers, at)
      twiceArea += Math.sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])
      let share = 0
      for (let k = 0; k < 3; k++) share += (numbers[at + k] - numbers[k]) * normal[k]
      sixfold += share
      for (let k = 0; k < 3; k++) {
        centre[k] += share * (numbers[k] + numbers[at + k] + numbers[at + 3 + k] + numbers[at + 6 + k])
      }
      if (numbers[at + MARK] !== 0) this.addToWaterline(numbers, at)
    }
    this.topArea = -1
    this.volume = sixfold / 6
    this.area = twiceArea / 2
    if (sixfold > 0) scale(centre, centre, 1 / (4 * sixfold))
  }

  /** The middles of a triangle's edges integrate a square exactly. */
  private addToWaterline(numbers: Float64Array, at: number): void {
    const { waterline, right, ahead, up } = this
    const third = (normal[0] * up[0] + normal[1] * up[1] + normal[2] * up[2]) / 6
    for (let k = 0; third > 0 && k < 3; k++) {
      for (let i = 0; i < 3; i++) middle[i] = (numbers[at + 3 * k + i] + numbers[at + 3 * ((k + 1) % 3) + i]) / 2
      const x = middle[0] * right[0] + middle[1] * right[1] + middle[2] * right[2]
      const y = middle[0] * ahead[0] + middle[1] * ahead[1] + middle[2] * ahead[2]
      waterline[AREA] += third
      waterline[RIGHT] += third * x
      waterline[AHEAD] += third * y
      waterline[RIGHT_RIGHT] += third * x * x
      waterline[RIGHT_AHEAD] += third * x * y
      waterline[AHEAD_AHEAD] += third * y * y
    }
  }
}

/** Sets `normal` to that of a triangle, twice as long as its area. */
function findNormal(numbers: Float64Array, at: number): void {
  const ax = numbers[at + 3] - numbers[at]
  const ay = numbers[at + 4] - numbers[at + 1]
  const az = numbers[at + 5] - numbers[at + 2]
  const bx = numbers[at + 6] - numbers[at]
  const by = numbers[at + 7] - numbers[at + 1]
  const bz = numbers[at + 8] - numbers[at + 2]
  normal[0] = ay * bz - az * by
  normal[1] = az * bx - ax * bz
  normal[2] = ax * by - ay * bx
}
