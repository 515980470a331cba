import {
  type Archive,
  type BodyDescription,
  type BodyPart,
  IntList,
  length,
  MAX_EFFORT,
  multiplyQuats,
  type Part,
  quat,
  readQuat,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_POSITION,
  STATE_ROTATION,
  STATE_STRIDE,
  type Vec3,
  vec3,
} from '@bitphys/core/backend'
import { Body, FIRST_LOCKED_TURN, LOCKED_MOVES, WorldPart } from './body.js'
import type { BroadPhase } from './broad-phase.js'
import { clear, type Heap, loadQuat, store } from './heap.js'
import { RecordPool } from './pools.js'
import { pointToWorld, writeRotation } from './pose.js'
import {
  BODY_ANGULAR,
  BODY_ANGULAR_DAMPING,
  BODY_GRAVITY_SCALE,
  BODY_INVERSE_INERTIA,
  BODY_INVERSE_MASS,
  BODY_LINEAR,
  BODY_LINEAR_DAMPING,
  BODY_MAX_ANGULAR_SPEED,
  BODY_MAX_SPEED,
  BODY_ORIGIN,
  BODY_RADIUS,
  BODY_ROTATION,
  BODY_STILL_ORIGIN,
  BODY_WORDS,
  PART_INDEX,
  PART_INNER_RADIUS,
  PART_OUTER_RADIUS,
  PART_RADIUS,
} from './records.js'
import type { Shapes } from './shapes.js'
import { refitTrees, shiftLeaf } from './tree-shift.js'

/** Moments whose ratio is below this differ only by rounding. */
const EQUAL_MOMENTS = 1.00001

const position = vec3()
const rotation = quat()

function isAtIdentity(part: Part): boolean {
  return length(part.position) === 0 && length(part.rotation) === 0
}

/** The bodies and their parts, and which of them are awake. */
export class Bodies {
  count = 0
  /** How many cannot move along some axis. */
  lockedCount = 0
  /** The dynamic bodies that are awake: read up to `awakeCount`. */
  readonly awake: Body[] = []
  awakeCount = 0
  /** By id, 1 where `Body.active`, for a loop that should not fetch the bodies. */
  readonly activeIds: Uint8Array
  /** By `WorldPart.index`. */
  readonly parts: WorldPart[] = []
  private readonly spareParts = new IntList()
  private readonly byId: Body[] = []
  private readonly records: RecordPool

  constructor(
    private readonly heap: Heap,
    private readonly shapes: Shapes,
    private readonly broadPhase: BroadPhase,
    private readonly states: Float64Array,
    maxIds: number,
  ) {
    this.activeIds = new Uint8Array(maxIds)
    this.records = new RecordPool(heap, BODY_WORDS)
  }

  get(id: number): Body {
    return this.byId[id]
  }

  add(description: BodyDescription): void {
    const { id, motion, parts } = description
    while (this.byId.length <= id) this.byId.push(new Body(this.byId.length))
    const body = this.byId[id]
    body.at = this.records.take()
    body.motion = motion
    body.lockedAxes = 0
    if (motion === 'dynamic') this.setDynamics(body, description)
    for (let index = parts.length - 1; index >= 0; index--) {
      this.addPart(body, parts[index], parts.length === 1 && isAtIdentity(parts[0]))
    }
    this.broadPhase.takeGroup(body, parts.length)
    this.movePose(body)
    if (motion === 'kinematic' || (motion === 'dynamic' && !description.asleep)) this.moveVelocity(body)
    if (!description.asleep) this.wake(body)
    if (!body.active) this.broadPhase.settle(body)
    this.count++
    if (body.lockedAxes & LOCKED_MOVES) this.lockedCount++
  }

  tune({ id, gravityScale, linearDamping, angularDamping }: BodyDescription): void {
    const { floats } = this.heap
    const { at } = this.byId[id]
    floats[at + BODY_GRAVITY_SCALE] = gravityScale
    floats[at + BODY_LINEAR_DAMPING] = linearDamping
    floats[at + BODY_ANGULAR_DAMPING] = angularDamping
  }

  remove(body: Body): void {
    if (body.motion === 'dynamic' && body.active) this.putToSleep(body)
    for (let part = body.firstPart; part; part = part.next) this.removePart(part)
    this.broadPhase.returnGroup(body)
    this.records.give(body.at)
    body.at = 0
    this.setActive(body, false)
    body.firstPart = undefined
    this.count--
    if (body.lockedAxes & LOCKED_MOVES) this.lockedCount--
  }

  removeParts(body: Body, colliders: ReadonlySet<number>): void {
    let previous: WorldPart | undefined
    for (let part = body.firstPart; part; part = part.next) {
      if (!colliders.has(part.collider)) {
        previous = part
        continue
      }
      this.removePart(part)
      if (previous) previous.next = part.next
      else body.firstPart = part.next
    }
  }

  movePose(body: Body): void {
    this.writePose(body)
    this.placeParts(body)
  }

  /** Manifolds hold their points in the frames of their parts, so they need no change. */
  shift(offset: Vec3): void {
    const { heap, broadPhase } = this
    const strays = new Set<Body>()
    broadPhase.flush()
    for (const body of this.byId) {
      if (body.at === 0) continue
      for (let axis = 0; axis < 3; axis++) heap.floats[body.at + BODY_STILL_ORIGIN + axis] -= offset[axis]
      this.writePose(body)
      for (let part = body.firstPart; part; part = part.next) {
        if (part.at !== body.at) this.writePartPose(part)
        if (!shiftLeaf(heap, part, offset)) strays.add(body)
      }
    }
    refitTrees(heap, broadPhase.address)
    for (const body of strays) {
      this.placeParts(body)
      if (!body.active) broadPhase.settle(body)
    }
  }

