// Makes the copy in floats of a group that has just been solved, and brings back what has been found with it.

import { LOCK } from '../../../src/kernel/row-kinds'
import { clamp } from '../../math'
import { Vector } from '../../vector'
import { TOLERANCE } from '../active-set'
import { takeVelocity } from '../bodies'
import { Block, BODY_BYTES, Body, Group, LINK_BYTES, Link, System } from '../records'
import { rateOf } from '../rows'
import { uncouple } from '../stiffness'
import {
  ANGLES_BYTES,
  BOUNDS_BYTES,
  FLOAT_BODY_BYTES,
  FLOAT_LINK_BYTES,
  FloatBlock,
  FloatBody,
  FloatBounds,
  FloatLink,
  OFFSETS_BYTES,
  PIN_BYTES,
} from './records'
import { Floats } from './vectors'

/** Floats serve while no row's pivot is under this share of its mobility. They then keep four digits of a change. */
const LEAST_PIVOT_SHARE: f64 = 1e-3

/** Loops, loads on top and ratings need more than one solve of one system in each pass. */
export function suitsFloats(group: Group): bool {
  const system = changetype<System>(group.systems)
  if (group.systemsEnd - group.systems !== offsetof<System>() || group.hasContacts || group.isBreakable) return false
  return system.isFactored && !system.isRedundant && system.pivotShare >= LEAST_PIVOT_SHARE
}

function copyFlywheel(copy: FloatBody, body: Body, scratch: Vector): void {
  const axes = body.axes
  const extra = body.extra
  for (let i = 0; i < 3; i++) {
    scratch.clear()
    axes.addTo(scratch, extra.x * axes.axis(0).at(i), extra.y * axes.axis(1).at(i), extra.z * axes.axis(2).at(i))
    const tensor = body.inverseInertia
    copy.flywheel.row(i).round(tensor.axis(0).dot(scratch), tensor.axis(1).dot(scratch), tensor.axis(2).dot(scratch))
  }
}

function copyBody(copy: FloatBody, body: Body, scratch: Vector): void {
  copy.velocityAt = body.velocityAt
  copy.hasExtra = body.hasExtra
  copy.firstLinear.copy(body.writtenLinear)
  copy.firstAngular.copy(body.writtenAngular)
  copy.writtenLinear.copy(body.writtenLinear)
  copy.writtenAngular.copy(body.writtenAngular)
  copy.inverseMass.roundVector(body.inverseMass)
  copy.inverseInertia.row(0).roundVector(body.inverseInertia.axis(0))
  copy.inverseInertia.row(1).roundVector(body.inverseInertia.axis(1))
  copy.inverseInertia.row(2).roundVector(body.inverseInertia.axis(2))
  if (body.hasExtra) copyFlywheel(copy, body, scratch)
}

/** Sets `out` to the row times −D⁻¹ L⁻¹, of the block's own piece of the diagonal. */
function divide(out: Floats, block: Block, first: f64, second: f64, third: f64): void {
  const z = third * block.d22
  const y = block.d21 * z - second * block.d11
  out.round(block.d20 * z - first * block.d00 - block.d10 * y, y, -z)
}

/** Writes the block's links to active blocks so that they end at `end`, and returns where they begin. */
function copyLinks(block: Block, end: usize): usize {
  for (let at = block.linksEnd - LINK_BYTES; at >= block.links; at -= LINK_BYTES) {
    const link = changetype<Link>(at)
    if (!link.other.isActive) continue
    end -= FLOAT_LINK_BYTES
    const copy = changetype<FloatLink>(end)
    copy.other = changetype<FloatBlock>(link.other.floats)
    divide(copy.factor.row(0), block, link.row(0).x, link.row(0).y, link.row(0).z)
    divide(copy.factor.row(1), block, link.row(1).x, link.row(1).y, link.row(1).z)
    divide(copy.factor.row(2), block, link.row(2).x, link.row(2).y, link.row(2).z)
  }
  return end
}

/** Where `dropAll` and `takeIn` would act. */
function copyBounds(bounds: FloatBounds, block: Block): void {
  bounds.softness.clear()
  bounds.minImpulses.round(-Infinity, -Infinity, -Infinity)
  bounds.maxImpulses.round(Infinity, Infinity, Infinity)
  bounds.minRates.round(-Infinity, -Infinity, -Infinity)
  bounds.maxRates.round(Infinity, Infinity, Infinity)
  for (let i = 0; i < block.rowCount; i++) {
    const row = block.row(i)
    if (row.kind === LOCK) continue
    if (row.isActive) {
      bounds.softness.setAt(i, row.softness)
      bounds.minImpulses.setAt(i, row.minImpulse - row.impulse)
      bounds.maxImpulses.setAt(i, row.maxImpulse - row.impulse)
    } else if (row.bound > 0) {
      const rate = rateOf(block, row) + row.softness * row.impulse
      if (row.impulse !== 0 && row.low !== row.high) bounds.minRates.setAt(i, Infinity)
      else if (row.impulse < row.bound) bounds.minRates.setAt(i, row.low - TOLERANCE - rate)
      if (row.impulse > -row.bound) bounds.maxRates.setAt(i, row.high + TOLERANCE - rate)
    }
  }
}

