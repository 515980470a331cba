// Runs the parity tests of what an engine does on Jolt with none of its stand-ins.

import { joltBackend } from '@bitphys/jolt-backend'
import { describe } from 'vitest'
import { STAND_IN_NAMES, without } from '../../packages/jolt-backend/test/without-stand-ins.js'
import { backends } from '../parity/context.js'

backends.splice(0, backends.length, joltBackend(without(STAND_IN_NAMES)))

describe('without stand-ins', async () => {
  await import('../parity/bodies/kinematic.test.js')
  await import('../parity/bodies/materials.test.js')
  await import('../parity/bodies/motion.test.js')
  await import('../parity/bodies/sleep.test.js')
  await import('../parity/contacts/contacts.test.js')
  await import('../parity/contacts/grazing.test.js')
  await import('../parity/hierarchy/trees.test.js')
  await import('../parity/joints/joints.test.js')
  await import('../parity/shapes/inner-edges.test.js')
  await import('../parity/shapes/long-edges.test.js')
  await import('../parity/shapes/shapes.test.js')
})
