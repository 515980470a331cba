import { type HeightfieldGeometry, type MeshGeometry, PhysicsError, type Quat } from '@bitphys/core/backend'
import { FLOAT3_BYTES, HEIGHTFIELD_DATA, MESH_TREE, SHAPE_IS_TWO_SIDED, TRIANGLE_BYTES } from './layout.js'
import { enlargement, type PlacedShape, type ShapeFactory } from './shape-factory.js'

/** Metres. A smaller mesh is built at least this large, and scaled back. */
const MESH_BUILD_SIZE = 16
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

function extentOf(vertices: Float32Array): number {
  let extent = 0
  for (let index = 3; index < vertices.length; index++) {
    extent = Math.max(extent, Math.abs(vertices[index] - vertices[index % 3]))
  }
  return extent
}

export function createMesh(factory: ShapeFactory, { data, isTwoSided }: MeshGeometry): Mesh {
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
  const factor = enlargement(extentOf(vertices), MESH_BUILD_SIZE)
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
  heap.bytes[shape + SHAPE_IS_TWO_SIDED] = Number(isTwoSided)
  return { shape, tree: heap.ints[(shape + MESH_TREE) >> 2], factor }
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
