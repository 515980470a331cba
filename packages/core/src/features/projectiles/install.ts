// A feature from end to end. `projectile.ts` has what a game sees, `table.ts` the state, `flight.ts` the work of a tick,
// `hit.ts` what a hit does, and `targets.ts` which sensors can be hit. This file ties them to a physics.

import {
  beforeStep,
  createCallbacks,
  defineComponent,
  defineRunningState,
  type FeatureKey,
  type FeatureState,
  installFeature,
  type Physics,
} from '../../api/index.js'
import { FlightSystem } from './flight.js'
import {
  checkProjectile,
  type ProjectileComponent,
  type ProjectileHit,
  type ProjectileRunningState,
} from './projectile.js'
import { ProjectileTable } from './table.js'
import { SensorTargets } from './targets.js'

/** What `installProjectiles` returns. */
export interface Projectiles {
  /** A bullet without a body: on each tick it casts along its path. Its entity is removed when it hits or expires. */
  readonly Projectile: ProjectileComponent
  /** Hears every hit, after the projectile's own `onHit`. Returns the function that removes it. */
  onProjectileHit(callback: (hit: ProjectileHit) => void): () => void
  /** Makes projectiles hit the sensors for which `isTarget` is true as if they were solid, until that is removed. */
  addProjectileTargets(isTarget: (sensor: number) => boolean): () => void
}

const PROJECTILES: FeatureKey<Projectiles> = { name: 'projectiles' }

/** Switches projectiles on. Calling it again returns the same. */
export function installProjectiles(physics: Physics): Projectiles {
  return installFeature(physics, PROJECTILES, (state) => createProjectiles(physics, state))
}

function createProjectiles(physics: Physics, state: FeatureState): Projectiles {
  const targets = new SensorTargets(state)
  const table = new ProjectileTable(physics, state, targets)
  const hitCallbacks = createCallbacks<ProjectileHit>(physics, 'onProjectileHit', (hit) => hit.projectile)
  const flight = new FlightSystem(physics, table, targets, hitCallbacks)

  // The system runs only while there are projectiles, because any `beforeStep` system costs each tick one more scan of
  // the live fields. Later ticks depend on whether it runs, so the function that stops it is state too.
  const stopSystem = state.value<(() => void) | undefined>(undefined)
  function system(dt: number): void {
    flight.run(dt)
    if (table.records.size > 0) return
    stopSystem.value?.()
    stopSystem.value = undefined
  }

  const Projectile: ProjectileComponent = defineComponent(physics, {
    name: 'Projectile',
    live: table.fields,
    check: checkProjectile,
    add(entity: number): void {
      stopSystem.value ??= beforeStep(physics, system)
      table.add(entity)
    },
    set: (entity, settings) => table.set(entity, settings),
    get: (entity) => table.get(entity, (same) => same),
    copy: (entity, remap) => table.get(entity, remap),
    remove: (entity) => table.remove(entity),
  })
  defineRunningState<ProjectileRunningState>(physics, Projectile, {
    layout: { spent: 'flag' },
    read: (entity) => ({ spent: table.isSpent[physics.slotOf(entity)] === 1 }),
    write(entity, { spent }): void {
      table.isSpent[physics.slotOf(entity)] = spent ? 1 : 0
    },
  })
  return { Projectile, onProjectileHit: hitCallbacks.add, addProjectileTargets: targets.add }
}
