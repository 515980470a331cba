import { check, type JointFrame, math, type Plain, type Quat, type SceneJoint, type Vec3 } from '@bitphys/core'
import { exporterOf } from '../exporter.js'
import { hasIndex, type NodePhysics } from '../extensions.js'
import type { Fields } from '../file/fields.js'
import { AXES, unitVector } from '../file/matrices.js'
import { pathOf } from '../file/node-tree.js'
import { isDynamic, type Level, type LevelNode, rounded } from '../level.js'
import { correctJoint } from './corrections.js'
import { type Freedoms, freedomsOf } from './freedoms.js'
import { planJoints, TURNS_TO_AXIS } from './joint-types.js'
import { Masses } from './masses.js'
import { FIRST_ANGLE, readJoint } from './written-joint.js'

/** m/s². */
const EARTH_GRAVITY = 9.81
/** Metres. A limit that gives way further under the weight of its bodies was hardly meant to. */
const MOST_SAG = 1
/** N/m. A stiffness up to this may be a solver's bias that an unknown exporter wrote in its place. */
const LARGEST_BIAS = 1

const WORLD = math.createScaledPose()

/** Adds every joint. The bodies and colliders must be there. */
export function addJoints(level: Level, hardLimits: boolean): void {
  const masses = new Masses(level)
  for (const node of level.nodes.values()) {
    try {
      if (node.physics?.joint) addJoint(level, node, node.physics, node.physics.joint, masses, hardLimits)
    } catch (error) {
      level.excuse(node, 'its joint is left out', error)
    }
  }
}

/** glTF measures the connected node in the frame of the joint's node, and a `Joint` measures `a` in the frame on `b`. */
function addJoint(
  level: Level,
  node: LevelNode,
  { dialect }: NodePhysics,
  fields: Fields,
  masses: Masses,
  hardLimits: boolean,
): void {
  const warn = (message: string): void => level.warn(node, message)
  const exporter = exporterOf(level.file, dialect)
  // Godot's add-on connects a joint with one body to no node, or to that same body.
  const isLoose = exporter === 'Godot' && !hasIndex(fields, 'connectedNode')
  const source = isLoose ? node.source : fields.pick('connectedNode', level.tree.all, 'nodes')
  const given = level.nodes.get(source)
  const connected = exporter === 'Godot' && isDynamic(node) && given?.body === node.body ? level.addAnchor(node) : given
  if (!connected || !(isDynamic(node) || isDynamic(connected)) || node.body === connected.body) {
    const reason = connected ? 'is on the same body, or neither is on a dynamic one' : 'is not in the scene'
    warn(`its joint is left out: ${pathOf(source)}, which it is connected to, ${reason}`)
    return
  }
  if (exporter === 'Blender') {
    level.warnOfFile("every joint holds, as Blender's add-on does not write which are disabled or breakable")
  }
  const written = readJoint(fields.pick('joint', dialect.joints, 'joints'), dialect)
  const freedoms = freedomsOf(correctJoint(written, exporter, warn), hardLimits, warn)
  const collideConnected = fields.optional('enableCollision', check.boolean)
  scaleDrives(freedoms, node, connected, masses, warn)
  warnOfSag(freedoms, () => masses.between([node, connected]), warn)
  if (isMirrored(node.world.scale)) reverseOffsets(freedoms)

  const bodyA = bodyOf(connected)
  const bodyB = bodyOf(node)
  const hasMirror = [bodyA ?? connected, bodyB].some((body) => body && isMirrored(body.world.scale))
  const parts = planJoints(freedoms, hasMirror, warn).map(({ settings, mainAxis }) => ({
    ...settings,
    frameA: frameOn((bodyA ?? connected).world, connected, mainAxis),
    frameB: frameOn(bodyB?.world ?? WORLD, node, mainAxis),
  }))
  // Only `b` can be the world, so a connected node with no body gets a static one.
  const a = bodyA?.index ?? level.addChild(connected, 'anchor', { Rigidbody: { motion: 'static' } })
  for (const { type, ...settings } of parts) {
    const Joint: SceneJoint = { type, a, ...(bodyB && { b: bodyB.index }), ...settings }
    if (collideConnected) Joint.collideConnected = true
    const { components } = node
    if (components.Joint || components.Rigidbody || components.Collider) level.addChild(node, 'joint', { Joint })
    else components.Joint = Joint
  }
}

