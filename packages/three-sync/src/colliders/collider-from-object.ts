import { check, PhysicsError, type Quat, type Shape, type Vec3 } from '@bitphys/core'
import { type Object3D, Quaternion, Vector3 } from 'three'
import { checkObject } from '../checks.js'
import { type Fit, fitPrimitive, recognizePrimitive } from './fit.js'
import { PRIMITIVE_KINDS } from './primitives.js'
import { isConvex, solidOf } from './solid.js'
import { collectTriangleSets, mergeTriangleSets, type TriangleSet } from './triangles.js'

/** A hull keeps at most this many corners, so a finer solid is more exact as a mesh. */
const MAX_HULL_CORNERS = 256

const KINDS = ['auto', ...PRIMITIVE_KINDS, 'hull', 'mesh'] as const

/** The shape that {@link colliderFromObject} makes. `'auto'` picks the cheapest one that matches the geometry. */
export type ColliderKind = (typeof KINDS)[number]

/** Settings for `Collider.with`, in the local space of the object that they were made from. */
export interface ObjectCollider {
  shape: Shape
  center: Vec3
  rotation: Quat
}

/**
 * `Collider` settings for all the meshes at and below `object`. The object's own position, rotation and scale are
 * left out: they belong in the entity's `Transform`. An object below it for which `skip` is true is left out, with all that
 * it holds.
 */
export function colliderFromObject(
  object: Object3D,
  kind: ColliderKind = 'auto',
  skip?: (object: Object3D) => boolean,
): ObjectCollider {
  checkObject(object, 'colliderFromObject.object')
  check.oneOf(KINDS)(kind, 'colliderFromObject.kind')
  if (skip !== undefined) check.callback(skip, 'colliderFromObject.skip')
  const sets = collectTriangleSets(object, skip)
  if (sets.length === 0) {
    const message = `colliderFromObject: the object '${object.name}' has no triangles`
    throw new PhysicsError('invalid-shape', message, { field: 'colliderFromObject.object', value: object })
  }
  const { shape, center, rotation } = fitKind(sets, kind, object.getWorldScale(new Vector3()))
  return { shape, center: center.toArray(), rotation: [rotation.x, rotation.y, rotation.z, rotation.w] }
}

function fitKind(sets: TriangleSet[], kind: ColliderKind, scale: Vector3): Fit {
  const whole = mergeTriangleSets(sets)
  if (kind === 'mesh') return meshOf(whole)
  if (kind === 'hull') return hullOf(whole.vertices)
  // The whole comes first, because loaders split one model into a mesh for each material.
  if (kind === 'auto') return fitSolid(whole, scale) ?? (sets.length > 1 ? fitEach(sets, scale) : meshOf(whole))
  const solid = solidOf(whole)
  return (solid && recognizePrimitive(solid, [kind], scale)) ?? fitPrimitive(whole, kind, scale)
}

/** The primitive or hull that matches a triangle set, if there is one. */
function fitSolid(set: TriangleSet, scale: Vector3): Fit | null {
  const solid = solidOf(set)
  if (!solid) return null
  const primitive = recognizePrimitive(solid, PRIMITIVE_KINDS, scale)
  if (primitive) return primitive
  return solid.corners.length <= MAX_HULL_CORNERS && isConvex(solid) ? hullOf(solid.corners) : null
}

/** A compound of the triangle sets that are solids, and of one mesh for all the rest. */
function fitEach(sets: TriangleSet[], scale: Vector3): Fit {
  const fits: Fit[] = []
  const rest: TriangleSet[] = []
  for (const set of sets) {
    const fit = fitSolid(set, scale)
    if (fit) fits.push(fit)
    else rest.push(set)
  }
  if (rest.length > 0) fits.push(meshOf(mergeTriangleSets(rest)))
  if (fits.length === 1) return fits[0]
  const children = fits.map(({ shape, center, rotation }) => ({
    shape,
    position: center.toArray(),
    rotation: rotation.toArray(),
  }))
  return atOrigin({ type: 'compound', children })
}

function hullOf(points: Vector3[]): Fit {
  return atOrigin({ type: 'hull', points: flatten(points) })
}

function meshOf({ vertices, indices, backIndices }: TriangleSet): Fit {
  return atOrigin({ type: 'mesh', vertices: flatten(vertices), indices: new Uint32Array(indices.concat(backIndices)) })
}

function atOrigin(shape: Shape): Fit {
  return { shape, center: new Vector3(), rotation: new Quaternion() }
}

function flatten(points: Vector3[]): Float32Array {
  const flat = new Float32Array(points.length * 3)
  for (let i = 0; i < points.length; i++) points[i].toArray(flat, i * 3)
  return flat
}
