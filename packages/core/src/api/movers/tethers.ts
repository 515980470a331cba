import { PhysicsError } from '../../base/errors.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose, createScaledPose, relativePose } from '../../base/math/pose.js'
import { readVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { frameToWorld } from '../../state/joints/frames.js'
import type { JointRecord } from '../../state/joints/joint-table.js'
import type { JointValues } from '../../state/joints/values.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { forecastOf, PredictedMotion } from './forecast.js'
import { findLooseMass } from './loose-mass.js'

const predicted = new PredictedMotion()
const entityPose = createScaledPose()
const anchor = createPose()
const pose = createPose()

/** A rope or a rod that holds a mover during the coming step, in world space. */
export class Tether {
  joint = 0
  /** The least and the greatest length, in metres. */
  min = ANY_DOUBLE
  max = ANY_DOUBLE
  /** Newtons; `Infinity` if it never breaks. */
  breakForce = ANY_DOUBLE
  /** From the mover's position to its end of the tether. */
  readonly arm = vec3()
  /** The other end: where it is at the start and at the end of the step, and its velocity by then. */
  readonly start = vec3()
  readonly end = vec3()
  readonly velocity = vec3()
  /** The entity of the dynamic body at the other end, or 0 if that does not yield. */
  body = 0
  /** The newtons with which it pulled in the last tick. A rod that pushed has a negative number. */
  tension = ANY_DOUBLE
}

/** The setting that keeps a joint from being a plain rope or rod, if any. */
function findUnfit({ type, limits, spring, motor, limitSpring, friction }: JointValues): string | undefined {
  if (type !== 'distance') return 'type'
  if (spring) return 'spring'
  if (motor) return 'motor'
  if (limitSpring) return 'limitSpring'
  if (friction > 0) return 'friction'
  return limits ? undefined : 'limits'
}

/**
 * Finds the joints that must hold a mover, which no engine can do. A joint to a loose body that is no heavier than the
 * mover is not among them: the engine makes that body follow.
 */
export class Tethers {
  /** The results of `find`, up to `count`. */
  readonly items: Tether[] = []
  count = 0
  private readonly simulation: Simulation

  constructor(private readonly physics: Physics) {
    this.simulation = simulationOf(physics)
  }

  /** Call on every tick, from a system given to `afterTargets`. It reports each joint that would have to hold, and cannot. */
  find(entity: number): void {
    const { joints, bodies, changes, slots } = this.simulation
    const mover = slots.find(entity)
    this.count = 0
    if (joints.all.count === 0 || joints.of(mover).size === 0) return
    for (const joint of joints.of(mover)) {
      const record = joints.get(joint)
      const { values, ownerA, ownerB } = record
      const other = ownerA === mover ? ownerB : ownerA
      const hasEnd = other === 0 ? values.b === null : other !== mover && bodies.simulated[bodies.ofEntity[other]]
      const solvedBy =
        values.enabled && hasEnd && !changes.isInPrefab(joint) ? this.judge(record, mover, other) : 'engine'
      joints.setSolver(joint, solvedBy)
      if (solvedBy === 'mover') this.add(record, mover, other)
    }
  }

  /** Records the newtons with which a tether has pulled in this tick, and breaks it if that was all it could bear. */
  report({ joint: id, breakForce, end }: Tether, tension: number): void {
    const { joints, slots } = this.simulation
    const joint = slots.find(id)
    joints.tensions[joint] = tension
    if (Math.abs(tension) < breakForce) return
    const values = joints.valuesOf(joint)
    const onA = frameToWorld(
      anchor,
      values.frameA,
      this.simulation.transforms.readWorld(values.a, entityPose),
      'distance',
    )
    const point = vec3(...(this.simulation.bodies.mover[joints.get(joint).ownerA] ? onA.position : end))
    joints.addBreak(joint, point)
    joints.set(joint, { ...values, enabled: false })
    joints.setSolver(joint, 'engine')
  }

  private judge({ entity, values, solvedBy }: JointRecord, mover: number, other: number): JointRecord['solvedBy'] {
    const { bodies, filter, faults } = this.simulation
    const isDynamic = bodies.motion[bodies.ofEntity[other]] === DYNAMIC
    const mass = isDynamic ? findLooseMass(this.physics, other) : Number.POSITIVE_INFINITY
    if (mass <= bodies.get(bodies.ofEntity[mover]).inertia.mass) return 'engine'
    const isOnMover = !isDynamic && filter.moverAbove(other) !== 0
    const unfit = isOnMover ? 'b' : findUnfit(values)
    if (unfit === undefined) return 'mover'
    if (mass < Number.POSITIVE_INFINITY) return 'engine'
    if (solvedBy === 'nothing') return solvedBy
    const fault = isOnMover
      ? 'Joint.a and Joint.b must not both be on characters'
      : `Joint.${unfit} cannot hold a character, as only a 'distance' joint with hard limits and nothing else does`
    const details = { field: `Joint.${unfit}` }
    faults.addCaught(new PhysicsError('invalid-value', `${fault}. The joint waits until that changes`, details), entity)
    return 'nothing'
  }

  private add({ entity, values, ownerA }: JointRecord, mover: number, other: number): void {
    const { bodies, joints, transforms, clock, slots } = this.simulation
    const { items } = this
    const tether = items[this.count] ?? new Tether()
    // In rising order, so that results do not depend on the order in which they were tied.
    let at = this.count++
    for (; at > 0 && slots.find(items[at - 1].joint) > entity; at--) items[at] = items[at - 1]
    items[at] = tether
    const body = bodies.ofEntity[other]
    tether.joint = slots.idOf(entity)
    tether.min = values.limits?.[0] ?? 0
    tether.max = values.limits?.[1] ?? 0
    tether.breakForce = values.breakForce ?? Number.POSITIVE_INFINITY
    tether.body = bodies.motion[body] === DYNAMIC ? slots.idOf(other) : 0
    tether.tension = joints.tensions[entity]
    this.placeAnchor(values, ownerA === mover)
    subtract(tether.arm, anchor.position, transforms.readWorld(mover, entityPose).position)
    this.placeAnchor(values, ownerA !== mover)
    readVector(tether.start, anchor.position)
    readVector(tether.end, anchor.position)
    tether.velocity.fill(0)
    if (other === 0) return
    // A kinematic body's entity is at its target already, so the anchor goes by way of the body's own frame.
    relativePose(anchor, composePoses(pose, transforms.readWorld(other, entityPose), bodies.get(body).frame), anchor)
    forecastOf(this.simulation).read(body, predicted)
    readVector(tether.start, composePoses(pose, predicted.start, anchor).position)
    readVector(tether.end, composePoses(pose, predicted.poseAt(pose, clock.dt), anchor).position)
    predicted.velocityAt(tether.velocity, tether.end, clock.dt)
  }

  private placeAnchor({ a, b, frameA, frameB }: JointValues, isA: boolean): void {
    const entity = isA ? a : b
    const frame = isA ? frameA : frameB
    if (entity === null) readVector(anchor.position, frame.position)
    else frameToWorld(anchor, frame, this.simulation.transforms.readWorld(entity, entityPose), 'distance')
  }
}
