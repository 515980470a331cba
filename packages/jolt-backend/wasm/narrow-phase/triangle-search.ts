// Searches the packed tree of one of Jolt's meshes. Jolt unpacks every box that it passes to floats, and hands on every
// triangle of a leaf. This compares boxes as they are, and hands on only triangles within reach, in the same order.

import {
  MESH_HEADER_ID_BITS,
  MESH_HEADER_ROOT,
  MESH_NODE_CHILDREN,
  MESH_TREE,
  SCRATCH_FOUR_TRIANGLES,
  VECTOR_BYTES,
} from '../../src/layout'
import { joltCollideSphereTriangle } from '../imports'
import { scratchAt } from '../scratch'
import { CORNER_BYTES, cornerInLane, outsideBox, outsideCapsule, unpackCorner } from './four-triangles'
import { collideTriangle } from './triangles'

/** A child is an offset in words, and above that its number of triangles: 0 for a node, and this for none at all. */
const COUNT_SHIFT = 28
const NO_CHILD: u32 = 15
/** A leaf is the offset of its vertices, and then blocks of four triangles: rows of bytes for each corner and for flags. */
const VERTICES_MASK: u32 = 0x1fffffff
const BLOCK_BYTES: u32 = 16
const ACTIVE_EDGES_SHIFT: u8 = 5
const TRIANGLE_ID_MASK: u64 = 7

/** The largest finite half float. */
const MAX_HALF = 0x7bff
/** 2^−112, which gives a float the exponent of a half. */
const TO_HALF: f32 = 1.925929944387236e-34

// The search in progress. Wasm globals belong to one thread.
let tree: usize = 0
let query: usize = 0
let isSphere = false
/** Room for three corners and a sub-shape id. */
let corners: usize = 0
/** The sub-shape id so far, and its first free bit. */
let baseId: u64 = 0
let baseBit: u64 = 0
let low = f32x4.splat(0)
let high = f32x4.splat(0)
/** For a round shape: the capsule that it reaches over, in the mesh's frame, and the mesh's scale. */
let isRounded = false
let middle = f32x4.splat(0)
let shaft = f32x4.splat(0)
let reach = f32x4.splat(0)
let scale = f32x4.splat(0)
/** The same bounds, as `ordered` halves beside those of a node that they must be compared with. */
let aboveXY = i16x8.splat(0)
let aboveZ = i16x8.splat(0)
let belowX = i16x8.splat(0)
let belowYZ = i16x8.splat(0)

/** Makes half floats compare as integers. */
function ordered(halves: v128): v128 {
  return v128.xor(halves, i16x8.shr_u(i16x8.shr_s(halves, 15), 1))
}

/** Each float as an `ordered` half in a whole word, give or take one. */
function roughHalves(floats: v128): v128 {
  const sizes = i32x4.shr_u(f32x4.mul(f32x4.abs(floats), f32x4.splat(TO_HALF)), 13)
  return v128.xor(i32x4.min_u(sizes, i32x4.splat(MAX_HALF)), i32x4.shr_s(floats, 31))
}

/** A bit for each child of a node that is within the bounds. A node has four halves for each side of its children's boxes. */
function childrenWithin(node: usize): u32 {
  const center = ordered(v128.load(node, 16))
  const first = v128.or(i16x8.gt_s(ordered(v128.load(node)), aboveXY), i16x8.gt_s(center, aboveZ))
  const second = v128.or(i16x8.lt_s(center, belowX), i16x8.lt_s(ordered(v128.load(node, 32)), belowYZ))
  const outside = i16x8.bitmask(v128.or(first, second))
  return ~(outside | (outside >> 4)) & 0b1111
}

function idOf(leafOffset: u32, triangle: u32): u32 {
  const bits = u64(load<u8>(tree, MESH_HEADER_ID_BITS))
  const mask = (((u64(1) << bits) - 1) | (TRIANGLE_ID_MASK << bits)) << baseBit
  return u32((baseId & ~mask) | ((u64(leafOffset) | (u64(triangle) << bits)) << baseBit))
}

