import { readFileSync } from 'node:fs'
import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { expect, test } from 'vitest'
import { createRecycledWorld } from '../parity/versioned-world.js'
import { SCENES } from './scenes/index.js'
import { createStage } from './stage.js'

const [backend, other] = [joltBackend(), ammoBackend()]

/** The quick ones that name the most entities. `STRESS=1` runs all. */
const QUICK = ['hierarchy', 'frames', 'damage', 'local-destruction', 'character-moves', 'vehicles', 'whole-world']

async function expectStoredHashes(title: string, options = {}) {
  const scene = SCENES[title]
  const stage = await createStage(backend, { ...scene.options, ...options }, createRecycledWorld(1024))
  await scene.run(stage, other)
  expect(stage.errors.map((error) => error.code)).toEqual(scene.errors ?? [])
  expect(scene.shows.filter((what) => !stage.happened.has(what))).toEqual([])
  expect(stage.finish()).toBe(readFileSync(new URL(`hashes/${title}.jolt.txt`, import.meta.url), 'utf8'))
}

test.each(process.env.STRESS ? Object.keys(SCENES) : QUICK)(
  '%s has the same hashes in a world with versioned ids',
  (title) => expectStoredHashes(title),
)

// In these every entity has a Transform, which the game's own arrays would otherwise add.
test.each(['frames', 'local-destruction', 'character-moves', 'vehicles'])(
  "%s has them with the game's own arrays too",
  (title) => {
    const arrays = (axes: string) => Object.fromEntries(Array.from(axes, (axis) => [axis, new Float32Array(1025)]))
    const transform = { position: arrays('xyz'), rotation: arrays('xyzw'), scale: arrays('xyz') }
    return expectStoredHashes(title, { transform })
  },
)
