/** The share of a tick by which frame times may fall short and still make it due: 144 × (1 / 144) is not quite 1. */
export const TICK_ROUNDING = 1e-6

/** Turns the seconds of frames into whole ticks. */
export class Clock {
  /** The length of the tick that is running, or else of the last one, in seconds. */
  dt: number
  /** The number of ticks begun. */
  ticks = 0
  /** The number of slices begun. */
  slices = 0
  /** The time that frames have brought and ticks have not used, in ticks. */
  backlog = 0
  /** False while the game's code runs between frames. */
  inFrame = false

  constructor(public tickRate: number) {
    this.dt = 1 / tickRate
  }

  get isTickDue(): boolean {
    return this.backlog >= 1 - TICK_ROUNDING
  }

  get alpha(): number {
    return Math.min(Math.max(this.backlog, 0), 1)
  }

  beginTick(): void {
    this.dt = 1 / this.tickRate
    this.backlog -= 1
    this.ticks++
  }
}

/** The share of something that the next tick takes, if it is to be spread evenly over `ticksLeft` ticks. */
export function shareOfNextTick(ticksLeft: number): number {
  return ticksLeft <= 1 + TICK_ROUNDING ? 1 : 1 / ticksLeft
}
