import type { ProjectFiles } from '../files/project-files.js'
import { openGltf } from '../gltf/file/container.js'
import { type Fields, indexInto, isFlaw, readingFile, text } from '../gltf/file/fields.js'
import { Meshes } from '../gltf/file/meshes.js'
import { readNodeTree } from '../gltf/file/node-tree.js'
import type { Model, ModelMesh } from './model.js'

/**
 * The default scene of a `.gltf` or `.glb`, and all of its meshes in the file's order, each with its primitives joined.
 * Metres; right-handed, Y up. Throws an `ImportError` if the file cannot be read.
 */
export function readGltfModel(files: ProjectFiles, path: string): Promise<Model> {
  return readingFile(path, async () => {
    const file = await openGltf(files, path)
    const { inScene } = readNodeTree(file)
    const source = new Meshes(file)
    await source.load(source.list)
    const meshes = source.list.map((mesh) => readMesh(source, mesh))
    const places = new Map(inScene.map((node, place) => [node, place]))
    const nodes = inScene.map(({ name, parent, local, fields }) => ({
      name,
      parent: (parent && places.get(parent)) ?? null,
      ...local,
      mesh: fields.optional('mesh', indexInto(meshes, 'meshes')) ?? null,
    }))
    return { nodes, meshes }
  })
}

function readMesh(source: Meshes, mesh: Fields): ModelMesh {
  const name = mesh.optional('name', text) ?? ''
  try {
    return { name, ...source.read(mesh) }
  } catch (error) {
    if (!isFlaw(error)) throw error
    return { name, vertices: [], indices: [], problem: error.message }
  }
}
