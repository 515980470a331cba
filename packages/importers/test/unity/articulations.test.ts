import { math, saveScene } from '@bitphys/core'
import { expect, test } from 'vitest'
import { importLevel, object, type Part, ref, xyz } from './files.js'
import { DEGREE, expectNear, load, onEachBackend, turn } from './world.js'

const BALL: Part = ['SphereCollider', { m_Radius: 0.1 }]
const link = (fields: object): Part => [
  'ArticulationBody',
  { m_Mass: 2, m_JointFriction: 0, m_Immovable: 0, ...fields },
]
const BASE = object(10, 'Base', { position: [1, 5, 0] }, link({ m_Immovable: 1 }), BALL)
const STIFF = { stiffness: 1e6, damping: 1e4, forceLimit: 3.4028235e38 }
const [PRISMATIC, REVOLUTE, SPHERICAL] = [1, 2, 3]

/** An arm 1 m along Unity's Z from the base, where it is anchored, with an object between them that is no body. */
function importArm(fields: object, mirror: 'x' | 'z' = 'x', ...more: string[]) {
  const arm = link({ m_AnchorPosition: xyz(0, 0, -1), m_LinearX: 0, m_LinearY: 0, m_LinearZ: 0, ...fields })
  const level = [
    BASE,
    object(20, 'Mount', { parent: 10 }),
    object(30, 'Arm', { parent: 20, position: [0, 0, 1] }, arm, BALL),
  ]
  return importLevel([...level, ...more], {}, { mirror })
}

const [SIN, COS] = [Math.sin(30 * DEGREE), Math.cos(30 * DEGREE)]
const drive = (target: number) => ({ ...STIFF, target })
const limits = (lowerLimit: number, upperLimit: number) => ({ lowerLimit, upperLimit })
const joint = (m_ArticulationJointType: number, fields: object) => ({ m_ArticulationJointType, ...fields })
const X_TO_Y = xyz(...turn([0, 0, 1], Math.PI / 2))
const SWINGS_LOCKED = { m_SwingY: 0, m_SwingZ: 0 }

/** Where the arm comes to rest from the base, in Unity's space, in which a positive turn about X takes Z down. */
const POSES: [string, object, number[]][] = [
  ['a fixed joint', { m_Immovable: 1 }, [0, 0, 1]],
  ['a revolute drive', joint(REVOLUTE, { m_XDrive: drive(-30) }), [0, SIN, COS]],
  ['a revolute limit', joint(REVOLUTE, { m_Twist: 1, m_XDrive: limits(-80, 30) }), [0, -SIN, COS]],
  [
    'a turned anchor',
    joint(REVOLUTE, { m_AnchorRotation: X_TO_Y, m_XDrive: { driveType: 2, target: 30 } }),
    [SIN, 0, COS],
  ],
  ['a prismatic drive along X', joint(PRISMATIC, { m_LinearX: 2, m_XDrive: drive(0.4) }), [0.4, 0, 1]],
  ['a prismatic limit along Y', joint(PRISMATIC, { m_LinearY: 1, m_YDrive: limits(-0.3, 2) }), [0, -0.3, 1]],
  ['a prismatic drive along Z', joint(PRISMATIC, { m_LinearZ: 2, m_ZDrive: drive(0.4) }), [0, 0, 1.4]],
  ['a spherical twist', joint(SPHERICAL, { ...SWINGS_LOCKED, m_Twist: 1, m_XDrive: limits(-5, 30) }), [0, -SIN, COS]],
  ['a swing about Y', joint(SPHERICAL, { m_XDrive: drive(0), m_YDrive: drive(30), m_ZDrive: drive(0) }), [SIN, 0, COS]],
  [
    'a swing about Z',
    joint(SPHERICAL, { m_AnchorPosition: xyz(-1, 0, -1), m_Twist: 0, m_SwingY: 0, m_ZDrive: drive(30) }),
    [COS - 1, SIN, 1],
  ],
  ['a parent anchor of its own', { m_MatchAnchors: 0, m_ParentAnchorPosition: xyz(0.2, 0.3, 0) }, [0.2, 0.3, 1]],
]

