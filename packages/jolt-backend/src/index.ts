import { type Backend, type Engine, type EngineSettings, PhysicsError } from '@bitphys/core/backend'
import { JoltEngine } from './engine.js'
import { detectBuild, type JoltBuild, loadJolt } from './load.js'

export type { JoltBuild }

/** What `joltBackend` takes. */
export interface JoltBackendOptions {
  /** Forces a build. Without it, `'simd'` runs wherever it can, and `'default'` elsewhere. */
  build?: JoltBuild
  /**
   * Where to load the wasm from, in place of this package's `engine/jolt-simd.wasm` or `engine/jolt-default.wasm`. It
   * must be a copy of the one for the build that runs, so set `build` too. In Node it may be a path.
   */
  wasmUrl?: string | URL
  /**
   * How many threads take each step, the calling one included: 1 unless set, and `'auto'` to suit the processor. The
   * results are the same. A page must be cross-origin isolated, or one thread runs and the console says why.
   */
  threads?: number | 'auto'
}

function refuse(field: string, value: unknown, expected: string): never {
  throw new PhysicsError('invalid-value', `${field} must be ${expected}, not ${String(value)}`, { field, value })
}

function checkOptions(options: JoltBackendOptions): void {
  if (typeof options !== 'object' || options === null) refuse('joltBackend options', options, 'an object')
  const { build, wasmUrl, threads, ...others } = options
  for (const [name, value] of Object.entries(others)) {
    const message = `joltBackend has no option ${name}: it has build, wasmUrl and threads`
    throw new PhysicsError('unknown-setting', message, { field: `joltBackend.${name}`, value })
  }
  if (build !== undefined && build !== 'simd' && build !== 'default') {
    refuse('joltBackend.build', build, "'simd' or 'default'")
  }
  if (wasmUrl !== undefined && typeof wasmUrl !== 'string' && !(wasmUrl instanceof URL)) {
    refuse('joltBackend.wasmUrl', wasmUrl, 'a string or a URL')
  }
  if (threads !== undefined && threads !== 'auto' && !(Number.isInteger(threads) && threads >= 1)) {
    refuse('joltBackend.threads', threads, "a whole number from 1 up, or 'auto'")
  }
}

const warnings = new Set<string>()

function warnOnce(warning: string): void {
  if (!warnings.has(warning)) console.warn(warning)
  warnings.add(warning)
}

async function createEngine(options: JoltBackendOptions, settings: EngineSettings): Promise<Engine> {
  const { build = detectBuild(), wasmUrl, threads = 1 } = options
  if (threads !== 1) {
    try {
      const { createThreadedEngine } = await import('./threads/engine.js')
      return await createThreadedEngine(build, wasmUrl, threads, settings)
    } catch (error) {
      // One thread would fail in the same way.
      if (error instanceof PhysicsError) throw error
      warnOnce(`bitphys runs Jolt on one thread: ${error instanceof Error ? error.message : error}`)
    }
  }
  return new JoltEngine(await loadJolt(build, wasmUrl), settings)
}

/** The Jolt Physics backend, for `createPhysics`. Nothing is loaded until a world is made, and it may serve many. */
export function joltBackend(options: JoltBackendOptions = {}): Backend {
  checkOptions(options)
  const chosen = { ...options }
  return { name: 'jolt', options: chosen, createEngine: (settings) => createEngine(chosen, settings) }
}
