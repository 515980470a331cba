import {
  installVehicles,
  math,
  type Physics,
  type RigidbodySettings,
  type VehicleSettings,
  type WheelSettings,
} from '@bitphys/core'
import { addEntity } from 'bitecs'

/** A box on wheels. The first axle steers. */
export interface Model {
  name: string
  mass: number
  halfExtents: number[]
  /** Of the box's middle above the ground, at rest. */
  height: number
  radius: number
  halfTrack: number
  axles: number[]
  driven: number[]
}

export const KART: Model = {
  name: 'kart',
  mass: 100,
  halfExtents: [0.35, 0.1, 0.75],
  height: 0.22,
  radius: 0.14,
  halfTrack: 0.5,
  axles: [0.58, -0.5],
  driven: [1],
}
export const CAR: Model = {
  name: 'car',
  mass: 1200,
  halfExtents: [0.9, 0.4, 2],
  height: 0.7,
  radius: 0.33,
  halfTrack: 0.8,
  axles: [1.3, -1.3],
  driven: [0],
}
export const LORRY: Model = {
  name: 'lorry',
  mass: 20_000,
  halfExtents: [1.2, 1.2, 4],
  height: 1.8,
  radius: 0.52,
  halfTrack: 1.05,
  axles: [2.9, -1.3, -2.6],
  driven: [1, 2],
}
export const MODELS = [KART, CAR, LORRY]

export interface Placement {
  /** Of the ground under its middle. */
  position?: number[]
  rotation?: number[]
  /** m/s forward. */
  speed?: number
  body?: RigidbodySettings
  vehicle?: VehicleSettings
  wheel?: WheelSettings
}

/** Adds a vehicle that stands at its set height. Its wheels are listed from the front, the left one first. */
export function addVehicle(physics: Physics, model: Model, placement: Placement = {}) {
  const { position = [0, 0, 0], rotation = [0, 0, 0, 1], speed = 0 } = placement
  const { Transform, Collider, Rigidbody, Parent } = physics.components
  const { Vehicle, Wheel } = installVehicles(physics)
  const turned = (vector: number[]) => math.rotate(math.vec3(), rotation, vector)
  const car = addEntity(
    physics.world,
    Transform.with({ position: math.add(math.vec3(), position, turned([0, model.height, 0])), rotation }),
    Collider.with({ shape: { type: 'box', halfExtents: model.halfExtents } }),
    Rigidbody.with({ mass: model.mass, linearVelocity: turned([0, 0, speed]), ...placement.body }),
    Vehicle.with(placement.vehicle),
  )
  const wheels = model.axles.flatMap((z, axle) =>
    [model.halfTrack, -model.halfTrack].map((x) =>
      addEntity(
        physics.world,
        Parent.with({ entity: car }),
        Transform.with({ position: [x, model.radius - model.height, z] }),
        Wheel.with({
          radius: model.radius,
          steered: axle === 0,
          driven: model.driven.includes(axle),
          ...placement.wheel,
        }),
      ),
    ),
  )
  return { car, wheels }
}
