import type { Shape } from '@bitphys/core'
import { box, capsule, cylinder, seededRandom, sphere, turn } from '../../parity/context.js'
import { boxMesh } from '../../parity/features/characters/character-context.js'
import { gridMesh } from '../../parity/shapes/surfaces.js'

const random = seededRandom(5)

/** One of each type that a dynamic body can have, about half a metre across. */
export const SHAPES: Shape[] = [
  box(0.25, 0.2, 0.3),
  sphere(0.25),
  capsule(0.15, 0.2),
  cylinder(0.25, 0.2),
  { type: 'hull', points: Array.from({ length: 48 }, () => random() * 0.6 - 0.3) },
  boxMesh(0.2, 0.25, 0.15),
  {
    type: 'compound',
    children: [
      { shape: box(0.15), position: [-0.2, 0, 0], rotation: turn([0, 1, 0], 0.5) },
      { shape: { type: 'compound', children: [{ shape: sphere(0.15), position: [0.2, 0, 0] }] } },
    ],
  },
]

/** Each is 10 m across and up to 0.3 m high. */
export const BUMPY_MESH = gridMesh(10, 1, () => random() * 0.3)
export const BUMPY_FIELD: Shape = {
  type: 'heightfield',
  heights: Array.from({ length: 121 }, () => random() * 0.3),
  rows: 11,
  columns: 11,
}
