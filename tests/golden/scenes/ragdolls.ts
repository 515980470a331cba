import {
  activateRagdoll,
  explode,
  getRagdollBlend,
  getRagdollParts,
  getRagdollState,
  math,
  poseRagdoll,
  type RagdollSettings,
  recoverRagdoll,
  teleport,
} from '@bitphys/core'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addEntity, removeComponent, removeEntity } from 'bitecs'
import { box, sphere, turn } from '../../parity/context.js'
import { FRAME_RATES } from '../../parity/tick/frames.js'
import type { GoldenScene } from '../stage.js'

export const HUMANOID = ragdollFromSkeleton(createDummy())

/** The rest pose, swaying, and with one elbow turned beyond its limits. */
export function swayingPose(time: number) {
  return HUMANOID.parts.flatMap(({ name, position: [x, y, z], rotation = [0, 0, 0, 1] }) => [
    ...[x + 0.05 * y * math.sin(4 * time), y, z],
    ...(name === 'leftLowerArm' ? turn([0, 1, 0], 1 + time) : Array.from(rotation)),
  ])
}

export const ragdolls: GoldenScene = {
  shows: [
    ...['animated to limp', 'limp to recovering', 'recovering to animated', 'recovering to limp'],
    ...['death by blow', 'death by projectile', 'death by explosion', 'limp on death', 'walked on'],
  ],
  run(stage) {
    const { physics, world, spawn, join, at, add, note, hear, position, Transform, Rigidbody, slotOf } = stage
    const { Ragdoll, Health, ImpactDamage, Projectile, Character } = stage.installFeatures()
    stage.ground()
    for (const step of [0, 1, 2]) spawn({ shape: box(1, 0.1, 0.3), position: [0, 0.1 + step * 0.2, 1 + step * 0.5] })

    function figure(x: number, settings: RagdollSettings = {}, scale = 1) {
      const entity = spawn({ position: [x, 0, 0], rotation: turn([0, 1, 0], x / 9), scale: [scale, scale, scale] })
      add(entity, Ragdoll.with({ definition: HUMANOID, ...settings }))
      return entity
    }
    const pushed = figure(0, { blendTime: 0.4 })
    const struck = figure(4, { hitboxes: true, whileLimp: { layer: 'corpse', ignores: ['corpse'] } })
    const shot = figure(8, { hitboxes: true, selfCollision: false })
    const blasted = figure(14, { hitboxes: true }, 1.3)
    const pinned = figure(20, { limp: true, solverIterations: 12 })
    for (const entity of [struck, shot, blasted])
      add(entity, Health.with({ max: 20 }), ImpactDamage.with({ minImpulse: 5 }))
    add(shot, Character.with({ move: [0, 0, 1] }))
    add(blasted, Rigidbody.with({ motion: 'kinematic', linearVelocity: [0, 0, 0.5] }))
    join({ type: 'point', a: getRagdollParts(physics, pinned)[3].entity })

    at(20, () => activateRagdoll(physics, pushed, { part: 'head', impulse: [0, 0, 90] }))
    at(60, () => activateRagdoll(physics, pushed, { point: position(pushed), impulse: [30, 60, 0] }))
    at(25, () => spawn({ shape: sphere(0.15), position: [4, 1.3, -2], body: { mass: 10, linearVelocity: [0, 0, 15] } }))
    at(30, () =>
      addEntity(
        world,
        Transform.with({ position: [8, 1.2, -3] }),
        Projectile.with({ velocity: [0, 0, 300], mass: 0.2 }),
      ),
    )
    at(35, () => explode(physics, { center: [14, 0.5, -1], radius: 3, impulse: 60, damage: 100 }))
    at(50, () =>
      note(
        'limp on death',
        [struck, shot, blasted].every((one) => getRagdollState(physics, one) === 'limp'),
      ),
    )
    at(90, () => teleport(physics, blasted, { position: [14, 2, 5] }))
    at(120, () => {
      for (const entity of [pushed, struck, shot]) {
        Health.current[slotOf(entity)] = 20
        hear('ragdolls', 'got up', recoverRagdoll(physics, entity, { duration: 0.4 }).faceUp)
      }
    })
    at(130, () => activateRagdoll(physics, struck, { impulse: [0, 100, 50] }))
    at(140, () => removeEntity(world, getRagdollParts(physics, blasted)[5].entity))
    at(150, () => removeComponent(world, pinned, Ragdoll))
    at(160, () => add(pushed, Ragdoll.with({ hitboxes: true, whileAnimated: { layer: 'enemy' } })))
    at(165, () => add(blasted, Ragdoll.with({ limp: false })))
    at(170, () => note('walked on', Character.velocityZ[slotOf(shot)] > 0.9))
    at(180, () => removeEntity(world, struck))

    const nextSeconds = FRAME_RATES.uneven()
    let time = 0
    stage.play(180, () => {
      const seconds = nextSeconds()
      time += seconds
      for (const entity of [pushed, shot]) poseRagdoll(physics, entity, swayingPose(time), seconds)
      if (getRagdollState(physics, pushed) === 'animated') Transform.positionZ[slotOf(pushed)] += seconds
      physics.update(seconds)
      hear('ragdolls', 'blend', getRagdollBlend(physics, pushed), getRagdollBlend(physics, shot))
    })
  },
}
