// Vectors of three floats. All of the solver that uses SIMD is here, beside the same arithmetic without it.

import { Vector } from '../../vector'

export const FLOATS_BYTES: usize = 16
export const FLOAT_MATRIX_BYTES: usize = 3 * FLOATS_BYTES
/** The bits of the first three lanes. */
const XYZ = 7

// These are only called, and so only compiled, where there is SIMD.

function lanesOf(vector: Floats): v128 {
  return v128.load(changetype<usize>(vector))
}

function setLanes(vector: Floats, lanes: v128): void {
  v128.store(changetype<usize>(vector), lanes)
}

function addLanes(vector: Floats, lanes: v128): void {
  setLanes(vector, f32x4.add(lanesOf(vector), lanes))
}

function toYzx(lanes: v128): v128 {
  return f32x4.shuffle(lanes, lanes, 1, 2, 0, 3)
}

function toXyzz(lanes: v128): v128 {
  return f32x4.shuffle(lanes, lanes, 0, 1, 2, 2)
}

/** No result depends on its fourth float. */
@unmanaged
export class Floats {
  x: f32
  y: f32
  z: f32

  @inline
  at(index: i32): f32 {
    return load<f32>(changetype<usize>(this) + (usize(index) << 2))
  }

  @inline
  setAt(index: i32, value: f64): void {
    store<f32>(changetype<usize>(this) + (usize(index) << 2), f32(value))
  }

  @inline
  set(x: f32, y: f32, z: f32): void {
    this.x = x
    this.y = y
    this.z = z
  }

  @inline
  round(x: f64, y: f64, z: f64): void {
    if (ASC_FEATURE_SIMD) this.roundLanes(f64x2(x, y), f64x2.splat(z))
    else this.set(f32(x), f32(y), f32(z))
  }

  @inline
  roundVector(vector: Vector): void {
    const at = changetype<usize>(vector)
    if (ASC_FEATURE_SIMD) this.roundLanes(v128.load(at), v128.load64_splat(at, 16))
    else this.round(vector.x, vector.y, vector.z)
  }

  @inline
  clear(): void {
    if (ASC_FEATURE_SIMD) setLanes(this, f32x4.splat(0))
    else this.set(0, 0, 0)
  }

  /** `other` may be the engine's, whose fourth float can be anything. */
  @inline
  copy(other: Floats): void {
    if (ASC_FEATURE_SIMD) setLanes(this, toXyzz(lanesOf(other)))
    else this.set(other.x, other.y, other.z)
  }

  /** Copies it to the engine, which has a fourth float only if that repeats the third. */
  @inline
  write(out: Floats, repeatsZ: bool): void {
    if (ASC_FEATURE_SIMD) {
      if (repeatsZ) out.copy(this)
      else out.set(this.x, this.y, this.z)
    } else {
      out.set(this.x, this.y, this.z)
      if (repeatsZ) out.setAt(3, this.z)
    }
  }

  @inline
  equals(other: Floats): bool {
    if (ASC_FEATURE_SIMD) return (i32x4.bitmask(f32x4.eq(lanesOf(this), lanesOf(other))) & XYZ) === XYZ
    else return this.x === other.x && this.y === other.y && this.z === other.z
  }

  /** False if any is not a number. */
  @inline
  isBetween(low: Floats, high: Floats): bool {
    if (ASC_FEATURE_SIMD) {
      const lanes = lanesOf(this)
      return (i32x4.bitmask(v128.and(f32x4.ge(lanes, lanesOf(low)), f32x4.le(lanes, lanesOf(high)))) & XYZ) === XYZ
    } else {
      const isAbove = this.x >= low.x && this.y >= low.y && this.z >= low.z
      return isAbove && this.x <= high.x && this.y <= high.y && this.z <= high.z
    }
  }

  @inline
  setSum(a: Floats, b: Floats): void {
    if (ASC_FEATURE_SIMD) setLanes(this, f32x4.add(lanesOf(a), lanesOf(b)))
    else this.set(a.x + b.x, a.y + b.y, a.z + b.z)
  }

