// The stored hashes say that results have not changed, not that they are right. `npm run golden` rewrites them.

import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { describe, expect, test } from 'vitest'
import { SCENES } from './scenes/index.js'
import { createStage } from './stage.js'

for (const [name, backend, other] of [
  ['jolt', joltBackend(), ammoBackend()],
  ['ammo', ammoBackend(), joltBackend()],
] as const) {
  describe(`golden hashes on ${name}`, () => {
    for (const [title, scene] of Object.entries(SCENES)) {
      test(title, async () => {
        const stage = await createStage(backend, scene.options)
        await scene.run(stage, other)
        const codes = stage.errors.map((error) => error.code)
        expect(codes, stage.errors.join('\n')).toEqual(scene.errors ?? [])
        const missing = scene.shows.filter((what) => !stage.happened.has(what))
        expect(missing, 'what the scene should show and did not').toEqual([])
        await expect(stage.finish()).toMatchFileSnapshot(`hashes/${title}.${name}.txt`)
      })
    }
  })
}
