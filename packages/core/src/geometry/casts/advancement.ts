import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Touch } from '../touch.js'

/**
 * Conservative advancement: measure the gap between two convex shapes, move on by as much as cannot skip a hit, and
 * repeat. A subclass says how A and B move and what counts as a hit. Numbers travel in fields, which makes no garbage.
 */
export abstract class Advancement<A, B> {
  /** How far the search has got, and where it ends: seconds, or for a cast metres. Set both before `run`. */
  protected time = ANY_DOUBLE
  protected limit = ANY_DOUBLE
  /** Metres between the shapes at `time`; negative in an overlap. */
  protected gap = ANY_DOUBLE
  /** The metres by which the gap shrinks in a unit of `time`. */
  protected closing = ANY_DOUBLE
  protected steps = 0
  private readonly aimedDepth: number = ANY_DOUBLE

  /** Each step aims at an overlap of `aimedDepth` metres. */
  constructor(
    private readonly maxSteps: number,
    aimedDepth = 0,
  ) {
    this.aimedDepth = aimedDepth
  }

  /** Returns whether the shapes hit. The fields and `out` keep the last measurement. */
  protected run(a: A, b: B, out: Touch): boolean {
    for (this.steps = 0; ; this.steps++) {
      this.measure(a, b, out)
      if (this.touches()) return true
      if (this.steps === this.maxSteps) return this.hitsWhenOutOfSteps()
      if (this.staysClear(a, b, out)) return false
      this.advance(a, b)
    }
  }

  /** Places the shapes at `time`, and sets `gap`. This or `staysClear` sets what `advance` needs. */
  protected abstract measure(a: A, b: B, out: Touch): void

  protected abstract touches(): boolean

  /** Whether no hit is possible between `time` and `limit`. */
  protected abstract staysClear(a: A, b: B, out: Touch): boolean

  /** Stopping short of an obstacle is safer than passing through it. */
  protected hitsWhenOutOfSteps(): boolean {
    return true
  }

  /** A step of Newton's method. The gap is convex in time for shapes that do not turn, so it never overshoots. */
  protected advance(_a: A, _b: B): void {
    this.time += (this.gap + this.aimedDepth) / this.closing
  }

  /** Takes `time` back from an overlap to where the surfaces first met. `closing` must be positive. */
  protected backToSurface(): void {
    this.time = Math.max(0, this.time + this.gap / this.closing)
  }
}
