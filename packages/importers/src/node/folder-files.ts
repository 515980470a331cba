import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { isAbsolute, join, relative, sep } from 'node:path'
import { ImportError, messageOf } from '../errors.js'
import { outsideProject, projectPath } from '../files/paths.js'
import type { ProjectFiles } from '../files/project-files.js'
import { checkLimit } from '../limits.js'

/** The codes with which the system says that a path leads nowhere. */
const ABSENT = new Set<unknown>(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'])

/** The project in a folder on disk. Symbolic links are followed only as long as they stay within it. */
export function folderFiles(folder: string): ProjectFiles {
  /** Where `path` really is, or `null` if it is absent. Throws if that is outside the folder. */
  async function locate(path: string): Promise<string | null> {
    const normal = projectPath(path)
    // macOS stores "é" as two code points and most editors write one, so files are found by either.
    for (const spelling of new Set([normal, normal.normalize('NFC'), normal.normalize('NFD')])) {
      const real = await realPathOf(join(folder, spelling))
      if (real === null) continue
      if (!contains(await realpath(folder), real)) throw outsideProject(path)
      return real
    }
    return null
  }

  async function read(path: string): Promise<Uint8Array | null> {
    const real = await locate(path)
    if (real === null) return null
    const status = await stat(real)
    if (!status.isFile()) return null
    checkLimit('fileBytes', status.size, path)
    return readFile(real)
  }

  async function list(start: string): Promise<string[]> {
    const first = await locate(start)
    if (first === null || !(await stat(first)).isDirectory()) return []
    const root = await realpath(folder)
    const paths: string[] = []
    // By real path, so that links cannot make a loop. A map's iterator also visits what is added on the way.
    const folders = new Map([[first, projectPath(start)]])
    for (const [realFolder, prefix] of folders) {
      for (const entry of await readdir(realFolder, { withFileTypes: true })) {
        const path = prefix === '' ? entry.name : `${prefix}/${entry.name}`
        const place = join(realFolder, entry.name)
        const real = entry.isSymbolicLink() ? await realPathOf(place) : place
        if (real === null || (real !== place && !contains(root, real))) continue
        const kind = real === place ? entry : await stat(real)
        if (kind.isFile()) paths.push(path)
        else if (kind.isDirectory() && !folders.has(real)) folders.set(real, path)
      }
      checkLimit('projectFiles', paths.length + folders.size, start || '.')
    }
    return paths.sort()
  }

  return {
    read: (path) => read(path).catch((cause) => refuse(path, cause)),
    list: (path) => list(path).catch((cause) => refuse(path, cause)),
  }
}

function refuse(path: string, cause: unknown): never {
  if (cause instanceof ImportError) throw cause
  throw new ImportError('unreadable', path, `cannot be read: ${messageOf(cause)}`, { cause })
}

async function realPathOf(path: string): Promise<string | null> {
  try {
    return await realpath(path)
  } catch (error) {
    if (error instanceof Error && 'code' in error && ABSENT.has(error.code)) return null
    throw error
  }
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}
