// A solver passes a load on by one contact in each iteration, and a light body passes on only its share of a heavy one's.
// Tall stacks and large mass ratios therefore need many more iterations than the rest of a world. Core finds those islands
// between steps. It cannot foresee an impact, so an engine applies that one rule itself.

/** The most iterations that core ever asks for, and the `limit` of a body until `setEffort` gives another. */
export const MAX_EFFORT = 4096

/** Two dynamic bodies make a heavy impact if one has over this many times the other's mass, and they close fast enough. */
export const HEAVY_MASS_RATIO = 8

/** m/s. The closing speed of their centres, along the normal, from which it counts. */
export const HEAVY_IMPACT_SPEED = 0.3

/** The step of a heavy impact gets this many iterations for each unit of the mass ratio, which leaves under 1% of it. */
export const ITERATIONS_PER_MASS_RATIO = 5

/** But it gets no more than this share of the `limit` of either body. */
export const IMPACT_SHARE_OF_LIMIT = 1 / 8

/** An island that gets more iterations also gets this share of them for undoing overlaps, up to 255. */
export const OVERLAP_SHARE_OF_EFFORT = 1 / 4
