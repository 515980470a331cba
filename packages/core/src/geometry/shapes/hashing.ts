export type NumberArray = Float64Array | Float32Array | Uint32Array

export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1)
  return product ^ (product >>> 15)
}

/** The bits of an array, without a copy. */
export function wordsOf(array: NumberArray): Int32Array {
  return new Int32Array(array.buffer, array.byteOffset, array.byteLength / 4)
}

export function hashArray(array: NumberArray, seed = 1): number {
  const words = wordsOf(array)
  let hash = mix(seed, words.length)
  for (let at = 0; at < words.length; at++) hash = mix(hash, words[at])
  return hash
}

export function areEqual(a: NumberArray, b: NumberArray): boolean {
  if (a.length !== b.length) return false
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false
  return true
}

/** An empty table for open addressing, at most two thirds full with `count` entries. Its length is a power of two. */
function createSlots(count: number): Int32Array {
  return new Int32Array(1 << (32 - Math.clz32(Math.ceil(1.5 * count) + 1))).fill(-1)
}

/** For each triple of words, the number of the first triple that equals it. */
export function firstOccurrences(words: Int32Array): Int32Array {
  const first = new Int32Array(words.length / 3)
  const slots = createSlots(first.length)
  const mask = slots.length - 1
  for (let index = 0; index < first.length; index++) {
    const x = words[3 * index]
    const y = words[3 * index + 1]
    const z = words[3 * index + 2]
    let slot = mix(mix(mix(mix(1, x), y), z), 0) & mask
    for (; slots[slot] >= 0; slot = (slot + 1) & mask) {
      const at = 3 * slots[slot]
      if (words[at] === x && words[at + 1] === y && words[at + 2] === z) break
    }
    if (slots[slot] < 0) slots[slot] = index
    first[index] = slots[slot]
  }
  return first
}
