/** `[x, y, z]`. */
export type Vec3 = [x: number, y: number, z: number]

/** `[x, y, z, w]`. */
export type Quat = [x: number, y: number, z: number, w: number]

/** Three numbers that are only read: an array, a typed array or `vector.toArray()`. */
export type Vec3Like = ArrayLike<number>

/** Four numbers that are only read. They need not be normalised. */
export type QuatLike = ArrayLike<number>

/** Any array of numbers that can be written. */
export type Numbers = { [index: number]: number }
