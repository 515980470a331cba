import {
  ANY_DOUBLE,
  type Archive,
  type BodyPart,
  type Geometry,
  type HullGeometry,
  isSurface,
  MAX_EFFORT,
  type Motion,
  quat,
  readQuat,
  readVector,
  type SurfaceGeometry,
  vec3,
} from '@bitphys/core/backend'

/** Among the bits of `lockedAxes`. */
export const FIRST_LOCKED_TURN = 3
export const LOCKED_MOVES = 0b111

const NO_BOUNDS = new Float64Array(6)

/** What is kept of a body beside its record in the heap. An id keeps the same object for good. */
export class Body {
  /** Its record, which holds the pose, the velocity, the forces and the mass. Zero while there is none. */
  at = 0
  motion: Motion = 'static'
  /** Whether its pairs are tested: an awake dynamic body, or a kinematic one that has a velocity. */
  active = false
  firstPart: WorldPart | undefined = undefined
  /** Its bit in the broad phase's filter. */
  group = 0

  lockedAxes = 0
  /** Whether its moments differ, so that its angular velocity changes as it turns. */
  canTumble = false
  solverIterations = 0
  /** What core has given to `setEffort`. */
  effort = 0
  effortLimit = MAX_EFFORT
  /** The dynamic bodies that it is joined to, once for each joint. */
  readonly joined: Body[] = []

  /** Its place among the awake bodies. */
  awakeIndex = 0
  /** While it is being solved, its place among the solver's bodies. Otherwise zero, as for all that is static. */
  solverIndex = 0
  /** Whether the solver has applied the forces of this step. */
  wasSolved = false
  /** Whether it rolls as a wheel in this step. */
  isOnTread = false
  canSleep = false
  /** Seconds for which it has stayed near one pose. */
  stillTime = ANY_DOUBLE

  constructor(readonly id: number) {}

  serialize(archive: Archive): void {
    this.at = archive.int(this.at)
    this.motion = archive.value(this.motion)
    this.active = archive.flag(this.active)
    this.firstPart = archive.value(this.firstPart)
    this.group = archive.int(this.group)
    this.lockedAxes = archive.int(this.lockedAxes)
    this.canTumble = archive.flag(this.canTumble)
    this.solverIterations = archive.int(this.solverIterations)
    this.effort = archive.int(this.effort)
    this.effortLimit = archive.int(this.effortLimit)
    archive.list(this.joined)
    this.awakeIndex = archive.int(this.awakeIndex)
    this.canSleep = archive.flag(this.canSleep)
    this.stillTime = archive.double(this.stillTime)
  }
}

/**
 * A part of a body as Bullet sees it: a shape with an entry of its own in the broad phase. Bullet's compound shapes
 * are not used, because each pair with one visits all its children on each step, and cannot filter them.
 */
export class WorldPart {
  /** The record that holds its pose and its box. For a lone part at the identity, the body's own. */
  at = 0
  /** The addresses of its shape, and of its entry in the broad phase. */
  shape = 0
  proxy = 0
  collider = 0
  next: WorldPart | undefined = undefined
  /** What the fields below are taken from. */
  source: BodyPart | undefined = undefined
  /** In the body's frame. */
  readonly position = vec3()
  readonly rotation = quat()

  // Copies of the geometry's fields. Geometries have many object shapes, so V8 reads their fields slowly in a loop.
  type: Geometry['type'] = 'box'
  /** As a geometry's. Elements 3 to 5 are a box's half extents, and element 3 is the radius of anything round. */
  bounds: Float64Array = NO_BOUNDS
  hull: HullGeometry | undefined = undefined
  surface: SurfaceGeometry | undefined = undefined
  isSurface = false
  isTwoSided = false
  /** Infinite for a surface, which has no thickness to sink into. */
  innerRadius = ANY_DOUBLE
  outerRadius = ANY_DOUBLE

  constructor(
    readonly index: number,
    public body: Body,
  ) {}

  serialize(archive: Archive): void {
    this.at = archive.int(this.at)
    this.shape = archive.int(this.shape)
    this.proxy = archive.int(this.proxy)
    this.body = archive.value(this.body)
    this.next = archive.value(this.next)
    const source = archive.value(this.source)
    if (source && source !== this.source) this.describe(source)
  }

  describe(source: BodyPart): void {
    const { geometry, position, rotation, collider } = source
    this.source = source
    readVector(this.position, position)
    readQuat(this.rotation, rotation)
    this.collider = collider
    this.type = geometry.type
    this.bounds = geometry.bounds
    this.hull = geometry.type === 'hull' ? geometry : undefined
    this.surface = isSurface(geometry) ? geometry : undefined
    this.isSurface = isSurface(geometry)
    this.isTwoSided = isSurface(geometry) && geometry.isTwoSided
    this.innerRadius = this.isSurface ? Infinity : geometry.innerRadius
    this.outerRadius = geometry.outerRadius
  }
}
