import { type Backend, jump, type PhysicsOptions } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, type Spawn } from '../../context.js'
import { boxMesh, createCharacterContext, measureWander } from './character-context.js'
import { casesFor, onEitherWorld } from './turned-world.js'

/** A floor, and a way to put up ladders. By default they are sensors, 3 m high and at x = 0.3. */
async function createYard(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const context = await createCharacterContext(backend, options)
  context.ground()
  function ladder(settings: Spawn = {}) {
    const entity = context.spawn({
      shape: box(0.02, 1.5, 0.3),
      position: [0.3, 1.5, 0],
      collider: { sensor: true },
      ...settings,
    })
    addComponent(context.world, entity, context.Ladder)
    return entity
  }
  return { ...context, ladder }
}

onEitherWorld('a character and a ladder', (backend) => {
  it.each(casesFor(backend, [30, 144], [60]))(
    'climbs, rests, stops at the top and steps off at %d Hz',
    async (tickRate) => {
      const context = await createYard(backend, { tickRate })
      const { ladder, spawn, character, set, play, position, pace, logEvents, Character } = context
      spawn({ shape: box(2, 1.5, 9), position: [2.34, 1.5, 0] })
      const ladders = [ladder(), ladder({ shape: boxMesh(0.02, 1.5, 0.3), position: [0.33, 1.5, 3], collider: {} })]
      const walkers = [0, 3].map((z) => character([0, 0, z], { move: [0, 4, 0] }))
      const stories = walkers.map(logEvents)
      const go = (move: number[], seconds: number) => {
        for (const walker of walkers) set(walker, { move })
        play(seconds)
        return walkers.map((walker) => position(walker)[1])
      }
      expectNear([...go([0, 4, 0], 0.5), ...pace(walkers[0])], [2, 2, 0, 4, 0], 1e-4)
      expectNear(go([0, 0, 0], 0.2), [2, 2], 1e-4)
      expect(walkers.map((walker) => Character.ladderEntity[walker])).toEqual(ladders)
      expectNear(go([0, 4, 0], 0.3), [3, 3], 1e-4)
      expect(measureWander(context, 0.1, () => walkers.flatMap(position))).toBeLessThan(1e-4)
      expectNear(go([3, 4, 0], 0.4), [3, 3], 1e-3)
      expect(stories).toEqual([['land'], ['land']])
      expect(walkers.map((walker) => Character.ladderEntity[walker])).toEqual([0, 0])
    },
  )

  it('ends a fall when it takes hold, and falls past otherwise', async () => {
    const { ladder, character, set, play, position, logEvents } = await createYard(backend)
    ladder({ shape: box(0.02, 30, 2), position: [0.3, 30, 0] })
    const [caught, falling] = [-1, 1].map((z) =>
      character([0, 50, z], { airVelocity: [0, -20, 0], externalVelocity: [0, -5, 0] }),
    )
    const story = logEvents(caught)
    play(0.5)
    const [, height] = position(caught)
    set(caught, { move: [0, -1, 0] })
    play(0.5)
    expectNear(position(caught)[1], height - 0.5, 1e-4)
    expect(position(falling)[1]).toBeLessThan(height - 10)
    set(caught, { move: [0, -100, 0] })
    play(0.6)
    expectNear(position(caught)[1], 0, 1e-3)
    expect(story).toEqual(['land'])
  })

  it('climbs through a one-way floor both ways, and stays on the one at its foot', async () => {
    const { ladder, spawn, character, set, play, position, logEvents } = await createYard(backend)
    ladder({ position: [0, 3.5, 0] })
    for (const y of [1.9, 4.9]) spawn({ shape: box(2, 0.1, 2), position: [0, y, 0], collider: { oneWay: [0, 1, 0] } })
    const walker = character([0, 2, 0])
    const story = logEvents(walker)
    for (const speed of [5, -5, 2.3, -2.3]) {
      set(walker, { move: [0, speed, 0] })
      play(1.5)
      expectNear(position(walker)[1], speed > 0 ? 5 : 2, 1e-3)
    }
    expect(story).toEqual(['land', 'land', 'land', 'land'])
  })

  it('rides one that moves, jumps off it, and falls when it is gone', async () => {
    const { physics, world, ladder, character, set, play, position, pace, logEvents } = await createYard(backend)
    const rungs = ladder({ shape: box(0.02, 9, 2), body: { motion: 'kinematic', linearVelocity: [3, 1, 0] } })
    const [jumper, rider] = [-1, 1].map((z) => character([0, 2, z], { move: [0, 1, 0] }))
    const story = logEvents(jumper)
    play(0.5)
    expectNear(position(rider), [1.5, 3, 1], 1e-4)
    jump(physics, jumper, 1)
    play(0.2)
    expectNear(pace(jumper), [3, 1 + Math.sqrt(2 * 9.81) - 0.2 * 9.81, 0], 1e-3)
    expect(story).toEqual(['jump from ladder'])
    set(rider, { move: [0, 0, 0] })
    removeEntity(world, rungs)
    play(0.5)
    expectNear(pace(rider), [3, 1 - 0.5 * 9.81, 0], 1e-3)
  })
})
