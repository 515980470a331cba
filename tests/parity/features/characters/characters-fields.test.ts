import {
  type Backend,
  type FluidSettings,
  installFields,
  isSleeping,
  jump,
  math,
  type PhysicsOptions,
} from '@bitphys/core'
import { addComponent } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, onEachBackend, sphere } from '../../context.js'
import { createCharacterContext, measureWander } from './character-context.js'
import { casesFor, isTurned, onEitherWorld } from './turned-world.js'

const GRAVITY = 9.81
const SENSOR = { sensor: true }

/** A pool, 6 m deep, whose surface is at y = 0. */
async function createPool(backend: Backend, options: Partial<PhysicsOptions> = {}, fluid: FluidSettings = {}) {
  const context = await createCharacterContext(backend, options)
  const { physics, world, spawn } = context
  spawn({ shape: box(30, 0.5, 30), position: [0, -6.5, 0] })
  const water = spawn({ shape: box(30, 3, 30), position: [0, -3, 0], collider: SENSOR })
  addComponent(world, water, installFields(physics).Fluid.with(fluid))
  return context
}

onEitherWorld('a character in a fluid', (backend) => {
  it.each(casesFor(backend, [30, 144], [60]))('floats by its density, or sinks, at %d Hz', async (tickRate) => {
    const context = await createPool(backend, { tickRate })
    const { character, play, position, isGrounded, Character } = context
    const swimmers = [{}, { density: 500, height: 1, gravityScale: 3 }, { density: 50 }].map((settings, lane) =>
      character([0, 1, 2 * lane], settings),
    )
    const diver = character([5, 0, 0], { density: 3000 })
    play(7)
    expect(measureWander(context, 0.3, () => swimmers.flatMap(position))).toBeLessThan(1e-3)
    expectNear(
      [...swimmers, diver].map((each) => position(each)[1]),
      [-1.53, -0.5, -0.09, -6],
      0.005,
    )
    expectNear([Character.submerged[swimmers[0]], Character.submerged[diver]], [0.85, 1], 0.005)
    expect([Character.swimming[swimmers[0]], Character.swimming[diver], isGrounded(diver)]).toEqual([1, 0, true])
  })

  it('dives and comes up by its move, no further than the surface, and drifts with the flow', async () => {
    const { physics, character, set, play, position, pace, logEvents } = await createPool(
      backend,
      {},
      { flow: [0, 0, 1] },
    )
    const [swimmer, hovering] = [character([0, -1.53, 0]), character([5, -4, 0], { density: 1000, move: [1, 0.5, 0] })]
    const story = logEvents(swimmer)
    set(swimmer, { move: [0, -3, 0] })
    play(2.5)
    expectNear([position(swimmer)[1], ...pace(hovering)], [-6, 1, 0.5, 1], 0.01)
    jump(physics, swimmer, 1)
    set(swimmer, { move: [0, 9, 0] })
    play(3, () => expect(position(swimmer)[1]).toBeLessThan(-1.4))
    expectNear(position(swimmer)[1], -1.53, 0.01)
    play(0.1, () => jump(physics, swimmer, 1))
    expect(position(swimmer)[1]).toBeGreaterThan(-1.25)
    expect(story).toEqual(['jump from water'])
  })

  it.each([isTurned(backend) ? 60 : 30])(
    'gets out by a beach and a low bank, and not a high one, at %d Hz',
    async (tickRate) => {
      const { build, spawn, character, play, position, isGrounded } = await createPool(backend, { tickRate })
      build('mesh', [
        [-12, 1],
        [-8, 1],
        [-1, -3],
      ])
      for (const [lane, top] of [-0.5, 0.3, 0.6].entries())
        spawn({ shape: box(9, 3, 1), position: [10, top - 3, 3 * lane] })
      const swimmers = [0, 1, 2, 3].map((lane) => character([0, -1.53, 3 * lane], { move: [lane < 3 ? 3 : -3, 0, 0] }))
      play(3)
      expectNear(
        swimmers.map((each) => position(each)[1]),
        [-0.5, 0.3, -1.53, 1],
        0.005,
      )
      expect(swimmers.map(isGrounded)).toEqual([true, true, false, true])
    },
  )

  it('jumps its whole height from a raft', async () => {
    const { physics, spawn, character, play, pace } = await createPool(backend)
    spawn({ shape: box(1, 0.1, 1), position: [0, 0.07, 0], body: { mass: 40 } })
    const rider = character([0, 0.17, 0])
    play(2)
    jump(physics, rider, 1)
    physics.tick()
    expectNear(pace(rider)[1], Math.sqrt(2 * GRAVITY) - GRAVITY / 60, 0.05)
  })
})

