import type { Physics } from '../../api/index.js'
import { type ConstantForceSettings, DEFAULTS, installConstantForces } from '../../features/constant-forces/install.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

export function createConstantForceCodec(physics: Physics): SceneCodec {
  return createSceneCodec<ConstantForceSettings>(physics, {
    name: 'ConstantForce',
    component: installConstantForces(physics).ConstantForce,
    defaults: DEFAULTS,
    kinds: { force: 'vector', torque: 'vector' },
  })
}
