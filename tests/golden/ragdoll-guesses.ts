import {
  activateRagdoll,
  getRagdollParts,
  getRagdollState,
  installRagdolls,
  poseRagdoll,
  powerRagdoll,
  recoverRagdoll,
} from '@bitphys/core'
import { getAllEntities, removeComponent } from 'bitecs'
import { HUMANOID } from './scenes/ragdolls.js'
import type { Stage } from './stage.js'

/** Does something to a ragdoll, if there is one, that the scene does not do. */
export function guessWrongOfRagdoll({ physics, world, spawn, add, hear }: Stage, random: () => number) {
  const ragdolls = [...getAllEntities(world)].filter((entity) => getRagdollState(physics, entity))
  if (ragdolls.length === 0) return
  const { Ragdoll, onRagdollChange } = installRagdolls(physics)
  const entity = ragdolls[Math.floor(random() * ragdolls.length)]
  const pose = getRagdollParts(physics, entity).flatMap(() => [random(), random(), random(), random(), 0, 0, 1])
  const guesses = [
    () => poseRagdoll(physics, entity, pose, random() / 25),
    () =>
      powerRagdoll(physics, entity, {
        below: random() < 0.5 ? 'chest' : 'hips',
        strength: Math.round(random() * 2) / 2,
      }),
    () => activateRagdoll(physics, entity, { impulse: [0, 80, 0] }),
    () => getRagdollState(physics, entity) === 'limp' && recoverRagdoll(physics, entity, { duration: random() }),
    () => add(entity, Ragdoll.with({ hitboxes: random() < 0.5, blendTime: random(), activateOnDeath: false })),
    () => add(entity, Ragdoll.with({ definition: HUMANOID })),
    () => add(spawn({ position: [0, 9, 9] }), Ragdoll.with({ definition: HUMANOID, limp: true })),
    () => removeComponent(world, entity, Ragdoll),
    () => onRagdollChange(() => hear('ragdolls', 'stray change')),
  ]
  guesses[Math.floor(random() * guesses.length)]()
}
