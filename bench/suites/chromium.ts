import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, type InlineConfig, preview } from 'vite'
import { hasChromium, launchChromium } from '../../tests/browser/chromium.js'
import type { Result } from '../frame/race.js'
import { reportRatios, reportScene } from '../frame/report.js'
import { SCENES } from '../frame/scenes.js'

/** The published SIMD build and our threads both need a cross-origin isolated page. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }

/** The scenes of the frame benchmark, from a production build in Chromium. */
export async function run(): Promise<void> {
  if (!hasChromium()) return
  const { SCENE = '.', ONLY = 'Jolt$|threads|ammo$|SIMD' } = process.env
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
  try {
    const all: Record<string, Result[]> = {}
    for (const scene of Object.keys(SCENES).filter((name) => new RegExp(SCENE).test(name))) {
      const page = await browser.newPage()
      await page.goto(`${server.resolvedUrls?.local[0]}?${new URLSearchParams({ scene, only: ONLY })}`)
      all[scene] = await page.evaluate<Result[]>('results')
      await page.close()
      reportScene(`${scene} in Chromium ${browser.version()}`, all[scene])
    }
    reportRatios('Ratios of median frames in Chromium', all)
  } finally {
    await browser.close()
    await server.close()
    rmSync(outDir, { recursive: true })
  }
}
