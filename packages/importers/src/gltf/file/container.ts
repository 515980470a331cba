import { ImportError, messageOf } from '../../errors.js'
import type { ProjectFiles } from '../../files/project-files.js'
import { decodeText, lineAt, readBytes } from '../../files/reading.js'
import { Fields, isObject, text } from './fields.js'

/** A `.gltf` or a `.glb`, parsed. The files that it refers to have not been read. */
export interface GltfFile {
  readonly files: ProjectFiles
  readonly path: string
  readonly root: Fields
  /** The binary chunk of a `.glb`. */
  readonly binary: Uint8Array | undefined
}

// Four letters each, read as a little-endian number: "glTF", "JSON" and "BIN".
const GLB_MAGIC = 0x46546c67
const JSON_CHUNK = 0x4e4f534a
const BINARY_CHUNK = 0x004e4942
const HEADER_BYTES = 12
const CHUNK_HEADER_BYTES = 8

/** Tells the two kinds apart by their content, so a file may have any name. */
export async function openGltf(files: ProjectFiles, path: string): Promise<GltfFile> {
  const bytes = await readBytes(files, path)
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const isBinary = bytes.length >= 4 && view.getUint32(0, true) === GLB_MAGIC
  const { json, binary } = isBinary ? splitChunks(bytes, view, path) : { json: bytes, binary: undefined }
  const parsed = parseJson(decodeText(json, path), path)
  if (!isObject(parsed) || !isObject(parsed.asset)) {
    throw new ImportError('malformed', path, 'is JSON, but not glTF: it has no "asset"')
  }
  const root = new Fields(parsed, '')
  const version = new Fields(parsed.asset, 'asset').required('version', text)
  if (!version.startsWith('2.')) throw otherVersion(path, version)
  return { files, path, root, binary }
}

function otherVersion(path: string, version: string | number): ImportError {
  return new ImportError(
    'unsupported',
    path,
    `is glTF ${version}, and only glTF 2 is read. Export it again as glTF 2.0`,
  )
}

function splitChunks(bytes: Uint8Array, view: DataView, path: string): { json: Uint8Array; binary?: Uint8Array } {
  const need = (end: number): void => {
    if (end <= bytes.length) return
    throw new ImportError('cut-off', path, `is cut off: it ends after ${bytes.length} bytes, but needs ${end}`)
  }
  need(HEADER_BYTES)
  if (view.getUint32(4, true) !== 2) throw otherVersion(path, view.getUint32(4, true))
  const length = view.getUint32(8, true)
  need(length)
  const chunks = new Map<number, Uint8Array>()
  for (let at = HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length; ) {
    const start = at + CHUNK_HEADER_BYTES
    const type = view.getUint32(at + 4, true)
    at = start + view.getUint32(at, true)
    need(at)
    if (type === JSON_CHUNK || type === BINARY_CHUNK) chunks.set(type, bytes.subarray(start, at))
  }
  const json = chunks.get(JSON_CHUNK)
  if (!json) throw new ImportError('malformed', path, 'is a binary glTF with no JSON chunk')
  // The chunk should be padded with spaces, but some writers use zeros.
  const end = json.findLastIndex((byte) => byte !== 0) + 1
  return { json: json.subarray(0, end), binary: chunks.get(BINARY_CHUNK) }
}

function parseJson(source: string, path: string): unknown {
  try {
    return JSON.parse(source)
  } catch (cause) {
    if (source.trim() === '') throw new ImportError('cut-off', path, 'is empty')
    if (!source.trimStart().startsWith('{')) {
      throw new ImportError('malformed', path, 'is not glTF: it starts neither with "{" nor with "glTF"', { cause })
    }
    const offset = findStrayCharacter(source)
    if (offset === source.length) {
      const line = lineAt(source, source.trimEnd().length)
      throw new ImportError('cut-off', path, 'is cut off: its JSON stops before the last "}"', { line, cause })
    }
    const line = lineAt(source, offset)
    throw new ImportError('malformed', path, `is not valid JSON: ${messageOf(cause)}`, { line, cause })
  }
}

/** A quote, a mark, or a run of anything else. Strings are skipped by hand, as a pattern overflows on long ones. */
const TOKEN = /["{}[\],:]|[^\s"{}[\],:]+/g
const LITERAL = /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$/

/** Where broken JSON goes wrong, or its length if it is sound as far as it goes. Not every parser says where. */
function findStrayCharacter(source: string): number {
  const closers: string[] = []
  let wanted: 'value' | 'key' | 'colon' | 'comma' = 'value'
  let mayClose = false
  TOKEN.lastIndex = 0
  for (let match = TOKEN.exec(source); match; match = TOKEN.exec(source)) {
    const [token] = match
    if (mayClose && token === closers.at(-1)) {
      closers.pop()
      wanted = 'comma'
    } else if (token === '"' && (wanted === 'value' || wanted === 'key')) {
      const end = findEndOfString(source, TOKEN.lastIndex)
      if (source[end] !== '"') return end
      TOKEN.lastIndex = end + 1
      wanted = wanted === 'key' ? 'colon' : 'comma'
    } else if (wanted === 'value' && (token === '{' || token === '[')) {
      closers.push(token === '{' ? '}' : ']')
      wanted = token === '{' ? 'key' : 'value'
    } else if (wanted === 'value' && (LITERAL.test(token) || TOKEN.lastIndex === source.length)) wanted = 'comma'
    else if (wanted === 'colon' && token === ':') wanted = 'value'
    else if (wanted === 'comma' && token === ',' && closers.length > 0)
      wanted = closers.at(-1) === '}' ? 'key' : 'value'
    else return match.index
    mayClose = wanted === 'comma' || token === '{' || token === '['
  }
  return source.length
}

const ESCAPE = /^\\(["\\/bfnrt]|u[0-9a-fA-F]{4}|(u[0-9a-fA-F]{0,3})?$)/
const ESCAPE_LENGTH = 6

/** The offset of the closing quote, or of the first character that no string may hold. */
function findEndOfString(source: string, start: number): number {
  for (let at = start; at < source.length; at++) {
    if (source[at] === '"' || source[at] < ' ') return at
    if (source[at] !== '\\') continue
    if (!ESCAPE.test(source.slice(at, at + ESCAPE_LENGTH))) return at
    at++
  }
  return source.length
}
