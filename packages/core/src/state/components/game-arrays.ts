import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { POSE_ROTATION, POSE_SCALE } from '../../base/math/pose.js'

/** A `Float32Array` for each axis, indexed by slot. Other keys are left alone. */
export type AxisArrays<Axis extends string> = Readonly<Record<Axis, Float32Array>>

/** Arrays that the game has already. They become the live fields of `Transform`. */
export interface TransformArrays {
  position?: AxisArrays<'x' | 'y' | 'z'>
  /** A quaternion. */
  rotation?: AxisArrays<'x' | 'y' | 'z' | 'w'>
  scale?: AxisArrays<'x' | 'y' | 'z'>
}

/** One of the game's arrays. */
export interface GameArray {
  /** For error messages. */
  name: string
  /** The number of a pose that it holds. */
  field: number
  array: Float32Array
}

function checkArray(value: unknown, name: string): Float32Array {
  if (value instanceof Float32Array) return value
  const found = check.isList(value) ? `of type ${value.constructor.name}` : check.show(value)
  throw new PhysicsError('invalid-value', `${name} must be a Float32Array, but is ${found}`, { field: name, value })
}

function checkAxes(first: number, axes: readonly string[]): check.Check<GameArray[]> {
  return (value, part) =>
    check.isRecord(value)
      ? axes.map((axis, i) => {
          const name = `${part}.${axis}`
          return { name, field: first + i, array: checkArray(value[axis], name) }
        })
      : check.refuse(part, `{ ${axes.join(', ')} }, with a Float32Array for each`, value)
}

const checkParts = check.settings<Record<keyof TransformArrays, GameArray[]>>({
  position: checkAxes(0, ['x', 'y', 'z']),
  rotation: checkAxes(POSE_ROTATION, ['x', 'y', 'z', 'w']),
  scale: checkAxes(POSE_SCALE, ['x', 'y', 'z']),
})

function overlap(a: Float32Array, b: Float32Array): boolean {
  return (
    a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength
  )
}

export const checkTransformArrays: check.Check<GameArray[]> = (value, field) => {
  const arrays = Object.values(checkParts(value, field)).flat()
  for (const [i, { name, array }] of arrays.entries()) {
    const other = arrays.slice(0, i).find((earlier) => overlap(earlier.array, array))
    if (other) throw new PhysicsError('invalid-value', `${name} shares its memory with ${other.name}`, { field: name })
  }
  return arrays
}

/** Throws unless each array has a row for every entity up to `maxEntities`. */
export function checkLengths(arrays: readonly GameArray[], maxEntities: number): void {
  for (const { name, array } of arrays) {
    if (array.length > maxEntities) continue
    const message = `${name} must have ${maxEntities + 1} elements, one more than maxEntities, but has ${array.length}`
    throw new PhysicsError('invalid-value', message, { field: name, value: array.length })
  }
}
