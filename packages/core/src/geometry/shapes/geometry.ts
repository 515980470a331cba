import type { Quat, Vec3 } from '../../base/math/types.js'

/** What core knows of every geometry, in the geometry's own space. */
interface Measures {
  /** Min x, y, z, then max x, y, z. */
  readonly bounds: Float64Array
  /** The radius of the largest sphere about the origin that fits inside. Zero for triangles. */
  readonly innerRadius: number
  /** The radius of the smallest sphere about the origin that holds it all. */
  readonly outerRadius: number
}

/** A convex geometry has its centre of volume at its origin. */
interface Solid extends Measures {
  readonly volume: number
  /** The inertia tensor at a density of 1: xx, yy, zz, xy, xz, yz. */
  readonly inertia: Float64Array
}

/** Half extents in metres. */
export interface BoxGeometry extends Solid {
  readonly type: 'box'
  readonly halfExtents: Vec3
}

/** The radius is in metres. */
export interface SphereGeometry extends Solid {
  readonly type: 'sphere'
  readonly radius: number
}

/** Along Y, in metres. `halfHeight` leaves out the caps. */
export interface CapsuleGeometry extends Solid {
  readonly type: 'capsule'
  readonly radius: number
  /** Always more than zero: a capsule without length is a sphere. */
  readonly halfHeight: number
}

/** Along Y, in metres. */
export interface CylinderGeometry extends Solid {
  readonly type: 'cylinder'
  readonly radius: number
  readonly halfHeight: number
}

/** A convex polyhedron, in metres. */
export interface HullGeometry extends Solid {
  readonly type: 'hull'
  /** The corners, at most 256: x, y, z, x, y, z… */
  readonly points: Float64Array
  /** Each face as the indices of its corners, anticlockwise from outside. Coplanar triangles are one face. */
  readonly faces: readonly (readonly number[])[]
  /** For each face its outward normal and its distance from the origin: x, y, z, d. */
  readonly planes: Float64Array
  /**
   * For a piece of a concave mesh, what it weighs in place of its own volume: an equal share of the mesh's solid, with
   * that solid's centre. The pieces themselves overlap and fill some air.
   */
  readonly massShare?: { readonly volume: number; readonly center: Vec3; readonly inertia: Float64Array }
}

/** What a dynamic body can be made of. */
export type ConvexGeometry = BoxGeometry | SphereGeometry | CapsuleGeometry | CylinderGeometry | HullGeometry

/** Welded triangles, none degenerate and none twice. One `MeshData` serves every scale of a mesh. */
export interface MeshData {
  readonly vertices: Float32Array
  readonly indices: Uint32Array
}

/** Triangles, in metres once scaled. */
export interface MeshGeometry extends Measures {
  readonly type: 'mesh'
  readonly data: MeshData
  /** False if only the front of its triangles is solid. */
  readonly isTwoSided: boolean
  /** Multiplies the vertices. Always positive: a mirrored mesh has data of its own. */
  readonly scale: Vec3
}

/**
 * Sample (column, row) lies at (column − (columns − 1) / 2, height, row − (rows − 1) / 2) × scale. The cell whose
 * first sample is (c, r) has the triangles 2 × (r × (columns − 1) + c), with the corners (c, r), (c, r + 1),
 * (c + 1, r), and the next, with (c, r + 1), (c + 1, r + 1), (c + 1, r).
 */
export interface HeightfieldData {
  readonly heights: Float32Array
  readonly columns: number
  readonly rows: number
  readonly minHeight: number
  readonly maxHeight: number
}

/** A grid of heights, in metres once scaled. */
export interface HeightfieldGeometry extends Measures {
  readonly type: 'heightfield'
  readonly data: HeightfieldData
  /** False if only the front of its triangles is solid. */
  readonly isTwoSided: boolean
  /** Always positive. It includes the cell size. */
  readonly scale: Vec3
}

/** Triangles. Never on a dynamic body. */
export type SurfaceGeometry = MeshGeometry | HeightfieldGeometry

/** A shape as it is simulated: checked, scaled, and not compound. It never changes, and equal ones are one object. */
export type Geometry = ConvexGeometry | SurfaceGeometry

/** A geometry at a place. A collider has one part, or several if its shape is a compound. */
export interface Part {
  readonly geometry: Geometry
  readonly position: Vec3
  readonly rotation: Quat
}

/** Whether a geometry is triangles, and not a solid. */
export function isSurface(geometry: Geometry): geometry is SurfaceGeometry {
  return geometry.type === 'mesh' || geometry.type === 'heightfield'
}
