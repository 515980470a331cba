import { type Backend, getJointState, type JointSettings, PhysicsError } from '@bitphys/core'
import { addComponent, addEntity, getComponent, hasComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box } from '../context.js'
import { createJointRig } from './joint-rig.js'

/** A backend from before joints existed. */
const jointless: Backend = {
  name: 'plain',
  async createEngine(settings) {
    const engine = await backends[0].createEngine(settings)
    return Object.defineProperty(engine, 'joints', { value: undefined })
  },
}

function refusalOf(act: () => unknown) {
  try {
    act()
  } catch (thrown) {
    if (thrown instanceof PhysicsError) return thrown
    throw thrown
  }
  throw new Error('It was not refused')
}

test('a bad joint is refused by field, and nothing is half built', async () => {
  const { world, Joint, block, spawn, join, run, velocity } = await createJointRig(backends[0])
  const a = block()
  const part = spawn({ shape: box(), parent: a })
  const bare = spawn()
  const other = block({ position: [5, 0, 0] })
  const good = join({ type: 'hinge', a: other, limits: [0, 1] })
  const entity = addEntity(world)
  const cases: [JointSettings, string, RegExp][] = [
    [{ a, b: a }, 'b', /another body/],
    [{ a: 999 }, 'a', /exists/],
    [{ b: bare }, 'b', /neither a Rigidbody nor a Collider/],
    [{ b: part }, 'b', new RegExp(`part of the body ${a}`)],
    [{ axis: [0, 0, 0] }, 'axis', /not zero/],
    [{ axis: [0, 1, 0], normal: [0, -2, 0] }, 'normal', /not along/],
    [{ anchor: [0, Number.NaN, 0] }, 'anchor', /finite/],
    [{ anchor: [0, 0, 0], frameA: {} }, 'anchor', /left out/],
    [{ anchorB: [0, 0, 0] }, 'anchorB', /hinge joint has no setting/],
    [{ limits: [1, 0] }, 'limits', /min no more than max/],
    [{ limits: [-Math.PI, Math.PI] }, 'limits', /350°/],
    [{ limits: [30, 31] }, 'limits', /radians/],
    [{ motor: { maxForce: -1 } }, 'motor.maxForce', /zero or more/],
    [{ motor: { rotation: [0, 0, 0, 1] } }, 'motor.rotation', /hinge joint has no setting 'rotation'/],
    [{ type: 'coneTwist', motor: { velocity: 1 } }, 'motor.velocity', /its target is a rotation/],
    [{ type: 'coneTwist', motor: { rotation: [0, 0, 0, 0] } }, 'motor.rotation', /not zero/],
    [{ breakForce: 0 }, 'breakForce', /positive/],
    [{ swingLimits: [1, 1] }, 'swingLimits', /hinge joint has no setting/],
    [{ type: 'fixed', motor: {} }, 'motor', /fixed joint has no setting/],
    [{ type: 'coneTwist', swingLimits: [1, 45] }, 'swingLimits[1]', /from 0 to/],
    [{ type: 'distance', limits: [-1, 1] }, 'limits', /lengths/],
    [{ type: 'sixDof', axes: { rotationY: { limits: [0, 3.1] } } }, 'axes.rotationY.limits', /175°/],
  ]
  const before = getComponent(world, good, Joint)
  for (const [settings, field, message] of cases) {
    for (const target of [entity, good]) {
      const error = refusalOf(() => addComponent(world, target, Joint.with({ type: 'hinge', a, ...settings })))
      expect(error.field).toBe(`Joint.${field}`)
      expect(error.message).toMatch(message)
    }
    expect(hasComponent(world, entity, Joint)).toBe(false)
    expect(getComponent(world, good, Joint)).toEqual(before)
  }
  expect(refusalOf(() => addComponent(world, entity, Joint.with({ a }))).message).toMatch(/Joint.type is required/)
  expect(refusalOf(() => addComponent(world, good, Joint.with({ b: other }))).message).toMatch(/another body/)
  expect(refusalOf(() => addComponent(world, a, Joint.with({ type: 'point', a }))).message).toMatch(/needs its own/)
  run(6)
  expect(velocity(a)[1]).toBeCloseTo(-0.981)
})

test('a setter whose body has gone since is refused, and so is reading what is no joint', async () => {
  const { world, physics, Joint, block } = await createJointRig(backends[0])
  const [a, entity] = [block(), addEntity(world)]
  const setter = Joint.with({ type: 'point', a })
  removeEntity(world, a)
  expect(refusalOf(() => addComponent(world, entity, setter)).code).toBe('no-entity')
  expect(refusalOf(() => getJointState(physics, entity)).message).toMatch(/has none/)
  expect(refusalOf(() => physics.configure({ solverIterations: 256 })).field).toBe('configure.solverIterations')
})

test('a backend without joints says so, and cannot take over a world that has any', async () => {
  const { physics, block, join, run, state } = await createJointRig(jointless)
  const a = block()
  expect(refusalOf(() => join({ type: 'fixed', a })).message).toMatch(/The plain backend has no joints/)
  await physics.setBackend(backends[1])
  const joint = join({ type: 'fixed', a })
  await expect(physics.setBackend(jointless)).rejects.toThrow(/The plain backend has no joints/)
  run(2)
  expect(state(joint).force).toBeCloseTo(9.81)
})
