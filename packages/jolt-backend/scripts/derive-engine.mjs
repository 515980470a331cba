// Derives engine/ from the installed jolt-physics and from listener/. The README says what is changed and why.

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
    listener: 'simd.ts',
    listenerFlags: [...SHARED_MEMORY_FLAGS, '--enable', 'simd'],
  },
  {
    name: 'default',
    source: 'jolt-physics.wasm',
    patchLoader: patchDefaultLoader,
    patchWasm: patchDefaultWasm,
    listener: 'index.ts',
    listenerFlags: [],
  },
]

function hashInputs() {
  const filesIn = (folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((file) => extname(file))
      .map((file) => join(root, folder, file))
  const manifests = [join(installed, 'package.json'), join(root, 'package.json')]
  const hash = createHash('sha256')
  for (const file of [...manifests, join(root, 'src/layout.ts'), ...filesIn('scripts'), ...filesIn('listener')]) {
    hash.update(readFileSync(file))
  }
  return hash.digest('hex')
}

async function compileListener(entry, flags) {
  const asc = await import('assemblyscript/asc')
  const files = new Map()
  const { error, stderr } = await asc.main(
    [
      ...[`listener/${entry}`, '--baseDir', root, '--outFile', 'listener.wasm', '--textFile', 'listener.wat'],
      ...['-O3', '--noAssert', '--runtime', 'stub', '--use', 'abort='],
      ...['--importMemory', '--noExportMemory', '--initialMemory', '1', '--maximumMemory', '32768', ...flags],
    ],
    { writeFile: (name, contents) => void files.set(name, contents) },
  )
  if (error) throw new Error(`The listener does not compile:\n${stderr}`)
  if (/\(data |\(elem .*\$\w+\/|__stack_pointer/.test(files.get('listener.wat'))) {
    throw new Error("The listener has static data, a function pointer or a stack, which would overwrite Jolt's own")
  }
  return files.get('listener.wasm')
}

async function derive(build) {
  const source = join(installed, 'dist', build.source)
  const target = join(output, `jolt-${build.name}`)
  const loader = build.patchLoader(readFileSync(`${source}.js`, 'utf8'))
  const listener = await compileListener(build.listener, ['--importTable', ...build.listenerFlags])
  const routed = JSON.stringify(ROUTED[build.name].map(({ name }) => name))
  writeFileSync(`${target}.js`, `${loader}\nexport const listener=new Uint8Array([${listener}]),routed=${routed};\n`)
  writeFileSync(`${target}.d.ts`, declareLoader(loader))
  writeFileSync(`${target}.wasm`, build.patchWasm(readFileSync(`${source}.wasm`)))
}

async function deriveThreads() {
  const jobs = await compileListener('jobs.ts', SHARED_MEMORY_FLAGS)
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
