// Writes Unity's binary form, for objects given as trees of typed values.

export type Typed = [
  type: string,
  value: number | bigint | string | Record<string, Typed> | Typed[] | Int16Array | Uint8Array,
]

export const int = (value: number): Typed => ['int', value]
export const float = (value: number): Typed => ['float', value]
export const vector = (x: number, y: number, z: number): Typed => [
  'Vector3f',
  { x: float(x), y: float(y), z: float(z) },
]
export const pointer = (id: number, file = 0): Typed => [
  'PPtr<Object>',
  { m_FileID: int(file), m_PathID: ['SInt64', BigInt(id)] },
]

interface Node {
  type: string
  name: string
  isArray?: boolean
  isAligned?: boolean
  children: Node[]
}

/** Some of the names that are built into Unity, by their offsets. */
const COMMON: Record<string, number> = { Array: 49, float: 161, int: 222, m_Name: 427, vector: 981, Vector3f: 997 }

function describe(name: string, [type, value]: Typed): Node {
  if (typeof value === 'number' || typeof value === 'bigint')
    return { type, name, isAligned: type === 'bool', children: [] }
  if (typeof value !== 'string' && !('length' in value)) {
    return { type, name, children: Object.entries(value).map(([key, field]) => describe(key, field)) }
  }
  const plain = typeof value === 'string' ? 'char' : value instanceof Int16Array ? 'SInt16' : 'UInt8'
  const entry = describe('data', Array.isArray(value) ? (value[0] ?? int(0)) : [plain, 0])
  const array = {
    type: 'Array',
    name: 'Array',
    isArray: true,
    isAligned: true,
    children: [describe('size', int(0)), entry],
  }
  return { type, name, children: [array] }
}

class Writer {
  readonly bytes: number[] = []

  add(data: Uint8Array) {
    for (const byte of data) this.bytes.push(byte)
  }

  number(size: number, value: number | bigint) {
    this.add(new Uint8Array(BigInt64Array.of(BigInt(value)).buffer, 0, size))
  }

  zeros(count: number) {
    this.add(new Uint8Array(count))
  }

  name(text: string) {
    this.add(Buffer.from(`${text}\0`))
  }

  align(to = 4) {
    this.zeros(-this.bytes.length & (to - 1))
  }

  value([type, value]: Typed) {
    if (typeof value === 'bigint') this.number(8, value)
    else if (type === 'float') this.add(new Uint8Array(Float32Array.of(Number(value)).buffer))
    else if (typeof value === 'number') this.number(4, value)
    else if (typeof value !== 'string' && !('length' in value))
      for (const field of Object.values(value)) this.value(field)
    else {
      const list = typeof value === 'string' ? new TextEncoder().encode(value) : value
      this.number(4, Number(list.length))
      if (Array.isArray(list)) for (const entry of list) this.value(entry)
      else this.add(new Uint8Array((list as Uint8Array).buffer))
      this.align()
    }
  }

  nestedTree({ type, name, isArray, isAligned, children }: Node) {
    this.name(type)
    this.name(name)
    for (const word of [0, 0, isArray ? 1 : 0, 1, isAligned ? 0x4000 : 0, children.length]) this.number(4, word)
    for (const child of children) this.nestedTree(child)
  }

  flatTree(root: Node, format: number) {
    const flatten = (node: Node, depth: number): [Node, number][] => [
      [node, depth],
      ...node.children.flatMap((child) => flatten(child, depth + 1)),
    ]
    const nodes = flatten(root, 0)
    const own = [...new Set(nodes.flatMap(([{ type, name }]) => [type, name]))].filter((name) => !COMMON[name])
    const names = `${own.join('\0')}\0`
    const offsetOf = (name: string) => (COMMON[name] ? 2 ** 31 + COMMON[name] : `\0${names}`.indexOf(`\0${name}\0`))
    for (const count of [nodes.length, names.length]) this.number(4, count)
    for (const [{ type, name, isArray, isAligned }, depth] of nodes) {
      this.add(Uint8Array.of(1, 0, depth, isArray ? 1 : 0))
      for (const word of [offsetOf(type), offsetOf(name), 0, 0, isAligned ? 0x4000 : 0]) this.number(4, word)
      if (format >= 19) this.zeros(8)
    }
    this.add(Buffer.from(names))
  }
}

/** `objects` by their ids. `guids` are of the files that pointers name, from 1 on. */
export function binaryFile(format: number, objects: Record<number, Typed>, guids: string[] = []): Buffer {
  const [file, data] = [new Writer(), new Writer()]
  const entries = Object.entries(objects)
  file.zeros(format >= 22 ? 48 : 20)
  file.name('0.0.0')
  file.zeros(4)
  if (format >= 13) file.number(1, 1)
  file.number(4, entries.length)
  for (const [index, [, object]] of entries.entries()) {
    file.number(4, index + 1)
    if (format >= 17) file.add(Uint8Array.of(0, 255, 255))
    if (format >= 13) file.zeros(16)
    if (format >= 12) file.flatTree(describe('Base', object), format)
    else file.nestedTree(describe('Base', object))
    if (format >= 21) file.zeros(4)
  }
  if (format < 14) file.zeros(4)
  file.number(4, entries.length)
  for (const [index, [id, object]] of entries.entries()) {
    const start = data.bytes.length
    data.value(object)
    if (format >= 14) file.align()
    file.number(format >= 14 ? 8 : 4, Number(id))
    file.number(format >= 22 ? 8 : 4, start)
    file.number(4, data.bytes.length - start)
    file.number(4, format >= 17 ? index : index + 1)
    if (format < 17) file.zeros(format === 15 ? 5 : 4)
  }
  if (format >= 11) file.zeros(4)
  file.number(4, guids.length)
  for (const guid of guids) {
    file.name('')
    file.add(Buffer.from(guid.replace(/(.)(.)/g, '$2$1'), 'hex'))
    file.zeros(5)
  }
  file.align(16)
  const bytes = Buffer.concat([Uint8Array.from(file.bytes), Uint8Array.from(data.bytes)])
  bytes.writeUInt32BE(format, 8)
  bytes.writeUInt32BE(bytes.length, format >= 22 ? 28 : 4)
  bytes.writeUInt32BE(file.bytes.length, format >= 22 ? 36 : 12)
  return bytes
}
