import { PhysicsError } from '@bitphys/core'

/** Why a file could not be imported. */
export type ImportFailure =
  | 'not-found'
  /** The file is there, but could not be opened. */
  | 'unreadable'
  /** A path leads out of the project folder, or to the network. */
  | 'outside-project'
  /** Git LFS left a pointer where the file should be. */
  | 'lfs-pointer'
  | 'merge-conflict'
  | 'cut-off'
  /** The file breaks the rules of its format. */
  | 'malformed'
  /** A kind or version of file that is not read, such as glTF 1. */
  | 'unsupported'
  /** A prefab or a node contains itself. */
  | 'cycle'
  /** One of `IMPORT_LIMITS` was passed. */
  | 'too-large'
  /** There were warnings, and `strict` is set. */
  | 'strict'

/** Something in a file that was left out or changed. The rest is imported. */
export interface ImportWarning {
  /** The object's path in the hierarchy, such as `'Level/Door'`, or the file's path if it is about no one object. */
  path: string
  message: string
}

export interface ImportErrorDetails {
  /** Counted from 1. */
  line?: number
  cause?: unknown
  warnings?: readonly ImportWarning[]
}

/** An import failed. The message starts with the file, and the line where one is known. */
export class ImportError extends PhysicsError {
  readonly reason: ImportFailure
  /** From the project folder. */
  readonly file: string
  readonly line: number | undefined
  /** What `strict` refused. Otherwise empty. */
  readonly warnings: readonly ImportWarning[]

  constructor(reason: ImportFailure, file: string, message: string, details: ImportErrorDetails = {}) {
    const place = details.line === undefined ? file : `${file}:${details.line}`
    const code = reason === 'too-large' ? 'limit-exceeded' : 'invalid-value'
    super(code, `${place}: ${message}`, 'cause' in details ? { cause: details.cause } : {})
    this.reason = reason
    this.file = file
    this.line = details.line
    this.warnings = details.warnings ?? []
  }
}

/** The message of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown)
}
