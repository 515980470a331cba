import type { SceneNode } from '@bitphys/core'
import type { Matrix4, Object3D } from 'three'
import { clone } from 'three/addons/utils/SkeletonUtils.js'

/** What `bindScene` reads of the result of three.js's `GLTFLoader`. */
export interface LoadedGltf {
  scene: Object3D
  parser: { associations: { get(object: Object3D): { nodes?: number } | undefined } }
}

/** A copy of a glTF's objects, and which of them stands for which node of the scene. */
export interface GltfMatch {
  root: Object3D
  /** By the index of the scene's node. */
  objects: Map<number, Object3D>
  /** Where an object lies in its node's space, for those that are not at its origin. */
  offsets: Map<number, Matrix4>
  /** The paths in the glTF of the objects that draw something and belong to no node. */
  strays: string[]
}

/** The name in the file. The loader changes `name` to be unique and valid in animation tracks. */
function nameOf(object: Object3D): string {
  return typeof object.userData.name === 'string' ? object.userData.name : object.name
}

/** A clone, so that one glTF serves many loads. The parts of a multi-material mesh do not count as nodes. */
export function cloneNodes({ scene, parser }: LoadedGltf): { root: Object3D; indices: Map<Object3D, number> } {
  const root = clone(scene)
  const indices = new Map<Object3D, number>()
  const pairs = [[scene, root]]
  for (const [original, copy] of pairs) {
    const index = parser.associations.get(original)?.nodes
    if (index !== undefined) indices.set(copy, index)
    for (const [at, child] of original.children.entries()) pairs.push([child, copy.children[at]])
  }
  return { root, indices }
}

function draws(object: Object3D): boolean {
  return 'isMesh' in object || object.children.some(draws)
}

/** For a glTF that was exported separately. Siblings of one name are paired in order. */
export function matchByPath(gltf: LoadedGltf, nodes: readonly SceneNode[]): GltfMatch {
  const { root, indices } = cloneNodes(gltf)
  const free = new Map<string, number[]>()
  for (let node = nodes.length - 1; node >= 0; node--) {
    const key = `${nodes[node].parent ?? -1}/${nodes[node].name ?? ''}`
    const namesakes = free.get(key) ?? []
    free.set(key, namesakes)
    namesakes.push(node)
  }

  const match: GltfMatch = { root, objects: new Map(), offsets: new Map(), strays: [] }
  function matchChildren(object: Object3D, parent: number, path: string): void {
    for (const child of object.children.filter((child) => indices.has(child))) {
      const node = free.get(`${parent}/${nameOf(child)}`)?.pop()
      if (node === undefined) {
        if (draws(child)) match.strays.push(path + nameOf(child))
        continue
      }
      match.objects.set(node, child)
      matchChildren(child, node, `${path}${nameOf(child)}/`)
    }
  }

  // Some exporters put the whole level below one object of their own.
  let top = root
  while (top.children.length === 1 && top.children[0].children.length > 0) {
    if (free.has(`-1/${nameOf(top.children[0])}`)) break
    top = top.children[0]
  }
  matchChildren(top, -1, '')
  return match
}

/**
 * Whether the glTF was made right-handed by mirroring X and the scene by mirroring Z, or the other way round. Every
 * local position and axis of rotation is then half a turn about Y from its counterpart.
 */
export function isHalfTurned({ objects }: GltfMatch, nodes: readonly SceneNode[]): boolean {
  let agreement = 0
  for (const [node, { position, quaternion }] of objects) {
    const { position: place = [0, 0, 0], rotation: turn = [0, 0, 0, 1] } = nodes[node].components?.Transform ?? {}
    agreement += position.x * place[0] + position.z * place[2]
    // A quaternion and its negative are the same rotation, so this takes the sign from the parts that stay.
    agreement += (quaternion.x * turn[0] + quaternion.z * turn[2]) * (quaternion.y * turn[1] + quaternion.w * turn[3])
  }
  return agreement < 0
}
