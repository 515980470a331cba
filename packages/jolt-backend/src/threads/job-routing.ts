import type { Heap } from '../heap.js'
import {
  INTERFACE_JOB_SYSTEM,
  JOBS_COUNT_THREADS,
  JOBS_CREATE_MANY,
  JOBS_QUEUE_MANY,
  JOBS_QUEUE_ONE,
} from '../layout.js'
import type { Extension, Jolt } from '../load.js'
import type { System } from '../system.js'

/** Each thread can have a job of each of three kinds, and wasm/jobs.ts notes two words of each. */
const NOTED_BYTES_PER_THREAD = 3 * 8

function firstLetters(name: string): bigint {
  return new DataView(new TextEncoder().encode(name).buffer).getBigUint64(0, true)
}

/** Connects wasm/jobs.ts to one world, so that the jobs that solve joints stay on the calling thread. */
export class JobRouting {
  readonly extension: Extension
  private readonly jointJobs: number

  constructor(
    module: WebAssembly.Module,
    { wasmTable: table, wasmMemory: memory, threads = 1 }: Jolt,
    private readonly heap: Heap,
    system: System,
    private readonly awakeFlag: number,
  ) {
    this.jointJobs = heap.allocate(4 + threads * NOTED_BYTES_PER_THREAD, 'threads')
    const { ints } = heap
    const jobSystem = ints[(system.joltInterface + INTERFACE_JOB_SYSTEM) >> 2]
    const method = (slot: number) => ints[(ints[jobSystem >> 2] >> 2) + slot]
    if (table.get(method(JOBS_COUNT_THREADS))(jobSystem) !== threads) {
      throw new Error('this build of Jolt lays out its job system in another way than expected')
    }

    const imports = {
      jointJobs: this.jointJobs,
      awakeFlag,
      SET_UP: firstLetters('SetupVelocityConstraints'),
      SOLVE_VELOCITY: firstLetters('SolveVelocityConstraints'),
      SOLVE_POSITION: firstLetters('SolvePositionConstraints'),
    }
    const replaced = [
      { index: method(JOBS_CREATE_MANY), ours: 'createJobs', jolts: 'joltCreateJobs' },
      { index: method(JOBS_QUEUE_ONE), ours: 'queueJob', jolts: 'joltQueueJob' },
      { index: method(JOBS_QUEUE_MANY), ours: 'queueJobs', jolts: 'joltQueueJobs' },
    ]
    const originals = Object.fromEntries(replaced.map(({ index, jolts }) => [jolts, index]))
    this.extension = { module, imports, originals, entries: new Map(replaced.map(({ index, ours }) => [index, ours])) }

    const functions = Object.fromEntries(replaced.map(({ index, jolts }) => [jolts, table.get(index)]))
    // The DOM's types do not know that wasm takes a bigint.
    const jobs = { ...imports, ...functions } as unknown as WebAssembly.ModuleImports
    const { exports } = new WebAssembly.Instance(module, { env: { memory }, jobs })
    for (const { index, ours } of replaced) table.set(index, exports[ours])
  }

  beginStep(): void {
    this.heap.ints[this.jointJobs >> 2] = 0
    this.heap.bytes[this.awakeFlag] = 0
  }
}
