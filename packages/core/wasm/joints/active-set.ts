// Solves a system whose rows have ranges and bounds. It solves the active rows exactly, drops those whose impulses would
// pass their bounds, takes in those whose rates have left their ranges, and repeats. The set carries over from the last
// solve, so one round is the rule. However it ends, the locks hold and every impulse is within its bounds.

import { LOCK } from '../../src/kernel/row-kinds'
import { clamp, least, most } from '../math'
import { factor, substitute } from './factor'
import { findPinResiduals } from './pins'
import { Block, Group, Row, System } from './records'
import { activate, push, pushRow, rateOf } from './rows'

/** This many rounds drop every row that would pass a bound. That is quick, but can go in circles. */
const HASTY_DROPS = 1
/** Later rounds drop only the first, which always gains. After this many, no row is taken in, and the rest are hasty. */
const CAREFUL_DROPS = 24
/** After this many, only the locks are solved. */
const MAX_DROPS = CAREFUL_DROPS + 5
/** A rope goes taut by one joint in each round. */
const MAX_ROUNDS = 128
/** m/s or rad/s by which a rate may be outside its range. */
export const TOLERANCE: f64 = 1e-5
/** The share of its impulse that a row which others repeat lets go in each solve, so that they do not strain each other. */
const LEAK: f64 = 0.02
/** Rows that give way are solved this many times, each of which leaves a small share of the last one's error. */
const REDUNDANT_SOLVES = 2

function residual(block: Block, row: Row): f64 {
  if (!row.isActive) return 0
  return row.target - rateOf(block, row) - (row.softness + LEAK * row.slack) * row.impulse
}

/** Leaves in `unknowns` the changes of impulse that satisfy the active rows. */
export function findChanges(system: System): void {
  if (!system.isFactored) factor(system)
  for (let at = system.blocks; at < system.blocksEnd; at += 4) {
    const block = load<Block>(at)
    if (!block.isActive) continue
    if (block.isPin && block.give === 0 && block.row(0).isActive) findPinResiduals(block)
    else block.unknowns.set(residual(block, block.row(0)), residual(block, block.row(1)), residual(block, block.row(2)))
  }
  substitute(system)
}

export function applyChanges(system: System, share: f64): void {
  for (let at = system.blocks; at < system.blocksEnd; at += 4) {
    const block = load<Block>(at)
    if (block.isActive) push(block, block.unknowns.x * share, block.unknowns.y * share, block.unknowns.z * share)
  }
}

function stopAt(block: Block, index: i32, impulse: f64): void {
  const row = block.row(index)
  pushRow(block, index, impulse - row.impulse)
  row.impulse = impulse
  row.isActive = false
}

/** Sets the rows that would pass a bound at that bound, or with `all` stops every row that has one. */
function dropAll(system: System, all: bool): bool {
  for (let at = system.blocks; at < system.blocksEnd; at += 4) {
    const block = load<Block>(at)
    if (!block.hasBounds || !block.isActive) continue
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      if (!row.isActive || row.kind === LOCK) continue
      const wanted = row.impulse + block.unknowns.at(i)
      const allowed = clamp(wanted, row.minImpulse, row.maxImpulse)
      if (allowed !== wanted) stopAt(block, i, allowed)
      else if (all && (row.minImpulse > -Infinity || row.maxImpulse < Infinity)) row.isActive = false
      else continue
      system.isFactored = false
    }
  }
  return !system.isFactored
}

/** The share of its change that takes a row to a bound. */
function shareToBound(row: Row, change: f64): f64 {
  if (!row.isActive || row.kind === LOCK || change === 0) return Infinity
  return ((change > 0 ? row.maxImpulse : row.minImpulse) - row.impulse) / change
}

/** Makes the changes only as far as the first bound, and drops the rows that are at theirs then. */
function dropFirst(system: System): bool {
  let share: f64 = 1
  for (let at = system.blocks; at < system.blocksEnd; at += 4) {
    const block = load<Block>(at)
    if (!block.hasBounds || !block.isActive) continue
    for (let i = 0; i < block.rowCount; i++) share = least(shareToBound(block.row(i), block.unknowns.at(i)), share)
  }
  if (share === 1) return false
  for (let at = system.blocks; at < system.blocksEnd; at += 4) {
    const block = load<Block>(at)
    if (!block.hasBounds || !block.isActive) continue
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      if (!(shareToBound(row, block.unknowns.at(i)) <= share)) continue
      stopAt(block, i, block.unknowns.at(i) > 0 ? row.maxImpulse : row.minImpulse)
      block.setUnknown(i, 0)
    }
  }
  applyChanges(system, most(share, 0))
  system.isFactored = false
  return true
}

/** Activates the rows that can do something about a rate outside their range. */
function takeIn(system: System): bool {
  for (let at = system.blocks; at < system.blocksEnd; at += 4) {
    const block = load<Block>(at)
    if (!block.hasBounds) continue
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      if (row.isActive || row.bound <= 0) continue
      const rate = rateOf(block, row) + row.softness * row.impulse
      // A limit that still has an impulse holds the end that it pushes from.
      const holds = row.impulse !== 0 && row.low !== row.high
      if (holds) activate(row, row.impulse > 0)
      else if (rate < row.low - TOLERANCE && row.impulse < row.bound) activate(row, true)
      else if (rate > row.high + TOLERANCE && row.impulse > -row.bound) activate(row, false)
      else continue
      system.isFactored = false
    }
  }
  return !system.isFactored
}

function settleSystem(system: System): void {
  let drops = 0
  let repeats = system.isRedundant ? REDUNDANT_SOLVES : 1
  for (let round = 0; ; round++) {
    findChanges(system)
    const isCareful = drops >= HASTY_DROPS && drops < CAREFUL_DROPS
    if (system.hasBounds && (isCareful ? dropFirst(system) : dropAll(system, drops >= MAX_DROPS))) {
      drops++
      // A change that is not a number is outside any bounds for ever.
      if (drops > MAX_DROPS + 1) return
      continue
    }
    applyChanges(system, 1)
    if (system.hasBounds && drops < CAREFUL_DROPS && round < MAX_ROUNDS && takeIn(system)) continue
    if (--repeats <= 0) return
  }
}

export function settle(group: Group): void {
  for (let at = group.systems; at < group.systemsEnd; at += offsetof<System>()) settleSystem(changetype<System>(at))
  group.isWeighed = false
}

/** Call when rows, masses or the active set have changed. */
export function outdateFactors(group: Group): void {
  for (let at = group.systems; at < group.systemsEnd; at += offsetof<System>())
    changetype<System>(at).isFactored = false
}

/**
 * Locks that repeat each other may be asked for rates that disagree slightly, and would meet that with huge impulses
 * that cancel. This takes the part that no motion can satisfy out of their targets.
 */
export function reconcileTargets(group: Group): void {
  for (let systemAt = group.systems; systemAt < group.systemsEnd; systemAt += offsetof<System>()) {
    const system = changetype<System>(systemAt)
    if (!system.isRedundant) continue
    if (!system.isFactored) factor(system)
    for (let at = system.blocks; at < system.blocksEnd; at += 4) {
      const block = load<Block>(at)
      for (let i = 0; i < 3; i++) block.setUnknown(i, block.row(i).kind === LOCK ? block.row(i).target : 0)
    }
    substitute(system)
    for (let at = system.blocks; at < system.blocksEnd; at += 4) {
      const block = load<Block>(at)
      for (let i = 0; i < block.rowCount && block.isActive; i++) {
        const row = block.row(i)
        if (row.kind === LOCK) row.target -= row.slack * block.unknowns.at(i)
      }
    }
  }
}
