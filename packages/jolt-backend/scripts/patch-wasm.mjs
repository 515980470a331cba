// Changes to Jolt's wasm files. No instruction of theirs is changed.

import {
  append,
  changeSection,
  decode,
  encode,
  encodeSigned,
  listFunctions,
  SECTION,
  withSize,
} from './wasm-format.mjs'

const TABLE_KIND = 1
/** In the section of the one table: after the count, the type and the flags. */
const TABLE_SIZE_AT = 3
const NO_MAXIMUM = 0
const HAS_MAXIMUM = 1
const SHARED = 2

/** Pages of 64 KiB: 128 MiB as shipped, and 4 MiB growing to 2 GiB as derived. */
const SHIPPED_LIMITS = [...encode(2048), ...encode(2048)]
const GROWING_LIMITS = [...encode(64), ...encode(32768)]

const [LOCAL_GET, I32_CONST, I32_LE_U, CALL_INDIRECT, END] = [0x20, 0x41, 0x4d, 0x11, 0x0b]
const [I32_LOAD, I64_LOAD, I32_STORE] = [0x28, 0x29, 0x36]

/** `CollideConvexVsTriangles::Collide` is the only code that stores a word at this offset in an object. */
const COLLIDE_TRIANGLE = { marks: [[I32_STORE, 2, ...encode(8576)]], parameters: 6 }
/** These are each the only code to read their table of functions by motion type, in the SIMD build. */
const SOLVE_CONTACTS = { marks: [[I32_LOAD, 2, ...encode(17696)]], parameters: 3 }
const SEPARATE_CONTACTS = { marks: [[I32_LOAD, 2, ...encode(17792)]], parameters: 3 }
const STORE_IMPULSES = { marks: [[I32_LOAD, 2, ...encode(17744)]], parameters: 3 }
/** The only code that reads the manager's constraints and their sort keys, and that treats a run of at most 32 apart. */
const SORT_CONTACTS = {
  marks: [
    [I32_LOAD, 2, 120],
    [I64_LOAD, 3, 8],
    [I32_CONST, 32, I32_LE_U],
  ],
  parameters: 3,
}

function allowGrowth(section, flags) {
  const shipped = Buffer.from([flags, ...SHIPPED_LIMITS])
  const at = section.indexOf(shipped)
  if (at < 0 || at !== section.lastIndexOf(shipped)) {
    throw new Error('Expected exactly one memory of 128 MiB in the wasm: has jolt-physics changed?')
  }
  const growing = Buffer.from([flags, ...GROWING_LIMITS])
  return Buffer.concat([section.subarray(0, at), growing, section.subarray(at + shipped.length)])
}

function exportTable(section) {
  return append(section, [...withSize(Buffer.from('table')), TABLE_KIND, 0])
}

/** Makes the calls of one function go through a new last entry of the function table, where it can be replaced. */
function routeThroughTable(wasm, { marks, parameters }) {
  const functions = listFunctions(wasm)
  const found = functions.filter(({ body }) => marks.every((mark) => body.includes(Buffer.from(mark))))
  if (found.length !== 1)
    throw new Error(`Expected one function to route, not ${found.length}: has jolt-physics changed?`)
  const [{ type, at, end, body }] = found
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === 'function')
  const moved = imports.length + functions.length

  let entry
  let result = changeSection(wasm, SECTION.table, (section) => {
    entry = decode(section, TABLE_SIZE_AT).value
    return Buffer.from([...section.subarray(0, TABLE_SIZE_AT - 1), NO_MAXIMUM, ...encode(entry + 1)])
  })
  const place = [I32_CONST, ...encodeSigned(entry)]
  const passOn = Array.from({ length: parameters }, (_, index) => [LOCAL_GET, index]).flat()
  const forward = withSize([0, ...passOn, ...place, CALL_INDIRECT, ...encode(type), 0, END])
  result = changeSection(result, SECTION.function, (section) => append(section, encode(type)))
  result = changeSection(result, SECTION.element, (section) => append(section, [0, ...place, END, 1, ...encode(moved)]))
  return changeSection(result, SECTION.code, (section) =>
    append(Buffer.concat([section.subarray(0, at), forward, section.subarray(end)]), withSize(body)),
  )
}

export function patchSimdWasm(wasm) {
  const growing = changeSection(wasm, SECTION.import, (section) => allowGrowth(section, HAS_MAXIMUM | SHARED))
  // src/stand-ins.ts knows this order.
  return [SORT_CONTACTS, SEPARATE_CONTACTS, STORE_IMPULSES, SOLVE_CONTACTS, COLLIDE_TRIANGLE].reduce(
    routeThroughTable,
    growing,
  )
}

export function patchDefaultWasm(wasm) {
  const growing = changeSection(wasm, SECTION.memory, (section) => allowGrowth(section, HAS_MAXIMUM))
  return routeThroughTable(changeSection(growing, SECTION.export, exportTable), COLLIDE_TRIANGLE)
}
