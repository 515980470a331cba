import { ImportError } from '../errors.js'

/** A URL's scheme, a drive letter, or a slash that starts at the top of a disk or at a host. */
const ABSOLUTE = /^([a-z][a-z0-9+.-]*:|[/\\])/i

/** `path` with `/` between its parts and no `.` or `..`, or `null` if it does not stay within the project folder. */
export function normalizePath(path: string): string | null {
  if (ABSOLUTE.test(path) || path.includes('\0')) return null
  const parts: string[] = []
  for (const part of path.split(/[/\\]/)) {
    if (part === '' || part === '.') continue
    if (part !== '..') parts.push(part)
    else if (parts.pop() === undefined) return null
  }
  const normal = parts.join('/')
  return ABSOLUTE.test(normal) ? null : normal
}

/** Like {@link normalizePath}, but throws for a path that leaves the project. */
export function projectPath(path: string): string {
  const normal = normalizePath(path)
  if (normal === null) throw outsideProject(path)
  return normal
}

export function outsideProject(path: string): ImportError {
  return new ImportError('outside-project', path, 'lies outside the project folder, so it is not read')
}

/** Where a reference in `file` leads, or `null` if that is out of the project folder or on the network. */
export function resolveReference(file: string, reference: string): string | null {
  return ABSOLUTE.test(reference) ? null : normalizePath(`./${folderOf(file)}/${reference}`)
}

/** `''` for a file at the top of the project. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}

/** In lower case and with its dot, such as `'.glb'`. `''` if there is none. */
export function extensionOf(path: string): string {
  return /\.[^./\\]*$/.exec(path)?.[0].toLowerCase() ?? ''
}
