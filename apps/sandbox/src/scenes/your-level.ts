import type { Level } from '../levels/read-level.js'
import sample from '../levels/sample.scene.json' with { type: 'json' }
import { showLevel } from '../levels/show-level.js'
import { allowWalking } from '../levels/walk.js'
import { defineScene, type SceneDefinition } from '../stage/scene.js'

const SAMPLE: Level = { scene: sample, looks: {}, warnings: [] }

/** The scene for a level that was dropped on the page, or for the sample. */
export function levelScene(dropped?: Level): SceneDefinition {
  return defineScene({
    title: 'Your level',
    description:
      'Drop a Unity scene, prefab or project folder, a glTF or a scene file here. It stays on this computer.',
    hint: 'F: walk from where you point, and back. Then W A S D: run. Space: jump. Click to look with the mouse. V: view.',
    camera: { position: [5, 5, 13], target: [0, 2.5, 0] },
    settings: { floor: true },
    controls: { floor: { label: 'floor if none', restarts: true } },

    build(stage, { floor }) {
      const { bounds, overview, warnings } = showLevel(stage, dropped ?? SAMPLE, floor)
      return allowWalking(stage, bounds, {
        overview: dropped && overview,
        warnings,
        readouts: { warnings: () => warnings.length },
        draw() {
          // A level may be of any size.
          stage.scene.fog = null
        },
      })
    },
  })
}

export default levelScene()
