import type { Instance } from '@react-three/fiber'
import type { Object3D } from 'three'
import { isEqual, partition, type Values } from '../values.js'
import { evennessOf } from './fit-cache.js'
import { forEachOwnObject, isMesh } from './own-objects.js'

/** The props that move a mesh within its body, `rotation-x` and the like included. */
const PLACING_PROP = /^(position|rotation|quaternion|scale|matrix|count)(-|$)/
const NO_PROPS: Values = {}

/**
 * Tells when an element's meshes have come, gone, got another geometry or been moved by a prop. React tells a parent none
 * of that, so it looks on each frame. A mesh that the game animates by hand does not count.
 */
export class MeshWatcher {
  private readonly seen: unknown[] = []
  private readonly props: Values[] = []
  private seenCount = 0
  private propsCount = 0
  private isChanged = false

  constructor(private readonly root: Object3D) {}

  /** Whether anything has changed since the last call. */
  poll(): boolean {
    this.seenCount = 0
    this.propsCount = 0
    this.isChanged = false
    this.note(evennessOf(this.root.matrixWorld))
    this.note(this.root.children.length)
    forEachOwnObject(this.root, this.visit)
    if (this.seen.length === this.seenCount) return this.isChanged
    this.seen.length = this.seenCount
    this.props.length = this.propsCount
    return true
  }

  private note(value: unknown): void {
    if (this.seen[this.seenCount] !== value) this.isChanged = true
    this.seen[this.seenCount++] = value
  }

  private readonly visit = (object: Object3D & { __r3f?: Instance }): void => {
    this.note(object)
    this.note(object.children.length)
    if (isMesh(object)) this.note(object.geometry?.attributes.position ?? null)
    const props = object.__r3f?.props ?? NO_PROPS
    const old = this.props[this.propsCount] ?? NO_PROPS
    this.props[this.propsCount++] = props
    if (props !== old) this.isChanged ||= isPlacedAnew(old, props)
  }
}

function isPlacedAnew(old: Values, props: Values): boolean {
  const placing = (all: Values) => partition(all, (key) => PLACING_PROP.test(key))[0]
  return !isEqual(placing(old), placing(props))
}
