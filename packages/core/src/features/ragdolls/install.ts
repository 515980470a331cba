import { type FeatureKey, findFeature, installFeature, type Physics, PhysicsError } from '../../api/index.js'
import { installDamage } from '../damage/extension.js'
import type { RagdollChange, RagdollComponent, RagdollPartComponent } from './ragdoll.js'
import { RagdollTable } from './ragdoll-table.js'
import { activateOnDeath, HitReactions } from './reactions.js'

/** What `installRagdolls` returns. */
export interface Ragdolls {
  /** A figure of jointed parts that follows an animation until it goes limp. */
  readonly Ragdoll: RagdollComponent
  /**
   * Marks the children that a `Ragdoll` makes. A query for it finds the joints too, each under the name of the part that
   * hangs from it: query for `[RagdollPart, Collider]` to get only the parts.
   */
  readonly RagdollPart: RagdollPartComponent
  /** Calls `callback` at once on every change of state or of hitboxes. Returns the function that removes it. */
  onRagdollChange(callback: (change: RagdollChange) => void): () => void
}

const RAGDOLLS: FeatureKey<{ table: RagdollTable; ragdolls: Ragdolls }> = { name: 'ragdolls' }

/** Switches ragdolls on, and with them impact damage. Calling it again returns the same. */
export function installRagdolls(physics: Physics): Ragdolls {
  return installFeature(physics, RAGDOLLS, (state) => {
    const damage = installDamage(physics)
    const table = new RagdollTable(physics, state)
    damage.api.onDeath((death) => activateOnDeath(physics, table, death))
    damage.attacks.addReceiver(new HitReactions(physics, table, damage))
    const { Ragdoll, RagdollPart, changeCallbacks } = table
    return { table, ragdolls: { Ragdoll, RagdollPart, onRagdollChange: changeCallbacks.add } }
  }).ragdolls
}

export function findRagdollTable(physics: Physics): RagdollTable | undefined {
  return findFeature(physics, RAGDOLLS)?.table
}

export function requireRagdollTable(physics: Physics, call: string): RagdollTable {
  const table = findRagdollTable(physics)
  if (!table) throw new PhysicsError('invalid-state', `${call} needs installRagdolls(physics) to be called first`)
  return table
}
