import {
  activateRagdoll,
  addImpulse,
  easeCorrection,
  getRagdollParts,
  getStateHash,
  restoreSnapshot,
  takeSnapshot,
} from '@bitphys/core'
import { bindRagdoll } from '@bitphys/three-sync'
import { addComponent, removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { backends } from '../../context.js'
import { type Actor, createTheatre, difference, dummy } from './figures.js'

const [backend] = backends

function expectSamePoses(actor: Actor, poses: ReturnType<Actor['poses']>, distance = 1e-4) {
  expect(difference(actor.poses(), poses).distance).toBeLessThan(distance)
}

it('shows a ragdoll as it was, standing or fallen, whatever has become of it or its parts', async () => {
  const theatre = await createTheatre(backend)
  const { physics, world, view, scene, play, Ragdoll } = theatre
  theatre.ground()
  const actor = theatre.addFigure(dummy, { position: [2, 0, 3] })
  const moment = () => ({ snapshot: takeSnapshot(physics), poses: actor.poses() })
  play(2)
  const standing = moment()
  activateRagdoll(physics, actor.entity, { impulse: [0, 0, 150] })
  play(40)
  const fallen = moment()
  const fates = [
    () => {},
    () => removeEntity(world, actor.entity),
    () => addComponent(world, actor.entity, Ragdoll.with({ definition: actor.definition })),
  ]
  for (const { snapshot, poses } of [standing, fallen]) {
    for (const fate of fates) {
      fate()
      play(3)
      restoreSnapshot(physics, snapshot)
      physics.update(0)
      view.update()
      expect(actor.model.parent).toBe(scene)
      expectSamePoses(actor, poses)
    }
  }
})

it('replays a bound ragdoll to the bit, after a wrong guess that removed it', async () => {
  const theatre = await createTheatre(backend)
  const { physics, world, play } = theatre
  theatre.ground()
  const { entity, mixer } = theatre.addFigure(dummy, {
    clip: 'run',
    ragdoll: { hitboxes: true },
    binding: { pose: 'tick' },
  })
  theatre.mixers.clear()
  physics.onTick((dt, tick) => {
    mixer.setTime(tick * dt)
    if (tick === 10) activateRagdoll(physics, entity)
  })
  play(10)
  const snapshot = takeSnapshot(physics)
  play(10)
  const hash = getStateHash(physics)
  removeEntity(world, entity)
  play(2)
  restoreSnapshot(physics, snapshot)
  play(10)
  expect(getStateHash(physics)).toBe(hash)
})

it('goes on reading the bones of a model that was bound after the snapshot', async () => {
  const theatre = await createTheatre(backend)
  const { physics, view, play } = theatre
  const actor = theatre.addFigure(dummy, { clip: 'run', ragdoll: { hitboxes: true }, binding: { pose: 'never' } })
  const snapshot = takeSnapshot(physics)
  bindRagdoll(view, actor.entity, actor.model, { pose: 'tick' })
  restoreSnapshot(physics, snapshot)
  play(10)
  expect(actor.mismatch().distance).toBeLessThan(1e-4)
})

it("makes no parts sooner than a world without a view, with pose 'never'", async () => {
  const theatre = await createTheatre(backend)
  const { physics, world, view, spawn, play, Ragdoll } = theatre
  const { model, definition } = theatre.addFigure(dummy)
  const entity = spawn()
  addComponent(world, entity, Ragdoll.with({ definition }))
  bindRagdoll(view, entity, model, { pose: 'never' })
  expect(spawn()).toBe(entity + 1)
  play()
  expect(getRagdollParts(physics, entity)[0].entity).toBe(entity + 2)
  expect(() => bindRagdoll(view, entity, model, { pose: 'often' as never })).toThrow('bindRagdoll.pose')
})

it('eases the bones of a limp ragdoll to a corrected fall', async () => {
  const theatre = await createTheatre(backend)
  const { physics, view, play } = theatre
  const actor = theatre.addFigure(dummy)
  activateRagdoll(physics, actor.entity)
  play(20)
  const snapshot = takeSnapshot(physics)
  play(10)
  const shown = actor.poses()
  easeCorrection(physics, { seconds: 0.2 }, () => {
    restoreSnapshot(physics, snapshot)
    addImpulse(physics, actor.part('chest'), [200, 0, 0])
    while (physics.isReplaying) physics.tick()
  })
  view.update()
  expectSamePoses(actor, shown)
  expect(actor.mismatch().distance).toBeGreaterThan(0.3)
  play(12)
  // At an alpha of 0, the picture is that of the tick before.
  physics.update(0.9999 / 60)
  view.update()
  expect(actor.mismatch().distance).toBeLessThan(1e-3)
})
