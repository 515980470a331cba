import type { Heap } from './heap.js'
import * as layout from './layout.js'

function expect(name: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`this is not the build that the backend was made for: ${name} has moved`)
}

function checkBody(heap: Heap, body: number, vector: number): void {
  const at = body >> 2
  const offsetOf = (getter: string, of = body) => (heap.call(getter, of) >> 2) - at
  const transform = heap.call('btRigidBody_getWorldTransform_0', body)
  expect('BODY_BASIS', offsetOf('btTransform_getBasis_0', transform), layout.BODY_BASIS)
  expect('BODY_ORIGIN', offsetOf('btTransform_getOrigin_0', transform), layout.BODY_ORIGIN)
  expect('BODY_LINEAR', offsetOf('btRigidBody_getLinearVelocity_0'), layout.BODY_LINEAR)
  expect('BODY_ANGULAR', offsetOf('btRigidBody_getAngularVelocity_0'), layout.BODY_ANGULAR)
  expect('BODY_LINEAR_FACTOR', offsetOf('btRigidBody_getLinearFactor_0'), layout.BODY_LINEAR_FACTOR)
  expect('BODY_SHAPE', heap.ints[at + layout.BODY_SHAPE], heap.call('btRigidBody_getCollisionShape_0', body))
  expect('BODY_FLAGS', heap.ints[at + layout.BODY_FLAGS], layout.MOTION_FLAGS.static)

  heap.call('btRigidBody_setMassProps_2', body, 4, vector)
  heap.call('btRigidBody_updateInertiaTensor_0', body)
  heap.call('btRigidBody_applyCentralForce_1', body, vector)
  heap.call('btRigidBody_applyTorque_1', body, vector)
  heap.call('btRigidBody_applyTorque_1', body, vector)
  expect('BODY_INVERSE_MASS', heap.floats[at + layout.BODY_INVERSE_MASS], 1 / 4)
  expect('BODY_INVERSE_INERTIA', heap.floats[at + layout.BODY_INVERSE_INERTIA], 1 / 2)
  expect('BODY_FORCE', heap.floats[at + layout.BODY_FORCE], 2)
  expect('BODY_TORQUE', heap.floats[at + layout.BODY_TORQUE], 4)
}

function checkManifold(heap: Heap, manifold: number): void {
  const at = manifold >> 2
  const [first, second] = [0, 1].map((index) => heap.call('btPersistentManifold_getContactPoint_1', manifold, index))
  const offsetOf = (field: string) => (heap.call(`btManifoldPoint_get_m_${field}_0`, first) - first) >> 2
  expect('MANIFOLD_POINTS', (first >> 2) - at, layout.MANIFOLD_POINTS)
  expect('POINT_WORDS', (second - first) >> 2, layout.POINT_WORDS)
  expect('POINT_ARM', offsetOf('localPointA'), layout.POINT_ARM)
  expect('POINT_LAST_FRICTION', offsetOf('localPointB'), layout.POINT_LAST_FRICTION)
  expect('POINT_ON_A', offsetOf('positionWorldOnA'), layout.POINT_ON_A)
  expect('POINT_ON_B', offsetOf('positionWorldOnB'), layout.POINT_ON_B)
  expect('POINT_NORMAL', offsetOf('normalWorldOnB'), layout.POINT_NORMAL)

  // Each word holds its own offset, so a getter tells where it reads.
  for (let word = 0; word < layout.MANIFOLD_WORDS; word++) heap.ints[at + word] = word
  expect('MANIFOLD_BODY_A', heap.call('btPersistentManifold_getBody0_0', manifold), layout.MANIFOLD_BODY_A)
  expect('MANIFOLD_BODY_B', heap.call('btPersistentManifold_getBody1_0', manifold), layout.MANIFOLD_BODY_B)
  expect('MANIFOLD_COUNT', heap.call('btPersistentManifold_getNumContacts_0', manifold), layout.MANIFOLD_COUNT)
  for (let word = 0; word < layout.POINT_WORDS; word++) heap.floats[(first >> 2) + word] = word
  expect('POINT_GAP', heap.call('btManifoldPoint_getDistance_0', first), layout.POINT_GAP)
  expect('POINT_IMPULSE', heap.call('btManifoldPoint_getAppliedImpulse_0', first), layout.POINT_IMPULSE)
}

function checkShapes(heap: Heap, vector: number): void {
  const box = heap.call('btBoxShape_btBoxShape_1', vector)
  heap.call('btCollisionShape_setMargin_1', box, 0.5)
  expect('BOX_CORE', heap.floats[(box >> 2) + layout.BOX_CORE], 1.5)
  const hull = heap.call('btConvexHullShape_btConvexHullShape_0')
  heap.call('btConvexHullShape_addPoint_2', hull, vector, 1)
  expect('HULL_POINTS', heap.floats[heap.itemsOf((hull >> 2) + layout.HULL_POINTS) + 2], 5)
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
  for (let word = 0; word < layout.MANIFOLD_WORDS; word++) heap.ints[(memory >> 2) + word] = word
  expect('ARRAY_SIZE', heap.call('btIntArray_size_0', memory), layout.ARRAY_SIZE)
  expect('ARRAY_DATA', heap.call('btVector3Array_at_1', memory, 0), layout.ARRAY_DATA)
  expect('INFO_ITERATIONS', heap.call('btContactSolverInfo_get_m_numIterations_0', memory), layout.INFO_ITERATIONS)
  expect('PROXY_FILTER', heap.call('btBroadphaseProxy_get_m_collisionFilterGroup_0', memory), layout.PROXY_FILTER)
  expect('MESH_TRIANGLE_COUNT', heap.call('btIndexedMesh_get_m_numTriangles_0', memory), layout.MESH_TRIANGLE_COUNT)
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
  const memory = heap.allocate(layout.MANIFOLD_WORDS)

  const margin = heap.call('btCollisionShape_getMargin_0', triangle)
  expect('SHAPE_MARGIN', heap.floats[(triangle >> 2) + layout.SHAPE_MARGIN], margin)
  expect('TRIANGLE_CORNERS', heap.floats[(triangle >> 2) + layout.TRIANGLE_CORNERS], 2)
  checkBody(heap, body, vector)
  checkManifold(heap, memory)
  checkStructures(heap, memory)
  checkShapes(heap, vector)
  checkBroadPhase(heap)

  heap.call('btRigidBody___destroy___0', body)
  heap.call('btCollisionShape___destroy___0', triangle)
  for (const address of [memory, info, vector]) heap.free(address)
}
