// Searches the packed tree of one of Jolt's meshes. Jolt unpacks every box that it passes to floats, and hands on every
// triangle of a leaf. This compares boxes as they are, and hands on only triangles within reach, in the same order.

import {
  MESH_HEADER_ID_BITS,
  MESH_HEADER_OFFSET,
  MESH_HEADER_ROOT,
  MESH_HEADER_SCALE,
  MESH_NODE_CHILDREN,
  MESH_TREE,
  VECTOR_BYTES,
} from '../../src/layout'
import { joltCollideSphereTriangle } from '../imports'
import { collideTriangle } from './triangles'

/** A child is an offset in words, and above that its number of triangles: 0 for a node, and this for none at all. */
const COUNT_SHIFT = 28
const NO_CHILD: u32 = 15
/** A leaf is the offset of its vertices, and then blocks of four triangles: rows of bytes for each corner and for flags. */
const VERTICES_MASK: u32 = 0x1fffffff
const BLOCK_BYTES: u32 = 16
const ACTIVE_EDGES_SHIFT: u8 = 5
const TRIANGLE_ID_MASK: u64 = 7
/** A vertex is two words: x and z have these bits of one each, and y has the rest of both. */
const COORDINATE_BITS: u32 = 21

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
  const middle = ordered(v128.load(node, 16))
  const first = v128.or(i16x8.gt_s(ordered(v128.load(node)), aboveXY), i16x8.gt_s(middle, aboveZ))
  const second = v128.or(i16x8.lt_s(middle, belowX), i16x8.lt_s(ordered(v128.load(node, 32)), belowYZ))
  const outside = i16x8.bitmask(v128.or(first, second))
  return ~(outside | (outside >> 4)) & 0b1111
}

function unpack(vertex: usize): v128 {
  const first = load<u32>(vertex)
  const second = load<u32>(vertex, 4)
  const mask = (u32(1) << COORDINATE_BITS) - 1
  const y = (first >> COORDINATE_BITS) | ((second >> COORDINATE_BITS) << (32 - COORDINATE_BITS))
  const steps = i32x4.replace_lane(i32x4.replace_lane(i32x4.splat(second & mask), 0, first & mask), 1, y)
  const scaled = f32x4.mul(f32x4.convert_i32x4_s(steps), v128.load(tree, MESH_HEADER_SCALE))
  const corner = f32x4.add(scaled, v128.load(tree, MESH_HEADER_OFFSET))
  return v128.shuffle<f32>(corner, corner, 0, 1, 2, 2)
}

function idOf(leafOffset: u32, triangle: u32): u32 {
  const bits = u64(load<u8>(tree, MESH_HEADER_ID_BITS))
  const mask = (((u64(1) << bits) - 1) | (TRIANGLE_ID_MASK << bits)) << baseBit
  return u32((baseId & ~mask) | ((u64(leafOffset) | (u64(triangle) << bits)) << baseBit))
}

function visitLeaf(offset: u32, count: u32): void {
  const leaf = tree + offset * 4
  const vertices = leaf + (load<u32>(leaf) & VERTICES_MASK) * 4
  for (let triangle: u32 = 0; triangle < count; triangle++) {
    const column = leaf + 4 + (triangle >> 2) * BLOCK_BYTES + (triangle & 3)
    const a = inline.always(unpack(vertices + u32(load<u8>(column)) * 8))
    const b = inline.always(unpack(vertices + u32(load<u8>(column, 4)) * 8))
    const c = inline.always(unpack(vertices + u32(load<u8>(column, 8)) * 8))
    const isAbove = f32x4.gt(f32x4.pmin(f32x4.pmin(a, b), c), high)
    if ((i32x4.bitmask(v128.or(isAbove, f32x4.lt(f32x4.pmax(f32x4.pmax(a, b), c), low))) & 0b111) !== 0) continue
    const second = corners + VECTOR_BYTES
    const third = second + VECTOR_BYTES
    const id = third + VECTOR_BYTES
    v128.store(corners, a)
    v128.store(second, b)
    v128.store(third, c)
    store<u32>(id, idOf(offset, triangle))
    const activeEdges = u32(load<u8>(column, 12) >> ACTIVE_EDGES_SHIFT)
    if (isSphere) joltCollideSphereTriangle(query, corners, second, third, activeEdges, id)
    else collideTriangle(query, corners, second, third, activeEdges, id)
  }
}

function visit(child: u32): void {
  const count = child >> COUNT_SHIFT
  const offset = child & ((u32(1) << COUNT_SHIFT) - 1)
  if (count === NO_CHILD) return
  if (count !== 0) {
    visitLeaf(offset, count)
    return
  }
  const node = tree + offset * 4
  for (let lanes = inline.always(childrenWithin(node)); lanes !== 0; ) {
    const last = 31 - clz(lanes)
    lanes ^= 1 << last
    visit(load<u32>(node + last * 4, MESH_NODE_CHILDREN))
  }
}

/** Sets the box to search, in the mesh's own space. */
export function setBounds(least: v128, most: v128): void {
  low = least
  high = most
  const below = i32x4.sub(roughHalves(least), i32x4.splat(1))
  const above = i32x4.add(roughHalves(most), i32x4.splat(1))
  aboveXY = v128.shuffle<i16>(above, above, 0, 0, 0, 0, 2, 2, 2, 2)
  aboveZ = v128.shuffle<i16>(above, i16x8.splat(i16.MAX_VALUE), 4, 4, 4, 4, 8, 8, 8, 8)
  belowX = v128.shuffle<i16>(i16x8.splat(i16.MIN_VALUE), below, 0, 0, 0, 0, 8, 8, 8, 8)
  belowYZ = v128.shuffle<i16>(below, below, 2, 2, 2, 2, 4, 4, 4, 4)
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
