// Derives engine/ from the installed jolt-physics and from wasm/. The README says what is changed and why.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chooseStandIns } from './choose-stand-ins.mjs'
import { installed, readLoader, readWasms } from './installed.mjs'
import { declareLoader, dropUnused, patchDefaultLoader, patchSimdLoader } from './patch-loader.mjs'
import { patchWasm } from './patch-wasm.mjs'
import { STAND_INS } from './stand-ins.mjs'
import { dropExports } from './wasm-format.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))
const output = join(root, 'engine')

const SHARED_MEMORY_FLAGS = ['--sharedMemory', '--enable', 'threads']
/** In Binaryen's count of expressions. */
const MAX_INLINED_SIZE = 150

const BUILDS = [
  {
    name: 'simd',
    patchLoader: patchSimdLoader,
    entry: 'simd.ts',
    flags: [...SHARED_MEMORY_FLAGS, '--enable', 'simd'],
  },
  {
    name: 'default',
    patchLoader: patchDefaultLoader,
    entry: 'index.ts',
    flags: [],
  },
]

const filesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((file) => extname(file))
    .map((file) => join(root, folder, file))

/** Every word of the sources that could be the name of a raw function. */
const usedFunctions = new Set(
  filesIn('src')
    .flatMap((file) => readFileSync(file, 'utf8').match(/\b([A-Z]\w+_\d+|enum_\w+)\b/g) ?? [])
    .sort(),
)

function hashInputs() {
  const manifests = [join(installed, 'package.json'), join(root, 'package.json')]
  const hash = createHash('sha256').update([...usedFunctions].join())
  for (const file of [...manifests, join(root, 'src/layout.ts'), ...filesIn('scripts'), ...filesIn('wasm')]) {
    hash.update(readFileSync(file))
  }
  return hash.digest('hex')
}

/** The compiler inlines only tiny functions, and V8 none at all. */
class Inliner {
  afterCompile(module) {
    this.binaryen.setLowMemoryUnused(true)
    this.binaryen.setOptimizeLevel(3)
    this.binaryen.setFlexibleInlineMaxSize(MAX_INLINED_SIZE)
    this.binaryen.setShrinkLevel(0)
    module.optimize()
  }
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
    { writeFile: (name, contents) => void files.set(name, contents), transforms: [Inliner] },
  )
  if (error) throw new Error(`wasm/${entry} does not compile:\n${stderr}`)
  if (/\(data |\(elem .*\$\w+\/|__stack_pointer/.test(files.get('module.wat'))) {
    throw new Error(`wasm/${entry} has static data, a function pointer or a stack, which would overwrite Jolt's own`)
  }
  return files.get('module.wasm')
}

async function derive(build, wasm, standIns) {
  const target = join(output, `jolt-${build.name}`)
  const { text: loader, exports } = dropUnused(build.patchLoader(readLoader(build.name)), usedFunctions)
  const stepWasm = await compileModule(build.entry, ['--importTable', ...build.flags])
  const jointsWasm = await compileModule('joints.ts', build.flags)
  const modules = `export const stepWasm=new Uint8Array([${stepWasm}]),jointsWasm=new Uint8Array([${jointsWasm}]);`
  writeFileSync(`${target}.js`, `${loader}\n${modules}\n`)
  writeFileSync(`${target}.d.ts`, declareLoader(loader))
  writeFileSync(`${target}.wasm`, dropExports(patchWasm(build.name, wasm, standIns), exports))
}

const stampFile = join(output, 'inputs.sha256')
const stamp = hashInputs()
if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  mkdirSync(output, { recursive: true })
  const wasms = readWasms()
  const standIns = chooseStandIns(STAND_INS, wasms, console.warn)
  for (const build of BUILDS) await derive(build, wasms[build.name], standIns)
  writeFileSync(join(output, 'jolt-worker.js'), readFileSync(join(root, 'scripts/worker.js')))
  writeFileSync(join(output, 'LICENSE'), readFileSync(join(installed, 'LICENSE')))
  writeFileSync(stampFile, stamp)
}
