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
  Instance: new (module: WasmModule, imports: object) => { exports: unknown }
  Memory: new (limits: { initial: number }) => WasmMemory
}
declare function atob(base64: string): string

export const PAGE_BYTES = 65536

export function compileBase64(...parts: string[]): Promise<WasmModule> {
  const text = parts.map((part) => atob(part)).join('')
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  return WebAssembly.compile(bytes)
}

/** For a module that imports nothing but its memory. */
export function instantiate<Exports>(module: WasmModule, memory: WasmMemory): Exports {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports
}

/** For a module that has a memory of its own, and imports nothing. */
export function instantiateAlone<Exports>(module: WasmModule): Exports {
  return new WebAssembly.Instance(module, {}).exports as Exports
}

export function createMemory(): WasmMemory {
  return new WebAssembly.Memory({ initial: 1 })
}
