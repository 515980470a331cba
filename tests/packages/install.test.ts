import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hasChromium, launchChromium } from '../browser/chromium.js'
import { describeReactGame, REACT_DEPENDENCIES } from './react-game.js'
import { PACKAGES, ROOT, readSamples, run, tool } from './workspace.js'

const MINUTES = 60_000
const BACKENDS = ['jolt', 'ammo']
const PRINTED = ['landed with 89 N·s', 'resting at y = 1.0']

const folder = mkdtempSync(join(tmpdir(), 'bitphys-install-'))
const repository = join(folder, 'repository')
const tarballs = join(repository, 'tarballs')
const game = join(folder, 'game')
const { packageManager, devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))

/** A repository of the files as they are now, with nothing installed or built. */
async function copyRepository() {
  const { stdout } = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    mkdirSync(dirname(join(repository, file)), { recursive: true })
    cpSync(join(ROOT, file), join(repository, file))
  }
  await run(repository, 'git', 'init', '--quiet')
  await run(repository, 'git', 'add', '--all')
  await run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Copy')
}

/** Saves compiling the wasm again for the tarballs. The install from git still does that, since git ignores these folders. */
function lendEngines() {
  for (const engine of PACKAGES.map((name) => `packages/${name}/engine`)) {
    if (existsSync(join(ROOT, engine))) cpSync(join(ROOT, engine), join(repository, engine), { recursive: true })
  }
}

/** A project with the README's example for each backend, as a script and as a page. */
function createProject(path: string, dependencies: Record<string, string>, extras = {}) {
  mkdirSync(path)
  const peers = { bitecs: devDependencies.bitecs, three: devDependencies.three }
  const manifest = { type: 'module', packageManager, dependencies: { ...peers, ...dependencies }, ...extras }
  writeFileSync(join(path, 'package.json'), JSON.stringify(manifest))
  for (const backend of BACKENDS) {
    writeFileSync(join(path, `${backend}.js`), readSamples('README.md')[0].replaceAll('jolt', backend))
  }
  const script = `<script type="module">await import('./jolt.js'); await import('./ammo.js')</script>`
  writeFileSync(
    join(path, 'index.html'),
    `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">${script}`,
  )
}

async function expectExampleInNode(project: string) {
  for (const backend of BACKENDS) {
    const { stdout, stderr } = await run(project, process.execPath, `${backend}.js`)
    expect([stdout.trim().split('\n'), stderr]).toEqual([PRINTED, ''])
  }
}

async function expectExampleInPage(server) {
  const browser = await launchChromium()
  try {
    const page = await browser.newPage()
    const lines: string[] = []
    page.on('console', (message) => message.text().startsWith('[vite] conn') || lines.push(message.text()))
    page.on('pageerror', (error) => lines.push(String(error)))
    await page.goto(server.resolvedUrls.local[0])
    await expect.poll(() => lines.length, { timeout: MINUTES }).toBeGreaterThanOrEqual(2 * PRINTED.length)
    expect(lines).toEqual([...PRINTED, ...PRINTED])
  } finally {
    await browser.close()
    await server.close()
  }
}

const fromGame = (name: string) => import(pathToFileURL(createRequire(join(game, 'package.json')).resolve(name)).href)

