import {
  explode,
  getRoomForBodies,
  getStats,
  ignoreCollision,
  ignoreUntilParted,
  isSleeping,
  loadScene,
  saveScene,
} from '@bitphys/core'
import { addEntity, removeEntity } from 'bitecs'
import { box, sphere, turn } from '../../parity/context.js'
import { readFixture } from '../../parity/scene/scene-fixture.js'
import type { GoldenScene } from '../stage.js'
import { HUMANOID } from './ragdolls.js'
import { BUMPY_FIELD, SHAPES } from './shapes.js'

/** Something of everything goes through two swaps of the backend, a saved file and a full world. */
export const wholeWorld: GoldenScene = {
  options: { maxBodies: 200 },
  shows: ['swapped', 'slept through the swap', 'saved', 'reloaded', 'shatter by explosion', 'joined'],
  errors: ['limit-exceeded'],
  async run(stage, other) {
    const { physics, world, spawn, chain, join, add, note, hear, position, play, Transform } = stage
    const { Character, Ragdoll, Health, ImpactDamage, Destructible, Projectile } = stage.installFeatures()
    const floor = stage.ground()
    spawn({ shape: BUMPY_FIELD })
    spawn({ shape: box(2), collider: { sensor: true } })
    const props = [...SHAPES, ...SHAPES].map((shape, index) => {
      const entity = spawn({ shape, position: [(index % 4) * 0.5, 1 + index * 0.4, 0], body: { mass: 5 } })
      add(entity, Health.with({ max: 200 }), ImpactDamage.with({ minImpulse: 5 }))
      return entity
    })
    ignoreCollision(physics, props[0], props[1])
    const [sleeper, twin] = [0, 0.1].map((x) => spawn({ shape: box(0.3), position: [10 + x, 0.3, 0], body: {} }))
    ignoreUntilParted(physics, sleeper, twin)
    const { links, at } = chain(5, [-3, 4, 0], 1.3, { type: 'point' })
    join({ type: 'hinge', a: links[0], anchor: at(0), axis: [0, 0, 1], motor: { velocity: 1, maxForce: 5 } })
    spawn({ shape: box(1, 0.1, 1), position: [0, 0.5, 8], body: { motion: 'kinematic', angularVelocity: [0, 1, 0] } })
    add(spawn({ position: [0.5, 0.6, 8] }), Character.with())
    add(spawn({ position: [-4, 0.5, 0] }), Character.with({ move: [1.5, 0, 0] }))
    add(spawn({ position: [3, 2, 3] }), Ragdoll.with({ definition: HUMANOID, limp: true }))
    addEntity(world, Transform.with({ position: [1, 5, 0] }), Projectile.with({ velocity: [0, 12, 0], mass: 1 }))
    const plank = spawn({ shape: box(0.6, 0.1, 0.2), position: [0, 1, -2], body: { mass: 4 } })
    add(plank, Destructible.with({ minImpulse: 30, debrisLifetime: 3 }))
    for (const x of [-0.3, 0.3]) {
      const half = { shape: box(0.31, 0.1, 0.2), collider: { enabled: false }, body: { mass: 2 } }
      spawn({ ...half, parent: plank, position: [x, 0, 0] })
    }
    play(60)

    const first = stage.backend
    await physics.setBackend(other)
    note('swapped', getStats(physics).backend === other.name)
    play(15)
    note('slept through the swap', isSleeping(physics, sleeper))
    explode(physics, { center: [0, 0.3, -1.5], radius: 4, impulse: 60, maxSpeed: 6 })
    play(15)
    await physics.setBackend(first)
    play(15)

    const file = saveScene(physics, { filter: (entity) => entity !== floor })
    hear('scene', 'saved', JSON.stringify(file))
    const copy = loadScene(physics, file, { position: [30, 0, 0], rotation: turn([0, 1, 0], 0.7) })
    note('reloaded', copy.entities.length > 40)
    play(45)
    copy.unload()
    const level = loadScene(physics, readFixture(), { position: [-40, 2, 0], applySettings: true })
    play(30)
    hear('scene', 'saved', JSON.stringify(saveScene(physics)))
    level.unload()

    const fillers = Array.from({ length: getRoomForBodies(physics) }, (_, index) =>
      spawn({ shape: sphere(0.1), position: [index, 20, 50] }),
    )
    const waiting = spawn({ shape: sphere(), position: [0, 10, 60], body: {} })
    play(15)
    removeEntity(world, fillers[0])
    play(45)
    note('joined', position(waiting)[1] < 9.9)
  },
}
