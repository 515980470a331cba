import {
  type Archive,
  type Geometry,
  type HeightfieldGeometry,
  type HullGeometry,
  isSurface,
  type MeshData,
  type MeshGeometry,
  type Part,
  PhysicsError,
  type Work,
} from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import { addHullTables } from './hull-tables.js'
import { SHAPE_INNER_RADIUS, SHAPE_SLOP, VECTOR_BYTES } from './layout.js'
import type { Jolt } from './load.js'
import { enlargement, ShapeFactory } from './shape-factory.js'
import { slopOf } from './slop.js'
import { createHeightfield, createMesh, type Mesh, prepareMesh } from './surfaces.js'

/** Metres by which Jolt rounds edges, inward. Overlaps within this take its fast path, so it exceeds the slop. */
const MAX_CONVEX_RADIUS = 0.005
/** The most that is rounded, as a share of the inner radius. */
const CONVEX_RADIUS_SHARE = 0.1

/** Metres. A smaller hull is built with at least this radius, and scaled back. */
const HULL_BUILD_RADIUS = 0.05
/** How far a corner may lie outside the hull, as a share of the inner radius. The later ones are for a retry. */
const HULL_TOLERANCE_SHARES = [1e-3, 1e-2, 1e-1]
/** Metres, for the first try. */
const MAX_HULL_TOLERANCE = 5e-4

/** An upper bound for a convex shape and the scratch space of building it. */
const CONVEX_BYTES = 2 ** 18

const SUB_SHAPE_BITS = 32

function convexRadius(geometry: Geometry): number {
  return Math.min(MAX_CONVEX_RADIUS, CONVEX_RADIUS_SHARE * geometry.innerRadius)
}

function hasEdges({ type }: Geometry): boolean {
  return type === 'box' || type === 'cylinder' || type === 'hull'
}

function isAtOrigin({ position, rotation }: Part): boolean {
  const moved = position[0] !== 0 || position[1] !== 0 || position[2] !== 0
  return !moved && rotation[0] === 0 && rotation[1] === 0 && rotation[2] === 0
}

function isPlacedAlike(a: Part, b: Part): boolean {
  for (let axis = 0; axis < 3; axis++) if (!Object.is(a.position[axis], b.position[axis])) return false
  for (let axis = 0; axis < 4; axis++) if (!Object.is(a.rotation[axis], b.rotation[axis])) return false
  return true
}

/** One Jolt mesh serves every scale of the same data. */
type Meshes = Map<MeshData, Mesh & { readonly users: number }>

/** One Jolt shape for each geometry, each with its centre of mass at its origin. */
export class Shapes {
  /** For bodies without parts. */
  readonly empty: number
  private readonly factory: ShapeFactory
  private readonly shapes = new Map<Geometry, number>()
  /** Copies with sharp edges for bodies that are not dynamic, since rounded ones leave a groove between flush neighbours. */
  private readonly sharpShapes = new Map<Geometry, number>()
  /** Each geometry as it was last placed alone in a dynamic body. Equal bodies share that, and pieces have it ahead. */
  private readonly placedShapes = new Map<Geometry, { readonly part: Part; readonly shape: number }>()
  private readonly oneSidedMeshes: Meshes = new Map()
  private readonly twoSidedMeshes: Meshes = new Map()
  /** The blocks that hold each heightfield's samples. */
  private readonly samples = new Map<Geometry, readonly number[]>()

  constructor(
    private readonly jolt: Jolt,
    private readonly heap: Heap,
    private readonly standIns: readonly string[],
  ) {
    this.factory = new ShapeFactory(jolt, heap)
    this.empty = this.factory.retain(jolt.EmptyShape_EmptyShape_0())
  }

  get count(): number {
    return this.shapes.size
  }

  *prepare(data: MeshData): Work {
    if (this.standIns.includes('mesh packing')) yield* prepareMesh(data)
  }

  create(geometry: Geometry): void {
    this.shapes.set(geometry, this.build(geometry, convexRadius(geometry)))
  }

