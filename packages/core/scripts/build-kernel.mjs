// Compiles wasm/ into engine/, as a module of text that any bundler can take.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const output = join(root, 'engine')

const IMPORTED_MEMORY_FLAGS = ['--runtime', 'stub', '--importMemory', '--noExportMemory', '--initialMemory', '1']
/**
 * Its arguments lie below the base. It starts at 32 MB, nearly all untouched, because the first growth of any memory makes
 * V8 check every typed array for being detached from then on. It stays under 2 GB, so that an address is a positive integer.
 */
const SPACE_FLAGS = [
  '--runtime',
  'minimal',
  '--memoryBase',
  '2048',
  '--initialMemory',
  '512',
  '--maximumMemory',
  '32767',
]
/** The whole import section of the joint solver, and the same for a shared memory of up to 65,536 pages. */
const MEMORY_IMPORT = [1, 3, ...Buffer.from('env'), 6, ...Buffer.from('memory'), 2]
const [PLAIN_IMPORTS, SHARED_IMPORTS] = [
  [0, 1],
  [3, 1, 0x80, 0x80, 4],
].map((limits) => Buffer.from([2, MEMORY_IMPORT.length + limits.length, ...MEMORY_IMPORT, ...limits]))
/** In Binaryen's count of expressions. */
const MAX_INLINED_SIZE = 150

/** A kernel is its own folder of wasm/, and the files beside that. */
function hashInputs(kernel) {
  const isOwn = (file) => extname(file) && (dirname(file) === '.' || file.startsWith(kernel))
  const sources = readdirSync(join(root, 'wasm'), { recursive: true }).filter(isOwn)
  const shared = ['row-kinds', 'space-layout', 'table-layout', 'tolerances'].map((name) => `src/kernel/${name}.ts`)
  const others = ['package.json', 'scripts/build-kernel.mjs', ...shared]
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
      ...['-O3', '--noAssert', '--use', 'abort=', ...flags],
    ],
    { writeFile: (name, contents) => void files.set(name, contents), transforms: [Inliner] },
  )
  if (error) throw new Error(`${entry} does not compile:\n${stderr}`)
  if (flags.includes('--importMemory') && /\(data |\(elem .*\$\w+\/|__stack_pointer/.test(files.get('module.wat'))) {
    throw new Error(`${entry} has static data, a function pointer or a stack, which would overwrite the engine's own`)
  }
  return Buffer.from(files.get('module.wasm'))
}

/** As `readText` in src/kernel/wasm.ts reads it. */
function toText(bytes) {
  const letters = (byte) => (byte < 80 ? [40 + byte] : [32 + Math.floor(byte / 80), 40 + (byte % 80)])
  return Buffer.from([...bytes].flatMap(letters)).toString()
}

function writeModule(file, parts) {
  const lines = parts.map(([name, bytes]) => `export const ${name} = ${JSON.stringify(toText(bytes))}\n`)
  writeFileSync(join(output, file), lines.join(''))
}

/** The modules for plain and for shared memory differ only in their import, so what follows that is kept once. */
async function buildJoints(file, flags) {
  const wasm = await compile('wasm/joints/index.ts', [...IMPORTED_MEMORY_FLAGS, ...flags])
  const at = wasm.indexOf(PLAIN_IMPORTS)
  if (at < 0) throw new Error('The joint solver should import its memory and nothing else')
  writeModule(file, [
    ['plainHead', Buffer.concat([wasm.subarray(0, at), PLAIN_IMPORTS])],
    ['sharedHead', Buffer.concat([wasm.subarray(0, at), SHARED_IMPORTS])],
    ['tail', wasm.subarray(at + PLAIN_IMPORTS.length)],
  ])
}

async function buildTwice(kernel, flags) {
  const entry = `wasm/${kernel}/index.ts`
  writeModule(`${kernel}.js`, [
    ['withSimd', await compile(entry, [...flags, '--enable', 'simd'])],
    ['withoutSimd', await compile(entry, flags)],
  ])
}

const BUILDS = {
  async joints() {
    await buildJoints('joints.js', ['--enable', 'simd'])
    await buildJoints('joints-without-simd.js', [])
  },
  space: () => buildTwice('space', SPACE_FLAGS),
  tables: () => buildTwice('tables', IMPORTED_MEMORY_FLAGS),
}

mkdirSync(output, { recursive: true })
for (const [name, build] of Object.entries(BUILDS)) {
  const stampFile = join(output, `${name}.sha256`)
  const stamp = hashInputs(name)
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) continue
  await build()
  writeFileSync(stampFile, stamp)
}
