// Where things lie in this one build of ammo.js. check-layout.ts tests them at load, so that another build fails clearly.

/** Offsets are given in bytes and used as indices into 32-bit views. */
const bytes = (offset: number): number => offset >> 2

// btDefaultCollisionConstructionInfo
export const SETUP_MANIFOLD_POOL = bytes(8)
export const SETUP_ALGORITHM_POOL = bytes(12)

// btAlignedObjectArray
export const ARRAY_SIZE = bytes(4)
export const ARRAY_DATA = bytes(12)

/** A btVector3, and so also a row of a btMatrix3x3. */
export const VECTOR_WORDS = bytes(16)

// btCollisionObject
export const OBJECT_BASIS = bytes(4)
export const OBJECT_ORIGIN = bytes(52)
export const OBJECT_SHAPE = bytes(192)

// btConvexInternalShape and btTriangleShape
export const SHAPE_TYPE = bytes(4)
export const TRIANGLE_TYPE = 1
export const HULL_TYPE = 4
export const SHAPE_SCALE = bytes(12)
export const SHAPE_MARGIN = bytes(44)
export const TRIANGLE_CORNERS = bytes(56)

// btBoxShape, whose core is its half extents less the margin, and btConvexHullShape
export const BOX_CORE = bytes(28)
export const HULL_POINTS = bytes(92)

// btBroadphaseProxy
export const PROXY_OBJECT = bytes(0)
/** The group and the mask, 16 bits each. */
export const PROXY_FILTER = bytes(4)
/** A field that only another kind of broad phase uses. */
export const PROXY_SPARE = bytes(8)
/** Its node in the tree, which begins with two vectors: the least and the greatest corner. */
export const PROXY_LEAF = bytes(48)

// btDbvtBroadphase
export const BROAD_PHASE_CACHE = bytes(136)
export const BROAD_PHASE_STAGE = bytes(144)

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

// btDefaultCollisionConfiguration and its btVoronoiSimplexSolver
export const CONFIGURATION_SIMPLEX = bytes(24)
/** The squared distance within which GJK takes a new corner for one that it has, and stops. */
export const SIMPLEX_SAME_CORNER = bytes(308)

// btPersistentManifold and btManifoldPoint, which only the detector's scratch pairs have
export const BT_MANIFOLD_WORDS = bytes(772)
export const BT_MANIFOLD_POINTS = bytes(4)
export const BT_MANIFOLD_OBJECT_A = bytes(740)
export const BT_MANIFOLD_OBJECT_B = bytes(744)
export const BT_MANIFOLD_COUNT = bytes(748)
export const BT_MANIFOLD_RANGE = bytes(752)
export const BT_MANIFOLD_POINT_WORDS = bytes(184)
export const BT_MANIFOLD_ON_A = bytes(48)
export const BT_MANIFOLD_NORMAL = bytes(64)
export const BT_MANIFOLD_GAP = bytes(80)

// btContactSolverInfo
export const INFO_ITERATIONS = bytes(20)

// btSequentialImpulseConstraintSolver. Each is an array, and an order lists the indices of the rows to visit.
export const SOLVER_BODIES = bytes(4)
export const SOLVER_CONTACT_ROWS = bytes(24)
export const SOLVER_FRICTION_ROWS = bytes(64)
export const SOLVER_CONTACT_ORDER = bytes(104)
export const SOLVER_FRICTION_ORDER = bytes(144)

// btSolverBody
export const SOLVER_BODY_WORDS = bytes(244)
/** Iterations do not read its transform, so the basis holds the inverse inertia in world space. */
export const SOLVER_BODY_INVERSE_INERTIA = bytes(0)
export const SOLVER_BODY_ORIGIN = bytes(48)
/**
 * Each a linear vector and an angular one: what the solver has added, what undoes overlaps, the velocity before, and
 * what forces add.
 */
export const SOLVER_BODY_CHANGE = bytes(64)
export const SOLVER_BODY_PUSH = bytes(144)
export const SOLVER_BODY_VELOCITY = bytes(176)
export const SOLVER_BODY_FORCED = bytes(208)
export const SOLVER_BODY_ANGULAR_FACTOR = bytes(96)
export const SOLVER_BODY_LINEAR_FACTOR = bytes(112)
/** Along each axis. The vector's unused fourth word holds it as it would be with no axis locked. */
export const SOLVER_BODY_INVERSE_MASS = bytes(128)
export const SOLVER_BODY_FREE_INVERSE_MASS = bytes(140)
/** A pointer that iterations only compare with null. */
export const SOLVER_BODY_MOVES = bytes(240)

// btSolverConstraint
export const ROW_WORDS = bytes(152)
export const ROW_LEVER_A = bytes(0)
export const ROW_AXIS_A = bytes(16)
export const ROW_LEVER_B = bytes(32)
export const ROW_AXIS_B = bytes(48)
export const ROW_TURN_A = bytes(64)
export const ROW_TURN_B = bytes(80)
export const ROW_PUSH_IMPULSE = bytes(96)
export const ROW_IMPULSE = bytes(100)
export const ROW_FRICTION = bytes(104)
export const ROW_MASS = bytes(108)
export const ROW_TARGET = bytes(112)
export const ROW_LEAST_IMPULSE = bytes(120)
export const ROW_PUSH_TARGET = bytes(128)
/** A pointer that iterations do not read. */
export const ROW_POINT = bytes(132)
/** The index of the row whose impulse limits a friction row's. */
export const ROW_CONTACT = bytes(140)
export const ROW_BODY_A = bytes(144)
export const ROW_BODY_B = bytes(148)

// Slots in vtables.
export const BROAD_PHASE_CREATE_PROXY = 2
export const BROAD_PHASE_DESTROY_PROXY = 3
export const BROAD_PHASE_SET_BOUNDS = 4
export const BROAD_PHASE_UPDATE_PAIRS = 8
export const CACHE_REMOVE_PAIR = 3
export const SOLVER_PUSH_APART = 8
export const SOLVER_ITERATE_ONCE = 10
