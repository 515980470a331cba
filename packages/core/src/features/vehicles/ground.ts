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

const AXLE = math.vec3(1, 0, 0)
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
    const { body, corners, count, up, dt } = chassis
    let span = 0
    for (let i = 0; i < count; i++) span = Math.max(span, math.dot(corners[i].offset, corners[i].offset))
    // The ground may rise toward it, so all of its speed counts.
    this.reach = MARGIN + (math.length(body.linearVelocity) + math.length(body.angularVelocity) * Math.sqrt(span)) * dt
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = Number.POSITIVE_INFINITY
      bounds[axis + 3] = Number.NEGATIVE_INFINITY
    }
    for (let i = 0; i < count; i++) {
      const { record, offset } = corners[i]
      const size = record.values.radius + record.halfWidth
      math.rotate(arm, body.transform.rotation, offset)
      for (let axis = 0; axis < 3; axis++) {
        const hub = body.center.position[axis] + arm[axis]
        const low = up[axis] * (record.lowest - this.reach)
        const high = up[axis] * record.highest
        bounds[axis] = Math.min(bounds[axis], hub + Math.min(low, high) - size)
        bounds[axis + 3] = Math.max(bounds[axis + 3], hub + Math.max(low, high) + size)
      }
    }
    this.caster.gather(chassis.entity, bounds)
  }

  cast({ body }: Chassis, corner: Corner): void {
    const { query } = this
    const { record, ground } = corner
    const { position, rotation } = body.transform
    math.add(query.hub.position, position, math.rotate(arm, rotation, corner.hub.position))
    math.multiplyQuats(query.hub.rotation, rotation, corner.steering)
    math.rotate(corner.axle, query.hub.rotation, AXLE)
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
  findMobilities({ corners, count }: Chassis, corner: Corner): void {
    const { other } = this
    const { ground, barrier, spring, stop, forward, side } = corner
    if (barrier.entity !== 0 && barrier.isDynamic && other.read(barrier.entity)) this.measure(corner.block, barrier)
    corner.groundWeight = 1
    corner.looseMass = 0
    if (ground.entity === 0 || !ground.isDynamic || !other.read(ground.entity)) return
    // Each wheel works out its push alone, so it must expect the ground to yield to those of all.
    let wheels = 0
    for (let i = 0; i < count; i++) if (corners[i].ground.body === ground.body) wheels++
    this.measure(spring, ground)
    this.measure(forward, ground)
    this.measure(side, ground)
    spring.groundMobility *= wheels
    forward.groundMobility *= wheels
    side.groundMobility *= wheels
    const { isJoined } = other
    if (isJoined || other.isTouching) {
      if (!isJoined) corner.looseMass = other.mass
      if (spring.groundMobility > HELD_MOBILITY * spring.mobility) {
        corner.groundWeight = (HELD_MOBILITY * spring.mobility) / spring.groundMobility
      }
      spring.groundMobility *= corner.groundWeight
      forward.groundMobility = Math.min(forward.groundMobility, SLIDING_MOBILITY * forward.mobility)
      side.groundMobility = Math.min(side.groundMobility, SLIDING_MOBILITY * side.mobility)
    } else if (ground.entity !== corner.lastGround) {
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
        force[axis] = -(
          ground.normal[axis] * corner.normalForce +
          forward.direction[axis] * corner.forwardForce +
          side.direction[axis] * corner.sideForce
        )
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
