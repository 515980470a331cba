import type { Encounter, FeatureState, IdPool, Quat, Rows, Vec3 } from '../../api/index.js'
import type { Crush } from './character.js'
import type { ContactList } from './contacts.js'
import { type CharacterState, VECTOR_COUNT } from './state.js'

/** A row holds a motion as its index in this list. */
const MOTIONS: readonly Encounter['motion'][] = ['static', 'kinematic', 'dynamic', 'mover']

// A character's integers. Its contacts are a linked list of rows in a table of their own.
const FIRST_CONTACT = 0
const CRUSHER = 1
const WAS_TELEPORTED = 2
const IS_CLEAR = 3
const GROUND_ENTITY = 4
const GROUND_BODY = 5
const GROUND_MOTION = 6
const GROUND_IS_FACE = 7
const GROUND_IS_PERCHED = 8
const AIR_JUMPS_MADE = 9
const LADDER = 10
const IS_SWINGING = 11
const IS_SWIMMING = 12
const INTS = 13

// A character's floats.
const CRUSH_DEPTH = 0
const MIN_GROUND_RISE = 1
const HEIGHT = 2
const ESCAPE_WAIT = 3
const SINK_SPEED = 4
const COYOTE_TIME_LEFT = 5
const JUMP_HEIGHT = 6
const JUMP_BUFFER_LEFT = 7
const LIFT = 8
const LIFT_SPEED = 9
const HELD_RISE = 10
const SUBMERGED = 11
const ROTATION = 12
/** All of `CharacterState.vectors`, one after the other. The position is the first, and `up` the last. */
const VECTORS = 16
const FLOATS = VECTORS + VECTOR_COUNT * 3
const UP = FLOATS - 3

// A contact's integers and floats: only what the next tick asks about.
const NEXT_CONTACT = 0
const OTHER = 1
const MOTION = 2
const BLOCKS = 3
const IS_SOLVED = 4
const CONTACT_INTS = 5
const APPROACH_SPEED = 0
const NORMAL = 1
const CONTACT_FLOATS = 4

// These two see only one kind of array, so V8 compiles each to three plain moves.

function loadVector(out: Vec3, floats: Float64Array, at: number): void {
  out[0] = floats[at]
  out[1] = floats[at + 1]
  out[2] = floats[at + 2]
}

function storeVector(floats: Float64Array, at: number, vector: Vec3): void {
  floats[at] = vector[0]
  floats[at + 1] = vector[1]
  floats[at + 2] = vector[2]
}

/** The numbers of each character, in the state store. Storing what was just loaded changes nothing. */
export class CharacterRows {
  private readonly ids: IdPool
  private readonly rows: Rows
  private readonly contactIds: IdPool
  private readonly contactRows: Rows

  constructor(state: FeatureState) {
    this.ids = state.idPool()
    this.rows = state.rows(INTS, FLOATS)
    this.contactIds = state.idPool()
    this.contactRows = state.rows(CONTACT_INTS, CONTACT_FLOATS)
  }

  /** Stores a character in a new row, and returns that. */
  add(character: CharacterState): number {
    const row = this.ids.take()
    this.rows.reserve(row)
    this.store(row, character)
    return row
  }

  remove(row: number): void {
    this.freeContacts(this.rows, row * INTS + FIRST_CONTACT)
    this.ids.give(row)
  }

  /** What crushes the character in this tick, if anything does. */
  findCrush(row: number, entity: number): Crush | undefined {
    const other = this.rows.ints[row * INTS + CRUSHER]
    return other === 0 ? undefined : { entity, other, depth: this.rows.floats[row * FLOATS + CRUSH_DEPTH] }
  }

  /** Forgets the last tick's crush. */
  clearCrush(row: number): void {
    this.rows.ints[row * INTS + CRUSHER] = 0
  }

  setRotation(row: number, rotation: Quat): void {
    for (let k = 0; k < 4; k++) this.rows.floats[row * FLOATS + ROTATION + k] = rotation[k]
  }

  readPosition(out: Vec3, row: number): void {
    loadVector(out, this.rows.floats, row * FLOATS + VECTORS)
  }

  readUp(out: Vec3, row: number): void {
    loadVector(out, this.rows.floats, row * FLOATS + UP)
  }

  wasTeleported(row: number): boolean {
    return this.rows.ints[row * INTS + WAS_TELEPORTED] === 1
  }

  /** Whether it stands on something that is not static. */
  isRiding(row: number): boolean {
    const { ints } = this.rows
    return ints[row * INTS + GROUND_ENTITY] !== 0 && MOTIONS[ints[row * INTS + GROUND_MOTION]] !== 'static'
  }

