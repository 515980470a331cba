import { getOrigin, grab, isSleeping, keepHistory, onOriginShift, raycast, shiftOrigin } from '@bitphys/core'
import { box } from '../../parity/context.js'
import { addAdventurers } from '../../parity/features/characters/adventure.js'
import { addVehicle, CAR } from '../../parity/features/vehicles/models.js'
import type { GoldenScene } from '../stage.js'
import { HUMANOID } from './ragdolls.js'

/** The origin follows a car, and also jumps about between frames. */
export const origin: GoldenScene = {
  shows: ['shifted', 'followed the car', 'slept', 'hit the past'],
  async run(stage, other) {
    const { physics, spawn, chain, join, add, note, hear, position } = stage
    const { Ragdoll } = stage.installFeatures()
    addAdventurers(stage)
    keepHistory(physics, { ticks: 30 })
    const stack = [0.3, 0.9, 1.5].map((y) => spawn({ shape: box(0.3), position: [-10, y, 0], body: {} }))
    const { links, at } = chain(4, [-14, 4, 0], 1, { type: 'point' })
    join({ type: 'point', a: links[0], anchor: at(0) })
    add(spawn({ position: [-18, 0.5, 0] }), Ragdoll.with({ definition: HUMANOID, limp: true }))
    grab(physics, spawn({ shape: box(0.2), position: [-22, 1, 0], body: {} })).setTarget({ position: [-22, 3, 1] })
    const { car } = addVehicle(physics, CAR, { position: [-30, 0, 0], speed: 15, vehicle: { throttle: 1 } })

    onOriginShift(physics, (offset, isRestore) => isRestore || hear('origin', 'shifted', offset, getOrigin(physics)))
    physics.onTick(() => {
      if (position(car)[2] < 8) return
      shiftOrigin(physics, position(car))
      note('followed the car')
    })
    function frame(number: number) {
      physics.update(1 / 55)
      if (number % 20 === 7) shiftOrigin(physics, [40 * (number % 40) - 680.3, 12.5, 3])
    }
    stage.play(70, frame)
    await physics.setBackend(other)
    stage.play(40, frame)
    note('slept', isSleeping(physics, stack[2]))
    const [x, y, z] = position(stack[2])
    const hit = raycast(physics, { origin: [x, y + 1, z], direction: [0, -1, 0], tick: physics.ticks - 25 })
    note('hit the past', hit?.entity === stack[2])
  },
}
