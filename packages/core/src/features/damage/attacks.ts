import { entityExists } from 'bitecs'
import { type Blow, math, onBlows, type Physics, reportError } from '../../api/index.js'
import { installProjectiles } from '../projectiles/install.js'
import type { ProjectileHit } from '../projectiles/projectile.js'
import type { Attack, Strike, Target } from './strike.js'

/** A blow strikes both of its sides. */
function attackOf({ pairs, point, normal, impulse, approachSpeed }: Blow): Attack {
  const strikes = pairs.flatMap((pair) =>
    pair.map((side, index): Strike => {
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
  return { strikes }
}

function strikeOf(hit: ProjectileHit): Strike {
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

/** Brings every kind of attack to the layers that it has an effect on. */
export class Attacks {
  private readonly targets: Target[] = []

  constructor(private readonly physics: Physics) {
    onBlows(physics, (blows) => this.launch(blows.map(attackOf)), this.concerns)
    const { onProjectileHit, addProjectileTargets } = installProjectiles(physics)
    addProjectileTargets((sensor) => this.exposes(sensor))
    onProjectileHit((hit) => {
      if (entityExists(physics.world, hit.entity)) this.launch([{ strikes: [strikeOf(hit)] }])
    })
  }

  addTarget(target: Target): void {
    this.targets.push(target)
  }

  exposes(sensor: number): boolean {
    return this.targets.some((target) => target.exposes(sensor))
  }

  /** All is planned before any of it is done, so a hitter that a callback removes still does its damage. */
  launch(attacks: readonly Attack[]): void {
    const counts = (strike: Strike): boolean => !this.targets.some((target) => target.excuses?.(strike))
    const counted = attacks.map((attack) => ({ ...attack, strikes: attack.strikes.filter(counts) }))
    const effects = this.targets.flatMap((target) => counted.flatMap((attack) => target.plan(attack)))
    for (const effect of effects) {
      try {
        effect()
      } catch (thrown) {
        reportError(this.physics, thrown)
      }
    }
  }

  private readonly concerns = (collider: number): boolean => this.targets.some((target) => target.concerns(collider))
}
