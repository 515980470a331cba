import { addImpulse, getMassProperties, isSleeping, type Shape } from '@bitphys/core'
import { LatheGeometry, Vector2 } from 'three'
import { COLORS, rainbow } from '../stage/paint.js'
import { addGround, addProp, createInstances } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, capsule, cylinder, sphere, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

// Everything has its true size, in metres, and the solver has its default settings.

/** The height of the table's top. */
const TOP = 0.75
const WOOD = 0xb98a5a
const CLOTH = 0x1f7a52

const BLOCK = { length: 0.075, width: 0.025, height: 0.015 }
const TOWER_LAYERS = 18
const COIN_THICKNESS = 0.0022
const COIN = cylinder(0.012, COIN_THICKNESS / 2)
const DIE = box(0.008)
const BALL_RADIUS = 0.0286
const MARBLE = sphere(0.008)
const MAX_MARBLES = 30
/** Seconds between shots, and the speed of the cue ball in m/s. */
const SHOT_INTERVAL = 15
const SHOT_SPEED = 3

function addTable(stage: Stage): void {
  addProp(stage, { shape: box(1, 0.02, 0.5), position: [0, TOP - 0.02, 0], color: WOOD })
  for (const x of [-0.9, 0.9]) {
    for (const z of [-0.4, 0.4]) addProp(stage, { shape: box(0.03, 0.355, 0.03), position: [x, 0.355, z], color: WOOD })
  }
}

/** Returns the blocks, from the bottom up. */
function addTower(stage: Stage, x: number, z: number): number[] {
  // Real blocks are a hair narrower than their places.
  const shape = box(BLOCK.length / 2, BLOCK.height / 2, BLOCK.width / 2 - 0.0002)
  return Array.from({ length: 3 * TOWER_LAYERS }, (_, index) => {
    const layer = Math.floor(index / 3)
    const isTurned = layer % 2 === 1
    const across = ((index % 3) - 1) * BLOCK.width
    return addProp(stage, {
      shape,
      position: [x + (isTurned ? across : 0), TOP + (layer + 0.5) * BLOCK.height, z + (isTurned ? 0 : across)],
      rotation: turn(0, isTurned ? Math.PI / 2 : 0, 0),
      color: rainbow(index),
      collider: { density: 600 },
      body: {},
    })
  })
}

function tumble(stage: Stage) {
  const angles = () => [stage.random(-3, 3), stage.random(-3, 3), stage.random(-3, 3)] as const
  return { rotation: turn(...angles()), body: { angularVelocity: angles().map((angle) => 3 * angle) } }
}

/** A stack of ten, and eight more that are dropped. Returns the stack, from the bottom up. */
function addCoins(stage: Stage, x: number, z: number): number[] {
  const coin = { shape: COIN, color: COLORS.yellow, collider: { density: 8000, rollingResistance: 0.02 } }
  for (let index = 0; index < 8; index++) {
    const position = [x + 0.12 + 0.04 * (index % 4), TOP + stage.random(0.05, 0.15), z - 0.05 * (index >> 2)]
    addProp(stage, { ...coin, ...tumble(stage), position })
  }
  return Array.from({ length: 10 }, (_, index) =>
    addProp(stage, { ...coin, position: [x, TOP + (index + 0.5) * COIN_THICKNESS, z], body: {} }),
  )
}

function addDice(stage: Stage, x: number, z: number): void {
  for (let index = 0; index < 5; index++) {
    const { rotation, body } = tumble(stage)
    addProp(stage, {
      shape: DIE,
      position: [x + 0.03 * index, TOP + 0.12, z + stage.random(-0.03, 0.03)],
      rotation,
      color: COLORS.red,
      collider: { restitution: 0.4 },
      body: { ...body, linearVelocity: [-0.4, 0, 0] },
    })
  }
}

