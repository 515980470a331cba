import type { Archive, Serializable } from './archive.js'

/** The share of a tick by which frame times may fall short and still make it due: 144 × (1 / 144) is not quite 1. */
export const TICK_ROUNDING = 1e-6

/** Turns the seconds of frames into whole ticks. */
export class Clock implements Serializable {
  // Plain fields and not scalars of the store: they are read for every body, and getters cost a swarm 10%.
  /** The length of the tick that is running, or else of the last one, in seconds. */
  dt: number
  /** The number of ticks begun. */
  ticks = 0
  /** The number of the next tick, as the game knows it. It equals `ticks` unless a network state has set it. */
  nextTick = 0
  /** The number of slices begun. */
  slices = 0
  /** True from the start of a tick to its end. */
  inTick = false
  /** The time that frames have brought and ticks have not used, in ticks. */
  backlog = 0
  /** False while the game's code runs between frames. */
  inFrame = false
  /** The most ticks that had run when a snapshot was restored. No restore lowers it. */
  private ticksReached = 0

  constructor(private readonly settings: { readonly value: { readonly tickRate: number } }) {
    this.dt = 1 / this.tickRate
  }

  get tickRate(): number {
    return this.settings.value.tickRate
  }

  get isTickDue(): boolean {
    return this.backlog >= 1 - TICK_ROUNDING
  }

  /** It is 0 within a tick, which must not learn how much of its frame is left. */
  get alpha(): number {
    return this.inTick ? 0 : Math.min(Math.max(this.backlog, 0), 1)
  }

  /** Whether the tick that is running, or else the next one, has run before. */
  get isReplaying(): boolean {
    return this.nextTick < this.ticksReached + (this.inTick ? 1 : 0)
  }

  beginFrame(seconds: number): void {
    this.inFrame = true
    this.backlog += seconds * this.tickRate
  }

  beginTick(): void {
    this.inTick = true
    this.dt = 1 / this.tickRate
    this.backlog -= 1
    this.ticks++
    this.nextTick++
  }

  serialize(archive: Archive): void {
    if (archive.isLoading) this.ticksReached = Math.max(this.ticksReached, this.nextTick)
    this.dt = archive.double(this.dt)
    this.ticks = archive.int(this.ticks)
    this.nextTick = archive.int(this.nextTick)
    this.slices = archive.int(this.slices)
    this.backlog = archive.double(this.backlog)
  }
}

/** The share of something that the next tick takes, if it is to be spread evenly over `ticksLeft` ticks. */
export function shareOfNextTick(ticksLeft: number): number {
  return ticksLeft <= 1 + TICK_ROUNDING ? 1 : 1 / ticksLeft
}
