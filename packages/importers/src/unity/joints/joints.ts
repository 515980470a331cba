import { check, type JointAxisName, math, type SceneJoint, type Vec3 } from '@bitphys/core'
import { type Context, Unusable } from '../context.js'
import type { UnityNode } from '../hierarchy/nodes.js'
import { UNPACK_ADVICE } from '../prefabs/expand.js'
import type { UnityObject } from '../prefabs/objects.js'
import { mirrorVector, product, rotated, rotationOfAxes, tidy } from '../space.js'
import type { Fields } from '../text/fields.js'
import { referenceOf } from '../text/values.js'
import { type Axes, type Axis, forceLimit, hingeAxis, SixAxes, springAxis, type Warn } from './motion.js'
import { reelIn } from './reel-in.js'

const AXIS_NAMES: JointAxisName[] = ['x', 'y', 'z', 'rotationX', 'rotationY', 'rotationZ']
/** N or N·m. A limit of zero is not allowed, and any load passes this one. */
const LEAST_BREAK = 1e-6

export function isJoint({ type }: UnityObject): boolean {
  return /^(Fixed|Hinge|Spring|Character|Configurable)Joint$/.test(type)
}

/** A joint, before it is given a node. */
export interface JointPlan {
  type: string
  owner: UnityNode
  /** `undefined` is the world. */
  connected: UnityNode | undefined
  /** In the world: on the owner, and on the other side. */
  frames: [math.Pose, math.Pose]
  /** How the owner may move relative to the other side, if the joint is one of six axes or a hinge. */
  axes: Axes | undefined
  /** `settings` are of the connected body relative to the owner. */
  isReversed: boolean
  settings: SceneJoint
}

function isLocked(axis: Axis | null): boolean {
  return axis === null || (axis.limits?.every((end) => end === 0) === true && !axis.limitSpring)
}

/** The simplest type of joint that allows `axes`. */
function simplify(axes: Axes): SceneJoint {
  const [x, y, z, twist, ...swings] = axes
  const isPinned = [x, y, z].every(isLocked)
  if (axes.every(isLocked)) return { type: 'fixed' }
  if (isPinned && swings.every(isLocked)) return { type: 'hinge', ...twist }
  const limited = [twist, ...swings].filter((axis) => axis?.limits !== null)
  const isAlike = new Set(limited.map((axis) => JSON.stringify(axis?.limitSpring))).size <= 1
  const reaches = swings.flatMap((axis) => (axis ? (axis.limits?.[1] ?? []) : 0))
  if (!isPinned || !isAlike || reaches.length === 1 || axes.some((axis) => axis?.motor)) {
    return {
      type: 'sixDof',
      axes: Object.fromEntries(axes.flatMap((axis, at) => (axis ? [[AXIS_NAMES[at], axis]] : []))),
    }
  }
  const limitSpring = limited[0]?.limitSpring
  const swingLimits = reaches.length > 0 ? reaches : null
  return { type: 'coneTwist', limits: twist ? twist.limits : [0, 0], swingLimits, ...(limitSpring && { limitSpring }) }
}

type Motion = Pick<JointPlan, 'axes' | 'isReversed' | 'settings'>

function motionOf({ type, fields }: UnityObject, hasConnected: boolean, warn: Warn): Motion {
  if (type === 'FixedJoint') return { axes: undefined, isReversed: false, settings: { type: 'fixed' } }
  if (type === 'SpringJoint') {
    return { axes: undefined, isReversed: false, settings: { type: 'distance', ...springAxis(fields) } }
  }
  if (type === 'HingeJoint') {
    const axis = hingeAxis(fields, warn)
    return { axes: [null, null, null, axis, null, null], isReversed: false, settings: { type: 'hinge', ...axis } }
  }
  const isSwapped = fields.flag('m_SwapBodies')
  const read = (sign: number): Axes =>
    new SixAxes(fields, sign, warn)[type === 'CharacterJoint' ? 'character' : 'configurable']()
  const axes = read(isSwapped ? 1 : -1)
  const settings = simplify(axes)
  // Where a turn is combined with another motion, it matters which body carries the axes, and in Unity the owner does.
  const moving = axes.flatMap((axis, index) => (isLocked(axis) ? [] : [index]))
  const isCombined = moving.length > 1 && moving.some((index) => index >= 3)
  if (isSwapped || !isCombined) return { axes, isReversed: false, settings }
  if (hasConnected) return { axes, isReversed: true, settings: simplify(read(1)) }
  if (axes.some((axis) => axis?.limits && !isLocked(axis)) || moving[0] < 3) {
    warn('has its axes fixed in the world, where in Unity they turn with its body')
  }
  return { axes, isReversed: false, settings }
}

