import { type Archive, CONTACT_RANGE, SLEEP_SPEED, SLEEP_TIME, SLOWEST_BOUNCE_SPEED } from '@bitphys/core/backend'
import { type Capacity, PAIRS_PER_CONTACT } from './capacity.js'
import type { Heap } from './heap.js'
import { PHYSICS_VELOCITY_ITERATIONS, SETTINGS_TEMP_BYTES } from './layout.js'
import type { Jolt } from './load.js'
import { PENETRATION_SLOP } from './slop.js'

/** The share of an overlap that one of Jolt's position iterations corrects in a whole tick. */
const BAUMGARTE = 0.2

/** The least that Jolt can be started with. src/contact-room.ts replaces these buffers. */
export const START_CONTACTS = 4
export const START_TEMP_BYTES = 48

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
    heap: Heap,
    capacity: Capacity,
  ) {
    const setup = jolt.JoltSettings_JoltSettings_0()
    jolt.JoltSettings_set_mMaxBodies_1(setup, capacity.bodySlots)
    jolt.JoltSettings_set_mMaxBodyPairs_1(setup, PAIRS_PER_CONTACT * START_CONTACTS)
    jolt.JoltSettings_set_mMaxContactConstraints_1(setup, START_CONTACTS)
    heap.ints[(setup + SETTINGS_TEMP_BYTES) >> 2] = START_TEMP_BYTES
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
    // With no queue, each pair is looked at as it is found, while its bodies are in the processor's cache.
    jolt.PhysicsSettings_set_mMaxInFlightBodyPairs_1(settings, 0)
    this.settings = settings
    this.iterationsAt = settings + PHYSICS_VELOCITY_ITERATIONS
  }

  step(seconds: number, slices: number): void {
    if (slices !== this.slices) this.jolt.PhysicsSettings_set_mBaumgarte_1(this.settings, BAUMGARTE / slices)
    this.slices = slices
    this.jolt.JoltInterface_Step_2(this.joltInterface, seconds, 1)
  }

  serialize(archive: Archive): void {
    this.slices = archive.int(this.slices)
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