  load(row: number, out: CharacterState): void {
    const { ints, floats } = this.rows
    const { ground, pose, vectors } = out
    const i = row * INTS
    const f = row * FLOATS
    out.crusher = ints[i + CRUSHER]
    out.wasTeleported = ints[i + WAS_TELEPORTED] === 1
    out.isClear = ints[i + IS_CLEAR] === 1
    ground.entity = ints[i + GROUND_ENTITY]
    ground.body = ints[i + GROUND_BODY]
    ground.motion = MOTIONS[ints[i + GROUND_MOTION]]
    ground.isFace = ints[i + GROUND_IS_FACE] === 1
    ground.isPerched = ints[i + GROUND_IS_PERCHED] === 1
    out.airJumpsMade = ints[i + AIR_JUMPS_MADE]
    out.ladder = ints[i + LADDER]
    out.isSwinging = ints[i + IS_SWINGING] === 1
    out.isSwimming = ints[i + IS_SWIMMING] === 1
    out.isClimbingDown = false
    out.submerged = floats[f + SUBMERGED]
    out.crushDepth = floats[f + CRUSH_DEPTH]
    out.minGroundRise = floats[f + MIN_GROUND_RISE]
    out.height = floats[f + HEIGHT]
    out.escapeWait = floats[f + ESCAPE_WAIT]
    out.sinkSpeed = floats[f + SINK_SPEED]
    out.coyoteTimeLeft = floats[f + COYOTE_TIME_LEFT]
    out.jumpHeight = floats[f + JUMP_HEIGHT]
    out.jumpBufferLeft = floats[f + JUMP_BUFFER_LEFT]
    out.heldRise = floats[f + HELD_RISE]
    out.lift = floats[f + LIFT]
    out.liftSpeed = floats[f + LIFT_SPEED]
    for (let k = 0; k < 4; k++) pose.rotation[k] = floats[f + ROTATION + k]
    for (let k = 0; k < vectors.length; k++) loadVector(vectors[k], floats, f + VECTORS + k * 3)
    out.setUp(out.up)
    this.loadContacts(ints[i + FIRST_CONTACT], out.contacts)
  }

  store(row: number, character: CharacterState): void {
    const { ints, floats } = this.rows
    const { ground, pose, vectors } = character
    const i = row * INTS
    const f = row * FLOATS
    ints[i + CRUSHER] = character.crusher
    ints[i + WAS_TELEPORTED] = character.wasTeleported ? 1 : 0
    ints[i + IS_CLEAR] = character.isClear ? 1 : 0
    ints[i + GROUND_ENTITY] = ground.entity
    ints[i + GROUND_BODY] = ground.body
    ints[i + GROUND_MOTION] = MOTIONS.indexOf(ground.motion)
    ints[i + GROUND_IS_FACE] = ground.isFace ? 1 : 0
    ints[i + GROUND_IS_PERCHED] = ground.isPerched ? 1 : 0
    ints[i + AIR_JUMPS_MADE] = character.airJumpsMade
    ints[i + LADDER] = character.ladder
    ints[i + IS_SWINGING] = character.isSwinging ? 1 : 0
    ints[i + IS_SWIMMING] = character.isSwimming ? 1 : 0
    floats[f + SUBMERGED] = character.submerged
    floats[f + CRUSH_DEPTH] = character.crushDepth
    floats[f + MIN_GROUND_RISE] = character.minGroundRise
    floats[f + HEIGHT] = character.height
    floats[f + ESCAPE_WAIT] = character.escapeWait
    floats[f + SINK_SPEED] = character.sinkSpeed
    floats[f + COYOTE_TIME_LEFT] = character.coyoteTimeLeft
    floats[f + JUMP_HEIGHT] = character.jumpHeight
    floats[f + JUMP_BUFFER_LEFT] = character.jumpBufferLeft
    floats[f + HELD_RISE] = character.heldRise
    floats[f + LIFT] = character.lift
    floats[f + LIFT_SPEED] = character.liftSpeed
    this.setRotation(row, pose.rotation)
    for (let k = 0; k < vectors.length; k++) storeVector(floats, f + VECTORS + k * 3, vectors[k])
    this.storeContacts(row, character.contacts)
  }

  private loadContacts(first: number, out: ContactList): void {
    const { ints, floats } = this.contactRows
    out.count = 0
    for (let row = first; row !== 0; row = ints[row * CONTACT_INTS + NEXT_CONTACT]) {
      const contact = out.append()
      const i = row * CONTACT_INTS
      contact.other = ints[i + OTHER]
      contact.motion = MOTIONS[ints[i + MOTION]]
      contact.blocks = ints[i + BLOCKS] === 1
      contact.isSolved = ints[i + IS_SOLVED] === 1
      contact.approachSpeed = floats[row * CONTACT_FLOATS + APPROACH_SPEED]
      loadVector(contact.normal, floats, row * CONTACT_FLOATS + NORMAL)
    }
  }

  /** Overwrites a character's list of contacts, and lengthens or shortens it to fit. */
  private storeContacts(characterRow: number, { items, count }: ContactList): void {
    const { contactRows } = this
    // `table.ints[link]` holds the row of the next contact.
    let table = this.rows
    let link = characterRow * INTS + FIRST_CONTACT
    for (let k = 0; k < count; k++) {
      const row = table.ints[link] || this.contactIds.take()
      contactRows.reserve(row)
      table.ints[link] = row
      const { ints, floats } = contactRows
      const contact = items[k]
      const i = row * CONTACT_INTS
      ints[i + OTHER] = contact.other
      ints[i + MOTION] = MOTIONS.indexOf(contact.motion)
      ints[i + BLOCKS] = contact.blocks ? 1 : 0
      ints[i + IS_SOLVED] = contact.isSolved ? 1 : 0
      floats[row * CONTACT_FLOATS + APPROACH_SPEED] = contact.approachSpeed
      storeVector(floats, row * CONTACT_FLOATS + NORMAL, contact.normal)
      table = contactRows
      link = i + NEXT_CONTACT
    }
    this.freeContacts(table, link)
  }

  /** Ends a list at `table.ints[link]`, and gives back the rows that followed. */
  private freeContacts(table: Rows, link: number): void {
    const { ints } = this.contactRows
    let row = table.ints[link]
    table.ints[link] = 0
    while (row !== 0) {
      const next = ints[row * CONTACT_INTS + NEXT_CONTACT]
      ints[row * CONTACT_INTS + NEXT_CONTACT] = 0
      this.contactIds.give(row)
      row = next
    }
  }
}
