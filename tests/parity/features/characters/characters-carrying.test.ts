import { grab, jump, teleport } from '@bitphys/core'
import { expect, it } from 'vitest'
import { box, expectNear, onEachBackend } from '../../context.js'
import { createCharacterContext } from './character-context.js'

onEachBackend('a character that carries a crate', (backend) => {
  it.each([
    [2, 0.05, 60],
    [15, 0.05, 30],
    [15, -0.4, 60],
    [100, 0.3, 60],
  ])('cannot fly on %d kg that it holds %d m above its feet, at %d Hz', async (mass, height, tickRate) => {
    const { physics, ground, spawn, character, play, position } = await createCharacterContext(backend, { tickRate })
    ground()
    // One stands, one jumps, and one also takes hold again whenever the crate is let go.
    const lanes = [0, 1, 2].map((lane) => {
      const crate = spawn({ shape: box(0.3), position: [0, 0.3, 5 * lane], body: { mass } })
      return { crate, hold: grab(physics, crate), walker: character([0, 0.6, 5 * lane], { gravityScale: 2 }) }
    })
    let highest = 0
    play(3, () => {
      if (!lanes[2].hold.held && mass < 80) lanes[2].hold = grab(physics, lanes[2].crate)
      for (const [lane, { hold, walker }] of lanes.entries()) {
        const [x, y, z] = position(walker)
        hold.setTarget({ position: [x, y + height, z], rotation: [0, 0, 0, 1] })
        if (lane > 0) jump(physics, walker, 1.2)
        highest = Math.max(highest, y)
      }
    })
    expect(lanes[0].hold.held).toBe(false)
    expect(highest).toBeGreaterThan(1.7)
    // The crate that is pulled up under it is good for less than one more jump, however long it goes on.
    expect(highest).toBeLessThan(0.6 + 2 * 1.2)
  })

  it('is not driven along by one that it holds against itself, unless the hold says so', async () => {
    const { physics, ground, spawn, character, play, position } = await createCharacterContext(backend)
    ground()
    const lanes = [false, true].map((pushesCharacters, lane) => {
      const crate = spawn({ shape: box(0.3), position: [0.6, 1, 5 * lane], body: { mass: 15 } })
      return { hold: grab(physics, crate, { pushesCharacters }), walker: character([0, 0, 5 * lane]) }
    })
    play(2, () => {
      for (const { hold, walker } of lanes) {
        const [x, , z] = position(walker)
        hold.setTarget({ position: [x + 0.3, 1, z], rotation: [0, 0, 0, 1] })
      }
    })
    expectNear(position(lanes[0].walker)[0], 0, 0.05)
    expect(position(lanes[1].walker)[0]).toBeLessThan(-1)
  })

  it.each([0.01, 0.5])(
    'lets go of one that is left under a floor of %d m, and keeps one that can follow',
    async (half) => {
      const { physics, spawn, character, play, position } = await createCharacterContext(backend)
      spawn({ shape: box(3, half, 3), position: [0, -half, 0] })
      const lanes = [
        [0, -15, 0],
        [0, 15, 2],
      ].map((place) => {
        const crate = spawn({ shape: box(0.25), position: [place[0] + 1, place[1], place[2]], body: { mass: 10 } })
        return { crate, hold: grab(physics, crate), walker: character(place), z: place[2] }
      })
      physics.tick()
      for (const { walker, z } of lanes) teleport(physics, walker, { position: [0, 0, z] })
      play(2.5, () => {
        for (const { hold, z } of lanes) hold.setTarget({ position: [1, 0.4, z] })
      })
      expect(lanes.map(({ hold }) => hold.held)).toEqual([false, true])
      expect(position(lanes[0].crate)[1]).toBeLessThan(-3)
      expectNear(position(lanes[1].crate), [1, 0.4, 2], 0.01)
    },
  )
})

onEachBackend('a jump from a dynamic body', (backend) => {
  it.each([2, 80, 2000])('is shared with %d kg that nothing holds up, and is whole from a stack', async (mass) => {
    const { physics, ground, spawn, character, play, pace, velocity } = await createCharacterContext(backend)
    ground()
    const falling = spawn({ shape: box(), position: [0, 49.5, 0], body: { mass } })
    for (const y of [0.5, 1.5]) spawn({ shape: box(), position: [5, y, 0], body: { mass } })
    const walkers = [character([0, 50, 0]), character([5, 2, 0])]
    play(0.3)
    const [, before] = velocity(falling)
    for (const walker of walkers) jump(physics, walker, 1)
    physics.tick()
    const [speed, fall] = [Math.sqrt(2 * 9.81), 9.81 / 60]
    expectNear(
      [pace(walkers[0])[1] - before, pace(walkers[1])[1]],
      [(speed * mass) / (mass + 80) - fall, speed - fall],
      0.02,
    )
    expectNear(pace(walkers[0])[1] - velocity(falling)[1], speed, 0.02)
  })
})
