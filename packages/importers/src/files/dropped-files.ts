import { ImportError, messageOf } from '../errors.js'
import { checkLimit } from '../limits.js'
import { projectPath } from './paths.js'
import type { ProjectFiles } from './project-files.js'

/** A browser's `File` is a `Blob`, and is read only if the importer asks for it. */
export type FileContent = Blob | Uint8Array | ArrayBuffer | string

/** A project made of files in memory or dropped on a page, by their paths from the project folder. */
export function droppedFiles(
  contents: ReadonlyMap<string, FileContent> | Readonly<Record<string, FileContent>>,
): ProjectFiles {
  // macOS stores "é" as two code points and most editors write one, so files are found by either.
  const files = new Map<string, FileContent>()
  for (const [path, content] of contents instanceof Map ? contents : Object.entries(contents)) {
    files.set(projectPath(path).normalize('NFC'), content)
  }
  return {
    async read(path) {
      const content = files.get(projectPath(path).normalize('NFC'))
      if (content === undefined) return null
      if (typeof content === 'string') return new TextEncoder().encode(content)
      if (ArrayBuffer.isView(content)) return content
      if (!('arrayBuffer' in content)) return new Uint8Array(content)
      checkLimit('fileBytes', content.size, path)
      try {
        return new Uint8Array(await content.arrayBuffer())
      } catch (cause) {
        throw new ImportError('unreadable', path, `cannot be read: ${messageOf(cause)}`, { cause })
      }
    },
    async list(folder) {
      const start = projectPath(folder).normalize('NFC')
      const paths = [...files.keys()].filter((path) => start === '' || path.startsWith(`${start}/`))
      checkLimit('projectFiles', paths.length, start || '.')
      return paths.sort()
    },
  }
}
