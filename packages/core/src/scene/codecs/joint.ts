import { addComponent, getComponent } from 'bitecs'
import { check, type JointSettings, math, type Physics, type Vec3 } from '../../api/index.js'
import { checkJointWith, type GivenJoint } from '../../api/joints/checks.js'
import { restoreJoint } from '../../api/joints/component.js'
import { simulationOf } from '../../api/physics.js'
import { isList, isRecord, MAX_MAGNITUDE } from '../../base/checks.js'
import { rotationOfAxes } from '../../state/joints/frames.js'
import { FREE_AXIS, IDLE_MOTOR } from '../../state/joints/values.js'
import type { SceneCodec } from '../codec.js'
import { checkRecord, NO_POSE, readInfinite, type Stored, toStored, withoutDefaults, writeInfinite } from '../json.js'

const SLACK = { stiffness: 0, damping: 0 }
const MOTOR_DEFAULTS = { ...IDLE_MOTOR, rotation: NO_POSE.rotation }
const DEFAULTS = {
  b: null,
  swingLimits: null,
  axes: {},
  breakForce: null,
  breakTorque: null,
  collideConnected: false,
  enabled: true,
}

function mapAxes(axes: Stored, convert: (axis: Stored) => Stored): Stored {
  return Object.fromEntries(Object.entries(axes).map(([name, axis]) => [name, isRecord(axis) ? convert(axis) : axis]))
}

/** Reads an infinite limit as the largest allowed number, since a joint's limits must be finite. */
function readEnd(stored: unknown): unknown {
  const end = readInfinite(stored)
  return end === stored ? end : Math.sign(Number(end)) * MAX_MAGNITUDE
}

function readAxis(axis: Stored): Stored {
  return isList(axis.limits) ? { ...axis, limits: Array.from(axis.limits, readEnd) } : axis
}

function writeAxis(axis: Stored): Stored {
  const stored = withoutDefaults(axis, FREE_AXIS)
  const { limits, limitSpring, spring, motor } = stored
  if (isList(limits)) stored.limits = Array.from(limits, writeInfinite)
  if (isRecord(limitSpring)) stored.limitSpring = withoutDefaults(limitSpring, SLACK)
  if (isRecord(spring)) stored.spring = withoutDefaults(spring, SLACK)
  if (isRecord(motor)) stored.motor = withoutDefaults(motor, MOTOR_DEFAULTS)
  return stored
}

/** With its rotation at unit length, as a load makes it. */
function writeFrame({ position, rotation = NO_POSE.rotation }: JointSettings['frameA'] = {}): Stored {
  return withoutDefaults({ position, rotation: check.rotation(rotation, 'Joint') }, NO_POSE)
}

/** Converts a joint from the space of the scene to world space. */
function place(joint: GivenJoint, pose: math.Pose): GivenJoint {
  const { frameA, frameB, b, anchor, anchorB, axis, normal } = joint
  if (frameB && typeof b !== 'number') return { ...joint, frameB: math.composePoses(math.createPose(), pose, frameB) }
  if (frameA || frameB) return joint
  const move = (point: Vec3): Vec3 => math.add(point, pose.position, math.rotate(point, pose.rotation, point))
  const turn = math.multiplyQuats(math.quat(), pose.rotation, rotationOfAxes(axis ?? [1, 0, 0], normal))
  return {
    ...joint,
    anchor: anchor && move(anchor),
    anchorB: anchorB && move(anchorB),
    axis: math.rotate(math.vec3(), turn, [1, 0, 0]),
    normal: math.rotate(math.vec3(), turn, [0, 1, 0]),
  }
}

export function createJointCodec(physics: Physics): SceneCodec {
  const { world } = physics
  const { Joint } = physics.components
  return {
    name: 'Joint',
    component: Joint,
    read(stored, reader) {
      const settings = { ...readAxis(checkRecord(stored, 'Joint')) }
      if (Object.keys(settings).length === 0) return (entity) => addComponent(world, entity, Joint.with())
      if (isRecord(settings.axes)) settings.axes = mapAxes(settings.axes, readAxis)
      const joint = place(checkJointWith(reader.node)(settings, 'Joint'), reader.pose)
      check.required(joint.type, 'Joint.type')
      const a = check.required(joint.a, 'Joint.a')
      const b = joint.b ?? null
      return (entity, entities) => {
        addComponent(world, entity, Joint.with())
        restoreJoint(simulationOf(physics), entity, { ...joint, a: entities[a], b: b === null ? null : entities[b] })
      }
    },
    write(entity, writer) {
      const { a, b, frameA, frameB, axes, ...rest }: JointSettings = getComponent(world, entity, Joint)
      if (a === undefined) return {}
      const nodeA = writer.node(a)
      const nodeB = typeof b === 'number' ? writer.node(b) : undefined
      if (nodeA === null || nodeB === null) return undefined
      const moving = Object.entries(axes ?? {}).filter(([, axis]) => axis !== null)
      const stored = writeAxis({ ...rest, a: nodeA, b: nodeB, axes: mapAxes(Object.fromEntries(moving), writeAxis) })
      // Left out, a frame would be put where the other is now, and a distance joint would become a rod.
      stored.frameA = writeFrame(frameA)
      stored.frameB = writeFrame(frameB)
      if (rest.type === 'distance') stored.limits ??= null
      return toStored(withoutDefaults(stored, DEFAULTS))
    },
  }
}
