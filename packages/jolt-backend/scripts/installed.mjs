// The installed jolt-physics.

import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

export const installed = dirname(createRequire(import.meta.url).resolve('jolt-physics/package.json'))

/** What jolt-physics calls each of the two builds. */
const SOURCES = { simd: 'jolt-physics.multithread.wasm', default: 'jolt-physics.wasm' }

export function readLoader(build) {
  return readFileSync(join(installed, 'dist', `${SOURCES[build]}.js`), 'utf8')
}

export function readWasms() {
  const read = (build) => readFileSync(join(installed, 'dist', `${SOURCES[build]}.wasm`))
  return { simd: read('simd'), default: read('default') }
}
