import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { build } from 'vite'
import { percentile, printTable } from '../harness.js'

/** Inside the workspace, so that the packages resolve. */
const FOLDER = fileURLToPath(new URL('../../node_modules/.cache/bitphys-start-up', import.meta.url))
const LAYERS = ['Projectiles', 'ImpactDamage', 'Destructibles', 'Ragdolls', 'Characters', 'Vehicles', 'Fields']

/** The smallest game: it loads an engine and takes one tick. It prints the milliseconds and the megabytes that took. */
function game(backend: string): string {
  return `const [start, memory] = [performance.now(), globalThis.process?.memoryUsage.rss()]
const { run } = await import('./${backend}-game.js')
const heapBytes = await run()
const [time, { rss, external }] = [performance.now() - start, globalThis.process?.memoryUsage()]
console.log(JSON.stringify([time, (rss - memory) / 1e6, heapBytes / 1e6, external / 1e6]))
`
}

function write(backend: string, imports: readonly string[]): string {
  writeFileSync(
    join(FOLDER, `${backend}-game.js`),
    `import { createWorld } from 'bitecs'
import { ${['createPhysics', 'getStats', ...imports].join(', ')} } from '@bitphys/core'
import { ${backend}Backend } from '@bitphys/${backend}-backend'
export async function run() {
  const physics = await createPhysics(createWorld(), { backend: ${backend}Backend() })
  physics.tick()
  globalThis.used = [${imports}]
  return getStats(physics).heapBytes
}`,
  )
  writeFileSync(join(FOLDER, 'main.js'), game(backend))
  return join(FOLDER, 'main.js')
}

/** Gzipped kilobytes of the scripts and of the wasm that a browser with SIMD and one thread downloads. */
async function measureDownload(input: string): Promise<number[]> {
  const outDir = join(FOLDER, 'dist')
  await build({ root: FOLDER, logLevel: 'error', build: { outDir, assetsDir: '', rolldownOptions: { input } } })
  const fetched = readdirSync(outDir).filter((file) => !/default|without-simd|worker|thread/.test(file))
  return ['.js', '.wasm'].map((ending) => {
    const sizes = fetched
      .filter((file) => file.endsWith(ending))
      .map((file) => gzipSync(readFileSync(join(outDir, file))).length)
    return Math.round(sizes.reduce((sum, size) => sum + size) / 1000)
  })
}

/** The time to the first tick, the memory of an empty world, and the size of the download. */
export async function run(): Promise<void> {
  mkdirSync(FOLDER, { recursive: true })
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "module" }')
  const rows: (string | number)[][] = []
  for (const backend of ['jolt', 'ammo']) {
    const main = write(backend, [])
    const runs = Array.from({ length: 5 }, (): number[] =>
      JSON.parse(execFileSync(process.execPath, [main], { encoding: 'utf8' })),
    )
    const medians = runs[0].map((_, column) =>
      percentile(
        runs.map((run) => run[column]),
        0.5,
      ),
    )
    rows.push([backend, ...medians.map(Math.round), ...(await measureDownload(main))])
  }
  printTable(
    'Start-up and size',
    ['', 'ms to the first tick', 'MB resident', "of the engine's heap", 'MB reserved', 'scripts, kB gzipped', 'wasm'],
    rows,
  )

  const [plain] = await measureDownload(write('ammo', []))
  const extras: (string | number)[][] = []
  for (const name of [...LAYERS.map((layer) => `install${layer}`), 'loadScene']) {
    extras.push([name, (await measureDownload(write('ammo', [name])))[0] - plain])
  }
  printTable('What an import adds', ['', 'kB gzipped'], extras)
  rmSync(FOLDER, { recursive: true })
}
