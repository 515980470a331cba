import { entityExists } from 'bitecs'
import { type Blow, type FeatureState, math, onBlows, type Physics, reportError, type Value } from '../../api/index.js'
import { installProjectiles } from '../projectiles/install.js'
import type { ProjectileHit } from '../projectiles/projectile.js'
import type { Attack, AttackReceiver, AttackSite } from './attack.js'

/** A blow attacks both colliders of each of its pairs. */
function attackOf({ pairs, point, normal, impulse, approachSpeed }: Blow): Attack {
  const sites = pairs.flatMap((pair) =>
    pair.map((side, index): AttackSite => {
      const other = pair[1 - index]
      return {
        cause: 'blow',
        collider: side.collider,
        source: other.collider,
        sourceBody: other.body,
        sourceLayer: other.layer,
        point: math.vec3(...point),
        normal: index === 0 ? math.vec3(...normal) : math.subtract(math.vec3(), math.vec3(), normal),
        impulse,
        approachSpeed,
        velocity: math.vec3(...side.velocity),
        angularVelocity: math.vec3(...side.angularVelocity),
        sourceVelocity: math.vec3(...other.velocity),
      }
    }),
  )
  return { sites }
}

function siteOf(hit: ProjectileHit): AttackSite {
  return {
    cause: 'projectile',
    collider: hit.entity,
    source: hit.projectile,
    sourceBody: null,
    sourceLayer: 'projectile',
    point: math.vec3(...hit.point),
    normal: math.subtract(math.vec3(), math.vec3(), hit.normal),
    impulse: hit.impulse,
    approachSpeed: hit.approachSpeed,
    velocity: math.vec3(...hit.bodyVelocity),
    angularVelocity: math.vec3(...hit.bodyAngularVelocity),
    sourceVelocity: math.vec3(...hit.velocity),
  }
}

/** Passes blows, projectile hits, hitboxes and explosions on to the features that they have an effect on. */
export class AttackDispatcher {
  private readonly receivers: Value<readonly AttackReceiver[]>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.receivers = state.value([])
    onBlows(physics, (blows) => this.launch(blows.map(attackOf)), this.concerns)
    const { onProjectileHit, addProjectileTargets } = installProjectiles(physics)
    addProjectileTargets((sensor) => this.acceptsSensor(sensor))
    onProjectileHit((hit) => {
      if (entityExists(physics.world, hit.entity)) this.launch([{ sites: [siteOf(hit)] }])
    })
  }

  addReceiver(receiver: AttackReceiver): void {
    this.receivers.value = [...this.receivers.value, receiver]
  }

  acceptsSensor(sensor: number): boolean {
    return this.receivers.value.some((receiver) => receiver.acceptsSensor(sensor))
  }

  /** Plans every effect before it runs any, so an attacker that a callback removes still does its damage. */
  launch(attacks: readonly Attack[]): void {
    const receivers = this.receivers.value
    const counts = (site: AttackSite): boolean => !receivers.some((receiver) => receiver.cancels?.(site))
    const counted = attacks.map((attack) => ({ ...attack, sites: attack.sites.filter(counts) }))
    for (const effect of receivers.flatMap((receiver) => receiver.plan(counted))) {
      try {
        effect()
      } catch (thrown) {
        reportError(this.physics, thrown)
      }
    }
  }

  private readonly concerns = (collider: number): boolean =>
    this.receivers.value.some((receiver) => receiver.concerns(collider))
}
