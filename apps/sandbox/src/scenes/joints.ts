import { getJointState, onJointBreak, type Shape } from '@bitphys/core'
import { addBridge } from '../machines/bridge.js'
import { addCrane } from '../machines/crane.js'
import { join } from '../machines/join.js'
import { addRopeSwing } from '../machines/rope-swing.js'
import { COLORS, rainbow } from '../stage/paint.js'
import { addGround, addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, capsule, sphere, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

const Z = [0, 0, 1]
/** Metres. */
const BRIDGE_HEIGHT = 1.8
const BRIDGE_Z = 3
const BEAM_HEIGHT = 4.5
const BEAM_Z = -2
/** Seconds after which the boulder falls. */
const BOULDER_TIME = 4

/** One of each type, hanging from a beam. */
function addGallery(stage: Stage): void {
  const beam = addProp(stage, { shape: box(6, 0.1, 0.1), position: [1.5, BEAM_HEIGHT + 0.1, BEAM_Z] })
  for (const x of [-4.4, 7.4])
    addProp(stage, { shape: box(0.1, BEAM_HEIGHT / 2, 0.1), position: [x, BEAM_HEIGHT / 2, BEAM_Z] })
  const at = (x: number, drop: number) => [x, BEAM_HEIGHT - drop, BEAM_Z]
  const hang = (shape: Shape, x: number, drop: number, linearVelocity = [2, 0, 1]) =>
    addProp(stage, {
      shape,
      position: at(x, drop),
      color: rainbow(Math.round(x) + 4),
      body: { mass: 4, linearVelocity },
    })

  join(stage, {
    type: 'hinge',
    a: hang(box(0.5, 0.6, 0.05), -3.3, 0.65, [0, 0, 3]),
    b: beam,
    anchor: at(-3.3, 0),
    limits: [-0.8, 0.8],
  })
  for (let link = 0, b = beam; link < 6; link++) {
    const a = hang(capsule(0.07, 0.17), -1.5, 0.25 + link / 2, [link / 2, 0, 0])
    join(stage, { type: 'point', a, b, anchor: at(-1.5, link / 2) })
    b = a
  }
  const limb = { axis: [0, -1, 0], limits: [-0.3, 0.8], swingLimits: [0.35, 0.7] }
  join(stage, { type: 'coneTwist', a: hang(capsule(0.15, 0.5), 0.7, 0.7), b: beam, anchor: at(0.7, 0), ...limb })
  const spring = { stiffness: 60, damping: 0.5 }
  join(stage, { type: 'distance', a: hang(sphere(0.3), 2.3, 1.2, [0, -2, 0]), b: beam, anchorB: at(2.3, 0), spring })
  join(stage, { type: 'slider', a: hang(box(0.3, 0.2, 0.2), 4.2, 0.22, [3, 0, 0]), b: beam, limits: [-1, 1], spring })
  join(stage, {
    type: 'fixed',
    a: hang(box(0.12, 0.7, 0.12), 6.4, 0.7, [0, 0, 0]),
    b: beam,
    anchor: at(6.4, 0),
    breakTorque: 150,
  })
}

function addWindmill(stage: Stage): number {
  const hub = [-7, 2.6, 0.3]
  const mast = addProp(stage, { shape: box(0.15, 1.4, 0.15), position: [-7, 1.4, 0] })
  const sails: Shape = { type: 'compound', children: [{ shape: box(2, 0.15, 0.08) }, { shape: box(0.15, 2, 0.08) }] }
  const a = addProp(stage, {
    shape: sails,
    position: hub,
    rotation: turn(0, 0, 0.4),
    color: COLORS.teal,
    body: { mass: 30 },
  })
  return join(stage, { type: 'hinge', a, b: mast, axis: Z, motor: {} })
}

export default defineScene({
  title: 'Joints',
  description:
    'A rope swing, a crane, a windmill, one joint of each type, and a bridge that carries a boulder of 600 kg.',
  camera: { position: [0.5, 7, 20], target: [0.5, 3.5, 0] },
  settings: { speed: 1.5, torque: 200, strength: 1000 },
  controls: {
    speed: { label: 'motor (rad/s)', min: -10, max: 10, step: 0.5 },
    torque: { label: 'motor (N·m)', min: 0, max: 500, step: 10 },
    strength: { label: 'bridge (kN)', min: 10, max: 1000, step: 10, restarts: true },
  },

  build(stage, settings) {
    const { physics } = stage
    const { Joint } = physics.components
    addGround(stage)
    addGallery(stage)
    const motor = addWindmill(stage)
    const bridge = addBridge(stage, [0, BRIDGE_HEIGHT, BRIDGE_Z], settings.strength * 1000)
    const measureStretch = addRopeSwing(stage, [-6.5, 9, -7])
    const drawCable = addCrane(stage, [3, 9, -6])
    for (const x of [-1.5, 0.4]) {
      addProp(stage, {
        shape: box(0.25),
        position: [x, BRIDGE_HEIGHT + 0.1, BRIDGE_Z],
        color: COLORS.yellow,
        body: { mass: 15 },
      })
    }
    const stopWaiting = physics.onTick(() => {
      if (stage.time < BOULDER_TIME) return
      addProp(stage, { shape: sphere(0.7), position: [1, 3.2, BRIDGE_Z], color: COLORS.white, body: { mass: 600 } })
      stopWaiting()
    })
    let broken = 0
    onJointBreak(physics, () => broken++)

    return {
      draw: drawCable,
      configure() {
        Joint.motorVelocity[motor] = settings.speed
        Joint.motorMaxForce[motor] = settings.torque
      },
      readouts: {
        'load (kN)': () => (Math.max(...bridge.map((joint) => getJointState(physics, joint).force)) / 1000).toFixed(1),
        broken: () => broken,
        'rope stretch (%)': () => (100 * Math.max(measureStretch(), 0)).toFixed(2),
      },
    }
  },
})
