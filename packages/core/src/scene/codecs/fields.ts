import { DEFAULT_FLUID, DEFAULT_GRAVITY_FIELD, DEFAULT_WIND } from '../../api/fields/settings.js'
import { installFields, type Physics } from '../../api/index.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

export function createFluidCodec(physics: Physics): SceneCodec {
  return createSceneCodec(physics, { name: 'Fluid', component: installFields(physics).Fluid, defaults: DEFAULT_FLUID })
}

export function createGravityFieldCodec(physics: Physics): SceneCodec {
  const component = installFields(physics).GravityField
  return createSceneCodec(physics, { name: 'GravityField', component, defaults: DEFAULT_GRAVITY_FIELD })
}

export function createWindCodec(physics: Physics): SceneCodec {
  return createSceneCodec(physics, { name: 'Wind', component: installFields(physics).Wind, defaults: DEFAULT_WIND })
}
