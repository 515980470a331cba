import { createBitphysWalk } from '../characters/bitphys.js'
import { createJoltWalk } from '../characters/jolt.js'
import { createRapierWalk } from '../characters/rapier.js'
import { WALKERS, type Walk } from '../characters/walk.js'
import { backends, formatRatio, interleave, printTable } from '../harness.js'

export async function run(): Promise<void> {
  const { default: loadSimd } = await import('jolt-physics/wasm-compat-multithread')
  const { default: loadDefault } = await import('jolt-physics/wasm-compat')
  const walks: Walk[] = [
    createJoltWalk(await loadSimd(), 'SIMD'),
    createJoltWalk(await loadDefault(), 'default'),
    await createRapierWalk(),
  ]
  for (const backend of backends) walks.push(await createBitphysWalk(backend))
  const timings = interleave(
    walks.map((walk) => walk.tick),
    { warmUp: 120, turns: 30, framesPerTurn: 10 },
  )
  printTable(
    `${WALKERS} characters walking on terrain`,
    ['controller', 'ms a tick', 'µs a character', 'of the first', 'grounded', 'mean metres from the start'],
    walks.map((walk, index) => {
      const { median } = timings[index]
      const { grounded, distance } = walk.survey()
      return [walk.name, median, (1000 * median) / WALKERS, formatRatio(median / timings[0].median), grounded, distance]
    }),
  )
  for (const walk of walks) walk.dispose()
}
