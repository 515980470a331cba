import { CONTACT_RANGE, cross, dot, normalize, scale, subtract, vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { pointToLocal, pointToWorld } from '../frame.js'
import { type Heap, load } from '../heap.js'
import {
  BODY_BASIS,
  BODY_ORIGIN,
  BODY_SHAPE,
  PROXY_MAX,
  PROXY_MIN,
  SURFACE_VISIT_TRIANGLES,
  VECTOR_WORDS,
  VISITOR_TRIANGLE,
} from '../layout.js'
import type { Manifolds } from '../manifolds.js'
import { type Detector, Witness } from './detector.js'
import { Face, furthestFace, furthestPoint } from './faces.js'
import { Patch } from './patch.js'

/** The cosine within which Bullet's normal is taken for that of a face. */
export const SAME_NORMAL = 0.9999
/** Metres. How much deeper than Bullet's rounded shapes the true corners may reach. */
export const GAP_TOLERANCE = 0.01
/** Metres. What rises no further than this above a plane lies beneath it. */
export const FLUSH = 0.001

/** Metres. Deeper than this behind a triangle's plane, a shape may be nearer to getting out past an edge. */
const SHALLOW = 0.005
/** A normal whose cosine to the triangle's is below this comes from behind. */
const FROM_BEHIND = -0.01

/** The cosine within which a triangle bends so gently out of a plane that it has no edge to be caught on. */
const GENTLE_BEND = Math.cos((12 * Math.PI) / 180)

/** The cosine within which such a triangle adds its points to a contact that is already there, as in Jolt. */
const LIKE_NORMAL = Math.cos((5 * Math.PI) / 180)

/** A triangle that the piece is in front of and near. */
class Candidate {
  readonly triangle = new Face()
  readonly witness = new Witness()
  /** Whether the piece's lowest point lies over the triangle. */
  isOver = false
  /** Whether `witness` is the true one, and not just that of the triangle's plane. */
  isMeasured = false
  /** Whether it only carries on a surface that is already touched, so that its edges need not be measured. */
  isFaceOnly = false

  constructor() {
    for (let index = 0; index < 3; index++) this.triangle.next()
  }
}

/** The contact along one normal. */
class Group {
  readonly patch = new Patch()
  /** The side of the piece that faces it. */
  readonly face = new Face()
  /** How far along the normal the surface lies. */
  level = 0.5
}

const center = vec3()
const first = vec3()
const second = vec3()

/**
 * Collides a convex piece with a mesh or a heightfield. Bullet's own algorithm takes each triangle for a solid of its
 * own, with a back and with edges to trip over, and keeps four points for floor and wall together.
 *
 * Here the nearest triangle gives a plane that the whole piece lies above. The triangles beneath that plane can only be
 * met along its normal, so they join that contact and their edges are never seen. The same is done with those left.
 */
export class Triangles {
  private readonly candidates: Candidate[] = []
  private candidateCount = 0
  private readonly groups: Group[] = []
  private groupCount = 0
  /** A `btTriangleCallback` that calls `consider`, and the two corners of the box to search. */
  private readonly visitor: number
  private readonly bounds: number
  private readonly searches = new Map<number, (shape: number, visitor: number, min: number, max: number) => void>()
  private piece!: Piece
  private surface!: Piece

  constructor(
    private readonly heap: Heap,
    private readonly detector: Detector,
  ) {
    const vtable = heap.allocate(VISITOR_TRIANGLE + 1)
    const callback = heap.ammo.addFunction((_visitor, corners) => this.consider(corners >> 2), 'viiii')
    this.visitor = heap.allocate(1)
    this.bounds = heap.allocate(2 * VECTOR_WORDS)
    heap.ints[(vtable >> 2) + VISITOR_TRIANGLE] = callback
    heap.ints[this.visitor >> 2] = vtable
  }

  collide(piece: Piece, surface: Piece, manifolds: Manifolds): void {
    this.piece = piece
    this.surface = surface
    this.candidateCount = 0
    this.groupCount = 0
    this.search()
    while (this.candidateCount > 0) {
      const nearest = this.nearestMeasured(false) ?? this.nearestMeasured(true)
      if (nearest) this.accept(nearest)
    }
    for (let index = 0; index < this.groupCount; index++) manifolds.addPatch(this.groups[index].patch, piece, surface)
  }

  /** Has Bullet visit the triangles near the piece's bounding box. */
  private search(): void {
    const { heap, piece, surface } = this
    const { floats, ints } = heap
    const min = this.bounds >> 2
    load(center, floats, piece.at + BODY_ORIGIN)
    for (let axis = 0; axis < 3; axis++) {
      const low = floats[(piece.proxy >> 2) + PROXY_MIN + axis]
      const high = floats[(piece.proxy >> 2) + PROXY_MAX + axis]
      first[axis] = (low + high) / 2
      second[axis] = (high - low + CONTACT_RANGE) / 2
    }
    pointToLocal(first, floats, surface.at, first)
    for (let axis = 0; axis < 3; axis++) {
      let reach = 0
      for (let row = 0; row < 3; row++) {
        reach += Math.abs(floats[surface.at + BODY_BASIS + row * VECTOR_WORDS + axis]) * second[row]
      }
      floats[min + axis] = first[axis] - reach
      floats[min + VECTOR_WORDS + axis] = first[axis] + reach
    }

    const shape = ints[surface.at + BODY_SHAPE]
    const vtable = ints[shape >> 2]
    let visit = this.searches.get(vtable)
    if (!visit) {
      visit = heap.method(shape, SURFACE_VISIT_TRIANGLES)
      this.searches.set(vtable, visit)
    }
    visit(shape, this.visitor, this.bounds, this.bounds + VECTOR_WORDS * 4)
  }

  /** Called by Bullet, with the corners in the surface's frame. A heightfield offers many that are nowhere near. */
  private consider(at: number): void {
    const { floats } = this.heap
    const min = this.bounds >> 2
    for (let axis = 0; axis < 3; axis++) {
      const a = floats[at + axis]
      const b = floats[at + VECTOR_WORDS + axis]
      const c = floats[at + 2 * VECTOR_WORDS + axis]
      const low = floats[min + axis]
      const high = floats[min + VECTOR_WORDS + axis]
      if ((a < low && b < low && c < low) || (a > high && b > high && c > high)) return
    }
    this.addCandidate(at)
  }

  private addCandidate(at: number): void {
    const { floats } = this.heap
    if (this.candidateCount === this.candidates.length) this.candidates.push(new Candidate())
    const candidate = this.candidates[this.candidateCount]
    const { witness } = candidate
    const { corners, normal } = candidate.triangle
    for (let index = 0; index < 3; index++) {
      pointToWorld(corners[index], floats, this.surface.at, load(first, floats, at + index * VECTOR_WORDS))
    }
    cross(normal, subtract(first, corners[1], corners[0]), subtract(second, corners[2], corners[0]))
    if (dot(subtract(first, center, corners[0]), normal) <= 0) return
    normalize(normal)
    furthestPoint(witness.onA, floats, this.piece, normal, -1)
    witness.gap = dot(subtract(first, witness.onA, corners[0]), normal)
    if (witness.gap > CONTACT_RANGE) return

    scale(witness.normal, normal, 1)
    candidate.isFaceOnly = false
    candidate.isOver = true
    for (let index = 0; index < 3 && candidate.isOver; index++) {
      cross(first, normal, subtract(first, corners[(index + 1) % 3], corners[index]))
      candidate.isOver = dot(first, subtract(second, witness.onA, corners[index])) >= 0
    }
    candidate.isMeasured = candidate.isOver && (witness.gap > -SHALLOW || this.piece.geometry.type === 'sphere')
    this.candidateCount++
  }

  private discard(index: number): void {
    const { candidates } = this
    const candidate = candidates[index]
    candidates[index] = candidates[--this.candidateCount]
    candidates[this.candidateCount] = candidate
  }

  /** Takes the candidate with the least gap off the list. Bullet is asked about the others only if `measureAll`. */
  private nearestMeasured(measureAll: boolean): Candidate | undefined {
    let nearest: Candidate | undefined
    for (let index = this.candidateCount - 1; index >= 0; index--) {
      const candidate = this.candidates[index]
      if (measureAll && !this.measure(candidate)) this.discard(index)
      else if (candidate.isMeasured && (!nearest || candidate.witness.gap < nearest.witness.gap)) nearest = candidate
    }
    if (nearest) this.discard(this.candidates.indexOf(nearest))
    return nearest
  }

  private measure(candidate: Candidate): boolean {
    const { witness, triangle } = candidate
    candidate.isMeasured = true
    candidate.isFaceOnly = !candidate.isOver && this.bendsOutOfAnyGroup(triangle)
    if (candidate.isFaceOnly) return this.piece.geometry.type !== 'sphere'
    if (!this.detector.toTriangle(witness, this.piece, triangle)) return false
    const likeness = dot(witness.normal, triangle.normal)
    if (likeness > SAME_NORMAL) scale(witness.normal, triangle.normal, 1)
    return likeness > FROM_BEHIND
  }

  private accept({ witness, triangle, isOver, isFaceOnly }: Candidate): void {
    const isEdge = dot(witness.normal, triangle.normal) < SAME_NORMAL
    // An edge that lies in or beneath a plane already found is the foot of a slope or a wall: only its face counts.
    const isHidden = isFaceOnly || (isEdge && this.isBeneathAnyGroup(witness))
    if (isHidden) scale(witness.normal, triangle.normal, 1)
    const group = this.groupFor(witness, isHidden)
    const { patch, face } = group
    patch.leastGap = isHidden && isOver ? -Infinity : witness.gap - GAP_TOLERANCE
    patch.addOverlap(face, triangle)
    // The piece may reach past the plane of a hidden triangle elsewhere, so that one hides nothing.
    if (isHidden) return
    group.level = dot(isEdge ? witness.onB(first) : triangle.corners[0], patch.normal)
    for (let index = this.candidateCount - 1; index >= 0; index--) {
      const other = this.candidates[index].triangle
      if (!isBeneath(other, group)) continue
      patch.addOverlap(face, other)
      this.discard(index)
    }
    patch.addWitness(witness)
  }

  private isBeneathAnyGroup(witness: Witness): boolean {
    witness.onB(first)
    for (let index = 0; index < this.groupCount; index++) {
      const { patch, level } = this.groups[index]
      if (dot(first, patch.normal) <= level + FLUSH) return true
    }
    return false
  }

  private bendsOutOfAnyGroup({ corners, normal }: Face): boolean {
    for (let index = 0; index < this.groupCount; index++) {
      const { patch, level } = this.groups[index]
      if (dot(normal, patch.normal) < GENTLE_BEND) continue
      for (let corner = 0; corner < 3; corner++) if (dot(corners[corner], patch.normal) <= level + FLUSH) return true
    }
    return false
  }

  private groupFor({ normal }: Witness, isHidden: boolean): Group {
    const likeness = isHidden ? LIKE_NORMAL : SAME_NORMAL
    for (let index = 0; index < this.groupCount; index++) {
      if (dot(this.groups[index].patch.normal, normal) > likeness) return this.groups[index]
    }
    if (this.groupCount === this.groups.length) this.groups.push(new Group())
    const group = this.groups[this.groupCount++]
    group.patch.start(normal)
    group.level = -Infinity
    furthestFace(group.face, this.heap.floats, this.piece, normal, -1)
    return group
  }
}

function isBeneath({ corners }: Face, { patch, level }: Group): boolean {
  for (let index = 0; index < 3; index++) if (dot(corners[index], patch.normal) > level + FLUSH) return false
  return true
}
