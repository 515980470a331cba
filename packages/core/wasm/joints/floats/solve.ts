// The engine's later passes change the velocities a little, and seldom the active set. Undoing such a change takes the same
// factors each time, and no more digits than the engine's own floats have, so it is done with a copy in floats.

import { spinOf, velocityOf } from '../bodies'
import { BODY_BYTES, Body, Group } from '../records'
import { FLOAT_BODY_BYTES, FLOAT_LINK_BYTES, FloatBlock, FloatBody, FloatLink } from './records'
import { Floats } from './vectors'

/** Takes the engine's velocities. Returns whether it has changed any. */
export function readFloats(group: Group): bool {
  const lost = group.firstFloats
  let isDisturbed = false
  for (let at = group.floatBodies, end = group.floatBodiesEnd; at < end; at += FLOAT_BODY_BYTES) {
    const body = changetype<FloatBody>(at)
    const linear = body.linear
    const angular = body.angular
    linear.copy(velocityOf(body.velocityAt))
    angular.copy(spinOf(body.velocityAt))
    if (!isDisturbed) isDisturbed = !linear.equals(body.writtenLinear) || !angular.equals(body.writtenAngular)
    if (body.hasExtra) {
      lost.setDifference(body.writtenAngular, angular)
      angular.addRows(body.flywheel, lost)
    }
    linear.setDifference(linear, body.firstLinear)
    angular.setDifference(angular, body.firstAngular)
    body.push.clear()
    body.twist.clear()
  }
  return isDisturbed
}

function addRates(out: Floats, block: FloatBlock, scratch: Floats): void {
  const a = block.a
  const b = block.b
  if (block.isAngular) {
    scratch.setDifference(a.angular, b.angular)
    out.addDots(block.leversA, scratch)
    return
  }
  scratch.setDifference(a.linear, b.linear)
  if (block.isPin) {
    scratch.addCross(a.angular, block.armA)
    scratch.addCross(block.armB, b.angular)
    out.setSum(out, scratch)
  } else {
    out.addDots(block.directions, scratch)
    out.addDots(block.leversA, a.angular)
    out.addDots(block.leversB, b.angular)
  }
}

/** Gives the block's `unknowns` to its bodies, as impulses. */
function push(block: FloatBlock, scratch: Floats): void {
  const a = block.a
  const b = block.b
  const impulses = block.unknowns
  if (block.isPin) {
    a.push.setSum(a.push, impulses)
    b.push.setDifference(b.push, impulses)
    a.twist.addCross(block.armA, impulses)
    b.twist.addCross(impulses, block.armB)
  } else if (block.isAngular) {
    scratch.setRows(block.leversA, impulses)
    a.twist.setSum(a.twist, scratch)
    b.twist.setDifference(b.twist, scratch)
  } else {
    scratch.setRows(block.directions, impulses)
    a.push.setSum(a.push, scratch)
    b.push.setDifference(b.push, scratch)
    a.twist.addRows(block.leversA, impulses)
    b.twist.addRows(block.leversB, impulses)
  }
}

/** Turns the blocks' `unknowns` into impulses, and changes the bodies' `linear` and `angular` by those. */
function substitute(group: Group): void {
  const scratch = group.firstFloats
  for (let at = group.floatBlocks, end = group.floatBlocksEnd; at < end; ) {
    const block = changetype<FloatBlock>(at)
    at = block.linksEnd
    for (let linkAt = block.links; linkAt < at; linkAt += FLOAT_LINK_BYTES) {
      const link = changetype<FloatLink>(linkAt)
      link.other.unknowns.addDots(link.factor, block.unknowns)
    }
  }
  for (let at = group.lastFloatBlock; at !== 0; at = changetype<FloatBlock>(at).previous) {
    const block = changetype<FloatBlock>(at)
    if (!block.isActive) continue
    block.unknowns.setRows(block.response, block.unknowns)
    // The first link is to the block that was solved last, so it can wait longest.
    for (
      let linkAt = block.linksEnd - FLOAT_LINK_BYTES, first = block.links;
      linkAt >= first;
      linkAt -= FLOAT_LINK_BYTES
    ) {
      const link = changetype<FloatLink>(linkAt)
      block.unknowns.addRows(link.factor, link.other.unknowns)
    }
  }
  for (let at = group.floatBlocks, end = group.floatBlocksEnd; at < end; at = changetype<FloatBlock>(at).linksEnd) {
    if (changetype<FloatBlock>(at).isActive) push(changetype<FloatBlock>(at), scratch)
  }
  for (let at = group.floatBodies, end = group.floatBodiesEnd; at < end; at += FLOAT_BODY_BYTES) {
    const body = changetype<FloatBody>(at)
    body.linear.addProducts(body.inverseMass, body.push)
    body.angular.addRows(body.inverseInertia, body.twist)
  }
}

