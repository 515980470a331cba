// Byte offsets in Jolt's heap. The step module compiles this file too, so it holds nothing but whole numbers.

// Jolt's own structures. These belong to one version of jolt-physics, and check-layout.ts checks them.

/** The heap begins with at least this many zeros. */
export const BLANK_BYTES = 256

export const VECTOR_BYTES = 16
/** A transform is three axes, and then this. */
export const MATRIX_POSITION = 48

/** The centre of mass. */
export const BODY_POSITION = 0
export const BODY_ROTATION = 16
/** The least corner, and then the greatest. */
export const BODY_BOUNDS = 32
export const BODY_SHAPE = 64
export const BODY_MOTION = 68
/** The two halves of Jolt's user data: the address of the body's record, and core's id. */
export const BODY_RECORD = 72
export const BODY_CORE_ID = 76
export const BODY_JOLT_ID = 100
/** One byte each. */
export const BODY_MOTION_TYPE = 110
export const BODY_FLAGS = 111
export const FLAG_IN_BROAD_PHASE = 4
/** Jolt finds the body's contacts anew in each step. It clears the flag only if it has set it itself. */
export const FLAG_CACHE_INVALID = 8
export const FLAG_MERGES_HITS = 16
export const FLAG_REMOVES_INNER_EDGES = 64

export const TYPE_STATIC = 0
export const TYPE_KINEMATIC = 1
export const TYPE_DYNAMIC = 2

/** The bits of a Jolt id that are an index below Jolt's `mMaxBodies`. */
export const JOLT_INDEX_MASK = 0x7fffff

export const MOTION_LINEAR = 0
export const MOTION_ANGULAR = 16
export const MOTION_INVERSE_INERTIA = 32
export const MOTION_INERTIA_ROTATION = 48
export const MOTION_FORCE = 64
export const MOTION_TORQUE = 76
export const MOTION_INVERSE_MASS = 88
export const MOTION_LINEAR_DAMPING = 92
export const MOTION_ANGULAR_DAMPING = 96
export const MOTION_MAX_SPEED = 100
export const MOTION_MAX_ANGULAR_SPEED = 104
export const MOTION_GRAVITY_SCALE = 108
export const MOTION_AWAKE_INDEX = 112
/** One byte. */
export const MOTION_CAN_SLEEP = 121
/** One byte, with the bits of `lockedAxes` inverted. */
export const MOTION_FREE_AXES = 122
/** One byte each. With 0, an island takes the count in the system's settings if that is higher. */
export const MOTION_VELOCITY_ITERATIONS = 123
export const MOTION_POSITION_ITERATIONS = 124
/** Three spheres, each a centre and a radius, around where three points of the body have been since the timer began. */
export const MOTION_SLEEP_SPHERES = 128
export const MOTION_SLEEP_TIMER = 176

export const MANIFOLD_ORIGIN = 0
/** From body 1 toward body 2. */
export const MANIFOLD_NORMAL = 16
export const MANIFOLD_DEPTH = 32
export const MANIFOLD_SUB_SHAPE_1 = 36
export const MANIFOLD_SUB_SHAPE_2 = 40
export const MANIFOLD_POINT_COUNT = 48
export const MANIFOLD_POINTS_1 = 64
export const MANIFOLD_POINTS_2 = 1104

/** Jolt's `CollideShapeResult`. */
export const HIT_SUB_SHAPE_1 = 52
export const HIT_SUB_SHAPE_2 = 56
export const HIT_BODY_2 = 60
export const HIT_DEPTH = 48
export const HIT_POINT_1 = 0
export const HIT_POINT_2 = 16
/** From body 1 into body 2, of any length. */
export const HIT_AXIS = 32
/** The supporting face of each shape: the number of its corners, and then those. */
export const HIT_FACE_1_SIZE = 64
export const HIT_FACE_2_SIZE = 592
export const HIT_FACE_2_CORNERS = 608
export const HIT_BYTES = 1120

/** Jolt's `RayCastResult`. */
export const RAY_HIT_FRACTION = 4
export const RAY_HIT_SUB_SHAPE = 8

