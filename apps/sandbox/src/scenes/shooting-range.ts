import { installProjectiles } from '@bitphys/core'
import { Or, query, removeEntity } from 'bitecs'
import { COLORS } from '../stage/paint.js'
import { addGround, addProp, createInstances } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, sphere, terrain, turn } from '../stage/shapes.js'

const BULLET = sphere(0.1)
/** Metres a second. At 60 ticks a bullet then moves less than its radius in each. */
const SPEED_CAP = 5
/** Metres from the targets. */
const MUZZLE_Z = 9
const LANES = [-4, 0, 4]

export default defineScene({
  title: 'Shooting range',
  description: 'Fast balls against a 2 cm wall, a triangle mesh and a heightfield. Turn ccd off, then try each remedy.',
  camera: { position: [14, 9, 9], target: [1, 1.5, 0] },
  settings: { speed: 150, ccd: true, slicing: false, substeps: 1, speedCap: false, rayBullets: false },
  controls: {
    speed: { label: 'speed (m/s)', min: 20, max: 1000, step: 10 },
    ccd: { label: 'ccd' },
    slicing: { label: 'slicing' },
    substeps: { label: 'substeps', min: 1, max: 32, step: 1 },
    speedCap: { label: 'speed cap' },
    rayBullets: { label: 'ray bullets' },
  },

  build(stage, settings) {
    const { physics, world } = stage
    const { Transform, Collider, Rigidbody } = physics.components
    const { Projectile } = installProjectiles(physics)
    addGround(stage)

    const corners = [-1.9, -2, 0, 1.9, -2, 0, 1.9, 2, 0, -1.9, 2, 0]
    const sheet = { type: 'mesh', vertices: corners, indices: [0, 1, 2, 0, 2, 3] } as const
    const bumps = terrain(3.9, 16, (x, z) => 0.1 * Math.sin(4 * x) * Math.sin(4 * z))
    addProp(stage, { shape: box(1.9, 2, 0.01), position: [LANES[0], 2, 0], color: COLORS.blue })
    addProp(stage, { shape: sheet, position: [LANES[1], 2, 0], color: COLORS.teal })
    addProp(stage, { shape: bumps, position: [LANES[2], 2, 0], rotation: turn(Math.PI / 2, 0, 0), color: COLORS.green })

    /** The tag of bullets that are on their way to a target. */
    const Incoming = {}
    /** The tag of the red marks that are left behind the targets. */
    const Mark = {}
    const showBullet = createInstances(stage, BULLET, 60)
    const showMark = createInstances(stage, sphere(0.15), 40)
    let fired = 0
    let through = 0

    stage.every(0.1, () => {
      const { speed, ccd, speedCap, rayBullets } = settings
      const position = [LANES[fired++ % 3] + stage.random(-1, 1), stage.random(1, 3), MUZZLE_Z + stage.random(0, 3)]
      const velocity = [0, 0, -speed]
      const maxSpeed = speedCap ? SPEED_CAP : 2000
      const flight = rayBullets
        ? [Projectile.with({ velocity, radius: 0.1, gravityScale: 0, ignoreLayers: ['bullet'] })]
        : [
            Collider.with({ shape: BULLET, layer: 'bullet', ignores: ['bullet'], restitution: 4 / speed }),
            Rigidbody.with({ linearVelocity: velocity, ccd, maxSpeed, gravityScale: 0 }),
          ]
      showBullet(stage.spawn(Transform.with({ position }), Incoming, ...flight), COLORS.yellow)
    })

    physics.afterTick(() => {
      for (const bullet of query(world, [Incoming])) {
        if (Transform.positionZ[bullet] > -0.5) continue
        const [x, y] = [Transform.positionX[bullet], Transform.positionY[bullet]]
        removeEntity(world, bullet)
        const wentAround = Math.abs(x) > 6 || y > 4
        if (wentAround) continue
        through++
        showMark(stage.spawn(Transform.with({ position: [x, y, -4] }), Mark), COLORS.red)
      }
    })

    return {
      configure() {
        physics.configure({ substeps: settings.substeps, slicing: settings.slicing })
        for (const entity of query(world, [Or(Incoming, Mark)])) removeEntity(world, entity)
        fired = 0
        through = 0
      },
      readouts: { fired: () => fired, 'got through': () => through },
    }
  },
})
