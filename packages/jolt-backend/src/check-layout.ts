// Compares layout.ts with Jolt's own getters and setters, so that another build fails clearly instead of misreading.

import { PhysicsError } from '@bitphys/core/backend'
import { createTemplate } from './bodies.js'
import type { Heap } from './heap.js'
import * as pinnedLayout from './layout.js'
import type { Jolt } from './load.js'
import type { Shapes } from './shapes.js'
import { START_CONTACTS, START_TEMP_BYTES, type System } from './system.js'

type Layout = Record<keyof typeof pinnedLayout, number>

/** Tells apart the values that a check writes. Each is exact as a float and as an integer. */
const FIRST_MARK = 1000
/** The default size of Jolt's temporary allocator. */
const DEFAULT_TEMP_BYTES = 10 * 2 ** 20

class LayoutCheck {
  private mark = FIRST_MARK

  constructor(
    private readonly jolt: Jolt,
    private readonly heap: Heap,
    private readonly layout: Layout,
  ) {}

  body(system: System, shape: number): void {
    const { jolt, heap, layout } = this
    const template = createTemplate(jolt, heap)
    jolt.BodyCreationSettings_SetShape_1(template, shape)
    jolt.BodyCreationSettings_set_mMotionType_1(template, jolt.enum_EMotionType_EMotionType_Dynamic())
    const body = jolt.BodyInterface_CreateBody_1(system.bodyInterface, template)
    const motion = jolt.Body_GetMotionProperties_0(body)
    this.expect('BODY_MOTION', heap.ints[(body + layout.BODY_MOTION) >> 2] === motion)
    this.expect('BODY_MOTION_TYPE', heap.bytes[body + layout.BODY_MOTION_TYPE] === layout.TYPE_DYNAMIC)
    this.expect('BODY_SHAPE', heap.ints[(body + layout.BODY_SHAPE) >> 2] === shape)
    this.member('BODY_JOLT_ID', body, jolt.Body_GetID_0)
    this.vector('BODY_POSITION', body, jolt.Body_GetCenterOfMassPosition_0)
    this.vector('BODY_ROTATION', body, jolt.Body_GetRotation_0)
    this.integer('BODY_RECORD', body, jolt.Body_GetUserData_0)
    this.vector('BODY_BOUNDS', body, jolt.Body_GetWorldSpaceBounds_0)
    this.expect('MOTION_AWAKE_INDEX', jolt.Body_IsActive_0(body) === 0)
    heap.ints[(motion + layout.MOTION_AWAKE_INDEX) >> 2] ^= -1
    this.expect('MOTION_AWAKE_INDEX', jolt.Body_IsActive_0(body) !== 0)
    heap.ints[(motion + layout.MOTION_AWAKE_INDEX) >> 2] ^= -1
    heap.bytes[body + layout.BODY_FLAGS] ^= layout.FLAG_IN_BROAD_PHASE
    this.expect('BODY_FLAGS', jolt.Body_IsInBroadPhase_0(body) !== 0)
    heap.bytes[body + layout.BODY_FLAGS] ^= layout.FLAG_IN_BROAD_PHASE
    this.motion(motion)
    jolt.MotionProperties_SetNumVelocityStepsOverride_1(motion, 37)
    jolt.MotionProperties_SetNumPositionStepsOverride_1(motion, 41)
    this.expect('MOTION_VELOCITY_ITERATIONS', heap.bytes[motion + layout.MOTION_VELOCITY_ITERATIONS] === 37)
    this.expect('MOTION_POSITION_ITERATIONS', heap.bytes[motion + layout.MOTION_POSITION_ITERATIONS] === 41)
    const settings = jolt.PhysicsSystem_GetPhysicsSettings_0(system.address)
    this.float('PHYSICS_BAUMGARTE', settings, jolt.PhysicsSettings_get_mBaumgarte_0)
    this.float('PHYSICS_MAX_CORRECTION', settings, jolt.PhysicsSettings_get_mMaxPenetrationDistance_0)
    this.float('PHYSICS_PAIR_SHIFT_SQUARED', settings, jolt.PhysicsSettings_get_mBodyPairCacheMaxDeltaPositionSq_0)
    this.float('PHYSICS_PAIR_TURN_COSINE', settings, jolt.PhysicsSettings_get_mBodyPairCacheCosMaxDeltaRotationDiv2_0)
    this.float('PHYSICS_SAME_POINT_SQUARED', settings, jolt.PhysicsSettings_get_mContactPointPreserveLambdaMaxDistSq_0)
    this.integer('PHYSICS_POSITION_ITERATIONS', settings, jolt.PhysicsSettings_get_mNumPositionSteps_0)
    this.integer('PHYSICS_VELOCITY_ITERATIONS', settings, jolt.PhysicsSettings_get_mNumVelocitySteps_0)
    heap.floats[(motion + layout.MOTION_SLEEP_TIMER) >> 2] = 1
    heap.writeVector(body + layout.BODY_POSITION, 43, 0, 0)
    jolt.Body_ResetSleepTimer_0(body)
    this.expect('MOTION_SLEEP_SPHERES', heap.floats[(motion + layout.MOTION_SLEEP_SPHERES) >> 2] === 43)
    this.expect('MOTION_SLEEP_TIMER', heap.floats[(motion + layout.MOTION_SLEEP_TIMER) >> 2] === 0)
    jolt.BodyInterface_DestroyBody_1(system.bodyInterface, jolt.Body_GetID_0(body))
    jolt.BodyCreationSettings___destroy___0(template)
  }

