import { applyDrag, createFluidSample, getFluidAt, getWindAt, math } from '../../api/index.js'
import { flatten, normalizePart, setRise } from './level.js'
import type { CharacterState, MoveContext } from './state.js'
import { findTop } from './support.js'

const { add, addScaled, clampLength, dot, length, readVector, subtract, vec3 } = math

/** Per second: how quickly it takes on the flow of a fluid with a `drag` of 1, when it displaces its own mass. */
const FLUID_DRAG = 3
/** It swims up until no more than this share of its height is under the surface, even if it would not float there. */
const MAX_FLOAT_SHARE = 0.85
/** No fluid counts as more than this many times as dense as the character. Mercury is 16. */
const MAX_DENSITY_RATIO = 20
/** Metres. Its feet may be a little below a fluid that reaches down to the floor, so it feels for one above them. */
const ANKLES = 0.05
/** Metres by which it aims above a bank that it climbs. */
const CLEARANCE = 0.05

const fluid = createFluidSample()
const point = vec3()
const way = vec3()
const before = vec3()
const change = vec3()

/** Sets `fluid`, and returns the share of the character that is in it. */
function measureSubmerged(context: MoveContext, character: CharacterState): number {
  const { physics, around } = context
  const { entity, position, up } = character
  const middle = character.heightIn(around) / 2
  let above = Math.min(ANKLES, middle)
  if (!getFluidAt(physics, addScaled(point, position, up, above), fluid, entity)) {
    above = middle
    if (!getFluidAt(physics, addScaled(point, position, up, above), fluid, entity)) return 0
  }
  const upright = dot(up, fluid.up)
  const reach = around.moverRadius + (middle - around.moverRadius) * Math.abs(upright)
  return Math.min((fluid.depth - (middle - above) * upright + reach) / (2 * reach), 1)
}

/** Leaps up a bank that it has run into, if that is no more than a step above the `surface`. */
function climbOut({ around }: MoveContext, character: CharacterState, surface: number): void {
  const { lastContacts, airVelocity, position, up, values } = character
  for (let i = 0; i < lastContacts.count; i++) {
    const { blocks, normal } = lastContacts.items[i]
    if (!blocks || character.isWalkable(normal)) continue
    if (normalizePart(flatten(way, math.scale(way, normal, -1), up)) === 0 || dot(character.move, way) <= 0) continue
    const rise = findTop(around, character, way, surface + values.stepHeight) - dot(position, up) + CLEARANCE
    if (rise > 0)
      setRise(airVelocity, up, Math.max(dot(airVelocity, up), Math.sqrt(2 * Math.max(-character.freeFall, 0) * rise)))
  }
}

/** Lets the fluid that it is in buoy it up and carry it along, and lets its `move` take it up and down there. */
export function swim(context: MoveContext, character: CharacterState): void {
  const { around, dt } = context
  const { airVelocity, position, up, values, isGrounded, freeFall } = character
  const submerged = around.hasFields ? measureSubmerged(context, character) : 0
  character.submerged = submerged
  character.isSwimming = false
  character.fluidDrag = 0
  if (submerged === 0) return
  const height = character.heightIn(around)
  const ratio = Math.min(fluid.density / values.density, MAX_DENSITY_RATIO)
  const floatShare = Math.min(1 / ratio, MAX_FLOAT_SHARE)
  character.gravity = freeFall * (1 - submerged * ratio * dot(up, fluid.up))
  character.maxRise = Math.max(((submerged - floatShare) * height) / dt, character.maxRise)
  if (isGrounded) return
  character.fluidDrag = FLUID_DRAG * fluid.drag * submerged * ratio
  // At the surface buoyancy is a spring, which steps of a whole tick would otherwise feed.
  if (submerged < 1) character.fluidDrag += (Math.abs(freeFall) * ratio * dt) / height
  addScaled(airVelocity, fluid.flow, subtract(change, airVelocity, fluid.flow), math.exp(-character.fluidDrag * dt))
  if (submerged < 1) climbOut(context, character, dot(position, up) + submerged * height)
  if (submerged <= floatShare / 2) return
  character.isSwimming = true
  character.minRise = Number.NEGATIVE_INFINITY
  character.airJumpsMade = 0
}

/** Adds the drag of a `Wind` to its external velocity. On the ground, friction takes as much of that as it can. */
export function blow(context: MoveContext, character: CharacterState): void {
  const { physics, around, dt } = context
  const { entity, position, up, values, ground } = character
  if (!around.hasFields || character.ladder !== 0) return
  const height = character.heightIn(around)
  if (length(getWindAt(physics, addScaled(point, position, up, height / 2), change, entity)) === 0) return
  add(before, character.readPassiveVelocity(before), character.ownVelocity)
  const radius = around.moverRadius
  const outline = radius * (2 * (height - 2 * radius) + Math.PI * radius)
  applyDrag(physics, point, readVector(change, before), outline / values.mass, dt)
  subtract(change, change, before)
  if (character.isGrounded) {
    const friction = (values.grip ?? 1) * around.getFriction(ground.entity) * Math.max(-character.gravity, 0)
    subtract(change, change, clampLength(flatten(way, change, up), friction * dt))
  }
  character.addVelocity(change, 1)
}
