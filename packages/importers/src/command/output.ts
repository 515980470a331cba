import { randomUUID } from 'node:crypto'
import { mkdir, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { SceneFile } from '@bitphys/core'

/** Characters that are written at once. A whole scene may be more than a string can hold. */
const CHUNK_LENGTH = 1 << 20

/** JSON with a line for each node and each shape, so that a diff shows which have changed. */
export function* formatScene(scene: SceneFile): Generator<string> {
  let text = '{'
  for (const [index, [key, value]] of Object.entries(scene).entries()) {
    text += `${index > 0 ? ',' : ''}\n  ${JSON.stringify(key)}: `
    if (!Array.isArray(value) || value.length === 0) {
      text += JSON.stringify(value)
      continue
    }
    for (const [place, item] of value.entries()) {
      text += `${place > 0 ? ',' : '['}\n    ${JSON.stringify(item)}`
      if (text.length < CHUNK_LENGTH) continue
      yield text
      text = ''
    }
    text += '\n  ]'
  }
  yield `${text}\n}\n`
}

/** Writes beside the file and then renames, so that the file is either as it was or whole. */
export async function replaceFile(path: string, chunks: Iterable<string>): Promise<void> {
  const old = await stat(path).catch(() => undefined)
  // A device or a pipe must not be replaced by a file.
  if (old && !old.isFile()) return writeFile(path, chunks)
  const target = old ? await realpath(path) : path
  await mkdir(dirname(target), { recursive: true })
  const draft = join(dirname(target), `.bitphys-import-${randomUUID()}`)
  try {
    const file = await open(draft, 'wx', old?.mode)
    try {
      await writeFile(file, chunks)
      await file.sync()
    } finally {
      await file.close()
    }
    await rename(draft, target)
  } finally {
    await rm(draft, { force: true })
  }
}
