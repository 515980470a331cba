import {
  installCharacters,
  installDestructibles,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  installVehicles,
  type Physics,
  type SceneFile,
  type SceneNode,
} from '@bitphys/core'
import plain from '../../../packages/core/test/scene/version-1.json' with { type: 'json' }
import features from '../../../packages/core/test/scene/version-1-features.json' with { type: 'json' }
import gltfPose from '../../../packages/core/test/scene/version-1-gltf-pose.json' with { type: 'json' }
import jointEnds from '../../../packages/core/test/scene/version-1-joint-ends.json' with { type: 'json' }
import materials from '../../../packages/core/test/scene/version-1-materials.json' with { type: 'json' }
import motors from '../../../packages/core/test/scene/version-1-motors.json' with { type: 'json' }
import origin from '../../../packages/core/test/scene/version-1-origin.json' with { type: 'json' }
import powered from '../../../packages/core/test/scene/version-1-powered.json' with { type: 'json' }
import savedGame from '../../../packages/core/test/scene/version-1-saved-game.json' with { type: 'json' }

const FILES = {
  'version-1': plain,
  'version-1-materials': materials,
  'version-1-features': features,
  'version-1-gltf-pose': gltfPose,
  'version-1-joint-ends': jointEnds,
  'version-1-motors': motors,
  'version-1-origin': origin,
  'version-1-powered': powered,
  'version-1-saved-game': savedGame,
}

/** Version 1 files that between them use every field. They are never changed: games have ones like them. */
export const FIXTURES = Object.keys(FILES) as (keyof typeof FILES)[]

/** A fresh copy of one of them. */
export function readFixture(name: keyof typeof FILES = 'version-1'): SceneFile {
  return structuredClone(FILES[name]) as SceneFile
}

export function sceneOf(nodes: SceneNode[], rest: Partial<SceneFile> = {}): SceneFile {
  return { format: 'bitphys-scene', version: 1, shapes: [{ type: 'sphere', radius: 0.5 }], nodes, ...rest }
}

/** Every component of the library, by name. */
export function installEverything(physics: Physics) {
  const layers = [
    installCharacters,
    installImpactDamage,
    installDestructibles,
    installRagdolls,
    installProjectiles,
    installVehicles,
  ]
  return Object.assign({}, physics.components, ...layers.map((install) => install(physics)))
}
