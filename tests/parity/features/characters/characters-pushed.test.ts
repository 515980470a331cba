import { type CombineRule, getSeparation, type Shape, type Sides } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, capsule, cylinder, expectNear, seededRandom, sphere, turn } from '../../context.js'
import { createCharacterContext, DEGREE, ramp, ratesFor, stairs } from './character-context.js'
import { addExternalVelocity, addImpulse, casesFor, explode, onEachWorld } from './turned-world.js'

const GRAVITY = 9.81
const THROWS = 25 * Number(process.env.STRESS ?? 1)

const SHAPES: ((half: number) => Shape)[] = [
  (half) => box(half),
  (half) => sphere(half),
  (half) => cylinder(half, half),
  (half) => box(0.03, half, 2 * half),
  (half) => capsule(half / 2, half / 2),
]

onEachWorld('a character that meets a dynamic body', (backend) => {
  it.each(casesFor(backend, [30, 60, 144], [60]))(
    'overlaps it by under 3 cm, whatever it is, at %d Hz',
    async (tickRate) => {
      const { world, physics, spawn, character, play } = await createCharacterContext(backend, { tickRate })
      spawn({ shape: box(300, 1, 300), position: [0, -1, 0] })
      const random = seededRandom(tickRate)
      const between = (low: number, high: number) => low * (high / low) ** random()
      for (let index = 0; index < THROWS; index++) {
        const [half, speed, mass, pace] = [between(0.1, 1.5), between(0.5, 60), between(0.1, 20_000), between(1, 12)]
        const flies = random() < 0.3
        const body = spawn({
          shape: SHAPES[index % SHAPES.length](half),
          position: [0.4 + 2.1 * half + 0.07 * (speed + pace), half + (flies ? random() : 0), (random() - 0.5) * half],
          rotation: turn([0, 1, 0], random() < 0.5 ? 0 : 3 * random()),
          collider: { friction: random() < 0.5 ? 0.02 : 0.5, restitution: random() < 0.3 ? random() : 0 },
          body: { mass, linearVelocity: [-speed, 0, 0], gravityScale: flies ? 0 : 1 },
        })
        const walker = character([0, 0, 0], { move: [pace, 0, 0] })
        let depth = 0
        play(0.6, () => {
          depth = Math.max(depth, -(getSeparation(physics, walker, body)?.distance ?? 0))
        })
        expect(depth, `throw ${index}`).toBeLessThan(0.03)
        for (const entity of [body, walker]) removeEntity(world, entity)
      }
    },
  )

  it('is parted from a ball that something else bats into it within a tick', async () => {
    const { physics, ground, spawn, character, play } = await createCharacterContext(backend, { tickRate: 30 })
    ground({ friction: 0 })
    const collider = { restitution: 0.9 }
    const ball = spawn({ shape: sphere(0.4), position: [1, 0.4, 0], collider, body: { mass: 1 } })
    spawn({ shape: box(1), position: [2.4, 1, 0], body: { mass: 2000, linearVelocity: [-8, 0, 0] } })
    const walker = character([0, 0, 0], { move: [1, 0, 0] })
    play(0.1, () => expect(-(getSeparation(physics, walker, ball)?.distance ?? 0)).toBeLessThan(0.03))
  })

  it.each(ratesFor(backend))('is carried back by a heavy one, and slows it by its push, at %d Hz', async (tickRate) => {
    const { ground, spawn, character, play, position, velocity } = await createCharacterContext(backend, { tickRate })
    ground({ friction: 0 })
    const crate = spawn({ shape: box(1), position: [1.3, 1, 0], body: { mass: 2000, linearVelocity: [-4, 0, 0] } })
    const walker = character([0, 0, 0], { move: [5, 0, 0], groundDrag: 0 })
    play(1, () => expectNear(position(crate)[0] - position(walker)[0], 1.3, 0.03))
    // They share the crate's momentum, and then 500 N act on it for a second.
    expectNear(velocity(crate)[0], (-4 * 2000) / 2080 + 500 / 2000, 0.03)
  })

  it.each<[CombineRule | null, number, number]>([
    [null, 5, 0.8],
    ['average', 5, 0.6],
    ['min', 5, 0.4],
    ['multiply', 0.3, 0.32],
  ])('bounces it by the rule %s at %d m/s, whichever of them moves', async (restitutionCombine, speed, restitution) => {
    const { world, Collider, ground, spawn, character, play, velocity } = await createCharacterContext(backend)
    ground()
    const lanes = [0, 1].map((lane) => {
      const body = { mass: 20, gravityScale: 0, linearVelocity: [lane ? 0 : -speed, 0, 0] }
      const ball = spawn({ shape: sphere(0.2), position: [0.55, 1, 3 * lane], collider: { restitution: 0.4 }, body })
      const walker = character([0, 0, 3 * lane], { groundDrag: 0, externalVelocity: [lane ? speed : 0, 0, 0] })
      addComponent(world, walker, Collider.with({ restitution: 0.8, restitutionCombine }))
      return { ball, walker }
    })
    play(0.4)
    for (const { ball, walker } of lanes)
      expectNear((velocity(ball)[0] - velocity(walker)[0]) / speed, restitution, 0.01)
  })
})

