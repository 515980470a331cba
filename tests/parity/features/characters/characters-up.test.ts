import { getSeparation, jump, math, type PhysicsError } from '@bitphys/core'
import { addComponent, getComponent } from 'bitecs'
import { expect, it } from 'vitest'
import { box, expectNear, onEachBackend, seededRandom, sphere, turn } from '../../context.js'
import { createCharacterContext, DEGREE, measureWander, stairs } from './character-context.js'

const ownAxis = (rotation: number[], axis: number[]) => math.rotate(math.vec3(), rotation, axis)

onEachBackend('the up of a character', (backend) => {
  it('takes it to the ceiling and to a wall when it is written, turning it about its middle', async () => {
    const { physics, ground, spawn, character, play, position, rotation, logEvents, Character } =
      await createCharacterContext(backend)
    ground()
    spawn({ shape: box(9, 0.5, 9), position: [0, 4.5, 0] })
    spawn({ shape: box(0.005, 9, 9), position: [-0.405, 0, 0] })
    const walker = character()
    const story = logEvents(walker)
    play(0.1)
    Character.upY[walker] = -3
    physics.tick()
    expectNear(position(walker), [0, 1.8, 0], 0.002)
    expectNear(ownAxis(rotation(walker), [0, 1, 1]), [0, -1, 1], 1e-6)
    play(0.8)
    expectNear(position(walker), [0, 4, 0], 1e-3)
    // There is room to lie down only if it moves away from the thin wall.
    Character.upX[walker] = 1
    Character.upY[walker] = 0
    play(0.5, () => expect(position(walker)[0]).toBeGreaterThan(-0.401))
    expectNear(position(walker), [-0.4, 3.1, 0], 0.01)
    expectNear(ownAxis(rotation(walker), [0, 1, 0]), [1, 0, 0], 1e-6)
    expect(story.slice(0, 2)).toEqual(['land', 'land'])
    expect(Character.groundNormalX[walker]).toBeCloseTo(1)
  })

  it('waits for room to turn', async () => {
    const { physics, ground, spawn, character, set, play, position, rotation } = await createCharacterContext(backend)
    ground()
    const walls = [-0.5, 0.5].map((x) => spawn({ shape: box(0.01, 5, 1), position: [x, 0, 0] }))
    const walker = character()
    play(0.1)
    set(walker, { up: [1, 0, 0] })
    play(0.1)
    expectNear([...position(walker), ...rotation(walker)], [0, 0, 0, 0, 0, 0, 1], 1e-4)
    set(walker, { move: [0, 0, 4] })
    play(0.5, () => {
      for (const wall of walls) expect(getSeparation(physics, walker, wall)?.distance ?? 0).toBeGreaterThan(-0.021)
    })
    expectNear(ownAxis(rotation(walker), [0, 1, 0]), [1, 0, 0], 1e-6)
  })

  it("follows the world's gravity if asked to, and otherwise feels its Y", async () => {
    const { world, spawn, character, play, position, Character } = await createCharacterContext(backend, {
      gravity: [6, -8, 0],
    })
    spawn({ shape: box(50, 0.5, 50), position: [0.9, -1.2, 0], rotation: turn([0, 0, 1], Math.asin(0.6)) })
    const [follower, plain] = [character([0, 0, 0], { followsGravity: true }), character([0, 50, 0])]
    play(1)
    expectNear([...position(follower), ...position(plain)], [0.6, -0.8, 0, 0, 46, 0], 1e-3)
    expectNear(getComponent(world, follower, Character).up, [-0.6, 0.8, 0], 1e-6)
  })

  it('must not be zero or NaN, and the last good one stays', async () => {
    const errors: PhysicsError[] = []
    const { ground, character, set, play, isGrounded, Character } = await createCharacterContext(backend, {
      onError: (error) => errors.push(error),
    })
    ground()
    const walker = character()
    expect(() => set(walker, { up: [0, 0, 0] })).toThrow(/Character\.up must be a direction, not zero/)
    for (const bad of [0, Number.NaN]) {
      Character.upY[walker] = bad
      play(0.1)
    }
    expect(errors).toMatchObject([0, 1].map(() => ({ field: 'Character.up', entity: walker })))
    expect([Character.upY[walker], isGrounded(walker)]).toEqual([1, true])
  })
})

