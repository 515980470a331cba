import { CONTACT_RANGE, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Heap } from '../heap.js'
import type { Manifolds } from '../manifolds.js'
import { boxesMeetOnFace, type FacePlace, meetsBoxFace } from './boxes.js'
import { type Detector, Witness } from './detector.js'
import { meetsHullFace } from './hulls.js'
import { GAP_TOLERANCE, Patch, SAME_GAP } from './patch.js'
import { areAlike, copy, SAME_NORMAL, signed } from './planes.js'
import { Face, supportFace } from './support.js'
import { Triangles } from './triangles.js'

const witness = new Witness()
const searched = new Witness()
const patch = new Patch()
const faceA = new Face()
const faceB = new Face()
const inwardA = vec3()

/** A hull is large if it reaches this many times as far as the part that it meets. */
const LARGE_HULL = 3

/** The part of higher rank is B: a surface, or else a large hull, or else a box. */
function rank(part: WorldPart, other: WorldPart): number {
  if (part.isSurface) return 3
  if (isLargeHull(part, other)) return 2
  return part.type === 'box' ? 1 : 0
}

function isLargeHull(part: WorldPart, other: WorldPart): boolean {
  return part.type === 'hull' && part.outerRadius > LARGE_HULL * other.outerRadius
}

/** Makes the manifolds for a pair of parts: first a normal, and then the points from the faces on either side of it. */
export class NarrowPhase {
  private readonly triangles: Triangles

  constructor(
    private readonly heap: Heap,
    private readonly detector: Detector,
  ) {
    this.triangles = new Triangles(heap, detector)
  }

  collide(first: WorldPart, second: WorldPart, manifolds: Manifolds): void {
    const swapped = rank(first, second) > rank(second, first)
    const a = swapped ? second : first
    const b = swapped ? first : second
    if (b.isSurface) this.triangles.collide(a, b, manifolds)
    else if (this.findPatch(a, b)) manifolds.addPatch(patch, a, b)
  }

  private findPatch(a: WorldPart, b: WorldPart): boolean {
    const { floats } = this.heap
    if (a.type === 'box' && b.type === 'box') {
      if (boxesMeetOnFace(witness, floats, a, b)) {
        if (witness.gap > CONTACT_RANGE) return false
        this.overlapFaces(a, b)
        if (patch.count > 0 || witness.gap >= 0) return true
      }
      return this.detector.betweenParts(witness, a, b) && this.surroundWitness(a, b)
    }
    const place = this.meetsFace(a, b)
    if (place === 'within') return witness.gap <= CONTACT_RANGE && this.surroundWitness(a, b)
    if (!this.detector.betweenParts(searched, a, b)) return false
    // Bullet rounds each edge, which would leave a groove where two floors meet.
    if (place === 'outside' || searched.gap > witness.gap + SAME_GAP) {
      copy(witness.normal, searched.normal)
      copy(witness.onA, searched.onA)
      witness.gap = searched.gap
    }
    return this.surroundWitness(a, b)
  }

  private meetsFace(a: WorldPart, b: WorldPart): FacePlace {
    const { floats } = this.heap
    if (b.type === 'box') return meetsBoxFace(witness, floats, a, b)
    return b.hull !== undefined && isLargeHull(b, a) ? meetsHullFace(witness, floats, a, b, b.hull) : 'outside'
  }

  private surroundWitness(a: WorldPart, b: WorldPart): true {
    if (a.type === 'sphere' || b.type === 'sphere') patch.start(witness.normal)
    else this.overlapFaces(a, b)
    patch.addWitness(witness)
    return true
  }

  private overlapFaces(a: WorldPart, b: WorldPart): void {
    const { floats } = this.heap
    const { normal } = witness
    supportFace(faceA, floats, a, normal, -1)
    supportFace(faceB, floats, b, normal, 1)
    signed(inwardA, faceA.normal, -1)
    patch.start(normal)
    if (faceB.count > 2 && areAlike(faceB.normal, normal, SAME_NORMAL)) copy(patch.normal, faceB.normal)
    else if (faceA.count > 2 && areAlike(inwardA, normal, SAME_NORMAL)) copy(patch.normal, inwardA)
    patch.leastGap = witness.gap - GAP_TOLERANCE
    patch.addOverlap(faceA, faceB)
  }
}
