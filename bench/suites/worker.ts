import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Page } from 'playwright-core'
import { build, type InlineConfig, preview } from 'vite'
import { hasChromium, launchChromium } from '../../tests/browser/chromium.js'
import { percentile, printTable } from '../harness.js'
import { SCENES } from '../worker/scenes.js'

const PLACES = ['empty', 'page', 'worker'] as const
const TICKS_PER_TURN = 40
const WARM_UP_TURNS = 3
const TURNS = 9

/**
 * The CPU time of the page's thread in milliseconds a tick, as Chromium counts it. That covers all of its tasks: frames,
 * messages with their deserialising, and garbage collection.
 */
async function measure(page: Page): Promise<Record<(typeof PLACES)[number], number[]>> {
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })
  async function cpuTime(): Promise<number> {
    const { metrics } = await session.send('Performance.getMetrics')
    return 1000 * (metrics.find(({ name }) => name === 'ThreadTime')?.value ?? Number.NaN)
  }
  const times = { empty: [] as number[], page: [] as number[], worker: [] as number[] }
  for (let turn = 1; turn <= WARM_UP_TURNS + TURNS; turn++) {
    for (const place of PLACES) {
      const before = await cpuTime()
      await page.evaluate(`starting.then((play) => play('${place}', ${turn * TICKS_PER_TURN}))`)
      if (turn > WARM_UP_TURNS) times[place].push(((await cpuTime()) - before) / TICKS_PER_TURN)
    }
  }
  return times
}

/** What a world in a worker leaves for the page to do, from a production build in Chromium, without isolation. */
export async function run(): Promise<void> {
  if (!hasChromium()) return
  const outDir = mkdtempSync(join(tmpdir(), 'bitphys-bench-'))
  const config: InlineConfig = {
    root: fileURLToPath(new URL('../worker', import.meta.url)),
    logLevel: 'error',
    build: { outDir, emptyOutDir: true },
    preview: { host: '127.0.0.1', port: 0 },
  }
  await build(config)
  const server = await preview(config)
  const browser = await launchChromium()
  try {
    const url = server.resolvedUrls?.local[0]
    if (!url) throw new Error('The server has no address')
    const rows: (string | number)[][] = []
    for (const scene of Object.keys(SCENES)) {
      const tab = await browser.newPage()
      await tab.goto(`${url}?scene=${scene}`)
      const { empty, page, worker } = await measure(tab)
      await tab.close()
      const shares = worker.map((time, turn) => time / page[turn])
      const medians = [empty, page, worker].map((times) => percentile(times, 0.5))
      rows.push([scene, ...medians, `${(100 * percentile(shares, 0.5)).toFixed(0)}%`])
    }
    printTable(
      `The page's thread with 5,000 awake bodies on Jolt, in ms of CPU a tick, in Chromium ${browser.version()}`,
      ['Scene', 'An empty frame', 'Run on the page', 'Run in a worker', 'Share'],
      rows,
    )
  } finally {
    await browser.close()
    await server.close()
    rmSync(outDir, { recursive: true })
  }
}
