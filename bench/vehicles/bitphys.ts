import { type Backend, createPhysics, installVehicles } from '@bitphys/core'
import { addEntity, createWorld } from 'bitecs'
import {
  DT,
  HALF_EXTENTS,
  HEIGHTS,
  HUBS,
  MASS,
  RADIUS,
  type Rally,
  SAMPLES,
  SPEED,
  STARTS,
  STEER_ANGLE,
  TRAVEL,
} from './rally.js'

export async function createBitphysRally(backend: Backend): Promise<Rally> {
  const world = createWorld()
  const physics = await createPhysics(world, { backend })
  const { Transform, Parent, Collider, Rigidbody } = physics.components
  const { Vehicle, Wheel } = installVehicles(physics)
  const shape = { type: 'heightfield', heights: HEIGHTS, columns: SAMPLES, rows: SAMPLES } as const
  addEntity(world, Transform.with(), Collider.with({ shape }))
  const cars = STARTS.map((position) =>
    addEntity(
      world,
      Transform.with({ position }),
      Collider.with({ shape: { type: 'box', halfExtents: HALF_EXTENTS } }),
      Rigidbody.with({ mass: MASS }),
      Vehicle.with({ maxSteerAngle: STEER_ANGLE, steer: 1 }),
    ),
  )
  const wheels = cars.map((car) =>
    HUBS.map(({ x, y, z }) =>
      addEntity(
        world,
        Parent.with({ entity: car }),
        Transform.with({ position: [x, y, z] }),
        Wheel.with({ radius: RADIUS, travel: TRAVEL, steered: z > 0, driven: true }),
      ),
    ),
  )
  return {
    name: `bitphys on ${backend.name}`,
    tick() {
      for (const car of cars) Vehicle.throttle[car] = Vehicle.speed[car] < SPEED ? 0.4 : 0
      physics.update(DT)
    },
    survey: (car) => [Vehicle.speed[cars[car]], wheels[car].filter((wheel) => Wheel.grounded[wheel]).length],
    dispose: () => physics.dispose(),
  }
}
