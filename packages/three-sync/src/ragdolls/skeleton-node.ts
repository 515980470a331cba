import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three'

/** A node's place in its parent. `Object3D` is one too. */
export interface LocalTransform {
  readonly position: Vector3
  readonly quaternion: Quaternion
  readonly scale: Vector3
}

export function createLocal(): LocalTransform {
  return { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3(1, 1, 1) }
}

export function copyLocal(to: LocalTransform, from: LocalTransform): LocalTransform {
  to.position.copy(from.position)
  to.quaternion.copy(from.quaternion)
  to.scale.copy(from.scale)
  return to
}

export function blendLocals(to: LocalTransform, a: LocalTransform, b: LocalTransform, share: number): LocalTransform {
  to.position.lerpVectors(a.position, b.position, share)
  to.quaternion.slerpQuaternions(a.quaternion, b.quaternion, share)
  to.scale.lerpVectors(a.scale, b.scale, share)
  return to
}

export function toMatrix(out: Matrix4, { position, quaternion, scale }: LocalTransform): Matrix4 {
  return out.compose(position, quaternion, scale)
}

export function fromMatrix(out: LocalTransform, matrix: Matrix4): LocalTransform {
  matrix.decompose(out.position, out.quaternion, out.scale)
  out.quaternion.normalize()
  return out
}

/** An invisible offset on every value that the ragdoll writes, so that any write by an animation shows as a change. */
const WRITE_MARKER = 1e-10

/** No part drives the node. */
export const UNDRIVEN = -1

/** A bone, or a node above one, of a model that is bound to a ragdoll. */
export class SkeletonNode {
  /** Where the game last put it. */
  readonly animated = createLocal()
  /** Where it was when it was last drawn. */
  readonly shown = createLocal()
  /** Where it stays while the ragdoll is limp, and where a recovery starts. */
  readonly held = createLocal()
  /** In the entity's space. Kept only for nodes that are driven, or lie above one that is. */
  readonly matrix = new Matrix4()
  /** The index of the part that carries it. */
  part = UNDRIVEN
  /** The same, or else that of the nearest node above that has one. */
  carrier = 0
  /** Its matrix in the space of that part. */
  readonly inPart = new Matrix4()
  /** Its rotation when the model was bound, which is what a mixer puts back when it is stopped. */
  readonly initial: Quaternion

  constructor(
    readonly object: Object3D,
    /** Its parent's `matrix`. */
    readonly above: Matrix4,
  ) {
    if (!object.matrixAutoUpdate) fromMatrix(object, object.matrix)
    copyLocal(this.animated, object)
    copyLocal(this.shown, object)
    this.initial = object.quaternion.clone()
  }

  /**
   * Copies into `animated` whatever has been written to the object since it was drawn. The rest is kept, since a mixer
   * writes only the values that change.
   */
  noticeAnimation(): void {
    const { object, animated, shown } = this
    if (!object.position.equals(shown.position)) animated.position.copy(object.position)
    if (!object.quaternion.equals(shown.quaternion)) animated.quaternion.copy(object.quaternion)
    if (!object.scale.equals(shown.scale)) animated.scale.copy(object.scale)
  }

  /** Computes `matrix` for the node at `local`. */
  measure(local: LocalTransform): void {
    toMatrix(this.matrix, local).premultiply(this.above)
  }

  /** Call when its object is as it will be drawn. `isOverwritten` is true if that is not the animation's pose. */
  commit(isOverwritten: boolean): void {
    if (isOverwritten) {
      this.object.position.x += WRITE_MARKER
      this.object.quaternion.x += WRITE_MARKER
      this.object.scale.x += WRITE_MARKER
    }
    copyLocal(this.shown, this.object)
    if (!this.object.matrixAutoUpdate) this.object.updateMatrix()
  }
}
