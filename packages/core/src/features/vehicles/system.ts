import { getComponent, hasComponent } from 'bitecs'
import {
  createBodyView,
  getMotion,
  getParent,
  getWorldTransform,
  type IntList,
  isInPrefab,
  math,
  type Physics,
  PhysicsError,
  reportError,
} from '../../api/index.js'
import { Chassis, type Corner } from './chassis.js'
import { GroundLink } from './ground.js'
import { measureLayout } from './layout.js'
import { VehicleSolver } from './solver.js'
import type { VehicleTable } from './vehicle-table.js'
import type { WheelTable } from './wheel-table.js'

/** Metres. A wheel that rises or drops by this much keeps its vehicle awake, which therefore sleeps at its set height. */
const CALM_LIFT = 0.001
/** m/s. Ground or a rim that moves faster does so too. */
const CALM_SPEED = 0.02
/** A tyre that is at its limit but for rounding still holds. */
const GRIP_MARGIN = 1.001

const frame = math.createScaledPose()
const moved = math.createScaledPose()
const shown = math.createScaledPose()
/** Spin about X, and then steering about Y. */
const turn = math.quat()

/** Takes the vehicles through a tick. It has no state: its fields are scratch space, which each use overwrites. */
export class VehicleSystem {
  private readonly chassis: Chassis
  private readonly link: GroundLink
  private readonly solver: VehicleSolver
  /** By entity: a vehicle's first wheel, a wheel's next, and a wheel's parent. */
  private readonly firstWheel: Int32Array
  private readonly nextWheel: Int32Array
  private readonly parents: Int32Array
  private readonly slotOf: Physics['slotOf']

  constructor(
    private readonly physics: Physics,
    private readonly vehicles: VehicleTable,
    private readonly wheels: WheelTable,
    private readonly needsWake: IntList,
  ) {
    this.slotOf = physics.slotOf
    this.chassis = new Chassis(createBodyView(physics))
    this.link = new GroundLink(physics)
    this.solver = new VehicleSolver(this.link)
    this.firstWheel = new Int32Array(physics.maxEntities + 1)
    this.nextWheel = new Int32Array(physics.maxEntities + 1)
    this.parents = new Int32Array(physics.maxEntities + 1)
  }

  run(dt: number): void {
    const { entities } = this.vehicles
    this.chassis.dt = dt
    while (this.needsWake.count > 0) this.link.wake(this.needsWake.pop())
    // Sorted, so that nothing depends on the order in which the components came.
    entities.sort()
    this.wheels.entities.sort()
    this.findWheels()
    for (let i = 0; i < entities.count; i++) this.runVehicle(entities.items[i])
  }

  private findWheels(): void {
    const { physics, firstWheel, nextWheel, parents, slotOf } = this
    const vehicles = this.vehicles.entities
    const wheels = this.wheels.entities
    for (let i = 0; i < vehicles.count; i++) firstWheel[slotOf(vehicles.items[i])] = 0
    for (let i = wheels.count - 1; i >= 0; i--) {
      const wheel = wheels.items[i]
      let vehicle = getParent(physics, wheel) ?? 0
      parents[slotOf(wheel)] = vehicle
      while (vehicle !== 0 && !vehicles.has(vehicle)) vehicle = getParent(physics, vehicle) ?? 0
      if (vehicle !== 0) {
        nextWheel[slotOf(wheel)] = firstWheel[slotOf(vehicle)]
        firstWheel[slotOf(vehicle)] = wheel
      } else if (!isInPrefab(physics, wheel) && this.wheels.markFaulty(wheel)) {
        const message = 'A Wheel needs a Vehicle above it: give it a Parent that is or lies below one'
        reportError(physics, new PhysicsError('invalid-parent', message, { field: 'Wheel', entity: wheel }))
      }
    }
  }

