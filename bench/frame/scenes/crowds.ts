import { type BodyPlan, GRAVITY, type Scene } from '../scene.js'
import { box, fixed, floor, noise, sphere, times } from './parts.js'

/** Drifting spheres that seldom touch. */
export function swarm(count = 10_000): Scene {
  const next = noise(7)
  const shape = sphere(0.3)
  const side = Math.ceil(Math.cbrt(count))
  const bodies = times(
    count,
    (i): BodyPlan => ({
      shape,
      position: [(i % side) * 4, (Math.floor(i / side) % side) * 4, Math.floor(i / side ** 2) * 4],
      velocity: [next() * 3, next() * 3 + 2, next() * 3],
    }),
  )
  return { bodies, gravity: 0, warmUp: 20, frames: 60, agreement: { meanHeight: 0.4 } }
}

export function denseSwarm(): Scene {
  const next = noise(7)
  const shape = sphere(0.5)
  const bodies = times(
    10_000,
    (i): BodyPlan => ({
      shape,
      position: [(i % 22) * 3, Math.floor(i / 484) * 3, (Math.floor(i / 22) % 22) * 3],
      velocity: [next() * 2, next() * 2, next() * 2],
    }),
  )
  return { bodies, gravity: 0, warmUp: 80, frames: 200, agreement: { meanHeight: 0.4 } }
}

/** The crates fall asleep during the warm-up. The balls land after about 540 frames. */
export function level(): Scene {
  const [crate, ball] = [box(0.5), sphere(0.3)]
  const crates = times(
    10_000,
    (i): BodyPlan => ({ shape: crate, position: [(i % 100) * 3 - 150, 0.5, Math.floor(i / 100) * 3 - 150] }),
  )
  const balls = times(100, (i): BodyPlan => ({ shape: ball, position: [i * 3 - 150, 400, 0] }))
  const bodies = [floor(160), ...crates, ...balls]
  return { bodies, gravity: GRAVITY, sleeps: true, warmUp: 180, frames: 120, agreement: { meanHeight: 0.4 } }
}

/** Spheres cross the sensors in lanes. All start outside, because Havok does not report one that starts deep inside. */
export function sensors(): Scene {
  const next = noise(13)
  const [zone, ball] = [box(2), sphere(0.3)]
  const speeds = times(150, (lane) => (lane % 2 ? 1 : -1) * (4.5 + 3 * next()))
  const zones = times(500, (i) => ({ ...fixed(zone, [(i % 20) * 6, 0, Math.floor(i / 20) * 6]), sensor: true }))
  const balls = times(
    3000,
    (i): BodyPlan => ({
      shape: ball,
      position: [(i % 20) * 6 + 3 + 1.2 * next(), 2 * next(), Math.floor(i / 20) - 2.5],
      velocity: [speeds[Math.floor(i / 20)], 0, 0],
    }),
  )
  const agreement = { meanHeight: 0.02, begun: 0.03, ended: 0.03 }
  return { bodies: [...zones, ...balls], gravity: 0, warmUp: 90, frames: 90, agreement }
}
