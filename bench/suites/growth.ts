import { type Backend, getStats, spawnMany } from '@bitphys/core'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { addBody, build, createStage } from '../frame/engines/bitphys.js'
import { swarm } from '../frame/scenes/crowds.js'
import { backends, interleave, percentile, printTable, time } from '../harness.js'

const COUNTS = [1000, 10_000, 50_000]
const CHURN = 1000
const MICROSECONDS = 1000

/** Microseconds for each body: to add it alone and with `spawnMany`, to change its damping, of our own share of a frame, and to remove it. */
async function measureBodies(backend: Backend, count: number): Promise<number[]> {
  const plan = swarm(count)
  const empty = await createStage(plan, backend)
  let entities: number[] = []
  const adding = time(() => {
    entities = plan.bodies.map((body) => addBody(empty, body, false, true))
    empty.tick()
  })
  const removing = time(() => {
    for (const entity of entities) removeEntity(empty.world, entity)
    empty.tick()
  })
  const { Collider, Rigidbody } = empty.components
  const components = [Collider.with({ shape: plan.bodies[0].shape }), Rigidbody.with({ canSleep: false })]
  const positions = new Float32Array(plan.bodies.flatMap((body) => body.position))
  const linearVelocities = new Float32Array(plan.bodies.flatMap((body) => body.velocity ?? [0, 0, 0]))
  const spawning = time(() => {
    entities = spawnMany(empty, components, { positions, linearVelocities })
    empty.tick()
  })
  const damped = Rigidbody.with({ linearDamping: 0.1 })
  const tuning = time(() => {
    for (const entity of entities) addComponent(empty.world, entity, damped)
    empty.tick()
  })
  empty.dispose()

  const { physics, step } = await build(plan, backend, true)
  const shares = Array.from({ length: 40 }, () => time(step) - getStats(physics).stepTime * 1000)
  physics.dispose()
  return [adding, spawning, tuning, percentile(shares, 0.5), removing].map(
    (milliseconds) => (milliseconds * MICROSECONDS) / count,
  )
}

/** Microseconds for each child collider of one body: to add, move and remove it. */
async function measureChildren(backend: Backend, count: number): Promise<number[]> {
  const physics = await createStage(swarm(0), backend)
  const { world } = physics
  const { Transform, Parent, Collider, Rigidbody } = physics.components
  const root = addEntity(world, Transform, Rigidbody.with({ motion: 'kinematic' }))
  const setters = [Parent.with({ entity: root }), Collider.with({ shape: { type: 'sphere', radius: 0.5 } })]
  const children: number[] = []
  const steps = [
    () =>
      swarm(count).bodies.map(({ position }) =>
        children.push(addEntity(world, Transform.with({ position }), ...setters)),
      ),
    () => children.map((child) => Transform.positionY[child]++),
    () => children.map((child) => removeEntity(world, child)),
  ]
  const costs = steps.map((step) => (time(() => [step(), physics.tick()]) * MICROSECONDS) / count)
  physics.dispose()
  return costs
}

/** Milliseconds a frame of 10,000 bodies, and with 1,000 of them replaced on every tick. */
async function measureChurn(backend: Backend): Promise<number[]> {
  const plan = swarm(10_000)
  const [calm, busy] = [await build(plan, backend), await build(plan, backend)]
  let next = 0
  function churn(): void {
    for (let i = 0; i < CHURN; i++, next = (next + 1) % plan.bodies.length) {
      removeEntity(busy.physics.world, busy.entities[next])
      busy.entities[next] = addBody(busy.physics, plan.bodies[next], false, false)
    }
    busy.step()
  }
  const timings = interleave([calm.step, churn], { warmUp: 20, turns: 6, framesPerTurn: 10 })
  for (const { physics } of [calm, busy]) physics.dispose()
  return timings.map((timing) => timing.median)
}

/** Whether costs grow linearly: then each column is level. */
export async function run(): Promise<void> {
  const [bodies, children, churn]: (string | number)[][][] = [[], [], []]
  for (const backend of backends) {
    // The first run compiles the code.
    await measureBodies(backend, COUNTS[1])
    await measureChildren(backend, COUNTS[1])
    for (const count of COUNTS) bodies.push([backend.name, count, ...(await measureBodies(backend, count))])
    for (const count of COUNTS.slice(0, 2))
      children.push([backend.name, count, ...(await measureChildren(backend, count))])
    churn.push([backend.name, ...(await measureChurn(backend))])
  }
  printTable(
    'Microseconds for each body',
    ['', 'bodies', 'add', 'spawnMany', 'damp', 'our share of a frame', 'remove'],
    bodies,
  )
  printTable('Microseconds for each child of one body', ['', 'children', 'add', 'move', 'remove'], children)
  printTable('Milliseconds a frame of 10,000 bodies', ['', 'steady', '1,000 in and out a tick'], churn)
}
