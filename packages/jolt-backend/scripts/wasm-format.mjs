// As much of the binary format of wasm as the build step needs.

import { createHash } from 'node:crypto'

const HEADER_BYTES = 8

export const SECTION = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  memory: 5,
  export: 7,
  element: 9,
  code: 10,
}

/** Unsigned LEB128. */
export function encode(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...encode(value >>> 7)]
}

/** Signed LEB128, of a value that is not negative. */
export function encodeSigned(value) {
  return value < 64 ? [value] : [(value & 127) | 128, ...encodeSigned(value >>> 7)]
}

export function decode(bytes, at) {
  let value = 0
  let end = at
  do value |= (bytes[end] & 127) << (7 * (end - at))
  while (bytes[end++] & 128)
  return { value, end }
}

function findSection(wasm, id) {
  for (let at = HEADER_BYTES; at < wasm.length; ) {
    const { value: size, end: start } = decode(wasm, at + 1)
    if (wasm[at] === id) return { at, start, end: start + size }
    at = start + size
  }
  throw new Error(`The wasm has no section ${id}: has jolt-physics changed?`)
}

export function readSection(wasm, id) {
  const { start, end } = findSection(wasm, id)
  return wasm.subarray(start, end)
}

export function changeSection(wasm, id, change) {
  const { at, start, end } = findSection(wasm, id)
  const section = change(wasm.subarray(start, end))
  return Buffer.concat([wasm.subarray(0, at), Buffer.from([id]), withSize(section), wasm.subarray(end)])
}

export function withSize(bytes) {
  return Buffer.concat([Buffer.from(encode(bytes.length)), Buffer.from(bytes)])
}

/** Adds an entry to a section that is a list. */
export function append(section, entry) {
  const { value: count, end } = decode(section, 0)
  return Buffer.concat([Buffer.from(encode(count + 1)), section.subarray(end), Buffer.from(entry)])
}

/** Each export costs time whenever the module is instantiated. */
export function dropExports(wasm, names) {
  return changeSection(wasm, SECTION.export, (section) => {
    const kept = []
    for (let at = decode(section, 0).end; at < section.length; ) {
      const { value: length, end: name } = decode(section, at)
      // The name is followed by a byte for the kind, and by an index.
      const { end } = decode(section, name + length + 1)
      if (!names.has(section.toString('utf8', name, name + length))) kept.push(section.subarray(at, end))
      at = end
    }
    return Buffer.concat([Buffer.from(encode(kept.length)), ...kept])
  })
}

/** The type, and the place within the code section, of each function that the module defines. */
export function listFunctions(wasm) {
  const types = readSection(wasm, SECTION.function)
  const code = readSection(wasm, SECTION.code)
  const functions = []
  for (let inTypes = decode(types, 0).end, at = decode(code, 0).end; at < code.length; ) {
    const type = decode(types, inTypes)
    const { value: size, end: start } = decode(code, at)
    functions.push({ type: type.value, at, end: start + size, body: code.subarray(start, start + size) })
    inTypes = type.end
    at = start + size
  }
  return functions
}

/** The SHA-256 of the code of each function in `listFunctions`. */
export function hashFunctions(wasm) {
  return listFunctions(wasm).map(({ body }) => createHash('sha256').update(body).digest('hex'))
}

export function addCustomSection(wasm, name, text) {
  const contents = Buffer.concat([withSize(Buffer.from(name)), Buffer.from(text)])
  return Buffer.concat([wasm, Buffer.from([SECTION.custom]), withSize(contents)])
}
