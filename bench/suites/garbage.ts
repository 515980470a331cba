import { getStats } from '@bitphys/core'
import { allocatedBy } from '../allocation.js'
import { build } from '../frame/engines/bitphys.js'
import type { Scene } from '../frame/scene.js'
import { level, swarm } from '../frame/scenes/crowds.js'
import { hillside, spacedPyramid } from '../frame/scenes/piles.js'
import { backends, printTable } from '../harness.js'

const FRAMES = 200
/** Frames for V8 to optimise the code: until then, it boxes every fraction. */
const WARM_UP = 600
/** The frames for which the level's balls are in the air. */
const LEVEL_FLIGHT = 530

/** What a steady frame allocates. */
export async function run(): Promise<void> {
  const cases: [name: string, plan: Scene, warmUp: number][] = [
    ['swarm', swarm(10_000), WARM_UP],
    ['small swarm', swarm(1000), WARM_UP],
    ['pyramid-gaps', spacedPyramid(15), WARM_UP],
    ['small pyramid', spacedPyramid(7), WARM_UP],
    ['terrain-hills', hillside(), WARM_UP],
    ['level', level(), LEVEL_FLIGHT - FRAMES],
    ['level, as its balls crash down', level(), LEVEL_FLIGHT],
  ]
  const rows: (string | number)[][] = []
  for (const backend of backends) {
    for (const [name, plan, warmUp] of cases) {
      const { physics, step } = await build(plan, backend, true)
      for (let i = 0; i < warmUp; i++) step()
      const bytes = allocatedBy(() => {
        for (let i = 0; i < FRAMES; i++) step()
      })
      const { awakeBodies, contacts } = getStats(physics)
      rows.push([backend.name, name, awakeBodies, contacts, Math.round(bytes / FRAMES)])
      physics.dispose()
    }
  }
  printTable('Garbage', ['', 'scene', 'awake bodies', 'contacts', 'bytes a frame'], rows)
}
