import type { Physics } from '../../api/index.js'
import { installVehicles, type VehicleSettings, type WheelSettings } from '../../features/vehicles/index.js'
import { VEHICLE_DEFAULTS } from '../../features/vehicles/vehicle.js'
import { WHEEL_DEFAULTS } from '../../features/vehicles/wheel.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

export function createVehicleCodec(physics: Physics): SceneCodec {
  return createSceneCodec<VehicleSettings>(physics, {
    name: 'Vehicle',
    component: installVehicles(physics).Vehicle,
    defaults: { ...VEHICLE_DEFAULTS, throttle: 0, steer: 0, brake: 0, handbrake: 0 },
  })
}

export function createWheelCodec(physics: Physics): SceneCodec {
  const component = installVehicles(physics).Wheel
  return createSceneCodec<WheelSettings>(physics, { name: 'Wheel', component, defaults: WHEEL_DEFAULTS })
}
