// Rolldown's settings for the package in the working folder. Node takes longer to find and link hundreds of modules than to
// start an engine, so it gets them as a few files. Bundlers get dist/ as the compiler wrote it, which they can shake.

import { readFileSync } from 'node:fs'
import { basename } from 'node:path'

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = Object.values(exports).filter((entry) => entry.node)

export default {
  input: Object.fromEntries(entries.map((entry) => [basename(entry.node, '.js'), entry['bitphys-source']])),
  external: [/^bitecs$/, /^@bitphys\//, /^(\.\.\/)+engine\//],
  output: {
    dir: 'dist',
    sourcemap: true,
    sourcemapExcludeSources: true,
    comments: false,
    // All that entries share is one file.
    codeSplitting: { groups: [{ name: 'shared', minShareCount: 2 }] },
    // A chunk lies as deep as its sources, since they find the files of engine/ by their own URL.
    chunkFileNames: ({ isDynamicEntry }) => (isDynamicEntry ? 'threads/node.js' : 'node-shared.js'),
  },
}
