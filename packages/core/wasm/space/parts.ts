// Shapes at poses, as src/kernel/space-layout.ts lays them out, and the one part that is being tested.

import {
  COLLIDER_BYTES,
  COLLIDER_IS_SENSOR,
  COLLIDER_LAYER,
  COLLIDER_PART_COUNT,
  COLLIDER_PARTS,
  PART_BYTES,
  PART_DATA,
  PART_INNER_RADIUS,
  PART_KIND,
  PART_OUTER_RADIUS,
  PART_SIZE,
  TWO_SIDED,
} from '../../src/kernel/space-layout'
import { Matrix, Quaternion, VECTOR_BYTES, Vector } from '../vector'

@unmanaged
export class Part {
  @inline
  get position(): Vector {
    return changetype<Vector>(this)
  }

  @inline
  get rotation(): Quaternion {
    return changetype<Quaternion>(changetype<usize>(this) + VECTOR_BYTES)
  }

  @inline
  get kind(): i32 {
    return load<i32>(changetype<usize>(this), PART_KIND) & ~TWO_SIDED
  }

  @inline
  get isTwoSided(): bool {
    return (load<i32>(changetype<usize>(this), PART_KIND) & TWO_SIDED) !== 0
  }

  @inline
  get data(): usize {
    return load<usize>(changetype<usize>(this), PART_DATA)
  }

  @inline
  get size(): Vector {
    return changetype<Vector>(changetype<usize>(this) + PART_SIZE)
  }

  @inline
  get innerRadius(): f64 {
    return load<f64>(changetype<usize>(this), PART_INNER_RADIUS)
  }

  @inline
  get outerRadius(): f64 {
    return load<f64>(changetype<usize>(this), PART_OUTER_RADIUS)
  }
}

@unmanaged
export class Collider extends Part {
  @inline
  get partCount(): i32 {
    return load<i32>(changetype<usize>(this), COLLIDER_PART_COUNT)
  }

  @inline
  get layer(): i32 {
    return load<i32>(changetype<usize>(this), COLLIDER_LAYER)
  }

  @inline
  get isSensor(): bool {
    return load<i32>(changetype<usize>(this), COLLIDER_IS_SENSOR) !== 0
  }

  @inline
  partAt(index: i32): Part {
    const parts = load<usize>(changetype<usize>(this), COLLIDER_PARTS)
    return changetype<Part>(parts === 0 ? changetype<usize>(this) : parts + index * PART_BYTES)
  }
}

export function colliderAt(table: usize, id: i32): Collider {
  return changetype<Collider>(table + id * COLLIDER_BYTES)
}

// Where the part that is being tested is in the world. The arithmetic is that of `composePoses` and `Placed`, to the bit.
export const position = changetype<Vector>(memory.data(24, 8))
const rotation = changetype<Quaternion>(memory.data(32, 8))
const axes = changetype<Matrix>(memory.data(72, 8))

/** `owner` is the part's collider, or the part itself if its pose is in the world. */
export function findPosition(owner: Part, part: Part): void {
  position.copy(part.position)
  if (owner === part) return
  const turn = owner.rotation
  const x = 2 * (turn.y * position.z - turn.z * position.y)
  const y = 2 * (turn.z * position.x - turn.x * position.z)
  const z = 2 * (turn.x * position.y - turn.y * position.x)
  position.set(
    owner.position.x + (position.x + turn.w * x + turn.y * z - turn.z * y),
    owner.position.y + (position.y + turn.w * y + turn.z * x - turn.x * z),
    owner.position.z + (position.z + turn.w * z + turn.x * y - turn.y * x),
  )
}

export function findAxes(owner: Part, part: Part): void {
  let turn = owner.rotation
  if (owner !== part) {
    const own = part.rotation
    rotation.set(
      turn.w * own.x + turn.x * own.w + turn.y * own.z - turn.z * own.y,
      turn.w * own.y - turn.x * own.z + turn.y * own.w + turn.z * own.x,
      turn.w * own.z + turn.x * own.y - turn.y * own.x + turn.z * own.w,
      turn.w * own.w - turn.x * own.x - turn.y * own.y - turn.z * own.z,
    )
    turn = rotation
  }
  const x = turn.x
  const y = turn.y
  const z = turn.z
  const w = turn.w
  // A rotation from an engine has unit length only to single precision, which would skew a long shape.
  const twice = 2 / (x * x + y * y + z * z + w * w)
  axes.axis(0).set(1 - twice * (y * y + z * z), twice * (x * y + z * w), twice * (x * z - y * w))
  axes.axis(1).set(twice * (x * y - z * w), 1 - twice * (x * x + z * z), twice * (y * z + x * w))
  axes.axis(2).set(twice * (x * z + y * w), twice * (y * z - x * w), 1 - twice * (x * x + y * y))
}

/** A direction of the part's own space, in the world. */
export function turn(out: Vector, local: Vector): void {
  out.clear()
  axes.addTo(out, local.x, local.y, local.z)
}

export function turnBack(out: Vector, world: Vector): void {
  out.set(axes.axis(0).dot(world), axes.axis(1).dot(world), axes.axis(2).dot(world))
}

export function toLocal(out: Vector, world: Vector): void {
  out.setDifference(world, position)
  turnBack(out, out)
}

/** Scales a vector to unit length, unless it is zero, and returns the length that it had. */
export function normalize(vector: Vector): f64 {
  const size = vector.length
  if (size > 0) vector.setScaled(vector, 1 / size)
  return size
}
