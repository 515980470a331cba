import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Browser } from 'playwright-core'
import { build, defaultClientConditions, preview } from 'vite'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'

const ROOT = fileURLToPath(new URL('worker-page', import.meta.url))
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }

describe.runIf(hasChromium())('a world in a worker, in Chromium', () => {
  let outDir: string
  let browser: Browser
  /** The source files that have code in the page's own bundle. */
  let files: string[]

  beforeAll(async () => {
    outDir = await mkdtemp(join(tmpdir(), 'bitphys-worker-'))
    const { output } = await build({
      root: ROOT,
      logLevel: 'error',
      resolve: { conditions: ['bitphys-source', ...defaultClientConditions] },
      build: { outDir, minify: false, reportCompressedSize: false },
    })
    const { modules } = output.find((chunk) => chunk.isEntry)
    files = Object.keys(modules).filter((file) => modules[file].renderedLength > 0 && !file.includes('node_modules'))
    browser = await launchChromium()
  })
  afterAll(async () => {
    await browser?.close()
    await rm(outDir, { recursive: true, force: true })
  })

  it("leaves the engines and the simulation out of the page's bundle", () => {
    expect(files).toContainEqual(expect.stringContaining('worker/page/'))
    expect(
      files.filter((file) => /-backend\/|core\/engine|src\/(kernel|step|tick|features|worker\/host)\//.test(file)),
    ).toEqual([])
  })

  it.each([true, false])('runs, swaps, fails and ends, with isolation: %s', async (isIsolated) => {
    const address = { host: '127.0.0.1', port: 0, headers: isIsolated ? ISOLATION : {} }
    const server = await preview({ root: ROOT, appType: 'mpa', build: { outDir }, preview: address })
    onTestFinished(() => server.close())
    const page = await browser.newPage()
    const uncaught = []
    page.on('pageerror', (error) => uncaught.push(error))
    await page.goto(server.resolvedUrls.local[0])
    expect(await page.evaluate('crossOriginIsolated')).toBe(isIsolated)
    expect(await page.evaluate('play()')).toEqual({
      landings: 200,
      last: [398, 0.5, 0].map((value) => expect.closeTo(value, 1)),
      events: [
        ['jolt', isIsolated ? 2 : 1],
        ['ammo', 1],
      ],
      errors: [
        [true, 'invalid-value', 'configure.tickRate'],
        [true, 'worker-failed', 'The worker failed: no ammo'],
      ],
    })
    expect(await page.evaluate('loadNoEngine()')).toEqual([true, 'backend-failed', expect.stringContaining('wasm')])
    expect(await page.evaluate('loadNoScript()')).toEqual([
      true,
      'worker-failed',
      expect.stringContaining('not loaded'),
    ])
    expect(await page.evaluate('loadBadScript()')).toEqual([true, 'worker-failed', expect.stringContaining('no level')])
    await expect.poll(() => page.workers().length, { timeout: 20_000 }).toBe(0)
    expect(uncaught).toEqual([])
  })
})
