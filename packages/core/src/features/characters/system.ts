import {
  type Callbacks,
  createSurroundings,
  type IntSet,
  isInPrefab,
  math,
  type Physics,
  reportError,
  type Vec3,
} from '../../api/index.js'
import { addBody, findConflict, standUp } from './body.js'
import type { CharacterFields, CharacterJump, CharacterLanding, Crush } from './character.js'
import { findIntruder, removeIntruders } from './correction.js'
import { readMove, writeFields } from './fields.js'
import { advanceCharacter } from './motor.js'
import { type CharacterState, MoveContext } from './state.js'
import type { CharacterTable } from './table.js'
import { turnUpright } from './turning.js'

const { add, createPose, readVector, vec3 } = math

/** A position that differs by less than this share of its size has only been rounded by a `Transform`. */
const SINGLE_PRECISION = 2 ** -22

const pose = createPose()
const feet = vec3()
const up = vec3()
const travel = vec3()

function isShifted(position: Vec3, from: Vec3): boolean {
  const rounding = SINGLE_PRECISION * (1 + Math.abs(from[0]) + Math.abs(from[1]) + Math.abs(from[2]))
  return math.length(math.subtract(travel, position, from)) > rounding
}

/** The game's callbacks for each event. */
export interface CharacterCallbacks {
  readonly crush: Callbacks<Crush>
  readonly jump: Callbacks<CharacterJump>
  readonly land: Callbacks<CharacterLanding>
}

/** Moves all characters through a tick. It keeps nothing from one tick to the next. */
export class CharacterSystem {
  private readonly context: MoveContext

  constructor(
    private readonly physics: Physics,
    private readonly table: CharacterTable,
    private readonly fields: CharacterFields,
    private readonly callbacks: CharacterCallbacks,
    ladders: IntSet,
  ) {
    this.context = new MoveContext(physics, createSurroundings(physics), ladders)
  }

  run(dt: number): void {
    const { table, context } = this
    const { entities } = table
    context.deepPairs.length = 0
    if (entities.length === 0) return
    context.dt = dt
    for (let i = 0; i < entities.length; i++) this.prepare(entities[i])
    for (let i = 0; i < entities.length; i++) table.edit(entities[i], this.move)
    if (context.events.length > 0) this.tellEvents()
    for (let i = 0; i < entities.length; i++) {
      const crush = table.findCrush(entities[i])
      if (crush) this.callbacks.crush.run(crush)
    }
  }

  private tellEvents(): void {
    const { events } = this.context
    for (const { mover, event } of events.splice(0)) {
      // An earlier callback may have removed the character.
      if (this.table.find(event.entity)?.mover !== mover) continue
      if ('from' in event) this.callbacks.jump.run(event)
      else this.callbacks.land.run(event)
    }
  }

  /** Whether the step has left a body inside any character. */
  readonly hasIntruders = (): boolean => {
    const { table } = this
    const { entities } = table
    for (let i = 0; i < entities.length; i++) {
      if (this.isAmongBodies(entities[i]) && table.edit(entities[i], this.hasIntruder)) return true
    }
    return false
  }

  readonly correct = (): void => {
    for (const entity of this.table.entities) {
      if (this.isAmongBodies(entity)) this.table.edit(entity, (character) => removeIntruders(this.context, character))
    }
  }

  private readonly hasIntruder = (character: CharacterState): boolean =>
    findIntruder(this.context, character) !== undefined

  /** Whether the step has left an awake body near a character, which the game has not moved or disabled since. */
  private isAmongBodies(entity: number): boolean {
    const { rows } = this.table
    const { around } = this.context
    const record = this.table.find(entity)
    if (!record?.values.enabled || !record.mover.isSimulated || rows.wasTeleported(record.row)) return false
    rows.readPosition(feet, record.row)
    if (isShifted(record.mover.readPose(pose).position, feet)) return false
    rows.readUp(up, record.row)
    around.begin(entity, up)
    return around.hasAwakeBodies(feet)
  }

  /** Reads where the game has put it. Most characters need no more than that, so it loads only the others. */
  private prepare(entity: number): void {
    const { table } = this
    const { rows } = table
    const record = table.find(entity)
    if (!record) return
    const { row, mover } = record
    rows.clearCrush(row)
    if (!mover.isSimulated) return
    rows.setRotation(row, mover.readPose(pose).rotation)
    rows.readPosition(feet, row)
    if (rows.wasTeleported(row) || isShifted(pose.position, feet)) table.edit(entity, this.takeTeleport)
    else if (rows.isRiding(row)) table.edit(entity, this.previewRide)
  }

  private readonly takeTeleport = (character: CharacterState): void => {
    character.markTeleported()
    readVector(character.position, pose.position)
  }

  /** Lets the characters that move before it see it where its platform will take it. */
  private readonly previewRide = (character: CharacterState): void => {
    const { mover, position, ground } = character
    character.readLocks()
    this.context.around.getTravel(travel, ground.entity, position, this.context.dt)
    add(pose.position, position, character.lock(travel))
    mover.moveTo(pose, character.velocity, character.lift)
  }

  private readonly move = (character: CharacterState): void => {
    const { physics, context, fields } = this
    try {
      if (!character.mover.isSimulated) {
        this.idle(character)
        return
      }
      readMove(physics, fields, character)
      character.readLocks()
      character.look(context.around)
      turnUpright(context, fields, character)
      if (character.height < character.values.height) standUp(context, character)
      advanceCharacter(context, character)
      writeFields(fields, character)
    } catch (thrown) {
      reportError(physics, thrown, character.entity)
    }
  }

  /** Stops a character that is not simulated. If the game has changed its body's motion, that is undone and thrown. */
  private idle(character: CharacterState): void {
    const { physics } = this
    const { entity } = character
    if (!character.wasTeleported) {
      character.stop()
      writeFields(this.fields, character)
    }
    if (!character.values.enabled || isInPrefab(physics, entity)) return
    const conflict = findConflict(physics, entity)
    if (!conflict) return
    addBody(physics, character)
    throw conflict
  }
}