function visitLeaf(offset: u32, count: u32): void {
  const leaf = tree + offset * 4
  const vertices = leaf + (load<u32>(leaf) & VERTICES_MASK) * 4
  const four = scratchAt(SCRATCH_FOUR_TRIANGLES)
  for (let first: u32 = 0, block = leaf + 4; first < count; first += 4, block += BLOCK_BYTES) {
    inline.always(unpackCorner(four, tree, vertices, block))
    inline.always(unpackCorner(four + CORNER_BYTES, tree, vertices, block + 4))
    inline.always(unpackCorner(four + 2 * CORNER_BYTES, tree, vertices, block + 8))
    let lanes = ~inline.always(outsideBox(four, low, high)) & ~(~0 << (count - first)) & 0b1111
    if (lanes === 0) continue
    if (isRounded) lanes &= ~outsideCapsule(four, scale, middle, shaft, reach)
    for (; lanes !== 0; lanes &= lanes - 1) {
      const lane = ctz(lanes)
      const second = corners + VECTOR_BYTES
      const third = second + VECTOR_BYTES
      const id = third + VECTOR_BYTES
      v128.store(corners, cornerInLane(four + lane * 4))
      v128.store(second, cornerInLane(four + lane * 4 + CORNER_BYTES))
      v128.store(third, cornerInLane(four + lane * 4 + 2 * CORNER_BYTES))
      store<u32>(id, idOf(offset, first + lane))
      const activeEdges = u32(load<u8>(block + lane, 12) >> ACTIVE_EDGES_SHIFT)
      if (isSphere) joltCollideSphereTriangle(query, corners, second, third, activeEdges, id)
      else collideTriangle(query, corners, second, third, activeEdges, id)
    }
  }
}

function visit(child: u32): void {
  while (child >> COUNT_SHIFT === 0) {
    const node = tree + child * 4
    let lanes = inline.always(childrenWithin(node))
    if (lanes === 0) return
    while ((lanes & (lanes - 1)) !== 0) {
      const last = 31 - clz(lanes)
      lanes ^= 1 << last
      visit(load<u32>(node + last * 4, MESH_NODE_CHILDREN))
    }
    child = load<u32>(node + ctz(lanes) * 4, MESH_NODE_CHILDREN)
  }
  if (child >> COUNT_SHIFT !== NO_CHILD) visitLeaf(child & ((u32(1) << COUNT_SHIFT) - 1), child >> COUNT_SHIFT)
}

/** Sets the box to search, in the mesh's own space. */
export function setBounds(least: v128, most: v128): void {
  isRounded = false
  low = least
  high = most
  const below = i32x4.sub(roughHalves(least), i32x4.splat(1))
  const above = i32x4.add(roughHalves(most), i32x4.splat(1))
  aboveXY = v128.shuffle<i16>(above, above, 0, 0, 0, 0, 2, 2, 2, 2)
  aboveZ = v128.shuffle<i16>(above, i16x8.splat(i16.MAX_VALUE), 4, 4, 4, 4, 8, 8, 8, 8)
  belowX = v128.shuffle<i16>(i16x8.splat(i16.MIN_VALUE), below, 0, 0, 0, 0, 8, 8, 8, 8)
  belowYZ = v128.shuffle<i16>(below, below, 2, 2, 2, 2, 4, 4, 4, 4)
}

/** Follows `setBounds`, and narrows the search to a capsule. */
export function setCapsule(newMiddle: v128, newShaft: v128, radius: f32, meshScale: v128): void {
  isRounded = true
  middle = newMiddle
  shaft = newShaft
  reach = f32x4.splat(radius)
  scale = meshScale
}

/** Tests each triangle within the bounds. `idCreator` is Jolt's `SubShapeIDCreator`, and `scratch` has four vectors. */
export function searchMesh(mesh: usize, idCreator: usize, triangleQuery: usize, ofSphere: bool, scratch: usize): void {
  tree = load<usize>(mesh, MESH_TREE)
  query = triangleQuery
  isSphere = ofSphere
  corners = scratch
  baseId = load<u32>(idCreator)
  baseBit = load<u32>(idCreator, 4)
  visit(load<u32>(tree, MESH_HEADER_ROOT))
}
