import {
  addImpulse,
  getStateHash,
  getStats,
  installDestructibles,
  installImpactDamage,
  isSleeping,
  onRestore,
  prePhysicsSystem,
  raycast,
  restoreSnapshot,
  takeSnapshot,
} from '@bitphys/core'
import { addComponent, addEntity, entityExists, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, type Context, createContext, expectNear, onEachBackend, sphere } from '../context.js'

const refusal = (code: string, words: string) =>
  expect.objectContaining({ code, message: expect.stringContaining(words) })

function addPile({ spawn }: Context, count: number) {
  const shapes = [box(0.3), sphere(0.3), box(0.2, 0.3, 0.4)]
  return Array.from({ length: count }, (_, i) =>
    spawn({
      shape: shapes[i % 3],
      position: [(i % 4) * 0.55 + i / 500, 1 + (i >> 4) * 0.7, ((i >> 2) % 4) * 0.6],
      body: {},
    }),
  )
}

/** Hills of `side` × `side` cells, as a mesh or a heightfield. */
function hills(type: 'mesh' | 'heightfield', side: number, height = 0.2) {
  const size = side + 1
  const heights = Array.from({ length: size * size }, (_, i) => height * Math.sin(i % size) * Math.cos(i / size))
  if (type === 'heightfield') return { type, heights, columns: size, rows: size }
  const vertices = heights.flatMap((y, i) => [(i % size) - side / 2, y, Math.floor(i / size) - side / 2])
  const corners = Array.from({ length: side * side }, (_, cell) => cell + Math.floor(cell / side))
  return { type, vertices, indices: corners.flatMap((a) => [a, a + size, a + 1, a + 1, a + size, a + size + 1]) }
}

function play({ physics }: Context, ticks: number) {
  return Array.from({ length: ticks }, () => {
    physics.tick()
    return getStateHash(physics)
  })
}

