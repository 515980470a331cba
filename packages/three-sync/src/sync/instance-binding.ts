import type { InstancedMesh } from 'three'
import type { Binding } from './binding.js'
import type { InstanceBatch } from './instance-batch.js'
import type { Spaces } from './spaces.js'

/** Each slot's instance, if it has one. A frame reads these arrays, since fetching thousands of bindings is slow. */
export class Instances {
  readonly batches: (InstanceBatch | undefined)[]
  readonly indices: Int32Array

  constructor(
    capacity: number,
    readonly mask: number,
  ) {
    this.batches = new Array(capacity).fill(undefined)
    this.indices = new Int32Array(capacity)
  }
}

/** Moves one instance of an `InstancedMesh`. */
export class InstanceBinding implements Binding {
  readonly object: InstancedMesh

  constructor(
    readonly entity: number,
    private readonly batch: InstanceBatch,
    readonly index: number,
    private readonly spaces: Spaces,
    private readonly instances: Instances,
  ) {
    this.object = batch.mesh
  }

  findHolder(): number | undefined {
    return this.batch.owners[this.index]
  }

  claim(): void {
    const { entity, batch, index, spaces, instances } = this
    batch.space = spaces.joinInstance(batch.mesh, entity, batch.owners)
    batch.owners[index] = entity
    instances.batches[entity & instances.mask] = batch
    instances.indices[entity & instances.mask] = index
  }

  write(pose: Float64Array): void {
    this.batch.write(this.index, pose)
  }

  hide(): void {
    this.batch.hide(this.index)
  }

  release(): void {
    this.spaces.leaveInstance(this.batch.space)
    this.batch.owners[this.index] = undefined
    this.instances.batches[this.entity & this.instances.mask] = undefined
  }
}
