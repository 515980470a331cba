import { entityExists } from 'bitecs'
import { followThrough, getMassProperties, math, type Physics } from '../../api/index.js'
import type { DamageEvent } from '../damage/index.js'
import { nearestPart, pushRagdoll } from './momentum.js'
import type { RagdollInstance } from './ragdoll-instance.js'
import type { RagdollTable } from './ragdoll-table.js'

/** Applies the fatal blow to a part that is now limp. When it landed, it met a collider that could not yield. */
function applyFatalBlow(physics: Physics, { rig }: RagdollInstance, death: DamageEvent): void {
  const { collider, point, normal, sourceBody } = death
  if (math.length(normal) === 0) return
  const part = rig.parts.includes(collider) ? collider : nearestPart(physics, rig, point)
  const hasHitter = death.cause === 'blow' && sourceBody !== null && entityExists(physics.world, sourceBody)
  const impulse = hasHitter
    ? followThrough(physics, { ...death, sourceBody }, getMassProperties(physics, part).mass)
    : math.scale(math.vec3(), normal, death.impulse)
  pushRagdoll(physics, rig, impulse, part, point)
}

/** Makes the ragdolls at or below an entity that has died go limp. */
export function activateOnDeath(physics: Physics, table: RagdollTable, death: DamageEvent): void {
  if (!entityExists(physics.world, death.entity)) return
  const instances = table
    .findBelow(death.entity)
    .filter((instance) => instance.values.activateOnDeath && instance.state !== 'limp')
  const struck = instances.find(({ rig }) => rig.parts.includes(death.collider)) ?? instances[0]
  for (const instance of instances) {
    // If the entity's own body was hit, use its velocity from before the hit, so that the blow counts only once.
    const isOwnBody = death.collider === instance.rig.entity && death.cause !== 'direct'
    instance.goLimp(isOwnBody ? { velocity: death.velocity, spin: death.angularVelocity } : undefined)
    if (instance === struck) applyFatalBlow(physics, instance, death)
  }
  for (const { rig } of instances) table.announce(rig.entity)
}
