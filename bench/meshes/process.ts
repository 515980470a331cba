// Adds meshes to a running world of one contestant, in a process of its own, and prints the milliseconds as JSON.

import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout } from 'node:timers/promises'
import { prepareShape } from '@bitphys/core'
import type { Engine } from '../frame/engine.js'
import type { Ours } from '../frame/engines/bitphys.js'
import { CONTESTANTS, isName } from '../frame/engines/index.js'
import { readWasm } from '../frame/read-wasm.js'
import { GRAVITY, type Ray, type Scene } from '../frame/scene.js'
import { fixed, floor, sphere, terrain, times } from '../frame/scenes/parts.js'

/** For each mesh. */
export interface Times {
  /** Adding it, a step with a ball on it, and a ray at it. */
  blocked: number[]
  /** The longest that `prepareShape` kept the event loop waiting. */
  longestSlice: number[]
}

const MESHES = 6
const SPACING = 1000

const [name, triangles, prepares] = process.argv.slice(2)
if (!isName(name)) throw new Error(`No contestant is called ${name}`)
const cells = Math.round(Math.sqrt(Number(triangles) / 2))
const grounds = times(MESHES, (i) => {
  const shape = terrain(cells, 100 / cells, (x, z) => (1 + i / 10) * Math.sin(x / 6) * Math.cos(z / 5))
  return fixed(shape, [SPACING * (i + 1), 0, 0])
})
const balls = times(MESHES + 1, (i) => ({
  shape: sphere(0.5),
  position: [SPACING * i, 0.5, 0] satisfies Ray['origin'],
}))
const bodies = [floor(10), balls[0], ...grounds.flatMap((ground, i) => [ground, balls[i + 1]])]
const scene: Scene = { bodies, gravity: GRAVITY, warmUp: 0, frames: 0, agreement: {}, input: () => ({ rays: [] }) }
const create = await CONTESTANTS[name]()
const engine: Engine & Partial<Ours> = await create(scene, { heard: { begun: 0, ended: 0 }, readWasm })
const hit = { index: 0, distance: 0.5, normalY: 0.5 }

function addAndUse(index: number): number {
  const start = performance.now()
  engine.add(bodies[2 * index], 2 * index)
  engine.add(bodies[2 * index + 1], 2 * index + 1)
  engine.step()
  const isHit = engine.cast({ origin: [SPACING * index + 3, 10, 3], direction: [0, -1, 0], reach: 20 }, hit)
  if (!isHit) throw new Error(`${name} missed its ground`)
  return performance.now() - start
}

addAndUse(0)
for (let frame = 0; frame < 120; frame++) engine.step()
const result: Times = { blocked: [], longestSlice: [] }
for (const [i, { shape }] of grounds.entries()) {
  // The compiler's threads get time to finish, as between a game's frames.
  await setTimeout(100)
  if (prepares && engine.physics) {
    const delays = monitorEventLoopDelay({ resolution: 1 })
    delays.enable()
    await setTimeout(5)
    await prepareShape(engine.physics, shape)
    await setTimeout(5)
    delays.disable()
    result.longestSlice.push(delays.max / 1e6)
  }
  result.blocked.push(addAndUse(i + 1))
}
console.log(JSON.stringify(result))
process.exit()
