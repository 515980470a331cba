// The matrix of shots that the tests sample and the benchmark runs in full.

import {
  type Backend,
  createPhysics,
  getWorldTransform,
  type Physics,
  type PhysicsSettings,
  type RigidbodySettings,
  type Shape,
  type Vec3,
} from '@bitphys/core'
import { addEntity, createWorld, removeEntity } from 'bitecs'
import { Quaternion, Vector3 } from 'three'
import { seededRandom, time } from './harness.js'

export interface Remedy extends PhysicsSettings {
  body: RigidbodySettings
}

/** Each is `size` metres long. */
const SHAPES: Record<string, (size: number) => Shape> = {
  sphere: (size) => ({ type: 'sphere', radius: size / 2 }),
  box: (size) => ({ type: 'box', halfExtents: [size / 2, size / 3, size / 4] }),
  capsule: (size) => ({ type: 'capsule', radius: size / 6, halfHeight: size / 3 }),
  hull: (size) => ({
    type: 'hull',
    points: [1, 0, 0, -1, 0, 0, 0, 0.6, 0.1, 0.2, -0.6, 0, 0, 0, 0.5, -0.3, 0.1, -0.5].map((x) => (x * size) / 2),
  }),
  compound: (size) => ({
    type: 'compound',
    children: [
      { shape: { type: 'capsule', radius: size / 10, halfHeight: size / 3 } },
      { shape: { type: 'sphere', radius: size / 5 }, position: [0, 0.3 * size, 0] },
      { shape: { type: 'box', halfExtents: [size / 4, size / 8, size / 8] }, position: [0, -0.375 * size, 0] },
    ],
  }),
}
const SIZES = [0.05, 0.1, 0.3, 1]
const SPEEDS = [20, 50, 120, 300, 600, 1000]
const DEGREES = [0, 15, 30, 45, 60, 75]

export const TARGETS = ['wall', 'mesh', 'terrain', 'plate'] as const
export type Target = (typeof TARGETS)[number]

/** Shots in flight at once, on a square grid. */
const SIDE = 5
export const VOLLEY = SIDE * SIDE
/** Seconds: long enough to see a shot that was stopped creep through afterwards. */
const FLIGHT = 0.4
/** Metres from the middle of a static target to its edge, and of a plate. */
const REACH = 128
const PLATE_REACH = 30
const CELL = 2
const SAMPLES = (2 * REACH) / CELL + 1

const bump = (column: number, row: number): number => 0.4 * Math.sin(column * 1.7 + row) * Math.cos(row * 2.3)

/** The height of the terrain's triangles. */
function terrainHeight(x: number, z: number): number {
  const [u, v] = [(x + REACH) / CELL, (z + REACH) / CELL]
  const [column, row] = [Math.floor(u), Math.floor(v)]
  const [across, down] = [u - column, v - row]
  const [right, below] = [bump(column + 1, row), bump(column, row + 1)]
  return across + down <= 1
    ? bump(column, row) * (1 - across - down) + right * across + below * down
    : bump(column + 1, row + 1) * (across + down - 1) + right * (1 - down) + below * (1 - across)
}

function flatMesh(): Shape {
  const cells = 32
  const vertices: number[] = []
  const indices: number[] = []
  for (let row = 0; row <= cells; row++) {
    for (let column = 0; column <= cells; column++) {
      const at = row * (cells + 1) + column
      vertices.push(((2 * column) / cells - 1) * REACH, 0, ((2 * row) / cells - 1) * REACH)
      if (row < cells && column < cells)
        indices.push(at, at + cells + 1, at + 1, at + cells + 1, at + cells + 2, at + 1)
    }
  }
  return { type: 'mesh', vertices, indices }
}

function targetShape(target: Target): Shape {
  if (target === 'mesh') return flatMesh()
  const reach = target === 'plate' ? PLATE_REACH : REACH
  if (target !== 'terrain') return { type: 'box', halfExtents: [reach, 0.01, reach] }
  const heights = Array.from({ length: SAMPLES ** 2 }, (_, i) => bump(i % SAMPLES, Math.floor(i / SAMPLES)))
  return { type: 'heightfield', heights, columns: SAMPLES, rows: SAMPLES, cellSize: CELL }
}

interface Shot {
  label: string
  entity: number
  target: number
}

