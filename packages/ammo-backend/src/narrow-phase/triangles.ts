import { CONTACT_RANGE, cos, type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load } from '../heap.js'
import { VECTOR_WORDS } from '../layout.js'
import type { Manifolds } from '../manifolds.js'
import { directionToWorld, pointToWorld } from '../pose.js'
import { BODY_LINEAR, BODY_ORIGIN } from '../records.js'
import { type Detector, Witness } from './detector.js'
import { GAP_TOLERANCE, Patch, SAME_GAP } from './patch.js'
import { areAlike, copy, GENTLE_BEND, Plane, SAME_NORMAL, signed } from './planes.js'
import { isOutOfRange } from './separating-axes.js'
import { Face, supportFace, supportPoint } from './support.js'
import { TriangleSearch } from './triangle-search.js'

/** Metres. Deeper than this behind a triangle's plane, a shape may be nearer to getting out past an edge. */
const SHALLOW = 0.005
/** A normal whose cosine to the triangle's is below this comes from behind. */
const FROM_BEHIND = -0.01

/** The cosine beyond which two triangles meet at a sharp edge. */
const SHARP_BEND = Math.SQRT1_2

/** The cosine within which a gently bent triangle adds its points to an existing contact, as in Jolt. */
const LIKE_NORMAL = cos((5 * Math.PI) / 180)
/** A shaft that is more than 45° from a normal lies on its side. */
const LYING_SINE_SQUARED = 0.5
/** Metres. The ground beyond an edge is looked for this far out, and this far above and below. */
const BEYOND_EDGE = 0.002
const Y_AXIS = vec3(0, 1, 0)

/** A triangle near the part, which faces the part's centre. */
class Candidate {
  readonly triangle = new Face()
  readonly witness = new Witness()
  /** Whether the part's lowest point lies over the triangle. */
  isOver = false
  /** Whether `witness` is the true one, and not just that of the triangle's plane. */
  isMeasured = false
  /** Whether it only continues a surface that is already touched, so that its edges need not be measured. */
  isFaceOnly = false

  constructor() {
    for (let index = 0; index < 3; index++) this.triangle.next()
  }
}

/** The contact along one normal. */
class NormalGroup {
  readonly patch = new Patch()
  /** The side of the part that faces it. */
  readonly face = new Face()
  /** The whole part lies above this, but for its overlap. */
  readonly plane = new Plane()
}

const center = vec3()
/** Of the part against the surface. */
const velocity = vec3()
const point = vec3()
const outward = vec3()
const cover = new Plane()

/** Sets the triangle's normal, and says whether `center` lies in front of it. */
function facesCenter({ corners, normal }: Face): boolean {
  const a = corners[0]
  const b = corners[1]
  const c = corners[2]
  const x = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
  const y = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
  const z = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
  const factor = 1 / Math.sqrt(x * x + y * y + z * z)
  normal[0] = x * factor
  normal[1] = y * factor
  normal[2] = z * factor
  return (center[0] - a[0]) * x + (center[1] - a[1]) * y + (center[2] - a[2]) * z > 0
}

function turnOver({ corners, normal }: Face): void {
  const second = corners[1]
  corners[1] = corners[2]
  corners[2] = second
  signed(normal, normal, -1)
}

/** With `deep`, it must also lie further inside the edges than that witness overlaps. */
function liesOver(place: Vec3, { corners, normal }: Face, deep?: Witness): boolean {
  for (let index = 0; index < 3; index++) {
    const from = corners[index]
    const to = corners[index === 2 ? 0 : index + 1]
    const x = to[0] - from[0]
    const y = to[1] - from[1]
    const z = to[2] - from[2]
    const inward =
      (normal[1] * z - normal[2] * y) * (place[0] - from[0]) +
      (normal[2] * x - normal[0] * z) * (place[1] - from[1]) +
      (normal[0] * y - normal[1] * x) * (place[2] - from[2])
    if (inward < 0) return false
    if (deep && deep.gap < 0 && inward * inward < deep.gap * deep.gap * (x * x + y * y + z * z)) return false
  }
  return true
}

/** Whether the witness comes down within the triangle, or never reaches its plane. */
function landsOn({ onA, normal, gap }: Witness, triangle: Face): boolean {
  const closing = -(velocity[0] * normal[0] + velocity[1] * normal[1] + velocity[2] * normal[2])
  if (gap <= 0 || closing <= 0) return true
  for (let axis = 0; axis < 3; axis++) point[axis] = onA[axis] + (velocity[axis] * gap) / closing
  return liesOver(point, triangle)
}

function cornersBeneath({ corners }: Face, plane: Plane): number {
  let count = 0
  for (let index = 0; index < 3; index++) if (plane.covers(corners[index])) count++
  return count
}

/**
 * Collides a convex part with a mesh or a heightfield. Bullet's own algorithm takes each triangle for a solid of its
 * own, with edges to trip over, and keeps four points for floor and wall together.
 *
 * Here a triangle pushes toward the side that the part's centre is on, or not at all if that is a back which is not solid.
 * The nearest triangle gives a plane that the whole part lies above. The triangles beneath that plane can only be
 * met along its normal, so they join that contact and their edges are never seen. The same is done with those left.
 */
