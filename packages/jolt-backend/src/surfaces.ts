import {
  finish,
  type HeightfieldGeometry,
  type MeshData,
  type MeshGeometry,
  PhysicsError,
  type Quat,
  type Work,
} from '@bitphys/core/backend'
import {
  ARRAY_DATA,
  ARRAY_SIZE,
  FLOAT3_BYTES,
  HEIGHTFIELD_DATA,
  MESH_TREE,
  SHAPE_IS_TWO_SIDED,
  TRIANGLE_BYTES,
} from './layout.js'
import { factorOf, packMesh } from './packed-mesh.js'
import type { PlacedShape, ShapeFactory } from './shape-factory.js'

/** Upper bounds on what Jolt allocates while it builds. */
const BUILD_BYTES_PER_TRIANGLE = 400
const BUILD_BYTES_PER_SAMPLE = 16

/** Samples along a side of the blocks that Jolt culls by. A heightfield has at least two each way. */
const BLOCK_SIZE = 4
/** Heights are rounded to this many bits of the range within their block. */
const BITS_PER_SAMPLE = 16
/** Jolt's heightfields are square. A long one is cut into tiles of at least this many cells, instead of padded. */
const MIN_TILE_CELLS = 256
/** The largest float, which Jolt reads as a hole. */
const NO_SAMPLE = 3.4028234663852886e38
/** Jolt cuts cells along the other diagonal, so its grid lies turned by this: its X along −Z, and its Z along X. */
const QUARTER_TURN: Quat = [0, Math.SQRT1_2, 0, Math.SQRT1_2]

export interface Mesh {
  readonly shape: number
  /** The block that holds its triangles. */
  readonly tree: number
  /** How many times larger than its data the shape is. */
  readonly factor: number
}

/** What `prepareMesh` has packed. */
const prepared = new WeakMap<MeshData, Int32Array>()

export function* prepareMesh(data: MeshData): Work {
  const packed = prepared.get(data) ?? (yield* packMesh(data))
  if (packed) prepared.set(data, packed)
}

const ONE_TRIANGLE: MeshData = {
  vertices: Float32Array.of(0, 0, 0, 0, 0, 1, 1, 0, 0),
  indices: Uint32Array.of(0, 1, 2),
}

/** Jolt has no way to take a tree, so it builds a mesh of one triangle, whose own is then replaced. */
function adoptTree(factory: ShapeFactory, words: Int32Array, purpose: string): number {
  const { heap } = factory
  const shape = buildMesh(factory, ONE_TRIANGLE, 1)
  const array = shape + MESH_TREE - ARRAY_DATA
  try {
    const tree = heap.allocate(words.byteLength, purpose)
    heap.free(factory.dataOf(array))
    heap.ints.set(words, tree >> 2)
    heap.ints[(array + ARRAY_SIZE) >> 2] = words.byteLength
    heap.ints[(array + ARRAY_DATA) >> 2] = tree
    return shape
  } catch (thrown) {
    factory.release(shape)
    throw thrown
  }
}

/** With `packs`, the tree is packed from core's. Otherwise Jolt builds its own. */
export function createMesh(factory: ShapeFactory, { data, isTwoSided }: MeshGeometry, packs: boolean): Mesh {
  const packed = packs ? (prepared.get(data) ?? finish(packMesh(data))) : undefined
  const factor = factorOf(data)
  const purpose = `a mesh of ${data.indices.length / 3} triangles`
  const shape = packed ? adoptTree(factory, packed, purpose) : buildMesh(factory, data, factor)
  const { bytes, ints } = factory.heap
  bytes[shape + SHAPE_IS_TWO_SIDED] = Number(isTwoSided)
  return { shape, tree: ints[(shape + MESH_TREE) >> 2], factor }
}

