import { check, math, SCENE_VERSION, type SceneFile, type SceneSettings } from '@bitphys/core'
import type { ProjectFiles } from '../files/project-files.js'
import { finishImport, type ImportOptions, type ImportResult } from '../result.js'
import { Colliders } from './colliders.js'
import { OMI_GRAVITY, readPhysics } from './extensions.js'
import { openGltf } from './file/container.js'
import { count, readingFile } from './file/fields.js'
import { readNodeTree } from './file/node-tree.js'
import { addFittedColliders, COLLIDER_CHOICES, type ColliderChoice } from './fitted-colliders.js'
import { addJoints } from './joints/joints.js'
import { Level } from './level.js'
import { addBodies } from './motion.js'
import { warnOfOmissions } from './omissions.js'
import { Geometries } from './shapes/geometries.js'
import { readExtras } from './user-data.js'

/** What `importGltf` takes. */
export interface GltfOptions extends ImportOptions {
  /**
   * For a file with no physics. `'named'`, the default, gives colliders to the nodes whose names ask for one, such as
   * `Floor-col`. `'mesh'`, `'hull'` and `'box'` also give one of that shape to every other mesh.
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
  const { colliders, scene, hardLimits = false } = checkOptions(options, 'options')
  return readingFile(check.name(path, 'path'), async () => {
    const file = await openGltf(files, path)
    const tree = readNodeTree(file, scene)
    const physics = readPhysics(file, tree.all)
    const level = new Level(file, tree, physics)
    const geometries = new Geometries(level)
    let layers: string[] = []
    if (tree.inScene.some((node) => physics.has(node))) {
      if (colliders && colliders !== 'none')
        level.warnOfFile('the option colliders is not used, as the file has physics')
      addBodies(level)
      layers = await new Colliders(level, geometries).addAll()
      addJoints(level, hardLimits)
    } else {
      await addFittedColliders(level, geometries, colliders ?? 'named')
      if (colliders !== 'none' && level.shapes.length === 0) {
        level.warnOfFile(
          'it has no physics. Export it with some, or give it colliders by node names or by the option colliders',
        )
      }
    }
    warnOfOmissions(level, physics)
    return finishImport(path, writeScene(level, layers), level.warnings, options)
  })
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
