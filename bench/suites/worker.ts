import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Page } from 'playwright-core'
import { build, type InlineConfig, preview } from 'vite'
import { hasChromium, launchChromium } from '../../tests/browser/chromium.js'
import { percentile, printTable } from '../harness.js'
import { SCENES } from '../worker/scenes.js'

const TICKS_PER_TURN = 40
const WARM_UP_TURNS = 3
const TURNS = 7

/** Milliseconds: of a frame that does nothing, and of a tick on top of its frames, by where the world runs. */
interface Turn {
  empty: number
  page: number
  worker: number
}

/** Takes the CPU time of the page's whole thread, which covers messages, their deserialising, and garbage collection. */
async function measure(page: Page): Promise<Turn[]> {
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable')
  async function cpuTime(): Promise<number> {
    const { metrics } = await session.send('Performance.getMetrics')
    return 1000 * (metrics.find(({ name }) => name === 'ThreadTime')?.value ?? Number.NaN)
  }
  async function play(place: keyof Turn, turn: number, empty: number): Promise<number> {
    const before = await cpuTime()
    const frames = await page.evaluate<number>(`starting.then((play) => play('${place}', ${turn * TICKS_PER_TURN}))`)
    return ((await cpuTime()) - before - frames * empty) / TICKS_PER_TURN
  }
  const turns: Turn[] = []
  for (let turn = 1; turn <= WARM_UP_TURNS + TURNS; turn++) {
    const empty = await play('empty', turn, 0)
    turns.push({ empty, page: await play('page', turn, empty), worker: await play('worker', turn, empty) })
  }
  return turns.slice(WARM_UP_TURNS)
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
      const turns = await measure(tab)
      await tab.close()
      const median = (read: (turn: Turn) => number): number => percentile(turns.map(read), 0.5)
      const percent = (read: (turn: Turn) => number): string => `${(100 * median(read)).toFixed(0)}%`
      rows.push([
        scene,
        median(({ page }) => page),
        median(({ worker }) => worker),
        percent(({ page, worker }) => worker / page),
        median(({ empty }) => empty),
        percent(({ empty, page, worker }) => (worker + empty) / (page + empty)),
      ])
    }
    printTable(
      `The page's thread with 5,000 awake bodies on Jolt, in ms of CPU a tick, in Chromium ${browser.version()}`,
      ['Scene', 'Run on the page', 'Run in a worker', 'Share', "Chromium's empty frame", 'Share with that'],
      rows,
    )
  } finally {
    await browser.close()
    await server.close()
    rmSync(outDir, { recursive: true })
  }
}
