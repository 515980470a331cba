import fc from 'fast-check'
import { Quaternion, Vector3 } from 'three'
import type { Quat, Vec3 } from '../../src/base/math/types.js'
import { Placed } from '../../src/geometry/placed.js'
import { isSurface } from '../../src/geometry/shapes/geometry.js'
import type { Shape } from '../../src/geometry/shapes/shape.js'
import { triangleCount } from '../../src/geometry/shapes/triangles.js'
import { anyRotation, between, box, IDENTITY, partsOf, quarterTurn, triple, turned } from './shapes/samples.js'

export const CUBE_CORNERS = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].flatMap((z) => [x, y, z])))

/** Every solid, each reaching `size` below its centre. */
export function solids(size: number): Shape[] {
  return [
    box(size),
    { type: 'sphere', radius: size },
    { type: 'capsule', radius: size / 2, halfHeight: size / 2 },
    { type: 'cylinder', radius: size, halfHeight: size },
    { type: 'hull', points: CUBE_CORNERS.map((value) => value * size) },
  ]
}

export function place(shape: Shape, position: Vec3 = [0, 0, 0], rotation: Quat = IDENTITY): Placed {
  return new Placed().set(partsOf(shape)[0].geometry, position, rotation)
}

export function moved(shape: Placed, direction: ArrayLike<number>, distance: number): Placed {
  const position = shape.position.map((value, axis) => value + direction[axis] * distance)
  return new Placed().set(shape.geometry, position, shape.rotation)
}

export function trianglesOf(surface: Placed): Placed[] {
  const length = isSurface(surface.geometry) ? triangleCount(surface.geometry) : 0
  return Array.from({ length }, (_, index) => new Placed().setTriangle(surface, index))
}

export function vector(values: ArrayLike<number>, at = 0): Vector3 {
  return new Vector3().fromArray(values, at)
}

/** How far a solid reaches along a unit direction, worked out without the code under test. */
export function reach({ geometry, position, rotation }: Placed, direction: Vector3): number {
  const { x, y, z } = direction.clone().applyQuaternion(new Quaternion(...rotation).invert())
  const centre = vector(position).dot(direction)
  if (geometry.type === 'sphere') return centre + geometry.radius
  if (geometry.type === 'capsule') return centre + geometry.radius + geometry.halfHeight * Math.abs(y)
  if (geometry.type === 'cylinder')
    return centre + geometry.radius * Math.hypot(x, z) + geometry.halfHeight * Math.abs(y)
  const points =
    geometry.type === 'hull' ? geometry.points : CUBE_CORNERS.map((sign, at) => sign * geometry.bounds[3 + (at % 3)])
  let most = -Infinity
  for (let at = 0; at < points.length; at += 3)
    most = Math.max(most, x * points[at] + y * points[at + 1] + z * points[at + 2])
  return centre + most
}

export function gapAlong(a: Placed, b: Placed, normal: Vector3): number {
  return -reach(a, normal.clone().negate()) - reach(b, normal)
}

/** Zero on a solid's surface, and negative inside. */
export function heightOver({ geometry, position, rotation }: Placed, point: Vector3): number {
  const local = point
    .clone()
    .sub(vector(position))
    .applyQuaternion(new Quaternion(...rotation).invert())
  const { x, y, z } = local
  if (geometry.type === 'sphere') return local.length() - geometry.radius
  if (geometry.type === 'capsule')
    return Math.hypot(x, Math.max(0, Math.abs(y) - geometry.halfHeight), z) - geometry.radius
  if (geometry.type === 'cylinder')
    return Math.max(Math.hypot(x, z) - geometry.radius, Math.abs(y) - geometry.halfHeight)
  if (geometry.type !== 'hull')
    return Math.max(...[x, y, z].map((value, axis) => Math.abs(value) - geometry.bounds[3 + axis]))
  return Math.max(
    ...geometry.faces.map((_, face) => vector(geometry.planes, 4 * face).dot(local) - geometry.planes[4 * face + 3]),
  )
}

/** Round numbers make for parallel faces, shared centres and edges that meet exactly. */
const size = fc.oneof(between(0.025, 1), fc.constantFrom(0.25, 0.5, 1))
const nearlyLevel = triple(fc.constantFrom(0, 1e-9, -1e-7, 1e-5, -1e-3)).map((angles) => turned(...angles))

export const rotations = fc.oneof(anyRotation, anyRotation, quarterTurn, nearlyLevel)
export const positions = fc.oneof(triple(between(-1, 1)), triple(fc.constantFrom(0, 0, 0.25, -0.5, 1)))
export const directions = fc
  .oneof(triple(between(-1, 1)), triple(fc.constantFrom(0, 0, 1, -1)))
  .filter((values) => Math.hypot(...values) > 0.01)
  .map((values) => vector(values).normalize().toArray())

const TETRAHEDRON = [0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.1, 0, 0, 0]

export const anySolid: fc.Arbitrary<Shape> = fc.oneof(
  triple(size).map((half) => box(...half)),
  size.map((radius): Shape => ({ type: 'sphere', radius })),
  fc.record({
    type: fc.constantFrom('capsule' as const, 'cylinder' as const, 'cylinder' as const),
    radius: size,
    halfHeight: size,
  }),
  fc
    .array(triple(between(-1, 1)), { maxLength: 20 })
    .map((points): Shape => ({ type: 'hull', points: [...TETRAHEDRON, ...points.flat()] })),
)

export const posedSolid = fc.tuple(anySolid, positions, rotations)