/** With no `Rigidbody` above it, that is the nearest static collider, which the joint keeps from the other body. */
function bodyOf(node: LevelNode): LevelNode | undefined {
  if (node.body) return node.body
  let at: LevelNode | undefined = node
  while (at && !at.solid) at = at.parent
  return at
}

function isMirrored(scale: Vec3): boolean {
  return scale[0] * scale[1] * scale[2] < 0
}

/** The turn that does to axes of rotation what the signs of a scale do: half a turn about the axis with the odd sign. */
function turnOfSigns(scale: Vec3): Quat {
  const odd = AXES.find((axis) => scale[axis] * scale[(axis + 1) % 3] < 0 && scale[axis] * scale[(axis + 2) % 3] < 0)
  return odd === undefined ? math.quat() : [...unitVector(odd), 0]
}

/** How something's axes of rotation lie in the world. */
function axesOf({ rotation, scale }: math.ScaledPose): Quat {
  return math.multiplyQuats(math.quat(), rotation, turnOfSigns(scale))
}

function frameOn(body: math.ScaledPose, node: LevelNode, mainAxis: number): Plain<JointFrame> {
  const { position } = math.relativeScaledPose(math.createScaledPose(), body, node.world)
  const rotation = math.conjugate(math.quat(), axesOf(body))
  math.multiplyQuats(rotation, rotation, axesOf(node.world))
  math.multiplyQuats(rotation, rotation, TURNS_TO_AXIS[mainAxis])
  return { position: check.vector(position, 'its place on its body'), rotation }
}

/** In a mirror image, the axes of rotation point against the node's own. */
function reverseOffsets({ limits, drives }: Freedoms): void {
  const reverse = (value: number): number => 0 - value
  for (const axis of AXES) {
    const limit = limits[axis]
    if (limit) limits[axis] = { ...limit, min: reverse(limit.max), max: reverse(limit.min) }
    const motor = drives[axis]?.motor
    if (motor?.position) motor.position = reverse(motor.position)
    if (motor?.velocity) motor.velocity = reverse(motor.velocity)
  }
}

/** A motor gives a force, so a drive that gives an acceleration is multiplied by what it moves. */
function scaleDrives(
  { drives }: Freedoms,
  node: LevelNode,
  connected: LevelNode,
  masses: Masses,
  warn: (message: string) => void,
): void {
  const ends = [node, connected]
  for (const [axis, drive] of drives.entries()) {
    if (!drive?.isAcceleration) continue
    const isAngular = axis >= FIRST_ANGLE
    const direction = math.rotate(math.vec3(), node.world.rotation, unitVector(axis % FIRST_ANGLE))
    const load = isAngular ? masses.about(ends, connected.world.position, direction) : masses.between(ends)
    for (const key of ['stiffness', 'damping'] as const) {
      drive.motor[key] &&= check.nonNegative(drive.motor[key] * load, `the ${key} of its drive`)
    }
    warn(
      `its "acceleration" drive becomes a force, for an estimated load of ${rounded(load)} ${isAngular ? 'kg·m²' : 'kg'}`,
    )
  }
}

function warnOfSag({ limits }: Freedoms, massOf: () => number, warn: (message: string) => void): void {
  const held = limits.slice(0, FIRST_ANGLE).filter((limit) => limit && limit.min === limit.max)
  const stiffness = Math.min(...held.map((limit) => limit?.spring?.stiffness || Number.POSITIVE_INFINITY))
  const sag = stiffness <= LARGEST_BIAS ? (massOf() * EARTH_GRAVITY) / stiffness : 0
  if (sag <= MOST_SAG) return
  const weakness = `its limit of ${rounded(stiffness)} N/m gives way by ${rounded(sag)} m under the weight that it holds`
  warn(`${weakness}. If it is meant to hold, import with hardLimits (--hard-limits)`)
}
