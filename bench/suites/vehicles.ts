import { allocatedBy } from '../allocation.js'
import { backends, formatRatio, interleave, printTable } from '../harness.js'
import { createBitphysRally } from '../vehicles/bitphys.js'
import { CARS, type Rally, STARTS } from '../vehicles/rally.js'
import { createRapierRally } from '../vehicles/rapier.js'

const WEIGHED_FRAMES = 50

export async function run(): Promise<void> {
  const rallies: Rally[] = [await createRapierRally()]
  for (const backend of backends) rallies.push(await createBitphysRally(backend))
  const timings = interleave(
    rallies.map((rally) => rally.tick),
    { warmUp: 400, turns: 40, framesPerTurn: 10 },
  )
  printTable(
    `${CARS} cars driving on terrain`,
    ['whole frame', 'ms', 'of the first', 'kB of garbage', 'mean m/s', 'wheels on the ground'],
    rallies.map((rally, index) => {
      const { median } = timings[index]
      const bytes = allocatedBy(() => {
        for (let frame = 0; frame < WEIGHED_FRAMES; frame++) rally.tick()
      })
      const surveys = STARTS.map((_, car) => rally.survey(car))
      const total = (column: number): number => surveys.reduce((sum, survey) => sum + survey[column], 0)
      const garbage = bytes / WEIGHED_FRAMES / 1000
      return [rally.name, median, formatRatio(median / timings[0].median), garbage, total(0) / CARS, total(1)]
    }),
  )
  for (const rally of rallies) rally.dispose()
}