/** Jolt's `CollideShapeSettings`. */
/** One byte. */
export const SEARCH_EDGES = 0
export const SEARCH_TOLERANCE = 4
/** The linear velocity of body 1 less that of body 2. */
export const SEARCH_VELOCITY = 16
/** One byte. */
export const SEARCH_BACKS = 36
/** The square of the distance within which two corners of triangles are the same. */
export const SEARCH_CORNER_TOLERANCE = 40

/** The two halves of a shape's user data: two floats of a convex shape, or one byte of a mesh or a heightfield. */
export const SHAPE_SLOP = 8
export const SHAPE_INNER_RADIUS = 12
export const SHAPE_IS_TWO_SIDED = 8
/** One byte, with Jolt's `EShapeSubType`. */
export const SHAPE_TYPE = 17
export const SHAPE_SPHERE = 0
export const SHAPE_BOX = 1
export const SHAPE_TRIANGLE = 2
export const SHAPE_CAPSULE = 3
export const SHAPE_CYLINDER = 5
export const SHAPE_HULL = 6
export const SHAPE_MESH = 12
export const SHAPE_HEIGHTFIELD = 13
export const SHAPE_TYPE_COUNT = 34
export const SPHERE_RADIUS = 28
export const CYLINDER_HALF_HEIGHT = 28
export const CYLINDER_RADIUS = 32
/** A `TriangleShape` has no bindings. The parity tests of near misses check this. */
export const TRIANGLE_CORNERS = 32
export const BOX_HALF_EXTENTS = 32
export const BOX_CONVEX_RADIUS = 48
export const CAPSULE_RADIUS = 28
export const CAPSULE_HALF_HEIGHT = 32
/** A hull's four arrays, and its radius. They have no getters: test/convex.test.ts checks them. */
export const HULL_CORNERS = 144
export const HULL_FACES = 156
export const HULL_PLANES = 168
export const HULL_INDICES = 180
export const HULL_CONVEX_RADIUS = 204
export const HULL_CORNER_BYTES = 32
/** Jolt's `SupportBuffer`, and where a hull puts its shrunk corners in one. */
export const SUPPORT_BYTES = 4160
export const SUPPORT_CORNERS = 32
/** Slots in a shape's table of methods. */
export const SHAPE_LOCAL_BOUNDS = 4
export const SHAPE_WORLD_BOUNDS = 6
export const SHAPE_SURFACE_NORMAL = 11
export const SHAPE_SUPPORTING_FACE = 12
export const SHAPE_CAST_RAY = 16
export const SHAPE_SUPPORT_FUNCTION = 35

/** Jolt's `CollideConvexVsTriangles`, where shape 1 is the convex one. It has no getters: test/triangles.test.ts checks it. */
export const QUERY_SETTINGS = 0
export const QUERY_COLLECTOR = 4
export const QUERY_SHAPE_1 = 8
export const QUERY_SCALE_1 = 16
export const QUERY_SCALE_2 = 32
export const QUERY_TRANSFORM_1 = 48
export const QUERY_TRANSFORM_2_TO_1 = 112
export const QUERY_BOUNDS_1 = 176
export const QUERY_BOUNDS_IN_2 = 208
export const QUERY_SUB_SHAPE_1 = 240
/** −1 if the triangles are mirrored. */
export const QUERY_SIGN_2 = 244
export const QUERY_BYTES = 8592
/** Jolt's `CollideSphereVsTriangles`, which is smaller. */
export const SPHERE_QUERY_CENTER = 96
export const SPHERE_QUERY_RADIUS = 120

/** The address of a `MeshShape`'s packed tree, then within the header of that, and within a node. */
export const MESH_TREE = 40
export const MESH_HEADER_ROOT = 24
export const MESH_HEADER_ID_BITS = 28
export const MESH_HEADER_OFFSET = 32
export const MESH_HEADER_SCALE = 44
export const MESH_NODE_CHILDREN = 48

/** The address of the one block that holds a `HeightFieldShape`'s data. */
export const HEIGHTFIELD_DATA = 92

/** Jolt's `ContactSettings`. */
export const RESPONSE_FRICTION = 0
export const RESPONSE_RESTITUTION = 4
/** One byte. Jolt makes no constraint if it is set. */
export const RESPONSE_IS_SENSOR = 24
export const RESPONSE_SURFACE_VELOCITY = 32

