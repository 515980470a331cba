import type { Callbacks } from '../base/callbacks.js'
import type { OccasionalSystems } from '../base/occasional-systems.js'
import type { EventLog } from '../state/contacts/event-log.js'
import type { Simulation } from './simulation.js'
import { FrameMeter, now } from './stats.js'
import { finishSlice, planTick, sendChanges, stepEngine } from './step.js'

/** The frame and the tick, phase by phase. */
export class Pipeline {
  readonly meter = new FrameMeter()
  /** Whether the game's code has run since live fields were last looked at. */
  private gameHasRun = true
  private events: EventLog | undefined

  constructor(private readonly simulation: Simulation) {}

  /** A frame of `seconds`. With `ticks`, it has exactly that many. */
  frame(seconds: number, ticks?: number): void {
    const { clock, status } = this.simulation
    this.beginFrame(seconds)
    while (!status.isDisposed && (ticks === undefined ? clock.isTickDue : this.meter.ticks < ticks)) this.tick()
    if (!status.isDisposed) this.endTicks()
    if (!status.isDisposed) this.draw(clock.alpha)
    this.meter.end()
  }

  private tick(): void {
    const { status } = this.simulation
    this.beginTick()
    if (!status.isDisposed) this.syncBeforeStep()
    if (!status.isDisposed) this.step()
    if (!status.isDisposed) this.syncAfterStep()
    if (!status.isDisposed) this.callListeners()
    this.finishTick()
  }

  beginFrame(seconds: number): void {
    const { clock, hooks, kinematics, forces, status } = this.simulation
    this.meter.begin()
    hooks.onFrame.run(seconds)
    if (status.isDisposed) return
    this.gameHasRun = true
    this.catchUp()
    clock.inFrame = true
    clock.backlog += seconds * clock.tickRate
    kinematics.beginFrame()
    forces.beginFrame(seconds)
  }

  beginTick(): void {
    // The first tick of a frame has caught up already. Doing so on every tick hides where frames begin.
    this.catchUp()
    this.simulation.clock.beginTick()
    this.meter.ticks++
    this.runSystems(this.simulation.hooks.onTick)
  }

  syncBeforeStep(): void {
    const { assembler, interpolation, hooks } = this.simulation
    this.catchUp()
    assembler.startNewBodies()
    interpolation.endNewEntities()
    this.runSystems(hooks.beforeStep)
  }

  step(): void {
    const { simulation, meter } = this
    const { bodies, colliders, kinematics, forces, lifecycle } = simulation
    this.catchUp()
    kinematics.advanceTargets()
    this.runMovers()
    if (simulation.status.isDisposed) return
    sendChanges(simulation)
    bodies.stepped.clear()
    bodies.wokeThisTick.clear()
    meter.slices = planTick(simulation)
    for (let slice = 0; slice < meter.slices; slice++) {
      const start = now()
      const result = stepEngine(simulation, meter.slices)
      meter.stepTime += now() - start
      finishSlice(simulation, result, slice, meter.slices)
    }
    forces.endTick()
    bodies.changedByGame.clear()
    colliders.changed.clear()
    this.events = lifecycle.conclude()
  }

  syncAfterStep(): void {
    this.simulation.readBack.publish()
  }

  callListeners(): void {
    const { delivery, recorder, jointMonitor, hooks } = this.simulation
    this.runIfDue(hooks.beforeListeners)
    if (this.events && this.events.order.count > 0) {
      this.gameHasRun = true
      delivery.deliver(this.events, recorder.round - 1)
    }
    if (jointMonitor.hasBreaks) {
      this.gameHasRun = true
      jointMonitor.deliver(hooks.onJointBreak)
    }
    this.runIfDue(hooks.afterContacts)
  }

  finishTick(): void {
    this.runSystems(this.simulation.hooks.afterTick)
  }

  /**
   * What the last tick's callbacks and systems wrote belongs to that tick, not to the time between frames. For anything
   * but a kinematic body that only changes how it is drawn, which is worth a look at every field after systems alone.
   */
  endTicks(): void {
    const { hooks, changes, kinematics, bodies } = this.simulation
    if (!hooks.afterTick.isEmpty) this.catchUp()
    if (this.gameHasRun) {
      for (let i = 0; i < kinematics.all.count; i++) changes.notice(bodies.entity[kinematics.all.items[i]])
    }
    changes.apply()
  }

  draw(alpha: number): void {
    const { interpolation, hooks } = this.simulation
    interpolation.draw(alpha)
    hooks.onRenderTransforms.run(interpolation.drawn.items, interpolation.drawn.count)
  }

  /** A game with a scheduler of its own may have run anything since the last phase. */
  expectChanges(): void {
    this.gameHasRun = true
  }

  private catchUp(): void {
    const { changes } = this.simulation
    if (this.gameHasRun) changes.noticeAll()
    this.gameHasRun = false
    changes.apply()
  }

  private runMovers(): void {
    const { changes, assembler, hooks } = this.simulation
    if (hooks.afterTargets.isEmpty) return
    changes.apply()
    assembler.startNewBodies()
    this.runSystems(hooks.afterTargets)
  }

  private runIfDue(systems: OccasionalSystems): void {
    const { clock } = this.simulation
    if (systems.run(clock.dt, clock.ticks - 1)) this.gameHasRun = true
  }

  private runSystems(systems: Callbacks<number, number>): void {
    if (systems.isEmpty) return
    const { clock } = this.simulation
    this.gameHasRun = true
    systems.run(clock.dt, clock.ticks - 1)
  }
}
