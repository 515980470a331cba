/** `[x, y, z]`. */
export type Vec3 = [x: number, y: number, z: number]

/** `[x, y, z, w]`. */
export type Quat = [x: number, y: number, z: number, w: number]

/** Three numbers that are only read: an array, a typed array or `vector.toArray()`. */
export type Vec3Like = ArrayLike<number>

/** Four numbers that are only read. They need not be normalised. */
export type QuatLike = ArrayLike<number>

/** A three.js `Vector3`, or any other object with these keys that is neither a quaternion nor an `Euler`. */
export interface Vec3Object {
  x: number
  y: number
  z: number
  w?: never
  isEuler?: never
}

/** A three.js `Quaternion`, or any other object with these keys. */
export interface QuatObject {
  x: number
  y: number
  z: number
  w: number
}

/** A list whose length the compiler does not know. A tuple has the key `0`, and so does a literal where a tuple may stand. */
export type UnsizedList<Item = number> = ArrayLike<Item> & { readonly 0?: never }

/** A vector that the game gives: `[x, y, z]`, a typed array or a three.js `Vector3`. It is copied. */
export type Vec3Input = Readonly<Vec3> | UnsizedList | Readonly<Vec3Object>

/** A rotation that the game gives: `[x, y, z, w]`, a typed array or a three.js `Quaternion`, of any length. It is copied. */
export type QuatInput = Readonly<Quat> | UnsizedList | Readonly<QuatObject>

/** A position and a rotation that the game gives. */
export interface PoseInput {
  readonly position: Vec3Input
  readonly rotation: QuatInput
}

/** What the game gives to be filled with a vector: an array, a typed array or a three.js `Vector3`. */
export type Vec3Output = Vec3 | number[] | Float32Array | Float64Array | Vec3Object

/** What the game gives to be filled with a rotation: an array, a typed array or a three.js `Quaternion`. */
export type QuatOutput = Quat | number[] | Float32Array | Float64Array | QuatObject

/** What a function returns that fills `out`: that, or without one a `New`. */
export type Filled<Out, New = Vec3> = Out extends undefined ? New : NoInfer<Out>

/** Points or other vectors that the game gives: a flat list x, y, z, x, y, z…, or a list of vectors. */
export type Vec3ListInput = ArrayLike<number> | readonly Vec3Input[]

/** Any array of numbers that can be written. */
export type Numbers = { [index: number]: number }
