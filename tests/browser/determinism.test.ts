// `tests/golden` holds Node to the stored hashes. This holds Chromium and Firefox to the same ones.
import { readdirSync, readFileSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { build, defaultClientConditions, type Plugin, preview } from 'vite'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { hasFirefox, showInFirefox } from './firefox.js'

const ROOT = fileURLToPath(new URL('golden-page', import.meta.url))
const HASHES = fileURLToPath(new URL('../golden/hashes', import.meta.url))
const STORED = Object.fromEntries(readdirSync(HASHES).map((name) => [name, readFileSync(join(HASHES, name), 'utf8')]))
const [canUseChromium, canUseFirefox] = [hasChromium(), hasFirefox()]

describe.runIf(canUseChromium || canUseFirefox)('every golden scene, on both backends', { timeout: 300_000 }, () => {
  let outDir: string
  beforeAll(async () => {
    outDir = await mkdtemp(join(tmpdir(), 'bitphys-golden-'))
    const standIns = join(ROOT, 'stand-ins.ts')
    await build({
      root: ROOT,
      logLevel: 'error',
      define: { 'process.env': {} },
      resolve: {
        conditions: ['bitphys-source', ...defaultClientConditions],
        alias: { vitest: standIns, 'node:path': standIns },
      },
      build: { outDir, reportCompressedSize: false },
    })
  })
  afterAll(() => rm(outDir, { recursive: true, force: true }))

  /** Serves the page until the test ends. `posted` is what it sends back. */
  async function serve() {
    let plugin: Plugin
    const posted = new Promise((resolve) => {
      plugin = {
        name: 'result',
        configurePreviewServer({ middlewares }) {
          middlewares.use('/result', (request, response) => resolve(json(request).finally(() => response.end())))
        },
      }
    })
    const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }
    const address = { host: '127.0.0.1', port: 0 }
    const server = await preview({ root: ROOT, plugins: [plugin], build: { outDir }, preview: { ...address, headers } })
    onTestFinished(() => server.close())
    return { url: server.resolvedUrls.local[0], posted }
  }

  it.runIf(canUseChromium)("gives Node's hashes in Chromium", async () => {
    const { url, posted } = await serve()
    const browser = await launchChromium()
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    const thrown = new Promise((resolve) => page.on('pageerror', resolve))
    await page.goto(url, { waitUntil: 'commit' })
    expect(await Promise.race([posted, thrown])).toEqual(STORED)
  })

  it.runIf(canUseFirefox)("gives Node's hashes in Firefox", async () => {
    const { url, posted } = await serve()
    expect(await Promise.race([posted, showInFirefox(url)])).toEqual(STORED)
  })
})
