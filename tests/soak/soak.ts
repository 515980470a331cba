import { createHash } from 'node:crypto'
import {
  addBoundary,
  type Backend,
  createPhysics,
  getMotion,
  getStats,
  getWorldTransform,
  includeInSnapshots,
  loadScene,
  type Physics,
  restoreSnapshot,
  saveScene,
  takeSnapshot,
} from '@bitphys/core'
import { addEntity, createWorld, removeEntity } from 'bitecs'
import { seededRandom } from '../../bench/harness.js'
import { createActions, queryBySlot } from './actions.js'

/** Metres from the middle to the walls. The floor is 2 cm thick, and reaches well past the boundary. */
const REACH = 7
/** Metres. A body whose origin is this far down has gone through the floor, and is not just lying low. */
const THROUGH = -1.5
/** Ticks. */
const SWAP_INTERVAL = 700
const RELOAD_INTERVAL = 1100
/** A rewind goes back by up to this many. */
const HISTORY = 12
/** The chance of a rewind after each tick. */
const REWINDS = 0.04

function buildArena(physics: Physics) {
  const { Transform, Collider } = physics.components
  const add = (position: number[], shape) =>
    addEntity(physics.world, Transform.with({ position }), Collider.with({ shape }))
  const heights = Array.from({ length: 25 }, (_, sample) => 0.3 * Math.sin(sample * 2) + 0.1)
  addBoundary(physics, { min: [-REACH - 3, -100, -REACH - 3], max: [REACH + 3, 60, REACH + 3] })
  return [
    add([0, -0.01, 0], { type: 'box', halfExtents: [60, 0.01, 60] }),
    add([3, 0, 3], { type: 'heightfield', heights, columns: 5, rows: 5 }),
    ...[-REACH, REACH].flatMap((at) => [
      add([at, 3, 0], { type: 'box', halfExtents: [0.1, 3, REACH] }),
      add([0, 3, at], { type: 'box', halfExtents: [REACH, 3, 0.1] }),
    ]),
  ]
}

const keyOf = ({ self, other }) => `${self} ${other}`

/** Fails unless each pair's events spell `added persisted* removed`. Returns the pairs that are open. */
function checkEvents(physics: Physics, alsoDo: () => void) {
  const open = new Set<string>()
  const hear = (type: string) => (contact) => {
    const key = keyOf(contact)
    if (open.has(key) === (type === 'added'))
      throw new Error(`An unpaired ${type} of ${contact.self} and ${contact.other}`)
    if (!Number.isFinite(contact.impulse + contact.point[0] + contact.normal[0]))
      throw new Error('A contact is not finite')
    if (type === 'added') open.add(key)
    if (type === 'removed') open.delete(key)
    if (type !== 'persisted') alsoDo()
  }
  physics.addContactListener({ added: hear('added'), persisted: hear('persisted'), removed: hear('removed') })
  return open
}

/** Returns a hash of `earlier` and every pose. Fails on one that is not finite or has gone through the floor. */
function checkPoses(physics: Physics, earlier: string, tick: number) {
  const hash = createHash('sha256').update(earlier)
  for (const entity of queryBySlot(physics, [physics.components.Collider])) {
    const { position, rotation } = getWorldTransform(physics, entity)
    const pose = new Float64Array([...position, ...rotation])
    if (!pose.every(Number.isFinite)) throw new Error(`Entity ${entity} is at ${pose} on tick ${tick}`)
    const isSimulated =
      physics.components.Collider.enabled[physics.slotOf(entity)] && getMotion(physics, entity) !== 'static'
    if (position[1] < THROUGH && isSimulated) throw new Error(`Entity ${entity} is under the floor on tick ${tick}`)
    hash.update(pose)
  }
  return hash.digest('hex').slice(0, 16)
}

/**
 * Mixes everything for `ticks`, starting on the first backend and swapping between both. Throws at the first fault, and
 * returns a hash of all poses. `checkpoint` is called just before each swap. With `rewinds`, it also plays on with wrong
 * guesses at random, and goes back to an earlier tick.
 */
export async function soak(
  backends: Backend[],
  seed: number,
  ticks: number,
  { checkpoint = (_physics: Physics) => {}, rewinds = false, world = createWorld() } = {},
) {
  const onError = (error) => {
    // The only errors that the actions provoke in a tick are their NaNs.
    if (!Array.isArray(error.value) || !error.value.some(Number.isNaN)) throw error
  }
  const physics = await createPhysics(world, {
    backend: backends[0],
    maxBodies: 512,
    maxEntities: 2048,
    onError,
  })
  const game = { draws: seededRandom(seed)() * 2 ** 32, hash: '' }
  const random = () => seededRandom(game.draws++ * 7919)()
  const fixtures = buildArena(physics)
  const { act, roots } = createActions(physics, random, fixtures)
  const sometimes = (chance: number) => () => random() < chance && act()
  const open = checkEvents(physics, sometimes(0.02))
  physics.onTick(sometimes(0.05))
  physics.afterTick(sometimes(0.05))
  const clear = () => roots().map((entity) => removeEntity(physics.world, entity))
  includeInSnapshots(physics, [game, open])
  const whim = seededRandom(seed + 1)
  const history = Array.from({ length: rewinds ? HISTORY : 0 }, () => takeSnapshot(physics))
  let swappedAt = 0
  let reached = 0

  function play() {
    sometimes(0.2)()
    physics.tick()
  }

  function rewind() {
    const now = physics.ticks
    game.draws = Math.floor(whim() * 2 ** 32)
    for (let left = whim() * 8; left > 0; left--) [act, play].map((guess) => guess())
    const earliest = Math.max(swappedAt, reached - HISTORY + 1)
    restoreSnapshot(physics, history[Math.max(now - Math.floor(whim() * HISTORY), earliest) % HISTORY])
  }

  while (physics.ticks < ticks) {
    reached = Math.max(reached, physics.ticks)
    if (rewinds) takeSnapshot(physics, history[physics.ticks % HISTORY])
    if (rewinds && whim() < REWINDS) rewind()
    play()
    const tick = physics.ticks
    if (tick % 10 === 0) game.hash = checkPoses(physics, game.hash, tick)
    if (tick % SWAP_INTERVAL === 0) {
      checkpoint(physics)
      await physics.setBackend(backends[(tick / SWAP_INTERVAL) % backends.length])
      swappedAt = tick
    }
    if (tick % RELOAD_INTERVAL === 0) {
      const text = JSON.stringify(saveScene(physics, { filter: (entity) => !fixtures.includes(entity) }))
      clear()
      loadScene(physics, JSON.parse(text))
      // The pairs of the last load that have slept ever since are about to be removed.
    }
  }

  // Whatever the last callbacks add is cleared in turn, until only the arena is left.
  for (let calm = 0; calm < 2; calm = roots().length === 0 ? calm + 1 : 0) {
    clear()
    physics.tick()
  }
  const { bodies, shapes, contacts } = getStats(physics)
  physics.dispose()
  const left = [bodies, shapes, contacts, open.size].join()
  if (left !== `${fixtures.length},4,0,0`) throw new Error(`Bodies, shapes, contacts and open pairs left: ${left}`)
  return game.hash
}
