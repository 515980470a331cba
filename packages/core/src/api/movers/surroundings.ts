import type { BodyPart } from '../../backend/engine.js'
import { combineFriction } from '../../backend/materials.js'
import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose, type Pose } from '../../base/math/pose.js'
import { integrateQuat, normalizeQuat, rotate, setQuat } from '../../base/math/quaternion.js'
import type { Vec3, Vec3Input, Vec3Output } from '../../base/math/types.js'
import { add, addScaled, dot, length, readVector, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, KINEMATIC, STATIC } from '../../base/roles.js'
import { asVector, fillVector } from '../../base/vector-objects.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import { isSurface } from '../../geometry/shapes/geometry.js'
import { collectTriangles } from '../../geometry/surface-query.js'
import { copyTouch, createTouch, type Touch } from '../../geometry/touch.js'
import { ONE_WAY_COSINE, readOneWay, readSurfaceVelocity } from '../../state/colliders/directions.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { ARRIVAL_GAP, findArrival } from './arrival.js'
import { createEncounter, dropSeams, type Encounter, SEAM } from './encounter.js'
import { type Forecast, forecastOf, PredictedMotion } from './forecast.js'
import { findLooseMass } from './loose-mass.js'
import { Obstacle, ObstacleQuery } from './obstacle.js'
import { ONE_WAY_SKIN, OneWaySides } from './one-way-sides.js'
import { Tethers } from './tethers.js'

/** Metres gathered beyond what a question needs, so that the next ones are likely to need no more. */
const SIDE_MARGIN = 0.04
const HEAD_MARGIN = 0.4
const FLOOR_MARGIN = 0.6
/** Metres. A cast looks this far past a hit, for a face that goes before it. */
const RIVAL_MARGIN = 0.002

const IDENTITY = createPose()
const Y_AXIS = vec3(0, 1, 0)
const standing = createPose()
const predicted = new PredictedMotion()
const bodyPose = createPose()
const partPose = createPose()
const target = new Placed()
const touch = createTouch()
const first = createTouch()
const asked = new Float64Array(6)
const arm = vec3()
const solidSide = vec3()
const placeScratch = vec3()
const directionScratch = vec3()
const answer = vec3()

/** The pose at the origin whose Y axis is `up`. */
function standAlong(up: Vec3): Pose {
  if (up[0] === 0 && up[2] === 0) setQuat(standing.rotation, 0, 0, 1, 0)
  else normalizeQuat(standing.rotation, setQuat(standing.rotation, up[2], 0, -up[0], 1 + up[1]))
  return standing
}

function meet(a: Float64Array, b: Float64Array): boolean {
  return a[0] <= b[3] && a[3] >= b[0] && a[1] <= b[4] && a[4] >= b[1] && a[2] <= b[5] && a[5] >= b[2]
}

function holds(a: Float64Array, b: Float64Array): boolean {
  return a[0] <= b[0] && a[3] >= b[3] && a[1] <= b[1] && a[4] >= b[4] && a[2] <= b[2] && a[5] >= b[5]
}

/**
 * What is around a mover during the coming step, for a system given to `afterTargets`. It gathers the solid colliders that
 * the mover's filter accepts once, and then answers many questions without creating objects. The mover is its own convex
 * collider, turned only to stand along its `up`, and a position is that of its entity. Triangles count from both sides, and
 * a one-way collider only from its solid side, while the mover is not in it.
 */
export class Surroundings {
  /** The results of `measure` and `findArrivals`, which say how many there are. They hold until the next such call. */
  readonly found: Encounter[] = []
  readonly oneWays: OneWaySides
  readonly tethers: Tethers
  /** The entity of a body that `cast` passes through, or 0. `begin` clears it. */
  passedBody = 0

  private readonly simulation: Simulation
  private readonly forecast: Forecast
  private readonly hit = createEncounter()
  private readonly query = new ObstacleQuery()
  private readonly mover = this.query.mover
  private readonly offset = vec3()
  private readonly up = vec3()
  /** The box around the mover when its entity is at the origin. */
  private readonly extent = new Float64Array(6)
  private slot = 0
  private seconds = ANY_DOUBLE

  /** The box that `colliders` are gathered for, and `obstacles` if `isPlaced`. */
  private readonly region = new Float64Array(6)
  private isGathered = false
  private isPlaced = false
  private hasMotion = false
  private hasOneWay = false
  private readonly candidates = new IntList()
  private readonly colliders = new IntList()
  private readonly triangles = new IntList()
  private readonly obstacles: Obstacle[] = []
  private obstacleCount = 0

