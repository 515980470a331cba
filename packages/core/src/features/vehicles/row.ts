import { type BodyView, math, type Vec3 } from '../../api/index.js'

/** The velocities that the vehicle will have after the step, with the impulses that have been found so far. */
export interface Velocities {
  readonly linear: Vec3
  readonly angular: Vec3
}

/**
 * One direction in which the ground pushes on a vehicle. Numbers travel in fields, because V8 allocates for a fraction
 * that is passed to a function.
 */
export class Row {
  /** Unit length, in world space. */
  readonly direction = math.vec3()
  /** The angular impulse of a unit impulse. */
  readonly lever = math.vec3()
  /** m/s for each N·s: of the vehicle's point, and of the ground's. */
  mobility = math.ANY_DOUBLE
  groundMobility = math.ANY_DOUBLE
  /** The ground's speed along `direction`, if it is pushed as hard as in the last tick. */
  groundSpeed = math.ANY_DOUBLE
  /** N·s: in the last tick, so far in this one, and as `commit` will make it. */
  lastImpulse = math.ANY_DOUBLE
  impulse = math.ANY_DOUBLE
  next = math.ANY_DOUBLE
  /** The vehicle's speed over the ground along `direction`, as of the last `measure`, were this row's impulse zero. */
  freeSpeed = math.ANY_DOUBLE

  private readonly linear = math.vec3()
  private readonly angular = math.vec3()

  /** Call once `direction` is set. `arm` leads from the centre of mass to where it pushes. */
  begin(body: BodyView, arm: Vec3, groundVelocity: Vec3): void {
    const { direction, lever, linear, angular } = this
    body.respond(linear, angular, direction, math.cross(lever, arm, direction))
    let mobility = 0
    let groundSpeed = 0
    for (let axis = 0; axis < 3; axis++) {
      mobility += direction[axis] * linear[axis] + lever[axis] * angular[axis]
      groundSpeed += direction[axis] * groundVelocity[axis]
    }
    this.mobility = mobility
    this.groundSpeed = groundSpeed
    this.groundMobility = 0
    this.lastImpulse = 0
    this.impulse = 0
  }

  /** As `begin`, for a row that pushes where and as `other` does. */
  copy(other: Row): void {
    math.readVector(this.direction, other.direction)
    math.readVector(this.lever, other.lever)
    math.readVector(this.linear, other.linear)
    math.readVector(this.angular, other.angular)
    this.mobility = other.mobility
    this.groundSpeed = other.groundSpeed
    this.groundMobility = 0
    this.lastImpulse = 0
    this.impulse = 0
  }

  measure({ linear, angular }: Velocities): void {
    const { direction, lever } = this
    this.freeSpeed =
      direction[0] * linear[0] +
      direction[1] * linear[1] +
      direction[2] * linear[2] +
      (lever[0] * angular[0] + lever[1] * angular[1] + lever[2] * angular[2]) -
      (this.groundSpeed + this.mobility * this.impulse + this.groundMobility * this.lastImpulse)
  }

  /** Makes `next` the impulse, and adds the m/s by which that moves the vehicle to `progress.change`. */
  commit(progress: Velocities & { change: number }): void {
    const { linear, angular } = progress
    const added = this.next - this.impulse
    this.impulse = this.next
    progress.change += Math.abs(added) * this.mobility
    linear[0] += this.linear[0] * added
    linear[1] += this.linear[1] * added
    linear[2] += this.linear[2] * added
    angular[0] += this.angular[0] * added
    angular[1] += this.angular[1] * added
    angular[2] += this.angular[2] * added
  }
}
