import { getSeparation, teleport } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, capsule, createContext, NO_GRAVITY, onEachBackend, seededRandom } from '../context.js'

onEachBackend('bodies that almost touch', (backend) => {
  it('stay where they are, however they are turned', async () => {
    const { physics, world, spawn, run, position } = await createContext(backend, NO_GRAVITY)
    const random = seededRandom(3)
    const anyVector = (length: number) => Array.from({ length }, () => random() - 0.5)
    const plate = spawn({ shape: box(0.25, 0.05, 0.25) })
    let furthest = 0
    for (let trial = 0; trial < 1500; trial++) {
      const shape = trial % 2 === 0 ? capsule(0.09, 0.02) : box(0.1, 0.08, 0.2)
      const body = spawn({ shape, position: anyVector(3).map((part) => 4 * part), rotation: anyVector(4), body: {} })
      const apart = getSeparation(physics, plate, body, 10)
      if (apart && apart.distance > 0) {
        const start = position(body).map((part, axis) => part - apart.normal[axis] * (apart.distance - 0.002))
        teleport(physics, body, { position: start })
        run(1)
        furthest = Math.max(furthest, Math.hypot(...position(body).map((part, axis) => part - start[axis])))
      }
      removeEntity(world, body)
    }
    expect(furthest).toBeLessThan(0.005)
  })
})
