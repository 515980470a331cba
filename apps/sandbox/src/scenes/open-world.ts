import { getOrigin, getWorldTransform, installVehicles, shiftOrigin } from '@bitphys/core'
import { getComponent } from 'bitecs'
import { CAR_PAD, Car } from '../driving/car.js'
import { ChaseCamera } from '../driving/chase-camera.js'
import { Autopilot } from '../open-world/autopilot.js'
import { CHUNK, Chunks } from '../open-world/chunks.js'
import { defineScene } from '../stage/scene.js'

/** Metres that the car may get from the origin. */
const MAX_DISTANCE = 4 * CHUNK
/** Seconds after the last key at which the autopilot takes over. */
const HANDOVER_TIME = 2

export default defineScene({
  title: 'Open world',
  description: 'An endless road. The land is made in chunks around the car, and the origin follows it.',
  hint: 'It drives itself until you do. W and S, or the arrows: drive and brake. A and D: steer. R: back on the road.',
  camera: { position: [0, 4, -8], target: [0, 1, 0] },
  shadowReach: 30,
  build(stage) {
    const { physics, world } = stage
    const { Vehicle } = installVehicles(physics)
    const car = new Car(stage, [0, 0, 0])
    const autopilot = new Autopilot(physics, car.entity)
    const chunks = new Chunks(stage)
    const isGround = (entity: number) => getComponent(world, entity, physics.components.Collider).layer === 'ground'
    const chase = new ChaseCamera(stage, car.entity, isGround)
    let idleFor = HANDOVER_TIME
    let shifts = 0
    autopilot.putOnRoad()
    chunks.stream(0, 0, Number.POSITIVE_INFINITY)

    physics.onTick((dt) => {
      const { position } = getWorldTransform(physics, car.entity)
      if (Math.hypot(...position) > MAX_DISTANCE) {
        // In whole metres, which leaves the chunks at positions that single precision holds exactly.
        shiftOrigin(physics, position.map(Math.round))
        shifts++
      }
      const [x, , z] = autopilot.locate()
      chunks.stream(x, z, 1)
      if (idleFor >= HANDOVER_TIME) autopilot.drive(dt)
    })

    return {
      frame(seconds) {
        idleFor = stage.keys.size > 0 ? 0 : idleFor + seconds
        if (idleFor < HANDOVER_TIME) car.control(seconds)
      },
      key: (code, isDown) => isDown && code === 'KeyR' && autopilot.putOnRoad(),
      pads: [CAR_PAD],
      click() {},
      camera: (camera) => chase.film(camera),
      readouts: {
        'speed (km/h)': () => Math.round(Vehicle.speed[car.entity] * 3.6),
        'along (km)': () => (autopilot.locate()[2] / 1000).toFixed(2),
        'origin (km)': () => (getOrigin(physics)[2] / 1000).toFixed(2),
        shifts: () => shifts,
        chunks: () => chunks.count,
      },
    }
  },
})
