import {
  addBoundary,
  applyState,
  getParent,
  getRagdollState,
  getStateHash,
  isSleeping,
  type PhysicsError,
} from '@bitphys/core'
import { getComponent, hasComponent, query } from 'bitecs'
import { expect, test } from 'vitest'
import { createActions } from '../../soak/actions.js'
import { backends, box, expectNear, onEachBackend, seededRandom } from '../context.js'
import { installEverything } from '../scene/scene-fixture.js'
import { createPeers, type Peers } from './peers.js'

const STRESS = Number(process.env.STRESS ?? 1)
const SEEDS = Array.from({ length: STRESS }, (_, index) => index + 1)
const COMPONENTS = ['Collider', 'Rigidbody', 'Joint', 'Health', 'ImpactDamage', 'Character', 'Projectile']
const MORE_COMPONENTS = ['Destructible', 'Debris', 'Ragdoll', 'RagdollPart']
/** Above the rounding of velocities, which is the coarsest. */
const TOLERANCE = 2e-3

/** The soak's actions write NaN on purpose. */
function onError(error: PhysicsError) {
  if (!Array.isArray(error.value) || !error.value.some(Number.isNaN)) throw error
}

/** Adds the paths at which two values differ by more than rounding. */
function findDifferences(a, b, path: string, out: string[]) {
  if (typeof a === 'object' && a && b) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)]))
      findDifferences(a[key], b[key], `${path}.${key}`, out)
  } else if (a !== b && !(Math.abs(a - b) < TOLERANCE)) out.push(`${path}: ${a} and ${b}`)
}

/** Compares what a game can read of the two worlds, and returns the names of the components that it has met. */
function expectTwins({ server, client, twin }: Peers) {
  const [stores, twinStores] = [server, client].map(({ physics }) => installEverything(physics))
  const differences: string[] = []
  const met: string[] = []
  for (const name of ['Transform', ...COMPONENTS, ...MORE_COMPONENTS]) {
    const entities = [...query(server.world, [stores[name]])]
    expect([...query(client.world, [twinStores[name]])].sort(), name).toEqual(entities.map(twin).sort())
    if (entities.length > 0) met.push(name)
    for (const entity of name === 'Transform' ? [] : entities) {
      const own = getComponent(server.world, entity, stores[name])
      const other = getComponent(client.world, twin(entity), twinStores[name])
      if (name === 'Joint') Object.assign(own, { a: twin(own.a), b: own.b && twin(own.b) })
      // The corners of a hull come in any order.
      for (const settings of [own, other])
        if (settings.shape?.points) settings.shape = [...settings.shape.points].sort()
      findDifferences(own, other, `${entity} ${name}`, differences)
    }
  }
  for (const entity of query(server.world, [stores.Transform])) {
    const other = twin(entity)
    const parent = getParent(server.physics, entity)
    expect(getParent(client.physics, other)).toBe(parent && twin(parent))
    expectNear(client.position(other), server.position(entity), 3e-4)
    const turn = server.rotation(entity)
    expectNear(Math.abs(client.rotation(other).reduce((sum, part, k) => sum + part * turn[k], 0)), 1, 1e-6)
    if (hasComponent(server.world, entity, stores.Rigidbody)) {
      expect(isSleeping(client.physics, other), `sleep of ${entity}`).toBe(isSleeping(server.physics, entity))
    }
    if (hasComponent(server.world, entity, stores.Ragdoll)) {
      expect(getRagdollState(client.physics, other)).toBe(getRagdollState(server.physics, entity))
    }
  }
  expect(differences).toEqual([])
  return met
}

onEachBackend('a busy world', (backend) => {
  test.each(SEEDS)(
    'reaches a late joiner, and keeps correcting its wrong guesses (seed %i)',
    async (seed) => {
      const peers = await createPeers(backend, { onError }, backends[(seed + backends.indexOf(backend)) % 2])
      const { server, client, sync } = peers
      const random = seededRandom(seed)
      const fixtures = [server.ground()]
      for (const at of [-7, 7]) {
        fixtures.push(server.spawn({ shape: box(0.1, 3, 7), position: [at, 3, 0] }))
        fixtures.push(server.spawn({ shape: box(7, 3, 0.1), position: [0, 3, at] }))
      }
      addBoundary(server.physics, { min: [-40, -9, -40], max: [40, 60, 40] })
      const { act } = createActions(server.physics, random, fixtures)
      for (let tick = 0; tick < 60; tick++) {
        act()
        server.run(1)
      }
      sync()
      const guess = createActions(client.physics, random, fixtures.map(peers.twin)).act
      const met = new Set(expectTwins(peers))

      for (let round = 0; round < 35; round++) {
        for (let ticks = 1 + random() * 8; ticks > 0; ticks--) {
          if (random() < 0.5) act()
          if (random() < 0.3) guess()
          peers.runBoth(1)
        }
        const { state } = sync()
        for (const name of expectTwins(peers)) met.add(name)
        const hash = getStateHash(client.physics)
        expect(applyState(client.physics, state), `round ${round}`).toBe(false)
        expect(getStateHash(client.physics)).toBe(hash)
      }
      expect(met.size).toBeGreaterThanOrEqual(9)
    },
    60_000,
  )
})
