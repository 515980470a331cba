// What the space kernel and its callers share of its memory, in bytes. The kernel compiles this file too. Fractions are
// passed in memory, because V8 allocates for each one that is an argument.

// A part is a pose, of a position and a rotation in doubles, and then a shape.
export const PART_KIND = 56
/** The address of a hull's planes, a mesh, a heightfield or a triangle's corners. */
export const PART_DATA = 60
/** Three doubles: a box's half extents, a surface's scale, or else radius, half height and rounding. */
export const PART_SIZE = 64
export const PART_INNER_RADIUS = 88
export const PART_OUTER_RADIUS = 96
export const PART_BYTES = 104

export const BOX = 0
/** A cylinder with a rounding. Spheres and capsules are those without a radius. */
export const ROUND = 1
export const HULL = 2
export const TRIANGLE = 3
export const MESH = 4
export const HEIGHTFIELD = 5
/** Added to the kind of a surface. */
export const TWO_SIDED = 8

// A collider begins as a part, with the pose of its body. If it has no list of parts, it has that part's shape.
export const COLLIDER_PARTS = 104
export const COLLIDER_PART_COUNT = 108
export const COLLIDER_LAYER = 112
export const COLLIDER_IS_SENSOR = 116
export const COLLIDER_BODY = 120
export const COLLIDER_BYTES = 128

/** A hull is its number of planes, and from here on four doubles for each. */
export const HULL_PLANES = 8

export const MESH_TREE = 0
export const MESH_VERTICES = 4
export const MESH_INDICES = 8
export const MESH_HEADER_BYTES = 12

export const WELDER_VERTICES = 0
export const WELDER_INDICES = 4
export const WELDER_KEPT_VERTICES = 8
export const WELDER_VERTEX_COUNT = 12
export const WELDER_TRIANGLE_COUNT = 16
export const WELDER_HASH = 20
/** Six floats. */
export const WELDER_BOUNDS = 24
export const WELDER_RADIUS_SQUARED = 48

export const HEIGHTFIELD_COLUMNS = 0
export const HEIGHTFIELD_ROWS = 4
/** Floats: the least height, the greatest, and then the samples. */
export const HEIGHTFIELD_RANGE = 8
export const HEIGHTFIELD_SAMPLES = 16

// A node has four lanes. It begins with six rows of a float for each: min x, y, z, then max x, y, z.
/** For each lane: the offset of a node, an item with its bits inverted, or 0. The root is at offset 0. */
export const NODE_CHILDREN = 96
/** In a mesh's tree: a node's run of the sorted triangles. */
export const NODE_FIRST = 120
export const NODE_END = 124
export const NODE_BYTES = 128

/** The address of a tree's root. */
export const TREE_NODES = 0

/** A search leaves this many bytes for each item that it has found: the item, and a float that they are sorted by. */
export const FOUND_BYTES = 8

// What `findOverlaps` puts in place of that float.
export const UNSURE = 0
export const APART = 1
export const OVERLAPPING = 2

/** The most colliders that a ray can be told to leave out. */
export const MAX_SKIPPED = 8

// The arguments and results, at fixed addresses. All are doubles, but for the last three.
/** Min x, y, z, then max x, y, z. */
export const BOUNDS = 1024
export const ORIGIN = 1072
export const DIRECTION = 1096
export const EXTENTS = 1120
export const REACH = 1144
export const HIT_DISTANCE = 1152
export const HIT_POINT = 1160
export const HIT_NORMAL = 1184
export const TARGET = 1208
export const CORNERS = 1312
export const LEEWAY = 1384
export const LAYER_MASK = 1392
export const SKIPPED = 1408
/** The address of what the last search found. */
export const FOUND = 1440
