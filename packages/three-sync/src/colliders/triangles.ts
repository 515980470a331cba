import { PhysicsError } from '@bitphys/core'
import { BackSide, DoubleSide, type InstancedMesh, Matrix4, type Mesh, type Object3D, Vector3 } from 'three'

/** The triangles of one mesh, or of one instance of it, in the space of the object that was asked about. */
export interface TriangleSet {
  /** Only those that a triangle uses. */
  vertices: Vector3[]
  /** Three for each triangle, anticlockwise from the side that is drawn. */
  indices: number[]
  /** The reverse of each triangle that is drawn on both sides. */
  backIndices: number[]
}

const isMesh = (node: Object3D): node is Mesh => 'isMesh' in node
const isInstanced = (mesh: Mesh): mesh is InstancedMesh => 'isInstancedMesh' in mesh

/** Every mesh at or below `object`, hidden ones too, since collision proxies are usually hidden. */
export function collectTriangleSets(object: Object3D, skip?: (object: Object3D) => boolean): TriangleSet[] {
  // This refreshes the local matrices, and the bones that skinned vertices are read through.
  object.updateWorldMatrix(true, false)
  object.updateMatrixWorld(true)

  const sets: TriangleSet[] = []
  const visit = (node: Object3D, matrix: Matrix4) => {
    if (isMesh(node)) for (const placement of placementsOf(node, matrix)) sets.push(readTriangleSet(node, placement))
    for (const child of node.children) if (!skip?.(child)) visit(child, matrix.clone().multiply(child.matrix))
  }
  visit(object, new Matrix4())
  return sets.filter((set) => set.indices.length > 0)
}

export function mergeTriangleSets(sets: readonly TriangleSet[]): TriangleSet {
  const merged: TriangleSet = { vertices: [], indices: [], backIndices: [] }
  for (const set of sets) {
    const first = merged.vertices.length
    for (const vertex of set.vertices) merged.vertices.push(vertex)
    for (const index of set.indices) merged.indices.push(first + index)
    for (const index of set.backIndices) merged.backIndices.push(first + index)
  }
  return merged
}

function placementsOf(mesh: Mesh, matrix: Matrix4): Matrix4[] {
  if (!isInstanced(mesh)) return [matrix]
  const instances = Array.from({ length: mesh.count }, (_, index) =>
    new Matrix4().fromArray(mesh.instanceMatrix.array, index * 16).premultiply(matrix),
  )
  // An instance is hidden by scaling it to nothing.
  return instances.filter((instance) => instance.getMaxScaleOnAxis() > 0)
}

function readTriangleSet(mesh: Mesh, matrix: Matrix4): TriangleSet {
  if ('isBatchedMesh' in mesh) refuseMesh(mesh, 'is a BatchedMesh; pass the meshes that it was made from')
  const { geometry, material } = mesh
  const { index, drawRange } = geometry
  const vertexCount = geometry.getAttribute('position')?.count ?? 0
  const set: TriangleSet = { vertices: [], indices: [], backIndices: [] }

  const renumbered = new Int32Array(vertexCount).fill(-1)
  const readCorner = (corner: number) => {
    const source = index ? index.getX(corner) : corner
    if (!(source < vertexCount)) refuseMesh(mesh, `has the index ${source}, but only ${vertexCount} vertices`)
    if (renumbered[source] < 0) {
      const vertex = mesh.getVertexPosition(source, new Vector3()).applyMatrix4(matrix)
      if (!Number.isFinite(vertex.lengthSq())) refuseMesh(mesh, `has vertex ${source} at [${vertex.toArray()}]`)
      renumbered[source] = set.vertices.push(vertex) - 1
    }
    return renumbered[source]
  }

  const mirrored = matrix.determinant() < 0
  const cornerCount = index ? index.count : vertexCount
  const groups = Array.isArray(material) ? geometry.groups : [{ start: 0, count: cornerCount, materialIndex: 0 }]
  for (const group of groups) {
    const side = (Array.isArray(material) ? material[group.materialIndex ?? 0] : material)?.side
    const reversed = mirrored !== (side === BackSide)
    const end = Math.min(cornerCount, group.start + group.count, drawRange.start + drawRange.count)
    for (let corner = Math.max(group.start, drawRange.start); corner + 3 <= end; corner += 3) {
      const a = readCorner(corner)
      const b = readCorner(corner + (reversed ? 2 : 1))
      const c = readCorner(corner + (reversed ? 1 : 2))
      set.indices.push(a, b, c)
      if (side === DoubleSide) set.backIndices.push(a, c, b)
    }
  }
  return set
}

function refuseMesh(mesh: Mesh, fault: string): never {
  const message = `colliderFromObject: the mesh '${mesh.name}' ${fault}`
  throw new PhysicsError('invalid-shape', message, { field: 'colliderFromObject.object', value: mesh })
}
