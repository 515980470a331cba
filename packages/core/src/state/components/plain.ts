import type { QuatInput, QuatLike, Vec3Input, Vec3Like } from '../../base/math/types.js'
import type { Shape, ShapeInput } from '../../geometry/shapes/shape.js'

/** Settings as plain data, which is how they are checked, read back and saved: every vector and rotation is an array. */
export type Plain<T, Vector = Vec3Like, Rotation = QuatLike> =
  Vec3Input extends Extract<T, Vec3Input>
    ? Vector | Exclude<T, Vec3Input>
    : QuatInput extends Extract<T, QuatInput>
      ? Rotation | Exclude<T, QuatInput>
      : ShapeInput extends Extract<T, ShapeInput>
        ? Shape | Exclude<T, ShapeInput>
        : PlainMembers<T, Vector, Rotation>

type MethodsOf<T> = { [Key in keyof T]-?: T[Key] extends CallableFunction ? Key : never }[keyof T]

/** Lists have cases of their own, since a mapped one cannot be recursive. What has methods is no data, and stays as it is. */
type PlainMembers<T, Vector, Rotation> = T extends ArrayLike<number | string | boolean> | CallableFunction
  ? T
  : T extends readonly (infer Item)[]
    ? Item[] extends T
      ? T extends Item[]
        ? Plain<Item, Vector, Rotation>[]
        : readonly Plain<Item, Vector, Rotation>[]
      : T
    : T extends object
      ? [MethodsOf<T>] extends [never]
        ? { [Key in keyof T]: Plain<T[Key], Vector, Rotation> }
        : T
      : T