onEachWorld('an updraft', (backend) => {
  it.each(ratesFor(backend))('of more than its weight lifts a character for good at %d Hz', async (tickRate) => {
    const { physics, build, character, play, position, isGrounded } = await createCharacterContext(backend, {
      tickRate,
    })
    build('boxes', ramp(40 * DEGREE))
    const pushes = [
      (walker: number, speed: number) => addExternalVelocity(physics, walker, [0, speed, 0]),
      (walker: number, speed: number) => addImpulse(physics, walker, [0, 80 * speed, 0]),
      (walker: number, speed: number) => {
        const [x, y, z] = position(walker)
        explode(physics, { center: [x, y - 0.5, z], radius: 1, impulse: 160 * speed })
      },
    ]
    const lanes = pushes.flatMap((push, kind) =>
      [1.05, 2].map((weights, at) => {
        const walker = character([at ? 3 : -3, at ? 1.8 : 0, 4 * kind])
        return { push, excess: (weights - 1) * GRAVITY, walker }
      }),
    )
    play(0.3)
    const starts = lanes.map(({ walker }) => position(walker)[1])
    physics.onTick((dt) => {
      for (const { push, excess, walker } of lanes) push(walker, (GRAVITY + excess) * dt)
    })
    play(0.3)
    play(3.7, () => expect(lanes.some(({ walker }) => isGrounded(walker))).toBe(false))
    for (const [lane, { excess, walker }] of lanes.entries()) {
      // What exceeds its weight works against an air drag of 0.5 a second.
      const rise = (excess / 0.5) * (4 - (1 - Math.exp(-0.5 * 4)) / 0.5)
      expectNear((position(walker)[1] - starts[lane]) / rise, 1, 0.1 + 12 / tickRate)
    }
  })

  it.each(ratesFor(backend))('of less leaves its walk over stairs and slopes as it is at %d Hz', async (tickRate) => {
    for (const profile of [stairs(0.2, 0.3, 6), ramp(40 * DEGREE, 2)]) {
      const context = await createCharacterContext(backend, { tickRate })
      const { physics, build, character, set, play, position, isGrounded } = context
      build('mesh', profile)
      const walkers = [0, 2, 4].map((z) => character([0, 0, z]))
      physics.onTick((dt, tick) => {
        addExternalVelocity(physics, walkers[1], [0, 0.99 * GRAVITY * dt, 0])
        // As a game does that pushes once a frame, at 30 frames a second.
        if (tick % (tickRate / 30) === 0) addExternalVelocity(physics, walkers[2], [0, (0.9 * GRAVITY) / 30, 0])
      })
      for (const speed of [4, -4]) {
        for (const walker of walkers) set(walker, { move: [speed, 0, 0] })
        play(1, () => {
          expect(walkers.map(isGrounded)).toEqual([true, true, true])
          for (const walker of walkers) expectNear(position(walker).slice(0, 2), position(walkers[0]).slice(0, 2), 1e-4)
        })
      }
    }
  })
})

onEachWorld('a character among two-sided triangles', (backend) => {
  /** A floor with a step, a slope, a wall and a ceiling, seen from the side. */
  const outline = [-4, 0, 1, 0, 1, 0.3, 2, 0.3, 4, 1.3, 6, 1.3, 6, 4, 3, 4]
  function course(isFlipped: boolean, sides?: Sides): Shape {
    const vertices = outline.flatMap((x, at) => (at % 2 ? [] : [x, outline[at + 1], -5, x, outline[at + 1], 5]))
    const corners = isFlipped ? [0, 2, 1, 1, 2, 3] : [0, 1, 2, 1, 3, 2]
    const indices = Array.from({ length: outline.length / 2 - 1 }, (_, i) => corners.map((corner) => 2 * i + corner))
    return { type: 'mesh', vertices, indices: indices.flat(), sides }
  }

  it.each<[string, number[], number[]]>([
    ['a little into the floor', [-2, -0.2, 0], [-2, 0, 0]],
    ['up to its neck, with nothing below', [-2, -1.6, 0], [-2, 0, 0]],
    ['into the wall', [5.9, 1.3, 0], [5.7, 1.3, 0]],
    ['into the ceiling', [5, 2.6, 0], [5, 2.2, 0]],
  ])('leaves them and walks on alike from both sides, when put %s', async (_, start, end) => {
    const paths: number[][] = []
    for (const isFlipped of [false, true]) {
      const { spawn, character, set, run, position, groundNormal, Character } = await createCharacterContext(backend)
      spawn({ shape: course(isFlipped) })
      const walker = character(start)
      run(1)
      expectNear(position(walker), end, 0.01)
      set(walker, { move: [5, 0, 0.5] })
      const path: number[] = []
      for (let tick = 0; tick < 120; tick++) {
        run(1)
        path.push(...position(walker), Character.grounded[walker], groundNormal(walker)[1])
      }
      expectNear(position(walker).slice(0, 2), [5.7, 1.3], 0.001)
      paths.push(path)
    }
    expectNear(paths[0], paths[1], 1e-4)
  })

  it('leaves one-sided ones by their front', async () => {
    const { spawn, character, run, position } = await createCharacterContext(backend)
    spawn({ shape: course(true, 'front') })
    const walker = character([5.9, 1.5, 0], { gravityScale: 0 })
    run(1)
    expectNear(position(walker), [6.3, 1.5, 0], 0.01)
  })
})
