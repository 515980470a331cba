import { type BodyPart, STATE_ANGULAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, type Pose } from '../../base/math/pose.js'
import type { PoseInput, Vec3 } from '../../base/math/types.js'
import { add, addScaled, cross, dot, readVector, setVector, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, KINEMATIC, STATIC } from '../../base/roles.js'
import { asPose } from '../../base/vector-objects.js'
import { STEEPEST_GROUND, WheelCast, type WheelPath } from '../../geometry/casts/wheel-cast.js'
import { Placed } from '../../geometry/placed.js'
import { ONE_WAY_COSINE, readOneWay, readSurfaceVelocity } from '../../state/colliders/directions.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'

/** A wheel to cast. It is a cylinder about the X of `hub`, and slides along its Y. */
export interface WheelQuery<Hub extends PoseInput = Pose> extends WheelPath {
  /** The hub at a lift of 0, in the world. */
  readonly hub: Hub
  /** Where it is now. */
  lift: number
  /** The `ground` of its last cast. A one-way collider that is new to it does not carry a wheel which is already in it. */
  lastGround: number
  /** Kilograms. A dynamic body that is lighter is pushed aside, unless it is low. */
  carriedMass: number
}

/** What a wheel meets, in world space. */
export class WheelHit {
  /** The collider, or 0 for none. */
  entity = 0
  /** The entity of its body. */
  body = 0
  isDynamic = false
  /** That dynamic body has a joint; or it has none, and touches something solid. */
  isJoined = false
  isSupported = false
  /** The collider's own. */
  friction = ANY_DOUBLE
  /** The lift at which the wheel touches, and the most that rolling on over this edge, face or convex shape would take. */
  lift = ANY_DOUBLE
  crest = ANY_DOUBLE
  /** On the middle line of the tread. */
  readonly point = vec3()
  /** Unit length, out of the collider. */
  readonly normal = vec3()
  /** That of the collider's surface at `point`, in the coming step and in the last. */
  readonly velocity = vec3()
  readonly lastVelocity = vec3()
  /**
   * How much of those is the collider's own. The rest is that of what supports it: a pebble that a wheel squeezes out must
   * not take the vehicle with it.
   */
  share = ANY_DOUBLE
}

/** A wheel climbs a light body that is at most this many radii high, or whose normal has this cosine with its Y. */
const LIGHT_STEP = 0.3
const LEVEL = 0.95

/** Metres that a wheel may be in a one-way collider when it first meets it, besides what it has moved in a tick. */
const ONE_WAY_SKIN = 0.02

const arm = vec3()
const linear = vec3()
const angular = vec3()
const turning = vec3()
const hubScratch = createPose()

/**
 * Finds what wheels stand on, for a system given to `afterTargets`. Wheels meet what their vehicle's first solid collider
 * would, but for movers. Nothing creates objects.
 */
export class WheelCaster {
  private readonly simulation: Simulation
  private readonly candidates = new IntList()
  private readonly colliders = new IntList()
  private readonly wheel = new WheelCast(() => this.takeHit())
  private readonly below = new WheelHit()
  // The arguments of `cast`, and the collider that it has got to.
  private query: WheelQuery<PoseInput> | undefined = undefined
  private ground = new WheelHit()
  private barrier = new WheelHit()
  private collider = 0
  /** The body that `gather` was called for. */
  private body = 0
  /** The part that was placed last since then. All wheels often stand on the same. */
  private readonly target = new Placed()
  private placedPart: BodyPart | undefined = undefined

  constructor(physics: Physics) {
    this.simulation = simulationOf(physics)
  }

  /** Collects the colliders within `bounds` (min x, y, z, then max x, y, z) for the wheels of the body `vehicle`. */
  gather(vehicle: number, bounds: Float64Array): void {
    const { space, bodies, colliders, filter, slots } = this.simulation
    const { candidates } = this
    const slot = slots.find(vehicle)
    const body = bodies.ofEntity[slot]
    const members = bodies.get(body).colliders
    let own = 0
    for (let i = 0; i < members.length && own === 0; i++) if (!colliders.sensor[members[i]]) own = members[i]
    const isDropping = this.simulation.oneWay.dropTime[slot] > 0
    this.body = body
    this.placedPart = undefined
    candidates.clear()
    space.refresh(space.everything).tree.query(bounds, candidates)
    this.colliders.clear()
    for (let i = 0; i < candidates.count; i++) {
      const other = candidates.items[i]
      const otherBody = colliders.body[other]
      if (otherBody === body || colliders.sensor[other] || !filter.isSolved(other, otherBody)) continue
      if (isDropping && colliders.oneWay.has(other)) continue
      if (own === 0 || filter.accepts(own, other)) this.colliders.push(other)
    }
  }

