// A mesh's tree and a heightfield's grid, as backends use them.

import type { IntList } from '../../base/collections/int-list.js'
import { kernel, readFound, views } from '../../kernel/space-kernel.js'
import {
  DIRECTION,
  EXTENTS,
  MESH_TREE,
  NODE_CHILDREN,
  NODE_END,
  NODE_FIRST,
  ORIGIN,
  TREE_NODES,
} from '../../kernel/space-layout.js'
import type { MeshData, SurfaceGeometry } from '../shapes/geometry.js'
import { passBounds } from './bounds-tree.js'
import { addressOf } from './kernel-shapes.js'

/**
 * A tree of boxes over a mesh's triangles, in nodes of four lanes. It is the same on every platform. A lane is named by
 * its index in these arrays, and a node by its first lane. The views hold until core is next called.
 */
export interface MeshTree {
  /** Side `k` of a lane's box is at `lane + 4 * k`: min x, y, z, then max x, y, z. */
  readonly floats: Float32Array
  /** At `lane + TREE_CHILD` is four times a node, a triangle with its bits inverted, or 0. The root is node 0. */
  readonly ints: Int32Array
}

/** The offset of a lane's child in a {@link MeshTree}. */
export const TREE_CHILD = NODE_CHILDREN >> 2

/** Builds it, unless `prepareShape` or an earlier use has. */
export function getMeshTree(data: MeshData): MeshTree {
  const mesh = addressOf(data)
  const { ints, floats } = views()
  const first = ints[(ints[(mesh + MESH_TREE) >> 2] + TREE_NODES) >> 2] >> 2
  return { floats: floats.subarray(first), ints: ints.subarray(first) }
}

/** How many triangles lie below a node. */
export function countTriangles({ ints }: MeshTree, node: number): number {
  return ints[node + (NODE_END >> 2)] - ints[node + (NODE_FIRST >> 2)]
}

/** Appends, in rising order, the triangles whose boxes meet `bounds`, which is in the space of the data before scaling. */
export function findTriangles(data: SurfaceGeometry['data'], bounds: Float64Array, out: IntList): void {
  const address = addressOf(data)
  const { ints, doubles } = views()
  if ('indices' in data) {
    passBounds(bounds)
    readFound(kernel.findWithin(ints[(address + MESH_TREE) >> 2]), out)
    return
  }
  for (let axis = 0; axis < 3; axis++) {
    doubles[(ORIGIN >> 3) + axis] = (bounds[axis] + bounds[axis + 3]) / 2
    doubles[(EXTENTS >> 3) + axis] = (bounds[axis + 3] - bounds[axis]) / 2
    doubles[(DIRECTION >> 3) + axis] = 0
  }
  readFound(kernel.findCells(address), out)
}
