// A mesh, and the boxes of its triangles that its tree is built from.

import { advanceBuild, Builder, createBuilder, destroyBuilder } from './build'
import { BOX_BYTES, higher, lower } from './node'
import { createTree, destroyTree, Tree } from './tree'

const TRIANGLES_PER_STEP = 4096

@unmanaged
export class Vertex {
  x: f32
  y: f32
  z: f32
}

/** It begins as src/kernel/space-layout.ts says. */
@unmanaged
export class Mesh {
  tree: Tree
  vertices: usize
  indices: usize
  /** While the tree is built: its builder, and how many triangles have their box. */
  builder: Builder
  measured: i32

  /** `corner` counts three for each triangle. */
  @inline
  cornerAt(corner: i32): Vertex {
    return changetype<Vertex>(this.vertices + load<u32>(this.indices + 4 * corner) * offsetof<Vertex>())
  }
}

/** The caller fills in the vertices and the indices, and then calls `advanceMesh` until it returns false. */
export function createMesh(vertexCount: i32, triangleCount: i32): Mesh {
  const mesh = changetype<Mesh>(heap.alloc(offsetof<Mesh>()))
  mesh.vertices = heap.alloc(vertexCount * offsetof<Vertex>())
  mesh.indices = heap.alloc(triangleCount * 3 * 4)
  mesh.tree = createTree()
  mesh.tree.count = triangleCount
  mesh.tree.boxes = heap.alloc(triangleCount * BOX_BYTES)
  mesh.builder = createBuilder(mesh.tree)
  mesh.measured = 0
  return mesh
}

function measure(mesh: Mesh, triangle: i32): void {
  const a = mesh.cornerAt(3 * triangle)
  const b = mesh.cornerAt(3 * triangle + 1)
  const c = mesh.cornerAt(3 * triangle + 2)
  const box = mesh.tree.boxOf(triangle)
  box.minX = lower(lower(a.x, b.x), c.x)
  box.minY = lower(lower(a.y, b.y), c.y)
  box.minZ = lower(lower(a.z, b.z), c.z)
  box.maxX = higher(higher(a.x, b.x), c.x)
  box.maxY = higher(higher(a.y, b.y), c.y)
  box.maxZ = higher(higher(a.z, b.z), c.z)
  mesh.builder.setItem(triangle, triangle)
}

function endBuild(mesh: Mesh): void {
  if (mesh.tree.boxes === 0) return
  destroyBuilder(mesh.builder)
  heap.free(mesh.tree.boxes)
  mesh.tree.boxes = 0
}

/** Builds a little more of the tree. Returns false once it is done. */
export function advanceMesh(mesh: Mesh): bool {
  if (mesh.measured < mesh.tree.count) {
    const end = min(mesh.measured + TRIANGLES_PER_STEP, mesh.tree.count)
    for (let triangle = mesh.measured; triangle < end; triangle++) measure(mesh, triangle)
    mesh.measured = end
  } else if (mesh.tree.boxes !== 0 && !advanceBuild(mesh.builder)) endBuild(mesh)
  return mesh.tree.boxes !== 0
}

export function destroyMesh(mesh: Mesh): void {
  endBuild(mesh)
  destroyTree(mesh.tree)
  heap.free(mesh.vertices)
  heap.free(mesh.indices)
  heap.free(changetype<usize>(mesh))
}
