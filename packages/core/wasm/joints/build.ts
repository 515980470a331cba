// Fills the records, between steps. src/backend/joint-solver decides what goes where.

import { FRICTION, LIMIT, LOCK, MOTOR, SPRING } from '../../src/kernel/row-kinds'
import { least, most } from '../math'
import { FLOAT_BODY_BYTES, floatBytes } from './floats/records'
import { FLOATS_BYTES } from './floats/vectors'
import {
  Axis,
  BLOCK_BYTES,
  Block,
  BODY_BYTES,
  Body,
  FIRST_ROTATION,
  GROUP_BYTES,
  Group,
  JOINT_BYTES,
  Joint,
  LINK_BYTES,
  Link,
  System,
} from './records'

/** Stands for the moment of a body that cannot turn. */
const HUGE_MOMENT: f64 = 1e30
/** Stands for the kilograms of a body whose position is locked. */
const PINNED_MASS: f64 = 1

export function jointBytes(blockCount: i32): usize {
  return JOINT_BYTES + usize(blockCount) * BLOCK_BYTES
}

export function blockOf(joint: Joint, index: i32): Block {
  return joint.block(index)
}

export function setJoint(joint: Joint, twistAxis: i32, isRadial: bool, isCone: bool, force: f64, torque: f64): void {
  joint.twistAxis = twistAxis
  joint.isRadial = isRadial
  joint.isCone = isCone
  joint.breakForce = force
  joint.breakTorque = torque
}

export function setFrame(joint: Joint, isB: bool, x: f64, y: f64, z: f64, i: f64, j: f64, k: f64, w: f64): void {
  const anchor = isB ? joint.anchorB : joint.anchorA
  const frame = isB ? joint.frameB : joint.frameA
  const levers = isB ? joint.leversB : joint.leversA
  anchor.set(x, y, z)
  frame.set(i, j, k, w)
  frame.normalize()
  levers.set(sqrt(y * y + z * z), sqrt(x * x + z * z), sqrt(x * x + y * y))
}

export function setLimits(joint: Joint, coordinate: i32, min: f64, max: f64, stiffness: f64, damping: f64): void {
  const axis = joint.axis(coordinate)
  axis.min = min
  axis.max = max
  axis.limitStiffness = stiffness
  axis.limitDamping = damping
}

export function setSpring(joint: Joint, coordinate: i32, stiffness: f64, damping: f64, rest: f64, friction: f64): void {
  const axis = joint.axis(coordinate)
  axis.springStiffness = stiffness
  axis.springDamping = damping
  axis.rest = rest
  axis.friction = friction
}

/** The address of the motor's six doubles. */
export function motorOf(joint: Joint, coordinate: i32): usize {
  return changetype<usize>(joint.axis(coordinate)) + offsetof<Axis>('velocity')
}

/** Adds a row to the last block, or to a new one. */
export function addRow(joint: Joint, kind: u8, coordinate: u8, startsBlock: bool): void {
  if (startsBlock) joint.blockCount++
  const block = joint.block(joint.blockCount - 1)
  const row = block.row(block.rowCount++)
  row.kind = kind
  row.coordinate = coordinate
  row.wasActive = kind !== LIMIT
  block.isAngular = i32(coordinate) >= FIRST_ROTATION
  if (kind !== LOCK) block.hasBounds = true
}

/** Call when the settings and the rows are in place. */
export function finishJoint(joint: Joint): void {
  joint.isPinned = !joint.isRadial
  joint.tumbles = true
  for (let index = 0; index < FIRST_ROTATION; index++) {
    const axis = joint.axis(index)
    if (axis.min !== 0 || axis.max !== 0 || axis.hasSoftLimits) joint.isPinned = false
    if (!joint.axis(FIRST_ROTATION + index).isFree) joint.tumbles = false
  }
  const first = joint.block(0)
  if (joint.blockCount > 0) first.isPin = joint.isPinned
  if (joint.isPinned) {
    // A weight keeps its direction while the bodies turn, so impulses along world axes carry over best.
    first.row(0).direction.set(1, 0, 0)
    first.row(1).direction.set(0, 1, 0)
    first.row(2).direction.set(0, 0, 1)
  }
  joint.hasAngles = false
  joint.hasTwist = false
  joint.needsMobility = false
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    if (block.isAngular) joint.hasAngles = true
    for (let i = 0; i < block.rowCount; i++) {
      const kind = block.row(i).kind
      const coordinate = i32(block.row(i).coordinate)
      if (coordinate === FIRST_ROTATION + joint.twistAxis && kind !== FRICTION) joint.hasTwist = true
      const isSoftLimit = kind === LIMIT && joint.axis(coordinate).hasSoftLimits
      if (kind === SPRING || kind === MOTOR || isSoftLimit) joint.needsMobility = true
    }
  }
}

/** Call in place of the setters and `finishJoint`. */
export function setContact(joint: Joint): void {
  joint.isContact = true
  joint.hasAngles = true
  joint.breakForce = Infinity
  joint.breakTorque = Infinity
}

