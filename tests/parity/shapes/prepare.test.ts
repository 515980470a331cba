import { getStateHash, prepareShape, raycast, restoreSnapshot, type Shape, takeSnapshot } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { checkShape } from '../../../packages/core/src/geometry/shapes/check-shape.js'
import { isInKernel } from '../../../packages/core/src/geometry/trees/kernel-shapes.js'
import { box, type Context, capsule, createContext, onEachBackend, sphere } from '../context.js'
import { boxHull, flatField, gridMesh } from './surfaces.js'

const hills = (cells = 60) => gridMesh(cells, 20 / cells, (x, z) => 0.4 * Math.sin(x) * Math.cos(z))
const level = (): Shape => ({
  type: 'compound',
  children: [hills(), flatField(20, 1), boxHull()].map((shape, index) => ({ shape, position: [0, -index, 0] })),
})

/** Makes every step of the work seem long, so that it pauses after each. */
function pauseAlways() {
  let time = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (time += 2))
  onTestFinished(() => clock.mockRestore())
}

function dataOf(shape: Shape) {
  return checkShape(shape, 'shape').form.source.data
}

function play({ physics, spawn, run }: Context, ground: Shape) {
  spawn({ shape: ground })
  for (let i = 0; i < 9; i++) {
    spawn({ shape: [box(0.3), sphere(0.3), capsule()][i % 3], position: [i - 4, 1.5, i % 4], body: {} })
  }
  run(60)
  return [getStateHash(physics), raycast(physics, { origin: [7, 5, 7], direction: [0.1, -1, 0.2] })]
}

onEachBackend('prepareShape', (backend) => {
  test('changes no result, whatever comes between its steps', async () => {
    const expected = play(await createContext(backend), level())
    const context = await createContext(backend)
    const { physics } = context
    const ground = level()
    const snapshot = takeSnapshot(physics)
    pauseAlways()
    let pauses = 0
    const timer = setInterval(() => {
      if (pauses++ % 20 !== 0) return
      context.spawn({ shape: hills(10 + (pauses % 7)) })
      physics.tick()
      restoreSnapshot(physics, snapshot)
    })
    await Promise.all([prepareShape(physics, ground), prepareShape(physics, ground)])
    clearInterval(timer)
    expect(pauses).toBeGreaterThan(40)
    expect(play(context, ground)).toEqual(expected)
  })

  test('may be overtaken by a collider with the same shape', async () => {
    const expected = play(await createContext(backend), hills(30))
    pauseAlways()
    for (const pauses of [2, 20, 26, 34]) {
      const context = await createContext(backend)
      const ground = hills(30)
      const preparing = prepareShape(context.physics, ground)
      for (let i = 0; i < pauses; i++) await new Promise((resolve) => setTimeout(resolve))
      expect(play(context, ground)).toEqual(expected)
      await preparing
    }
  })

  test('keeps its tree, while that of another mesh goes with its last collider or its physics', async () => {
    const { world, physics, spawn, run } = await createContext(backend)
    const other = await createContext(backend)
    const [prepared, still, moving, shared] = [20, 21, 22, 23].map(hills)
    await prepareShape(physics, prepared)
    const entities = [prepared, still, shared].map((shape) => spawn({ shape }))
    entities.push(spawn({ shape: moving, body: { motion: 'kinematic' } }))
    other.spawn({ shape: shared })
    run(1)
    other.run(1)
    const meshes = [prepared, still, moving, shared].map(dataOf)
    const freed = () => meshes.map((data) => Number(!isInKernel(data)))
    expect(freed()).toEqual([0, 0, 0, 0])
    for (const entity of entities) removeEntity(world, entity)
    expect(freed()).toEqual([0, 1, 1, 0])
    other.physics.dispose()
    expect(freed()).toEqual([0, 1, 1, 1])
  })

  test('names the fault of a bad shape, and stops when the physics is disposed', async () => {
    const { physics } = await createContext(backend)
    const broken = { type: 'mesh', vertices: [0, 0, 0, 1, 0, 0, 0, 0, 1], indices: [0, 1, 3] }
    const looped = { type: 'compound', children: [{ shape: box() }] }
    looped.children.push({ shape: looped })
    await expect(prepareShape(physics, { type: 'compound', children: [{ shape: broken }] })).rejects.toMatchObject({
      code: 'invalid-shape',
      field: 'prepareShape: shape.children[0].shape.indices[2]',
    })
    await expect(prepareShape(physics, looped)).rejects.toMatchObject({ code: 'invalid-shape' })
    await expect(prepareShape(physics, null)).rejects.toMatchObject({ field: 'prepareShape: shape' })
    pauseAlways()
    const preparing = prepareShape(physics, hills())
    physics.dispose()
    await expect(preparing).rejects.toMatchObject({ code: 'disposed' })
  })
})