  /** The contact solver reads them in place of what a lane or a static body lacks. */
  blanks(): void {
    this.expect(
      'BLANK_BYTES',
      this.heap.bytes.subarray(0, this.layout.BLANK_BYTES).every((byte) => byte === 0),
    )
  }

  contacts(): void {
    const { jolt, layout } = this
    const manifold = jolt.ContactManifold_ContactManifold_0()
    this.member('MANIFOLD_ORIGIN', manifold, jolt.ContactManifold_get_mBaseOffset_0)
    this.member('MANIFOLD_NORMAL', manifold, jolt.ContactManifold_get_mWorldSpaceNormal_0)
    this.float('MANIFOLD_DEPTH', manifold, jolt.ContactManifold_get_mPenetrationDepth_0)
    this.member('MANIFOLD_SUB_SHAPE_1', manifold, jolt.ContactManifold_get_mSubShapeID1_0)
    this.member('MANIFOLD_SUB_SHAPE_2', manifold, jolt.ContactManifold_get_mSubShapeID2_0)
    const points1 = jolt.ContactManifold_get_mRelativeContactPointsOn1_0(manifold)
    const points2 = jolt.ContactManifold_get_mRelativeContactPointsOn2_0(manifold)
    this.integer('MANIFOLD_POINT_COUNT', manifold, () => jolt.ContactPoints_size_0(points1))
    this.member('MANIFOLD_POINTS_1', manifold, () => jolt.ContactPoints_at_1(points1, 0))
    this.member('MANIFOLD_POINTS_2', manifold, () => jolt.ContactPoints_at_1(points2, 0))
    this.expect('VECTOR_BYTES', jolt.ContactPoints_at_1(points1, 1) - points1 === 2 * layout.VECTOR_BYTES)
    jolt.ContactManifold___destroy___0(manifold)

    const hit = jolt.CollideShapeResult_CollideShapeResult_0()
    this.member('HIT_SUB_SHAPE_1', hit, jolt.CollideShapeResult_get_mSubShapeID1_0)
    this.member('HIT_SUB_SHAPE_2', hit, jolt.CollideShapeResult_get_mSubShapeID2_0)
    this.member('HIT_BODY_2', hit, jolt.CollideShapeResult_get_mBodyID2_0)
    this.float('HIT_DEPTH', hit, jolt.CollideShapeResult_get_mPenetrationDepth_0)
    this.member('HIT_POINT_1', hit, jolt.CollideShapeResult_get_mContactPointOn1_0)
    this.member('HIT_POINT_2', hit, jolt.CollideShapeResult_get_mContactPointOn2_0)
    this.member('HIT_AXIS', hit, jolt.CollideShapeResult_get_mPenetrationAxis_0)
    const face1 = jolt.CollideShapeResult_get_mShape1Face_0(hit)
    const face2 = jolt.CollideShapeResult_get_mShape2Face_0(hit)
    this.integer('HIT_FACE_1_SIZE', hit, () => jolt.CollideShapeResultFace_size_0(face1))
    this.integer('HIT_FACE_2_SIZE', hit, () => jolt.CollideShapeResultFace_size_0(face2))
    this.member('HIT_FACE_2_CORNERS', hit, () => jolt.CollideShapeResultFace_at_1(face2, 0))
    jolt.CollideShapeResult___destroy___0(hit)

    const search = jolt.CollideShapeSettings_CollideShapeSettings_0()
    this.float('SEARCH_TOLERANCE', search, jolt.CollideShapeSettings_get_mCollisionTolerance_0)
    this.float('SEARCH_CORNER_TOLERANCE', search, jolt.CollideShapeSettings_get_mInternalEdgeRemovalVertexToleranceSq_0)
    this.heap.bytes[search + layout.SEARCH_EDGES] = 1
    this.expect('SEARCH_EDGES', jolt.CollideShapeSettings_get_mActiveEdgeMode_0(search) === 1)
    this.member('SEARCH_VELOCITY', search, jolt.CollideShapeSettings_get_mActiveEdgeMovementDirection_0)
    this.heap.bytes[search + layout.SEARCH_BACKS] = 1
    this.expect('SEARCH_BACKS', jolt.CollideShapeSettings_get_mBackFaceMode_0(search) === 1)
    jolt.CollideShapeSettings___destroy___0(search)

    const rayHit = jolt.RayCastResult_RayCastResult_0()
    this.float('RAY_HIT_FRACTION', rayHit, jolt.RayCastResult_get_mFraction_0)
    this.member('RAY_HIT_SUB_SHAPE', rayHit, jolt.RayCastResult_get_mSubShapeID2_0)
    jolt.RayCastResult___destroy___0(rayHit)

    const response = jolt.ContactSettings_ContactSettings_0()
    this.float('RESPONSE_FRICTION', response, jolt.ContactSettings_get_mCombinedFriction_0)
    this.float('RESPONSE_RESTITUTION', response, jolt.ContactSettings_get_mCombinedRestitution_0)
    this.member('RESPONSE_SURFACE_VELOCITY', response, jolt.ContactSettings_get_mRelativeLinearSurfaceVelocity_0)
    this.heap.bytes.fill(0, response, response + layout.RESPONSE_IS_SENSOR + 1)
    jolt.ContactSettings_set_mIsSensor_1(response, 1)
    this.expect('RESPONSE_IS_SENSOR', this.heap.bytes[response + layout.RESPONSE_IS_SENSOR] === 1)
    jolt.ContactSettings___destroy___0(response)
  }