  destroy(geometry: Geometry): void {
    for (const block of this.samples.get(geometry) ?? []) this.heap.map.release(block)
    this.samples.delete(geometry)
    this.factory.release(this.shapeOf(geometry))
    this.shapes.delete(geometry)
    const sharp = this.sharpShapes.get(geometry)
    if (sharp !== undefined) this.factory.release(sharp)
    this.sharpShapes.delete(geometry)
    this.dropPlaced(geometry)
    if (geometry.type !== 'mesh') return
    const meshes = this.meshesFor(geometry)
    const mesh = meshes.get(geometry.data)
    if (mesh && mesh.users > 1) meshes.set(geometry.data, { ...mesh, users: mesh.users - 1 })
    else if (mesh) {
      this.heap.map.release(mesh.tree)
      this.factory.release(mesh.shape)
      meshes.delete(geometry.data)
    }
  }

  /**
   * Cuts a list of parts into lists that can each be one Jolt body. A hit names its part and its triangle in one id,
   * which has no room for very many of both.
   */
  divide<Item extends Part>(parts: readonly Item[]): (readonly Item[])[] {
    const indexBits = SUB_SHAPE_BITS - Math.clz32(parts.length - 1)
    const isLarge = ({ geometry }: Part) => indexBits + this.triangleBits(geometry) > SUB_SHAPE_BITS
    if (parts.length < 2 || !parts.some(isLarge)) return [parts]
    const large = parts.filter(isLarge)
    const mostBits = large.reduce((most, { geometry }) => Math.max(most, this.triangleBits(geometry)), 0)
    const size = 1 << (SUB_SHAPE_BITS - mostBits)
    const subBodies = large.length < parts.length ? [parts.filter((part) => !isLarge(part))] : []
    for (let start = 0; start < large.length; start += size) subBodies.push(large.slice(start, start + size))
    return subBodies
  }

  /** The shape of a whole body, which the caller must release. */
  assemble(parts: readonly Part[], isSharp: boolean): number {
    const { factory } = this
    if (parts.length === 0) return factory.retain(this.empty)
    if (parts.length === 1 && isAtOrigin(parts[0])) return factory.retain(this.shapeFor(parts[0].geometry, isSharp))
    return parts.length === 1 && !isSharp ? factory.retain(this.place(parts[0])) : this.combine(parts, isSharp)
  }

  /** Makes ahead the shape of a dynamic body that has just these parts, if it is one that is kept. */
  prepareBody(parts: readonly Part[]): void {
    if (parts.length === 1 && !isAtOrigin(parts[0])) this.place(parts[0])
  }

  release(shape: number): void {
    this.factory.release(shape)
  }

  serialize(archive: Archive): void {
    archive.map(this.shapes)
    archive.map(this.sharpShapes)
    archive.map(this.placedShapes)
    archive.map(this.oneSidedMeshes)
    archive.map(this.twoSidedMeshes)
    archive.map(this.samples)
  }

  private combine(parts: readonly Part[], isSharp: boolean): number {
    return this.factory.compound(
      parts.map(({ geometry, position, rotation }) => ({
        shape: this.shapeFor(geometry, isSharp),
        position,
        rotation,
      })),
    )
  }

  private place(part: Part): number {
    const known = this.placedShapes.get(part.geometry)
    if (known && isPlacedAlike(known.part, part)) return known.shape
    const shape = this.combine([part], false)
    this.dropPlaced(part.geometry)
    this.placedShapes.set(part.geometry, { part, shape })
    return shape
  }

  private dropPlaced(geometry: Geometry): void {
    const placed = this.placedShapes.get(geometry)
    if (placed) this.factory.release(placed.shape)
    this.placedShapes.delete(geometry)
  }

  private shapeOf(geometry: Geometry): number {
    const shape = this.shapes.get(geometry)
    if (shape === undefined) throw new PhysicsError('invalid-state', `No shape was created for this ${geometry.type}`)
    return shape
  }

  private triangleBits(geometry: Geometry): number {
    return isSurface(geometry) ? this.jolt.Shape_GetSubShapeIDBitsRecursive_0(this.shapeOf(geometry)) : 0
  }

  private shapeFor(geometry: Geometry, isSharp: boolean): number {
    if (!isSharp || !hasEdges(geometry)) return this.shapeOf(geometry)
    const sharp = this.sharpShapes.get(geometry) ?? this.build(geometry, 0)
    this.sharpShapes.set(geometry, sharp)
    return sharp
  }

