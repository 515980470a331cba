// What attacks do to a ragdoll: a flinch, a knock-down, or death.

import { entityExists } from 'bitecs'
import { followThrough, getMassProperties, getMotion, getParent, math, type Physics } from '../../api/index.js'
import type { Attack, AttackReceiver, AttackSite, DamageFeature } from '../damage/extension.js'
import type { DamageEvent } from '../damage/index.js'
import { nearestPart, pushRagdoll } from './momentum.js'
import type { RagdollInstance } from './ragdoll-instance.js'
import type { RagdollTable } from './ragdoll-table.js'
import type { EntityVelocity } from './velocity-tracker.js'

/** m/s. The head of a figure that topples lands more slowly than this. */
const TOPPLING_SPEED = 9

/** Whether an attack has landed on a dynamic part, which has then taken its impulse. */
function hasYielded(physics: Physics, { rig }: RagdollInstance, { collider, cause }: AttackSite): boolean {
  return cause !== 'direct' && rig.parts.includes(collider) && getMotion(physics, collider) === 'dynamic'
}

/** Applies a blow to a part that is now dynamic. When it landed, it met a collider that could not yield. */
function applyBlow(physics: Physics, { rig }: RagdollInstance, site: AttackSite): void {
  const { collider, point, normal, sourceBody } = site
  if (math.length(normal) === 0) return
  const part = rig.parts.includes(collider) ? collider : nearestPart(physics, rig, point)
  const hasHitter = site.cause === 'blow' && sourceBody !== null && entityExists(physics.world, sourceBody)
  const impulse = hasHitter
    ? followThrough(physics, { ...site, sourceBody }, getMassProperties(physics, part).mass)
    : math.scale(math.vec3(), normal, site.impulse)
  pushRagdoll(physics, rig, impulse, part, point)
}

/** If the entity's own body was hit, its velocity from before the hit, so that the blow counts only once. */
function velocityBefore({ rig }: RagdollInstance, site: AttackSite): EntityVelocity | undefined {
  const isOwnBody = site.collider === rig.entity && site.cause !== 'direct'
  return isOwnBody ? { velocity: site.velocity, spin: site.angularVelocity } : undefined
}

/** Makes the ragdolls at or below an entity that has died go limp, and stay down. */
export function activateOnDeath(physics: Physics, table: RagdollTable, death: DamageEvent): void {
  if (!entityExists(physics.world, death.entity)) return
  const all = table.findBelow(death.entity).filter((instance) => instance.values.activateOnDeath)
  const instances = all.filter((instance) => instance.state !== 'limp')
  const struck = instances.find(({ rig }) => rig.parts.includes(death.collider)) ?? instances[0]
  for (const instance of all) {
    const takesBlow = instance === struck && !hasYielded(physics, instance, death)
    instance.goLimp(velocityBefore(instance, death))
    if (takesBlow) applyBlow(physics, instance, death)
  }
  for (const { rig } of instances) table.announce(rig.entity)
}

/** Makes a ragdoll flinch or fall, where its `ImpactDamage` has a `knockDownImpulse`. */
export class HitReactions implements AttackReceiver {
  constructor(
    private readonly physics: Physics,
    private readonly table: RagdollTable,
    private readonly damage: DamageFeature,
  ) {}

  concerns(collider: number): boolean {
    return this.damage.rulesOf(collider)?.knockDownImpulse != null
  }

  acceptsSensor(): boolean {
    return false
  }

  /** Brushing a wall and falling over are no attacks on a figure that lives, as they are none on hitboxes. */
  cancels({ cause, collider, source, approachSpeed }: AttackSite): boolean {
    if (cause !== 'blow' || source === null) return false
    const instance = this.table.findByPart(collider)
    if (instance?.state !== 'powered' && instance?.reaction !== 'down') return false
    if (instance === this.table.findByPart(source)) return true
    return approachSpeed < TOPPLING_SPEED && getMotion(this.physics, source) === 'static'
  }

  plan(attacks: readonly Attack[]): (() => void)[] {
    const hardest = new Map<RagdollInstance, AttackSite>()
    for (const site of attacks.flatMap(({ sites }) => sites)) {
      const instance = this.concerns(site.collider) ? this.findAbove(site.collider) : undefined
      if (instance && site.impulse > (hardest.get(instance)?.impulse ?? 0)) hardest.set(instance, site)
    }
    return [...hardest].map(([instance, site]) => {
      const yielded = hasYielded(this.physics, instance, site)
      const isHeavy = site.impulse >= (this.damage.rulesOf(site.collider)?.knockDownImpulse ?? Number.POSITIVE_INFINITY)
      return () => this.react(instance, site, isHeavy, yielded)
    })
  }

  /** The ragdoll that a collider is a part of or lies below, or else the one below that collider, as below a character. */
  private findAbove(collider: number): RagdollInstance | undefined {
    for (let at: number | null = collider; at !== null; at = getParent(this.physics, at)) {
      const instance = this.table.findBuilt(at)
      if (instance) return instance
    }
    return this.table.findBelow(collider)[0]
  }

  private react(instance: RagdollInstance, site: AttackSite, isHeavy: boolean, yielded: boolean): void {
    const { physics, table } = this
    const { entity } = instance.rig
    // The damage has come first, and may have killed or removed it.
    if (table.find(entity) !== instance || instance.state === 'limp') return
    // One that has sunk for lack of strength is down already, and must not get up.
    if (instance.state === 'powered' && !instance.power.isUpright) return
    if (isHeavy) instance.knockDown(velocityBefore(instance, site))
    else instance.flinch(velocityBefore(instance, site))
    if (!yielded) applyBlow(physics, instance, site)
    table.announce(entity)
  }
}
