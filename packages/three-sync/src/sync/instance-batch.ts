import { type InstancedMesh, Sphere, type TypedArray } from 'three'
import { composeMatrix, POSITION, premultiplyMatrix, SCALE } from '../matrices.js'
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
  /** Those of the mesh, as of the first write since `finish`. */
  private matrices: TypedArray
  private writes = 0
  private writesSinceRefit = 0
  /** The matrices' version as this batch left it. Any other means that the game wrote instances too. */
  private version = -1

  constructor(
    readonly mesh: InstancedMesh,
    /** The batches that have writes to `finish`. */
    private readonly unfinished: InstanceBatch[],
  ) {
    this.matrices = mesh.instanceMatrix.array
    this.owners = new Array(mesh.instanceMatrix.count).fill(undefined)
  }

  write(index: number, pose: Float64Array): void {
    if (this.writes++ === 0) this.begin()
    const { matrices, extent } = this
    const at = index * 16
    composeMatrix(matrices, at, pose)
    if (!this.space.isWorld) {
      premultiplyMatrix(matrices, at, this.space.inverse)
      this.include(matrices, at)
      return
    }
    // Nearly all lie within the bounds, and `include` takes longer than the matrix.
    const x = pose[POSITION]
    const y = pose[POSITION + 1]
    const z = pose[POSITION + 2]
    const stretch = pose[SCALE] * pose[SCALE] + pose[SCALE + 1] * pose[SCALE + 1] + pose[SCALE + 2] * pose[SCALE + 2]
    const isAbove = x >= extent[MIN] && y >= extent[MIN + 1] && z >= extent[MIN + 2]
    const isBelow = x <= extent[MAX] && y <= extent[MAX + 1] && z <= extent[MAX + 2]
    if (!isAbove || !isBelow || stretch > extent[STRETCH] * ROUNDING) this.include(matrices, at)
  }

  /** Scales an instance to nothing where it stands. */
  hide(index: number): void {
    const { instanceMatrix } = this.mesh
    instanceMatrix.array.fill(0, index * 16, index * 16 + 12)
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

  private begin(): void {
    this.matrices = this.mesh.instanceMatrix.array
    this.unfinished.push(this)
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
