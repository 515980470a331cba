import { type CharacterLanding, jump } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, onEachBackend, turn } from '../../context.js'
import { createCharacterContext, DEGREE, stairs } from './character-context.js'
import { addExternalVelocity, onEitherWorld } from './turned-world.js'

const GRAVITY = 9.81

onEitherWorld('the jumps of a character', (backend) => {
  it.each([0, 1, 3])('include %d in the air, each of its full height, until it lands', async (airJumps) => {
    const { physics, ground, character, play, position, logEvents, Character } = await createCharacterContext(backend)
    ground()
    const walker = character([0, 0, 0], { airJumps, jumpBuffer: 0 })
    const story = logEvents(walker)
    for (let count = 0; count <= airJumps; count++) {
      const [, start] = position(walker)
      let highest = 0
      jump(physics, walker, 1)
      // It is falling again by the end of this.
      play(0.6, () => (highest = Math.max(highest, position(walker)[1])))
      expectNear(highest - start, 1, 0.005)
      expect(Character.airJumpsLeft[walker]).toBe(airJumps - count)
    }
    jump(physics, walker, 1)
    play(1)
    expect(story).toEqual(['jump from ground', ...Array(airJumps).fill('jump from air'), 'land'])
    expect(Character.airJumpsLeft[walker]).toBe(airJumps)
  })

  it('are told as they begin, and its landings with their speed, but no spawn and no stair', async () => {
    const context = await createCharacterContext(backend)
    const { physics, build, spawn, character, play, pace, logEvents, onJump, onLand } = context
    build('boxes', stairs(0.3, 0.3, 4))
    const lift = spawn({
      shape: box(1, 0.1, 1),
      position: [-5, 1, 0],
      body: { motion: 'kinematic', linearVelocity: [0, 2, 0] },
    })
    const [walker, faller] = [character([3, 1.2, 0], { move: [-4, 0, 0] }), character([-5, 3.1, 0])]
    const story = logEvents(walker)
    const landings: CharacterLanding[] = []
    onLand((landing) => landings.push(landing))
    play(1)
    expect(story).toEqual([])
    expect(landings).toEqual([{ entity: faller, ground: lift, speed: expect.closeTo(Math.sqrt(4 + 4 * GRAVITY), 0) }])
    onJump(({ entity, height }) => story.push(`${height} m at ${Math.round(pace(entity)[1])} m/s`))
    jump(physics, walker, 2)
    physics.tick()
    expect(story).toEqual(['jump from ground', '2 m at 6 m/s'])
  })
})

onEachBackend('a callback of onLand', (backend) => {
  it('may jump, and remove a character whose landing is yet to be told', async () => {
    const { physics, world, ground, character, play, onLand, logEvents } = await createCharacterContext(backend)
    ground()
    const [first, second] = [character([0, 0.1, 0]), character([2, 0.1, 0])]
    const stories = [first, second].map(logEvents)
    const stop = onLand(() => {
      stop()
      removeEntity(world, second)
      jump(physics, first, 1)
    })
    play(0.3)
    expect(stories).toEqual([['land', 'jump from ground'], []])
  })
})

onEitherWorld('a character with a grip', (backend) => {
  it.each([
    [0.02, 1, 60],
    [0.5, 1, 30],
    [0.1, 4, 144],
  ])('starts and stops on a friction of %d as a grip of %d allows, at %d Hz', async (friction, grip, tickRate) => {
    const { physics, ground, character, set, play, pace } = await createCharacterContext(backend, { tickRate })
    ground({ friction, frictionCombine: 'min' })
    const most = grip * friction * GRAVITY
    const [runner, sure, shoved] = [{ grip }, {}, { grip }].map((settings, lane) => character([0, 0, lane], settings))
    physics.tick()
    for (const walker of [runner, sure]) set(walker, { move: [9, 0, 0] })
    addExternalVelocity(physics, shoved, [9, 0, 0])
    play(1)
    expectNear([pace(runner)[0], pace(sure)[0]], [most, 9], 1e-3)
    expectNear((9 - pace(shoved)[0]) / most, 1, 0.03)
    set(runner, { move: [0, 0, 0] })
    play(0.5)
    expectNear(pace(runner)[0], most / 2, 1e-3)
  })

  it('slides down a slope that is steeper than its friction, and slips when a belt starts', async () => {
    const { world, spawn, character, play, pace, Collider } = await createCharacterContext(backend)
    const angle = 20 * DEGREE
    const [slider, holder] = [0.2, 0.4].map((friction, lane) => {
      const collider = { friction, frictionCombine: 'min', center: [0, -0.5, 0] } as const
      spawn({ shape: box(9, 0.5, 1), position: [0, 0, 3 * lane], rotation: turn([0, 0, 1], -angle), collider })
      return character([0, 0.3 / Math.cos(angle) - 0.3, 3 * lane], { grip: 1 })
    })
    const belt = spawn({ shape: box(9, 0.5, 1), position: [0, -0.5, 9] })
    const rider = character([0, 0, 9], { grip: 0.2 })
    play(0.5)
    addComponent(world, belt, Collider.with({ surfaceVelocity: [3, 0, 0] }))
    play(0.5)
    const downhill = GRAVITY * (Math.sin(angle) - 0.2 * Math.cos(angle)) * Math.cos(angle)
    expectNear(
      [slider, holder, rider].map((walker) => pace(walker)[0]),
      [downhill, 0, 0.1 * GRAVITY * 0.5],
      1e-3,
    )
  })
})
