import { dot, IntList, scale, subtract, type Vec3, vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { type Heap, load } from '../heap.js'
import { MANIFOLD_COUNT, MANIFOLD_POINTS, POINT_NORMAL, POINT_ON_A, POINT_ON_B } from '../layout.js'
import type { Manifolds } from '../manifolds.js'
import { furthestPoint } from './faces.js'
import { FLUSH } from './triangles.js'

const NONE = -1
/** The cosine within which two contacts push the same way. */
const SAME_PLANE = 0.99999

const normal = vec3()
const otherNormal = vec3()
const onPlane = vec3()
const top = vec3()

/**
 * Hides the seams of floors and walls that are built from several colliders. A piece that touches one of them lies
 * wholly above the plane of that contact, so it cannot really run into the edge of another that lies wholly beneath it.
 */
export class Seams {
  /** Lists of the manifolds that each dynamic piece has with pieces that are not. */
  private readonly latest = new IntList()
  private readonly earlier = new IntList()

  constructor(private readonly heap: Heap) {}

  /** Empties the manifolds of hidden edges. */
  smooth(manifolds: Manifolds): void {
    const { latest, earlier } = this
    earlier.clear()
    for (let index = 0; index < manifolds.count; index++) {
      const piece = loneDynamicPiece(manifolds, index)
      while (piece && latest.count <= piece.index) latest.push(NONE)
      earlier.push(piece ? latest.items[piece.index] : NONE)
      if (!piece) continue
      latest.items[piece.index] = index
      for (let other = earlier.items[index]; other !== NONE; other = earlier.items[other]) {
        this.compare(manifolds, index, other)
      }
    }
    for (let index = 0; index < manifolds.count; index++) {
      const piece = loneDynamicPiece(manifolds, index)
      if (piece) latest.items[piece.index] = NONE
    }
  }

  private compare(manifolds: Manifolds, one: number, other: number): void {
    const { ints } = this.heap
    const count = manifolds.ats[one] + MANIFOLD_COUNT
    const otherCount = manifolds.ats[other] + MANIFOLD_COUNT
    if (ints[count] === 0 || ints[otherCount] === 0) return
    if (groundOf(manifolds, one) === groundOf(manifolds, other)) return
    if (dot(this.outward(normal, manifolds, one), this.outward(otherNormal, manifolds, other)) > SAME_PLANE) return
    if (this.hides(manifolds, other, otherNormal, one)) ints[count] = 0
    else if (this.hides(manifolds, one, normal, other)) ints[otherCount] = 0
  }

  /** The normal, toward the dynamic piece. */
  private outward(out: Vec3, manifolds: Manifolds, index: number): Vec3 {
    load(out, this.heap.floats, manifolds.ats[index] + MANIFOLD_POINTS + POINT_NORMAL)
    return scale(out, out, groundOf(manifolds, index) === manifolds.piecesB[index] ? 1 : -1)
  }

  private hides(manifolds: Manifolds, plane: number, up: Vec3, other: number): boolean {
    const { floats } = this.heap
    const side = groundOf(manifolds, plane) === manifolds.piecesB[plane] ? POINT_ON_B : POINT_ON_A
    load(onPlane, floats, manifolds.ats[plane] + MANIFOLD_POINTS + side)
    furthestPoint(top, floats, groundOf(manifolds, other), up, 1)
    return dot(subtract(top, top, onPlane), up) <= FLUSH
  }
}

function groundOf({ piecesA, piecesB }: Manifolds, index: number): Piece {
  return piecesB[index].body.motion === 'dynamic' ? piecesA[index] : piecesB[index]
}

function loneDynamicPiece({ piecesA, piecesB }: Manifolds, index: number): Piece | undefined {
  if (piecesB[index].body.motion !== 'dynamic') return piecesA[index]
  return piecesA[index].body.motion === 'dynamic' ? undefined : piecesB[index]
}
