import { getRagdollState, installCharacters, jump, math, powerRagdoll, teleport } from '@bitphys/core'
import { addComponent } from 'bitecs'
import { expect, it } from 'vitest'
import { box, onEachBackend, turn } from '../../context.js'
import { FRAME_RATES } from '../../tick/frames.js'
import { createTheatre, dummy, loadFigures } from './figures.js'
import { addTwins, GAITS, worstOver } from './twins.js'

const figures = await loadFigures()

function expectTracking({ distance, angle }: { distance: number; angle: number }, what: string) {
  expect.soft(distance, what).toBeLessThan(0.02)
  expect.soft(angle, what).toBeLessThan(3)
}

onEachBackend('a powered ragdoll', (backend) => {
  const cases = figures.flatMap((figure) => [30, 240].map((tickRate) => ({ figure, tickRate })))

  it.each(cases)('$figure.name walks and runs on a character at $tickRate ticks a second', async (each) => {
    const { figure, tickRate } = each
    const theatre = await createTheatre(backend, { tickRate })
    const { physics, world, play } = theatre
    theatre.ground()
    const pairs = GAITS[figure.name].map((clip, index) =>
      addTwins(theatre, figure, { clip, position: [30 * index, 0, 0] }),
    )
    play(2)
    for (const { powered } of pairs) powerRagdoll(physics, powered.entity)
    // Its hooks now come after those of the ragdolls.
    const { Character } = installCharacters(physics)
    for (const [index, { both }] of pairs.entries()) {
      for (const { entity } of both) addComponent(world, entity, Character.with({ move: [0, 0, 1.5 + 4 * index] }))
    }
    for (const [index, worst] of worstOver(theatre, pairs, 66).entries()) {
      expect(getRagdollState(physics, pairs[index].powered.entity)).toBe('powered')
      expectTracking(worst, `${backend.name} ${figure.name} ${tickRate} ${GAITS[figure.name][index]} drawn`)
    }
  })

  it.each(figures)('has its bodies on the bones of $name', async (figure) => {
    const tickRate = 30
    const theatre = await createTheatre(backend, { tickRate })
    const { physics, play } = theatre
    theatre.ground()
    const binding = { pose: 'tick' } as const
    const { powered, bodyError } = addTwins(theatre, figure, { clip: GAITS[figure.name][1], binding })
    play(2, 1 / tickRate)
    powerRagdoll(physics, powered.entity)
    const worst = { distance: 0, angle: 0 }
    for (let tick = 0; tick < 0.8 * tickRate; tick++) {
      play(1, 1 / tickRate)
      const error = bodyError()
      for (const key of ['distance', 'angle']) worst[key] = Math.max(worst[key], error[key])
    }
    expectTracking(worst, `${backend.name} ${figure.name} ${tickRate} bodies`)
  })

  it.each([
    ['144 fps', 1, {}],
    ['uneven', 0.5, { substeps: 3 }],
    ['30 fps', 2, {}],
  ])('follows an entity that is moved between frames, at %s and a scale of %s', async (rate, size, options) => {
    const theatre = await createTheatre(backend, options)
    const { physics, world, Transform } = theatre
    for (let tile = -8; tile < 8; tile++) theatre.spawn({ shape: box(0.5, 0.5, 30), position: [tile, -0.5, 0] })
    const pair = addTwins(theatre, dummy, { clip: 'run', scale: [size, size, size] })
    theatre.play(2)
    powerRagdoll(physics, pair.powered.entity)
    const nextSeconds = FRAME_RATES[rate]()
    let time = 0
    const [worst] = worstOver(theatre, [pair], 70, () => {
      const seconds = nextSeconds()
      time += seconds
      for (const { entity } of pair.both) {
        Transform.positionX[entity] += 4 * seconds * math.sin(time)
        Transform.positionZ[entity] += 4 * seconds * math.cos(time)
        addComponent(world, entity, Transform.with({ rotation: turn([0, 1, 0], time) }))
      }
      return seconds
    })
    expectTracking(worst, `${backend.name} ${rate}`)
  })

  it.each([undefined, 'spine', 'leftUpperArm'])(
    'keeps up, below %s, with stairs, jumps, turns and teleports',
    async (below) => {
      const theatre = await createTheatre(backend)
      const { physics, world, Transform } = theatre
      const { Character } = installCharacters(physics)
      theatre.ground()
      for (let step = 0; step < 3; step++)
        theatre.spawn({ shape: box(30, 0.08, 2), position: [0, 0.08 + 0.16 * step, 3 + 0.4 * step] })
      const pair = addTwins(theatre, dummy, { clip: 'run' })
      for (const { entity } of pair.both) addComponent(world, entity, Character.with({ move: [0, 0, 4] }))
      theatre.play(2)
      powerRagdoll(physics, pair.powered.entity, { below })
      const [worst] = worstOver(theatre, [pair], 100, (frame) => {
        for (const { entity } of pair.both) {
          if (frame === 40) jump(physics, entity, 0.6)
          if (frame === 55) addComponent(world, entity, Transform.with({ rotation: turn([0, 1, 0], 3) }))
          if (frame === 70) teleport(physics, entity, { position: [theatre.position(entity)[0], 0, -20] })
          if (frame === 85) Transform.positionZ[entity] = -40
        }
        return 1 / 60
      })
      expectTracking(worst, `${backend.name} below ${below}`)
    },
  )

  it('rides a dynamic body', async () => {
    const theatre = await createTheatre(backend)
    const carts = [0, 1].map((lane) =>
      theatre.spawn({
        shape: box(1, 0.1, 1),
        position: [9 * lane, 0, 0],
        body: { mass: 500, linearVelocity: [0, 5, 9] },
      }),
    )
    const pair = addTwins(theatre, dummy, { clip: 'walk' }, carts)
    theatre.play(3)
    powerRagdoll(theatre.physics, pair.powered.entity)
    expectTracking(worstOver(theatre, [pair], 40)[0], `${backend.name} cart`)
  })
})