/** In a cache: the address of its allocator, and its hash table of manifolds. */
export const CACHE_ALLOCATOR = 12
export const CACHE_BUCKETS = 16
export const CACHE_BUCKET_COUNT = 20
export const CACHE_MAX_BUCKETS = 24
/** Those of its table of body pairs lie this much further on. */
export const CACHE_PAIR_MAP = 16
/** Within a pair there, which begins with its two ids: the pose of the second body in the frame of the first. */
export const PAIR_NEXT = 8
export const PAIR_POSITION = 12
export const PAIR_ROTATION = 24
export const PAIR_FIRST_MANIFOLD = 36
export const PAIR_BYTES = 40
/** Within a manifold, which begins with the id of its first body. The count has two bytes. The parity tests of wheels check these. */
export const CACHED_SUB_SHAPE_1 = 4
export const CACHED_BODY_2 = 8
export const CACHED_SUB_SHAPE_2 = 12
export const CACHED_NEXT = 16
export const CACHED_NEXT_OF_PAIR = 20
export const CACHED_NORMAL = 24
export const CACHED_FRICTION_IMPULSES = 36
export const CACHED_POINT_COUNT = 50
export const CACHED_POINTS = 52
export const CACHED_POINT_IMPULSE = 76
export const CACHED_POINT_BYTES = 28

// For the contact solver. These have no getters: test/solver.test.ts checks them.
/** A thread's `ContactAllocator`, which takes blocks of a cache. */
export const ALLOCATOR_CACHE = 0
export const ALLOCATOR_BLOCK_BYTES = 4
export const ALLOCATOR_BEGIN = 8
export const ALLOCATOR_END = 12
export const ALLOCATOR_PAIR_COUNT = 16
export const ALLOCATOR_MANIFOLD_COUNT = 20
/** Jolt's `IslandBuilder`. Each list has the indices of all islands in a row, and is followed by where each island ends. */
export const ISLANDS_BODY_LINKS = 0
export const ISLANDS_CONTACT_LINKS = 8
export const ISLANDS_BODY_LIST = 12
export const ISLANDS_JOINT_LIST = 20
export const ISLANDS_CONTACT_LIST = 28
export const ISLANDS_BY_SIZE = 36
export const ISLANDS_JOINT_COUNT = 52
export const ISLANDS_CONTACT_COUNT = 60
export const ISLANDS_COUNT = 64
/** A job of the solver has the addresses of a `PhysicsUpdateContext` and of its step. */
export const JOB_UPDATE = 4
export const JOB_STEP = 8
export const UPDATE_WARM_START_RATIO = 20
export const UPDATE_JOINTS = 28
export const STEP_NEXT_ISLAND = 4528
export const STEP_NEXT_SOLVED_ISLAND = 4532
/** The number of jobs that wait for the one that tags bodies, and then their handles. */
export const STEP_JOBS_AFTER_TAGGING = 5520

/** A constraint's user data, which is the address of its group's record, and then its two bodies. */
export const CONSTRAINT_GROUP = 24
export const CONSTRAINT_BODY_1 = 32
export const CONSTRAINT_BODY_2 = 36
/** One byte each, as a body's. */
export const CONSTRAINT_ITERATIONS = 16
/** The split of a large island that only one thread works on. */
export const NON_PARALLEL_SPLIT = 31
/** Within Jolt's `LargeIslandSplitter`: the address of a word for each awake body, with a bit for each split that has it. */
export const SPLITTER_MASKS = 4
/** Slots in a constraint's table of methods. */
export const CONSTRAINT_IS_ACTIVE = 6
export const CONSTRAINT_WARM_START = 8
export const CONSTRAINT_SOLVE_VELOCITY = 9
export const CONSTRAINT_SOLVE_POSITION = 10
export const CONSTRAINT_BUILD_ISLANDS = 11
export const CONSTRAINT_CHOOSE_SPLIT = 12
export const CONSTRAINT_METHOD_COUNT = 18

export const COLLECTOR_EARLY_OUT = 4
export const COLLECTOR_CONTEXT = 8
/** Slots in the tables of methods of a collector, and of the broad phase. */
export const COLLECTOR_ADD_HIT = 6
export const BROAD_PHASE_COLLIDE_BOX = 3
export const BROAD_PHASE_FINISH_UPDATE = 14
export const BROAD_PHASE_PREPARE_ADDITION = 16
export const BROAD_PHASE_ADD = 17
export const BROAD_PHASE_REMOVE = 19
export const BROAD_PHASE_BOUNDS_CHANGED = 20
export const BROAD_PHASE_FIND_PAIRS = 22

