import {
  BOUNCE_FALL_TIME,
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_RANGE,
  CONTACT_STRIDE,
  HEAVY_IMPACT_SPEED,
  HEAVY_MASS_RATIO,
  IMPACT_SHARE_OF_LIMIT,
  ITERATIONS_PER_MASS_RATIO,
  MIN_BOUNCE_SPEED,
  OVERLAP_SHARE_OF_EFFORT,
  SLEEP_SPEED,
  SLOWEST_BOUNCE_SPEED,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_POSITION,
  STATE_ROTATION,
  STATE_STRIDE,
  type StepResult,
  type Vec3,
} from '@bitphys/core/backend'
import { allocateTrees } from './broad-phase.js'
import type { Capacity } from './capacity.js'
import type { Colliders } from './colliders.js'
import type { ContactRoom } from './contact-room.js'
import { Dispatch } from './dispatch.js'
import type { Heap } from './heap.js'
import {
  ARRAY_DATA,
  ARRAY_SIZE,
  COLLECTOR_ADD_HIT,
  INTERFACE_TEMP_ALLOCATOR,
  THREAD_SCRATCH_BYTES,
  WORLD_BYTES,
  WORLD_CONTACT_COUNT,
  WORLD_EDGE_METHODS,
  WORLD_FELL_ASLEEP_COUNT,
  WORLD_GRAVITY,
  WORLD_HAS_SUB_BODIES,
  WORLD_HIT_METHODS,
  WORLD_NEIGHBOUR_METHODS,
  WORLD_PROBE_METHODS,
  WORLD_SECONDS,
  WORLD_SPLIT_PLAN_COUNT,
  WORLD_SPLIT_PLANS,
  WORLD_STEP,
  WORLD_SYSTEM_ITERATIONS,
  WORLD_THREAD_COUNT,
} from './layout.js'
import type { Extension, Jolt, JoltInstance } from './load.js'
import { PENETRATION_SLOP } from './slop.js'
import { findStandIns, placeholderImports } from './stand-ins.js'
import { SubBodyOrder } from './sub-body-order.js'
import type { System } from './system.js'

const CORE_CONSTANTS = {
  BOUNCE_FALL_TIME,
  SLOWEST_BOUNCE_SPEED,
  HEAVY_IMPACT_SPEED,
  HEAVY_MASS_RATIO,
  IMPACT_SHARE_OF_LIMIT,
  ITERATIONS_PER_MASS_RATIO,
  OVERLAP_SHARE_OF_EFFORT,
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_RANGE,
  CONTACT_STRIDE,
  MIN_BOUNCE_SPEED,
  SLEEP_SPEED,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_POSITION,
  STATE_ROTATION,
  STATE_STRIDE,
}

/** The virtual methods of Jolt's classes in order, as exports of the step module. `null` is one that is never called. */
const CONTACT_LISTENER = [null, null, 'onValidate', 'onContact', 'onContact', 'onContactRemoved']
const ACTIVATION_LISTENER = [null, null, 'onActivated', 'onDeactivated']
const TEMP_ALLOCATOR = [null, null, 'allocateTemporary', 'freeTemporary']
const collector = (addHit: string) => [...new Array<null>(COLLECTOR_ADD_HIT).fill(null), addHit]

/** Jolt's `EBodyType`. */
const RIGID_BODIES = 0

type BodyLoop = (joltIds: number, count: number) => number

/** The columns of a matrix, and then a scale. */
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1]

/** What the step module passes to the functions of Jolt's that it calls. */
function createArguments(jolt: Jolt, heap: Heap, system: System) {
  const identity = heap.allocateAligned(IDENTITY.length * 4, 'the step module')
  heap.writeFloats(identity, IDENTITY, 0, IDENTITY.length)
  return {
    identity,
    broadPhase: jolt.PhysicsSystem_GetBroadPhaseQuery_0(system.address),
    anyTree: jolt.BroadPhaseLayerFilter_BroadPhaseLayerFilter_0(),
    anyLayer: jolt.ObjectLayerFilter_ObjectLayerFilter_0(),
  }
}

