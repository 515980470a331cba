import { type BatchedMesh, Matrix4 } from 'three'
import { poseToMatrix } from '../matrices.js'
import type { Binding } from './binding.js'
import { Space, type Spaces } from './spaces.js'

const matrix = new Matrix4()
const NO_SPACE = new Space(null)

/** Moves one instance of a `BatchedMesh`. */
export class BatchedBinding implements Binding {
  private space = NO_SPACE

  constructor(
    readonly entity: number,
    readonly object: BatchedMesh,
    readonly index: number,
    private readonly spaces: Spaces,
    /** The entity that each bound instance of the mesh follows. */
    private readonly owners: Map<number, number>,
    /** Where the instance lies in the entity's space. */
    private readonly offset?: Matrix4,
  ) {}

  findHolder(): number | undefined {
    return this.owners.get(this.index)
  }

  claim(): void {
    this.space = this.spaces.join(this.object, this.entity)
    this.owners.set(this.index, this.entity)
    // three.js measures the whole mesh only once. It goes on culling each instance by itself.
    this.object.frustumCulled = false
  }

  write(pose: Float64Array): void {
    poseToMatrix(matrix, pose)
    if (this.offset) matrix.multiply(this.offset)
    if (!this.space.isWorld) matrix.premultiply(this.space.inverse)
    this.object.setMatrixAt(this.index, matrix)
  }

  hide(): void {
    this.object.getMatrixAt(this.index, matrix).elements.fill(0, 0, 12)
    this.object.setMatrixAt(this.index, matrix)
  }

  release(): void {
    this.spaces.leave(this.space, this.entity)
    this.owners.delete(this.index)
  }
}

/** Whether a mesh has an instance with this id. */
export function hasInstance(mesh: BatchedMesh, index: number): boolean {
  try {
    return Number.isInteger(index) && typeof mesh.getVisibleAt(index) === 'boolean'
  } catch {
    return false
  }
}
