// A servo must start to brake in time for all that it carries, such as the rest of an arm and its load.

import { LOCK, MOTOR } from '../../src/kernel/row-kinds'
import { factor, substitute } from './factor'
import { Block, Group, Row, System } from './records'

function isRigidMotor(row: Row): bool {
  return row.kind === MOTOR && row.softness === 0 && row.bound > 0
}

/** Finds how fast a unit impulse moves each rigid motor while the others hold. The rows' targets must be set again. */
export function weighServos(group: Group): void {
  for (let systemAt = group.systems; systemAt < group.systemsEnd; systemAt += offsetof<System>()) {
    const system = changetype<System>(systemAt)
    for (let at = system.blocks; at < system.blocksEnd; at += 4) {
      const block = load<Block>(at)
      for (let i = 0; i < block.rowCount; i++) {
        block.row(i).isActive = block.row(i).kind === LOCK || isRigidMotor(block.row(i))
      }
    }
    factor(system)
    for (let at = system.blocks; at < system.blocksEnd; at += 4) {
      const block = load<Block>(at)
      for (let i = 0; i < block.rowCount; i++) if (isRigidMotor(block.row(i))) weighServo(system, block, i)
    }
  }
}

function weighServo(system: System, block: Block, index: i32): void {
  for (let at = system.blocks; at < system.blocksEnd; at += 4) load<Block>(at).unknowns.clear()
  block.setUnknown(index, 1)
  substitute(system)
  const inertia = block.unknowns.at(index)
  block.row(index).loadedMobility = inertia > 0 ? 1 / inertia : 0
}
