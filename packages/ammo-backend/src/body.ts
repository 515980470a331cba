import {
  type BodyPart,
  type Geometry,
  type HullGeometry,
  isSurface,
  type Motion,
  quat,
  readQuat,
  readVector,
  vec3,
} from '@bitphys/core/backend'

/** The bits of `lockedAxes`. */
export const LOCKED_MOVES = 0b111
export const FIRST_LOCKED_TURN = 3

const NO_BOUNDS = new Float64Array(6)

/** What is kept of a body beside its `btRigidBody`. One record serves each id for good. */
export class Body {
  /** The `btRigidBody` in the heap, which holds the position, the velocity and the forces. Zero while there is none. */
  at = 0
  motion: Motion = 'static'
  /** Whether its pairs are tested: an awake dynamic body, or a kinematic one that has a velocity. */
  active = false
  firstPiece: Piece | undefined = undefined
  /** Its bit in the broad phase's filter. */
  group = 0
  readonly rotation = quat()

  readonly inverseInertia = vec3()
  /** The mass times the gravity scale. */
  weighedMass = 0.5
  linearDamping = 0.5
  angularDamping = 0.5
  maxSpeed = 0.5
  maxAngularSpeed = 0.5
  lockedAxes = 0
  solverIterations = 0
  /** The dynamic bodies that it is joined to, once for each joint. */
  readonly joined: Body[] = []

  /** Its place among the awake bodies. */
  awakeIndex = 0
  /** The last step in which the solver was given it. */
  solvedStep = -1
  canSleep = false
  /** Seconds for which it has stayed near this pose. */
  stillTime = 0.5
  readonly stillPosition = vec3()
  readonly stillRotation = quat()
  /** How far its furthest point is from its origin. */
  radius = 0.5

  constructor(readonly id: number) {}
}

/**
 * A part of a body as Bullet sees it: an object with an entry of its own in the broad phase. Bullet's compound shapes
 * are not used, because each pair with one visits all its children on each step, and cannot filter them.
 */
export class Piece {
  /** The object in the heap that holds the shape and its pose. For a lone part at the identity, the body itself. */
  at = 0
  /** The address of its entry in the broad phase. */
  proxy = 0
  collider = 0
  next: Piece | undefined = undefined
  /** In the body's frame. */
  readonly position = vec3()
  readonly rotation = quat()

  // Geometries come in many forms, which makes their fields slow to read in a loop. These are copies.
  type: Geometry['type'] = 'box'
  /** As a geometry's. Elements 3 to 5 are a box's half extents, and element 3 is the radius of anything round. */
  bounds: Float64Array = NO_BOUNDS
  hull: HullGeometry | undefined = undefined
  isSurface = false
  /** A surface has no thickness to sink into, which counts as an infinite one. */
  innerRadius = 0.5
  outerRadius = 0.5

  constructor(
    readonly index: number,
    public body: Body,
  ) {}

  describe({ geometry, position, rotation, collider }: BodyPart): void {
    readVector(this.position, position)
    readQuat(this.rotation, rotation)
    this.collider = collider
    this.type = geometry.type
    this.bounds = geometry.bounds
    this.hull = geometry.type === 'hull' ? geometry : undefined
    this.isSurface = isSurface(geometry)
    this.innerRadius = this.isSurface ? Infinity : geometry.innerRadius
    this.outerRadius = geometry.outerRadius
  }
}
