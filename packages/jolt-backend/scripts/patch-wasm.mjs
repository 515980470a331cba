// Changes to Jolt's wasm files. No instruction of theirs is changed.

import { createHash } from 'node:crypto'
import { ROUTED } from './routed.mjs'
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

const [LOCAL_GET, I32_CONST, CALL_INDIRECT, END] = [0x20, 0x41, 0x11, 0x0b]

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
function routeThroughTable(wasm, { name, parameters, hash }) {
  const functions = listFunctions(wasm)
  const found = functions.find(({ body }) => createHash('sha256').update(body).digest('hex').startsWith(hash))
  if (!found) throw new Error(`The wasm lacks the function for ${name}: has jolt-physics changed?`)
  const { type, at, end, body } = found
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
  return ROUTED.simd.reduce(routeThroughTable, growing)
}

export function patchDefaultWasm(wasm) {
  const growing = changeSection(wasm, SECTION.memory, (section) => allowGrowth(section, HAS_MAXIMUM))
  return ROUTED.default.reduce(routeThroughTable, changeSection(growing, SECTION.export, exportTable))
}
