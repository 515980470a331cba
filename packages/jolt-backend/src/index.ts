import { type Backend, PhysicsError } from '@bitphys/core/backend'
import { JoltEngine } from './engine.js'
import { detectBuild, type JoltBuild, loadJolt } from './load.js'

export type { JoltBuild }

export interface JoltBackendOptions {
  /** Forces a build. Without it, `'simd'` runs wherever it can, and `'default'` elsewhere. */
  build?: JoltBuild
  /**
   * Where to load the wasm from, in place of this package's `engine/jolt-simd.wasm` or `engine/jolt-default.wasm`. It
   * must be a copy of the one for the build that runs, so set `build` too. In Node it may be a path.
   */
  wasmUrl?: string | URL
}

function refuse(field: string, value: unknown, expected: string): never {
  throw new PhysicsError('invalid-value', `${field} must be ${expected}, not ${String(value)}`, { field, value })
}

function checkOptions(options: JoltBackendOptions): void {
  if (typeof options !== 'object' || options === null) refuse('joltBackend options', options, 'an object')
  const { build, wasmUrl, ...others } = options
  for (const [name, value] of Object.entries(others)) {
    const message = `joltBackend has no option ${name}: it has build and wasmUrl`
    throw new PhysicsError('unknown-setting', message, { field: `joltBackend.${name}`, value })
  }
  if (build !== undefined && build !== 'simd' && build !== 'default') {
    refuse('joltBackend.build', build, "'simd' or 'default'")
  }
  if (wasmUrl !== undefined && typeof wasmUrl !== 'string' && !(wasmUrl instanceof URL)) {
    refuse('joltBackend.wasmUrl', wasmUrl, 'a string or a URL')
  }
}

/** The Jolt Physics backend, for `createPhysics`. Nothing is loaded until a world is made, and it may serve many. */
export function joltBackend(options: JoltBackendOptions = {}): Backend {
  checkOptions(options)
  const { build, wasmUrl } = options
  return {
    name: 'jolt',
    createEngine: async (settings) => new JoltEngine(await loadJolt(build ?? detectBuild(), wasmUrl), settings),
  }
}
