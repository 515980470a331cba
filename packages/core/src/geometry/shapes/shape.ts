import type { QuatInput, QuatLike, Vec3Input, Vec3Like, Vec3ListInput } from '../../base/math/types.js'

/** Half the size along each axis, in metres. */
export interface BoxShape {
  type: 'box'
  halfExtents: Vec3Like
}

/** The radius is in metres. */
export interface SphereShape {
  type: 'sphere'
  radius: number
}

/** Along Y. `halfHeight` leaves out the caps, so the whole is 2 × (halfHeight + radius) tall. */
export interface CapsuleShape {
  type: 'capsule'
  radius: number
  halfHeight: number
}

/** Along Y. */
export interface CylinderShape {
  type: 'cylinder'
  radius: number
  halfHeight: number
}

/** The convex hull of `points`: x, y, z, x, y, z… */
export interface HullShape {
  type: 'hull'
  points: ArrayLike<number>
}

/**
 * Which sides of triangles are solid. The front is the side from which they wind anticlockwise, and the top of a
 * heightfield. Characters are stopped by both sides either way.
 */
export type Sides = 'both' | 'front'

/** Triangles. On a dynamic body it is split into hulls that keep its hollows, within 2% of its size. */
export interface MeshShape {
  type: 'mesh'
  /** x, y, z, x, y, z… */
  vertices: ArrayLike<number>
  /** Three for each triangle. */
  indices: ArrayLike<number>
  /** Default `'both'`. */
  sides?: Sides
}

/**
 * A grid of heights, centred on the origin in X and Z. It has the vertex order and the
 * triangles of a three.js `PlaneGeometry` after `rotateX(-Math.PI / 2)`.
 */
export interface HeightfieldShape {
  type: 'heightfield'
  /** `heights[row * columns + column]`, in metres. */
  heights: ArrayLike<number>
  /** Samples along X; two or more. */
  columns: number
  /** Samples along Z; two or more. */
  rows: number
  /** Metres between samples: one number, or `[x, z]`. Default 1. */
  cellSize?: number | ArrayLike<number>
  /** Default `'both'`. */
  sides?: Sides
}

/** One shape of a compound, placed in the compound's space. */
export interface CompoundChild {
  shape: Shape
  position?: Vec3Like
  rotation?: QuatLike
}

/** Several shapes that act as one collider. */
export interface CompoundShape {
  type: 'compound'
  children: readonly CompoundChild[]
}

/** The form of a collider, as plain data. */
export type Shape =
  BoxShape | SphereShape | CapsuleShape | CylinderShape | HullShape | MeshShape | HeightfieldShape | CompoundShape

/** A `Shape` as the game may give it: with three.js vectors and quaternions, and with points as a list of vectors. */
export type ShapeInput =
  | SphereShape
  | CapsuleShape
  | CylinderShape
  | HeightfieldShape
  | { type: 'box'; halfExtents: Vec3Input }
  | { type: 'hull'; points: Vec3ListInput }
  | (Omit<MeshShape, 'vertices'> & { vertices: Vec3ListInput })
  | { type: 'compound'; children: readonly { shape: ShapeInput; position?: Vec3Input; rotation?: QuatInput }[] }
