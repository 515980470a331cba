import { addExternalVelocity, installCharacters, teleport } from '@bitphys/core'
import { COLORS, rainbow } from '../stage/paint.js'
import { PLAYER_HINT, Player } from '../stage/player.js'
import { addGround, addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, cylinder, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

const START = [0, 0, 15]
const DEGREE = Math.PI / 180
/** m/s. */
const PAD_LAUNCH = [0, 16, -2]

/** A block that stands on the ground, by its middle and its whole size. */
function addBlock(stage: Stage, x: number, z: number, [width, height, depth]: number[], color?: number): void {
  addProp(stage, { shape: box(width / 2, height / 2, depth / 2), position: [x, height / 2, z], color })
}

/** A slab that rises by `height` from the ground at `z`: toward −Z if the angle is positive, else toward +Z. */
function addSlope(stage: Stage, x: number, z: number, height: number, angle: number, color: number): void {
  const position = [x, height / 2 - 0.1 * Math.cos(angle), z - height / 2 / Math.tan(angle) - 0.1 * Math.sin(angle)]
  const shape = box(1.5, 0.1, height / 2 / Math.abs(Math.sin(angle)))
  addProp(stage, { shape, position, rotation: turn(angle, 0, 0), color })
}

/** Straight ahead: stairs, a slope down, a crawl space, and a jump pad onto a tower. */
function addLane(stage: Stage): void {
  for (let step = 0; step < 4; step++) addBlock(stage, 0, 11.8 - 0.4 * step, [3, 0.3 * (step + 1), 0.4])
  addBlock(stage, 0, 9.2, [3, 1.2, 2.4])
  addSlope(stage, 0, 8 - 1.2 / Math.tan(25 * DEGREE), 1.2, -25 * DEGREE, COLORS.green)
  for (const x of [-1.3, 1.3]) addBlock(stage, x, 1, [0.4, 1.1, 3], COLORS.violet)
  addProp(stage, { shape: box(1.5, 0.25, 1.5), position: [0, 1.35, 1], color: COLORS.violet })
  addBlock(stage, 0, -12, [6, 4, 8])
}

export default defineScene({
  title: 'Character course',
  description:
    'One controller with its default sizes: stairs, slopes, lifts, a turntable, a sweeping arm, a jump pad, a crawl ' +
    'space and crates. The red slope is too steep, and the grey crate too heavy.',
  hint: PLAYER_HINT,
  camera: { position: [0, 3, 19], target: [0, 1, 10] },

  build(stage) {
    const { physics } = stage
    const { Transform } = physics.components
    const { Character, onCrush } = installCharacters(physics)
    addGround(stage)
    addLane(stage)
    for (const [lane, degrees] of [30, 45, 60].entries()) {
      const [x, angle] = [-5 - 3 * lane, degrees * DEGREE]
      addSlope(stage, x, 6 + 2.5 / Math.tan(angle), 2.5, angle, degrees > 50 ? COLORS.red : COLORS.green)
    }
    addBlock(stage, -8, 4.5, [9, 2.5, 3])
    for (let crate = 0; crate < 6; crate++) {
      const position = [4 + 1.1 * (crate % 3), 0.4 + 0.8 * Math.floor(crate / 3), 10]
      addProp(stage, { shape: box(0.4), position, color: rainbow(crate), body: { mass: 10 } })
    }
    addProp(stage, { shape: box(0.5), position: [8.5, 0.5, 10], body: { mass: 500 } })

    const moving = (spin = 0) => ({ motion: 'kinematic', angularVelocity: [0, spin, 0] }) as const
    addProp(stage, { shape: box(3, 0.15, 0.15), position: [7, 0.6, -5], color: COLORS.red, body: moving(2) })
    const turntable = addProp(stage, { shape: cylinder(2.5, 0.1), position: [6, 0.1, 3], body: moving(1) })
    addProp(stage, { shape: box(2.4, 0.01, 0.1), position: [0, 0.1, 0], color: COLORS.white, parent: turntable })
    const deck = { shape: box(1.2, 0.1, 1.2), color: COLORS.blue, body: moving() }
    const lift = addProp(stage, { ...deck, position: [-4.3, 0.1, -10] })
    const ferry = addProp(stage, { ...deck, position: [-8, 2.4, 1.7] })

    const player = new Player(stage, START)
    const { entity } = player
    const sensor = { collider: { sensor: true }, color: COLORS.yellow }
    const pad = addProp(stage, { shape: cylinder(0.8, 0.05), position: [0, 0.05, -4], ...sensor })
    physics.addContactListener(
      { added: ({ other }) => other === entity && addExternalVelocity(physics, entity, PAD_LAUNCH) },
      { entity: pad },
    )
    onCrush(() => teleport(physics, entity, { position: START }))

    return {
      ...player.hooks,
      frame(seconds) {
        Transform.positionY[lift] = 0.1 + 1.9 * (1 - Math.cos(stage.time))
        Transform.positionZ[ferry] = 1.7 - 5.85 * (1 - Math.cos(0.5 * stage.time))
        player.hooks.frame(seconds)
      },
      readouts: {
        grounded: () => (Character.grounded[entity] ? 'yes' : 'no'),
        'speed (m/s)': () => Math.hypot(Character.velocityX[entity], Character.velocityZ[entity]).toFixed(1),
      },
    }
  },
})
