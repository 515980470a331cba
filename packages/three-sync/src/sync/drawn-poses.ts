import { getWorldTransform, type Physics } from '@bitphys/core'
import { POSE_LENGTH, POSITION, ROTATION, SCALE } from '../matrices.js'
import { isRemote, type Source, slotMaskOf } from './source.js'

/** Reads where entities are to be drawn. */
export class DrawnPoses {
  private readonly pose = new Float64Array(POSE_LENGTH)
  readonly store: Physics['components']['RenderTransform']
  /** By slot, the frame in which it got its `Transform`. */
  private readonly addedInFrame: Uint32Array
  private readonly mask: number
  /** A remote entity comes with its `RenderTransform`, and needs none. */
  private readonly physics: Physics | undefined
  private frame = 0

  constructor(source: Source) {
    this.store = source.components.RenderTransform
    this.addedInFrame = new Uint32Array(source.maxEntities + 1)
    this.mask = slotMaskOf(source)
    this.physics = isRemote(source) ? undefined : source
  }

  entityAdded(entity: number): void {
    this.addedInFrame[entity & this.mask] = this.frame
  }

  frameEnded(): void {
    this.frame++
  }

  /** Whether `store` has the pose of a slot's entity. */
  isStored(slot: number): boolean {
    return this.addedInFrame[slot] !== this.frame || !this.physics
  }

  /** The result is overwritten by the next call. */
  read(entity: number): Float64Array {
    const { pose, store, physics } = this
    const slot = entity & this.mask
    if (physics && !this.isStored(slot)) return this.readJustAdded(physics, entity)
    pose[POSITION] = store.positionX[slot]
    pose[POSITION + 1] = store.positionY[slot]
    pose[POSITION + 2] = store.positionZ[slot]
    pose[ROTATION] = store.rotationX[slot]
    pose[ROTATION + 1] = store.rotationY[slot]
    pose[ROTATION + 2] = store.rotationZ[slot]
    pose[ROTATION + 3] = store.rotationW[slot]
    pose[SCALE] = store.scaleX[slot]
    pose[SCALE + 1] = store.scaleY[slot]
    pose[SCALE + 2] = store.scaleZ[slot]
    return pose
  }

  /** An entity made since the last frame has no `RenderTransform` yet, and would flash up in the wrong place. */
  private readJustAdded(physics: Physics, entity: number): Float64Array {
    const { position, rotation, scale } = getWorldTransform(physics, entity)
    this.pose.set(position, POSITION)
    this.pose.set(rotation, ROTATION)
    this.pose.set(scale, SCALE)
    return this.pose
  }
}
