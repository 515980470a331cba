import { IntList, vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { type Heap, load } from '../heap.js'
import type { Manifolds } from '../manifolds.js'
import { MANIFOLD_COUNT, MANIFOLD_NORMAL, MANIFOLD_POINTS, POINT_GAP, POINT_ON_A } from '../records.js'
import { furthestPoint } from './faces.js'
import { areAlike, Plane, signed } from './planes.js'

const NONE = -1
/** The cosine within which two contacts push the same way. */
const SAME_PLANE = 0.99999

const plane = new Plane()
const otherPlane = new Plane()
const point = vec3()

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
    this.readPlane(plane, manifolds, one)
    this.readPlane(otherPlane, manifolds, other)
    if (areAlike(plane.normal, otherPlane.normal, SAME_PLANE)) return
    if (this.hides(otherPlane, groundOf(manifolds, one))) ints[count] = 0
    else if (this.hides(plane, groundOf(manifolds, other))) ints[otherCount] = 0
  }

  /** The plane of a contact, facing the dynamic piece. */
  private readPlane(out: Plane, manifolds: Manifolds, index: number): void {
    const { floats } = this.heap
    const at = manifolds.ats[index]
    const isOnB = groundOf(manifolds, index) === manifolds.piecesB[index]
    signed(out.normal, load(out.normal, floats, at + MANIFOLD_NORMAL), isOnB ? 1 : -1)
    out.moveTo(load(point, floats, at + MANIFOLD_POINTS + POINT_ON_A))
    if (isOnB) out.level -= floats[at + MANIFOLD_POINTS + POINT_GAP]
  }

  private hides(cover: Plane, piece: Piece): boolean {
    return cover.covers(furthestPoint(point, this.heap.floats, piece, cover.normal, 1))
  }
}

function groundOf({ piecesA, piecesB }: Manifolds, index: number): Piece {
  return piecesB[index].body.motion === 'dynamic' ? piecesA[index] : piecesB[index]
}

function loneDynamicPiece({ piecesA, piecesB }: Manifolds, index: number): Piece | undefined {
  if (piecesB[index].body.motion !== 'dynamic') return piecesA[index]
  return piecesA[index].body.motion === 'dynamic' ? undefined : piecesB[index]
}
