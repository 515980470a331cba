// Of Jolt's stand-ins, the convex tests, the triangle tests and the mesh packing change results. Any other may go without
// changing a bit.

import { type JoltBackendOptions, joltBackend } from '@bitphys/jolt-backend'
import { expect, test } from 'vitest'
import { STAND_IN_NAMES, without } from '../../packages/jolt-backend/test/without-stand-ins.js'
import { type BusyScene, recordBusyScene } from '../parity/whole-world/busy-world.js'
import '../../packages/jolt-backend/test/always-share.js'

const PILE = 'a pile that is one large island'
const TERRAIN = 'compounds, filters and a sensor on terrain'
const SEAMS = 'sliders on flush tiles that are replaced, and a platform'
const SLEEP = 'stacks that fall asleep and are woken by bullets'
const JOINTS = 'chains that fall among loose boxes'

/** They also cull the pairs of the broad phase's stand-in, which changes when Jolt looks at a slow pair again. */
const CONVEX = 'convex tests'

const record = (scene: BusyScene, options: JoltBackendOptions) => recordBusyScene(joltBackend(options), scene)

const NONE_SIMD = without(STAND_IN_NAMES)
const NONE_DEFAULT = without(STAND_IN_NAMES, 'default')

// The searches of a mesh have their comparison in the backend's own tests.
test.each<[BusyScene, string[]]>([
  [PILE, ['contact solver']],
  [TERRAIN, ['broad phase', 'shape bounds']],
])('%s is the same without any one of %j', async (scene, names) => {
  const plain = await record(scene, without([CONVEX]))
  for (const name of names) expect.soft(await record(scene, without([CONVEX, name])), name).toEqual(plain)
})

test.each<BusyScene>([SEAMS, SLEEP, JOINTS])(
  '%s is the same without all other stand-ins, on two threads',
  async (scene) => {
    const plain = await record(scene, without([CONVEX]))
    expect(await record(scene, { ...NONE_SIMD, threads: 2 })).toEqual({ ...plain, threads: 2 })
  },
)

test(`without those three, the other stand-ins and the build change nothing in ${TERRAIN}`, async () => {
  const plain = await record(TERRAIN, without([CONVEX, 'triangle tests', 'mesh packing']))
  expect.soft(await record(TERRAIN, NONE_SIMD)).toEqual(plain)
  expect.soft(await record(TERRAIN, NONE_DEFAULT)).toEqual(plain)
})
