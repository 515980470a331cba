import { IntList, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load } from '../heap.js'
import { type Manifolds, MET_GAP } from '../manifolds.js'
import { MANIFOLD_COUNT, MANIFOLD_NORMAL, MANIFOLD_POINTS, POINT_GAP, POINT_ON_A, POINT_WORDS } from '../records.js'
import { FloorTriangles } from './floor-triangles.js'
import { areAlike, Plane, signed } from './planes.js'
import { RisingTriangles } from './rising-triangles.js'
import { supportPoint } from './support.js'

const NONE = -1
/** The cosine within which two contacts push the same way. */
const SAME_PLANE = 0.99999

const own = new Plane()
const cover = new Plane()
const point = vec3()
const spare = vec3()

/**
 * Hides the seams of floors and walls that are built from several colliders. A part that touches one of them lies
 * wholly above the plane of that contact, so it cannot really run into the edge of another that lies wholly beneath it.
 */
export class Seams {
  /** Lists of the manifolds that each dynamic part has with parts that are not. */
  private readonly latest = new IntList()
  private readonly earlier = new IntList()
  private readonly rising: RisingTriangles
  private readonly floor: FloorTriangles

  constructor(private readonly heap: Heap) {
    this.rising = new RisingTriangles(heap)
    this.floor = new FloorTriangles(heap)
  }

  /** Empties the manifolds of hidden edges. */
  hideEdges(manifolds: Manifolds): void {
    const { latest, earlier } = this
    earlier.clear()
    for (let index = 0; index < manifolds.count; index++) {
      const part = loneDynamicPart(manifolds, index)
      while (part && latest.count <= part.index) latest.push(NONE)
      earlier.push(part ? latest.items[part.index] : NONE)
      if (!part) continue
      latest.items[part.index] = index
      for (let other = earlier.items[index]; other !== NONE; other = earlier.items[other]) {
        this.compare(manifolds, index, other)
      }
    }
    for (let index = 0; index < manifolds.count; index++) {
      const part = loneDynamicPart(manifolds, index)
      if (part) latest.items[part.index] = NONE
    }
  }

  private compare(manifolds: Manifolds, one: number, other: number): void {
    const { ints } = this.heap
    const count = manifolds.ats[one] + MANIFOLD_COUNT
    const otherCount = manifolds.ats[other] + MANIFOLD_COUNT
    if (ints[count] === 0 || ints[otherCount] === 0) return
    if (groundOf(manifolds, one) === groundOf(manifolds, other)) return
    this.readPlane(own, manifolds, one, 0)
    this.readPlane(cover, manifolds, other, 0)
    if (areAlike(own.normal, cover.normal, SAME_PLANE)) return
    if (this.hides(other, one, manifolds)) ints[count] = 0
    else if (this.hides(one, other, manifolds)) ints[otherCount] = 0
  }

  /** The plane of a contact through one of its points, facing the dynamic part. */
  private readPlane(out: Plane, manifolds: Manifolds, index: number, place: number): void {
    const { floats } = this.heap
    const at = manifolds.ats[index]
    const record = at + MANIFOLD_POINTS + place * POINT_WORDS
    const isOnB = groundOf(manifolds, index) === manifolds.partsB[index]
    signed(out.normal, load(out.normal, floats, at + MANIFOLD_NORMAL), isOnB ? 1 : -1)
    out.moveTo(load(spare, floats, record + POINT_ON_A))
    if (isOnB) out.level -= floats[record + POINT_GAP]
  }

  /** Which point of the manifold at `at` is nearest to `point`. */
  private findNearest(at: number): number {
    const { floats, ints } = this.heap
    let nearest = 0
    let least = Number.MAX_VALUE
    for (let place = 0; place < ints[at + MANIFOLD_COUNT]; place++) {
      load(spare, floats, at + MANIFOLD_POINTS + place * POINT_WORDS + POINT_ON_A)
      let squared = 0
      for (let axis = 0; axis < 3; axis++) squared += (spare[axis] - point[axis]) * (spare[axis] - point[axis])
      if (squared < least) nearest = place
      least = Math.min(least, squared)
    }
    return nearest
  }

  /** Whether the contact at `coverIndex` hides the one at `index`. */
  private hides(coverIndex: number, index: number, manifolds: Manifolds): boolean {
    const { floats, ints } = this.heap
    const ground = groundOf(manifolds, index)
    this.readPlane(cover, manifolds, coverIndex, 0)
    if (cover.covers(supportPoint(point, floats, ground, cover.normal, 1))) return true
    if (!ground.isSurface) return false
    // A mesh may rise elsewhere, so only what lies at the contact counts. It is always B.
    const at = manifolds.ats[index]
    this.readPlane(own, manifolds, index, 0)
    const first = at + MANIFOLD_POINTS
    const end = first + ints[at + MANIFOLD_COUNT] * POINT_WORDS
    let deepest = first
    for (let record = first; record < end; record += POINT_WORDS) {
      if (floats[record + POINT_GAP] < floats[deepest + POINT_GAP]) deepest = record
    }
    for (let record = first; record < end; record += POINT_WORDS) {
      const touches = record !== deepest && floats[record + POINT_GAP] <= MET_GAP
      if (touches && !this.coversPoint(coverIndex, record, manifolds)) return false
    }
    if (!this.coversPoint(coverIndex, deepest, manifolds)) return false
    return !this.rising.anyAt(point, own.normal, cover, manifolds.partsA[index], ground)
  }

  /** Whether a point of the contact in `own` lies no higher than the ground of another. Sets `point` and `cover`. */
  private coversPoint(coverIndex: number, record: number, manifolds: Manifolds): boolean {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      point[axis] = floats[record + POINT_ON_A + axis] - floats[record + POINT_GAP] * own.normal[axis]
    }
    // The points of a contact with uneven ground lie at different levels.
    this.readPlane(cover, manifolds, coverIndex, this.findNearest(manifolds.ats[coverIndex]))
    if (cover.covers(point)) return true
    if (!this.floor.reach(point, cover, manifolds.partsA[coverIndex], groundOf(manifolds, coverIndex))) return false
    cover.moveTo(point)
    return true
  }
}

function groundOf({ partsA, partsB }: Manifolds, index: number): WorldPart {
  return partsB[index].body.motion === 'dynamic' ? partsA[index] : partsB[index]
}

function loneDynamicPart({ partsA, partsB }: Manifolds, index: number): WorldPart | undefined {
  if (partsB[index].body.motion !== 'dynamic') return partsA[index]
  return partsA[index].body.motion === 'dynamic' ? undefined : partsB[index]
}
