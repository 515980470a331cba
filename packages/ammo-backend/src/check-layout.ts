import type { Heap } from './heap.js'
import * as layout from './layout.js'

function expect(name: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`this is not the build that the backend was made for: ${name} has moved`)
}

function checkObject(heap: Heap, object: number): void {
  const at = object >> 2
  const transform = heap.call('btRigidBody_getWorldTransform_0', object)
  const offsetOf = (getter: string) => (heap.call(getter, transform) >> 2) - at
  expect('OBJECT_BASIS', offsetOf('btTransform_getBasis_0'), layout.OBJECT_BASIS)
  expect('OBJECT_ORIGIN', offsetOf('btTransform_getOrigin_0'), layout.OBJECT_ORIGIN)
  expect('OBJECT_SHAPE', heap.ints[at + layout.OBJECT_SHAPE], heap.call('btRigidBody_getCollisionShape_0', object))
}

function checkManifold(heap: Heap, manifold: number): void {
  const at = manifold >> 2
  const [first, second] = [0, 1].map((index) => heap.call('btPersistentManifold_getContactPoint_1', manifold, index))
  const offsetOf = (getter: string) => (heap.call(getter, first) - first) >> 2
  expect('BT_MANIFOLD_POINTS', (first >> 2) - at, layout.BT_MANIFOLD_POINTS)
  expect('BT_MANIFOLD_POINT_WORDS', (second - first) >> 2, layout.BT_MANIFOLD_POINT_WORDS)
  expect('BT_MANIFOLD_ON_A', offsetOf('btManifoldPoint_get_m_positionWorldOnA_0'), layout.BT_MANIFOLD_ON_A)
  expect('BT_MANIFOLD_NORMAL', offsetOf('btManifoldPoint_get_m_normalWorldOnB_0'), layout.BT_MANIFOLD_NORMAL)

  // Each word holds its own offset, so a getter tells where it reads.
  for (let word = 0; word < layout.BT_MANIFOLD_WORDS; word++) heap.ints[at + word] = word
  expect('BT_MANIFOLD_OBJECT_A', heap.call('btPersistentManifold_getBody0_0', manifold), layout.BT_MANIFOLD_OBJECT_A)
  expect('BT_MANIFOLD_OBJECT_B', heap.call('btPersistentManifold_getBody1_0', manifold), layout.BT_MANIFOLD_OBJECT_B)
  expect('BT_MANIFOLD_COUNT', heap.call('btPersistentManifold_getNumContacts_0', manifold), layout.BT_MANIFOLD_COUNT)
  for (let word = 0; word < layout.BT_MANIFOLD_POINT_WORDS; word++) heap.floats[(first >> 2) + word] = word
  expect('BT_MANIFOLD_GAP', heap.call('btManifoldPoint_getDistance_0', first), layout.BT_MANIFOLD_GAP)
}

function checkShapes(heap: Heap, vector: number): void {
  const box = heap.call('btBoxShape_btBoxShape_1', vector)
  heap.call('btCollisionShape_setMargin_1', box, 0.5)
  expect('BOX_CORE', heap.floats[(box >> 2) + layout.BOX_CORE], 1.5)
  const hull = heap.call('btConvexHullShape_btConvexHullShape_0')
  heap.call('btConvexHullShape_addPoint_2', hull, vector, 1)
  expect('HULL_POINTS', heap.floats[heap.itemsOf((hull >> 2) + layout.HULL_POINTS) + 2], 5)
  expect('HULL_TYPE', heap.ints[(hull >> 2) + layout.SHAPE_TYPE], layout.HULL_TYPE)
  expect('SHAPE_SCALE', (heap.call('btCollisionShape_getLocalScaling_0', hull) - hull) >> 2, layout.SHAPE_SCALE)
  for (const shape of [box, hull]) heap.call('btCollisionShape___destroy___0', shape)
}

function checkBroadPhase(heap: Heap): void {
  const broadPhase = heap.call('btDbvtBroadphase_btDbvtBroadphase_0')
  const cache = heap.call('btBroadphaseInterface_getOverlappingPairCache_0', broadPhase)
  expect('BROAD_PHASE_CACHE', heap.ints[(broadPhase >> 2) + layout.BROAD_PHASE_CACHE], cache)
  const size = (cache >> 2) + layout.CACHE_PAIRS + layout.ARRAY_SIZE
  heap.ints[size] = 7
  expect('CACHE_PAIRS', heap.call('btOverlappingPairCache_getNumOverlappingPairs_0', cache), 7)
  heap.ints[size] = 0
  heap.call('btDbvtBroadphase___destroy___0', broadPhase)
}

/** Plain structures, whose getters can be pointed at any memory. */
function checkStructures(heap: Heap, memory: number): void {
  for (let word = 0; word < layout.BT_MANIFOLD_WORDS; word++) heap.ints[(memory >> 2) + word] = word
  expect('ARRAY_SIZE', heap.call('btIntArray_size_0', memory), layout.ARRAY_SIZE)
  expect('ARRAY_DATA', heap.call('btVector3Array_at_1', memory, 0), layout.ARRAY_DATA)
  expect('INFO_ITERATIONS', heap.call('btContactSolverInfo_get_m_numIterations_0', memory), layout.INFO_ITERATIONS)
  expect('PROXY_FILTER', heap.call('btBroadphaseProxy_get_m_collisionFilterGroup_0', memory), layout.PROXY_FILTER)
}

/**
 * Throws unless the offsets in layout.ts agree with the build's public getters. The few fields and methods that have no
 * getter lie between or beside ones that do, and the package's tests exercise them.
 */
export function checkLayout(heap: Heap): void {
  const vector = heap.call('btVector3_btVector3_3', 2, 3, 5)
  const triangle = heap.call('btTriangleShapeEx_btTriangleShapeEx_3', vector, vector, vector)
  const info = heap.call('btRigidBodyConstructionInfo_btRigidBodyConstructionInfo_3', 0, 0, triangle)
  const body = heap.call('btRigidBody_btRigidBody_1', info)
  const memory = heap.allocate(layout.BT_MANIFOLD_WORDS)

  const margin = heap.call('btCollisionShape_getMargin_0', triangle)
  expect('SHAPE_MARGIN', heap.floats[(triangle >> 2) + layout.SHAPE_MARGIN], margin)
  expect('TRIANGLE_CORNERS', heap.floats[(triangle >> 2) + layout.TRIANGLE_CORNERS], 2)
  expect('TRIANGLE_TYPE', heap.ints[(triangle >> 2) + layout.SHAPE_TYPE], layout.TRIANGLE_TYPE)
  checkObject(heap, body)
  checkManifold(heap, memory)
  checkStructures(heap, memory)
  checkShapes(heap, vector)
  checkBroadPhase(heap)

  heap.call('btRigidBody___destroy___0', body)
  heap.call('btCollisionShape___destroy___0', triangle)
  for (const address of [memory, info, vector]) heap.free(address)
}
