/** Triangles in one mesh. */
export const MAX_TRIANGLES = 2_000_000

/** Vertices in one mesh: enough for the largest one without shared vertices. */
export const MAX_VERTICES = 3 * MAX_TRIANGLES

export const MAX_HEIGHT_SAMPLES = 4097 * 4097

/** Points given for one hull. */
export const MAX_HULL_POINTS = 1_000_000

/** Corners that a hull keeps, which is as many as Jolt takes. */
export const MAX_HULL_CORNERS = 256

/** Shapes in one compound, those of nested compounds included. */
export const MAX_COMPOUND_PARTS = 16_384

/** Compounds within compounds. */
export const MAX_COMPOUND_DEPTH = 32

/** Metres, after scaling: the least thickness of a solid, and the least length of a mesh or heightfield. */
export const MIN_SIZE = 1e-4

/** Metres, after scaling: the most that a shape may measure along any of its axes. */
export const MAX_SIZE = 1e5

/** Metres, after scaling: how far from its entity a shape may lie. */
export const MAX_OFFSET = 1e6

/** Metres. What a flat mesh or heightfield is given where it must be a solid. */
export const FLAT_THICKNESS = 0.01

/** How far the hulls of a mesh on a dynamic body may stray from it, as a share of its longest side. */
export const MESH_TOLERANCE = 0.02

/** Hulls for one mesh on a dynamic body. One that needs more is followed less closely. */
export const MAX_MESH_HULLS = 128

/** What a concave mesh on a dynamic body is given where it has no thickness, as a share of its longest side. */
export const SHELL_THICKNESS = 0.01
