import type { HeightfieldShape } from '@bitphys/core'
import { math } from '@bitphys/core'
import type { HullGeometry, MeshData } from '@bitphys/core/backend'
import { BufferAttribute, BufferGeometry } from 'three'

// three.js instances meshes but not lines, so outlines are triangles drawn in wireframe. A line is a triangle with
// two corners in one place.

const CIRCLE_SEGMENTS = 24

type Point = readonly [x: number, y: number, z: number]
type Path = readonly Point[]

function fromTriangles(vertices: Float32Array, indices: Uint32Array): BufferGeometry {
  return new BufferGeometry()
    .setAttribute('position', new BufferAttribute(vertices, 3))
    .setIndex(new BufferAttribute(indices, 1))
}

function fromPaths(paths: readonly Path[]): BufferGeometry {
  const indices: number[] = []
  let first = 0
  for (const path of paths) {
    for (let to = first + 1; to < first + path.length; to++) indices.push(to - 1, to, to)
    first += path.length
  }
  return fromTriangles(new Float32Array(paths.flat(2)), new Uint32Array(indices))
}

/** Part of a unit circle, which `place` puts into space. */
function arc(turns: number, place: (cosine: number, sine: number) => Point): Path {
  return Array.from({ length: CIRCLE_SEGMENTS * turns + 1 }, (_, step) => {
    const angle = (2 * Math.PI * step) / CIRCLE_SEGMENTS
    return place(math.cos(angle), math.sin(angle))
  })
}

const line = (...coordinates: [...Point, ...Point]): Path => {
  const [x, y, z, ...end] = coordinates
  return [[x, y, z], end]
}
const ring = (y: number) => arc(1, (x, z) => [x, y, z])
const meridians = (turns: number) => [arc(turns, (x, y) => [x, y, 0]), arc(turns, (z, y) => [0, y, z])]
const SIGNS = [-1, 1]

/** Outlines that reach 1 along each axis, and serve every size through their scale. */
export const unitOutlines = {
  box: () =>
    fromPaths(
      SIGNS.flatMap((a) =>
        SIGNS.flatMap((b) => [line(-1, a, b, 1, a, b), line(a, -1, b, a, 1, b), line(a, b, -1, a, b, 1)]),
      ),
    ),
  sphere: () => fromPaths([ring(0), ...meridians(1)]),
  cylinder: () => fromPaths(SIGNS.flatMap((a) => [ring(a), line(a, -1, 0, a, 1, 0), line(0, -1, a, 0, 1, a)])),
  /** The upper cap of a capsule. */
  dome: () => fromPaths(meridians(0.5)),
  line: () => fromPaths([line(0, 0, 0, 0, 1, 0)]),
  cross: () => fromPaths([line(-1, 0, 0, 1, 0, 0), line(0, -1, 0, 0, 1, 0), line(0, 0, -1, 0, 0, 1)]),
  /** A normal along Y, standing on a small cross. */
  normal: () => fromPaths([line(0, 0, 0, 0, 1, 0), line(-0.2, 0, 0, 0.2, 0, 0), line(0, 0, -0.2, 0, 0, 0.2)]),
}

export function hullOutline({ points, faces }: HullGeometry): BufferGeometry {
  const indices = faces.flatMap((face) =>
    face.flatMap((from, corner) => {
      const to = face[(corner + 1) % face.length]
      // Two faces walk each edge, one each way.
      return from < to ? [from, to, to] : []
    }),
  )
  return fromTriangles(new Float32Array(points), new Uint32Array(indices))
}

export function meshOutline({ vertices, indices }: MeshData): BufferGeometry {
  return fromTriangles(vertices, indices)
}

export function heightfieldOutline({
  heights,
  columns,
  rows,
}: Pick<HeightfieldShape, 'heights' | 'columns' | 'rows'>): BufferGeometry {
  const vertices = new Float32Array(heights.length * 3)
  const indices = new Uint32Array((columns - 1) * (rows - 1) * 6)
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const sample = row * columns + column
      vertices.set([column - (columns - 1) / 2, heights[sample], row - (rows - 1) / 2], sample * 3)
      if (row === rows - 1 || column === columns - 1) continue
      const below = sample + columns
      indices.set([sample, below, sample + 1, below, below + 1, sample + 1], (row * (columns - 1) + column) * 6)
    }
  }
  return fromTriangles(vertices, indices)
}
