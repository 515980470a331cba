// Core's kernels, where the platform has no SIMD, give the stored hashes.

import { readFileSync } from 'node:fs'
import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { expect, test, vi } from 'vitest'
import { SCENES } from './scenes/index.js'
import { createStage } from './stage.js'

// A build that does not compile is what such a platform sees.
vi.mock('../../packages/core/engine/space.js', async (importOriginal) => ({
  ...(await importOriginal()),
  withSimd: '',
}))
vi.mock('../../packages/core/engine/tables.js', async (importOriginal) => ({
  ...(await importOriginal()),
  withSimd: '',
}))
vi.mock('../../packages/core/engine/joints.js', () => ({ plainHead: '', sharedHead: '', tail: '' }))
const validate = vi.spyOn(WebAssembly, 'validate')

test.each([
  ['bodies', 'jolt'],
  ['ccd', 'ammo'],
  ['characters', 'jolt'],
  ['ragdolls', 'jolt'],
  ['ragdolls', 'ammo'],
])('%s on %s', async (title, name) => {
  const [backend, other] = name === 'jolt' ? [joltBackend(), ammoBackend()] : [ammoBackend(), joltBackend()]
  const stage = await createStage(backend, SCENES[title].options)
  await SCENES[title].run(stage, other)
  // The joint solver is compiled for a plain memory and for a shared one.
  expect(validate.mock.results.filter(({ value }) => value === false)).toHaveLength(4)
  expect(stage.finish()).toBe(readFileSync(new URL(`hashes/${title}.${name}.txt`, import.meta.url), 'utf8'))
})
