import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, dot, length, normalize, readVector, scale, setVector, subtract, vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'
import { Simplex } from './simplex.js'

/** Metres. The search ends when the distance is known this well. */
const TOLERANCE = 1e-9
/** Metres. Cores nearer than this have no direction between them, and count as overlapping. */
const CONTACT = 1e-8
const MAX_STEPS = 64
/** How many steps may get no nearer. Rounding can hide the progress of one that still improves the direction. */
const MAX_STALLS = 2

const opposite = vec3()
const probe = vec3()

/** The set of all differences between a point of A's core and a point of B's, measured from B's position. */
export class Difference {
  a: Placed
  b: Placed
  /** Where A is taken to be, from B. */
  readonly offset = vec3()
  readonly simplex = new Simplex()
  /** The direction from B toward A in which they are farthest apart. Before `separate`, it is a first guess. */
  readonly normal = vec3()
  /** The gap between the cores along `normal`. */
  gap = ANY_DOUBLE

  constructor(placeholder: Placed) {
    this.a = placeholder
    this.b = placeholder
  }

  set(a: Placed, b: Placed): this {
    this.a = a
    this.b = b
    subtract(this.offset, a.position, b.position)
    if (normalize(readVector(this.normal, this.offset)) === 0) setVector(this.normal, 0, 1, 0)
    return this
  }

  /** The difference that is least along `direction`, and the point of B that it comes from. */
  lowest(direction: Vec3, out: Vec3, onB: Vec3): Vec3 {
    this.a.coreSupport(scale(opposite, direction, -1), out)
    return add(out, subtract(out, out, this.b.coreSupport(direction, onB)), this.offset)
  }

  /**
   * The Gilbert–Johnson–Keerthi search. Returns false if the cores overlap. It stops early with true once `gap` is
   * known to be more than `far`, and with false once it is known to be less than `near`.
   */
  separate(near: number, far: number): boolean {
    const { simplex } = this
    simplex.count = 0
    readVector(probe, this.normal)
    this.gap = -Infinity
    let distance = Infinity
    let stalls = 0
    for (let step = 0; step < MAX_STEPS; step++) {
      const gap = dot(probe, this.lowest(probe, simplex.points[simplex.count], simplex.onB[simplex.count]))
      if (gap > this.gap) {
        this.gap = gap
        readVector(this.normal, probe)
        if (gap > far) return true
      }
      if (distance - gap <= TOLERANCE) return true
      simplex.count++
      simplex.reduce()
      const nearer = length(simplex.nearest)
      if (nearer <= CONTACT || nearer < near) return false
      if (nearer >= distance && ++stalls > MAX_STALLS) break
      distance = Math.min(distance, nearer)
      scale(probe, simplex.nearest, 1 / nearer)
    }
    return this.gap > 0
  }
}
