import {
  type Encounter,
  type IntSet,
  type Mover,
  math,
  type Physics,
  type Surroundings,
  type Vec3,
} from '../../api/index.js'
import { type CharacterJump, type CharacterLanding, type CharacterValues, DEFAULTS } from './character.js'
import { type CharacterContact, ContactList } from './contacts.js'
import { normalizePart, setRise } from './level.js'

const { add, addScaled, createPose, dot, readVector, scale, setVector, subtract, vec3 } = math

export const Y_AXIS: Vec3 = vec3(0, 1, 0)
export const ZERO: Vec3 = vec3()

/** Metres. A character touches what is nearer than this. */
export const TOUCH_GAP = 0.002
/** Keeps ground at exactly `maxSlope` walkable, however its pose is rounded. */
const SLOPE_ROUNDING = 1e-5

const closing = vec3()

/** What a character stands on. */
export class Support {
  /** The collider, or 0 in the air. */
  entity = 0
  body = 0
  motion: Encounter['motion'] = 'static'
  readonly point = vec3()
  readonly normal = vec3()
  /** `normal` is that of a face, and not of an edge or a crease. */
  isFace = false
  /** The character rests on the edge of a step, so far out that the contact's normal is too steep to walk on. */
  isPerched = false

  set(found: Encounter): this {
    this.entity = found.entity
    this.body = found.body
    this.motion = found.motion
    readVector(this.point, found.point)
    readVector(this.normal, found.normal)
    this.isFace = !found.isEdge
    this.isPerched = false
    return this
  }

  copy(from: Support): void {
    this.entity = from.entity
    this.body = from.body
    this.motion = from.motion
    readVector(this.point, from.point)
    readVector(this.normal, from.normal)
    this.isFace = from.isFace
    this.isPerched = from.isPerched
  }
}

/** What all characters share during a tick. */
export class MoveContext {
  /** The tick's length in seconds. */
  dt = math.ANY_DOUBLE
  /** The jumps and landings of this tick in their order, until the game has been told. */
  readonly events: { mover: Mover; event: CharacterJump | CharacterLanding }[] = []
  /** Pairs of a character and a dynamic collider that began the tick deep in each other, and so part gently. */
  readonly deepPairs: number[] = []

  constructor(
    readonly physics: Physics,
    readonly around: Surroundings,
    /** The colliders that have a `Ladder`. */
    readonly ladders: IntSet,
  ) {}

  wasInside(character: number, collider: number): boolean {
    const { deepPairs } = this
    for (let i = 0; i < deepPairs.length; i += 2)
      if (deepPairs[i] === character && deepPairs[i + 1] === collider) return true
    return false
  }
}

/** The length of `CharacterState.vectors`. */
export const VECTOR_COUNT = 13

/**
 * A working copy of one character, in metres, seconds and world space. The state itself is in a row of `CharacterRows`,
 * so a field that is added here must be loaded and stored there.
 */
export class CharacterState {
  values: CharacterValues = DEFAULTS
  /** It can stand on a surface whose normal has at least this part along `up`. */
  minGroundRise = math.ANY_DOUBLE
  /** The present height of its capsule, which is below `values.height` until there is room to stand up. */
  height = DEFAULTS.height

  /** The pose of its feet. It is in double precision, because a `Transform` would lose a slow walk far from the origin. */
  readonly pose = createPose()
  readonly position = this.pose.position
  /** Unit length. It lags behind the live fields for as long as there is no room to turn. */
  readonly up = vec3(0, 1, 0)
  readonly down = vec3(0, -1, 0)
  /** The game has spawned or moved it since its last move, so it may be inside something. */
  wasTeleported = true
  /** It ended the last tick overlapping nothing. */
  isClear = false
  /** The time until it searches again for a way out of an overlap, after a search that failed. */
  escapeWait = math.ANY_DOUBLE

  /** The last valid `move`. It replaces a bad one in the live fields. */
  readonly move = vec3()
  // Its velocity is the sum of the next three, plus `groundVelocity` while it stands.
  /** The part that follows `move`. */
  readonly ownVelocity = vec3()
  readonly airVelocity = vec3()
  readonly externalVelocity = vec3()
  /** The velocity of the ground that it stands on, or last stood on. */
  readonly groundVelocity = vec3()
  /** The velocity that the live fields show. */
  readonly velocity = vec3()
  /** A level move that it has yet to make, to get out of other characters and of dynamic bodies that do not yield. */
  readonly nudge = vec3()

