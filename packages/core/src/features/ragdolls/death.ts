import { entityExists } from 'bitecs'
import { followThrough, getMassProperties, math, type Physics } from '../../api/index.js'
import type { DamageEvent } from '../damage/index.js'
import type { Doll } from './doll.js'
import { nearestPart, push } from './momentum.js'
import type { Troupe } from './troupe.js'

/** The blow met something that did not yield, so it is struck again, on a part that does. */
function passBlow(physics: Physics, { rig }: Doll, death: DamageEvent): void {
  const { collider, point, normal, sourceBody } = death
  if (math.length(normal) === 0) return
  const part = rig.parts.includes(collider) ? collider : nearestPart(physics, rig, point)
  const hasHitter = death.cause === 'blow' && sourceBody !== null && entityExists(physics.world, sourceBody)
  const impulse = hasHitter
    ? followThrough(physics, { ...death, sourceBody }, getMassProperties(physics, part).mass)
    : math.scale(math.vec3(), normal, death.impulse)
  push(physics, rig, impulse, part, point)
}

/** Lets the ragdolls that a dead `Health` stood for go limp. */
export function takeDeath(physics: Physics, troupe: Troupe, death: DamageEvent): void {
  if (!entityExists(physics.world, death.entity)) return
  const dolls = troupe.findBelow(death.entity).filter((doll) => doll.values.activateOnDeath && doll.state !== 'limp')
  const struck = dolls.find(({ rig }) => rig.parts.includes(death.collider)) ?? dolls[0]
  for (const doll of dolls) {
    // The entity's own body has been pushed or stopped already, and that must not count twice.
    const isOwnBody = death.collider === doll.rig.entity && death.cause !== 'direct'
    doll.goLimp(isOwnBody ? { velocity: death.velocity, spin: death.angularVelocity } : undefined)
    if (doll === struck) passBlow(physics, doll, death)
  }
  for (const { rig } of dolls) troupe.announce(rig.entity)
}