function copyGeometry(copy: FloatBlock, block: Block): void {
  const p = block.row(0)
  const q = block.row(1)
  if (block.isPin) {
    copy.armA.round(q.leverA.z, -p.leverA.z, p.leverA.y)
    copy.armB.round(-q.leverB.z, p.leverB.z, -p.leverB.y)
    return
  }
  for (let i = 0; i < 3; i++) {
    copy.leversA.row(i).roundVector(block.row(i).leverA)
    if (block.isAngular) continue
    copy.leversB.row(i).roundVector(block.row(i).leverB)
    copy.directions.row(i).roundVector(block.row(i).direction)
  }
}

/** The copy ends at `end`. */
function copyBlock(block: Block, end: usize): FloatBlock {
  const links = block.isActive ? copyLinks(block, end) : end
  const bounds = block.hasBounds ? links - BOUNDS_BYTES : links
  const copy = changetype<FloatBlock>(
    bounds - (block.isPin ? PIN_BYTES : block.isAngular ? ANGLES_BYTES : OFFSETS_BYTES),
  )
  block.floats = changetype<usize>(copy)
  copy.a = changetype<FloatBody>(block.a.floats)
  copy.b = changetype<FloatBody>(block.b.floats)
  copy.source = block
  copy.bounds = block.hasBounds ? changetype<FloatBounds>(bounds) : null
  copy.links = links
  copy.linksEnd = end
  copy.previous = 0
  copy.isPin = block.isPin
  copy.isAngular = block.isAngular
  copy.isActive = block.isActive
  copy.unknowns.clear()
  copy.impulses.clear()
  copy.returned.clear()
  copyGeometry(copy, block)
  if (block.hasBounds) copyBounds(changetype<FloatBounds>(bounds), block)
  if (!block.isActive) return copy
  divide(copy.response.row(0), block, 1, -block.d10, block.d10 * block.d21 - block.d20)
  divide(copy.response.row(1), block, 0, 1, -block.d21)
  divide(copy.response.row(2), block, 0, 0, 1)
  return copy
}

/** For a group that `suitsFloats`, whose velocities are as its last solve left them. */
export function copyToFloats(group: Group): void {
  const atRest = group.floatBodies - FLOAT_BODY_BYTES
  let next = group.floatBodies
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    body.floats = body.isDynamic ? next : atRest
    if (!body.isDynamic) continue
    copyBody(changetype<FloatBody>(next), body, group.coordinates.first)
    next += FLOAT_BODY_BYTES
  }
  group.floatBodiesEnd = next
  // Backward, so that each block knows where the later ones are.
  const system = changetype<System>(group.systems)
  let end = group.floatBlocksEnd
  for (let at = system.blocksEnd - 4; at >= system.blocks; at -= 4) {
    const copy = changetype<usize>(copyBlock(load<Block>(at), end))
    if (end < group.floatBlocksEnd) changetype<FloatBlock>(end).previous = copy
    else group.lastFloatBlock = copy
    end = copy
  }
  group.floatBlocks = end
  group.hasFloats = true
}

/** Brings the rows' impulses and the bodies' velocities up to date. The copy stays valid. */
export function copyFromFloats(group: Group): void {
  if (!group.areFloatsAhead) return
  group.areFloatsAhead = false
  group.isWeighed = false
  for (let at = group.floatBlocks; at < group.floatBlocksEnd; at = changetype<FloatBlock>(at).linksEnd) {
    const copy = changetype<FloatBlock>(at)
    const block = copy.source
    block.row(0).impulse += f64(copy.impulses.x) - f64(copy.returned.x)
    block.row(1).impulse += f64(copy.impulses.y) - f64(copy.returned.y)
    block.row(2).impulse += f64(copy.impulses.z) - f64(copy.returned.z)
    copy.returned.copy(copy.impulses)
    for (let i = 0; i < block.rowCount && block.hasBounds; i++) {
      const row = block.row(i)
      // Rounding may have taken it past a bound.
      if (row.kind !== LOCK && row.isActive) row.impulse = clamp(row.impulse, row.minImpulse, row.maxImpulse)
    }
  }
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (!body.isDynamic) continue
    const copy = changetype<FloatBody>(body.floats)
    body.writtenLinear.copy(copy.writtenLinear)
    body.writtenAngular.copy(copy.writtenAngular)
    takeVelocity(body, copy.writtenLinear, copy.writtenAngular)
    if (body.hasExtra) uncouple(body)
  }
}
