import type { Level } from '../levels/read-level.js'
import sample from '../levels/sample.scene.json' with { type: 'json' }
import { type ShownLevel, showLevel } from '../levels/show-level.js'
import { allowWalking } from '../levels/walk.js'
import { defineScene } from '../stage/scene.js'

/** The page puts what is dropped on it here, and reads back what became of it. */
export const chosen: { level: Level; shown?: ShownLevel } = { level: { scene: sample, looks: {}, warnings: [] } }

export default defineScene({
  title: 'Your level',
  description: 'Drop a Unity scene, prefab or project folder, a glTF or a scene file here. It stays on this computer.',
  hint: 'F: walk from where you point, and back. Then W A S D: run. Space: jump. Click to look with the mouse. V: view.',
  camera: { position: [5, 5, 13], target: [0, 2.5, 0] },
  settings: { floor: true },
  controls: { floor: { label: 'floor if none', restarts: true } },

  build(stage, { floor }) {
    chosen.shown = showLevel(stage, chosen.level, floor)
    return allowWalking(stage, chosen.shown.bounds, {
      readouts: { warnings: () => chosen.shown?.warnings.length ?? 0 },
      draw() {
        // A level may be of any size.
        stage.scene.fog = null
      },
    })
  },
})
