import { getWorldTransform, type Vec3 } from '@bitphys/core'
import { COLORS } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { box, capsule, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import { join } from './join.js'

const LINKS = 20
/** Metres. */
const LINK_LENGTH = 0.22
const RIDER_REACH = 0.5
const POST_DISTANCE = 1.5
/** Radians from straight down, toward −X. */
const START_ANGLE = 1

/**
 * Adds a rope of 0.2 kg links that swings 80 kg from `top`. Returns the function that measures by what share the rider is
 * further from there than the rope is long.
 */
export function addRopeSwing(stage: Stage, top: Vec3): () => number {
  const [x, height, z] = top
  const at = (length: number) => [x - length * Math.sin(START_ANGLE), height - length * Math.cos(START_ANGLE), z]
  const rotation = turn(0, 0, -START_ANGLE)
  for (const side of [-POST_DISTANCE, POST_DISTANCE]) {
    addProp(stage, { shape: box(0.1, height / 2, 0.1), position: [x, height / 2, z + side] })
  }
  let above = addProp(stage, { shape: box(0.1, 0.1, POST_DISTANCE + 0.1), position: [x, height + 0.1, z] })
  for (let link = 0; link < LINKS; link++) {
    const shape = capsule(0.035, LINK_LENGTH / 2 - 0.02)
    const position = at((link + 0.5) * LINK_LENGTH)
    const a = addProp(stage, { shape, position, rotation, color: COLORS.yellow, body: { mass: 0.2 } })
    join(stage, { type: 'point', a, b: above, anchor: at(link * LINK_LENGTH) })
    above = a
  }
  const length = LINKS * LINK_LENGTH + RIDER_REACH
  const rider = addProp(stage, {
    shape: capsule(0.25, RIDER_REACH - 0.25),
    position: at(length),
    rotation,
    color: COLORS.teal,
    body: { mass: 80 },
  })
  join(stage, { type: 'point', a: rider, b: above, anchor: at(LINKS * LINK_LENGTH) })
  return () => {
    const { position } = getWorldTransform(stage.physics, rider)
    return Math.hypot(position[0] - x, position[1] - height, position[2] - z) / length - 1
  }
}
