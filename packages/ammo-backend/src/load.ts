import { messageOf, PhysicsError } from '@bitphys/core/backend'
import createAmmo from '../engine/ammo.js'
import { checkLayout } from './check-layout.js'
import { type AmmoModule, Heap } from './heap.js'
import { compileKernel } from './kernel.js'

const compiled = new Map<string, Promise<WebAssembly.Module>>()

async function download(url: string): Promise<ArrayBuffer | Uint8Array<ArrayBuffer>> {
  // Asking Node for its module at run time leaves no import for a bundler to trip over.
  const files = globalThis.process?.getBuiltinModule?.('node:fs/promises')
  if (files && url.startsWith('file:')) return files.readFile(new URL(url))
  if (files && !/^[a-z]{2,}:/i.test(url)) return files.readFile(url)
  const response = await fetch(url)
  if (!response.ok) throw new Error(`the server answered ${response.status}`)
  return response.arrayBuffer()
}

function compile(url: string): Promise<WebAssembly.Module> {
  const module = compiled.get(url) ?? download(url).then((bytes) => WebAssembly.compile(bytes))
  compiled.set(url, module)
  return module
}

function instantiate(module: WebAssembly.Module): Promise<AmmoModule> {
  return new Promise((resolve, reject) => {
    const instantiateWasm = (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) => {
      WebAssembly.instantiate(module, imports).then(receive).catch(reject)
      return {}
    }
    createAmmo({ instantiateWasm }).then((ammo) => resolve(ammo as AmmoModule), reject)
  })
}

/** A new instance of ammo.js. The compiled wasm is kept for the next one, unless loading fails. */
export async function loadAmmo(wasmUrl: string | URL | undefined): Promise<Heap> {
  const url = String(wasmUrl ?? new URL('../engine/ammo.wasm', import.meta.url))
  try {
    const heap = new Heap(await instantiate(await compile(url)), await compileKernel())
    checkLayout(heap)
    return heap
  } catch (cause) {
    compiled.delete(url)
    throw new PhysicsError('backend-failed', `ammo.js could not be loaded from ${url}: ${messageOf(cause)}`, { cause })
  }
}
