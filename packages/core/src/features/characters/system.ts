import {
  type Callbacks,
  createSurroundings,
  getGravity,
  isInPrefab,
  math,
  type Physics,
  reportError,
  type Vec3,
} from '../../api/index.js'
import { addBody, findConflict, standUp } from './body.js'
import type { CharacterFields, Crush } from './character.js'
import { findIntruder, removeIntruders } from './correction.js'
import { readMove, writeFields } from './fields.js'
import { advanceCharacter } from './motor.js'
import { type CharacterState, MoveContext } from './state.js'
import type { CharacterTable } from './table.js'

const { add, createPose, readVector, vec3 } = math

/** A position that differs by less than this share of its size has only been rounded by a `Transform`. */
const SINGLE_PRECISION = 2 ** -22

const pose = createPose()
const feet = vec3()
const travel = vec3()

function isShifted(position: Vec3, from: Vec3): boolean {
  const rounding = SINGLE_PRECISION * (1 + Math.abs(from[0]) + Math.abs(from[1]) + Math.abs(from[2]))
  return math.length(math.subtract(travel, position, from)) > rounding
}

/** Moves all characters through a tick. It keeps nothing from one tick to the next. */
export class CharacterSystem {
  private readonly context: MoveContext

  constructor(
    private readonly physics: Physics,
    private readonly table: CharacterTable,
    private readonly fields: CharacterFields,
    private readonly crushCallbacks: Callbacks<Crush>,
  ) {
    this.context = new MoveContext(physics, createSurroundings(physics))
  }

  run(dt: number): void {
    const { physics, table, context } = this
    const { entities } = table
    context.deepPairs.length = 0
    if (entities.length === 0) return
    context.dt = dt
    context.gravity = getGravity(physics)[1]
    for (let i = 0; i < entities.length; i++) this.prepare(entities[i])
    for (let i = 0; i < entities.length; i++) table.edit(entities[i], this.move)
    for (let i = 0; i < entities.length; i++) {
      const crush = table.findCrush(entities[i])
      if (crush) this.crushCallbacks.run(crush)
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
    around.begin(entity)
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
    add(pose.position, position, this.context.around.getTravel(travel, ground.entity, position, this.context.dt))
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
      context.around.begin(character.entity)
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
