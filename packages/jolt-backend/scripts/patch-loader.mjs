// Changes to the minified loaders of jolt-physics. The short names belong to the pinned version.

/** Text in which each change must match exactly once. */
class Loader {
  constructor(text) {
    const code = text.indexOf('async function Jolt')
    this.notice = text.slice(0, code)
    // The minifier breaks lines at arbitrary places between tokens.
    this.code = text
      .slice(code)
      .replaceAll(/(?<=\w)\n(?=\w)/g, ' ')
      .replaceAll('\n', '')
  }

  find(text) {
    const at = this.code.indexOf(text)
    if (at < 0 || this.code.includes(text, at + 1)) {
      throw new Error(`Expected exactly one ${JSON.stringify(text)} in the loader: has jolt-physics changed?`)
    }
    return at
  }

  replace(text, replacement) {
    const at = this.find(text)
    this.code = this.code.slice(0, at) + replacement + this.code.slice(at + text.length)
  }

  /** Replaces everything from the start of `from` to just before `until`. */
  replaceSpan(from, until, replacement) {
    this.code = this.code.slice(0, this.find(from)) + replacement + this.code.slice(this.find(until))
  }

  /** Drops the wrapper classes, which end the file, and shortens the names of the raw functions. */
  finish() {
    const code = `${this.code.slice(0, this.find('function e(){}'))}return Module}export default Jolt;`
      .replaceAll(/[\w$]+=Module\._emscripten_bind_/g, 'Module.')
      .replaceAll(/[\w$]+=Module\._emscripten_enum_/g, 'Module.enum_')
    const leftOver = code.match(/node:|import\.meta|import\(|new Worker/)
    if (leftOver) throw new Error(`The loader still has ${leftOver[0]}, which bundlers would follow`)
    return this.notice + code
  }
}

export function patchSimdLoader(text) {
  const loader = new Loader(text)
  // No Node, no worker, and no file of its own to find.
  loader.replaceSpan('var aa=!!globalThis.window', 'var ta=pa,', SIMD_ENVIRONMENT)
  loader.replaceSpan('Ya??=Module.locateFile', '}class W4', '')
  loader.replace('da||aPa();', '')
  loader.replaceSpan('function WOa(){', 'var Wa=[]', 'function WOa(){Xa("no workers")}')
  // Jolt asks for one thread fewer than there are processors, and src/threads/ starts them.
  loader.replace('postMessage(a,c),0):$4(a)', 'postMessage(a,c),0):(Module.requestThread(a.yFa,d,f),0)')
  for (const text of WORKER_RELIES_ON) loader.find(text)
  loader.replace('ca?ea("node:os").cpus().length:navigator.hardwareConcurrency', 'Module.threads??1')
  // A pending wait for messages from workers would keep a disposed world alive.
  loader.replace('$Oa=!Atomics.waitAsync||', '$Oa=!0||')
  loader.replace('new WebAssembly.Memory({initial:2048,maximum:2048,shared:!0})', 'Module.wasmMemory')
  loader.replace('QOa=c.G;', 'QOa=Module.wasmTable=c.G;Module.refreshViews=Ca;')
  loader.replace('()=>{Xa("OOM")}', 'a=>Module.growHeap(a>>>0)')
  return loader.finish()
}

/** Where the loader shows the short names and the offsets that worker.js uses. */
const WORKER_RELIES_ON = [
  ...['c:uaa,', 'u:waa,', 'a:Ba}', 'Va.zEa', 'Fa=c.BEa', 'La=c.DEa', 'NOa=c.JEa', 'V4=c.KEa'],
  ...['_webidl_malloc=c.C;', '_webidl_free=c.B;'],
  'var b=Pa[a+48>>2];NOa(b,b-Pa[a+52>>2]);V4(b)',
  'Fa(d.yFa,0,0,1,0,0)',
]

const SIMD_ENVIRONMENT =
  'var aa=!!globalThis.window,ba=!!globalThis.WorkerGlobalScope,ca=!1,da=!1,ha="",ia=(a,b)=>{throw b},' +
  'pa=console.log.bind(console),qa=console.error.bind(console);'

export function patchDefaultLoader(text) {
  const loader = new Loader(text)
  loader.replaceSpan('var aaa=!!globalThis.window', 'var la=console.log', 'var da="";')
  loader.replaceSpan('ua??=Module.locateFile', '}());await (async function(){baa()', '')
  loader.replace(
    'HNa=c.o;c=HNa.buffer;',
    'HNa=Module.wasmMemory=c.o;Module.wasmTable=c.table;(Module.refreshViews=()=>{var c=HNa.buffer;',
  )
  loader.replace('za=new BigInt64Array(c);', 'za=new BigInt64Array(c)})();')
  loader.replace('()=>{ta("OOM")}', 'a=>Module.growHeap(a>>>0)')
  return loader.finish()
}

/**
 * Drops the raw functions that are not in `used`, which is all but a few hundred of 5,000. Returns the loader, and the
 * exports of the wasm that it no longer needs.
 */
export function dropUnused(loader, used) {
  const exports = new Set()
  const text = loader.replaceAll(/Module\.([A-Z]\w+_\d+|enum_\w+)=[\w$]+\.([\w$]+);/g, (statement, name, exported) => {
    if (used.has(name)) return statement
    exports.add(exported)
    return ''
  })
  return { text, exports }
}

/** Declares every raw function, so that the type checker catches a wrong name. */
export function declareLoader(loader) {
  const names = [...loader.matchAll(/Module\.((?:[A-Z]\w+_\d+)|enum_\w+)=/g)].map((match) => match[1])
  return `export interface JoltOptions {
  wasmMemory?: WebAssembly.Memory
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void
  printErr(message: string): void
}
/** A method takes the address of its object first. The suffix counts the other arguments. */
type Raw = (...values: number[]) => number
/** It has the functions that src/ named when it was last derived: npm run engine. */
export interface Jolt {
  wasmMemory: WebAssembly.Memory
  wasmTable: WebAssembly.Table
  /** Called when the heap must grow to this size. Returns whether it did. */
  growHeap(bytes: number): boolean
  refreshViews(): void
  /** How many threads a new world's steps are cut up for. It requests all but one. */
  threads?: number
  requestThread(thread: number, routine: number, argument: number): void
  _webidl_malloc(bytes: number): number
  _webidl_free(address: number): void
${names.map((name) => `  ${name}: Raw`).join('\n')}
}
/** The step module for this build. */
export const stepWasm: Uint8Array<ArrayBuffer>
export const jointsWasm: Uint8Array<ArrayBuffer>
export default function createJolt(options: JoltOptions): Promise<Jolt>
`
}