  shapes(): void {
    const { jolt, heap, layout } = this
    const box = jolt.BoxShape_BoxShape_2(heap.vector([1, 1, 1]), 0)
    const capsule = jolt.CapsuleShape_CapsuleShape_2(1, 1)
    this.expect('SHAPE_BOX', heap.bytes[box + layout.SHAPE_TYPE] === layout.SHAPE_BOX)
    this.expect('SHAPE_CAPSULE', heap.bytes[capsule + layout.SHAPE_TYPE] === layout.SHAPE_CAPSULE)
    this.vector('BOX_HALF_EXTENTS', box, jolt.BoxShape_GetHalfExtent_0)
    this.float('CAPSULE_RADIUS', capsule, jolt.CapsuleShape_GetRadius_0)
    this.float('CAPSULE_HALF_HEIGHT', capsule, jolt.CapsuleShape_GetHalfHeightOfCylinder_0)
    const sphere = jolt.SphereShape_SphereShape_1(1)
    const cylinder = jolt.CylinderShape_CylinderShape_3(1, 1, 0)
    this.expect('SHAPE_SPHERE', heap.bytes[sphere + layout.SHAPE_TYPE] === layout.SHAPE_SPHERE)
    this.expect('SHAPE_CYLINDER', heap.bytes[cylinder + layout.SHAPE_TYPE] === layout.SHAPE_CYLINDER)
    this.expect('SHAPE_HULL', jolt.enum_EShapeSubType_EShapeSubType_ConvexHull() === layout.SHAPE_HULL)
    this.expect('SHAPE_MESH', jolt.enum_EShapeSubType_EShapeSubType_Mesh() === layout.SHAPE_MESH)
    this.expect('SHAPE_HEIGHTFIELD', jolt.enum_EShapeSubType_EShapeSubType_HeightField() === layout.SHAPE_HEIGHTFIELD)
    this.float('SPHERE_RADIUS', sphere, jolt.SphereShape_GetRadius_0)
    this.float('CYLINDER_RADIUS', cylinder, jolt.CylinderShape_GetRadius_0)
    this.float('CYLINDER_HALF_HEIGHT', cylinder, jolt.CylinderShape_GetHalfHeight_0)
    this.integer('SHAPE_SLOP', box, jolt.Shape_GetUserData_0)
    this.integer('SHAPE_IS_TWO_SIDED', box, jolt.Shape_GetUserData_0)
    jolt.SphereShape___destroy___0(sphere)
    jolt.CylinderShape___destroy___0(cylinder)
    jolt.BoxShape___destroy___0(box)
    jolt.CapsuleShape___destroy___0(capsule)
  }

