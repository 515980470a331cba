import { check, math, type Shape, type Vec3 } from '@bitphys/core'
import { AXES } from '../file/matrices.js'

/** Metres, after scaling: the sizes that a collider can have, and how far it can lie from its entity. */
export const LEAST_SIZE = 1e-4
const MOST_SIZE = 1e5
const MOST_OFFSET = 1e6

/** A shape that is no compound. */
export type SimpleShape = Exclude<Shape, { type: 'compound' | 'heightfield' }>

/** A shape as it was read. */
export interface Conversion {
  readonly shape: SimpleShape
  readonly center?: Vec3
  /** What differs from the file, for a warning. */
  readonly change?: string
}

export interface Bounds {
  readonly center: Vec3
  readonly halfExtents: Vec3
}

export function boundsOfPoints(points: ArrayLike<number>): Bounds {
  const bounds = { center: math.vec3(), halfExtents: math.vec3() }
  for (const axis of AXES) {
    let low = points[axis]
    let high = low
    for (let i = axis; i < points.length; i += 3) {
      low = Math.min(low, points[i])
      high = Math.max(high, points[i])
    }
    bounds.center[axis] = (low + high) / 2
    bounds.halfExtents[axis] = (high - low) / 2
  }
  return bounds
}

/** Many nodes may share one large mesh. */
const measured = new WeakMap<Shape, Bounds>()

export function boundsOf(shape: SimpleShape): Bounds {
  if (shape.type === 'hull' || shape.type === 'mesh') {
    const bounds = measured.get(shape) ?? boundsOfPoints(shape.type === 'hull' ? shape.points : shape.vertices)
    measured.set(shape, bounds)
    return bounds
  }
  if (shape.type === 'box') return { center: math.vec3(), halfExtents: math.readVector(math.vec3(), shape.halfExtents) }
  const caps = shape.type === 'cylinder' ? 0 : shape.radius
  const shaft = shape.type === 'sphere' ? 0 : shape.halfHeight
  return { center: math.vec3(), halfExtents: [shape.radius, shaft + caps, shape.radius] }
}

/** Refuses here, where the node has a name, what would be refused in the first tick. `distance` is to its body. */
export function checkSize(shape: SimpleShape, scale: Vec3, distance: number): void {
  const { center, halfExtents } = boundsOf(shape)
  const sizes = AXES.map((axis) => Math.abs(2 * halfExtents[axis] * scale[axis]))
  const least = shape.type === 'mesh' ? Math.max(...sizes) : Math.min(...sizes)
  if (least < LEAST_SIZE || Math.max(...sizes) > MOST_SIZE) {
    check.refuse(`the size of its ${shape.type}`, `from ${LEAST_SIZE} to ${MOST_SIZE} m after scaling`, sizes)
  }
  const offset = distance + math.length(math.multiply(math.vec3(), center, scale)) + math.length(sizes)
  if (offset > MOST_OFFSET) check.refuse(`the reach of its ${shape.type}`, `at most ${MOST_OFFSET} m`, offset)
}

/** Round shapes must have an even scale across their round sides. */
export function scaleShape(shape: SimpleShape, scale: Vec3): SimpleShape {
  const [x, y, z] = scale.map(Math.abs)
  const scalePoints = (points: ArrayLike<number>): number[] => Array.from(points, (value, i) => value * scale[i % 3])
  switch (shape.type) {
    case 'box':
      return { type: 'box', halfExtents: math.multiply(math.vec3(), shape.halfExtents, [x, y, z]) }
    case 'sphere':
      return { type: 'sphere', radius: shape.radius * x }
    case 'hull':
      return { type: 'hull', points: scalePoints(shape.points) }
    case 'mesh': {
      const indices = Array.from(shape.indices)
      if (scale[0] * scale[1] * scale[2] < 0) indices.reverse()
      return { ...shape, vertices: scalePoints(shape.vertices), indices }
    }
    default:
      return { type: shape.type, radius: shape.radius * x, halfHeight: shape.halfHeight * y }
  }
}
