import { installDestructibles, installImpactDamage, PhysicsError, shatter } from '@bitphys/core'
import { entityExists, getAllEntities, hasComponent, removeComponent } from 'bitecs'
import type { Stage } from './stage.js'

/** Changes all that damage and destructibles keep, for a detour. In a scene that lacks them, it installs them. */
export function guessWrongAboutDamage({ physics, world, add, hear, Collider, slotOf }: Stage, random: () => number) {
  const { Health, ImpactDamage, DamageScale, Hitbox, applyDamage, beforeDamage, onDeath } = installImpactDamage(physics)
  const { Destructible, Debris, onShatter, setDebrisBudget } = installDestructibles(physics)
  beforeDamage(({ amount }) => amount * 2)
  onDeath(() => hear('damage', 'stray death'))
  onShatter(() => hear('damage', 'stray shatter'))
  setDebrisBudget(8)

  function shatterIfFit(entity: number) {
    try {
      shatter(physics, entity)
    } catch (thrown) {
      if (!(thrown instanceof PhysicsError)) throw thrown
    }
  }

  const guesses: [component: object, guess: (entity: number) => unknown][] = [
    [Health, (entity) => applyDamage(entity, 400)],
    [Health, (entity) => (Health.current[slotOf(entity)] = 0)],
    [Health, (entity) => add(entity, Health.with({ max: 3 }))],
    [ImpactDamage, (entity) => add(entity, ImpactDamage.with({ damagePerImpulse: 9 }), DamageScale.with({ taken: 9 }))],
    [Hitbox, (entity) => add(entity, Hitbox.with({ damage: 99 }), Collider.with({ enabled: random() < 0.5 }))],
    [Destructible, (entity) => add(entity, Destructible.with({ minImpulse: 0, burst: 9 }))],
    [Destructible, shatterIfFit],
    [Debris, (entity) => add(entity, Debris.with({ lifetime: random() / 10 }))],
  ]
  for (const [component, guess] of guesses) {
    for (const entity of [...getAllEntities(world)]) {
      if (!entityExists(world, entity) || !hasComponent(world, entity, component)) continue
      const chance = random()
      if (chance < 0.1) removeComponent(world, entity, component)
      else if (chance < 0.6) guess(entity)
    }
  }
}
