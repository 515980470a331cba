// What decides an entity's world pose. A body has its role from the tick on which it is first simulated.

/** Its parent and its local `Transform`. */
export const FOLLOWER = 0
/** As a follower, but it is a body that must be told when it moves. */
export const STATIC = 1
/** As a follower, but that pose is a target: it is drawn where the body has got to. */
export const KINEMATIC = 2
/** The simulation. Its local `Transform` is derived from its world pose. */
export const DYNAMIC = 3

// The parts of a `Transform`, as bits.
export const POSITION = 1
export const ROTATION = 2
export const SCALE = 4
export const WHOLE = POSITION | ROTATION | SCALE
/** The change is a teleport. */
export const JUMP = 8
