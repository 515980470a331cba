import {
  followThrough,
  getClosestPoint,
  getMassProperties,
  getMotion,
  getWorldTransform,
  math,
  type Physics,
  type Vec3,
} from '../../api/index.js'
import { type AttackSite, bodyOf } from '../damage/extension.js'
import { centerOf, massOf, type Piece } from './pieces.js'

/** Where and how a whole is broken: by an attack, or by something solid that enters a sensor. */
export type BreakSite = Omit<AttackSite, 'cause'> & { cause: AttackSite['cause'] | 'entry' }

/** The reach, as a share of the pieces' spread. A piece that far from the point takes half as much of the impulse. */
const REACH_SHARE = 0.6
/** Metres. The reach of a whole that is one piece. */
const MIN_REACH = 1e-3
/** How far to the side a piece at the reach or beyond is thrown, for each metre forward. */
const FAN = 0.6
/** Metres. A blast that is this deep in the whole goes off inside it. */
const INSIDE = 0.01

/** How a push along a normal is shared out: the change of each piece's velocity for each N·s. */
interface Spray {
  changes: Vec3[]
  /** The effective mass, in kilograms: the push gives the pieces an energy of impulse² / (2 × mass). */
  mass: number
}

/** The point whose velocity is that of the whole's body. */
export function pivotOf(physics: Physics, whole: number): Vec3 {
  const body = bodyOf(physics, whole)
  const isDynamic = getMotion(physics, whole) === 'dynamic'
  return isDynamic ? getMassProperties(physics, body).centerOfMass : getWorldTransform(physics, body).position
}

/** Gives each piece the velocity that its place in the whole had before the attack. */
export function inherit(pieces: readonly Piece[], pivot: Vec3, site: BreakSite): void {
  for (const { center, velocity } of pieces) {
    math.cross(velocity, site.angularVelocity, math.subtract(velocity, center, pivot))
    math.add(velocity, velocity, site.velocity)
  }
}

/** The nearest pieces take the most, and they fan out. Their momentum to the sides adds up to nothing. */
function sprayOf(pieces: readonly Piece[], point: Vec3, normal: Vec3): Spray {
  const middle = centerOf(pieces)
  const offset = math.vec3()
  const spread = pieces.reduce(
    (sum, { mass, center }) => sum + mass * math.length(math.subtract(offset, center, middle)) ** 2,
    0,
  )
  const reach = Math.max(REACH_SHARE * Math.sqrt(spread / massOf(pieces)), MIN_REACH)
  const weights = pieces.map(({ center }) => 1 / (1 + (math.length(math.subtract(offset, center, point)) / reach) ** 2))
  const weighedMass = pieces.reduce((sum, { mass }, index) => sum + mass * weights[index], 0)

  const drift = math.vec3()
  const changes = pieces.map(({ mass, center }, index) => {
    const aside = math.subtract(math.vec3(), center, point)
    math.addScaled(aside, aside, normal, -math.dot(aside, normal))
    math.scale(aside, math.clampLength(aside, reach), FAN / reach)
    math.addScaled(drift, drift, aside, (mass * weights[index]) / weighedMass)
    return aside
  })
  let inverseMass = 0
  for (const [index, change] of changes.entries()) {
    math.scale(change, math.add(change, math.subtract(change, change, drift), normal), weights[index] / weighedMass)
    inverseMass += pieces[index].mass * math.dot(change, change)
  }
  return { changes, mass: 1 / inverseMass }
}

/** Returns the N·s that the pieces get along the normal. An attacking body loses that much, instead of bouncing. */
function takeImpulse(physics: Physics, site: BreakSite, mass: number): number {
  const { cause, impulse, approachSpeed } = site
  if (cause === 'blow' || cause === 'entry') return math.length(followThrough(physics, site, mass))
  // A projectile or a blast cannot make the pieces faster than its own speed.
  const hasSpeed = cause === 'projectile' || (cause === 'explosion' && approachSpeed > 0)
  return hasSpeed ? Math.min(impulse, mass * approachSpeed) : impulse
}

function isFromWithin(physics: Physics, { cause, collider, point, normal }: BreakSite): boolean {
  if (math.length(normal) === 0) return true
  return cause === 'explosion' && (getClosestPoint(physics, collider, point)?.distance ?? 0) < -INSIDE
}

/** Adds what the attack gives each piece to its velocity. Call it while the collider that was attacked is simulated. */
export function scatter(physics: Physics, pieces: readonly Piece[], site: BreakSite, burst: number): void {
  let outwardSpeed = burst
  if (isFromWithin(physics, site)) outwardSpeed += takeImpulse(physics, site, massOf(pieces)) / massOf(pieces)
  else {
    const { changes, mass } = sprayOf(pieces, site.point, site.normal)
    const impulse = takeImpulse(physics, site, mass)
    for (const [index, { velocity }] of pieces.entries()) math.addScaled(velocity, velocity, changes[index], impulse)
  }
  if (outwardSpeed === 0) return
  const away = math.vec3()
  for (const { center, velocity } of pieces) {
    math.normalize(math.subtract(away, center, site.point))
    math.addScaled(velocity, velocity, away, outwardSpeed)
  }
}
