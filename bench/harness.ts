import { ammoBackend } from '@bitphys/ammo-backend'
import type { Backend } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'

export const backends: readonly Backend[] = [joltBackend(), ammoBackend()]

/** One frame of whatever is being timed. */
export type Runner = () => void

export interface Schedule {
  /** Frames that each runner takes before any is timed. */
  warmUp: number
  /** The runners take turns this many times. */
  turns: number
  framesPerTurn: number
}

/** Milliseconds a frame. */
export interface Timing {
  median: number
  p99: number
}

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b)
  return sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)]
}

/** The milliseconds that one call takes. */
export function time(run: Runner): number {
  const start = performance.now()
  run()
  return performance.now() - start
}

/** Times runners in short turns, so that whatever else the machine does slows them alike and ratios hold. */
export function interleave(runners: readonly Runner[], { warmUp, turns, framesPerTurn }: Schedule): Timing[] {
  for (const run of runners) for (let frame = 0; frame < warmUp; frame++) run()
  const samples = runners.map((): number[] => [])
  for (let turn = 0; turn < turns; turn++) {
    for (const [index, run] of runners.entries()) {
      for (let frame = 0; frame < framesPerTurn; frame++) samples[index].push(time(run))
    }
  }
  return samples.map((times) => ({ median: percentile(times, 0.5), p99: percentile(times, 0.99) }))
}

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(2)}×`
}

/** Prints a Markdown table. Numbers that are not whole get two decimals. */
export function printTable(title: string, header: readonly string[], rows: readonly (string | number)[][]): void {
  const format = (cell: string | number): string =>
    typeof cell === 'number' && !Number.isInteger(cell) ? cell.toFixed(2) : String(cell)
  const cells = [header, ...rows.map((row) => row.map(format))]
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column].length)))
  const line = (row: readonly string[]): string => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`
  const rule = line(widths.map((width) => '-'.repeat(width)))
  console.log(['', `## ${title}`, '', line(header), rule, ...cells.slice(1).map(line)].join('\n'))
}

/** Seeded numbers from 0 to 1. */
export function seededRandom(seed: number): () => number {
  let state = seed
  return () => {
    state = (state + 0x6d2b79f5) | 0
    let mixed = Math.imul(state ^ (state >>> 15), state | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
}
