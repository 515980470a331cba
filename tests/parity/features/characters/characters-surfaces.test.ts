import { dropThrough, jump } from '@bitphys/core'
import { expect, it } from 'vitest'
import { box, expectNear, turn } from '../../context.js'
import { gridMesh } from '../../shapes/surfaces.js'
import { createCharacterContext, DEGREE } from './character-context.js'
import { addExternalVelocity, casesFor, onEitherWorld } from './turned-world.js'

const ONE_WAY = { oneWay: [0, 1, 0] }
/** Platforms whose top is at their origin. */
const PLATFORMS = {
  plank: { shape: box(3, 0.02, 1), collider: { ...ONE_WAY, center: [0, -0.02, 0] } },
  block: { shape: box(3, 1.2, 1), collider: { ...ONE_WAY, center: [0, -1.2, 0] } },
  mesh: { shape: gridMesh(4, 0.5), collider: ONE_WAY },
}

onEitherWorld('a character and a one-way collider', (backend) => {
  it.each(casesFor(backend, [30, 144], [60]))(
    'jumps up through it, stands, and drops through at %d Hz',
    async (tickRate) => {
      const { physics, ground, spawn, character, play, position } = await createCharacterContext(backend, { tickRate })
      ground()
      const walkers = Object.values(PLATFORMS).map((platform, lane) => {
        spawn({ ...platform, position: [0, 2, 5 * lane] })
        return character([0, 0, 5 * lane], { gravityScale: 4 })
      })
      const heights = () => walkers.map((walker) => position(walker)[1])
      for (const walker of walkers) jump(physics, walker, 2.05)
      play(0.5)
      expectNear(heights(), [2, 2, 2], 1e-3)
      for (const walker of walkers) addExternalVelocity(physics, walker, [0, 3, 0])
      play(0.1)
      for (const walker of walkers) addExternalVelocity(physics, walker, [0, -200, 0])
      play(0.1)
      expectNear(heights(), [2, 2, 2], 1e-3)
      for (const walker of walkers) dropThrough(physics, walker, 0.1)
      play(0.5)
      expectNear(heights(), [0, 0, 0], 1e-3)
    },
  )

  it('never pops when it is half way through, over seams too', async () => {
    const { physics, ground, spawn, character, play, position } = await createCharacterContext(backend)
    ground()
    for (let tile = 0; tile < 8; tile++)
      spawn({ shape: box(0.25, 0.1, 4), position: [tile / 2, 0.9, 0], collider: ONE_WAY })
    spawn({ shape: gridMesh(16, 0.5), position: [0, 1, 8], collider: ONE_WAY })
    const heights = [0.3, 0.8, 0.9, 0.98]
    const lanes = [-3, 5].flatMap((z) =>
      heights.map((height, at) => ({ height, walker: character([0, 0, z + 2 * at], { move: [3, 0, 0] }) })),
    )
    const free = heights.map((height, at) => ({ height, walker: character([0, 0, -9 - at], { move: [3, 0, 0] }) }))
    for (const { walker, height } of [...lanes, ...free]) jump(physics, walker, height)
    play(1, () => {
      for (const [lane, { walker }] of lanes.entries())
        expectNear(position(walker).slice(0, 2), position(free[lane % 4].walker).slice(0, 2), 1e-4)
    })
  })

  it.each([0.5, 8])('is picked up by one that rises at %d m/s, and left alone by one that sinks', async (speed) => {
    const { ground, spawn, character, play, position, onCrush } = await createCharacterContext(backend)
    ground()
    const [rising, sinking] = [speed, -speed].map((rise, lane) => {
      const body = { motion: 'kinematic', linearVelocity: [0, rise, 0] } as const
      return spawn({ ...PLATFORMS.plank, position: [0, lane ? 1.9 : -0.07, 5 * lane], body })
    })
    const [lifted, passed] = [character(), character([0, 0, 5])]
    onCrush(() => expect.unreachable())
    play(2 / speed)
    expectNear([position(lifted)[1], position(passed)[1]], [position(rising)[1], 0], 1e-3)
    expect(position(sinking)[1]).toBeLessThan(0)
  })

  it('walks through a gate one way only, and is left on a floor by a lift that sinks through that', async () => {
    const { ground, spawn, character, set, play, position } = await createCharacterContext(backend)
    ground()
    spawn({ shape: box(0.05, 2, 1), position: [1, 0, 0], collider: { oneWay: [1, 0, 0] } })
    spawn({ ...PLATFORMS.plank, position: [0, 5, 5] })
    spawn({ shape: box(1, 0.1, 1), position: [0, 6, 5], body: { motion: 'kinematic', linearVelocity: [0, -3, 0] } })
    const [walker, rider] = [character([0, 0, 0], { move: [3, 0, 0] }), character([0, 6.1, 5])]
    play(1)
    expectNear([position(walker)[0], position(rider)[1]], [3, 5], 1e-3)
    set(walker, { move: [-30, 0, 0] })
    play(0.2)
    expectNear(position(walker)[0], 1.35, 1e-3)
  })
})

onEitherWorld('a character on a conveyor', (backend) => {
  it.each(casesFor(backend, [30, 144], [60]))(
    'is carried, walks on top of that, and keeps it in a jump at %d Hz',
    async (tickRate) => {
      const { physics, spawn, character, play, position, pace, isGrounded, listen } = await createCharacterContext(
        backend,
        { tickRate },
      )
      const collider = { surfaceVelocity: [2, 0, 0], center: [0, -0.1, 0] }
      spawn({ shape: box(9, 0.1, 3), collider })
      spawn({ shape: box(0.5, 2, 0.3), position: [1.5, 0, 2] })
      spawn({ shape: box(9, 0.1, 1), position: [0, 0, 9], rotation: turn([0, 0, 1], 30 * DEGREE), collider })
      const [carried, walker, jumper, stopped] = [0, -3, 0, 0].map((x, lane) =>
        character([0, 0, lane - 1], { move: [x, 0, 0] }),
      )
      const climber = character([0, 0.3 / Math.cos(30 * DEGREE) - 0.3, 9])
      const log = listen({ entity: stopped })
      jump(physics, jumper, 2)
      play(1, () => expect(isGrounded(climber)).toBe(true))
      expectNear(
        [carried, walker, jumper, stopped].map((each) => position(each)[0]),
        [2, -1, 2, 0.7],
        1e-3,
      )
      expectNear([...pace(carried), ...pace(climber)], [2, 0, 0, Math.sqrt(3), 1, 0], 1e-3)
      expect(log.strikes().length).toBeLessThan(2)
    },
  )
})
