import { existsSync, readFileSync } from 'node:fs'
import { addTorque, type Backend, getPairMaterial, math } from '@bitphys/core'
import { describe, expect, test } from 'vitest'
import { backends, expectNear, onEachBackend } from '../../../../tests/parity/context.js'
import { convert, type Json, khr, khrNode, omi, omiNode, shaped, simulate, warningsOf, writtenBy } from './fixtures.js'

const BLENDER = 'Khronos glTF Blender I/O v4.4.55'
const GODOT = 'Godot Engine v4.4.stable'
const SHARED = new URL('../../../../../shared/data/faults/', import.meta.url)

const RANGE = { min: -0.2, max: 0.7 }
const lock = (key: string, axes: number[], rest: Json = {}) => ({ [key]: axes, min: 0, max: 0, ...rest })
const others = (axis: number) => [0, 1, 2].filter((each) => each !== axis)

/** A box of 6 kg, whose moments are 1 kg·m², joined to the world at its centre. */
function fromBlender(joint: Json): Json {
  const nodes = [
    khrNode('Post', { joint: { connectedNode: 1, joint: 0 } }),
    khrNode('Body', { motion: { mass: 6 }, collider: shaped() }),
  ]
  return writtenBy(BLENDER, khr(nodes, { physicsJoints: [joint] }))
}

function fromGodot(joint: Json, link: Json = { connectedNode: 1 }, owner = 0): Json {
  const nodes = [
    omiNode('Post', { motion: { type: 'static' } }),
    omiNode('Body', { motion: { type: 'dynamic', mass: 6 }, collider: { shape: 0 } }),
    { name: 'Joint', extensions: { OMI_physics_joint: { joint: 0, ...link } } },
  ]
  nodes[owner].children = [2]
  return writtenBy(GODOT, omi(nodes, { physicsJoints: [joint] }))
}

async function settle(backend: Backend, content: Json | Buffer, torque = [0, 0, 0], ticks = 120) {
  const { physics, find, run, position, rotation, spin, warnings } = await simulate(backend, content)
  const body = find('Body')
  physics.onTick(() => addTorque(physics, body, torque))
  run(ticks)
  const angles = math.turnBetween(math.vec3(), math.quat(), rotation(body))
  return { offset: position(body), angles, spin: spin(body), warnings }
}

// Blender 3.4.1 stops each of these joints at the same place.
onEachBackend('a joint from Blender', (backend) => {
  test.each([0, 1, 2])('has its angle about axis %i measured clockwise', async (axis) => {
    const limits = [lock('linearAxes', [0, 2, 1]), lock('angularAxes', others(axis)), { angularAxes: [axis], ...RANGE }]
    expectNear((await settle(backend, fromBlender({ limits }), [2, 2, 2])).angles[axis], 0.2, 0.01)
  })

  test('has the limits of a piston as they are', async () => {
    const across = [lock('angularAxes', [2, 1]), lock('linearAxes', [2, 1])]
    const content = fromBlender({ limits: [...across, { angularAxes: [0], ...RANGE }] })
    expectNear((await settle(backend, content, [2, 2, 2])).angles, [0.7, 0, 0], 0.01)
  })

  test.each([
    [600, -0.098],
    [30, -0.2],
  ])('has a spring of %i N/m within hard limits', async (stiffness, height) => {
    const content = fromBlender({ limits: [{ linearAxes: [1], ...RANGE, stiffness, damping: 60 }] })
    expectNear((await settle(backend, content)).offset, [0, height, 0], 0.005)
  })

  test('is free along an axis whose limits are the wrong way round', async () => {
    const content = fromBlender({ limits: [lock('linearAxes', [1]), { angularAxes: [0], min: 1, max: -1 }] })
    const { offset, spin } = await settle(backend, content, [2, 0, 0], 60)
    expectNear([...offset, spin[0]], [0, 0, 0, 2], 0.1)
  })

  test('of a real export agrees with Blender wherever the file holds the fact', async ({ skip }) => {
    skip(!existsSync(SHARED), `The export is not in ${SHARED}`)
    const expected = JSON.parse(readFileSync(new URL('blender-level.expected.json', SHARED), 'utf8'))
    const content = readFileSync(new URL('blender-level.glb', SHARED))
    const { find, run, position, warnings } = await simulate(backend, content)
    run(180)
    const { Off, Breaks, Motor, Spring, OnSlope, ...resting } = expected
    // Blender keeps a margin of 4 cm on meshes, and its crates skid on them as they land.
    for (const [name, { end }] of Object.entries<{ end: number[] }>(resting)) {
      expectNear(position(find(name))[1], end[1], 0.05)
      expectNear(position(find(name)), end, name.startsWith('On') ? 0.5 : 0.05)
    }
    // Blender's default damping takes 4% of a body's speed each second.
    expectNear(position(find('OnSlope')), OnSlope.end, 0.25)
    expect(warnings.map(({ path, message }) => `${path}: ${message}`)).toEqual([
      expect.stringMatching(/disabled or breakable/),
      expect.stringMatching(/^MotorPost.*no Motor constraint/),
      expect.stringMatching(/^SpringPost.*no spring on an axis without limits/),
    ])
  })
})

