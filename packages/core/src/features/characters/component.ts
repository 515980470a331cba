import { addComponent } from 'bitecs'
import { createMover, defineComponent, math, type Physics, takeImpulses } from '../../api/index.js'
import { addBody, bodyOf, capsuleOf, findConflict, removeBody } from './body.js'
import {
  type CharacterComponent,
  type CharacterFields,
  type CharacterSettings,
  type CheckedSettings,
  checkCharacter,
  checkProportions,
} from './character.js'
import { readMove, readUp, writeFields, writeMove, writeUp } from './fields.js'
import type { CharacterState } from './state.js'
import type { CharacterTable } from './table.js'

const { dot, readVector, vec3 } = math

/** The settings that its `Collider` is made from. */
const CAPSULE_SETTINGS = ['enabled', 'radius', 'layer', 'collidesWith', 'ignores'] as const

export function defineCharacter(physics: Physics, table: CharacterTable, fields: CharacterFields): CharacterComponent {
  function add(entity: number): void {
    const conflict = findConflict(physics, entity)
    if (conflict) throw conflict
    const mover = createMover(physics, entity)
    const stopImpulses = takeImpulses(physics, entity, (impulse) => {
      table.edit(entity, (character) => {
        if (character.values.enabled) character.addVelocity(impulse, 1 / character.values.mass)
      })
    })
    table.add(mover, stopImpulses)
    addComponent(physics.world, entity, physics.components.Transform)
    table.edit(entity, (character) => {
      addBody(physics, character)
      writeMove(fields, character)
      writeUp(fields, character.slot, character.up)
      writeFields(fields, character)
    })
  }

  function set(character: CharacterState, settings: CheckedSettings): void {
    const { up, lockPosition, move, airVelocity, externalVelocity, ...changes } = settings
    const { entity, values: old } = character
    const values = { ...old, ...changes }
    checkProportions(values)
    // It grows only once there is room, unless it has just been spawned or teleported.
    const height = character.wasTeleported
      ? values.height
      : Math.max(Math.min(character.height, values.height), 2 * values.radius)
    if (height !== character.height || CAPSULE_SETTINGS.some((name) => values[name] !== old[name])) {
      addComponent(physics.world, entity, capsuleOf(physics, values, height))
    }
    if (values.mass !== old.mass) addComponent(physics.world, entity, bodyOf(physics, values))
    if (lockPosition) addComponent(physics.world, entity, physics.components.Rigidbody.with({ lockPosition }))
    character.height = height
    character.configure(values)
    if (values.enabled !== old.enabled) character.stop()
    if (airVelocity && character.isGrounded && dot(airVelocity, airVelocity) > 0) character.leaveGround(0)
    if (airVelocity) readVector(character.airVelocity, airVelocity)
    if (externalVelocity) readVector(character.externalVelocity, externalVelocity)
    if (move) readVector(character.move, move)
    if (move) writeMove(fields, character)
    if (up) writeUp(fields, character.slot, up)
    writeFields(fields, character)
  }

  function get(character: CharacterState): CharacterSettings {
    const { values, move, airVelocity, externalVelocity } = character
    readMove(physics, fields, character)
    return {
      ...values,
      collidesWith: values.collidesWith && [...values.collidesWith],
      ignores: [...values.ignores],
      up: readUp(physics, fields, character, vec3()),
      lockPosition: [...character.mover.lockPosition],
      move: [...move],
      airVelocity: [...airVelocity],
      externalVelocity: [...externalVelocity],
    }
  }

  function remove(entity: number): void {
    const record = table.remove(entity)
    const isStaying = record?.mover.release()
    record?.stopImpulses()
    if (isStaying) removeBody(physics, entity)
  }

  return defineComponent(physics, {
    name: 'Character',
    live: fields,
    check: checkCharacter,
    add,
    set: (entity, settings) => table.edit(entity, (character) => set(character, settings)),
    get: (entity) => table.edit(entity, get) ?? {},
    remove,
  })
}
