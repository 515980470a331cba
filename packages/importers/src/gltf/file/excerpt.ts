import { check } from '@bitphys/core'
import type { GLTF, JSONDocument } from '@gltf-transform/core'
import { Accessor, BufferUtils, GLB_BUFFER } from '../../../engine/gltf-transform.js'
import { ImportError } from '../../errors.js'
import { resolveReference } from '../../files/paths.js'
import { readBytes } from '../../files/reading.js'
import { checkLimit } from '../../limits.js'
import type { GltfFile } from './container.js'
import { DRACO, MESHOPT } from './decoders.js'
import { count, type Fields, object, text } from './fields.js'

type ElementType = 'SCALAR' | 'VEC3' | 'VEC4'

const componentType: check.Check<GLTF.AccessorComponentType> = (value, field) =>
  ([5120, 5121, 5122, 5123, 5125, 5126] as const).find((type) => type === value) ??
  check.refuse(field, 'the number of a component type, such as 5126', value)
const checkMode: check.Check<GLTF.MeshPrimitiveMode> = (value, field) =>
  ([0, 1, 2, 3, 4, 5, 6] as const).find((mode) => mode === value) ?? check.refuse(field, 'from 0 to 6', value)

/** A closed mesh has this many indices for each vertex, so they count toward the limit on vertices at this rate. */
const INDICES_PER_VERTEX = 6

/**
 * The part of a glTF that colliders are made of, as a glTF of its own. glTF Transform decodes all that it is given and
 * takes every range on trust, so it is given only this, checked and within the limits.
 */
export class Excerpt {
  private readonly meshes: GLTF.IMesh[] = []
  private readonly accessors: GLTF.IAccessor[] = []
  private readonly bufferViews: GLTF.IBufferView[] = []
  private readonly buffers: GLTF.IBuffer[] = []
  private readonly resources: JSONDocument['resources'] = {}
  private readonly extensionsUsed = new Set<string>()
  private readonly lists: Record<'accessor' | 'bufferView' | 'buffer', Fields[]>
  /** The new index of each accessor, buffer view and buffer. As a promise, so that a failure is remembered too. */
  private readonly indices = new Map<Fields, Promise<number>>()
  /** By path, since any number of buffers may name one file. */
  private readonly linked = new Map<string, Promise<Uint8Array>>()
  private vertexCount = 0
  private unpackedBytes = 0

  constructor(private readonly file: GltfFile) {
    const [accessor, bufferView, buffer] = ['accessors', 'bufferViews', 'buffers'].map((key) => file.root.objects(key))
    this.lists = { accessor, bufferView, buffer }
  }

  toDocument(): JSONDocument {
    const { meshes, accessors, bufferViews, buffers, resources } = this
    const extensionsUsed = [...this.extensionsUsed]
    return { json: { asset: { version: '2.0' }, extensionsUsed, meshes, accessors, bufferViews, buffers }, resources }
  }

  /** Its positions, indices and morph targets. Returns its new index. */
  async addMesh(mesh: Fields): Promise<number> {
    const primitives: GLTF.IMeshPrimitive[] = []
    for (const fields of mesh.objects('primitives')) {
      const attributes = await this.addPositions(fields.required('attributes', object))
      const indices = fields.has('indices') ? await this.addAccessor(fields, 'indices', 'SCALAR') : undefined
      const targets: GLTF.IMeshPrimitive['targets'] = []
      for (const target of fields.objects('targets')) targets.push(await this.addPositions(target))
      const draco = fields.extension(DRACO)
      const extensions = draco && { [DRACO]: await this.addDraco(draco) }
      primitives.push({ attributes, indices, targets, extensions, mode: fields.optional('mode', checkMode) })
    }
    return this.meshes.push({ primitives }) - 1
  }

  /** The accessor that `user` has under `key`. Returns its new index. */
  addAccessor(user: Fields, key: string, type: ElementType): Promise<number> {
    const fields = user.pick(key, this.lists.accessor, 'accessors')
    fields.required('type', check.oneOf([type]))
    return this.once(fields, async () => {
      const accessor: GLTF.IAccessor = {
        type,
        componentType: fields.required('componentType', componentType),
        count: fields.required('count', count),
        normalized: fields.optional('normalized', check.boolean),
      }
      this.vertexCount += accessor.count / (type === 'SCALAR' ? INDICES_PER_VERTEX : 1)
      checkLimit('vertices', this.vertexCount, this.file.path, fields.place)
      const size = Accessor.getElementSize(type) * Accessor.getComponentSize(accessor.componentType)
      if (fields.has('bufferView')) Object.assign(accessor, await this.addElements(fields, accessor.count, size))
      const sparse = fields.object('sparse')
      if (sparse) {
        const length = sparse.required('count', check.wholeNumber(1, accessor.count))
        const indices = sparse.required('indices', object)
        const indexType = indices.required('componentType', componentType)
        const range = await this.addElements(indices, length, Accessor.getComponentSize(indexType))
        const values = await this.addElements(sparse.required('values', object), length, size)
        accessor.sparse = { count: length, indices: { ...range, componentType: indexType }, values }
      }
      return this.accessors.push(accessor) - 1
    })
  }

