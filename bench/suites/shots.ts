import { backends, formatRatio, printTable } from '../harness.js'
import { type Remedy, shoot, TARGETS, VOLLEY } from '../shots.js'

const VOLLEYS = 20

const REMEDIES: Record<string, Remedy> = {
  none: { body: { ccd: false } },
  'maxSpeed 20': { body: { ccd: false, maxSpeed: 20 } },
  'tickRate 240': { body: { ccd: false }, tickRate: 240 },
  'substeps 8': { body: { ccd: false }, substeps: 8 },
  slicing: { body: { ccd: false }, slicing: true },
  'ccd (the default)': { body: {} },
}

/** How many shots get through with each remedy, and what that costs. */
export async function run(): Promise<void> {
  for (const backend of backends) {
    const rows: (string | number)[][] = []
    let plainCost = 0
    for (const [name, remedy] of Object.entries(REMEDIES)) {
      const passed: number[] = []
      let cost = 0
      for (const target of TARGETS) {
        const outcome = await shoot(backend, target, remedy, VOLLEYS)
        passed.push(outcome.passed.length)
        cost += outcome.frameTime / TARGETS.length
      }
      plainCost ||= cost
      rows.push([name, ...passed, cost, formatRatio(cost / plainCost)])
    }
    const title = `Shots that pass on ${backend.name}, of ${VOLLEYS * VOLLEY} at each target, ${VOLLEY} at a time`
    printTable(title, ['remedy', ...TARGETS, 'ms a frame', 'against none'], rows)
  }
}
