import { Object3D } from 'three'
import { COLORS, rainbow } from '../stage/paint.js'
import { addGround, addProp, createInstances } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, cylinder, sphere } from '../stage/shapes.js'

const CRATE = box(0.35)
const BALL = sphere(0.15)
/** Metres from the paddle's hub to where the balls drop. */
const PADDLE_REACH = 1.5

export default defineScene({
  title: 'Paddles and platforms',
  description:
    'Kinematic bodies, posed once a frame. Crates ride and balls are struck at any frame rate and tick rate.',
  camera: { position: [3, 9, 16], target: [0.8, 1.5, 0] },
  frameRate: 60,
  settings: { paddleSpeed: 12 },
  controls: { paddleSpeed: { label: 'paddle (m/s)', min: 1, max: 30, step: 1 } },

  build(stage, settings) {
    const { Transform, Collider, Rigidbody } = stage.physics.components
    const kinematic = { body: { motion: 'kinematic' }, collider: { friction: 1 }, color: COLORS.white } as const
    addGround(stage)

    const lift = addProp(stage, { shape: box(1.2, 0.1, 1.2), position: [-5.5, 0.3, 0], ...kinematic })
    const ferry = addProp(stage, { shape: box(1.2, 0.1, 0.9), position: [-3, 0.3, 4], ...kinematic })
    const turntable = addProp(stage, { shape: cylinder(2, 0.15), position: [-1, 0.25, 0], ...kinematic })
    const paddle = addProp(stage, { shape: box(2, 0.5, 0.05), position: [4.5, 0.52, 0], ...kinematic })
    const riders = [
      [-5.9, 0],
      [-5, 0.3],
      [-3, 4],
      [0.3, 0],
      [-2, 0.8],
      [-1.2, -1.3],
    ]
    for (const [index, [x, z]] of riders.entries()) {
      addProp(stage, { shape: CRATE, position: [x, 0.76, z], color: rainbow(index), body: { mass: 20 } })
    }

    // These two follow three.js objects, as they would follow an animation or a bone.
    const [turntableRig, paddleRig] = [new Object3D(), new Object3D()]
    turntableRig.position.set(-1, 0.25, 0)
    paddleRig.position.set(4.5, 0.52, 0)
    stage.view.follow(turntable, turntableRig)
    stage.view.follow(paddle, paddleRig)

    const showBall = createInstances(stage, BALL, 30)
    stage.every(0.4, () => {
      const ball = stage.spawn(
        Transform.with({ position: [4.5 + PADDLE_REACH, 2, 0] }),
        Collider.with({ shape: BALL, restitution: 0.3 }),
        Rigidbody.with({ mass: 0.2, linearDamping: 1.5, angularDamping: 2 }),
      )
      showBall(ball, COLORS.yellow)
    })

    return {
      frame(seconds) {
        Transform.positionY[lift] = 0.3 + 1.8 * (1 - Math.cos(stage.time))
        Transform.positionX[ferry] = -3 + 3 * (1 - Math.cos(stage.time * 0.8))
        turntableRig.rotateY(seconds)
        paddleRig.rotateY((settings.paddleSpeed / PADDLE_REACH) * seconds)
      },
    }
  },
})