  constructor(private readonly physics: Physics) {
    this.tethers = new Tethers(physics)
    this.simulation = simulationOf(physics)
    this.oneWays = new OneWaySides(this.simulation.slots)
    this.forecast = forecastOf(this.simulation)
  }

  /** The radius of the largest ball that fits in the mover, in metres. */
  get moverRadius(): number {
    return this.mover.geometry.innerRadius
  }

  /** Whether fluids, winds and gravity fields have been switched on. */
  get hasFields(): boolean {
    return this.simulation.bodies.fields !== undefined
  }

  /**
   * Forgets what was gathered, and answers for `entity` from now on, as things will stand at the end of the step. Its Y axis
   * points along the unit vector `up`.
   */
  begin(entity: number, givenUp: Vec3Input = Y_AXIS): void {
    const up = asVector(directionScratch, givenUp, 'begin', 'up')
    const { colliders, changes, clock, oneWay, slots } = this.simulation
    changes.apply()
    const slot = slots.find(entity)
    const part = colliders.body[slot] ? colliders.get(slot).parts[0] : undefined
    if (!part || isSurface(part.geometry)) check.refuse('begin: entity', 'a simulated, convex collider', entity)
    this.slot = slot
    this.seconds = clock.dt
    this.isGathered = false
    this.passedBody = 0
    this.oneWays.reset(oneWay.dropTime[slot] > 0)
    readVector(this.up, up)
    const placed = up[1] === 1 ? part : composePoses(partPose, standAlong(up), part)
    this.mover.set(part.geometry, readVector(this.offset, placed.position), placed.rotation).bounds(this.extent)
  }

  /** Puts everything where it will be `seconds` into the step. */
  setTime(seconds: number): void {
    if (this.hasMotion && seconds !== this.seconds) this.isPlaced = false
    this.seconds = seconds
  }

  /**
   * Finds each convex piece within `range` metres of the mover at `position`, but for seams in what is nearer. Returns
   * their number in `found`.
   */
  measure(position: Vec3Input, range: number): number {
    this.ask(position, IDENTITY.position, 0, range)
    this.placeObstacles()
    if (this.hasOneWay) this.oneWays.judge(this.query, this.obstacles, this.obstacleCount)
    this.query.reach = range
    let count = 0
    for (let i = 0; i < this.obstacleCount; i++) {
      const obstacle = this.obstacles[i]
      if (!meet(obstacle.bounds, asked) || !obstacle.measure(this.query, touch)) continue
      if (obstacle.isOneWay && !this.oneWays.stops(obstacle, touch.normal)) continue
      this.describe(this.result(count++), obstacle.collider, touch, obstacle)
    }
    return count > 1 ? dropSeams(this.found, count) : count
  }

  /**
   * What the mover first runs into along a unit `direction`. What it only grazes, or overlaps and gets no deeper into, is
   * no hit. The result is reused by the next cast.
   */
  cast(position: Vec3Input, givenDirection: Vec3Input, maxDistance: number): Encounter | null {
    const direction = asVector(directionScratch, givenDirection, 'cast', 'direction')
    this.ask(position, direction, maxDistance, 0)
    this.placeObstacles()
    if (this.hasOneWay) this.oneWays.judge(this.query, this.obstacles, this.obstacleCount)
    this.query.reach = maxDistance
    readVector(this.query.direction, direction)
    const { colliders, slots } = this.simulation
    let nearest: Obstacle | undefined
    let best = Number.POSITIVE_INFINITY
    for (let i = 0; i < this.obstacleCount; i++) {
      const obstacle = this.obstacles[i]
      if (!meet(obstacle.bounds, asked) || !obstacle.cast(this.query, touch)) continue
      if (obstacle.isOneWay && !this.oneWays.stops(obstacle, touch.normal)) continue
      if (this.passedBody !== 0 && slots.idOf(colliders.owner[obstacle.collider]) === this.passedBody) continue
      const rank = touch.distance + (obstacle.isEdge(touch.normal) ? SEAM : 0)
      if (rank >= best) continue
      best = rank
      this.query.reach = Math.min(rank + RIVAL_MARGIN, maxDistance)
      nearest = obstacle
      copyTouch(first, touch)
    }
    return nearest ? this.describe(this.hit, nearest.collider, first, nearest) : null
  }

