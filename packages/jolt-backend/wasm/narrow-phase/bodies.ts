// Jolt's `SimCollideBodyVsBody`, the callback that finds the hits of two bodies.

import {
  BODY_FLAGS,
  BODY_SHAPE,
  FLAG_REMOVES_INNER_EDGES,
  SCRATCH_BODY_VECTORS,
  SEARCH_EDGES,
  SHAPE_TYPE_COUNT,
  VECTOR_BYTES,
} from '../../src/layout'
import { copyVectors } from '../heap'
import { dispatch, identity } from '../imports'
import { createSubShapeId, scratchAt } from '../scratch'
import { shapeTypeOf } from './faces'
import { beginEdges, endEdges } from './inner-edges'
import { chooseKeeper } from './simplices'

/** Jolt's `EActiveEdgeMode`. */
const COLLIDE_WITH_ALL_EDGES: u8 = 1

export function collideBodies(
  _callback: usize,
  body1: usize,
  body2: usize,
  transform1: usize,
  transform2: usize,
  settings: usize,
  collector: usize,
  filter: usize,
): void {
  const hasEdges = ((load<u8>(body1, BODY_FLAGS) | load<u8>(body2, BODY_FLAGS)) & FLAG_REMOVES_INNER_EDGES) !== 0
  if (hasEdges) {
    store<u8>(settings, COLLIDE_WITH_ALL_EDGES, SEARCH_EDGES)
    collector = beginEdges(collector, settings)
  }
  chooseKeeper(body1, body2)
  // Jolt's functions may write to the scales that they are given.
  const scale1 = scratchAt(SCRATCH_BODY_VECTORS)
  const scale2 = scale1 + VECTOR_BYTES
  copyVectors(scale1, identity + 4 * VECTOR_BYTES, 1)
  copyVectors(scale2, scale1, 1)
  const id = createSubShapeId(scale2 + VECTOR_BYTES)
  const shape1 = load<usize>(body1, BODY_SHAPE)
  const shape2 = load<usize>(body2, BODY_SHAPE)
  const collide = load<u32>(dispatch + (shapeTypeOf(shape1) * SHAPE_TYPE_COUNT + shapeTypeOf(shape2)) * 4)
  call_indirect<void>(
    collide,
    shape1,
    shape2,
    scale1,
    scale2,
    transform1,
    transform2,
    id,
    id,
    settings,
    collector,
    filter,
  )
  if (hasEdges) endEdges()
}
