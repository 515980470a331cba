import { check, math, type Quat, type Shape, type Vec3 } from '@bitphys/core'
import { Unusable } from '../context.js'
import { scaled, tidy, turnAbout } from '../space.js'
import type { Fields } from '../text/fields.js'

/** Metres: a little above the least that can be simulated, and the most. */
const LEAST_SIZE = 2e-4
const LARGEST_SIZE = 1e5
/** Metres. What a flat collider is thickened to. */
export const THICKNESS = 1e-3

/** The turns that take a capsule from Y to each `m_Direction`. */
const CAPSULE_TURNS = [turnAbout(2, Math.PI / 2), undefined, turnAbout(0, Math.PI / 2)]

/** A collider's form in the space of its object. */
export interface Form {
  /** Before scale. `undefined` if no shape becomes the right one under the object's scale. */
  shape: Shape | undefined
  rotation?: Quat
  /** As large as it is in the world. */
  inMetres(): Shape
  isThickened?: boolean
}

function checkSize(metres: number): void {
  if (!(metres <= LARGEST_SIZE)) throw new Unusable(`It is ${metres} m across, and the most is ${LARGEST_SIZE} m`)
}

/** Half of each size, in metres, with those that are too small made larger. */
function thicken(halves: number[]): { halves: number[]; isThickened: boolean } {
  for (const half of halves) checkSize(2 * half)
  const isThin = (half: number): boolean => 2 * half < LEAST_SIZE
  return { halves: tidy(halves.map((half) => (isThin(half) ? THICKNESS / 2 : half))), isThickened: halves.some(isThin) }
}

export function boxForm(size: Vec3, scale: Vec3): Form {
  const halfExtents = scaled(size, 0.5).map(Math.abs)
  const { halves, isThickened } = thicken(scaled(halfExtents, scale).map(Math.abs))
  const shape: Shape | undefined = isThickened ? undefined : { type: 'box', halfExtents }
  return { shape, inMetres: () => ({ type: 'box', halfExtents: halves }), isThickened }
}

export function sphereForm(fields: Fields, scale: Vec3): Form {
  const radius = Math.abs(fields.number('m_Radius', 0.5))
  const { halves, isThickened } = thicken([radius * Math.max(...scale.map(Math.abs))])
  const shape: Shape | undefined = isThickened ? undefined : { type: 'sphere', radius }
  return { shape, inMetres: () => ({ type: 'sphere', radius: halves[0] }), isThickened }
}

export function capsuleForm(fields: Fields, scale: Vec3): Form {
  const direction = check.wholeNumber(0, 2)(fields.number('m_Direction', 1), 'm_Direction')
  const radius = Math.abs(fields.number('m_Radius', 0.5))
  const half = Math.abs(fields.number('m_Height', 2)) / 2
  const along = Math.abs(scale[direction])
  const across = Math.max(...scale.filter((_, axis) => axis !== direction).map(Math.abs))
  checkSize(2 * half * along)
  const { halves, isThickened } = thicken([radius * across])
  const capsule = (outer: number, reach: number): Shape =>
    reach > outer
      ? { type: 'capsule', radius: outer, halfHeight: tidy([reach - outer])[0] }
      : { type: 'sphere', radius: outer }
  // Unity scales the height first, and only then makes it at least that of the caps.
  const isExact = !isThickened && (half > radius || along <= across)
  const inMetres = (): Shape => capsule(halves[0], half * along)
  return {
    shape: isExact ? capsule(radius, half) : undefined,
    rotation: CAPSULE_TURNS[direction],
    inMetres,
    isThickened,
  }
}

/** The meshes that have been checked, with their sizes, and the hulls made of them. */
const sizes = new WeakMap<Shape, Vec3>()
const hulls = new WeakMap<Shape, Shape>()

function pointsOf(shape: Shape): ArrayLike<number> {
  if (shape.type === 'mesh') return shape.vertices
  return shape.type === 'hull' ? shape.points : []
}

function sizeOf(shape: Shape): Vec3 {
  const known = sizes.get(shape)
  if (known) return known
  check.shape(shape, 'Its mesh')
  const points = pointsOf(shape)
  const size = math.vec3()
  for (let axis = 0; axis < 3; axis++) {
    let [least, most] = [points[axis], points[axis]]
    for (let at = axis; at < points.length; at += 3) {
      least = Math.min(least, points[at])
      most = Math.max(most, points[at])
    }
    size[axis] = most - least
  }
  sizes.set(shape, size)
  return size
}

function hullOf(mesh: Shape): Shape {
  const hull = hulls.get(mesh) ?? { type: 'hull', points: pointsOf(mesh) }
  hulls.set(mesh, hull)
  return hull
}

export function meshForm(mesh: Shape, isConvex: boolean, scale: Vec3): Form {
  if (mesh.type === 'box') return boxForm(scaled(mesh.halfExtents, 2), scale)
  const size = scaled(sizeOf(mesh), scale).map(Math.abs)
  checkSize(Math.max(...size))
  if (Math.max(...size) < LEAST_SIZE) throw new Unusable(`It is less than ${LEAST_SIZE} m across`)
  const inMetres = (): Shape => ({
    type: 'hull',
    points: tidy(Array.from(pointsOf(mesh), (value, at) => value * scale[at % 3])),
  })
  // A flat mesh has no hull, and as a mesh it is given a thickness wherever it must be solid.
  const isFlat = Math.min(...size) < LEAST_SIZE
  if (isFlat && mesh.type === 'hull') throw new Unusable('Its scale makes it flat')
  const shape = isConvex && !isFlat ? hullOf(mesh) : mesh
  sizeOf(shape)
  return { shape, inMetres }
}
