const DIGEST_LENGTH = 12

/** A 64-bit hash in hexadecimal. Each step can be undone, so a change to one word always shows. It runs in a page too. */
function digestOf(numbers: number[]) {
  let [low, high] = [1, 2]
  const mix = (word: number) => {
    low = Math.imul(low ^ word, 0x9e3779b1)
    low ^= low >>> 15
    high = Math.imul(high ^ low, 0x85ebca6b)
    high ^= high >>> 13
    low += high
  }
  for (const word of new Int32Array(Float64Array.from(numbers).buffer)) mix(word)
  mix(numbers.length)
  return [low, high].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('')
}

/** Hashes what a game sees, bit for bit, in a few named channels. */
export class Recorder {
  /** For each checkpoint, a line for each channel: the hash of what it was given since the checkpoint before. */
  readonly lines: string[] = []
  private readonly channels = new Map<string, number[]>()

  constructor(private readonly convert: (value: number) => number) {}

  /** Takes numbers, strings, booleans, and lists and plain objects of those. The order of keys does not count. */
  add(name: string, ...values: unknown[]) {
    const numbers = this.channels.get(name) ?? []
    this.channels.set(name, numbers)
    const visit = (value: unknown) => {
      if (typeof value === 'number') {
        // A NaN has many bit patterns.
        if (Number.isNaN(value)) throw new Error(`The channel '${name}' was given a NaN`)
        numbers.push(this.convert(value))
      } else if (Array.isArray(value) || ArrayBuffer.isView(value)) {
        numbers.push((value as unknown[]).length)
        for (const item of value as unknown[]) visit(item)
      } else if (typeof value === 'object' && value !== null) {
        for (const key of Object.keys(value).sort()) visit(value[key])
      } else for (const letter of `:${value};`) numbers.push(letter.codePointAt(0))
    }
    visit(values)
  }

  checkpoint(label: string) {
    for (const name of [...this.channels.keys()].sort()) {
      const digest = digestOf(this.channels.get(name))
      this.lines.push(`${label}  ${name.padEnd(10)}  ${digest.slice(0, DIGEST_LENGTH)}`)
    }
    this.channels.clear()
  }
}

/** The named fields of an object. Naming them keeps whatever else it holds out of the hashes. */
export function fieldsOf(object: object, names: string): unknown[] {
  return names.split(' ').map((name) => {
    if (!(name in object)) throw new Error(`There is no field '${name}'`)
    return object[name]
  })
}
