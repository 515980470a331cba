import {
  type Archive,
  type BodyDescription,
  type EngineSettings,
  isSurface,
  PhysicsError,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_POSITION,
  STATE_ROTATION,
  STATE_STRIDE,
  type Vec3,
} from '@bitphys/core/backend'
import type { Capacity } from './capacity.js'
import type { Colliders } from './colliders.js'
import type { Effort } from './effort.js'
import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { Jolt } from './load.js'
import { createRecord, markFiltered, switchOffParts } from './records.js'
import type { Shapes } from './shapes.js'
import { PENETRATION_SLOP } from './slop.js'
import type { StepModule } from './step-module.js'
import type { System } from './system.js'

const MOTION_TYPES = { static: layout.TYPE_STATIC, kinematic: layout.TYPE_KINEMATIC, dynamic: layout.TYPE_DYNAMIC }

/** Jolt's `EActivation` and `EOverrideMassProperties`. */
const DONT_ACTIVATE = 1
const MASS_AND_INERTIA_PROVIDED = 2

const LINEAR_AXES = 0b000111
const ALL_AXES = 0b111111
const IDENTITY = Float64Array.of(0, 0, 0, 1)

/** An upper bound on what Jolt allocates for a body. */
const BYTES_PER_BODY = 1024

/** The spheres of one body, and then its timer. */
const sleepTest = new Float32Array(1 + (layout.MOTION_SLEEP_TIMER - layout.MOTION_SLEEP_SPHERES) / 4)

function hasSurface({ parts }: BodyDescription): boolean {
  for (const part of parts) if (isSurface(part.geometry)) return true
  return false
}

/**
 * Jolt merges contacts with like normals across parts. But each collider needs its own, and the four points that it keeps
 * may all be those of a part that hangs just above the floor.
 */
function mayMergeContacts({ parts }: BodyDescription): boolean {
  return parts.length <= 1
}

/** The Jolt body of each of core's ids. A body with very many parts and triangles is a chain of sub-bodies. */
export class Bodies {
  private readonly addresses: Int32Array
  /** One more than the highest id that has had a body. */
  private idCount = 0
  private readonly states: Float64Array
  private readonly template: number
  /** Room for the Jolt ids of one batch. */
  private readonly batch: number
  /** Sub-bodies other than the first of each body. */
  private extraSubBodies = 0

  constructor(
    private readonly jolt: Jolt,
    private readonly heap: Heap,
    private readonly system: System,
    private readonly shapes: Shapes,
    private readonly colliders: Colliders,
    private readonly stepModule: StepModule,
    private readonly effort: Effort,
    settings: EngineSettings,
    capacity: Capacity,
  ) {
    this.addresses = new Int32Array(settings.maxIds)
    this.states = settings.states
    this.batch = heap.allocateScratch(capacity.bodySlots * 4, 'a batch of bodies')
    this.template = createTemplate(jolt, heap)
  }

  get count(): number {
    return this.jolt.PhysicsSystem_GetNumBodies_0(this.system.address) - this.extraSubBodies
  }

  /** Adds all of them, or throws and adds none. */
  add(descriptions: readonly BodyDescription[]): void {
    const { jolt, batch } = this
    const { bodyInterface } = this.system
    const count = descriptions.length
    if (count === 0) return
    this.heap.reserve(count * BYTES_PER_BODY, `${count} bodies`)
    this.createAll(descriptions)
    let size = 0
    for (const { id } of descriptions) size = this.putInBatch(size, id)
    const prepared = jolt.BodyInterface_AddBodiesPrepare_2(bodyInterface, batch, size)
    jolt.BodyInterface_AddBodiesFinalize_4(bodyInterface, batch, size, prepared, DONT_ACTIVATE)

    let awake = 0
    for (const { id, motion, asleep } of descriptions) {
      if (motion === 'dynamic' && !asleep) awake = this.putInBatch(awake, id)
    }
    jolt.BodyInterface_ActivateBodies_2(bodyInterface, batch, awake)
  }

  remove(ids: readonly number[]): void {
    if (ids.length === 0) return
    this.heap.checkIntact()
    let size = 0
    for (const id of ids) size = this.putInBatch(size, id)
    this.jolt.BodyInterface_RemoveBodies_2(this.system.bodyInterface, this.batch, size)
    for (const id of ids) this.destroy(id)
  }

