import type { Vec3 } from '@bitphys/core'
import { COLORS } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { box, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import { join } from './join.js'

const PLANKS = 12
/** Metres. */
const SPAN = 7.2
const SAG = 0.5

/** Adds a bridge of hinged planks along X, and returns its joints. `middle` is halfway between the tops of its piers. */
export function addBridge(stage: Stage, [x, height, z]: Vec3, breakForce: number): number[] {
  const edges = Array.from({ length: PLANKS + 1 }, (_, index) => {
    const along = (2 * index) / PLANKS - 1
    return [x + (along * SPAN) / 2, height - SAG * (1 - along * along), z]
  })
  const planks = edges.slice(1).map((to, index) => {
    const from = edges[index]
    return addProp(stage, {
      shape: box(0.27, 0.06, 0.8),
      position: [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2, z],
      rotation: turn(0, 0, Math.atan2(to[1] - from[1], to[0] - from[0])),
      color: COLORS.orange,
      body: { mass: 20 },
    })
  })
  const addPier = (side: number) =>
    addProp(stage, { shape: box(0.6, height / 2, 1), position: [x + side * (SPAN / 2 + 0.6), height / 2, z] })
  const spans = [addPier(-1), ...planks, addPier(1)]
  return edges.map((anchor, index) =>
    join(stage, { type: 'hinge', a: spans[index + 1], b: spans[index], anchor, axis: [0, 0, 1], breakForce }),
  )
}
