import type { Archive } from '../base/archive.js'

// Emscripten's allocator, dlmalloc, cuts the heap into chunks. The word before a block holds its chunk's size and flags.
const SIZE_MASK = ~7
const IN_USE = 2
/** Bytes: that word, and one that a chunk shares with the next. */
const CHUNK_OVERHEAD = 8
/** A free chunk uses no more than this many words after that one, and its own last. */
const FREE_CHUNK_LINKS = 6
/** Leaving out a free chunk of fewer words costs more than copying it. */
const LEAST_GAP = 32
/** Follows the last run in an archive. */
const END = -1

/** Words of the heap that snapshots leave out. */
class Region {
  /** For a constant region: whether a snapshot has it, and its contents once it has had to leave the heap. */
  isNeeded = false
  copy: Int32Array | undefined = undefined

  constructor(
    readonly start: number,
    readonly end: number,
    readonly isConstant: boolean,
  ) {}
}

/**
 * Which parts of an engine's heap are live, so that a snapshot copies only those: the static data and the allocator's
 * chunks in use, less the regions named here. All addresses are in bytes.
 */
export class HeapMap {
  private readonly regions = new Map<number, Region>()
  /** The same by address. It is replaced on each change, so snapshots share it. */
  private sorted: readonly Region[] | undefined = undefined
  /** Where the scan of the heap has got to: the first word that is neither saved nor left out, and the next region. */
  private saved = 0
  private nextRegion = 0

  /** `firstBlock` is the first that the backend allocated, and is never freed. All below it counts as static data. */
  constructor(
    private readonly heap: { readonly ints: Int32Array },
    private readonly firstBlock: number,
  ) {}

  /** Leaves out scratch space, or what its owner serializes. Without `bytes`, it is the whole of the block there. */
  exclude(address: number, bytes = this.sizeOf(address)): void {
    this.add(new Region(address >>> 2, (address + bytes) >>> 2, false))
  }

  /** Leaves out the whole of the block that holds `address`. It takes a walk of the heap to find. */
  excludeAround(address: number): void {
    let block = this.firstBlock
    while (block + this.sizeOf(block) <= address) block += this.sizeOf(block) + CHUNK_OVERHEAD
    this.exclude(block)
  }

  /** Says that a block never changes again. It is copied once at most, and only if it is freed while a snapshot has it. */
  freeze(block: number): void {
    this.add(new Region(block >>> 2, (block + this.sizeOf(block)) >>> 2, true))
  }

  /** Call before a block that was excluded or frozen is freed. */
  release(block: number): void {
    const region = this.regions.get(block >>> 2)
    if (!region) return
    this.keep(region)
    this.regions.delete(region.start)
    this.sorted = undefined
  }

  /** The bytes of a block that are its alone. */
  sizeOf(block: number): number {
    return (this.heap.ints[(block >>> 2) - 1] & SIZE_MASK) - CHUNK_OVERHEAD
  }

  /** Free neighbours are always merged, so two chunks in a row that are not in use mark the end. */
  get usedBytes(): number {
    const { ints } = this.heap
    let used = 0
    for (let at = (this.firstBlock >>> 2) - 1; ; at += (ints[at] & SIZE_MASK) >>> 2) {
      if (ints[at] & IN_USE) used += ints[at] & SIZE_MASK
      else if ((ints[at + ((ints[at] & SIZE_MASK) >>> 2)] & IN_USE) === 0) return used
    }
  }

  serialize(archive: Archive): void {
    if (archive.isLoading) this.load(archive)
    else this.save(archive)
  }

  private add(region: Region): void {
    this.regions.set(region.start, region)
    this.sorted = undefined
  }

  private keep(region: Region): void {
    if (region.isNeeded) region.copy ??= this.heap.ints.slice(region.start, region.end)
  }

  private sortRegions(): readonly Region[] {
    const sorted = [...this.regions.values()].sort((a, b) => a.start - b.start)
    for (const region of sorted) region.isNeeded = region.isConstant
    return sorted
  }

  /** Writes the live runs of words, each as its start, its length and its contents. */
  private save(archive: Archive): void {
    const { ints } = this.heap
    this.sorted ??= this.sortRegions()
    const regions = archive.value(this.sorted)
    this.saved = 0
    this.nextRegion = 0
    for (let at = (this.firstBlock >>> 2) - 1; ; ) {
      const next = at + ((ints[at] & SIZE_MASK) >>> 2)
      if ((ints[at] & IN_USE) === 0) {
        if (next - at >= LEAST_GAP) this.saveUpTo(archive, regions, at + 1 + FREE_CHUNK_LINKS, next - 1)
        if ((ints[next] & IN_USE) === 0) {
          this.saveUpTo(archive, regions, next + 1, next + 1)
          break
        }
      }
      at = next
    }
    archive.int(END)
  }

  /** Saves all before `end` that is in no region, and leaves out what follows, up to `resume`. */
  private saveUpTo(archive: Archive, regions: readonly Region[], end: number, resume: number): void {
    for (; this.nextRegion < regions.length && regions[this.nextRegion].start < end; this.nextRegion++) {
      this.saveRun(archive, regions[this.nextRegion].start, regions[this.nextRegion].end)
    }
    this.saveRun(archive, end, resume)
  }

  private saveRun(archive: Archive, end: number, resume: number): void {
    if (end > this.saved) archive.range(this.heap.ints, archive.int(this.saved), archive.int(end - this.saved))
    this.saved = resume
  }

  private load(archive: Archive): void {
    const { ints } = this.heap
    const sorted = archive.value(this.sorted)
    if (sorted && sorted !== this.sorted) this.adopt(sorted)
    for (let start = archive.int(0); start !== END; start = archive.int(0)) archive.range(ints, start, archive.int(0))
  }

  /** Makes a snapshot's regions the present ones. */
  private adopt(sorted: readonly Region[]): void {
    const staying = new Set(sorted)
    for (const region of this.regions.values()) if (!staying.has(region)) this.release(region.start << 2)
    for (const region of sorted) {
      if (region.copy && !this.regions.has(region.start)) this.heap.ints.set(region.copy, region.start)
      this.regions.set(region.start, region)
    }
    this.sorted = sorted
  }
}
