// Unity writes a list of whole numbers as the hexadecimal digits of its little-endian bytes.

import type { Fields } from './fields.js'

const DIGITS = new TextEncoder().encode('0123456789abcdef')

export function toHex(bytes: Uint8Array): string {
  const codes = new Uint8Array(2 * bytes.length)
  for (let at = 0; at < bytes.length; at++) {
    codes[2 * at] = DIGITS[bytes[at] >> 4]
    codes[2 * at + 1] = DIGITS[bytes[at] & 15]
  }
  return new TextDecoder().decode(codes)
}

/** Letters of either case have bit 6 set, and count from 1 in their low bits. */
const digitOf = (code: number): number => (code & 15) + 9 * (code >> 6)

export function bytesOf(fields: Fields, key: string): DataView {
  const hex = fields.text(key)
  if (/[^0-9a-f]/i.test(hex)) fields.refuse(key, 'hexadecimal digits')
  const bytes = new Uint8Array(hex.length >> 1)
  for (let at = 0; at < bytes.length; at++) {
    bytes[at] = 16 * digitOf(hex.charCodeAt(2 * at)) + digitOf(hex.charCodeAt(2 * at + 1))
  }
  return new DataView(bytes.buffer)
}

/** A list of 32-bit numbers, which an override may have unpacked. */
export function integersOf(fields: Fields, key: string): number[] {
  const value = fields.get(key)
  if (Array.isArray(value)) return Array.from(value, (entry) => Number(entry ?? 0))
  const bytes = bytesOf(fields, key)
  return Array.from({ length: bytes.byteLength >> 2 }, (_, at) => bytes.getInt32(4 * at, true))
}
