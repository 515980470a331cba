import type { Quat, Vec3 } from '@bitphys/core'

/** The meshes and the node tree of a model file, in that file's own axes and units. */
export interface Model {
  /** A parent comes before its children. */
  nodes: ModelNode[]
  meshes: ModelMesh[]
}

/** One node of a model file's tree. */
export interface ModelNode {
  name: string
  /** An index into `nodes`, or `null` for a root. */
  parent: number | null
  /** Local to the parent. */
  position: Vec3
  rotation: Quat
  scale: Vec3
  /** An index into `meshes`. */
  mesh: number | null
}

/** Triangles whose fronts wind anticlockwise. */
export interface ModelMesh {
  name: string
  /** x, y, z, x, y, z… */
  vertices: number[]
  indices: number[]
  /** Why the mesh is empty, if its triangles could not be read. */
  problem?: string
}