export const ARRAY_SIZE = 0
export const ARRAY_DATA = 8

export const FLOAT3_BYTES = 12
export const TRIANGLE_BYTES = 20

export const SETTINGS_TEMP_BYTES = 12

// For snapshots. These have no getters: test/snapshots.test.ts checks them.
/** The stack ends where the heap begins, and the loader allocates less than the margin there. */
export const STACK_BYTES = 1048576
export const STACK_MARGIN = 16384
/** Within the physics system: an array, and the addresses of three more. */
export const SYSTEM_BODY_LIST = 8
export const SYSTEM_AWAKE_LIST = 96
export const SYSTEM_SOFT_BODY_LIST = 100
export const SYSTEM_ISLANDS = 532
export const BROAD_PHASE_TRACKING = 20
export const INTERFACE_TEMP_ALLOCATOR = 0
export const INTERFACE_JOB_SYSTEM = 4
export const TEMP_ALLOCATOR_SIZE = 8
/** Within the job system of a world with threads. */
export const JOBS_BARRIERS = 8
export const JOBS_PAGES = 84
/** The size of its array of workers. test/threads.test.ts checks it. */
export const JOBS_WORKER_COUNT = 192

/** Within `PhysicsSettings`. */
export const PHYSICS_BAUMGARTE = 12
export const PHYSICS_MAX_CORRECTION = 36
export const PHYSICS_PAIR_SHIFT_SQUARED = 40
export const PHYSICS_PAIR_TURN_COSINE = 44
export const PHYSICS_SAME_POINT_SQUARED = 52
export const PHYSICS_VELOCITY_ITERATIONS = 60
export const PHYSICS_POSITION_ITERATIONS = 64
export const PHYSICS_SLEEP_TIME = 72
export const PHYSICS_SLEEP_SPEED = 76

/** The address of the object behind a `std::function`, and the slot of the method that calls it. */
export const SYSTEM_COLLIDE_BODIES = 248
export const FUNCTION_CALL = 6
export const SYSTEM_CONTACT_LISTENER = 452
/** The address of a list with the offset of each contact constraint. */
export const SYSTEM_CONSTRAINT_OFFSETS = 468
export const SYSTEM_MAX_CONTACTS = 472
/** The number of contact constraints, and the offset of the next. They change together, as one long word. */
export const SYSTEM_CONSTRAINT_COUNT = 480
export const SYSTEM_CONSTRAINT_CURSOR = 484
/** The allocators of the two contact caches, within the physics system. */
export const SYSTEM_CACHE_1 = 348
export const SYSTEM_CACHE_2 = 392
export const SYSTEM_WRITE_CACHE_INDEX = 436
/** During a step, the addresses of the cache that the last one wrote, and of the other. */
export const SYSTEM_READ_CACHE = 440
export const SYSTEM_WRITE_CACHE = 444
export const CACHE_SIZE = 4
export const CACHE_USED = 8

// The structures that this backend shares with its step module.

/** The address and the length of the raw contacts of a step. */
export const ROOM_CONTACTS = 0
export const ROOM_MAX_CONTACTS = 4
/** A block for what lasts one step, the bytes that it offers from its first cache line on, and those that this step has asked for. */
export const ROOM_STEP_BLOCK = 8
export const ROOM_STEP_BYTES = 12
export const ROOM_STEP_USED = 16
/** The addresses of the two arenas that a step fills, and a lock that is 1 while a thread extends either. */
export const ROOM_WRITE_CACHE = 20
export const ROOM_CONSTRAINTS = 24
export const ROOM_LOCK = 28
/** The last extra block for that, which begins with the address of the one before. */
export const ROOM_STEP_EXTRA_BLOCKS = 32
export const ROOM_BYTES = 36

/** The address that the offsets in every arena count from. It is not 0, which Jolt would take for a failure to allocate. */
export const ARENA_BASE = 64
/** An arena: the settings of src/arena.ts, and its main block with the bytes in that, less the margin. */
export const ARENA_CURSOR_AT = 0
export const ARENA_SIZE_AT = 4
export const ARENA_LIMIT = 8
export const ARENA_MARGIN = 12
export const ARENA_BLOCK = 16
export const ARENA_BLOCK_BYTES = 20
/** The last extra block, which begins with the address of the one before, and the bytes in all blocks. */
export const ARENA_EXTRA_BLOCKS = 24
export const ARENA_BYTES = 28
/** The offsets at which the margin of the block in use begins and ends. */
export const ARENA_MARK = 32
export const ARENA_END = 36
export const ARENA_RECORD_BYTES = 40

