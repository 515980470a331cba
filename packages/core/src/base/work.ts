/** A long job that can pause: it yields after each step, none of which takes much over half a millisecond. */
export type Work<Result = void> = Generator<void, Result, void>

/** The items in a step of a plain loop, which is short even before V8 has compiled it. */
const ITEMS_PER_STEP = 512
/** The same for a copy of memory. */
export const WORDS_PER_STEP = 0x8000

/** Does all that is left of some work, without a pause. */
export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next()
    if (step.done) return step.value
  }
}

/** Calls `run` with runs of indices that together go from 0 to `count`, and pauses after each. */
export function* inSteps(count: number, run: (from: number, to: number) => void, size = ITEMS_PER_STEP): Work {
  for (let from = 0; from < count; from += size) {
    run(from, Math.min(from + size, count))
    yield
  }
}
