import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { basename, dirname, join, relative, sep } from 'node:path'
import { ImportError, messageOf } from '../errors.js'
import { normalizePath, outsideProject } from '../files/paths.js'
import type { Request } from './arguments.js'

/** The project that a file is in, and the file's path from there. */
export async function locateInProject({ file, project, source }: Request): Promise<{ folder: string; path: string }> {
  const place = await find(file, 'file')
  const folder = project === undefined ? findProject(place, source.kind) : await find(project, 'folder')
  const path = normalizePath(relative(folder, place).split(sep).join('/'))
  if (path === null) throw outsideProject(file)
  return { folder, path }
}

async function find(path: string, what: string): Promise<string> {
  try {
    return await realpath(path)
  } catch (cause) {
    if (!existsSync(path)) throw new ImportError('not-found', path, `there is no such ${what}`, { cause })
    throw new ImportError('unreadable', path, `cannot be read: ${messageOf(cause)}`, { cause })
  }
}

function findProject(file: string, kind: Request['source']['kind']): string {
  const above: string[] = []
  for (let folder = dirname(file); folder !== above.at(-1); folder = dirname(folder)) above.push(folder)
  const marker = kind === 'Unity' ? 'ProjectSettings' : 'project.godot'
  const marked = above.find((folder) => existsSync(join(folder, marker)))
  // A Unity project is often shared without its settings.
  const assets = kind === 'Unity' ? above.find((folder) => basename(folder) === 'Assets') : undefined
  return marked ?? (assets ? dirname(assets) : above[0])
}
