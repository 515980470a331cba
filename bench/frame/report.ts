import { formatRatio, percentile, printTable } from '../harness.js'
import type { Name, Result } from './race.js'

/** Metres by which the mean height of the bodies may differ from that of the middle contestant. */
const SAME_OUTCOME = 0.15

/** Each row divides the first one's frame by the second one's. */
const RATIOS: readonly (readonly [Name, Name])[] = [
  ['bitphys Jolt', 'bare Jolt'],
  ['usual Jolt', 'bitphys Jolt'],
  ['Rapier SIMD', 'bitphys Jolt'],
  ['Rapier SIMD', 'bitphys Jolt, 2 threads'],
  ['bitphys Jolt', 'bitphys Jolt, 2 threads'],
  ['bitphys Jolt, ccd on', 'bitphys Jolt'],
  ['bitphys ammo', 'bare ammo'],
  ['usual ammo', 'bitphys ammo'],
  ['bitphys ammo, ccd on', 'bitphys ammo'],
]

export function reportScene(title: string, results: readonly Result[]): void {
  const usual = percentile(
    results.map((result) => result.meanHeight),
    0.5,
  )
  printTable(
    title,
    ['', 'median ms', '99th percentile', 'MB', 'mean height', 'lowest 1%', 'same outcome'],
    results.map(({ name, median, p99, bytes, meanHeight, lowHeight }) => [
      name,
      median,
      p99,
      bytes > 0 ? Math.round(bytes / 1e6) : '',
      meanHeight,
      lowHeight,
      Math.abs(meanHeight - usual) <= SAME_OUTCOME ? 'yes' : 'NO',
    ]),
  )
}

export function reportRatios(title: string, scenes: Record<string, readonly Result[]>): void {
  const ratio = (results: readonly Result[], names: readonly Name[]): string => {
    const [first, second] = names.map((name) => results.find((result) => result.name === name))
    return first && second ? formatRatio(first.median / second.median) : ''
  }
  const rows = RATIOS.map((names) => [
    names.join(' ÷ '),
    ...Object.values(scenes).map((results) => ratio(results, names)),
  ])
  printTable(title, ['', ...Object.keys(scenes)], rows)
}