  /**
   * Finds the dynamic bodies that reach the mover during the step, if it leaves `position` at `velocity`. Returns
   * their number in `found`. Each `distance` is the seconds until then, or minus the depth of what overlaps already.
   */
  findArrivals(position: Vec3Input, velocity: Vec3Input): number {
    const moverVelocity = asVector(directionScratch, velocity, 'findArrivals', 'velocity')
    const { bodies, colliders, clock } = this.simulation
    this.ask(position, moverVelocity, clock.dt, ARRIVAL_GAP)
    let count = 0
    for (let i = 0; i < this.colliders.count; i++) {
      const collider = this.colliders.items[i]
      if (bodies.motion[colliders.body[collider]] !== DYNAMIC) continue
      this.forecast.read(colliders.body[collider], predicted)
      const parts = colliders.get(collider).bodyParts
      let arrives = false
      for (let k = 0; k < parts.length; k++) {
        if (!findArrival(this.mover, moverVelocity, parts[k], predicted, clock.dt, touch)) continue
        if (this.passesThrough(collider, touch)) continue
        if (!arrives || touch.distance < first.distance) copyTouch(first, touch)
        arrives = true
      }
      if (arrives) this.describe(this.result(count++), collider, first, undefined)
    }
    return count
  }

  /** Finds those of some colliders, sensors too, within `range` metres of the mover. Returns their number in `found`. */
  findAmong(position: Vec3Input, range: number, among: IntSet): number {
    const { colliders, filter, slots } = this.simulation
    this.ask(position, IDENTITY.position, 0, range)
    let count = 0
    for (let i = 0; i < this.candidates.count; i++) {
      const collider = this.candidates.items[i]
      if (!among.has(slots.idOf(collider)) || !filter.accepts(this.slot, collider)) continue
      const parts = colliders.get(collider).bodyParts
      let isNear = false
      for (let k = 0; k < parts.length && !isNear; k++)
        isNear = closestPoints(this.mover, this.place(parts[k]), range, touch)
      if (isNear) this.describe(this.result(count++), collider, touch, undefined)
    }
    return count
  }

  /** How far a collider that has been found reaches along a unit `direction`, from the world's origin. */
  getExtent(collider: number, givenDirection: Vec3Input): number {
    const direction = asVector(directionScratch, givenDirection, 'getExtent', 'direction')
    const { colliders, slots } = this.simulation
    const parts = colliders.get(slots.find(collider)).bodyParts
    let extent = Number.NEGATIVE_INFINITY
    for (let k = 0; k < parts.length; k++) {
      const { bounds } = this.place(parts[k]).geometry
      if (target.isSurface) {
        target.turnBack(arm, direction)
        for (let axis = 0; axis < 3; axis++) arm[axis] = bounds[arm[axis] < 0 ? axis : axis + 3]
        target.toWorld(arm, arm)
      } else target.support(direction, arm)
      extent = Math.max(extent, dot(arm, direction))
    }
    return extent
  }

  /**
   * Until `oneWays.isFrozen` is cleared, the one-way colliders that the mover at `position` is not in at the start of the
   * step stop it however deep they come. Call it before moving things into the mover with `setTime`.
   */
  freezeOneWays(position: Vec3Input): void {
    if (this.simulation.colliders.oneWay.count === 0) return
    this.setTime(0)
    this.measure(position, 0)
    if (!this.hasOneWay) this.oneWays.judge(this.query, this.obstacles, 0)
    this.oneWays.isFrozen = true
  }

  /** Whether all that is near the mover at `position` is static, and as it was in the last tick. So is the mover. */
  isUnchanged(position: Vec3Input): boolean {
    const { bodies, colliders } = this.simulation
    this.ask(position, IDENTITY.position, 0, 0)
    for (let i = 0; i < this.colliders.count; i++) {
      const collider = this.colliders.items[i]
      const body = colliders.body[collider]
      if (bodies.motion[body] !== STATIC || bodies.changedByGame.has(body) || colliders.changed.has(collider))
        return false
    }
    return !colliders.changed.has(this.slot)
  }

  /** Whether any dynamic body that is awake may be near the mover at `position`. It is much cheaper than `measure`. */
  hasAwakeBodies(position: Vec3Input): boolean {
    const { bodies, colliders } = this.simulation
    this.ask(position, IDENTITY.position, 0, 0)
    for (let i = 0; i < this.colliders.count; i++) {
      const body = colliders.body[this.colliders.items[i]]
      if (bodies.motion[body] === DYNAMIC && !bodies.asleep[body]) return true
    }
    return false
  }

