import type { Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, capsule, createContext, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'
import { flatField, gridMesh, resting } from './surfaces.js'

const UPSIDE_DOWN = [1, 0, 0, 0]
const surfaces = [gridMesh(40, 0.7), flatField(64, 0.45)].map((shape) => [shape.type, shape] as const)
const poses = Object.values(resting)

onEachBackend('the backs of triangles', (backend) => {
  test.each(surfaces)('every shape lands on the back of a %s, and sleeps there', async (_, shape) => {
    const { spawn, run, position, velocity } = await createContext(backend)
    spawn({ shape, rotation: UPSIDE_DOWN })
    const bodies = poses.flatMap((pose, column) =>
      [0.05, 0.4, 1.5].map((scale, row) => ({
        height: scale / 2,
        entity: spawn({
          ...pose,
          scale: [scale, scale, scale],
          position: [column * 4 - 10, scale, row * 4.1 - 4],
          body: { mass: 10 ** (column - 2) },
        }),
      })),
    )
    run(150)
    for (const { entity, height } of bodies) {
      expectNear(position(entity)[1], height, 0.005)
      expectNear(velocity(entity), [0, 0, 0], 0.03)
    }
  })

  test.each(surfaces)('every shape slides over the back of a %s without a bump', async (_, shape) => {
    const { spawn, run, position, velocity } = await createContext(backend)
    spawn({ shape, rotation: UPSIDE_DOWN, collider: { friction: 0 } })
    const sliders = poses.flatMap((pose, column) =>
      [1, 12].map((speed, row) => {
        const launch = [speed, 0, speed / 20]
        const at = [-8, 0.5, (column * 2 + row) * 2.3 - 13]
        return { launch, entity: spawn({ ...pose, position: at, body: { linearVelocity: launch } }) }
      }),
    )
    for (let tick = 0; tick < 45; tick++) {
      run(1)
      for (const { entity } of sliders) expectNear(position(entity)[1], 0.5, 0.005)
    }
    for (const { entity, launch } of sliders) expectNear(velocity(entity), launch, 0.01 * launch[0])
  })

  test.each(surfaces)('a body that overlaps a %s leaves on the side of its centre', async (_, shape) => {
    const { spawn, run, position } = await createContext(backend, NO_GRAVITY)
    spawn({ shape })
    const pyramid: Shape = { type: 'hull', points: [-0.4, -0.2, -0.4, 0.4, -0.2, -0.4, 0, -0.2, 0.5, 0, 0.6, 0] }
    const shapes = [box(0.2), sphere(0.2), capsule(0.05, 0.15), pyramid]
    const bodies = shapes.flatMap((each, column) =>
      [1, -1].map((side) => ({
        side,
        entity: spawn({
          shape: each,
          position: [column * 3 + 0.13, 0.1 * side, side * 3.1],
          body: { linearDamping: 5 },
        }),
      })),
    )
    run(60)
    for (const { entity, side } of bodies) expect(position(entity)[1] * side).toBeGreaterThan(0.15)
  })

  test.each(surfaces)("with `sides: 'front'`, a %s holds from the front only", async (_, shape) => {
    const { spawn, run, position } = await createContext(backend)
    const oneSided = { ...shape, sides: 'front' } as Shape
    spawn({ shape: oneSided })
    spawn({ shape: oneSided, position: [0, 2, 0], rotation: UPSIDE_DOWN })
    const bodies = poses.map((pose, column) => spawn({ ...pose, position: [column * 4 - 10, 2.6, 0.2], body: {} }))
    run(150)
    for (const body of bodies) expectNear(position(body)[1], 0.5, 0.01)
  })

  test('a fold that is a valley in front is a ridge behind, and holds what lies across it', async () => {
    const { spawn, run, position } = await createContext(backend)
    spawn({ shape: gridMesh(8, 1, (x) => Math.abs(x) / 2), rotation: UPSIDE_DOWN })
    const body = { lockRotation: [true, true, true] }
    const plank = spawn({ shape: box(1, 0.1, 0.3), position: [0.05, 0.2, -2], body })
    const pole = spawn({
      shape: capsule(0.1, 1),
      position: [0.05, 0.2, 2],
      rotation: turn([0, 0, 1], Math.PI / 2),
      body,
    })
    run(60)
    expectNear(position(plank), [0.05, 0.1, -2], 0.005)
    expectNear(position(pole), [0.05, 0.1, 2], 0.005)
  })

  test('a fold that is a ridge in front is a valley behind, and both of its slopes hold a ball', async () => {
    const { spawn, run, position } = await createContext(backend)
    spawn({ shape: gridMesh(8, 1, (x) => -Math.abs(x)), rotation: UPSIDE_DOWN })
    const ball = spawn({ shape: sphere(0.3), position: [0.2, 1, 0.4], body: {} })
    run(120)
    expectNear(position(ball), [0, 0.3 * Math.SQRT2, 0.4], 0.01)
  })
})
