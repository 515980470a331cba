import { addImpulse, addTorque, type Backend, math } from '@bitphys/core'
import { describe, expect, test } from 'vitest'
import { expectNear, onEachBackend, turn } from '../../../../tests/parity/context.js'
import { convert, type Json, khr, khrNode, omi, omiNode, shaped, simulate, warningsOf } from './fixtures.js'

const AXES = [0, 1, 2]
const unit = (axis: number, length = 1) => AXES.map((each) => (each === axis ? length : 0))
const others = (axis: number) => AXES.filter((each) => each !== axis)
const lock = (key: string, axes = AXES) => ({ [key]: axes, min: 0, max: 0 })
const PINNED = lock('linearAxes')
const UPRIGHT = lock('angularAxes')

const hinge = (axis: number, range: Json = {}) => [
  PINNED,
  lock('angularAxes', others(axis)),
  { angularAxes: [axis], ...range },
]
const slider = (axis: number, range: Json = {}) => [
  UPRIGHT,
  lock('linearAxes', others(axis)),
  { linearAxes: [axis], ...range },
]

interface Layout {
  /** The joint's node is on the body, and the connected one in the world. */
  isSwapped?: boolean
  /** Of the parent of both. */
  transform?: Json
  motion?: Json
}

/** A weightless box of 6 kg, whose moments are 1 kg·m², joined to the world at its centre. */
function joined(joint: Json, { isSwapped, transform, motion }: Layout = {}): Json {
  const link = (connectedNode: number) => ({ joint: { connectedNode, joint: 0 } })
  const body = { motion: { mass: 6, gravityFactor: 0, ...motion }, collider: shaped() }
  const nodes = [
    { children: [1, 2], ...transform },
    khrNode('Post', isSwapped ? {} : link(2)),
    khrNode('Body', { ...body, ...(isSwapped && link(1)) }),
  ]
  return khr(nodes, { physicsJoints: [joint] })
}

/** Where the body comes to rest, and how it is turned, under a steady force and torque. */
async function pushed(backend: Backend, content: Json, force: number[], torque = [0, 0, 0]) {
  const { physics, find, run, position, rotation } = await simulate(backend, content)
  const body = find('Body')
  const start = rotation(body)
  physics.onTick((seconds) => {
    addImpulse(physics, body, math.scale(math.vec3(), force, seconds))
    addTorque(physics, body, torque)
  })
  run(120)
  return { offset: position(body), angles: math.turnBetween(math.vec3(), start, rotation(body)) }
}

