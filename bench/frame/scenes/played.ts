// Scenes in which the game does something on every frame.

import { Vector3 } from 'three'
import { type BodyPlan, DT, GRAVITY, type Input, type KinematicTarget, type Ray, type Scene } from '../scene.js'
import { box, capsule, fixed, floor, noise, rock, sphere, terrain, times } from './parts.js'
import { valleyHeight, valleys } from './piles.js'

/** The bodies start near the ground, so that all have landed when the rays begin. */
export function rays(): Scene {
  const next = noise(5)
  const ray = (): Ray => ({
    origin: [160 * next(), 9 + 2 * next(), 160 * next()],
    direction: new Vector3(next(), -0.25 + 0.45 * next(), next()).normalize().toArray(),
    reach: 50,
  })
  return {
    ...valleys((x, z, level) => valleyHeight(x, z) + 2 + 2.4 * level),
    input: (frame) => (frame < 100 ? {} : { rays: times(5000, ray) }),
    sleeps: true,
    warmUp: 110,
    frames: 25,
    agreement: { meanHeight: 0.5, hits: 0.01, hitDistance: 0.02 },
  }
}

/** Debris that lands and lasts for 15 frames. */
export function churn(): Scene {
  const shapes = [box(0.25), sphere(0.25), capsule(0.15, 0.1)]
  const piece = (serial: number): BodyPlan => ({
    shape: shapes[serial % 3],
    position: [(serial % 80) - 40, 0.5, Math.floor((serial % 6400) / 80) - 40],
    velocity: [0, -1, 0],
  })
  const input = (frame: number): Input => ({
    replace: times(200, (i) => ({ index: 1 + ((200 * frame + i) % 3000), body: piece(3000 + 200 * frame + i) })),
  })
  const agreement = { meanHeight: 0.02, begun: 0.1, ended: 0.1 }
  return { bodies: [floor(50), ...times(3000, piece)], input, gravity: GRAVITY, warmUp: 60, frames: 60, agreement }
}

export function kinematic(): Scene {
  const deck = box(1, 0.2, 1)
  const shapes = [box(0.4), box(0.3, 0.4, 0.5)]
  const spots = times(1000, (i) => ({ x: (i % 32) * 3.2, z: Math.floor(i / 32) * 3.2 }))
  const decks = spots.map(({ x, z }): BodyPlan => ({ shape: deck, position: [x, 0, z], motion: 'kinematic' }))
  const riders = spots.map(({ x, z }, i): BodyPlan => ({ shape: shapes[i % 2], position: [x + 0.2, 0.6, z] }))
  function input(frame: number): Input {
    const ease = 1 - Math.cos((frame + 1) * DT)
    const targets = spots.map(
      ({ x, z }, index): KinematicTarget => ({
        index,
        position: [x + 0.3 * ease, (1 + (index % 7) / 7) * ease, z],
        rotation: [0, Math.sin(ease / 2), 0, Math.cos(ease / 2)],
      }),
    )
    return { targets }
  }
  const bodies = [...decks, ...riders]
  return { bodies, input, gravity: GRAVITY, warmUp: 90, frames: 90, agreement: { meanHeight: 0.05 } }
}

/** Mixed bodies in a bumpy bowl, of which ten a second are thrown in anew at about 20 m/s. */
export function small(): Scene {
  const next = noise(17)
  const shapes = [box(0.5), sphere(0.4), capsule(0.3, 0.5), rock(16, next), box(0.6, 0.2, 0.4)]
  const bumps = (x: number, z: number): number => 0.3 * Math.sin(x / 1.5 + 20) * Math.cos(z / 1.5 + 20)
  const bowl = terrain(40, 1.5, (x, z) => bumps(x, z) + 25 * (Math.max(Math.abs(x), Math.abs(z)) / 30) ** 8)
  const props = times(
    150,
    (i): BodyPlan => ({ shape: shapes[i % 5], position: [((i % 13) - 6) * 2, 1.5, (Math.floor(i / 13) - 6) * 2] }),
  )
  const thrown = (serial: number): BodyPlan => ({
    shape: shapes[serial % 5],
    position: [20 * next(), 6, 20 * next()],
    velocity: [16 * next(), -19, 16 * next()],
  })
  return {
    bodies: [fixed(bowl), ...props],
    input: (frame) => (frame % 6 ? {} : { replace: [{ index: 1 + ((frame / 6) % 150), body: thrown(frame / 6) }] }),
    gravity: GRAVITY,
    sleeps: true,
    ccd: true,
    warmUp: 600,
    frames: 600,
    agreement: { meanHeight: 0.3 },
  }
}
