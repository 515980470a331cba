import { SCENE_LIMITS } from '@bitphys/core'
import { ImportError } from './errors.js'

const MEBIBYTE = 1024 * 1024

/** What one import takes at most. Past any of these it stops with an `ImportError` whose reason is `'too-large'`. */
export const IMPORT_LIMITS = Object.freeze({
  /** In one file. A JavaScript string holds a little under 512 MiB. */
  fileBytes: 500 * MEBIBYTE,
  /** In the result, with every prefab instance expanded. */
  nodes: 500_000,
  /** Levels of hierarchy: as many as `loadScene` takes. */
  depth: SCENE_LIMITS.depth,
  /** Prefabs within prefabs. */
  prefabDepth: 64,
  /** Levels of nesting within one value, such as a node's user data. */
  valueDepth: 64,
  /** Of all the meshes that are read for colliders. */
  vertices: 20_000_000,
  /** In the folders that are searched for assets. */
  projectFiles: 1_000_000,
})

const UNITS: Record<keyof typeof IMPORT_LIMITS, string> = {
  fileBytes: 'bytes',
  nodes: 'nodes',
  depth: 'levels of hierarchy',
  prefabDepth: 'levels of prefabs within prefabs',
  valueDepth: 'levels of nesting in one value',
  vertices: 'mesh vertices',
  projectFiles: 'files',
}

/** Throws if `count` is past the limit. `place` is the object at which that happened, if there is one. */
export function checkLimit(limit: keyof typeof IMPORT_LIMITS, count: number, file: string, place?: string): void {
  const most = IMPORT_LIMITS[limit]
  if (count <= most) return
  const where = place === undefined ? '' : ` at ${place}`
  const message = `passes the limit of ${most.toLocaleString('en-US')} ${UNITS[limit]}${where}`
  throw new ImportError('too-large', file, message)
}
