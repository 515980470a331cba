import { check } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import { readAccessor } from './accessors.js'
import { Buffers, compressed } from './buffers.js'
import type { GltfFile } from './container.js'
import { count, type Fields, object } from './fields.js'

export interface Triangles {
  /** x, y, z, x, y, z… */
  readonly vertices: number[]
  readonly indices: number[]
}

// The modes of a primitive. The lower ones are points and lines.
const TRIANGLES = 4
const TRIANGLE_STRIP = 5
const TRIANGLE_FAN = 6

/** A closed mesh has this many indices for each vertex, so they count toward the limit on vertices at this rate. */
const INDICES_PER_VERTEX = 6

export const checkWeights = check.listOf(check.finite)

export function appendTriangles(whole: Triangles, { vertices, indices }: Triangles): void {
  const first = whole.vertices.length / 3
  for (const number of vertices) whole.vertices.push(number)
  for (const index of indices) whole.indices.push(first + index)
}

/** The meshes of a glTF, each decoded when it is first needed. */
export class Meshes {
  readonly list: Fields[]
  private readonly accessors: Fields[]
  private readonly buffers: Buffers
  private readonly decoded = new Map<string, Promise<Triangles>>()
  private vertexCount = 0

  constructor(private readonly file: GltfFile) {
    this.list = file.root.objects('meshes')
    this.accessors = file.root.objects('accessors')
    this.buffers = new Buffers(file)
  }

  /** All of a mesh's primitives as one, morphed by `weights` or else by its own. The result is shared. */
  read(mesh: Fields, weights = mesh.optional('weights', checkWeights) ?? []): Promise<Triangles> {
    const key = `${mesh.place} ${weights}`
    const triangles = this.decoded.get(key) ?? this.decode(mesh, weights)
    this.decoded.set(key, triangles)
    return triangles
  }

  /** Counts vertices toward the limit, before they are made. */
  spend(vertices: number, place: string): void {
    this.vertexCount += vertices
    checkLimit('vertices', this.vertexCount, this.file.path, place)
  }

  private async decode(mesh: Fields, weights: number[]): Promise<Triangles> {
    const whole: Triangles = { vertices: [], indices: [] }
    for (const primitive of mesh.objects('primitives')) {
      const vertices = await this.readVertices(primitive, weights)
      appendTriangles(whole, { vertices, indices: await this.readIndices(primitive, vertices.length / 3) })
    }
    return whole
  }

  private async readVertices(primitive: Fields, weights: number[]): Promise<number[]> {
    const vertices = await this.readNumbers(primitive, primitive.required('attributes', object), 'POSITION')
    for (const [index, target] of primitive.objects('targets').entries()) {
      if (!weights[index] || !target.has('POSITION')) continue
      const shifts = await this.readNumbers(primitive, target, 'POSITION')
      for (let i = 0; i < vertices.length; i++) vertices[i] += weights[index] * shifts[i]
    }
    if (vertices.every(Number.isFinite)) return vertices
    throw new ImportError('malformed', this.file.path, `${primitive.place} has a position that is not a finite number`)
  }

  private async readIndices(primitive: Fields, vertexCount: number): Promise<number[]> {
    const mode = primitive.optional('mode', check.wholeNumber(0, TRIANGLE_FAN)) ?? TRIANGLES
    if (mode < TRIANGLES) return []
    const order = primitive.has('indices')
      ? await this.readNumbers(primitive, primitive, 'indices')
      : Array.from({ length: vertexCount }, (_, index) => index)
    const stray = order.find((index) => !Number.isInteger(index) || index < 0 || index >= vertexCount)
    if (stray !== undefined) {
      const message = `${primitive.place} has the index ${stray}, but only ${vertexCount} vertices`
      throw new ImportError('malformed', this.file.path, message)
    }
    if (mode === TRIANGLES) return order.slice(0, order.length - (order.length % 3))
    const indices: number[] = []
    for (let i = 0; i + 2 < order.length; i++) {
      if (mode === TRIANGLE_STRIP) indices.push(order[i], order[i + 1 + (i % 2)], order[i + 2 - (i % 2)])
      else indices.push(order[0], order[i + 1], order[i + 2])
    }
    return indices
  }

  private readNumbers(primitive: Fields, owner: Fields, key: 'POSITION' | 'indices'): Promise<number[]> {
    const accessor = owner.pick(key, this.accessors, 'accessors')
    if (!accessor.has('bufferView') && !accessor.has('sparse') && primitive.extension('KHR_draco_mesh_compression')) {
      throw compressed(this.file, primitive.place, 'Draco')
    }
    this.spend(accessor.required('count', count) / (key === 'indices' ? INDICES_PER_VERTEX : 1), accessor.place)
    return readAccessor(accessor, key === 'indices' ? 'SCALAR' : 'VEC3', this.buffers, this.file.path)
  }
}
