// This folder is loaded only by a world that asks for threads.

import { type EngineSettings, type EngineStats, PhysicsError, type StepResult } from '@bitphys/core/backend'
import { JoltEngine } from '../engine.js'
import {
  INTERFACE_JOB_SYSTEM,
  JOBS_BARRIERS,
  JOBS_PAGES,
  JOBS_WORKER_COUNT,
  WORLD_JOINTED_COUNT,
  WORLD_WORKER_COUNT,
} from '../layout.js'
import { type JoltBuild, type JoltInstance, loadJolt } from '../load.js'
import { type Assignment, type ThreadRequest, Workers } from './workers.js'
import { Workload } from './workload.js'

/** Jolt's bindings make at most 16 workers. */
const MAX_THREADS = 17
const MAX_AUTO_THREADS = 8
const CRASH_REASON_BYTES = 256

/** Half of the logical processors, which leaves room for drawing, but both of two. */
function chooseThreadCount(): number {
  const system = globalThis.process?.getBuiltinModule?.('node:os')
  const processors = system?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1
  return Math.min(Math.max(Math.floor(processors / 2), 2), processors, MAX_AUTO_THREADS)
}

/** A world whose steps workers help with. Between steps they sleep, so everything else is as on one thread. */
class ThreadedEngine extends JoltEngine {
  private readonly workers = new Workers()
  private readonly workload = new Workload()
  private readonly crashReason = new Uint8Array(new SharedArrayBuffer(CRASH_REASON_BYTES))

  async start({ module }: JoltInstance, requests: ThreadRequest[]): Promise<void> {
    const { jolt, stepModule, joints } = this.world
    const extensions = [stepModule.extension, ...joints.calls.extensions]

    this.excludeFromSnapshots(requests)
    const shared = { module, memory: jolt.wasmMemory, extensions, crashReason: this.crashReason }
    await this.workers.start(requests.map((request): Assignment => ({ ...shared, ...request })))
  }

  override step(seconds: number, slices: number): StepResult {
    const { heap, stepModule } = this.world
    try {
      const workers = this.workload.isWorthSharing() ? this.workers.count : 0
      // With none, Jolt queues no job and takes each itself.
      heap.ints[(this.jobSystem + JOBS_WORKER_COUNT) >> 2] = workers
      heap.ints[(stepModule.tables.world + WORLD_WORKER_COUNT) >> 2] = workers
      const result = super.step(seconds, slices)
      const jointedBodies = heap.ints[(stepModule.tables.world + WORLD_JOINTED_COUNT) >> 2]
      this.workload.record(result.bodyCount, jointedBodies, result.contactCount)
      return result
    } catch (cause) {
      // The other threads would wait for ever for the one that was cut off.
      this.workers.end()
      return heap.fail(this.explain(cause))
    }
  }

  override getStats(): EngineStats {
    return { ...super.getStats(), threads: this.world.jolt.threads }
  }

  override dispose(): void {
    this.workers.end()
    super.dispose()
  }

  private get jobSystem(): number {
    return this.world.heap.ints[(this.world.system.joltInterface + INTERFACE_JOB_SYSTEM) >> 2]
  }

  /** A worker may still be putting its last job away when a step has returned, and no job outlasts its step. */
  private excludeFromSnapshots(requests: readonly ThreadRequest[]): void {
    const { ints, map } = this.world.heap
    const { jobSystem } = this
    map.exclude(jobSystem)
    map.excludeAround(ints[(jobSystem + JOBS_BARRIERS) >> 2])
    map.exclude(ints[ints[(jobSystem + JOBS_PAGES) >> 2] >> 2])
    // A thread's structure shares a block with its stack.
    for (const { thread } of requests) map.excludeAround(thread)
  }

  private explain(cause: unknown): PhysicsError {
    const crashReason = new TextDecoder().decode(this.crashReason.filter((byte) => byte !== 0))
    const where = crashReason ? `a worker (${crashReason})` : `a step (${cause})`
    return new PhysicsError('backend-failed', `Jolt failed in ${where}, and this world cannot go on`, { cause })
  }
}

/** Rejects with a `PhysicsError` if no world can be made at all, and with any other if only threads cannot be had. */
export async function createThreadedEngine(
  build: JoltBuild,
  wasmUrl: string | URL | undefined,
  threads: number | 'auto',
  settings: EngineSettings,
): Promise<JoltEngine> {
  if (globalThis.crossOriginIsolated === false || !globalThis.SharedArrayBuffer) {
    const headers = 'Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp'
    throw new Error(`the page is not cross-origin isolated. Serve it over HTTPS with ${headers}`)
  }
  if (build !== 'simd') throw new Error(`the ${build} build has no threads, and only the SIMD build does`)
  const count = threads === 'auto' ? chooseThreadCount() : Math.min(threads, MAX_THREADS)
  const instance = await loadJolt(build, wasmUrl)
  if (count === 1) return new JoltEngine(instance, settings)

  const requests: ThreadRequest[] = []
  instance.jolt.threads = count
  instance.jolt.requestThread = (thread, routine, argument) => requests.push({ thread, routine, argument })
  const engine = new ThreadedEngine(instance, settings)
  await engine.start(instance, requests)
  return engine
}
