import { PhysicsError } from '../base/errors.js'
import { beginFrame, draw, endTicks, PHASES, type Stage } from './phases.js'
import type { Simulation } from './simulation.js'

type PhaseName = (typeof PHASES)[number]['name']

/** Runs frames and single phases. It refuses a call that is nested or out of order, and delivers errors at the end. */
export class Scheduler {
  private isRunning = false
  private nextPhase = 0

  constructor(private readonly simulation: Simulation) {}

  /** A frame of `seconds`. With `ticks`, it has exactly that many. */
  frame(name: string, seconds: number, ticks?: number): void {
    const { simulation } = this
    const { clock, status, meter } = simulation
    this.enter(name, 0)
    try {
      beginFrame(simulation, seconds)
      while (!status.isDisposed && (ticks === undefined ? clock.isTickDue : meter.ticks < ticks)) {
        for (let phase = 0; phase < PHASES.length; phase++) this.run(PHASES[phase].stages)
      }
      if (!status.isDisposed) endTicks(simulation)
      if (!status.isDisposed) draw(simulation, clock.alpha)
      meter.end()
    } finally {
      this.leave()
    }
    this.simulation.faults.deliver()
  }

  draw(alpha: number): void {
    this.between('renderTransformSystem', draw, alpha)
  }

  /** Runs `work` between ticks. The callbacks that it runs cannot begin a frame. */
  between<T>(name: string, work: (simulation: Simulation, subject: T) => void, subject: T): void {
    this.enter(name, 0)
    try {
      work(this.simulation, subject)
    } finally {
      this.leave()
    }
    this.simulation.faults.deliver()
  }

  /** The four phases in turn make a frame of one tick, which is not drawn. */
  phase(name: PhaseName): void {
    const { simulation } = this
    const index = PHASES.findIndex((phase) => phase.name === name)
    this.enter(name, index)
    try {
      simulation.changes.gameHasRun = true
      if (index === 0) beginFrame(simulation, 1 / simulation.clock.tickRate)
      this.run(PHASES[index].stages)
      if (index === PHASES.length - 1) {
        if (!simulation.status.isDisposed) endTicks(simulation)
        simulation.meter.end()
      }
      this.nextPhase = (index + 1) % PHASES.length
    } finally {
      this.leave()
    }
    if (this.nextPhase === 0) this.simulation.faults.deliver()
  }

  /** Any callback may dispose the physics, which ends the tick. */
  private run(stages: readonly Stage[]): void {
    for (let i = 0; i < stages.length && !this.simulation.status.isDisposed; i++) stages[i](this.simulation)
  }

  private enter(name: string, phase: number): void {
    this.simulation.assertLive()
    if (this.isRunning) {
      throw new PhysicsError('invalid-state', `${name} was called inside a callback or a system of the same physics`)
    }
    if (phase !== this.nextPhase) {
      throw new PhysicsError('invalid-state', `${name} was called when ${PHASES[this.nextPhase].name} was to come next`)
    }
    this.isRunning = true
  }

  private leave(): void {
    this.isRunning = false
    if (this.nextPhase === 0) this.simulation.clock.inFrame = false
  }
}
