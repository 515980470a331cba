import { type BodyPlan, GRAVITY, type Scene } from '../scene.js'
import { box, capsule, fixed, floor, hillHeight, hills, noise, rock, sphere, terrain, times } from './parts.js'

const RESTING = { gravity: GRAVITY, frames: 60, agreement: { meanHeight: 0.4 } }

function layersOf(count: number, place: (x: number, z: number, layer: number) => BodyPlan): BodyPlan[] {
  return times(count, (layer) => {
    const side = count - layer
    return times(side * side, (i) => place(Math.floor(i / side) - (side - 1) / 2, (i % side) - (side - 1) / 2, layer))
  }).flat()
}

/** Boxes that touch their neighbours and drop onto each other, as in Jolt's own test. */
export function pyramid(): Scene {
  const shape = box(1)
  const boxes = layersOf(15, (x, z, layer) => ({ shape, position: [2 * x - 1, 1 + 2.5 * layer, 2 * z - 1] }))
  return { ...RESTING, bodies: [floor(50), ...boxes], warmUp: 90 }
}

/** Boxes 5 cm apart. */
export function spacedPyramid(layers = 15): Scene {
  const shape = box(0.5)
  const boxes = layersOf(layers, (z, x, layer) => ({ shape, position: [1.05 * x, layer + 0.5, 1.05 * z] }))
  return { ...RESTING, bodies: [floor(50), ...boxes], warmUp: 80 }
}

export function valleyHeight(x: number, z: number): number {
  return 5 * Math.sin((x / 3 + 50) / 2) * Math.cos((z / 3 + 50) / 2)
}

/** Columns of four bodies over steep valleys of large triangles, as in Jolt's own test. */
export function valleys(heightOf = (_x: number, _z: number, level: number) => 8 + 3 * level): Scene {
  const shapes = [box(0.5, 0.75, 1), sphere(0.5), capsule(0.5, 0.75), box(0.6)]
  const props = times(21 * 21, (i) => {
    const [x, z] = [7.5 * (Math.floor(i / 21) - 10), 7.5 * ((i % 21) - 10)]
    return shapes.map((shape, level): BodyPlan => ({ shape, position: [x, heightOf(x, z, level), z] }))
  })
  return { ...RESTING, bodies: [fixed(terrain(100, 3, valleyHeight)), ...props.flat()], warmUp: 120 }
}

export function hillside(): Scene {
  const shapes = [box(0.5), sphere(0.5), capsule(0.25, 0.5)]
  const props = times(42 * 42, (i): BodyPlan => {
    const [x, z] = [2 * (i % 42) - 41, 2 * Math.floor(i / 42) - 41]
    return { shape: shapes[i % 3], position: [x, hillHeight(x, z) + 1.5, z] }
  })
  return { ...RESTING, bodies: [fixed(hills()), ...props], warmUp: 110 }
}

export function hulls(): Scene {
  const next = noise(3)
  const shapes = times(52, (i) => rock(12 + (i % 13), next))
  const walls = [-8, 8].flatMap((side) => [fixed(box(1, 8, 9), [side, 8, 0]), fixed(box(7, 8, 1), [0, 8, side])])
  const across = (place: number): number => ((place % 11) - 5) * 1.22 + 0.1 * next()
  const rocks = times(
    1000,
    (i): BodyPlan => ({
      shape: shapes[i % 52],
      position: [across(i), 0.6 + Math.floor(i / 121) * 1.16, across(Math.floor(i / 11))],
    }),
  )
  const bodies = [floor(50), ...walls, ...rocks]
  return { bodies, gravity: GRAVITY, warmUp: 90, frames: 50, agreement: { meanHeight: 0.3 } }
}
