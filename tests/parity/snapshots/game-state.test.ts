import {
  createPhysics,
  getStateHash,
  includeInSnapshots,
  installImpactDamage,
  restoreSnapshot,
  setParent,
  takeSnapshot,
} from '@bitphys/core'
import {
  addComponent,
  addEntity,
  createEntityIndex,
  createRelation,
  createWorld,
  entityExists,
  getAllEntities,
  getRelationTargets,
  Hierarchy,
  hasComponent,
  Not,
  Or,
  observe,
  onAdd,
  onRemove,
  query,
  removeComponent,
  removeEntity,
  withAutoRemoveSubject,
} from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, createContext, seededRandom } from '../context.js'

const [backend] = backends

test('one call includes a store of typed arrays, plain arrays or objects, and other stores keep their values', async () => {
  const { physics, world } = await createContext(backend)
  const Ammo = {
    rounds: new Uint8Array(7),
    heat: new Float64Array(7),
    name: [],
    odd: new Int16Array(new ArrayBuffer(16), 2, 5),
  }
  const Inventory = []
  const Sparkle = { age: new Float32Array(7) }
  includeInSnapshots(physics, Ammo)
  includeInSnapshots(physics, Inventory)
  const gun = addEntity(world, Ammo, Inventory, Sparkle)
  const bag = { items: ['key'], gold: 3 }
  Object.assign(Inventory, { [gun]: bag })
  for (const field of Object.values(Ammo)) field[gun] = 5
  Ammo.rounds[6] = 9
  const before = structuredClone({ Ammo, Inventory })
  const snapshot = takeSnapshot(physics)

  for (const field of Object.values(Ammo)) field.fill(1)
  Ammo.name[3] = 'later'
  bag.items.push('sword')
  Inventory[gun] = { items: [] }
  Sparkle.age[gun] = 2
  removeEntity(world, gun)
  restoreSnapshot(physics, snapshot)
  expect({ Ammo, Inventory }).toEqual(before)
  expect(Inventory[gun]).toBe(bag)
  expect([hasComponent(world, gun, Sparkle), Sparkle.age[gun]]).toEqual([true, 2])
})

test('values come back in place: fields in their order, maps, sets and cycles. Instances are only referred to.', async () => {
  const { physics } = await createContext(backend)
  class Sound {
    plays = 0
  }
  const game = {
    score: 1,
    '': 0,
    wave: 2,
    timers: new Map([['a', { left: 1 }]]),
    seen: new Set([1, 2]),
    sound: new Sound(),
  }
  game.self = game
  let seed = 7
  includeInSnapshots(physics, game)
  includeInSnapshots(physics, { save: () => seed, restore: (saved) => (seed = saved) })
  const keys = Object.keys(game)
  const snapshot = takeSnapshot(physics)

  Reflect.deleteProperty(game, 'score')
  Reflect.deleteProperty(game, '')
  Object.assign(game, { boss: true, score: 9, wave: 3 })
  game.timers.get('a').left = 0
  game.timers.set('b', { left: 2 })
  game.seen.delete(1)
  game.seen.add(1)
  game.sound.plays++
  seed = 8
  restoreSnapshot(physics, snapshot)
  expect(Object.keys(game)).toEqual(keys)
  expect([game.score, game.wave, [...game.timers], [...game.seen]]).toEqual([1, 2, [['a', { left: 1 }]], [1, 2]])
  expect([seed, game.sound.plays]).toEqual([7, 1])
  expect(() => includeInSnapshots(physics, 3)).toThrow(/includeInSnapshots: state must be an object/)
})

test('what was included after a snapshot goes back to how it was then, and stays included', async () => {
  const { physics } = await createContext(backend)
  const early = takeSnapshot(physics)
  const game = { score: 1 }
  includeInSnapshots(physics, game)
  game.score = 2
  restoreSnapshot(physics, early)
  expect(game.score).toBe(1)
  game.score = 3
  const late = takeSnapshot(physics)
  game.score = 4
  restoreSnapshot(physics, late)
  expect(game.score).toBe(3)
})