/** One world's instance of wasm/index.ts. It connects that to Jolt, and returns what it gathers in a step. */
export class StepModule {
  /** Addresses of the tables that wasm/imports.ts describes. */
  readonly tables
  readonly trees
  /** What another thread needs to make the same calls. */
  readonly extension: Extension
  private readonly subBodyOrder = new SubBodyOrder()
  private readonly jolt: Jolt
  readonly fitDamping: BodyLoop
  private readonly prepareTrees: BodyLoop
  private readonly collectBodies: BodyLoop
  private readonly contactListener: number
  private readonly awake: number
  private result: StepResult
  /** No restore lowers it, since each thread remembers the last step that it saw. */
  private steps = 0
  /** The heap's view when `result` was made: there is a new one whenever the heap has grown. */
  private viewed: Uint8Array

  constructor(
    instance: JoltInstance,
    private readonly heap: Heap,
    private readonly system: System,
    colliders: Colliders,
    private readonly room: ContactRoom,
    capacity: Capacity,
    private readonly maxBodies: number,
  ) {
    const { jolt, stepWasm } = instance
    this.jolt = jolt
    const allocate = (bytes: number) => heap.allocateScratch(bytes, 'the results of a step')
    this.tables = {
      world: heap.allocate(WORLD_BYTES, 'the step module'),
      system: system.address,
      colliders: colliders.address,
      room: room.address,
      bodies: heap.allocate(capacity.bodySlots * 4, 'the bodies'),
      fellAsleep: allocate(maxBodies * 4),
      resultIds: allocate(maxBodies * 4),
      resultStates: allocate(maxBodies * STATE_STRIDE * 4),
      resultAsleep: allocate(maxBodies),
    }
    const { world } = this.tables
    heap.bytes.fill(0, world, world + WORLD_BYTES)
    heap.ints[(world + WORLD_SYSTEM_ITERATIONS) >> 2] = system.iterationsAt
    // Bodies that wake before the first step need some length to fit their damping to.
    heap.floats[(world + WORLD_SECONDS) >> 2] = 1

    // Each thread remembers the block of scratch space that it has taken.
    heap.map.exclude(world + WORLD_THREAD_COUNT, 4)

    this.trees = allocateTrees(heap, capacity.bodySlots)
    const threadScratch = heap.allocateScratch((jolt.threads ?? 1) * THREAD_SCRATCH_BYTES, 'the narrow phase')
    const marks = heap.allocateScratch(capacity.bodySlots * 4, 'the solver')
    heap.bytes.fill(0, marks, marks + capacity.bodySlots * 4)
    const dispatch = new Dispatch(jolt, heap)
    const addresses = {
      ...this.tables,
      ...this.trees,
      threadScratch,
      marks,
      dispatch: dispatch.address,
      joltDispatch: dispatch.original,
      ...createArguments(jolt, heap, system),
    }
    const hasConvexTests = Number(instance.standIns.includes('convex tests'))
    const imports = { ...CORE_CONSTANTS, PENETRATION_SLOP, hasConvexTests, ...addresses, maxBodies }
    const { entries, originals } = findStandIns(instance, heap, system)
    const functions = Object.entries(originals).map(([name, index]) => [name, jolt.wasmTable.get(index)])
    const allocator = { joltMalloc: jolt._webidl_malloc, joltFree: jolt._webidl_free }
    this.extension = { module: stepWasm, imports, originals, entries: new Map() }
    const { exports } = new WebAssembly.Instance(stepWasm, {
      env: { memory: jolt.wasmMemory, table: jolt.wasmTable },
      imports: { ...placeholderImports(stepWasm), ...imports, ...allocator, ...Object.fromEntries(functions) },
    })
    for (const [name, index] of Object.entries(entries)) this.install(index, exports, name)
    dispatch.route(this.install(jolt.wasmTable.grow(1), exports, 'collideShapes'))
    this.shareMethods(WORLD_HIT_METHODS, exports, collector('onHit'))
    this.shareMethods(WORLD_PROBE_METHODS, exports, collector('onProbeHit'))
    this.shareMethods(WORLD_NEIGHBOUR_METHODS, exports, collector('onNeighbour'))
    this.shareMethods(WORLD_EDGE_METHODS, exports, collector('onEdgeHit'))
    this.fitDamping = exports.fitDamping as BodyLoop
    this.collectBodies = exports.collectBodies as BodyLoop
    this.prepareTrees = exports.prepareTrees as BodyLoop
    this.contactListener = this.createObject(exports, CONTACT_LISTENER)
    jolt.PhysicsSystem_SetBodyActivationListener_1(system.address, this.createObject(exports, ACTIVATION_LISTENER))
    const tempAllocator = this.createObject(exports, TEMP_ALLOCATOR)
    heap.ints[(system.joltInterface + INTERFACE_TEMP_ALLOCATOR) >> 2] = tempAllocator
    this.awake = jolt.BodyIDVector_BodyIDVector_0()
    jolt.BodyIDVector_reserve_1(this.awake, maxBodies)
    heap.map.exclude(heap.ints[(this.awake + ARRAY_DATA) >> 2])
    this.result = this.createResult()
    this.viewed = heap.bytes
  }

