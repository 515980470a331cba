import {
  getChildren,
  getMassProperties,
  getParent,
  instantiate,
  setParent,
  setWorldTransform,
  teleport,
} from '@bitphys/core'
import { entityExists, getAllEntities, Prefab, removeComponent, removeEntity } from 'bitecs'
import { box, capsule, sphere, turn } from '../../parity/context.js'
import { gridMesh } from '../../parity/shapes/surfaces.js'
import type { GoldenScene } from '../stage.js'
import { BUMPY_FIELD, BUMPY_MESH, SHAPES } from './shapes.js'

export const hierarchy: GoldenScene = {
  shows: ['copied', 'mass changed', 'reparented', 'subtree removed', 'carried', 'sensor contact added'],
  run(stage) {
    const { physics, world, spawn, join, at, add, note, hear, position, scatter, slotOf } = stage
    const { Transform, Parent, Collider, Rigidbody } = stage
    stage.ground()
    const level = spawn({ position: [12, 0, 0], rotation: turn([0, 1, 0], 0.3) })
    spawn({ parent: level, shape: BUMPY_MESH, scale: [-1, 2, 0.8] })
    spawn({ parent: level, shape: BUMPY_FIELD, position: [0, 0, 9], scale: [0.8, 1.5, -1] })
    for (const [index, shape] of SHAPES.entries()) {
      const scale = [index % 2 ? -1.5 : 1, 0.7, 1.2]
      const collider = { center: [0.1, 0, 0], rotation: turn([1, 0, 0], 0.5) }
      spawn({ parent: level, shape, position: [index - 3, 1.5, index * 1.5], scale, collider, body: {} })
    }

    // Surfaces on dynamic bodies, which count as their hulls.
    spawn({ shape: BUMPY_FIELD, position: [0, 1, 8], scale: [0.1, 1, 0.1], body: {} })
    spawn({ shape: gridMesh(2, 0.4), position: [2, 1, 8], rotation: turn([1, 0, 0], 0.5), body: { mass: 2 } })

    // A hammer with a sensor, a part that is only drawn, and a ball on a joint.
    const prefab = spawn({ shape: capsule(0.05, 0.4), body: {} })
    const head = spawn({ parent: prefab, shape: box(0.2, 0.1, 0.1), position: [0, 0.5, 0], collider: { friction: 1 } })
    spawn({ parent: head, shape: sphere(0.4), collider: { sensor: true } })
    spawn({ parent: head, position: [0, 0.2, 0], scale: [2, 2, 2] })
    const ball = spawn({ parent: prefab, shape: sphere(0.1), position: [0, -0.7, 0], body: {} })
    add(join({ type: 'point', a: ball, b: prefab, anchor: [0, -0.5, 0] }), Parent.with({ entity: prefab }))
    add(prefab, Prefab)
    const hammers = stage.remember<number[]>([])
    const heads = stage.remember<number[]>([])
    const copy = (x: number) =>
      hammers.push(
        instantiate(physics, prefab, {
          position: [x, 1.5, 0],
          rotation: turn([0.8, 0, 0.6], 1 + x),
          onCopy: (source, made) => source === head && heads.push(made),
        }),
      )
    for (let x = 0; x < 6; x++) copy(x - 3)
    note('copied', heads.length === 6)

    const massOf = (entity: number) => getMassProperties(physics, entity).mass
    at(10, () => (Transform.positionY[slotOf(heads[0])] = 0.2))
    at(15, () => {
      const before = massOf(hammers[1])
      add(heads[1], Collider.with({ density: 7800 }))
      note('mass changed', massOf(hammers[1]) > before)
    })
    at(20, () => (Collider.enabled[slotOf(heads[2])] = 0))
    at(25, () => add(hammers[3], Transform.with({ scale: [1.5, 1.5, -1.5] })))
    at(50, () => {
      setParent(physics, heads[4], hammers[5])
      note('reparented', getParent(physics, heads[4]) === hammers[5])
    })
    at(60, () => add(heads[0], Rigidbody.with({ linearVelocity: [0, 4, 0] })))
    at(70, () => setParent(physics, heads[0], null))
    at(80, () => add(heads[2], Parent.with({ entity: hammers[0] }), Collider.with({ enabled: true })))
    at(90, () => {
      removeEntity(world, hammers[1])
      note('subtree removed', !entityExists(world, heads[1]))
      copy(0)
    })
    at(100, () => teleport(physics, level, { position: [12, 0.5, 1], rotation: turn([0, 1, 0], 0.5) }))
    at(110, () => setWorldTransform(physics, hammers[3], { position: [0, 2, 2] }))
    at(120, () => removeComponent(world, heads[5], Collider))
    at(130, () => removeComponent(world, heads[3], Parent))
    at(140, () => (Transform.positionY[slotOf(level)] -= 0.2))
    at(132, () => add(hammers[4], Rigidbody.with({ motion: 'static' })))
    at(142, () => add(hammers[4], Rigidbody.with({ motion: 'dynamic', mass: 3, angularVelocity: scatter(9) })))
    at(165, () => instantiate(physics, hammers[4], { position: [0, 3, -2], parent: level }))

    // A turntable whose kinematic arm, and a kinematic child of a dynamic body, follow their parents.
    const kinematic = { motion: 'kinematic', kinematicContacts: true } as const
    const table = spawn({ position: [-10, 0.3, 0], shape: box(2, 0.1, 2), body: kinematic })
    spawn({ parent: table, shape: box(1, 0.2, 0.1), position: [2.5, 0, 0], body: kinematic })
    spawn({ shape: box(0.3), position: [-10, 0.3, -3] })
    const rider = spawn({ shape: box(0.2), position: [-9, 0.6, 0], body: {} })
    spawn({ parent: rider, shape: sphere(0.1), position: [0, 0.6, 0], body: kinematic })
    spawn({ parent: table, shape: box(0.2), position: [-1, 1, 0], body: {} })
    physics.onTick((_, tick) => add(table, Transform.with({ rotation: turn([0, 1, 0], tick * 0.015) })))
    at(100, () => note('carried', position(rider)[2] < -0.5))

    stage.play(240, (frame) => {
      physics.update(1 / 75)
      if (frame % 20 !== 0) return
      // A copy has taken the slot of the hammer that was removed.
      const ownerOf = (hammer: number) => getAllEntities(world).filter((entity) => slotOf(entity) === slotOf(hammer))
      for (const hammer of hammers.flatMap(ownerOf))
        hear('answers', 'mass', getChildren(physics, hammer), getMassProperties(physics, hammer))
    })
  },
}
