// Jolt's `BroadPhase::CollideAABox`, for the search of seams. It leaves out dynamic bodies, which that search ignores.

import {
  BODY_JOLT_ID,
  COLLECTOR_ADD_HIT,
  SCRATCH_TREE_BOX,
  TREE_ROOT,
  TYPE_DYNAMIC,
  WORLD_MOVING_FLOORS,
} from '../src/layout'
import { overlaps, setBox } from './bounds'
import { methodOf, typeOf } from './heap'
import { firstLeaf, movingTree, restingTree, world } from './imports'
import { scratchAt } from './scratch'
import { bodyOfLeaf, nodeAt, sizeOf } from './tree'

function search(tree: usize, node: u32, box: usize, collector: usize): void {
  for (let lanes = overlaps(nodeAt(tree, node), box); lanes !== 0; lanes &= lanes - 1) {
    const item = node * 4 + ctz(lanes)
    if (item < firstLeaf) {
      search(tree, item, box, collector)
      continue
    }
    const body = bodyOfLeaf(tree, item)
    if (typeOf(body) === TYPE_DYNAMIC) continue
    call_indirect<void>(methodOf(collector, COLLECTOR_ADD_HIT), collector, body + BODY_JOLT_ID)
  }
}

export function collideBox(_broadPhase: usize, bounds: usize, collector: usize, _trees: usize, _layers: usize): void {
  const box = scratchAt(SCRATCH_TREE_BOX)
  setBox(box, bounds, 0)
  if (load<u32>(world, WORLD_MOVING_FLOORS) !== 0) search(movingTree, load<u32>(movingTree, TREE_ROOT), box, collector)
  if (sizeOf(restingTree) !== 0) search(restingTree, load<u32>(restingTree, TREE_ROOT), box, collector)
}
