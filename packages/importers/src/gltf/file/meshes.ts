import { check, math, type PhysicsError } from '@bitphys/core'
import type { Accessor, Mesh } from '@gltf-transform/core'
import { MathUtils, Primitive } from '../../../engine/gltf-transform.js'
import { ImportError, messageOf } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import type { GltfFile } from './container.js'
import { decode } from './decoders.js'
import { Excerpt } from './excerpt.js'
import { type Fields, isFlaw, object } from './fields.js'

export interface Triangles {
  /** x, y, z, x, y, z… */
  readonly vertices: number[]
  readonly indices: number[]
}

export const INSTANCING = 'EXT_mesh_gpu_instancing'
const POSE_ATTRIBUTES = { TRANSLATION: 'VEC3', ROTATION: 'VEC4', SCALE: 'VEC3' } as const

export const checkWeights = check.listOf(check.finite)

export function appendTriangles(whole: Triangles, { vertices, indices }: Triangles): void {
  const first = whole.vertices.length / 3
  for (const number of vertices) whole.vertices.push(number)
  for (const index of indices) whole.indices.push(first + index)
}

function numbersOf(accessor: Accessor | null | undefined): number[] {
  const numbers = Array.from<number>(accessor?.getArray() ?? [])
  if (!accessor?.getNormalized()) return numbers
  return numbers.map((number) => MathUtils.decodeNormalizedInt(number, accessor.getComponentType()))
}

/** The meshes and the GPU instances of a glTF, as far as colliders need them. */
export class Meshes {
  readonly list: Fields[]
  /** In the excerpt: the index of a mesh, or those of the accessors of a node's instances. Or why it is not there. */
  private readonly found = new Map<Fields, (number | undefined)[] | PhysicsError>()
  private decoded: { meshes: Mesh[]; accessors: Accessor[] } | PhysicsError = { meshes: [], accessors: [] }
  private readonly joined = new Map<string, Triangles>()
  private vertexCount = 0
  private instanceCount = 0

  constructor(private readonly file: GltfFile) {
    this.list = file.root.objects('meshes')
  }

  /** Decodes these meshes, and the instances of these nodes. A flaw in one is thrown when it is asked for. */
  async load(meshes: Iterable<Fields>, nodes: Iterable<Fields> = []): Promise<void> {
    const excerpt = new Excerpt(this.file)
    const keepFlaw = (error: unknown): PhysicsError => {
      if (isFlaw(error)) return error
      throw error
    }
    for (const mesh of meshes) this.found.set(mesh, await excerpt.addMesh(mesh).then((index) => [index], keepFlaw))
    for (const node of nodes) this.found.set(node, await addInstances(excerpt, node).catch(keepFlaw))
    try {
      const root = (await decode(excerpt.toDocument())).getRoot()
      this.decoded = { meshes: root.listMeshes(), accessors: root.listAccessors() }
    } catch (cause) {
      const message = `its meshes cannot be decoded: ${messageOf(cause)}`
      this.decoded = new ImportError('malformed', this.file.path, message, { cause })
    }
  }

  /** All of a mesh's primitives as one, morphed by `weights` or else by its own. The result is shared. */
  read(mesh: Fields, weights = mesh.optional('weights', checkWeights) ?? []): Triangles {
    const key = `${mesh.place} ${weights}`
    const known = this.joined.get(key)
    if (known) return known
    const { indices, meshes } = this.find(mesh)
    const whole: Triangles = { vertices: [], indices: [] }
    for (const [index, primitive] of meshes[indices[0] ?? -1].listPrimitives().entries()) {
      appendTriangles(whole, this.readPrimitive(primitive, weights, `${mesh.place}.primitives[${index}]`))
    }
    this.joined.set(key, whole)
    return whole
  }

  /** The pose of each of a node's GPU instances, in its space. */
  readInstances(node: Fields): math.ScaledPose[] {
    const { indices, accessors } = this.find(node)
    const [positions, rotations, scales] = indices.map((index) => (index === undefined ? undefined : accessors[index]))
    const length = (positions ?? rotations ?? scales)?.getCount() ?? 1
    this.instanceCount += length
    checkLimit('nodes', this.instanceCount, this.file.path, node.place)
    const place = `an instance of ${node.place}`
    return Array.from({ length }, (_, index) => ({
      position: check.vector(positions?.getElement(index, []) ?? math.vec3(), `the position of ${place}`),
      rotation: check.rotation(rotations?.getElement(index, []) ?? math.quat(), `the rotation of ${place}`),
      scale: check.vector(scales?.getElement(index, []) ?? math.vec3(1, 1, 1), `the scale of ${place}`),
    }))
  }

  /** Counts vertices toward the limit, before they are made. */
  spend(vertices: number, place: string): void {
    this.vertexCount += vertices
    checkLimit('vertices', this.vertexCount, this.file.path, place)
  }

  private find(owner: Fields) {
    const indices = this.found.get(owner)
    if (!Array.isArray(indices)) throw indices ?? new Error(`${owner.place} was not loaded`)
    if (this.decoded instanceof Error) throw this.decoded
    return { indices, ...this.decoded }
  }

  private readPrimitive(primitive: Primitive, weights: number[], place: string): Triangles {
    const positions = primitive.getAttribute('POSITION')
    const vertexCount = positions?.getCount() ?? 0
    this.spend(Math.max(vertexCount, (primitive.getIndices()?.getCount() ?? 0) / 6), place)
    const vertices = numbersOf(positions)
    for (const [index, target] of primitive.listTargets().entries()) {
      const shifts = weights[index] ? numbersOf(target.getAttribute('POSITION')) : []
      for (let i = 0; i < shifts.length; i++) vertices[i] += weights[index] * shifts[i]
    }
    if (!vertices.every(Number.isFinite)) {
      throw new ImportError('malformed', this.file.path, `${place} has a position that is not a finite number`)
    }
    const order = primitive.getIndices() ? numbersOf(primitive.getIndices()) : [...Array(vertexCount).keys()]
    const stray = order.find((index) => !Number.isInteger(index) || index < 0 || index >= vertexCount)
    if (stray === undefined) return { vertices, indices: triangulate(order, primitive.getMode()) }
    const message = `${place} has the index ${stray}, but only ${vertexCount} vertices`
    throw new ImportError('malformed', this.file.path, message)
  }
}

async function addInstances(excerpt: Excerpt, node: Fields): Promise<(number | undefined)[]> {
  const attributes = node.required('extensions', object).required(INSTANCING, object).required('attributes', object)
  const indices: (number | undefined)[] = []
  for (const [key, type] of Object.entries(POSE_ATTRIBUTES)) {
    indices.push(attributes.has(key) ? await excerpt.addAccessor(attributes, key, type) : undefined)
  }
  return indices
}

/** Points and lines have no triangles. */
function triangulate(order: number[], mode: number): number[] {
  const { TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN } = Primitive.Mode
  if (mode === TRIANGLES) return order.slice(0, order.length - (order.length % 3))
  const indices: number[] = []
  for (let i = 0; i + 2 < order.length; i++) {
    if (mode === TRIANGLE_STRIP) indices.push(order[i], order[i + 1 + (i % 2)], order[i + 2 - (i % 2)])
    if (mode === TRIANGLE_FAN) indices.push(order[0], order[i + 1], order[i + 2])
  }
  return indices
}
