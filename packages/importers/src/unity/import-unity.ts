import { check, SCENE_VERSION, type SceneFile } from '@bitphys/core'
import { projectPath } from '../files/paths.js'
import type { ProjectFiles } from '../files/project-files.js'
import { checkLimit } from '../limits.js'
import { finishImport, type ImportResult, Warnings } from '../result.js'
import type { Context } from './context.js'
import { Conversion } from './conversion.js'
import { Hierarchy } from './hierarchy/hierarchy.js'
import { listNodes } from './hierarchy/nodes.js'
import { placeNodes } from './hierarchy/poses.js'
import { findRagdolls } from './joints/ragdolls.js'
import { Meshes } from './meshes/meshes.js'
import { Models } from './models/models.js'
import type { UnityOptions } from './options.js'
import { arrangeDestructibles } from './physics/destructibles.js'
import { Layers } from './physics/layers.js'
import { Materials } from './physics/materials.js'
import { Expansion } from './prefabs/expand.js'
import { Templates } from './prefabs/templates.js'
import { Project } from './project/project.js'
import { readSettings } from './project/settings.js'
import { ShapeTable } from './shape-table.js'
import { mirrorVector, tidy } from './space.js'
import { Terrains } from './terrain/terrains.js'
import { UserData } from './user-data.js'
import { writeNodes } from './write-nodes.js'

/**
 * Turns a `.unity` scene or a `.prefab` into a scene for `loadScene`. `path` is where it is in `files`,
 * which may be the project's folder or one above it. What cannot be imported is told in `warnings`. Throws an
 * `ImportError` if the file itself cannot be read.
 */
export async function importUnity(
  files: ProjectFiles,
  path: string,
  options: UnityOptions = {},
): Promise<ImportResult> {
  const mirror = check.oneOf(['x', 'z'])(options.mirror ?? 'x', 'importUnity.mirror')
  const file = projectPath(path)
  const warnings = new Warnings()
  const project = await Project.around(files, file, warnings)
  const models = new Models(project, options.readModel, warnings)

  const templates = new Templates(project, models, warnings)
  const expansion = new Expansion(await templates.read(file))
  const { roots, nodeOf } = new Hierarchy(expansion, warnings)
  const objects = listNodes(roots)
  placeNodes(objects, mirror, warnings)

  const context: Context = { mirror, settings: await readSettings(project, warnings), nodeOf, warnings }
  const meshes = new Meshes(project, models, mirror)
  const layers = new Layers(objects, context)
  const materials = await Materials.of(project, context)
  const conversion = new Conversion({ meshes, layers, materials }, new Terrains(project, templates, context), context)
  await conversion.convert(objects)
  const destructibles = arrangeDestructibles(roots, conversion.colliders, options.destructibles, warnings)

  const shapes = new ShapeTable()
  const prefabs = expansion.sources
  const userData = new UserData(project, context)
  const nodes = writeNodes(listNodes(roots), { conversion, destructibles, prefabs, userData, shapes })
  checkLimit('nodes', nodes.length, file)
  const ragdolls = findRagdolls({ conversion, prefabs, mirror, shapes, warnings })

  const scene: SceneFile = {
    format: 'bitphys-scene',
    version: SCENE_VERSION,
    settings: { gravity: tidy(mirrorVector(context.settings.gravity, mirror)), layers: layers.names },
    ...(shapes.list.length > 0 && { shapes: shapes.list }),
    ...(meshes.geometries.length > 0 && { geometries: meshes.geometries }),
    ...(ragdolls.length > 0 && { ragdolls }),
    nodes,
  }
  return finishImport(file, scene, warnings, options)
}
