import { getWorldTransform, type Physics } from '@bitphys/core'
import { POSE_LENGTH, POSITION, ROTATION, SCALE } from '../matrices.js'

/** Reads where entities are to be drawn. */
export class DrawnPoses {
  private readonly pose = new Float64Array(POSE_LENGTH)
  private readonly store: Physics['components']['RenderTransform']
  /** For each entity, the frame in which it got its `Transform`. */
  private readonly addedInFrame: Uint32Array
  private frame = 0

  constructor(private readonly physics: Physics) {
    this.store = physics.components.RenderTransform
    this.addedInFrame = new Uint32Array(physics.maxEntities + 1)
  }

  entityAdded(entity: number): void {
    this.addedInFrame[entity] = this.frame
  }

  frameEnded(): void {
    this.frame++
  }

  /** The result is overwritten by the next call. */
  read(entity: number): Float64Array {
    if (this.addedInFrame[entity] === this.frame) return this.readJustAdded(entity)
    const { pose, store } = this
    pose[POSITION] = store.positionX[entity]
    pose[POSITION + 1] = store.positionY[entity]
    pose[POSITION + 2] = store.positionZ[entity]
    pose[ROTATION] = store.rotationX[entity]
    pose[ROTATION + 1] = store.rotationY[entity]
    pose[ROTATION + 2] = store.rotationZ[entity]
    pose[ROTATION + 3] = store.rotationW[entity]
    pose[SCALE] = store.scaleX[entity]
    pose[SCALE + 1] = store.scaleY[entity]
    pose[SCALE + 2] = store.scaleZ[entity]
    return pose
  }

  /** An entity made since the last frame has no `RenderTransform` yet, and would flash up in the wrong place. */
  private readJustAdded(entity: number): Float64Array {
    const { position, rotation, scale } = getWorldTransform(this.physics, entity)
    this.pose.set(position, POSITION)
    this.pose.set(rotation, ROTATION)
    this.pose.set(scale, SCALE)
    return this.pose
  }
}
