/** The lead is this many times the longest recent wait. */
const MARGIN = 1.25
/** Seconds. A worker that needs more slows the game down. */
const MAX_LEAD = 0.25
/** A wait counts as at most this many leads, so that one hitch adds little delay. */
const MAX_GROWTH = 1.5
/** A wait is remembered for one to two times these seconds. */
const MEMORY = 1
/** Seconds. A wait of up to this always counts in full, so that the lead soon recovers from slow motion. */
const USUAL_WAIT = 1 / 30

/**
 * The page's time, in seconds. The picture moves by exactly the seconds of each frame, unless it runs out of ticks. The
 * worker is asked to stay ahead of it by as long as its answers have lately taken, so a change of that lead is never seen.
 */
export class PlaybackClock {
  /** The time of the picture. */
  drawn = 0
  /** The end of the last tick that has arrived. */
  received = 0
  /** The time that the worker is to reach. */
  target = 0
  /** The sum of all frames. */
  private now = 0
  /** The targets that have not arrived, and when each was last set. */
  private readonly targets: number[] = []
  private readonly askedAt: number[] = []
  /** When the last target that has arrived was set. */
  private answeredAt = 0
  /** The longest wait since `periodStart`, and in the period before. */
  private longestWait = USUAL_WAIT / 2
  private longestEarlierWait = 0
  private periodStart = 0

  private get lead(): number {
    return MARGIN * Math.max(this.longestWait, this.longestEarlierWait)
  }

  /** In a pause the picture goes on to the last tick that was asked for. */
  advance(seconds: number, isPaused: boolean): void {
    const { targets, askedAt } = this
    this.now += seconds
    this.drawn = Math.min(this.drawn + seconds, this.received)
    while (targets.length > 0 && targets[0] <= this.received) {
      targets.shift()
      this.answeredAt = askedAt.shift() ?? 0
    }
    this.noteWait(seconds)
    if (!isPaused) this.target = Math.max(this.target, this.drawn + this.lead)
    if (targets.at(-1) !== this.target) targets.push(this.target)
    askedAt[targets.length - 1] = this.now
  }

  private noteWait(seconds: number): void {
    const limit = Math.min(Math.max(MAX_GROWTH * this.lead, USUAL_WAIT), Math.max(MAX_LEAD / MARGIN, 2 * seconds))
    if (this.now - this.periodStart > MEMORY) {
      this.periodStart = this.now
      this.longestEarlierWait = this.longestWait
      this.longestWait = 0
    }
    this.longestWait = Math.max(this.longestWait, Math.min(this.now - this.answeredAt, limit))
  }
}
