import { getStats, renderTransformSystem } from '@bitphys/core'
import { createDebugView, type DebugSwitches, type DebugView } from '@bitphys/three-sync'
import { Hand } from '../stage/hand.js'
import type { Stage } from '../stage/stage.js'
import { BACKEND_NAMES, type BackendName } from './backends.js'

/** The weight of the newest frame in the times that are shown. */
const SMOOTHING = 0.1

/** A stage as the page runs it: with a hand, debug lines and a stopwatch. The split view has two. */
export class Run {
  readonly hand: Hand
  readonly debug: DebugView
  /** Smoothed milliseconds for each picture. `frame` is everything but rendering. */
  readonly times = { frame: 0, step: 0, sync: 0 }
  private readonly spent = { frame: 0, step: 0, sync: 0 }
  /** The most slices of a tick since this was last set to zero. */
  mostSlices = 0

  constructor(readonly stage: Stage) {
    this.hand = new Hand(stage)
    this.debug = createDebugView(stage.physics)
    stage.scene.add(this.debug.object)
    stage.physics.afterTick(() => {
      this.mostSlices = Math.max(this.mostSlices, getStats(stage.physics).slices)
    })
  }

  /** The engine that is running now. */
  get backend(): BackendName {
    const { backend } = getStats(this.stage.physics)
    const name = BACKEND_NAMES.find((name) => name === backend)
    if (!name) throw new Error(`The sandbox does not list the backend "${backend}"`)
    return name
  }

  simulate(seconds: number): void {
    const start = performance.now()
    this.stage.simulate(seconds)
    this.spent.frame += performance.now() - start
    const { stepTime, syncTime } = getStats(this.stage.physics)
    this.spent.step += 1000 * stepTime
    this.spent.sync += 1000 * syncTime
  }

  draw({ colliders, contacts, centersOfMass, joints, interpolate }: DebugSwitches & { interpolate: boolean }): void {
    const start = performance.now()
    if (!interpolate) renderTransformSystem(this.stage.physics, 1)
    this.stage.draw()
    Object.assign(this.debug, { colliders, contacts, centersOfMass, joints }).update()
    this.spent.frame += performance.now() - start

    for (const name of ['frame', 'step', 'sync'] as const) {
      this.times[name] += SMOOTHING * (this.spent[name] - this.times[name])
      this.spent[name] = 0
    }
  }
}
