import { fork } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { drawChart } from '../frame/chart.js'
import type { Outcome } from '../frame/player.js'
import { type Run, raceScenes, type StartPlayer } from '../frame/race.js'
import { reportRatios, reportScene } from '../frame/report.js'

const startProcess: StartPlayer = async (scene, name) => {
  const child = fork(new URL('../frame/process.ts', import.meta.url), [scene, name])
  function ask(frames?: number): Promise<Outcome> {
    if (frames !== undefined) child.send(frames)
    return new Promise((resolve, reject) => {
      child.removeAllListeners('exit')
      child.once('exit', () => reject(new Error(`${name} failed in the ${scene} scene`)))
      child.once('message', resolve)
    })
  }
  await ask()
  return { takeTurn: ask, finish: () => ask(0).finally(() => child.disconnect()) }
}

/** The whole frame beside the bare engines, Rapier, Havok and PhysX. */
export async function run(): Promise<void> {
  const all = new Map<string, Run[]>()
  for await (const [scene, runs] of raceScenes(startProcess, '.')) {
    all.set(scene, runs)
    reportScene(scene, runs)
  }
  reportRatios(all)
  if (process.env.CHART) writeFileSync(process.env.CHART, drawChart(all))
}