  /** Whether all that was gathered stands still, and is as it was in the last tick. */
  get isStill(): boolean {
    const { bodies, colliders, kinematics } = this.simulation
    for (let i = 0; i < this.colliders.count; i++) {
      const collider = this.colliders.items[i]
      const body = colliders.body[collider]
      if (bodies.changedByGame.has(body) || colliders.changed.has(collider) || kinematics.awake.has(body)) return false
      if (bodies.motion[body] === DYNAMIC && !bodies.asleep[body]) return false
    }
    return true
  }

  /** Whether a collider was gathered. */
  has(collider: number): boolean {
    const slot = this.simulation.slots.find(collider)
    for (let i = 0; i < this.colliders.count; i++) if (this.colliders.items[i] === slot) return true
    return false
  }

  /**
   * Lowers a wheel onto what was gathered. `ground` is what would carry it. `barrier` is something that it has run into
   * and cannot climb: a step as high as its hub, or the side of a light body.
   */
  cast(query: WheelQuery<PoseInput>, ground: WheelHit, barrier: WheelHit): void {
    const { space, colliders } = this.simulation
    this.query = query
    this.ground = ground
    this.barrier = barrier
    ground.entity = 0
    ground.body = 0
    barrier.entity = 0
    this.wheel.begin(query, asPose(hubScratch, query.hub, 'cast'))
    for (let i = 0; i < this.colliders.count; i++) {
      this.collider = this.colliders.items[i]
      const parts = colliders.get(this.collider).bodyParts
      for (let k = 0; k < parts.length; k++) {
        if (parts[k] !== this.placedPart) space.place(this.target, parts[k], colliders.body[this.collider])
        this.placedPart = parts[k]
        this.wheel.against(this.target)
      }
    }
    if (barrier.lift <= ground.lift && ground.entity !== 0) barrier.entity = 0
    if (ground.entity !== 0) this.describe(ground, query, ground)
    if (barrier.entity !== 0) this.describe(barrier, query, query)
  }

  private takeHit(): void {
    const { bodies, colliders } = this.simulation
    const { wheel, query, ground, barrier, collider } = this
    if (!query) return
    if (colliders.oneWay.has(collider) && !this.arrivesOn(query)) return
    const { lift, normal } = wheel
    const body = colliders.body[collider]
    const isLight = bodies.motion[body] === DYNAMIC && bodies.mass[body] < query.carriedMass
    const height = lift - query.radius * normal[1]
    if (normal[1] >= STEEPEST_GROUND && height < query.highest && (!isLight || this.climbsLightBody(query))) {
      // Of equals the lowest slot wins, so that the order of a tree does not matter.
      if (ground.entity !== 0 && (lift < ground.lift || (lift === ground.lift && collider > ground.entity))) return
      this.keep(ground)
      wheel.floor = lift - Number.EPSILON * (1 + Math.abs(lift))
      return
    }
    // The body of the vehicle meets what is taller than the wheel, and so strikes it as any body would.
    const isLow = wheel.top < query.lift + query.radius
    if (lift <= query.lift || !(isLight || isLow) || Math.abs(normal[2]) < STEEPEST_GROUND) return
    const isTouched = (height - query.lift) ** 2 + (query.radius * normal[2]) ** 2 <= query.radius ** 2
    if (!isTouched && height > query.lift) return
    if (barrier.entity !== 0 && (lift < barrier.lift || (lift === barrier.lift && collider > barrier.entity))) return
    this.keep(barrier)
    setVector(barrier.normal, 0, 0, normal[2] < 0 ? -1 : 1)
  }

  /** Whether the latest hit carries the wheel, though it is on a light body. Otherwise that is pushed aside. */
  private climbsLightBody({ lastGround, lift, radius }: WheelQuery<PoseInput>): boolean {
    const { wheel } = this
    if (wheel.normal[1] < 1 - LIGHT_STEP) return false
    const needed = wheel.normal[1] > LEVEL ? wheel.lift : wheel.top + radius
    return this.simulation.slots.idOf(this.collider) === lastGround || needed - lift < LIGHT_STEP * radius
  }

  /** Whether the latest hit is on the solid side of a one-way collider, and the wheel has come from there. */
  private arrivesOn({ lastGround, lift }: WheelQuery<PoseInput>): boolean {
    const { bodies, colliders, clock, slots } = this.simulation
    const { wheel, collider } = this
    readOneWay(turning, this.simulation, collider)
    const normal = wheel.frame.turn(angular, wheel.normal)
    if (dot(normal, turning) < ONE_WAY_COSINE) return false
    if (slots.idOf(collider) === lastGround) return true
    const hub = wheel.frame.position
    const other = colliders.body[collider]
    bodies.velocityAt(linear, bodies.states, other, bodies.armTo(arm, bodies.states, other, hub))
    bodies.velocityAt(turning, bodies.states, this.body, bodies.armTo(arm, bodies.states, this.body, hub))
    const closing = Math.max(dot(normal, linear) - dot(normal, turning), 0)
    return (wheel.lift - lift) * wheel.normal[1] <= ONE_WAY_SKIN + closing * clock.dt
  }

