import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

interface BrowserKind {
  title: string
  /** The environment variable that may hold its path. */
  variable: string
  commands: string[]
}

export function findBrowser({ variable, commands }: BrowserKind): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const candidates = commands.flatMap((name) => folders.map((folder) => join(folder, name)))
  return process.env[variable] || candidates.find(existsSync)
}

/** Says whether a browser's tests can run. If they cannot, it says why, or throws where they must not be skipped. */
export function hasBrowser(kind: BrowserKind): boolean {
  if (findBrowser(kind)) return true
  const reason = `${kind.title} is not on the PATH, and ${kind.variable} does not name it`
  if (process.env.BITPHYS_REQUIRE_BROWSER === '1') throw new Error(`${reason}, but BITPHYS_REQUIRE_BROWSER is 1`)
  process.stderr.write(`Skipping the tests in ${kind.title}: ${reason}.\n`)
  return false
}