function connectedBodyOf(joint: UnityObject, owner: UnityNode, { nodeOf }: Context): UnityNode | undefined {
  const { m_ConnectedBody, m_ConnectedArticulationBody } = joint.values
  if (owner.body !== owner) throw new Unusable('Its object has no Rigidbody')
  const reference = [m_ConnectedBody, m_ConnectedArticulationBody].find(referenceOf)
  if (!reference) return undefined
  const connected = nodeOf.get(joint.follow(reference))
  if (connected === owner) throw new Unusable('It is connected to its own body')
  if (connected && connected.body === connected) return connected
  throw new Unusable(`Its connected body cannot be found. If that is in a prefab or a model: ${UNPACK_ADVICE}`)
}

function framesOf(
  { type, fields }: UnityObject,
  owner: UnityNode,
  connected: UnityNode | undefined,
  { mirror }: Context,
): JointPlan['frames'] {
  const read = (key: string, fallback?: Vec3): Vec3 =>
    mirrorVector(check.vector(fields.vector(key, fallback), key), mirror)
  const direction = (key: string, fallback: Vec3): Vec3 =>
    fields.flag('m_ConfiguredInWorldSpace') ? read(key, fallback) : rotated(owner.world.rotation, read(key, fallback))
  const secondary = type === 'CharacterJoint' ? 'm_SwingAxis' : 'm_SecondaryAxis'
  const rotation = rotationOfAxes(direction('m_Axis', [1, 0, 0]), direction(secondary, [0, 1, 0]))
  const anchor = owner.pointInWorld(read('m_Anchor'))
  // The connected anchor in the file is stale once either object has moved, and Unity works it out again.
  const given = fields.flag('m_AutoConfigureConnectedAnchor', true) ? undefined : read('m_ConnectedAnchor')
  const other = given ? (connected?.pointInWorld(given) ?? given) : anchor
  return [
    { position: anchor, rotation },
    { position: other, rotation },
  ]
}

function commonSettings(fields: Fields, isEnabled: boolean, warn: Warn): SceneJoint {
  if (fields.number('m_MassScale', 1) !== 1 || fields.number('m_ConnectedMassScale', 1) !== 1) {
    warn('has no Mass Scale, and acts on the real masses')
  }
  const [breakForce, breakTorque] = [forceLimit(fields, 'm_BreakForce'), forceLimit(fields, 'm_BreakTorque')]
  return {
    ...(breakForce !== undefined && { breakForce: Math.max(breakForce, LEAST_BREAK) }),
    ...(breakTorque !== undefined && { breakTorque: Math.max(breakTorque, LEAST_BREAK) }),
    ...(fields.flag('m_EnableCollision') && { collideConnected: true }),
    ...(!isEnabled && { enabled: false }),
  }
}

export function checkAnchors(plan: JointPlan): JointPlan {
  for (const [side, node] of [plan.owner, plan.connected].entries()) {
    check.vector(frameOn(node, plan.frames[side]).position, 'Its anchor')
  }
  return plan
}

export function planJoint(owner: UnityNode, joint: UnityObject, context: Context): JointPlan {
  const { type, fields } = joint
  const warn: Warn = (message) => context.warnings.add(owner.path, `Its ${type} ${message}`)
  const connected = connectedBodyOf(joint, owner, context)
  const motion = motionOf(joint, connected !== undefined, warn)
  const common = commonSettings(fields, owner.isActive && (connected?.isActive ?? true), warn)
  const frames = framesOf(joint, owner, connected, context)
  const plan = checkAnchors({ type, owner, connected, frames, ...motion })
  return { ...plan, settings: { ...(reelIn(plan, context, warn) ?? motion.settings), ...common } }
}

/** A frame of the world as a `Joint` stores it on a body. */
function frameOn(node: UnityNode | undefined, frame: math.Pose): math.Pose {
  if (!node) return { position: tidy(frame.position), rotation: tidy(frame.rotation) }
  const { rotation } = math.relativePose(math.createPose(), node.world, frame)
  // Where one sign of a body's scale differs from the other two, its frames are turned half round that axis.
  const [x, y, z] = node.world.scale.map((part) => part < 0)
  const turn = x === y && y === z ? math.quat() : math.quat(Number(y === z), Number(x === z), Number(x === y), 0)
  return { position: tidy(node.pointInEntity(frame.position)), rotation: tidy(product(turn, rotation)) }
}

/** Once the nodes have their indices. */
export function jointComponent({ owner, connected, frames, isReversed, settings }: JointPlan): SceneJoint {
  const sides = [owner, connected].map((node, side) => ({ index: node?.index, frame: frameOn(node, frames[side]) }))
  const [a, b] = isReversed ? sides.reverse() : sides
  return { type: settings.type, a: a.index, b: b.index ?? null, frameA: a.frame, frameB: b.frame, ...settings }
}
