import { check } from '@bitphys/core'
import { Accessor, BufferUtils, type GLTF, Logger, MathUtils, WebIO } from '@gltf-transform/core'
import { ImportError } from '../../errors.js'
import type { Buffers } from './buffers.js'
import { count, type Fields, object } from './fields.js'

const COMPONENT_TYPES = [5120, 5121, 5122, 5123, 5125, 5126] as const

const componentType: check.Check<GLTF.AccessorComponentType> = (value, field) =>
  COMPONENT_TYPES.find((type) => type === value) ?? check.refuse(field, `one of ${COMPONENT_TYPES.join(', ')}`, value)

/**
 * An accessor's numbers. glTF Transform decodes them from a document of this accessor alone, whose bytes are at hand and
 * whose ranges are checked, since it would take those on trust and would fetch what a whole file refers to.
 */
export async function readAccessor(
  accessor: Fields,
  type: 'SCALAR' | 'VEC3',
  buffers: Buffers,
  path: string,
): Promise<number[]> {
  const parts: Uint8Array[] = []
  const bufferViews: GLTF.IBufferView[] = []

  /** Copies out the bytes of `length` elements, as a new buffer view. */
  async function take(user: Fields, length: number, elementBytes: number): Promise<{ bufferView: number }> {
    const { bytes, stride = elementBytes } = await buffers.viewOf(user)
    const start = user.optional('byteOffset', count) ?? 0
    const end = start + stride * (length - 1) + elementBytes
    if (stride < elementBytes || end > bytes.length) {
      throw new ImportError('malformed', path, `${user.place} does not fit in its buffer view`)
    }
    const byteOffset = parts.reduce((sum, part) => sum + part.length, 0)
    parts.push(bytes.subarray(start, end))
    return { bufferView: bufferViews.push({ buffer: 0, byteOffset, byteLength: end - start, byteStride: stride }) - 1 }
  }

  const plain: GLTF.IAccessor = {
    type: accessor.required('type', check.oneOf([type])),
    componentType: accessor.required('componentType', componentType),
    count: accessor.required('count', count),
  }
  if (plain.count === 0) return []
  const elementBytes = Accessor.getElementSize(type) * Accessor.getComponentSize(plain.componentType)
  if (accessor.has('bufferView')) Object.assign(plain, await take(accessor, plain.count, elementBytes))
  const sparse = accessor.object('sparse')
  if (sparse) {
    const length = sparse.required('count', check.wholeNumber(1, plain.count))
    const indices = sparse.required('indices', object)
    const indexType = indices.required('componentType', componentType)
    plain.sparse = {
      count: length,
      indices: { ...(await take(indices, length, Accessor.getComponentSize(indexType))), componentType: indexType },
      values: await take(sparse.required('values', object), length, elementBytes),
    }
  }

  const bytes = BufferUtils.concat(parts)
  const buffer = { uri: 'bytes', byteLength: bytes.length }
  const json = { asset: { version: '2.0' }, accessors: [plain], bufferViews, buffers: [buffer] }
  const reader = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT))
  const document = await reader.readJSON({ json, resources: { bytes } })
  const numbers = Array.from<number>(document.getRoot().listAccessors()[0].getArray() ?? [])
  if (!accessor.optional('normalized', check.boolean)) return numbers
  return numbers.map((number) => MathUtils.decodeNormalizedInt(number, plain.componentType))
}
