import { getOrigin, getWorldTransform, installVehicles, math, type Physics, teleport, type Vec3 } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { MathUtils } from 'three'
import { turn } from '../stage/shapes.js'
import { heightAt, roadAt } from './land.js'

/** m/s on the road, and on the way back to it. */
const CRUISING_SPEED = 32
const ROUGH_SPEED = 9
/** Metres ahead of the car at which it aims. */
const LOOK_AHEAD = 22
/** Seconds for which it may be stuck before it is put back on the road. */
const PATIENCE = 3

/** Drives a car along the road. */
export class Autopilot {
  private readonly Vehicle
  private stuckFor = 0

  constructor(
    private readonly physics: Physics,
    private readonly car: number,
  ) {
    this.Vehicle = installVehicles(physics).Vehicle
  }

  /** Where the car is on the land. */
  locate(): Vec3 {
    const origin = getOrigin(this.physics)
    return math.add(origin, origin, getWorldTransform(this.physics, this.car).position)
  }

  drive(seconds: number): void {
    const { Vehicle, car, physics } = this
    const [x, , z] = this.locate()
    const way = math.vec3(roadAt(z + LOOK_AHEAD) - x, 0, LOOK_AHEAD)
    const [left, , ahead] = math.rotateBack(way, getWorldTransform(physics, car).rotation, way)
    const bearing = Math.atan2(left, ahead)
    const speed = Vehicle.speed[car]
    const wanted = Math.abs(bearing) < 0.25 ? CRUISING_SPEED : ROUGH_SPEED
    Vehicle.steer[car] = MathUtils.clamp((2 * bearing) / (1 + Math.abs(speed) / 10), -1, 1)
    Vehicle.throttle[car] = MathUtils.clamp((wanted - speed) / 2, 0, 1)
    Vehicle.brake[car] = MathUtils.clamp((speed - wanted) / 10, 0, 0.5)
    Vehicle.handbrake[car] = 0
    this.stuckFor = Math.abs(speed) < 1 ? this.stuckFor + seconds : 0
    if (this.stuckFor > PATIENCE) this.putOnRoad()
  }

  /** At rest, as far along it as it has come. */
  putOnRoad(): void {
    const { physics, car } = this
    const [, , z] = this.locate()
    const position = math.vec3(roadAt(z), heightAt(roadAt(z), z) + 0.9, z)
    math.subtract(position, position, getOrigin(physics))
    teleport(physics, car, { position, rotation: turn(0, Math.atan(roadAt(z + 1) - roadAt(z)), 0) })
    const still = physics.components.Rigidbody.with({ linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] })
    addComponent(physics.world, car, still)
    this.stuckFor = 0
  }
}
