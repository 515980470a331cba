import { compileJointKernel, PhysicsError } from '@bitphys/core/backend'
import type { Jolt } from '../engine/jolt-simd.js'

export type { Jolt }

/** Which compilation of Jolt runs. Both give the same results, and `'simd'` is about twice as fast. */
export type JoltBuild = 'simd' | 'default'

export const PAGE_BYTES = 65536
/** The limits that the derived wasm files declare. */
const INITIAL_PAGES = 64
export const MAX_PAGES = 32768

/** A module with one SIMD instruction. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11]

/** What the build step notes in each wasm file. */
interface Manifest {
  /** The names of the stand-ins of scripts/stand-ins.mjs that fit this file. */
  readonly standIns: readonly string[]
  /** The index in the function table of each function that those list. */
  readonly routed: Record<string, number>
}

/** A fresh Jolt with a heap of its own, and the step module that fits it. */
export interface JoltInstance extends Manifest {
  readonly jolt: Jolt
  readonly stepWasm: WebAssembly.Module
  /** Core's joint solver, and wasm/joints.ts, which calls it. */
  readonly jointKernel: WebAssembly.Module
  readonly jointsWasm: WebAssembly.Module
  /** What `jolt` is an instance of. */
  readonly module: WebAssembly.Module
}

/** Wasm of ours that Jolt calls. Each thread has a function table of its own, and so needs its own instance. */
export interface Extension {
  readonly module: WebAssembly.Module
  readonly imports: Record<string, number | bigint>
  /** The functions of Jolt's that it imports, as indices in the table before it is changed. */
  readonly originals?: Record<string, number>
  /** The export to put at each index of the table. */
  readonly entries: Map<number, string>
}

const compiled = new Map<string, Promise<WebAssembly.Module>>()

/** The SIMD build is also the threaded one, so it needs shared memory, though no cross-origin isolation. */
export function detectBuild(): JoltBuild {
  try {
    new WebAssembly.Memory({ initial: 0, maximum: 1, shared: true })
    return WebAssembly.validate(new Uint8Array(SIMD_PROBE)) ? 'simd' : 'default'
  } catch {
    return 'default'
  }
}

// Bundlers find the files by these very expressions.
function bundledUrl(build: JoltBuild): URL {
  return build === 'simd'
    ? new URL('../engine/jolt-simd.wasm', import.meta.url)
    : new URL('../engine/jolt-default.wasm', import.meta.url)
}

function importLoader(build: JoltBuild) {
  return build === 'simd' ? import('../engine/jolt-simd.js') : import('../engine/jolt-default.js')
}

async function compileFile(location: string): Promise<WebAssembly.Module> {
  // Not an import, which bundlers would try to resolve for the browser.
  const files = globalThis.process?.getBuiltinModule?.('node:fs/promises')
  if (files && !/^(https?|data|blob):/.test(location)) {
    return WebAssembly.compile(await files.readFile(location.startsWith('file:') ? new URL(location) : location))
  }
  const response = await fetch(location)
  if (!response.ok) throw new Error(`the server answered ${response.status}`)
  return response.headers.get('content-type') === 'application/wasm'
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer())
}

export function compileOnce(key: string, compile: () => Promise<WebAssembly.Module>): Promise<WebAssembly.Module> {
  const module = compiled.get(key) ?? compile()
  compiled.set(key, module)
  return module
}

function readManifest(module: WebAssembly.Module): Manifest {
  const [section] = WebAssembly.Module.customSections(module, 'bitphys')
  if (!section) throw new Error("it is not a copy of the file in this package's engine folder")
  return JSON.parse(new TextDecoder().decode(section))
}

/** Shared memory reserves its maximum at once, and phones refuse the largest. */
function createSharedMemory(maximum: number): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared: true })
  } catch (error) {
    if (maximum <= INITIAL_PAGES) throw error
    return createSharedMemory(maximum / 2)
  }
}

export async function loadJolt(build: JoltBuild, wasmUrl: string | URL = bundledUrl(build)): Promise<JoltInstance> {
  const location = String(wasmUrl)
  try {
    const [loader, module, jointKernel] = await Promise.all([
      importLoader(build),
      compileOnce(location, () => compileFile(location)),
      compileJointKernel({ shared: build === 'simd' }),
    ])
    const manifest = readManifest(module)
    const [stepWasm, jointsWasm] = await Promise.all([
      compileOnce(`${build} step module`, () => WebAssembly.compile(loader.stepWasm)),
      compileOnce(`${build} joints module`, () => WebAssembly.compile(loader.jointsWasm)),
    ])
    const jolt = await new Promise<Jolt>((resolve, reject) => {
      const loading = loader.default({
        wasmMemory: build === 'simd' ? createSharedMemory(MAX_PAGES) : undefined,
        instantiateWasm: (imports, done) => WebAssembly.instantiate(module, imports).then(done).catch(reject),
        // An abort is thrown too, with the same words.
        printErr: () => {},
      })
      loading.then(resolve, reject)
    })
    return { ...manifest, jolt, stepWasm, jointKernel, jointsWasm, module }
  } catch (cause) {
    compiled.delete(location)
    const reason = cause instanceof Error ? cause.message : String(cause)
    throw new PhysicsError('backend-failed', `Jolt's ${build} build could not be loaded from ${location}: ${reason}`, {
      cause,
    })
  }
}
