// Runs the parity tests of what an engine does on Jolt with none of its stand-ins.

import { joltBackend } from '@bitphys/jolt-backend'
import { describe } from 'vitest'
import { STAND_IN_NAMES, without } from '../../packages/jolt-backend/test/without-stand-ins.js'
import { backends } from '../parity/context.js'

const SUBJECTS = [
  'contacts',
  'grazing',
  'inner-edges',
  'joints',
  'kinematic',
  'long-edges',
  'materials',
  'motion',
  'shapes',
  'sleep',
  'trees',
]

backends.splice(0, backends.length, joltBackend(without(STAND_IN_NAMES)))

const files = Object.entries(import.meta.glob('../parity/**/*.test.ts'))

describe.each(SUBJECTS)('without stand-ins, %s', async (subject) => {
  const found = files.filter(([path]) => path.endsWith(`/${subject}.test.ts`))
  if (found.length !== 1) throw new Error(`There are ${found.length} parity files named ${subject}`)
  const [[, declareTests]] = found
  await declareTests()
})