/** One for the world. */
export const WORLD_CONTACT_COUNT = 0
export const WORLD_FELL_ASLEEP_COUNT = 4
export const WORLD_SECONDS = 8
export const WORLD_GRAVITY = 12
/** 1 if any contact of this step has a sub-body's number in its count of points, from `CONTACT_SUB_BODY_SHIFT` up. */
export const WORLD_HAS_SUB_BODIES = 24
/** How many bodies were awake when the step began. */
export const WORLD_AWAKE_COUNT = 28
/** How many workers may take part in this step. */
export const WORLD_WORKER_COUNT = 32
/** How many threads have taken their scratch memory. */
export const WORLD_THREAD_COUNT = 36
/** The address of the system's count of iterations, and a lock that is 1 while a thread changes any count. */
export const WORLD_SYSTEM_ITERATIONS = 40
export const WORLD_EFFORT_LOCK = 44
/** The address of the table of methods of each of the step module's collectors. */
export const WORLD_HIT_METHODS = 48
export const WORLD_PROBE_METHODS = 52
export const WORLD_NEIGHBOUR_METHODS = 56
/** A number that differs from step to step. */
export const WORLD_STEP = 60
/** When the broad phase last sorted its trees: see wasm/broad-phase.ts. */
export const WORLD_IDLE_STEPS = 64
export const WORLD_UNSORTED_STEPS = 68
export const WORLD_SORTED_SLOTS = 72
export const WORLD_SORTED_COST = 76
/** How many of the bodies in the result have joints. */
export const WORLD_JOINTED_COUNT = 80
/** The solver's list of plans that threads share, and its length. Then the same for the plans that one thread takes whole. */
export const WORLD_SPLIT_PLANS = 84
export const WORLD_SPLIT_PLAN_COUNT = 88
export const WORLD_WHOLE_PLANS = 92
export const WORLD_WHOLE_PLAN_COUNT = 96
/** The table of methods of the collector that removes inner edges. */
export const WORLD_EDGE_METHODS = 100
/** How many bodies in the moving tree are not dynamic. */
export const WORLD_MOVING_FLOORS = 104
/** The number of steps so far. Unlike `WORLD_STEP`, a snapshot restores it. */
export const WORLD_AGE = 108
export const WORLD_BYTES = 112
export const CONTACT_SUB_BODY_SHIFT = 8

/** One for each of the broad phase's trees: the address of its list of bodies, its number of slots, and of empty ones. */
export const TREE_BODIES = 0
export const TREE_SLOTS = 4
export const TREE_HOLES = 8
/** The node that holds all others. */
export const TREE_ROOT = 12
export const TREE_NODES = 16
export const NODE_BYTES = 96
export const SORT_ENTRY_BYTES = 16

/** In the tables of a hull: the x of four vectors, then their y, and then their z. */
export const HULL_FOUR_BYTES = 48

/** One for each thread, in whole cache lines. It begins with a query and four vectors, for the search of a mesh. */
export const SCRATCH_QUERY = 0
export const SCRATCH_COLLECTOR = 8656
/** Six vectors, for the arguments of one call. */
export const SCRATCH_VECTORS = 8672
/** For a search that runs within a call of the first collector. */
export const SCRATCH_INNER_COLLECTOR = 8768
/** For the search of a seam: three vectors, one of Jolt's boxes, and a box of the broad phase's trees. */
export const SCRATCH_SEAM = 8784
export const SCRATCH_SEAM_BOX = 8832
export const SCRATCH_TREE_BOX = 8864
/** Twice 64 vectors. */
export const SCRATCH_POLYGONS = 8960
/** A hit that a stand-in has found, and then the room of its search. */
export const SCRATCH_HIT = 11008
/** The same, for a search that runs within a call of the first collector. */
export const SCRATCH_INNER_HIT = 13568
/** For the contact solver's making of one constraint. */
export const SCRATCH_CONSTRAINT = 16128
/** Three vectors and a collector, which last for a pair of bodies. */
export const SCRATCH_BODY_VECTORS = 16448
export const SCRATCH_EDGE_COLLECTOR = 16496
/** Nine vectors, with the corners of four triangles of a mesh. */
export const SCRATCH_FOUR_TRIANGLES = 16512
/** The addresses of the bodies of 64 pairs that the broad phase has found, and a word that nothing reads. */
export const SCRATCH_PAIRS = 16656
export const SCRATCH_PAIRS_END = 17168
/** What a thread holds back: 32 raw contacts, and as many constraints with two words for each. */
export const SCRATCH_HELD_CONTACTS = 17216
export const SCRATCH_HELD_ENTRIES = 18496
export const SCRATCH_HELD_CONSTRAINTS = 18752
/** 32 hits that the triangle tests have put off. */
export const SCRATCH_PUT_OFF = 24896
export const SCRATCH_PUT_OFF_END = 28992
export const THREAD_SCRATCH_BYTES = 28992

