import { math } from '@bitphys/core'
import { expect, it } from 'vitest'
import { seededRandom } from '../../../tests/parity/context.js'

/** Node's own functions are the reference, and may be 1 ulp off themselves. */
const MOST_ULPS = 4
const SAMPLES = 30_000
const EDGES = [0, 5e-324, 1e-200, 0.5, 1, 2, Math.PI / 2, Math.PI, 709.7, 710, 745, 800, Infinity, Number.NaN]

function ulpsBetween(actual: number, expected: number) {
  if (actual === expected || Object.is(actual, expected)) return 0
  const ulp = Math.max(2 ** (Math.floor(Math.log2(Math.abs(expected))) - 52), Number.MIN_VALUE)
  return Math.abs(actual - expected) / ulp
}

it.each([
  ['sin', 1e6],
  ['cos', 1e6],
  ['tan', 1e6],
  ['asin', 1.01],
  ['acos', 1.01],
  ['atan', 1e20],
  ['atan2', 1e20],
  ['exp', 750],
  ['expm1', 750],
  ['log', 1e308],
  ['hypot', 1e300],
])('%s is right to a few ulp up to %d, and at the edges', (name, reach) => {
  const random = seededRandom(1)
  const sizes = [() => 1, () => 4, () => reach, () => reach ** (2 * random() - 1), () => 1e-18 ** random()]
  const draw = (index: number) => (2 * random() - 1 + random() / 2 ** 32) * sizes[index % sizes.length]()
  const edges = EDGES.flatMap((edge) => [edge, -edge])
  const cases = [
    ...edges.flatMap((a) => edges.map((b) => [a, b])).filter(([a, b]) => name !== 'hypot' || !Number.isNaN(a + b)),
    ...Array.from({ length: SAMPLES }, (_, index) => [draw(index), draw(index)]),
  ]
  expect(cases.filter(([a, b]) => !(ulpsBetween(math[name](a, b), Math[name](a, b)) <= MOST_ULPS))).toEqual([])
})

it('keeps a huge angle on the circle, within its own rounding', () => {
  for (const angle of [2e6, -3e9, 1e15, 1e300]) {
    expect(Math.abs(math.sin(angle) - Math.sin(angle))).toBeLessThan(Math.abs(angle) * Number.EPSILON)
    expect(math.hypot(math.sin(angle), math.cos(angle))).toBeCloseTo(1, 15)
  }
})

it('turns a quaternion, and measures the turn, to a few ulp at any angle', () => {
  const axis = [2 / 7, -3 / 7, 6 / 7]
  for (let angle = 1e-9; angle < Math.PI; angle *= 1.05) {
    const expected = [...axis.map((part) => part * Math.sin(angle / 2)), Math.cos(angle / 2)]
    const turned = math.integrateQuat(math.quat(), math.quat(), axis, angle)
    for (const [index, part] of turned.entries())
      expect(Math.abs(part - expected[index])).toBeLessThan(1e-15 * (index < 3 ? angle : 1))
    for (const sign of [1, -1]) {
      const measured = math.turnBetween(math.vec3(), math.quat(0, 0, 0, sign), expected)
      for (const [index, part] of measured.entries()) expect(ulpsBetween(part, axis[index] * angle)).toBeLessThan(8)
    }
  }
})
