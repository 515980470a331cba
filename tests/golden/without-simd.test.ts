// Core's space kernel, where the platform has no SIMD, gives the stored hashes.

import { readFileSync } from 'node:fs'
import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { expect, test, vi } from 'vitest'
import { withoutSimd, withSimd } from '../../packages/core/engine/space.js'
import { SCENES } from './scenes/index.js'
import { createStage } from './stage.js'

const { compile } = WebAssembly
const compiled: string[] = []
vi.spyOn(WebAssembly, 'compile').mockImplementation(async (bytes) => {
  const text = bytes.byteLength < withSimd.length * 2 ? Buffer.from(bytes).toString('base64') : ''
  if (text === withSimd) throw new WebAssembly.CompileError('No SIMD')
  compiled.push(text)
  return compile(bytes)
})

test.each([
  ['bodies', 'jolt'],
  ['ccd', 'ammo'],
  ['characters', 'jolt'],
])('%s on %s', async (title, name) => {
  const [backend, other] = name === 'jolt' ? [joltBackend(), ammoBackend()] : [ammoBackend(), joltBackend()]
  const stage = await createStage(backend, SCENES[title].options)
  await SCENES[title].run(stage, other)
  expect(compiled.includes(withoutSimd)).toBe(true)
  expect(stage.finish()).toBe(readFileSync(new URL(`hashes/${title}.${name}.txt`, import.meta.url), 'utf8'))
})
