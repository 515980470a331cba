// Reads an object of a binary file into the values that its text form has, so that all else knows only one form.

import { toHex } from '../text/hex.js'
import { type Mapping, textOf, type Value } from '../text/values.js'
import type { Cursor } from './cursor.js'
import type { TypeNode } from './type-tree.js'

/** Bytes, by the name of a whole number's type. */
const INTEGER_BYTES = new Map(
  Object.entries({
    1: ['bool', 'char', 'SInt8', 'UInt8'],
    2: ['short', 'unsigned short', 'SInt16', 'UInt16'],
    4: ['int', 'unsigned int', 'SInt32', 'UInt32', 'Type*'],
    8: ['long long', 'unsigned long long', 'SInt64', 'UInt64', 'FileSize'],
  }).flatMap(([bytes, types]) => types.map((type): [string, number] => [type, Number(bytes)])),
)
const SIGNED = /^(SInt|short|int|long)/
/** The most values that one byte of an object may stand for. Only empty groups take no bytes. */
const VALUES_PER_BYTE = 16

/** The fewest digits, from 7 on, that give the same 32-bit float. */
function floatText(value: number): string {
  let digits = 7
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++
  return String(Number(value.toPrecision(digits)))
}

export class ObjectReader {
  private valuesLeft: number

  /** `guids` are of the files that references lead to, by their number less one. */
  constructor(
    private readonly cursor: Cursor,
    size: number,
    private readonly guids: readonly string[],
  ) {
    this.valuesLeft = VALUES_PER_BYTE * size
  }

  group({ children, version }: TypeNode): Mapping {
    const entries: [string, Value][] = version > 1 ? [['serializedVersion', String(version)]] : []
    for (const child of children) {
      // The objects of a script's [SerializeReference] fields come last, and have classes of their own.
      if (child.type === 'ManagedReferencesRegistry') break
      entries.push([child.type === 'TypelessData' ? '_typelessdata' : child.name, this.value(child)])
    }
    return Object.fromEntries(entries)
  }

  private value(node: TypeNode): Value {
    if (--this.valuesLeft < 0) this.cursor.refuse('an object has more fields than data')
    const value = node.children.length === 0 ? this.scalar(node) : this.composite(node)
    if (node.isAligned) this.cursor.align()
    return value
  }

  private scalar({ type }: TypeNode): Value {
    const { cursor } = this
    const { view, isLittleEndian } = cursor
    if (type === 'float') return floatText(view.getFloat32(cursor.take(4), isLittleEndian))
    if (type === 'double') return String(view.getFloat64(cursor.take(8), isLittleEndian))
    const bytes = INTEGER_BYTES.get(type)
    if (bytes === undefined) return {}
    const bits =
      bytes === 8 ? cursor.int64() : bytes === 4 ? cursor.int32() : bytes === 2 ? cursor.uint16() : cursor.uint8()
    return String(BigInt[SIGNED.test(type) ? 'asIntN' : 'asUintN'](8 * bytes, BigInt(bits)))
  }

  private composite(node: TypeNode): Value {
    const [first] = node.children
    if (node.isArray) return this.list(node)
    if (node.type === 'string') {
      const text = this.cursor.text(this.cursor.count())
      if (first.isAligned) this.cursor.align()
      return text
    }
    if (first.isArray && node.children.length === 1) return this.value(first)
    const fields = this.group(node)
    if (!node.type.startsWith('PPtr<')) return fields
    const guid = this.guids[Number(fields.m_FileID) - 1]
    return { fileID: textOf(fields.m_PathID), ...(guid && { guid }) }
  }

  private list({ children: [, entry] }: TypeNode): Value {
    const { cursor } = this
    if (!entry) return cursor.refuse('a list has no type')
    const count = cursor.count()
    const bytes = INTEGER_BYTES.get(entry.type)
    if (bytes !== undefined) return toHex(cursor.slice(count * bytes))
    return Array.from({ length: count }, () => this.value(entry))
  }
}
