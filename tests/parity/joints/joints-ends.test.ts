import {
  type Backend,
  getChildren,
  instantiate,
  loadScene,
  type PhysicsError,
  saveScene,
  setParent,
} from '@bitphys/core'
import { addComponent, entityExists, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, expectNear, onEachBackend, turn } from '../context.js'
import { readFixture } from '../scene/scene-fixture.js'
import { createJointRig, GRAVITY } from './joint-rig.js'

async function createReportingRig(backend: Backend) {
  const errors: PhysicsError[] = []
  return { ...(await createJointRig(backend, { onError: (error) => errors.push(error) })), errors }
}

/** A lamp of 1 kg, one metre below a hook that is the child of a turned and scaled tower. Both of those are static. */
async function hangLamp(backend: Backend, scale = 1) {
  const rig = await createReportingRig(backend)
  const tower = rig.spawn({ shape: box(0.2), rotation: turn([0, 1, 0], Math.PI / 2), scale: [scale, scale, scale] })
  const hook = rig.spawn({
    shape: box(0.05),
    parent: tower,
    position: [0, 1 / scale, 2 / scale],
    rotation: turn([0.6, 0, 0.8], 1),
  })
  const lamp = rig.block({ position: [2, 0, 0], body: { linearDamping: 6, angularDamping: 6 } })
  const joint = rig.join({ type: 'point', a: lamp, b: hook, anchor: [2, 1, 0] })
  rig.run(45)
  /** Expects the lamp to hang below the hook, wherever that is. */
  function expectHanging() {
    const [x, y, z] = rig.position(hook)
    expectNear(rig.position(lamp), [x, y - 1, z], 0.02)
    expectNear(rig.state(joint).offsets, [0, 0, 0], 0.001)
  }
  return { ...rig, tower, hook, lamp, joint, expectHanging }
}

onEachBackend('the end of a joint', (backend) => {
  test.each([0.5, 3])('follows a collider into a body of scale %d, and out again', async (scale) => {
    const { world, Rigidbody, tower, lamp, setBody, run, position, expectHanging, errors } = await hangLamp(
      backend,
      scale,
    )
    setBody(tower, { motion: 'kinematic', linearVelocity: [0, 1, 0] })
    run(60)
    expectHanging()
    expectNear(position(lamp), [2, 1, 0], 0.02)
    removeComponent(world, tower, Rigidbody)
    run(120)
    expectHanging()
    expect(errors).toEqual([])
  })

  test('loads the body that it has become a part of, at the place of its collider', async () => {
    const { tower, lamp, setBody, join, run, state, expectHanging } = await hangLamp(backend)
    setBody(lamp, { linearDamping: 0 })
    setBody(tower, { mass: 5, centerOfMass: [0, 0, 0] })
    const foot = join({ type: 'fixed', a: tower })
    run(20)
    expectHanging()
    expectNear([state(foot).force / 6, state(foot).torque / 2], [GRAVITY, GRAVITY], 0.05 * GRAVITY)
  })

  test('follows a part that is moved within its body, given to another, and made a body itself', async () => {
    const rig = await hangLamp(backend)
    const { world, physics, Transform, tower, hook, lamp, joint, setBody, spawn, run, position, expectHanging } = rig
    setBody(tower, { motion: 'kinematic' })
    run(60)
    Transform.positionY[hook] += 0.25
    run(60)
    expectNear(position(lamp), [2, 0.25, 0], 0.02)
    setParent(physics, hook, spawn({ body: { motion: 'kinematic', linearVelocity: [0, 0.5, 0] } }))
    removeEntity(world, tower)
    run(60)
    expectHanging()
    expectNear(position(lamp), [2, 0.75, 0], 0.02)
    setBody(hook, { motion: 'kinematic' })
    run(30)
    expectHanging()
    removeEntity(world, hook)
    expect(entityExists(world, joint)).toBe(false)
    expect(rig.errors).toEqual([])
  })

  test('may be a part from the start, also in a copy and on another backend', async () => {
    const { world, physics, Parent, spawn, block, join, run, position } = await createJointRig(backend)
    const root = spawn({ shape: box(0.2), body: { motion: 'kinematic' } })
    const hook = spawn({ shape: box(0.05), parent: root, position: [2, 1, 0] })
    const lamp = block({ parent: root, position: [2, 0, 0] })
    addComponent(world, join({ type: 'point', a: lamp, b: hook, anchor: [2, 1, 0] }), Parent.with({ entity: root }))
    const copy = instantiate(physics, root, { position: [0, 0, 5] })
    run(10)
    await physics.setBackend(backends[1 - backends.indexOf(backend)])
    run(20)
    expectNear([...position(lamp), ...position(getChildren(physics, copy)[1])], [2, 0, 0, 2, 0, 5], 0.002)
  })

  test('is reported once when it has no body, and holds again when it has one', async () => {
    const { world, Collider, hook, lamp, joint, run, state, velocity, errors, expectHanging } = await hangLamp(backend)
    removeComponent(world, hook, Collider)
    run(10)
    expect(errors).toMatchObject([{ code: 'no-body', entity: joint, field: 'Joint.b', value: hook }])
    expect(state(joint).active).toBe(false)
    expect(velocity(lamp)[1]).toBeLessThan(-0.8)
    addComponent(world, hook, Collider.with({ shape: box(0.05) }))
    run(60)
    expectHanging()
    expect(errors).toHaveLength(1)
  })

  test('is reported once when it is on the body of the other end, unless the joint is disabled', async () => {
    const { world, Rigidbody, block, join, setBody, run, state, errors } = await createReportingRig(backend)
    const cart = block()
    const wheels = [1, -1].map((x) => block({ parent: cart, position: [x, 0, 0] }))
    const [axle] = wheels.map((a, index) => join({ type: 'hinge', a, b: cart, enabled: index === 0 }))
    run(2)
    for (const wheel of wheels) removeComponent(world, wheel, Rigidbody)
    run(10)
    expect(errors).toMatchObject([{ code: 'no-body', entity: axle }])
    expect(errors[0].message).toContain(`each a part of the body ${cart}`)
    expect(state(axle).active).toBe(false)
    setBody(wheels[0], { mass: 1 })
    run(1)
    expect(state(axle).active).toBe(true)
  })

  test('never keeps a saved world from opening, in a file of release 0.1.0 or of this one', async () => {
    let file = readFixture('version-1-joint-ends')
    for (let round = 0; round < 2; round++) {
      const { physics, run, position, state, errors } = await createReportingRig(backend)
      const [, , lamp, onPart, , , onNothing, , , onItself] = loadScene(physics, file).entities
      run(30)
      expectNear(position(lamp), [2, 0, 0], 0.002)
      expect([onPart, onNothing, onItself].map((joint) => state(joint).active)).toEqual([true, false, false])
      expect(errors.map(({ entity }) => entity)).toEqual([onNothing, onItself])
      file = JSON.parse(JSON.stringify(saveScene(physics)))
    }
  })
})
