import { jump } from '@bitphys/core'
import { expect, it } from 'vitest'
import { box, cylinder, expectNear, turn } from '../../context.js'
import { flatField, gridMesh } from '../../shapes/surfaces.js'
import {
  createCharacterContext,
  DEGREE,
  groundsFor,
  measureWander,
  ramp,
  ratesFor,
  stairs,
} from './character-context.js'
import { addExternalVelocity, onEachWorld, teleport } from './turned-world.js'

onEachWorld('a character on static ground', (backend) => {
  it.each(groundsFor(backend))('keeps its speed over the seams of %s at %d Hz', async (surface, tickRate) => {
    const { spawn, character, play, position, isGrounded, pace, velocity, groundNormal, Character } =
      await createCharacterContext(backend, { tickRate })
    if (surface !== 'boxes') spawn({ shape: surface === 'mesh' ? gridMesh(16, 0.5) : flatField(17, 0.5) })
    for (let tile = 0; tile < 49 && surface === 'boxes'; tile++) {
      spawn({ shape: box(), position: [(tile % 7) - 3, -0.5, Math.floor(tile / 7) - 3] })
    }
    const moves = [
      [4, 0, 0],
      [3, 0, 3],
      [0.05, 0, 0.02],
    ]
    const walkers = moves.map((move) => character([-2.5, 0, -2.5], { move, ignores: ['people'], layer: 'people' }))
    let last = walkers.map(position)
    play(1.2, () => {
      for (const [index, walker] of walkers.entries()) {
        const tolerance = 0.001 * Math.hypot(...moves[index])
        const travelled = position(walker).map((value, axis) => (value - last[index][axis]) * tickRate)
        for (const speed of [travelled, pace(walker), velocity(walker)]) expectNear(speed, moves[index], tolerance)
        expect(isGrounded(walker)).toBe(true)
      }
      last = walkers.map(position)
    })
    expectNear(position(walkers[0])[1], 0, 1e-4)
    expect(Character.groundEntity[walkers[0]]).toBeGreaterThan(0)
    expectNear(groundNormal(walkers[0])[1], 1, 1e-6)
  })

  it.each(groundsFor(backend))('takes stairs of %s up and down at %d Hz, never airborne', async (surface, tickRate) => {
    for (const [rise, run] of [
      [0.35, 0.3],
      [0.18, 0.25],
    ]) {
      const { build, character, set, play, position, isGrounded } = await createCharacterContext(backend, { tickRate })
      build(surface, stairs(rise, run, 4))
      const walker = character([0.5, 0, 0])
      for (const [x, z] of [
        [0.8, 0],
        [9, 0],
        [2, 4],
      ]) {
        for (const way of [1, -1]) {
          set(walker, { move: [way * x, 0, way * z] })
          let airborne = 0
          play(2.4 / x, () => (airborne += isGrounded(walker) ? 0 : 1))
          expect(airborne).toBe(0)
          expectNear(position(walker).slice(0, 2), way > 0 ? [2.9, 4 * rise] : [0.5, 0], 0.02)
        }
      }
    }
  })

  it.each(groundsFor(backend))('climbs no step of %s above stepHeight at %d Hz', async (surface, tickRate) => {
    for (const stepHeight of [0.35, 0.05]) {
      const { build, character, play, position } = await createCharacterContext(backend, { tickRate })
      build(surface, stairs(stepHeight + 0.015, 1, 1))
      const moves = [
        [0.5, 0, 0],
        [12, 0, 0],
        [2, 0, 5],
      ]
      const walkers = moves.map((move, lane) => character([0.5, 0, 2 * lane - 2], { move, stepHeight }))
      play(1)
      for (const walker of walkers) expectNear(position(walker)[1], 0, 1e-3)
      expectNear(position(walkers[2])[2], 7, 0.01)
    }
  })

  it('stands still on the edge of a step, and falls off that of a cliff', async () => {
    for (const rise of [0.3, 3]) {
      const context = await createCharacterContext(backend)
      context.build('boxes', stairs(rise, 1, 1))
      const walker = context.character([1, rise, 0], { move: [-0.27, 0, 0] })
      context.play(1)
      context.set(walker, { move: [0, 0, 0] })
      const wander = measureWander(context, 1, () => context.position(walker))
      expect(wander > 1).toBe(rise > 1)
      if (rise < 1) expect(wander).toBeLessThan(1e-4)
    }
  })

  it('steps over a pipe and a thin rail', async () => {
    const { ground, spawn, character, play, position } = await createCharacterContext(backend)
    ground()
    spawn({ shape: cylinder(0.16, 2), position: [1, 0.16, 0], rotation: turn([1, 0, 0], Math.PI / 2) })
    spawn({ shape: box(0.005, 0.15, 2), position: [2.5, 0.15, 0] })
    const walker = character([0, 0, 0], { move: [2, 0, 0] })
    play(2)
    expectNear(position(walker), [4, 0, 0], 0.01)
  })

  it.each(groundsFor(backend))('stands and walks on %s at maxSlope at %d Hz', async (surface, tickRate) => {
    const context = await createCharacterContext(backend, { tickRate })
    const { build, character, set, play, position, isGrounded } = context
    build(surface, ramp(50 * DEGREE))
    const walker = character([0, 0, 0], { move: [6, 0, 0] })
    const stayGrounded = () => expect(isGrounded(walker)).toBe(true)
    play(0.5, stayGrounded)
    set(walker, { move: [0, 0, 0] })
    expect(measureWander(context, 0.5, () => position(walker))).toBeLessThan(1e-4)
    expectNear(context.groundNormal(walker)[0], -Math.sin(50 * DEGREE), 1e-3)
    set(walker, { move: [10, 0, 0] })
    play(0.4, stayGrounded)
    expectNear(position(walker), [7, 4 * Math.tan(50 * DEGREE), 0], 0.01)
    set(walker, { move: [-10, 0, 0] })
    play(0.8, stayGrounded)
    expectNear(position(walker), [-1, 0, 0], 0.01)
  })

  it.each(groundsFor(backend))(
    'slides down %s above maxSlope at %d Hz, and cannot jump up it',
    async (surface, tickRate) => {
      const { physics, build, character, set, play, position, isGrounded } = await createCharacterContext(backend, {
        tickRate,
      })
      const angle = 52 * DEGREE
      build(surface, ramp(angle))
      const start = 3 * Math.tan(angle) + 0.3 / Math.cos(angle) - 0.3
      const walker = character([4, start, 0])
      play(0.5, () => expect(isGrounded(walker)).toBe(false))
      expectNear(start - position(walker)[1], (9.81 * Math.sin(angle) ** 2 * 0.25) / 2, 0.01)
      set(walker, { move: [6, 0, 0] })
      play(1.5)
      expectNear(position(walker)[1], 0, 1e-3)
      let highest = 0
      play(3, () => {
        jump(physics, walker, 1)
        highest = Math.max(highest, position(walker)[1])
      })
      expectNear(highest, 1, 0.02)
    },
  )

  it('can stand and jump between two slopes that are too steep', async () => {
    const { physics, build, character, play, position, isGrounded } = await createCharacterContext(backend)
    build('mesh', [
      [-2, 5],
      [0, 0],
      [2, 4],
    ])
    const walker = character([0.5, 3, 0])
    play(1.5)
    expect(isGrounded(walker)).toBe(true)
    const [, bottom] = position(walker)
    jump(physics, walker, 1)
    play(0.45)
    expectNear(position(walker)[1] - bottom, 1, 0.02)
  })

  it.each(ratesFor(backend))('slides along walls, and rests in corners and a low wedge at %d Hz', async (tickRate) => {
    for (const angle of [15, 45, 90, 150, 'wedge'] as const) {
      for (const shape of [box(8, 8, 1e-2), gridMesh(8, 2)]) {
        const context = await createCharacterContext(backend, { tickRate })
        const upright = shape.type === 'mesh' ? { rotation: turn([1, 0, 0], Math.PI / 2) } : {}
        const wall = (rotation: number[]) => context.spawn({ shape, collider: upright, position: [4, 0, 0], rotation })
        context.ground()
        if (angle === 'wedge') {
          const flat = shape.type === 'mesh' ? shape : box(8, 0.01, 8)
          context.spawn({ shape: flat, position: [4, 1.2, 0], rotation: turn([0, 0, 1], -10 * DEGREE) })
        } else for (const side of [1, -1]) wall(turn([0, 1, 0], (side * angle * DEGREE) / 2))
        const walker = context.character([-2, 0, 0.2], { move: [6, 0, angle === 'wedge' ? 0 : 0.3] })
        context.play(1.8)
        expect(measureWander(context, 0.3, () => context.position(walker))).toBeLessThan(1e-4)
        const expected = angle === 'wedge' ? 0.4 : 4 - 0.3 / Math.sin((angle * DEGREE) / 2)
        expectNear(context.position(walker), [expected, 0, angle === 'wedge' ? 0.2 : 0], angle === 'wedge' ? 0.2 : 0.08)
        expect(context.isGrounded(walker)).toBe(true)
      }
    }
  })

  it.each(groundsFor(backend))('jumps to the asked height from %s at %d Hz', async (surface, tickRate) => {
    const { physics, build, character, set, play, position, isGrounded } = await createCharacterContext(backend, {
      tickRate,
    })
    build(surface, ramp(0))
    const walker = character()
    for (const [height, gravityScale] of [
      [0.2, 1],
      [1.2, 1],
      [3, 2.5],
    ]) {
      set(walker, { gravityScale })
      jump(physics, walker, height)
      let highest = 0
      play(1.2, () => (highest = Math.max(highest, position(walker)[1])))
      expectNear(highest / height, 1, 0.01)
      expect(isGrounded(walker)).toBe(true)
    }
  })

  it.each(ratesFor(backend))('stops rising at a ceiling at %d Hz', async (tickRate) => {
    const { physics, ground, spawn, character, play, position, pace } = await createCharacterContext(backend, {
      tickRate,
    })
    ground()
    spawn({ shape: box(2, 0.1, 2), position: [0, 2.2, 0] })
    const walker = character()
    play(0.1)
    jump(physics, walker, 3)
    let ticksAtCeiling = 0
    play(0.2, () => {
      expect(position(walker)[1]).toBeLessThan(0.3001)
      if (position(walker)[1] > 0.3 - 1e-5) ticksAtCeiling++
      if (ticksAtCeiling > 0) expect(pace(walker)[1]).toBeLessThanOrEqual(1e-6)
    })
    expect(ticksAtCeiling).toBe(1)
  })

  it.each([
    [0.05, true],
    [0.15, false],
  ])('jumps %d s after leaving an edge or before landing: %s', async (delay, jumps) => {
    const { physics, build, character, play, pace, isGrounded } = await createCharacterContext(backend)
    build('boxes', stairs(5, 1, 1))
    const late = character([1.2, 5, 0], { move: [-3, 0, 0] })
    do physics.tick()
    while (isGrounded(late))
    play(delay)
    jump(physics, late, 1)
    physics.tick()
    expect(pace(late)[1] > 4).toBe(jumps)

    const early = character([-5, (9.81 * 0.25) / 2, 0])
    play(0.5 - delay)
    jump(physics, early, 1)
    play(delay + 0.05)
    expect(pace(early)[1] > 3).toBe(jumps)
  })

  it.each(groundsFor(backend))('stops a dash of 100 m/s at a thin wall on %s at %d Hz', async (surface, tickRate) => {
    const { physics, build, spawn, character, play, position, pace } = await createCharacterContext(backend, {
      tickRate,
    })
    if (surface === 'boxes') spawn({ shape: box(0.01, 3, 20), position: [5.01, 3, 0] })
    const wall = surface === 'boxes' ? [] : [...stairs(6, 0.05, 1).slice(1, 3), [1.05, 6], [1.05, 0]]
    build(surface, [[-10, 0], ...wall.map(([x, y]): [number, number] => [x + 4, y]), [20, 0]])
    const walkers = [character(), character([0, 3, 2])]
    play(0.1)
    for (const walker of walkers) addExternalVelocity(physics, walker, [100, 0, 10])
    play(0.2)
    for (const walker of walkers) {
      expectNear(position(walker)[0], 4.7, surface === 'heightfield' ? 0.05 : 1e-3)
      expectNear(pace(walker)[0], 0, 0.05)
      expect(pace(walker)[2]).toBeGreaterThan(1.5)
    }
  })

  it.each(ratesFor(backend))('lets external velocity fade by its drag at %d Hz', async (tickRate) => {
    const { physics, ground, character, play, position } = await createCharacterContext(backend, { tickRate })
    ground()
    const [runner, flier] = [character([0, 0, 0], { groundDrag: 4 }), character([0, 50, 0], { airDrag: 2 })]
    const launched = character([0, 0, 5], { airDrag: 0 })
    play(0.1)
    for (const walker of [runner, flier]) addExternalVelocity(physics, walker, [10, 0, 0])
    addExternalVelocity(physics, launched, [0, 9.81, 0])
    play(1)
    expectNear(position(runner)[0], 2.5 * (1 - Math.exp(-4)), 1e-6)
    expectNear(position(flier)[0], 5 * (1 - Math.exp(-2)), 1e-6)
    expectNear(position(launched)[1], 9.81 / 2, 1e-3)
  })

  it('gains speed at its ground and air accelerations', async () => {
    const { ground, character, set, play, pace } = await createCharacterContext(backend)
    ground()
    const settings = { groundAcceleration: 8, airAcceleration: 2 }
    const walkers = [character([0, 0, 0], settings), character([0, 50, 0], settings)]
    play(0.1)
    for (const walker of walkers) set(walker, { move: [6, 0, 0] })
    play(0.5)
    expectNear([pace(walkers[0])[0], pace(walkers[1])[0]], [4, 1], 1e-4)
  })

  it('leaves the ground at a drop of more than its snap distance', async () => {
    const { build, character, play, isGrounded } = await createCharacterContext(backend)
    build('boxes', stairs(0.9, 1, 1))
    const walkers = [0.4, 1].map((snapDistance) =>
      character([2, 0.9, 5 * snapDistance], { snapDistance, move: [-3, 0, 0] }),
    )
    const airborne = new Set<number>()
    play(1, () => {
      for (const walker of walkers) if (!isGrounded(walker)) airborne.add(walker)
    })
    expect([...airborne]).toEqual([walkers[0]])
  })

  it('flies by its move without gravity', async () => {
    const { ground, character, play, position } = await createCharacterContext(backend)
    ground()
    const walker = character([0, 0, 0], { gravityScale: 0, move: [1, 2, 0] })
    play(1)
    expectNear(position(walker), [1, 2, 0], 1e-6)
  })

  it('crouches into a crawl space, and stands up only when it is out', async () => {
    const { ground, spawn, character, set, play, position, Character } = await createCharacterContext(backend)
    ground()
    spawn({ shape: box(1, 0.5, 2), position: [2, 1.5, 0] })
    const walker = character([0, 0, 0], { move: [2, 0, 0] })
    play(1)
    expectNear(position(walker)[0], 0.7, 1e-3)
    set(walker, { height: 0.9 })
    play(0.5)
    set(walker, { height: 1.8 })
    play(0.5)
    expectNear([Character.currentHeight[walker], ...position(walker)], [0.9, 2.7, 0, 0], 1e-3)
    play(0.5)
    expectNear([Character.currentHeight[walker], ...position(walker)], [1.8, 3.7, 0, 0], 1e-3)
  })

  it('is teleported through a wall, and walks slowly 5 km from the origin', async () => {
    const { physics, spawn, character, play, position, Transform } = await createCharacterContext(backend, {
      tickRate: 360,
    })
    spawn({ shape: box(5, 0.5, 5), position: [5000, -0.5, 0] })
    spawn({ shape: box(0.5, 50, 50), position: [10, 0, 0] })
    const walker = character([0, 0, 0], { move: [0.05, 0, 0] })
    physics.tick()
    teleport(physics, walker, { position: [5000, 0, 0] })
    // Writing the rotation makes core work the world pose out again, from single precision.
    play(1, () => (Transform.rotationY[walker] += 0.001))
    expectNear(position(walker), [5000.05, 0, 0], 5e-4)
  })
})
