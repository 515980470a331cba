import { Matrix4, type Object3D } from 'three'
import { POSITION, poseToMatrix, ROTATION, SCALE } from '../matrices.js'
import type { Binding } from './binding.js'
import { Space, type Spaces } from './spaces.js'

/** The cosine between two axes of a matrix above which it counts as sheared. */
const SHEAR_TOLERANCE = 1e-5

const local = new Matrix4()
const NO_SPACE = new Space(null)

/**
 * The parent that each object had when a removal detached it. React's StrictMode and hot reloads remove an entity and bind
 * its object to a new one at once, and nothing else would put that back in the scene.
 */
const formerParents = /* @__PURE__ */ new WeakMap<Object3D, Object3D>()

/** Moves a whole three.js object. */
export class ObjectBinding implements Binding {
  readonly index = undefined
  private space = NO_SPACE
  /** Whether this binding has switched the object's `matrixAutoUpdate` off. */
  private holdsMatrix = false

  constructor(
    readonly entity: number,
    readonly object: Object3D,
    private readonly spaces: Spaces,
  ) {}

  findHolder(): number | undefined {
    return this.spaces.ownerOf(this.object)
  }

  claim(): void {
    const { entity, object, spaces } = this
    if (!object.parent) formerParents.get(object)?.add(object)
    formerParents.delete(object)
    this.space = spaces.join(object.parent, entity)
    spaces.claim(object, entity)
    object.addEventListener('added', this.parentChanged)
    object.addEventListener('removed', this.parentChanged)
  }

  write(pose: Float64Array): void {
    const { object, space } = this
    this.releaseMatrix()
    if (space.isWorld) {
      object.position.fromArray(pose, POSITION)
      object.quaternion.fromArray(pose, ROTATION)
      object.scale.fromArray(pose, SCALE)
      if (!object.matrixAutoUpdate) object.updateMatrix()
      return
    }

    poseToMatrix(local, pose).premultiply(space.inverse)
    local.decompose(object.position, object.quaternion, object.scale)
    object.quaternion.normalize()
    object.matrix.copy(local)
    object.matrixWorldNeedsUpdate = true
    // Undoing a parent's uneven scale takes shear, which position, quaternion and scale cannot hold.
    if (object.matrixAutoUpdate && isSheared(local.elements)) {
      object.matrixAutoUpdate = false
      this.holdsMatrix = true
    }
  }

  hide(): void {
    const { object } = this
    if (object.parent) formerParents.set(object, object.parent)
    object.removeFromParent()
  }

  release(): void {
    const { object, spaces } = this
    this.releaseMatrix()
    object.removeEventListener('added', this.parentChanged)
    object.removeEventListener('removed', this.parentChanged)
    spaces.leave(this.space, this.entity)
    this.space = NO_SPACE
    spaces.release(object, this.entity)
  }

  private releaseMatrix(): void {
    if (this.holdsMatrix) this.object.matrixAutoUpdate = true
    this.holdsMatrix = false
  }

  private readonly parentChanged = (): void => {
    this.spaces.leave(this.space, this.entity)
    this.space = this.spaces.join(this.object.parent, this.entity)
  }
}

function isSheared(matrix: number[]): boolean {
  return isSlanted(matrix, 0, 4) || isSlanted(matrix, 4, 8) || isSlanted(matrix, 8, 0)
}

/** Whether the columns that start at `a` and `b` are not at right angles. */
function isSlanted(matrix: number[], a: number, b: number): boolean {
  let product = 0
  let aSquared = 0
  let bSquared = 0
  for (let row = 0; row < 3; row++) {
    product += matrix[a + row] * matrix[b + row]
    aSquared += matrix[a + row] * matrix[a + row]
    bSquared += matrix[b + row] * matrix[b + row]
  }
  return product * product > SHEAR_TOLERANCE * SHEAR_TOLERANCE * aSquared * bSquared
}
