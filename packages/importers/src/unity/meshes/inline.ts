import type { SceneGeometry } from '@bitphys/core'
import { checkLimit } from '../../limits.js'
import { Unusable } from '../context.js'
import type { Document } from '../text/documents.js'
import { Fields, fieldsOf } from '../text/fields.js'
import { bytesOf } from '../text/hex.js'
import { listOf } from '../text/values.js'

const POSITIONS = 0
const NORMALS = 1
const FLOAT32 = 0
const TRIANGLES = 0
const QUADS = 2
/** Streams start at multiples of this many bytes. */
const STREAM_ALIGNMENT = 16
/** The bytes in one number of each vertex format. Unity renumbered the formats for 2017 and for 2019. */
const FORMAT_BYTES = {
  unity5: [4, 2, 1, 1, 4],
  unity2017: [4, 2, 1, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4],
  unity2019: [4, 2, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4],
}

interface Channel {
  stream: number
  offset: number
  format: number
  dimension: number
}

/** The vertices of a Mesh, whose channels are interleaved within each of a few streams. */
class VertexData {
  readonly count: number
  readonly channels: Channel[]
  private readonly bytes: DataView
  private readonly formatBytes: number[]

  constructor(document: Document) {
    const mesh = fieldsOf(document)
    const data = mesh.group('m_VertexData')
    const version = mesh.number('serializedVersion', 0)
    this.formatBytes = FORMAT_BYTES[version >= 10 ? 'unity2019' : version === 9 ? 'unity2017' : 'unity5']
    this.count = data.number('m_VertexCount', 0)
    checkLimit('vertices', this.count, document.file, `line ${document.line}`)
    this.bytes = bytesOf(data, '_typelessdata')
    this.channels = listOf(data.get('m_Channels')).map((value) => {
      const channel = new Fields(value, document, 'm_Channels.')
      const [stream, offset, format, size] = ['stream', 'offset', 'format', 'dimension'].map((key) =>
        channel.number(key, 0),
      )
      return { stream, offset, format, dimension: size & 0xf }
    })
  }

  /** `undefined` unless the channel has `width` 32-bit floats for every vertex. */
  read(index: number, width: number): number[] | undefined {
    const channel = this.channels[index]
    if (!channel || channel.format !== FLOAT32 || channel.dimension < width || !(channel.stream < 4)) return undefined
    let start = 0
    for (let stream = 0; stream < channel.stream; stream++) {
      start = Math.ceil((start + this.count * this.strideOf(stream)) / STREAM_ALIGNMENT) * STREAM_ALIGNMENT
    }
    const stride = this.strideOf(channel.stream)
    const first = start + channel.offset
    const end = first + (this.count - 1) * stride + 4 * width
    if (!(first >= 0 && stride > 0 && end <= this.bytes.byteLength && Number.isInteger(this.count))) return undefined
    const values: number[] = []
    for (let vertex = 0; vertex < this.count; vertex++) {
      for (let part = 0; part < width; part++)
        values.push(this.bytes.getFloat32(first + vertex * stride + 4 * part, true))
    }
    return values.every(Number.isFinite) ? values : undefined
  }

  private strideOf(stream: number): number {
    const own = this.channels.filter((channel) => channel.stream === stream)
    return own.reduce((sum, { format, dimension }) => sum + dimension * this.formatBytes[format], 0)
  }
}

function readIndices(document: Document): number[] {
  const mesh = fieldsOf(document)
  const bytes = bytesOf(mesh, 'm_IndexBuffer')
  const width = mesh.flag('m_IndexFormat') ? 4 : 2
  const indices: number[] = []
  let unread = bytes.byteLength
  for (const value of listOf(mesh.get('m_SubMeshes'))) {
    const part = new Fields(value, document, 'm_SubMeshes.')
    const [first, count, base, topology] = ['firstByte', 'indexCount', 'baseVertex', 'topology'].map((key) =>
      part.number(key, 0),
    )
    unread -= count * width
    if (!(first >= 0 && count >= 0 && unread >= 0 && first + count * width <= bytes.byteLength)) {
      throw new Unusable('Its mesh has fewer indices than it says')
    }
    if (topology !== TRIANGLES && topology !== QUADS) continue
    const corners = topology === QUADS ? [0, 1, 2, 0, 2, 3] : [0, 1, 2]
    const step = topology === QUADS ? 4 : 3
    for (let face = 0; face + step <= count; face += step) {
      for (const corner of corners) {
        const at = first + (face + corner) * width
        indices.push(base + (width === 4 ? bytes.getUint32(at, true) : bytes.getUint16(at, true)))
      }
    }
  }
  return indices
}

/** The triangles of a Mesh object, still in Unity's space. */
export function readInlineMesh(document: Document): SceneGeometry {
  if (fieldsOf(document).flag('m_MeshCompression')) {
    throw new Unusable('Its mesh is compressed. In Unity, set its Mesh Compression to Off')
  }
  const data = new VertexData(document)
  const vertices = data.read(POSITIONS, 3)
  if (!vertices) throw new Unusable('Its mesh has no positions in finite 32-bit numbers')
  const normals = data.read(NORMALS, 3)
  // Unity 2018 went from 8 channels to 14, and moved the tangents in front of the texture coordinates.
  const uvs = data.read(data.channels.length > 8 ? 4 : 3, 2)
  return { vertices, indices: readIndices(document), ...(normals && { normals }), ...(uvs && { uvs }) }
}
