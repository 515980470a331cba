import { addComponent, addEntity, hasComponent, removeEntity } from 'bitecs'
import {
  getClosestPoint,
  getMotion,
  getWorldTransform,
  ignoreUntilParted,
  math,
  type Overlap,
  overlapShape,
  type Physics,
  undoBounce,
  type Vec3,
} from '../../api/index.js'
import { bodyOf, createSite } from '../damage/extension.js'
import { checkRoom, findPieceOverlaps } from './break-apart.js'
import { clearHole } from './clear-hole.js'
import type { DebrisTable } from './debris.js'
import type { BreakEvent, DestructibleComponent, DestructibleSettings } from './destructible.js'
import { type PieceTable, WEIGHED_BY_COLLIDERS } from './piece-table.js'
import { collidersOf, readPiece } from './pieces.js'
import { type BreakSite, inherit, pivotOf, scatter } from './scatter.js'
import { findLooseGroups } from './support.js'

interface Tables {
  readonly Destructible: DestructibleComponent
  readonly debris: DebrisTable
  readonly pieces: PieceTable
}

/** The pieces of `whole` that have any point within `radius` of a strike. */
function findStruck(physics: Physics, table: PieceTable, whole: number, site: BreakSite, radius: number): Set<number> {
  const predicate = (collider: number): boolean => collider !== whole && table.wholeOf(collider) === whole
  const around = (position: Vec3): number[] =>
    overlapShape(physics, { shape: { type: 'sphere', radius }, position, predicate })
  let colliders = around(site.point)
  // The middle of a blow may lie in the air, as between the legs of a table that lands.
  const struck = site.collider
  if (colliders.length === 0 && hasComponent(physics.world, struck, physics.components.Collider) && predicate(struck)) {
    colliders = around(getClosestPoint(physics, struck, site.point)?.point ?? site.point)
  }
  return new Set(colliders.map((collider) => table.pieceOf(collider)))
}

/** The overlaps of the pieces that leave, with the rest of the whole and with other bodies. */
function findOverlapsToIgnore(physics: Physics, table: PieceTable, whole: number, freed: number[], site: BreakSite) {
  const isOfWhole = (collider: number): boolean => table.wholeOf(collider) === whole
  const overlaps = freed.flatMap((piece) => [
    ...table.overlapsOf(piece, whole),
    ...collidersOf(physics, piece).flatMap((collider) => findPieceOverlaps(physics, [collider], site, isOfWhole)),
  ])
  return new Set<Overlap>(overlaps)
}

/** The site with the motion that the whole has, but for this attack. Another break may have changed that in this tick. */
function withOwnMotion(physics: Physics, whole: number, site: BreakSite): BreakSite {
  if (site.cause !== 'blow' || getMotion(physics, whole) !== 'dynamic') return site
  undoBounce(physics, whole)
  const { velocity, angularVelocity } = createSite(physics, 'blow', whole, site.point)
  return { ...site, velocity, angularVelocity }
}

/** An entity in the whole's place for each chunk. If they do not all fit in `maxEntities` it throws, and none is left. */
function addChunkEntities(physics: Physics, whole: number, count: number): number[] {
  const pose = physics.components.Transform.with(getWorldTransform(physics, whole))
  const chunks: number[] = []
  try {
    while (chunks.length < count) {
      chunks.push(addEntity(physics.world))
      addComponent(physics.world, chunks[chunks.length - 1], pose)
    }
  } catch (thrown) {
    for (const chunk of chunks) removeEntity(physics.world, chunk)
    throw thrown
  }
  return chunks
}

/**
 * Frees the pieces within `radius` of a strike, or without one all of them, and lets fall what they held up. If that cannot
 * be done it throws, and all still stand.
 */
export function breakLocally(
  physics: Physics,
  { Destructible, debris, pieces: table }: Tables,
  strike: BreakSite,
  whole: number,
  settings: Required<DestructibleSettings>,
): Pick<BreakEvent, 'pieces' | 'chunks'> {
  const { world } = physics
  const { Parent, Rigidbody } = physics.components
  const children = table.assemble(whole)
  const inOrder = (some: ReadonlySet<number>): number[] => children.filter((child) => some.has(child))
  const { radius } = settings
  const struck = radius === null ? children : inOrder(findStruck(physics, table, whole, strike, radius))
  if (struck.length === 0) return { pieces: [], chunks: [] }
  const graph = {
    neighboursOf: (piece: number) => table.neighboursOf(piece, whole),
    isAnchored: (piece: number) => table.isAnchored(piece),
  }
  const loose = radius === null ? [] : findLooseGroups(graph, struck)
  const pieces = [...struck, ...loose.filter((group) => group.length === 1).flat()]
  const groups = loose.filter((group) => group.length > 1).map((group) => inOrder(new Set(group)))
  const surplus = debris.surplus(pieces.length + groups.length, whole)
  checkRoom(physics, whole, pieces.length + groups.length, surplus)
  const chunks = addChunkEntities(physics, whole, groups.length)

  const body = bodyOf(physics, whole)
  const site = withOwnMotion(physics, whole, strike)
  const pivot = pivotOf(physics, whole)
  const overlaps = findOverlapsToIgnore(physics, table, whole, pieces, site)
  const hasRest = pieces.length + groups.flat().length < children.length
  const moving = hasRest && getMotion(physics, body) === 'dynamic' ? [body] : []
  const neighbours = struck.map(graph.neighboursOf)
  for (const piece of pieces) table.free(piece)
  for (const [index, chunk] of chunks.entries()) {
    const members = groups[index]
    addComponent(world, chunk, Rigidbody.with({ ...table.bodySettingsOf(members[0]), ...WEIGHED_BY_COLLIDERS }))
    addComponent(world, chunk, Destructible.with({ ...settings, damaged: true }))
    // The chunk is where the whole is, so each piece keeps its own Transform.
    const parent = Parent.with({ entity: chunk })
    for (const piece of members) addComponent(world, piece, parent)
  }

  const bodies = [...pieces, ...chunks, ...moving].map((entity) => readPiece(physics, entity))
  inherit(bodies, pivot, site)
  const speedOf = (index: number): number => math.dot(bodies[index].velocity, site.normal)
  const inherited = struck.map((_, index) => speedOf(index))
  scatter(physics, bodies.slice(0, struck.length), site, settings.burst)
  const { angularVelocity } = site
  for (const { entity, velocity } of bodies) {
    addComponent(world, entity, Rigidbody.with({ linearVelocity: velocity, angularVelocity }))
  }
  for (const { a, b } of overlaps) ignoreUntilParted(physics, a, b)
  const thrown = struck.map((entity, index) => ({
    entity,
    neighbours: neighbours[index],
    speed: speedOf(index) - inherited[index],
  }))
  clearHole(physics, table, whole, thrown, site.normal, radius ?? 0)
  debris.addPieces(whole, [...pieces, ...chunks], settings.debrisLifetime, body)
  debris.remove(surplus)
  return { pieces, chunks }
}
