import type { Vec3 } from '@bitphys/core'
import { pyramidPositions } from '@bitphys/sandbox/scenes/pyramid'
import { seededRandom } from '../harness.js'

/** A box with these half extents, a sphere with this radius, or a capsule with half of it and half of it again. */
export const SIZE = 0.5
export const FRICTION = 0.5
export const ANGULAR_DAMPING = 0.05
export const DT = 1 / 60
/** Half the width of the slab, whose top is at y = 0. */
export const SLAB = 150

export interface BodyPlan {
  kind: 'box' | 'sphere' | 'capsule'
  position: Vec3
  velocity: Vec3
}

export interface Terrain {
  vertices: Float32Array
  indices: Uint32Array
}

/** What every contestant builds. */
export interface ScenePlan {
  gravity: number
  ground: 'slab' | Terrain | undefined
  bodies: BodyPlan[]
  /** Without it, sleep and `ccd` are off. */
  usesDefaults: boolean
  /** Frames before any is timed. */
  warmUp: number
}

const AT_REST: Vec3 = [0, 0, 0]

function grid(count: number, side: number, place: (x: number, z: number, layer: number) => BodyPlan): BodyPlan[] {
  const middle = (side - 1) / 2
  return Array.from({ length: count }, (_, i) =>
    place((i % side) - middle, (Math.floor(i / side) % side) - middle, Math.floor(i / side ** 2)),
  )
}

export function hillHeight(x: number, z: number): number {
  // The rim keeps what rolls from leaving.
  return 1.5 * Math.sin(x / 6) * Math.cos(z / 5) + (Math.max(Math.abs(x), Math.abs(z)) / 50) ** 12 * 6
}

/** 20,000 triangles, 100 m across. */
export function hills(): Terrain {
  const cells = 100
  const vertices: number[] = []
  const indices: number[] = []
  for (let at = 0; at < (cells + 1) ** 2; at++) {
    const [column, row] = [at % (cells + 1), Math.floor(at / (cells + 1))]
    vertices.push(column - 50, hillHeight(column - 50, row - 50), row - 50)
    if (row < cells && column < cells) indices.push(at, at + cells + 1, at + 1, at + cells + 1, at + cells + 2, at + 1)
  }
  return { vertices: new Float32Array(vertices), indices: new Uint32Array(indices) }
}

export function swarm(count: number): ScenePlan {
  const random = seededRandom(1)
  const bodies = grid(count, Math.ceil(Math.cbrt(count)), (x, z, layer) => ({
    kind: 'sphere',
    position: [3 * x, 3 * layer, 3 * z],
    velocity: [random() * 2 - 1, random() * 2 - 1, random() * 2 - 1],
  }))
  return { gravity: 0, ground: undefined, bodies, usesDefaults: false, warmUp: 60 }
}

export function pyramid(layers: number): ScenePlan {
  const bodies = pyramidPositions(layers).map((position): BodyPlan => ({ kind: 'box', position, velocity: AT_REST }))
  return { gravity: -9.81, ground: 'slab', bodies, usesDefaults: false, warmUp: 60 }
}

export const SCENES: Record<string, () => ScenePlan> = {
  pyramid: () => pyramid(15),

  terrain() {
    const kinds = ['box', 'sphere', 'capsule'] as const
    let count = 0
    const bodies = grid(42 * 42, 42, (x, z) => ({
      kind: kinds[count++ % 3],
      position: [2 * x, hillHeight(2 * x, 2 * z) + 1.5, 2 * z],
      velocity: AT_REST,
    }))
    return { gravity: -9.81, ground: hills(), bodies, usesDefaults: false, warmUp: 90 }
  },

  swarm: () => swarm(10_000),

  level() {
    const crates = grid(10_000, 100, (x, z) => ({ kind: 'box', position: [2 * x, SIZE, 2 * z], velocity: AT_REST }))
    // They are thrown high enough to stay in the air throughout. The crates fall asleep in the first three seconds.
    const thrown = grid(100, 10, (x, z) => ({ kind: 'box', position: [9 * x, 5, 9 * z], velocity: [1, 50, 0] }))
    return { gravity: -9.81, ground: 'slab', bodies: [...crates, ...thrown], usesDefaults: true, warmUp: 180 }
  },
}
