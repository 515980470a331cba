// A tree of boxes with four children to a node. Each item has its own box in a lane, so a search finds the same items
// whatever the tree's shape.

import { NODE_BYTES } from '../../src/kernel/space-layout'
import { BOX_BYTES, Box } from './node'

const CACHE_LINE: usize = 64
export const NO_SLOT = -1

/** What follows a node's lanes. A slot is the offset of a lane. */
@unmanaged
export class Links {
  /** The slot that holds the node, or for an unused node the next such. */
  parent: i32
  /** Its area when it last gained a child. */
  restArea: f32
  /** Until the tree changes: its run of the sorted items. */
  first: i32
  end: i32
}

export function linksOf(node: usize): Links {
  return changetype<Links>(node + NODE_BYTES - offsetof<Links>())
}

export function allocateZeros(bytes: usize): usize {
  const block = heap.alloc(bytes)
  memory.fill(block, 0, bytes)
  return block
}

/** Returns a block of another size that begins as `block` did. That may be 0. */
export function resize(block: usize, bytes: usize): usize {
  return block === 0 ? heap.alloc(bytes) : heap.realloc(block, bytes)
}

@unmanaged
export class Tree {
  /** The root, at the start of a cache line within `block`. */
  nodes: usize
  block: usize
  usedBytes: i32
  capacityBytes: i32
  /** The offset of an unused node, or 0. */
  unused: i32
  /** A box for each item, by its id. A tree that never changes has them only while it is built. */
  boxes: usize
  boxCapacity: i32
  /** Items, those that wait included. */
  count: i32
  /** The items that have been added since the last search, and wait for their place. */
  waiting: usize
  waitingCount: i32
  waitingCapacity: i32
  /** The work that changes have taken since it was built. */
  wear: i32

  @inline
  boxOf(item: i32): Box {
    return changetype<Box>(this.boxes + usize(item) * BOX_BYTES)
  }

  reserve(nodeCount: i32): void {
    const bytes = nodeCount * NODE_BYTES
    if (bytes <= this.capacityBytes) return
    const block = heap.alloc(usize(bytes) + CACHE_LINE)
    const nodes = (block + CACHE_LINE - 1) & ~(CACHE_LINE - 1)
    memory.copy(nodes, this.nodes, this.usedBytes)
    heap.free(this.block)
    this.block = block
    this.nodes = nodes
    this.capacityBytes = bytes
  }

  /** Returns the offset of a node, whose lanes are undefined. All nodes may move. */
  addNode(parent: i32): i32 {
    let node = this.unused
    if (node !== 0) {
      this.unused = linksOf(this.nodes + node).parent
    } else {
      node = this.usedBytes
      if (node === this.capacityBytes) this.reserve((3 * (node / NODE_BYTES)) / 2 + 1)
      this.usedBytes += NODE_BYTES
    }
    linksOf(this.nodes + node).parent = parent
    return node
  }
}

export function createTree(): Tree {
  return changetype<Tree>(allocateZeros(offsetof<Tree>()))
}

export function destroyTree(tree: Tree): void {
  heap.free(tree.block)
  heap.free(tree.boxes)
  heap.free(tree.waiting)
  heap.free(changetype<usize>(tree))
}