function findExcesses(group: Group): void {
  for (let at = group.floatBlocks, end = group.floatBlocksEnd; at < end; at = changetype<FloatBlock>(at).linksEnd) {
    const block = changetype<FloatBlock>(at)
    if (!block.isActive) continue
    const bounds = block.bounds
    block.unknowns.clear()
    if (bounds) block.unknowns.addProducts(bounds.softness, block.impulses)
    inline.always(addRates(block.unknowns, block, group.firstFloats))
  }
}

function keepsActiveSet(group: Group): bool {
  const values = group.secondFloats
  for (let at = group.floatBlocks, end = group.floatBlocksEnd; at < end; at = changetype<FloatBlock>(at).linksEnd) {
    const block = changetype<FloatBlock>(at)
    const bounds = block.bounds
    if (!bounds) continue
    values.setSum(block.impulses, block.unknowns)
    if (!values.isBetween(bounds.minImpulses, bounds.maxImpulses)) return false
    values.clear()
    inline.always(addRates(values, block, group.firstFloats))
    if (!values.isBetween(bounds.minRates, bounds.maxRates)) return false
  }
  return true
}

/** One pass, after `readFloats`. If the active set would have to change, it leaves all as it was and returns false. */
export function solveInFloats(group: Group): bool {
  findExcesses(group)
  substitute(group)
  if (!keepsActiveSet(group)) return false
  for (let at = group.floatBlocks, end = group.floatBlocksEnd; at < end; at = changetype<FloatBlock>(at).linksEnd) {
    const block = changetype<FloatBlock>(at)
    block.impulses.setSum(block.impulses, block.unknowns)
  }
  const repeatsZ = group.repeatsZ
  for (let at = group.floatBodies, end = group.floatBodiesEnd; at < end; at += FLOAT_BODY_BYTES) {
    const body = changetype<FloatBody>(at)
    body.writtenLinear.setSum(body.firstLinear, body.linear)
    body.writtenAngular.setSum(body.firstAngular, body.angular)
    body.writtenLinear.write(velocityOf(body.velocityAt), repeatsZ)
    body.writtenAngular.write(spinOf(body.velocityAt), repeatsZ)
  }
  group.areFloatsAhead = true
  return true
}

/** Sets the bodies' `linear` and `angular` to the moves that meet the targets of the active rows. */
export function findMovesInFloats(group: Group): void {
  for (let at = group.floatBlocks, end = group.floatBlocksEnd; at < end; at = changetype<FloatBlock>(at).linksEnd) {
    const block = changetype<FloatBlock>(at)
    const source = block.source
    block.unknowns.round(-source.row(0).target, -source.row(1).target, -source.row(2).target)
  }
  for (let at = group.floatBodies, end = group.floatBodiesEnd; at < end; at += FLOAT_BODY_BYTES) {
    const body = changetype<FloatBody>(at)
    body.linear.clear()
    body.angular.clear()
    body.push.clear()
    body.twist.clear()
  }
  substitute(group)
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    const copy = changetype<FloatBody>(body.floats)
    body.linear.set(copy.linear.x, copy.linear.y, copy.linear.z)
    body.angular.set(copy.angular.x, copy.angular.y, copy.angular.z)
  }
}
