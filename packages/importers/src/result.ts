import type { SceneFile } from '@bitphys/core'
import { ImportError, type ImportWarning } from './errors.js'

/** What every importer takes. */
export interface ImportOptions {
  /** Makes any warning an error. Default false. */
  strict?: boolean
}

/** An imported scene, and what could not be imported as it was. */
export interface ImportResult {
  /** For `loadScene`, or for `JSON.stringify`. */
  scene: SceneFile
  warnings: ImportWarning[]
}

/** How many warnings the message of a strict failure spells out. The error holds all of them. */
const WARNINGS_IN_MESSAGE = 10

/** Gathers the warnings of one import, each once. */
export class Warnings {
  readonly list: ImportWarning[] = []
  private readonly seen = new Set<string>()

  /** `message` says what was left out or changed, and what to do about it. */
  add(path: string, message: string): void {
    const key = `${path}\n${message}`
    if (this.seen.has(key)) return
    this.seen.add(key)
    this.list.push({ path, message })
  }
}

/** The end of every import: its result, or the error that `strict` asks for. */
export function finishImport(file: string, scene: SceneFile, { list }: Warnings, options: ImportOptions): ImportResult {
  if (!options.strict || list.length === 0) return { scene, warnings: list }
  const lines = list.slice(0, WARNINGS_IN_MESSAGE).map(({ path, message }) => `\n  ${path}: ${message}`)
  if (list.length > lines.length) lines.push(`\n  and ${list.length - lines.length} more`)
  const message = `a strict import allows no warnings, and this one has ${list.length}:${lines.join('')}`
  throw new ImportError('strict', file, message, { warnings: list })
}
