import type { SceneComponents } from '@bitphys/core'
import type { ProjectFiles } from '../files/project-files.js'
import type { Model } from '../models/model.js'
import type { ImportOptions } from '../result.js'

/** An object whose collider has inactive, dynamic bodies below it. */
export interface DestructibleCandidate {
  name: string
  path: string
  tag: string
  isTrigger: boolean
}

/** What `importUnity` takes. */
export interface UnityOptions extends ImportOptions {
  /**
   * The axis that is mirrored to make the level right-handed. Default `'x'`, which undoes what Unity does to a model,
   * so that meshes and ragdolls fit the model files and glTF exports. `'z'` gives the same level, turned half round.
   */
  mirror?: 'x' | 'z'
  /**
   * Makes a `Destructible` of an object with inactive, dynamic bodies below it. `true` takes each one whose collider is
   * a trigger. A function chooses, and may give the settings. Default false.
   */
  destructibles?: boolean | ((candidate: DestructibleCandidate) => boolean | SceneComponents['Destructible'])
  /**
   * Reads a model file, in metres, right-handed with Y up. `null` leaves it to the importer, which reads FBX, OBJ and glTF.
   */
  readModel?: (path: string, files: ProjectFiles) => Model | null | Promise<Model | null>
}
