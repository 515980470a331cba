// What the backend keeps in the heap for itself, in words. A `btRigidBody` and a `btPersistentManifold` hold the same
// in more than twice the room, and a step spends much of its time waiting for memory.
// The kernel compiles this file too, so it holds nothing but whole numbers.

// A body, or a part that is not a whole body. It begins as a btTransform does.
export const BODY_BASIS = 0
export const BODY_ORIGIN = 12
export const BODY_POSE_WORDS = 16
export const BODY_ROTATION = 16
export const PART_INDEX = 20
/** Of the sphere around its origin that holds it. Infinite for a surface. */
export const PART_RADIUS = 21
/** Doubles, as in its `WorldPart`. There each is an object of its own, which is seldom in the cache. */
export const PART_INNER_RADIUS = 22
export const PART_OUTER_RADIUS = 24
/** A part's bounding box, and the wider one that Bullet's tree has for it: min x, y, z, then max x, y, z. */
export const PART_BOX = 26
export const PART_LEAF_BOX = 32
export const BODY_LINEAR = 38
export const BODY_ANGULAR = 41
export const BODY_FORCE = 44
export const BODY_TORQUE = 47
export const BODY_INVERSE_MASS = 50
export const BODY_GRAVITY_SCALE = 51
export const BODY_LINEAR_DAMPING = 52
export const BODY_ANGULAR_DAMPING = 53
export const BODY_MAX_SPEED = 54
export const BODY_MAX_ANGULAR_SPEED = 55
/** About its own axes. */
export const BODY_INVERSE_INERTIA = 56
/** How far its furthest point is from its origin. */
export const BODY_RADIUS = 59
/** The pose from which the sleep test measures. */
export const BODY_STILL_ORIGIN = 60
export const BODY_STILL_ROTATION = 63
/** Even, so that the doubles are aligned. */
export const BODY_WORDS = 68

// A point of a manifold.
export const POINT_ON_A = 0
/** The point on B lies this far behind that on A, along the normal. */
export const POINT_GAP = 3
/** What the solver ended with, and starts from: the impulse along the normal, and that of friction as a vector. */
export const POINT_IMPULSE = 4
export const POINT_FRICTION = 5
/** Its offset from the part that moves. This matches a new point with an old one. */
export const POINT_ARM = 8
/** Where it lies on A in A's frame, and how far B's surface is along the normal from B's origin. */
export const POINT_LOCAL_ON_A = 11
export const POINT_HEIGHT_OF_B = 14
export const POINT_WORDS = 15

// A manifold.
export const MANIFOLD_COUNT = 0
/** From B toward A: in the world, and in B's frame. */
export const MANIFOLD_NORMAL = 1
export const MANIFOLD_LOCAL_NORMAL = 4
/** Three reference points, in B's frame when the manifold was made: A's origin, and the ends of two of A's axes at its outer radius. */
export const MANIFOLD_REFERENCE_POINTS = 7
export const MANIFOLD_POINTS = 16
export const MANIFOLD_CAPACITY = 4
/** 1 in a step in which locked axes keep its bodies from parting. */
export const MANIFOLD_IS_WEDGED = MANIFOLD_POINTS + MANIFOLD_CAPACITY * POINT_WORDS
export const MANIFOLD_WORDS = MANIFOLD_IS_WEDGED + 1

// The fractions that the kernel's functions take. They are doubles, and these are their indices.
export const ARGUMENT_SECONDS = 0
/** The share of an overlap that the step corrects. */
export const ARGUMENT_ERROR_REDUCTION = 1
export const ARGUMENT_FRICTION = 2
export const ARGUMENT_BOUNCINESS = 3
export const ARGUMENT_BOUNCE_THRESHOLD = 4
/** What the step's forces and conveyors add to the velocity of A against B. */
export const ARGUMENT_GAIN = 5
export const ARGUMENT_COUNT = 8

// What `addRows` returns: the count of friction rows, plus the first for each overlap, plus the second if any point bounces.
export const ADDED_OVERLAP = 16
export const ADDED_BOUNCE = 256
