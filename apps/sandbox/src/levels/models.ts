import type { SceneFile, SceneModelMesh } from '@bitphys/core'
import { type BufferGeometry, Mesh, type Object3D } from 'three'
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js'
import { type Dropped, loadGltf, parseDropped } from './load-gltf.js'

/** The meshes of a model file, by the names that Unity gives them. */
async function loadMeshes(dropped: Dropped, path: string): Promise<Map<string, BufferGeometry | Object3D>> {
  const meshes = new Map<string, BufferGeometry | Object3D>()
  if (/\.fbx$/i.test(path)) {
    const model = await parseDropped(dropped, path, (bytes, manager) => new FBXLoader(manager).parse(bytes, ''))
    model.traverse((node) => node instanceof Mesh && meshes.set(node.userData.originalName ?? node.name, node.geometry))
    return meshes
  }
  const { parser } = await loadGltf(dropped, path)
  const objects: Object3D[] = await parser.getDependencies('mesh')
  for (const [index, object] of objects.entries()) {
    meshes.set(parser.json.meshes[index].name ?? '', object instanceof Mesh ? object.geometry : object)
  }
  return meshes
}

/** Loads the model files that a Unity level draws from, and returns the resolver for `bindScene`. */
export async function loadModels(
  dropped: Dropped,
  { nodes }: SceneFile,
  complain: (file: string, error: unknown) => void,
): Promise<(mesh: SceneModelMesh) => BufferGeometry | Object3D | undefined> {
  const models = new Map<string, Map<string, BufferGeometry | Object3D>>()
  for (const file of new Set(nodes.flatMap(({ mesh }) => (mesh?.type === 'model' ? mesh.file : [])))) {
    if (!dropped.has(file) || !/\.(fbx|glb|gltf)$/i.test(file)) continue
    try {
      models.set(file, await loadMeshes(dropped, file))
    } catch (error) {
      complain(file, error)
    }
  }
  return ({ file, name = '' }) => models.get(file)?.get(name)
}
