// A group that touches something is solved again after each pass over the contacts: in floats, unless its masses are too unlike.

import type { JointSettings } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'
import { createJointRig, GRAVITY } from './joint-rig.js'
import { Z } from './structures.js'

const KINDS: JointSettings[] = [
  { type: 'fixed' },
  { type: 'hinge', axis: Z, limits: [0, 1] },
  { type: 'hinge', axis: Z, motor: { velocity: 0, maxForce: 1e6 } },
  { type: 'slider', axis: [0, 1, 0], limits: [0, 1] },
]

onEachBackend('joints whose bodies touch something', (backend) => {
  test.each(KINDS)('a $type joint on a base that lies on the ground bears the true weight of an arm', async (kind) => {
    for (const mass of [0.001, 0.1, 10]) {
      const rig = await createJointRig(backend)
      rig.ground()
      const base = rig.spawn({ shape: box(1, 0.1, 1), position: [0, 0.1, 0], body: { mass: 100 } })
      const arm = rig.spawn({ shape: box(0.25, 0.05, 0.05), position: [0.25, 0.5, 0], body: { mass } })
      const joint = rig.join({ a: arm, b: base, anchor: [0, 0.5, 0], ...kind })
      rig.run(20)
      expectNear(rig.state(joint).force / (mass * GRAVITY), 1, 0.01)
      expectNear(rig.state(joint).torque / (mass * GRAVITY * 0.25), 1, 0.01)
      expectNear(rig.position(arm), [0.25, 0.5, 0], 0.005)
    }
  })

  test.each([0.01, 1, 100, 10_000])('a ball gives its momentum to a chain whose last link has %f kg', async (mass) => {
    const rig = await createJointRig(backend, NO_GRAVITY)
    const undamped = { linearDamping: 0, angularDamping: 0 }
    const { links, joints } = rig.chain(4, [0, 2, 0], 0, { type: 'hinge', axis: Z, limits: [-0.2, 0.2] }, undamped)
    rig.setBody(links[3], { mass })
    const body = { mass: 1, linearVelocity: [3, 0, 0], ...undamped }
    const ball = rig.spawn({ shape: sphere(0.1), position: [-0.5, 1.3, 0], body })
    rig.run(40)
    const masses = [1, 1, 1, mass, 1]
    const momentum = [...links, ball].reduce((sum, body, index) => sum + masses[index] * rig.velocity(body)[0], 0)
    expectNear(momentum, 3, 1e-3)
    expect(rig.velocity(ball)[0]).toBeLessThan(2)
    expect(rig.gap(joints)).toBeLessThan(1e-3)
    for (const joint of joints) expect(Math.abs(rig.state(joint).angle)).toBeLessThan(0.21)
  })
})