onEachBackend('an articulation', (backend) => {
  test.each(POSES)('rests where Unity has it with %s', async (_, fields, [x, y, z]) => {
    for (const mirror of ['x', 'z'] as const) {
      const { scene, warnings } = await importArm(fields, mirror)
      expect(warnings).toEqual([])
      const { run, position } = await load(backend, scene)
      run(1.5)
      expectNear(position('Arm'), mirror === 'x' ? [-1 - x, 5 + y, z] : [1 + x, 5 + y, -z], 0.003)
    }
  })

  test("sags on a soft drive by its load over the stiffness, and stalls at the drive's force limit", async () => {
    const slider = (m_YDrive: object) => importArm(joint(PRISMATIC, { m_LinearY: 2, m_YDrive }))
    const soft = await load(backend, (await slider({ stiffness: 100, damping: 30 })).scene)
    const weak = await load(backend, (await slider({ ...drive(1), forceLimit: 2 * 8.81 })).scene)
    soft.run(3)
    weak.run(1)
    expectNear(soft.position('Arm')[1], 5 - (2 * 9.81) / 100, 0.002)
    expectNear(weak.speed(weak.find('Arm')), 1, 0.01)
  })

  test('turns at the target velocity, and holds a Rigidbody that is joined to it', async () => {
    const weld: Part = ['FixedJoint', { m_ConnectedBody: ref(0), m_ConnectedArticulationBody: ref(32) }]
    const load2m = object(40, 'Load', { position: [1, 5, 2] }, ['Rigidbody'], BALL, weld)
    const { scene, warnings } = await importArm(
      joint(REVOLUTE, { m_XDrive: { driveType: 3, targetVelocity: -30 } }),
      'x',
      load2m,
    )
    expect(warnings).toEqual([])
    const { run, position } = await load(backend, scene)
    run(1)
    expectNear(position('Load'), [-1, 5 + 2 * SIN, 2 * COS], 0.01)
  })
})

test('joint friction is a share of the weight that hangs from it, and limits over a turn apart are none', async () => {
  const hand = object(40, 'Hand', { parent: 30 }, link({ m_Mass: 3 }))
  const fields = joint(REVOLUTE, { m_JointFriction: 0.1, m_Twist: 1, m_XDrive: limits(-360, 360) })
  const { node, warnings } = await importArm(fields, 'x', hand)
  expect(node('ArticulationBody').Joint).toMatchObject({
    type: 'hinge',
    limits: null,
    friction: expect.closeTo(0.5 * 9.81),
  })
  expect(warnings).toEqual([expect.stringMatching(/Arm: .*turns freely/)])
})

onEachBackend('a ConstantForce', (backend) => {
  test.each(['x', 'z'] as const)(
    'pushes and turns as in Unity when mirrored in %s, also once saved',
    async (mirror) => {
      const body: Part = [
        'Rigidbody',
        { m_Mass: 2, m_UseGravity: 0, m_AngularDrag: 0, m_ImplicitTensor: 0, m_InertiaTensor: xyz(1, 1, 1) },
      ]
      // Its own Z points along X, and it turns about that.
      const forces: Part[] = [
        ['ConstantForce', { m_Force: xyz(0, 2, 4), m_Torque: xyz(0.5, 0, 0) }],
        ['ConstantForce', { m_RelativeForce: xyz(0, 0, 6), m_RelativeTorque: xyz(0, 0, 0.5) }],
        ['ConstantForce', { m_Enabled: 0, m_Force: xyz(99, 0, 0) }],
      ]
      const rocket = object(10, 'Rocket', { rotation: turn([0, 1, 0], Math.PI / 2) }, body, BALL, ...forces)
      const { scene, warnings } = await importLevel([rocket], {}, { mirror })
      expect(warnings).toEqual([])
      const first = await load(backend, scene)
      first.run(0.5)
      const { run, position, direction } = await load(backend, saveScene(first.physics))
      run(0.5)
      const signs = mirror === 'x' ? [-1, 1, 1] : [1, 1, -1]
      expectNear(math.multiply(math.vec3(), position('Rocket'), signs), [1.5, 0.5, 1], 0.03)
      expectNear(
        math.multiply(math.vec3(), direction('Rocket', [0, 1, 0]), signs),
        [0, Math.cos(0.5), Math.sin(0.5)],
        0.01,
      )
    },
  )
})
