import {
  addImpulse,
  getRagdollParts,
  getRagdollState,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  instantiate,
  loadScene,
  type Physics,
  poseRagdoll,
  powerRagdoll,
  recoverRagdoll,
} from '@bitphys/core'
import { addComponent, addEntity, getComponent } from 'bitecs'
import { expect, it } from 'vitest'
import { HUMANOID, swayingPose } from '../../../golden/scenes/ragdolls.js'
import { backends, type Context, createContext, expectNear, onEachBackend } from '../../context.js'
import { createPeers } from '../../network/peers.js'
import { fitsSchema, fork } from '../../scene/saved-game.js'
import { readFixture } from '../../scene/scene-fixture.js'

function addFigure({ physics, world, Transform, ground }: Context) {
  ground()
  const { Ragdoll } = installRagdolls(physics)
  const rules = installImpactDamage(physics).ImpactDamage.with({ knockDownImpulse: 80 })
  return addEntity(world, Transform, Ragdoll.with({ definition: HUMANOID, hitboxes: true }), rules)
}

/** Sways it and moves it on, from tick `from` to tick `to`. */
function animate(physics: Physics, entity: number, from: number, to: number) {
  for (let tick = from; tick < to; tick++) {
    poseRagdoll(physics, entity, swayingPose(tick / 60), 1 / 60)
    physics.update(1 / 60)
  }
}

function shoot({ physics, world, Transform }: Context, speed: number) {
  const flight = installProjectiles(physics).Projectile.with({ velocity: [0, 0, speed], mass: 0.1 })
  addEntity(world, Transform.with({ position: [0, 1.35, -1] }), flight)
}

const places = ({ physics, position }: Context, entity: number) =>
  getRagdollParts(physics, entity).flatMap((part) => position(part.entity))
const describe = ({ physics, world }: Context, entity: number) => [
  getRagdollState(physics, entity),
  getComponent(world, entity, installRagdolls(physics).Ragdoll).powered,
]

/** Each is played for 10 ticks, and is in that state 60 ticks later. */
const MOMENTS: [string, (context: Context, entity: number) => unknown, string][] = [
  [
    'a stagger with a dead arm',
    ({ physics }, entity) => {
      powerRagdoll(physics, entity)
      powerRagdoll(physics, entity, { below: 'rightUpperArm', strength: 0 })
      addImpulse(physics, getRagdollParts(physics, entity)[2].entity, [0, 0, 150])
    },
    'powered',
  ],
  [
    'a weak upper body',
    ({ physics }, entity) => powerRagdoll(physics, entity, { below: 'spine', strength: 0.6 }),
    'powered',
  ],
  ['a flinch', (context) => shoot(context, 500), 'animated'],
]

onEachBackend('a powered ragdoll', (backend) => {
  const other = backends.find((each) => each !== backend)

  it.each(MOMENTS)('goes on from %s in a save, on a client and on the other backend', async (_, begin, end) => {
    const { server, client, sync, twin } = await createPeers(backend)
    const entity = addFigure(server)
    animate(server.physics, entity, 0, 5)
    sync()
    begin(server, entity)
    animate(server.physics, entity, 5, 15)
    const loaded = await fork(backend, server)
    expect(fitsSchema(loaded.file), JSON.stringify(fitsSchema.errors)).toBe(true)
    const swapped = await fork(backend, server)
    await swapped.physics.setBackend(other)
    sync()
    const copies = [
      [loaded, loaded.twin(entity)],
      [swapped, swapped.twin(entity)],
      [client, twin(entity)],
    ] as const
    for (const [from, to] of [
      [15, 22],
      [22, 85],
    ]) {
      animate(server.physics, entity, from, to)
      for (const [copy, same] of copies) {
        animate(copy.physics, same, from, to)
        expect(describe(copy, same)).toEqual(describe(server, entity))
        expectNear(places(copy, same), places(server, entity), 0.01)
      }
    }
    expect(getRagdollState(server.physics, entity)).toBe(end)
    if (end === 'powered') recoverRagdoll(server.physics, entity)
    sync()
    expect(describe(client, twin(entity))).toEqual(describe(server, entity))
  })

  it('gets up in a save and on a client that have it knocked down', async () => {
    const { server, client, sync, twin } = await createPeers(backend)
    const entity = addFigure(server)
    powerRagdoll(server.physics, entity, { strength: 0.95 })
    sync()
    shoot(server, 1500)
    server.run(60)
    sync()
    const loaded = await fork(backend, server)
    for (const [copy, same] of [
      [loaded, loaded.twin(entity)],
      [client, twin(entity)],
    ] as const) {
      expect(describe(copy, same)).toEqual(['limp', null])
      for (let tick = 0; tick < 400 && getRagdollState(copy.physics, same) !== 'powered'; tick++) copy.run(1)
      expect(describe(copy, same)).toEqual(['powered', { hips: 0.95 }])
    }
  })

  it('goes on from a stored file', async () => {
    const context = await createContext(backend)
    const guard = loadScene(context.physics, readFixture('version-1-powered')).find('Guard')
    context.run(60)
    expect(describe(context, guard)).toEqual(['powered', { hips: 1 }])
    expectNear(places(context, guard), [0, 1, 0], 0.001)
  })

  it('is copied by instantiate, and made by its setting', async () => {
    const context = await createContext(backend)
    const { physics, world, run, spawn } = context
    const entity = addFigure(context)
    const powered = { hips: 1, leftLowerArm: 0.5 }
    addComponent(world, entity, installRagdolls(physics).Ragdoll.with({ powered }))
    run(5)
    const made = spawn({ position: [0, 0, 8] })
    addComponent(world, made, installRagdolls(physics).Ragdoll.with({ definition: HUMANOID, powered }))
    const copy = instantiate(physics, entity, { position: [0, 0, 4] })
    run(60)
    for (const [each, z] of [
      [copy, 4],
      [made, 8],
    ]) {
      expect(describe(context, each)).toEqual(['powered', powered])
      expectNear(
        places(context, each).map((value, at) => value - (at % 3 === 2 ? z : 0)),
        places(context, entity),
        0.002,
      )
    }
  })
})
