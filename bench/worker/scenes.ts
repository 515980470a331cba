import type { Scene } from '../frame/scene.js'
import { swarm } from '../frame/scenes/crowds.js'
import { spacedPyramid } from '../frame/scenes/piles.js'

const BODIES = 5000

/** Nothing sleeps. The swarm is the least work that so many bodies can be, which makes it the harder case. */
export const SCENES: Record<string, () => Scene> = {
  swarm: () => swarm(BODIES),
  pyramid() {
    const scene = spacedPyramid(25)
    return { ...scene, bodies: scene.bodies.slice(0, BODIES + 1) }
  },
}

export interface Game {
  /** The name of a scene. */
  data: string
  appearance: { index: number }
}