/** A tray of cloth with a rack of ten, and a cue ball that is struck now and then. Returns the balls. */
function addBilliards(stage: Stage, x: number): number[] {
  const [halfX, halfZ, bed] = [0.42, 0.4, TOP + 0.01]
  // The cloth's rules keep the balls from bouncing on it, and give them more grip than they have on each other.
  const cloth = { friction: 0.2, frictionCombine: 'max', restitutionCombine: 'multiply' } as const
  addProp(stage, { shape: box(halfX, 0.005, halfZ), position: [x, bed - 0.005, 0], color: CLOTH, collider: cloth })
  const cushion = { color: CLOTH, collider: { friction: 0.1, restitution: 0.75, restitutionCombine: 'min' } } as const
  for (const side of [-1, 1]) {
    const y = TOP + 0.03
    addProp(stage, { ...cushion, shape: box(0.02, 0.03, halfZ + 0.04), position: [x + side * (halfX + 0.02), y, 0] })
    addProp(stage, { ...cushion, shape: box(halfX, 0.03, 0.02), position: [x, y, side * (halfZ + 0.02)] })
  }

  const shape = sphere(BALL_RADIUS)
  const collider = { density: 1700, friction: 0.05, restitution: 0.95, rollingResistance: 0.01 }
  const addBall = (along: number, z: number, color: number) =>
    addProp(stage, { shape, collider, color, position: [x + along, bed + BALL_RADIUS, z], body: {} })
  const balls = [addBall(-0.3, 0.005, COLORS.white)]
  const spacing = 2 * BALL_RADIUS + 0.0005
  for (let row = 0; row < 4; row++) {
    for (let place = 0; place <= row; place++)
      balls.push(addBall(0.1 + row * spacing * Math.sqrt(0.75), (place - row / 2) * spacing, rainbow(balls.length)))
  }

  const { physics } = stage
  const { positionX, positionZ } = physics.components.Transform
  const [cue, target] = balls
  stage.every(SHOT_INTERVAL, () => {
    const way = new Vector2(positionX[target] - positionX[cue], positionZ[target] - positionZ[cue])
    way.setLength(SHOT_SPEED * getMassProperties(physics, cue).mass)
    addImpulse(physics, cue, [way.x, 0, way.y])
  })
  return balls
}

/** A dynamic mesh, into which a dozen things are dropped in turn. Returns the function that counts those inside it. */
function addBucket(stage: Stage, x: number, z: number): () => number {
  const [radius, height, wall] = [0.11, 0.14, 0.005]
  const outline = [
    [0, 0],
    [0.8 * radius, 0],
    [radius, height],
    [radius - wall, height],
    [0.8 * radius - wall, wall],
    [0, wall],
  ].map(([across, y]) => new Vector2(across, y))
  const lathe = new LatheGeometry(outline, 16)
  const mesh: Shape = { type: 'mesh', vertices: lathe.attributes.position.array, indices: lathe.index?.array ?? [] }
  const bucket = addProp(stage, { shape: mesh, position: [x, TOP, z], color: COLORS.blue, body: {} })

  const shapes = [sphere(0.02), box(0.018), COIN, capsule(0.008, 0.03)]
  const things: number[] = []
  const { positionX, positionY, positionZ } = stage.physics.components.Transform
  stage.every(0.5, () => {
    if (things.length === 12) return
    const position = [x + stage.random(-0.04, 0.04), TOP + 0.3, z + stage.random(-0.04, 0.04)]
    const look = { shape: shapes[things.length % shapes.length], color: rainbow(things.length % 4) }
    things.push(addProp(stage, { ...look, ...tumble(stage), position, collider: { rollingResistance: 0.02 } }))
  })
  const isInside = (thing: number) =>
    Math.hypot(positionX[thing] - positionX[bucket], positionZ[thing] - positionZ[bucket]) < radius &&
    Math.abs(positionY[thing] - positionY[bucket] - height / 2) < height / 2
  return () => things.filter(isInside).length
}

export default defineScene({
  title: 'Table top',
  description:
    'A block tower, coins, dice, billiards and a bucket, all at their true size and on the default settings.',
  hint: 'Click to flick a marble. Drag a thing to move it, or the background to look around.',
  camera: { position: [0.15, 2.05, 1.55], target: [0, TOP, 0] },
  shadowReach: 2,

  build(stage) {
    const { physics } = stage
    const { Transform, Collider, Rigidbody } = physics.components
    addGround(stage)
    addTable(stage)
    const blocks = addTower(stage, 0.22, -0.2)
    const coins = addCoins(stage, 0.1, 0.3)
    addDice(stage, 0.7, 0.28)
    const balls = addBilliards(stage, -0.5)
    const countInBucket = addBucket(stage, 0.65, -0.15)

    const heightOf = (stack: number[], thickness: number) =>
      `${(1000 * (Math.max(...stack.map((piece) => Transform.positionY[piece])) + thickness / 2 - TOP)).toFixed(1)} mm`
    const showMarble = createInstances(stage, MARBLE, MAX_MARBLES)
    return {
      click({ origin, direction }) {
        const marble = stage.spawn(
          Transform.with({ position: origin.clone().addScaledVector(direction, 0.2).toArray() }),
          Collider.with({ shape: MARBLE, density: 2500, restitution: 0.5, rollingResistance: 0.02 }),
          Rigidbody.with({ linearVelocity: direction.clone().multiplyScalar(15).toArray() }),
        )
        showMarble(marble, COLORS.teal)
      },
      readouts: {
        tower: () => heightOf(blocks, BLOCK.height),
        'ten coins': () => heightOf(coins, COIN_THICKNESS),
        'balls rolling': () => balls.filter((ball) => !isSleeping(physics, ball)).length,
        'in the bucket': countInBucket,
      },
    }
  },
})
