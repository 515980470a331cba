import { fork } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { drawChart } from '../frame/chart.js'
import type { Result } from '../frame/race.js'
import { reportRatios, reportScene } from '../frame/report.js'
import { SCENES } from '../frame/scenes.js'

/** The whole frame beside the bare engines, hand-written integrations and Rapier. */
export async function run(): Promise<void> {
  const { SCENE = '.', ONLY = '.', CHART } = process.env
  const all: Record<string, Result[]> = {}
  for (const scene of Object.keys(SCENES).filter((name) => new RegExp(SCENE).test(name))) {
    const child = fork(new URL('../frame/process.ts', import.meta.url), [scene, ONLY], {
      execArgv: [...process.execArgv, '--expose-gc'],
    })
    child.on('message', (results: Result[]) => {
      all[scene] = results
    })
    const [code] = await once(child, 'close')
    if (code !== 0) throw new Error(`The ${scene} scene failed`)
    reportScene(scene, all[scene])
  }
  reportRatios('Ratios of median frames', all)
  if (CHART) writeFileSync(CHART, drawChart(all))
}