export class Triangles {
  private readonly candidates: Candidate[] = []
  private candidateCount = 0
  /** The candidates that are done with follow the others, up to this count. */
  private foundCount = 0
  private readonly groups: NormalGroup[] = []
  private groupCount = 0
  private readonly search: TriangleSearch
  private part!: WorldPart
  private surfaceAt = 0
  private isTwoSided = false

  constructor(
    private readonly heap: Heap,
    private readonly detector: Detector,
  ) {
    this.search = new TriangleSearch(heap, (at) => this.addCandidate(at))
  }

  collide(part: WorldPart, surface: WorldPart, manifolds: Manifolds): void {
    this.part = part
    this.surfaceAt = surface.at
    this.isTwoSided = surface.isTwoSided
    this.candidateCount = 0
    this.groupCount = 0
    const { floats } = this.heap
    load(center, floats, part.at + BODY_ORIGIN)
    for (let axis = 0; axis < 3; axis++) {
      velocity[axis] = floats[part.body.at + BODY_LINEAR + axis] - floats[surface.body.at + BODY_LINEAR + axis]
    }
    this.search.around(part, surface)
    this.foundCount = this.candidateCount
    while (this.candidateCount > 0) {
      const nearest = this.nearestMeasured(false) ?? this.nearestMeasured(true)
      if (nearest) this.accept(nearest)
    }
    for (let index = 0; index < this.groupCount; index++) manifolds.addPatch(this.groups[index].patch, part, surface)
  }

  private addCandidate(at: number): void {
    const { floats } = this.heap
    if (this.candidateCount === this.candidates.length) this.candidates.push(new Candidate())
    const candidate = this.candidates[this.candidateCount]
    const { witness } = candidate
    const { corners } = candidate.triangle
    for (let index = 0; index < 3; index++) {
      pointToWorld(corners[index], floats, this.surfaceAt, load(point, floats, at + index * VECTOR_WORDS))
    }
    if (!facesCenter(candidate.triangle)) {
      if (!this.isTwoSided) return
      turnOver(candidate.triangle)
    }
    this.measureToPlane(candidate)
    if (witness.gap > CONTACT_RANGE) return

    candidate.isFaceOnly = false
    candidate.isOver = liesOver(witness.onA, candidate.triangle)
    candidate.isMeasured =
      candidate.isOver &&
      (this.part.type === 'sphere' || (witness.gap > -SHALLOW && liesOver(witness.onA, candidate.triangle, witness)))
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
    if (!nearest || (!measureAll && this.mayBeHidden(nearest))) return undefined
    this.discard(this.candidates.indexOf(nearest))
    return nearest
  }

  /** Whether a triangle at a sharp angle to this one may be nearer, as the top of a block is to the side just beneath it. */
  private mayBeHidden({ witness, triangle }: Candidate): boolean {
    for (let index = 0; index < this.candidateCount; index++) {
      const other = this.candidates[index]
      if (other.isMeasured || other.witness.gap >= witness.gap) continue
      if (!areAlike(other.triangle.normal, triangle.normal, SHARP_BEND) && this.covers(other.triangle, triangle))
        return true
    }
    return false
  }

  private covers({ corners, normal }: Face, triangle: Face): boolean {
    copy(cover.normal, normal)
    cover.moveTo(corners[0])
    return cornersBeneath(triangle, cover) === 3
  }

  private measure(candidate: Candidate): boolean {
    const { witness, triangle } = candidate
    candidate.isMeasured = true
    candidate.isFaceOnly = !candidate.isOver && this.bendsOutOfAnyGroup(triangle)
    if (candidate.isFaceOnly) return this.part.type !== 'sphere'
    if (!candidate.isOver && this.part.type !== 'sphere' && isOutOfRange(this.heap.floats, this.part, triangle))
      return false
    this.measureToPlane(candidate)
    const planeGap = witness.gap
    if (!this.detector.toTriangle(witness, this.part, triangle)) return false
    // Bullet rounds the edges, and may tilt the normal near one where the face's own is as good.
    if (candidate.isOver && witness.gap <= planeGap + SAME_GAP) this.measureToPlane(candidate)
    if (areAlike(witness.normal, triangle.normal, SAME_NORMAL)) this.turnToFace(candidate)
    return (
      areAlike(witness.normal, triangle.normal, FROM_BEHIND) || (this.isTwoSided && this.meetsFromBehind(candidate))
    )
  }

  /** The point of a part that rolls goes straight under it. Left at the edge, it would turn the part's spin into a hop. */
  private turnToFace({ witness: { onA, normal }, triangle }: Candidate): void {
    const { floats } = this.heap
    const { type, at } = this.part
    copy(normal, triangle.normal)
    if (type === 'sphere') supportPoint(onA, floats, this.part, normal, -1)
    if (type !== 'capsule' && type !== 'cylinder') return
    const shaft = directionToWorld(point, floats, at, Y_AXIS)
    const x = normal[1] * shaft[2] - normal[2] * shaft[1]
    const y = normal[2] * shaft[0] - normal[0] * shaft[2]
    const z = normal[0] * shaft[1] - normal[1] * shaft[0]
    const squared = x * x + y * y + z * z
    if (squared < LYING_SINE_SQUARED) return
    const ahead = ((onA[0] - center[0]) * x + (onA[1] - center[1]) * y + (onA[2] - center[2]) * z) / squared
    onA[0] -= ahead * x
    onA[1] -= ahead * y
    onA[2] -= ahead * z
  }

