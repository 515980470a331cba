import { type Physics, renderTransformSystem } from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import { TICK_ROUNDING } from '../../base/clock.js'
import type { Simulation } from '../../tick/simulation.js'
import { now } from '../../tick/stats.js'
import type { Advance, Frame, GameTypes } from '../messages.js'
import type { FrameWriter } from './frame-writer.js'

declare class MessageChannel {
  port1: { onmessage: () => void; close(): void }
  port2: { postMessage(message: unknown): void }
}

/** Seconds of ticking after which a worker that is behind reads its messages, so that input does not wait for it. */
const LONGEST_RUN = 0.008

/** Runs `task` after the messages that are waiting. A timer would add 4 ms. */
function afterMessages(task: () => void): void {
  const { port1, port2 } = new MessageChannel()
  port1.onmessage = () => {
    port1.close()
    task()
  }
  port2.postMessage(0)
}

/** Runs the ticks that the page asks for, and sends a frame for each. */
export class Ticker<Game extends GameTypes> {
  private readonly simulation: Simulation
  /** The seconds that have been sent, and those that are asked for. */
  private time = 0
  private target = 0
  private isPolled = false
  private isWaiting = false

  constructor(
    private readonly physics: Physics,
    private readonly writer: FrameWriter<Game>,
    private readonly post: (frame: Frame<Game>) => void,
    private readonly report: (thrown: unknown) => void,
  ) {
    this.simulation = simulationOf(physics)
  }

  advance({ time, poll, buffers, lists }: Omit<Advance, 'bitphys'>): void {
    this.writer.spareBuffers.push(...buffers)
    this.writer.lists.wanted = lists
    this.target = time
    this.isPolled ||= poll
    if (!this.isWaiting) this.run()
  }

  /** Sends the events that are left when the world is disposed. */
  flush(): void {
    this.post(this.writer.finish(this.time, this.time))
  }

  private readonly run = (): void => {
    const deadline = now() + LONGEST_RUN
    this.isWaiting = false
    while (this.time < this.target && !this.simulation.status.isDisposed) {
      if (now() > deadline) {
        this.isWaiting = true
        afterMessages(this.run)
        return
      }
      this.frame(true)
    }
    if (this.isPolled) this.frame(false)
    this.isPolled = false
  }

  private frame(hasTick: boolean): void {
    const { physics, writer } = this
    const { clock, interpolation, status } = this.simulation
    this.attempt(() => (hasTick ? physics.tick() : physics.update(0)))
    // A tick ends by drawing its start, unless the game has left part of a frame over.
    if (hasTick && interpolation.alpha > TICK_ROUNDING) this.attempt(() => renderTransformSystem(physics, 0))
    if (hasTick) this.attempt(() => writer.readStart())
    this.attempt(() => renderTransformSystem(physics, 1))
    this.attempt(() => writer.readEnd())
    if (status.isDisposed) return
    const start = this.time
    if (hasTick) this.time += clock.dt
    this.post(writer.finish(start, this.time))
  }

  private attempt(work: () => void): void {
    try {
      if (!this.simulation.status.isDisposed) work()
    } catch (thrown) {
      this.report(thrown)
    }
  }
}
