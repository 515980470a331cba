import {
  addExternalVelocity,
  addImpulse,
  afterTargets,
  type CharacterSettings,
  createMover,
  explode,
  ignoreCollision,
  jump,
  math,
  raycast,
  teleport,
} from '@bitphys/core'
import { removeComponent, removeEntity } from 'bitecs'
import { box, cylinder, sphere, turn } from '../../parity/context.js'
import { boxMesh } from '../../parity/features/characters/character-context.js'
import { FRAME_RATES } from '../../parity/tick/frames.js'
import type { GoldenScene, Stage } from '../stage.js'
import { BUMPY_FIELD, BUMPY_MESH, SHAPES } from './shapes.js'

/** A game's own controller, which slides along X and rests its weight on a crate. */
function ownMover({ physics, spawn, at, note, position }: Stage) {
  const entity = spawn({ shape: sphere(0.3), position: [-20, 1, 0], body: { motion: 'kinematic' } })
  const crate = spawn({ shape: box(0.3), position: [-20, 0.3, 0], body: { mass: 5 } })
  const mover = createMover(physics, entity)
  const stop = afterTargets(physics, (dt, tick) => {
    mover.moveTo({ position: [-20 + tick * dt, 1, 0], rotation: [0, 0, 0, 1] }, [1, 0, 0], 0.1)
    if (tick < 30) mover.load(crate, [40, -50, 0], [-20, 0.6, 0])
  })
  at(100, () => {
    note('mover moved', position(entity)[0] > -19)
    stop()
  })
}

