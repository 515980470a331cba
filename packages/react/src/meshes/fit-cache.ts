import { type ColliderKind, colliderFromObject, type ObjectCollider } from '@bitphys/three-sync'
import { Matrix4, type Mesh, type Object3D, type TypedArray } from 'three'
import { isElementGroup } from '../entities/entity-group.js'
import { isEqual } from '../values.js'
import { isInstancedMesh, isMesh } from './own-objects.js'

/** How many different fits are remembered. */
const MAX_FITS = 16
/** Squared scale factors that differ by less than this share are equal. */
const SCALE_TOLERANCE = 2e-3

/** All that a fit depends on, as a flat list. */
type Description = (string | number | boolean | undefined | TypedArray)[]

export interface Fit {
  readonly description: Description
  readonly collider: ObjectCollider
}

/** Which of a matrix's three scale factors are equal, as bits. That decides whether a round mesh stays round. */
export function evennessOf({ elements: e }: Matrix4): number {
  const x = e[0] * e[0] + e[1] * e[1] + e[2] * e[2]
  const y = e[4] * e[4] + e[5] * e[5] + e[6] * e[6]
  const z = e[8] * e[8] + e[9] * e[9] + e[10] * e[10]
  const xy = Math.abs(x - y) <= SCALE_TOLERANCE * x ? 1 : 0
  const yz = Math.abs(y - z) <= SCALE_TOLERANCE * y ? 2 : 0
  const zx = Math.abs(z - x) <= SCALE_TOLERANCE * z ? 4 : 0
  return xy | yz | zx
}

/** Fits colliders to meshes. Each `<sphereGeometry>` is a new geometry, so equal meshes are found by their contents. */
export class FitCache {
  private readonly recent: Fit[] = []

  /** The collider for `root`'s own meshes, or `null` if they have no triangles. `last` is its previous result. */
  fit(root: Object3D, kind: ColliderKind, last?: Fit | null): Fit | null {
    root.updateWorldMatrix(true, false)
    const meshes = describe(root, new Matrix4())
    if (meshes.length === 0) return null
    const description = [kind, evennessOf(root.matrixWorld), ...meshes]
    const known = [last, ...this.recent].find((fit) => fit && isEqual(fit.description, description))
    if (known) return known
    const fit = {
      description: description.map((value) => (typeof value === 'object' ? value.slice() : value)),
      collider: colliderFromObject(root, kind, isSkipped),
    }
    this.recent.unshift(fit)
    this.recent.splice(MAX_FITS)
    return fit
  }
}

/** A nested element has its own collider, and scaling an object to nothing is a common way to hide it. */
function isSkipped(object: Object3D): boolean {
  return isElementGroup(object) || object.scale.lengthSq() === 0
}

function describe(object: Object3D, matrix: Matrix4): Description {
  const below = object.children.flatMap((child) => {
    if (isSkipped(child)) return []
    if (child.matrixAutoUpdate) child.updateMatrix()
    return describe(child, matrix.clone().multiply(child.matrix))
  })
  return isMesh(object) ? describeMesh(object, matrix).concat(below) : below
}

function describeMesh(mesh: Mesh, matrix: Matrix4): Description {
  const { attributes, index, drawRange, groups } = mesh.geometry
  const { position } = attributes
  const corners = Math.min((index ?? position)?.count ?? 0, drawRange.count)
  if (!position || corners < 3 || (isInstancedMesh(mesh) && mesh.count === 0)) return []
  const layout = [position.count, position.normalized, 'offset' in position ? position.offset : 0]
  const sides = Array.isArray(mesh.material) ? [mesh.material.map(({ side }) => side), groups] : mesh.material.side
  const isPosed = 'isSkinnedMesh' in mesh || mesh.morphTargetInfluences !== undefined
  return [
    JSON.stringify([matrix.elements, layout, drawRange, sides]),
    position.array,
    index?.array,
    isInstancedMesh(mesh) ? mesh.instanceMatrix.array.subarray(0, 16 * mesh.count) : undefined,
    isPosed ? mesh.id : undefined,
  ]
}