describe('types of joint', () => {
  test.each<[string, Json[]]>([
    ['fixed', [PINNED, UPRIGHT]],
    ['point', AXES.map((axis) => lock('linearAxes', [axis]))],
    ['hinge', hinge(1)],
    ['slider', slider(2, { min: 1 })],
    ['distance', [{ linearAxes: AXES, max: 2 }]],
    ['coneTwist', [PINNED, { angularAxes: [0, 2], max: 0.5 }, { angularAxes: [1], min: -0.1, max: 0.2 }]],
    ['sixDof', [PINNED, lock('angularAxes', [0])]],
    ['distance sixDof', [{ linearAxes: AXES, min: 1, max: 2 }, UPRIGHT]],
  ])('%s', async (types, limits) => {
    const { scene } = await convert(joined({ limits }), { strict: true })
    expect(scene.nodes.flatMap(({ components }) => components?.Joint?.type ?? []).join(' ')).toBe(types)
  })

  test.each<[Json, RegExp]>([
    [{ limits: [{ linearAxes: [0, 1], max: 1 }] }, /each of its axes to ±"max"/],
    [{ limits: [{ angularAxes: [0, 1], max: 1 }] }, /cone becomes a limit on each/],
    [{ limits: [{ angularAxes: [0], min: -3.1, max: 1 }] }, /becomes -3.05 to 1 rad/],
    [{ limits: [{ linearAxes: [0], min: 0, max: 0, stiffness: 0.3 }] }, /gives way by 196 m.*hardLimits/],
    [{ limits: [{ linearAxes: [7] }] }, /its joint is left out.*linearAxes\[0\]/],
  ])('%j is warned of', async (joint, message) => {
    expect(await warningsOf(joined(joint))).toEqual([expect.stringMatching(message)])
  })

  test('a joint with nothing to move is warned of', async () => {
    const content = joined({}, { motion: { isKinematic: true } })
    expect(await warningsOf(content)).toEqual([expect.stringMatching(/^#0\/Post: its joint is left out: #0\/Body/)])
  })
})

onEachBackend('imported joints', (backend) => {
  const RANGE = { min: -0.2, max: 0.7 }
  const NONE = [0, 0, 0]

  test.each(AXES)('limits on axis %i are those of the connected node', async (axis) => {
    for (const isSwapped of [false, true]) {
      const reach = unit(axis, isSwapped ? 0.2 : 0.7)
      const slid = await pushed(backend, joined({ limits: slider(axis, RANGE) }, { isSwapped }), [9, 9, 9])
      expectNear(slid.offset, reach, 0.01)
      const turned = await pushed(backend, joined({ limits: hinge(axis, RANGE) }, { isSwapped }), NONE, [2, 2, 2])
      expectNear(turned.angles, reach, 0.01)
    }
  })

  test('the frames turn with their nodes', async () => {
    const transform = { rotation: turn([0, 0, 1], Math.PI / 2), translation: [5, 0, 0], scale: [2, 2, 2] }
    const { offset } = await pushed(backend, joined({ limits: slider(0, RANGE) }, { transform }), [9, 9, 9])
    expectNear(offset, [5, 0.7, 0], 0.01)
  })

  test.each(AXES)('a mirror image has mirrored limits on axis %i', async (axis) => {
    const transform = { scale: [-1, 1, 1] }
    const slid = await pushed(backend, joined({ limits: slider(axis, RANGE) }, { transform }), [9, 9, 9])
    expectNear(slid.offset, unit(axis, axis === 0 ? 0.2 : 0.7), 0.01)
    const turned = await pushed(backend, joined({ limits: hinge(axis, RANGE) }, { transform }), NONE, [2, 2, 2])
    expectNear(turned.angles, unit(axis, axis === 0 ? 0.7 : 0.2), 0.01)
  })

  test('a limit may be open at one end', async () => {
    const content = joined({ limits: slider(0, { min: -0.5 }) })
    expectNear((await pushed(backend, content, [-9, 0, 0])).offset, [-0.5, 0, 0], 0.01)
    expectNear((await pushed(backend, content, [9, 0, 0])).offset, [3, 0, 0], 0.05)
  })

  test('several axes make a distance or a cone', async () => {
    const rope = await pushed(
      backend,
      joined({ limits: [{ linearAxes: AXES, max: 1 }, UPRIGHT] }),
      [9, 9, 0],
      [1, 0, 0],
    )
    expectNear([...rope.offset, ...rope.angles], [Math.SQRT1_2, Math.SQRT1_2, 0, 0, 0, 0], 0.01)
    const cone = await pushed(backend, joined({ limits: [PINNED, { angularAxes: [0, 2], max: 0.5 }] }), NONE, [2, 0, 2])
    expectNear(cone.angles, [0.5 * Math.SQRT1_2, 0, 0.5 * Math.SQRT1_2], 0.01)
  })

  test('a soft limit gives way by force over stiffness', async () => {
    const content = joined({ limits: slider(0, { ...RANGE, stiffness: 300, damping: 80 }) })
    expectNear((await pushed(backend, content, [30, 0, 0])).offset, [0.8, 0, 0], 0.01)
  })

  test('hardLimits makes a soft limit hard', async () => {
    const content = joined({ limits: slider(1, { ...RANGE, stiffness: 30 }) }, { motion: { gravityFactor: 1 } })
    const { find, run, position } = await simulate(backend, content, { hardLimits: true })
    run(60)
    expectNear(position(find('Body')), [0, -0.2, 0], 0.01)
  })

  test('a drive is a spring to its target, up to its force', async () => {
    const drive = { type: 'linear', mode: 'force', axis: 1, positionTarget: 0.5, stiffness: 300, damping: 80 }
    const sprung = await pushed(backend, joined({ limits: slider(1), drives: [drive] }), [0, -30, 0])
    expectNear(sprung.offset, [0, 0.4, 0], 0.01)
    const weak = await pushed(backend, joined({ limits: slider(1), drives: [{ ...drive, maxForce: 0.6 }] }), NONE)
    expectNear(weak.offset, [0, 0.2, 0], 0.01)
  })

  test.each([1, 600])('an acceleration drive takes the same time for %i kg', async (mass) => {
    const drive = { type: 'angular', mode: 'acceleration', axis: 2, velocityTarget: 3, damping: 2 }
    const content = joined({ limits: hinge(2), drives: [drive] }, { motion: { mass } })
    const { find, run, spin, warnings } = await simulate(backend, content)
    run(30)
    expectNear(spin(find('Body')), [0, 0, 3 * (1 - Math.exp(-1))], 0.05)
    expect(warnings).toHaveLength(1)
  })

  test.each([false, true])('enableCollision %s, with a static collider', async (enableCollision) => {
    const nodes = [
      khrNode('Floor', { collider: shaped() }, { children: [1] }),
      khrNode('Rail', { joint: { connectedNode: 2, joint: 0, enableCollision } }),
      khrNode('Body', { motion: {}, collider: shaped() }, { translation: [0, 1.5, 0] }),
    ]
    const content = khr(nodes, { physicsJoints: [{ limits: slider(1, { min: -2, max: 2 }) }] })
    expectNear((await pushed(backend, content, NONE)).offset, [0, enableCollision ? 1 : -2, 0], 0.02)
  })

  test('an OMI limit may hold both kinds of axis, and is hard if its stiffness is a bias', async () => {
    const nodes = [
      omiNode('Post', { motion: { type: 'static' } }),
      omiNode(
        'Body',
        { motion: { type: 'dynamic' }, collider: { shape: 0 } },
        { children: [2], translation: [1, 0, 0] },
      ),
      { translation: [-1, 0, 0], extensions: { OMI_physics_joint: { connectedNode: 0, joint: 0 } } },
    ]
    const content = omi(nodes, { physicsJoints: [{ limits: [{ ...PINNED, ...UPRIGHT, stiffness: 0.3 }] }] })
    const { find, run, position } = await simulate(backend, content, { strict: true })
    run(60)
    expectNear(position(find('Body')), [1, 0, 0], 0.01)
  })
})