  setGravity(gravity: Vec3): void {
    this.heap.writeFloats(this.tables.world + WORLD_GRAVITY, gravity, 0, 3)
  }

  beginStep(seconds: number): void {
    const { ints, floats } = this.heap
    const { world } = this.tables
    ints[(world + WORLD_CONTACT_COUNT) >> 2] = 0
    ints[(world + WORLD_FELL_ASLEEP_COUNT) >> 2] = 0
    ints[(world + WORLD_HAS_SUB_BODIES) >> 2] = 0
    ints[(world + WORLD_SPLIT_PLANS) >> 2] = 0
    ints[(world + WORLD_SPLIT_PLAN_COUNT) >> 2] = 0
    ints[(world + WORLD_STEP) >> 2] = ++this.steps
    this.room.beginStep()
    this.jolt.PhysicsSystem_SetContactListener_1(this.system.address, this.contactListener)
    this.runOnAwakeBodies(this.prepareTrees)
    if (floats[(world + WORLD_SECONDS) >> 2] === Math.fround(seconds)) return
    floats[(world + WORLD_SECONDS) >> 2] = seconds
    this.runOnAwakeBodies(this.fitDamping)
  }

  endStep(): StepResult {
    const { heap, room } = this
    const { world } = this.tables
    heap.followGrowth()
    const bodyCount = this.runOnAwakeBodies(this.collectBodies)
    const found = heap.ints[(world + WORLD_CONTACT_COUNT) >> 2]
    const overflowed = room.endStep(found)
    if (this.viewed !== heap.bytes) {
      this.result = this.createResult()
      this.viewed = heap.bytes
    }
    const { result } = this
    result.bodyCount = bodyCount
    result.contactCount = Math.min(found, room.size)
    result.overflowed = overflowed
    if (heap.ints[(world + WORLD_HAS_SUB_BODIES) >> 2] !== 0) this.subBodyOrder.sort(result)
    return result
  }

  private runOnAwakeBodies(loop: BodyLoop): number {
    this.jolt.PhysicsSystem_GetActiveBodies_2(this.system.address, RIGID_BODIES, this.awake)
    const { ints } = this.heap
    return loop(ints[(this.awake + ARRAY_DATA) >> 2], ints[(this.awake + ARRAY_SIZE) >> 2])
  }

  /** Puts an export in the function table, on every thread, and returns its index. */
  private install(index: number, exports: WebAssembly.Exports, name: string): number {
    this.jolt.wasmTable.set(index, exports[name])
    this.extension.entries.set(index, name)
    return index
  }

  /** Lays out a C++ object: the address of its table of methods, a reference count, and then that table. */
  private createObject(exports: WebAssembly.Exports, methods: readonly (string | null)[]): number {
    const object = this.heap.allocate(8 + methods.length * 4, 'the step module')
    const table = methods.map((name) => (name === null ? 0 : this.install(this.jolt.wasmTable.grow(1), exports, name)))
    this.heap.ints.set([object + 8, 1, ...table], object >> 2)
    return object
  }

  /** Puts the address of a table of methods in a field of the world, for the objects that each thread lays out itself. */
  private shareMethods(field: number, exports: WebAssembly.Exports, methods: readonly (string | null)[]): void {
    const object = this.createObject(exports, methods)
    this.heap.ints[(this.tables.world + field) >> 2] = this.heap.ints[object >> 2]
  }

  private createResult(): StepResult {
    const { buffer } = this.heap.bytes
    const { tables, room, maxBodies } = this
    const contactWords = room.size * CONTACT_STRIDE
    return {
      bodyCount: 0,
      bodyIds: new Int32Array(buffer, tables.resultIds, maxBodies),
      bodyStates: new Float32Array(buffer, tables.resultStates, maxBodies * STATE_STRIDE),
      bodyAsleep: new Uint8Array(buffer, tables.resultAsleep, maxBodies),
      contactCount: 0,
      contactInts: new Int32Array(buffer, room.results, contactWords),
      contactFloats: new Float32Array(buffer, room.results, contactWords),
      overflowed: false,
    }
  }
}
