import { teleport } from '@bitphys/core'
import { addComponents } from 'bitecs'
import { COLORS, paint } from '../stage/paint.js'
import { addGround, addProp, show } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, sphere, turn } from '../stage/shapes.js'

const BALL = sphere(0.35)
const BALL_COUNT = 14

export default defineScene({
  title: 'Contacts and sensors',
  description: 'A ball is white in the air, orange while it touches something solid, and green inside the sensor.',
  camera: { position: [3, 7, 16], target: [0.5, 3.5, 0] },

  build(stage) {
    const { physics, world } = stage
    const { Transform, Collider, Rigidbody, ContactListener } = physics.components
    addGround(stage)
    addProp(stage, { shape: box(3, 0.1, 1.2), position: [-3, 6, 0], rotation: turn(0, 0, -0.25) })
    addProp(stage, { shape: box(3.5, 0.1, 1.2), position: [2.5, 3.5, 0], rotation: turn(0, 0, 0.35) })
    addProp(stage, { shape: box(0.1, 1.2, 1.2), position: [5.9, 5.8, 0] })
    addProp(stage, { shape: box(0.1, 1.2, 1.2), position: [-7.5, 1.2, 0] })

    const inside = new Set<number>()
    const sensor = { shape: box(1.8, 1.2, 2), position: [-4, 1.25, 0], collider: { sensor: true } }
    const zone = addProp(stage, { ...sensor, color: COLORS.green, finish: 'glass' })
    addComponents(
      world,
      zone,
      ContactListener.with({
        added: (contact) => inside.add(contact.other),
        removed: (contact) => inside.delete(contact.other),
      }),
    )

    let lastImpulse = 0
    const balls = Array.from({ length: BALL_COUNT }, (_, index) => {
      const entity = stage.spawn(
        Transform.with({ position: [-5.5 + 0.8 * index, 7.5, 0] }),
        Collider.with({ shape: BALL, restitution: 0.3 }),
        Rigidbody.with({ mass: 5, angularDamping: 0.8, lockPosition: [false, false, true] }),
        // Each `added` is followed by exactly one `removed`, so counting them is safe.
        ContactListener.with({
          added(contact) {
            if (!contact.sensor) ball.touches++
            if (contact.impulse > 0) lastImpulse = contact.impulse
          },
          removed(contact) {
            if (!contact.sensor) ball.touches--
          },
        }),
      )
      const ball = { entity, mesh: show(stage, entity, BALL), touches: 0 }
      return ball
    })

    let next = 0
    stage.every(0.7, () => {
      const { entity } = balls[next++ % BALL_COUNT]
      teleport(physics, entity, { position: [stage.random(-5.5, -4.5), 8.5, 0] })
      addComponents(world, entity, Rigidbody.with({ linearVelocity: [0, 0, 0], angularVelocity: [0, 0, 0] }))
    })

    return {
      draw() {
        for (const { entity, mesh, touches } of balls) {
          const outside = touches > 0 ? COLORS.orange : COLORS.white
          mesh.material = paint(inside.has(entity) ? COLORS.green : outside)
        }
      },
      readouts: { 'in the sensor': () => inside.size, 'last impulse': () => `${lastImpulse.toFixed(1)} N·s` },
    }
  },
})