/** One for each group of joints. It begins with the address that core's solver takes. */
export const GROUP_SOLVER = 0
/** 1 if its island is split among threads in this step. */
export const GROUP_IS_SPLIT = 4
/** The number of its dynamic bodies, and their addresses. */
export const GROUP_BODY_COUNT = 8
export const GROUP_BODIES = 12

/** One for each collider id. */
export const COLLIDER_FRICTION = 0
export const COLLIDER_RESTITUTION = 4
/** One byte each. */
export const COLLIDER_LAYER = 8
export const COLLIDER_FRICTION_RULE = 9
export const COLLIDER_RESTITUTION_RULE = 10
export const COLLIDER_IS_CONVEYOR = 11
/** The address of a count that is followed by that many ids in rising order, or 0. */
export const COLLIDER_EXCLUDED = 12
export const COLLIDER_MASK = 16
/** Three floats, in the frame of its body. */
export const COLLIDER_SURFACE_VELOCITY = 32
export const COLLIDER_BYTES = 48

/** One for each body, followed by its parts. */
export const RECORD_PART_COUNT = 0
/** The bits of a sub-shape id that are the index of a part. */
export const RECORD_PART_MASK = 4
/** How many parts, from the first, must be looked at to see every collider. */
export const RECORD_COLLIDER_SPAN = 8
/** 1 if any of its colliders refuses a layer or another collider. */
export const RECORD_FILTERED = 12
export const RECORD_LINEAR_DAMPING = 16
export const RECORD_ANGULAR_DAMPING = 20
/** The address of the next Jolt body if core's body is made of several, or 0. */
export const RECORD_NEXT_SUB_BODY = 24
/** The two bytes that `MOTION_VELOCITY_ITERATIONS` begins each step with, and then core's `limit` in two more. */
export const RECORD_ITERATIONS = 28
export const RECORD_EFFORT_LIMIT = 30
/** The least slop of its parts, if it is dynamic. */
export const RECORD_SLOP = 32
/** Metres by which it is moved after this step, and a lock that is 1 while a thread writes that. */
export const RECORD_PUSH = 36
export const RECORD_LOCK = 48
/** One byte, which is 1 once its joints have advanced its spin in this step. */
export const RECORD_IS_JOINTED = 52
/** One byte, which is 1 once it has been found to roll on a line in this step. */
export const RECORD_IS_ON_RIM = 53
/** One byte, which is 1 if `RECORD_SIMPLICES` follows its only part. */
export const RECORD_KEEPS_SIMPLICES = 54
/** It lies within this radius of a line through its centre, which runs to either side by a vector in its own frame. */
export const RECORD_RADIUS = 56
export const RECORD_SHAFT = 60
export const RECORD_PARTS = 72
/** Two lists, for a dynamic body that is one hull: see wasm/narrow-phase/simplices.ts. */
export const RECORD_SIMPLICES = 96
export const SIMPLEX_LIST_BYTES = 120

export const PART_COLLIDER = 0
/** In the body's frame. That of a convex part is its centre. */
export const PART_POSITION = 4
/** That of a sphere, a capsule or a cylinder, or 0. */
export const PART_ROLLING_RADIUS = 16
/** One byte. */
export const PART_IS_TWO_SIDED = 20
export const PART_BYTES = 24
