import { readFileSync } from 'node:fs'
import {
  installCharacters,
  installDestructibles,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  type Physics,
  type SceneFile,
  type SceneNode,
} from '@bitphys/core'

/** A fresh copy of the version 1 file that uses every field. That file is never changed: games have ones like it. */
export function readFixture(): SceneFile {
  return JSON.parse(readFileSync(new URL('../../../packages/core/test/scene/version-1.json', import.meta.url), 'utf8'))
}

export function sceneOf(nodes: SceneNode[], rest: Partial<SceneFile> = {}): SceneFile {
  return { format: 'bitphys-scene', version: 1, shapes: [{ type: 'sphere', radius: 0.5 }], nodes, ...rest }
}

/** Every component of the library, by name. */
export function installEverything(physics: Physics) {
  const layers = [installCharacters, installImpactDamage, installDestructibles, installRagdolls, installProjectiles]
  return Object.assign({}, physics.components, ...layers.map((install) => install(physics)))
}
