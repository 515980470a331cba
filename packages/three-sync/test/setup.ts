import { createPhysics } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { addComponents, addEntity, createWorld } from 'bitecs'
import type { Matrix4 } from 'three'
import { expect, onTestFinished } from 'vitest'
import { createThreeSync } from '../src/index.js'

const backend = joltBackend()

/** A world without gravity and its view, disposed when the test ends. */
export async function createScene(maxBodies = 256, world = createWorld()) {
  const physics = await createPhysics(world, { backend, gravity: [0, 0, 0], maxBodies, maxEntities: 16 * maxBodies })
  onTestFinished(() => physics.dispose())
  const view = createThreeSync(physics)
  return {
    ...physics.components,
    world,
    physics,
    view,
    spawn(...components: object[]) {
      const entity = addEntity(world)
      addComponents(world, entity, ...components)
      return entity
    },
    frames(count = 1) {
      for (let frame = 0; frame < count; frame++) {
        physics.update(1 / 60)
        view.update()
      }
    },
  }
}

export function expectNear(actual: ArrayLike<number>, expected: ArrayLike<number>, digits = 4): void {
  expect(Array.from(actual)).toEqual(Array.from(expected, (value) => expect.closeTo(value, digits)))
}

export function expectSameMatrix(actual: Matrix4, expected: Matrix4): void {
  expectNear(actual.elements, expected.elements)
}

export const BALL = { type: 'sphere', radius: 0.5 } as const
