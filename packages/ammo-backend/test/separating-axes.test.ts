import { CONTACT_RANGE } from '@bitphys/core/backend'
import { expect, test } from 'vitest'
import { Body, WorldPart } from '../src/body.js'
import { isOutOfRange } from '../src/narrow-phase/separating-axes.js'
import { Face } from '../src/narrow-phase/support.js'
import { pointToWorld, writeRotation } from '../src/pose.js'
import { BODY_ORIGIN, BODY_WORDS } from '../src/records.js'

const SAMPLES = 24

test.each(['box', 'capsule', 'hull'] as const)('only triangles out of range of a %s are ruled out', (type) => {
  let seed = 1
  const next = () => {
    seed = (seed * 16807) % 2147483647
    return seed / 2147483647
  }
  const floats = new Float32Array(BODY_WORDS)
  writeRotation(floats, 0, [0.1, 0.7, -0.5, 0.5])
  floats.set([3, -2, 1], BODY_ORIGIN)
  let ruledOut = 0
  for (let trial = 0; trial < 600; trial++) {
    const size = [0.02, 0.5, 10][trial % 3]
    const radius = type === 'capsule' ? size * (0.1 + next()) : 0
    const half = [0, 1, 2].map((axis) => (type === 'capsule' && axis !== 1 ? 0 : size * next()))
    const middle = half.map((reach) => (type === 'hull' ? reach * (next() - 0.5) : 0))
    const part = new WorldPart(0, new Body(1))
    part.type = type
    part.bounds = Float64Array.from(
      [-1, 1].flatMap((side) => half.map((reach, axis) => middle[axis] + side * (reach + radius))),
    )
    const place = () => 6 * size * (next() - 0.5)
    const [a, b, c] = [0, 1, 2].map((): [number, number, number] => [place(), place(), place()])
    const triangle = new Face()
    for (const corner of [a, b, c]) pointToWorld(triangle.next(), floats, 0, corner)
    if (!isOutOfRange(floats, part, triangle)) continue

    ruledOut++
    let least = Infinity
    for (let u = 0; u <= SAMPLES; u++) {
      for (let v = 0; u + v <= SAMPLES; v++) {
        let squared = 0
        for (let axis = 0; axis < 3; axis++) {
          const along = (a[axis] * u + b[axis] * v + c[axis] * (SAMPLES - u - v)) / SAMPLES
          const beyond = Math.max(0, Math.abs(along - middle[axis]) - half[axis])
          squared += beyond * beyond
        }
        least = Math.min(least, Math.sqrt(squared) - radius)
      }
    }
    expect(least).toBeGreaterThan(CONTACT_RANGE)
  }
  expect(ruledOut).toBeGreaterThan(100)
})
