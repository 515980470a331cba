import { getJointState, ignoreCollision, isSleeping, jump } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, sphere, turn } from '../../context.js'
import {
  boxMesh,
  createCharacterContext,
  DEGREE,
  measureWander,
  ramp,
  ratesFor,
  SURFACES,
} from './character-context.js'
import { addExternalVelocity, addImpulse, onEachWorld, teleport } from './turned-world.js'

onEachWorld('a character among dynamic bodies', (backend) => {
  it.each(ratesFor(backend))('pushes a light crate and not a heavy one at %d Hz', async (tickRate) => {
    const { ground, spawn, character, play, position, listen } = await createCharacterContext(backend, { tickRate })
    ground()
    spawn({ shape: box(0.5, 2, 1), position: [3, 0, 9] })
    const crates = [10, 500, 1].map((mass, lane) =>
      spawn({ shape: box(), position: [1.5, 0.5, 4.5 * lane], body: { mass } }),
    )
    const walkers = crates.map((_, lane) => character([0, 0, 4.5 * lane], { move: [2, 0, 0] }))
    const log = listen({ entity: walkers[1] })
    play(2)
    expect(position(crates[0])[0]).toBeGreaterThan(4.2)
    expectNear(position(crates[0]).slice(1), [0.5, 0], 0.1)
    expectNear([position(crates[1])[0], position(walkers[1])[0]], [1.5, 0.7], 0.005)
    // The lightest is stopped by a wall, and so then is the character.
    expectNear([position(crates[2])[0], position(walkers[2])[0]], [2, 1.2], 0.02)
    expect(log.of('added').map(({ other }) => other)).toContain(crates[1])
    expect(log.strikes()).toEqual([])
  })

  it.each(ratesFor(backend))(
    'stands on a light and a heavy crate without sinking or shaking at %d Hz',
    async (tickRate) => {
      const context = await createCharacterContext(backend, { tickRate })
      const { ground, spawn, character, play, position, Character } = context
      ground()
      const crates = [1, 10, 500].map((mass, lane) =>
        spawn({ shape: box(), position: [0, 0.5, 3 * lane], body: { mass } }),
      )
      const walkers = crates.map((_, lane) => character([0.3, 1.2, 3 * lane + 0.2]))
      play(1.5)
      expect(measureWander(context, 1.5, () => [...walkers, ...crates].flatMap(position))).toBeLessThan(0.001)
      for (const [lane, walker] of walkers.entries()) {
        expectNear(position(walker), [0.3, 1, 3 * lane + 0.2], 0.01)
        expect(Character.groundEntity[walker]).toBe(crates[lane])
      }
    },
  )

  it.each(ratesFor(backend))('weighs a seesaw down, unless the other end is heavier, at %d Hz', async (tickRate) => {
    const { physics, world, ground, spawn, character, play, position, rotation, isGrounded, toWorld } =
      await createCharacterContext(backend, { tickRate })
    ground()
    const planks: number[] = []
    const walkers = [60, 100].map((load, lane) => {
      const z = 4 * lane
      const plank = spawn({ shape: box(2, 0.05, 0.5), position: [0, 0.5, z], body: { mass: 20 } })
      planks.push(plank)
      addEntity(world, physics.components.Joint.with(toWorld({ type: 'hinge', a: plank, axis: [0, 0, 1] })))
      spawn({ shape: box(0.25), position: [-1.5, 0.8, z], body: { mass: load } })
      return character([1.5, 0.55, z])
    })
    play(2, () => expect(walkers.map(isGrounded)).toEqual([true, true]))
    // Either end meets the floor when the plank has turned by 13°.
    expectNear([position(walkers[0])[1], position(walkers[1])[1]], [0.22, 0.9], 0.03)
    play(2)
    expect(isSleeping(physics, planks[0])).toBe(true)
    teleport(physics, walkers[0], { position: [9, 0, 0] })
    play(0.5)
    expect(rotation(planks[0])[2]).toBeGreaterThan(0.1)
  })

  it.each(ratesFor(backend))('pushes a hinged door open up to its limit at %d Hz', async (tickRate) => {
    const context = await createCharacterContext(backend, { tickRate })
    const { physics, world, ground, spawn, character, play, position } = context
    ground()
    const [ajar, wide] = [20, 100].map((limit, lane) => {
      const z = 6 * lane
      const door = spawn({ shape: box(0.025, 1, 0.6), position: [1, 1.05, z], body: { mass: 20 } })
      const hinge = { a: door, anchor: [1, 1, z - 0.6], axis: [0, 1, 0], limits: [0, limit * DEGREE] }
      const joint = addEntity(world, physics.components.Joint.with({ type: 'hinge', ...context.toWorld(hinge) }))
      spawn({ shape: box(3, 1, 0.1), position: [1, 1, z + 0.72] })
      return { joint, walker: character([0, 0, z + 0.2], { move: [1.5, 0, 0] }) }
    })
    play(2.5)
    expectNear(getJointState(physics, ajar.joint).angle / DEGREE, 20, 2)
    expectNear(position(ajar.walker), [0.99, 0, 0.32], 0.04)
    expect(measureWander(context, 0.5, () => position(ajar.walker))).toBeLessThan(0.001)
    expect(getJointState(physics, wide.joint).angle / DEGREE).toBeGreaterThan(50)
    expect(position(wide.walker)[0]).toBeGreaterThan(3.5)
  })

  it.each(ratesFor(backend))('shares momentum with what is thrown at it at %d Hz', async (tickRate) => {
    const { ground, spawn, character, play, position, velocity, listen } = await createCharacterContext(backend, {
      tickRate,
    })
    ground()
    const throws = [
      { mass: 2, speed: 10, restitution: 0 },
      { mass: 2, speed: 200, restitution: 0.5 },
      { mass: 800, speed: 6, restitution: 0 },
    ].map(({ mass, speed, restitution }, lane) => {
      const body = { mass, gravityScale: 0, linearVelocity: [speed, 0, 0] }
      const ball = spawn({ shape: sphere(0.2), collider: { restitution }, position: [-0.2 * speed, 1, 3 * lane], body })
      const walker = character([0, 0, 3 * lane], { groundDrag: 0 })
      const impulse = ((1 + restitution) * speed) / (1 / mass + 1 / 80)
      return { mass, speed, ball, walker, impulse, log: listen({ entity: walker }) }
    })
    play(0.4, () => {
      for (const { ball, walker } of throws) expect(position(walker)[0] - position(ball)[0]).toBeGreaterThan(0.48)
    })
    for (const { mass, speed, ball, walker, impulse, log } of throws) {
      expectNear([velocity(walker)[0], velocity(ball)[0]], [impulse / 80, speed - impulse / mass], 0.001 * speed)
      expect(log.strikes().map(({ other }) => other)).toEqual([ball])
      const [strike] = log.strikes()
      expectNear([strike.impulse / impulse, strike.otherVelocity[0] / speed, strike.normal[0]], [1, 1, 1], 0.001)
    }
    expectNear(position(throws[0].walker)[0] - position(throws[0].ball)[0], 0.5, 0.02)
  })

  it('is safe behind a wall from a ball that would reach it within the tick', async () => {
    const { ground, spawn, character, play, position, listen } = await createCharacterContext(backend)
    ground()
    spawn({ shape: box(0.01, 2, 2), position: [-1, 0, 0] })
    const ball = spawn({ shape: sphere(0.1), position: [-2, 1, 0], body: { mass: 5, linearVelocity: [200, 0, 0] } })
    const walker = character()
    const log = listen({ entity: walker })
    play(0.2)
    expect(log.strikes()).toEqual([])
    expect(position(ball)[0]).toBeLessThan(-1)
  })

  it('holds a heavy crate back when it has a wall behind it, and a weight that falls on its head', async () => {
    const { ground, spawn, character, play, position } = await createCharacterContext(backend)
    ground({ friction: 0 })
    spawn({ shape: box(0.5, 2, 2), position: [1.5, 0, 0] })
    const crate = spawn({ shape: box(), position: [-1.5, 0.5, 0], body: { mass: 2000, linearVelocity: [3, 0, 0] } })
    const weight = spawn({ shape: box(), position: [0, 3, 9], body: { mass: 500, lockRotation: [true, true, true] } })
    const walkers = [character(), character([0, 0, 9])]
    play(1.5)
    expectNear([...position(walkers[0]), ...position(walkers[1])], [0.7, 0, 0, 0, 0, 9], 0.02)
    expect(position(crate)[0]).toBeLessThan(-0.07)
    expectNear(position(weight)[1], 2.3, 0.02)
  })

  it('dashes a light crate ahead of it, and is stopped by a heavy one', async () => {
    const { physics, ground, spawn, character, play, position } = await createCharacterContext(backend)
    ground()
    const crates = [2, 5000].map((mass, lane) =>
      spawn({ shape: box(), position: [1.5, 0.5, 4 * lane], body: { mass } }),
    )
    const walkers = [character(), character([0, 0, 4])]
    for (const walker of walkers) addExternalVelocity(physics, walker, [20, 0, 0])
    play(0.5)
    expect(position(crates[0])[0]).toBeGreaterThan(4)
    expect(position(walkers[0])[0]).toBeGreaterThan(1.8)
    expectNear(position(walkers[1])[0], 0.7, 0.02)
  })

  it('is knocked back by an impulse, by its mass', async () => {
    const { physics, ground, character, velocity } = await createCharacterContext(backend)
    ground()
    const walkers = [80, 20].map((mass, lane) => character([0, 0, 2 * lane], { mass, groundDrag: 0 }))
    for (const walker of walkers) addImpulse(physics, walker, [160, 0, 0])
    physics.tick()
    expectNear(walkers.flatMap(velocity), [2, 0, 0, 8, 0, 0], 1e-5)
  })
})

