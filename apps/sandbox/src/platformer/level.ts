import { type ColliderSettings, installCharacters, installFields } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { BoxGeometry, Mesh } from 'three'
import { COLORS, type Finish, paint } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { box, gem, sphere } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

/** Where the hook hangs, and the places at which a player who has fallen starts again, from left to right. */
export const HOOK = [41, 13, 0]
export const CHECKPOINTS = [
  [0, 0, 0],
  [33.5, 7.6, 0],
  [50, 7, 0],
]
export const IN_PLANE = [false, false, true] as const

/** Metres. */
const HALF_DEPTH = 1.2
const BOTTOM = -8
/** m/s. */
const BELT_SPEED = -3
const UPDRAFT = 30

type Span = [from: number, to: number]

function addSlab(
  stage: Stage,
  [left, right]: Span,
  [bottom, top]: Span,
  color?: number,
  collider?: ColliderSettings,
): number {
  const finish: Finish = collider?.sensor ? 'glass' : 'solid'
  // What is see-through is a little thinner, so that its faces do not flicker on those of the solids in it.
  const shape = box((right - left) / 2, (top - bottom) / 2, HALF_DEPTH - (collider?.sensor ? 0.02 : 0))
  return addProp(stage, { shape, position: [(left + right) / 2, (bottom + top) / 2, 0], color, finish, collider })
}

/** A box that is only drawn. */
function addMark(stage: Stage, size: [number, number, number], color: number, x = 0, y = 0, z = 0): Mesh {
  const mark = new Mesh(new BoxGeometry(...size), paint(color))
  mark.position.set(x, y, z)
  stage.scene.add(mark)
  return mark
}

function addLadder(stage: Stage, x: number, height: number): void {
  const { Transform, Collider } = stage.physics.components
  const volume = Collider.with({ shape: box(0.3, height / 2, 0.5), sensor: true })
  stage.spawn(Transform.with({ position: [x, height / 2, 0] }), volume, installCharacters(stage.physics).Ladder)
  for (const side of [-0.3, 0.3]) addMark(stage, [0.07, height, 0.07], COLORS.yellow, x + side, height / 2, -0.4)
  for (let y = 0.3; y < height; y += 0.4) addMark(stage, [0.6, 0.06, 0.06], COLORS.yellow, x, y, -0.4)
}

/** Builds the level from left to right. Returns its goal, and the function that moves the marks on the belt and in the wind. */
export function addLevel(stage: Stage): { goal: number; animate: () => void } {
  const { Fluid, Wind } = installFields(stage.physics)
  const addCrate = (x: number, y: number, half: number, mass: number) => {
    const body = { mass, lockPosition: IN_PLANE, lockRotation: [true, true, false] } as const
    addProp(stage, { shape: box(half, 0.3, 0.5), position: [x, y, 0], color: COLORS.white, body })
  }
  addSlab(stage, [-12, -3], [BOTTOM, 12], COLORS.ground)
  addSlab(stage, [-3, 8], [BOTTOM, 0])
  for (const y of [1.4, 2.8, 4.2]) addSlab(stage, [2.5, 5.5], [y - 0.15, y], COLORS.green, { oneWay: [0, 1, 0] })
  addCrate(4.8, 4.5, 0.3, 10)
  addSlab(stage, [8, 14], [BOTTOM, -0.3])
  addSlab(stage, [8, 14], [-0.3, 0], COLORS.violet, { surfaceVelocity: [BELT_SPEED, 0, 0] })
  addSlab(stage, [14, 16], [BOTTOM, 0])
  addLadder(stage, 15.65, 5)
  addSlab(stage, [16, 20], [BOTTOM, 5])
  addSlab(stage, [20, 28], [BOTTOM, 0.5])
  addComponent(stage.world, addSlab(stage, [20, 28], [0.5, 4.8], COLORS.teal, { sensor: true }), Fluid)
  // Swimmers must dive under this.
  addSlab(stage, [23.7, 24.3], [3, 9], COLORS.ground)
  addCrate(26, 4.9, 0.6, 200)
  addSlab(stage, [28, 32], [BOTTOM, 5])
  addSlab(stage, [32, 35], [BOTTOM, 7.6])
  addProp(stage, { shape: sphere(0.25), position: HOOK, color: COLORS.red, collider: { sensor: true } })
  addSlab(stage, [46, 52], [BOTTOM, 7])
  const shaft = addSlab(stage, [52, 55], [0, 14], COLORS.white, { sensor: true })
  addComponent(stage.world, shaft, Wind.with({ velocity: [0, UPDRAFT, 0], drag: 8 }))
  addSlab(stage, [55, 61], [BOTTOM, 13])
  addSlab(stage, [61, 70], [BOTTOM, 22], COLORS.ground)
  const prize = { shape: gem(0.5), color: COLORS.yellow, finish: 'faceted', collider: { sensor: true } } as const
  const goal = addProp(stage, { ...prize, position: [59, 14, 0] })

  const slats = Array.from({ length: 6 }, () =>
    addMark(stage, [0.1, 0.32, 2 * HALF_DEPTH + 0.02], COLORS.white, 0, -0.15),
  )
  const gusts = Array.from({ length: 14 }, () =>
    addMark(stage, [0.03, 0.7, 0.03], COLORS.white, stage.random(52.2, 54.8)),
  )
  function animate(): void {
    for (const [index, slat] of slats.entries()) slat.position.x = 14 - ((index - BELT_SPEED * stage.time) % 6)
    for (const [index, gust] of gusts.entries()) gust.position.y = (index + 9 * stage.time) % 14
  }
  return { goal, animate }
}