  private runVehicle(entity: number): void {
    const { chassis, link, solver, slotOf } = this
    const { body, corners } = chassis
    if (!body.read(entity) || body.entity !== entity) {
      this.refuseBody(entity)
      return
    }
    this.vehicles.isFaulty[slotOf(entity)] = 0
    if (math.length(body.linearVelocity) === 0 && this.vehicles.fields.speed[slotOf(entity)] !== 0)
      this.stopWheels(entity)
    const isChanged = this.load(entity)
    if (isChanged || chassis.throttle !== 0) body.wake()
    if (chassis.count === 0) return
    measureLayout(chassis)
    link.gather(chassis)
    if (body.isAsleep && this.isUndisturbed()) return

    let isStirred = isChanged || chassis.throttle !== 0
    for (let i = 0; i < chassis.count; i++) {
      link.cast(chassis, corners[i])
      if (stirs(corners[i]) || (body.isAsleep && hasLostGrip(corners[i]))) isStirred = true
    }
    if (isStirred) body.wake()
    solver.aim(chassis)
    if (!body.isAsleep) this.move()
    // A sleeper still weighs on what it stands on.
    for (let i = 0; i < chassis.count; i++) link.pushBack(chassis, corners[i], isStirred)
  }

  /** Its body has been stopped dead, as by a respawn or `putToSleep`. Wheels that spun on would drive it off again. */
  private stopWheels(entity: number): void {
    const { slotOf } = this
    this.vehicles.fields.speed[slotOf(entity)] = 0
    for (let wheel = this.firstWheel[slotOf(entity)]; wheel !== 0; wheel = this.nextWheel[slotOf(wheel)])
      this.wheels.stop(wheel)
  }

  /** Fills `chassis`, and returns whether the game has changed it. */
  private load(entity: number): boolean {
    const { chassis, physics, slotOf } = this
    const { transform } = chassis.body
    chassis.entity = entity
    chassis.count = 0
    let isChanged = false
    for (let wheel = this.firstWheel[slotOf(entity)]; wheel !== 0; wheel = this.nextWheel[slotOf(wheel)]) {
      const corner = chassis.addCorner()
      const isNew = this.wheels.load(wheel, corner)
      if (isNew && !this.accept(wheel)) {
        chassis.count--
        continue
      }
      isChanged ||= isNew
      corner.isNested = this.parents[slotOf(wheel)] !== entity || !isUpright(transform.scale)
      if (corner.isNested) {
        math.relativePose(corner.parent, transform, getWorldTransform(physics, this.parents[slotOf(wheel)], frame))
        math.readVector(corner.parent.scale, frame.scale)
        math.composeScaledPoses(corner.hub, corner.parent, corner.rest)
      } else math.multiply(corner.hub.position, corner.rest.position, transform.scale)
    }
    return this.vehicles.load(chassis) || isChanged
  }

  /** Whether a wheel that is new or changed can work. */
  private accept(wheel: number): boolean {
    const { physics } = this
    const { Transform, Collider, Rigidbody } = physics.components
    const has = (component: object): boolean => hasComponent(physics.world, wheel, component)
    const isSolid = has(Rigidbody) || (has(Collider) && !getComponent(physics.world, wheel, Collider).sensor)
    if (isInPrefab(physics, wheel)) return false
    if (has(Transform) && !isSolid) return true
    const message = isSolid
      ? 'A Wheel finds the ground itself, and cannot have a Rigidbody or a solid Collider'
      : 'A Wheel needs a Transform, which is its hub at rest'
    if (this.wheels.markFaulty(wheel)) {
      reportError(physics, new PhysicsError('invalid-value', message, { field: 'Wheel', entity: wheel }))
    }
    return false
  }

  private refuseBody(entity: number): void {
    const { physics, vehicles, slotOf } = this
    if (vehicles.isFaulty[slotOf(entity)] || isInPrefab(physics, entity)) return
    // A dynamic body may be out of the simulation for a while.
    if (hasComponent(physics.world, entity, physics.components.Rigidbody) && getMotion(physics, entity) === 'dynamic')
      return
    vehicles.isFaulty[slotOf(entity)] = 1
    const message = 'A Vehicle needs a dynamic Rigidbody on its own entity'
    reportError(physics, new PhysicsError('no-body', message, { field: 'Vehicle', entity }))
  }

