// Changes to Jolt's wasm files. No instruction of theirs is changed.

import {
  addCustomSection,
  append,
  changeSection,
  decode,
  encode,
  encodeSigned,
  hashFunctions,
  listFunctions,
  readSection,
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

function tableSize(wasm) {
  return decode(readSection(wasm, SECTION.table), TABLE_SIZE_AT).value
}

/** Also removes the table's maximum, since the backend adds its listeners and joints at run time. */
function resizeTable(wasm, size) {
  return changeSection(wasm, SECTION.table, (section) =>
    Buffer.from([...section.subarray(0, TABLE_SIZE_AT - 1), NO_MAXIMUM, ...encode(size)]),
  )
}

/** Makes the calls of the function at `index` go through an empty entry of the table, where it can be replaced. */
function routeThroughTable(wasm, index, parameters, entry) {
  const functions = listFunctions(wasm)
  const { type, at, end, body } = functions[index]
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === 'function')
  const moved = imports.length + functions.length

  const place = [I32_CONST, ...encodeSigned(entry)]
  const passOn = Array.from({ length: parameters }, (_, local) => [LOCAL_GET, local]).flat()
  const forward = withSize([0, ...passOn, ...place, CALL_INDIRECT, ...encode(type), 0, END])
  let result = changeSection(wasm, SECTION.function, (section) => append(section, encode(type)))
  result = changeSection(result, SECTION.element, (section) => append(section, [0, ...place, END, 1, ...encode(moved)]))
  return changeSection(result, SECTION.code, (section) =>
    append(Buffer.concat([section.subarray(0, at), forward, section.subarray(end)]), withSize(body)),
  )
}

const PATCH_MEMORY_AND_EXPORTS = {
  simd: (wasm) => changeSection(wasm, SECTION.import, (section) => allowGrowth(section, HAS_MAXIMUM | SHARED)),
  default(wasm) {
    const growing = changeSection(wasm, SECTION.memory, (section) => allowGrowth(section, HAS_MAXIMUM))
    return changeSection(growing, SECTION.export, exportTable)
  },
}

/** `chosen` comes from `chooseStandIns`. The result names its stand-ins in a custom section, which src/load.ts reads. */
export function patchWasm(build, wasm, chosen) {
  const standIns = chosen.filter(({ functions }) => build in functions)
  const functions = standIns.flatMap((standIn) => standIn.functions[build])
  const hashes = hashFunctions(wasm)
  const firstEntry = tableSize(wasm)
  const routed = {}
  let result = resizeTable(PATCH_MEMORY_AND_EXPORTS[build](wasm), firstEntry + functions.length)
  for (const [offset, { name, parameters, hash }] of functions.entries()) {
    routed[name] = firstEntry + offset
    const index = hashes.findIndex((found) => found.startsWith(hash))
    result = routeThroughTable(result, index, parameters, routed[name])
  }
  return addCustomSection(result, 'bitphys', JSON.stringify({ standIns: standIns.map(({ name }) => name), routed }))
}
