import { type InstancedMesh, Sphere } from 'three'
import { composeMatrix, premultiplyMatrix } from '../matrices.js'
import type { DrawnPoses } from './drawn-poses.js'
import type { Instances } from './instance-binding.js'
import { Space } from './spaces.js'

/** Bounds only grow between refits. A refit reads every instance, so it waits for this many writes to each. */
const WRITES_PER_REFIT = 30

/** Where `extent` keeps the least and greatest instance position, and the greatest stretch, squared. */
const MIN = 0
const MAX = 3
const STRETCH = 6
/** A matrix's floats can make its stretch seem this many times less than its scale says. */
const ROUNDING = 1 + 1e-6

/** Writes the instance matrices of one mesh, and keeps its bounds around them. */
export class InstanceBatch {
  /** The entity that each bound instance follows, by its index. */
  readonly owners: (number | undefined)[]
  /** The mesh's local space, once an instance is bound. */
  space = new Space(null)
  private readonly extent = new Float64Array(7)
  private writes = 0
  private writesSinceRefit = 0
  /** The matrices' version as this batch left it. Any other means that the game wrote instances too. */
  private version = -1

  constructor(
    readonly mesh: InstancedMesh,
    /** The batches that have writes to `finish`. */
    private readonly unfinished: InstanceBatch[],
  ) {
    this.owners = new Array(mesh.instanceMatrix.count).fill(undefined)
  }

  write(index: number, pose: Float64Array): void {
    const { space } = this
    const matrices = this.mesh.instanceMatrix.array
    const at = index * 16
    composeMatrix(matrices, at, pose)
    if (!space.isWorld) premultiplyMatrix(matrices, at, space.inverse)
    this.include(matrices, at)
    if (this.writes++ === 0) this.unfinished.push(this)
  }

  /**
   * As `write`, but twice as fast, for the `slots` from `from` on. It stops at `end`, or at one that is another mesh's, new or
   * outside the bounds, and returns that place. Call it after a `write`.
   */
  writeRun(slots: Int32Array, from: number, end: number, { batches, indices }: Instances, poses: DrawnPoses): number {
    if (!this.space.isWorld || from === end || batches[slots[from]] !== this) return from
    const { positionX, positionY, positionZ, rotationX, rotationY, rotationZ, rotationW } = poses.store
    const { scaleX, scaleY, scaleZ } = poses.store
    const matrices = this.mesh.instanceMatrix.array
    const { extent } = this
    let place = from
    for (; place < end; place++) {
      const slot = slots[place]
      if (batches[slot] !== this || !poses.isStored(slot)) break
      const atX = positionX[slot]
      const atY = positionY[slot]
      const atZ = positionZ[slot]
      const sizeX = scaleX[slot]
      const sizeY = scaleY[slot]
      const sizeZ = scaleZ[slot]
      if (atX < extent[MIN] || atY < extent[MIN + 1] || atZ < extent[MIN + 2]) break
      if (atX > extent[MAX] || atY > extent[MAX + 1] || atZ > extent[MAX + 2]) break
      if (sizeX * sizeX + sizeY * sizeY + sizeZ * sizeZ > extent[STRETCH] * ROUNDING) break
      const x = rotationX[slot]
      const y = rotationY[slot]
      const z = rotationZ[slot]
      const w = rotationW[slot]
      const at = indices[slot] * 16
      matrices[at] = (1 - 2 * (y * y + z * z)) * sizeX
      matrices[at + 1] = 2 * (x * y + w * z) * sizeX
      matrices[at + 2] = 2 * (x * z - w * y) * sizeX
      matrices[at + 4] = 2 * (x * y - w * z) * sizeY
      matrices[at + 5] = (1 - 2 * (x * x + z * z)) * sizeY
      matrices[at + 6] = 2 * (y * z + w * x) * sizeY
      matrices[at + 8] = 2 * (x * z + w * y) * sizeZ
      matrices[at + 9] = 2 * (y * z - w * x) * sizeZ
      matrices[at + 10] = (1 - 2 * (x * x + y * y)) * sizeZ
      matrices[at + 12] = atX
      matrices[at + 13] = atY
      matrices[at + 14] = atZ
      matrices[at + 15] = 1
    }
    this.writes += place - from
    return place
  }

  /** Scales an instance to nothing where it stands. */
  hide(index: number): void {
    const { instanceMatrix } = this.mesh
    for (let at = index * 16; at < index * 16 + 12; at++) instanceMatrix.array[at] = 0
    if (this.version === instanceMatrix.version) this.version++
    instanceMatrix.needsUpdate = true
  }

  /** Hands the writes to three.js, with bounds that hold them. */
  finish(): void {
    const { mesh, extent } = this
    const { instanceMatrix, geometry } = mesh
    this.writesSinceRefit += this.writes
    this.writes = 0
    if (this.version !== instanceMatrix.version || this.writesSinceRefit > instanceMatrix.count * WRITES_PER_REFIT) {
      this.refit()
    }
    instanceMatrix.needsUpdate = true
    this.version = instanceMatrix.version

    if (!geometry.boundingSphere) geometry.computeBoundingSphere()
    const reach = geometry.boundingSphere ? geometry.boundingSphere.center.length() + geometry.boundingSphere.radius : 0
    mesh.boundingSphere ??= new Sphere()
    const { center } = mesh.boundingSphere
    center.set(extent[MAX] - extent[MIN], extent[MAX + 1] - extent[MIN + 1], extent[MAX + 2] - extent[MIN + 2])
    mesh.boundingSphere.radius = center.multiplyScalar(0.5).length() + reach * Math.sqrt(extent[STRETCH])
    center.x += extent[MIN]
    center.y += extent[MIN + 1]
    center.z += extent[MIN + 2]
    // Few games use the box, and three.js computes it again for those that do.
    mesh.boundingBox = null
  }

  /** Measures all instances, also those past `mesh.count`, which the game may raise at any time. */
  private refit(): void {
    const matrices = this.mesh.instanceMatrix.array
    this.extent.fill(Number.POSITIVE_INFINITY, MIN, MAX).fill(Number.NEGATIVE_INFINITY, MAX)
    for (let at = 0; at < matrices.length; at += 16) this.include(matrices, at)
    this.writesSinceRefit = 0
  }

  private include(matrices: ArrayLike<number>, at: number): void {
    const { extent } = this
    // The sum of a matrix's squares is an upper bound on its greatest stretch squared, even with shear.
    let stretch = 0
    for (let axis = 0; axis < 3; axis++) {
      const position = matrices[at + 12 + axis]
      if (position < extent[MIN + axis]) extent[MIN + axis] = position
      if (position > extent[MAX + axis]) extent[MAX + axis] = position
      const x = matrices[at + axis]
      const y = matrices[at + 4 + axis]
      const z = matrices[at + 8 + axis]
      stretch += x * x + y * y + z * z
    }
    if (stretch > extent[STRETCH]) extent[STRETCH] = stretch
  }
}
