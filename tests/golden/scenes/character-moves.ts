import { dropThrough, jump } from '@bitphys/core'
import { box } from '../../parity/context.js'
import { addAdventurers } from '../../parity/features/characters/adventure.js'
import { fieldsOf } from '../recorder.js'
import type { GoldenScene } from '../stage.js'

/** Ladders, water, wind, ropes, one-way belts, and other ways up. */
export const characterMoves: GoldenScene = {
  shows: [
    ...['ground', 'air', 'ladder', 'water'].map((from) => `jump from ${from}`),
    ...['land', 'climbed', 'swam', 'swung', 'blown', 'dropped', 'turned', 'crush', 'squeezed out'],
  ],
  run(stage) {
    const { physics, spawn, at, add, note, hear, position, slotOf } = stage
    const { Character, onJump, onLand } = stage.installFeatures()
    const { climber, swimmer, flier, skater, swinger, astronaut, spider, juggler } = addAdventurers(stage)
    onJump((event) => hear('characters', `jump from ${event.from}`, fieldsOf(event, 'entity height')))
    onLand((event) => hear('characters', 'land', fieldsOf(event, 'entity ground speed')))
    const pressed = spawn({ position: [10, 0, 10] })
    add(pressed, Character)
    spawn({
      shape: box(1, 0.1, 1),
      position: [10.2, 2.5, 10],
      body: { motion: 'kinematic', linearVelocity: [0, -1, 0] },
    })

    at(40, () => {
      note('climbed', Character.ladderEntity[slotOf(climber)])
      note('swam', Character.swimming[slotOf(swimmer)])
      note('swung', Character.swinging[slotOf(swinger)])
      jump(physics, climber, 1)
      add(swimmer, Character.with({ move: [0, 3, 0] }))
      add(spider, Character.with({ up: [0, -1, 0] }))
    })
    at(60, () => dropThrough(physics, skater))
    at(80, () => add(spider, Character.with({ up: [0, 1, 0] })))
    at(100, () => {
      note('blown', position(flier)[1] > 1)
      note('dropped', position(skater)[1] < 0.1)
      note('turned', Character.upY[slotOf(astronaut)] > 0.3)
      note('squeezed out', position(pressed)[0] < 9)
      for (const entity of [swimmer, astronaut, juggler]) jump(physics, entity, 1)
    })
    stage.play(120)
  },
}
