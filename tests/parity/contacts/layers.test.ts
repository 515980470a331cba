import * as core from '@bitphys/core'
import { addComponent, addEntity, addPrefab, getAllEntities, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, type Context, createContext, onEachBackend, seededRandom, sphere } from '../context.js'

const down = (x: number) => ({ origin: [x, 5, 0], direction: [0, -1, 0] })
const numbered = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix} ${index}`)

/** A ball that lies on the ground. */
function join({ spawn }: Context, x: number, collider: core.ColliderSettings) {
  return spawn({ shape: sphere(), position: [x, 0.5, 0], collider, body: {} })
}

/** Names and drops so many layers that every free number passes to another. */
function churn({ world, Collider }: Context) {
  for (const layer of numbered('passing', 260)) removeEntity(world, addEntity(world, Collider.with({ layer })))
}

/** Puts a ball on every layer that there is room for, from x = 2 on. */
function fill(context: Context) {
  const balls: number[] = []
  expect(() => {
    for (const layer of numbered('filler', 128))
      balls.push(join(context, 2 + 0.7 * balls.length, { layer, sensor: true }))
  }).toThrow(/would be one more than the 128 layers/)
  return balls
}

onEachBackend('layers', (backend) => {
  test('serve thousands of players who come and go, the same after a rewind', async () => {
    const context = await createContext(backend)
    const { world, physics, run, position } = context
    const floor = context.ground({ layer: 'floor' })
    const { events } = context.listen({ entity: floor })
    const SEATS = 100
    type Player = { ball: number; layer: string; falls: boolean }
    /** Each round, players take over some seats. The floor ignores a third of them. */
    function play(seats: Player[], firstRound: number, rounds: number, seed: number) {
      const random = seededRandom(seed)
      const log: unknown[] = []
      for (let round = firstRound; round < firstRound + rounds; round++) {
        const share = round % 5 === 0 ? 1 : 0.5
        const taken = Array.from({ length: SEATS }, (_, seat) => seat).filter(() => random() < share)
        const left = taken.flatMap((seat) => seats[seat] ?? [])
        const ignoreAllOf = (players: Player[]) =>
          addComponent(
            world,
            floor,
            context.Collider.with({ ignores: players.flatMap((p) => (p.falls ? p.layer : [])) }),
          )
        for (const { ball } of left) removeEntity(world, ball)
        ignoreAllOf(seats.filter((player) => !left.includes(player)))
        for (const seat of taken) {
          const layer = `player ${seat} of round ${round} with seed ${seed}`
          seats[seat] = { ball: join(context, 1.5 * seat - 75, { layer }), layer, falls: random() < 1 / 3 }
        }
        ignoreAllOf(seats)
        events.length = 0
        run(5)

        const heard = (type: string) => events.flatMap((event) => (event.type === type ? event.otherLayer : [])).sort()
        const standing = (players: Player[]) => players.flatMap(({ layer, falls }) => (falls ? [] : layer)).sort()
        expect(heard('removed')).toEqual(standing(left))
        expect(heard('added')).toEqual(standing(taken.map((seat) => seats[seat])))
        expect(seats.map(({ ball }) => position(ball)[1] < 0.48)).toEqual(seats.map(({ falls }) => falls))
        log.push(core.getStateHash(physics))
      }
      return log
    }

    const seats: Player[] = []
    play(seats, 0, 12, 1)
    const snapshot = core.takeSnapshot(physics)
    const straight = play([...seats], 12, 8, 2)
    core.restoreSnapshot(physics, snapshot)
    play([...seats], 12, 8, 3)
    core.restoreSnapshot(physics, snapshot)
    expect(play([...seats], 12, 8, 2)).toEqual(straight)
  })

  test('keep their meaning for a caster, a listener, a setter and a projectile that outlast them', async () => {
    const context = await createContext(backend, { gravity: [0, 0, 0] })
    const { world, physics, run, spawn, Collider, Transform } = context
    const first = join(context, 0, { layer: 'red' })
    const onlyRed = core.createCaster(physics, { layers: ['red'], sensors: true })
    const notRed = core.createCaster(physics, { ignoreLayers: ['red'], sensors: true, shape: sphere(0.01) })
    const { events } = context.listen({ layer: 'red' })
    const setter = Collider.with({ shape: sphere(), layer: 'red', sensor: true })
    const hits: number[] = []
    const shot = { layers: ['red'], sensors: true, onHit: ({ entity }: core.ProjectileHit) => hits.push(entity) }
    const { Projectile } = core.installProjectiles(physics)
    const bullet = addEntity(world, Transform.with({ position: [-9, 0.5, 0] }), Projectile.with(shot))
    const cast = (caster: core.Caster, x: number) => caster([x, 5, 0], [0, -1, 0], 9)?.entity
    expect([cast(onlyRed, 0), cast(notRed, 0)]).toEqual([first, undefined])
    const withRed = core.takeSnapshot(physics)

    removeEntity(world, first)
    const fillers = fill(context)
    expect(fillers.length).toBe(127)
    run(1)
    expect(fillers.map((_, at) => cast(onlyRed, 2 + 0.7 * at))).toEqual(fillers.map(() => undefined))
    expect(fillers.map((_, at) => cast(notRed, 2 + 0.7 * at))).toEqual(fillers)
    expect(events).toEqual([])

    // It comes back with another number, at the far end of the row.
    const red = spawn({ position: [2 + 0.7 * 126, 0.5, 0] })
    expect(() => addComponent(world, red, setter)).toThrow("Collider.layer 'red' would be one more")
    removeEntity(world, fillers[126])
    addComponent(world, red, setter)
    addComponent(world, bullet, Projectile.with({ velocity: [9000, 0, 0] }))
    run(1)
    expect([cast(onlyRed, 2 + 0.7 * 126), cast(notRed, 2 + 0.7 * 126)]).toEqual([red, undefined])
    expect(events.map((event) => [event.type, event.self, event.other])).toEqual([['added', fillers[125], red]])
    expect(hits).toEqual([red])

    core.restoreSnapshot(physics, withRed)
    expect([cast(onlyRed, 0), cast(notRed, 0)]).toEqual([first, undefined])
  })

  test('are kept by what names them without being simulated, and by nothing else', async () => {
    const context = await createContext(backend)
    const { world, physics, run, position, Collider, Transform } = context
    const { Ragdoll } = core.installRagdolls(physics)
    const { Character } = core.installCharacters(physics)
    const { GravityField } = core.installFields(physics)
    const floor = context.ground({ ignores: ['ghost'] })
    const prefab = addPrefab(world)
    addComponent(world, prefab, Collider.with({ shape: sphere(), layer: 'of a prefab' }))
    const disabled = join(context, -2, { layer: 'disabled', enabled: false })
    const definition = { parts: [{ name: 'hip', shape: sphere(), mass: 9, position: [0, 0.5, 0] }], joints: [] }
    const at = (x: number) => Transform.with({ position: [x, 0, 0] })
    const doll = addEntity(world, at(-4), Ragdoll.with({ definition, whileLimp: { layer: 'limp' } }))
    const hero = addEntity(world, at(-6), Character.with({ layer: 'hero', ignores: ['ghost'] }))
    const lift = context.spawn({ shape: box(99), collider: { sensor: true, collidesWith: ['light'] } })
    addComponent(world, lift, GravityField.with({ direction: [0, 1, 0] }))
    const release = core.reserveLayers(physics, ['reserved'])
    for (const name of numbered('asked for', 200)) {
      core.raycast(physics, { ...down(0), layers: [name] })
      physics.addContactListener({}, { layer: name })
      Collider.with({ layer: name })
    }
    churn(context)

    const fillers = fill(context)
    expect(fillers.length).toBe(128 - 8)
    expect(() => addEntity(world, Ragdoll.with({ whileLimp: { layer: 'new' } }))).toThrow("Ragdoll's layer 'new'")
    expect(() => addComponent(world, hero, Character.with({ layer: 'new', ignores: ['hero'] }))).toThrow('128 layers')
    expect(() => addComponent(world, floor, Collider.with({ layer: 'new', enabled: false }))).toThrow('128 layers')
    expect(core.getSettings(physics, floor, Collider)).toMatchObject({ layer: 'default', enabled: true })
    // The last collider on a layer may change to a new one.
    addComponent(world, disabled, Collider.with({ layer: 'new' }))
    core.activateRagdoll(physics, doll)
    const balls = ['ghost', 'light', 'reserved'].map((layer, index) => join(context, -10 - 2 * index, { layer }))
    run(20)
    expect(balls.map((ball) => Math.round(position(ball)[1] - 0.5))).toEqual([-1, 1, 0])
    expect(core.raycast(physics, { ...down(-4), layers: ['limp'] })).not.toBeNull()
    expect(core.getSettings(physics, hero, Character)?.layer).toBe('hero')

    release()
    for (const entity of getAllEntities(world)) removeEntity(world, entity)
    expect(fill(context).length).toBe(127)
  })

  test('have their old names in the past, and in contacts that have yet to end', async () => {
    const context = await createContext(backend)
    const { world, physics, run, Collider } = context
    core.keepHistory(physics, { ticks: 10 })
    context.ground()
    const ball = join(context, 0, { layer: 'old' })
    const listeners = ['old', 'new'].map((layer) => context.listen({ layer }))
    run(3)
    addComponent(world, ball, Collider.with({ layer: 'new' }))
    churn(context)
    const fillers = fill(context)
    const otherLayers: string[] = []
    core.forEachContact(physics, ({ otherLayer }) => otherLayers.push(otherLayer))
    expect(otherLayers).toEqual(['old'])
    run(2)
    expect(listeners.map((listener) => listener.story())).toEqual(['added removed', 'added'])
    expect(listeners[0].of('removed')[0].otherLayer).toBe('old')

    const sees = (layers: string[], tick: number) => core.raycast(physics, { ...down(0), layers, tick })?.entity
    expect([sees(['old'], 2), sees(['new', ...numbered('filler', fillers.length)], 2)]).toEqual([ball, undefined])
    expect([sees(['old'], 4), sees(['new'], 4)]).toEqual([undefined, ball])
  })

  test('can pass to others in the middle of the callbacks', async () => {
    const context = await createContext(backend)
    const { world, physics, run } = context
    const floor = context.ground()
    const names = numbered('leaver', 3)
    const balls = names.map((layer, at) => join(context, 2 * at, { layer }))
    const heard: string[] = []
    const removed = ({ otherLayer }: core.Contact) => {
      heard.push(otherLayer)
      churn(context)
    }
    physics.addContactListener({ removed }, { entity: floor })
    run(2)
    for (const ball of balls) removeEntity(world, ball)
    run(1)
    expect(heard).toEqual(names)
  })

  test('of a whole match are replaced by one network state', async () => {
    const [server, client] = [await createContext(backend), await createContext(backend)]
    server.ground()
    for (const match of ['first', 'second', 'third']) {
      const names = numbered(match, 120)
      const balls = names.map((layer, at) => join(server, 1.5 * at - 90, { layer }))
      server.run(1)
      core.applyState(client.physics, core.captureState(server.physics))
      client.run(1)
      const found = names.map((layer) =>
        core.overlapShape(client.physics, { shape: box(99), position: [0, 0, 0], layers: [layer] }),
      )
      expect(found.map((entities) => entities.map((entity) => client.position(entity)[0]))).toEqual(
        names.map((_, at) => [1.5 * at - 90]),
      )
      for (const ball of balls) removeEntity(server.world, ball)
    }
  })
})
