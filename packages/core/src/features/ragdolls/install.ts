import { check, type Physics, PhysicsError } from '../../api/index.js'
import { installImpactDamage } from '../damage/index.js'
import { takeDeath } from './death.js'
import type { RagdollChange, RagdollComponent, RagdollPartComponent } from './ragdoll.js'
import { Troupe } from './troupe.js'

/** What `installRagdolls` returns. */
export interface Ragdolls {
  /** A figure of jointed parts that follows an animation until it goes limp. */
  readonly Ragdoll: RagdollComponent
  /** Marks the children that a `Ragdoll` makes for its parts and joints. Read it to learn which part was hit. */
  readonly RagdollPart: RagdollPartComponent
  /** Hears at once of every change of state or of hitboxes. Returns the function that removes it. */
  onRagdollChange(callback: (change: RagdollChange) => void): () => void
}

const installed = /* @__PURE__ */ new WeakMap<Physics, { troupe: Troupe; ragdolls: Ragdolls }>()

/** Switches ragdolls on, and with them impact damage. Calling it again returns the same. */
export function installRagdolls(physics: Physics): Ragdolls {
  const found = installed.get(physics)
  if (found) return found.ragdolls
  const { onDeath } = installImpactDamage(physics)
  const troupe = new Troupe(physics)
  onDeath((death) => takeDeath(physics, troupe, death))
  const ragdolls: Ragdolls = {
    Ragdoll: troupe.Ragdoll,
    RagdollPart: troupe.RagdollPart,
    onRagdollChange(callback) {
      const listener = { callback: check.callback<typeof callback>(callback, 'onRagdollChange') }
      troupe.listeners.add(listener)
      return () => void troupe.listeners.delete(listener)
    },
  }
  installed.set(physics, { troupe, ragdolls })
  return ragdolls
}

export function findTroupe(physics: Physics): Troupe | undefined {
  return installed.get(physics)?.troupe
}

export function requireTroupe(physics: Physics, call: string): Troupe {
  const troupe = findTroupe(physics)
  if (!troupe) throw new PhysicsError('invalid-state', `${call} needs installRagdolls(physics) to be called first`)
  return troupe
}
