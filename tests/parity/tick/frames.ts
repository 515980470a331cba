import { seededRandom } from '../context.js'

/** Ways of cutting time into frames: each makes a function that gives the next frame's seconds. */
export const FRAME_RATES: Record<string, () => () => number> = {
  '30 fps': () => () => 1 / 30,
  '60 fps': () => () => 1 / 60,
  '75 fps': () => () => 1 / 75,
  '144 fps': () => () => 1 / 144,
  '240 fps': () => () => 1 / 240,
  uneven: () => {
    const random = seededRandom(7)
    return () => 0.003 + random() * 0.035
  },
}
