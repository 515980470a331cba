// Compiles wasm/ into engine/, as a module of text that any bundler can take.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const output = join(root, 'engine')

const SHARED_MEMORY_FLAGS = ['--sharedMemory', '--enable', 'threads', '--maximumMemory', '65536']
/** In Binaryen's count of expressions. */
const MAX_INLINED_SIZE = 150

function hashInputs() {
  const sources = readdirSync(join(root, 'wasm'), { recursive: true }).filter((file) => extname(file))
  const others = ['package.json', 'scripts/build-kernel.mjs', 'src/kernel/row-kinds.ts']
  const hash = createHash('sha256')
  for (const file of [...others, ...sources.map((file) => join('wasm', file))])
    hash.update(readFileSync(join(root, file)))
  return hash.digest('hex')
}

/** The compiler inlines only tiny functions, and V8 none at all, but a call costs as much as a row's arithmetic. */
class Inliner {
  afterCompile(module) {
    this.binaryen.setLowMemoryUnused(true)
    this.binaryen.setOptimizeLevel(3)
    this.binaryen.setFlexibleInlineMaxSize(MAX_INLINED_SIZE)
    module.optimize()
  }
}

async function compile(entry, flags) {
  const asc = await import('assemblyscript/asc')
  const files = new Map()
  const { error, stderr } = await asc.main(
    [
      ...[entry, '--baseDir', root, '--outFile', 'module.wasm', '--textFile', 'module.wat'],
      ...['-O3', '--noAssert', '--runtime', 'stub', '--use', 'abort='],
      ...['--importMemory', '--noExportMemory', '--initialMemory', '1', ...flags],
    ],
    { writeFile: (name, contents) => void files.set(name, contents), transforms: [Inliner] },
  )
  if (error) throw new Error(`${entry} does not compile:\n${stderr}`)
  if (/\(data |\(elem .*\$\w+\/|__stack_pointer/.test(files.get('module.wat'))) {
    throw new Error(`${entry} has static data, a function pointer or a stack, which would overwrite the engine's own`)
  }
  return Buffer.from(files.get('module.wasm'))
}

/** The modules for plain and for shared memory differ only in their import, so what follows that is kept once. */
function pack(plain, shared) {
  let common = 0
  while (common < plain.length && plain.at(-1 - common) === shared.at(-1 - common)) common++
  const parts = {
    plainHead: plain.subarray(0, plain.length - common),
    sharedHead: shared.subarray(0, shared.length - common),
    tail: plain.subarray(plain.length - common),
  }
  return Object.entries(parts).map(([name, bytes]) => [name, bytes.toString('base64')])
}

const stampFile = join(output, 'inputs.sha256')
const stamp = hashInputs()
if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  const entry = 'wasm/joints/index.ts'
  const parts = pack(await compile(entry, []), await compile(entry, SHARED_MEMORY_FLAGS))
  mkdirSync(output, { recursive: true })
  writeFileSync(join(output, 'joints.js'), parts.map(([name, text]) => `export const ${name} = '${text}'\n`).join(''))
  writeFileSync(stampFile, stamp)
}
