import { installCharacters, installFields, isSleeping, type Quat, type Vec3 } from '@bitphys/core'
import { DirectionalLight, Mesh, Quaternion, SphereGeometry, Vector3 } from 'three'
import { COLORS, paint, rainbow } from '../stage/paint.js'
import { PLAYER_HINT, Player } from '../stage/player.js'
import { addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, cylinder, gem, sphere } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

/** Metres. */
const RADIUS = 9
const FIELD_RADIUS = 200
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5))
const PROPS = 44

const Y_AXIS = new Vector3(0, 1, 0)

/** The pose of something upright, `height` metres above the ground in a `direction` from the centre. */
function standing(direction: Vector3, height: number): { position: Vec3; rotation: Quat } {
  const { x, y, z, w } = new Quaternion().setFromUnitVectors(Y_AXIS, direction)
  return {
    position: direction
      .clone()
      .multiplyScalar(RADIUS + height)
      .toArray(),
    rotation: [x, y, z, w],
  }
}

/** The direction of the place that is reached by walking this far straight ahead from the start. */
const ahead = (metres: number): Vector3 => new Vector3(0, Math.cos(metres / RADIUS), -Math.sin(metres / RADIUS))

/** Trees, crates and gems, spread evenly, but for the way straight ahead. Returns those that are loose. */
function addProps(stage: Stage): number[] {
  const props: number[] = []
  for (let index = 0; index < PROPS; index++) {
    const place = new Vector3().setFromSphericalCoords(1, Math.acos(1 - (2 * index + 1) / PROPS), index * GOLDEN_ANGLE)
    if (Math.abs(place.x) * RADIUS < 1.5) continue
    const loose = { color: rainbow(index), body: { mass: 10 } }
    if (index % 3 === 0) {
      addProp(stage, { shape: cylinder(0.15, 0.9), ...standing(place, 0.8), color: COLORS.stone })
      addProp(stage, { shape: sphere(0.8), ...standing(place, 2.3), color: COLORS.green, finish: 'faceted' })
    } else if (index % 3 === 1) {
      for (const level of [0, 1])
        props.push(addProp(stage, { shape: box(0.4), ...standing(place, 0.4 + 0.8 * level), ...loose }))
    } else props.push(addProp(stage, { shape: gem(0.5), ...standing(place, 0.6), ...loose, finish: 'faceted' }))
  }
  return props
}

export default defineScene({
  title: 'Small planet',
  description:
    'A gravity field pulls toward the centre, and the character follows it. Run all the way round: the crates stay ' +
    'stacked on every side, and asleep until you push them.',
  hint: PLAYER_HINT,
  camera: { position: [0, 14, 8], target: [0, RADIUS, 0] },
  shadowReach: RADIUS + 4,

  build(stage) {
    const { physics } = stage
    const { Transform, Collider } = physics.components
    const { Character } = installCharacters(physics)
    const { GravityField } = installFields(physics)
    stage.spawn(
      Transform,
      Collider.with({ shape: sphere(FIELD_RADIUS), sensor: true }),
      GravityField.with({ point: [0, 0, 0] }),
    )
    stage.spawn(Transform, Collider.with({ shape: sphere(RADIUS) }))
    const globe = new Mesh(new SphereGeometry(RADIUS, 96, 48).rotateZ(Math.PI / 2), paint(COLORS.stone, 'grid'))
    const lines = globe.geometry.getAttribute('uv')
    for (let i = 0; i < lines.count; i++) lines.setXY(i, 48 * lines.getX(i), 24 * lines.getY(i))
    globe.receiveShadow = true
    const moonlight = new DirectionalLight(0xbfd0ff, 2)
    moonlight.position.set(14, -30, -18)
    stage.scene.add(globe, moonlight)
    const player = new Player(stage, [0, RADIUS, 0], { followsGravity: true })
    // The ground falls away, so it starts by looking down.
    player.hooks.look(0, 160)
    const props = addProps(stage)
    // Stairs up and down, on the far side.
    for (const [index, height] of [0.25, 0.5, 0.75, 0.5, 0.25].entries())
      addProp(stage, {
        shape: box(1, 0.5, 0.5),
        ...standing(ahead(26 + 0.9 * index), height - 0.5),
        color: COLORS.blue,
      })

    const { entity } = player
    return {
      ...player.hooks,
      readouts: {
        grounded: () => (Character.grounded[entity] ? 'yes' : 'no'),
        'props awake': () => props.filter((prop) => !isSleeping(physics, prop)).length,
        up: () => [Character.upX, Character.upY, Character.upZ].map((field) => field[entity].toFixed(1)).join(' '),
      },
    }
  },
})