  arrays(): void {
    const { jolt, heap, layout } = this
    const mesh = jolt.MeshShapeSettings_MeshShapeSettings_0()
    const vertices = jolt.MeshShapeSettings_get_mTriangleVertices_0(mesh)
    const triangles = jolt.MeshShapeSettings_get_mIndexedTriangles_0(mesh)
    jolt.VertexList_resize_1(vertices, 3)
    jolt.IndexedTriangleList_resize_1(triangles, 2)
    const vertex = jolt.VertexList_at_1(vertices, 0)
    const triangle = jolt.IndexedTriangleList_at_1(triangles, 0)
    this.integer('ARRAY_SIZE', vertices, jolt.VertexList_size_0)
    this.expect('ARRAY_DATA', heap.ints[(vertices + layout.ARRAY_DATA) >> 2] === vertex)
    this.member('FLOAT3_BYTES', vertex, () => jolt.VertexList_at_1(vertices, 1))
    this.member('TRIANGLE_BYTES', triangle, () => jolt.IndexedTriangleList_at_1(triangles, 1))
    jolt.MeshShapeSettings___destroy___0(mesh)
  }

  /** Most of these have no getters, so their first values must do. */
  buffers(system: System): void {
    const { jolt, heap, layout } = this
    const settings = jolt.JoltSettings_JoltSettings_0()
    this.expect('SETTINGS_TEMP_BYTES', heap.ints[(settings + layout.SETTINGS_TEMP_BYTES) >> 2] === DEFAULT_TEMP_BYTES)
    jolt.JoltSettings___destroy___0(settings)
    this.integer('SYSTEM_CONTACT_LISTENER', system.address, jolt.PhysicsSystem_GetContactListener_0)
    const read = (offset: number) => heap.ints[(system.address + offset) >> 2]
    const size = read(layout.SYSTEM_CACHE_1 + layout.CACHE_SIZE)
    for (const name of ['SYSTEM_CACHE_1', 'SYSTEM_CACHE_2'] as const) {
      const cache = layout[name]
      const isEmpty = read(cache + layout.CACHE_USED) === 0
      this.expect(name, read(cache) > 0 && size > 0 && read(cache + layout.CACHE_SIZE) === size && isEmpty)
      this.expect('CACHE_MAX_BUCKETS', read(cache + layout.CACHE_MAX_BUCKETS) === START_CONTACTS)
    }
    this.expect('SYSTEM_MAX_CONTACTS', read(layout.SYSTEM_MAX_CONTACTS) === START_CONTACTS)
    const temp = heap.ints[(system.joltInterface + layout.INTERFACE_TEMP_ALLOCATOR) >> 2]
    this.expect('TEMP_ALLOCATOR_SIZE', heap.ints[(temp + layout.TEMP_ALLOCATOR_SIZE) >> 2] === START_TEMP_BYTES)
  }