test('what Blender leaves out of a joint is warned of', async () => {
  expect(await warningsOf(fromBlender({}))).toEqual([
    expect.stringMatching(/^level.gltf: every joint holds/),
    expect.stringMatching(/^Post: it holds nothing/),
  ])
})

describe('materials from Blender', () => {
  const rough = (friction: number, rest: Json = {}) => ({
    staticFriction: friction,
    dynamicFriction: friction,
    ...rest,
  })

  test.each<[string, Json[], number[], number]>([
    ['are multiplied', [rough(0.5), rough(0.4, { restitution: 0.9 })], [0.2, 0], 0],
    ['are multiplied on ice', [rough(0), rough(0.5)], [0, 0], 0],
    [
      'average once the file names a mode',
      [rough(0.5), rough(0.3), rough(1, { frictionCombine: 'maximum' })],
      [0.4, 0],
      0,
    ],
    ['average where no friction would count', [rough(0), rough(0.6), rough(0.02)], [0.3, 0], 1],
  ])('%s', async (_, physicsMaterials, expected, warningCount) => {
    const nodes = physicsMaterials.map((_, at) =>
      khrNode(`${at}`, { ...(at > 0 && { motion: {} }), collider: shaped(0, { physicsMaterial: at }) }),
    )
    const { physics, find, warnings } = await simulate(
      backends[0],
      writtenBy(BLENDER, khr(nodes, { physicsMaterials })),
    )
    const { friction, restitution } = getPairMaterial(physics, find('0'), find('1'))
    expectNear([friction, restitution], expected, 1e-6)
    expect(warnings).toHaveLength(warningCount)
  })
})

onEachBackend('a joint from Godot', (backend) => {
  const HINGE = [
    lock('linearAxes', [0, 1, 2], { stiffness: 0.3 }),
    lock('angularAxes', [0, 1], { stiffness: 0.3, damping: 1 }),
  ]
  const LIMITED = { limits: [...HINGE, { angularAxes: [2], ...RANGE, stiffness: 0.9, damping: 1 }] }

  test('holds, and has its angles measured clockwise', async () => {
    const { offset, angles, warnings } = await settle(backend, fromGodot(LIMITED), [2, 2, 2])
    expectNear([...offset, ...angles], [0, 0, 0, 0, 0, 0.2], 0.01)
    expect(warnings).toEqual([])
  })

  test('has the angle of a slider as it is', async () => {
    const limits = [
      lock('linearAxes', [1, 2], { stiffness: 1, damping: 1 }),
      lock('angularAxes', [1, 2], { stiffness: 1, damping: 1 }),
      { angularAxes: [0], ...RANGE, stiffness: 1 },
    ]
    expectNear((await settle(backend, fromGodot({ limits }), [2, 2, 2])).angles, [0.7, 0, 0], 0.01)
  })

  test.each([{}, { connectedNode: 1 }])('with one body and %j holds it to the world', async (link) => {
    const { offset, angles } = await settle(backend, fromGodot(LIMITED, link, 1), [2, 2, 2])
    expectNear([...offset, ...angles], [0, 0, 0, 0, 0, 0.7], 0.01)
  })

  test.each([
    [1, -3],
    [0.01, -0.6],
  ])("turns a hinge by its motor, with an impulse of %d in each of Godot's ticks", async (maxForce, speed) => {
    const drives = [{ type: 'linear', mode: 'force', axis: 2, maxForce, velocityTarget: 3 }]
    expectNear((await settle(backend, fromGodot({ limits: HINGE, drives }), [0, 0, 0], 60)).spin, [0, 0, speed], 0.03)
  })

  test('has a linear and an angular spring on one axis, with a force too large to be finite', async () => {
    const spring = { type: 'linear', mode: 'force', axis: 1, maxForce: 'INF' }
    const drives = [
      { ...spring, positionTarget: 0.5, stiffness: 600, damping: 100 },
      { ...spring, positionTarget: 0.4, stiffness: 50, damping: 14 },
    ]
    const content = Buffer.from(JSON.stringify(fromGodot({ drives })).replaceAll('"INF"', '1e99999'))
    const { offset, angles, warnings } = await settle(backend, content)
    expectNear([offset[1], angles[1]], [0.402, -0.4], 0.01)
    expect(warnings).toEqual([])
  })
})

test('a drive from Godot that could be of either kind is warned of', async () => {
  const drives = [{ type: 'linear', mode: 'force', axis: 0, maxForce: 5, velocityTarget: 1 }]
  const { warnings } = await convert(fromGodot({ drives }))
  expect(warnings).toEqual([{ path: 'Post/Joint', message: expect.stringMatching(/is taken as linear/) }])
})
