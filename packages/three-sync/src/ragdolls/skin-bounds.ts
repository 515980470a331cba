import { Matrix4, type Object3D, type SkinnedMesh, Sphere, type Vector3 } from 'three'
import { nodesOf } from './nodes.js'
import { isSkinnedMesh, localMatrixOf } from './rest-pose.js'

/** How far the skin reaches, as a multiple of the bones' reach. A head or a hand extends beyond its part's bone. */
const SKIN_REACH = 2.5

const matrix = new Matrix4()
const local = new Matrix4()

/** Bounds that follow the hip. three.js measures a skinned mesh only once, and would cull it by where it stood. */
export class SkinBounds {
  private readonly meshes: {
    mesh: SkinnedMesh
    sphere: Sphere
    own: Pick<SkinnedMesh, 'boundingSphere' | 'boundingBox'>
  }[]

  /** `reach` is how far a bone can get from the hip, in the entity's space. */
  constructor(
    private readonly model: Object3D,
    private readonly modelMatrix: Matrix4,
    private readonly reach: number,
  ) {
    this.meshes = nodesOf(model)
      .filter(isSkinnedMesh)
      .map((mesh) => {
        const own = { boundingSphere: mesh.boundingSphere, boundingBox: mesh.boundingBox }
        const sphere = new Sphere()
        Object.assign(mesh, { boundingSphere: sphere, boundingBox: null })
        return { mesh, sphere, own }
      })
  }

  /** `hip` is in the entity's space. */
  follow(hip: Vector3): void {
    for (const { mesh, sphere } of this.meshes) {
      matrix.identity()
      for (let node: Object3D | null = mesh; node && node !== this.model; node = node.parent) {
        matrix.premultiply(localMatrixOf(local, node))
      }
      sphere.set(hip, SKIN_REACH * this.reach).applyMatrix4(matrix.premultiply(this.modelMatrix).invert())
    }
  }

  restore(): void {
    for (const { mesh, own } of this.meshes) Object.assign(mesh, own)
  }
}
