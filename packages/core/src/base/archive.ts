/** Something with state that a snapshot holds. */
export interface Serializable {
  /** Passes all of its state through the archive, in the same order whether that is saving or loading. */
  serialize(archive: Archive): void
}

/** Any typed array of numbers. */
export type NumberArray = ArrayBufferView & { readonly BYTES_PER_ELEMENT: number; readonly length: number } & Record<
    number,
    number
  >

const fraction = new Float64Array(1)
const fractionWords = new Int32Array(fraction.buffer)

const NO_WORDS = new Int32Array(0)
const wordViews = new WeakMap<NumberArray, Int32Array>()

/** The whole 32-bit words of an array. One that does not begin at a word has none. */
function wordsOf(array: NumberArray): Int32Array {
  const known = wordViews.get(array)
  if (known) return known
  const { buffer, byteOffset, byteLength } = array
  const words = byteOffset % 4 === 0 ? new Int32Array(buffer, byteOffset, Math.floor(byteLength / 4)) : NO_WORDS
  wordViews.set(array, words)
  return words
}

/** A shorter range is copied word by word. */
const LEAST_BLOCK = 48
/** A range may outgrow its block by one part in this many. */
const SLACK = 8

/**
 * The copy of a long range, or of most of it. A native copy is several times as fast as a loop, but needs views of just the
 * right length. They are kept while the range stays about the same, so that saving again creates no objects.
 */
class Block {
  copy: Int32Array = NO_WORDS
  private source: Int32Array = NO_WORDS
  private array: Int32Array = NO_WORDS
  private start = 0

  save(array: Int32Array, start: number, count: number): void {
    const { length } = this.copy
    if (array !== this.array || start !== this.start) this.fit(array, start, count)
    else if (count < length || count > length + length / SLACK)
      this.fit(array, start, count - Math.floor(count / SLACK / 2))
    this.copy.set(this.source)
  }

  private fit(array: Int32Array, start: number, count: number): void {
    const { buffer } = this.copy
    const isRoomy = buffer.byteLength >= 4 * count && buffer.byteLength <= 16 * count
    this.copy = isRoomy ? new Int32Array(buffer, 0, count) : new Int32Array(count)
    this.source = array.subarray(start, start + count)
    this.array = array
    this.start = start
  }
}

/**
 * A copy of state, in memory. Each method stores what it is given while saving, and gives back what was stored while
 * loading, so one `serialize` does both: `this.count = archive.int(this.count)`. Saving again reuses the memory.
 */
export class Archive {
  isLoading = false
  private words = new Int32Array(64)
  private wordAt = 0
  private readonly blocks: Block[] = []
  private blockAt = 0
  private readonly values: unknown[] = []
  private valueAt = 0
  /** Whether a collection has matched the stored values so far. */
  private isSame = false

  get byteLength(): number {
    return this.blocks.reduce((sum, { copy }) => sum + copy.buffer.byteLength, this.words.byteLength)
  }

  save(source: Serializable): this {
    this.pass(source, false)
    this.values.length = this.valueAt
    this.blocks.length = this.blockAt
    return this
  }

  /** Takes what was saved. It can be loaded any number of times. */
  load(target: Serializable): void {
    this.pass(target, true)
  }

  /** A 32-bit integer. */
  int(value: number): number {
    if (!this.isLoading) {
      this.reserve(1)
      this.words[this.wordAt] = value
    }
    return this.words[this.wordAt++]
  }

  flag(value: boolean): boolean {
    return this.int(value ? 1 : 0) === 1
  }

  double(value: number): number {
    fraction[0] = value
    fractionWords[0] = this.int(fractionWords[0])
    fractionWords[1] = this.int(fractionWords[1])
    return fraction[0]
  }

  /** Anything, by reference: an object's contents are not copied. */
  value<T>(value: T): T {
    if (!this.isLoading) this.values[this.valueAt] = value
    return this.values[this.valueAt++] as T
  }

  /** `count` words from `start`. Both must be the same when loading as when saving. */
  range(array: Int32Array, start: number, count: number): void {
    const end = start + count
    // A short range has a place too, so that one which grows or shrinks does not shift the blocks after it.
    const place = this.blockAt++
    let at = count < LEAST_BLOCK ? start : start + this.block(place, array, start, count)
    if (!this.isLoading) this.reserve(end - at)
    const { words } = this
    let { wordAt } = this
    if (this.isLoading) while (at < end) array[at++] = words[wordAt++]
    else while (at < end) words[wordAt++] = array[at++]
    this.wordAt = wordAt
  }

  /** The first `count` elements, which must be as many when loading as when saving. */
  array(array: NumberArray, count = array.length): void {
    const words = wordsOf(array)
    const whole = Math.min(Math.floor((count * array.BYTES_PER_ELEMENT) / 4), words.length)
    this.range(words, 0, whole)
    for (let i = (whole * 4) / array.BYTES_PER_ELEMENT; i < count; i++) array[i] = this.int(array[i])
  }

  /** The length and the items, by reference. */
  list<T>(list: T[]): void {
    const length = this.int(list.length)
    if (list.length !== length) list.length = length
    for (let i = 0; i < length; i++) list[i] = this.value(list[i])
  }

  /** The keys and values in their order, by reference. */
  map<Key, T>(map: Map<Key, T>): void {
    for (let count = this.entries(map); count > 0; count--) map.set(this.next(), this.next())
  }

  /** The items in their order, by reference. */
  set<T>(set: Set<T>): void {
    for (let count = this.entries(set); count > 0; count--) set.add(this.next()).add(this.next())
  }

  /** An object that serializes itself. It can be given to `forEach`. */
  readonly part = (part: Serializable): void => part.serialize(this)

  /** Returns how many of the words it has passed. */
  private block(place: number, array: Int32Array, start: number, count: number): number {
    this.blocks[place] ??= new Block()
    const block = this.blocks[place]
    if (this.isLoading) array.set(block.copy, start)
    else block.save(array, start, count)
    return block.copy.length
  }

  /** Returns how many entries must be put back. Filling a collection allocates, so one that is the same is left alone. */
  private entries(collection: Map<unknown, unknown> | Set<unknown>): number {
    const size = this.int(collection.size)
    const start = this.valueAt
    this.isSame = size === collection.size
    if (this.isSame) collection.forEach(this.passEntry)
    if (this.isSame) return 0
    this.valueAt = start
    collection.clear()
    return size
  }

  private readonly passEntry = (value: unknown, key: unknown): void => {
    const hasSameKey = Object.is(this.value(key), key)
    if (!Object.is(this.value(value), value) || !hasSameKey) this.isSame = false
  }

  private next<T>(): T {
    return this.values[this.valueAt++] as T
  }

  private pass(subject: Serializable, isLoading: boolean): void {
    this.isLoading = isLoading
    this.wordAt = 0
    this.blockAt = 0
    this.valueAt = 0
    subject.serialize(this)
  }

  private reserve(count: number): void {
    const { words, wordAt } = this
    if (wordAt + count <= words.length) return
    this.words = new Int32Array(Math.ceil(1.5 * (wordAt + count)))
    this.words.set(words)
  }
}
