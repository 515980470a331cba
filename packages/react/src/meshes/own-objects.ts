import type { InstancedMesh, Mesh, Object3D } from 'three'
import { isElementGroup } from '../entities/entity-group.js'

export const isMesh = (object: Object3D): object is Mesh => 'isMesh' in object
export const isInstancedMesh = (object: Object3D): object is InstancedMesh => 'isInstancedMesh' in object

/** Visits the objects below `root`, but not the elements nested in it, whose meshes are their own. */
export function forEachOwnObject(root: Object3D, visit: (object: Object3D) => void): void {
  const { children } = root
  for (let i = 0; i < children.length; i++) {
    if (isElementGroup(children[i])) continue
    visit(children[i])
    forEachOwnObject(children[i], visit)
  }
}
