import { type Archive, CONTACT_RANGE, SLEEP_SPEED, SLEEP_TIME, SLOWEST_BOUNCE_SPEED } from '@bitphys/core/backend'
import type { Capacity } from './capacity.js'
import type { Heap } from './heap.js'
import {
  CACHE_SIZE,
  CACHE_USED,
  PHYSICS_VELOCITY_ITERATIONS,
  SETTINGS_TEMP_BYTES,
  SYSTEM_CACHE_1,
  SYSTEM_CACHE_2,
} from './layout.js'
import type { Jolt } from './load.js'
import { PENETRATION_SLOP } from './slop.js'

/** The share of an overlap that one of Jolt's position iterations corrects in a whole tick. */
const BAUMGARTE = 0.2

/** Jolt's physics system, with its settings. */
export class System {
  readonly address: number
  readonly bodyInterface: number
  readonly joltInterface: number
  private readonly settings: number
  private slices = 1
  /** The address of its count of velocity iterations, which src/effort.ts writes before each step. */
  readonly iterationsAt: number

  constructor(
    private readonly jolt: Jolt,
    private readonly heap: Heap,
    capacity: Capacity,
  ) {
    const setup = jolt.JoltSettings_JoltSettings_0()
    jolt.JoltSettings_set_mMaxBodies_1(setup, capacity.bodySlots)
    jolt.JoltSettings_set_mMaxBodyPairs_1(setup, capacity.pairs)
    jolt.JoltSettings_set_mMaxContactConstraints_1(setup, capacity.contacts)
    heap.ints[(setup + SETTINGS_TEMP_BYTES) >> 2] = capacity.tempBytes
    setUpLayers(jolt, setup)
    this.joltInterface = jolt.JoltInterface_JoltInterface_1(setup)
    jolt.JoltSettings___destroy___0(setup)
    this.address = jolt.JoltInterface_GetPhysicsSystem_0(this.joltInterface)
    this.bodyInterface = jolt.PhysicsSystem_GetBodyInterfaceNoLock_0(this.address)

    const settings = jolt.PhysicsSystem_GetPhysicsSettings_0(this.address)
    jolt.PhysicsSettings_set_mBaumgarte_1(settings, BAUMGARTE)
    jolt.PhysicsSettings_set_mPenetrationSlop_1(settings, PENETRATION_SLOP)
    jolt.PhysicsSettings_set_mSpeculativeContactDistance_1(settings, CONTACT_RANGE)
    jolt.PhysicsSettings_set_mMinVelocityForRestitution_1(settings, SLOWEST_BOUNCE_SPEED)
    jolt.PhysicsSettings_set_mTimeBeforeSleep_1(settings, SLEEP_TIME)
    // Jolt limits the radius of a sphere around the path of each point, which is half of the way travelled.
    jolt.PhysicsSettings_set_mPointVelocitySleepThreshold_1(settings, SLEEP_SPEED / 2)
    this.settings = settings
    this.iterationsAt = settings + PHYSICS_VELOCITY_ITERATIONS
  }

  step(seconds: number, slices: number): void {
    if (slices !== this.slices) this.jolt.PhysicsSettings_set_mBaumgarte_1(this.settings, BAUMGARTE / slices)
    this.slices = slices
    this.jolt.JoltInterface_Step_2(this.joltInterface, seconds, 1)
  }

  /** Whether the last step filled the cache that it wrote. The bindings drop the error that Jolt returns for this. */
  get cacheOverflowed(): boolean {
    return this.isFull(this.address + SYSTEM_CACHE_1) || this.isFull(this.address + SYSTEM_CACHE_2)
  }

  serialize(archive: Archive): void {
    this.slices = archive.int(this.slices)
  }

  private isFull(cache: number): boolean {
    return this.heap.ints[(cache + CACHE_USED) >> 2] >= this.heap.ints[(cache + CACHE_SIZE) >> 2]
  }
}

/** Jolt requires tables of layers. One that collides with itself is enough, since the step module applies core's. */
function setUpLayers(jolt: Jolt, setup: number): void {
  const pairs = jolt.ObjectLayerPairFilterTable_ObjectLayerPairFilterTable_1(1)
  jolt.ObjectLayerPairFilterTable_EnableCollision_2(pairs, 0, 0)
  const trees = jolt.BroadPhaseLayerInterfaceTable_BroadPhaseLayerInterfaceTable_2(1, 1)
  const createTreeFilter = jolt.ObjectVsBroadPhaseLayerFilterTable_ObjectVsBroadPhaseLayerFilterTable_4
  jolt.JoltSettings_set_mObjectLayerPairFilter_1(setup, pairs)
  jolt.JoltSettings_set_mBroadPhaseLayerInterface_1(setup, trees)
  jolt.JoltSettings_set_mObjectVsBroadPhaseLayerFilter_1(setup, createTreeFilter(trees, 1, pairs, 1))
}