onEitherWorld('a character in a wind', (backend) => {
  it('is dragged by its outline: not at all by a breeze where it stands, and off its feet by an updraft', async () => {
    const { physics, world, ground, spawn, character, play, position, pace } = await createCharacterContext(backend)
    ground()
    const winds = [
      [10, 0, 0],
      [10, 0, 0],
      [50, 0, 0],
      [0, 50, 0],
    ]
    const [standing, flying, blown, lifted] = winds.map((velocity, lane) => {
      const volume = spawn({ shape: box(50, 50, 1), position: [0, 0, 3 * lane], collider: SENSOR })
      addComponent(world, volume, installFields(physics).Wind.with({ velocity }))
      return character([0, lane === 1 ? 9 : 0, 3 * lane], lane === 1 ? { gravityScale: 0, airDrag: 0 } : {})
    })
    play(1)
    // Under quadratic drag, the inverse of its speed through the air grows evenly.
    const rate = (1.225 * (0.6 * 1.2 + Math.PI * 0.09)) / 2 / 80
    expectNear([...position(standing), pace(flying)[0]], [0, 0, 0, 10 - 1 / (0.1 + rate)], 1e-3)
    expect(Math.min(position(blown)[0], position(lifted)[1])).toBeGreaterThan(1)
  })
})

onEachBackend('a character that follows gravity', (backend) => {
  it.each([
    [4, 30],
    [12, 60],
  ])('walks round a planet of %d m at %d Hz, jumps, and rests', async (radius, tickRate) => {
    const context = await createCharacterContext(backend, { tickRate })
    const { physics, world, spawn, character, set, play, position, rotation, logEvents } = context
    spawn({ shape: sphere(radius) })
    addComponent(
      world,
      spawn({ shape: sphere(40), collider: SENSOR }),
      installFields(physics).GravityField.with({ point: [0, 0, 0] }),
    )
    const walker = character([0, -radius, 0], { followsGravity: true })
    const story = logEvents(walker)
    const own = (axis: number[]) => math.rotate(math.vec3(), rotation(walker), axis)
    const height = () => Math.hypot(...position(walker)) - radius
    physics.tick()
    // Its middle goes at the speed of its move, which is always straight ahead.
    play(3, () => {
      set(walker, { move: own([0, 0, (2 * Math.PI * (radius + 0.9)) / 3]) })
      expectNear(height(), 0, 0.01)
    })
    set(walker, { move: [0, 0, 0] })
    play(0.3)
    expectNear(math.scale(math.vec3(), position(walker), 1 / radius), [0, -1, 0], 0.1)
    expectNear(own([0, radius, 0]), position(walker), 1e-3)
    expect(measureWander(context, 0.3, () => position(walker))).toBeLessThan(1e-5)
    expect(isSleeping(physics, walker)).toBe(true)
    jump(physics, walker, 1)
    let highest = 0
    play(1, () => (highest = Math.max(highest, height())))
    expectNear(highest, 1, 0.01)
    expect(story).toEqual(['jump from ground', 'land'])
  })

  it.each([5, 40])('turns once where it strolls into a field that is tilted by %d°', async (degrees) => {
    const { physics, world, ground, spawn, character, play, Character } = await createCharacterContext(backend)
    ground()
    const direction = [Math.tan((degrees * Math.PI) / 180), -1, 0]
    const volume = spawn({ shape: box(5), position: [5.2, 0, 0], collider: SENSOR })
    addComponent(world, volume, installFields(physics).GravityField.with({ direction }))
    const walker = character([0, 0, 0], { followsGravity: true, move: [0.5, 0, 0] })
    const ups: number[] = []
    play(1, () => ups.at(-1) === Character.upY[walker] || ups.push(Character.upY[walker]))
    expectNear(ups, [1, Math.cos((degrees * Math.PI) / 180)], 1e-6)
    expect(Character.grounded[walker]).toBe(1)
  })

  it('walks up a wall and along a ceiling that have fields of their own', async () => {
    const { physics, world, ground, spawn, character, set, play, position, rotation } =
      await createCharacterContext(backend)
    const { GravityField } = installFields(physics)
    ground()
    spawn({ shape: box(0.5, 9, 2), position: [3.5, 0, 0] })
    spawn({ shape: box(30, 0.5, 2), position: [0, 8.5, 0] })
    const field = (shape: ReturnType<typeof box>, place: number[], direction: number[], priority: number) =>
      addComponent(
        world,
        spawn({ shape, position: place, collider: SENSOR }),
        GravityField.with({ direction, priority }),
      )
    field(box(1.2, 9, 2), [3, 0, 0], [1, 0, 0], 0)
    field(box(30, 1.2, 2), [0, 8, 0], [0, 1, 0], 1)
    const walker = character([0, 0, 0], { followsGravity: true })
    play(4, () => set(walker, { move: math.rotate(math.vec3(), rotation(walker), [4, 0, 0]) }))
    expectNear(position(walker), [-5.5, 8, 0], 0.5)
    expectNear(position(walker)[1], 8, 1e-3)
  })
})