  /** An upper bound on the speed at which any kinematic body passes the mover at `position`, in m/s. */
  getKinematicSpeed(position: Vec3Input): number {
    const { bodies, colliders } = this.simulation
    this.ask(position, IDENTITY.position, 0, 0)
    let speed = 0
    for (let i = 0; i < this.colliders.count; i++) {
      const body = colliders.body[this.colliders.items[i]]
      if (bodies.motion[body] !== KINEMATIC || !this.forecast.read(body, predicted).moves) continue
      const reach =
        length(subtract(arm, this.mover.position, predicted.start.position)) + this.mover.geometry.outerRadius
      speed = Math.max(speed, length(predicted.linear) + length(predicted.angular) * reach)
    }
    return speed
  }

  /** A collider's velocity during the step: at a world `point`, or else its body's. Another mover counts as standing. */
  getVelocity<Out extends Vec3Output>(out: Out, collider: number, point?: Vec3Input): Out {
    if (!this.follow(collider)) setVector(answer, 0, 0, 0)
    else if (point) predicted.velocityAt(answer, asVector(placeScratch, point, 'getVelocity', 'point'), this.seconds)
    else readVector(answer, predicted.linear)
    return fillVector(out, answer, 'getVelocity: out')
  }

  /** A collider's angular velocity during the step. */
  getAngularVelocity<Out extends Vec3Output>(out: Out, collider: number): Out {
    return fillVector(out, this.follow(collider) ? predicted.angular : IDENTITY.position, 'getAngularVelocity: out')
  }

  /** How far a collider takes a world `point` in the first `seconds` of the step. */
  getTravel<Out extends Vec3Output>(out: Out, collider: number, point: Vec3Input, seconds: number): Out {
    if (!this.follow(collider)) return fillVector(out, IDENTITY.position, 'getTravel: out')
    subtract(arm, asVector(placeScratch, point, 'getTravel', 'point'), predicted.start.position)
    rotate(answer, integrateQuat(bodyPose.rotation, IDENTITY.rotation, predicted.angular, seconds), arm)
    addScaled(answer, subtract(answer, answer, arm), predicted.linear, seconds)
    return fillVector(out, answer, 'getTravel: out')
  }

  /** The velocity of a conveyor's surface over its body, where that has the unit `normal`. */
  getBeltVelocity<Out extends Vec3Output>(out: Out, collider: number, normal: Vec3Input): Out {
    const facing = asVector(directionScratch, normal, 'getBeltVelocity', 'normal')
    const slot = this.simulation.slots.find(collider)
    return fillVector(out, readSurfaceVelocity(answer, this.simulation, slot, facing), 'getBeltVelocity: out')
  }

  /** The kilograms of a body and all that it touches or is joined to, or `Infinity` if anything holds them up. */
  getLooseMass(body: number): number {
    return findLooseMass(this.physics, this.simulation.slots.find(body), this.up)
  }

  /** The friction between the mover and a collider, or 0 if that is not simulated. */
  getFriction(collider: number): number {
    const { colliders, slots } = this.simulation
    const other = slots.find(collider)
    if (!colliders.body[other]) return 0
    return combineFriction(colliders.get(this.slot).material, colliders.get(other).material)
  }

  /** Whether a dynamic collider that arrives is one-way, and does not stop the mover. */
  private passesThrough(collider: number, { normal, distance }: Touch): boolean {
    if (!readOneWay(solidSide, this.simulation, collider)) return false
    return this.oneWays.areOpen || -distance > ONE_WAY_SKIN || dot(normal, solidSide) < ONE_WAY_COSINE
  }

  /** Sets `target` to a part of a collider at the present time. */
  private place(part: BodyPart): Placed {
    this.forecast.read(this.simulation.colliders.body[part.collider], predicted)
    return target.setPose(part.geometry, composePoses(partPose, predicted.poseAt(bodyPose, this.seconds), part))
  }

  /** Sets `predicted` if the collider of this id moves. */
  private follow(id: number): boolean {
    const { bodies, colliders, slots } = this.simulation
    const body = colliders.body[slots.find(id)]
    return bodies.motion[body] >= KINEMATIC && this.forecast.read(body, predicted).moves
  }

