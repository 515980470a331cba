import { math, type Shape } from '@bitphys/core'
import type { Vector3 } from 'three'

/** Metres. Flat geometry still gets a shape that can be simulated. */
const MIN_HALF_SIZE = 1e-3

export const PRIMITIVE_KINDS = ['box', 'sphere', 'cylinder', 'capsule'] as const
export type PrimitiveKind = (typeof PRIMITIVE_KINDS)[number]

/** A primitive at the origin, along Y. */
export interface Primitive {
  shape: Shape
  volume: number
  /** Half of its smallest width. */
  innerRadius: number
  /** How far a point inside it lies below its surface. */
  depthOf(point: Vector3): number
}

const distanceFromAxis = (point: Vector3) => math.hypot(point.x, point.z)

function largest(points: readonly Vector3[], measure: (point: Vector3) => number, atLeast = MIN_HALF_SIZE): number {
  return points.reduce((most, point) => Math.max(most, measure(point)), atLeast)
}

/** For each kind, the smallest primitive at the origin that holds the points. */
export const enclose: Record<PrimitiveKind, (points: readonly Vector3[]) => Primitive> = {
  box(points) {
    const [x, y, z] = [0, 1, 2].map((axis) => largest(points, (point) => Math.abs(point.getComponent(axis))))
    return {
      shape: { type: 'box', halfExtents: [x, y, z] },
      volume: 8 * x * y * z,
      innerRadius: Math.min(x, y, z),
      depthOf: (point) => Math.min(x - Math.abs(point.x), y - Math.abs(point.y), z - Math.abs(point.z)),
    }
  },

  sphere(points) {
    const radius = largest(points, (point) => point.length())
    return {
      shape: { type: 'sphere', radius },
      volume: (4 / 3) * Math.PI * radius * radius * radius,
      innerRadius: radius,
      depthOf: (point) => radius - point.length(),
    }
  },

  cylinder(points) {
    const radius = largest(points, distanceFromAxis)
    const halfHeight = largest(points, (point) => Math.abs(point.y))
    return {
      shape: { type: 'cylinder', radius, halfHeight },
      volume: 2 * Math.PI * radius ** 2 * halfHeight,
      innerRadius: Math.min(radius, halfHeight),
      depthOf: (point) => Math.min(radius - distanceFromAxis(point), halfHeight - Math.abs(point.y)),
    }
  },

  capsule(points) {
    const radius = largest(points, distanceFromAxis)
    const capHeightAt = (point: Vector3) => Math.sqrt(Math.max(0, radius ** 2 - distanceFromAxis(point) ** 2))
    const halfHeight = largest(points, (point) => Math.abs(point.y) - capHeightAt(point))
    return {
      shape: { type: 'capsule', radius, halfHeight },
      volume: Math.PI * radius ** 2 * (2 * halfHeight + (4 / 3) * radius),
      innerRadius: radius,
      depthOf: (point) => radius - math.hypot(distanceFromAxis(point), Math.max(0, Math.abs(point.y) - halfHeight)),
    }
  },
}
