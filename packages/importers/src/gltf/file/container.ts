import type { JSONDocument } from '@gltf-transform/core'
import { Logger, PlatformIO } from '../../../engine/gltf-transform.js'
import { ImportError, messageOf } from '../../errors.js'
import type { ProjectFiles } from '../../files/project-files.js'
import { decodeText, lineAt, readBytes } from '../../files/reading.js'
import { Fields, isObject, text } from './fields.js'

/** A `.gltf` or a `.glb`, parsed. The files that it refers to have not been read. */
export interface GltfFile {
  readonly files: ProjectFiles
  readonly path: string
  readonly root: Fields
  /** The buffers that are in the file itself, by their URIs. Those of other files are empty. */
  readonly resources: JSONDocument['resources']
}

/** "glTF", read as a little-endian number. */
const GLB_MAGIC = 0x46546c67
const GLB_HEADER_BYTES = 12
const GLB_JSON_START = 20
const SPACE = 0x20
/** No URI that a file refers to is empty. */
const OWN_URI = ''

/** glTF Transform, with one file to read and no way to the disk or the network. */
export class SingleFileIO extends PlatformIO {
  constructor(private readonly bytes = new Uint8Array()) {
    super()
    this.setLogger(new Logger(Logger.Verbosity.SILENT))
  }

  protected readURI(uri: string, type: 'view'): Promise<Uint8Array<ArrayBuffer>>
  protected readURI(uri: string, type: 'text'): Promise<string>
  protected async readURI(uri: string): Promise<Uint8Array | string> {
    return uri === OWN_URI ? this.bytes : new Uint8Array()
  }

  protected resolve(_: string, uri: string): string {
    return uri
  }

  protected dirname(): string {
    return ''
  }
}

/** Tells the two kinds apart by their content, so a file may have any name. */
export async function openGltf(files: ProjectFiles, path: string): Promise<GltfFile> {
  const { json, resources } = await parse(await readBytes(files, path), path)
  if (!isObject(json) || !isObject(json.asset)) {
    throw new ImportError('malformed', path, 'is JSON, but not glTF: it has no "asset"')
  }
  const version = new Fields(json.asset, 'asset').required('version', text)
  if (!version.startsWith('2.')) throw otherVersion(path, version)
  return { files, path, root: new Fields(json, ''), resources }
}

async function parse(bytes: Uint8Array, path: string): Promise<JSONDocument> {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const isBinary = bytes.length >= 4 && header.getUint32(0, true) === GLB_MAGIC
  if (isBinary) checkHeader(header, path)
  const source = isBinary ? undefined : decodeText(bytes, path)
  if (source?.trim() === '') throw new ImportError('cut-off', path, 'is empty')
  if (source?.trimStart().startsWith('{') === false) {
    throw new ImportError('malformed', path, 'is not glTF: it starts neither with "{" nor with "glTF"')
  }
  try {
    const own = source === undefined ? copyGlb(bytes) : new TextEncoder().encode(source)
    return await new SingleFileIO(own).readAsJSON(OWN_URI)
  } catch (cause) {
    if (source !== undefined && cause instanceof SyntaxError) throw brokenJson(source, path, cause)
    throw new ImportError('malformed', path, `is not valid glTF: ${messageOf(cause)}`, { cause })
  }
}

/** The library reads past the end of a view into what shares its memory, and refuses JSON that is padded with zeros. */
function copyGlb(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const copy = new Uint8Array(bytes)
  const jsonEnd = GLB_JSON_START + new DataView(copy.buffer).getUint32(GLB_HEADER_BYTES, true)
  for (let at = jsonEnd - 1; at >= GLB_JSON_START && copy[at] === 0; at--) copy[at] = SPACE
  return copy
}

function otherVersion(path: string, version: string | number): ImportError {
  return new ImportError(
    'unsupported',
    path,
    `is glTF ${version}, and only glTF 2 is read. Export it again as glTF 2.0`,
  )
}

function checkHeader(header: DataView, path: string): void {
  const { byteLength } = header
  const isWhole = byteLength >= GLB_HEADER_BYTES
  if (isWhole && header.getUint32(4, true) !== 2) throw otherVersion(path, header.getUint32(4, true))
  const needed = isWhole ? header.getUint32(8, true) : GLB_HEADER_BYTES
  if (needed <= byteLength) return
  throw new ImportError('cut-off', path, `is cut off: it ends after ${byteLength} bytes, but needs ${needed}`)
}

/** Only the parser's message tells where the text goes wrong, and not every message does. */
function brokenJson(source: string, path: string, cause: SyntaxError): ImportError {
  const offset = Number(/at position (\d+)/.exec(cause.message)?.[1])
  const end = source.trimEnd().length
  if (offset >= end || /end of (JSON|data)|EOF|unterminated string/i.test(cause.message)) {
    const line = lineAt(source, end)
    return new ImportError('cut-off', path, 'is cut off: its JSON stops before the last "}"', { line, cause })
  }
  const line = Number.isNaN(offset) ? undefined : lineAt(source, offset)
  return new ImportError('malformed', path, `is not valid JSON: ${cause.message}`, { line, cause })
}