  readonly ground = new Support()
  /** The point of the last walkable contact, from which the height of a step counts. */
  readonly footing = vec3()
  /** The normal of the last face that it stood on. */
  readonly faceNormal = vec3(0, 1, 0)
  /** How fast it would be sinking, if the dynamic body that it stands on had not stopped it. */
  sinkSpeed = math.ANY_DOUBLE
  /** How far upward external velocity would have lifted it by now, if it did not hold on to the ground. */
  heldRise = math.ANY_DOUBLE

  /** The ladder that it holds on to, or 0. */
  ladder = 0
  isSwinging = false
  isSwimming = false
  /** The share of its height that is in a fluid. */
  submerged = math.ANY_DOUBLE

  /** For how much longer it can jump, now that it has left the ground. */
  coyoteTimeLeft = math.ANY_DOUBLE
  /** The height of the jump that has been asked for, or 0, and for how much longer that waits for ground. */
  jumpHeight = math.ANY_DOUBLE
  jumpBufferLeft = math.ANY_DOUBLE
  /** The jumps that it has made in the air since it last had a hold. */
  airJumpsMade = 0

  /** How far above its feet it is drawn, to hide a step, and how fast that changes. */
  lift = math.ANY_DOUBLE
  liftSpeed = math.ANY_DOUBLE

  contacts = new ContactList()
  /** The contacts of the tick before. They are valid only during a move. */
  lastContacts = new ContactList()
  /** The collider that crushes it in this tick, or 0, and how deep. */
  crusher = 0
  crushDepth = math.ANY_DOUBLE

  // The fields from here to `vectors` are worked out for each move, and no row holds them.
  /** Its acceleration along `up` in a free fall, in m/s²: usually negative. */
  freeFall = math.ANY_DOUBLE
  /** What buoyancy or a ladder leaves of that. */
  gravity = math.ANY_DOUBLE
  /** The least and the greatest m/s along `up` that its `move` can give it. */
  minRise = math.ANY_DOUBLE
  maxRise = math.ANY_DOUBLE
  /** Per second: how quickly the fluid that it is in slows it. */
  fluidDrag = math.ANY_DOUBLE
  /** The part of `groundVelocity` that is a conveyor's. */
  readonly beltVelocity = vec3()
  /** It is climbing down a ladder, which takes it through one-way colliders. */
  isClimbingDown = false
  /** 1 for each axis that it can move along, and 0 for one that is locked. */
  readonly freedom = vec3(1, 1, 1)
  isLocked = false
  /** How fast it has landed in this move, in m/s, or −1 if it has not. */
  landingSpeed = math.ANY_DOUBLE

  /** The vectors that a row holds, in its order. */
  readonly vectors: readonly Vec3[] = [
    ...[this.position, this.move, this.ownVelocity, this.airVelocity, this.externalVelocity, this.groundVelocity],
    ...[this.velocity, this.nudge, this.ground.point, this.ground.normal, this.footing, this.faceNormal, this.up],
  ]

  constructor(
    /** It changes when this copy is reused for another character. */
    public mover: Mover,
  ) {
    this.configure(DEFAULTS)
    this.stop()
  }

  get entity(): number {
    return this.mover.entity
  }

  get slot(): number {
    return this.mover.slot
  }

  get isGrounded(): boolean {
    return this.ground.entity !== 0
  }

  configure(values: CharacterValues): void {
    this.values = values
    this.minGroundRise = math.cos(values.maxSlope) - SLOPE_ROUNDING
  }

  /** The origin has moved. */
  shift(offset: Readonly<Vec3>): void {
    for (const point of [this.position, this.footing, this.ground.point]) subtract(point, point, offset)
  }

  setUp(up: Vec3): void {
    scale(this.down, readVector(this.up, up), -1)
  }

  /** Has `around` answer for it from now on. */
  look(around: Surroundings): void {
    around.begin(this.entity, this.up)
    around.oneWays.ground = this.ground.entity
    around.oneWays.areOpen ||= this.isClimbingDown
  }

