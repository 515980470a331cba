import { loadScene, math, type Quat, saveScene } from '@bitphys/core'
import { expect, test } from 'vitest'
import { expectNear, NO_GRAVITY, onEachBackend, seededRandom, turn } from '../context.js'
import { readFixture } from '../scene/scene-fixture.js'
import { createJointRig, GRAVITY } from './joint-rig.js'

const angleBetween = (from: ArrayLike<number>, to: ArrayLike<number>) =>
  math.length(math.turnBetween(math.vec3(), from, to))

onEachBackend('the motor of a coneTwist', (backend) => {
  test.each([
    ['rigid', {}],
    ['rated', { maxForce: 20 }],
    ['soft', { stiffness: 40, damping: 4 }],
  ])('turns frame A from any rotation to any other in frame B, when %s', async (_, strength) => {
    const { block, spawn, join, change, run, rotation } = await createJointRig(backend, NO_GRAVITY)
    const random = seededRandom(16)
    const anyTurn = (most: number) => {
      const axis = [random() - 0.5, random() - 0.5, random() - 0.5]
      return turn(
        axis.map((part) => part / Math.hypot(...axis)),
        most * random(),
      )
    }
    const arms = Array.from({ length: 12 }, (_, x) => {
      const base = anyTurn(3)
      const b = spawn({ position: [x, 0, 0], rotation: base, body: { motion: 'static' } })
      const a = block({ position: [x, 0, 0], rotation: base })
      return { a, base, joint: join({ type: 'coneTwist', a, b, frameA: {}, frameB: {} }), target: base }
    })
    for (let round = 0; round < 4; round++) {
      for (const arm of arms) {
        arm.target = anyTurn(2.8)
        change(arm.joint, { motor: { ...strength, rotation: arm.target.map((part) => (round % 2 ? -part : part)) } })
      }
      run(80)
      for (const { a, base, target } of arms) {
        expect(angleBetween(rotation(a), math.multiplyQuats(math.quat(), base, target as Quat))).toBeLessThan(0.01)
      }
    }
  })

  test.each([0.2, 5, 300])('sags under %d kg by load over stiffness, and gives way at maxForce', async (mass) => {
    const { Joint, block, join, run, state } = await createJointRig(backend)
    const weight = mass * GRAVITY
    const a = block({ position: [1, 0, 0], body: { mass, inertia: [mass, mass, mass], angularDamping: 20 } })
    const motor = { stiffness: 20 * weight, damping: 4 * weight }
    const joint = join({ type: 'coneTwist', a, anchor: [0, 0, 0], motor })
    run(120)
    expectNear(state(joint).angles, [0, 0, -0.05], 0.002)
    Joint.motorMaxForce[joint] = weight / 2
    run(900)
    expectNear(state(joint).angles, [0, 0, -Math.acos(0.5)], 0.02)
  })

  test.each([
    [[0.5, 0.5], turn([0, 0.6, 0.8], 1.5), [0, 0.3, 0.4]],
    [[0.4, 0.8], turn([0, 0, 1], -2), [0, 0, -0.8]],
    [[0.1, 0.8], turn([0, 1, 0], 1), [0, 0.1, 0]],
    [[0.5, 0.5], turn([1, 0, 0], 1), [0.3, 0, 0]],
  ])('stops at the limits %j without a fight, when its target is beyond', async (swingLimits, rotation, angles) => {
    const { block, join, run, state } = await createJointRig(backend, NO_GRAVITY)
    const joint = join({ type: 'coneTwist', a: block(), limits: [-0.3, 0.3], swingLimits, motor: { rotation } })
    run(28)
    expectNear(state(joint).angles, angles, 0.003)
    expect(state(joint).torque).toBeLessThan(0.1)
  })

  test('is read from a scene, and written to one', async () => {
    const { physics, run, rotation } = await createJointRig(backend)
    const file = readFixture('version-1-motors')
    const [head] = loadScene(physics, file).entities
    expect(saveScene(physics).nodes[1]).toMatchObject(file.nodes[1])
    run(90)
    expectNear(rotation(head), [0, 0.6, 0, 0.8], 0.005)
  })
})
