import { CONTACT_RANGE, dot, isSurface, scale, setVector, vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { directionToWorld, pointToLocal } from '../frame.js'
import { type Heap, load } from '../heap.js'
import { BODY_ORIGIN, MANIFOLD_COUNT } from '../layout.js'
import type { Manifolds } from '../manifolds.js'
import { type Detector, Witness } from './detector.js'
import { Face, furthestFace, furthestPoint } from './faces.js'
import { Patch } from './patch.js'
import { GAP_TOLERANCE, SAME_NORMAL, Triangles } from './triangles.js'

const witness = new Witness()
const patch = new Patch()
const faceA = new Face()
const faceB = new Face()
const local = vec3()

/** Makes the manifolds for a pair of pieces. Bullet finds the normal, unless it is plainly that of a box's face. */
export class NarrowPhase {
  private readonly triangles: Triangles

  constructor(
    private readonly heap: Heap,
    private readonly detector: Detector,
  ) {
    this.triangles = new Triangles(heap, detector)
  }

  /** Returns true if what it added was made afresh, and false if it is Bullet's and has kept its impulses. */
  collide(pair: number, first: Piece, second: Piece, manifolds: Manifolds): boolean {
    const swapped = rank(first) > rank(second)
    const a = swapped ? second : first
    const b = swapped ? first : second
    if (isSurface(b.geometry)) {
      this.triangles.collide(a, b, manifolds)
      return true
    }
    const bothBoxes = a.geometry.type === 'box' && b.geometry.type === 'box'
    if (!(bothBoxes && b.body.motion === 'dynamic') && this.meetsBoxFace(a, b)) {
      if (witness.gap <= CONTACT_RANGE) this.addAroundWitness(a, b, manifolds)
    } else if (bothBoxes) {
      const manifold = this.detector.collideBoxes(pair, first, second)
      if (this.heap.ints[manifold + MANIFOLD_COUNT] > 0) manifolds.add(manifold, first, second)
      return false
    } else if (this.detector.betweenPieces(witness, a, b)) {
      this.addAroundWitness(a, b, manifolds)
    }
    return true
  }

  /**
   * Whether `b` is a box, and the face that `a` lies before settles the matter: `a` is out of range of its plane, or is
   * nearest to it well within its edges. That is the usual case on a floor, where Bullet's search, in single precision,
   * gives a small body on a large box a normal that trembles.
   */
  private meetsBoxFace(a: Piece, b: Piece): boolean {
    if (b.geometry.type !== 'box') return false
    const { floats } = this.heap
    const { halfExtents } = b.geometry
    pointToLocal(local, floats, b.at, load(local, floats, a.at + BODY_ORIGIN))
    let axis = 0
    for (let other = 1; other < 3; other++) {
      if (Math.abs(local[other]) - halfExtents[other] > Math.abs(local[axis]) - halfExtents[axis]) axis = other
    }
    const side = local[axis] < 0 ? -1 : 1
    setVector(witness.normal, 0, 0, 0)[axis] = side
    directionToWorld(witness.normal, floats, b.at, witness.normal)
    pointToLocal(local, floats, b.at, furthestPoint(witness.onA, floats, a, witness.normal, -1))
    witness.gap = side * local[axis] - halfExtents[axis]
    if (witness.gap > CONTACT_RANGE) return true
    const second = (axis + 1) % 3
    const third = (axis + 2) % 3
    const inset = Math.min(halfExtents[second] - Math.abs(local[second]), halfExtents[third] - Math.abs(local[third]))
    return inset >= Math.max(0, -witness.gap)
  }

  private addAroundWitness(a: Piece, b: Piece, manifolds: Manifolds): void {
    const { floats } = this.heap
    patch.start(witness.normal)
    if (a.geometry.type !== 'sphere' && b.geometry.type !== 'sphere') {
      furthestFace(faceA, floats, a, witness.normal, -1)
      furthestFace(faceB, floats, b, witness.normal, 1)
      if (faceB.count > 2 && dot(faceB.normal, witness.normal) > SAME_NORMAL) scale(patch.normal, faceB.normal, 1)
      else if (faceA.count > 2 && dot(faceA.normal, witness.normal) < -SAME_NORMAL)
        scale(patch.normal, faceA.normal, -1)
      patch.leastGap = witness.gap - GAP_TOLERANCE
      patch.addOverlap(faceA, faceB)
    }
    patch.addWitness(witness)
    manifolds.addPatch(patch, a, b)
  }
}

/** The piece of higher rank is B: a surface, or else a box, and of two boxes one that is not dynamic. */
function rank({ geometry, body }: Piece): number {
  if (isSurface(geometry)) return 3
  if (geometry.type !== 'box') return 0
  return body.motion === 'dynamic' ? 1 : 2
}
