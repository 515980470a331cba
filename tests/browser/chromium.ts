import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

const FLAGS = [
  // WebGL without a graphics card.
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  // The tests need no network beyond this computer.
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)))
  return process.env.BITPHYS_CHROMIUM || candidates.find(existsSync)
}

/** Says whether browser tests can run. If they cannot, it says why, or throws where they must not be skipped. */
export function hasChromium(): boolean {
  if (findChromium()) return true
  const reason = 'Chromium is not on the PATH, and BITPHYS_CHROMIUM does not name it'
  if (process.env.BITPHYS_REQUIRE_BROWSER === '1') throw new Error(`${reason}, but BITPHYS_REQUIRE_BROWSER is 1`)
  process.stderr.write(`Skipping the browser tests: ${reason}.\n`)
  return false
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS })
}