function aim(physics: Physics, random: () => number, spot: Vec3, remedy: Remedy): Omit<Shot, 'target'> {
  const { Transform, Collider, Rigidbody } = physics.components
  const pick = <T>(list: readonly T[]): T => list[Math.floor(random() * list.length)]
  const [kind, size, speed, degrees] = [pick(Object.keys(SHAPES)), pick(SIZES), pick(SPEEDS), pick(DEGREES)]
  const direction = new Vector3().setFromSphericalCoords(-1, (degrees * Math.PI) / 180, random() * 2 * Math.PI)
  const lead = (size + 0.5) / -direction.y + (random() * speed) / 60
  const rotation = new Quaternion(random() - 0.5, random() - 0.5, random() - 0.5, random() - 0.5).normalize()
  const entity = addEntity(
    physics.world,
    Transform.with({
      position: new Vector3(...spot).addScaledVector(direction, -lead).toArray(),
      rotation: rotation.toArray(),
    }),
    Collider.with({ shape: SHAPES[kind](size), restitution: pick([0, 0.3, 0.8]), layer: 'shot', ignores: ['shot'] }),
    Rigidbody.with({
      mass: 1,
      maxSpeed: 2000,
      linearVelocity: direction.multiplyScalar(speed).toArray(),
      ...remedy.body,
    }),
  )
  return { label: `${size} m ${kind} at ${speed} m/s and ${degrees}°`, entity }
}

/** Where a shot is: on the near side of its target, through it, or past its edge. */
function locate(physics: Physics, shot: Shot, kind: Target): 'above' | 'through' | 'gone' {
  const frame = getWorldTransform(physics, shot.target)
  const { x, y, z } = new Vector3(...getWorldTransform(physics, shot.entity).position)
    .sub(new Vector3(...frame.position))
    .applyQuaternion(new Quaternion(...frame.rotation).invert())
  if (Math.max(Math.abs(x), Math.abs(z)) > (kind === 'plate' ? PLATE_REACH : REACH) - 2) return 'gone'
  return y < (kind === 'terrain' ? terrainHeight(x, z) : 0) ? 'through' : 'above'
}

export interface Outcome {
  /** A line for each shot that got through. */
  passed: string[]
  /** What a sixtieth of a second of a volley cost, in milliseconds. */
  frameTime: number
}

/** Fires seeded volleys of every shape, size, speed, angle and phase at one kind of target. */
export async function shoot(
  backend: Backend,
  kind: Target,
  remedy: Remedy,
  volleys: number,
  seed = 1,
): Promise<Outcome> {
  const { body: _, ...settings } = remedy
  const physics = await createPhysics(createWorld(), { backend, maxBodies: 256, maxEntities: 256, ...settings })
  const { Transform, Collider, Rigidbody } = physics.components
  const random = seededRandom(seed)
  const collider = Collider.with({ shape: targetShape(kind) })
  const fixed = kind === 'plate' ? 0 : addEntity(physics.world, Transform, collider)
  const passed: string[] = []
  let milliseconds = 0
  physics.tick()
  for (let volley = 0; volley < volleys; volley++) {
    const shots = Array.from({ length: VOLLEY }, (_, lane): Shot => {
      const spacing = kind === 'plate' ? 8 * PLATE_REACH : 5
      const spot: Vec3 = [((lane % SIDE) - 2 + random() / 5) * spacing, 0, (Math.floor(lane / SIDE) - 2) * spacing]
      const plate = Rigidbody.with({ mass: [0.2, 1, 50][lane % 3], gravityScale: 0, maxSpeed: 2000, ...remedy.body })
      const target = fixed || addEntity(physics.world, Transform.with({ position: spot }), collider, plate)
      return { ...aim(physics, random, spot, remedy), target }
    })
    let flying = shots
    for (let frame = 0; frame < FLIGHT * 60; frame++) {
      milliseconds += time(() => physics.update(1 / 60))
      flying = flying.filter((shot) => {
        const place = locate(physics, shot, kind)
        if (place === 'through') passed.push(`${shot.label}, in volley ${volley} on frame ${frame}`)
        return place === 'above'
      })
    }
    for (const shot of shots)
      for (const entity of fixed ? [shot.entity] : [shot.entity, shot.target]) removeEntity(physics.world, entity)
  }
  physics.dispose()
  return { passed, frameTime: milliseconds / (volleys * FLIGHT * 60) }
}
