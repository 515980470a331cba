// Plays every golden scene, and posts the texts of their hash files, by name, to the page's server.
import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { SCENES } from '../../golden/scenes/index.js'
import { createStage } from '../../golden/stage.js'
import { finishTest } from './stand-ins.js'

const files: Record<string, string> = {}
for (const [backend, other] of [
  [joltBackend(), ammoBackend()],
  [ammoBackend(), joltBackend()],
]) {
  for (const [title, scene] of Object.entries(SCENES)) {
    const play = async () => {
      const stage = await createStage(backend, scene.options)
      await scene.run(stage, other)
      return stage.finish()
    }
    files[`${title}.${backend.name}.txt`] = await play().finally(finishTest).catch(String)
  }
}
await fetch('/result', { method: 'POST', body: JSON.stringify(files) })