  private once(fields: Fields, add: () => Promise<number>): Promise<number> {
    const index = this.indices.get(fields) ?? add()
    this.indices.set(fields, index)
    return index
  }

  private async addPositions(attributes: Fields): Promise<Record<string, number>> {
    return attributes.has('POSITION') ? { POSITION: await this.addAccessor(attributes, 'POSITION', 'VEC3') } : {}
  }

  private async addDraco(draco: Fields): Promise<object> {
    const attributes = { POSITION: draco.required('attributes', object).required('POSITION', count) }
    this.extensionsUsed.add(DRACO)
    return { attributes, bufferView: await this.addView(draco) }
  }

  private async addElements(user: Fields, length: number, size: number) {
    const bufferView = await this.addView(user)
    const { byteLength, byteStride = size } = this.bufferViews[bufferView]
    const byteOffset = user.optional('byteOffset', count) ?? 0
    if (byteStride >= size && byteOffset + byteStride * (length - 1) + size <= byteLength) {
      return { bufferView, byteOffset }
    }
    throw new ImportError('malformed', this.file.path, `${user.place} does not fit in its buffer view`)
  }

  private addView(user: Fields): Promise<number> {
    const fields = user.pick('bufferView', this.lists.bufferView, 'buffer views')
    return this.once(fields, async () => {
      const packed = fields.extension(MESHOPT) ?? fields.extension('KHR_meshopt_compression')
      const range = await this.addRange(packed ?? fields)
      const view: GLTF.IBufferView = { ...range, byteStride: fields.optional('byteStride', count) }
      if (packed) {
        view.byteLength = packed.required('count', count) * packed.required('byteStride', count)
        this.unpackedBytes += view.byteLength
        checkLimit('fileBytes', this.unpackedBytes, this.file.path, packed.place)
        // The library knows only the older name, and the decoder reads what either holds.
        view.extensions = { [MESHOPT]: { ...packed.values, ...range } }
        this.extensionsUsed.add(MESHOPT)
      }
      return this.bufferViews.push(view) - 1
    })
  }

  private async addRange(user: Fields): Promise<GLTF.IBufferView> {
    const buffer = await this.addBuffer(user.pick('buffer', this.lists.buffer, 'buffers'))
    const byteOffset = user.optional('byteOffset', count) ?? 0
    const byteLength = user.required('byteLength', count)
    const [end, length] = [byteOffset + byteLength, this.buffers[buffer].byteLength]
    if (end <= length) return { buffer, byteOffset, byteLength }
    throw new ImportError('malformed', this.file.path, `${user.place} ends at byte ${end} of only ${length}`)
  }

  private addBuffer(fields: Fields): Promise<number> {
    return this.once(fields, async () => {
      const { resources, path } = this.file
      const given = fields.optional('uri', text) || GLB_BUFFER
      const isLinked = given !== GLB_BUFFER && !resources[given]?.length
      const bytes = isLinked ? await this.readLinked(fields, given) : (resources[given] ?? new Uint8Array())
      const [length, needed] = [bytes.length, fields.required('byteLength', count)]
      if (length >= needed) {
        const uri = `${this.buffers.length}.bin`
        this.resources[uri] = BufferUtils.assertView(bytes)
        return this.buffers.push({ uri, byteLength: length }) - 1
      }
      const name = isLinked ? `${fields.place} ("${given}")` : fields.place
      throw new ImportError('cut-off', path, `${name} is cut off: it has ${length} of ${needed} bytes`)
    })
  }

  private async readLinked(buffer: Fields, uri: string): Promise<Uint8Array> {
    const read = (reference: string): Promise<Uint8Array> => {
      const path = resolveReference(this.file.path, reference)
      if (path === null) {
        const message = `${buffer.place}.uri ("${reference}") leads outside the project folder, so it is not read`
        throw new ImportError('outside-project', this.file.path, message)
      }
      const content = this.linked.get(path) ?? readBytes(this.file.files, path)
      this.linked.set(path, content)
      return content
    }
    try {
      return await read(decodeURIComponent(uri))
    } catch (error) {
      // A URI should be percent-encoded, but some exporters write the file's name as it is.
      if (error instanceof ImportError && error.reason !== 'not-found') throw error
      return read(uri)
    }
  }
}