  private isUndisturbed(): boolean {
    const { corners, count } = this.chassis
    const { caster } = this.link
    for (let i = 0; i < count; i++) if (corners[i].wasGrounded && !caster.has(corners[i].lastGround)) return false
    return caster.isStill
  }

  private move(): void {
    const { chassis } = this
    const { body, impulse, angularImpulse, dt } = chassis
    this.solver.solve(chassis)
    for (let axis = 0; axis < 3; axis++) {
      impulse[axis] /= dt
      angularImpulse[axis] /= dt
    }
    body.load(impulse, angularImpulse)
    this.vehicles.store(chassis)
    for (let i = 0; i < chassis.count; i++) this.show(chassis.corners[i])
  }

  /** Lifts, steers and spins a wheel's `Transform`. Core takes that in as the step moves the vehicle. */
  private show(corner: Corner): void {
    const { hub, rest, steering } = corner
    roll(this.chassis, corner)
    const share = 2 / (1 + corner.turned ** 2)
    const sine = corner.turned * share
    const cosine = share - 1
    turn[0] = steering[3] * sine
    turn[1] = steering[1] * cosine
    turn[2] = -steering[1] * sine
    turn[3] = steering[3] * cosine
    math.multiplyQuats(moved.rotation, turn, corner.isNested ? hub.rotation : rest.rotation)
    if (corner.isNested) {
      math.readVector(moved.position, hub.position)
      moved.position[1] += corner.nextLift
      this.wheels.store(corner, math.relativeScaledPose(shown, corner.parent, moved))
      return
    }
    moved.position[0] = rest.position[0]
    moved.position[1] = rest.position[1] + corner.nextLift / this.chassis.body.transform.scale[1]
    moved.position[2] = rest.position[2]
    this.wheels.store(corner, moved)
  }
}

/** Adds a tick's spin to `turned`, by the sum of tangents. */
function roll({ dt }: Chassis, corner: Corner): void {
  const turns = (corner.spin * dt) / (2 * Math.PI)
  const quarter = (turns - Math.floor(turns + 0.5)) * (Math.PI / 2)
  // Their ratio is a Padé approximant of the tangent, which is within 2e-8 up to half a turn.
  const rise = quarter * (945 - quarter ** 2 * (105 - quarter ** 2))
  const run = 945 - quarter ** 2 * (420 - 15 * quarter ** 2)
  const sine = corner.turned * run + rise
  const cosine = run - corner.turned * rise
  // Past half a turn either way, it goes on from the other side.
  corner.turned = Math.abs(sine) <= Math.abs(cosine) ? sine / cosine : -cosine / sine
}

function isUpright(scale: math.ScaledPose['scale']): boolean {
  return scale[0] > 0 && scale[1] > 0 && scale[2] > 0
}

/** Whether a wheel that has just been cast keeps its vehicle awake. */
function stirs(corner: Corner): boolean {
  const { ground, barrier } = corner
  const { velocity } = ground
  if (Math.abs(corner.lift - corner.calmLift) > CALM_LIFT) {
    corner.calmLift = corner.lift
    return true
  }
  if (barrier.entity !== 0 && math.dot(barrier.velocity, barrier.normal) > CALM_SPEED) return true
  if (
    corner.isGrounded &&
    velocity[0] ** 2 + velocity[1] ** 2 + velocity[2] ** 2 > (ground.isDynamic ? CALM_SPEED ** 2 : 0)
  )
    return true
  return Math.abs(corner.spin) * corner.record.values.radius > CALM_SPEED
}

/** Whether the ground can no longer give a sleeper's tyre the force that it fell asleep with. */
function hasLostGrip({ isGrounded, ground, record, normalForce, forwardForce, sideForce }: Corner): boolean {
  const most = GRIP_MARGIN * record.values.grip * ground.friction * normalForce
  return isGrounded && forwardForce ** 2 + sideForce ** 2 > most ** 2
}