function buildMesh(factory: ShapeFactory, data: MeshData, factor: number): number {
  const { vertices, indices } = data
  const { jolt, heap } = factory
  const triangleCount = indices.length / 3
  const vertexCount = vertices.length / 3
  const bytes = triangleCount * BUILD_BYTES_PER_TRIANGLE + vertexCount * FLOAT3_BYTES
  heap.reserve(bytes, `a mesh of ${triangleCount} triangles`)
  const settings = jolt.MeshShapeSettings_MeshShapeSettings_0()
  const vertexList = jolt.MeshShapeSettings_get_mTriangleVertices_0(settings)
  const triangleList = jolt.MeshShapeSettings_get_mIndexedTriangles_0(settings)
  jolt.VertexList_resize_1(vertexList, vertexCount)
  jolt.IndexedTriangleList_resize_1(triangleList, triangleCount)

  const { ints, floats } = heap
  const firstVertex = factory.dataOf(vertexList) >> 2
  for (let index = 0; index < vertices.length; index++) floats[firstVertex + index] = vertices[index] * factor
  const triangles = factory.dataOf(triangleList)
  for (let triangle = 0; triangle < triangleCount; triangle++) {
    const at = (triangles + triangle * TRIANGLE_BYTES) >> 2
    for (let corner = 0; corner < 3; corner++) ints[at + corner] = indices[triangle * 3 + corner]
  }

  // Jolt rounds the vertices, which can flatten a sliver.
  jolt.MeshShapeSettings_Sanitize_0(settings)
  const shape = factory.tryCreate(settings)
  if (shape === 0)
    throw new PhysicsError('invalid-shape', `Jolt cannot build a mesh from these ${triangleCount} triangles`)
  return shape
}

/** Neighbouring tiles share a line of samples. */
interface Tile {
  readonly column: number
  readonly row: number
  readonly columns: number
  readonly rows: number
}

function createTile(factory: ShapeFactory, { data, scale, isTwoSided }: HeightfieldGeometry, tile: Tile): PlacedShape {
  const { jolt, heap } = factory
  const size = Math.max(tile.columns, tile.rows, 2 * BLOCK_SIZE)
  const purpose = `a heightfield of ${data.columns} by ${data.rows} samples`
  heap.reserve(size * size * BUILD_BYTES_PER_SAMPLE, purpose)
  const settings = jolt.HeightFieldShapeSettings_HeightFieldShapeSettings_0()
  jolt.HeightFieldShapeSettings_set_mSampleCount_1(settings, size)
  jolt.HeightFieldShapeSettings_set_mBlockSize_1(settings, BLOCK_SIZE)
  jolt.HeightFieldShapeSettings_set_mBitsPerSample_1(settings, BITS_PER_SAMPLE)
  jolt.HeightFieldShapeSettings_set_mScale_1(settings, heap.vector([scale[2], scale[1], scale[0]]))
  const samples = jolt.HeightFieldShapeSettings_get_mHeightSamples_0(settings)
  jolt.ArrayFloat_resize_1(samples, size * size)

  const { floats } = heap
  const first = factory.dataOf(samples) >> 2
  const lastRow = tile.row + tile.rows - 1
  floats.fill(NO_SAMPLE, first, first + size * size)
  for (let z = 0; z < tile.columns; z++) {
    for (let x = 0; x < tile.rows; x++) {
      floats[first + z * size + x] = data.heights[(lastRow - x) * data.columns + tile.column + z]
    }
  }

  const shape = factory.tryCreate(settings)
  if (shape === 0) throw new PhysicsError('limit-exceeded', `Jolt cannot build ${purpose}`)
  heap.bytes[shape + SHAPE_IS_TWO_SIDED] = Number(isTwoSided)
  const cornerX = (tile.column - (data.columns - 1) / 2) * scale[0]
  const cornerZ = (lastRow - (data.rows - 1) / 2) * scale[2]
  return { shape, position: [cornerX, 0, cornerZ], rotation: QUARTER_TURN }
}

/** Returns its shape, and the blocks that hold its samples. */
export function createHeightfield(
  factory: ShapeFactory,
  geometry: HeightfieldGeometry,
): { shape: number; blocks: number[] } {
  const { columns, rows } = geometry.data
  const cells = Math.max(Math.min(columns, rows) - 1, MIN_TILE_CELLS)
  const tiles: PlacedShape[] = []
  try {
    for (let row = 0; row < rows - 1; row += cells) {
      for (let column = 0; column < columns - 1; column += cells) {
        const size = { columns: Math.min(cells + 1, columns - column), rows: Math.min(cells + 1, rows - row) }
        tiles.push(createTile(factory, geometry, { column, row, ...size }))
      }
    }
    const blocks = tiles.map(({ shape }) => factory.heap.ints[(shape + HEIGHTFIELD_DATA) >> 2])
    return { shape: factory.compound(tiles), blocks: blocks.filter((block) => block !== 0) }
  } finally {
    for (const { shape } of tiles) factory.release(shape)
  }
}
