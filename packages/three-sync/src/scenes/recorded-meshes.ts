import type {
  SceneFile,
  SceneGeometry,
  SceneGltfMesh,
  SceneMesh,
  SceneModelMesh,
  ScenePrimitiveMesh,
} from '@bitphys/core'
import {
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  Color,
  CylinderGeometry,
  Float32BufferAttribute,
  type Material,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  PlaneGeometry,
  SphereGeometry,
  SRGBColorSpace,
} from 'three'
import { clone } from 'three/addons/utils/SkeletonUtils.js'
import { colliderGeometry } from './collider-geometry.js'

/** A mesh that a scene describes itself, rather than a node of a glTF. */
export type RecordedMesh = Exclude<SceneMesh, SceneGltfMesh>

export interface RecordedMeshOptions {
  /**
   * Gives a mesh of a model file that the game has loaded, or `undefined` if it has none. An object is cloned for each
   * node, without its own position, rotation and scale.
   */
  resolve?: (mesh: SceneModelMesh) => BufferGeometry | Object3D | undefined
  /** Default: a standard material of the recorded colour. */
  material?: (mesh: RecordedMesh, entity: number) => Material
}

const PRIMITIVES: Record<ScenePrimitiveMesh['primitive'], () => BufferGeometry> = {
  cube: () => new BoxGeometry(),
  sphere: () => new SphereGeometry(0.5),
  capsule: () => new CapsuleGeometry(0.5, 1, 8, 24),
  cylinder: () => new CylinderGeometry(0.5, 0.5, 2),
  plane: () => new PlaneGeometry(10, 10).rotateX(-Math.PI / 2),
  quad: () => new PlaneGeometry(),
}

const GREY = [0.75, 0.75, 0.75]

function buildGeometry({ vertices, indices, normals, uvs }: SceneGeometry): BufferGeometry {
  const geometry = new BufferGeometry().setIndex([...indices])
  geometry.setAttribute('position', new Float32BufferAttribute(vertices, 3))
  if (uvs) geometry.setAttribute('uv', new Float32BufferAttribute(uvs, 2))
  if (normals) geometry.setAttribute('normal', new Float32BufferAttribute(normals, 3))
  else geometry.computeVertexNormals()
  return geometry
}

function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = cache.get(key) ?? make()
  cache.set(key, value)
  return value
}

/** Makes the objects of one scene's recorded meshes, which share geometries and materials. */
export class RecordedMeshes {
  private readonly geometries = new Map<string | number, BufferGeometry | undefined>()
  private readonly materials = new Map<string, Material>()

  constructor(
    private readonly scene: SceneFile,
    private readonly options: RecordedMeshOptions,
  ) {}

  /** The object as it lies in its node's space, or `undefined` if its model is not available. */
  make(mesh: RecordedMesh, entity: number, node: number): Object3D | undefined {
    const source = this.sourceOf(mesh, node)
    if (!source) return undefined
    const object = 'isObject3D' in source ? clone(source) : new Mesh(source, this.materialOf(mesh, entity))
    object.position.fromArray(mesh.position ?? [0, 0, 0])
    object.quaternion.fromArray(Array.from(mesh.rotation ?? [0, 0, 0, 1])).normalize()
    object.scale.fromArray(mesh.scale ?? [1, 1, 1])
    return object
  }

  /** Frees what it has made, and nothing that the game gave it. */
  dispose(): void {
    for (const made of [...this.geometries.values(), ...this.materials.values()]) made?.dispose()
  }

  private sourceOf(mesh: RecordedMesh, node: number): BufferGeometry | Object3D | undefined {
    if (mesh.type === 'model') return this.options.resolve?.(mesh)
    if (mesh.type === 'primitive') return cached(this.geometries, mesh.primitive, PRIMITIVES[mesh.primitive])
    const { geometries = [], shapes = [], nodes } = this.scene
    if (mesh.type === 'inline')
      return cached(this.geometries, mesh.geometry, () => buildGeometry(geometries[mesh.geometry]))
    const shape = nodes[node].components?.Collider?.shape ?? -1
    return cached(this.geometries, `shape ${shape}`, () => colliderGeometry(shapes, shape))
  }

  private materialOf(mesh: RecordedMesh, entity: number): Material {
    if (this.options.material) return this.options.material(mesh, entity)
    const [red, green, blue] = Array.from(mesh.color ?? GREY)
    const make = () => new MeshStandardMaterial({ color: new Color().setRGB(red, green, blue, SRGBColorSpace) })
    return cached(this.materials, `${red} ${green} ${blue}`, make)
  }
}
