import { type Vec3, vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { type Heap, load, store, type WasmFunction } from '../heap.js'
import {
  ARRAY_SIZE,
  DISPATCHER_FLAGS,
  DISPATCHER_MANIFOLDS,
  DISPATCHER_NEAR_CALLBACK,
  OBJECT_ORIGIN,
  PAIR_PROXY_A,
  PAIR_PROXY_B,
  PAIR_WORDS,
  PROBE_COUNT,
  PROBE_GAP,
  PROBE_NORMAL,
  PROBE_OBJECT_A,
  PROBE_OBJECT_B,
  PROBE_ON_A,
  PROBE_POINT_WORDS,
  PROBE_POINTS,
  PROXY_OBJECT,
  TRIANGLE_CORNERS,
  VECTOR_WORDS,
} from '../layout.js'
import { BODY_ORIGIN } from '../records.js'
import { Crops } from './crops.js'
import type { Face } from './faces.js'
import { createObject, standFor } from './objects.js'

/** The nearest or deepest point between two shapes. */
export class Witness {
  /** From B toward A. */
  readonly normal = vec3()
  readonly onA = vec3()
  gap = 0.5

  onB(out: Vec3): Vec3 {
    for (let axis = 0; axis < 3; axis++) out[axis] = this.onA[axis] - this.gap * this.normal[axis]
    return out
  }
}

/** A pair outside the broad phase, which keeps one of Bullet's algorithms and its manifold for any two objects. */
interface Probe {
  readonly pair: number
  manifold: number
}

const origin = vec3()

/** Bullet's collision algorithms, run on one pair at a time. */
export class Detector {
  private readonly nearCallback: WasmFunction
  private readonly convexProbe: Probe
  private readonly spheresProbe: Probe
  private readonly sphereTriangleProbe: Probe
  private readonly crops: Crops
  private readonly objectA: number
  private readonly objectB: number
  private readonly triangleShape: number
  private readonly triangleObject: number

  constructor(
    private readonly heap: Heap,
    private readonly dispatcher: number,
    private readonly info: number,
  ) {
    // Without this, a manifold's range shrinks with its shapes. With it, it is Bullet's 2 cm, which is the contact range.
    heap.ints[(dispatcher >> 2) + DISPATCHER_FLAGS] = 0
    this.nearCallback = heap.functionAt(heap.ints[(dispatcher >> 2) + DISPATCHER_NEAR_CALLBACK])
    this.convexProbe = this.createProbe()
    this.spheresProbe = this.createProbe()
    this.sphereTriangleProbe = this.createProbe()

    this.crops = new Crops(heap)
    const zero = heap.allocate(VECTOR_WORDS)
    const shape = heap.call('btTriangleShapeEx_btTriangleShapeEx_3', zero, zero, zero)
    heap.call('btCollisionShape_setMargin_1', shape, 0)
    this.triangleShape = shape >> 2
    this.triangleObject = createObject(heap, shape)
    this.objectA = createObject(heap, shape)
    this.objectB = createObject(heap, shape)

    // A probe keeps the algorithm of its first pair, which must be the general one and not that for two boxes.
    heap.floats[this.objectA + OBJECT_ORIGIN] = 1
    this.run(new Witness(), this.convexProbe, this.objectA, this.triangleObject)
  }

  /** For two convex pieces. False if they are out of range. */
  betweenPieces(out: Witness, a: Piece, b: Piece): boolean {
    const probe = a.type === 'sphere' && b.type === 'sphere' ? this.spheresProbe : this.convexProbe
    return this.run(out, probe, this.crops.ofPiece(this.objectA, a, b), this.crops.ofPiece(this.objectB, b, a))
  }

  toTriangle(out: Witness, piece: Piece, triangle: Face): boolean {
    standFor(this.heap, this.objectA, piece)
    if (piece.type !== 'sphere' && this.crops.isLarge(triangle, piece)) {
      const near = this.crops.ofTriangle(triangle, piece)
      return near !== 0 && this.run(out, this.convexProbe, this.objectA, near)
    }
    const { floats } = this.heap
    // Bullet works in single precision, so the triangle is given an origin close by.
    store(floats, this.triangleObject + OBJECT_ORIGIN, load(origin, floats, piece.at + BODY_ORIGIN))
    for (let index = 0; index < 3; index++) {
      const corner = this.triangleShape + TRIANGLE_CORNERS + index * VECTOR_WORDS
      for (let axis = 0; axis < 3; axis++) floats[corner + axis] = triangle.corners[index][axis] - origin[axis]
    }
    const probe = piece.type === 'sphere' ? this.sphereTriangleProbe : this.convexProbe
    return this.run(out, probe, this.objectA, this.triangleObject)
  }

  private createProbe(): Probe {
    const { heap } = this
    const pair = heap.allocate(PAIR_WORDS) >> 2
    for (const field of [PAIR_PROXY_A, PAIR_PROXY_B]) {
      const proxy = heap.allocate(PROXY_OBJECT + 1)
      heap.ints[pair + field] = proxy
    }
    return { pair, manifold: 0 }
  }

  private setObjects(manifold: number, a: number, b: number): void {
    this.heap.ints[manifold + PROBE_OBJECT_A] = a << 2
    this.heap.ints[manifold + PROBE_OBJECT_B] = b << 2
  }

  private run(out: Witness, probe: Probe, a: number, b: number): boolean {
    const { heap } = this
    heap.ints[(heap.ints[probe.pair + PAIR_PROXY_A] >> 2) + PROXY_OBJECT] = a << 2
    heap.ints[(heap.ints[probe.pair + PAIR_PROXY_B] >> 2) + PROXY_OBJECT] = b << 2
    if (probe.manifold !== 0) this.setObjects(probe.manifold, a, b)
    this.nearCallback(probe.pair << 2, this.dispatcher, this.info)

    const { floats, ints } = heap
    if (probe.manifold === 0) {
      const all = (this.dispatcher >> 2) + DISPATCHER_MANIFOLDS
      probe.manifold = ints[heap.itemsOf(all) + ints[all + ARRAY_SIZE] - 1] >> 2
    }
    const count = ints[probe.manifold + PROBE_COUNT]
    if (count === 0) return false
    ints[probe.manifold + PROBE_COUNT] = 0
    const point = probe.manifold + PROBE_POINTS + (count - 1) * PROBE_POINT_WORDS
    load(out.normal, floats, point + PROBE_NORMAL)
    load(out.onA, floats, point + PROBE_ON_A)
    out.gap = floats[point + PROBE_GAP]
    return Number.isFinite(out.gap)
  }
}
