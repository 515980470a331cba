import {
  addImpulse,
  forEachJoint,
  instantiate,
  isSleeping,
  type JointSettings,
  onJointBreak,
  teleport,
} from '@bitphys/core'
import { entityExists, Prefab, removeEntity } from 'bitecs'
import { box, sphere } from '../../parity/context.js'
import type { GoldenScene } from '../stage.js'

const SPRING = { stiffness: 60, damping: 1 }

const JOINTS: JointSettings[] = [
  { type: 'fixed' },
  { type: 'point' },
  { type: 'point', friction: 0.5 },
  { type: 'hinge', axis: [0, 0, 1], limits: [-0.4, 0.6] },
  { type: 'hinge', axis: [0, 0, 1], limits: [-0.2, 0.2], limitSpring: SPRING, friction: 0.1 },
  { type: 'hinge', axis: [0, 1, 0], motor: { velocity: 3, maxForce: 20 } },
  { type: 'hinge', axis: [0, 0, 1], motor: { position: 2.5, maxSpeed: 2, maxForce: 50 } },
  { type: 'hinge', axis: [0, 0, 1], normal: [0, 1, 0], spring: { ...SPRING, rest: 0.5 } },
  { type: 'slider', axis: [0, 1, 0], limits: [-0.5, 0.2], friction: 2 },
  { type: 'slider', motor: { position: 0.4, velocity: 0, ...SPRING, maxForce: 30 } },
  { type: 'distance' },
  { type: 'distance', limits: [0, 1.2] },
  { type: 'distance', spring: SPRING },
  { type: 'coneTwist', limits: [-0.3, 0.3], swingLimits: [0.5, 0.7], friction: 0.05 },
  { type: 'coneTwist', limits: [-0.3, 0.3], swingLimits: [0.1, 0.8], limitSpring: SPRING },
  {
    type: 'sixDof',
    axes: { y: { limits: [-0.2, 0.1], spring: SPRING }, rotationX: { motor: { velocity: 5, maxForce: 9 } } },
  },
  { type: 'sixDof', axes: { x: { friction: 3, limits: [-1, 1] }, rotationY: {}, rotationZ: { limits: [-0.5, 0.5] } } },
  {
    type: 'sixDof',
    axes: { rotationX: { limits: [-0.2, 0.2] }, rotationY: { limits: [-0.3, 0.6] }, rotationZ: { spring: SPRING } },
  },
]

