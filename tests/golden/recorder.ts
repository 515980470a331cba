import { createHash, type Hash } from 'node:crypto'

const DIGEST_LENGTH = 12

/** Hashes what a game sees, bit for bit, in a few named channels. */
export class Recorder {
  /** For each checkpoint, a line for each channel: the hash of what it was given since the checkpoint before. */
  readonly lines: string[] = []
  private readonly channels = new Map<string, { hash: Hash; numbers: number[] }>()

  /** Takes numbers, strings, booleans, and lists and plain objects of those. The order of keys does not count. */
  add(name: string, ...values: unknown[]) {
    let channel = this.channels.get(name)
    if (!channel) {
      channel = { hash: createHash('sha256'), numbers: [] }
      this.channels.set(name, channel)
    }
    const { hash, numbers } = channel
    const visit = (value: unknown) => {
      if (typeof value === 'number') {
        // A NaN has many bit patterns.
        if (Number.isNaN(value)) throw new Error(`The channel '${name}' was given a NaN`)
        numbers.push(value)
      } else if (Array.isArray(value) || ArrayBuffer.isView(value)) {
        numbers.push((value as unknown[]).length)
        for (const item of value as unknown[]) visit(item)
      } else if (typeof value === 'object' && value !== null) {
        for (const key of Object.keys(value).sort()) visit(value[key])
      } else hash.update(`${numbers.length}:${value};`)
    }
    visit(values)
  }

  checkpoint(label: string) {
    for (const name of [...this.channels.keys()].sort()) {
      const { hash, numbers } = this.channels.get(name)
      const digest = hash.update(Float64Array.from(numbers)).digest('hex')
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
