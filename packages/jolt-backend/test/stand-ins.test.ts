// The build step, given a Jolt in which it does not find a function.

import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { installed } from '../scripts/installed.mjs'
import { STAND_INS } from '../scripts/stand-ins.mjs'
import { type JoltBuild, loadJolt } from '../src/load.js'
import { box, Rig } from './rig.js'
import { derive, STAND_IN_NAMES } from './without-stand-ins.js'

const UNKNOWN_HASH = '000000000000'

const FUNCTIONS = STAND_INS.flatMap(({ name: standIn, functions }) =>
  Object.entries(functions).flatMap(([build, list]) => list.map(({ name, hash }) => ({ standIn, build, name, hash }))),
)

/** Derives both builds as if the function with this hash had changed. */
function deriveWithChanged(hash: string) {
  const standIns = JSON.parse(JSON.stringify(STAND_INS).replace(hash, UNKNOWN_HASH))
  const warnings = new Set<string>()
  const [simd, plain] = (['simd', 'default'] as const).map((build) =>
    derive(standIns, build, (warning) => warnings.add(warning)),
  )
  return { builds: [simd, plain], warnings: [...warnings] }
}

test('the pinned Jolt has every stand-in that is listed', async () => {
  expect((await loadJolt('simd')).standIns).toEqual(STAND_IN_NAMES)
})

test.each(FUNCTIONS)(
  'without $name in the $build build, both builds run without the $standIn',
  async ({ standIn, build, name, hash }) => {
    const { builds, warnings } = deriveWithChanged(hash)
    const dropped = STAND_INS.filter((other) => [other.name, other.needs].includes(standIn)).map((other) => other.name)
    expect(warnings).toEqual(dropped.map((name) => expect.stringContaining(`Dropped the stand-in "${name}"`)))
    expect(warnings[0]).toContain(`${name} (${UNKNOWN_HASH}) is not in the ${build} build`)

    for (const options of builds) {
      const all = (await loadJolt(options.build as JoltBuild)).standIns
      const kept = (await loadJolt(options.build as JoltBuild, options.wasmUrl)).standIns
      expect(kept).toEqual(all.filter((name) => !dropped.includes(name)))
      const rig = await Rig.create(4, options)
      rig.add({
        motion: 'static',
        shape: { type: 'mesh', vertices: [-9, 0, -9, 0, 0, 9, 9, 0, -9], indices: [0, 1, 2] },
      })
      const bodies = rig.addAll([
        { shape: box(0.5), position: [-1, 1, 0] },
        { shape: { type: 'sphere', radius: 0.5 }, position: [1, 1, 0] },
      ])
      rig.run(60)
      for (const body of bodies) expect(rig.state(body)[1]).toBeCloseTo(0.5, 2)
    }
  },
)

test("a wasm file that is not this package's is refused", async () => {
  const wasmUrl = URL.createObjectURL(new Blob([readFileSync(`${installed}/dist/jolt-physics.wasm.wasm`)]))
  await expect(Rig.create(4, { build: 'default', wasmUrl })).rejects.toMatchObject({
    code: 'backend-failed',
    message: expect.stringContaining('not a copy'),
  })
})
