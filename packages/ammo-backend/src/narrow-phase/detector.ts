import { ANY_DOUBLE, type Archive, CONTACT_RANGE, type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load, store, type WasmFunction } from '../heap.js'
import {
  ARRAY_SIZE,
  BT_MANIFOLD_COUNT,
  BT_MANIFOLD_GAP,
  BT_MANIFOLD_NORMAL,
  BT_MANIFOLD_OBJECT_A,
  BT_MANIFOLD_OBJECT_B,
  BT_MANIFOLD_ON_A,
  BT_MANIFOLD_POINT_WORDS,
  BT_MANIFOLD_POINTS,
  BT_MANIFOLD_RANGE,
  CONFIGURATION_SIMPLEX,
  DISPATCHER_FLAGS,
  DISPATCHER_MANIFOLDS,
  DISPATCHER_NEAR_CALLBACK,
  OBJECT_BASIS,
  OBJECT_ORIGIN,
  OBJECT_SHAPE,
  PAIR_PROXY_A,
  PAIR_PROXY_B,
  PAIR_WORDS,
  PROXY_OBJECT,
  SETUP_ALGORITHM_POOL,
  SETUP_MANIFOLD_POOL,
  SIMPLEX_SAME_CORNER,
  TRIANGLE_CORNERS,
  VECTOR_WORDS,
} from '../layout.js'
import { directionToWorld, pointToWorld } from '../pose.js'
import { BODY_ORIGIN } from '../records.js'
import { ClippedShapes } from './clipped-shapes.js'
import { copyRelative, copyToObject, createObject } from './collision-objects.js'
import { magnificationFor, magnifyShape } from './magnify.js'
import type { Face } from './support.js'

/** The witness point of two shapes: where they are nearest, or overlap most deeply. */
export class Witness {
  /** From B toward A. */
  readonly normal = vec3()
  readonly onA = vec3()
  gap = ANY_DOUBLE

  onB(out: Vec3): Vec3 {
    for (let axis = 0; axis < 3; axis++) out[axis] = this.onA[axis] - this.gap * this.normal[axis]
    return out
  }
}

/** A pair outside the broad phase, which keeps one of Bullet's algorithms and its manifold for any two objects. */
interface ScratchPair {
  readonly pair: number
  manifold: number
}

/** GJK stops when it gains a corner this close to one that it has: in metres, and as a share of a small part's inner radius. */
const SAME_CORNER = 0.01
const SAME_CORNER_SHARE = 0.05

const origin = vec3()

/** Only the scratch pairs take from Bullet's pools, whose default 3.5 MB every snapshot would copy. */
const POOL_SIZE = 8

export function createConfiguration(heap: Heap): number {
  const setup = heap.call('btDefaultCollisionConstructionInfo_btDefaultCollisionConstructionInfo_0')
  heap.ints[(setup >> 2) + SETUP_MANIFOLD_POOL] = POOL_SIZE
  heap.ints[(setup >> 2) + SETUP_ALGORITHM_POOL] = POOL_SIZE
  return heap.call('btDefaultCollisionConfiguration_btDefaultCollisionConfiguration_1', setup)
}

/** Bullet's collision algorithms, run on one pair at a time. */
export class Detector {
  private readonly nearCallback: WasmFunction
  private readonly convexPair: ScratchPair
  private readonly spheresPair: ScratchPair
  private readonly sphereTrianglePair: ScratchPair
  private readonly clippedShapes: ClippedShapes
  private readonly objectA: number
  private readonly objectB: number
  /** The first stays at the identity. */
  private readonly relativeA: number
  private readonly relativeB: number
  private readonly triangleShape: number
  private readonly triangleObject: number
  private readonly simplex: number

  constructor(
    private readonly heap: Heap,
    configuration: number,
    private readonly dispatcher: number,
    private readonly info: number,
  ) {
    // Fixes a manifold's range at Bullet's 2 cm, which is the contact range. By default it shrinks with the shapes.
    heap.ints[(dispatcher >> 2) + DISPATCHER_FLAGS] = 0
    this.nearCallback = heap.functionAt(heap.ints[(dispatcher >> 2) + DISPATCHER_NEAR_CALLBACK])
    this.simplex = heap.ints[(configuration >> 2) + CONFIGURATION_SIMPLEX] >> 2
    this.convexPair = this.createScratchPair()
    this.spheresPair = this.createScratchPair()
    this.sphereTrianglePair = this.createScratchPair()

    this.clippedShapes = new ClippedShapes(heap)
    const zero = heap.allocate(VECTOR_WORDS)
    const shape = heap.call('btTriangleShapeEx_btTriangleShapeEx_3', zero, zero, zero)
    heap.call('btCollisionShape_setMargin_1', shape, 0)
    this.triangleShape = shape >> 2
    this.triangleObject = createObject(heap, shape)
    this.objectA = createObject(heap, shape)
    this.objectB = createObject(heap, shape)
    this.relativeA = createObject(heap, shape)
    this.relativeB = createObject(heap, shape)

    // A scratch pair keeps the algorithm of its first pair, which must be the general one and not that for two boxes.
    heap.floats[this.objectA + OBJECT_ORIGIN] = 1
    this.run(new Witness(), this.convexPair, this.objectA, this.triangleObject)
  }

  /** For two convex parts. False if they are out of range. */
  betweenParts(out: Witness, a: WorldPart, b: WorldPart): boolean {
    const objectA = this.clippedShapes.forPart(this.objectA, a, b)
    const objectB = this.clippedShapes.forPart(this.objectB, b, a)
    if (a.type === 'sphere' && b.type === 'sphere') return this.run(out, this.spheresPair, objectA, objectB)
    return this.runConvex(out, objectA, objectB, a.innerRadius < b.innerRadius ? a : b)
  }