  private motion(motion: number): void {
    const { jolt, heap, layout } = this
    this.vector('MOTION_LINEAR', motion, jolt.MotionProperties_GetLinearVelocity_0)
    this.vector('MOTION_ANGULAR', motion, jolt.MotionProperties_GetAngularVelocity_0)
    this.vector('MOTION_INVERSE_INERTIA', motion, jolt.MotionProperties_GetInverseInertiaDiagonal_0)
    this.vector('MOTION_INERTIA_ROTATION', motion, jolt.MotionProperties_GetInertiaRotation_0)
    this.vector('MOTION_FORCE', motion, jolt.MotionProperties_GetAccumulatedForce_0)
    this.vector('MOTION_TORQUE', motion, jolt.MotionProperties_GetAccumulatedTorque_0)
    this.float('MOTION_INVERSE_MASS', motion, jolt.MotionProperties_GetInverseMass_0)
    this.float('MOTION_LINEAR_DAMPING', motion, jolt.MotionProperties_GetLinearDamping_0)
    this.float('MOTION_ANGULAR_DAMPING', motion, jolt.MotionProperties_GetAngularDamping_0)
    this.float('MOTION_MAX_SPEED', motion, jolt.MotionProperties_GetMaxLinearVelocity_0)
    this.float('MOTION_MAX_ANGULAR_SPEED', motion, jolt.MotionProperties_GetMaxAngularVelocity_0)
    this.float('MOTION_GRAVITY_SCALE', motion, jolt.MotionProperties_GetGravityFactor_0)
    const plane = jolt.enum_EAllowedDOFs_EAllowedDOFs_Plane2D()
    heap.bytes[motion + layout.MOTION_FREE_AXES] = plane
    this.expect('MOTION_FREE_AXES', jolt.MotionProperties_GetAllowedDOFs_0(motion) === plane)
  }

  /** For a getter that returns the address of a field. */
  private member(name: keyof Layout, object: number, get: (object: number) => number): void {
    this.expect(name, get(object) === object + this.layout[name])
  }

  /** For a getter that returns the address of a copy. */
  private vector(name: keyof Layout, object: number, get: (object: number) => number): void {
    this.float(name, object, () => this.heap.floats[get(object) >> 2])
  }

  private float(name: keyof Layout, object: number, get: (object: number) => number): void {
    this.readBack(name, this.heap.floats, object, get)
  }

  private integer(name: keyof Layout, object: number, get: (object: number) => number): void {
    this.readBack(name, this.heap.ints, object, get)
  }

  private readBack(
    name: keyof Layout,
    view: Int32Array | Float32Array,
    object: number,
    get: (object: number) => number,
  ) {
    const at = (object + this.layout[name]) >> 2
    const before = view[at]
    view[at] = ++this.mark
    const found = get(object)
    view[at] = before
    this.expect(name, found === this.mark)
  }

  private expect(name: keyof Layout, holds: boolean): void {
    if (holds) return
    throw new PhysicsError('backend-failed', `This is not the Jolt that the backend was built for: ${name} differs`)
  }
}

/** Call it before the first body is added. */
export function checkLayout(
  jolt: Jolt,
  heap: Heap,
  system: System,
  shapes: Shapes,
  layout: Layout = pinnedLayout,
): void {
  const check = new LayoutCheck(jolt, heap, layout)
  check.body(system, shapes.empty)
  check.blanks()
  check.contacts()
  check.shapes()
  check.arrays()
  check.buffers(system)
}
