// Short names for arithmetic on four floats. Only the SIMD build may reach them.

export function add(first: v128, second: v128): v128 {
  return f32x4.add(first, second)
}

export function sub(first: v128, second: v128): v128 {
  return f32x4.sub(first, second)
}

export function mul(first: v128, second: v128): v128 {
  return f32x4.mul(first, second)
}

export function allX(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 0, 0, 0, 0)
}

export function allY(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 1, 1, 1, 1)
}

export function allZ(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 2, 2, 2, 2)
}

/** Four dot products, of vectors that are given coordinate by coordinate. */
export function dots(aX: v128, aY: v128, aZ: v128, bX: v128, bY: v128, bZ: v128): v128 {
  return add(add(mul(aX, bX), mul(aY, bY)), mul(aZ, bZ))
}
