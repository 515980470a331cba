import { grab } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext, expectNear, onEachBackend, turn } from '../context.js'

onEachBackend('grab', (backend) => {
  test.each([0.1, 500])('carries %d kg to a pose without overshooting', async (mass) => {
    const { physics, spawn, run, position, rotation } = await createContext(backend)
    const crate = spawn({ shape: box(0.3, 0.2, 0.5), collider: { center: [0.2, 0, 0] }, body: { mass } })
    const wanted = turn([0, 0.6, 0.8], 2)
    grab(physics, crate).setTarget({ position: [4, 2, 0], rotation: wanted })
    for (let tick = 0; tick < 90; tick++) {
      run(1)
      expect(position(crate)[0]).toBeLessThan(4.05)
    }
    expectNear([...position(crate), ...rotation(crate)], [4, 2, 0, ...wanted], 0.002)
  })

  test('a body held by a corner dangles from it', async () => {
    const { physics, spawn, run, position } = await createContext(backend)
    const crate = spawn({ shape: box(), body: {} })
    grab(physics, crate, { point: [0.5, 0.5, 0.5] })
    run(400)
    expectNear(position(crate), [0.5, 0.5 - Math.sqrt(0.75), 0.5], 0.01)
  })

  test('the held body stops at a thin wall, and one too heavy stays down', async () => {
    const { physics, spawn, ground, run, position } = await createContext(backend)
    ground()
    spawn({ shape: box(0.01, 5, 5), position: [3, 5, 0] })
    const light = spawn({ shape: box(0.2), position: [0, 2, 0], body: {} })
    const heavy = spawn({ shape: box(), position: [-3, 0.5, 0], body: { mass: 100 } })
    grab(physics, light).setTarget({ position: [30, 2, 0], rotation: [0, 0, 0, 1] })
    grab(physics, heavy, { maxForce: 900 }).setTarget({ position: [-3, 3, 0] })
    run(180)
    expectNear([position(light)[0], position(heavy)[1]], [2.79, 0.5], 0.01)
  })

  test('release throws, and a removed body is let go', async () => {
    const { world, physics, spawn, run, velocity } = await createContext(backend)
    const crate = spawn({ shape: box(0.2), body: {} })
    const hold = grab(physics, crate)
    const stop = physics.onTick((dt, tick) => hold.setTarget({ position: [5 * dt * tick, 0, 0] }))
    run(60)
    stop()
    hold.release()
    run(6)
    expectNear(velocity(crate), [5, -0.981, 0], 0.01)

    const second = grab(physics, crate)
    expect([hold.held, second.held]).toEqual([false, true])
    removeEntity(world, crate)
    const heir = spawn({ shape: box(0.2), body: {} })
    run(6)
    expect(second.held).toBe(false)
    expectNear(velocity(heir), [0, -0.981, 0], 1e-4)
  })
})