  tune({ id, linearDamping, angularDamping, gravityScale }: BodyDescription): void {
    const { floats } = this.heap
    const body = this.addresses[id]
    floats[(this.recordOf(body) + layout.RECORD_LINEAR_DAMPING) >> 2] = linearDamping
    floats[(this.recordOf(body) + layout.RECORD_ANGULAR_DAMPING) >> 2] = angularDamping
    floats[(this.motionOf(body) + layout.MOTION_GRAVITY_SCALE) >> 2] = gravityScale
    this.stepModule.fitDamping(body + layout.BODY_JOLT_ID, 1)
  }

  /** Building a compound anew costs by all its parts, so these stay in it, and meet nothing. Call `refilter` next. */
  switchOffParts(id: number, colliders: ReadonlySet<number>): void {
    this.colliders.defineNone()
    for (let body = this.addresses[id]; body !== 0; body = this.nextSubBody(body)) {
      switchOffParts(this.heap, this.recordOf(body), colliders)
    }
  }

  refilter(id: number): void {
    for (let body = this.addresses[id]; body !== 0; body = this.nextSubBody(body)) {
      markFiltered(this.heap, this.recordOf(body), this.colliders)
      // Pairs that have not moved reuse the hits that the old filters let through.
      this.jolt.BodyInterface_InvalidateContactCache_1(this.system.bodyInterface, body + layout.BODY_JOLT_ID)
    }
  }

  movePose(id: number): void {
    const { jolt, heap, states } = this
    const { bodyInterface } = this.system
    const position = heap.vector(states, id * STATE_STRIDE + STATE_POSITION)
    const rotation = heap.rotation(states, id * STATE_STRIDE + STATE_ROTATION)
    for (let body = this.addresses[id]; body !== 0; body = this.nextSubBody(body)) {
      const joltId = body + layout.BODY_JOLT_ID
      jolt.BodyInterface_SetPositionAndRotation_4(bodyInterface, joltId, position, rotation, DONT_ACTIVATE)
    }
  }

  /** A move begins Jolt's sleep test anew, so this puts the test back as it was, moved too. */
  shift(offset: Vec3): void {
    const { addresses, heap } = this
    for (let id = 0; id < this.idCount; id++) {
      if (addresses[id] === 0) continue
      const isDynamic = heap.bytes[addresses[id] + layout.BODY_MOTION_TYPE] === layout.TYPE_DYNAMIC
      const at = (this.motionOf(addresses[id]) + layout.MOTION_SLEEP_SPHERES) >> 2
      for (let i = 0; isDynamic && i < sleepTest.length; i++) sleepTest[i] = heap.floats[at + i]
      this.movePose(id)
      if (!isDynamic) continue
      for (let i = 0; i < sleepTest.length - 1; i++) if (i % 4 < 3) sleepTest[i] -= offset[i % 4]
      heap.floats.set(sleepTest, at)
    }
  }

  moveVelocity(id: number): void {
    const first = this.addresses[id]
    const type = this.heap.bytes[first + layout.BODY_MOTION_TYPE]
    if (type === layout.TYPE_DYNAMIC) this.writeVelocity(first, id)
    if (type !== layout.TYPE_KINEMATIC) return
    // An active kinematic body wakes whatever it touches, so it is active for just as long as it moves.
    for (let body = first; body !== 0; body = this.nextSubBody(body)) {
      const joltId = body + layout.BODY_JOLT_ID
      const isActive = this.heap.ints[(this.motionOf(body) + layout.MOTION_AWAKE_INDEX) >> 2] >= 0
      if (this.writeVelocity(body, id) === isActive) continue
      if (isActive) this.jolt.BodyInterface_DeactivateBody_1(this.system.bodyInterface, joltId)
      else this.jolt.BodyInterface_ActivateBody_1(this.system.bodyInterface, joltId)
    }
  }

  wake(id: number): void {
    this.jolt.BodyInterface_ActivateBody_1(this.system.bodyInterface, this.addresses[id] + layout.BODY_JOLT_ID)
  }

  applyForce(id: number, force: Vec3, torque: Vec3): void {
    const { floats } = this.heap
    const motion = this.motionOf(this.addresses[id])
    for (let axis = 0; axis < 3; axis++) {
      floats[((motion + layout.MOTION_FORCE) >> 2) + axis] += force[axis]
      floats[((motion + layout.MOTION_TORQUE) >> 2) + axis] += torque[axis]
    }
  }