/** The address of the doubles of a contact's `JointPatch`. */
export function patchOf(joint: Joint): usize {
  return changetype<usize>(joint.patch)
}

/** The address of the joint's force and torque, two doubles. */
export function loadOf(joint: Joint): usize {
  return changetype<usize>(joint) + offsetof<Joint>('force')
}

export function isOverloaded(joint: Joint): bool {
  return joint.overloaded
}

/** Gives a joint that replaces another the load of that one. */
export function copyLoad(joint: Joint, old: Joint): void {
  joint.force = old.force
  joint.torque = old.torque
}

export function groupBytes(bodies: usize, systems: usize, joints: usize, blocks: usize, links: usize): usize {
  const records = GROUP_BYTES + bodies * BODY_BYTES + systems * offsetof<System>() + links * LINK_BYTES
  return records + (joints + blocks) * 4 + floatBytes(bodies, blocks, links)
}

// Where the next block's address and the next link go, and the block that gets the link.
let nextBlock: usize = 0
let nextLink: usize = 0
let lastBlock: usize = 0

/** Then come its bodies, its joints, and each system with its blocks, each block with its links. */
export function beginGroup(
  group: Group,
  bodies: usize,
  systems: usize,
  joints: usize,
  blocks: usize,
  links: usize,
  repeatsZ: bool,
): void {
  group.bodies = changetype<usize>(group) + GROUP_BYTES
  group.bodiesEnd = group.bodies
  group.systems = group.bodies + bodies * BODY_BYTES
  group.systemsEnd = group.systems
  nextLink = group.systems + systems * offsetof<System>()
  group.joints = nextLink + links * LINK_BYTES
  group.jointsEnd = group.joints
  nextBlock = group.joints + joints * 4
  const floats = (nextBlock + blocks * 4 + FLOATS_BYTES - 1) & ~(FLOATS_BYTES - 1)
  group.floatBodies = floats + FLOAT_BODY_BYTES
  group.floatBlocksEnd = floats + floatBytes(bodies, blocks, links) - FLOATS_BYTES
  group.repeatsZ = repeatsZ
}

export function addBody(
  group: Group,
  positionAt: usize,
  rotationAt: usize,
  velocityAt: usize,
  spinAt: usize,
  isDynamic: bool,
): Body {
  const body = changetype<Body>(group.bodiesEnd)
  group.bodiesEnd += BODY_BYTES
  body.positionAt = positionAt
  body.rotationAt = rotationAt
  body.velocityAt = velocityAt
  body.spinAt = spinAt
  body.isDynamic = isDynamic
  body.rotation.w = 1
  body.axes.setRotation(body.rotation)
  return body
}

export function setInverseMass(group: Group, body: Body, x: f64, y: f64, z: f64): void {
  body.inverseMass.set(x, y, z)
  const inverse = most(most(x, y), z)
  if (inverse > 0) group.mass += 1 / inverse
  else if (body.isDynamic) group.mass += PINNED_MASS
}

export function setInverseMoments(body: Body, x: f64, y: f64, z: f64, turnsX: f64, turnsY: f64, turnsZ: f64): void {
  body.moments.set(least(1 / x, HUGE_MOMENT), least(1 / y, HUGE_MOMENT), least(1 / z, HUGE_MOMENT))
  body.turns.set(turnsX, turnsY, turnsZ)
}

export function addJoint(group: Group, joint: Joint, a: Body, b: Body, give: f64): void {
  store<Joint>(group.jointsEnd, joint)
  group.jointsEnd += 4
  joint.a = a
  joint.b = b
  joint.give = give
  if (joint.isContact) group.hasContacts = true
  a.reach = most(a.reach, joint.anchorA.length)
  b.reach = most(b.reach, joint.anchorB.length)
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    block.a = a
    block.b = b
    block.give = give
  }
}

export function setSlops(group: Group, offset: f64, angle: f64): void {
  group.offsetSlop = offset
  group.angleSlop = angle
}

export function addSystem(group: Group): void {
  const system = changetype<System>(group.systemsEnd)
  group.systemsEnd += offsetof<System>()
  system.blocks = nextBlock
  system.blocksEnd = nextBlock
}

export function addBlock(group: Group, block: Block): void {
  const system = changetype<System>(group.systemsEnd - offsetof<System>())
  store<Block>(nextBlock, block)
  nextBlock += 4
  system.blocksEnd = nextBlock
  if (block.hasBounds) system.hasBounds = true
  if (block.give > 0) system.isRedundant = true
  block.links = nextLink
  block.linksEnd = nextLink
  lastBlock = changetype<usize>(block)
}

export function addLink(other: Block): void {
  const block = changetype<Block>(lastBlock)
  const link = changetype<Link>(nextLink)
  nextLink += LINK_BYTES
  block.linksEnd = nextLink
  link.other = other
  if (block.a.isDynamic) link.shared = i32(block.a === other.a) | (i32(block.a === other.b) << 1)
  if (block.b.isDynamic) link.shared |= (i32(block.b === other.a) << 2) | (i32(block.b === other.b) << 3)
}
