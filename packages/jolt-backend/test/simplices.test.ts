// The corners that a hull keeps for its next search are state: they must follow a snapshot, and not the order of pairs.

import { getStateHash, restoreSnapshot, takeSnapshot } from '@bitphys/core'
import { type JoltBackendOptions, joltBackend } from '@bitphys/jolt-backend'
import { expect, onTestFinished, test } from 'vitest'
import { createContext, seededRandom } from '../../../tests/parity/context.js'
import './always-share.js'

function rock(radius: number, height: number, random: () => number) {
  const points = Array.from({ length: 16 }, (_, at) => {
    const level = (at - 7.5) / 8
    const [across, angle] = [radius * Math.sqrt(1 - level * level), 2.4 * at + 0.5 * random()]
    return [across * Math.cos(angle), height * level, across * Math.sin(angle)]
  })
  return { type: 'hull', points: points.flat() } as const
}

/** The hashes of a run, and of its replay. The slab carries more rocks than its lists have room for. */
async function playTwice(options: JoltBackendOptions) {
  const { physics, spawn, ground, run } = await createContext(joltBackend(options))
  onTestFinished(() => physics.dispose())
  const random = seededRandom(9)
  ground()
  spawn({ shape: rock(2.5, 0.2, random), position: [0, 0.2, 0], body: {} })
  for (let index = 0; index < 100; index++) {
    const [x, y, z] = [(index % 5) - 2, Math.floor(index / 25) + 1.2, (Math.floor(index / 5) % 5) - 2]
    spawn({ shape: rock(0.3, 0.28, random), position: [0.62 * x, 0.6 * y, 0.62 * z], body: {} })
  }
  run(35)
  const snapshot = takeSnapshot(physics)
  const play = () => [run(25), getStateHash(physics)][1]
  const first = play()
  restoreSnapshot(physics, snapshot)
  return [first, play()]
}

test('a heap of hulls has the same bits after a restore, in both builds and on two threads', async () => {
  const [hash, replay] = await playTwice({})
  expect(replay).toEqual(hash)
  expect(await playTwice({ build: 'default' })).toEqual([hash, hash])
  expect(await playTwice({ threads: 2 })).toEqual([hash, hash])
})
