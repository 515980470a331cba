import type { Archive } from '../base/archive.js'
import type { Vec3 } from '../base/math/types.js'
import type { Work } from '../base/work.js'
import type { Geometry, MeshData, Part } from '../geometry/shapes/geometry.js'
import type { EngineJoints } from './joints.js'
import type { Material } from './materials.js'

/** A physics engine that bitphys can run on. One value may serve any number of worlds. */
export interface Backend {
  /** Such as `'jolt'`. For people to read: core never looks at it. */
  readonly name: string
  /** What it was made with. `@bitphys/react` takes two backends with equal names and options for the same. */
  readonly options?: object
  /**
   * Loads the engine and makes an empty world that shares no state with any other. Rejects with a `PhysicsError`:
   * `'limit-exceeded'` if `maxBodies` cannot fit, `'backend-failed'` if the engine cannot be loaded.
   */
  createEngine(settings: EngineSettings): Promise<Engine>
}

/** What an engine is made for. */
export interface EngineSettings {
  /** The engine never holds more bodies than this, and must cope with all of them in one pile. */
  readonly maxBodies: number
  /** Body ids and collider ids are below this. */
  readonly maxIds: number
  /**
   * Core's state of every body, {@link STATE_STRIDE} numbers for each id. The engine reads it in `addBodies`, `movePose`
   * and `moveVelocity`, and never writes it.
   */
  readonly states: Float64Array
}

/**
 * A state is a body's frame in world space and its velocity. The frame of a dynamic body lies at its centre of mass
 * and along its principal axes, so an engine needs no offsets of its own.
 */
export const STATE_STRIDE = 13
/** Where a state has its position, in metres. */
export const STATE_POSITION = 0
/** Where it has its unit quaternion. */
export const STATE_ROTATION = 3
/** Where it has its linear velocity, in m/s. */
export const STATE_LINEAR = 7
/** Where it has its angular velocity, in rad/s. */
export const STATE_ANGULAR = 10

/** How a body moves: by the simulation, as the game says, or not at all. */
export type Motion = 'dynamic' | 'kinematic' | 'static'

/** A solid part of a body, in the body's frame. */
export interface BodyPart extends Part {
  /** The id that `setCollider` describes and contacts name. Several parts may share it. */
  readonly collider: number
}

/** A body as an engine is given it. Its pose and velocity are in `states`. */
export interface BodyDescription {
  readonly id: number
  readonly motion: Motion
  /** Empty for a body that moves but touches nothing. Only a body that is not dynamic has meshes or heightfields. */
  readonly parts: readonly BodyPart[]
  /** Kilograms. This and the fields below matter only for a dynamic body. */
  readonly mass: number
  /** The moments about the axes of the body's frame, in kg·m². All positive. */
  readonly inertia: Vec3
  /** Per second: the speed falls as e^(−damping × t), whatever the length of a step. */
  readonly linearDamping: number
  readonly angularDamping: number
  readonly gravityScale: number
  /** m/s and rad/s. The body is never faster after a step, and the engine has no lower cap of its own. */
  readonly maxSpeed: number
  readonly maxAngularSpeed: number
  /** Bits 0 to 2 forbid moving along world X, Y and Z, bits 3 to 5 turning about them. All six may be set. */
  readonly lockedAxes: number
  /** The least number of solver passes for this body and all that it touches or is joined to, while it is awake. */
  readonly solverIterations?: number
  readonly canSleep: boolean
  readonly asleep: boolean
}

/** The number of 32-bit words in a layer mask. */
export const LAYER_WORDS = 4

/** Two colliders meet if each one's `mask` has the other's `layer`, and neither has the other in `excluded`. */
export interface ColliderDescription extends Material {
  readonly layer: number
  /** {@link LAYER_WORDS} words, with a bit for each layer that it accepts. */
  readonly mask: Int32Array
  /** Collider ids. Always mutual. */
  readonly excluded: readonly number[]
  /** m/s in the frame of its body. Friction acts as if the surface moved with the part of this that lies along it. */
  readonly surfaceVelocity?: Vec3
}

/** A body may sleep once no point of it has strayed faster than this (m/s) for {@link SLEEP_TIME}. */
export const SLEEP_SPEED = 0.03

/** The seconds for which a body must be still before it may sleep. */
export const SLEEP_TIME = 0.5

/** An engine's solver iterations until `setSolverIterations` is called. */
export const DEFAULT_SOLVER_ITERATIONS = 10
/** The most solver iterations that a world or a body asks for. */
export const MAX_SOLVER_ITERATIONS = 255

/** Metres. Surfaces further apart than this have no contact. */
export const CONTACT_RANGE = 0.02

/**
 * A raw contact is a group of points with like normals between two colliders, as the step found them before it moved
 * anything. The first three words are integers, and the rest floats.
 */
export const CONTACT_STRIDE = 10
/** The id of one collider. */
export const CONTACT_COLLIDER_A = 0
/** The id of the other. */
export const CONTACT_COLLIDER_B = 1
/** How many points the group has. */
export const CONTACT_POINT_COUNT = 2
/** Unit length, from B toward A. */
export const CONTACT_NORMAL = 3
/** The centroid of the points in world space, midway between the surfaces. */
export const CONTACT_POINT = 6
/** The least distance between the surfaces, in metres: negative where they overlap. */
export const CONTACT_GAP = 9

