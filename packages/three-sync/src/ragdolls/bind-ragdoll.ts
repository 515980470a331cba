import type { Object3D } from 'three'
import { checkEntity, checkObject } from '../checks.js'
import type { BindOptions } from '../sync/binding.js'
import { internalsOfView, type ThreeSync } from '../sync/three-sync.js'
import { pairBonesWithParts, RagdollBinding } from './ragdoll-binding.js'
import { ownMatrixOf } from './rest-pose.js'

/**
 * Like `view.bind`, for an entity with a `Ragdoll` and the character that it was made for. The model follows the entity,
 * keeping its own rotation and scale. Its bones lead while the ragdoll is animated, and follow once it is limp. Update
 * its mixer before `physics.update`.
 */
export function bindRagdoll(view: ThreeSync, entity: number, model: Object3D, options: BindOptions = {}): void {
  const internals = internalsOfView(view, 'bindRagdoll.view')
  checkEntity(internals.physics, entity, 'bindRagdoll.entity')
  checkObject(model, 'bindRagdoll.model')
  const own = ownMatrixOf(model)
  const pairing = pairBonesWithParts(internals, entity, model, own)
  internals.attach(entity, model, options, 'bindRagdoll', (onRemove) => {
    return new RagdollBinding(internals, entity, model, onRemove, own, pairing)
  })
}
