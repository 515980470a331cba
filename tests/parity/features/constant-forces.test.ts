import { installConstantForces, instantiate, loadScene, saveScene } from '@bitphys/core'
import { addComponent, getComponent, removeComponent } from 'bitecs'
import { expect, test } from 'vitest'
import { createContext, expectNear, NO_GRAVITY, onEachBackend, sphere, turn } from '../context.js'

const UNDAMPED = { linearDamping: 0, angularDamping: 0 }

onEachBackend('ConstantForce', (backend) => {
  test.each([
    [0.1, 30],
    [500, 120],
  ])('speeds a body of %d kg up by force over mass at %d ticks a second', async (mass, tickRate) => {
    const { physics, world, spawn, run, velocity, spin } = await createContext(backend, { ...NO_GRAVITY, tickRate })
    const { ConstantForce } = installConstantForces(physics)
    // Its own X points along the world's Y.
    const body = { mass, inertia: [mass, mass, mass], ...UNDAMPED }
    const ball = spawn({ shape: sphere(), rotation: turn([0, 0, 1], Math.PI / 2), scale: [2, 2, 2], body })
    addComponent(world, ball, ConstantForce.with({ force: [0, 0, 2 * mass], torque: [0, mass, 0] }))
    addComponent(world, ball, ConstantForce.with({ localForce: [3 * mass, 0, 0], localTorque: [mass / 2, 0, 0] }))
    run(tickRate)
    expectNear(velocity(ball), [0, 3, 2], 1e-3)
    expectNear(spin(ball), [0, 1.5, 0], 1e-3)
    addComponent(world, ball, ConstantForce.with({ enabled: false }))
    run(5)
    removeComponent(world, ball, ConstantForce)
    run(5)
    expectNear(velocity(ball), [0, 3, 2], 1e-3)
  })

  test('goes on in a save, turned with the scene, and in a copy', async () => {
    const saved = await createContext(backend, NO_GRAVITY)
    const ball = saved.spawn({ shape: sphere(), body: { mass: 2, ...UNDAMPED } })
    addComponent(saved.world, ball, installConstantForces(saved.physics).ConstantForce.with({ force: [4, 0, 0] }))
    saved.run(30)
    const { physics, run, velocity } = await createContext(backend, NO_GRAVITY)
    const file = JSON.parse(JSON.stringify(saveScene(saved.physics)))
    const [loaded] = loadScene(physics, file, { rotation: turn([0, 0, 1], Math.PI / 2) }).entities
    const copy = instantiate(physics, loaded, { position: [5, 0, 0] })
    run(30)
    expectNear(velocity(loaded), [0, 2, 0], 1e-3)
    expectNear(getComponent(physics.world, copy, installConstantForces(physics).ConstantForce).force, [0, 4, 0], 1e-9)
  })

  test('waits while its body is not dynamic, and refuses what is no vector', async () => {
    const { physics, world, spawn, run, velocity, Rigidbody } = await createContext(backend, NO_GRAVITY)
    const { ConstantForce } = installConstantForces(physics)
    const ball = spawn({ shape: sphere(), body: { motion: 'kinematic', mass: 1, ...UNDAMPED } })
    addComponent(world, ball, ConstantForce.with({ force: [1, 0, 0] }))
    run(60)
    addComponent(world, ball, Rigidbody.with({ motion: 'dynamic' }))
    run(60)
    expectNear(velocity(ball), [1, 0, 0], 1e-3)
    expect(() => ConstantForce.with({ torque: [0, Number.NaN, 0] })).toThrow(/ConstantForce\.torque/)
  })
})