onEachWorld('characters', (backend) => {
  it.each(ratesFor(backend))('block each other at %d Hz, unless their filters say otherwise', async (tickRate) => {
    const { physics, ground, character, play, position, listen } = await createCharacterContext(backend, { tickRate })
    ground()
    const [met, stood, layered, ignored] = [0, 1, 2, 3].map((lane) => [
      character([-2, 0, 2 * lane], { move: [8, 0, 0], layer: 'left' }),
      character([2, 0, 2 * lane], { move: [lane === 1 ? 0 : -8, 0, 0], ignores: lane === 2 ? ['left'] : [] }),
    ])
    ignoreCollision(physics, ignored[0], ignored[1])
    const log = listen()
    play(0.6)
    expectNear(position(met[1])[0] - position(met[0])[0], 0.6, 1e-3)
    expectNear([position(stood[0])[0], position(stood[1])[0]], [1.4, 2], 1e-3)
    for (const [walker] of [layered, ignored]) expectNear(position(walker)[0], 2.8, 1e-3)
    expect(log.of('added').filter(({ self, other }) => met.includes(self) && met.includes(other))).toHaveLength(1)
    expect(log.strikes()).toEqual([])
  })

  it('stand on each other, and part when they are spawned in one place', async () => {
    const { physics, ground, character, play, position, pace, Character } = await createCharacterContext(backend)
    ground()
    const [below, above] = [character(), character([0.05, 3, 0])]
    const twins = [character([5, 0, 0]), character([5, 0, 0])]
    play(1, () => expectNear(twins.flatMap(pace), [0, 0, 0, 0, 0, 0], 0.01))
    expect(Character.groundEntity[above]).toBe(below)
    expectNear(Math.hypot(...position(twins[0]).map((value, axis) => value - position(twins[1])[axis])), 0.6, 0.006)
    jump(physics, above, 1)
    play(0.45)
    expectNear(position(above)[1], 2.8, 0.02)
  })
})

