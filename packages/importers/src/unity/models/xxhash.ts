const PRIME_1 = 0x9e3779b185ebca87n
const PRIME_2 = 0xc2b2ae3d27d4eb4fn
const PRIME_3 = 0x165667b19e3779f9n
const PRIME_4 = 0x85ebca77c2b2ae63n
const PRIME_5 = 0x27d4eb2f165667c5n
const STRIPE_BYTES = 32

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value)

function rotate(value: bigint, bits: bigint): bigint {
  const word = wrap(value)
  return wrap(word << bits) | (word >> (64n - bits))
}

const round = (state: bigint, lane: bigint): bigint => wrap(rotate(state + lane * PRIME_2, 31n) * PRIME_1)

function hashStripes(view: DataView, end: number): bigint {
  const states = [PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1]
  for (let at = 0; at < end; at += 8) {
    const lane = (at / 8) % states.length
    states[lane] = round(states[lane], view.getBigUint64(at, true))
  }
  let hash = wrap(rotate(states[0], 1n) + rotate(states[1], 7n) + rotate(states[2], 12n) + rotate(states[3], 18n))
  for (const state of states) hash = wrap((hash ^ round(0n, state)) * PRIME_1 + PRIME_4)
  return hash
}

/** XXH64 of the text's UTF-8 with seed 0, as the signed number that Unity writes. */
export function xxHash64(text: string): string {
  const bytes = new TextEncoder().encode(text)
  const view = new DataView(bytes.buffer)
  let at = bytes.length - (bytes.length % STRIPE_BYTES)
  let hash = (at > 0 ? hashStripes(view, at) : PRIME_5) + BigInt(bytes.length)
  for (; at + 8 <= bytes.length; at += 8) {
    hash = rotate(hash ^ round(0n, view.getBigUint64(at, true)), 27n) * PRIME_1 + PRIME_4
  }
  for (; at + 4 <= bytes.length; at += 4) {
    hash = rotate(hash ^ (BigInt(view.getUint32(at, true)) * PRIME_1), 23n) * PRIME_2 + PRIME_3
  }
  for (; at < bytes.length; at++) hash = rotate(hash ^ (BigInt(bytes[at]) * PRIME_5), 11n) * PRIME_1
  hash = wrap(hash)
  hash = wrap((hash ^ (hash >> 33n)) * PRIME_2)
  hash = wrap((hash ^ (hash >> 29n)) * PRIME_3)
  return String(BigInt.asIntN(64, hash ^ (hash >> 32n)))
}
