import { addImpulse, addTorque, type Backend } from '@bitphys/core'
import { expect, test } from 'vitest'
import { importLevel, object, type Part, ref, xyz } from './files.js'
import { DEGREE, expectNear, load, onEachBackend, turn } from './world.js'

const NO_GRAVITY = [0, 0, 0]
const GRAVITY = [0, -10, 0]
const ABOUT_Y = { m_Axis: xyz(0, 1, 0), m_SecondaryAxis: xyz(1, 0, 0), m_SwingAxis: xyz(1, 0, 0) }
const POST = { m_ConnectedBody: ref(12) }
const PINNED = { m_XMotion: 0, m_YMotion: 0, m_ZMotion: 0 }
const HINGED = { ...PINNED, m_AngularYMotion: 0, m_AngularZMotion: 0 }
const SLIDING = { ...HINGED, m_AngularXMotion: 0, m_Axis: xyz(0, 0, 1) }
const DRIVE = { positionSpring: 200, positionDamper: 20, maximumForce: 3.4028233e38 }

/** A cube of 1 kg on a joint, beside a kinematic post. What it reports is in Unity's space. */
async function rig(backend: Backend, mirror: 'x' | 'z', joint: Part, gravity = NO_GRAVITY, scale = [1, 1, 1]) {
  const level = [
    object(10, 'Post', { position: [5, 0, 0], rotation: turn([0.6, 0, 0.8], 1) }, ['Rigidbody', { m_IsKinematic: 1 }]),
    object(20, 'Cube', { scale }, ['Rigidbody', { m_AngularDrag: 0 }], ['BoxCollider'], joint),
  ]
  const { scene, warnings } = await importLevel(level, {}, { mirror })
  const world = await load(backend, scene, gravity)
  const flip = ([x, y, z]: number[]) => (mirror === 'x' ? [-x, y, z] : [x, y, -z])
  const place = () => flip(world.position('Cube'))
  const facing = (axis: number[]) => flip(world.direction('Cube', flip(axis)))
  /** As the Y of its rotation in Unity's inspector, which takes +Z toward +X. */
  const yaw = () => Math.atan2(facing([0, 0, 1])[0], facing([0, 0, 1])[2]) / DEGREE
  function twist(torque: number, axis = [0, 1, 0]) {
    const mirrored = flip(axis).map((part) => -part * torque)
    const stop = world.physics.onTick(() => addTorque(world.physics, world.find('Cube'), mirrored))
    world.run(2.5)
    stop()
    return yaw()
  }
  const push = (impulse: number[]) => addImpulse(world.physics, world.find('Cube'), flip(impulse))
  return { ...world, warnings, place, facing, yaw, twist, push }
}

