import {
  type BufferGeometry,
  type Color,
  DynamicDrawUsage,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  type Object3D,
} from 'three'
import { composeMatrix } from '../matrices.js'

interface Batch {
  mesh: InstancedMesh
  colors: Float32Array
  count: number
}

/** Draws all copies of one outline with one call, so that a frame costs a matrix for each, and no vertices. */
export class OutlineBatches {
  private readonly batches = new Map<object, Batch>()

  constructor(
    private readonly parent: Object3D,
    private readonly material: Material,
  ) {}

  /** Draws the outline of `source` in this frame. `build` is called only if it was not drawn in the last. */
  add<Source extends object>(
    source: Source,
    build: (source: Source) => BufferGeometry,
    pose: Float64Array,
    color: Color,
  ): void {
    let batch = this.batches.get(source) ?? this.createBatch(source, build(source), 1)
    if (batch.count === batch.mesh.instanceMatrix.count) batch = this.grow(source, batch)
    composeMatrix(batch.mesh.instanceMatrix.array, batch.count * 16, pose)
    color.toArray(batch.colors, batch.count * 3)
    batch.count++
  }

  /** Shows what was added since the last call, and frees the outlines that were not. */
  finish(): void {
    this.batches.forEach(this.finishBatch)
  }

  private readonly finishBatch = (batch: Batch, source: object): void => {
    const { mesh, count } = batch
    if (count === 0) {
      mesh.removeFromParent().dispose()
      mesh.geometry.dispose()
      this.batches.delete(source)
      return
    }
    mesh.count = count
    mesh.instanceMatrix.needsUpdate = true
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true
    batch.count = 0
  }

  private createBatch(source: object, geometry: BufferGeometry, capacity: number): Batch {
    const mesh = new InstancedMesh(geometry, this.material, capacity)
    const colors = new Float32Array(capacity * 3)
    mesh.instanceMatrix.setUsage(DynamicDrawUsage)
    mesh.instanceColor = new InstancedBufferAttribute(colors, 3).setUsage(DynamicDrawUsage)
    mesh.frustumCulled = false
    // The game's own picking must not hit debug lines.
    mesh.raycast = () => {}
    this.parent.add(mesh)
    const batch = { mesh, colors, count: 0 }
    this.batches.set(source, batch)
    return batch
  }

  private grow(source: object, full: Batch): Batch {
    const batch = this.createBatch(source, full.mesh.geometry, full.count * 2)
    batch.mesh.instanceMatrix.array.set(full.mesh.instanceMatrix.array)
    batch.colors.set(full.colors)
    batch.count = full.count
    full.mesh.removeFromParent().dispose()
    return batch
  }
}
