// An ArticulationBody is a body with a joint to the nearest one above it. Unity measures how it moves in that one's anchor.

import { check, type JointMotor, math, type Plain, type SceneJoint } from '@bitphys/core'
import { type Context, Unusable } from '../context.js'
import { listNodes, type UnityNode } from '../hierarchy/nodes.js'
import { parentLinkOf } from '../physics/bodies.js'
import type { UnityObject } from '../prefabs/objects.js'
import { AXES, DEGREE, mirrorVector, rotated, rotationOfAxes, tidy } from '../space.js'
import type { Fields } from '../text/fields.js'
import { checkAnchors, type JointPlan } from './joints.js'
import { type Axis, finite, forceLimit, LIMITED, LOCKED, MAX_REACH, range, strength, type Warn } from './motion.js'

const JOINT_TYPES = ['fixed', 'prismatic', 'revolute', 'spherical'] as const
const DRIVE_TYPES = ['force', 'acceleration', 'target', 'velocity'] as const
const FREE = 2
/** Each turn of a spherical joint: its axis, its lock, its drive, and the sign that the mirror gives it. */
const TURNS = [
  ['rotationX', 'm_Twist', 'm_XDrive', -1],
  ['rotationY', 'm_SwingY', 'm_YDrive', -1],
  ['rotationZ', 'm_SwingZ', 'm_ZDrive', 1],
] as const

function choice<T>(fields: Fields, key: string, choices: readonly T[]): T {
  return choices[check.wholeNumber(0, choices.length - 1)(fields.number(key, 0), key)]
}

/** `unit` takes the drive's numbers to metres or radians, with their sign. */
function motorOf(drive: Fields, unit: number, warn: Warn): Plain<JointMotor> | undefined {
  const type = choice(drive, 'driveType', DRIVE_TYPES)
  const [position, velocity] = tidy([unit * finite(drive, 'target'), unit * finite(drive, 'targetVelocity')])
  const [stiffness, damping] = [strength(drive, 'stiffness'), strength(drive, 'damping')]
  const maxForce = forceLimit(drive, 'forceLimit') ?? null
  if (maxForce === 0) return undefined
  if (type === 'target') return { position, maxForce }
  if (type === 'velocity') return { velocity, maxForce }
  if (stiffness + damping === 0) return undefined
  if (type === 'acceleration') warn('has its drives as forces, not as accelerations')
  return { ...(stiffness > 0 && { position, stiffness }), velocity, damping, maxForce }
}

function axisOf(fields: Fields, lock: string, driveKey: string, unit: number, warn: Warn): Axis | null {
  const motion = fields.number(lock, FREE)
  if (motion === LOCKED) return null
  const drive = fields.group(driveKey)
  const motor = motorOf(drive, unit, warn)
  const limits =
    motion === LIMITED ? range(unit * finite(drive, 'lowerLimit'), unit * finite(drive, 'upperLimit')) : null
  return { limits, ...(motor && { motor }) }
}

/** Brings an angle's limits within `MAX_REACH` of their middle for a hinge, and of zero otherwise. */
function withinReach(axis: Axis, isHinge: boolean, warn: Warn): Axis {
  if (!axis.limits) return axis
  const [min, max] = axis.limits
  if (max - min > 361 * DEGREE) {
    warn('has limits more than a turn apart, and turns freely')
    return { ...axis, limits: null }
  }
  const middle = isHinge ? (min + max) / 2 : 0
  const [low, high] = [Math.max(middle - MAX_REACH, -2 * Math.PI), Math.min(middle + MAX_REACH, 2 * Math.PI)]
  if (min >= low - 1e-6 && max <= high + 1e-6) return axis
  warn(
    isHinge
      ? 'has its limits brought to 350° apart, which is the most'
      : 'has a limit brought to 175°, which is the most',
  )
  const clamp = (angle: number): number => Math.min(Math.max(angle, low), high)
  return { ...axis, limits: range(clamp(min), clamp(max)) }
}

/** Unity's joint friction is a share of the joint's load. This takes the weight that hangs from it for that. */
function frictionOf(node: UnityNode, fields: Fields, { settings }: Context): { friction?: number } {
  const links = listNodes([node]).flatMap(({ rigidbody }) =>
    rigidbody?.type === 'ArticulationBody' ? rigidbody.fields : [],
  )
  const mass = links.reduce(
    (total, link) => total + (link.flag('m_UseGravity', true) ? link.number('m_Mass', 1) : 0),
    0,
  )
  const [friction] = tidy([strength(fields, 'm_JointFriction') * mass * math.length(settings.gravity)])
  return friction > 0 ? { friction: check.finite(friction, 'm_JointFriction') } : {}
}

/** `along` is the anchor's axis that the joint's X is to have. */
function motionOf(
  fields: Fields,
  friction: { friction?: number },
  warn: Warn,
): { along: number; settings: SceneJoint } {
  const type = choice(fields, 'm_ArticulationJointType', JOINT_TYPES)
  if (type === 'prismatic') {
    for (const [along, name] of ['X', 'Y', 'Z'].entries()) {
      const axis = axisOf(fields, `m_Linear${name}`, `m_${name}Drive`, 1, warn)
      if (axis) return { along, settings: { type: 'slider', ...axis, ...friction } }
    }
  }
  const turns = TURNS.slice(0, type === 'spherical' ? 3 : Number(type === 'revolute')).flatMap(
    ([name, lock, drive, sign]) => {
      const axis = axisOf(fields, lock, drive, sign * DEGREE, warn)
      return axis ? [[name, { ...withinReach(axis, type === 'revolute', warn), ...friction }] as const] : []
    },
  )
  if (turns.length === 0) return { along: 0, settings: { type: 'fixed' } }
  if (type === 'revolute') return { along: 0, settings: { type: 'hinge', ...turns[0][1] } }
  return { along: 0, settings: { type: 'sixDof', axes: Object.fromEntries(turns) } }
}

/** `undefined` for the root, which has no joint. */
export function planArticulation(
  owner: UnityNode,
  { type, fields }: UnityObject,
  context: Context,
): JointPlan | undefined {
  const connected = parentLinkOf(owner)
  if (!connected) return undefined
  if (connected.body !== connected) throw new Unusable('The ArticulationBody above it could not be imported')
  const warn: Warn = (message) => context.warnings.add(owner.path, `Its ${type} ${message}`)
  const { along, settings } = motionOf(fields, frictionOf(owner, fields, context), warn)

  function anchorOn(node: UnityNode, name: string): math.Pose {
    const position = check.vector(fields.vector(`${name}Position`), `${name}Position`)
    const rotation = check.rotation(fields.rotation(`${name}Rotation`), `${name}Rotation`)
    const [x, y] = [AXES[along], AXES[(along + 1) % 3]].map((axis) =>
      rotated(node.world.rotation, mirrorVector(rotated(rotation, axis), context.mirror)),
    )
    return { position: node.pointInWorld(mirrorVector(position, context.mirror)), rotation: rotationOfAxes(x, y) }
  }
  const anchor = anchorOn(owner, 'm_Anchor')
  const isMatched = fields.flag(fields.nameAmong('m_MatchAnchors', 'm_ComputeParentAnchor'), true)
  return checkAnchors({
    type,
    owner,
    connected,
    frames: [anchor, isMatched ? anchor : anchorOn(connected, 'm_ParentAnchor')],
    axes: undefined,
    isReversed: false,
    settings: { ...settings, ...(!owner.isActive && { enabled: false }) },
  })
}
