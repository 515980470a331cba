// One of Jolt's threads, in a browser or in Node. It becomes engine/jolt-worker.js, and is given the `Assignment` of
// src/threads/workers.ts. It needs little of Jolt's loader, so it does without. patch-loader.mjs checks the short names.

const PAGE_BYTES = 65536
/** Growing is slow, so each time takes this much more than was asked for. */
const SPARE_PAGES = 16

/** Offsets in Emscripten's structure of a thread. */
const THREAD_STACK_TOP = 48
const THREAD_STACK_BYTES = 52

/** Fills each import of a module with a function that throws. Real ones replace those that a worker needs. */
function placeholderImports(module) {
  const imports = {}
  for (const { name } of WebAssembly.Module.imports(module)) {
    imports[name] = () => {
      throw new Error(`Jolt aborted, or called its import ${name}, which a worker lacks`)
    }
  }
  return imports
}

function instantiateJolt(module, memory) {
  const imports = placeholderImports(module)
  const now = () => performance.now()
  function growHeap(bytes) {
    memory.grow(Math.max(Math.ceil(((bytes >>> 0) - memory.buffer.byteLength) / PAGE_BYTES), 0) + SPARE_PAGES)
    return true
  }
  const { exports } = new WebAssembly.Instance(module, { a: { ...imports, a: memory, c: now, u: growHeap } })
  const { G: table, JEa: limitStack, KEa: setStack, BEa: initThread, zEa: initLocals, DEa: reportCrash } = exports
  const allocator = { joltMalloc: exports.C, joltFree: exports.B }
  return { table, allocator, limitStack, setStack, initThread, initLocals, reportCrash }
}

function extend({ table, allocator }, memory, { module, imports, originals = {}, entries }) {
  const functions = Object.entries(originals).map(([name, index]) => [name, table.get(index)])
  const all = { ...placeholderImports(module), ...imports, ...allocator, ...Object.fromEntries(functions) }
  const { exports } = new WebAssembly.Instance(module, { env: { memory, table }, imports: all, joints: all })
  for (const [index, name] of entries) {
    if (index >= table.length) table.grow(index + 1 - table.length)
    table.set(index, exports[name])
  }
}

function run({ module, memory, extensions, thread, routine, argument, crashReason }) {
  const jolt = instantiateJolt(module, memory)
  for (const extension of extensions) extend(jolt, memory, extension)
  const words = new Uint32Array(memory.buffer)
  const top = words[(thread + THREAD_STACK_TOP) >> 2]
  jolt.limitStack(top, top - words[(thread + THREAD_STACK_BYTES) >> 2])
  jolt.setStack(top)
  // Neither the page's thread nor the runtime's main one, and free to sleep.
  jolt.initThread(thread, 0, 0, 1, 0, 0)
  jolt.initLocals()
  port.postMessage('ready')
  try {
    jolt.table.get(routine)(argument)
  } catch (error) {
    // The calling thread may be waiting for this one's job, and hears no message until it is woken.
    crashReason.set(new TextEncoder().encode(String(error)).subarray(0, crashReason.length))
    jolt.reportCrash()
  }
}

const port = globalThis.process?.getBuiltinModule?.('node:worker_threads')?.parentPort ?? globalThis
port.addEventListener('message', ({ data }) => run(data), { once: true })
