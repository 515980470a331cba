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
import plain from '../../../packages/core/test/scene/version-1.json' with { type: 'json' }
import materials from '../../../packages/core/test/scene/version-1-materials.json' with { type: 'json' }

/** Version 1 files that between them use every field. They are never changed: games have ones like them. */
export const FIXTURES = ['version-1', 'version-1-materials', 'version-1-joint-ends', 'version-1-motors'] as const

/** A fresh copy of one of them. */
export function readFixture(name: (typeof FIXTURES)[number] = 'version-1'): SceneFile {
  return structuredClone({ 'version-1': plain, 'version-1-materials': materials }[name]) as SceneFile
}

export function sceneOf(nodes: SceneNode[], rest: Partial<SceneFile> = {}): SceneFile {
  return { format: 'bitphys-scene', version: 1, shapes: [{ type: 'sphere', radius: 0.5 }], nodes, ...rest }
}

/** Every component of the library, by name. */
export function installEverything(physics: Physics) {
  const layers = [installCharacters, installImpactDamage, installDestructibles, installRagdolls, installProjectiles]
  return Object.assign({}, physics.components, ...layers.map((install) => install(physics)))
}
