import type { Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import {
  box,
  capsule,
  createContext,
  cylinder,
  expectNear,
  onEachBackend,
  seededRandom,
  sphere,
  turn,
} from '../context.js'
import { boxHull, flatField, gridMesh } from './surfaces.js'

/** Each with its thickness in metres. */
const flatThings: [string, Shape, number][] = [
  ['coin', cylinder(0.012, 0.001), 0.002],
  ['card', box(0.03, 0.001, 0.045), 0.002],
  ['plate', cylinder(0.12, 0.005), 0.01],
  ['tile', boxHull(0.05, 0.002, 0.05), 0.004],
  ['board', box(0.6, 0.01, 0.3), 0.02],
]
const smallThings: [string, Shape, number][] = [
  ['grain', box(0.001), 0.002],
  ['bead', sphere(0.001), 0.002],
  ['match', capsule(0.001, 0.02), 0.002],
]
const floors: [string, { shape: Shape; position?: number[] }][] = [
  ['box', { shape: box(20, 0.5, 20), position: [0, -0.5, 0] }],
  ['mesh', { shape: gridMesh(20, 2) }],
  ['heightfield', { shape: flatField(41, 1) }],
]

onEachBackend('thin things', (backend) => {
  test.each(floors)('dropped on a %s, they lie on its surface', async (_, floor) => {
    const { spawn, run, position } = await createContext(backend)
    const random = seededRandom(3)
    spawn(floor)
    const dropped = [...flatThings, ...smallThings].flatMap(([name, shape, thickness], column) =>
      [0, 1, 2, 3].map((row) => {
        const rotation = turn([Math.SQRT1_2, 0, Math.SQRT1_2], 0.2 + 0.6 * random())
        const at = [column * 4 - 14.2, 0.6 + random(), row * 4 - 6.3]
        const body = { angularVelocity: [3 * random(), 0, 3 * random()] }
        return { name, thickness, entity: spawn({ shape, position: at, rotation, body }) }
      }),
    )
    run(240)
    for (const { name, thickness, entity } of dropped) {
      expect.soft(Math.abs(position(entity)[1] - thickness / 2) / thickness, name).toBeLessThan(0.1)
    }
  })

  test.each([30, 60])('stacks of ten keep their height at %i ticks a second', async (tickRate) => {
    const { spawn, run, position, ground } = await createContext(backend, { tickRate })
    const random = seededRandom(tickRate)
    ground()
    const stacks = flatThings.map(([name, shape, thickness], column) => {
      const pieces = Array.from({ length: 10 }, (_, level) => {
        const at = [column * 2 + thickness * random(), (level + 0.5) * thickness * 1.1, thickness * random()]
        return spawn({ shape, position: at, rotation: turn([0, 1, 0], 0.2 * random()), body: {} })
      })
      return { name, thickness, top: pieces[9] }
    })
    run(3 * tickRate)
    for (const { name, thickness, top } of stacks) {
      expect.soft(Math.abs((position(top)[1] + thickness / 2) / (10 * thickness) - 1), name).toBeLessThan(0.1)
    }
  })

  test.each(flatThings)('a %s that starts half sunk comes up to the surface', async (_, shape, thickness) => {
    const { spawn, run, position, ground } = await createContext(backend)
    ground()
    const thing = spawn({ shape, position: [0.3, 0, 0.2], body: {} })
    run(60)
    expectNear(position(thing)[1], thickness / 2, thickness / 10)
  })
})
