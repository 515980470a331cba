import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import type { WasmName } from './engine.js'

const FILES: Record<WasmName, string> = {
  ammo: 'ammojs-typed/ammo.wasm.wasm',
  havok: '@babylonjs/havok/lib/esm/HavokPhysics.wasm',
  physx: 'physx-js-webidl/physx-js-webidl.wasm',
}

/** Another engine's wasm, in Node. */
export async function readWasm(name: WasmName): Promise<ArrayBuffer> {
  return new Uint8Array(await readFile(createRequire(import.meta.url).resolve(FILES[name]))).buffer
}
