/** Arrays up to this long are compared in full. */
const SAMPLES = 96

/** The index of a sample. The spacing is uneven, so that samples do not line up with a grid's rows or columns. */
function sampleAt(sample: number, length: number): number {
  if (length <= SAMPLES) return sample
  if (sample === SAMPLES - 1) return length - 1
  return Math.floor(((sample + ((sample * 0.618034) % 1)) * length) / SAMPLES)
}

interface Entry<T> {
  readonly length: number
  readonly samples: readonly unknown[]
  readonly value: T
}

/** Remembers what was made from one of the game's arrays, while that array lives and looks unchanged. */
export class ArrayMemo<T> {
  private readonly entries = new WeakMap<ArrayLike<unknown>, Entry<T>>()

  get(array: ArrayLike<unknown>): T | undefined {
    const entry = this.entries.get(array)
    if (!entry || entry.length !== array.length) return undefined
    for (let sample = 0; sample < entry.samples.length; sample++) {
      if (array[sampleAt(sample, entry.length)] !== entry.samples[sample]) return undefined
    }
    return entry.value
  }

  set(array: ArrayLike<unknown>, value: T): T {
    const { length } = array
    const samples: unknown[] = []
    for (let sample = 0; sample < Math.min(length, SAMPLES); sample++) samples.push(array[sampleAt(sample, length)])
    this.entries.set(array, { length, samples, value })
    return value
  }
}
