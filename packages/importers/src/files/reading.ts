import { ImportError } from '../errors.js'
import { checkLimit } from '../limits.js'
import { projectPath } from './paths.js'
import type { ProjectFiles } from './project-files.js'

/** Git LFS keeps its pointers under this many bytes. */
const LFS_POINTER_BYTES = 1024
const LFS_POINTER = /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\//
/** Unity breaks long strings only onto indented lines, and JSON never, so no value can look like these. */
const CONFLICT_MARKER = /^(<{7,}|>{7,})( |$)/m

/** A file's bytes. Throws an `ImportError` if it is absent, outside the project, too large or a Git LFS pointer. */
export async function readBytes(files: ProjectFiles, path: string): Promise<Uint8Array> {
  const bytes = await files.read(projectPath(path))
  if (bytes === null) throw new ImportError('not-found', path, 'there is no such file in the project folder')
  checkLimit('fileBytes', bytes.length, path)
  if (bytes.length < LFS_POINTER_BYTES && LFS_POINTER.test(decode(bytes))) {
    throw new ImportError('lfs-pointer', path, 'is a Git LFS pointer, not the file itself. Run "git lfs pull"')
  }
  return bytes
}

/** Text with no byte-order mark and only `\n` at the ends of lines. Throws if it has merge conflict markers. */
export function decodeText(bytes: Uint8Array, path: string): string {
  const text = decode(bytes).replace(/\r\n?/g, '\n')
  const conflict = CONFLICT_MARKER.exec(text)
  if (conflict === null) return text
  const message = `has a merge conflict marker ("${conflict[1]}"). Resolve the conflict, then import it again`
  throw new ImportError('merge-conflict', path, message, { line: lineAt(text, conflict.index) })
}

/** {@link readBytes}, then {@link decodeText}. */
export async function readText(files: ProjectFiles, path: string): Promise<string> {
  return decodeText(await readBytes(files, path), path)
}

/** The line, counted from 1, that holds the character at `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++
  return line
}

/** Windows PowerShell writes UTF-16 with a byte-order mark when it redirects text to a file. */
function decode(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes)
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes)
  return new TextDecoder().decode(bytes)
}
