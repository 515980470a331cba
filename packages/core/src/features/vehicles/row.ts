// The solver's inner loop. Vectors are spelled out as fields, which V8 reads without the checks that an array needs. Numbers
// travel in fields too, because it allocates for a fraction that is passed to a function.

import { type BodyView, math, type Vec3, type WheelHit } from '../../api/index.js'

const { ANY_DOUBLE } = math
const X = math.vec3(1, 0, 0)
const Y = math.vec3(0, 1, 0)
const Z = math.vec3(0, 0, 1)
const linear = math.vec3()
const angular = math.vec3()

/** How a vehicle yields to impulses, and the velocities that it will have after the step with those found so far. */
export class Motion {
  linearX = ANY_DOUBLE
  linearY = ANY_DOUBLE
  linearZ = ANY_DOUBLE
  angularX = ANY_DOUBLE
  angularY = ANY_DOUBLE
  angularZ = ANY_DOUBLE
  /** The m/s by which the solver's latest pass has changed them. */
  change = ANY_DOUBLE

  /** The inverse mass along each axis of the world. */
  x = ANY_DOUBLE
  y = ANY_DOUBLE
  z = ANY_DOUBLE
  /** The inverse inertia tensor in world space. */
  xx = ANY_DOUBLE
  xy = ANY_DOUBLE
  xz = ANY_DOUBLE
  yy = ANY_DOUBLE
  yz = ANY_DOUBLE
  zz = ANY_DOUBLE

  weigh(body: BodyView): void {
    body.respond(linear, angular, X, X)
    this.x = linear[0]
    this.xx = angular[0]
    this.xy = angular[1]
    this.xz = angular[2]
    body.respond(linear, angular, Y, Y)
    this.y = linear[1]
    this.yy = angular[1]
    this.yz = angular[2]
    body.respond(linear, angular, Z, Z)
    this.z = linear[2]
    this.zz = angular[2]
  }

  /** Starts from the velocities that the body would have after the step with one more impulse. */
  predict(body: BodyView, impulse: Vec3, angularImpulse: Vec3): void {
    body.predict(linear, angular)
    const x = angularImpulse[0]
    const y = angularImpulse[1]
    const z = angularImpulse[2]
    this.linearX = linear[0] + this.x * impulse[0]
    this.linearY = linear[1] + this.y * impulse[1]
    this.linearZ = linear[2] + this.z * impulse[2]
    this.angularX = angular[0] + this.xx * x + this.xy * y + this.xz * z
    this.angularY = angular[1] + this.xy * x + this.yy * y + this.yz * z
    this.angularZ = angular[2] + this.xz * x + this.yz * y + this.zz * z
  }
}

/** One direction in which the ground pushes on a vehicle. */
export class Row {
  /** Unit length, in world space. */
  x = ANY_DOUBLE
  y = ANY_DOUBLE
  z = ANY_DOUBLE
  /** The angular impulse of a unit impulse, and the angular velocity that it gives. */
  leverX = ANY_DOUBLE
  leverY = ANY_DOUBLE
  leverZ = ANY_DOUBLE
  private spinX = ANY_DOUBLE
  private spinY = ANY_DOUBLE
  private spinZ = ANY_DOUBLE
  /** m/s for each N·s: of the vehicle's point, and of the ground's. */
  mobility = ANY_DOUBLE
  groundMobility = ANY_DOUBLE
  /** The ground's speed along the row, if it is pushed as hard as in the last tick. */
  groundSpeed = ANY_DOUBLE
  /** The vehicle's speed over the ground along the row: before the step, and after it were this row's impulse zero. */
  startSpeed = ANY_DOUBLE
  freeSpeed = ANY_DOUBLE
  /** N·s: in the last tick, so far in this one, and as `commit` will make it. */
  lastImpulse = ANY_DOUBLE
  impulse = ANY_DOUBLE
  next = ANY_DOUBLE

  /** `arm` leads from the centre of mass to where it pushes. */
  begin(body: BodyView, motion: Motion, direction: Vec3, arm: Vec3, { velocity, lastVelocity }: WheelHit): void {
    const { linearVelocity, angularVelocity } = body
    const x = direction[0]
    const y = direction[1]
    const z = direction[2]
    const leverX = arm[1] * z - arm[2] * y
    const leverY = arm[2] * x - arm[0] * z
    const leverZ = arm[0] * y - arm[1] * x
    const spinX = motion.xx * leverX + motion.xy * leverY + motion.xz * leverZ
    const spinY = motion.xy * leverX + motion.yy * leverY + motion.yz * leverZ
    const spinZ = motion.xz * leverX + motion.yz * leverY + motion.zz * leverZ
    this.groundSpeed = x * velocity[0] + y * velocity[1] + z * velocity[2]
    this.startSpeed =
      x * (linearVelocity[0] - lastVelocity[0]) +
      y * (linearVelocity[1] - lastVelocity[1]) +
      z * (linearVelocity[2] - lastVelocity[2]) +
      (leverX * angularVelocity[0] + leverY * angularVelocity[1] + leverZ * angularVelocity[2])
    this.mobility =
      x * x * motion.x + y * y * motion.y + z * z * motion.z + (leverX * spinX + leverY * spinY + leverZ * spinZ)
    this.x = x
    this.y = y
    this.z = z
    this.leverX = leverX
    this.leverY = leverY
    this.leverZ = leverZ
    this.spinX = spinX
    this.spinY = spinY
    this.spinZ = spinZ
    this.groundMobility = 0
    this.lastImpulse = 0
    this.impulse = 0
  }

  /** Sets `freeSpeed`. */
  measure(motion: Motion): void {
    this.freeSpeed =
      this.x * motion.linearX +
      this.y * motion.linearY +
      this.z * motion.linearZ +
      (this.leverX * motion.angularX + this.leverY * motion.angularY + this.leverZ * motion.angularZ) -
      (this.groundSpeed + this.mobility * this.impulse + this.groundMobility * this.lastImpulse)
  }

  /** Makes `next` the impulse, and adds the m/s by which that moves the vehicle to `motion.change`. */
  commit(motion: Motion): void {
    const added = this.next - this.impulse
    this.impulse = this.next
    motion.change += Math.abs(added) * this.mobility
    motion.linearX += this.x * motion.x * added
    motion.linearY += this.y * motion.y * added
    motion.linearZ += this.z * motion.z * added
    motion.angularX += this.spinX * added
    motion.angularY += this.spinY * added
    motion.angularZ += this.spinZ * added
  }

  /** Adds its impulse to two sums. */
  addTo(impulse: Vec3, angularImpulse: Vec3): void {
    const size = this.impulse
    impulse[0] += this.x * size
    impulse[1] += this.y * size
    impulse[2] += this.z * size
    angularImpulse[0] += this.leverX * size
    angularImpulse[1] += this.leverY * size
    angularImpulse[2] += this.leverZ * size
  }
}
