import { getJointState, installCharacters, instantiate, jump } from '@bitphys/core'
import { addComponent, hasComponent, query } from 'bitecs'
import { expect, it } from 'vitest'
import { backends, type Context, createContext, expectNear, onEachBackend } from '../../context.js'
import { createPeers } from '../../network/peers.js'
import { fork } from '../../scene/saved-game.js'
import { addAdventurers } from './adventure.js'

/** Plays on in two worlds. Only what the first half second has left tells the climber and the juggler what they can do. */
function expectSameCourse(
  people: ReturnType<typeof addAdventurers>,
  original: Context,
  copy: Context,
  twin: (entity: number) => number,
) {
  jump(original.physics, people.juggler, 2)
  jump(copy.physics, twin(people.juggler), 2)
  for (const { run } of [original, copy]) run(30)
  for (const entity of Object.values(people)) {
    const tolerance = entity === people.hanger ? 0.01 : 1e-3
    expectNear(copy.position(twin(entity)), original.position(entity), tolerance)
    expectNear(copy.rotation(twin(entity)), original.rotation(entity), tolerance)
  }
  expectNear(copy.position(twin(people.climber))[1], 1, 1e-3)
}

function playFirstHalf(context: Context) {
  const people = addAdventurers(context)
  context.run(30)
  addComponent(context.world, people.climber, installCharacters(context.physics).Character.with({ move: [0, 0, 0] }))
  return people
}

onEachBackend('characters that climb, swim, swing and follow gravity', (backend) => {
  it('go on from a save', async () => {
    const game = await createContext(backend)
    const people = playFirstHalf(game)
    const copy = await fork(backend, game)
    expectSameCourse(people, game, copy, copy.twin)
  })

  it('go on from a network state, on the other backend', async () => {
    const { server, client, sync, twin } = await createPeers(
      backend,
      {},
      backends.find((other) => other !== backend),
    )
    const people = playFirstHalf(server)
    sync()
    expectSameCourse(people, server, client, twin)
  })

  it('keep their ropes when the backend is swapped, and their ladders are copied', async () => {
    const game = await createContext(backend)
    const { physics, world, Joint } = game
    const { hanger } = playFirstHalf(game)
    const { Ladder } = installCharacters(physics)
    await physics.setBackend(backends.find((other) => other !== backend) ?? backend)
    game.run(30)
    expectNear(game.position(hanger)[1], 3 - Math.sin(0.2), 0.01)
    expect(Array.from(query(world, [Joint]), (joint) => getJointState(physics, joint).active)).not.toContain(false)
    expect(hasComponent(world, instantiate(physics, query(world, [Ladder])[0]), Ladder)).toBe(true)
  })
})
