export { forEachWheel, type WheelView } from './inspect.js'
export { installVehicles, type Vehicles } from './install.js'
export type { VehicleComponent, VehicleFields, VehicleSettings } from './vehicle.js'
export type { WheelComponent, WheelFields, WheelSettings } from './wheel.js'
