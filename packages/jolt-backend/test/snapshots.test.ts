// The offsets that snapshots use have no getters. A wrong one makes a replay differ, or a snapshot large.

import { getStateHash, restoreSnapshot, takeSnapshot } from '@bitphys/core'
import { type JoltBackendOptions, joltBackend } from '@bitphys/jolt-backend'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, createContext } from '../../../tests/parity/context.js'
import { STAND_IN_NAMES, without } from './without-stand-ins.js'
import './always-share.js'

test.each<[string, JoltBackendOptions, number]>([
  ['the SIMD build', {}, 1],
  ['the default build', { build: 'default' }, 1.2],
  ['three threads', { threads: 3 }, 1],
  ['no stand-ins', without(STAND_IN_NAMES), 2.5],
])('with %s, a snapshot is small, and exact as a large pile comes and goes', async (_, options, megabytes) => {
  const { physics, world, spawn, ground, run } = await createContext(joltBackend(options), { maxBodies: 16_384 })
  const addPile = (side: number) =>
    Array.from({ length: side ** 3 }, (_, i) =>
      spawn({
        shape: box(),
        position: [i % side, Math.floor(i / side ** 2) + 0.6, Math.floor(i / side) % side],
        body: {},
      }),
    )
  const play = () => [run(12), getStateHash(physics)][1]
  ground()
  const few = addPile(3)
  const unstepped = takeSnapshot(physics)
  const afterUnstepped = play()
  const small = takeSnapshot(physics)
  expect(small.byteLength).toBeLessThan(megabytes * 1e6)
  const afterSmall = play()
  for (const cube of few) removeEntity(world, cube)
  addPile(7)
  run(8)
  const large = takeSnapshot(physics)
  const afterLarge = play()

  const replays = [small, unstepped, large, small].map((snapshot) => [restoreSnapshot(physics, snapshot), play()][1])
  expect(replays).toEqual([afterSmall, afterUnstepped, afterLarge, afterSmall])
})
