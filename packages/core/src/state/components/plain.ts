import type { QuatInput, QuatLike, Vec3Input, Vec3Like } from '../../base/math/types.js'
import type { Shape, ShapeInput } from '../../geometry/shapes/shape.js'

/** Settings as plain data, which is how they are checked, read back and saved: every vector and rotation is an array. */
export type Plain<T, Vector = Vec3Like, Rotation = QuatLike> = Vec3Input extends T
  ? Vector | Exclude<T, Vec3Input>
  : QuatInput extends T
    ? Rotation | Exclude<T, QuatInput>
    : ShapeInput extends T
      ? Shape | Exclude<T, ShapeInput>
      : PlainMembers<T, Vector, Rotation>

type PlainMembers<T, Vector, Rotation> = T extends ArrayLike<number | string | boolean> | CallableFunction
  ? T
  : { [Key in keyof T]: Plain<T[Key], Vector, Rotation> }
