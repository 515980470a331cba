import type { ColliderSettings, Physics, RigidbodySettings } from '../../api.js'
import { DEFAULT_BODY } from '../../bodies/body-values.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

export const OPEN_FILTER = { layer: 'default', collidesWith: null, ignores: [] }

export function createColliderCodec(physics: Physics): SceneCodec {
  const placement = { center: [0, 0, 0], rotation: [0, 0, 0, 1] }
  const material = { friction: 0.5, restitution: 0, density: 1000 }
  return createSceneCodec<ColliderSettings>(physics, {
    name: 'Collider',
    component: physics.components.Collider,
    defaults: { enabled: true, shape: null, sensor: false, standIn: false, ...placement, ...material, ...OPEN_FILTER },
    kinds: { shape: 'shape' },
  })
}

export function createRigidbodyCodec(physics: Physics): SceneCodec {
  return createSceneCodec<RigidbodySettings>(physics, {
    name: 'Rigidbody',
    component: physics.components.Rigidbody,
    defaults: { ...DEFAULT_BODY, linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] },
    kinds: { linearVelocity: 'vector', angularVelocity: 'vector', maxSpeed: 'limit', maxAngularSpeed: 'limit' },
  })
}

export function createContactListenerCodec(physics: Physics): SceneCodec {
  const component = physics.components.ContactListener
  return { ...createSceneCodec(physics, { name: 'ContactListener', component }), write: () => ({}) }
}
