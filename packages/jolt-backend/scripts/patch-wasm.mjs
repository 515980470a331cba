// Changes to the headers of Jolt's wasm files. Their code is left as it is.

const HEADER_BYTES = 8
const IMPORT_SECTION = 2
const MEMORY_SECTION = 5
const EXPORT_SECTION = 7
const TABLE_KIND = 1
const HAS_MAXIMUM = 1
const SHARED = 2

/** Pages of 64 KiB: 128 MiB as shipped, and 4 MiB growing to 2 GiB as derived. */
const SHIPPED_LIMITS = [...encode(2048), ...encode(2048)]
const GROWING_LIMITS = [...encode(64), ...encode(32768)]

/** Unsigned LEB128. */
function encode(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...encode(value >>> 7)]
}

function decode(bytes, at) {
  let value = 0
  let end = at
  do value |= (bytes[end] & 127) << (7 * (end - at))
  while (bytes[end++] & 128)
  return { value, end }
}

function changeSection(wasm, id, change) {
  for (let at = HEADER_BYTES; at < wasm.length; ) {
    const { value: size, end: start } = decode(wasm, at + 1)
    if (wasm[at] === id) {
      const section = change(wasm.subarray(start, start + size))
      const header = Buffer.from([id, ...encode(section.length)])
      return Buffer.concat([wasm.subarray(0, at), header, section, wasm.subarray(start + size)])
    }
    at = start + size
  }
  throw new Error(`The wasm has no section ${id}: has jolt-physics changed?`)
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
  const { value: count, end } = decode(section, 0)
  const name = Buffer.from('table')
  const entry = Buffer.from([name.length, ...name, TABLE_KIND, 0])
  return Buffer.concat([Buffer.from(encode(count + 1)), section.subarray(end), entry])
}

export function patchSimdWasm(wasm) {
  return changeSection(wasm, IMPORT_SECTION, (section) => allowGrowth(section, HAS_MAXIMUM | SHARED))
}

export function patchDefaultWasm(wasm) {
  const growing = changeSection(wasm, MEMORY_SECTION, (section) => allowGrowth(section, HAS_MAXIMUM))
  return changeSection(growing, EXPORT_SECTION, exportTable)
}
