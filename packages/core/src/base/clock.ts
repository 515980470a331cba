import type { Scalar } from './store/columns.js'
import type { StateStore } from './store/state-store.js'

/** The share of a tick by which frame times may fall short and still make it due: 144 × (1 / 144) is not quite 1. */
export const TICK_ROUNDING = 1e-6

/** Turns the seconds of frames into whole ticks. */
export class Clock {
  /** False while the game's code runs between frames. */
  inFrame = false
  private readonly tickLength: Scalar
  private readonly tickCount: Scalar
  private readonly sliceCount: Scalar
  private readonly unusedTicks: Scalar

  constructor(
    store: StateStore,
    private readonly settings: { readonly value: { readonly tickRate: number } },
  ) {
    this.tickLength = store.scalar(1 / this.tickRate)
    this.tickCount = store.scalar()
    this.sliceCount = store.scalar()
    this.unusedTicks = store.scalar()
  }

  get tickRate(): number {
    return this.settings.value.tickRate
  }

  /** The length of the tick that is running, or else of the last one, in seconds. */
  get dt(): number {
    return this.tickLength.value
  }

  /** The number of ticks begun. */
  get ticks(): number {
    return this.tickCount.value
  }

  /** The number of slices begun. */
  get slices(): number {
    return this.sliceCount.value
  }

  /** The time that frames have brought and ticks have not used, in ticks. */
  get backlog(): number {
    return this.unusedTicks.value
  }

  get isTickDue(): boolean {
    return this.backlog >= 1 - TICK_ROUNDING
  }

  get alpha(): number {
    return Math.min(Math.max(this.backlog, 0), 1)
  }

  beginFrame(seconds: number): void {
    this.inFrame = true
    this.unusedTicks.value += seconds * this.tickRate
  }

  beginTick(): void {
    this.tickLength.value = 1 / this.tickRate
    this.unusedTicks.value -= 1
    this.tickCount.value++
  }

  beginSlice(): void {
    this.sliceCount.value++
  }
}

/** The share of something that the next tick takes, if it is to be spread evenly over `ticksLeft` ticks. */
export function shareOfNextTick(ticksLeft: number): number {
  return ticksLeft <= 1 + TICK_ROUNDING ? 1 : 1 / ticksLeft
}