  /** The metres from its feet to its head at the scale of its entity. `around` answers for it. */
  heightIn(around: Surroundings): number {
    return (this.height * around.moverRadius) / this.values.radius
  }

  /** Whether a surface is level enough to stand on. */
  isWalkable(normal: Vec3): boolean {
    return dot(normal, this.up) >= this.minGroundRise
  }

  readLocks(): void {
    const locks = this.mover.lockPosition
    this.isLocked = locks[0] || locks[1] || locks[2]
    for (let axis = 0; axis < 3; axis++) this.freedom[axis] = locks[axis] ? 0 : 1
  }

  /** Removes the parts of `vector` along its locked axes. */
  lock(vector: Vec3): Vec3 {
    return this.isLocked ? math.multiply(vector, vector, this.freedom) : vector
  }

  /** Turns a surface's normal into the one that it has in the plane or line that the character is kept in, or into zero. */
  lockNormal(normal: Vec3): Vec3 {
    if (this.isLocked) normalizePart(this.lock(normal))
    return normal
  }

  /** Forgets all that depends on where it was. */
  markTeleported(): void {
    this.wasTeleported = true
    this.isClear = false
    this.escapeWait = 0
    this.ground.entity = 0
    this.ladder = 0
    this.isSwimming = false
    this.submerged = 0
    this.coyoteTimeLeft = -1
    this.heldRise = 0
    this.lift = 0
    this.liftSpeed = 0
    this.contacts.count = 0
    setVector(this.nudge, 0, 0, 0)
  }

  /** Clears its motion, for when it leaves the simulation or comes back. */
  stop(): void {
    this.markTeleported()
    this.jumpHeight = 0
    this.airJumpsMade = 0
    this.isSwinging = false
    for (const velocity of [this.ownVelocity, this.airVelocity, this.externalVelocity, this.velocity])
      setVector(velocity, 0, 0, 0)
  }

  /** Its velocity without its own move. */
  readPassiveVelocity(out: Vec3): Vec3 {
    return add(out, this.externalVelocity, this.isGrounded ? this.groundVelocity : this.airVelocity)
  }

  /**
   * Adds `velocity` × `factor` to its external velocity. An upward part first cancels its fall: external velocity fades
   * and a fall does not, so gravity would otherwise win against any updraft in the end.
   */
  addVelocity(velocity: Vec3, factor: number): void {
    const { externalVelocity, airVelocity, up } = this
    const cancelled = this.isGrounded ? 0 : Math.max(Math.min(dot(velocity, up) * factor, -dot(airVelocity, up)), 0)
    addScaled(externalVelocity, externalVelocity, velocity, factor)
    addScaled(externalVelocity, externalVelocity, up, -cancelled)
    addScaled(airVelocity, airVelocity, up, cancelled)
  }

  /** Puts it in the air, with the velocity of the ground that it leaves. */
  leaveGround(coyoteTime: number): void {
    this.ground.entity = 0
    this.coyoteTimeLeft = coyoteTime
    this.heldRise = 0
    readVector(this.airVelocity, this.groundVelocity)
  }

  stand(ground: Support): void {
    const { footing, up } = this
    if (!this.isGrounded) readVector(this.faceNormal, up)
    if (ground.isFace) readVector(this.faceNormal, ground.normal)
    if (ground.isPerched) setRise(footing, up, Math.min(dot(footing, up), dot(ground.point, up)))
    else readVector(footing, ground.point)
    this.ground.copy(ground)
  }

  /** Adds a contact with something that stops or pushes it. `passive` is its velocity without its own move. */
  addBlockingContact(around: Surroundings, encounter: Encounter, passive: Vec3): CharacterContact {
    const contact = this.contacts.add(around, encounter)
    contact.blocks = true
    add(contact.selfVelocity, passive, this.ownVelocity)
    around.getVelocity(contact.surfaceVelocity, contact.other, contact.point)
    contact.approachSpeed = this.approachSpeedOf(contact, passive)
    return contact
  }

  /** How fast a contact closes; negative if it parts. The character's own move can lower that, and never raises it. */
  approachSpeedOf({ surfaceVelocity, normal }: CharacterContact, passive: Vec3): number {
    return dot(subtract(closing, surfaceVelocity, passive), normal) - Math.max(dot(this.ownVelocity, normal), 0)
  }
}
