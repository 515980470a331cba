import { check, getRagdollParts, installRagdolls, type RagdollSettings } from '@bitphys/core'
import { getComponent, hasComponent } from 'bitecs'
import type { Object3D } from 'three'
import { checkEntity, checkObject } from '../checks.js'
import type { BindOptions } from '../sync/binding.js'
import { internalsOfView, type ThreeSync } from '../sync/three-sync.js'
import { findBones } from './bound-skeleton.js'
import { type PoseTiming, RagdollBinding } from './ragdoll-binding.js'

/** What `bindRagdoll` takes. */
export interface BindRagdollOptions extends BindOptions {
  /**
   * When the bones pose the animated ragdoll: before each `'frame'` (the default), in each `'tick'` after the `onTick`
   * systems, or `'never'`, which leaves that to `poseRagdoll`. The last two keep the frame rate out of the simulation.
   */
  pose?: PoseTiming
}

/**
 * Like `view.bind`, for an entity with a `Ragdoll` and the character that it was made for. The model follows the entity,
 * keeping its own rotation and scale. Its bones lead while the ragdoll is animated, and follow once it is limp. Update
 * its mixer before `physics.update`.
 */
export function bindRagdoll(view: ThreeSync, entity: number, model: Object3D, options: BindRagdollOptions = {}): void {
  const internals = internalsOfView(view, 'bindRagdoll.view')
  const { physics } = internals
  checkEntity(physics, entity, 'bindRagdoll.entity')
  checkObject(model, 'bindRagdoll.model')
  if (typeof options !== 'object' || options === null) check.refuse('bindRagdoll', 'an object', options)
  const { pose = 'frame', ...rest } = options
  const timing = check.oneOf<PoseTiming>(['frame', 'tick', 'never'])(pose, 'bindRagdoll.pose')

  // Asking for the parts makes them, which must not come sooner than in a world that has no view.
  const { Ragdoll } = installRagdolls(physics)
  const waits = timing === 'never' && hasComponent(physics.world, entity, Ragdoll)
  const { definition }: RagdollSettings = waits ? getComponent(physics.world, entity, Ragdoll) : {}
  const parts = definition?.parts ?? getRagdollParts(physics, entity)
  findBones(
    model,
    parts.map(({ bone, name }) => bone ?? name),
  )

  const binding = new RagdollBinding(internals, entity, model, timing)
  internals.attach(binding, rest, 'bindRagdoll')
  if (!waits) binding.start()
}