  addressOf(id: number): number {
    return this.addresses[id]
  }

  serialize(archive: Archive): void {
    this.extraSubBodies = archive.int(this.extraSubBodies)
    const idCount = archive.int(this.idCount)
    archive.range(this.addresses, 0, idCount)
    this.addresses.fill(0, idCount, this.idCount)
    this.idCount = idCount
  }

  private motionOf(body: number): number {
    return this.heap.ints[(body + layout.BODY_MOTION) >> 2]
  }

  private recordOf(body: number): number {
    return this.heap.ints[(body + layout.BODY_RECORD) >> 2]
  }

  private nextSubBody(body: number): number {
    return this.heap.ints[(this.recordOf(body) + layout.RECORD_NEXT_SUB_BODY) >> 2]
  }

  /** Appends a body to a batch that has `size` entries, and returns how many it has then. */
  private putInBatch(size: number, id: number): number {
    const { ints } = this.heap
    let end = size
    for (let body = this.addresses[id]; body !== 0; body = this.nextSubBody(body)) {
      ints[(this.batch >> 2) + end++] = ints[(body + layout.BODY_JOLT_ID) >> 2]
    }
    return end
  }

  private createAll(descriptions: readonly BodyDescription[]): void {
    const subBodies: BodyDescription[] = []
    for (const description of descriptions) {
      if (description.parts.length < 2) subBodies.push(description)
      else for (const parts of this.shapes.divide(description.parts)) subBodies.push({ ...description, parts })
    }
    const records: number[] = []
    let created = 0
    try {
      // Records first, so that the bodies lie side by side. A step passes over them several times.
      for (const subBody of subBodies) records.push(createRecord(this.heap, subBody))
      for (; created < subBodies.length; created++) this.createSubBody(subBodies[created], records[created])
    } catch (error) {
      for (const record of records.slice(created)) this.heap.free(record)
      for (const { id } of descriptions) this.destroy(id)
      throw error
    } finally {
      // The template would keep the last shape alive.
      this.jolt.BodyCreationSettings_SetShape_1(this.template, this.shapes.empty)
    }
  }

  private createSubBody(description: BodyDescription, record: number): void {
    const { jolt, heap } = this
    const { id } = description
    this.fillTemplate(description)
    const body = jolt.BodyInterface_CreateBody_1(this.system.bodyInterface, this.template)
    if (body === 0) {
      throw new PhysicsError('limit-exceeded', 'Jolt has no room for so many bodies with very large meshes')
    }
    const { ints } = heap
    if (this.addresses[id] !== 0) this.extraSubBodies++
    ints[(record + layout.RECORD_NEXT_SUB_BODY) >> 2] = this.addresses[id]
    const index = ints[(body + layout.BODY_JOLT_ID) >> 2] & layout.JOLT_INDEX_MASK
    this.addresses[id] = body
    this.idCount = Math.max(this.idCount, id + 1)
    ints[(this.stepModule.tables.bodies >> 2) + index] = body
    ints[(body + layout.BODY_RECORD) >> 2] = record
    ints[(body + layout.BODY_CORE_ID) >> 2] = id
    markFiltered(heap, record, this.colliders)
    // Jolt's bounces allow for the gravity on both bodies, even on one that does not fall.
    if (description.motion === 'kinematic') heap.floats[(this.motionOf(body) + layout.MOTION_GRAVITY_SCALE) >> 2] = 0
    if (description.motion !== 'dynamic') return
    // Jolt reuses a pair's contacts until it has moved by 1 mm or 2°, which is too coarse for a thin body.
    if (heap.floats[(record + layout.RECORD_SLOP) >> 2] < Math.fround(PENETRATION_SLOP)) {
      heap.bytes[body + layout.BODY_FLAGS] |= layout.FLAG_CACHE_INVALID
    }
    this.writeDynamics(description)
    this.effort.add(body, description.solverIterations ?? 0)
    if (!description.asleep) this.writeVelocity(body, id)
  }

