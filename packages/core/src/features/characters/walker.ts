import { type Encounter, type Mover, math, type Physics, type Surroundings, type Vec3 } from '../../api/index.js'
import { type CharacterValues, DEFAULTS } from './character.js'
import { type Touch, Touches } from './touches.js'

const { add, createPose, dot, readVector, setVector, subtract, vec3 } = math

export const UP: Vec3 = vec3(0, 1, 0)
export const DOWN: Vec3 = vec3(0, -1, 0)
export const ZERO: Vec3 = vec3()

/** Metres. What is this near is touched. */
export const TOUCH_GAP = 0.002
/** Ground at exactly `maxSlope` must not fail by the rounding of its pose. */
const SLOPE_ROUNDING = 1e-5

const closing = vec3()

/** What a character stands on. */
export class Ground {
  /** The collider, or 0 in the air. */
  entity = 0
  body = 0
  motion: Encounter['motion'] = 'static'
  readonly point = vec3()
  readonly normal = vec3()
  /** `normal` is that of a face, and not of an edge or a crease. */
  isFace = false
  /** It rests on the edge of a step, too far out for the contact to be walkable. */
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

  copy(from: Ground): void {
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
export class Tick {
  /** The tick's length in seconds. */
  dt = 0.5
  /** The world's gravity along Y, in m/s². */
  gravity = 0.5

  constructor(
    readonly physics: Physics,
    readonly around: Surroundings,
  ) {}
}

/** The state of one character. Lengths are in metres, velocities in m/s and times in seconds, in world space. */
export class Walker {
  values: CharacterValues = DEFAULTS
  /** The least upward part of a normal that it can stand on. */
  minGroundY = 0.5
  /** The height that its capsule has. */
  height = DEFAULTS.height

  /** Of its feet, in double precision: a `Transform` would lose a slow walk far from the origin. */
  readonly pose = createPose()
  readonly position = this.pose.position
  /** It has been put where it is, and may be inside something. */
  isPlaced = true
  /** It ended the last tick overlapping nothing. */
  isClear = false
  /** The time until it next looks for a way out, having found none. */
  escapeWait = 0.5

  /** The last `move` that was known to be good. */
  readonly move = vec3()
  // Its velocity is the sum of these three and, while it stands, that of the ground.
  readonly own = vec3()
  readonly air = vec3()
  readonly external = vec3()
  /** That of the ground that it stands on, or last stood on. */
  readonly groundVelocity = vec3()
  /** As the game sees it. */
  readonly velocity = vec3()
  /** How far it is to move, level, to get out of other characters and of dynamic bodies that do not yield. */
  readonly nudge = vec3()

  readonly ground = new Ground()
  /** The point of the last walkable contact, from which the height of a step counts. */
  readonly footing = vec3()
  /** The normal of the last face that it stood on. */
  readonly slope = vec3(0, 1, 0)
  /** How fast it would be sinking, if the dynamic body that it stands on had not stopped it. */
  sinking = 0.5

  /** For how much longer it can jump, now that it has left the ground. */
  coyoteLeft = -0.5
  /** The jump that waits: its height, or 0, and for how much longer. */
  jumpHeight = 0.5
  jumpLeft = 0.5

  /** How far above its feet it is drawn, to hide a step, and how fast that changes. */
  lift = 0.5
  liftSpeed = 0.5

  touches = new Touches()
  /** Those of the tick before. */
  lastTouches = new Touches()
  /** The collider that crushes it in this tick, or 0, and how deep. */
  crusher = 0
  crushDepth = 0.5

  constructor(
    readonly entity: number,
    readonly mover: Mover,
  ) {
    this.configure(DEFAULTS)
    this.stop()
  }

  get isGrounded(): boolean {
    return this.ground.entity !== 0
  }

  configure(values: CharacterValues): void {
    this.values = values
    this.minGroundY = Math.cos(values.maxSlope) - SLOPE_ROUNDING
  }

  /** It has been put somewhere else. */
  forgetPlace(): void {
    this.isPlaced = true
    this.isClear = false
    this.escapeWait = 0
    this.ground.entity = 0
    this.coyoteLeft = -1
    this.lift = 0
    this.liftSpeed = 0
    this.touches.count = 0
    setVector(this.nudge, 0, 0, 0)
  }

  /** It leaves the simulation or comes back, and takes nothing along. */
  stop(): void {
    this.forgetPlace()
    this.jumpHeight = 0
    for (const velocity of [this.own, this.air, this.external, this.velocity]) setVector(velocity, 0, 0, 0)
  }

  /** Its velocity without its own move. */
  readPassiveVelocity(out: Vec3): Vec3 {
    return add(out, this.external, this.isGrounded ? this.groundVelocity : this.air)
  }

  /** It goes on with the velocity of the ground. */
  leaveGround(coyoteTime: number): void {
    this.ground.entity = 0
    this.coyoteLeft = coyoteTime
    readVector(this.air, this.groundVelocity)
  }

  stand(ground: Ground): void {
    if (!this.isGrounded) readVector(this.slope, UP)
    if (ground.isFace) readVector(this.slope, ground.normal)
    if (ground.isPerched) this.footing[1] = Math.min(this.footing[1], ground.point[1])
    else readVector(this.footing, ground.point)
    this.ground.copy(ground)
  }

  /** Notes that something is in its way or pushes it, while its velocity without its own move is `passive`. */
  meet(around: Surroundings, encounter: Encounter, passive: Vec3): Touch {
    const touch = this.touches.add(around, encounter)
    touch.blocks = true
    add(touch.selfVelocity, passive, this.own)
    around.getVelocity(touch.surfaceVelocity, touch.other, touch.point)
    touch.approachSpeed = this.approachOf(touch, passive)
    return touch
  }

  /** Its own move can soften a blow, and never adds to it. Negative if they part. */
  approachOf({ surfaceVelocity, normal }: Touch, passive: Vec3): number {
    return dot(subtract(closing, surfaceVelocity, passive), normal) - Math.max(dot(this.own, normal), 0)
  }
}
