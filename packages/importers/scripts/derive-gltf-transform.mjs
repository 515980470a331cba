// glTF Transform imports node:fs in a class that the importers do not use, and webpack refuses the whole package for that.
// This writes the parts that they do use, unchanged, into one ES module in engine/. Their types stay the package's.
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'

const USED = `export { Accessor, BufferUtils, GLB_BUFFER, Logger, MathUtils, PlatformIO, Primitive } from '@gltf-transform/core'
export { EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions'
`

const root = fileURLToPath(new URL('..', import.meta.url))
const target = (name) => join(root, 'engine', name)
const installed = realpathSync(join(root, 'node_modules/@gltf-transform/core'))

mkdirSync(target(''), { recursive: true })
writeFileSync(target('gltf-transform.d.ts'), USED)
const entry = target('entry.js')
await build({
  input: entry,
  external: /^node:/,
  plugins: [
    { name: 'entry', resolveId: (id) => (id === entry ? id : null), load: (id) => (id === entry ? USED : null) },
  ],
  experimental: { attachDebugInfo: 'none' },
  output: {
    file: target('gltf-transform.js'),
    comments: false,
    postBanner: '/*! glTF Transform and property-graph. Copyright Don McCurdy. MIT License. */',
  },
})
const licences = ['LICENSE.md', '../../property-graph/LICENSE'].map((file) =>
  readFileSync(join(installed, file), 'utf8'),
)
writeFileSync(target('LICENSE-gltf-transform.txt'), licences.join('\n'))
