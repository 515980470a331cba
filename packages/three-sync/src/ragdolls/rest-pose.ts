import { Matrix4, type Object3D, type SkinnedMesh, Vector3 } from 'three'
import { isBelow, nodesOf } from './nodes.js'

/** The most vertices that are sampled from one mesh. More would take longer and give the same fit. */
const MAX_VERTICES = 20_000
const WEIGHTS_PER_VERTEX = 4

export function isSkinnedMesh(node: Object3D): node is SkinnedMesh {
  return 'isSkinnedMesh' in node
}

/** Computes a node's local matrix, since `node.matrix` is only as new as the last render. */
export function localMatrixOf(out: Matrix4, node: Object3D): Matrix4 {
  return node.matrixAutoUpdate ? out.compose(node.position, node.quaternion, node.scale) : out.copy(node.matrix)
}

/** Each bound model's matrix from before it was bound. Its present matrix includes its entity's pose. */
export const boundMatrices = /* @__PURE__ */ new WeakMap<Object3D, Matrix4>()

/** The model's matrix in its entity's space: its own rotation and scale, with no translation. */
export function ownMatrixOf(model: Object3D): Matrix4 {
  return boundMatrices.get(model) ?? localMatrixOf(new Matrix4(), model).setPosition(0, 0, 0)
}

/**
 * A model in the pose that its skin was bound in, whatever pose it has now, in its entity's space. Bind matrices are
 * only certain relative to each other, so the hips stay where they are and all below them is placed from there.
 */
export class RestPose {
  private readonly matrices = new Map<Object3D | null, Matrix4>()
  private readonly meshes: SkinnedMesh[]

  constructor(model: Object3D, hips: Object3D) {
    const nodes = nodesOf(model)
    this.meshes = nodes.filter(isSkinnedMesh)
    this.matrices.set(model, ownMatrixOf(model))
    for (const node of nodes) {
      const bound = isBelow(node, hips) ? this.bindMatrixOf(node) : undefined
      this.matrices.set(node, (bound ?? localMatrixOf(new Matrix4(), node)).premultiply(this.matrixOf(node.parent)))
    }
  }

  matrixOf(node: Object3D | null): Matrix4 {
    return this.matrices.get(node) ?? new Matrix4()
  }

  positionOf(node: Object3D): Vector3 {
    return new Vector3().setFromMatrixPosition(this.matrixOf(node))
  }

  /** Shares out the skin: a vertex goes to the nearest of `owners` at or above the bone that moves it most. */
  skinOf(owners: readonly Object3D[]): Map<Object3D, Vector3[]> {
    const skin = new Map(owners.map((owner): [Object3D, Vector3[]] => [owner, []]))
    for (const mesh of this.meshes) {
      const { position, skinIndex, skinWeight } = mesh.geometry.attributes
      if (!position || !skinIndex || !skinWeight || !mesh.skeleton) continue
      const { bones, boneInverses } = mesh.skeleton
      const toRest = bones.map((bone, i) => this.matrixOf(bone).clone().multiply(boneInverses[i]))
      const lists = bones.map((bone) => {
        for (let at: Object3D | null = bone; at; at = at.parent) if (skin.has(at)) return skin.get(at)
        return undefined
      })
      const stride = Math.ceil(position.count / MAX_VERTICES)
      for (let vertex = 0; vertex < position.count; vertex += stride) {
        let strongest = 0
        for (let slot = 1; slot < WEIGHTS_PER_VERTEX; slot++) {
          if (skinWeight.getComponent(vertex, slot) > skinWeight.getComponent(vertex, strongest)) strongest = slot
        }
        const bone = skinIndex.getComponent(vertex, strongest)
        const point = new Vector3().fromBufferAttribute(position, vertex).applyMatrix4(mesh.bindMatrix)
        if (Number.isFinite(point.lengthSq())) lists[bone]?.push(point.applyMatrix4(toRest[bone]))
      }
    }
    return skin
  }

  /** A bone's matrix in its parent as a skin was bound, if one has both. */
  private bindMatrixOf(node: Object3D): Matrix4 | undefined {
    for (const { skeleton } of this.meshes) {
      const bones: readonly (Object3D | null)[] = skeleton?.bones ?? []
      const [own, parent] = [bones.indexOf(node), bones.indexOf(node.parent)]
      if (own < 0 || parent < 0) continue
      return skeleton.boneInverses[own].clone().invert().premultiply(skeleton.boneInverses[parent])
    }
    return undefined
  }
}
