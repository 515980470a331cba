import { PhysicsError } from '@bitphys/core'
import { ImportError } from '../errors.js'
import type { Warnings } from '../result.js'
import type { Hierarchy } from './hierarchy/hierarchy.js'
import type { UnityNode } from './hierarchy/nodes.js'
import type { UnityObject } from './prefabs/objects.js'
import type { ProjectSettings } from './project/settings.js'
import type { Mirror } from './space.js'

/** What turning any component into the scene's needs. */
export interface Context {
  mirror: Mirror
  settings: ProjectSettings
  nodeOf: Hierarchy['nodeOf']
  warnings: Warnings
}

/** A component cannot be imported, though the rest of the file can. The message says why. */
export class Unusable extends Error {}

/** Runs `convert`, and leaves the component out with a warning if it has a value that cannot be simulated. */
export async function orLeftOut<T>(
  { warnings }: Context,
  node: UnityNode,
  { type }: Pick<UnityObject, 'type'>,
  convert: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await convert()
  } catch (error) {
    const isRefused = error instanceof PhysicsError && !(error instanceof ImportError)
    if (!isRefused && !(error instanceof Unusable)) throw error
    warnings.add(node.path, `Its ${type} is left out. ${error.message}`)
    return undefined
  }
}
