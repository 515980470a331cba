import { entityExists } from 'bitecs'
import {
  check,
  type FeatureKey,
  type FeatureState,
  findFeature,
  installFeature,
  isInPrefab,
  math,
  type Physics,
  PhysicsError,
  type Vec3,
  type Vec3Input,
} from '../../api/index.js'
import { createSite, installDamage } from '../damage/extension.js'
import type { DebrisComponent } from './debris.js'
import type { BreakEvent, DestructibleComponent, ShatterEvent } from './destructible.js'
import { DestructibleTable } from './destructible-table.js'
import type { DestructiblePieceComponent } from './piece-table.js'

/** What `installDestructibles` gives. */
export interface Destructibles {
  /** On a collider, solid or a sensor, whose children are its pieces: dynamic bodies with disabled colliders. */
  readonly Destructible: DestructibleComponent
  /** On a piece of a destructible with a `radius`, until it is freed. Add it to anchor the piece. */
  readonly DestructiblePiece: DestructiblePieceComponent
  /** Each piece gets it at the break. Take it off a piece to keep that for good. */
  readonly Debris: DebrisComponent
  /** Told of every break, local or not, when its pieces have left the whole. Returns the function that removes it. */
  onBreak(callback: (event: BreakEvent) => void): () => void
  /** Told once for each whole, when the last of its pieces have left it. Returns the function that removes it. */
  onShatter(callback: (event: ShatterEvent) => void): () => void
  /** The most entities with `Debris` in the world: beyond it the oldest are removed. Default `Infinity`. */
  setDebrisBudget(count: number): void
}

/** Where and how hard `shatter` pushes. */
export interface ShatterOptions {
  /** In world space. Without it all the pieces are freed, whatever the `radius`, from their centre of mass. */
  point?: Vec3Input
  /** N·s for all the pieces together: a vector for a push at `point`, or a number to throw them outward from it. */
  impulse?: Vec3Input | number
}

interface DestructibleFeature {
  api: Destructibles
  table: DestructibleTable
}

const DESTRUCTIBLES: FeatureKey<DestructibleFeature> = { name: 'destructibles' }

function createDestructibles(physics: Physics, state: FeatureState): DestructibleFeature {
  const damage = installDamage(physics)
  const table = new DestructibleTable(physics, state)
  damage.attacks.addReceiver(table)
  damage.api.onDeath(table.shatterByDeath)
  // A hitbox that has broken the whole does not attack its pieces in the same swing.
  table.onBreak.add(({ source, pieces, chunks }) => damage.hitboxes.markAttacked(source ?? 0, [...pieces, ...chunks]))
  const api: Destructibles = {
    Destructible: table.Destructible,
    DestructiblePiece: table.pieces.DestructiblePiece,
    Debris: table.debris.Debris,
    onBreak: table.onBreak.add,
    onShatter: table.onShatter.add,
    setDebrisBudget(count) {
      if (count !== Number.POSITIVE_INFINITY) check.wholeNumber(0, Number.MAX_SAFE_INTEGER)(count, 'setDebrisBudget')
      table.debris.budget.value = count
    },
  }
  return { api, table }
}

/** Switches destructibles on, and impact damage with them. Calling it again returns the same. */
export function installDestructibles(physics: Physics): Destructibles {
  return installFeature(physics, DESTRUCTIBLES, (state) => createDestructibles(physics, state)).api
}

/** Breaks a `Destructible` now, and returns the pieces that are freed: none if it has shattered before. */
export function shatter(physics: Physics, entity: number, options: ShatterOptions = {}): number[] {
  const { point, impulse = 0 } = check.settings<{ point: Vec3; impulse: Vec3 | number }>({
    point: check.vector,
    impulse: (value, field) =>
      typeof value === 'number' ? check.nonNegative(value, field) : check.vector(value, field),
  })(options, 'shatter')
  if (!entityExists(physics.world, entity))
    check.refuse('shatter: entity', 'an entity that exists', entity, 'no-entity')
  const table = findFeature(physics, DESTRUCTIBLES)?.table
  const settings = table?.settingsOf(entity)
  if (!table || !settings)
    throw new PhysicsError('invalid-value', 'shatter needs an entity with a Destructible', { entity })
  if (isInPrefab(physics, entity)) throw new PhysicsError('invalid-state', 'A prefab cannot be shattered', { entity })
  if (settings.broken) return []
  const normal = typeof impulse === 'number' ? math.vec3() : impulse
  const strength = typeof impulse === 'number' ? impulse : math.normalize(normal)
  const site = createSite(physics, 'direct', entity, point ?? table.pieces.centerOf(entity))
  return table.shatter(entity, { ...site, normal, impulse: strength }, point !== undefined)
}
