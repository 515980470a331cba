// Only + − × ÷ and square roots, which every platform rounds alike.

export const HALF_TURN: f64 = Math.PI
export const FULL_TURN: f64 = 2 * Math.PI
/** The tangent of 22.5°. */
const SERIES_RANGE: f64 = 0.41421356237309503

// Wasm's own minimum and maximum order NaNs and signed zeros, which takes several times as long.

export function least(a: f64, b: f64): f64 {
  return a < b ? a : b
}

export function most(a: f64, b: f64): f64 {
  return a > b ? a : b
}

export function clamp(value: f64, low: f64, high: f64): f64 {
  return value < low ? low : value > high ? high : value
}

/** Within 3e-9 rad. */
export function atan2(y: f64, x: f64): f64 {
  const small = least(abs(x), abs(y))
  const large = most(abs(x), abs(y))
  if (large === 0) return 0
  const isFar = small > SERIES_RANGE * large
  const t = isFar ? (small - large) / (small + large) : small / large
  const s = t * t
  const tail = 1.0 / 9 - s * (1.0 / 11 - s * (1.0 / 13 - s * (1.0 / 15 - s * (1.0 / 17))))
  let angle = t * (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * tail))))
  if (isFar) angle += HALF_TURN / 4
  if (abs(y) > abs(x)) angle = HALF_TURN / 2 - angle
  return copysign(x < 0 ? HALF_TURN - angle : angle, y)
}

/** sin(x) / x, given x². Within 3e-6 up to a quarter turn. */
export function sinc(squared: f64): f64 {
  return 1 - squared * (1.0 / 6 - squared * (1.0 / 120 - squared * (1.0 / 5040 - squared * (1.0 / 362880))))
}

/** cos(x), given x². Within 3e-5 up to a quarter turn. */
export function cosine(squared: f64): f64 {
  return 1 - squared * (0.5 - squared * (1.0 / 24 - squared * (1.0 / 720 - squared * (1.0 / 40320))))
}