  toTriangle(out: Witness, part: WorldPart, triangle: Face): boolean {
    copyToObject(this.heap, this.objectA, part)
    if (part.type !== 'sphere' && this.clippedShapes.isLarge(triangle, part)) {
      const near = this.clippedShapes.forTriangle(triangle, part)
      return near !== 0 && this.runConvex(out, this.objectA, near, part)
    }
    const { floats } = this.heap
    // Bullet works in single precision, so the triangle is given an origin close by.
    store(floats, this.triangleObject + OBJECT_ORIGIN, load(origin, floats, part.at + BODY_ORIGIN))
    for (let index = 0; index < 3; index++) {
      const corner = this.triangleShape + TRIANGLE_CORNERS + index * VECTOR_WORDS
      for (let axis = 0; axis < 3; axis++) floats[corner + axis] = triangle.corners[index][axis] - origin[axis]
    }
    if (part.type === 'sphere') return this.run(out, this.sphereTrianglePair, this.objectA, this.triangleObject)
    return this.runConvex(out, this.objectA, this.triangleObject, part)
  }

  /**
   * Runs the general algorithm, enlarged and in A's frame. For shapes less than a centimetre apart, Bullet may take its answer from a second
   * search, whose normal it forgets to turn from that frame into the world's.
   */
  private runConvex(out: Witness, a: number, b: number, thinner: WorldPart): boolean {
    const { heap, relativeA, relativeB } = this
    heap.ints[relativeA + OBJECT_SHAPE] = heap.ints[a + OBJECT_SHAPE]
    copyRelative(heap, relativeB, b, a)
    const factor = magnificationFor(thinner)
    const sameCorner = factor * Math.min(SAME_CORNER, SAME_CORNER_SHARE * thinner.innerRadius)
    heap.floats[this.simplex + SIMPLEX_SAME_CORNER] = sameCorner * sameCorner
    heap.floats[this.convexPair.manifold + BT_MANIFOLD_RANGE] = factor * CONTACT_RANGE
    for (let axis = 0; axis < 3; axis++) heap.floats[relativeB + OBJECT_ORIGIN + axis] *= factor
    this.magnifyShapes(factor, false)
    const isInRange = this.run(out, this.convexPair, relativeA, relativeB)
    this.magnifyShapes(factor, true)
    if (!isInRange) return false
    out.gap /= factor
    for (let axis = 0; axis < 3; axis++) out.onA[axis] /= factor
    directionToWorld(out.normal, heap.floats, a + OBJECT_BASIS, out.normal)
    pointToWorld(out.onA, heap.floats, a + OBJECT_BASIS, out.onA)
    return true
  }

  /** Bullet makes a scratch pair's manifold when it is first used. */
  serialize(archive: Archive): void {
    this.spheresPair.manifold = archive.int(this.spheresPair.manifold)
    this.sphereTrianglePair.manifold = archive.int(this.sphereTrianglePair.manifold)
  }

  private magnifyShapes(factor: number, undo: boolean): void {
    const { heap } = this
    const shapeA = heap.ints[this.relativeA + OBJECT_SHAPE] >> 2
    const shapeB = heap.ints[this.relativeB + OBJECT_SHAPE] >> 2
    magnifyShape(heap, shapeA, factor, undo)
    if (shapeB !== shapeA) magnifyShape(heap, shapeB, factor, undo)
  }

  private createScratchPair(): ScratchPair {
    const { heap } = this
    const pair = heap.allocate(PAIR_WORDS) >> 2
    for (const field of [PAIR_PROXY_A, PAIR_PROXY_B]) {
      const proxy = heap.allocate(PROXY_OBJECT + 1)
      heap.ints[pair + field] = proxy
    }
    return { pair, manifold: 0 }
  }

  private setObjects(manifold: number, a: number, b: number): void {
    this.heap.ints[manifold + BT_MANIFOLD_OBJECT_A] = a << 2
    this.heap.ints[manifold + BT_MANIFOLD_OBJECT_B] = b << 2
  }

  private run(out: Witness, scratch: ScratchPair, a: number, b: number): boolean {
    const { heap } = this
    heap.ints[(heap.ints[scratch.pair + PAIR_PROXY_A] >> 2) + PROXY_OBJECT] = a << 2
    heap.ints[(heap.ints[scratch.pair + PAIR_PROXY_B] >> 2) + PROXY_OBJECT] = b << 2
    if (scratch.manifold !== 0) this.setObjects(scratch.manifold, a, b)
    this.nearCallback(scratch.pair << 2, this.dispatcher, this.info)

    const { floats, ints } = heap
    if (scratch.manifold === 0) {
      const all = (this.dispatcher >> 2) + DISPATCHER_MANIFOLDS
      scratch.manifold = ints[heap.itemsOf(all) + ints[all + ARRAY_SIZE] - 1] >> 2
    }
    const count = ints[scratch.manifold + BT_MANIFOLD_COUNT]
    if (count === 0) return false
    ints[scratch.manifold + BT_MANIFOLD_COUNT] = 0
    const point = scratch.manifold + BT_MANIFOLD_POINTS + (count - 1) * BT_MANIFOLD_POINT_WORDS
    load(out.normal, floats, point + BT_MANIFOLD_NORMAL)
    load(out.onA, floats, point + BT_MANIFOLD_ON_A)
    out.gap = floats[point + BT_MANIFOLD_GAP]
    return Number.isFinite(out.gap)
  }
}