onEachWorld('a character that is spawned inside geometry', (backend) => {
  const cases: [string, number[], number[]][] = [
    ['a little into a side', [1.1, 0, 0], [1.3, 0, 0]],
    ['with its middle inside', [0.2, 0, 0.8], [0.2, 0, 1.3]],
    ['up to its knees', [0, 2.5, 0.1], [0, 3, 0.1]],
    ['in a side and the floor', [-1.2, -0.2, 0], [-1.3, 0, 0]],
  ]
  it.each(cases.flatMap((each) => [['box', ...each] as const, ['mesh', ...each] as const]))(
    'leaves a %s by the shortest way when %s',
    async (kind, _, start, end) => {
      const { ground, spawn, character, play, position, velocity } = await createCharacterContext(backend)
      ground()
      spawn({ shape: kind === 'box' ? box(1, 1.5, 1) : boxMesh(1, 1.5, 1, 'front'), position: [0, 1.5, 0] })
      const walker = character(start)
      play(0.3, () => {
        expectNear(position(walker), end, 0.01)
        expectNear(velocity(walker), [0, 0, 0], 0.35)
      })
    },
  )

  it.each(SURFACES)('comes up out of a slope of %s', async (surface) => {
    const { physics, build, character, play, position, isGrounded } = await createCharacterContext(backend)
    build(surface, ramp(20 * DEGREE))
    const walker = character([0, 5, 0])
    play(0.1)
    teleport(physics, walker, { position: [3, 2 * Math.tan(20 * DEGREE) - (surface === 'boxes' ? 0.5 : 1.4), 0] })
    play(0.2)
    const [x, y] = position(walker)
    expectNear(y, (x - 1) * Math.tan(20 * DEGREE) + 0.3 / Math.cos(20 * DEGREE) - 0.3, 0.001)
    expectNear(x, 2.7, 0.25)
    expect(isGrounded(walker)).toBe(true)
  })

  it('gets out of two boxes whose shortest ways lead into each other, and out of one that appears on it', async () => {
    const { ground, spawn, character, play, position } = await createCharacterContext(backend)
    ground()
    for (const x of [-2, 2]) spawn({ shape: box(2, 2, 1), position: [x, 2, 0] })
    const [between, buried] = [character([0, 0, 0.2]), character([20, 0, 0])]
    play(0.1)
    spawn({ shape: box(1, 2, 1), position: [20.5, 2, 0], rotation: turn([0, 1, 0], Math.PI) })
    play(0.1)
    expectNear([...position(between), ...position(buried)], [0, 0, 1.3, 19.2, 0, 0], 0.01)
  })
})
