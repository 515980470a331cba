import type { ImportResult, ImportWarning, ProjectFiles } from '@bitphys/importers'
import type { BindSceneOptions } from '@bitphys/three-sync'

/** A level that is ready for `loadScene` and `bindScene`. */
export interface Level {
  scene: unknown
  looks: BindSceneOptions
  warnings: readonly ImportWarning[]
}

/** The kinds of file that hold a level, the likeliest first. */
const ENDINGS = ['.unity', '.scene.json', '.prefab', '.glb', '.gltf', '.json']

function kindOf(path: string): number {
  return ENDINGS.findIndex((ending) => path.toLowerCase().endsWith(ending))
}

/** The paths that can be opened. A project is full of other JSON, so a plain `.json` counts only if nothing else does. */
export function findLevels(paths: readonly string[]): string[] {
  const levels = paths.filter((path) => kindOf(path) >= 0).sort((a, b) => kindOf(a) - kindOf(b) || a.localeCompare(b))
  const likely = levels.filter((path) => ENDINGS[kindOf(path)] !== '.json')
  return likely.length > 0 ? likely : levels
}

async function readJson(files: ProjectFiles, path: string): Promise<unknown> {
  const text = new TextDecoder().decode((await files.read(path)) ?? undefined)
  try {
    return JSON.parse(text)
  } catch (cause) {
    throw new Error(`${path} is not JSON: ${cause}`, { cause })
  }
}

/** Most levels for the web hold only their looks, and are walked on as they are drawn. */
async function importSolidGltf(files: ProjectFiles, path: string, hardLimits: boolean): Promise<ImportResult> {
  const { importGltf } = await import('@bitphys/importers')
  const result = await importGltf(files, path, { hardLimits })
  if (result.scene.nodes.some(({ components }) => components?.Collider || components?.Rigidbody)) return result
  const { scene, warnings } = await importGltf(files, path, { colliders: 'mesh' })
  const message = 'it has no physics, so every mesh is made solid, as with --colliders mesh'
  return { scene, warnings: [{ path, message }, ...warnings] }
}

/** The importers and three.js's loaders are fetched only now, since most visits need neither. */
export async function readLevel(dropped: ReadonlyMap<string, Blob>, path: string, hardLimits: boolean): Promise<Level> {
  const { droppedFiles, importUnity } = await import('@bitphys/importers')
  const files = droppedFiles(dropped)
  if (/\.json$/i.test(path)) return { scene: await readJson(files, path), looks: {}, warnings: [] }
  const isUnity = /\.(unity|prefab)$/i.test(path)
  const { scene, warnings } = await (isUnity
    ? importUnity(files, path, { destructibles: true })
    : importSolidGltf(files, path, hardLimits))
  const [{ loadGltf }, { loadModels }] = await Promise.all([import('./load-gltf.js'), import('./models.js')])
  const complain = (file: string, error: unknown) =>
    warnings.push({ path: file, message: `three.js cannot draw it: ${error}` })
  if (isUnity) return { scene, warnings, looks: { resolve: await loadModels(dropped, scene, complain) } }
  const gltf = await loadGltf(dropped, path).catch((error) => void complain(path, error))
  return { scene, warnings, looks: { gltf } }
}
