// Where things lie in this one build of ammo.js. check-layout.ts tests them at load, so that another build fails clearly.

/** Offsets are given in bytes and used as indices into 32-bit views. */
const bytes = (offset: number): number => offset >> 2

// The word before each block from `malloc` holds the size of its chunk, and flags.
export const CHUNK_FLAGS = 7
export const CHUNK_IN_USE = 2

// btAlignedObjectArray
export const ARRAY_SIZE = bytes(4)
export const ARRAY_DATA = bytes(12)

/** A btVector3, and so also a row of a btMatrix3x3. */
export const VECTOR_WORDS = bytes(16)

// btRigidBody
export const BODY_BASIS = bytes(4)
export const BODY_ORIGIN = bytes(52)
export const BODY_SHAPE = bytes(192)
export const BODY_FLAGS = bytes(204)
/** While it is being solved, its place among the solver bodies. */
export const BODY_SOLVER_INDEX = bytes(212)
export const BODY_INVERSE_INERTIA = bytes(264)
export const BODY_LINEAR = bytes(312)
export const BODY_ANGULAR = bytes(328)
export const BODY_INVERSE_MASS = bytes(344)
export const BODY_LINEAR_FACTOR = bytes(348)
export const BODY_FORCE = bytes(412)
export const BODY_TORQUE = bytes(428)
export const MOTION_FLAGS = { dynamic: 0, static: 1, kinematic: 2 } as const

// btConvexInternalShape and btTriangleShape
export const SHAPE_MARGIN = bytes(44)
export const TRIANGLE_CORNERS = bytes(56)

// btBoxShape, whose core is its half extents less the margin, and btConvexHullShape
export const BOX_CORE = bytes(28)
export const HULL_POINTS = bytes(92)

// btIndexedMesh
export const MESH_TRIANGLE_COUNT = bytes(0)
export const MESH_INDICES = bytes(4)
export const MESH_VERTEX_COUNT = bytes(12)
export const MESH_VERTICES = bytes(16)

// btBroadphaseProxy
export const PROXY_OBJECT = bytes(0)
/** The group and the mask, 16 bits each. */
export const PROXY_FILTER = bytes(4)
/** A field that only another kind of broad phase uses. */
export const PROXY_SPARE = bytes(8)
export const PROXY_MIN = bytes(16)
export const PROXY_MAX = bytes(32)

// btDbvtBroadphase
export const BROAD_PHASE_CACHE = bytes(136)
export const BROAD_PHASE_PREDICTION = bytes(140)

// btHashedOverlappingPairCache and btBroadphasePair
export const CACHE_PAIRS = bytes(4)
export const PAIR_WORDS = bytes(16)
export const PAIR_PROXY_A = bytes(0)
export const PAIR_PROXY_B = bytes(4)
/** Zero in a new pair, and never read by Bullet. */
export const PAIR_SPARE = bytes(12)

// btCollisionDispatcher
export const DISPATCHER_FLAGS = bytes(4)
export const DISPATCHER_MANIFOLDS = bytes(8)
export const DISPATCHER_NEAR_CALLBACK = bytes(60)

// btPersistentManifold
export const MANIFOLD_WORDS = bytes(772)
export const MANIFOLD_POINTS = bytes(4)
export const MANIFOLD_BODY_A = bytes(740)
export const MANIFOLD_BODY_B = bytes(744)
export const MANIFOLD_COUNT = bytes(748)
/** The solver skips points with a wider gap than this. */
export const MANIFOLD_SOLVED_GAP = bytes(756)
export const MANIFOLD_CAPACITY = 4

// btManifoldPoint
export const POINT_WORDS = bytes(184)
/** The solver reads neither of the two local points, so they hold other things. */
export const POINT_ARM = bytes(0)
export const POINT_LAST_FRICTION = bytes(16)
export const POINT_ON_B = bytes(32)
export const POINT_ON_A = bytes(48)
export const POINT_NORMAL = bytes(64)
export const POINT_GAP = bytes(80)
export const POINT_FRICTION = bytes(84)
export const POINT_RESTITUTION = bytes(92)
export const POINT_IMPULSE = bytes(120)
export const POINT_HAS_TANGENTS = bytes(116)
/** The friction impulses along the two tangents. */
export const POINT_TANGENT_IMPULSES = bytes(124)
export const POINT_TANGENTS = bytes(152)

// btContactSolverInfo
export const INFO_TIME_STEP = bytes(12)
export const INFO_ITERATIONS = bytes(20)
export const INFO_ERP = bytes(32)
export const INFO_SPLIT_ERP = bytes(36)
export const INFO_SPLIT_THRESHOLD = bytes(48)
export const INFO_SPLIT_TURN_ERP = bytes(52)
export const INFO_WARM_START = bytes(60)
export const INFO_MODE = bytes(64)
export const MODE_TWO_TANGENTS = 16
export const MODE_GIVEN_TANGENTS = 32

// btSequentialImpulseConstraintSolver, btSolverBody and btSolverConstraint
export const SOLVER_BODIES = bytes(4)
export const SOLVER_CONTACT_ROWS = bytes(24)
export const SOLVER_FRICTION_ROWS = bytes(64)
export const SOLVER_BODY_WORDS = bytes(244)
/** Each a linear vector and an angular one: what the solver has added, the velocity before, and what forces add. */
export const SOLVER_BODY_CHANGE = bytes(64)
export const SOLVER_BODY_VELOCITY = bytes(176)
export const SOLVER_BODY_FORCED = bytes(208)
export const SOLVER_BODY_INVERSE_MASS = bytes(128)
export const ROW_WORDS = bytes(152)
export const ROW_LEVER_A = bytes(0)
export const ROW_AXIS_A = bytes(16)
export const ROW_LEVER_B = bytes(32)
export const ROW_AXIS_B = bytes(48)
export const ROW_TURN_A = bytes(64)
export const ROW_TURN_B = bytes(80)
export const ROW_MASS = bytes(108)
export const ROW_TARGET = bytes(112)
export const ROW_SPLIT_TARGET = bytes(128)
export const ROW_BODY_A = bytes(144)
export const ROW_BODY_B = bytes(148)

// Slots in vtables.
export const BROAD_PHASE_CREATE_PROXY = 2
export const BROAD_PHASE_DESTROY_PROXY = 3
export const BROAD_PHASE_SET_BOUNDS = 4
export const BROAD_PHASE_UPDATE_PAIRS = 8
export const CACHE_REMOVE_PAIR = 3
export const SURFACE_VISIT_TRIANGLES = 16
export const VISITOR_TRIANGLE = 2
export const SOLVER_PUSH_APART = 8
export const SOLVER_FINISH = 9
export const SOLVER_ITERATE_ONCE = 10
export const SOLVER_SET_UP = 11
