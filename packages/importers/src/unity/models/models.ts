import type { Vec3 } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import { extensionOf } from '../../files/paths.js'
import { readBytes, readText } from '../../files/reading.js'
import { readGltfModel } from '../../models/gltf-model.js'
import type { Model } from '../../models/model.js'
import type { Warnings } from '../../result.js'
import { readFbx } from '../fbx/fbx.js'
import type { UnityOptions } from '../options.js'
import { orFault, type Project } from '../project/project.js'
import { ModelIds, type ModelMeta, readMeta } from './meta.js'
import { readObj } from './obj.js'

/** A model file with what Unity makes of it. */
export interface ProjectModel extends Model {
  path: string
  meta: ModelMeta
  /** Metres for each unit of the file. */
  scale: number
  /** For each mesh, where its node's origin lies among its vertices. */
  pivots?: Vec3[]
  /** three.js does not give its meshes as Unity has them, so the scene holds what is drawn. */
  isInline?: boolean
  /** Its only top node is not made the root. */
  keepsRoot?: boolean
  /** One id for each mesh, and the index of the mesh for every id. */
  meshIds: string[]
  meshById: Map<string, number>
}

type ReadModel = Model & Pick<ProjectModel, 'pivots' | 'isInline' | 'keepsRoot'> & { metresPerUnit?: number }

function identifyMeshes({ meshes, nodes }: Model, meta: ModelMeta): Pick<ProjectModel, 'meshIds' | 'meshById'> {
  const meshById = new Map<string, number>()
  const byNode = new ModelIds(meta.table)
  const byMesh = new ModelIds(meta.table)
  // Some of Unity's importers name a mesh after its node.
  for (const { name, mesh } of nodes) {
    if (mesh !== null) for (const id of byNode.next('Mesh', name, name)) meshById.set(id, mesh)
  }
  const ids = meshes.map(({ name }) => byMesh.next('Mesh', name, name))
  for (const [mesh, own] of ids.entries()) for (const id of own) meshById.set(id, mesh)
  return { meshById, meshIds: ids.map(([id]) => id) }
}

/** Reads the models of a project, each once. */
export class Models {
  private readonly opened = new Map<string, ProjectModel | string>()

  constructor(
    private readonly project: Project,
    private readonly hook: UnityOptions['readModel'],
    private readonly warnings: Warnings,
  ) {}

  /** The model, or why it is not to be had. */
  async open(path: string): Promise<ProjectModel | string> {
    const found = this.opened.get(path) ?? (await orFault(this.load(path)))
    const model = found instanceof ImportError ? `Its model cannot be read (${found.message})` : found
    this.opened.set(path, model)
    return model
  }

  private async load(path: string): Promise<ProjectModel> {
    const { metresPerUnit = 1, ...model } = await this.read(path)
    const meta = readMeta(await readText(this.project.files, `${path}.meta`), `${path}.meta`)
    if (meta.bakesAxes) {
      this.warnings.add(path, 'Bake Axis Conversion is not applied, so its meshes and bones may be turned differently')
    }
    const scale = meta.scale * (meta.usesFileScale ? metresPerUnit : 1)
    return { ...model, path, meta, scale, ...identifyMeshes(model, meta) }
  }

  private async read(path: string): Promise<ReadModel> {
    const { files } = this.project
    const given = await this.hook?.(path, files)
    if (given) return given
    const extension = extensionOf(path)
    if (extension === '.fbx') return readFbx(await readBytes(files, path), path)
    if (extension === '.obj') return { ...readObj(await readText(files, path), path), isInline: true, keepsRoot: true }
    if (extension === '.gltf' || extension === '.glb') return readGltfModel(files, path)
    const advice = 'Export it as FBX or glTF, or read it with the option readModel'
    throw new ImportError('unsupported', path, `${extension} files are not read. ${advice}`)
  }
}
