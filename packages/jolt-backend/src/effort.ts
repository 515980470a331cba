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

/** What a body's description asks for, and what core asks for. */
class Request {
  effort = 0

  constructor(readonly own: number) {}

  serialize(archive: Archive): void {
    this.effort = archive.int(this.effort)
  }
}

/**
 * The solver iterations of each dynamic body, by its address. An island takes the most that any of its bodies asks for.
 * Every body names its count, which frees the system's count for the few islands that need more than a byte holds.
 */
export class Effort {
  private readonly requests = new Map<number, Request>()
  /** The bodies that need the system's count. */
  private readonly demanding = new Map<number, Request>()
  private worldIterations = DEFAULT_SOLVER_ITERATIONS
  private factor = 1
  private slices = 1

  /** `systemIterations` is the address of the system's count. */
  constructor(
    private readonly heap: Heap,
    private readonly systemIterations: number,
  ) {}

  add(body: number, own: number): void {
    this.requests.set(body, new Request(own))
    this.set(body, 0, MAX_EFFORT)
  }

  remove(body: number): void {
    this.requests.delete(body)
    this.demanding.delete(body)
  }

  set(body: number, effort: number, limit: number): void {
    const request = this.requests.get(body)
    if (!request) return
    request.effort = effort
    if (effort > MAX_OVERRIDE) this.demanding.set(body, request)
    else this.demanding.delete(body)
    const { bytes, ints } = this.heap
    const at = ints[(body + layout.BODY_RECORD) >> 2] + layout.RECORD_EFFORT_LIMIT
    bytes[at] = limit & 0xff
    bytes[at + 1] = limit >> 8
    this.write(request, body)
  }

  setWorldIterations(count: number): void {
    this.worldIterations = count
    this.requests.forEach(this.write)
  }

  /** The iterations of a joint on this body. Jolt looks at a body's own only while it touches something. */
  iterationsOf(body: number): number {
    return Math.min(Math.max(this.requests.get(body)?.own ?? 0, this.worldIterations * this.factor), MAX_OVERRIDE)
  }

  /** Returns whether `iterationsOf` has changed. */
  beginStep(slices: number): boolean {
    const factor = this.slices > slices * MAX_WARM_START_RATIO ? MAX_WARM_START_RATIO : 1
    this.slices = slices
    this.heap.ints[this.systemIterations >> 2] = LEAST_SYSTEM_ITERATIONS
    this.demanding.forEach(this.raiseSystemIterations)
    if (factor === this.factor) return false
    this.factor = factor
    this.requests.forEach(this.write)
    return true
  }

  serialize(archive: Archive): void {
    this.worldIterations = archive.int(this.worldIterations)
    this.factor = archive.int(this.factor)
    this.slices = archive.int(this.slices)
    archive.map(this.demanding)
    archive.map(this.requests)
    this.requests.forEach(archive.part)
  }

  private readonly raiseSystemIterations = ({ effort }: Request, body: number): void => {
    const { ints } = this.heap
    const motion = ints[(body + layout.BODY_MOTION) >> 2]
    if (ints[(motion + layout.MOTION_AWAKE_INDEX) >> 2] === NOT_AWAKE) return
    ints[this.systemIterations >> 2] = Math.max(ints[this.systemIterations >> 2], effort)
  }

  private readonly write = ({ effort }: Request, body: number): void => {
    const { bytes, ints } = this.heap
    const kept = ints[(body + layout.BODY_RECORD) >> 2] + layout.RECORD_ITERATIONS
    const motion = ints[(body + layout.BODY_MOTION) >> 2]
    bytes[kept] = effort > MAX_OVERRIDE ? 0 : Math.max(effort, this.iterationsOf(body))
    bytes[kept + 1] = Math.min(effort * OVERLAP_SHARE_OF_EFFORT, MAX_OVERRIDE)
    bytes[motion + layout.MOTION_VELOCITY_ITERATIONS] = bytes[kept]
    bytes[motion + layout.MOTION_POSITION_ITERATIONS] = bytes[kept + 1]
  }
}
