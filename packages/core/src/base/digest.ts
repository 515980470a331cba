const number = new Float64Array(1)
const numberWords = new Int32Array(number.buffer)
const TWO_TO_THE_32 = 0x100000000

/** Multiplying by an odd number spreads each bit upward, and the shift brings the high ones back down. */
function mix(hash: number, word: number, factor: number): number {
  const product = Math.imul(hash ^ word, factor)
  return product ^ (product >>> 15)
}

const LOW_FACTOR = 0x9e3779b1
const HIGH_FACTOR = 0x85ebca6b

/** A 53-bit hash of records, each a seed and some numbers. The order of the records does not count. */
export class Digest {
  private lowSum = 0
  private highSum = 0
  private low = 0
  private high = 0

  static seedOf(text: string, outer = 0): number {
    let seed = mix(1, outer, HIGH_FACTOR)
    for (let i = 0; i < text.length; i++) seed = mix(seed, text.charCodeAt(i), LOW_FACTOR)
    return seed
  }

  get value(): number {
    return (this.highSum >>> 11) * TWO_TO_THE_32 + (this.lowSum >>> 0)
  }

  begin(seed: number): void {
    this.low = mix(1, seed, LOW_FACTOR)
    this.high = mix(1, seed, HIGH_FACTOR)
  }

  /** −0 counts as 0, and all NaNs alike. */
  add(value: number): void {
    number[0] = Number.isNaN(value) ? Number.MAX_VALUE : value + 0
    this.low = mix(mix(this.low, numberWords[0], LOW_FACTOR), numberWords[1], LOW_FACTOR)
    this.high = mix(mix(this.high, numberWords[1], HIGH_FACTOR), numberWords[0], HIGH_FACTOR)
  }

  end(): void {
    this.lowSum = (this.lowSum + mix(this.low, this.high, HIGH_FACTOR)) | 0
    this.highSum = (this.highSum + mix(this.high, this.low >>> 7, LOW_FACTOR)) | 0
  }

  addRecord(seed: number, value: number): void {
    this.begin(seed)
    this.add(value)
    this.end()
  }
}
