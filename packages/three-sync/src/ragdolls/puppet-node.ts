import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three'

/** A node's place in its parent. `Object3D` is one too. */
export interface Local {
  readonly position: Vector3
  readonly quaternion: Quaternion
  readonly scale: Vector3
}

export function createLocal(): Local {
  return { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3(1, 1, 1) }
}

export function copyLocal(to: Local, from: Local): Local {
  to.position.copy(from.position)
  to.quaternion.copy(from.quaternion)
  to.scale.copy(from.scale)
  return to
}

export function blendLocals(to: Local, a: Local, b: Local, share: number): Local {
  to.position.lerpVectors(a.position, b.position, share)
  to.quaternion.slerpQuaternions(a.quaternion, b.quaternion, share)
  to.scale.lerpVectors(a.scale, b.scale, share)
  return to
}

export function toMatrix(out: Matrix4, { position, quaternion, scale }: Local): Matrix4 {
  return out.compose(position, quaternion, scale)
}

export function fromMatrix(out: Local, matrix: Matrix4): Local {
  matrix.decompose(out.position, out.quaternion, out.scale)
  out.quaternion.normalize()
  return out
}

/** Too small to see. It keeps a held value from being the very one that an animation writes, which would go unnoticed. */
const TELLTALE = 1e-10

/** No part drives the node. */
export const UNDRIVEN = -1

/** A bone, or a node above one, of a model that is bound to a ragdoll. */
export class PuppetNode {
  /** Where the game last put it. */
  readonly animated = createLocal()
  /** Where it was when it was last drawn. */
  readonly shown = createLocal()
  /** Where it stays while the ragdoll is limp, or comes from while that recovers. */
  readonly held = createLocal()
  /** In the entity's space. Kept only for nodes that are driven, or lie above one that is. */
  readonly matrix = new Matrix4()
  /** The index of the part that carries it. */
  part = UNDRIVEN
  /** Its matrix in the space of that part. */
  readonly carry = new Matrix4()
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
   * Takes what has been written since it was drawn as the animation's. A mixer writes only values that change, so what
   * it has left alone must be remembered through all the time that the ragdoll writes there.
   */
  noticeAnimation(): void {
    const { object, animated, shown } = this
    if (!object.position.equals(shown.position)) animated.position.copy(object.position)
    if (!object.quaternion.equals(shown.quaternion)) animated.quaternion.copy(object.quaternion)
    if (!object.scale.equals(shown.scale)) animated.scale.copy(object.scale)
  }

  /** Works `matrix` out, if it stands at `local`. */
  measure(local: Local): void {
    toMatrix(this.matrix, local).premultiply(this.above)
  }

  /** Call when its object is as it will be drawn, saying whether that is something else than the animation. */
  commit(isOverwritten: boolean): void {
    if (isOverwritten) {
      this.object.position.x += TELLTALE
      this.object.quaternion.x += TELLTALE
      this.object.scale.x += TELLTALE
    }
    copyLocal(this.shown, this.object)
    if (!this.object.matrixAutoUpdate) this.object.updateMatrix()
  }
}
