import { type BodyPlan, GRAVITY, type Scene } from '../frame/scene.js'
import { swarm } from '../frame/scenes/crowds.js'
import { floor, sphere, times } from '../frame/scenes/parts.js'

const BODIES = 5000

function rolling(): Scene {
  const shape = sphere(0.5)
  const balls = times(
    BODIES,
    (i): BodyPlan => ({ shape, position: [2 * (i % 71) - 70, 0.5, 2 * Math.floor(i / 71) - 70], velocity: [3, 0, 0] }),
  )
  return { ...swarm(0), gravity: GRAVITY, bodies: [floor(120), ...balls] }
}

/**
 * Every body moves on every tick, or it would not be sent. The swarm has next to no contacts: it is the least work that so many
 * bodies can be, and so the hardest case.
 */
export const SCENES: Record<string, () => Scene> = { rolling, swarm: () => swarm(BODIES) }

export interface Game {
  /** The name of a scene. */
  data: string
  appearance: { index: number }
}
