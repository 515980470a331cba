// The triangle tests are the one stand-in of Jolt's that changes results. Any other may go without changing a bit.

import { type JoltBackendOptions, joltBackend } from '@bitphys/jolt-backend'
import { describe, expect, test } from 'vitest'
import { STAND_IN_NAMES, without } from '../../packages/jolt-backend/test/without-stand-ins.js'
import { BUSY_SCENES, type BusyScene, recordBusyScene } from '../parity/busy-world.js'

const INEXACT = 'triangle tests'

/** The scenes that have time for a run without each stand-in. */
const BROADEST: BusyScene[] = ['a pile that is one large island', 'compounds, filters and a sensor on terrain']

const EACH_EXACT = STAND_IN_NAMES.filter((name) => name !== INEXACT).map((name) => [name, without([name])] as const)
const WITHOUT_INEXACT = without([INEXACT])
const WITHOUT_ANY = [without(STAND_IN_NAMES), without(STAND_IN_NAMES, 'default')]

describe.each(Object.keys(BUSY_SCENES) as BusyScene[])('%s', (scene) => {
  const record = (options: JoltBackendOptions) => recordBusyScene(joltBackend(options), scene)

  test.runIf(BROADEST.includes(scene))('is the same without any one of the exact stand-ins', async () => {
    const plain = await record({})
    for (const [name, options] of EACH_EXACT) expect.soft(await record(options), name).toEqual(plain)
  })

  test('is the same without any stand-in as without the triangle tests, in both builds and on two threads', async () => {
    const plain = await record(WITHOUT_INEXACT)
    for (const options of WITHOUT_ANY) expect.soft(await record(options), options.build).toEqual(plain)
    expect.soft(await record({ ...WITHOUT_ANY[0], threads: 2 })).toEqual({ ...plain, threads: 2 })
  })
})