beforeAll(async () => {
  await copyRepository()
  lendEngines()
  await run(repository, 'npm', 'run', 'pack')
  const packed = PACKAGES.map((name) => [`@bitphys/${name}`, `file:${tarballs}/bitphys-${name}-0.1.0.tgz`])
  const tools = { vite: devDependencies.vite, webpack: '^5', '@types/three': devDependencies['@types/three'] }
  createProject(game, { ...Object.fromEntries(packed), ...tools, ...REACT_DEPENDENCIES })
  await run(game, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund')
}, 5 * MINUTES)

afterAll(() => rmSync(folder, { recursive: true, force: true }))

describe('packed tarballs', () => {
  test.each(PACKAGES)('%s passes publint, and has its README, licence, types and source maps', async (name) => {
    await run(ROOT, tool('publint'), 'run', '--strict', `${tarballs}/bitphys-${name}-0.1.0.tgz`)
    const files = readdirSync(join(game, 'node_modules/@bitphys', name), { recursive: true })
    expect(files).toEqual(
      expect.arrayContaining(['README.md', 'LICENSE', 'dist/index.d.ts', 'dist/index.js.map', 'src/index.ts']),
    )
    expect(files.some((file) => file.startsWith('engine/LICENSE'))).toBe(/backend|importers/.test(name))
  })

  test("the README's example runs in Node, and type-checks", async () => {
    await expectExampleInNode(game)
    for (const backend of BACKENDS) cpSync(join(game, `${backend}.js`), join(game, `typed-${backend}.ts`))
    await run(game, tool('tsc'), '--noEmit', '--strict', '--module', 'nodenext', 'typed-jolt.ts', 'typed-ammo.ts')
  })

  test('the import command runs', async () => {
    const { stdout } = await run(game, join(game, 'node_modules/.bin/bitphys-import'), '--help')
    expect(stdout).toContain('--strict')
  })

  test.each(['draco', 'meshopt'])('the import command decodes %s', async (method) => {
    const level = join(ROOT, `packages/importers/test/gltf/samples/plain-level.${method}.glb`)
    const { stdout } = await run(game, join(game, 'node_modules/.bin/bitphys-import'), level, '--strict')
    expect(stdout).toContain('2 colliders')
  })

  describeReactGame(game, fromGame)

  describe.skipIf(!hasChromium())('in a browser', () => {
    const local = { host: '127.0.0.1', port: 0 }

    test('Vite serves it in development with no configuration', async () => {
      const { createServer } = await fromGame('vite')
      const server = await createServer({ root: game, configFile: false, logLevel: 'warn', server: local })
      await expectExampleInPage(await server.listen())
    })

    test('Vite builds it for a sub-path with no configuration and no warning', async () => {
      const { stderr } = await run(game, join(game, 'node_modules/.bin/vite'), 'build', '--base', '/games/crate/')
      expect(
        stderr
          .replace(/\(!\) Some chunks are larger.*/s, '')
          .replace(/.*reporter.*/, '')
          .trim(),
      ).toBe('')
      const { preview } = await fromGame('vite')
      await expectExampleInPage(await preview({ root: game, configFile: false, base: '/games/crate/', preview: local }))
    })

    test('webpack builds it and the importers with no configuration and no warning', async () => {
      const { default: webpack } = await fromGame('webpack')
      const imports = ['@bitphys/importers', './jolt.js', './ammo.js'].map((name) => `await import('${name}')`)
      writeFileSync(join(game, 'all.js'), imports.join('; '))
      const output = { path: join(game, 'packed') }
      const stats = await new Promise((resolve, reject) => {
        const settings = {
          context: game,
          entry: './all.js',
          output,
          mode: 'production',
          optimization: { minimize: false },
          performance: false,
        }
        webpack(settings, (error, result) => (error ? reject(error) : resolve(result.toJson('errors-warnings'))))
      })
      expect(stats).toMatchObject({ errors: [], warnings: [] })
      writeFileSync(
        join(output.path, 'index.html'),
        '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script src="main.js"></script>',
      )
      const { preview } = await fromGame('vite')
      await expectExampleInPage(
        await preview({ root: game, configFile: false, build: { outDir: output.path }, preview: local }),
      )
    })
  })
})

test("installed from a git URL, the README's example runs", { timeout: 5 * MINUTES }, async () => {
  const project = join(folder, 'from-git')
  const names = PACKAGES.filter((name) => name !== 'importers' && name !== 'react')
  const commit = (await run(repository, 'git', 'rev-parse', 'HEAD')).stdout.trim()
  const source = `git+${pathToFileURL(repository)}#${commit}`
  const addresses = names.map((name) => [`@bitphys/${name}`, `${source}&path:/packages/${name}`])
  createProject(project, Object.fromEntries(addresses), {
    pnpm: { onlyBuiltDependencies: addresses.map((address) => address.join('@')) },
  })
  await run(project, tool('pnpm'), 'install', '--prefer-offline')
  await expectExampleInNode(project)
})
