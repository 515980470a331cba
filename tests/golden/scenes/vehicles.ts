import { installVehicles, instantiate, isSleeping } from '@bitphys/core'
import { hasComponent, removeEntity } from 'bitecs'
import { box, capsule, turn } from '../../parity/context.js'
import { addVehicle, CAR, KART, LORRY } from '../../parity/features/vehicles/models.js'
import type { GoldenScene } from '../stage.js'
import { BUMPY_FIELD } from './shapes.js'

export const vehicles: GoldenScene = {
  shows: ['changed up', 'reversed', 'skidded', 'flew', 'slept', 'woke', 'on a plank', 'on a belt', 'on a platform'],
  errors: ['invalid-value'],
  async run(stage, other) {
    const { physics, world, spawn, note, hear, at, add, slotOf } = stage
    const { Vehicle, Wheel } = installVehicles(physics)
    stage.ground()
    spawn({ shape: BUMPY_FIELD, position: [0, -0.2, 12], scale: [1, 0.3, 1] })
    spawn({
      shape: box(2, 0.1, 2),
      position: [10, 0.3, 6],
      rotation: turn([1, 0, 0], -0.2),
      collider: { oneWay: [0, 1, 0] },
    })
    spawn({ shape: capsule(0.1, 2), position: [-10, 0, 7], rotation: turn([0, 0, 1], Math.PI / 2) })
    const plank = spawn({ shape: box(2, 0.03, 0.5), position: [-10, 0.03, 4.5], body: { mass: 40 } })
    const belt = spawn({ shape: box(3, 0.5, 20), position: [30, -0.4, 0], collider: { surfaceVelocity: [0, 0, 1] } })
    const platform = spawn({
      shape: box(4, 0.1, 4),
      position: [-30, 1, 0],
      body: { motion: 'kinematic', angularVelocity: [0, 0.5, 0] },
    })

    const car = addVehicle(physics, CAR, { speed: 8, vehicle: { throttle: 1 } })
    const kart = addVehicle(physics, KART, {
      position: [10, 0, 0],
      speed: 10,
      vehicle: { abs: false, tractionControl: false },
    })
    const lorry = addVehicle(physics, LORRY, { position: [-10, 0, 0], vehicle: { throttle: 0.6 } })
    const parked = addVehicle(physics, CAR, { position: [20, 0, 0] })
    const riders = [
      [30, 0.1, 0],
      [-29, 1.1, 0],
    ].map((position) => addVehicle(physics, KART, { position, vehicle: { brake: 1 } }))
    const all = [car, kart, lorry, parked, ...riders]

    at(70, () => add(kart.car, Vehicle.with({ steer: 1, handbrake: 1 })))
    at(90, () => add(parked.car, Vehicle.with({ throttle: -1, steer: -0.5 })))
    at(100, () => {
      Vehicle.steer[slotOf(car.car)] = Number.NaN
    })
    at(120, () => instantiate(physics, lorry.car, { position: [-20, 2.5, -20] }))
    at(140, () => removeEntity(world, lorry.wheels[5]))
    at(150, () => add(car.wheels[0], Wheel.with({ radius: 0.4 })))

    function frame(number: number) {
      physics.tick()
      const wheels = all.flatMap(({ wheels }) => wheels).filter((wheel) => hasComponent(world, wheel, Wheel))
      hear(
        'vehicles',
        'inputs',
        all.map(({ car }) => Object.values(Vehicle).map((field) => field[slotOf(car)])),
      )
      hear(
        'vehicles',
        'wheels',
        wheels.map((wheel) => Object.values(Wheel).map((field) => field[slotOf(wheel)])),
      )
      const isOn = (ground: number) => wheels.some((wheel) => Wheel.groundEntity[slotOf(wheel)] === ground)
      note('changed up', Vehicle.gear[slotOf(car.car)] > 1)
      note('reversed', Vehicle.speed[slotOf(parked.car)] < -1)
      note('skidded', Wheel.slip[slotOf(kart.wheels[2])] > 5)
      note(
        'flew',
        kart.wheels.every((wheel) => !Wheel.grounded[slotOf(wheel)]),
      )
      note(number < 90 ? 'slept' : 'woke', isSleeping(physics, parked.car) === number < 90)
      note('on a plank', isOn(plank))
      note('on a belt', isOn(belt))
      note('on a platform', isOn(platform))
    }
    stage.play(160, frame)
    await physics.setBackend(other)
    stage.play(20, frame)
  },
}
