import { getWorldTransform } from '@bitphys/core'
import { Mesh } from 'three'
import { geometryOf } from '../stage/geometry.js'
import { COLORS, paint, rainbow } from '../stage/paint.js'
import { addGround, addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, turn } from '../stage/shapes.js'

const CUBE = box(0.5)
/** Metres, and radians a second. */
const ORBIT_RADIUS = 4
const ORBIT_SPEED = 1.2

export default defineScene({
  title: 'Interpolation',
  description: 'Ten ticks a second. The cubes are drawn between the last two ticks; their ghosts show the last tick.',
  camera: { position: [0, 7, 12], target: [0, 1, 0] },
  tickRate: 10,

  build(stage) {
    const { physics } = stage
    const { Transform } = physics.components
    addGround(stage)

    const cubes = [0, 1, 2, 3, 4].map((index) => {
      const ghost = new Mesh(geometryOf(CUBE), paint(COLORS.white, 'glass'))
      stage.scene.add(ghost)
      const phase = (index * 2 * Math.PI) / 5
      const position = [ORBIT_RADIUS * Math.cos(phase), 1.5, ORBIT_RADIUS * Math.sin(phase)]
      const entity = addProp(stage, { shape: CUBE, position, color: rainbow(index), body: { motion: 'kinematic' } })
      return { entity, ghost, phase }
    })
    const spin = { gravityScale: 0, angularDamping: 0, angularVelocity: [0, 2, 0] }
    addProp(stage, { shape: box(0.8), position: [0, 2, 0], rotation: turn(0.6, 0, 0.8), color: COLORS.red, body: spin })

    let angle = 0
    physics.onTick((dt) => {
      angle += ORBIT_SPEED * dt
      for (const { entity, phase } of cubes) {
        Transform.positionX[entity] = ORBIT_RADIUS * Math.cos(angle + phase)
        Transform.positionZ[entity] = ORBIT_RADIUS * Math.sin(angle + phase)
      }
    })

    return {
      draw() {
        for (const { entity, ghost } of cubes) ghost.position.fromArray(getWorldTransform(physics, entity).position)
      },
    }
  },
})
