import { addForce, getStats, math } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { box, capsule, sphere, turn } from '../../parity/context.js'
import { gridMesh } from '../../parity/shapes/surfaces.js'
import type { GoldenScene } from '../stage.js'
import { BUMPY_FIELD, SHAPES } from './shapes.js'

const TICKS_PER_VOLLEY = 30

/** The same volley under each remedy for tunnelling. */
const REMEDIES = [{}, { substeps: 3 }, { substeps: 1, slicing: true }, { slicing: { maxSlices: 3 } }]

export const ccd: GoldenScene = {
  shows: [
    ...REMEDIES.flatMap((_, index) => [`volley ${index} stopped`, `volley ${index} batted`]),
    ...['passed without ccd', 'sliced on demand', 'sensor contact added', 'sensor contact removed'],
  ],
  run(stage) {
    const { physics, world, spawn, chain, note, position, velocity, scatter } = stage
    stage.ground()
    spawn({ shape: box(0.02, 20, 20), position: [5, 0, 0], collider: { restitution: 0.3 } })
    spawn({ shape: gridMesh(8, 5), position: [-5, 0, 0], rotation: turn([0, 0, 1], -Math.PI / 2) })
    spawn({ shape: BUMPY_FIELD })
    spawn({ shape: box(0.01, 5, 10), position: [2.5, 0, 0], collider: { sensor: true } })
    for (const y of [0, 0.5]) spawn({ shape: box(1, 0.05, 1), position: [20, 1 + y, 0] })

    for (const [volley, settings] of REMEDIES.entries()) {
      physics.configure(settings)
      const shoot = (shape, from: number[], linearVelocity: number[], body = {}, collider = {}) =>
        spawn({ shape, position: from, collider, body: { mass: 1, linearVelocity, ...body } })
      const shots = SHAPES.map((shape, index) =>
        shoot(shape, [0, 2, index - 3], [index % 2 ? 120 : -90, -20 * (index % 3), 0], {
          angularVelocity: scatter(20),
        }),
      )
      const ghost = shoot(sphere(0.05), [0, 8, 0], [200, 0, 0], { ccd: false })
      const ball = shoot(sphere(0.1), [30, 3, -1.5], [0, 0, 0], { gravityScale: 0 })
      const rope = chain(4, [3, 6, 8], 0, { type: 'point' }, { linearVelocity: [70, 0, 0] })
      const others = [
        // Two that meet head on, one between two plates, a spinning rod, and a fast sensor.
        shoot(sphere(0.1), [-3, 5, 6], [80, 0, 0]),
        shoot(box(0.1), [3, 5, 6], [-80, 0, 0]),
        shoot(sphere(0.1), [20, 1.25, 0], [0, 400, 0], {}, { restitution: 1 }),
        shoot(capsule(0.03, 0.8), [4.5, 4, -7], [0, 0, 0], { angularVelocity: [0, 0, 80] }),
        shoot(sphere(0.1), [0, 7, -5], [150, 0, 0], {}, { sensor: true }),
        // A shot into a stack, a bat and a paddle.
        ...[0.25, 0.75, 1.25].map((y) => spawn({ shape: box(0.25), position: [3, y, -9], body: { mass: 4 } })),
        shoot(sphere(0.08), [-2, 0.8, -9], [150, 0, 0]),
        spawn({
          shape: box(2, 0.1, 0.03),
          position: [30, 3, 0],
          body: { motion: 'kinematic', angularVelocity: [0, 40, 0] },
        }),
        spawn({
          shape: box(0.03, 1, 1),
          position: [40, 1, 0],
          body: { motion: 'kinematic', linearVelocity: [60, 0, 0] },
        }),
        shoot(box(0.1), [43.3, 0.1, 0], [0, 0, 0]),
      ]
      stage.play(TICKS_PER_VOLLEY, () => {
        addForce(physics, shots[0], [0, 20, 0])
        physics.tick()
        note('sliced on demand', getStats(physics).slices > 3)
      })
      note(`volley ${volley} stopped`, Math.max(...shots.map((shot) => Math.abs(position(shot)[0]))) < 5)
      note(`volley ${volley} batted`, math.hypot(...velocity(ball)) > 20)
      note('passed without ccd', position(ghost)[0] > 6)
      for (const entity of [...shots, ghost, ball, ...rope.links, ...others]) removeEntity(world, entity)
    }
  },
}
