import {
  type Backend,
  getChildren,
  instantiate,
  isSleeping,
  type JointSettings,
  loadScene,
  type PhysicsError,
  saveScene,
} from '@bitphys/core'
import { addComponent, getComponent, removeEntity } from 'bitecs'
import { expect, test, vi } from 'vitest'
import { backends, expectNear, NO_GRAVITY, onEachBackend, turn } from '../context.js'
import { createJointRig, type JointRig } from './joint-rig.js'

const NONE = Number.POSITIVE_INFINITY

function writeRotation({ Joint }: JointRig, joint: number, [x, y, z, w]: number[]) {
  Joint.motorRotationX[joint] = x
  Joint.motorRotationY[joint] = y
  Joint.motorRotationZ[joint] = z
  Joint.motorRotationW[joint] = w
}

/** The same engine, with a spy on `joints.set`, and without `setMotor` on request. */
function spyOn(backend: Backend, hasSetMotor = true) {
  const set = vi.fn()
  const spied: Backend = {
    name: backend.name,
    async createEngine(settings) {
      const engine = await backend.createEngine(settings)
      const joints = engine.joints as NonNullable<typeof engine.joints>
      const original = joints.set.bind(joints)
      joints.set = set.mockImplementation(original)
      if (!hasSetMotor) joints.setMotor = undefined
      return engine
    },
  }
  return { spied, set }
}

