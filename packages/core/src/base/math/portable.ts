// The elementary functions, with the same bits in every JavaScript engine. Those of `Math` may round as each engine likes,
// so these use only +, −, ×, ÷, % and the square root, whose results IEEE 754 fixes. All are right to 3 ulp or so.

import { ANY_DOUBLE } from './double.js'

// The exported functions are small enough to be inlined, and hand their numbers to the long ones in this object,
// because V8 boxes a fraction that is passed to a function it has not inlined.
const passed = { x: ANY_DOUBLE, y: ANY_DOUBLE }
type Pair = typeof passed

/** π/2 as a sum. The first two terms have so few bits that their products with up to `MAX_QUARTERS` are exact. */
const QUARTER_HIGH = 1.5707963267341256
const QUARTER_MIDDLE = 6.077100506303966e-11
const QUARTER_LOW = 2.0222662487959506e-21
const MAX_QUARTERS = 2 ** 20

/** ln 2 as a sum, in the same way. */
const LN2_HIGH = 0.6931471803691238
const LN2_LOW = 1.9082149292705877e-10
/** Beyond this, e to the power is 0 or infinite in double precision. */
const MAX_EXPONENT = 746

/** The arctangents of 0, 1/8, 2/8 and so on to 1. */
const ARCTANGENTS = [
  0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061, 0.5585993153435624,
  0.6435011087932844, 0.7188299996216245, 0.7853981633974483,
]

/** Takes the angle `x` to the point (`x`, `y`) on the unit circle. */
function toCircle(): Pair {
  return Math.abs(passed.x) < Math.PI / 4 ? toNearCircle() : toFarCircle()
}

/** By Taylor series, for an angle up to π/4. */
function toNearCircle(): Pair {
  const r = passed.x
  const s = r * r
  let odd = 1 / 6227020800 - s * (1 / 1307674368000 - s * (1 / 355687428096000))
  odd = 1 / 6 - s * (1 / 120 - s * (1 / 5040 - s * (1 / 362880 - s * (1 / 39916800 - s * odd))))
  let even = 1 / 479001600 - s * (1 / 87178291200 - s * (1 / 20922789888000))
  even = 1 / 2 - s * (1 / 24 - s * (1 / 720 - s * (1 / 40320 - s * (1 / 3628800 - s * even))))
  passed.x = 1 - s * even
  passed.y = r - r * s * odd
  return passed
}

/** Takes whole quarter turns off the angle, and turns the point by them afterwards. */
function toFarCircle(): Pair {
  // The error of this remainder is less than the angle's own rounding.
  const angle = Math.abs(passed.x) > MAX_QUARTERS ? passed.x % (2 * Math.PI) : passed.x
  const quarters = Math.floor(angle * (2 / Math.PI) + 0.5)
  const rest = angle - quarters * QUARTER_HIGH - quarters * QUARTER_MIDDLE - quarters * QUARTER_LOW
  passed.x = rest
  const { x: cosine, y: sine } = toNearCircle()
  const sign = quarters & 2 ? -1 : 1
  passed.x = sign * (quarters & 1 ? -sine : cosine)
  passed.y = sign * (quarters & 1 ? cosine : sine)
  return passed
}

const isNegative = (x: number): boolean => x < 0 || (x === 0 && 1 / x < 0)

/** Takes the point (`x`, `y`) to its angle `x`, by a Taylor series about the nearest slope in `ARCTANGENTS`. */
function toAngle(): Pair {
  const { x, y } = passed
  const across = Math.abs(x)
  const up = Math.abs(y)
  let slope = up > across ? across / up : up / across
  if (up === across) slope = up === 0 ? 0 : 1
  const eighths = (slope * 8 + 0.25) | 0
  const r = eighths === 0 ? slope : (slope - eighths / 8) / (1 + (slope * eighths) / 8)
  const s = r * r
  const odd = 1 / 3 - s * (1 / 5 - s * (1 / 7 - s * (1 / 9 - s * (1 / 11 - s * (1 / 13 - s * (1 / 15))))))
  let angle = ARCTANGENTS[eighths] + (r - r * s * odd)
  if (up > across) angle = Math.PI / 2 - angle
  if (isNegative(x)) angle = Math.PI - angle
  passed.x = isNegative(y) ? -angle : angle
  return passed
}

/** Takes `x` to its exponential `x`, and to that less 1 as `y`. */
function toExponential(): Pair {
  return Math.abs(passed.x) < Math.LN2 / 2 ? toNearExponential() : toFarExponential()
}

