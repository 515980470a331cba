import type { Instance } from '@react-three/fiber'
import { Matrix4, type Object3D } from 'three'
import { isEqual, partition, type Values } from '../values.js'
import { evennessOf } from './fit-cache.js'
import { forEachOwnObject, isInstancedMesh, isMesh } from './own-objects.js'

/** The props that place a mesh within its body, `rotation-x` and the like included. */
const PLACING_PROP = /^(position|rotation|quaternion|scale|matrix|count)(-|$)/

/** An object as it was last seen. */
interface Sighting {
  readonly object: Object3D
  readonly vertices: object | undefined
  readonly childCount: number
  readonly matrix: Matrix4
  instanceCount: number
  readonly placingProps: Values
}

const verticesOf = (object: Object3D) => (isMesh(object) ? object.geometry?.attributes.position : undefined)
const instanceCountOf = (object: Object3D) => (isInstancedMesh(object) ? object.count : 0)

function placingPropsOf(object: Object3D & { __r3f?: Instance }): Values {
  return partition(object.__r3f?.props ?? {}, (key) => PLACING_PROP.test(key))[0]
}

/**
 * Tells when an element's meshes have come, gone, got another geometry or been moved by a prop. React tells a parent none
 * of that, so it looks on each frame. A mesh that the game animates by hand does not count.
 */
export class MeshWatcher {
  private readonly sightings: Sighting[] = []
  private count = 0
  private childCount = 0
  private evenness = -1
  private isChanged = false

  constructor(private readonly root: Object3D) {}

  /** Whether anything has changed since the last call. */
  poll(): boolean {
    const { root, sightings } = this
    const evenness = evennessOf(root.matrixWorld)
    this.isChanged = evenness !== this.evenness || root.children.length !== this.childCount
    this.evenness = evenness
    this.childCount = root.children.length
    this.count = 0
    forEachOwnObject(root, this.visit)
    if (sightings.length === this.count) return this.isChanged
    sightings.length = this.count
    return true
  }

  private readonly visit = (object: Object3D): void => {
    if (object.matrixAutoUpdate) object.updateMatrix()
    const at = this.count++
    if (isUnchanged(this.sightings[at], object)) return
    this.isChanged = true
    this.sightings[at] = {
      object,
      vertices: verticesOf(object),
      childCount: object.children.length,
      matrix: new Matrix4().copy(object.matrix),
      instanceCount: instanceCountOf(object),
      placingProps: placingPropsOf(object),
    }
  }
}

function isUnchanged(last: Sighting | undefined, object: Object3D): boolean {
  if (last?.object !== object) return false
  if (last.vertices !== verticesOf(object) || last.childCount !== object.children.length) return false
  if (last.matrix.equals(object.matrix) && last.instanceCount === instanceCountOf(object)) return true
  last.matrix.copy(object.matrix)
  last.instanceCount = instanceCountOf(object)
  return isEqual(last.placingProps, placingPropsOf(object))
}
