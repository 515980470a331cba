// Where things lie in this one build of ammo.js. check-layout.ts tests them at load, so that another build fails clearly.
// Offsets are given in bytes, and shifted to be indices into 32-bit views. The kernel compiles this file too, so it holds
// nothing but whole numbers.

// btDefaultCollisionConstructionInfo
export const SETUP_MANIFOLD_POOL = 8 >> 2
export const SETUP_ALGORITHM_POOL = 12 >> 2

// btAlignedObjectArray
export const ARRAY_SIZE = 4 >> 2
export const ARRAY_DATA = 12 >> 2

/** A btVector3, and so also a row of a btMatrix3x3. */
export const VECTOR_WORDS = 16 >> 2

// btCollisionObject
export const OBJECT_BASIS = 4 >> 2
export const OBJECT_ORIGIN = 52 >> 2
export const OBJECT_SHAPE = 192 >> 2

// btConvexInternalShape and btTriangleShape
export const SHAPE_TYPE = 4 >> 2
export const TRIANGLE_TYPE = 1
export const HULL_TYPE = 4
export const SHAPE_SCALE = 12 >> 2
export const SHAPE_MARGIN = 44 >> 2
export const TRIANGLE_CORNERS = 56 >> 2

// btBoxShape, whose core is its half extents less the margin, and btConvexHullShape
export const BOX_CORE = 28 >> 2
export const HULL_POINTS = 92 >> 2

// btBroadphaseProxy
export const PROXY_OBJECT = 0 >> 2
/** The group and the mask, 16 bits each. */
export const PROXY_FILTER = 4 >> 2
/** A field that only another kind of broad phase uses. */
export const PROXY_SPARE = 8 >> 2
/** The box that it was last given, as two vectors. Its leaf is made from that when it goes to the resting tree. */
export const PROXY_BOX = 16 >> 2
/** Its node in the tree, which begins with two vectors: the least and the greatest corner. */
export const PROXY_LEAF = 48 >> 2

// btDbvtNode
/** The addresses of its two children. The second is zero in a leaf. */
export const NODE_CHILDREN = 36 >> 2

// btDbvtBroadphase
/** The addresses of the top nodes of its two trees, or zero. */
export const BROAD_PHASE_MOVING_ROOT = 4 >> 2
export const BROAD_PHASE_RESTING_ROOT = 64 >> 2
export const BROAD_PHASE_CACHE = 136 >> 2
export const BROAD_PHASE_STAGE = 144 >> 2

// btHashedOverlappingPairCache and btBroadphasePair
export const CACHE_PAIRS = 4 >> 2
export const PAIR_WORDS = 16 >> 2
export const PAIR_PROXY_A = 0 >> 2
export const PAIR_PROXY_B = 4 >> 2
/** Zero in a new pair, and never read by Bullet. */
export const PAIR_SPARE = 12 >> 2

// btCollisionDispatcher
export const DISPATCHER_FLAGS = 4 >> 2
export const DISPATCHER_MANIFOLDS = 8 >> 2
export const DISPATCHER_NEAR_CALLBACK = 60 >> 2

// btDefaultCollisionConfiguration and its btVoronoiSimplexSolver
export const CONFIGURATION_SIMPLEX = 24 >> 2
/** The squared distance within which GJK takes a new corner for one that it has, and stops. */
export const SIMPLEX_SAME_CORNER = 308 >> 2

// btPersistentManifold and btManifoldPoint, which only the detector's scratch pairs have
export const BT_MANIFOLD_WORDS = 772 >> 2
export const BT_MANIFOLD_POINTS = 4 >> 2
export const BT_MANIFOLD_OBJECT_A = 740 >> 2
export const BT_MANIFOLD_OBJECT_B = 744 >> 2
export const BT_MANIFOLD_COUNT = 748 >> 2
export const BT_MANIFOLD_RANGE = 752 >> 2
export const BT_MANIFOLD_POINT_WORDS = 184 >> 2
export const BT_MANIFOLD_ON_A = 48 >> 2
export const BT_MANIFOLD_NORMAL = 64 >> 2
export const BT_MANIFOLD_GAP = 80 >> 2

// btContactSolverInfo
export const INFO_ITERATIONS = 20 >> 2

// btSequentialImpulseConstraintSolver. Each is an array, and an order lists the indices of the rows to visit.
export const SOLVER_BODIES = 4 >> 2
export const SOLVER_CONTACT_ROWS = 24 >> 2
export const SOLVER_FRICTION_ROWS = 64 >> 2
export const SOLVER_CONTACT_ORDER = 104 >> 2
export const SOLVER_FRICTION_ORDER = 144 >> 2

// btSolverBody
export const SOLVER_BODY_WORDS = 244 >> 2
/** Iterations do not read its transform, so the basis holds the inverse inertia in world space. */
export const SOLVER_BODY_INVERSE_INERTIA = 0 >> 2
export const SOLVER_BODY_ORIGIN = 48 >> 2
/**
 * Each a linear vector and an angular one: what the solver has added, what undoes overlaps, the velocity before, and
 * what forces add.
 */
export const SOLVER_BODY_CHANGE = 64 >> 2
export const SOLVER_BODY_PUSH = 144 >> 2
export const SOLVER_BODY_VELOCITY = 176 >> 2
export const SOLVER_BODY_FORCED = 208 >> 2
export const SOLVER_BODY_ANGULAR_FACTOR = 96 >> 2
export const SOLVER_BODY_LINEAR_FACTOR = 112 >> 2
/** Along each axis. The vector's unused fourth word holds it as it would be with no axis locked. */
export const SOLVER_BODY_INVERSE_MASS = 128 >> 2
export const SOLVER_BODY_FREE_INVERSE_MASS = 140 >> 2
/** A pointer that iterations only compare with null. */
export const SOLVER_BODY_MOVES = 240 >> 2

// btSolverConstraint
export const ROW_WORDS = 152 >> 2
export const ROW_LEVER_A = 0 >> 2
export const ROW_AXIS_A = 16 >> 2
export const ROW_LEVER_B = 32 >> 2
export const ROW_AXIS_B = 48 >> 2
export const ROW_TURN_A = 64 >> 2
export const ROW_TURN_B = 80 >> 2
export const ROW_PUSH_IMPULSE = 96 >> 2
export const ROW_IMPULSE = 100 >> 2
export const ROW_FRICTION = 104 >> 2
export const ROW_MASS = 108 >> 2
export const ROW_TARGET = 112 >> 2
export const ROW_LEAST_IMPULSE = 120 >> 2
export const ROW_PUSH_TARGET = 128 >> 2
/** A pointer that iterations do not read. */
export const ROW_POINT = 132 >> 2
/** The index of the row whose impulse limits a friction row's. */
export const ROW_CONTACT = 140 >> 2
export const ROW_BODY_A = 144 >> 2
export const ROW_BODY_B = 148 >> 2

// Slots in vtables.
export const BROAD_PHASE_CREATE_PROXY = 2
export const BROAD_PHASE_DESTROY_PROXY = 3
export const BROAD_PHASE_SET_BOUNDS = 4
export const BROAD_PHASE_UPDATE_PAIRS = 8
export const CACHE_REMOVE_PAIR = 3
export const SOLVER_PUSH_APART = 8
export const SOLVER_ITERATE_ONCE = 10