onEachBackend('Unity joints', (backend) => {
  for (const mirror of ['x', 'z'] as const) {
    const build = (joint: Part, gravity?: number[], scale?: number[]) => rig(backend, mirror, joint, gravity, scale)

    test(`a HingeJoint turns its body as the inspector counts, with ${mirror} mirrored`, async () => {
      const limits = { ...ABOUT_Y, ...POST, m_UseLimits: 1, m_Limits: { min: -20, max: 70 } }
      for (const scale of [undefined, [1, 1, -1]]) {
        const door = await build(['HingeJoint', limits], NO_GRAVITY, scale)
        expectNear([door.twist(0.5), door.twist(-0.5)], [70, -20], 1)
      }
      const m_Spring = { spring: 5, damper: 2, targetPosition: 40 }
      const sprung = await build(['HingeJoint', { ...ABOUT_Y, m_UseSpring: 1, m_Spring }])
      expectNear([sprung.twist(0), sprung.twist(1)], [40, 40 + 1 / 5 / DEGREE], 1)
      const m_Motor = { targetVelocity: 30, force: 2 }
      const driven = await build(['HingeJoint', { ...ABOUT_Y, m_UseMotor: 1, m_Motor, m_UseSpring: 1, m_Spring }])
      expectNear(driven.twist(-1), 75, 2)
    })

    test(`a CharacterJoint counts its twist the other way, and limits each swing, with ${mirror} mirrored`, async () => {
      const limits = { m_LowTwistLimit: { limit: -20 }, m_HighTwistLimit: { limit: 70 } }
      const swings = { m_Swing1Limit: { limit: 30 }, m_Swing2Limit: { limit: 10 } }
      for (const other of [POST, {}]) {
        const limb = await build(['CharacterJoint', { ...ABOUT_Y, ...other, ...limits, ...swings }])
        expectNear([limb.twist(0.5), limb.twist(-0.5)], [20, -70], 1)
      }
      for (const [axis, degrees] of [[[1, 0, 0], 30] as const, [[0, 0, 1], 10] as const]) {
        const limb = await build(['CharacterJoint', { ...ABOUT_Y, ...POST, ...swings }])
        limb.twist(0.5, [...axis])
        expectNear(Math.acos(limb.facing([0, 1, 0])[1]) / DEGREE, degrees, 1)
      }
    })

    test(`a ConfigurableJoint has its limits and inverted targets, with ${mirror} mirrored`, async () => {
      const limits = { m_AngularXMotion: 1, m_LowAngularXLimit: { limit: -20 }, m_HighAngularXLimit: { limit: 70 } }
      const hinge = await build(['ConfigurableJoint', { ...ABOUT_Y, ...HINGED, ...limits }])
      expectNear(hinge.twist(0.5), 20, 1)
      const swapped = await build(['ConfigurableJoint', { ...ABOUT_Y, ...HINGED, ...limits, m_SwapBodies: 1 }])
      expectNear(swapped.twist(0.5), 70, 1)

      const target = { m_TargetRotation: xyz(...turn([0, 1, 0], 50 * DEGREE)), m_AngularYZDrive: DRIVE }
      for (const drive of [{}, POST, { ...POST, m_RotationDriveMode: 1, m_SlerpDrive: DRIVE }]) {
        const posed = await build(['ConfigurableJoint', { ...PINNED, ...target, ...drive }])
        expectNear(posed.twist(0), -50, 1)
      }
      const m_AngularXDrive = { ...DRIVE, positionSpring: 0 }
      const spin = { ...ABOUT_Y, ...HINGED, m_AngularXDrive, m_TargetAngularVelocity: xyz(0.4, 0, 0) }
      expectNear((await build(['ConfigurableJoint', spin])).twist(0), 1 / DEGREE, 1)

      const drives = { m_XDrive: DRIVE, m_YDrive: DRIVE, m_ZDrive: DRIVE, m_TargetPosition: xyz(1, 2, 3) }
      const carried = await build([
        'ConfigurableJoint',
        { ...POST, ...drives, m_AngularXDrive: DRIVE, m_AngularYZDrive: DRIVE },
      ])
      carried.run(6)
      expectNear(carried.place(), [-1, -2, -3], 0.02)

      const drawer = await build(['ConfigurableJoint', { ...SLIDING, m_XMotion: 1, m_LinearLimit: { limit: 0.4 } }])
      drawer.push([1, 1, 1])
      drawer.run(1)
      expectNear(drawer.place(), [0, 0, 0.4], 0.01)
    })
  }

  test('a SpringJoint is slack within its range, and stretches by weight over stiffness', async () => {
    const anchor = { m_AutoConfigureConnectedAnchor: 0, m_ConnectedAnchor: xyz(0, 1, 0) }
    const spring = { ...anchor, m_Spring: 50, m_Damper: 10, m_MaxDistance: 1.5 }
    const { run, place } = await rig(backend, 'x', ['SpringJoint', spring], GRAVITY)
    run(4)
    expectNear(place(), [0, -0.5 - 10 / 50, 0], 0.01)
  })

  test('a stiff SpringJoint that starts far out of range reels its body in, with a warning', async () => {
    const anchor = { m_AutoConfigureConnectedAnchor: 0, m_ConnectedAnchor: xyz(0, 3, 0) }
    const { run, place, warnings } = await rig(backend, 'x', [
      'SpringJoint',
      { ...anchor, m_Spring: 1e5, m_MaxDistance: 1 },
    ])
    expect(warnings).toEqual([expect.stringMatching(/^Cube: Its SpringJoint starts 3.00 m long/)])
    run(1)
    expectNear(place(), [0, 1, 0], 0.05)
    run(2)
    expectNear(place(), [0, 2, 0], 0.01)
  })

  test.each(['FixedJoint', 'HingeJoint', 'SpringJoint', 'CharacterJoint', 'ConfigurableJoint'])(
    'a %s holds 10 N, unless its break force is less',
    async (type) => {
      for (const m_BreakForce of [20, 8]) {
        const fields = { ...POST, ...PINNED, m_Spring: type === 'SpringJoint' ? 1000 : {}, m_Damper: 100, m_BreakForce }
        const { run, place } = await rig(
          backend,
          'x',
          [type, type === 'HingeJoint' ? { ...POST, m_BreakForce } : fields],
          GRAVITY,
        )
        run(1)
        expect(place()[1] < -1).toBe(m_BreakForce < 10)
      }
    },
  )

  test('a FixedJoint breaks by torque', async () => {
    const { twist } = await rig(backend, 'x', ['FixedJoint', { m_BreakTorque: 0.1 }])
    expectNear(twist(0.05), 0, 0.1)
    expect(Math.abs(twist(0.15))).toBeGreaterThan(10)
  })
})
