import { seededRandom } from '../harness.js'

// One walk for every controller: rolling hills, and characters that each go round a circle of their own.

export const WALKERS = 200
export const DT = 1 / 60
export const GRAVITY = 9.81
export const RADIUS = 0.3
export const HEIGHT = 1.8
export const STEP_HEIGHT = 0.35
export const SNAP_DISTANCE = 0.4
export const MAX_SLOPE = (50 * Math.PI) / 180
/** The terrain has this many samples a side, a metre apart, and is centred on the origin. */
export const SAMPLES = 128

/** m/s and rad/s, which make a circle 5 m across. */
const SPEED = 4
const TURN_RATE = 1.6
/** Metres between the circles' centres, so that no two characters meet. */
const SPACING = 7
const ROW_LENGTH = 15

export function heightAt(x: number, z: number): number {
  return 2 * Math.sin(x / 7) * Math.cos(z / 9) + 0.4 * Math.sin(x / 1.3 + z / 1.7)
}

/** `[row * SAMPLES + column]`, with rows along Z. */
export const HEIGHTS = Float32Array.from({ length: SAMPLES ** 2 }, (_, sample) =>
  heightAt((sample % SAMPLES) - (SAMPLES - 1) / 2, Math.floor(sample / SAMPLES) - (SAMPLES - 1) / 2),
)

const random = seededRandom(7)
const phases = Array.from({ length: WALKERS }, () => 2 * Math.PI * random())

/** Where each one's feet start, a little above the ground. */
export const STARTS = phases.map((phase, index): [number, number, number] => {
  const x = ((index % ROW_LENGTH) - ROW_LENGTH / 2) * SPACING + (SPEED / TURN_RATE) * Math.sin(phase)
  const z = (Math.floor(index / ROW_LENGTH) - ROW_LENGTH / 2) * SPACING - (SPEED / TURN_RATE) * Math.cos(phase)
  return [x, heightAt(x, z) + 0.3, z]
})

export const moveX = (walker: number, tick: number) => SPEED * Math.cos(phases[walker] + TURN_RATE * DT * tick)
export const moveZ = (walker: number, tick: number) => SPEED * Math.sin(phases[walker] + TURN_RATE * DT * tick)

export interface Walk {
  name: string
  tick(): void
  /** Shows that the controllers have made the same walk. */
  survey(): { grounded: number; distance: number }
  dispose(): void
}

/** `read` gives a character's x and z, and whether it is on the ground. */
export function survey(read: (walker: number) => [number, number, boolean]): ReturnType<Walk['survey']> {
  let [grounded, distance] = [0, 0]
  for (const [walker, start] of STARTS.entries()) {
    const [x, z, isGrounded] = read(walker)
    grounded += isGrounded ? 1 : 0
    distance += Math.hypot(x - start[0], z - start[2]) / WALKERS
  }
  return { grounded, distance }
}
