/** The methods of a Jolt constraint that a step calls. Each is given the constraint's address. */
export interface JointCalls {
  setUp(constraint: number): void
  warmStart(constraint: number): void
  /** These two return 1 if they changed anything. */
  solve(constraint: number): number
  correct(constraint: number): number
}

// The encoding of a wasm module.
const HEADER = [0, 97, 115, 109, 1, 0, 0, 0]
const SECTIONS = { types: 1, imports: 2, functions: 3, exports: 7, code: 10 }
const FUNCTION_TYPE = 0x60
const FUNCTION_KIND = 0
const I32 = 0x7f
const F32 = 0x7d
const LOCAL_GET = 0x20
const CALL = 0x10
const END = 0x0b

/** In the order of Jolt's table of methods, with the signatures that it expects. */
const METHODS: { name: keyof JointCalls; parameters: number[]; results: number[] }[] = [
  { name: 'setUp', parameters: [I32, F32], results: [] },
  { name: 'warmStart', parameters: [I32, F32], results: [] },
  { name: 'solve', parameters: [I32, F32], results: [I32] },
  { name: 'correct', parameters: [I32, F32, F32], results: [I32] },
]

/** Every length here is below 128, and so takes one byte. */
const sized = (bytes: number[]): number[] => [bytes.length, ...bytes]
const text = (name: string): number[] => sized([...name].map((letter) => letter.charCodeAt(0)))
const section = (id: number, items: number[][]): number[] => [id, ...sized([items.length, ...items.flat()])]

/** For each method, an import and then an export that calls it. Floats are dropped: passing one makes garbage. */
function assemble(): Uint8Array<ArrayBuffer> {
  const count = METHODS.length
  const types = [
    ...METHODS.map(({ results }) => [FUNCTION_TYPE, ...sized([I32]), ...sized(results)]),
    ...METHODS.map(({ parameters, results }) => [FUNCTION_TYPE, ...sized(parameters), ...sized(results)]),
  ]
  const imports = METHODS.map(({ name }, index) => [...text('calls'), ...text(name), FUNCTION_KIND, index])
  const functions = METHODS.map((_, index) => [count + index])
  const exports = METHODS.map(({ name }, index) => [...text(name), FUNCTION_KIND, count + index])
  const code = METHODS.map((_, index) => sized([0, LOCAL_GET, 0, CALL, index, END]))
  return new Uint8Array([
    ...HEADER,
    ...section(SECTIONS.types, types),
    ...section(SECTIONS.imports, imports),
    ...section(SECTIONS.functions, functions),
    ...section(SECTIONS.exports, exports),
    ...section(SECTIONS.code, code),
  ])
}

let compiled: WebAssembly.Module | undefined

/** Adds `calls` to Jolt's function table, which takes only wasm functions, and returns their pointers in order. */
export function addJointCalls(table: WebAssembly.Table, calls: JointCalls): number[] {
  compiled ??= new WebAssembly.Module(assemble())
  const { exports } = new WebAssembly.Instance(compiled, { calls: { ...calls } })
  return METHODS.map(({ name }) => table.grow(1, exports[name]))
}