  private build(geometry: Geometry, rounding: number): number {
    const { jolt, heap, factory } = this
    heap.reserve(CONVEX_BYTES, `a ${geometry.type}`)
    switch (geometry.type) {
      case 'box':
        return this.describe(
          factory.retain(jolt.BoxShape_BoxShape_2(heap.vector(geometry.halfExtents), rounding)),
          geometry,
        )
      case 'sphere':
        return this.describe(factory.retain(jolt.SphereShape_SphereShape_1(geometry.radius)), geometry)
      case 'capsule':
        return this.describe(
          factory.retain(jolt.CapsuleShape_CapsuleShape_2(geometry.halfHeight, geometry.radius)),
          geometry,
        )
      case 'cylinder':
        return this.describe(
          factory.retain(jolt.CylinderShape_CylinderShape_3(geometry.halfHeight, geometry.radius, rounding)),
          geometry,
        )
      case 'hull':
        return this.buildHull(geometry, rounding)
      case 'mesh':
        return this.buildMesh(geometry)
      case 'heightfield':
        return this.buildHeightfield(geometry)
    }
  }

  /** Leaves what the step module must know of a convex shape in its user data. */
  private describe(shape: number, geometry: Geometry): number {
    this.heap.floats[(shape + SHAPE_SLOP) >> 2] = slopOf(geometry)
    this.heap.floats[(shape + SHAPE_INNER_RADIUS) >> 2] = geometry.innerRadius
    return shape
  }

  private buildHull(geometry: HullGeometry, rounding: number): number {
    const { jolt, heap, factory } = this
    const factor = enlargement(geometry.innerRadius, HULL_BUILD_RADIUS)
    const points = geometry.points.map((value) => value * factor)
    const count = points.length / 3
    const size = Math.min(geometry.innerRadius, MAX_HULL_TOLERANCE / HULL_TOLERANCE_SHARES[0]) * factor
    for (const share of HULL_TOLERANCE_SHARES) {
      const settings = jolt.ConvexHullShapeSettings_ConvexHullShapeSettings_0()
      jolt.ConvexHullShapeSettings_set_mHullTolerance_1(settings, size * share)
      jolt.ConvexHullShapeSettings_set_mMaxConvexRadius_1(settings, rounding * factor)
      jolt.ConvexHullShapeSettings_set_mMaxErrorConvexRadius_1(settings, MAX_CONVEX_RADIUS * factor)
      const list = jolt.ConvexHullShapeSettings_get_mPoints_0(settings)
      jolt.ArrayVec3_resize_1(list, count)
      const first = factory.dataOf(list)
      for (let index = 0; index < count; index++) {
        heap.writeVector(first + index * VECTOR_BYTES, points[index * 3], points[index * 3 + 1], points[index * 3 + 2])
      }
      const hull = factory.tryCreate(settings)
      if (hull === 0) continue
      if (this.standIns.includes('convex tests')) addHullTables(jolt, heap, hull)
      return factory.centered(factory.scaled(this.describe(hull, geometry), [1 / factor, 1 / factor, 1 / factor]))
    }
    throw new PhysicsError('invalid-shape', `Jolt cannot build a hull from these ${count} points`)
  }

  private buildHeightfield(geometry: HeightfieldGeometry): number {
    const { shape, blocks } = createHeightfield(this.factory, geometry)
    for (const block of blocks) this.heap.map.freeze(block)
    this.samples.set(geometry, blocks)
    return shape
  }

  private meshesFor({ isTwoSided }: MeshGeometry): Meshes {
    return isTwoSided ? this.twoSidedMeshes : this.oneSidedMeshes
  }

  private buildMesh(geometry: MeshGeometry): number {
    const { data, scale } = geometry
    const meshes = this.meshesFor(geometry)
    const mesh = meshes.get(data) ?? {
      ...createMesh(this.factory, geometry, this.standIns.includes('mesh packing')),
      users: 0,
    }
    if (mesh.users === 0) this.heap.map.freeze(mesh.tree)
    meshes.set(data, { ...mesh, users: mesh.users + 1 })
    const { shape, factor } = mesh
    return this.factory.scaled(this.factory.retain(shape), [scale[0] / factor, scale[1] / factor, scale[2] / factor])
  }
}
