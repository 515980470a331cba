import { rainbow } from '../stage/paint.js'
import { addGround, addProp, createInstances } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, capsule, cylinder, gem, sphere, turn } from '../stage/shapes.js'

const SHAPES = [box(0.3), sphere(0.35), capsule(0.22, 0.3), cylinder(0.32, 0.25), gem(0.42)]

export default defineScene({
  title: 'Rain',
  description: 'Mixed shapes, with one instanced mesh for each. The oldest bodies are removed to make room.',
  camera: { position: [14, 11, 17], target: [0, 2.5, 0] },
  settings: { bodies: 600, perSecond: 60 },
  controls: {
    bodies: { label: 'bodies', min: 100, max: 5000, step: 100, restarts: true },
    perSecond: { label: 'each second', min: 10, max: 300, step: 10, restarts: true },
  },

  build(stage, { bodies, perSecond }) {
    const { Transform, Collider, Rigidbody } = stage.physics.components
    addGround(stage)
    addProp(stage, { shape: sphere(2.5), position: [0, 0.5, 0] })
    for (const side of [0, 1, 2, 3]) {
      const angle = (side * Math.PI) / 2
      const position = [7 * Math.sin(angle), 0.5, 7 * Math.cos(angle)]
      addProp(stage, { shape: box(side % 2 === 0 ? 7.2 : 6.8, 0.5, 0.2), position, rotation: turn(0, angle, 0) })
    }

    const instances = SHAPES.map((shape) => createInstances(stage, shape, Math.ceil(bodies / SHAPES.length)))
    let count = 0
    stage.every(1 / perSecond, () => {
      const kind = count % SHAPES.length
      const drop = stage.spawn(
        Transform.with({
          position: [stage.random(-4, 4), stage.random(9, 14), stage.random(-4, 4)],
          rotation: turn(stage.random(0, 3), stage.random(0, 3), 0),
        }),
        Collider.with({ shape: SHAPES[kind], restitution: 0.2 }),
        Rigidbody.with({ angularDamping: 0.3 }),
      )
      instances[kind](drop, rainbow(count++))
    })
  },
})
