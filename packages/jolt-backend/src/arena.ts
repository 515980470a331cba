import type { Archive } from '@bitphys/core/backend'
import { alignToCacheLine, type Heap } from './heap.js'
import * as layout from './layout.js'

/** No address is as high. */
const NO_END = 2 ** 31 - 1

export interface ArenaSettings {
  /** Where Jolt keeps the offset of the next free byte, and that of the end if it has one. */
  readonly cursorAt: number
  readonly sizeAt?: number
  /** The bytes that it starts with and can grow to. */
  readonly bytes: number
  readonly limit: number
  /** The most that Jolt's threads can take between two checks in wasm/room.ts. Each block has this much more. */
  readonly margin: number
}

/**
 * A buffer that Jolt fills in a step by advancing an offset. Offsets count from the bottom of the heap, so wasm/room.ts can
 * send the cursor on to an extra block without moving what has been written.
 */
export class Arena {
  readonly address: number

  constructor(
    private readonly heap: Heap,
    private readonly settings: ArenaSettings,
  ) {
    this.address = heap.allocate(layout.ARENA_RECORD_BYTES, 'contacts')
    heap.bytes.fill(0, this.address, this.address + layout.ARENA_RECORD_BYTES)
    this.set(layout.ARENA_CURSOR_AT, settings.cursorAt)
    this.set(layout.ARENA_SIZE_AT, settings.sizeAt ?? this.address + layout.ARENA_END)
    this.set(layout.ARENA_LIMIT, settings.limit)
    this.set(layout.ARENA_MARGIN, settings.margin)
    const block = heap.allocate(this.sizeFor(settings.bytes), 'contacts')
    heap.map.exclude(block)
    this.set(layout.ARENA_BLOCK, block)
    this.set(layout.ARENA_BLOCK_BYTES, settings.bytes)
  }

  /** Whether Jolt has run into the end that it was given. */
  get isFull(): boolean {
    return this.cursor >= this.heap.ints[this.get(layout.ARENA_SIZE_AT) >> 2]
  }

  /** Before a step that fills it. */
  open(): void {
    const { start } = this
    const { cursorAt, sizeAt, limit, margin } = this.settings
    const bytes = this.get(layout.ARENA_BLOCK_BYTES)
    const end = start + bytes + margin
    this.set(layout.ARENA_BYTES, bytes)
    this.set(layout.ARENA_MARK, start + bytes)
    this.set(layout.ARENA_END, end)
    this.heap.ints[cursorAt >> 2] = start
    if (sizeAt) this.heap.ints[sizeAt >> 2] = bytes < limit ? NO_END : end
  }

  /** Once Jolt has done with its contents: replaces the blocks that the step has needed with one. */
  merge(): void {
    if (this.heap.freeChain(this.address + layout.ARENA_EXTRA_BLOCKS)) this.replaceBlock(this.get(layout.ARENA_BYTES))
  }

  /** Follows the rest of the heap, which holds the record and any extra blocks. */
  serialize(archive: Archive): void {
    const { start } = this
    const whole = this.get(layout.ARENA_BLOCK_BYTES) + this.settings.margin
    const used = this.get(layout.ARENA_EXTRA_BLOCKS) === 0 ? Math.max(this.cursor - start, 0) : whole
    archive.range(this.heap.ints, (layout.ARENA_BASE + start) >> 2, Math.min(used, whole) >> 2)
  }

  /** The offset of the main block. */
  private get start(): number {
    return alignToCacheLine(this.get(layout.ARENA_BLOCK)) - layout.ARENA_BASE
  }

  private get cursor(): number {
    return this.heap.ints[this.settings.cursorAt >> 2]
  }

  private get(field: number): number {
    return this.heap.ints[(this.address + field) >> 2]
  }

  private set(field: number, value: number): void {
    this.heap.ints[(this.address + field) >> 2] = value
  }

  private sizeFor(bytes: number): number {
    return alignToCacheLine(1) + bytes + this.settings.margin
  }

  /** If the heap has no room in one piece, the old block stays, and the next step takes extra blocks again. */
  private replaceBlock(bytes: number): void {
    const block = this.heap.replaceScratch(this.get(layout.ARENA_BLOCK), this.sizeFor(bytes))
    if (block === 0) return
    this.set(layout.ARENA_BLOCK, block)
    this.set(layout.ARENA_BLOCK_BYTES, bytes)
  }
}
