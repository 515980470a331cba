// One rally for every controller: rolling hills, and cars that each go round a circle of their own.

export const CARS = 100
export const DT = 1 / 60
export const GRAVITY = 9.81
export const MASS = 1200
export const HALF_EXTENTS = [0.9, 0.4, 2] as const
export const RADIUS = 0.33
export const TRAVEL = 0.2
/** From the middle of the body, front axle first. */
export const HUBS = [1.3, -1.3].flatMap((z) => [0.8, -0.8].map((x) => ({ x, y: -0.37, z })))
/** Radians, which make a circle 19 m across. */
export const STEER_ANGLE = 0.27
/** m/s. */
export const SPEED = 6
/** The terrain has this many samples a side, a metre apart, and is centred on the origin. */
export const SAMPLES = 384

/** Metres between the circles' centres, so that no two cars meet. */
const SPACING = 34
const ROW_LENGTH = 10

const heightAt = (x: number, z: number): number =>
  1.5 * Math.sin(x / 13) * Math.cos(z / 17) + 0.1 * Math.sin(x / 2.3 + z / 3.1)

/** `[row * SAMPLES + column]`, with rows along Z. */
export const HEIGHTS = Float32Array.from({ length: SAMPLES ** 2 }, (_, sample) =>
  heightAt((sample % SAMPLES) - (SAMPLES - 1) / 2, Math.floor(sample / SAMPLES) - (SAMPLES - 1) / 2),
)

export const STARTS = Array.from({ length: CARS }, (_, index): [number, number, number] => {
  const x = ((index % ROW_LENGTH) - ROW_LENGTH / 2) * SPACING
  const z = (Math.floor(index / ROW_LENGTH) - (ROW_LENGTH - 1) / 2) * SPACING
  return [x, heightAt(x, z) + 1, z]
})

export interface Rally {
  name: string
  /** A whole frame, which ends with the world poses in which all bodies and wheels are drawn, in typed arrays. */
  tick(): void
  /** A car's m/s, and how many of its wheels are on the ground. */
  survey(car: number): [speed: number, grounded: number]
  dispose(): void
}
