// Google publishes Draco's decoder as a CommonJS script that reads its wasm from disk, which no bundler takes as it is.
// This writes both, unchanged, into one ES module in engine/.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const { resolve } = createRequire(import.meta.url)
const read = (name, encoding) => readFileSync(resolve(`draco3dgltf/${name}`), encoding)
const { version } = JSON.parse(read('package.json', 'utf8'))
const target = (name) => new URL(`../engine/${name}`, import.meta.url)

const module = `/*! Draco ${version}, from the package draco3dgltf. Copyright The Draco Authors. Apache License 2.0. */
const WASM = '${read('draco_decoder_gltf.wasm', 'base64')}'

function define(require, __dirname, __filename, exports, module, define) {
${read('draco_decoder_gltf_nodejs.js', 'utf8')}
return DracoDecoderModule
}

export function createDecoder() {
  const wasmBinary = Uint8Array.from(atob(WASM), (letter) => letter.charCodeAt(0))
  return define(() => undefined, '')({ wasmBinary })
}
`

mkdirSync(target(''), { recursive: true })
writeFileSync(target('draco.js'), module)
writeFileSync(target('draco.d.ts'), 'export function createDecoder(): Promise<unknown>\n')
// draco3dgltf ships no copy of its licence, and TypeScript's is the same text.
copyFileSync(resolve('typescript/package.json').replace('package.json', 'LICENSE'), target('LICENSE-draco.txt'))
