// The space kernel: trees of boxes, and rays. src/kernel/space-kernel.ts describes these exports.

export { findCells } from './cells'
export { advanceMesh, createMesh, destroyMesh } from './mesh'
export { findOverlaps } from './overlaps'
export { castAtColliders, castAtTarget } from './rays'
export { findAlong, findWithin } from './search'
export { createTree, destroyTree, resize } from './tree'
export { countItems, hasItem, putItem, removeItem } from './update'
export { clearSlots, createWelder, joinVertices, keepTriangles } from './weld'

export function free(block: usize): void {
  heap.free(block)
}
