import { type Archive, DEFAULT_SOLVER_ITERATIONS, MAX_EFFORT, OVERLAP_SHARE_OF_EFFORT } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import * as layout from './layout.js'

/** The most iterations that a body or a constraint can ask Jolt for, since it keeps them in a byte. */
const MAX_OVERRIDE = 255
/** The system's count is at least this, for the heavy impacts that a step finds. */
const LEAST_SYSTEM_ITERATIONS = 512
/**
 * The most by which Jolt scales up the last step's impulses to warm-start a longer step. After a finely sliced tick that
 * is too little, so the next step takes this many times the iterations. Stacks would sink otherwise.
 */
const MAX_WARM_START_RATIO = 4
const NOT_AWAKE = -1

// A dynamic body's row: its address, the iterations that its description asks for, and those that core asks for.
const ADDRESS = 0
const OWN = 1
const ASKED = 2
const ROW_INTS = 3

/**
 * The solver iterations of each dynamic body, by its address. An island takes the most that any of its bodies asks for.
 * Every body names its count, which frees the system's count for the few islands that need more than a byte holds.
 */
export class Effort {
  /** By core's id. Those from `end` on, and those of other bodies, are zero. */
  private readonly rows: Int32Array
  private end = 0
  /** The bodies that need the system's count, and how many iterations. */
  private readonly demanding = new Map<number, number>()
  private worldIterations = DEFAULT_SOLVER_ITERATIONS
  private factor = 1
  private slices = 1

  /** `systemIterations` is the address of the system's count. */
  constructor(
    private readonly heap: Heap,
    private readonly systemIterations: number,
    maxIds: number,
  ) {
    this.rows = new Int32Array(maxIds * ROW_INTS)
  }

  add(body: number, own: number): void {
    const row = this.rowOf(body)
    this.rows[row + ADDRESS] = body
    this.rows[row + OWN] = own
    this.end = Math.max(this.end, row + ROW_INTS)
    this.set(body, 0, MAX_EFFORT)
  }

  remove(body: number): void {
    const { rows } = this
    const row = this.rowOf(body)
    if (body === 0 || rows[row + ADDRESS] !== body) return
    if (rows[row + ASKED] > MAX_OVERRIDE) this.demanding.delete(body)
    for (let i = 0; i < ROW_INTS; i++) rows[row + i] = 0
  }

  set(body: number, effort: number, limit: number): void {
    const { rows } = this
    const row = this.rowOf(body)
    if (body === 0 || rows[row + ADDRESS] !== body) return
    if (effort > MAX_OVERRIDE) this.demanding.set(body, effort)
    else if (rows[row + ASKED] > MAX_OVERRIDE) this.demanding.delete(body)
    rows[row + ASKED] = effort
    const { bytes, ints } = this.heap
    const at = ints[(body + layout.BODY_RECORD) >> 2] + layout.RECORD_EFFORT_LIMIT
    bytes[at] = limit & 0xff
    bytes[at + 1] = limit >> 8
    this.write(row)
  }

  setWorldIterations(count: number): void {
    this.worldIterations = count
    this.writeAll()
  }

  /** The iterations of a joint on this body. Jolt looks at a body's own only while it touches something. */
  iterationsOf(body: number): number {
    const row = this.rowOf(body)
    const own = this.rows[row + ADDRESS] === body ? this.rows[row + OWN] : 0
    return Math.min(Math.max(own, this.worldIterations * this.factor), MAX_OVERRIDE)
  }

  /** Returns whether `iterationsOf` has changed. */
  beginStep(slices: number): boolean {
    const factor = this.slices > slices * MAX_WARM_START_RATIO ? MAX_WARM_START_RATIO : 1
    this.slices = slices
    this.heap.ints[this.systemIterations >> 2] = LEAST_SYSTEM_ITERATIONS
    this.demanding.forEach(this.raiseSystemIterations)
    if (factor === this.factor) return false
    this.factor = factor
    this.writeAll()
    return true
  }

  serialize(archive: Archive): void {
    this.worldIterations = archive.int(this.worldIterations)
    this.factor = archive.int(this.factor)
    this.slices = archive.int(this.slices)
    archive.map(this.demanding)
    const end = archive.int(this.end)
    archive.range(this.rows, 0, end)
    this.rows.fill(0, end, this.end)
    this.end = end
  }

  private rowOf(body: number): number {
    return this.heap.ints[(body + layout.BODY_CORE_ID) >> 2] * ROW_INTS
  }

  private readonly raiseSystemIterations = (effort: number, body: number): void => {
    const { ints } = this.heap
    const motion = ints[(body + layout.BODY_MOTION) >> 2]
    if (ints[(motion + layout.MOTION_AWAKE_INDEX) >> 2] === NOT_AWAKE) return
    ints[this.systemIterations >> 2] = Math.max(ints[this.systemIterations >> 2], effort)
  }

  private writeAll(): void {
    for (let row = 0; row < this.end; row += ROW_INTS) if (this.rows[row + ADDRESS] !== 0) this.write(row)
  }

  private write(row: number): void {
    const body = this.rows[row + ADDRESS]
    const effort = this.rows[row + ASKED]
    const { bytes, ints } = this.heap
    const kept = ints[(body + layout.BODY_RECORD) >> 2] + layout.RECORD_ITERATIONS
    const motion = ints[(body + layout.BODY_MOTION) >> 2]
    bytes[kept] = effort > MAX_OVERRIDE ? 0 : Math.max(effort, this.iterationsOf(body))
    bytes[kept + 1] = Math.min(effort * OVERLAP_SHARE_OF_EFFORT, MAX_OVERRIDE)
    bytes[motion + layout.MOTION_VELOCITY_ITERATIONS] = bytes[kept]
    bytes[motion + layout.MOTION_POSITION_ITERATIONS] = bytes[kept + 1]
  }
}
