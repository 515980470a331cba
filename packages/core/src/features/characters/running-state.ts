import { addComponent } from 'bitecs'
import {
  check,
  type Encounter,
  getMotion,
  getMover,
  math,
  type Physics,
  type RunningState,
  type Vec3,
} from '../../api/index.js'
import { capsuleOf } from './body.js'
import { type CharacterFields, MAX_AIR_JUMPS } from './character.js'
import { writeFields } from './fields.js'
import { type CharacterState, Support, Y_AXIS, ZERO } from './state.js'
import type { CharacterTable } from './table.js'

const { dot, readVector, vec3 } = math

/** The running state of a `Character`, in metres, seconds and world space. */
export interface CharacterRunningState {
  /** Its height while it has no room to stand up, or else 0. */
  crouchHeight: number
  /** The part of its velocity that follows `move`, that of its ground, and the one that the live fields show. */
  ownVelocity: Vec3
  groundVelocity: Vec3
  velocity: Vec3
  /** The jump that waits for ground, and for how much longer. */
  jumpHeight: number
  jumpBufferLeft: number
  airJumpsMade: number
  isSwinging: boolean
  /** The ropes that hold it, with the newtons of their last pull. */
  ropes: { joint: number; tension: number }[]
  /** It has moved since it was spawned or teleported. The values below count only then. */
  placed: boolean
  /** Its feet, in double precision. */
  position: Vec3
  /** Its present `up`, in double precision. Zero stands for +Y. */
  up: Vec3
  ground: { entity: number; body: number; point: Vec3; normal: Vec3; isFace: boolean; isPerched: boolean }
  ladder: number
  isSwimming: boolean
  submerged: number
  footing: Vec3
  faceNormal: Vec3
  nudge: Vec3
  isClear: boolean
  coyoteTimeLeft: number
  escapeWait: number
  sinkSpeed: number
  heldRise: number
  lift: number
  liftSpeed: number
  contacts: { other: number; normal: Vec3; approachSpeed: number; blocks: boolean; isSolved: boolean }[]
}

function read(character: CharacterState, isKept: (entity: number) => boolean): CharacterRunningState {
  const { ground, contacts, jumpHeight } = character
  // Without its ground it looks for some, as after a teleport.
  const placed = !character.wasTeleported && (!character.isGrounded || (isKept(ground.entity) && isKept(ground.body)))
  const stands = placed && character.isGrounded
  const copy = (vector: Vec3, counts = true): Vec3 => vec3(...(counts ? vector : ZERO))
  const ifPlaced = (value: number): number => (placed ? value : 0)
  return {
    crouchHeight: character.height < character.values.height ? character.height : 0,
    ownVelocity: copy(character.ownVelocity),
    groundVelocity: copy(character.groundVelocity),
    velocity: copy(character.velocity),
    jumpHeight,
    jumpBufferLeft: jumpHeight > 0 ? Math.max(character.jumpBufferLeft, 0) : 0,
    airJumpsMade: character.airJumpsMade,
    isSwinging: character.isSwinging,
    ropes: character.mover.readTensions().filter(({ joint }) => isKept(joint)),
    placed,
    position: copy(character.position, placed),
    up: copy(character.up, placed && character.up[1] !== 1),
    ground: {
      entity: stands ? ground.entity : 0,
      body: stands ? ground.body : 0,
      point: copy(ground.point, stands),
      normal: copy(ground.normal, stands),
      isFace: stands && ground.isFace,
      isPerched: stands && ground.isPerched,
    },
    ladder: character.ladder !== 0 && isKept(character.ladder) ? ifPlaced(character.ladder) : 0,
    isSwimming: placed && character.isSwimming,
    submerged: ifPlaced(character.submerged),
    footing: copy(character.footing, placed),
    faceNormal: copy(character.faceNormal, stands),
    nudge: copy(character.nudge, placed),
    isClear: placed && character.isClear,
    coyoteTimeLeft: ifPlaced(Math.max(character.coyoteTimeLeft, 0)),
    escapeWait: ifPlaced(Math.max(character.escapeWait, 0)),
    sinkSpeed: ifPlaced(character.sinkSpeed),
    heldRise: ifPlaced(character.heldRise),
    lift: ifPlaced(character.lift),
    liftSpeed: ifPlaced(character.liftSpeed),
    contacts: contacts.items
      .slice(0, ifPlaced(contacts.count))
      .filter(({ other }) => isKept(other))
      .map(({ other, normal, approachSpeed, blocks, isSolved }) => {
        return { other, normal: copy(normal), approachSpeed, blocks, isSolved }
      }),
  }
}