test.each([1, 2, 3])(
  'queries and relations replay in the same order, also those first asked for later (seed %i)',
  async (seed) => {
    const { physics, world } = await createContext(backend)
    const tags = Array.from({ length: 35 }, () => ({}))
    const [A, B, C] = [tags[0], tags[1], tags[34]]
    const Owner = createRelation(withAutoRemoveSubject)
    for (const tag of tags) removeEntity(world, addEntity(world, tag))

    function churn(random: () => number, rounds: number, terms) {
      const seen = []
      for (let round = 0; round < rounds; round++) {
        const pick = (list) => list[Math.floor(random() * list.length)]
        const added = addEntity(world, pick([A, B, C]))
        const entity = pick(getAllEntities(world))
        pick([
          () => removeEntity(world, entity),
          () => addComponent(world, entity, pick([A, B, C])),
          () => removeComponent(world, entity, pick([A, B, C])),
          () => entity !== added && addComponent(world, added, Owner(entity)),
        ])()
        if (round % 7 === 6) seen.push(added, [...query(world, pick(terms))])
      }
      return [seen, getAllEntities(world).map((entity) => [entity, getRelationTargets(world, entity, Owner)])]
    }
    const older = [[A], [A, Not(B)]]
    const newer = [...older, [B], [Or(A, C)], [C, Not(A)], [B, Hierarchy(Owner)]]
    churn(seededRandom(seed), 60, older)
    const snapshot = takeSnapshot(physics)
    const first = churn(seededRandom(seed + 10), 150, newer)
    restoreSnapshot(physics, snapshot)
    churn(seededRandom(seed + 20), 150, newer)
    restoreSnapshot(physics, snapshot)
    expect(churn(seededRandom(seed + 10), 150, newer)).toEqual(first)
  },
)

test("bitECS's observers stay in pairs, and what they change is undone", async () => {
  const errors = []
  const { physics, world, spawn, Collider, Transform } = await createContext(backend, {
    onError: (error) => errors.push(error),
  })
  const Gold = { coins: new Int32Array(9) }
  includeInSnapshots(physics, Gold)
  const heard = []
  observe(world, onAdd(Gold), (entity) => {
    heard.push(`+${entity} at ${Transform.positionX[entity]}`)
    Gold.coins[entity] = 0
  })
  observe(world, onRemove(Gold), (entity) => {
    heard.push(`-${entity} at ${Transform.positionX[entity]}`)
    spawn({ shape: box() })
  })
  const chest = (x: number) => {
    const entity = spawn({ shape: box(), position: [x, 0, 0] })
    addComponent(world, entity, Gold)
    Gold.coins[entity] = x
    return entity
  }
  const [kept, lost] = [chest(10), chest(20)]
  const snapshot = takeSnapshot(physics)
  const hash = getStateHash(physics)
  removeEntity(world, lost)
  expect(chest(30)).toBe(lost)
  const later = chest(40)
  observe(world, onRemove(Collider, Gold), (entity) => entity === later && Gold.missing.field)

  heard.length = 0
  restoreSnapshot(physics, snapshot)
  expect(heard).toEqual([`-${lost} at 30`, `-${later} at 40`, `+${lost} at 20`])
  expect([getAllEntities(world), Gold.coins[lost], entityExists(world, later)]).toEqual([[kept, lost], 20, false])
  expect(getStateHash(physics)).toBe(hash)
  expect(errors).toEqual([expect.objectContaining({ code: 'callback-failed', entity: later })])
})

test('a world that shares its ids with another is refused', async () => {
  const index = createEntityIndex()
  const physics = await createPhysics(createWorld(index), { backend, maxBodies: 8, maxEntities: 8 })
  addEntity(createWorld(index))
  expect(() => takeSnapshot(physics)).toThrow(/shares its entity index/)
  physics.dispose()
})

test('the hash is equal for equal states, and tells apart those that differ', async () => {
  async function build() {
    const context = await createContext(backend)
    const { Health } = installImpactDamage(context.physics)
    const Gold = { coins: new Int32Array(9) }
    const game = { name: 'a', list: [1, 2] }
    for (const state of [Gold, game]) includeInSnapshots(context.physics, state)
    const [a, b] = [0, 2].map((x) => context.spawn({ shape: box(), position: [x, 0, 0], body: {} }))
    for (const component of [Health, Gold]) addComponent(context.world, a, component)
    return { ...context, Health, Gold, game, a, b }
  }
  const [one, two] = [await build(), await build()]
  const { physics, world, Transform, Rigidbody, Health, Gold, game, a, b } = one
  removeEntity(two.world, two.spawn({ shape: box(3), position: [1, 2, 3] }))
  two.Gold.coins[two.b] = 5
  const hash = getStateHash(physics)
  expect(getStateHash(two.physics)).toBe(hash)

  const snapshot = takeSnapshot(physics)
  const changes = [
    () => Transform.positionX.set([2, 0], a),
    () => Rigidbody.angularVelocityZ.set([1e-30], b),
    () => Health.current[a]--,
    () => Gold.coins[a]++,
    () => removeComponent(world, b, Rigidbody),
    () => setParent(physics, b, a),
    () => game.list.reverse(),
    () => Object.assign(game, { name: 'b' }),
  ]
  const hashes = changes.map((change) => {
    restoreSnapshot(physics, snapshot)
    change()
    return getStateHash(physics)
  })
  expect(new Set([hash, ...hashes]).size).toBe(changes.length + 1)
})
