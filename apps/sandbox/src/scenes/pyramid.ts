import type { Vec3 } from '@bitphys/core'
import { COLORS, rainbow } from '../stage/paint.js'
import { addGround, addProp, createInstances } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, sphere } from '../stage/shapes.js'

/** Metres between the centres of neighbours, which are a metre wide. */
const SPACING = 1.05

/** The centres of the boxes, from the ground up. Fifteen layers have 1,240. */
function pyramidPositions(layers: number): Vec3[] {
  const positions: Vec3[] = []
  for (let layer = 0; layer < layers; layer++) {
    const side = layers - layer
    const along = (index: number) => (index - (side - 1) / 2) * SPACING
    for (let row = 0; row < side; row++) {
      for (let column = 0; column < side; column++) positions.push([along(column), layer + 0.5, along(row)])
    }
  }
  return positions
}

export default defineScene({
  title: 'Pyramid',
  description: 'Stacked boxes, drawn as the instances of one mesh. They fall asleep when they have settled.',
  camera: { position: [13, 8, 17], target: [0, 3, 0] },
  settings: { layers: 8, cannonball: true },
  controls: {
    layers: { label: 'layers', min: 2, max: 20, step: 1, restarts: true },
    cannonball: { label: 'cannonball', restarts: true },
  },

  build(stage, { layers, cannonball }) {
    const { Transform, Collider, Rigidbody } = stage.physics.components
    addGround(stage)

    const shape = box(0.5)
    const positions = pyramidPositions(layers)
    const showBox = createInstances(stage, shape, positions.length)
    for (const position of positions) {
      const entity = stage.spawn(Transform.with({ position }), Collider.with({ shape }), Rigidbody.with({ mass: 20 }))
      showBox(entity, rainbow(Math.floor(position[1])))
    }

    if (cannonball) {
      const body = { mass: 3000, linearVelocity: [20, 7, 0], angularDamping: 1 }
      addProp(stage, { shape: sphere(1), position: [-30, layers * 0.7, 0.3], color: COLORS.white, body })
    }
  },
})
