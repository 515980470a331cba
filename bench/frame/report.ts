import { percentile, printTable } from '../harness.js'
import { type Name, PEERS } from './engines/index.js'
import type { Outcome } from './player.js'
import type { Run } from './race.js'
import { SCENES } from './scenes/index.js'

/** Metres. We draw up to a tick behind. */
const DRAWN_WITHIN = 0.1
const FIGURES = ['meanHeight', 'begun', 'ended', 'hits', 'hitDistance'] as const

const median = (values: readonly number[]): number => percentile(values, 0.5)
const outcomesOf = (runs: readonly Run[], name: Name): Outcome[] => runs.flatMap((run) => run.get(name) ?? [])
const frameOf = (runs: readonly Run[], name: Name): number =>
  median(outcomesOf(runs, name).map((outcome) => median(outcome.times)))

export function fastestPeer(runs: readonly Run[]): Name | undefined {
  return PEERS.filter((name) => runs[0].has(name)).sort((a, b) => frameOf(runs, a) - frameOf(runs, b))[0]
}

/** The median over the runs of one's median frame over another's, or NaN if either did not play. */
export function ratioOf(runs: readonly Run[], name: Name, other: Name | undefined): number {
  if (!other || !runs[0].has(name) || !runs[0].has(other)) return Number.NaN
  return median(runs.map((run) => frameOf([run], name) / frameOf([run], other)))
}

/** The figures in which a contestant did other work than the reference. */
function differences(scene: string, outcome: Outcome, reference: Outcome): string[] {
  const { agreement } = SCENES[scene]()
  const differing = FIGURES.filter((figure) => {
    const [value, wanted, most] = [outcome[figure], reference[figure], agreement[figure]]
    if (value === undefined || wanted === undefined || most === undefined) return false
    return !(Math.abs(value - wanted) <= (figure === 'meanHeight' ? most : most * wanted))
  })
  const isDrawn = Math.abs((outcome.drawnHeight ?? outcome.meanHeight) - outcome.meanHeight) < DRAWN_WITHIN
  return isDrawn ? differing : [...differing, 'matrices']
}

export function reportScene(scene: string, runs: readonly Run[]): void {
  const names = [...runs[0].keys()]
  const [reference] = outcomesOf(runs, fastestPeer(runs) ?? names[0])
  const rows = names.map((name) => {
    const outcomes = outcomesOf(runs, name)
    const times = outcomes.flatMap((outcome) => outcome.times)
    const [{ gaps, meanHeight }] = outcomes
    const wrong = differences(scene, outcomes[0], reference).join(', ')
    const [p99, worst] = [percentile(times, 0.99), Math.max(...times)]
    return [name, frameOf(runs, name), p99, worst, gaps.length > 0 ? median(gaps) : '', meanHeight, wrong]
  })
  printTable(scene, ['', 'median ms', '99th percentile', 'maximum', 'joint gap, mm', 'mean height', 'differs in'], rows)
}

export function reportRatios(scenes: ReadonlyMap<string, readonly Run[]>): void {
  const ratios = [...scenes.values()].map((runs) => [
    ratioOf(runs, 'Jolt', fastestPeer(runs)),
    ratioOf(runs, 'Jolt, 2 threads', fastestPeer(runs)),
    ratioOf(runs, 'ammo.js', fastestPeer(runs)),
    ratioOf(runs, 'Jolt', 'bare Jolt'),
    ratioOf(runs, 'ammo.js', 'bare ammo.js'),
  ])
  const means = ratios[0].map((_, column) => {
    const logs = ratios.map((row) => Math.log(row[column])).filter(Number.isFinite)
    return Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length)
  })
  const cells = (row: number[]): string[] => row.map((ratio) => (Number.isNaN(ratio) ? '' : ratio.toFixed(2)))
  printTable(
    'Ratios of median frames',
    ['', 'fastest peer', 'Jolt ÷ peer', '2 threads ÷ peer', 'ammo.js ÷ peer', 'Jolt ÷ bare', 'ammo.js ÷ bare'],
    [
      ...[...scenes].map(([scene, runs], row) => [scene, fastestPeer(runs) ?? '', ...cells(ratios[row])]),
      ['geometric mean', '', ...cells(means)],
    ],
  )
}
