import type { Extension } from '../load.js'

/** A worker whose script never arrives must not keep the world from starting. */
const START_TIMEOUT_SECONDS = 20

/** A thread that Jolt has asked for: the address of its structure, and the function to call with `argument`. */
export interface ThreadRequest {
  thread: number
  routine: number
  argument: number
}

/** What scripts/worker.js is given. */
export interface Assignment extends ThreadRequest {
  module: WebAssembly.Module
  memory: WebAssembly.Memory
  extensions: Extension[]
  /** Shared memory, where a worker that traps leaves the reason in UTF-8. */
  crashReason: Uint8Array
}

interface Handle {
  postMessage(assignment: Assignment): void
  terminate(): unknown
}

/** Nothing here is an import, which bundlers would try to resolve for the browser. */
function createWorker(ready: () => void, failed: (reason: string) => void): Handle {
  const node = globalThis.process?.getBuiltinModule?.('node:worker_threads')
  if (node) {
    // The options of this process are for its own script, and some would stop another. The path is kept from bundlers,
    // which would ship the file a second time.
    const path = '../../engine/jolt-worker.js'
    const worker = new node.Worker(new URL(/* webpackIgnore: true */ path, import.meta.url), { execArgv: [] })
    worker.on('error', (error) => failed(error.message))
    worker.once('message', () => {
      worker.unref()
      ready()
    })
    return worker
  }
  // Bundlers find the file by this very expression.
  const worker = new Worker(new URL('../../engine/jolt-worker.js', import.meta.url), { type: 'module' })
  worker.onmessage = ready
  worker.onerror = (event) => {
    event.preventDefault()
    failed(event.message ?? 'its script was not loaded')
  }
  return worker
}

/** The workers of one world. */
export class Workers {
  private readonly handles: Handle[] = []

  get count(): number {
    return this.handles.length
  }

  /** Starts a worker for each assignment, and resolves when all of them run Jolt's code. */
  async start(assignments: readonly Assignment[]): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined
    try {
      await new Promise<void>((resolve, reject) => {
        let readyCount = 0
        const ready = () => ++readyCount === assignments.length && resolve()
        const failed = (reason: string) => reject(new Error(`a worker did not start: ${reason}`))
        timer = setTimeout(failed, START_TIMEOUT_SECONDS * 1000, `it was silent for ${START_TIMEOUT_SECONDS} seconds`)
        for (const assignment of assignments) {
          const worker = createWorker(ready, failed)
          this.handles.push(worker)
          worker.postMessage(assignment)
        }
      })
    } catch (error) {
      this.end()
      throw error
    } finally {
      clearTimeout(timer)
    }
  }

  end(): void {
    for (const worker of this.handles.splice(0)) worker.terminate()
  }
}
