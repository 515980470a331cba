import { explode, getChildren, instantiate, shatter } from '@bitphys/core'
import { addEntity, removeEntity } from 'bitecs'
import { sphere } from '../../parity/context.js'
import { addMasonry, solid, TOWER } from '../../parity/features/destructibles/masonry.js'
import type { GoldenScene } from '../stage.js'

/** A wall that is holed, a tower that loses its legs, a sign on a hook, and a beam that snaps in the air. */
export const localDestruction: GoldenScene = {
  shows: [
    'break by blow',
    'break by projectile',
    'break by explosion',
    'chunk fell',
    'chunk broke',
    'shatter by direct',
  ],
  run(stage) {
    const { physics, world, spawn, at, add, note, hear, position, Transform } = stage
    const { Projectile, DestructiblePiece, onBreak } = stage.installFeatures()
    const fallen = stage.remember(new Set<number>())
    onBreak(({ entity, pieces, chunks, cause, point }) => {
      hear('damage', `break by ${cause}`, entity, pieces, chunks, point)
      note('chunk fell', chunks.length > 0)
      note('chunk broke', fallen.has(entity))
      for (const chunk of chunks) fallen.add(chunk)
    })
    stage.ground()

    const wall = addMasonry(stage, solid(7, 4), { settings: { radius: 0.3, minImpulse: 30, debrisLifetime: 0.8 } })
    at(5, () => spawn({ shape: sphere(0.15), position: [-1, 1.2, 2], body: { mass: 20, linearVelocity: [0, 0, -15] } }))
    at(30, () => explode(physics, { center: [1, 0.5, 0.5], radius: 1, impulse: 90, maxSpeed: 6 }))
    at(40, () => removeEntity(world, wall.at(3, 3)))
    at(80, () => shatter(physics, wall.entity, { impulse: 40 }))

    const tower = addMasonry(stage, TOWER, { position: [8, 1.75, 0], settings: { minImpulse: 15 } })
    for (const [tick, x] of [
      [10, 7.5],
      [20, 8.5],
    ]) {
      at(tick, () =>
        addEntity(
          world,
          Transform.with({ position: [x, 0.75, 3] }),
          Projectile.with({ velocity: [0, 0, -300], mass: 0.1 }),
        ),
      )
    }
    at(15, () => instantiate(physics, tower.entity, { position: [14, 1.75, 0] }))

    const sign = addMasonry(stage, [' # ', ' # ', '###'], { position: [-8, 2, 0], swell: 0.01 })
    add(sign.at(1, 2), DestructiblePiece.with({ anchored: true }))
    at(25, () => shatter(physics, sign.entity, { point: position(sign.at(1, 1)), impulse: [0, 0, 8] }))

    const beam = addMasonry(stage, ['######'], { position: [0, 3, -8], body: { mass: 12, angularVelocity: [0, 1, 2] } })
    at(12, () => shatter(physics, beam.entity, { point: position(getChildren(physics, beam.entity)[2]) }))
    stage.play(120)
  },
}
