// `pnpm soak [ticks] [seed]`: the long run, and the checks on memory. It exits with 1 if any fails.

import { createPhysics, getStats } from '@bitphys/core'
import { createThreeSync } from '@bitphys/three-sync'
import { addEntity, createWorld, query, removeEntity } from 'bitecs'
import { Object3D } from 'three'
import { backends, percentile, printTable } from '../../bench/harness.js'
import { soak } from './soak.js'

const [ticks = 100_000, seed = 1] = process.argv.slice(2).map(Number)
/** Megabytes by which the last quarter of a run may lie above the second. The first is its warm-up. */
const FLAT = 3

const rows = []

function collectGarbage() {
  globalThis.gc()
  globalThis.gc()
  return process.memoryUsage()
}

/** Gathers samples of memory, and then adds a row for each kind of it. */
function createGauge(title: string) {
  const samples: Record<string, number[]> = {}
  const note = (kind: string, bytes: number) =>
    Object.assign(samples, { [kind]: [...(samples[kind] ?? []), bytes / 1e6] })
  return {
    sample(physics) {
      const { heapUsed, external } = collectGarbage()
      const stats = physics && getStats(physics)
      note('JavaScript heap', heapUsed)
      if (stats) note(`wasm heap in use, ${stats.backend}`, stats.heapBytes)
      else note('buffers and wasm memories', external)
    },
    finish() {
      for (const [kind, values] of Object.entries(samples)) {
        const quarter = (index: number) =>
          percentile(values.slice((index * values.length) / 4, ((index + 1) * values.length) / 4), 0.5)
        const isFlat = quarter(3) - quarter(1) < FLAT
        rows.push([title, kind, quarter(1), quarter(3), isFlat ? 'yes' : 'NO'])
        if (!isFlat) process.exitCode = 1
      }
    },
  }
}

function addBalls(physics, count: number, round: number) {
  const { Transform, Collider, Rigidbody } = physics.components
  return Array.from({ length: count }, (_, index) => {
    const shape = { type: 'sphere', radius: 0.4 + (round * count + index) * 1e-7 }
    return addEntity(
      physics.world,
      Transform.with({ position: [index % 32, 0, (index >> 5) * 0.8] }),
      Collider.with({ shape }),
      Rigidbody,
    )
  })
}

const mixed = createGauge(`${ticks} mixed ticks`)
const hash = await soak(backends, seed, ticks, { checkpoint: mixed.sample })
mixed.finish()
console.log(`Seed ${seed} ran ${ticks} ticks without a fault. Its state hash is ${hash}.`)

const rewinding = createGauge('the same, with rewinds')
const rewound = await soak(backends, seed, ticks, { checkpoint: rewinding.sample, rewinds: true })
rewinding.finish()
console.log(`With rewinds and wrong guesses, it is ${rewound === hash ? 'the same' : rewound}.`)
if (rewound !== hash) process.exitCode = 1

for (const backend of backends) {
  // One bitECS world throughout, as in a hot reload.
  const reloads = createGauge(`200 worlds on ${backend.name}`)
  const world = createWorld()
  for (let round = 0; round < 200; round++) {
    const physics = await createPhysics(world, { backend })
    const view = createThreeSync(physics)
    const balls = addBalls(physics, 100, round)
    for (const ball of balls) view.bind(ball, new Object3D())
    physics.tick()
    query(world, [physics.components.Transform, physics.components.Rigidbody])
    physics.dispose()
    for (const ball of balls) removeEntity(world, ball)
    if (round % 10 === 0) reloads.sample(undefined)
  }
  reloads.finish()

  const churn = createGauge(`1,000 in and out on ${backend.name}`)
  const physics = await createPhysics(createWorld(), { backend })
  for (let round = 0; round < 400; round++) {
    const balls = addBalls(physics, 1000, round)
    physics.tick()
    if (round % 20 === 0) churn.sample(physics)
    for (const ball of balls) removeEntity(physics.world, ball)
  }
  physics.dispose()
  churn.finish()
}

printTable('Megabytes', ['run', 'memory', 'second quarter', 'last quarter', 'flat'], rows)
