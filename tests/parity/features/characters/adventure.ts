import { type CharacterSettings, installCharacters, installFields, jump, math } from '@bitphys/core'
import { addComponent, addEntity } from 'bitecs'
import { box, type Context, sphere } from '../../context.js'

/** Characters that are each in the middle of something half a second later, with state that no setting shows. */
export function addAdventurers({ physics, world, spawn, ground, Joint }: Context) {
  const { Character, Ladder } = installCharacters(physics)
  const { Fluid, GravityField, Wind } = installFields(physics)
  function character(position: number[], settings: CharacterSettings = {}) {
    const entity = spawn({ position })
    addComponent(world, entity, Character.with(settings))
    return entity
  }
  const volume = (shape: ReturnType<typeof box>, position: number[], component: object) =>
    addComponent(world, spawn({ shape, position, collider: { sensor: true } }), component)
  const tie = (a: number, anchorB: number[], b: number | null) =>
    addEntity(world, Joint.with({ type: 'distance', a, b, anchorB, limits: [0, 3] }))

  ground()
  volume(box(0.1, 4, 0.5), [0, 4, 0], Ladder)
  volume(box(3, 2, 1), [0, 2, 4], Fluid.with({ flow: [0.5, 0, 0] }))
  volume(box(3, 9, 1), [0, 4, 8], Wind.with({ velocity: [5, 45, 0] }))
  volume(sphere(8), [20, 20, 0], GravityField.with({ point: [0, 0, 0] }))
  spawn({ shape: sphere(3), position: [20, 20, 0] })
  spawn({ shape: box(9, 0.1, 1), position: [0, 1, 12], collider: { oneWay: [0, 1, 0], surfaceVelocity: [2, 0, 0] } })
  const lever = spawn({ shape: box(1, 0.05, 0.05), position: [0, 6, 20], body: { mass: 20 } })
  addEntity(world, Joint.with({ type: 'hinge', a: lever, axis: [0, 0, 1], limits: [-0.2, 0.2] }))
  const people = {
    climber: character([0, 0, 0], { move: [0, 2, 0] }),
    swimmer: character([0, 4, 4], { move: [0.5, -1, 0] }),
    flier: character([0, 0, 8]),
    skater: character([0, 0, 12], { grip: 0.5, airJumps: 2, gravityScale: 4 }),
    swinger: character([2, 3, 16], { move: [-3, 0, 0] }),
    hanger: character([1, 3, 20]),
    astronaut: character([23, 20, 0], { followsGravity: true, move: [0, 2, 1] }),
    spider: character([0, 3, 24], { up: math.vec3(0.6, 0.8, 0), move: [1, 0, 0] }),
    juggler: character([0, 2, 28], { airJumps: 1, move: [1, 0, 0], lockPosition: [false, false, true] }),
  }
  tie(people.swinger, [0, 5, 16], null)
  tie(people.hanger, [1, 6, 20], lever)
  jump(physics, people.skater, 1.3)
  jump(physics, people.juggler, 2)
  return people
}
