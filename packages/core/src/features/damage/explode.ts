import { getComponent } from 'bitecs'
import {
  addImpulse,
  check,
  getClosestPoint,
  getEffectiveMass,
  getMassProperties,
  getMotion,
  isPushable,
  math,
  overlapShape,
  type Physics,
  type QueryFilter,
  raycast,
  type Vec3,
  type Vec3Input,
} from '../../api/index.js'
import { type AttackSite, bodyOf, createSite, positionOf } from './attack.js'
import { findDamage } from './install.js'

/** A blast. The filter says which colliders it reaches, and which can shield others. */
export interface Explosion extends Omit<QueryFilter, 'sensors'> {
  /** In world space. */
  center: Vec3Input
  /** Metres. The strength falls linearly to zero at this distance, measured to each collider's nearest point. */
  radius: number
  /** N·s for each body at the centre. */
  impulse: number
  /** The damage at the centre, to any `Health`. Default: by each one's `ImpactDamage`, from the impulse. */
  damage?: number
  /** The most m/s that it adds to any body, so that light ones do not fly too fast. Default: no limit. */
  maxSpeed?: number
  /** Whether static and kinematic colliders shield what is behind them. Default false. */
  blockedByWalls?: boolean
  /** What its damage events name as their source. */
  source?: number
}

/** Metres. A ray toward a collider stops this short of it, and starts this far from a wall that the blast lies on. */
const CLEARANCE = 0.01

function checkExplosion(explosion: Explosion) {
  const { sensors: _, ...filterChecks } = check.queryFilter
  const { center, radius, impulse, ...rest } = check.settings<Explosion & { center: Vec3 }>({
    ...filterChecks,
    center: check.vector,
    radius: check.positive,
    impulse: check.nonNegative,
    damage: check.nonNegative,
    maxSpeed: check.positive,
    blockedByWalls: check.boolean,
    source: check.entity,
  })(explosion, 'explode')
  return {
    ...rest,
    center: check.required(center, 'explode.center'),
    radius: check.required(radius, 'explode.radius'),
    impulse: check.required(impulse, 'explode.impulse'),
  }
}

function isShielded(physics: Physics, filter: QueryFilter, center: Vec3, collider: number, point: Vec3): boolean {
  const direction = math.subtract(math.vec3(), point, center)
  const maxDistance = math.normalize(direction) - 2 * CLEARANCE
  if (maxDistance <= 0) return false
  const isWall = (entity: number): boolean =>
    entity !== collider && !isPushable(physics, entity) && (filter.predicate?.(entity) ?? true)
  const origin = math.addScaled(math.vec3(), center, direction, CLEARANCE)
  return raycast(physics, { ...filter, origin, direction, maxDistance, predicate: isWall }) !== null
}

function middleOf(physics: Physics, collider: number): Vec3 {
  const isStatic = getMotion(physics, collider) === 'static'
  return isStatic ? positionOf(physics, collider) : getMassProperties(physics, collider).centerOfMass
}

/** The direction from the centre to `point`. If the two coincide, it is toward the collider's middle, or else up. */
function awayFrom(physics: Physics, center: Vec3, collider: number, point: Vec3): Vec3 {
  const away = math.subtract(math.vec3(), point, center)
  if (math.normalize(away) > 0) return away
  return math.normalize(math.subtract(away, middleOf(physics, collider), center)) > 0 ? away : math.vec3(0, 1, 0)
}

/**
 * Pushes each body within `radius` once, away from `center`. Where `installImpactDamage` or `installDestructibles` has
 * been called, it also hurts and shatters them. Returns the bodies that it reached.
 */
export function explode(physics: Physics, explosion: Explosion): number[] {
  const { center, radius, impulse, damage, maxSpeed, blockedByWalls, source, ...filter } = checkExplosion(explosion)
  const attacks = findDamage(physics)?.attacks
  const sphere = { shape: { type: 'sphere', radius }, position: center } as const
  const shares = new Map<AttackSite, number>()
  const strongest = new Map<number, AttackSite>()
  for (const collider of overlapShape(physics, { ...filter, ...sphere, sensors: true })) {
    const isSensor: boolean = getComponent(physics.world, collider, physics.components.Collider).sensor
    const nearest = isSensor && !attacks?.acceptsSensor(collider) ? null : getClosestPoint(physics, collider, center)
    if (!nearest || nearest.distance >= radius) continue
    const point = nearest.distance > CLEARANCE ? nearest.point : math.vec3(...center)
    if (blockedByWalls) {
      const middle = middleOf(physics, collider)
      if ([point, middle].every((target) => isShielded(physics, filter, center, collider, target))) continue
    }
    const share = 1 - Math.max(nearest.distance, 0) / radius
    const site: AttackSite = {
      ...createSite(physics, 'explosion', collider, point),
      source: source ?? null,
      sourceLayer: 'explosion',
      normal: awayFrom(physics, center, collider, point),
      impulse: impulse * share,
      approachSpeed: maxSpeed ?? 0,
    }
    shares.set(site, share)
    const body = bodyOf(physics, collider)
    if (site.impulse > (strongest.get(body)?.impulse ?? -1)) strongest.set(body, site)
  }

  for (const site of strongest.values()) {
    const { collider, point, normal } = site
    if (site.impulse === 0 || !isPushable(physics, collider)) continue
    const limit = maxSpeed === undefined ? site.impulse : maxSpeed * getEffectiveMass(physics, collider, point, normal)
    addImpulse(physics, collider, math.scale(math.vec3(), normal, Math.min(site.impulse, limit)), point)
  }
  const damageOf = damage === undefined ? undefined : (site: AttackSite) => damage * (shares.get(site) ?? 0)
  attacks?.launch([{ sites: [...shares.keys()], damageOf }])
  return [...strongest.keys()]
}
