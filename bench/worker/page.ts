// Runs the scene that the address names twice: on the page and in a worker. Both hear contacts and write instances.

import { connectPhysics } from '@bitphys/core/worker'
import { joltBackend } from '@bitphys/jolt-backend'
import { createThreeSync } from '@bitphys/three-sync'
import { BoxGeometry, InstancedMesh } from 'three'
import { build } from '../frame/engines/bitphys.js'
import { DT } from '../frame/scene.js'
import { type Game, SCENES } from './scenes.js'

async function start(name: string) {
  const scene = SCENES[name]()
  const local = await build(scene, joltBackend())
  const worker = new Worker(new URL('world.ts', import.meta.url), { type: 'module' })
  const remote = await connectPhysics<Game>(worker, { data: name })
  const view = createThreeSync(remote)
  const mesh = new InstancedMesh(new BoxGeometry(), undefined, scene.bodies.length)
  const heard = { begun: 0, ended: 0 }
  remote.addEntityListener({ added: (entity, { index }) => view.bindInstance(entity, mesh, index) })
  remote.addContactListener({ added: () => void heard.begun++, removed: () => void heard.ended++ })
  let emptyFrames = 0

  /** Each runs a frame, and returns how many ticks it has drawn so far. */
  const frames = {
    empty: () => ++emptyFrames,
    page() {
      local.step()
      return local.physics.ticks
    },
    worker() {
      remote.update(DT)
      view.update()
      return remote.ticks
    },
  }

  /** Runs a frame for each picture of the display until `lastTick` is drawn, and resolves to the number of frames. */
  return (where: keyof typeof frames, lastTick: number) =>
    new Promise<number>((resolve) => {
      let count = 0
      requestAnimationFrame(function frame() {
        count++
        if (frames[where]() < lastTick) requestAnimationFrame(frame)
        else resolve(count)
      })
    })
}

Object.assign(globalThis, { starting: start(new URLSearchParams(location.search).get('scene') ?? '') })