onEachBackend('snapshots', (backend) => {
  test('a pile replays with the same bits and events from any snapshot, in any order', async () => {
    const context = await createContext(backend)
    const { physics, ground, listen } = context
    ground()
    addPile(context, 120)
    const { events } = listen()
    const stretches = Array.from({ length: 4 }, () => ({
      snapshot: takeSnapshot(physics),
      hashes: play(context, 20),
      events: JSON.stringify(events.splice(0)),
    }))
    expect(new Set(stretches.flatMap(({ hashes }) => hashes)).size).toBe(80)
    for (const index of [1, 3, 0, 2, 2]) {
      restoreSnapshot(physics, stretches[index].snapshot)
      expect([physics.ticks, stretches[index].snapshot.tick]).toEqual([20 * index, 20 * index])
      expect(play(context, 20)).toEqual(stretches[index].hashes)
      expect(JSON.stringify(events.splice(0))).toBe(stretches[index].events)
    }
  })

  test('entities come back under their ids, later ones go, and the next id is the same', async () => {
    const context = await createContext(backend)
    const { physics, world, ground, spawn, run, position } = context
    ground()
    const pile = addPile(context, 6)
    run(20)
    removeEntity(world, pile[4])
    const before = position(pile[1])
    const snapshot = takeSnapshot(physics)
    const next = [addEntity(world), addEntity(world)]
    removeEntity(world, pile[1])
    const later = [1, 2, 3].map((x) => spawn({ shape: sphere(), position: [x, 9, 0], body: {} }))
    run(5)
    restoreSnapshot(physics, snapshot)
    expect([later[0], position(pile[1])]).toEqual([pile[1], before])
    expect([...next, later[1], later[2]].filter((entity) => entityExists(world, entity))).toEqual([])
    expect([addEntity(world), addEntity(world)]).toEqual(next)
    physics.tick()
    expect(getStats(physics).bodies).toBe(6)
  })

  test('a sleeper sleeps on, and a restore reports nothing', async () => {
    const { physics, ground, spawn, run, listen } = await createContext(backend)
    ground()
    const crate = spawn({ shape: box(), position: [0, 0.5, 0], body: {} })
    run(60)
    const log = listen()
    run(1)
    const snapshot = takeSnapshot(physics)
    addImpulse(physics, crate, [0, 9000, 0])
    run(10)
    expect(log.story()).toBe('added removed')
    restoreSnapshot(physics, snapshot)
    run(10)
    expect([isSleeping(physics, crate), log.story()]).toEqual([true, 'added removed'])
  })

  test.each(['mesh', 'heightfield'] as const)(
    'a %s is not copied, yet comes back after its memory was reused',
    async (type) => {
      const context = await createContext(backend)
      const { physics, world, spawn, run } = context
      addPile(context, 20)
      run(1)
      const bare = takeSnapshot(physics)
      const level = spawn({ shape: hills(type, 250) })
      run(30)
      const first = takeSnapshot(physics)
      expect(first.byteLength).toBeLessThan(bare.byteLength + 250_000)
      const onFirst = play(context, 30)

      removeEntity(world, level)
      run(1)
      spawn({ shape: hills(type, 250, 0.4) })
      run(1)
      const second = takeSnapshot(physics)
      const onSecond = play(context, 30)
      for (const [snapshot, hashes] of [
        [first, onFirst],
        [second, onSecond],
        [bare, undefined],
        [second, onSecond],
        [first, onFirst],
      ]) {
        restoreSnapshot(physics, snapshot)
        if (hashes) expect(play(context, 30)).toEqual(hashes)
        else spawn({ shape: hills(type, 260, 1) }) && run(2)
      }
    },
  )

  test('a reused snapshot is filled and returned, and rewinding leaks nothing in the engine', async () => {
    const context = await createContext(backend)
    const { physics, ground, spawn, run } = context
    ground()
    const snapshot = takeSnapshot(physics)
    addPile(context, 30)
    run(10)
    expect(takeSnapshot(physics, snapshot)).toBe(snapshot)
    const { heapBytes, shapes } = getStats(physics)
    takeSnapshot(physics, snapshot)
    for (let round = 1; round <= 20; round++) {
      spawn({ shape: box(round / 20), position: [0, 5, 0], body: {} })
      run(2)
      restoreSnapshot(physics, snapshot)
    }
    expect([physics.ticks, getStats(physics)]).toEqual([10, expect.objectContaining({ heapBytes, shapes, bodies: 31 })])
  })

  test('isReplaying holds for just the ticks that have run before', async () => {
    const { physics, run } = await createContext(backend)
    const heard = []
    physics.onTick((_, tick) => physics.isReplaying && heard.push(tick))
    physics.afterTick((_, tick) => physics.isReplaying && heard.push(tick))
    run(2)
    const snapshot = takeSnapshot(physics)
    run(2)
    expect(physics.isReplaying).toBe(false)
    restoreSnapshot(physics, snapshot)
    run(1)
    restoreSnapshot(physics, snapshot)
    const before = [0, 1, 2].map(() => [physics.isReplaying, run(1)][0])
    expect([before, heard]).toEqual([
      [true, true, false],
      [2, 2, 2, 2, 3, 3],
    ])
  })

  test('a feature that was installed after the snapshot goes on working, with nothing of its guess', async () => {
    const { physics, world, ground, spawn, run } = await createContext(backend)
    ground()
    const snapshot = takeSnapshot(physics)
    const empty = getStateHash(physics)
    installDestructibles(physics)
    const { Health, ImpactDamage, onDamage } = installImpactDamage(physics)
    function drop() {
      const amounts = []
      onDamage(({ amount }) => amounts.push(amount))
      const crate = spawn({ shape: box(), position: [0, 4, 0], body: { mass: 10 } })
      addComponent(world, crate, Health.with({ max: 1000 }))
      addComponent(world, crate, ImpactDamage.with({ minImpulse: 10 }))
      run(70)
      return { amounts, health: Health.current[crate], hash: getStateHash(physics) }
    }
    const first = drop()
    expect(first.health).toBeLessThan(1000)
    restoreSnapshot(physics, snapshot)
    expect([getStateHash(physics), installImpactDamage(physics).Health === Health]).toEqual([empty, true])
    expect(drop()).toEqual(first)
    expect(first.amounts).toHaveLength(1)
  })

  test('what is refused leaves the world unharmed', async () => {
    const errors = []
    const [context, twin] = [
      await createContext(backend, { onError: (error) => errors.push(error) }),
      await createContext(backend),
    ]
    for (const each of [context, twin]) {
      each.ground()
      addPile(each, 10)
    }
    const { physics } = context
    const snapshot = takeSnapshot(physics)
    expect(() => restoreSnapshot(physics, takeSnapshot(twin.physics))).toThrow(
      refusal('invalid-value', 'another physics'),
    )
    expect(() => takeSnapshot(twin.physics, snapshot)).toThrow(refusal('invalid-value', 'another physics'))
    for (const value of [undefined, null, {}, { ...snapshot }]) {
      expect(() => restoreSnapshot(physics, value)).toThrow(refusal('invalid-value', 'what takeSnapshot returned'))
    }
    physics.onTick((_, tick) => tick === 3 && restoreSnapshot(physics, snapshot))
    physics.afterTick((_, tick) => tick === 4 && takeSnapshot(physics, snapshot))
    expect(play(context, 20)).toEqual(play(twin, 20))
    expect(errors).toEqual([refusal('invalid-state', 'restoreSnapshot'), refusal('invalid-state', 'takeSnapshot')])
    expect(snapshot.tick).toBe(0)

    for (const each of [context, twin]) await each.physics.setBackend(backend)
    expect(() => restoreSnapshot(physics, snapshot)).toThrow(refusal('invalid-state', 'swapped'))
    takeSnapshot(physics, snapshot)
    play(context, 5)
    restoreSnapshot(physics, snapshot)
    expect(play(context, 20)).toEqual(play(twin, 20))

    prePhysicsSystem(physics)
    expect(() => restoreSnapshot(physics, snapshot)).toThrow(refusal('invalid-state', 'stepSystem'))
    physics.dispose()
    expect(() => restoreSnapshot(physics, snapshot)).toThrow(refusal('disposed', 'disposed'))
  })

  test('queries see the restored world at once, and onRestore outlasts a restore', async () => {
    const { physics, spawn, run } = await createContext(backend)
    spawn({ shape: box(), position: [0, 5, 0], body: {} })
    const snapshot = takeSnapshot(physics)
    const heights = []
    onRestore(physics, () => heights.push(raycast(physics, { origin: [0, 9, 0], direction: [0, -1, 0] }).point[1]))
    for (const _ of [1, 2]) {
      run(30)
      restoreSnapshot(physics, snapshot)
    }
    expectNear(heights, [5.5, 5.5], 1e-6)
  })
})

test('a backend without snapshots is named', async () => {
  const createEngine = async (settings) =>
    Object.assign(await backends[0].createEngine(settings), { serialize: undefined })
  const { physics } = await createContext({ name: 'plain', createEngine })
  expect(() => takeSnapshot(physics)).toThrow(refusal('invalid-state', 'plain backend'))
})
