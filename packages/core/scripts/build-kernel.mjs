// Compiles wasm/ into engine/, as a module of text that any bundler can take.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const output = join(root, 'engine')

const JOINT_FLAGS = ['--runtime', 'stub', '--importMemory', '--noExportMemory', '--initialMemory', '1']
/** Its arguments lie below the base. It stays under 2 GB, so that an address is a positive 32-bit integer. */
const SPACE_FLAGS = [
  '--runtime',
  'minimal',
  '--memoryBase',
  '2048',
  '--initialMemory',
  '64',
  '--maximumMemory',
  '32767',
]
const SHARED_MEMORY_FLAGS = ['--sharedMemory', '--enable', 'threads', '--maximumMemory', '65536']
/** In Binaryen's count of expressions. */
const MAX_INLINED_SIZE = 150

/** A kernel is its own folder of wasm/, and the files beside that. */
function hashInputs(kernel) {
  const isOwn = (file) => extname(file) && (dirname(file) === '.' || file.startsWith(kernel))
  const sources = readdirSync(join(root, 'wasm'), { recursive: true }).filter(isOwn)
  const shared = ['row-kinds', 'space-layout', 'tolerances'].map((name) => `src/kernel/${name}.ts`)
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

function writeModule(file, parts) {
  writeFileSync(join(output, file), parts.map(([name, text]) => `export const ${name} = '${text}'\n`).join(''))
}

async function buildJoints() {
  const entry = 'wasm/joints/index.ts'
  const plain = await compile(entry, JOINT_FLAGS)
  writeModule('joints.js', pack(plain, await compile(entry, [...JOINT_FLAGS, ...SHARED_MEMORY_FLAGS])))
}

async function buildSpace() {
  const build = async (flags) => (await compile('wasm/space/index.ts', [...SPACE_FLAGS, ...flags])).toString('base64')
  writeModule('space.js', [
    ['withSimd', await build(['--enable', 'simd'])],
    ['withoutSimd', await build([])],
  ])
}

mkdirSync(output, { recursive: true })
for (const [name, build] of Object.entries({ joints: buildJoints, space: buildSpace })) {
  const stampFile = join(output, `${name}.sha256`)
  const stamp = hashInputs(name)
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) continue
  await build()
  writeFileSync(stampFile, stamp)
}
