import { addImpulse, getBodyId, getStats, isSleeping } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, capsule, createContext, expectNear, onEachBackend, sphere } from '../context.js'

onEachBackend('setBackend', (backend) => {
  const other = backends.find((candidate) => candidate !== backend)

  test('keeps ids, poses, velocities, sleep and contacts', async () => {
    const { physics, spawn, run, listen, position, velocity } = await createContext(backend)
    spawn({ shape: { type: 'heightfield', heights: Array(25).fill(0), columns: 5, rows: 5, cellSize: 20 } })
    const stack = [0.5, 1.5, 2.5].map((y) => spawn({ shape: box(), position: [0, y, 0], body: {} }))
    const awake = [box(), capsule(0.3, 0.2)].map((shape, i) =>
      spawn({ shape, position: [3 + 2 * i, 0.5, 0], body: { canSleep: false, lockRotation: [true, true, true] } }),
    )
    const roller = spawn({ shape: sphere(), position: [0, 0.5, 5], body: { linearVelocity: [2, 0, 0] } })
    const lift = spawn({
      shape: box(2, 0.5, 2),
      position: [-9, 1, 0],
      body: { motion: 'kinematic', linearVelocity: [0, 1, 0] },
    })
    const rider = spawn({ shape: box(), position: [-9, 2, 0], body: { linearVelocity: [0, 1, 0] } })
    spawn({ shape: box(2), collider: { sensor: true } })
    run(120)
    const faller = spawn({ shape: sphere(), position: [20, 50, 0], body: {} })
    const log = listen()
    run(30)
    const everyone = [...stack, ...awake, roller, lift, rider, faller]
    const describe = () =>
      everyone.map((e) => [getBodyId(physics, e), position(e), velocity(e), isSleeping(physics, e)])
    const [before, story, stats] = [describe(), log.story(), getStats(physics)]

    await physics.setBackend(other)
    expect(describe()).toEqual(before)
    run(30)
    expect(getStats(physics)).toMatchObject({ backend: other.name, bodies: stats.bodies, shapes: stats.shapes })
    expect([log.story(), log.strikes()]).toEqual([story, []])
    expect(stack.map((crate) => isSleeping(physics, crate))).toEqual([true, true, true])
    expectNear(position(faller)[1], 50 - 4.987, 1e-3)
    expectNear(position(rider)[1] - position(lift)[1], 1, 0.006)

    addImpulse(physics, stack[2], [0, -100, 0])
    run(60)
    expect(log.story()).toBe(story)
    expectNear(position(stack[2]), [0, 2.5, 0], 0.02)
  })

  test('frees the old engine, and goes on with it if the new one fails', async () => {
    let disposed = 0
    const counted = {
      name: 'counted',
      async createEngine(settings) {
        const engine = await backend.createEngine(settings)
        const dispose = engine.dispose.bind(engine)
        return Object.assign(engine, { dispose: () => [disposed++, dispose()] })
      },
    }
    const { physics, spawn, run, position } = await createContext(counted)
    const ball = spawn({ shape: sphere(), body: {} })
    run(20)
    const broken = { name: 'broken', createEngine: () => Promise.reject(new Error('no wasm')) }
    await expect(physics.setBackend(broken)).rejects.toMatchObject({ code: 'backend-failed' })
    run(20)
    expect([disposed, getStats(physics).backend]).toEqual([0, 'counted'])
    await physics.setBackend(other)
    run(20)
    expect(disposed).toBe(1)
    expectNear(position(ball)[1], -4.987, 1e-3)
  })

  test('the game goes on while it loads, and the last of several swaps wins', async () => {
    const { world, physics, spawn, run, position } = await createContext(backend)
    const [gone, kept] = [0, 3].map((x) => spawn({ shape: box(), position: [x, 0, 0], body: {} }))
    const swaps = [physics.setBackend(backend), physics.setBackend(other)]
    run(30)
    removeEntity(world, gone)
    const added = spawn({ shape: sphere(), position: [9, 0, 0], body: {} })
    getBodyId(physics, added)
    await Promise.all(swaps)
    run(30)
    expect(getStats(physics)).toMatchObject({ backend: other.name, bodies: 2, shapes: 2 })
    expectNear([position(kept)[1], position(added)[1]], [-4.987, -1.267], 1e-3)
  })
})
