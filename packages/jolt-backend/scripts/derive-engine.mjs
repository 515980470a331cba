// Derives engine/ from the installed jolt-physics and from wasm/. The README says what is changed and why.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { declareLoader, patchDefaultLoader, patchSimdLoader } from './patch-loader.mjs'
import { patchDefaultWasm, patchSimdWasm } from './patch-wasm.mjs'
import { ROUTED } from './routed.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))
const output = join(root, 'engine')
const installed = dirname(createRequire(import.meta.url).resolve('jolt-physics/package.json'))

const SHARED_MEMORY_FLAGS = ['--sharedMemory', '--enable', 'threads']

const BUILDS = [
  {
    name: 'simd',
    source: 'jolt-physics.multithread.wasm',
    patchLoader: patchSimdLoader,
    patchWasm: patchSimdWasm,
    entry: 'simd.ts',
    flags: [...SHARED_MEMORY_FLAGS, '--enable', 'simd'],
  },
  {
    name: 'default',
    source: 'jolt-physics.wasm',
    patchLoader: patchDefaultLoader,
    patchWasm: patchDefaultWasm,
    entry: 'index.ts',
    flags: [],
  },
]

function hashInputs() {
  const filesIn = (folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((file) => extname(file))
      .map((file) => join(root, folder, file))
  const manifests = [join(installed, 'package.json'), join(root, 'package.json')]
  const hash = createHash('sha256')
  for (const file of [...manifests, join(root, 'src/layout.ts'), ...filesIn('scripts'), ...filesIn('wasm')]) {
    hash.update(readFileSync(file))
  }
  return hash.digest('hex')
}

async function compileModule(entry, flags) {
  const asc = await import('assemblyscript/asc')
  const files = new Map()
  const { error, stderr } = await asc.main(
    [
      ...[`wasm/${entry}`, '--baseDir', root, '--outFile', 'module.wasm', '--textFile', 'module.wat'],
      ...['-O3', '--noAssert', '--runtime', 'stub', '--use', 'abort='],
      ...['--importMemory', '--noExportMemory', '--initialMemory', '1', '--maximumMemory', '32768', ...flags],
    ],
    { writeFile: (name, contents) => void files.set(name, contents) },
  )
  if (error) throw new Error(`wasm/${entry} does not compile:\n${stderr}`)
  if (/\(data |\(elem .*\$\w+\/|__stack_pointer/.test(files.get('module.wat'))) {
    throw new Error(`wasm/${entry} has static data, a function pointer or a stack, which would overwrite Jolt's own`)
  }
  return files.get('module.wasm')
}

async function derive(build) {
  const source = join(installed, 'dist', build.source)
  const target = join(output, `jolt-${build.name}`)
  const loader = build.patchLoader(readFileSync(`${source}.js`, 'utf8'))
  const stepWasm = await compileModule(build.entry, ['--importTable', ...build.flags])
  const routed = JSON.stringify(ROUTED[build.name].map(({ name }) => name))
  writeFileSync(`${target}.js`, `${loader}\nexport const stepWasm=new Uint8Array([${stepWasm}]),routed=${routed};\n`)
  writeFileSync(`${target}.d.ts`, declareLoader(loader))
  writeFileSync(`${target}.wasm`, build.patchWasm(readFileSync(`${source}.wasm`)))
}

async function deriveThreads() {
  const jobs = await compileModule('jobs.ts', SHARED_MEMORY_FLAGS)
  writeFileSync(join(output, 'jolt-jobs.js'), `export const jobs=new Uint8Array([${jobs}]);\n`)
  writeFileSync(join(output, 'jolt-jobs.d.ts'), 'export const jobs: Uint8Array<ArrayBuffer>\n')
  writeFileSync(join(output, 'jolt-worker.js'), readFileSync(join(root, 'scripts/worker.js')))
}

const stampFile = join(output, 'inputs.sha256')
const stamp = hashInputs()
if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  mkdirSync(output, { recursive: true })
  for (const build of BUILDS) await derive(build)
  await deriveThreads()
  writeFileSync(join(output, 'LICENSE'), readFileSync(join(installed, 'LICENSE')))
  writeFileSync(stampFile, stamp)
}
