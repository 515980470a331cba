import { installDestructibles, installFields, installVehicles, type Shape } from '@bitphys/core'
import { destructibleFromMesh } from '@bitphys/three-sync/cut'
import { addComponent, query } from 'bitecs'
import { BoxGeometry, MathUtils, Mesh, type Vector3Tuple } from 'three'
import { CAR_HINT, CAR_PAD, Car } from '../driving/car.js'
import { ChaseCamera } from '../driving/chase-camera.js'
import { Dial } from '../driving/dial.js'
import { geometryOf } from '../stage/geometry.js'
import { COLORS, paint } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, terrain, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

const START: Vector3Tuple = [0, 0.9, -70]
/** Metres across the terrain, and across each of its cells. */
const SIZE = 280
const CELL = 2.5
/** Shallow enough to ford. In deeper water the car would float. */
const POND = { x: 0, z: 62, radius: 17, depth: 0.72, level: -0.17 }
const MAX_RPM = 6000

/** Slippery, because a rigid cone that grips would jam under the bumper and vault the car. */
const LOOSE_CONE = {
  body: { mass: 3, linearDamping: 0.8 },
  collider: { friction: 0.1, frictionCombine: 'min' },
} as const
const CONE: Shape = {
  type: 'hull',
  points: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((side) => {
    const [x, z] = [Math.cos((side * Math.PI) / 4), Math.sin((side * Math.PI) / 4)]
    return [0.16 * x, 0, 0.16 * z, 0.03 * x, 0.8, 0.03 * z]
  }),
}

/** A level strip along Z with a pond at its end, hills to both sides, and a rim around it all. */
function heightAt(x: number, z: number): number {
  const fromPond = Math.hypot(x - POND.x, z - POND.z)
  const wild = MathUtils.smoothstep(Math.abs(x), 14, 36) * MathUtils.smoothstep(fromPond, POND.radius, 2 * POND.radius)
  const hills = 1.6 + 1.4 * Math.sin(x / 9) * Math.cos(z / 11) + 0.2 * Math.sin(x / 2.9 + z / 3.7)
  const rim = 30 * Math.max((Math.hypot(x, z) - 100) / 40, 0) ** 2
  return wild * hills + Math.min(rim, 40) - POND.depth * (1 - MathUtils.smoothstep(fromPond, 4, POND.radius))
}

/** A slab that rises toward +Z from the ground at `z`. */
function addRamp(stage: Stage, x: number, z: number, length: number, angle: number): void {
  const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
  const position = [x, (length / 2) * sine - 0.2 * cosine, z + (length / 2) * cosine + 0.2 * sine]
  addProp(stage, { shape: box(2.5, 0.2, length / 2), position, rotation: turn(-angle, 0, 0), color: COLORS.yellow })
}

/** One piece of wall: between others that still stand, its debris would jam like an arch. */
function addWall(stage: Stage, z: number): void {
  const wall = new Mesh(new BoxGeometry(7, 2.2, 0.15), paint(COLORS.red, 'faceted'))
  wall.position.set(0, 1.1, z)
  wall.castShadow = true
  stage.scene.add(wall)
  destructibleFromMesh(stage.view, wall, {
    count: 40,
    innerMaterial: paint(COLORS.white, 'faceted'),
    collider: { density: 100 },
    destructible: { minImpulse: 2000, burst: 2, debrisLifetime: 30 },
  })
}

/** The lines of a grid show the speed. */
function addTerrain(stage: Stage): number {
  const shape = terrain(SIZE, SIZE / CELL, heightAt)
  const coordinates = geometryOf(shape).getAttribute('uv')
  for (let at = 0; at < coordinates.array.length; at++) coordinates.array[at] *= SIZE / CELL
  return addProp(stage, { shape, color: 0x5f937d, finish: 'grid' })
}

function addPond(stage: Stage): void {
  const { x, z, radius, depth, level } = POND
  const shape = box(radius, depth, radius)
  const looks = { color: COLORS.blue, finish: 'glass' } as const
  const pond = addProp(stage, { shape, position: [x, level - depth, z], collider: { sensor: true }, ...looks })
  addComponent(stage.world, pond, installFields(stage.physics).Fluid)
  for (const side of [-3, 0.5, 4]) {
    addProp(stage, {
      shape: box(0.4),
      position: [x + side, 0, z + side / 2],
      color: COLORS.yellow,
      body: { mass: 150 },
    })
  }
}

export default defineScene({
  title: 'Drive',
  description: 'A car with hardly a setting changed. Straight ahead are cones, a ramp, a wall that breaks, and a pond.',
  hint: CAR_HINT,
  camera: { position: [0, 4, -78], target: START },
  shadowReach: 30,

  build(stage) {
    const { physics, world } = stage
    const { Vehicle } = installVehicles(physics)
    const { Debris } = installDestructibles(physics)
    const ground = addTerrain(stage)
    for (let row = 0; row < 6; row++) {
      for (const x of [-3.5, 3.5, ...(row === 4 ? [-1, 0, 1] : [])]) {
        addProp(stage, { shape: CONE, position: [x, 0, -62 + 5 * row], color: COLORS.orange, ...LOOSE_CONE })
      }
    }
    addRamp(stage, 0, -25, 7, 0.16)
    addRamp(stage, 10, -40, 10, 0.3)
    addRamp(stage, -10, -10, 5, 0.22)
    addWall(stage, 25)
    addPond(stage)

    const car = new Car(stage, START)
    const { entity } = car
    const chase = new ChaseCamera(stage, entity, (collider) => collider === ground)
    const dial = new Dial()
    stage.scene.add(dial.object)

    return {
      frame(seconds) {
        car.control(seconds)
        if (physics.components.Transform.positionY[entity] < -20) car.restart()
      },
      key: (code, isDown) => isDown && code === 'KeyR' && car.restart(),
      pads: [CAR_PAD],
      click() {},
      camera(camera) {
        chase.film(camera)
        dial.show(Vehicle.rpm[entity] / MAX_RPM, Vehicle.speed[entity], Vehicle.gear[entity])
        dial.place(camera)
      },
      readouts: {
        'speed (km/h)': () => Math.round(Vehicle.speed[entity] * 3.6),
        gear: () => (Vehicle.gear[entity] < 0 ? 'R' : Vehicle.gear[entity]),
        debris: () => query(world, [Debris]).length,
      },
    }
  },
})