onEachBackend('the live fields of a motor', (backend) => {
  test('show its settings, and change them', async () => {
    const { world, Joint, block, join, change, run, spin, state } = await createJointRig(backend, NO_GRAVITY)
    const a = block()
    const hinge = join({ type: 'hinge', a, motor: { velocity: 2, maxForce: 50 } })
    const read = () => [Joint.motorVelocity, Joint.motorPosition, Joint.motorMaxForce].map((field) => field[hinge])
    expect(read()).toEqual([2, NONE, 50])
    Joint.motorVelocity[hinge] = -3
    run(2)
    expectNear(spin(a), [-3, 0, 0], 1e-3)

    Joint.motorVelocity[hinge] = 0
    Joint.motorPosition[hinge] = 0.5
    Joint.motorMaxForce[hinge] = NONE
    change(hinge, { limits: [-1, 1] })
    expect(getComponent(world, hinge, Joint).motor).toMatchObject({ velocity: 0, position: 0.5, maxForce: null })
    run(20)
    expectNear(state(hinge).angle, 0.5, 0.002)

    Joint.motorPosition[hinge] = 0.9
    change(hinge, { motor: { velocity: 1 } })
    expect(read()).toEqual([1, NONE, NONE])
    change(hinge, { motor: null })
    expect(read()).toEqual([0, 0, 0])
  })

  test.each([0.5, 200])('wake a sleeping lift of %d kg, and make its motor soft or weak', async (mass) => {
    const { physics, Joint, block, join, run, state, velocity } = await createJointRig(backend)
    const a = block({ body: { mass } })
    const lift = join({ type: 'slider', a, axis: [0, 1, 0], motor: { position: 0 } })
    run(60)
    expect(isSleeping(physics, a)).toBe(true)
    Joint.motorStiffness[lift] = 98.1 * mass
    Joint.motorDamping[lift] = 20 * mass
    run(90)
    expectNear(state(lift).offset, -0.1, 0.002)
    Joint.motorMaxForce[lift] = 4.81 * mass
    run(12)
    expectNear(velocity(a)[1], -1, 0.02)
  })

  test.each([true, false])('give the bits that a setter gives (the engine has setMotor: %s)', async (hasSetMotor) => {
    async function play(isLive: boolean) {
      const rig = await createJointRig(spyOn(backend, hasSetMotor).spied)
      const { Joint, block, join, change, run, position, rotation } = rig
      const bodies = [0, 1, 2, 3].map((z) => block({ position: [0.5, 0, z] }))
      const motors = (x: number): JointSettings[] => [
        { type: 'hinge', motor: { position: x, maxForce: 30 } },
        { type: 'distance', motor: { position: 1 + x, stiffness: 90 + x, damping: 5 } },
        { type: 'sixDof', axes: { y: { motor: { position: x } }, rotationZ: { motor: { velocity: -x } } } },
        { type: 'coneTwist', motor: { rotation: x > 0.5 ? [0.5, 0.5, -0.5, 0.5] : [0, 0, 0, 1], stiffness: 9 + x } },
      ]
      const joints = motors(0).map((settings, z) => join({ ...settings, a: bodies[z], anchor: [0, 0, z] }))
      const [hinge, rope, sixDof, cone] = joints
      for (let x = 1 / 32; x < 1; x += 1 / 32) {
        run(1)
        if (isLive) {
          Joint.motorPosition[hinge] = Joint.motorPositionY[sixDof] = x
          Joint.motorPosition[rope] = 1 + x
          Joint.motorStiffness[rope] = 90 + x
          Joint.motorVelocityRotationZ[sixDof] = -x
          Joint.motorStiffness[cone] = 9 + x
          if (x > 0.5) writeRotation(rig, cone, [0.5, 0.5, -0.5, 0.5])
        } else for (const [index, settings] of motors(x).entries()) change(joints[index], settings)
      }
      return bodies.map((body) => [...position(body), ...rotation(body)])
    }
    expect(await play(true)).toEqual(await play(false))
  })

  test('send no joint to the engine again, and a change to one joint or body sends no other', async () => {
    const { spied, set } = spyOn(backend)
    const { Joint, block, join, change, setBody, run } = await createJointRig(spied)
    const bodies = Array.from({ length: 20 }, (_, x) => block({ position: [x, 0, 0] }))
    const joints = bodies.map((a) => join({ type: 'hinge', a, motor: {} }))
    run(1)
    set.mockClear()
    for (const joint of joints) Joint.motorVelocity[joint] = 1
    change(joints[3], { friction: 1 })
    setBody(bodies[7], { mass: 2 })
    run(2)
    expect(set.mock.calls.map(([joint]) => joint.id)).toEqual([joints[3], joints[7]])
  })

  test('go into copies, saves and another backend, even before a tick has seen them', async () => {
    const rig = await createJointRig(backend, NO_GRAVITY)
    const { world, physics, Joint, Parent, spawn, block, join, run, spin, rotation, velocity } = rig
    const root = spawn()
    const bodies = [0, 2, 4].map((z) => block({ parent: root, position: [0, 0, z] }))
    const joints = [
      join({ type: 'hinge', a: bodies[0], motor: {} }),
      join({ type: 'sixDof', a: bodies[1], axes: { y: { motor: {} } } }),
      join({ type: 'coneTwist', a: bodies[2], motor: {} }),
    ]
    for (const joint of joints) addComponent(world, joint, Parent.with({ entity: root }))
    const target = turn([0.6, 0, 0.8], 0.7)
    Joint.motorVelocity[joints[0]] = 3
    run(1)
    Joint.motorVelocityY[joints[1]] = -2
    writeRotation(rig, joints[2], target)
    const file = JSON.parse(JSON.stringify(saveScene(physics)))
    const copy = instantiate(physics, root, { position: [5, 0, 0] })
    const [loaded] = loadScene(physics, file, { position: [10, 0, 0] }).entities
    await physics.setBackend(backends[1 - backends.indexOf(backend)])
    run(30)
    for (const each of [root, copy, loaded]) {
      const [wheel, lift, head] = getChildren(physics, each)
      expectNear([spin(wheel)[0], velocity(lift)[1], ...rotation(head)], [3, -2, ...target], 0.002)
    }
  })

  test('refuse a bad value by name, and keep the last good one', async () => {
    const errors: PhysicsError[] = []
    const rig = await createJointRig(backend, { ...NO_GRAVITY, onError: (error) => errors.push(error) })
    const { Joint, block, join, run, spin } = rig
    const [a, b, c, d] = [0, 1, 2, 3].map((x) => block({ position: [x, 0, 0] }))
    const hinge = join({ type: 'hinge', a, motor: { velocity: 2 } })
    const cone = join({ type: 'coneTwist', a: b, motor: {} })
    const sixDof = join({ type: 'sixDof', a: c, axes: { x: { motor: {} }, y: {} } })
    const idle = join({ type: 'slider', a: d })
    const cases = [
      [hinge, 'motorVelocity', Number.NaN, /motorVelocity must be a finite number/],
      [hinge, 'motorVelocity', NONE, /motorVelocity must be a finite number/],
      [hinge, 'motorPosition', -NONE, /motorPosition must be a finite number/],
      [hinge, 'motorMaxForce', -1, /motorMaxForce must be .*zero or more/],
      [hinge, 'motorStiffness', NONE, /motorStiffness must be/],
      [hinge, 'motorVelocityRotationX', 1, /has no axes.rotationX.motor/],
      [hinge, 'motorRotationX', 1, /no such target/],
      [cone, 'motorRotationW', 0, /motorRotation must be a quaternion that is not zero/],
      [cone, 'motorRotationY', Number.NaN, /motorRotation must be a quaternion/],
      [cone, 'motorVelocity', 1, /no such target/],
      [sixDof, 'motorDampingX', -2, /motorDampingX must be/],
      [sixDof, 'motorVelocityY', 1, /has no axes.y.motor/],
      [sixDof, 'motorVelocity', 1, /has no motor/],
      [idle, 'motorVelocity', 1, /has no motor/],
    ] as const
    for (const [joint, field, value, message] of cases) {
      const before = Joint[field][joint]
      Joint[field][joint] = value
      run(2)
      expect(errors.splice(0), field).toMatchObject([{ entity: joint, message: expect.stringMatching(message) }])
      expect(Joint[field][joint]).toBe(before)
    }
    expectNear([a, b, c].flatMap(spin), [2, 0, 0, 0, 0, 0, 0, 0, 0], 1e-3)
  })

  test('leave nothing to the next joint with the same id', async () => {
    const { world, Joint, block, join, run, velocity } = await createJointRig(backend, NO_GRAVITY)
    const a = block()
    const first = join({ type: 'sixDof', a, axes: { x: { motor: { maxForce: 5 } } } })
    run(1)
    Joint.motorVelocityX[first] = 4
    removeEntity(world, first)
    expect(join({ type: 'slider', a })).toBe(first)
    run(2)
    expect(Object.values(Joint).filter((field) => (field as Float32Array)[first] !== 0)).toEqual([])
    expect(velocity(a)).toEqual([0, 0, 0])
  })
})