export const joints: GoldenScene = {
  shows: [
    'limit held',
    'motor arrived',
    'force broke it',
    'torque broke it',
    'slept',
    'woke',
    'went with its body',
    'bridge held',
  ],
  run(stage) {
    const { physics, world, spawn, block, join, change, chain, state, at, add, note, hear, scatter, setBody, slotOf } =
      stage
    const { Transform, Parent, Collider, Joint } = stage
    stage.ground()

    // Each kind of joint holds a block to the world, and a second block to that one.
    const rows = JOINTS.map((settings, index) => {
      const z = 3 * index
      const [first, second] = [0.5, 1.5].map((x) =>
        block({ position: [x, 4, z], body: { angularVelocity: scatter(3) } }),
      )
      const ends = (x: number) =>
        settings.type === 'distance' ? { anchor: [x + 0.45, 4, z], anchorB: [x - 0.45, 4, z] } : { anchor: [x, 4, z] }
      const upper = join({ ...settings, a: first, ...ends(0) })
      const lower = join({ ...settings, a: second, b: first, ...ends(1), collideConnected: index % 2 === 0 })
      return { first, second, upper, lower }
    })
    at(95, () => {
      note('limit held', Math.abs(state(rows[3].upper).angle + 0.4) < 0.02)
      note('motor arrived', Math.abs(state(rows[6].upper).angle - 2.5) < 0.05)
    })
    physics.onTick((_, tick) => change(rows[5].upper, { motor: { velocity: 3 - tick * 0.03, maxForce: 20 } }))
    const head = join({ type: 'coneTwist', a: block({ position: [-5, 4, 0] }), motor: { ...SPRING, maxForce: 9 } })
    physics.onTick((_, tick) => {
      Joint.motorRotationY[slotOf(head)] = tick * 0.004
      if (tick % 7 === 0) Joint.motorPosition[slotOf(rows[9].upper)] += 0.01
      if (tick === 60) Joint.motorVelocityRotationX[slotOf(rows[15].lower)] = -2
    })
    at(100, () => change(rows[0].lower, { type: 'hinge', limits: [-1, 1] }))
    at(105, () => change(rows[1].lower, { enabled: false }))
    at(115, () => change(rows[1].lower, { enabled: true }))
    at(110, () => teleport(physics, rows[2].second, { position: [2, 5, 6] }))
    at(120, () => add(rows[3].first, Transform.with({ scale: [-1.5, 1.5, 1.5] })))
    at(125, () => setBody(rows[4].second, { mass: 6, centerOfMass: [0.05, 0.05, 0], solverIterations: 30 }))
    at(130, () => setBody(rows[7].first, { motion: 'kinematic', linearVelocity: [0, 0.5, 0] }))
    at(135, () => (Collider.enabled[slotOf(rows[8].first)] = 0))
    at(145, () => (Collider.enabled[slotOf(rows[8].first)] = 1))
    at(140, () => change(rows[15].upper, { axes: { y: null, z: { limits: [-0.3, 0.3] } } }))
    at(150, () => removeEntity(world, rows[10].first))
    at(152, () => note('went with its body', !entityExists(world, rows[10].lower)))
    at(155, () => change(rows[11].lower, { b: rows[12].second }))
    at(160, () => setBody(rows[13].second, { lockRotation: [true, false, false], lockPosition: [false, false, true] }))

    // A chain with a heavy end swings into crates.
    const { links, at: along } = chain(8, [-10, 4.6, 0], 1.2, { type: 'coneTwist', swingLimits: [0.8, 0.8] })
    join({ type: 'point', a: links[0], anchor: along(0) })
    setBody(links[7], { mass: 15 })
    for (const y of [0.3, 0.9, 1.5]) spawn({ shape: box(0.3), position: [-10.5, y, 0], body: { mass: 3 } })

    const weak = [{ breakForce: 200 }, { breakTorque: 20 }].map((limit, index) => {
      const a = block({ position: [-15, 2, 2 * index] })
      spawn({ shape: sphere(0.2), position: [-15, 4, 2 * index], body: { mass: 10 } })
      return join({ type: 'fixed', a, anchor: [-15.5, 2, 2 * index], ...limit })
    })
    onJointBreak(physics, ({ joint }) => {
      note(joint === weak[0] ? 'force broke it' : 'torque broke it')
      if (joint === weak[0]) removeEntity(world, joint)
    })

    // A boulder rolls along a bridge of light planks, and onto a crate.
    const planks = [0, 1, 2, 3, 4, 5].map((x) =>
      spawn({ shape: box(0.23, 0.04, 0.6), position: [x / 2 - 29.75, 1, 0], body: { mass: 2 } }),
    )
    for (const [x, a] of planks.entries()) {
      join({ type: 'hinge', a, b: planks[x - 1] ?? null, anchor: [x / 2 - 30, 1, 0], axis: [0, 0, 1] })
    }
    join({ type: 'distance', a: planks[5], anchorB: [-26.5, 1.3, 0] })
    spawn({ shape: box(0.2), position: [-28, 1.3, 0], body: { mass: 30 } })
    const boulder = spawn({ shape: sphere(0.3), position: [-29.7, 1.6, 0], body: { mass: 300 } })
    at(120, () => note('bridge held', stage.position(boulder)[1] > 1))

    const hook = spawn({ shape: box(0.1), position: [-20, 3, 0] })
    const lamp = block({ position: [-20, 2, 0] })
    join({ type: 'point', a: lamp, b: hook, frameA: { position: [0, 1, 0] } })
    at(80, () => {
      note('slept', isSleeping(physics, lamp))
      Transform.positionX[slotOf(hook)] += 0.1
    })
    at(83, () => note('woke', !isSleeping(physics, lamp)))

    const door = spawn({ shape: box(0.5, 1, 0.05), body: { mass: 10 } })
    add(join({ type: 'hinge', a: door, anchor: [-0.5, 0, 0], axis: [0, 1, 0] }), Parent.with({ entity: door }))
    add(door, Prefab)
    at(20, () => addImpulse(physics, instantiate(physics, door, { position: [-25, 1.2, 0] }), [0, 0, 20]))

    at(170, () => physics.configure({ substeps: 2, solverIterations: 15 }))
    stage.play(240, (frame) => {
      physics.tick()
      if (frame % 30 === 0) forEachJoint(physics, (joint) => hear('joints', 'drawn', joint))
    })
  },
}
