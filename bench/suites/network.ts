import {
  applyState,
  captureState,
  createPhysics,
  decodeState,
  encodeState,
  installCharacters,
  installProjectiles,
  installRagdolls,
  keepHistory,
  type NetworkState,
  type Physics,
  raycast,
  takeSnapshot,
  type Vec3,
} from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addEntity, createWorld } from 'bitecs'
import { percentile, printTable, seededRandom } from '../harness.js'

/** 20 states a second, each against a baseline that is 100 ms old. */
const TICKS_PER_STATE = 3
const BASELINE_AGE = 2
const STATES = 30
const HISTORY_TICKS = 30

type Spawn = (physics: Physics, position: Vec3, random: () => number) => void

const crate =
  (moves: boolean): Spawn =>
  ({ world, components: { Transform, Collider, Rigidbody } }, [x, , z], random) => {
    const vector = (reach: number): number[] => [0, 1, 2].map(() => (moves ? reach * (2 * random() - 1) : 0))
    addEntity(
      world,
      Transform.with({ position: [x, moves ? 30 : 0.25, z] }),
      Collider.with({ shape: { type: 'box', halfExtents: [0.25, 0.25, 0.25] } }),
      Rigidbody.with({ linearVelocity: vector(2), angularVelocity: vector(4), gravityScale: moves ? 0.2 : 1 }),
    )
  }

const definition = ragdollFromSkeleton(createDummy())
const KINDS: Record<string, Spawn> = {
  'sleeping crate': crate(false),
  'tumbling crate': crate(true),
  'walking character'(physics, position) {
    const settings = installCharacters(physics).Character.with({ move: [1.3, 0, 2.1] })
    addEntity(physics.world, physics.components.Transform.with({ position }), settings)
  },
  projectile(physics, [x, , z]) {
    const settings = installProjectiles(physics).Projectile.with({ velocity: [30, 40, 5], lifetime: 9 })
    addEntity(physics.world, physics.components.Transform.with({ position: [x, 1, z] }), settings)
  },
  [`falling ragdoll of ${definition.parts.length} parts`](physics, [x, , z]) {
    const settings = installRagdolls(physics).Ragdoll.with({ definition, limp: true })
    addEntity(physics.world, physics.components.Transform.with({ position: [x, 60, z] }), settings)
  },
}

async function createScene(spawn: Spawn, count: number): Promise<Physics> {
  const physics = await createPhysics(createWorld(), { backend: joltBackend(), maxBodies: 4096 })
  const { Transform, Collider } = physics.components
  const floor = Collider.with({ shape: { type: 'box', halfExtents: [200, 1, 200] } })
  addEntity(physics.world, Transform.with({ position: [0, -1, 0] }), floor)
  const random = seededRandom(1)
  for (let i = 0; i < count; i++)
    spawn(physics, [(i % 45) * 3 + random(), 0, Math.floor(i / 45) * 3 + random()], random)
  for (let tick = 0; tick < 60; tick++) physics.tick()
  return physics
}

/** Collects the processor time of calls, which other programs disturb less than they do the clock. */
class Stopwatch {
  private readonly samples = new Map<string, number[]>()

  time<Result>(name: string, run: () => Result): Result {
    const start = process.cpuUsage()
    const result = run()
    const { user, system } = process.cpuUsage(start)
    this.samples.set(name, [...(this.samples.get(name) ?? []), (user + system) / 1000])
    return result
  }

  /** In milliseconds. */
  median(name: string): number {
    return percentile(this.samples.get(name) ?? [], 0.5)
  }
}

/** A client that does not predict, so that all that moves needs correcting. */
async function measureStates(spawn: Spawn, count: number): Promise<number[]> {
  const [server, client] = [await createScene(spawn, count), await createScene(spawn, 0)]
  const watch = new Stopwatch()
  const sent: NetworkState[] = []
  const received = new Map<number, NetworkState>()
  const sizes: number[] = []
  for (let round = 0; round < STATES; round++) {
    const state = watch.time('capture', () => captureState(server))
    const bytes = watch.time('encode', () => encodeState(state, sent.at(-BASELINE_AGE)))
    const copy = watch.time('decode', () => decodeState(client, bytes, (serial) => received.get(serial)))
    watch.time('apply', () => applyState(client, copy))
    sent.push(state)
    received.set(copy.serial, copy)
    sizes.push(bytes.length / count)
    for (let tick = 0; tick < TICKS_PER_STATE; tick++) server.tick()
    client.tick()
  }
  for (const physics of [server, client]) physics.dispose()
  return [
    sizes[0],
    percentile(sizes, 0.5),
    ...['capture', 'encode', 'decode', 'apply'].map((name) => watch.median(name)),
  ]
}

async function measureHistory(count: number): Promise<number[]> {
  const worlds = [await createScene(crate(true), count), await createScene(crate(true), count)]
  const [plain, kept] = worlds
  const watch = new Stopwatch()
  keepHistory(kept, { ticks: HISTORY_TICKS })
  const RAYS = 20
  const castRays = (tick?: number): void => {
    for (let i = 0; i < RAYS; i++) raycast(kept, { origin: [-5, 28, i / 2], direction: [1, 0, 0], tick })
  }
  for (let tick = 0; tick < 120; tick++) {
    for (const [index, physics] of worlds.entries()) watch.time(`tick ${index}`, () => physics.tick())
    watch.time('now', () => castRays())
    watch.time('past', () => castRays(Math.max(kept.ticks - 12.5, 60)))
  }
  const megabytes = (takeSnapshot(kept).byteLength - takeSnapshot(plain).byteLength) / 1e6
  for (const physics of worlds) physics.dispose()
  const rays = ['now', 'past'].map((name) => (1000 * watch.median(name)) / RAYS)
  return [watch.median('tick 0'), watch.median('tick 1'), ...rays, megabytes]
}

export async function run(): Promise<void> {
  const rows: (string | number)[][] = []
  for (const [name, spawn] of Object.entries(KINDS)) {
    // The first runs only compile the code.
    for (let run = 0; run < 3; run++) await measureStates(spawn, 20)
    for (const count of name.includes('crate') ? [200, 2000] : [20]) {
      rows.push([name, count, ...(await measureStates(spawn, count))])
    }
  }
  const columns = ['first (B each)', 'later (B each)', 'capture (ms)', 'encode', 'decode', 'apply']
  printTable('States', ['', 'count', ...columns], rows)
  printTable(
    `A history of ${HISTORY_TICKS} ticks`,
    ['tumbling crates', 'tick (ms)', 'with history', 'ray now (µs)', '12.5 ticks ago', 'memory (MB)'],
    [
      [200, ...(await measureHistory(200))],
      [2000, ...(await measureHistory(2000))],
    ],
  )
}
