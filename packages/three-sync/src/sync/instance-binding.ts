import type { InstancedMesh } from 'three'
import type { Binding, OnRemove } from './binding.js'
import type { InstanceBatch } from './instance-batch.js'
import type { Space, Spaces } from './spaces.js'

/** Moves one instance of an `InstancedMesh`. */
export class InstanceBinding implements Binding {
  readonly object: InstancedMesh
  private readonly space: Space

  constructor(
    readonly entity: number,
    private readonly batch: InstanceBatch,
    readonly index: number,
    readonly onRemove: OnRemove,
    private readonly spaces: Spaces,
  ) {
    this.object = batch.mesh
    this.space = spaces.join(batch.mesh, entity)
    batch.owners.set(index, entity)
  }

  write(pose: Float64Array): void {
    this.batch.write(this.index, pose, this.space)
  }

  hide(): void {
    this.batch.hide(this.index)
  }

  release(): void {
    this.spaces.leave(this.space, this.entity)
    this.batch.owners.delete(this.index)
  }
}
