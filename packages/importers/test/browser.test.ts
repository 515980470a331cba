import { fileURLToPath } from 'node:url'
import { runInNewContext } from 'node:vm'
import { build, defaultClientConditions } from 'vite'
import { expect, test } from 'vitest'
import { convert, LEVEL } from './gltf/fixtures.js'

test('the importers bundle for a browser, and run with nothing of Node', async () => {
  const result = await build({
    configFile: false,
    logLevel: 'error',
    resolve: { conditions: ['bitphys-source', ...defaultClientConditions] },
    build: {
      write: false,
      lib: { entry: fileURLToPath(new URL('../src/index.ts', import.meta.url)), name: 'importers', formats: ['iife'] },
    },
  })
  const code = [result].flat().flatMap((each) => ('output' in each ? each.output[0].code : []))[0]
  expect(code.match(/(import|require)\(["'`]node:.{20}/g)).toBeNull()
  const call = `importers.importGltf(importers.droppedFiles({ 'level.gltf': text }), 'level.gltf').then(JSON.stringify)`
  const page = { TextDecoder, TextEncoder, atob, console, text: JSON.stringify(LEVEL) }
  expect(await runInNewContext(`${code};${call}`, page)).toBe(JSON.stringify(await convert(LEVEL)))
})
