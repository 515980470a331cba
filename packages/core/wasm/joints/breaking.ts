// A joint never bears more than its rating. One that would is held at that, and the rest are solved again without it.

import { LOCK } from '../../src/kernel/row-kinds'
import { most } from '../math'
import { outdateFactors, settle } from './active-set'
import { Group, Joint } from './records'
import { pushRow } from './rows'
import { weigh } from './stiffness'

/** In these first rounds only the most strained joint gives way, which relieves those in line with it. Then all do. */
const SINGLE_ROUNDS = 3
const MAX_ROUNDS = 8
/** A joint in line with one that has given way may bear the same load, up to rounding. */
const BEARABLE: f64 = 1 + 1e-6

function strainOf(joint: Joint, seconds: f64): f64 {
  if (joint.overloaded) return 0
  const pulled = joint.push > 0 ? joint.push / joint.breakForce : 0
  return most(pulled, joint.twist > 0 ? joint.twist / joint.breakTorque : 0) / seconds
}

/** Only a row with a positive bound is taken in, so the signs of the bounds are turned until the joint is restored. */
function giveWay(joint: Joint, strain: f64): void {
  joint.overloaded = true
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      pushRow(block, i, row.impulse * (1 / strain - 1))
      row.isActive = false
      row.bound = -row.bound
    }
  }
}

/** Lets the joints that gave way in the last pass try again, since the contacts may have eased. */
export function restoreJoints(group: Group): void {
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    if (!joint.overloaded) continue
    joint.overloaded = false
    for (let index = 0; index < joint.blockCount; index++) {
      const block = joint.block(index)
      for (let i = 0; i < block.rowCount; i++) {
        block.row(i).isActive = block.row(i).kind === LOCK
        block.row(i).bound = -block.row(i).bound
      }
    }
  }
  group.hasOverload = false
  outdateFactors(group)
}

export function limitLoads(group: Group): void {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    weigh(group)
    let worst: f64 = 0
    for (let at = group.joints; at < group.jointsEnd; at += 4)
      worst = most(worst, strainOf(load<Joint>(at), group.seconds))
    if (worst <= BEARABLE) return
    for (let at = group.joints; at < group.jointsEnd; at += 4) {
      const strain = strainOf(load<Joint>(at), group.seconds)
      if (round < SINGLE_ROUNDS ? strain < worst : strain <= BEARABLE) continue
      giveWay(load<Joint>(at), strain)
      if (round < SINGLE_ROUNDS) break
    }
    group.hasOverload = true
    outdateFactors(group)
    settle(group)
  }
}
