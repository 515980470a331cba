import {
  addImpulse,
  getRagdollParts,
  getRagdollState,
  poseRagdoll,
  powerRagdoll,
  recoverRagdoll,
  teleport,
} from '@bitphys/core'
import { addEntity, removeEntity } from 'bitecs'
import { box } from '../../parity/context.js'
import { FRAME_RATES } from '../../parity/tick/frames.js'
import type { GoldenScene } from '../stage.js'
import { HUMANOID, swayingPose } from './ragdolls.js'

export const poweredRagdolls: GoldenScene = {
  shows: [
    'animated to powered',
    'powered to animated',
    'powered to limp',
    'limp to powered',
    'death by projectile',
    'rose',
  ],
  run(stage) {
    const { physics, world, spawn, at, add, note, Transform, slotOf } = stage
    const { Ragdoll, Health, ImpactDamage, Projectile, Character } = stage.installFeatures()
    stage.ground()
    spawn({ shape: box(0.1, 1, 0.1), position: [0.7, 1, 1] })
    const [walker, target, fading] = [0, 4, 8].map((x) => {
      const entity = spawn({ position: [x, 0, 0] })
      add(entity, Ragdoll.with({ definition: HUMANOID, hitboxes: true }))
      add(entity, Health.with({ max: 100 }), ImpactDamage.with({ knockDownImpulse: 50, damagePerImpulse: 0.4 }))
      return entity
    })
    add(walker, Character.with({ move: [0, 0, 1] }))
    const shoot = (entity: number, speed: number) => {
      const [x, y, z] = stage.position(getRagdollParts(physics, entity)[1].entity)
      addEntity(
        world,
        Transform.with({ position: [x, y, z - 2] }),
        Projectile.with({ velocity: [0, 0, speed], mass: 0.2 }),
      )
    }

    at(3, () => powerRagdoll(physics, walker))
    at(5, () => shoot(target, 100))
    at(8, () => powerRagdoll(physics, fading, { below: 'spine' }))
    at(20, () => addImpulse(physics, getRagdollParts(physics, fading)[3].entity, [20, 0, 0]))
    for (let tick = 30; tick <= 40; tick++)
      at(tick, () => powerRagdoll(physics, fading, { strength: (40 - tick) / 10 }))
    at(50, () => powerRagdoll(physics, fading, { below: 'chest', strength: 0.7 }))
    at(80, () => shoot(target, 400))
    at(90, () => teleport(physics, walker, { position: [0, 0, 9] }))
    at(100, () => powerRagdoll(physics, fading))
    at(110, () => removeEntity(world, getRagdollParts(physics, walker)[5].entity))
    at(120, () => shoot(walker, 2000))
    at(130, () => powerRagdoll(physics, target))
    at(150, () => recoverRagdoll(physics, fading))
    at(165, () => note('rose', getRagdollState(physics, target) === 'powered'))

    const nextSeconds = FRAME_RATES.uneven()
    let time = 0
    while (time < 2.8) {
      stage.play(1, () => {
        const seconds = nextSeconds()
        time += seconds
        for (const entity of [walker, fading]) poseRagdoll(physics, entity, swayingPose(time), seconds)
        Transform.positionZ[slotOf(fading)] += seconds / 4
        physics.update(seconds)
      })
    }
  },
}