function motionOf(physics: Physics, collider: number): Encounter['motion'] {
  return getMover(physics, collider) === collider ? 'mover' : (getMotion(physics, collider) ?? 'static')
}

function writeHeight(physics: Physics, character: CharacterState, crouchHeight: number): void {
  const { values, entity } = character
  const field = 'state.Character.crouchHeight'
  const height =
    crouchHeight === 0 ? values.height : check.between(2 * values.radius, values.height)(crouchHeight, field)
  if (height !== character.height) addComponent(physics.world, entity, capsuleOf(physics, values, height))
  character.height = height
}

function write(physics: Physics, character: CharacterState, state: CharacterRunningState): void {
  const { ground } = state
  writeHeight(physics, character, state.crouchHeight)
  for (const key of ['ownVelocity', 'groundVelocity', 'velocity'] as const) readVector(character[key], state[key])
  character.jumpHeight = state.jumpHeight
  character.jumpBufferLeft = state.jumpBufferLeft
  character.airJumpsMade = state.airJumpsMade
  character.isSwinging = state.isSwinging
  character.mover.writeTensions(state.ropes)
  character.markTeleported()
  const up = dot(state.up, state.up) > 0 ? check.direction(state.up, 'state.Character.up') : Y_AXIS
  // A scene may have been loaded on its side.
  const canStand = ground.entity === 0 || (dot(ground.normal, up) > 0 && dot(state.faceNormal, up) > 0)
  if (!state.placed || !canStand) return

  character.wasTeleported = false
  character.setUp(up)
  character.isClear = state.isClear
  character.ladder = ground.entity === 0 ? state.ladder : 0
  character.isSwimming = state.isSwimming
  character.submerged = state.submerged
  for (const key of ['position', 'footing', 'nudge'] as const) readVector(character[key], state[key])
  for (const key of ['coyoteTimeLeft', 'escapeWait', 'sinkSpeed', 'heldRise', 'lift', 'liftSpeed'] as const) {
    character[key] = state[key]
  }
  for (const { other, normal, ...rest } of state.contacts) {
    if (other === 0) continue
    const contact = Object.assign(character.contacts.append(), rest, { other, motion: motionOf(physics, other) })
    readVector(contact.normal, normal)
  }
  if (ground.entity === 0) return
  character.ground.copy(Object.assign(new Support(), ground, { motion: motionOf(physics, ground.entity) }))
  readVector(character.faceNormal, state.faceNormal)
}

export function createCharacterState(
  physics: Physics,
  table: CharacterTable,
  fields: CharacterFields,
): RunningState<CharacterRunningState> {
  const { finite, nonNegative } = check
  return {
    layout: {
      crouchHeight: nonNegative,
      ownVelocity: 'vector',
      groundVelocity: 'vector',
      velocity: 'vector',
      jumpHeight: nonNegative,
      jumpBufferLeft: nonNegative,
      airJumpsMade: check.wholeNumber(0, MAX_AIR_JUMPS),
      isSwinging: 'flag',
      ropes: [{ joint: 'entity', tension: finite }, 'unordered'],
      placed: 'flag',
      position: 'point',
      up: 'vector',
      ground: { entity: 'entity', body: 'entity', point: 'point', normal: 'vector', isFace: 'flag', isPerched: 'flag' },
      ladder: 'entity',
      isSwimming: 'flag',
      submerged: check.between(0, 1),
      footing: 'point',
      faceNormal: 'vector',
      nudge: 'vector',
      isClear: 'flag',
      coyoteTimeLeft: nonNegative,
      escapeWait: nonNegative,
      sinkSpeed: finite,
      heldRise: finite,
      lift: finite,
      liftSpeed: finite,
      contacts: [{ other: 'entity', normal: 'vector', approachSpeed: finite, blocks: 'flag', isSolved: 'flag' }],
    },
    read: (entity, isKept) =>
      table.edit(entity, (character) => read(character, isKept)) ??
      check.refuse('entity', 'one with a Character', entity),
    write: (entity, state) =>
      table.edit(entity, (character) => {
        write(physics, character, state)
        writeFields(fields, character)
      }),
  }
}
