import { ImportError } from '../../errors.js'
import { resolveReference } from '../../files/paths.js'
import { readBytes } from '../../files/reading.js'
import type { GltfFile } from './container.js'
import { count, type Fields, text } from './fields.js'

const MESHOPT_EXTENSIONS = ['EXT_meshopt_compression', 'KHR_meshopt_compression']

export function compressed(file: GltfFile, place: string, method: string): ImportError {
  const message = `${place} is compressed with ${method}, which is not decoded. Export it without compression`
  return new ImportError('unsupported', file.path, message)
}

/** The binary data of a glTF. Each buffer is read when it is first needed, and images never. */
export class Buffers {
  private readonly buffers: Fields[]
  private readonly views: Fields[]
  private readonly contents = new Map<Fields, Promise<Uint8Array>>()
  /** By path, since any number of buffers may name one file. */
  private readonly linked = new Map<string, Promise<Uint8Array>>()

  constructor(private readonly file: GltfFile) {
    this.buffers = file.root.objects('buffers')
    this.views = file.root.objects('bufferViews')
  }

  /** The buffer view that `user` names. */
  async viewOf(user: Fields): Promise<{ bytes: Uint8Array; stride: number | undefined }> {
    const view = user.pick('bufferView', this.views, 'buffer views')
    const buffer = view.pick('buffer', this.buffers, 'buffers')
    // A compressed view may point to a plain copy in a file of its own.
    if (!buffer.has('uri') && MESHOPT_EXTENSIONS.some((name) => view.extension(name))) {
      throw compressed(this.file, view.place, 'meshopt')
    }
    const content = this.contents.get(buffer) ?? this.read(buffer)
    this.contents.set(buffer, content)
    const bytes = await content
    const start = view.optional('byteOffset', count) ?? 0
    const end = start + view.required('byteLength', count)
    if (end > bytes.length) throw this.malformed(`${view.place} ends at byte ${end} of only ${bytes.length}`)
    return { bytes: bytes.subarray(start, end), stride: view.optional('byteStride', count) }
  }

  private async read(buffer: Fields): Promise<Uint8Array> {
    const uri = buffer.optional('uri', text)
    const isLinked = uri !== undefined && !uri.startsWith('data:')
    const bytes = isLinked ? await this.readLinked(buffer, uri) : this.readEmbedded(buffer, uri)
    const length = buffer.required('byteLength', count)
    if (bytes.length >= length) return bytes
    const name = isLinked ? `${buffer.place} ("${uri}")` : buffer.place
    throw new ImportError('cut-off', this.file.path, `${name} is cut off: it has ${bytes.length} of ${length} bytes`)
  }

  private readEmbedded(buffer: Fields, uri: string | undefined): Uint8Array {
    if (uri === undefined) {
      if (this.file.binary && buffer === this.buffers[0]) return this.file.binary
      throw this.malformed(`${buffer.place} has no "uri", and is not the binary chunk of a .glb`)
    }
    const comma = uri.indexOf(',')
    const letters = uri.slice(0, comma).endsWith(';base64') ? decodeBase64(uri.slice(comma + 1)) : undefined
    if (letters === undefined) throw this.malformed(`${buffer.place}.uri is not valid base64`)
    const bytes = new Uint8Array(letters.length)
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i)
    return bytes
  }

  private async readLinked(buffer: Fields, uri: string): Promise<Uint8Array> {
    try {
      return await this.readReference(buffer, decodeUri(uri))
    } catch (error) {
      // A URI should be percent-encoded, but some exporters write the file's name as it is.
      if (error instanceof ImportError && error.reason === 'not-found') return this.readReference(buffer, uri)
      throw error
    }
  }

  private readReference(buffer: Fields, reference: string): Promise<Uint8Array> {
    const path = resolveReference(this.file.path, reference)
    if (path === null) {
      const message = `${buffer.place}.uri ("${reference}") leads outside the project folder, so it is not read`
      throw new ImportError('outside-project', this.file.path, message)
    }
    const content = this.linked.get(path) ?? readBytes(this.file.files, path)
    this.linked.set(path, content)
    return content
  }

  private malformed(message: string): ImportError {
    return new ImportError('malformed', this.file.path, message)
  }
}

function decodeUri(uri: string): string {
  try {
    return decodeURIComponent(uri)
  } catch {
    return uri
  }
}

function decodeBase64(encoded: string): string | undefined {
  try {
    return atob(encoded)
  } catch {
    return undefined
  }
}
