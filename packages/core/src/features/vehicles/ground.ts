import {
  type BodyView,
  createBodyView,
  createWheelCaster,
  math,
  type Physics,
  type WheelCaster,
  type WheelHit,
} from '../../api/index.js'
import type { Chassis, Corner } from './chassis.js'
import type { Row } from './row.js'

/** Metres. A wheel this near to the ground stands on it. */
const TOUCH = 0.001
/** Metres that a wheel looks beyond where it can get in this tick. */
const MARGIN = 0.01
/**
 * A body that something holds yields less than its mass says. It counts as at most this many times as mobile as the
 * vehicle: along the normal, and across it, where it may well slide.
 */
const HELD_MOBILITY = 1
const SLIDING_MOBILITY = 8
/** m/s. A wheel gives a loose body no more than this in a tick, or it would shoot pebbles through the floor. */
const MAX_KICK = 4

const bounds = new Float64Array(6)
const direction = math.vec3()
const arm = math.vec3()
const lever = math.vec3()
const linear = math.vec3()
const angular = math.vec3()
const force = math.vec3()

/** Finds what the wheels stand on and how that yields, and pushes back on it. */
export class GroundLink {
  readonly caster: WheelCaster
  private readonly other: BodyView
  private readonly query = {
    hub: math.createPose(),
    radius: math.ANY_DOUBLE,
    halfWidth: math.ANY_DOUBLE,
    lowest: math.ANY_DOUBLE,
    highest: math.ANY_DOUBLE,
    lift: math.ANY_DOUBLE,
    lastGround: 0,
    carriedMass: math.ANY_DOUBLE,
  }
  /** Metres by which the wheels look further down than they can drop. */
  private reach = math.ANY_DOUBLE

  constructor(physics: Physics) {
    this.caster = createWheelCaster(physics)
    this.other = createBodyView(physics)
  }

  /** Collects what is near the wheels. */
  gather(chassis: Chassis): void {
    const { body, corners, count, left, up, forward, dt } = chassis
    const { linearVelocity: linear, angularVelocity: angular } = body
    const { position } = body.center
    // In the vehicle's space: the box in which the hubs slide, and the square of the farthest one's distance.
    let minX = Number.POSITIVE_INFINITY
    let minY = Number.POSITIVE_INFINITY
    let minZ = Number.POSITIVE_INFINITY
    let maxX = Number.NEGATIVE_INFINITY
    let maxY = Number.NEGATIVE_INFINITY
    let maxZ = Number.NEGATIVE_INFINITY
    let span = 0
    let size = 0
    for (let i = 0; i < count; i++) {
      const { record, offset, worldHub } = corners[i]
      const x = offset[0]
      const y = offset[1]
      const z = offset[2]
      worldHub[0] = position[0] + left[0] * x + up[0] * y + forward[0] * z
      worldHub[1] = position[1] + left[1] * x + up[1] * y + forward[1] * z
      worldHub[2] = position[2] + left[2] * x + up[2] * y + forward[2] * z
      minX = Math.min(minX, x)
      minY = Math.min(minY, y + record.lowest)
      minZ = Math.min(minZ, z)
      maxX = Math.max(maxX, x)
      maxY = Math.max(maxY, y + record.highest)
      maxZ = Math.max(maxZ, z)
      span = Math.max(span, x * x + y * y + z * z)
      size = Math.max(size, record.values.radius + record.halfWidth)
    }
    const speed = Math.sqrt(linear[0] ** 2 + linear[1] ** 2 + linear[2] ** 2)
    const swing = Math.sqrt((angular[0] ** 2 + angular[1] ** 2 + angular[2] ** 2) * span)
    // The ground may rise toward it, so all of its speed counts.
    this.reach = MARGIN + (speed + swing) * dt
    minY -= this.reach
    for (let axis = 0; axis < 3; axis++) {
      const x = left[axis] / 2
      const y = up[axis] / 2
      const z = forward[axis] / 2
      const middle = position[axis] + x * (minX + maxX) + y * (minY + maxY) + z * (minZ + maxZ)
      const half = Math.abs(x) * (maxX - minX) + Math.abs(y) * (maxY - minY) + Math.abs(z) * (maxZ - minZ) + size
      bounds[axis] = middle - half
      bounds[axis + 3] = middle + half
    }
    this.caster.gather(chassis.entity, bounds)
  }