  /** Puts the mover at `position`, sets `asked` to the box of its way, and makes sure that this is gathered. */
  private ask(givenPosition: Vec3Input, direction: Vec3, distance: number, range: number): void {
    const position = asVector(placeScratch, givenPosition, 'Surroundings', 'position')
    const { extent, region } = this
    add(this.mover.position, position, this.offset)
    for (let axis = 0; axis < 3; axis++) {
      const travel = direction[axis] * distance
      asked[axis] = position[axis] + extent[axis] + Math.min(travel, 0) - range
      asked[axis + 3] = position[axis] + extent[axis + 3] + Math.max(travel, 0) + range
    }
    if (this.isGathered && holds(region, asked)) return
    const size = asked[3] - asked[0] + asked[4] - asked[1] + asked[5] - asked[2]
    if (!check.isUsable(size)) check.refuse('Surroundings: the way', 'finite', [...Array.from(position), distance])
    for (let axis = 0; axis < 3; axis++) {
      const rise = this.up[axis]
      region[axis] = asked[axis] - Math.max(rise * FLOOR_MARGIN, -rise * HEAD_MARGIN, SIDE_MARGIN)
      region[axis + 3] = asked[axis + 3] + Math.max(rise * HEAD_MARGIN, -rise * FLOOR_MARGIN, SIDE_MARGIN)
    }
    this.gather()
  }

  private gather(): void {
    const { candidates, colliders } = this
    this.forecast.findWithin(this.region, candidates)
    colliders.clear()
    for (let i = 0; i < candidates.count; i++) {
      const collider = candidates.items[i]
      if (!this.blocks(collider)) continue
      // In rising order, so that results do not depend on the history of a tree.
      let at = colliders.count
      colliders.push(collider)
      for (; at > 0 && colliders.items[at - 1] > collider; at--) colliders.items[at] = colliders.items[at - 1]
      colliders.items[at] = collider
    }
    this.isGathered = true
    this.isPlaced = false
  }

  private blocks(collider: number): boolean {
    const { colliders, filter } = this.simulation
    if (colliders.sensor[collider] || !filter.accepts(this.slot, collider)) return false
    return filter.moverAbove(collider) !== this.slot && !filter.standsIn(collider, colliders.body[collider])
  }

  private placeObstacles(): void {
    if (this.isPlaced) return
    const { colliders } = this.simulation
    this.isPlaced = true
    this.hasMotion = false
    this.hasOneWay = false
    this.obstacleCount = 0
    for (let i = 0; i < this.colliders.count; i++) {
      const collider = this.colliders.items[i]
      if (this.forecast.read(colliders.body[collider], predicted).moves) this.hasMotion = true
      const pose = predicted.moves ? predicted.poseAt(bodyPose, this.seconds) : predicted.start
      const parts = colliders.get(collider).bodyParts
      for (let k = 0; k < parts.length; k++) {
        composePoses(partPose, pose, parts[k])
        this.placePart(parts[k])
      }
    }
  }

  private placePart({ geometry, collider }: BodyPart): void {
    const { triangles } = this
    if (!isSurface(geometry)) {
      this.spareObstacle().shape.set(geometry, partPose.position, partPose.rotation)
      this.keepObstacle(collider, false)
      return
    }
    triangles.clear()
    collectTriangles(target.set(geometry, partPose.position, partPose.rotation), this.region, triangles)
    for (let i = 0; i < triangles.count; i++) {
      this.spareObstacle().shape.setTriangle(target, triangles.items[i])
      this.keepObstacle(collider, geometry.isTwoSided)
    }
  }

  private spareObstacle(): Obstacle {
    if (this.obstacleCount === this.obstacles.length) this.obstacles.push(new Obstacle())
    return this.obstacles[this.obstacleCount]
  }

  private keepObstacle(collider: number, isTwoSided: boolean): void {
    const obstacle = this.obstacles[this.obstacleCount]
    obstacle.collider = collider
    obstacle.isTwoSided = isTwoSided
    obstacle.isOneWay = readOneWay(obstacle.solidSide, this.simulation, collider)
    this.hasOneWay ||= obstacle.isOneWay
    obstacle.shape.bounds(obstacle.bounds)
    if (meet(obstacle.bounds, this.region)) this.obstacleCount++
  }

  private result(index: number): Encounter {
    if (index === this.found.length) this.found.push(createEncounter())
    return this.found[index]
  }

  private describe(out: Encounter, collider: number, found: Touch, obstacle: Obstacle | undefined): Encounter {
    const { bodies, colliders, slots } = this.simulation
    const body = colliders.body[collider]
    out.entity = slots.idOf(collider)
    out.body = slots.idOf(bodies.entity[body])
    out.motion = bodies.mover[bodies.entity[body]] ? 'mover' : bodies.get(body).values.motion
    copyTouch(out, found)
    out.isEdge = obstacle?.isEdge(found.normal) ?? false
    out.isBehind = obstacle?.isBehind(found.normal) ?? false
    out.isTwoSided = obstacle?.isTwoSided ?? false
    return out
  }
}

/** Makes a query for movers. One serves any number of them, in turn. */
export function createSurroundings(physics: Physics): Surroundings {
  return new Surroundings(physics)
}
