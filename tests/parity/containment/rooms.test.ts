import { expect, test } from 'vitest'
import { createContext, onEachBackend } from '../context.js'
import { Trial } from './trial.js'

/** A batch has 800 bodies, so `STRESS=125` runs 100,000 on each backend. */
const TRIALS_PER_BATCH = 100
const BATCHES = Array.from({ length: Number(process.env.STRESS ?? 1) }, (_, batch) => batch)

onEachBackend('closed rooms', (backend) => {
  test.each(BATCHES)('nothing gets out, and without a driver the energy never rises (batch %i)', async (batch) => {
    const { physics } = await createContext(backend)
    const seeds = Array.from({ length: TRIALS_PER_BATCH }, (_, index) => batch * TRIALS_PER_BATCH + index)
    expect(seeds.flatMap((seed) => new Trial(physics, seed).run() ?? [])).toEqual([])
  })
})
