import { inSteps, WORDS_PER_STEP, type Work } from '../../base/work.js'
import { allocate, copyIn, copyOut, kernel, views } from '../../kernel/space-kernel.js'
import * as layout from '../../kernel/space-layout.js'
import type { MeshData } from './geometry.js'

const ITEMS_PER_STEP = 2048

export interface WeldedMesh {
  readonly data: MeshData
  readonly hash: number
  /** Min x, y, z, then max x, y, z. */
  readonly bounds: Float64Array
  /** The distance from the origin to the farthest vertex. */
  readonly radius: number
}

/**
 * Joins vertices at the same position, and drops degenerate and repeated triangles and unused vertices. What is left
 * is numbered by first use, so a mesh comes out the same with and without shared vertices. It may reuse both arrays.
 */
export function* weld(vertices: Float32Array, indices: Uint32Array): Work<WeldedMesh> {
  const welder = allocate(() => kernel.createWelder(vertices.length / 3, indices.length / 3))
  const read = (field: number): number => views().ints[(welder + field) >> 2]
  function* pass(run: typeof kernel.joinVertices, count: number): Work {
    for (
      let at = kernel.clearSlots(welder, 0, WORDS_PER_STEP);
      at > 0;
      at = kernel.clearSlots(welder, at, WORDS_PER_STEP)
    )
      yield
    yield* inSteps(count, (from, to) => run(welder, from, to), ITEMS_PER_STEP)
  }
  try {
    yield* copyIn(vertices, read(layout.WELDER_VERTICES))
    yield* copyIn(indices, read(layout.WELDER_INDICES))
    yield* pass(kernel.joinVertices, vertices.length / 3)
    yield* pass(kernel.keepTriangles, indices.length / 3)
    const vertexLength = 3 * read(layout.WELDER_VERTEX_COUNT)
    const indexLength = 3 * read(layout.WELDER_TRIANGLE_COUNT)
    const data = {
      vertices: vertexLength < vertices.length ? new Float32Array(vertexLength) : vertices,
      indices: indexLength < indices.length ? new Uint32Array(indexLength) : indices,
    }
    yield* copyOut(read(layout.WELDER_KEPT_VERTICES), data.vertices)
    yield* copyOut(read(layout.WELDER_INDICES), data.indices)
    const { floats, doubles } = views()
    const first = (welder + layout.WELDER_BOUNDS) >> 2
    const radius = Math.sqrt(doubles[(welder + layout.WELDER_RADIUS_SQUARED) >> 3])
    return {
      data,
      hash: read(layout.WELDER_HASH),
      bounds: Float64Array.from(floats.subarray(first, first + 6)),
      radius,
    }
  } finally {
    kernel.free(welder)
  }
}