  @inline
  setDifference(a: Floats, b: Floats): void {
    if (ASC_FEATURE_SIMD) setLanes(this, f32x4.sub(lanesOf(a), lanesOf(b)))
    else this.set(a.x - b.x, a.y - b.y, a.z - b.z)
  }

  /** Adds the product of each float of `a` with the same of `b`. */
  @inline
  addProducts(a: Floats, b: Floats): void {
    if (ASC_FEATURE_SIMD) addLanes(this, f32x4.mul(lanesOf(a), lanesOf(b)))
    else this.add(a.x * b.x, a.y * b.y, a.z * b.z)
  }

  @inline
  addCross(a: Floats, b: Floats): void {
    if (ASC_FEATURE_SIMD) {
      const first = lanesOf(a)
      const second = lanesOf(b)
      addLanes(this, toYzx(f32x4.sub(f32x4.mul(first, toYzx(second)), f32x4.mul(toYzx(first), second))))
    } else this.add(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
  }

  /** Becomes the sum of the rows, each times its weight. */
  @inline
  setRows(matrix: FloatMatrix, weights: Floats): void {
    if (ASC_FEATURE_SIMD) setLanes(this, matrix.weighLanes(weights))
    else this.set(matrix.weigh(weights, 0), matrix.weigh(weights, 1), matrix.weigh(weights, 2))
  }

  @inline
  addRows(matrix: FloatMatrix, weights: Floats): void {
    if (ASC_FEATURE_SIMD) addLanes(this, matrix.weighLanes(weights))
    else this.add(matrix.weigh(weights, 0), matrix.weigh(weights, 1), matrix.weigh(weights, 2))
  }

  /** Adds the dot product of each row with `vector`. */
  @inline
  addDots(matrix: FloatMatrix, vector: Floats): void {
    if (ASC_FEATURE_SIMD) {
      const lanes = lanesOf(vector)
      const p = f32x4.mul(lanesOf(matrix.row(0)), lanes)
      const q = f32x4.mul(lanesOf(matrix.row(1)), lanes)
      const r = f32x4.mul(lanesOf(matrix.row(2)), lanes)
      const low = f32x4.shuffle(p, q, 0, 4, 1, 5)
      const x = f32x4.shuffle(low, r, 0, 1, 4, 4)
      const y = f32x4.shuffle(low, r, 2, 3, 5, 5)
      const z = f32x4.shuffle(f32x4.shuffle(p, q, 2, 6, 3, 7), r, 0, 1, 6, 6)
      addLanes(this, f32x4.add(f32x4.add(x, y), z))
    } else this.add(matrix.row(0).dot(vector), matrix.row(1).dot(vector), matrix.row(2).dot(vector))
  }

  @inline
  private add(x: f32, y: f32, z: f32): void {
    this.set(this.x + x, this.y + y, this.z + z)
  }

  @inline
  private dot(other: Floats): f32 {
    return this.x * other.x + this.y * other.y + this.z * other.z
  }

  @inline
  private roundLanes(xy: v128, zz: v128): void {
    setLanes(this, i64x2.shuffle(f32x4.demote_f64x2_zero(xy), f32x4.demote_f64x2_zero(zz), 0, 2))
  }
}

/** Three rows. */
@unmanaged
export class FloatMatrix {
  @inline
  row(index: i32): Floats {
    return changetype<Floats>(changetype<usize>(this) + usize(index) * FLOATS_BYTES)
  }

  @inline
  weigh(weights: Floats, column: i32): f32 {
    return this.row(0).at(column) * weights.x + this.row(1).at(column) * weights.y + this.row(2).at(column) * weights.z
  }

  @inline
  weighLanes(weights: Floats): v128 {
    const at = changetype<usize>(weights)
    const first = f32x4.mul(lanesOf(this.row(0)), v128.load32_splat(at))
    const second = f32x4.mul(lanesOf(this.row(1)), v128.load32_splat(at, 4))
    return f32x4.add(f32x4.add(first, second), f32x4.mul(lanesOf(this.row(2)), v128.load32_splat(at, 8)))
  }
}