/** What a step did. The object and its arrays are the engine's, and hold until the next call to the engine. */
export interface StepResult {
  /** Every dynamic body that was awake at any time in the step, in any order. */
  bodyCount: number
  bodyIds: Int32Array
  /** {@link STATE_STRIDE} numbers for each entry of `bodyIds`. */
  bodyStates: Float32Array
  /** For each entry of `bodyIds`, 1 if the body ended the step asleep. Its velocity is zero then. */
  bodyAsleep: Uint8Array
  /**
   * Every contact that involves a body of `bodyIds` and that the solver was given, open gaps up to
   * {@link CONTACT_RANGE} included. Pairs of bodies come in any order, but the contacts within one pair in a
   * repeatable one.
   */
  contactCount: number
  /** Two views of the same memory, {@link CONTACT_STRIDE} words for each contact. */
  contactInts: Int32Array
  contactFloats: Float32Array
  /** True if the engine ran out of room and dropped contacts. */
  overflowed: boolean
}

/** What an engine holds, counted by the engine itself. */
export interface EngineStats {
  bodies: number
  shapes: number
  /** Bytes of the wasm heap that are allocated. */
  heapBytes: number
  /** How many threads take a step, the calling one included. One if it is left out. */
  threads?: number
}

/**
 * One world in an engine. It simulates solid contact between dynamic bodies and anything else. Sensors, queries, fast
 * bodies and the table of touching pairs are core's. Core checks every value first. An engine runs core's `JointSolver`
 * within its step, but never calls the game or changes core's tables.
 */
export interface Engine {
  /** m/s². Wakes nothing. */
  setGravity(gravity: Vec3): void
  /**
   * With `false`, core's forces make up for the gravity of some bodies. A body that wakes within a step has been given none
   * of those, so it must get no gravity in that step either. An engine that never gives it any can leave this out.
   */
  setUniformGravity?(isUniform: boolean): void
  /** The least number of passes over contacts and joints in a step. */
  setSolverIterations?(count: number): void

  /**
   * Until it is removed, a dynamic body and all that it touches get at least `iterations`. `limit` is the most that its
   * island can afford: when a step joins two islands, the lower limit should cap what core asked for the other. See also
   * `HEAVY_MASS_RATIO`. Without this method, tall stacks and heavy loads hold only as well as the engine makes them.
   */
  setEffort?(body: number, iterations: number, limit: number): void

  /**
   * True if no body falls or stays asleep while a moving kinematic one touches it. Core then wakes the riders of a
   * platform only as it sets off, and not on every tick.
   */
  readonly keepsRidersAwake?: boolean

  /** Without it, adding a `Joint` is refused. */
  readonly joints?: EngineJoints

  /**
   * Does ahead, in short steps, what `createShape` would have to for a mesh. That may come at any time or never, and must
   * give the same results either way. Ticks, snapshots and other calls come between the steps.
   */
  prepareMesh?(data: MeshData): Work
  /** Called once, before the first body that uses `geometry`. May throw a `PhysicsError` if there is no room for it. */
  createShape(geometry: Geometry): void
  /**
   * Does ahead what `addBodies` would have to for a dynamic body of these parts, whose shapes exist. That may never come,
   * and must give the same results either way. May throw as `createShape` does.
   */
  prepareBody?(parts: readonly BodyPart[]): void
  /** Called after the last body that used `geometry` has gone. */
  destroyShape(geometry: Geometry): void

  /** Called before a body with this collider is added, and again on each change. `refilter` follows a change. */
  setCollider(id: number, collider: ColliderDescription): void
  /** The body's colliders have changed: from the next step on, pairs that already touch obey the new values. */
  refilter(body: number): void

  /**
   * Adds bodies at their `states`, or none of them and throws a `PhysicsError`. To reshape a body, core removes it and
   * adds it again under the same id.
   */
  addBodies(bodies: readonly BodyDescription[]): void
  /**
   * Gives a dynamic body the damping and the gravity scale of `body`, and keeps its contacts and joints. Wakes nothing.
   * Without this method, core removes the body and adds it again.
   */
  tuneBody?(body: BodyDescription): void
  /**
   * Takes the parts of these colliders out of a static body, which keeps some others. Their ids may go to other bodies at
   * once, and their shapes stay until the body is removed. Wakes nothing. Without this method, core removes the body and
   * adds it again.
   */
  removeParts?(body: number, colliders: ReadonlySet<number>): void
  /** Wakes nothing. */
  removeBodies(bodies: readonly number[]): void

  /** Puts a body of any motion at its pose in `states`, at once. Wakes nothing, not even that body. */
  movePose(body: number): void
  /**
   * `offset` has been subtracted from every position in `states`. Puts all bodies at their poses there, and keeps their
   * contacts and how near each is to falling asleep. Wakes nothing. Without this method, each body gets `movePose`.
   */
  shiftOrigin?(offset: Vec3): void
  /**
   * Gives a body its velocity in `states`. For a dynamic body, core also calls `wake`.
   *
   * Core owns the pose of a kinematic body. Before every step in which one moves, and once when it has stopped, core
   * calls `movePose` with the pose at the start of that step and then this. The step must find contacts at that pose
   * and solve them with that velocity, and a kinematic body without velocity keeps nothing awake.
   */
  moveVelocity(body: number): void
  /** Wakes a dynamic body, or restarts the time that it must be still to fall asleep. */
  wake(body: number): void
  /** A world-space force (N) and torque (N·m) about the centre of mass of an awake dynamic body, for one step. */
  applyForce(body: number, force: Vec3, torque: Vec3): void

  /**
   * Advances by `seconds`. The step is one of `slices` that make up a tick, and corrects that share of the overlap that
   * a whole tick would.
   */
  step(seconds: number, slices: number): StepResult

  /**
   * Saves or loads all that later steps depend on, between steps, so that the same calls then give the same bits. An
   * archive is loaded only by the engine that saved it. Without this method, `takeSnapshot` is refused.
   */
  serialize?(archive: Archive): void

  getStats(): EngineStats
  /** Lets go of everything. No call follows. */
  dispose(): void
}