  private destroy(id: number): void {
    const { heap, addresses, batch } = this
    this.effort.remove(addresses[id])
    while (addresses[id] !== 0) {
      const body = addresses[id]
      addresses[id] = this.nextSubBody(body)
      if (addresses[id] !== 0) this.extraSubBodies--
      heap.free(this.recordOf(body))
      heap.ints[batch >> 2] = heap.ints[(body + layout.BODY_JOLT_ID) >> 2]
      this.jolt.BodyInterface_DestroyBody_1(this.system.bodyInterface, batch)
    }
  }

  private fillTemplate(description: BodyDescription): void {
    const { jolt, heap, template, states } = this
    const { id, motion, parts } = description
    const shape = this.shapes.assemble(parts, motion !== 'dynamic')
    jolt.BodyCreationSettings_SetShape_1(template, shape)
    this.shapes.release(shape)
    jolt.BodyCreationSettings_set_mMotionType_1(template, MOTION_TYPES[motion])
    jolt.BodyCreationSettings_set_mPosition_1(template, heap.vector(states, id * STATE_STRIDE + STATE_POSITION))
    jolt.BodyCreationSettings_set_mRotation_1(template, heap.rotation(states, id * STATE_STRIDE + STATE_ROTATION))
    // Jolt's sleep test would stop a slow kinematic body.
    jolt.BodyCreationSettings_set_mAllowSleeping_1(template, Number(motion === 'dynamic' && description.canSleep))
    jolt.BodyCreationSettings_set_mUseManifoldReduction_1(template, Number(mayMergeContacts(description)))
    jolt.BodyCreationSettings_set_mEnhancedInternalEdgeRemoval_1(template, Number(hasSurface(description)))
  }

  /** Writes mass and inertia directly. Jolt's setter would find principal axes again, and give a tiny body a 1 m ball's. */
  private writeDynamics({ id, mass, inertia, lockedAxes, gravityScale, maxSpeed, maxAngularSpeed }: BodyDescription) {
    const { heap } = this
    const { floats } = heap
    const motion = this.motionOf(this.addresses[id])
    const freeAxes = ~lockedAxes & ALL_AXES
    heap.bytes[motion + layout.MOTION_FREE_AXES] = freeAxes
    heap.writeVector(motion + layout.MOTION_INVERSE_INERTIA, 1 / inertia[0], 1 / inertia[1], 1 / inertia[2])
    heap.writeFloats(motion + layout.MOTION_INERTIA_ROTATION, IDENTITY, 0, 4)
    floats[(motion + layout.MOTION_INVERSE_MASS) >> 2] = freeAxes & LINEAR_AXES ? 1 / mass : 0
    floats[(motion + layout.MOTION_GRAVITY_SCALE) >> 2] = gravityScale
    floats[(motion + layout.MOTION_MAX_SPEED) >> 2] = maxSpeed
    floats[(motion + layout.MOTION_MAX_ANGULAR_SPEED) >> 2] = maxAngularSpeed
  }

  /** Returns whether the velocity is other than zero. */
  private writeVelocity(body: number, id: number): boolean {
    const motion = this.motionOf(body)
    const freeAxes = this.heap.bytes[motion + layout.MOTION_FREE_AXES]
    const state = id * STATE_STRIDE
    const moves = this.writeFreeAxes(motion + layout.MOTION_LINEAR, state + STATE_LINEAR, freeAxes)
    const turns = this.writeFreeAxes(motion + layout.MOTION_ANGULAR, state + STATE_ANGULAR, freeAxes >> 3)
    return moves || turns
  }

  private writeFreeAxes(address: number, start: number, freeAxes: number): boolean {
    const x = freeAxes & 1 ? this.states[start] : 0
    const y = freeAxes & 2 ? this.states[start + 1] : 0
    const z = freeAxes & 4 ? this.states[start + 2] : 0
    this.heap.writeVector(address, x, y, z)
    return x !== 0 || y !== 0 || z !== 0
  }
}

/** Creation settings with a placeholder mass, so that Jolt never asks a shape for one. */
export function createTemplate(jolt: Jolt, heap: Heap): number {
  const template = jolt.BodyCreationSettings_BodyCreationSettings_0()
  jolt.BodyCreationSettings_set_mOverrideMassProperties_1(template, MASS_AND_INERTIA_PROVIDED)
  const mass = jolt.BodyCreationSettings_get_mMassPropertiesOverride_0(template)
  jolt.MassProperties_SetMassAndInertiaOfSolidBox_2(mass, heap.vector([1, 1, 1]), 1)
  return template
}
