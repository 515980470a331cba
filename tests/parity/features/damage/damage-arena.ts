import {
  type Backend,
  type DamageEvent,
  type ImpactDamageSettings,
  installImpactDamage,
  type PhysicsOptions,
} from '@bitphys/core'
import { addComponents } from 'bitecs'
import { createContext, type Spawn } from '../../context.js'

/** A context with impact damage, which logs its events. */
export async function createArena(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const context = await createContext(backend, options)
  const layer = installImpactDamage(context.physics)
  const damages: DamageEvent[] = []
  const deaths: DamageEvent[] = []
  layer.onDamage((event) => damages.push(event))
  layer.onDeath((event) => deaths.push(event))
  return {
    ...context,
    ...layer,
    damages,
    deaths,
    /** By default it cannot die, and its damage is the impulse. */
    victim(spawn: Spawn, rule: ImpactDamageSettings = {}, max = 1e9) {
      const entity = context.spawn(spawn)
      addComponents(context.world, entity, layer.Health.with({ max }), layer.ImpactDamage.with(rule))
      return entity
    },
    amountsOf: (entity: number) => damages.filter((event) => event.entity === entity).map((event) => event.amount),
  }
}
