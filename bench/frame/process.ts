// Races one scene in a process of its own, so that no scene meets another's compiled code or garbage.

import { race } from './race.js'

const [scene, only] = process.argv.slice(2)

function measureMemory(): number {
  globalThis.gc?.()
  return process.memoryUsage.rss()
}

const results = await race(scene, { turns: 20, only: new RegExp(only ?? '.'), measureMemory })
// The published SIMD build's workers would keep the process alive.
process.send?.(results, () => process.exit())
