import { getStats } from '@bitphys/core'
import { allocatedBy } from '../allocation.js'
import { ours } from '../frame/ours.js'
import { pyramid, SCENES, type ScenePlan, swarm } from '../frame/scenes.js'
import { backends, printTable } from '../harness.js'

const FRAMES = 200
/** Frames for V8 to optimise the code: until then, it boxes every fraction. */
const WARM_UP = 600
/** The frames for which the level's crates are in the air. */
const LEVEL_FLIGHT = 600

/** What a steady frame allocates. */
export async function run(): Promise<void> {
  const cases: [name: string, plan: ScenePlan, warmUp: number][] = [
    ['swarm', swarm(10_000), WARM_UP],
    ['small swarm', swarm(1000), WARM_UP],
    ['pyramid', pyramid(15), WARM_UP],
    ['small pyramid', pyramid(7), WARM_UP],
    ['terrain', SCENES.terrain(), WARM_UP],
    ['level', SCENES.level(), LEVEL_FLIGHT - FRAMES],
    ['level, as its crates crash down', SCENES.level(), LEVEL_FLIGHT],
  ]
  const rows: (string | number)[][] = []
  for (const backend of backends) {
    for (const [name, plan, warmUp] of cases) {
      const { physics, frame } = await ours(plan, backend, true)
      for (let i = 0; i < warmUp; i++) frame()
      const bytes = allocatedBy(() => {
        for (let i = 0; i < FRAMES; i++) frame()
      })
      const { awakeBodies, contacts } = getStats(physics)
      rows.push([backend.name, name, awakeBodies, contacts, Math.round(bytes / FRAMES)])
      physics.dispose()
    }
  }
  printTable('Garbage', ['', 'scene', 'awake bodies', 'contacts', 'bytes a frame'], rows)
}
