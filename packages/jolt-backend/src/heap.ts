import { HeapMap, PhysicsError } from '@bitphys/core/backend'
import { STACK_BYTES, STACK_MARGIN, VECTOR_BYTES } from './layout.js'
import { type Jolt, MAX_PAGES, PAGE_BYTES } from './load.js'

/** Growing is slow, so each time takes this much more than was asked for. */
const SPARE_PAGES = 64

const CACHE_LINE_BYTES = 64
const MEBIBYTE = 2 ** 20

/** Rounds an address or a size up. */
export function alignToCacheLine(bytes: number): number {
  return bytes + (-bytes & (CACHE_LINE_BYTES - 1))
}

/** One Jolt's memory. Any call that allocates may replace the views, so keep none across such a call. */
export class Heap {
  bytes!: Uint8Array
  ints!: Int32Array
  floats!: Float32Array
  /** What snapshots copy of it. */
  readonly map: HeapMap
  /** Scratch space for arguments. */
  private readonly vectorSlot: number
  private readonly rotationSlot: number
  private mayRefuse = false
  private failure: PhysicsError | undefined

  constructor(private readonly jolt: Jolt) {
    jolt.growHeap = (bytes) => this.grow(bytes)
    this.refreshViews()
    this.vectorSlot = this.allocate(VECTOR_BYTES, 'scratch space')
    this.rotationSlot = this.allocate(VECTOR_BYTES, 'scratch space')
    this.map = new HeapMap(this, this.vectorSlot)
    this.map.exclude(this.vectorSlot - STACK_BYTES, STACK_BYTES - STACK_MARGIN)
  }

  /** Returns the address of a block with any contents. `purpose` names it in the error if there is no room. */
  allocate(bytes: number, purpose: string): number {
    const address = this.tryAllocate(bytes)
    if (address !== 0) return address
    const size = Math.ceil(bytes / MEBIBYTE)
    throw new PhysicsError('limit-exceeded', `Jolt's heap has no room for ${purpose}, which needs ${size} MiB`)
  }

  /** As `allocate`, at the start of a cache line. The block cannot be freed. */
  allocateAligned(bytes: number, purpose: string): number {
    const block = this.allocate(bytes + CACHE_LINE_BYTES, purpose)
    return alignToCacheLine(block)
  }

  /** As `allocateAligned`, for a block that the copy of the heap leaves out: scratch space, or what its owner copies. */
  allocateScratch(bytes: number, purpose: string): number {
    const address = this.allocateAligned(bytes, purpose)
    this.map.exclude(address, bytes)
    return address
  }

  /** Frees the block whose address is at `head`, and each that the last one begins with. Returns whether there was any. */
  freeChain(head: number): boolean {
    const first = this.ints[head >> 2]
    for (let block = first; block !== 0; block = this.ints[head >> 2]) {
      this.ints[head >> 2] = this.ints[block >> 2]
      this.free(block)
    }
    return first !== 0
  }

  /** Trades a block of scratch space, or 0, for one of another size. Returns 0, and keeps the old one, if there is no room. */
  replaceScratch(old: number, bytes: number): number {
    const block = this.tryAllocate(bytes)
    if (block === 0) return 0
    this.map.release(old)
    this.free(old)
    this.map.exclude(block)
    return block
  }

  free(address: number): void {
    this.checkIntact()
    this.jolt._webidl_free(address)
  }

  /** Makes sure that Jolt can allocate this much, because Jolt itself does not survive a refusal. */
  reserve(bytes: number, purpose: string): void {
    this.free(this.allocate(bytes, purpose))
  }

  /** Throws if an earlier call into Jolt was aborted. It may hold locks then, and another call would hang. */
  checkIntact(): void {
    if (this.failure) throw this.failure
  }

  /** Records that a call into Jolt was aborted, and throws the reason. */
  fail(failure: PhysicsError): never {
    this.failure ??= failure
    throw this.failure
  }

  /** Call when another thread may have grown the memory. */
  followGrowth(): void {
    if (this.bytes.buffer !== this.jolt.wasmMemory.buffer) this.refreshViews()
  }

  get allocatedBytes(): number {
    this.checkIntact()
    return this.jolt.JoltInterface_sGetTotalMemory_0(0) - this.jolt.JoltInterface_sGetFreeMemory_0(0)
  }

  /** Jolt's vectors repeat z in their fourth lane. */
  writeVector(address: number, x: number, y: number, z: number): void {
    const floats = this.floats
    const at = address >> 2
    floats[at] = x
    floats[at + 1] = y
    floats[at + 2] = z
    floats[at + 3] = z
  }

  /** Copies `count` numbers to the heap as floats. */
  writeFloats(address: number, values: ArrayLike<number>, start: number, count: number): void {
    const floats = this.floats
    const at = address >> 2
    for (let index = 0; index < count; index++) floats[at + index] = values[start + index]
  }

  /** A vector to pass to Jolt, which holds until the next one. */
  vector(values: ArrayLike<number>, start = 0): number {
    this.writeVector(this.vectorSlot, values[start], values[start + 1], values[start + 2])
    return this.vectorSlot
  }

  /** A quaternion to pass to Jolt, which holds until the next one. */
  rotation(values: ArrayLike<number>, start = 0): number {
    this.writeFloats(this.rotationSlot, values, start, 4)
    return this.rotationSlot
  }

  private tryAllocate(bytes: number): number {
    this.checkIntact()
    this.mayRefuse = true
    const address = bytes < MAX_PAGES * PAGE_BYTES ? this.jolt._webidl_malloc(bytes) : 0
    this.mayRefuse = false
    return address
  }

  private grow(bytes: number): boolean {
    const pages = Math.ceil((bytes - this.bytes.length) / PAGE_BYTES)
    if (this.addPages(pages + SPARE_PAGES) || this.addPages(pages)) return true
    if (this.mayRefuse) return false
    this.fail(new PhysicsError('backend-failed', 'Jolt ran out of memory, and this world cannot go on'))
  }

  private addPages(pages: number): boolean {
    try {
      this.jolt.wasmMemory.grow(pages)
    } catch {
      return false
    }
    this.refreshViews()
    return true
  }

  private refreshViews(): void {
    const { buffer } = this.jolt.wasmMemory
    this.bytes = new Uint8Array(buffer)
    this.ints = new Int32Array(buffer)
    this.floats = new Float32Array(buffer)
    this.jolt.refreshViews()
  }
}
