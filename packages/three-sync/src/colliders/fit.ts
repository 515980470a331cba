import type { Shape } from '@bitphys/core'
import { Box3, Matrix4, Quaternion, Vector3 } from 'three'
import { enclose, type PrimitiveKind } from './primitives.js'
import { type Face, facesOf, type Solid } from './solid.js'
import type { TriangleSet } from './triangles.js'

/** How far a vertex may lie below a primitive's surface, as a share of its inner radius. Quantising needs some. */
const SURFACE_TOLERANCE = 0.02
/** The share of a primitive that a mesh must fill to be one. Eight sides count as round, and six do not. */
const MIN_FILL: Record<PrimitiveKind, number> = { box: 0.98, sphere: 0.8, cylinder: 0.89, capsule: 0.8 }
/** A fitted primitive is tilted only if that leaves at most this share of its volume. */
const TILT_GAIN = 0.8
/** Scale factors that differ by less than this share are equal. */
const SCALE_TOLERANCE = 1e-3

const X = new Vector3(1, 0, 0)
const Y = new Vector3(0, 1, 0)
const Z = new Vector3(0, 0, 1)
/** The turns that lay a primitive's axis along Y, X and Z. */
const AXIS_TURNS = [Y, X, Z].map((axis) => new Quaternion().setFromUnitVectors(Y, axis))

/** A shape at a place. */
export interface Fit {
  shape: Shape
  center: Vector3
  rotation: Quaternion
}

/** The primitive that matches a solid, or `null` if none does or `scale` would distort it. */
export function recognizePrimitive(solid: Solid, kinds: readonly PrimitiveKind[], scale: Vector3): Fit | null {
  const { corners, faces, center } = solid
  // A face that points toward the centre reveals a hole or a notch, however little volume that takes away.
  if (faces.some(({ normal, corner }) => normal.dot(corner) < normal.dot(center))) return null

  const tilts = [new Quaternion(), ...tiltsOf(corners, faces, center)]
  for (const kind of kinds) {
    for (const rotation of tilts.flatMap((tilt) => rotationsOf(kind, tilt))) {
      if (!survivesScale(kind, rotation, scale)) continue
      const points = seenFrom(corners, center, rotation)
      const { shape, volume, innerRadius, depthOf } = enclose[kind](points)
      const onSurface = points.every((point) => depthOf(point) <= innerRadius * SURFACE_TOLERANCE)
      if (onSurface && solid.volume >= volume * MIN_FILL[kind]) return { shape, center, rotation }
    }
  }
  return null
}

/** A primitive that holds all of a triangle set, along the object's axes unless a tilted one is much tighter. */
export function fitPrimitive(set: TriangleSet, kind: PrimitiveKind, scale: Vector3): Fit {
  const { vertices } = set
  const fitAt = (rotation: Quaternion, handicap: number) => {
    const center = middleOf(seenFrom(vertices, new Vector3(), rotation)).applyQuaternion(rotation)
    const { shape, volume } = enclose[kind](seenFrom(vertices, center, rotation))
    return { shape, center, rotation, cost: volume * handicap }
  }
  const upright = rotationsOf(kind, new Quaternion()).map((rotation) => fitAt(rotation, 1))
  const tilted = tiltsOf(vertices, facesOf(set), middleOf(vertices))
    .flatMap((tilt) => rotationsOf(kind, tilt))
    .filter((rotation) => survivesScale(kind, rotation, scale))
    .map((rotation) => fitAt(rotation, 1 / TILT_GAIN))
  return best([...upright, ...tilted], (fit) => -fit.cost)
}

function middleOf(points: Vector3[]): Vector3 {
  return new Box3().setFromPoints(points).getCenter(new Vector3())
}

function seenFrom(points: readonly Vector3[], center: Vector3, rotation: Quaternion): Vector3[] {
  const inverse = rotation.clone().invert()
  return points.map((point) => point.clone().sub(center).applyQuaternion(inverse))
}

/** The first item with the highest score. */
function best<T>(items: readonly T[], score: (item: T) => number): T {
  return items.reduce((winner, item) => (score(item) > score(winner) ? item : winner))
}

function rotationsOf(kind: PrimitiveKind, tilt: Quaternion): Quaternion[] {
  return kind === 'box' || kind === 'sphere' ? [tilt] : AXIS_TURNS.map((turn) => tilt.clone().multiply(turn))
}

/**
 * Guesses at how a primitive is turned. Two faces of a box or cylinder that are not parallel give all of its axes,
 * and the farthest point of a capsule lies on its axis.
 */
function tiltsOf(points: readonly Vector3[], faces: readonly Face[], center: Vector3): Quaternion[] {
  const farthest = best(points, (point) => point.distanceToSquared(center))
  const towardTip = new Quaternion().setFromUnitVectors(Y, farthest.clone().sub(center).normalize())
  if (faces.length === 0) return [towardTip]

  const up = best(faces, (face) => face.area).normal
  const side = new Vector3()
  const across = best(faces, (face) => face.area * side.crossVectors(up, face.normal).lengthSq()).normal
  const isFlat = side.crossVectors(up, across).length() < SURFACE_TOLERANCE
  if (isFlat) return [new Quaternion().setFromUnitVectors(Y, up)]
  const basis = new Matrix4().makeBasis(side.normalize(), up, new Vector3().crossVectors(side, up))
  return [new Quaternion().setFromRotationMatrix(basis), towardTip]
}

/** Uneven scale shears a tilted box and squashes a round shape, and a primitive can follow neither. */
function survivesScale(kind: PrimitiveKind, rotation: Quaternion, scale: Vector3): boolean {
  const [x, y, z] = [X, Y, Z].map((axis) => axis.clone().applyQuaternion(rotation).multiply(scale))
  const isSquare = (a: Vector3, b: Vector3) => Math.abs(a.dot(b)) <= SCALE_TOLERANCE * a.length() * b.length()
  const isEqual = (a: Vector3, b: Vector3) => Math.abs(a.length() - b.length()) <= SCALE_TOLERANCE * a.length()
  if (!isSquare(x, y) || !isSquare(y, z) || !isSquare(z, x)) return false
  return kind === 'box' || (isEqual(x, z) && (kind === 'cylinder' || isEqual(x, y)))
}
