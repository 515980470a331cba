import { PhysicsError } from '../base/errors.js'
import { Pipeline } from './phases.js'
import type { Simulation } from './simulation.js'

/** The phases of a tick that a game with its own scheduler calls, in their order. */
const PHASES = ['prePhysicsSystem', 'stepSystem', 'postPhysicsSystem', 'contactSystem'] as const

export type Phase = (typeof PHASES)[number]

/** Lets the game start frames and phases only when that can work, and hands it the errors found in them. */
export class Scheduler {
  readonly pipeline: Pipeline
  private isRunning = false
  private nextPhase = 0

  constructor(private readonly simulation: Simulation) {
    this.pipeline = new Pipeline(simulation)
  }

  frame(name: string, seconds: number, ticks?: number): void {
    this.enter(name, 0)
    try {
      this.pipeline.frame(seconds, ticks)
    } finally {
      this.leave()
    }
    this.simulation.faults.deliver()
  }

  draw(alpha: number): void {
    this.enter('renderTransformSystem', 0)
    try {
      this.pipeline.draw(alpha)
    } finally {
      this.leave()
    }
    this.simulation.faults.deliver()
  }

  /** The four phases in turn make a frame of one tick, which is not drawn. */
  phase(phase: Phase): void {
    const index = PHASES.indexOf(phase)
    this.enter(phase, index)
    try {
      this.pipeline.expectChanges()
      this.runPhase(phase)
      this.nextPhase = (index + 1) % PHASES.length
    } finally {
      this.leave()
    }
    if (this.nextPhase === 0) this.simulation.faults.deliver()
  }

  private runPhase(phase: Phase): void {
    const { pipeline } = this
    const { clock, status } = this.simulation
    if (phase === 'prePhysicsSystem') {
      pipeline.beginFrame(1 / clock.tickRate)
      if (!status.isDisposed) pipeline.beginTick()
      if (!status.isDisposed) pipeline.syncBeforeStep()
    } else if (phase === 'stepSystem') pipeline.step()
    else if (phase === 'postPhysicsSystem') pipeline.syncAfterStep()
    else {
      pipeline.callListeners()
      pipeline.finishTick()
      if (!status.isDisposed) pipeline.endTicks()
      pipeline.meter.end()
    }
  }

  private enter(name: string, phase: number): void {
    this.simulation.assertLive()
    if (this.isRunning) {
      throw new PhysicsError('invalid-state', `${name} was called inside a callback or a system of the same physics`)
    }
    if (phase !== this.nextPhase) {
      throw new PhysicsError('invalid-state', `${name} was called when ${PHASES[this.nextPhase]} was to come next`)
    }
    this.isRunning = true
  }

  private leave(): void {
    this.isRunning = false
    if (this.nextPhase === 0) this.simulation.clock.inFrame = false
  }
}