  private keep(hit: WheelHit): void {
    hit.entity = this.collider
    hit.lift = this.wheel.lift
    hit.crest = this.wheel.crest
    readVector(hit.normal, this.wheel.normal)
  }

  /** Takes a hit from the wheel's space to the world, with the wheel at the lift of `place`, and from slots to ids. */
  private describe(hit: WheelHit, query: WheelQuery<PoseInput>, place: { lift: number }): void {
    const { bodies, colliders, joints, slots } = this.simulation
    const { frame } = this.wheel
    const { normal, point } = hit
    const reach = query.radius / Math.sqrt(normal[1] ** 2 + normal[2] ** 2)
    point[0] = 0
    point[1] = place.lift - normal[1] * reach
    point[2] = -normal[2] * reach
    frame.toWorld(point, point)
    frame.turn(normal, normal)
    const collider = hit.entity
    const body = colliders.body[collider]
    hit.entity = slots.idOf(collider)
    hit.body = slots.idOf(bodies.entity[body])
    hit.isDynamic = bodies.motion[body] === DYNAMIC
    hit.friction = colliders.get(collider).material.friction
    hit.isJoined = hit.isDynamic && joints.of(bodies.entity[body]).size > 0
    const support = hit.isDynamic && !hit.isJoined ? this.findSupport(body) : 0
    hit.isSupported = support !== 0
    hit.share = hit.isSupported && hit === this.ground ? Math.min(bodies.mass[body] / query.carriedMass, 1) : 1
    this.findVelocities(hit, collider, hit)
    if (hit.share === 1) return
    const { below } = this
    this.findVelocities(below, support, hit)
    for (let axis = 0; axis < 3; axis++) {
      hit.velocity[axis] += (below.velocity[axis] - hit.velocity[axis]) * (1 - hit.share)
      hit.lastVelocity[axis] += (below.lastVelocity[axis] - hit.lastVelocity[axis]) * (1 - hit.share)
    }
  }

  /** The collider of the heaviest body that a body touches, besides the vehicle, or 0. */
  private findSupport(body: number): number {
    const { bodies, colliders, pairs } = this.simulation
    const members = bodies.get(body).colliders
    let support = 0
    let most = 0
    for (let i = 0; i < members.length; i++) {
      if (colliders.sensor[members[i]]) continue
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
        const other = pairs.colliderAt(end ^ 1)
        const otherBody = colliders.body[other]
        if (colliders.sensor[other] || otherBody === 0 || otherBody === this.body) continue
        const mass = bodies.motion[otherBody] === DYNAMIC ? bodies.mass[otherBody] : Number.POSITIVE_INFINITY
        if (mass < most || (mass === most && other > support)) continue
        most = mass
        support = other
      }
    }
    return support
  }

  /** Gives `out` the velocities of a collider's surface at the point of `hit`. */
  private findVelocities(out: WheelHit, collider: number, { point, normal }: WheelHit): void {
    const { bodies, colliders } = this.simulation
    const body = colliders.body[collider]
    if (bodies.motion[body] === STATIC) setVector(out.lastVelocity, 0, 0, 0)
    else bodies.velocityAt(out.lastVelocity, bodies.states, body, bodies.armTo(arm, bodies.states, body, point))
    readVector(out.velocity, out.lastVelocity)
    if (bodies.motion[body] === KINEMATIC) this.followPlatform(out, body)
    if (!colliders.conveyors.has(collider)) return
    add(out.velocity, out.velocity, readSurfaceVelocity(linear, this.simulation, collider, normal))
    add(out.lastVelocity, out.lastVelocity, linear)
  }

  /** A point of a turning platform moves along a chord of its circle in each tick. On the tangent a rider would drift. */
  private followPlatform({ velocity, lastVelocity }: WheelHit, body: number): void {
    const { bodies, kinematics, clock } = this.simulation
    bendToChord(lastVelocity, readVector(angular, bodies.states, body * STATE_STRIDE + STATE_ANGULAR), -clock.dt)
    if (!kinematics.awake.has(body)) return
    kinematics.plan(body, linear, angular)
    bendToChord(add(velocity, linear, cross(turning, angular, arm)), angular, clock.dt)
  }
}

function bendToChord(velocity: Vec3, spin: Vec3, seconds: number): void {
  addScaled(velocity, velocity, cross(turning, spin, cross(turning, spin, arm)), seconds / 2)
}

/** Makes a query for wheels. One serves any number of vehicles, in turn. */
export function createWheelCaster(physics: Physics): WheelCaster {
  return new WheelCaster(physics)
}
