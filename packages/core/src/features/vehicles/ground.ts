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
    let span = 0
    for (let i = 0; i < count; i++) {
      const { offset } = corners[i]
      span = Math.max(span, offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2)
    }
    const speed = Math.sqrt(linear[0] ** 2 + linear[1] ** 2 + linear[2] ** 2)
    const swing = Math.sqrt((angular[0] ** 2 + angular[1] ** 2 + angular[2] ** 2) * span)
    // The ground may rise toward it, so all of its speed counts.
    this.reach = MARGIN + (speed + swing) * dt
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = Number.POSITIVE_INFINITY
      bounds[axis + 3] = Number.NEGATIVE_INFINITY
    }
    for (let i = 0; i < count; i++) {
      const { record, offset, worldHub } = corners[i]
      const size = record.values.radius + record.halfWidth
      for (let axis = 0; axis < 3; axis++) {
        const hub =
          body.center.position[axis] + left[axis] * offset[0] + up[axis] * offset[1] + forward[axis] * offset[2]
        worldHub[axis] = hub
        const low = up[axis] * (record.lowest - this.reach)
        const high = up[axis] * record.highest
        bounds[axis] = Math.min(bounds[axis], hub + Math.min(low, high) - size)
        bounds[axis + 3] = Math.max(bounds[axis + 3], hub + Math.max(low, high) + size)
      }
    }
    this.caster.gather(chassis.entity, bounds)
  }

  cast({ body, left, forward }: Chassis, corner: Corner): void {
    const { query } = this
    const { record, ground } = corner
    const { steering, axle } = corner
    math.readVector(query.hub.position, corner.worldHub)
    math.multiplyQuats(query.hub.rotation, body.transform.rotation, steering)
    const cosine = 1 - 2 * steering[1] ** 2
    const sine = 2 * steering[1] * steering[3]
    for (let axis = 0; axis < 3; axis++) axle[axis] = left[axis] * cosine - forward[axis] * sine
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
    const { ground, barrier, spring, stop, forward, side } = corner
    if (barrier.entity !== 0 && barrier.isDynamic && other.read(barrier.entity)) this.measure(corner.block, barrier)
    corner.groundWeight = 1
    corner.tractionShare = 1
    corner.looseMass = 0
    if (ground.entity === 0 || !ground.isDynamic || !other.read(ground.entity)) return
    // Each wheel works out its push alone, so it must expect the ground to yield to those of all.
    let factor = 0
    for (let i = 0; i < count; i++) if (corners[i].ground.body === ground.body) factor += ground.share
    this.measure(spring, ground)
    this.measure(forward, ground)
    this.measure(side, ground)
    spring.groundMobility *= factor
    forward.groundMobility *= factor
    side.groundMobility *= factor
    if (ground.isJoined || ground.isSupported) {
      if (ground.isSupported) corner.looseMass = other.mass
      if (spring.groundMobility > HELD_MOBILITY * spring.mobility) {
        corner.groundWeight = (HELD_MOBILITY * spring.mobility) / spring.groundMobility
      }
      spring.groundMobility *= corner.groundWeight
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
    stop.groundMobility = spring.groundMobility
  }

  /** Gives what a wheel touches the opposite of the forces that it got. With `wakes`, that is woken too. */
  pushBack({ dt }: Chassis, corner: Corner, wakes: boolean): void {
    const { ground, barrier, forward, side, block } = corner
    if (wakes && corner.lastGround !== ground.entity) this.wake(corner.lastGround)
    if (ground.entity !== 0 && ground.isDynamic) {
      for (let axis = 0; axis < 3; axis++) {
        const traction = forward.direction[axis] * corner.forwardForce + side.direction[axis] * corner.sideForce
        force[axis] = -(ground.normal[axis] * corner.normalForce + traction * corner.tractionShare)
      }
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
    math.cross(lever, math.subtract(arm, hit.point, this.other.center.position), row.direction)
    this.other.respond(linear, angular, row.direction, lever)
    row.groundMobility = math.dot(linear, row.direction) + math.dot(angular, lever)
  }
}
