// Compiles wasm/ into engine/, as a module of text that any bundler can take.

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { main } from 'assemblyscript/asc'

const root = join(import.meta.dirname, '..')

/** In Binaryen's count of expressions. */
const MAX_INLINED_SIZE = 300

/** The compiler inlines only tiny functions, and V8 none at all. This also folds each field's offset into its load or store. */
class Inliner {
  afterCompile(module) {
    this.binaryen.setLowMemoryUnused(true)
    this.binaryen.setOptimizeLevel(3)
    this.binaryen.setFlexibleInlineMaxSize(MAX_INLINED_SIZE)
    module.optimize()
  }
}

const files = new Map()
const { error, stderr } = await main(
  [
    ...['wasm/index.ts', '--baseDir', root, '--outFile', 'kernel.wasm', '--textFile', 'kernel.wat'],
    ...['-O3', '--noAssert', '--use', 'abort=', '--runtime', 'stub', '--importMemory', '--noExportMemory'],
  ],
  { writeFile: (name, contents) => void files.set(name, contents), transforms: [Inliner] },
)
if (error) throw new Error(`The kernel does not compile:\n${stderr}`)
if (/\(data |__stack_pointer/.test(files.get('kernel.wat'))) {
  throw new Error("The kernel has static data or a stack, which would overwrite Bullet's own")
}

const base64 = Buffer.from(files.get('kernel.wasm')).toString('base64')
writeFileSync(join(root, 'engine/kernel.js'), `export const base64 = '${base64}'\n`)
writeFileSync(join(root, 'engine/kernel.d.ts'), 'export const base64: string\n')