  /** For a part whose nearest way out of a two-sided triangle is away from its centre's side. False to ignore the triangle. */
  private meetsFromBehind(candidate: Candidate): boolean {
    const { witness, triangle } = candidate
    if (liesOver(center, triangle) && candidate.isOver) {
      // The part is stuck through the face.
      this.measureToPlane(candidate)
      return true
    }
    // It leans on an edge, as a plank does on the rim of a sheet.
    return witness.gap > -SHALLOW && !this.isBeneathAnyGroup(witness)
  }

  private measureToPlane({ witness, triangle: { corners, normal } }: Candidate): void {
    supportPoint(witness.onA, this.heap.floats, this.part, normal, -1)
    copy(witness.normal, normal)
    witness.gap = 0
    for (let axis = 0; axis < 3; axis++) witness.gap += (witness.onA[axis] - corners[0][axis]) * normal[axis]
  }

  private accept({ witness, triangle, isOver, isFaceOnly }: Candidate): void {
    const isEdge = !areAlike(witness.normal, triangle.normal, SAME_NORMAL)
    // An edge that lies in or beneath a plane already found is the foot of a slope or a wall: only its face counts.
    const isHidden =
      isFaceOnly ||
      (isEdge &&
        (this.isBeneathAnyGroup(witness) || this.bendsOutOfAnyGroup(triangle) || this.isCrease(witness, triangle)))
    if (isHidden) copy(witness.normal, triangle.normal)
    const { patch, face, plane } = this.groupFor(witness, isHidden)
    patch.leastGap = isHidden && isOver ? -Number.MAX_VALUE : witness.gap - GAP_TOLERANCE
    patch.addOverlap(face, triangle)
    if (isHidden || (!isEdge && landsOn(witness, triangle))) patch.mayMiss = false
    // The part may reach past the plane of a hidden triangle elsewhere, so that one hides nothing.
    if (isHidden) return
    plane.moveTo(witness.onB(point))
    for (let index = this.candidateCount - 1; index >= 0; index--) {
      const other = this.candidates[index].triangle
      if (cornersBeneath(other, plane) < 3) continue
      patch.addOverlap(face, other)
      this.discard(index)
    }
    patch.addWitness(witness)
  }

  private isBeneathAnyGroup(witness: Witness): boolean {
    witness.onB(point)
    for (let index = 0; index < this.groupCount; index++) if (this.groups[index].plane.covers(point)) return true
    return false
  }

  /** Whether the ground goes on beyond the edge of a witness, and falls away less than that one's normal leans. */
  private isCrease(witness: Witness, triangle: Face): boolean {
    const { normal } = witness
    const up = triangle.normal
    const cosine = normal[0] * up[0] + normal[1] * up[1] + normal[2] * up[2]
    const lean = Math.sqrt(1 - cosine * cosine)
    witness.onB(point)
    for (let axis = 0; axis < 3; axis++) {
      outward[axis] = (normal[axis] - cosine * up[axis]) / lean
      point[axis] += outward[axis] * BEYOND_EDGE
    }
    for (let index = 0; index < this.foundCount; index++) {
      const other = this.candidates[index].triangle
      if (other === triangle || !areAlike(other.normal, up, SHARP_BEND) || !liesOver(point, other)) continue
      let height = 0
      let rise = 0
      for (let axis = 0; axis < 3; axis++) {
        height += (point[axis] - other.corners[0][axis]) * other.normal[axis]
        rise += (up[axis] * lean - outward[axis] * cosine) * other.normal[axis]
      }
      if (Math.abs(height) < BEYOND_EDGE && rise > 0) return true
    }
    return false
  }

  private bendsOutOfAnyGroup(triangle: Face): boolean {
    for (let index = 0; index < this.groupCount; index++) {
      const { plane } = this.groups[index]
      if (areAlike(triangle.normal, plane.normal, GENTLE_BEND) && cornersBeneath(triangle, plane) > 0) return true
    }
    return false
  }

  private groupFor({ normal }: Witness, isHidden: boolean): NormalGroup {
    const cosine = isHidden ? LIKE_NORMAL : SAME_NORMAL
    for (let index = 0; index < this.groupCount; index++) {
      if (areAlike(this.groups[index].patch.normal, normal, cosine)) return this.groups[index]
    }
    if (this.groupCount === this.groups.length) this.groups.push(new NormalGroup())
    const group = this.groups[this.groupCount++]
    group.patch.start(normal)
    copy(group.plane.normal, normal)
    group.plane.level = -Infinity
    supportFace(group.face, this.heap.floats, this.part, normal, -1)
    return group
  }
}
