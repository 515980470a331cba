import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hasChromium, launchChromium } from '../browser/chromium.js'
import { ROOT, readSamples, run, tool } from './workspace.js'

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))

/** What the project must install for these tests. */
export const REACT_DEPENDENCIES = {
  ...Object.fromEntries(
    ['react', 'react-dom', '@types/react', '@react-three/fiber'].map((name) => [name, devDependencies[name]]),
  ),
  '@vitejs/plugin-react': '^6.4.0',
}

const [WIDTH, HEIGHT] = [160, 120]
const [RED, BLUE] = [
  [255, 0, 0, 255],
  [0, 0, 255, 255],
]

const ON_A_SERVER = `
import { Physics, Rigidbody } from '@bitphys/react'
import { Canvas } from '@react-three/fiber'
import { createElement as h } from 'react'
import { renderToString } from 'react-dom/server'
console.log(renderToString(h(Canvas, null, h(Physics, null, h(Rigidbody)))))`

/** Tests `@bitphys/react` in a project that has installed the tarballs. `load` imports one of that project's packages. */
export function describeReactGame(project: string, load: (name: string) => Promise<Record<string, unknown>>) {
  describe('React', () => {
    test("it renders on a server, and the manual's first example type-checks", async () => {
      const { stdout } = await run(project, process.execPath, '--input-type=module', '--eval', ON_A_SERVER)
      expect(stdout).toContain('<canvas')
      writeFileSync(join(project, 'typed-react.tsx'), readSamples('docs/react.md', 'tsx')[0])
      const options = '--noEmit --strict --skipLibCheck --module preserve --jsx react-jsx'.split(' ')
      await run(project, tool('tsc'), ...options, 'typed-react.tsx')
    })

    // One page serves these tests in turn.
    describe.skipIf(!hasChromium())('under StrictMode in Vite, drawn on demand', () => {
      const root = join(project, 'react-game')
      const complaints: string[] = []
      let [server, browser, page] = []

      const poll = (read: () => unknown) => expect.poll(() => page.evaluate(read), { timeout: 60_000 })
      const render = (props: object) => page.evaluate((given) => probe.render(given), props)
      const crate = () => probe.read?.()
      const engines = () => probe.engines.map(({ name, isLive }) => (isLive ? name : 'freed'))
      const resting = (y: number, mass: number) => ({
        entities: 2,
        position: [expect.closeTo(0, 1), expect.closeTo(y, 1), expect.closeTo(0, 1)],
        mass,
        isSleeping: true,
      })

      /** The colour where the crate comes to rest. */
      function middlePixel() {
        const canvas = document.querySelector('canvas')
        const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d')
        context.drawImage(canvas, 0, 0)
        return [...context.getImageData(canvas.width / 2, canvas.height / 2 - 4, 1, 1).data]
      }

      function edit(file: string, ...replacements: [string, string][]) {
        const path = join(root, file)
        const text = replacements.reduce((sofar, [from, to]) => sofar.replace(from, to), readFileSync(path, 'utf8'))
        writeFileSync(path, text)
      }

      beforeAll(async () => {
        cpSync(join(ROOT, 'tests/packages/react-game'), root, { recursive: true })
        const [{ createServer }, { default: react }] = await Promise.all([load('vite'), load('@vitejs/plugin-react')])
        const settings = {
          root,
          configFile: false,
          plugins: [react()],
          cacheDir: join(project, 'node_modules/.vite-react'),
        }
        server = await createServer({ ...settings, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } })
        await server.listen()
        browser = await launchChromium()
        page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } })
        page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()))
        page.on('pageerror', (error) => complaints.push(String(error)))
        await page.goto(server.resolvedUrls.local[0])
      })

      afterAll(async () => {
        await browser?.close()
        await server?.close()
        // Vite would scan this page too when it serves the project's own.
        rmSync(root, { recursive: true, force: true })
      })

      test('a crate lands and is seen, the canvas rests, and a click throws the crate without a render', async () => {
        await poll(crate).toEqual(resting(0.5, 10))
        await poll(middlePixel).toEqual(RED)
        await poll(async () => {
          const before = probe.frames
          for (let i = 0; i < 10; i++) await new Promise(requestAnimationFrame)
          return probe.frames - before
        }).toBe(0)
        const before = await page.evaluate(() => ({ renders: probe.renders, frames: probe.frames }))
        await page.mouse.click(WIDTH / 2, HEIGHT / 2 - 4)
        await poll(() => probe.landings).toBe(2)
        await poll(crate).toEqual(resting(0.5, 10))
        expect(await page.evaluate(() => probe.frames)).toBeGreaterThan(before.frames + 3)
        expect(await page.evaluate(() => [probe.renders, probe.setups])).toEqual([before.renders, ['first']])
        expect([await page.evaluate(engines), complaints]).toEqual([['jolt'], []])
      })

      test('a hot reload changes props, meshes and setups in the running world', async () => {
        edit(
          'scene.jsx',
          ['mass={10}', 'mass={20}'],
          ['"red"', '"blue"'],
          ["'first'", "'edited'"],
          ['<boxGeometry />', '<boxGeometry args={[1, 0.9, 1]} />'],
        )
        await poll(crate).toEqual(resting(0.45, 20))
        await poll(middlePixel).toEqual(BLUE)
        expect(await page.evaluate(() => probe.setups)).toEqual(['first', 'edited'])
        expect(await page.evaluate(() => probe.worlds[0].deref() === probe.worlds[1].deref())).toBe(true)
        expect([await page.evaluate(engines), complaints]).toEqual([['jolt'], []])
      })

      test('a hot reload that mounts the scene again, or the whole canvas, leaves one of each', async () => {
        const landings = await page.evaluate(() => probe.landings)
        edit('scene.jsx', ['useFrame(() =>', 'useRef(0)\n  useFrame(() =>'], ['mass={20}', 'mass={30}'])
        await poll(crate).toEqual(resting(0.45, 30))
        expect(await page.evaluate(() => probe.landings)).toBe(landings + 1)
        expect(await page.evaluate(engines)).toEqual(['jolt'])
        edit('app.jsx', ['function Game', 'function Renamed'], ['<Game', '<Renamed'])
        await poll(engines).toEqual(['freed', 'jolt'])
        await poll(crate).toEqual(resting(0.45, 30))
        await poll(middlePixel).toEqual(BLUE)
        expect(complaints).toEqual([])
      })

      test('another backend takes over the running world', async () => {
        const before = await page.evaluate(crate)
        await render({ backend: 'ammo' })
        await poll(engines).toEqual(['freed', 'freed', 'ammo'])
        expect([await page.evaluate(crate), complaints]).toEqual([before, []])
      })

      test('each physics that is replaced is collected, and unmounting frees the last engine', async () => {
        const first = await page.evaluate(() => probe.worlds.length)
        for (let level = 1; level <= 4; level++) {
          await render({ backend: 'ammo', level })
          await poll(() => probe.worlds.length).toBe(first + level)
        }
        await page.requestGC()
        const kept = await page.evaluate(() => probe.worlds.map((world) => world.deref() !== undefined))
        // React holds on to the tree before the present one.
        expect(kept.slice(first, first + 2)).toEqual([false, false])
        await render({ isShown: false })
        await poll(engines).toEqual(Array(7).fill('freed'))
        expect(complaints).toEqual([])
      })

      test('an engine that fails to load reaches an error boundary outside the canvas', async () => {
        await render({ backend: 'missing' })
        await poll(() => document.querySelector('[role=alert]')?.textContent).toBe('backend-failed')
      })
    })
  })
}
