import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { type Name, PEERS } from '../frame/engines/index.js'
import { percentile, printTable } from '../harness.js'
import type { Times } from '../meshes/process.js'

const OURS: readonly Name[] = ['Jolt', 'ammo.js']
const { TRIANGLES = '50000', RUNS = '3' } = process.env

function measure(name: Name, prepares: boolean): Times[] {
  const script = fileURLToPath(new URL('../meshes/process.ts', import.meta.url))
  const parameters = [...process.execArgv, script, name, TRIANGLES, prepares ? 'prepares' : '']
  return Array.from({ length: Number(RUNS) }, () =>
    JSON.parse(execFileSync(process.execPath, parameters, { encoding: 'utf8' })),
  )
}

/** The median for a process's first mesh, whose code has yet to be compiled, and that for the later ones. */
function medians(runs: readonly number[][]): number[] {
  return [runs.map((times) => times[0]), runs.flatMap((times) => times.slice(1))].map((times) => percentile(times, 0.5))
}

/** How long a running world stands still for a new mesh, until a body rests on it and a ray has hit it. */
export async function run(): Promise<void> {
  printTable(
    `Milliseconds for a mesh of ${TRIANGLES} triangles`,
    ['', 'the first', 'later ones'],
    [...OURS, ...PEERS].map((name) => [name, ...medians(measure(name, false).map((times) => times.blocked))]),
  )
  printTable(
    'The same after prepareShape, and its longest slice',
    ['', 'the first', 'later ones', 'slice of the first', 'of later ones'],
    OURS.map((name) => {
      const runs = measure(name, true)
      return [name, ...medians(runs.map((times) => times.blocked)), ...medians(runs.map((times) => times.longestSlice))]
    }),
  )
}
