import { check, math, type PhysicsError, SCENE_VERSION, type SceneFile, type SceneSettings } from '@bitphys/core'
import { ImportError } from '../errors.js'
import type { ProjectFiles } from '../files/project-files.js'
import { finishImport, type ImportOptions, type ImportResult } from '../result.js'
import { Colliders } from './colliders.js'
import { OMI_GRAVITY, readPhysics } from './extensions.js'
import { openGltf } from './file/container.js'
import { count, isFlaw, readingFile } from './file/fields.js'
import { Meshes } from './file/meshes.js'
import { type GltfNode, readNodeTree } from './file/node-tree.js'
import { COLLIDER_CHOICES, type ColliderChoice, readHints } from './hints.js'
import { addJoints } from './joints/joints.js'
import { Level } from './level.js'
import { addBodies } from './motion.js'
import { listNeeds } from './needs.js'
import { warnOfOmissions } from './omissions.js'
import { Geometries } from './shapes/geometries.js'
import { readExtras } from './user-data.js'

/** What `importGltf` takes. */
export interface GltfOptions extends ImportOptions {
  /**
   * `'named'`, the default, gives colliders to the nodes whose names ask for one, such as `Floor-col`. In a file with no
   * physics, `'mesh'`, `'hull'` and `'box'` also give one of that shape to every other mesh.
   */
  colliders?: ColliderChoice
  /** The index of the scene to import. Default: the one that the file names, or else its first. */
  scene?: number
  /** Makes every joint limit hard, whatever stiffness the file gives it. Default false. */
  hardLimits?: boolean
}

const checkOptions = check.settings<GltfOptions>({
  strict: check.boolean,
  colliders: check.oneOf(COLLIDER_CHOICES),
  scene: count,
  hardLimits: check.boolean,
})

/**
 * Turns a `.gltf` or `.glb` into a scene, with the physics of `KHR_physics_rigid_bodies` or `OMI_physics_body`. `path`
 * starts at the project folder. Rejects with an `ImportError` if the file cannot be imported at all.
 */
export async function importGltf(files: ProjectFiles, path: string, options: GltfOptions = {}): Promise<ImportResult> {
  const { colliders = 'named', scene, hardLimits = false } = checkOptions(options, 'options')
  return readingFile(check.name(path, 'path'), async () => {
    const file = await openGltf(files, path)
    const tree = readNodeTree(file, scene)
    const physics = readPhysics(file, tree.all)
    const hasPhysics = tree.inScene.some((node) => physics.has(node))
    const choice = hasPhysics && colliders !== 'none' ? 'named' : colliders
    const meshes = new Meshes(file)
    const hints = readHints(tree.inScene, meshes.list, (node) => physics.has(node), choice)
    const needs = listNeeds(tree, meshes.list, physics, hints)
    await meshes.load(
      needs.meshes,
      needs.instanced.map((node) => node.fields),
    )
    const instances = new Map(needs.instanced.map((node) => [node, readInstances(meshes, node)]))

    const level = new Level(file, tree, { physics, hints, instances })
    if (choice !== colliders) level.warnOfFile('the option colliders is not used, as the file has physics')
    addBodies(level)
    const layers = new Colliders(level, new Geometries(level, meshes)).addAll()
    if (level.shapes.length === 0) explainNoColliders(level, choice, hasPhysics)
    addJoints(level, hardLimits)
    warnOfOmissions(level, physics)
    return finishImport(path, writeScene(level, layers), level.warnings, options)
  })
}

function readInstances(meshes: Meshes, node: GltfNode): math.ScaledPose[] | PhysicsError {
  try {
    return meshes.readInstances(node.fields)
  } catch (error) {
    if (isFlaw(error)) return error
    throw error
  }
}

/** Throws if any were asked for, since a level without its colliders is of no use. */
function explainNoColliders(level: Level, choice: ColliderChoice, hasPhysics: boolean): void {
  const { file, lostColliders } = level
  if (lostColliders.length > 0) {
    const { path, error } = lostColliders.find((lost) => lost.error instanceof ImportError) ?? lostColliders[0]
    const reason = error instanceof ImportError ? error.reason : 'malformed'
    throw new ImportError(reason, file.path, `none of its colliders can be made. ${path}: ${error.message}`, {
      cause: error,
    })
  }
  if (hasPhysics || choice === 'none') return
  if (choice !== 'named') {
    throw new ImportError(
      'malformed',
      file.path,
      'none of its colliders can be made: its scene has no mesh to take one',
    )
  }
  level.warnOfFile(
    'it has no physics. Export it with some, or give it colliders by node names or by the option colliders',
  )
}

function writeScene(level: Level, layers: string[]): SceneFile {
  const { root, path } = level.file
  const settings: SceneSettings = layers.length > 0 ? { layers } : {}
  const gravity = root.extension(OMI_GRAVITY)
  if (gravity) {
    const direction = gravity.optional('direction', check.direction) ?? [0, -1, 0]
    settings.gravity = math.scale(math.vec3(), direction, gravity.required('gravity', check.finite))
  }
  const [ofScene, ofFile] = [level.tree.scene, root].map(
    (owner) => owner && readExtras(owner, path, (message) => level.warnOfFile(message)),
  )
  if (ofScene !== undefined && ofFile !== undefined) {
    level.warnOfFile('the "extras" at the top of the file are left out, as those of its scene are kept')
  }
  const data = ofScene ?? ofFile
  return {
    format: 'bitphys-scene',
    version: SCENE_VERSION,
    ...(Object.keys(settings).length > 0 && { settings }),
    shapes: level.shapes,
    nodes: level.sceneNodes,
    ...(data !== undefined && { data }),
  }
}
