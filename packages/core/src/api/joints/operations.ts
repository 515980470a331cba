import { FIRST_ROTATION, type JointLoad } from '../../backend/joints.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, createScaledPose, type Pose } from '../../base/math/pose.js'
import type { Filled, Vec3Output } from '../../base/math/types.js'
import { dot, length, readVector, vec3 } from '../../base/math/vector.js'
import { fillVector } from '../../base/vector-objects.js'
import { Coordinates } from '../../state/joints/coordinates.js'
import { frameToWorld } from '../../state/joints/frames.js'
import type { JointRecord } from '../../state/joints/joint-table.js'
import type { JointAxisName, JointBreak, JointState, JointType } from '../../state/joints/settings.js'
import { AXIS_NAMES, describeMotion } from '../../state/joints/values.js'
import { type Physics, simulationOf } from '../physics.js'

const ORIGIN = createScaledPose()

const coordinates = new Coordinates()
const entityPose = createScaledPose()
const frameA = createPose()
const frameB = createPose()
const angles = vec3()
const offsets = vec3()
const load: JointLoad = { force: ANY_DOUBLE, torque: ANY_DOUBLE, overloaded: false }

function isActive(physics: Physics, { held, solvedBy, values, ownerA, ownerB }: JointRecord): boolean {
  if (solvedBy !== 'mover') return held !== undefined
  const { bodies, colliders } = simulationOf(physics)
  return values.enabled && colliders.body[bodies.mover[ownerA] ? ownerA : ownerB] !== 0
}

/** Measures a joint as its bodies' entities stand now. Pass an earlier result as `out` to have it filled again. */
export function getJointState<Out extends JointState<Vec3Output> | undefined = undefined>(
  physics: Physics,
  joint: number,
  out?: Out,
): Filled<Out, JointState>
export function getJointState(physics: Physics, joint: number, out?: JointState<Vec3Output>): JointState<Vec3Output> {
  const { entities, joints, transforms, link } = simulationOf(physics)
  const slot = entities.check(joint, 'getJointState: joint')
  const record = joints.find(slot)
  if (!record) {
    const message = `getJointState: joint must be an entity with a Joint, but ${joint} has none`
    throw new PhysicsError('invalid-value', message, { field: 'getJointState: joint', value: joint })
  }
  const { values, held } = record
  transforms.notice(values.a)
  if (values.b !== null) transforms.notice(values.b)
  frameToWorld(frameA, values.frameA, transforms.readWorld(values.a, entityPose), values.type)
  frameToWorld(frameB, values.frameB, values.b ? transforms.readWorld(values.b, entityPose) : ORIGIN, values.type)
  const motion = held && !joints.changed.has(slot) ? held : describeMotion(values)
  coordinates.measure(motion, frameA, ORIGIN, frameB, ORIGIN)

  const state = out ?? { angle: 0, offset: 0, angles: vec3(), offsets: vec3(), force: 0, torque: 0, active: false }
  fillVector(state.angles, readVector(angles, coordinates.values, FIRST_ROTATION), 'getJointState: out.angles')
  for (let axis = 0; axis < 3; axis++) offsets[axis] = dot(coordinates.gap, coordinates.basis[axis])
  fillVector(state.offsets, offsets, 'getJointState: out.offsets')
  state.angle = angles[0]
  state.offset = values.type === 'distance' ? length(coordinates.gap) : offsets[0]
  state.active = isActive(physics, record)
  if (held) link.engine.joints?.readLoad(slot, load)
  state.force = held ? load.force : Math.abs(state.active ? joints.tensions[slot] : 0)
  state.torque = held ? load.torque : 0
  return state
}

/**
 * Sets the position and the velocity of the motor on one axis of a `sixDof`. Unlike a write to its live fields, this reaches
 * the step from a system given to `afterTargets` too.
 */
export function steerMotor(
  physics: Physics,
  joint: number,
  axis: JointAxisName,
  position: number,
  velocity: number,
): void {
  const { entities, joints } = simulationOf(physics)
  const index = AXIS_NAMES.indexOf(axis)
  const slot = entities.check(joint, 'steerMotor: joint')
  if (!check.isUsable(position)) check.finite(position, 'steerMotor: position')
  if (!check.isUsable(velocity)) check.finite(velocity, 'steerMotor: velocity')
  if (index >= 0 && joints.motors.steer(slot, index, position, velocity)) return
  check.refuse('steerMotor: axis', 'an axis of a sixDof that has a motor', axis)
}

/** Runs `callback` for each joint that breaks, after the contact callbacks of that tick. It may change anything. */
export function onJointBreak(physics: Physics, callback: (event: JointBreak) => void): () => void {
  return simulationOf(physics).hooks.onJointBreak.add(callback)
}

/** A joint where it is drawn, in world space. The object is reused. */
export interface JointView {
  entity: number
  type: JointType
  /** False while it is disabled or broken, or waits for a body. */
  active: boolean
  frameA: Pose
  frameB: Pose
  /** The limits of the three offsets and the three angles: infinite where free. A distance comes first. */
  axes: readonly { readonly min: number; readonly max: number }[]
  /** The two swings are limited by an ellipse. */
  isCone: boolean
}

/** Visits every joint that is not in a prefab. */
export function forEachJoint(physics: Physics, visit: (joint: Readonly<JointView>) => void): void {
  const { joints, interpolation, changes, slots } = simulationOf(physics)
  let view: JointView | undefined
  for (let i = 0; i < joints.all.count; i++) {
    const record = joints.get(joints.all.items[i])
    const { entity, values, held } = record
    if (changes.isInPrefab(entity)) continue
    const { type, a, b } = values
    const { axes, isCone } = held ?? describeMotion(values)
    view ??= { entity, type, active: false, frameA: createPose(), frameB: createPose(), axes, isCone }
    view.entity = slots.idOf(entity)
    view.type = type
    view.active = isActive(physics, record)
    view.axes = axes
    view.isCone = isCone
    interpolation.readOutput(a, entityPose)
    frameToWorld(view.frameA, values.frameA, entityPose, type)
    if (b !== null) interpolation.readOutput(b, entityPose)
    frameToWorld(view.frameB, values.frameB, b === null ? ORIGIN : entityPose, type)
    visit(view)
  }
}
