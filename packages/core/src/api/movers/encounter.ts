import type { Motion } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, subtract, vec3 } from '../../base/math/vector.js'

/** Where a mover is nearest to one convex piece of a collider, or meets it, in world space. */
export interface Encounter {
  /** The collider. */
  entity: number
  /** The entity with the `Rigidbody` that the collider belongs to, or else the collider. */
  body: number
  /** How that body moves; `'mover'` if it is a mover itself. */
  motion: Motion | 'mover'
  /** Metres: the gap, which is negative in an overlap, or for a cast the travel. */
  distance: number
  /** On the collider. */
  readonly point: Vec3
  /** Unit length, from the collider toward the mover. */
  readonly normal: Vec3
  /** The point is on an edge or a corner, so `normal` is not that of a face. */
  isEdge: boolean
  /** The mover is behind a triangle of a shape with `sides: 'front'`. */
  isBehind: boolean
  /** The piece is a triangle that is the same from both sides. */
  isTwoSided: boolean
}

export function createEncounter(): Encounter {
  const [point, normal] = [vec3(), vec3()]
  const flags = { isEdge: false, isBehind: false, isTwoSided: false }
  return { entity: 0, body: 0, motion: 'static', distance: ANY_DOUBLE, point, normal, ...flags }
}

/** Metres. An edge that stands out from a surface by less than this is a seam in it. */
export const SEAM = 1e-4
/** Normals within about 25° of each other can belong to one surface. */
const LIKE_NORMALS = 0.9

const offset = vec3()

function isSeam(edge: Encounter, surface: Encounter): boolean {
  if (surface.isEdge && surface.distance >= edge.distance) return false
  if (surface.distance > edge.distance + SEAM || dot(edge.normal, surface.normal) < LIKE_NORMALS) return false
  return dot(subtract(offset, edge.point, surface.point), surface.normal) < SEAM
}

/** Drops the edges that are seams in a nearer surface, since their normals are tilted. Returns how many are left. */
export function dropSeams(found: Encounter[], count: number): number {
  let kept = 0
  for (let i = 0; i < count; i++) {
    const encounter = found[i]
    let isHidden = false
    for (let k = 0; k < count && encounter.isEdge && !isHidden; k++) isHidden = isSeam(encounter, found[k])
    if (isHidden) continue
    found[i] = found[kept]
    found[kept++] = encounter
  }
  return kept
}
