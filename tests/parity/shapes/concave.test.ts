import { getMassProperties, isSleeping } from '@bitphys/core'
import { expect, test } from 'vitest'
import { bucket } from '../../../packages/core/test/geometry/shapes/props.js'
import { createContext, expectNear, onEachBackend, sphere } from '../context.js'

onEachBackend('a concave mesh on a dynamic body', (backend) => {
  test('takes a ball', async () => {
    const c = await createContext(backend)
    c.ground()
    const body = c.spawn({ shape: bucket(), body: {} })
    const ball = c.spawn({ shape: sphere(0.1), position: [0, 1, 0], body: {} })
    c.run(180)
    expectNear(c.position(ball), [0, 0.15, 0], 0.01)
    expectNear(getMassProperties(c.physics, body).mass, 103.7, 0.1)
    expect(isSleeping(c.physics, body)).toBe(true)
  })
})