/** By a Taylor series, for up to half a doubling. */
function toNearExponential(): Pair {
  const r = passed.x
  let sum = 1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800 + r * (1 / 479001600 + r * (1 / 6227020800))))
  sum = 1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * sum))))))
  passed.y = r + r * r * sum
  passed.x = 1 + passed.y
  return passed
}

/** Takes whole doublings off the exponent, and multiplies by them afterwards. */
function toFarExponential(): Pair {
  const x = Math.max(-MAX_EXPONENT, Math.min(passed.x, MAX_EXPONENT))
  const doublings = Math.floor(x * Math.LOG2E + 0.5)
  passed.x = x - doublings * LN2_HIGH - doublings * LN2_LOW
  const rise = toNearExponential().y
  // The power of two comes as two factors, since it may be out of range where the result is not.
  const first = twoToThe(doublings >> 1)
  const second = twoToThe(doublings - (doublings >> 1))
  const power = first * second
  passed.x = (1 + rise) * first * second
  passed.y = power < Number.MAX_SAFE_INTEGER ? rise * power + (power - 1) : passed.x - 1
  return passed
}

function twoToThe(whole: number): number {
  let power = 1
  let factor = whole < 0 ? 0.5 : 2
  for (let bits = Math.abs(whole); bits > 0; bits >>= 1) {
    if (bits & 1) power *= factor
    factor *= factor
  }
  return power
}

/** Takes `x` to its natural logarithm, by the series of 2 artanh((x − 1) / (x + 1)) once `x` is scaled to near 1. */
function toLogarithm(): Pair {
  let { x } = passed
  if (!(x > 0 && x < Number.POSITIVE_INFINITY)) {
    passed.x = x === 0 ? Number.NEGATIVE_INFINITY : Math.sqrt(x)
    return passed
  }
  let doublings = 0
  for (; x > Math.SQRT2; x /= 2) doublings++
  for (; x < Math.SQRT1_2; x *= 2) doublings--
  const r = (x - 1) / (x + 1)
  const s = r * r
  let sum = 0
  for (let odd = 21; odd > 1; odd -= 2) sum = s * (1 / odd + sum)
  passed.x = doublings * LN2_HIGH + (2 * r + (2 * r * sum + doublings * LN2_LOW))
  return passed
}

/** The cosine as `x` and the sine as `y`, for the price of one. The result is overwritten by any function here. */
export function pointOnCircle(angle: number): Readonly<Pair> {
  passed.x = angle
  return toCircle()
}

/** The sine. */
export function sin(angle: number): number {
  passed.x = angle
  return toCircle().y
}

/** The cosine. */
export function cos(angle: number): number {
  passed.x = angle
  return toCircle().x
}

/** The tangent. */
export function tan(angle: number): number {
  const { x, y } = pointOnCircle(angle)
  return y / x
}

/** The angle of the point (`x`, `y`), from −π to π. */
export function atan2(y: number, x: number): number {
  passed.x = x
  passed.y = y
  return toAngle().x
}

/** The arctangent. */
export function atan(slope: number): number {
  return atan2(slope, 1)
}

/** The arcsine. */
export function asin(sine: number): number {
  return atan2(sine, Math.sqrt((1 - sine) * (1 + sine)))
}

/** The arccosine. */
export function acos(cosine: number): number {
  return atan2(Math.sqrt((1 - cosine) * (1 + cosine)), cosine)
}

/** e to the power `x`. */
export function exp(x: number): number {
  passed.x = x
  return toExponential().x
}

/** `exp(x) − 1`, with all its digits near 0 too. */
export function expm1(x: number): number {
  passed.x = x
  return toExponential().y
}

/** The natural logarithm. */
export function log(x: number): number {
  passed.x = x
  return toLogarithm().x
}

/** The length of a vector of two to four numbers. */
export function hypot(x: number, y: number, z = 0, w = 0): number {
  const squared = x * x + y * y + z * z + w * w
  if (squared > 1e-280 && squared < 1e280) return Math.sqrt(squared)
  // The squares may have overflowed or vanished.
  const most = Math.max(Math.abs(x), Math.abs(y), Math.abs(z), Math.abs(w))
  if (most === 0 || most === Number.POSITIVE_INFINITY) return most
  return most * Math.sqrt((x / most) ** 2 + (y / most) ** 2 + (z / most) ** 2 + (w / most) ** 2)
}