/** Each character has a lane along X with one kind of thing in it. */
export const characters: GoldenScene = {
  shows: [
    ...['climbed', 'slid back', 'crouched', 'stood up', 'rode', 'pushed', 'jumped', 'crush', 'blocked', 'stand-in hit'],
    ...['damage by blow', 'damage by explosion', 'sensor contact added', 'mover moved'],
  ],
  run(stage) {
    const { physics, world, spawn, join, at, add, note, position, random, Transform, slotOf } = stage
    const { Character, Health, ImpactDamage } = stage.installFeatures()
    stage.ground()
    ownMover(stage)
    const kinematic = (settings = {}) => ({ motion: 'kinematic' as const, ...settings })

    function walker(place: number[], settings: CharacterSettings = { move: [2.5, 0, 0] }) {
      const entity = spawn({ position: place })
      add(entity, Character.with(settings), Health.with({ max: 1e4 }), ImpactDamage.with({ minImpulse: 50 }))
      return entity
    }

    const climber = walker([0, 0, 0])
    spawn({ parent: climber, position: [0, 1.65, 0] })
    for (const step of [0, 1, 2, 3])
      spawn({ shape: box(2 - step * 0.4, 0.125, 1), position: [3, 0.125 + step * 0.25, 0] })
    at(75, () => note('climbed', position(climber)[1] > 0.9))

    walker([0, 0, 4], { move: [3, 0, 0], groundAcceleration: 8, airAcceleration: 2 })
    spawn({ shape: box(2, 0.1, 1), position: [3, 0.7, 4], rotation: turn([0, 0, 1], 0.45) })
    const slider = walker([3, 2.5, 8], { move: [0.5, 0, 0] })
    spawn({ shape: boxMesh(2, 0.1, 1), position: [3, 1.5, 8], rotation: turn([0, 0, 1], 1.1) })
    at(100, () => note('slid back', position(slider)[1] < 0.5))

    const crawler = walker([0, 0, 12])
    spawn({ shape: box(1, 0.1, 1), position: [2, 1.2, 12] })
    at(25, () => add(crawler, Character.with({ height: 0.9 })))
    at(45, () => add(crawler, Character.with({ height: 1.8 })))
    at(55, () => note('crouched', Character.currentHeight[slotOf(crawler)] < 1.2))
    at(130, () => note('stood up', Character.currentHeight[slotOf(crawler)] > 1.7))

    const lift = spawn({ shape: box(1, 0.1, 1), position: [0, 0.5, 16], body: kinematic() })
    const rider = walker([0, 0.6, 16], {})
    physics.onTick((dt, tick) => {
      Transform.positionX[slotOf(lift)] += dt
      Transform.positionY[slotOf(lift)] = 1 - math.cos(tick * 0.05) / 2
    })
    at(89, () => note('rode', position(rider)[0] > 1.3))
    at(90, () => jump(physics, rider, 1))
    at(100, () => note('jumped', Character.grounded[slotOf(rider)] === 0))
    spawn({ shape: cylinder(1.5, 0.1), position: [0, 0.1, 20], body: kinematic({ angularVelocity: [0, 1.5, 0] }) })
    walker([1, 0.2, 20], {})
    walker([-1, 0.2, 20], { turnsWithGround: false, move: [0.2, 0, 0] })

    walker([0, 0, 24])
    const crate = spawn({ shape: box(0.4), position: [1.5, 0.4, 24], body: { mass: 30 } })
    spawn({ shape: box(0.4), position: [5, 0.4, 24], body: { mass: 400 } })
    at(100, () => note('pushed', position(crate)[0] > 2.5))
    walker([-1.5, 0.7, 28], { move: [1, 0, 0] })
    const seesaw = spawn({ shape: box(2, 0.05, 0.5), position: [0, 0.4, 28], body: { mass: 30 } })
    join({ type: 'hinge', a: seesaw, axis: [0, 0, 1] })
    spawn({ shape: box(0.5, 0.2, 0.5), position: [6, 0.2, 28], body: { mass: 20 } })
    walker([6, 1.5, 28], {})

    walker([0, 0, 32], {})
    spawn({ shape: box(0.1, 1, 1), position: [1.5, 1, 32] })
    spawn({ shape: box(0.1, 1, 1), position: [-1.5, 1, 32], body: kinematic({ linearVelocity: [2, 0, 0] }) })
    walker([8, 0, 32], {})
    spawn({ shape: box(0.1, 1, 1), position: [6, 1, 31], body: kinematic({ linearVelocity: [30, 0, 3] }) })

    const [left, right] = [walker([0, 0, 36]), walker([3, 0, 36], { move: [-2, 0, 0] })]
    at(60, () => {
      note('blocked', position(left)[0] < position(right)[0])
      ignoreCollision(physics, left, right)
    })
    at(100, () => add(left, Character.with({ enabled: false })))
    at(110, () => add(left, Character.with({ enabled: true, gravityScale: 0, move: [1, 1, 0] })))
    at(120, () => removeComponent(world, right, Character))

    const target = walker([0, 3, 40], {})
    const chest = spawn({ parent: target, shape: box(0.2), position: [0, 1.2, 0], collider: { standIn: true } })
    spawn({ shape: box(1), position: [1, 1, 40], collider: { sensor: true } })
    spawn({ shape: box(0.1, 2, 3), position: [4, 2, 40], rotation: turn([0, 1, 0], 0.3) })
    at(55, () => {
      const hit = raycast(physics, { origin: [-3, 1.2, 40], direction: [1, 0, 0] })
      note('stand-in hit', hit?.entity === chest)
    })
    for (const [tick, speed] of [
      [60, 12],
      [70, 120],
    ])
      at(tick, () =>
        spawn({ shape: sphere(0.2), position: [-2, 0.8, 40], body: { mass: 6, linearVelocity: [speed, 0, 0] } }),
      )
    at(90, () => addExternalVelocity(physics, target, [30, 0, 0]))
    at(120, () => addImpulse(physics, target, [-200, 300, 0]))
    at(140, () => explode(physics, { center: [2, 0, 39], radius: 6, impulse: 600 }))
    at(190, () => teleport(physics, target, { position: [4, 0.1, 40] }))
    at(220, () => removeEntity(world, target))

    // Some wander over rough ground, among fixed and loose things.
    spawn({ shape: BUMPY_MESH, position: [25, 0, 0] })
    spawn({ shape: BUMPY_FIELD, position: [25, 0, 10] })
    for (const [index, shape] of SHAPES.entries()) {
      spawn({ shape, position: [22 + index, 0.4, 3], scale: [1.5, 1.5, 1.5] })
      spawn({ shape, position: [22 + index, 0.8, 7], body: { mass: 10 } })
    }
    const wanderers = [0, 1, 2, 3].map((index) =>
      walker([22 + 2 * index, 0.5, index % 2 ? 1 : 9], { radius: 0.25 + index * 0.05 }),
    )

    const nextSeconds = FRAME_RATES.uneven()
    stage.play(240, (frame) => {
      for (const [index, entity] of wanderers.entries()) {
        if ((frame + index * 7) % 40 === 0) jump(physics, entity, 0.6)
        if (frame % 20 !== 0) continue
        Character.moveX[slotOf(entity)] = random() * 4 - 2
        Character.moveZ[slotOf(entity)] = (index % 2 ? 3 : -3) * (frame < 120 ? 1 : -1)
      }
      add(climber, Transform.with({ rotation: turn([0, 1, 0], frame * 0.02) }))
      physics.update(nextSeconds())
    })
  },
}
