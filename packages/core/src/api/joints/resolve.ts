import * as check from '../../base/checks.js'
import { createPose, createScaledPose, type Pose, type ScaledPose } from '../../base/math/pose.js'
import { length, subtract, vec3 } from '../../base/math/vector.js'
import type { Slots } from '../../base/store/slots.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import { frameFromWorld, frameToWorld, rotationOfAxes } from '../../state/joints/frames.js'
import { AXIS_NAMES, FREE_AXIS, type JointValues } from '../../state/joints/values.js'
import {
  checkMotorOfType,
  checkRanges,
  checkSettingsOfType,
  type GivenJoint,
  isPlaced,
  refuseSameBody,
} from './checks.js'

const UNSET = createPose()
const X_AXIS = vec3(1, 0, 0)

/** What goes back to its default when the type changes. */
const TYPE_DEFAULTS = { ...FREE_AXIS, swingLimits: null, axes: {} }
const DEFAULTS = {
  ...TYPE_DEFAULTS,
  b: null,
  frameA: UNSET,
  frameB: UNSET,
  breakForce: null,
  breakTorque: null,
  collideConnected: false,
  enabled: true,
}

/** Where a joint's body stands now. The world stands at the origin. */
export function poseOfSide(transforms: Transforms, entity: number | null): ScaledPose {
  if (entity === null) return createScaledPose()
  transforms.notice(entity)
  return transforms.readWorld(entity, createScaledPose())
}

/** The whole of a joint after `given` is applied to what it was. Throws if that is no joint, and changes nothing. */
export function resolveJoint(
  old: JointValues | undefined,
  given: GivenJoint,
  transforms: Transforms,
  slots: Slots,
): JointValues {
  const { anchor, anchorB, axis, normal, axes, ...plain } = given
  const type = check.required(given.type ?? old?.type, 'Joint.type')
  const a = check.required(given.a ?? old?.a, 'Joint.a')
  const isNewType = type !== old?.type
  const values: JointValues = { ...(old ?? DEFAULTS), ...(isNewType ? TYPE_DEFAULTS : {}), ...plain, type, a }
  if (values.a === values.b) refuseSameBody(slots.idOf(a))
  checkSettingsOfType(given, values)
  if (given.motor) checkMotorOfType(given.motor, type)
  if (given.motor && type === 'coneTwist') values.motor = { rotation: UNSET.rotation, ...given.motor }
  if (axes) values.axes = mergeAxes(values.axes, axes)

  const hasNewBodies = values.a !== old?.a || values.b !== old.b
  if (isPlaced(given) || hasNewBodies) place(values, given, old, transforms)
  if (type === 'distance') {
    const isRod = isNewType && given.limits === undefined && !given.spring && !given.motor
    if (isRod) values.limits = [lengthOf(values, transforms), lengthOf(values, transforms)]
    if (given.spring) values.spring = { rest: lengthOf(values, transforms), ...given.spring }
  }
  checkRanges(values)
  return values
}

function mergeAxes(old: JointValues['axes'], given: NonNullable<GivenJoint['axes']>): JointValues['axes'] {
  const axes = { ...old }
  for (const name of AXIS_NAMES) {
    if (given[name] === null) axes[name] = null
    else if (given[name]) axes[name] = { ...(old[name] ?? FREE_AXIS), ...given[name] }
  }
  return axes
}

function worldFrame(values: JointValues, side: 'a' | 'b', transforms: Transforms): Pose {
  const frame = side === 'a' ? values.frameA : values.frameB
  return frameToWorld(createPose(), frame, poseOfSide(transforms, values[side]), values.type)
}

function lengthOf(values: JointValues, transforms: Transforms): number {
  const ends = [worldFrame(values, 'a', transforms), worldFrame(values, 'b', transforms)]
  return length(subtract(vec3(), ends[0].position, ends[1].position))
}

/** Finds the frames that were not given. What is not said of an existing joint stays where it is in the world. */
function place(values: JointValues, given: GivenJoint, old: JointValues | undefined, transforms: Transforms): void {
  const { type } = values
  const poseA = poseOfSide(transforms, values.a)
  const poseB = poseOfSide(transforms, values.b)
  let frame: Pose = { position: poseA.position, rotation: UNSET.rotation }
  if (given.frameA) frame = worldFrame(values, 'a', transforms)
  else if (given.frameB && type !== 'distance') frame = worldFrame(values, 'b', transforms)
  else if (old) frame = worldFrame(old, 'a', transforms)
  if (given.anchor) frame.position = given.anchor
  if (given.axis || given.normal) frame.rotation = rotationOfAxes(given.axis ?? X_AXIS, given.normal)
  values.frameA = given.frameA ?? frameFromWorld(frame, poseA, type)

  if (type === 'distance') {
    const kept = old?.b === values.b ? worldFrame(old, 'b', transforms).position : undefined
    frame.position = given.anchorB ?? kept ?? (values.b === null ? frame.position : poseB.position)
  }
  values.frameB = given.frameB ?? frameFromWorld(frame, poseB, type)
}
