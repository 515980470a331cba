import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, type InlineConfig, preview } from 'vite'
import { hasChromium, launchChromium } from '../../tests/browser/chromium.js'
import type { Outcome } from '../frame/player.js'
import { type Run, raceScenes, type StartPlayer } from '../frame/race.js'
import { reportRatios, reportScene } from '../frame/report.js'

/** The published SIMD build and our threads both need a cross-origin isolated page. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }

/** The scenes of the frame benchmark, from a production build in Chromium. */
export async function run(): Promise<void> {
  if (!hasChromium()) return
  const outDir = mkdtempSync(join(tmpdir(), 'bitphys-bench-'))
  const config: InlineConfig = {
    root: fileURLToPath(new URL('../frame', import.meta.url)),
    logLevel: 'error',
    build: { outDir, emptyOutDir: true },
    worker: { format: 'es' },
    preview: { host: '127.0.0.1', port: 0, headers: ISOLATION },
  }
  await build(config)
  const server = await preview(config)
  const browser = await launchChromium()
  const startPage: StartPlayer = async (scene, name) => {
    // Each new page has a context of its own, and so a process of its own.
    const page = await browser.newPage()
    await page.goto(`${server.resolvedUrls?.local[0]}?${new URLSearchParams({ scene, name })}`)
    await page.evaluate('starting.then((started) => void (globalThis.player = started))')
    return {
      takeTurn: (frames) => page.evaluate(`player.takeTurn(${frames})`),
      finish: () => page.evaluate<Outcome>('player.finish()').finally(() => page.close()),
    }
  }
  try {
    console.log(`Chromium ${browser.version()}`)
    const all = new Map<string, Run[]>()
    for await (const [scene, runs] of raceScenes(startPage, '^(?!bare)')) {
      all.set(scene, runs)
      reportScene(scene, runs)
    }
    reportRatios(all)
  } finally {
    await browser.close()
    await server.close()
    rmSync(outDir, { recursive: true })
  }
}
