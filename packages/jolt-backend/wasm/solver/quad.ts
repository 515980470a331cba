// A quad holds up to four contacts that share no dynamic body, with each number of theirs side by side in one SIMD value.
// A serial quad instead holds contacts that must be solved in turn, as must those of a body that carries very many.
// A lane without a contact, and a row that a contact lacks, have no mass and no impulse, and so change nothing.

export const LANES: u32 = 4
export const MAX_POINTS: u32 = 4
/** The bytes of one number, and of one vector, for all lanes. */
export const NUMBER: usize = 16
export const VECTOR: usize = 3 * NUMBER

/** For each lane: its number of points, and the addresses of its manifold in Jolt's cache and of its bodies. */
export const POINT_COUNTS: usize = 0
export const MANIFOLDS: usize = POINT_COUNTS + NUMBER
export const BODIES_1: usize = MANIFOLDS + NUMBER
export const BODIES_2: usize = BODIES_1 + NUMBER
/** Jolt's bits for the free axes, or 0 for a body that is not dynamic. */
export const FREE_AXES_1: usize = BODIES_2 + NUMBER
export const FREE_AXES_2: usize = FREE_AXES_1 + NUMBER
/** Where velocities are read and written. Those of a body that is not dynamic are written to `SINK`. */
export const SOURCES_1: usize = FREE_AXES_2 + NUMBER
export const SOURCES_2: usize = SOURCES_1 + NUMBER
export const TARGETS_1: usize = SOURCES_2 + NUMBER
export const TARGETS_2: usize = TARGETS_1 + NUMBER
export const SINK: usize = TARGETS_2 + NUMBER
/** The address past its last row, where the next quad begins. */
export const ROWS_END: usize = SINK + 2 * NUMBER
/** One byte each: whether any body has a locked axis, and whether the quad is serial. */
export const HAS_LOCKS: usize = ROWS_END + 4
export const IS_SERIAL: usize = HAS_LOCKS + 1

export const FRICTION: usize = ROWS_END + NUMBER
export const INVERSE_MASS_1: usize = FRICTION + NUMBER
export const INVERSE_MASS_2: usize = INVERSE_MASS_1 + NUMBER
/** The direction in which each row pushes: two tangents, and the normal for the rest. */
export const TANGENT_1: usize = INVERSE_MASS_2 + NUMBER
export const TANGENT_2: usize = TANGENT_1 + VECTOR
export const NORMAL: usize = TANGENT_2 + VECTOR

/** A row is one direction in which a contact is solved. The levers and spins are those of a unit impulse on each body. */
export const EFFECTIVE_MASS: usize = 0
export const IMPULSE: usize = NUMBER
export const BIAS: usize = 2 * NUMBER
/** A point's distance from the middle of its contact. */
export const RADIUS: usize = 3 * NUMBER
export const SPIN_1: usize = 4 * NUMBER
export const SPIN_2: usize = SPIN_1 + VECTOR
export const LEVER_1: usize = SPIN_2 + VECTOR
export const LEVER_2: usize = LEVER_1 + VECTOR
export const ROW: usize = LEVER_2 + VECTOR

/** Friction along each tangent and about the normal, and then as many points as any lane has. Rows begin on cache lines. */
export const SLIDE_1: usize = (NORMAL + VECTOR + 63) & ~63
export const SLIDE_2: usize = SLIDE_1 + ROW
export const TWIST: usize = SLIDE_2 + ROW
export const POINTS: usize = TWIST + ROW
