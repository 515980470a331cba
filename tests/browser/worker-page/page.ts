import { PhysicsError } from '@bitphys/core'
import { connectPhysics } from '@bitphys/core/worker'
import { createThreeSync } from '@bitphys/three-sync'
import { BoxGeometry, InstancedMesh } from 'three'

const startWorker = () => new Worker(new URL('world.ts', import.meta.url), { type: 'module' })
const describe = (error) => [error instanceof PhysicsError, error.code, error.field ?? error.message]

async function play() {
  const [errors, events] = [[], []]
  const remote = await connectPhysics(startWorker(), { onError: (error) => errors.push(describe(error)) })
  const view = createThreeSync(remote)
  const mesh = new InstancedMesh(new BoxGeometry(), undefined, 200)
  let landings = 0
  remote.addEntityListener({ added: (entity, { index }) => view.bindInstance(entity, mesh, index) })
  remote.addContactListener({ added: () => landings++ })
  remote.onEvent(({ backend, threads }) => events.push([backend, threads]))

  async function runUntil(isDone: () => boolean) {
    while (!isDone()) {
      await new Promise(requestAnimationFrame)
      remote.update(1 / 30)
      view.update()
    }
  }
  await runUntil(() => remote.ticks > 30)
  for (const action of ['stats', 'swap', 'throw', 'reject']) {
    const answers = events.length + errors.length
    remote.send(action)
    await runUntil(() => events.length + errors.length > answers)
  }
  remote.dispose()
  return { landings, last: [...mesh.instanceMatrix.array.slice(-4, -1)], events, errors }
}

Object.assign(globalThis, {
  play,
  loadNoEngine: () => connectPhysics(startWorker(), { data: '/missing.wasm' }).catch(describe),
  loadBadScript() {
    const script = new Blob(["await Promise.reject(new Error('no level'))"], { type: 'text/javascript' })
    return connectPhysics(new Worker(URL.createObjectURL(script), { type: 'module' })).catch(describe)
  },
  loadNoScript: () => connectPhysics(new Worker('/missing.js', { type: 'module' })).catch(describe),
})
