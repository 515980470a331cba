// What src/step-module.ts gives each instance. AssemblyScript names the import module after this file.

/** Addresses in Jolt's heap. */
export declare const world: usize
export declare const system: usize
export declare const colliders: usize
/** The address of each Jolt body, by the index in its Jolt id. */
export declare const bodies: usize
/** The Jolt ids of the bodies that fell asleep in this step. */
export declare const fellAsleep: usize
export declare const resultIds: usize
export declare const resultStates: usize
export declare const resultAsleep: usize
/** The broad phase's two trees, each body's place in them by the index in its Jolt id, and room to sort one. */
export declare const movingTree: usize
export declare const restingTree: usize
export declare const places: usize
export declare const sortEntries: usize
/** Where the buffers are that grow: see ./room.ts. */
export declare const room: usize
/** `THREAD_SCRATCH_BYTES` for each thread, since the module has no stack. */
export declare const threadScratch: usize
/** A word for each awake body, which is 0 unless the solver is planning its island. */
export declare const marks: usize
/** Jolt's table of collision functions, and a copy with its own entries. */
export declare const dispatch: usize
export declare const joltDispatch: usize
/** Jolt's broad phase, and the two filters that let a search of it find everything. */
export declare const broadPhase: usize
export declare const anyTree: usize
export declare const anyLayer: usize
/** A transform that changes nothing, and then a scale of one. */
export declare const identity: usize

/** Whether that stand-in is in use. */
export declare const hasConvexTests: bool

/** See src/slop.ts. */
export declare const PENETRATION_SLOP: f32

/** The most bodies that Jolt holds, and a power of four that is no less. */
export declare const bodySlots: u32
export declare const firstLeaf: u32
export declare const maxBodies: u32

/** Jolt's allocator. scripts/worker.js gives a worker its own. */
export declare function joltMalloc(bytes: u32): usize
export declare function joltFree(block: usize): void

/** Jolt's own functions, for the cases that their stand-ins pass on. */
export declare function joltProcessPair(system: usize, allocator: usize, pair: usize): void
export declare function joltActivateBodies(bodyManager: usize, joltIds: usize, count: u32): void
export declare function joltDeactivateBodies(bodyManager: usize, joltIds: usize, count: u32): void
export declare function joltReleaseJobs(handles: usize, count: u32): void
export declare function joltLinkBodies(islands: usize, awakeIndex1: u32, awakeIndex2: u32): void
export declare function joltSolveVelocities(job: usize): void
export declare function joltSolvePositions(job: usize): void
export declare function joltYield(): void
export declare function joltBeginConvex(
  query: usize,
  shape: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
  id1: usize,
  settings: usize,
  collector: usize,
): usize
export declare function joltBeginSphere(
  query: usize,
  shape: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
  id1: usize,
  settings: usize,
  collector: usize,
): usize
export declare function joltCollideSphereTriangle(
  query: usize,
  first: usize,
  second: usize,
  third: usize,
  activeEdges: u32,
  subShape: usize,
): void
export declare function joltCollideTriangle(
  query: usize,
  first: usize,
  second: usize,
  third: usize,
  activeEdges: u32,
  subShape: usize,
): void

/** Core's constants. */
export declare const CONTACT_STRIDE: u32
export declare const CONTACT_COLLIDER_A: u32
export declare const CONTACT_COLLIDER_B: u32
export declare const CONTACT_POINT_COUNT: u32
export declare const CONTACT_NORMAL: u32
export declare const CONTACT_POINT: u32
export declare const CONTACT_GAP: u32
export declare const STATE_STRIDE: u32
export declare const STATE_POSITION: u32
export declare const STATE_ROTATION: u32
export declare const STATE_LINEAR: u32
export declare const STATE_ANGULAR: u32
export declare const CONTACT_RANGE: f32
export declare const MIN_BOUNCE_SPEED: f32
export declare const SLOWEST_BOUNCE_SPEED: f32
export declare const BOUNCE_FALL_TIME: f32
export declare const SLEEP_SPEED: f32
export declare const HEAVY_IMPACT_SPEED: f32
export declare const HEAVY_MASS_RATIO: f32
export declare const IMPACT_SHARE_OF_LIMIT: f32
export declare const ITERATIONS_PER_MASS_RATIO: f32
export declare const OVERLAP_SHARE_OF_EFFORT: f32
