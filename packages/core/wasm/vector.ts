// The kernel has no stack and no heap of its own, so a vector is always a view of three doubles within some record.

export const VECTOR_BYTES: usize = 24

@unmanaged
export class Vector {
  x: f64
  y: f64
  z: f64

  @inline
  at(index: i32): f64 {
    return load<f64>(changetype<usize>(this) + (usize(index) << 3))
  }

  @inline
  set(x: f64, y: f64, z: f64): void {
    this.x = x
    this.y = y
    this.z = z
  }

  @inline
  clear(): void {
    this.set(0, 0, 0)
  }

  @inline
  copy(other: Vector): void {
    this.set(other.x, other.y, other.z)
  }

  @inline
  setScaled(other: Vector, factor: f64): void {
    this.set(other.x * factor, other.y * factor, other.z * factor)
  }

  @inline
  add(x: f64, y: f64, z: f64): void {
    this.set(this.x + x, this.y + y, this.z + z)
  }

  @inline
  addScaled(other: Vector, factor: f64): void {
    this.add(other.x * factor, other.y * factor, other.z * factor)
  }

  @inline
  setDifference(a: Vector, b: Vector): void {
    this.set(a.x - b.x, a.y - b.y, a.z - b.z)
  }

  /** Both have unit length. */
  @inline
  setPerpendicular(other: Vector): void {
    if (abs(other.x) > abs(other.z)) this.set(-other.y, other.x, 0)
    else this.set(0, -other.z, other.y)
    this.setScaled(this, 1 / this.length)
  }

  @inline
  setCross(a: Vector, b: Vector): void {
    this.set(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
  }

  @inline
  addCross(a: Vector, b: Vector, factor: f64): void {
    this.add((a.y * b.z - a.z * b.y) * factor, (a.z * b.x - a.x * b.z) * factor, (a.x * b.y - a.y * b.x) * factor)
  }

  @inline
  dot(other: Vector): f64 {
    return this.x * other.x + this.y * other.y + this.z * other.z
  }

  @inline
  times(x: f64, y: f64, z: f64): f64 {
    return this.x * x + this.y * y + this.z * z
  }

  @inline
  get length(): f64 {
    return sqrt(this.dot(this))
  }
}

/** Three vectors: the axes of a rotation, or the rows of a symmetric tensor. */
@unmanaged
export class Matrix {
  @inline
  axis(index: i32): Vector {
    return changetype<Vector>(changetype<usize>(this) + usize(index) * VECTOR_BYTES)
  }

  /** Sets `out` to the sum of the axes, each times its number in `weights`. */
  @inline
  apply(out: Vector, weights: Vector): void {
    const first = this.axis(0)
    const second = this.axis(1)
    const third = this.axis(2)
    out.set(
      weights.times(first.x, second.x, third.x),
      weights.times(first.y, second.y, third.y),
      weights.times(first.z, second.z, third.z),
    )
  }

  /** Adds the sum of the axes, each times its number, to `out`. */
  @inline
  addTo(out: Vector, x: f64, y: f64, z: f64): void {
    const first = this.axis(0)
    const second = this.axis(1)
    const third = this.axis(2)
    out.add(
      first.x * x + second.x * y + third.x * z,
      first.y * x + second.y * y + third.y * z,
      first.z * x + second.z * y + third.z * z,
    )
  }

  @inline
  setRotation(rotation: Quaternion): void {
    const x = rotation.x
    const y = rotation.y
    const z = rotation.z
    const w = rotation.w
    this.axis(0).set(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w))
    this.axis(1).set(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w))
    this.axis(2).set(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y))
  }
}

/** It takes the room of two vectors. */
@unmanaged
export class Quaternion {
  x: f64
  y: f64
  z: f64
  w: f64

  @inline
  at(index: i32): f64 {
    return load<f64>(changetype<usize>(this) + (usize(index) << 3))
  }

  @inline
  set(x: f64, y: f64, z: f64, w: f64): void {
    this.x = x
    this.y = y
    this.z = z
    this.w = w
  }

  /** Becomes (x, y, z, w) × `other`. */
  @inline
  setProduct(x: f64, y: f64, z: f64, w: f64, other: Quaternion): void {
    this.set(
      w * other.x + x * other.w + y * other.z - z * other.y,
      w * other.y + y * other.w + z * other.x - x * other.z,
      w * other.z + z * other.w + x * other.y - y * other.x,
      w * other.w - x * other.x - y * other.y - z * other.z,
    )
  }

  @inline
  rotate(vector: Vector): void {
    const x = 2 * (this.y * vector.z - this.z * vector.y)
    const y = 2 * (this.z * vector.x - this.x * vector.z)
    const z = 2 * (this.x * vector.y - this.y * vector.x)
    vector.add(
      this.w * x + this.y * z - this.z * y,
      this.w * y + this.z * x - this.x * z,
      this.w * z + this.x * y - this.y * x,
    )
  }

  @inline
  normalize(): void {
    const factor = 1 / sqrt(this.x * this.x + this.y * this.y + this.z * this.z + this.w * this.w)
    this.set(this.x * factor, this.y * factor, this.z * factor, this.w * factor)
  }
}
