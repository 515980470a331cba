// `vehicle.ts` and `wheel.ts` have what a game sees, and the two tables the state. On each tick `system.ts` fills the scratch
// space of `chassis.ts` with one vehicle, measures it (`layout.ts`), casts its wheels (`ground.ts`), and has `solver.ts`
// find its forces from `drivetrain.ts`, `suspension.ts` and `tyre.ts`.

import { addComponent } from 'bitecs'
import {
  afterTargets,
  check,
  defineComponent,
  defineRunningState,
  type FeatureKey,
  type FeatureState,
  installFeature,
  math,
  onOriginShift,
  onPutToSleep,
  type Physics,
} from '../../api/index.js'
import { VehicleSystem } from './system.js'
import { checkVehicle, MAX_GEARS, type VehicleComponent, type VehicleRunningState } from './vehicle.js'
import { VehicleTable } from './vehicle-table.js'
import { checkWheel, type WheelComponent, type WheelRunningState } from './wheel.js'
import { WheelTable } from './wheel-table.js'

/** What `installVehicles` returns. */
export interface Vehicles {
  /** Goes on a dynamic body that faces +Z. */
  readonly Vehicle: VehicleComponent
  /** Goes on entities below that, whose `Transform` is the hub at rest. */
  readonly Wheel: WheelComponent
}

export const VEHICLES: FeatureKey<{ components: Vehicles; vehicles: VehicleTable; wheels: WheelTable }> = {
  name: 'vehicles',
}

/** Switches vehicles on. Calling it again returns the same. */
export function installVehicles(physics: Physics): Vehicles {
  return installFeature(physics, VEHICLES, (state) => {
    const vehicles = new VehicleTable(physics, state)
    const wheels = new WheelTable(physics, state)
    onOriginShift(physics, (offset, isRestore) => {
      if (!isRestore) wheels.shift(offset)
    })
    onPutToSleep(physics, (entity) => {
      if (vehicles.entities.has(entity)) vehicles.acceptInputs(entity)
    })
    return { components: defineVehicles(physics, state, vehicles, wheels), vehicles, wheels }
  }).components
}

function defineVehicles(physics: Physics, state: FeatureState, vehicles: VehicleTable, wheels: WheelTable): Vehicles {
  /** Bodies that have lost their wheels, or the weight of one. */
  const needsWake = state.intList()
  const system = new VehicleSystem(physics, vehicles, wheels, needsWake)

  // The system runs only while there is work for it.
  const stopSystem = state.value<(() => void) | undefined>(undefined)
  function run(dt: number): void {
    system.run(dt)
    if (vehicles.entities.count + wheels.entities.count > 0) return
    stopSystem.value?.()
    stopSystem.value = undefined
  }

  const Vehicle: VehicleComponent = defineComponent(physics, {
    name: 'Vehicle',
    live: vehicles.fields,
    check: checkVehicle,
    add(entity: number): void {
      stopSystem.value ??= afterTargets(physics, run)
      vehicles.add(entity)
    },
    set: (entity, settings) => vehicles.set(entity, settings),
    get: (entity) => vehicles.get(entity),
    remove(entity: number): void {
      needsWake.push(entity)
      vehicles.remove(entity)
    },
  })
  defineRunningState<VehicleRunningState>(physics, Vehicle, {
    layout: {
      gear: check.wholeNumber(-1, MAX_GEARS - 1),
      shifting: check.finite,
      rpm: check.nonNegative,
      speed: check.finite,
      wheels: check.wholeNumber(0, 1e9),
    },
    read: (entity) => vehicles.readState(entity),
    write: (entity, running) => vehicles.writeState(entity, running),
  })

  const Wheel: WheelComponent = defineComponent(physics, {
    name: 'Wheel',
    live: wheels.fields,
    check: checkWheel,
    add(entity: number): void {
      stopSystem.value ??= afterTargets(physics, run)
      wheels.add(entity)
    },
    set: (entity, settings) => wheels.set(entity, settings),
    get: (entity) => ({ ...wheels.recordOf(entity).values }),
    copy(entity, remap) {
      // The copy has been given the pose of the moment, which is not the one at rest.
      const rest = math.createPose()
      wheels.readRest(entity, rest)
      addComponent(physics.world, remap(entity), physics.components.Transform.with(rest))
      return wheels.recordOf(entity).values
    },
    remove(entity: number): void {
      needsWake.push(wheels.groundOf(entity))
      wheels.remove(entity)
    },
  })
  defineRunningState<WheelRunningState>(physics, Wheel, {
    layout: {
      started: 'flag',
      changed: 'flag',
      position: 'localVector',
      rotation: 'localRotation',
      ground: 'entity',
      grounded: 'flag',
      spin: check.finite,
      turned: check.between(-1, 1),
      lift: check.finite,
      calmLift: check.finite,
      expectedSpeed: check.finite,
      unknownPull: check.finite,
      normalForce: check.nonNegative,
      forwardForce: check.finite,
      sideForce: check.finite,
      forwardSlip: check.finite,
      sideSlip: check.finite,
      forwardStretch: check.finite,
      sideStretch: check.finite,
    },
    read: (entity, isKept) => wheels.readState(entity, isKept),
    write: (entity, running) => wheels.writeState(entity, running),
  })
  return { Vehicle, Wheel }
}
