import {
  dropThrough,
  getGravityOn,
  getRagdollParts,
  installFields,
  isSleeping,
  math,
  type Setter,
  teleport,
} from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { box, type Spawn, sphere, turn } from '../../parity/context.js'
import type { GoldenScene } from '../stage.js'
import { HUMANOID } from './ragdolls.js'
import { SHAPES } from './shapes.js'

export const fields: GoldenScene = {
  shows: [
    ...['jumped through', 'dropped through', 'conveyed', 'projectile hit'],
    ...['slept afloat', 'woken by waves', 'ragdoll afloat', 'slept on the planet', 'blown'],
  ],
  async run(stage, other) {
    const { physics, world, spawn, chain, add, at, note, position, scatter, Collider } = stage
    const { Ragdoll, Projectile } = stage.installFeatures()
    const { Fluid, GravityField, Wind } = installFields(physics)
    function volume(field: Setter, spawned: Spawn) {
      const entity = spawn({ ...spawned, collider: { sensor: true } })
      add(entity, field)
      return entity
    }

    const belt = spawn({ shape: box(8, 0.2, 8), position: [30, -0.2, 0], collider: { surfaceVelocity: [0, 0, 1] } })
    for (const x of [26, 30, 34])
      spawn({ shape: box(2, 0.05, 6), position: [x, 2, 0], collider: { oneWay: [0, 1, 0] } })
    const jumpers = SHAPES.map((shape, index) =>
      spawn({ shape, position: [25 + 1.3 * index, 0.8, 0], body: { linearVelocity: [0, 8 - 3 * (index & 1), 0] } }),
    )
    const rope = chain(3, [27, 2.3, 3], 0, { type: 'point' })
    spawn({
      shape: sphere(0.05),
      position: [33, 9, -3],
      collider: { restitution: 0.5 },
      body: { linearVelocity: [0, -90, 0] },
    })

    const pond = volume(Fluid.with(), { shape: box(8, 3, 8), position: [0, -3, 0] })
    const floats = SHAPES.map((shape, index) =>
      spawn({
        shape,
        position: [1.5 * index - 6, 1, 0],
        collider: { density: 5 + 90 * index },
        body: { angularVelocity: scatter(3) },
      }),
    )
    const raft = spawn({ shape: box(1, 0.1, 1), position: [0, 0.1, 4], collider: { density: 20 }, body: {} })
    spawn({ shape: box(0.2), position: [0, 0.4, 4], body: { mass: 100 } })
    const swimmer = spawn({ position: [0, 0, -5] })
    add(swimmer, Ragdoll.with({ definition: HUMANOID, limp: true }))
    const gale = volume(Wind.with({ velocity: [12, 0, 0] }), { shape: box(3), position: [-4, 3, 0] })

    spawn({ shape: sphere(2), position: [-30, 0, 0] })
    const pull = volume(GravityField.with({ point: [0, 0, 0] }), { shape: sphere(8), position: [-30, 0, 0] })
    const settler = spawn({ shape: box(0.2), position: [-30, -2.4, 0], body: {} })
    spawn({ shape: box(0.3), position: [-27, 1, 1], rotation: turn([1, 0, 0], 1), body: {} })

    at(10, () => add(spawn({ position: [-30, 0, 6] }), Projectile.with({ velocity: [2, 0, 0], radius: 0.02 })))
    at(110, () => {
      for (const entity of [jumpers[0], ...rope.links]) dropThrough(physics, entity)
    })
    stage.play(109)
    note('jumped through', position(jumpers[0])[1] > 2)
    note('blown', position(floats[0])[0] > -5.5)
    await physics.setBackend(other)
    stage.play(61)
    note('dropped through', position(jumpers[0])[1] < 1)
    note('conveyed', position(jumpers[1])[2] > 0.5)
    note('slept afloat', isSleeping(physics, raft))
    note('slept on the planet', isSleeping(physics, settler) && getGravityOn(physics, settler)[1] > 9)
    note('ragdoll afloat', position(getRagdollParts(physics, swimmer)[0].entity)[1] > -2.5)

    add(
      pond,
      Fluid.with({
        flow: [0.3, 0, 0],
        waves: [{ height: 0.3, length: 6 }],
        height: (x, _, time) => 0.01 * x * math.sin(time),
      }),
    )
    add(belt, Collider.with({ surfaceVelocity: [1, 0, 0] }))
    teleport(physics, pull, { position: [-30, 1, 0] })
    removeEntity(world, gale)
    stage.play(70)
    note('woken by waves', !isSleeping(physics, raft))
  },
}
