import { addComponents } from 'bitecs'
import { COLORS } from '../stage/paint.js'
import { addGround, addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, capsule, cylinder } from '../stage/shapes.js'

export default defineScene({
  title: 'Compounds and scale',
  description: 'Child colliders form one body, under parents that shrink, enlarge and mirror them.',
  camera: { position: [2, 7, 16], target: [0.8, 2, 0] },
  settings: { scale: 1 },
  controls: { scale: { label: 'middle scale', min: 0.5, max: 1.6, step: 0.05 } },

  build(stage, settings) {
    const { Transform, Rigidbody, Parent } = stage.physics.components
    addGround(stage)

    function addWorkshop(x: number, scale: number[], color: number): number {
      const root = stage.spawn(Transform.with({ position: [x, 0, 0], scale }))
      const underRoot = Parent.with({ entity: root })
      addProp(stage, { parent: root, shape: box(0.45, 0.2, 1.1), position: [-1.1, 0.2, 0] })

      const table = stage.spawn(Transform.with({ position: [0, 2, 0] }), Rigidbody.with({}), underRoot)
      addProp(stage, { parent: table, shape: box(1.3, 0.08, 0.9), color })
      for (const legX of [-1.1, 1.1]) {
        for (const legZ of [-0.7, 0.7]) {
          addProp(stage, { parent: table, shape: cylinder(0.09, 0.55), position: [legX, -0.6, legZ], color })
        }
      }

      // The head is stone and the handle is wood, so the hammer spins about a point near its head.
      const spin = Rigidbody.with({ linearVelocity: [0, 3, 0], angularVelocity: [0, 0, 6] })
      const hammer = stage.spawn(Transform.with({ position: [0, 3, 0] }), spin, underRoot)
      const handle = { shape: capsule(0.07, 0.6), color: COLORS.yellow, collider: { density: 600 } }
      const head = { shape: box(0.32, 0.15, 0.15), color: COLORS.white, collider: { density: 2500 } }
      addProp(stage, { parent: hammer, position: [0, 0.6, 0], ...handle })
      addProp(stage, { parent: hammer, position: [0.1, 1.3, 0], ...head })
      return root
    }

    addWorkshop(-5, [0.6, 0.6, 0.6], COLORS.teal)
    const middle = addWorkshop(-1, [1, 1, 1], COLORS.orange)
    addWorkshop(4.2, [-1.4, 1.4, 1.4], COLORS.violet)

    return {
      configure() {
        const { scale } = settings
        addComponents(stage.world, middle, Transform.with({ scale: [scale, scale, scale] }))
      },
    }
  },
})
