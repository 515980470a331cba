// The little of WebAssembly that core uses. Its types are the DOM's, which neither core nor a server that uses it has.

/** A `WebAssembly.Module`. */
export type WasmModule = object

/** A `WebAssembly.Memory`. */
export interface WasmMemory {
  readonly buffer: ArrayBufferLike
  grow(pages: number): number
}

declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<WasmModule>
  validate(bytes: Uint8Array): boolean
  Module: new (bytes: Uint8Array) => WasmModule
  Instance: new (module: WasmModule, imports: object) => { exports: unknown }
  Memory: new (limits: { initial: number; maximum?: number }) => WasmMemory
}

export const PAGE_BYTES = 65536

const FIRST_LETTER = 40
const LETTERS = 80
const SPACE = 32

/**
 * Reads wasm that is written as a letter for each byte, after one of `!"#` that says how many times 80 to add. Unlike
 * base64 that keeps the bytes apart, so it compresses as well as they do.
 */
function readText(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length)
  let length = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code < FIRST_LETTER) bytes[length] = LETTERS * (code - SPACE)
    else bytes[length++] += code - FIRST_LETTER
  }
  return bytes.subarray(0, length)
}

/** Compiles `preferred`. Where that is not valid, it compiles what `loadFallback` brings. */
export async function compileOrLoad(preferred: string, loadFallback: () => Promise<string>): Promise<WasmModule> {
  const bytes = readText(preferred)
  return WebAssembly.compile(WebAssembly.validate(bytes) ? bytes : readText(await loadFallback()))
}

function chooseBuild(preferred: string, fallback: string): Uint8Array {
  const bytes = readText(preferred)
  return WebAssembly.validate(bytes) ? bytes : readText(fallback)
}

/** Compiles `preferred`, or `fallback` where that is not valid. */
export function compileEither(preferred: string, fallback: string): Promise<WasmModule> {
  return WebAssembly.compile(chooseBuild(preferred, fallback))
}

/** For a module that imports nothing but its memory. */
export function instantiate<Exports>(module: WasmModule, memory: WasmMemory): Exports {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports
}

/** Starts `preferred` at once, or `fallback` where that is not valid. Each has its own memory, and imports nothing. */
export function startAlone<Exports>(preferred: string, fallback: string): Exports {
  const module = new WebAssembly.Module(chooseBuild(preferred, fallback))
  return new WebAssembly.Instance(module, {}).exports as Exports
}

export function createMemory(): WasmMemory {
  return new WebAssembly.Memory({ initial: 1 })
}

/** One that cannot grow. */
export function createFixedMemory(bytes: number): WasmMemory {
  const pages = Math.ceil(bytes / PAGE_BYTES)
  return new WebAssembly.Memory({ initial: pages, maximum: pages })
}