  moveVelocity(body: Body): void {
    const { floats } = this.heap
    const state = body.id * STATE_STRIDE
    let moves = false
    for (let axis = 0; axis < 3; axis++) {
      const linear = (body.lockedAxes >> axis) & 1 ? 0 : this.states[state + STATE_LINEAR + axis]
      const angular =
        (body.lockedAxes >> (FIRST_LOCKED_TURN + axis)) & 1 ? 0 : this.states[state + STATE_ANGULAR + axis]
      floats[body.at + BODY_LINEAR + axis] = linear
      floats[body.at + BODY_ANGULAR + axis] = angular
      moves ||= linear !== 0 || angular !== 0
    }
    if (body.motion === 'kinematic') this.setActive(body, moves)
  }

  /** Brings the parts to where the body now is. */
  placeParts(body: Body): void {
    for (let part = body.firstPart; part; part = part.next) {
      if (part.at !== body.at) this.writePartPose(part)
      this.broadPhase.place(part)
    }
  }

  wake(body: Body): void {
    if (body.motion !== 'dynamic') return
    body.stillTime = 0
    if (body.active) return
    const first = this.awakeCount
    this.activate(body)
    for (let index = first; index < this.awakeCount; index++) {
      const { joined } = this.awake[index]
      for (let link = 0; link < joined.length; link++) if (!joined[link].active) this.activate(joined[link])
    }
  }

  private activate(body: Body): void {
    body.stillTime = 0
    this.setActive(body, true)
    body.awakeIndex = this.awakeCount
    this.awake[this.awakeCount++] = body
  }

  /** The last awake body takes its place in the list. */
  putToSleep(body: Body): void {
    const last = this.awake[--this.awakeCount]
    this.awake[body.awakeIndex] = last
    last.awakeIndex = body.awakeIndex
    this.setActive(body, false)
    clear(this.heap.floats, body.at + BODY_LINEAR)
    clear(this.heap.floats, body.at + BODY_ANGULAR)
  }

  serialize(archive: Archive): void {
    const { activeIds, byId } = this
    activeIds.fill(0, 0, byId.length)
    this.count = archive.int(this.count)
    this.lockedCount = archive.int(this.lockedCount)
    this.awakeCount = archive.int(this.awakeCount)
    archive.list(this.awake)
    archive.list(byId)
    byId.forEach(archive.part)
    for (let id = 0; id < byId.length; id++) activeIds[id] = byId[id].active ? 1 : 0
    archive.list(this.parts)
    this.parts.forEach(archive.part)
    this.spareParts.serialize(archive)
    this.records.serialize(archive)
  }

  private writePose({ id, at }: Body): void {
    const { floats } = this.heap
    const state = id * STATE_STRIDE
    for (let axis = 0; axis < 3; axis++) floats[at + BODY_ORIGIN + axis] = this.states[state + STATE_POSITION + axis]
    writeRotation(floats, at, readQuat(rotation, this.states, state + STATE_ROTATION))
  }

  private writePartPose(part: WorldPart): void {
    const { floats } = this.heap
    const { at } = part.body
    store(floats, part.at + BODY_ORIGIN, pointToWorld(position, floats, at, part.position))
    loadQuat(rotation, floats, at + BODY_ROTATION)
    writeRotation(floats, part.at, multiplyQuats(rotation, rotation, part.rotation))
  }

  private setActive(body: Body, isActive: boolean): void {
    body.active = isActive
    this.activeIds[body.id] = isActive ? 1 : 0
  }

  private setDynamics(body: Body, description: BodyDescription): void {
    const { floats } = this.heap
    const { at } = body
    body.lockedAxes = description.lockedAxes
    body.solverIterations = description.solverIterations ?? 0
    body.effort = 0
    body.effortLimit = MAX_EFFORT
    body.canSleep = description.canSleep
    const [x, y, z] = description.inertia
    body.canTumble = Math.max(x, y, z) > Math.min(x, y, z) * EQUAL_MOMENTS
    floats[at + BODY_INVERSE_MASS] = 1 / description.mass
    this.tune(description)
    floats[at + BODY_MAX_SPEED] = description.maxSpeed
    floats[at + BODY_MAX_ANGULAR_SPEED] = description.maxAngularSpeed
    for (let axis = 0; axis < 3; axis++) floats[at + BODY_INVERSE_INERTIA + axis] = 1 / description.inertia[axis]
  }

  private removePart(part: WorldPart): void {
    this.broadPhase.remove(part)
    if (part.at !== part.body.at) this.records.give(part.at)
    part.hull = undefined
    part.source = undefined
    this.spareParts.push(part.index)
  }

  private addPart(body: Body, description: BodyPart, isWholeBody: boolean): void {
    if (this.spareParts.count === 0) {
      this.spareParts.push(this.parts.length)
      this.parts.push(new WorldPart(this.parts.length, body))
    }
    const part = this.parts[this.spareParts.pop()]
    part.at = isWholeBody ? body.at : this.records.take()
    part.body = body
    part.describe(description)
    part.next = body.firstPart
    body.firstPart = part
    part.shape = this.shapes.addressOf(description.geometry)
    const { floats, ints, doubles } = this.heap
    ints[part.at + PART_INDEX] = part.index
    doubles[(part.at + PART_INNER_RADIUS) >> 1] = part.innerRadius
    doubles[(part.at + PART_OUTER_RADIUS) >> 1] = part.outerRadius
    floats[part.at + PART_RADIUS] = part.isSurface ? Infinity : part.outerRadius
    const reach = length(description.position) + description.geometry.outerRadius
    floats[body.at + BODY_RADIUS] = Math.max(floats[body.at + BODY_RADIUS], reach)
  }
}
