import {
  activateRagdoll,
  contactSystem,
  getRagdollBlend,
  getRagdollParts,
  getRagdollState,
  getWorldTransform,
  postPhysicsSystem,
  prePhysicsSystem,
  recoverRagdoll,
  stepSystem,
} from '@bitphys/core'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, getAllEntities, hasComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, onEachBackend } from '../../context.js'
import { FRAME_RATES } from '../../tick/frames.js'
import { createTheatre, dummy, type Theatre } from './figures.js'

const TICKS = 70
const definition = ragdollFromSkeleton(dummy.model)

onEachBackend('ragdolls that the game moves in ticks', (backend) => {
  /** The pose of every entity after each tick. */
  async function record(runFrame: (theatre: Theatre) => void) {
    const theatre = await createTheatre(backend)
    const { physics, world, spawn, Transform, Ragdoll } = theatre
    theatre.ground()
    const figure = (z: number, settings = {}, parent?: number) => {
      const entity = spawn({ position: [0, 0, z], parent })
      addComponent(world, entity, Ragdoll.with({ definition, ...settings }))
      return entity
    }
    const cart = spawn({ position: [0, 1, 9], shape: box(0.1), body: { linearVelocity: [5, 0, 0] } })
    const [early, late, carried] = [figure(0, { hitboxes: true }), figure(3), figure(2, {}, cart)]
    const running = { clip: 'run', ragdoll: { hitboxes: true } }
    const { entity: bound, mixer } = theatre.addFigure(dummy, {
      ...running,
      position: [0, 0, 6],
      binding: { pose: 'tick' },
    })
    theatre.mixers.delete(mixer)
    const onlyDrawn = theatre.addFigure(dummy, { ...running, position: [0, 0, -9], binding: { pose: 'never' } }).entity
    const poses: unknown[] = []
    physics.onTick((dt, tick) => {
      mixer.setTime(tick * dt)
      for (const entity of [early, bound]) {
        if (getRagdollState(physics, entity) === 'limp') continue
        Transform.positionX[entity] += tick * 0.3 * dt
        Transform.rotationY[entity] += dt
      }
      if (tick === 4) figure(-3, { limp: true })
      if (tick === 21) for (const entity of [early, late, carried, bound, onlyDrawn]) activateRagdoll(physics, entity)
      if (tick === 22) expect(Math.min(...[early, late, bound].map((one) => speedOf(one)))).toBeGreaterThan(2)
      if (tick === 40) for (const entity of [early, bound]) recoverRagdoll(physics, entity)
      if (tick === 53) for (const entity of [early, bound]) activateRagdoll(physics, entity)
    })
    const speedOf = (entity: number) => theatre.velocity(getRagdollParts(physics, entity)[0].entity)[0]
    physics.afterTick((dt, tick) => {
      if (tick < 21) Transform.positionX[late] += tick * 0.2 * dt
      if (tick === 6) figure(-6, { limp: true })
      if (tick === 30) removeEntity(world, getRagdollParts(physics, bound)[2].entity)
      const entities = getAllEntities(world).filter((entity) => hasComponent(world, entity, Transform))
      poses.push([getRagdollBlend(physics, early), entities.map((entity) => getWorldTransform(physics, entity))])
    })
    while (poses.length < TICKS) runFrame(theatre)
    return poses.slice(0, TICKS).map((tick) => JSON.stringify(tick))
  }

  it('give the same bits at any frame rate, and when nothing is drawn', async () => {
    const phases = [prePhysicsSystem, stepSystem, postPhysicsSystem, contactSystem]
    const undrawn = await record(({ physics }) => {
      for (const phase of phases) phase(physics)
    })
    for (const rate of ['30 fps', '60 fps', '144 fps']) {
      const nextSeconds = FRAME_RATES[rate]()
      const drawn = await record((theatre) => theatre.play(1, nextSeconds()))
      expect(
        drawn.findIndex((poses, tick) => poses !== undrawn[tick]),
        rate,
      ).toBe(-1)
    }
  })
})
