import { addComponent, getComponent, hasComponent } from 'bitecs'
import {
  findOverlaps,
  getMotion,
  getRoomForBodies,
  ignoreUntilParted,
  math,
  type Overlap,
  type Physics,
  PhysicsError,
  setParent,
} from '../../api/index.js'
import { bodyOf } from '../damage/extension.js'
import type { DebrisTable } from './debris.js'
import type { DestructibleSettings } from './destructible.js'
import { readPieces } from './pieces.js'
import { type BreakSite, inherit, pivotOf, scatter } from './scatter.js'

/** Metres. A body that overlaps a piece by less than this only rests against it, and must go on colliding with it. */
const RESTING_DEPTH = 0.01

/** Whether the engine has one body less once this entity's collider is gone. */
function takesBodySlot(physics: Physics, entity: number): boolean {
  const { world, components } = physics
  if (!hasComponent(world, entity, components.Collider) || !components.Collider.enabled[physics.slotOf(entity)])
    return false
  if (bodyOf(physics, entity) !== entity) return false
  return getMotion(physics, entity) === 'dynamic' || !getComponent(world, entity, components.Collider).sensor
}

/** Throws unless `count` more bodies fit, once the whole and what is `leaving` have gone. */
export function checkRoom(physics: Physics, whole: number, count: number, leaving: readonly number[]): void {
  const free = getRoomForBodies(physics)
  if (count <= free) return
  const room = free + [whole, ...leaving].filter((entity) => takesBodySlot(physics, entity)).length
  if (count <= room) return
  const message = `A Destructible cannot break: it has ${count} pieces, and maxBodies leaves room for ${room}`
  throw new PhysicsError('limit-exceeded', message, { field: 'maxBodies', entity: whole })
}

/**
 * The overlaps to ignore until they end, since an engine would throw them apart. What the whole itself has run into is
 * never one of them, so that the pieces of a dropped pot do not fall through the table.
 */
export function findPieceOverlaps(
  physics: Physics,
  colliders: readonly number[],
  site: BreakSite,
  isOfWhole: (collider: number) => boolean,
): Overlap[] {
  const { sourceBody, normal } = site
  const hitterWasFaster = math.dot(site.sourceVelocity, normal) > -math.dot(site.velocity, normal)
  const isHitter = (collider: number): boolean => bodyOf(physics, collider) === sourceBody
  const overlaps = findOverlaps(physics, colliders, (other) => {
    if (isOfWhole(other)) return false
    return isHitter(other) ? hitterWasFaster : getMotion(physics, other) === 'dynamic'
  })
  const own = new Set(colliders)
  return overlaps.filter(({ b, depth }) => own.has(b) || depth > RESTING_DEPTH || isHitter(b))
}

/** Swaps a whole for its pieces, and returns them. If that cannot be done it throws, and nothing has changed. */
export function breakApart(
  physics: Physics,
  debris: DebrisTable,
  site: BreakSite,
  whole: number,
  { burst, debrisLifetime }: Required<DestructibleSettings>,
): number[] {
  const { world } = physics
  const { Collider, Rigidbody } = physics.components
  const pieces = readPieces(physics, whole)
  const surplus = debris.surplus(pieces.length, whole)
  checkRoom(physics, whole, pieces.length, surplus)

  const overlaps = findPieceOverlaps(
    physics,
    pieces.flatMap((piece) => piece.colliders),
    site,
    (other) => other === whole,
  )
  inherit(pieces, pivotOf(physics, whole), site)
  scatter(physics, pieces, site, burst)
  const { angularVelocity } = site
  const enable = Collider.with({ enabled: true })
  for (const { entity, colliders, velocity } of pieces) {
    setParent(physics, entity, null)
    for (const collider of colliders) addComponent(world, collider, enable)
    addComponent(world, entity, Rigidbody.with({ linearVelocity: velocity, angularVelocity }))
  }
  if (hasComponent(world, whole, Collider)) addComponent(world, whole, Collider.with({ enabled: false }))
  for (const { a, b } of overlaps) ignoreUntilParted(physics, a, b)
  const entities = pieces.map((piece) => piece.entity)
  debris.addPieces(whole, entities, debrisLifetime)
  debris.remove(surplus)
  return entities
}
