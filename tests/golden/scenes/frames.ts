import {
  addForce,
  addImpulse,
  addTorque,
  afterContacts,
  afterTargets,
  beforeStep,
  contactSystem,
  getStats,
  grab,
  onFrame,
  onRenderTransforms,
  postPhysicsSystem,
  prePhysicsSystem,
  renderTransformSystem,
  stepSystem,
  takeImpulses,
  teleport,
} from '@bitphys/core'
import { box, sphere, turn } from '../../parity/context.js'
import { FRAME_RATES } from '../../parity/tick/frames.js'
import type { GoldenScene } from '../stage.js'

/** The same writes in every phase, under uneven frames and then under the exported systems. */
export const frames: GoldenScene = {
  shows: [
    ...['between frames', 'onFrame', 'onTick', 'beforeStep', 'afterTargets', 'callback', 'afterContacts', 'afterTick'],
    ...['no tick', 'several ticks', 'lifted', 'impulse taken'],
  ],
  errors: ['invalid-value', 'invalid-value', 'callback-failed'],
  run(stage) {
    const { physics, spawn, at, add, note, hear, position, scatter, Transform, Rigidbody, ContactListener, slotOf } =
      stage
    stage.ground()
    let lane = 0

    /** Returns what a game does in one phase, to bodies of its own. */
    function createWrites(phase: string) {
      const z = 4 * lane++
      const floater = spawn({ shape: box(0.2, 0.3, 0.4), position: [0, 5, z], body: { mass: 2, gravityScale: 0 } })
      const platform = spawn({ shape: box(1, 0.1, 1), position: [0, 1, z], body: { motion: 'kinematic' } })
      const rider = spawn({ shape: box(0.2), position: [0, 1.3, z], body: { mass: 2 } })
      const marker = spawn({ position: [0, 3, z] })
      spawn({ parent: marker, position: [1, 0, 0] })
      spawn({ parent: floater, position: [1, 0, 0] })
      const calls = stage.remember({ count: 0 })
      return () => {
        note(phase)
        const count = ++calls.count
        addForce(physics, floater, scatter(10), count % 2 ? undefined : [0, 5, z])
        addTorque(physics, floater, scatter(1))
        if (count % 25 === 0) addImpulse(physics, rider, [0, 4, 0], position(rider))
        if (count % 40 === 0) teleport(physics, floater, { position: [0, 5, z] })
        if (count % 55 === 0) Transform.positionY[slotOf(floater)] += 0.5
        if (count % 35 === 0) Rigidbody.angularVelocityY[slotOf(floater)] = 2
        if (count === 100) add(platform, Rigidbody.with({ linearVelocity: [0, 0.3, 0], angularVelocity: [0, 1, 0] }))
        if (count === 170) teleport(physics, platform, { position: [0, 0.8, z] })
        if (count < 80 || count > 130) Transform.positionX[slotOf(platform)] += 0.01
        if (count < 60 || count > 150) add(platform, Transform.with({ rotation: turn([0, 1, 0], count * 0.01) }))
        Transform.positionX[slotOf(marker)] += 0.02
        add(marker, Transform.with({ rotation: turn([0, 1, 0], count * 0.05), scale: [1, 1 + count * 0.01, 1] }))
      }
    }

    const betweenFrames = createWrites('between frames')
    onFrame(physics, createWrites('onFrame'))
    physics.onTick(createWrites('onTick'))
    beforeStep(physics, createWrites('beforeStep'))
    afterTargets(physics, createWrites('afterTargets'))
    const restless = spawn({ shape: box(), position: [-5, 0.5, 0], body: { canSleep: false } })
    add(restless, ContactListener.with({ persisted: createWrites('callback') }))
    afterContacts(physics, () => true, createWrites('afterContacts'))
    physics.afterTick(createWrites('afterTick'))
    onRenderTransforms(physics, (entities, count) =>
      hear('drawn', 'written', entities.slice(0, count).map(slotOf).sort()),
    )

    for (const [index, point] of [undefined, [-10.2, 0.4, 2]].entries()) {
      const crate = spawn({ shape: box(0.2), position: [-10, 0.2, 2 * index], body: { mass: 5 } })
      const hold = grab(physics, crate, point ? { point } : { maxForce: 300 })
      const rotation = point ? undefined : turn([0, 0, 1], 1)
      at(10, () => hold.setTarget({ position: [-9, 2, 2 * index], rotation }))
      at(80, () => note('lifted', position(crate)[1] > 1.5))
      at(90, () => hold.setTarget({ position: [-14, 3, 2 * index], rotation }))
      at(100, () => hold.release())
    }

    const bag = spawn({ shape: sphere(), position: [-15, 1, 9], body: { motion: 'kinematic', mass: 30 } })
    takeImpulses(physics, bag, (impulse) => hear('answers', 'impulse taken', impulse))
    at(30, () => addImpulse(physics, bag, [5, 0, 0]))
    at(40, () => (Rigidbody.linearVelocityX[slotOf(restless)] = Number.NaN))
    at(45, () => (Transform.positionZ[slotOf(bag)] = Number.NaN))
    at(50, () => {
      throw new Error('A fault in the game')
    })
    at(140, () => physics.configure({ substeps: 3 }))
    at(160, () => physics.configure({ substeps: 1, tickRate: 90 }))

    const nextSeconds = FRAME_RATES.uneven()
    const update = (frame: number) => {
      betweenFrames()
      physics.update(frame === 70 ? 0.5 : frame === 71 ? 0 : nextSeconds())
      const { ticks } = getStats(physics)
      hear('drawn', ['no tick', 'one tick'][ticks] ?? 'several ticks', physics.alpha)
    }
    stage.play(150, update)
    stage.play(60, (frame) => {
      betweenFrames()
      prePhysicsSystem(physics)
      stepSystem(physics)
      postPhysicsSystem(physics)
      contactSystem(physics)
      if (frame % 4 !== 0) renderTransformSystem(physics, (frame % 4) / 3)
    })
    stage.play(30, update)
  },
}
