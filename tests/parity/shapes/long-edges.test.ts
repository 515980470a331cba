import type { Shape } from '@bitphys/core'
import { test } from 'vitest'
import { box, capsule, createContext, expectNear, NO_GRAVITY, onEachBackend, seededRandom, turn } from '../context.js'

/** Metres. Both ridges run this far either way along Z, with their top at the origin. */
const REACH = 100
const ROOF: Shape = {
  type: 'mesh',
  vertices: [-0.25, 0, 0.25].flatMap((x) => [x, -Math.abs(x), -REACH, x, -Math.abs(x), REACH]),
  indices: [0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4],
}

onEachBackend('a very long edge', (backend) => {
  test.each([
    { name: 'mesh', shape: ROOF },
    {
      name: 'box',
      shape: box(0.5, 0.5, REACH),
      position: [0, -Math.SQRT1_2, 0],
      rotation: turn([0, 0, 1], Math.PI / 4),
    },
  ])('of a $name stops small capsules that come down across it', async ({ name, ...ridge }) => {
    const { spawn, run, position } = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(3)
    spawn(ridge)
    const capsules = Array.from({ length: 40 }, (_, index) => {
      const heading = random() * 2 - 1
      return spawn({
        shape: capsule(0.05, 0.2),
        position: [random() * 0.1 - 0.05, 0.1, index * 2 - 40],
        rotation: turn([Math.sin(heading), 0, Math.cos(heading)], Math.PI / 2),
        body: { linearVelocity: [0, -0.5, 0], lockRotation: [true, true, true] },
      })
    })
    run(20)
    for (const entity of capsules) expectNear(position(entity)[1], 0.05, 0.005)
  })
})
