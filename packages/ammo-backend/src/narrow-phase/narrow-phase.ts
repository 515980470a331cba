import { CONTACT_RANGE, dot, isSurface, scale } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import type { Heap } from '../heap.js'
import type { Manifolds } from '../manifolds.js'
import { boxesMeetOnFace, meetsBoxFace } from './boxes.js'
import { type Detector, Witness } from './detector.js'
import { Face, furthestFace } from './faces.js'
import { Patch } from './patch.js'
import { GAP_TOLERANCE, SAME_NORMAL, Triangles } from './triangles.js'

const witness = new Witness()
const patch = new Patch()
const faceA = new Face()
const faceB = new Face()

/** The piece of higher rank is B: a surface, or else a box. */
function rank({ geometry }: Piece): number {
  if (isSurface(geometry)) return 2
  return geometry.type === 'box' ? 1 : 0
}

/** Makes the manifolds for a pair of pieces: first a normal, and then the points from the faces on either side of it. */
export class NarrowPhase {
  private readonly triangles: Triangles

  constructor(
    private readonly heap: Heap,
    private readonly detector: Detector,
  ) {
    this.triangles = new Triangles(heap, detector)
  }

  collide(first: Piece, second: Piece, manifolds: Manifolds): void {
    const swapped = rank(first) > rank(second)
    const a = swapped ? second : first
    const b = swapped ? first : second
    if (isSurface(b.geometry)) this.triangles.collide(a, b, manifolds)
    else if (this.findPatch(a, b)) manifolds.addPatch(patch, a, b)
  }

  private findPatch(a: Piece, b: Piece): boolean {
    const { floats } = this.heap
    if (a.geometry.type === 'box' && b.geometry.type === 'box') {
      if (boxesMeetOnFace(witness, floats, a, b)) {
        if (witness.gap > CONTACT_RANGE) return false
        this.overlapFaces(a, b)
        if (patch.count > 0 || witness.gap >= 0) return true
      }
    } else if (b.geometry.type === 'box' && meetsBoxFace(witness, floats, a, b, b.geometry)) {
      return witness.gap <= CONTACT_RANGE && this.surroundWitness(a, b)
    }
    return this.detector.betweenPieces(witness, a, b) && this.surroundWitness(a, b)
  }

  private surroundWitness(a: Piece, b: Piece): true {
    if (a.geometry.type === 'sphere' || b.geometry.type === 'sphere') patch.start(witness.normal)
    else this.overlapFaces(a, b)
    patch.addWitness(witness)
    return true
  }

  private overlapFaces(a: Piece, b: Piece): void {
    const { floats } = this.heap
    const { normal } = witness
    furthestFace(faceA, floats, a, normal, -1)
    furthestFace(faceB, floats, b, normal, 1)
    const likenessA = faceA.count > 2 ? -dot(faceA.normal, normal) : 0
    const likenessB = faceB.count > 2 ? dot(faceB.normal, normal) : 0
    patch.start(normal)
    if (likenessB > SAME_NORMAL && likenessB >= likenessA) scale(patch.normal, faceB.normal, 1)
    else if (likenessA > SAME_NORMAL) scale(patch.normal, faceA.normal, -1)
    patch.leastGap = witness.gap - GAP_TOLERANCE
    patch.addOverlap(faceA, faceB)
  }
}
