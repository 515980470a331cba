// The step module's mapping from Jolt's sub-shapes to colliders, which needs bodies of several.

import { expect, test } from 'vitest'
import { box, createContext, expectNear, sphere, turn } from '../../../tests/parity/context.js'
import { joltBackend } from '../src/index.js'

test('coplanar colliders of one body keep their own contacts and filters', async () => {
  const { spawn, ground, run, listen } = await createContext(joltBackend())
  ground({ layer: 'ground' })
  const table = spawn({ position: [0, 0.5, 0], body: {} })
  const legs = [-2, -1, 0, 1, 2].map((x) =>
    spawn({ parent: table, shape: box(), position: [x, 0, 0], collider: { ignores: x === 1 ? ['ground'] : [] } }),
  )
  const log = listen({ entity: table })
  run(20)
  expect(log.of('added').map(({ self }) => self)).toEqual(legs.toSpliced(3, 1))
  expect(log.of('removed')).toEqual([])
})

test('one small mesh serves several scales, and both choices of sides', async () => {
  const { spawn, run, position } = await createContext(joltBackend())
  const vertices = [-0.01, 0.01, -0.01, -0.01, 0.01, 0.03, 0.03, 0.01, -0.01]
  const shape = { type: 'mesh', vertices, indices: [0, 1, 2], sides: 'front' } as const
  spawn({ shape, scale: [100, 100, 100] })
  spawn({ shape, scale: [100, 50, 200], position: [10, 0, 0] })
  spawn({ shape, scale: [100, 100, 100], position: [20, 2, 0], rotation: turn([1, 0, 0], Math.PI) })
  spawn({
    shape: { ...shape, sides: 'both' },
    scale: [100, 100, 100],
    position: [30, 2, 0.5],
    rotation: turn([1, 0, 0], Math.PI),
  })
  const [high, low, behind, held] = [0, 10, 20, 30].map((x) =>
    spawn({ shape: sphere(0.25), position: [x, 2, 0], body: {} }),
  )
  run(60)
  expectNear(position(high), [0, 1.25, 0], 0.005)
  expectNear(position(low), [10, 0.75, 0], 0.005)
  expect(position(behind)[1]).toBeLessThan(-2)
  expectNear(position(held), [30, 1.25, 0], 0.005)
})

test('a ramp that starts flush with the floor is no seam', async () => {
  const { spawn, ground, run, position } = await createContext(joltBackend())
  ground()
  const angle = 0.05
  const center = [10 * Math.cos(angle) + Math.sin(angle), 10 * Math.sin(angle) - Math.cos(angle), 0]
  spawn({ shape: box(10, 1, 2), position: center, rotation: turn([0, 0, 1], angle) })
  const body = { linearVelocity: [4, 0, 0], angularVelocity: [0, 0, -8] }
  const ball = spawn({ shape: sphere(), position: [-1, 0.5, 0], body })
  run(90)
  const [x, y] = position(ball)
  expect(x).toBeGreaterThan(4)
  expectNear(y, x * Math.tan(angle) + 0.5 / Math.cos(angle), 0.005)
})