onEachBackend('a character with lockPosition', (backend) => {
  const IN_PLANE = [false, false, true] as const

  it('stays in its plane, whatever it meets', async () => {
    const context = await createCharacterContext(backend)
    const { physics, world, ground, spawn, character, set, play, position, Rigidbody } = context
    const random = seededRandom(5)
    const between = (reach: number) => (2 * random() - 1) * reach
    ground({ surfaceVelocity: [0, 0, 2] })
    const solids = Array.from({ length: 16 }, (_, index) =>
      spawn({
        shape: index % 2 ? sphere(0.5) : box(0.6, 0.3, 0.4),
        position: [between(8), 1 + between(1), 0.25 + between(0.6)],
        rotation: turn([0.6, 0, 0.8], between(3)),
      }),
    )
    const body = { motion: 'kinematic', linearVelocity: [0.3, 0, 0.2], angularVelocity: [0, 1, 0] } as const
    spawn({ shape: box(1, 0.1, 1), position: [0, 4, 0], body })
    const walkers = [character([0, 5, 0.25], { lockPosition: IN_PLANE }), character([0.1, 5, 0.5])]
    addComponent(world, walkers[1], Rigidbody.with({ lockPosition: IN_PLANE }))
    let [tick, travel] = [0, 0]
    play(4, () => {
      for (const [index, walker] of walkers.entries()) {
        const [x, y, z] = position(walker)
        expect(z).toBe(0.25 * (index + 1))
        for (const solid of solids) expect(getSeparation(physics, walker, solid)?.distance ?? 0).toBeGreaterThan(-0.001)
        travel += Math.abs(context.pace(walker)[0]) / 60
        if (tick % 40 !== 39) continue
        set(walker, { move: [between(5) - x / 2, 0, between(5)], externalVelocity: [0, 0, between(9)] })
        jump(physics, walker, 2)
        spawn({ shape: sphere(0.2), position: [x, y + 1, -1], body: { mass: 200, linearVelocity: [0, 0, 20] } })
      }
      tick++
    })
    expect(travel).toBeGreaterThan(8)
  })

  it('climbs stairs, stands on ground that falls away across its plane, and stops a body from the side', async () => {
    const context = await createCharacterContext(backend)
    const { build, spawn, character, play, position, velocity, isGrounded } = context
    build('mesh', stairs(0.3, 0.3, 3))
    spawn({ shape: box(1, 0.01, 3), position: [-5, 5, 0], rotation: turn([1, 0, 0], 60 * DEGREE) })
    const ball = spawn({
      shape: sphere(0.2),
      position: [-8, 1, -1],
      body: { mass: 500, gravityScale: 0, linearVelocity: [0, 0, 5] },
    })
    const [climber, perched, hit] = [
      [0, 0, 0],
      [-5, 5.5, 0],
      [-8, 0, 0],
    ].map((place, index) => character(place, { lockPosition: IN_PLANE, move: [index === 0 ? 3 : 0, 0, 3] }))
    play(1)
    expectNear([...position(climber), ...position(hit)], [3, 0.9, 0, -8, 0, 0], 0.02)
    expect(isGrounded(perched)).toBe(true)
    expect(measureWander(context, 0.5, () => position(perched))).toBeLessThan(1e-4)
    expectNear([position(ball)[2], velocity(ball)[2]], [-0.5, 0], 0.02)
  })

  it('floats at its height if that is locked', async () => {
    const { physics, character, spawn, play, position } = await createCharacterContext(backend)
    spawn({ shape: box(5, 0.1, 5), position: [3, 2, 0], rotation: turn([0, 0, 1], 30 * DEGREE) })
    const walker = character([0, 2, 0], { lockPosition: [false, true, false], move: [4, 4, 1] })
    jump(physics, walker, 1)
    play(1)
    expectNear(position(walker), [3 - (0.1 + 0.3 - 0.3 * Math.cos(30 * DEGREE)) / 0.5, 2, 1], 1e-3)
  })
})
