import { isSleeping, type Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, createContext, cylinder, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { boxHull, flatField, gridMesh, resting } from './surfaces.js'

/** Metres. */
const ON_SURFACE = 0.002

/** Each with its top at y = 0. */
const floors = {
  slab: { shape: box(150, 0.5, 150), position: [0, -0.5, 0] },
  hull: { shape: boxHull(10, 0.5, 10), position: [0, -0.5, 0] },
  mesh: { shape: gridMesh(20, 0.7) },
  heightfield: { shape: flatField(20, 0.7) },
}

const dumbbell: Shape = {
  type: 'compound',
  children: [
    { shape: box(), position: [-1, 0, 0] },
    { shape: box(), position: [1, 0, 0] },
  ],
}

onEachBackend('shapes', (backend) => {
  test.each([
    ['a cube', 0.5, 0.5],
    ['a tiny cube', 0.01, 0.01],
    ['a thin plate', 0.5, 0.005],
  ])('%s rests on its true surface, as a box, a hull and a cylinder, and sleeps', async (_, wide, tall) => {
    const { spawn, run, position, physics } = await createContext(backend)
    spawn(floors.slab)
    const bodies = [box(wide, tall, wide), boxHull(wide, tall, wide), cylinder(wide, tall)].map((shape, index) =>
      spawn({ shape, position: [100 + 2 * index, tall + 0.01, -70], body: {} }),
    )
    run(90)
    for (const [index, body] of bodies.entries()) {
      expectNear(position(body), [100 + 2 * index, tall, -70], ON_SURFACE)
      expect(isSleeping(physics, body)).toBe(true)
    }
  })

  test.each([
    ['box', box()],
    ['hull', boxHull()],
  ])('a %s has tight corners', async (_, shape) => {
    const { spawn, run, position, ground } = await createContext(backend)
    ground()
    const height = Math.sqrt(3) / 2
    const rotation = turn([-Math.SQRT1_2, 0, Math.SQRT1_2], Math.acos(1 / Math.sqrt(3)))
    const body = spawn({ shape, rotation, position: [0, height + 0.01, 0], body: { lockRotation: [true, true, true] } })
    run(60)
    expectNear(position(body)[1], height, 0.005)
  })

  test('a dynamic mesh rests on a mesh, and keeps its hollow', async () => {
    const { spawn, run, position } = await createContext(backend)
    spawn(floors.mesh)
    // An open tray, 2 m wide and 0.5 m deep.
    const tray = gridMesh(4, 0.5, (x, z) => (Math.max(Math.abs(x), Math.abs(z)) === 1 ? 0.5 : 0))
    const body = spawn({ shape: tray, position: [0, 0.01, 0], body: {} })
    const ball = spawn({ shape: sphere(0.1), position: [0, 0.14, 0], body: {} })
    run(60)
    expectNear(position(body)[1], 0, ON_SURFACE)
    // Its floor is given a thickness of 1% of its width.
    expectNear(position(ball)[1], 0.12, 2 * ON_SURFACE)
  })

  test('a compound rests on its lowest parts, and has a real gap between them', async () => {
    const { spawn, run, position, ground } = await createContext(backend)
    ground()
    const body = spawn({ shape: dumbbell, position: [0, 0.51, 0], body: {} })
    const between = spawn({ shape: sphere(0.25), position: [0, 1.5, 0], body: {} })
    const onTop = spawn({ shape: sphere(0.25), position: [1, 1.26, 0], body: {} })
    run(90)
    expectNear(position(body), [0, 0.5, 0], ON_SURFACE)
    expectNear(position(between)[1], 0.25, 0.01)
    expectNear(position(onTop)[1], 1.25, 2 * ON_SURFACE)
  })

  test.each(['upper', 'lower'])(
    'contacts name the colliders that touch, with the %s body made first',
    async (first) => {
      const { spawn, run, listen } = await createContext(backend)
      const bodyOf = (y: number, motion: 'static' | 'dynamic', shapes: Shape[]) => {
        const parent = spawn({ position: [0, y, 0], body: { motion } })
        return shapes.map((shape, index) => spawn({ shape, parent, position: [3 * index, 0, 0] }))
      }
      const makeUpper = () => bodyOf(0.5, 'dynamic', [box(), sphere(), boxHull()])
      const early = first === 'upper' ? makeUpper() : undefined
      const lower = bodyOf(0, 'static', [gridMesh(2, 1), box(1, 0.001, 1), flatField(3, 1)])
      const upper = early ?? makeUpper()
      const log = listen()
      run(20)
      const sorted = (pairs: number[][]) => pairs.map((pair) => pair.sort((a, b) => a - b).join()).sort()
      const touching = log.of('added').map(({ self, other }) => [self, other])
      expect(sorted(touching)).toEqual(sorted(upper.map((collider, index) => [collider, lower[index]])))
    },
  )

  /** How high a small ball comes to lie above each (x, z), when it can only move up and down. */
  async function heightsOf(surface: Parameters<Awaited<ReturnType<typeof createContext>>['spawn']>[0], at: number[][]) {
    const { spawn, run, position } = await createContext(backend)
    spawn(surface)
    const radius = 0.05
    const body = { lockPosition: [true, false, true], maxSpeed: 1 }
    const balls = at.map(([x, z]) => spawn({ shape: sphere(radius), position: [x, 1.5, z], body }))
    run(150)
    return balls.map((ball) => position(ball)[1] - radius)
  }

  test('a rectangular heightfield has its rows along Z, and the diagonals of a three.js plane', async () => {
    // 5 columns by 3 rows, level at 0.5 but for column 3 of row 1, which lies at x = 2, z = 0.
    const heights = new Array(15).fill(0.5)
    heights[1 * 5 + 3] = 0.7
    const shape: Shape = { type: 'heightfield', heights, columns: 5, rows: 3, cellSize: [2, 3] }
    // The middles of the four cells around the peak: only two of them lie on a diagonal that reaches it.
    const cells = [
      [1, -1.5],
      [3, -1.5],
      [1, 1.5],
      [3, 1.5],
    ]
    expectNear(await heightsOf({ shape }, [[2, 0], ...cells, [-3, 0]]), [0.7, 0.5, 0.6, 0.6, 0.5, 0.5], 0.006)
  })

  test.each([
    [[2, 3, 1], 0.3 + 0.15],
    [[-2, 3, 1], 0.3 - 0.15],
    [[-1, 1, -1], 0.1 - 0.1],
  ])('a sloping mesh scaled by %j still faces up', async (scale, height) => {
    const shape = gridMesh(4, 1, (x) => 0.1 + 0.1 * x)
    expectNear(await heightsOf({ shape, scale }, [[1, 0.3]]), [height], 0.006)
  })

  test.each(['mesh', 'heightfield'] as const)('a one-sided %s collides from the front only', async (floor) => {
    const { spawn, run, position } = await createContext(backend, NO_GRAVITY)
    spawn({ ...floors[floor], shape: { ...floors[floor].shape, sides: 'front' } as Shape })
    const launch = (shape: Shape, x: number, side: number) =>
      spawn({ shape, position: [x, side, 0.2], body: { linearVelocity: [0, -2 * side, 0] } })
    const fromBelow = [launch(box(0.25), -4, -1), launch(sphere(0.25), -2, -1)]
    const fromAbove = [launch(box(0.25), 2, 1), launch(sphere(0.25), 4, 1)]
    run(60)
    for (const body of fromBelow) expect(position(body)[1]).toBeGreaterThan(0.95)
    for (const body of fromAbove) expectNear(position(body)[1], 0.25, 0.01)
  })

  test.each(Object.entries(floors))('every shape lands flat on a %s with one strike and no spin', async (_, floor) => {
    const { spawn, run, position, spin, listen } = await createContext(backend)
    spawn(floor)
    const drops = Object.entries(resting).map(([name, pose], index) => {
      const place = [2.3 * index - 5.6, 1.5, 0.2]
      const body = spawn({ ...pose, position: place, body: { mass: 10 } })
      return { name, body, place, log: listen({ entity: body }) }
    })
    for (let tick = 0; tick < 60; tick++) {
      run(1)
      for (const { name, body } of drops) expect(Math.hypot(...spin(body)), name).toBeLessThan(0.1)
    }
    const impulse = 10 * Math.sqrt(2 * 9.81)
    for (const { name, body, place, log } of drops) {
      expect(log.story(), name).toBe('added')
      expect(log.strikes().length, name).toBe(1)
      expectNear(log.strikes()[0].impulse, impulse, 0.05 * impulse)
      expectNear(position(body), [place[0], 0.5, place[2]], 0.01)
    }
  })
})
