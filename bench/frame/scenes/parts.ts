import type { Vec3 } from '@bitphys/core'
import type { BodyPlan, ShapePlan, Terrain } from '../scene.js'

/** Seeded numbers from -0.5 to 0.5. */
export function noise(seed: number): () => number {
  let state = seed
  return () => {
    state = (state * 16807) % 2147483647
    return state / 2147483647 - 0.5
  }
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index))
}

export const box = (x: number, y = x, z = x): ShapePlan => ({ type: 'box', halfExtents: [x, y, z] })
export const sphere = (radius: number): ShapePlan => ({ type: 'sphere', radius })
export const capsule = (radius: number, halfHeight: number): ShapePlan => ({ type: 'capsule', radius, halfHeight })

/** About a metre across. Its points lie on an ellipsoid, so each is a corner. */
export function rock(corners: number, next: () => number): ShapePlan {
  const radii = times(3, () => 0.5 + 0.15 * next())
  const points = times(corners, (index) => {
    const y = 1 - (2 * index + 1 + 0.6 * next()) / corners
    const around = 2.4 * index + 0.5 * next()
    const ring = Math.sqrt(1 - y * y)
    return [ring * Math.cos(around) * radii[0], y * radii[1], ring * Math.sin(around) * radii[2]]
  })
  return { type: 'hull', points: new Float32Array(points.flat()) }
}

/** Two triangles for each of `cells` × `cells` squares around the origin. `height` takes metres. */
export function terrain(cells: number, cellSize: number, height: (x: number, z: number) => number): Terrain {
  const vertices: number[] = []
  const indices: number[] = []
  for (let at = 0; at < (cells + 1) ** 2; at++) {
    const [row, column] = [Math.floor(at / (cells + 1)), at % (cells + 1)]
    const [x, z] = [(row - cells / 2) * cellSize, (column - cells / 2) * cellSize]
    vertices.push(x, height(x, z), z)
    if (row < cells && column < cells) indices.push(at, at + 1, at + cells + 1, at + 1, at + cells + 2, at + cells + 1)
  }
  return { type: 'mesh', vertices: new Float32Array(vertices), indices: new Uint32Array(indices) }
}

/** Gentle hills, with a rim that keeps what rolls from leaving. */
export function hillHeight(x: number, z: number): number {
  return 1.5 * Math.sin(x / 6) * Math.cos(z / 5) + (Math.max(Math.abs(x), Math.abs(z)) / 50) ** 12 * 6
}

/** 20,000 triangles, 100 m across. */
export const hills = (): Terrain => terrain(100, 1, hillHeight)

export const fixed = (shape: ShapePlan, position: Vec3 = [0, 0, 0]): BodyPlan => ({ shape, position, motion: 'static' })

/** A slab whose top is at y = 0. */
export const floor = (halfWidth: number): BodyPlan => fixed(box(halfWidth, 1, halfWidth), [0, -1, 0])