  cast({ body, left, forward }: Chassis, corner: Corner): void {
    const { query } = this
    const { record, ground } = corner
    const { steering, axle } = corner
    query.hub.position = corner.worldHub
    math.multiplyQuats(query.hub.rotation, body.transform.rotation, steering)
    const cosine = 1 - 2 * steering[1] ** 2
    const sine = 2 * steering[1] * steering[3]
    axle[0] = left[0] * cosine - forward[0] * sine
    axle[1] = left[1] * cosine - forward[1] * sine
    axle[2] = left[2] * cosine - forward[2] * sine
    query.radius = record.values.radius
    query.halfWidth = record.halfWidth
    query.lowest = record.lowest - this.reach
    query.highest = record.highest
    query.lift = Math.min(corner.lift, record.highest)
    query.lastGround = corner.lastGround
    query.carriedMass = body.mass * corner.share
    this.caster.cast(query, ground, corner.barrier)
    corner.isGrounded = ground.entity !== 0 && ground.lift >= record.lowest - TOUCH
    corner.lastLift = corner.lift
    corner.lift = corner.isGrounded ? Math.min(ground.lift, record.limit) : record.lowest
  }

  /** Tells a corner's rows how its ground and its barrier yield. */
  findMobilities({ corners, count, dt }: Chassis, corner: Corner): void {
    const { other } = this
    const { ground, barrier, suspension, forward, side } = corner
    if (barrier.entity !== 0 && barrier.isDynamic && other.read(barrier.entity)) this.measure(corner.block, barrier)
    corner.groundWeight = 1
    corner.tractionShare = 1
    corner.looseMass = 0
    if (ground.entity === 0 || !ground.isDynamic || !other.read(ground.entity)) return
    // Each wheel works out its push alone, so it must expect the ground to yield to those of all.
    let factor = 0
    for (let i = 0; i < count; i++) if (corners[i].ground.body === ground.body) factor += ground.share
    this.measure(suspension, ground)
    this.measure(forward, ground)
    this.measure(side, ground)
    suspension.groundMobility *= factor
    forward.groundMobility *= factor
    side.groundMobility *= factor
    if (ground.isJoined || ground.isSupported) {
      if (ground.isSupported) corner.looseMass = other.mass
      if (suspension.groundMobility > HELD_MOBILITY * suspension.mobility) {
        corner.groundWeight = (HELD_MOBILITY * suspension.mobility) / suspension.groundMobility
      }
      suspension.groundMobility *= corner.groundWeight
      // It then gets only the share of the tyre's force that moves it as expected. More would make it shake.
      const allowed = SLIDING_MOBILITY * (forward.mobility + side.mobility)
      const mobility = forward.groundMobility + side.groundMobility
      if (mobility > allowed) corner.tractionShare = allowed / mobility
      forward.groundMobility *= corner.tractionShare
      side.groundMobility *= corner.tractionShare
    } else if (ground.entity !== corner.lastGround || corner.normalForce * dt > other.mass * MAX_KICK) {
      // What the wheel pushed against in the last tick is not what holds this body now.
      corner.normalForce = 0
      corner.forwardForce = 0
      corner.sideForce = 0
    }
  }

  /** Gives what a wheel touches the opposite of the forces that it got. With `wakes`, that is woken too. */
  pushBack({ dt }: Chassis, corner: Corner, wakes: boolean): void {
    const { ground, barrier, forward, side, block } = corner
    if (wakes && corner.lastGround !== ground.entity) this.wake(corner.lastGround)
    if (ground.entity !== 0 && ground.isDynamic) {
      const ahead = corner.forwardForce * corner.tractionShare
      const across = corner.sideForce * corner.tractionShare
      force[0] = -(ground.normal[0] * corner.normalForce + forward.x * ahead + side.x * across)
      force[1] = -(ground.normal[1] * corner.normalForce + forward.y * ahead + side.y * across)
      force[2] = -(ground.normal[2] * corner.normalForce + forward.z * ahead + side.z * across)
      if (corner.looseMass > 0) math.clampLength(force, (corner.looseMass * MAX_KICK) / dt)
      this.push(ground, wakes && corner.isGrounded)
    }
    if (barrier.entity !== 0 && barrier.isDynamic && block.impulse > 0) {
      math.scale(force, barrier.normal, -block.impulse / dt)
      this.push(barrier, wakes)
    }
  }

  /** Wakes the body of an entity, if it has a dynamic one. */
  wake(entity: number): void {
    if (entity !== 0 && this.other.read(entity)) this.other.wake()
  }

  private push(hit: WheelHit, wakes: boolean): void {
    const { other } = this
    if (!other.read(hit.entity)) return
    other.load(force, math.cross(lever, math.subtract(arm, hit.point, other.center.position), force))
    if (wakes) other.wake()
  }

  private measure(row: Row, hit: WheelHit): void {
    direction[0] = row.x
    direction[1] = row.y
    direction[2] = row.z
    math.cross(lever, math.subtract(arm, hit.point, this.other.center.position), direction)
    this.other.respond(linear, angular, direction, lever)
    row.groundMobility = math.dot(linear, direction) + math.dot(angular, lever)
  }
}
