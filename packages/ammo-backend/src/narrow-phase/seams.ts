import { IntList, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load } from '../heap.js'
import type { Manifolds } from '../manifolds.js'
import { MANIFOLD_COUNT, MANIFOLD_NORMAL, MANIFOLD_POINTS, POINT_GAP, POINT_ON_A, POINT_WORDS } from '../records.js'
import { areAlike, Plane, signed } from './planes.js'
import { RisingTriangles } from './rising-triangles.js'
import { supportPoint } from './support.js'

const NONE = -1
/** The cosine within which two contacts push the same way. */
const SAME_PLANE = 0.99999

const plane = new Plane()
const otherPlane = new Plane()
const point = vec3()

/**
 * Hides the seams of floors and walls that are built from several colliders. A part that touches one of them lies
 * wholly above the plane of that contact, so it cannot really run into the edge of another that lies wholly beneath it.
 */
export class Seams {
  /** Lists of the manifolds that each dynamic part has with parts that are not. */
  private readonly latest = new IntList()
  private readonly earlier = new IntList()
  private readonly rising: RisingTriangles

  constructor(private readonly heap: Heap) {
    this.rising = new RisingTriangles(heap)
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
    this.readPlane(plane, manifolds, one)
    this.readPlane(otherPlane, manifolds, other)
    if (areAlike(plane.normal, otherPlane.normal, SAME_PLANE)) return
    if (this.hides(otherPlane, plane, manifolds, one)) ints[count] = 0
    else if (this.hides(plane, otherPlane, manifolds, other)) ints[otherCount] = 0
  }

  /** The plane of a contact, facing the dynamic part. */
  private readPlane(out: Plane, manifolds: Manifolds, index: number): void {
    const { floats } = this.heap
    const at = manifolds.ats[index]
    const isOnB = groundOf(manifolds, index) === manifolds.partsB[index]
    signed(out.normal, load(out.normal, floats, at + MANIFOLD_NORMAL), isOnB ? 1 : -1)
    out.moveTo(load(point, floats, at + MANIFOLD_POINTS + POINT_ON_A))
    if (isOnB) out.level -= floats[at + MANIFOLD_POINTS + POINT_GAP]
  }

  /** Whether `cover` hides the contact at `index`, whose plane is `own`. */
  private hides(cover: Plane, own: Plane, manifolds: Manifolds, index: number): boolean {
    const { floats, ints } = this.heap
    const ground = groundOf(manifolds, index)
    if (cover.covers(supportPoint(point, floats, ground, cover.normal, 1))) return true
    if (!ground.isSurface) return false
    // A mesh may rise elsewhere, so only what lies at the contact counts. It is always B.
    const at = manifolds.ats[index]
    for (let place = 0; place < ints[at + MANIFOLD_COUNT]; place++) {
      const record = at + MANIFOLD_POINTS + place * POINT_WORDS
      for (let axis = 0; axis < 3; axis++) {
        point[axis] = floats[record + POINT_ON_A + axis] - floats[record + POINT_GAP] * own.normal[axis]
      }
      if (!cover.covers(point)) return false
    }
    return !this.rising.anyAt(point, own.normal, cover, manifolds.partsA[index], ground)
  }
}

function groundOf({ partsA, partsB }: Manifolds, index: number): WorldPart {
  return partsB[index].body.motion === 'dynamic' ? partsA[index] : partsB[index]
}

function loneDynamicPart({ partsA, partsB }: Manifolds, index: number): WorldPart | undefined {
  if (partsB[index].body.motion !== 'dynamic') return partsA[index]
  return partsA[index].body.motion === 'dynamic' ? undefined : partsB[index]
}
