import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Faults } from '../../base/faults.js'
import {
  composeScaledPoses,
  createScaledPose,
  nearlyEqual,
  POSE_ROTATION,
  POSE_SCALE,
  POSE_STRIDE,
  readScaledPose,
  relativeScaledPose,
  type ScaledPose,
  writeScaledPose,
} from '../../base/math/pose.js'
import { normalizeQuat, readQuat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { readVector } from '../../base/math/vector.js'
import { DYNAMIC, FOLLOWER, JUMP, KINEMATIC, POSITION, ROTATION, SCALE, STATIC, WHOLE } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { TableMemory } from '../../kernel/table-kernel.js'
import { POSE_LENGTH } from '../../kernel/table-layout.js'
import type { Entities } from '../components/entities.js'
import type { WatchedFields } from '../components/watched-fields.js'
import type { Interpolation } from '../interpolation.js'
import type { Tree } from './tree.js'

/** Below this a scale is zero in single precision once it is squared. */
const MIN_SCALE = 1e-15

function isScale(scale: Vec3): boolean {
  return Math.abs(scale[0]) >= MIN_SCALE && Math.abs(scale[1]) >= MIN_SCALE && Math.abs(scale[2]) >= MIN_SCALE
}

function isRotation(lengthSquared: number): boolean {
  return lengthSquared >= check.MIN_QUAT_LENGTH_SQUARED && lengthSquared <= check.MAX_MAGNITUDE ** 2
}

export const checkScale: check.Check<Vec3> = (value, field) => {
  const scale = check.vector(value, field)
  return isScale(scale) ? scale : check.refuse(field, 'three numbers that are not zero', value)
}

const IDENTITY = createScaledPose()
const FLAT_IDENTITY = [...IDENTITY.position, ...IDENTITY.rotation, ...IDENTITY.scale]
const local = createScaledPose()
const parentPose = createScaledPose()
const worldPose = createScaledPose()
const oldPose = createScaledPose()

/** Every entity's local `Transform`, and the world pose that follows from it. A missing one counts as the identity. */
export class Transforms {
  /** {@link POSE_STRIDE} numbers for each entity. */
  readonly world: Float64Array
  /** Entities whose world pose has changed other than by their own simulation, until the bodies have caught up. */
  readonly moved: IntSet
  /** For each entity in `moved`, the parts that the game wrote, {@link SCALE} if that has changed, and {@link JUMP}. */
  readonly written: Uint8Array
  private readonly found = new IntList()
  /** Entities that have lost their `Transform`. Their fields are cleared later, as the game's observers may read them. */
  private readonly dropped: IntSet

  constructor(
    store: StateStore,
    tables: TableMemory,
    readonly fields: WatchedFields,
    private readonly entities: Entities,
    private readonly tree: Tree,
    readonly roles: Uint8Array,
    private readonly interpolation: Interpolation,
    private readonly faults: Faults,
  ) {
    this.world = store.keep(tables.world, POSE_STRIDE)
    this.moved = store.intSet()
    this.written = store.column(Uint8Array)
    this.dropped = store.intSet()
  }

  /** Clears what the last owner of the id left. */
  reset(entity: number): void {
    this.roles[entity] = FOLLOWER
    this.written[entity] = 0
    this.dropped.delete(entity)
    this.fields.reset(entity, FLAT_IDENTITY)
    writeScaledPose(this.world, entity * POSE_STRIDE, IDENTITY)
    this.interpolation.reset(entity, IDENTITY)
  }

  addLocal(entity: number): void {
    if (this.dropped.has(entity)) this.clearLocal(entity)
    this.dropped.delete(entity)
  }

  dropLocal(entity: number): void {
    this.dropped.add(entity)
  }

  /** Makes the entities that have lost their `Transform` count as the identity. */
  clearDropped(): void {
    const { dropped } = this
    if (dropped.count === 0) return
    for (let i = 0; i < dropped.count; i++) {
      if (this.entities.known[dropped.items[i]]) this.clearLocal(dropped.items[i])
    }
    dropped.clear()
  }

  readLocal(entity: number, out: ScaledPose): ScaledPose {
    this.fields.readSeen(entity, 0, out.position)
    normalizeQuat(out.rotation, this.fields.readSeen(entity, POSE_ROTATION, out.rotation))
    this.fields.readSeen(entity, POSE_SCALE, out.scale)
    return out
  }

  readWorld(entity: number, out: ScaledPose): ScaledPose {
    return readScaledPose(out, this.world, entity * POSE_STRIDE)
  }

  /** Takes in every direct write to a `Transform`. */
  noticeAll(): void {
    const { found } = this
    this.fields.findWrites(this.entities.highest, found)
    for (let i = 0; i < found.count; i++) {
      const entity = found.items[i]
      if (!this.entities.known[entity]) this.fields.disregard(entity)
      else if (!this.takeTarget(entity)) this.notice(entity)
    }
    found.clear()
  }

  /** Takes in the direct writes that an entity's world pose depends on. */
  notice(entity: number): void {
    const parent = this.tree.parent[entity]
    if (parent !== 0) this.notice(parent)
    const parts = this.takeWrites(entity)
    if (parts !== 0) this.refresh(entity, parts, true)
  }

  /** Sets some `parts` of the local `Transform`, as a write by the game. They may include {@link JUMP}. */
  setLocal(entity: number, pose: ScaledPose, parts: number): void {
    this.writeLocal(entity, pose, parts)
    this.refresh(entity, parts, true)
  }

  /** As `setLocal`, from a pose in world space. */
  setWorld(entity: number, pose: ScaledPose, parts: number): void {
    this.setLocal(entity, this.toLocal(entity, pose), parts)
  }

  /** Moves an entity to another parent. With `keepWorld` its local `Transform` changes, else its world pose. */
  reparent(entity: number, parent: number, keepWorld: boolean): void {
    this.notice(entity)
    if (parent !== 0) this.notice(parent)
    const isReleased = keepWorld && parent === 0 && this.roles[entity] < KINEMATIC
    if (isReleased) this.interpolation.release(entity, this.readWorld(entity, worldPose))
    this.tree.link(entity, parent)
    if (!keepWorld) {
      this.refresh(entity, WHOLE, true)
      if (this.roles[entity] < KINEMATIC) this.interpolation.snap(entity, this.readLocal(entity, local), WHOLE)
      return
    }
    this.writeLocal(entity, this.toLocal(entity, this.readWorld(entity, worldPose)), WHOLE)
    if (this.roles[entity] < KINEMATIC && !isReleased) this.interpolation.snap(entity, local, WHOLE)
  }

  setRole(entity: number, role: number): void {
    const wasDrawnInWorld = this.roles[entity] >= KINEMATIC
    this.roles[entity] = role
    if (role >= KINEMATIC === wasDrawnInWorld) return
    this.interpolation.snap(
      entity,
      wasDrawnInWorld ? this.readLocal(entity, local) : this.readWorld(entity, local),
      WHOLE,
    )
  }

  /**
   * Takes the world position and rotation that the simulation gave an entity. Returns true if it has a parent or
   * children, and so needs `landInTree` once all have landed.
   */
  land(entity: number, from: Float64Array, start: number): boolean {
    for (let i = 0; i < POSE_LENGTH; i++) this.world[entity * POSE_STRIDE + i] = from[start + i]
    if (this.tree.parent[entity] !== 0) return true
    this.fields.copy(entity, from, start, POSE_LENGTH)
    return this.tree.firstChild[entity] !== 0
  }

  landInTree(entity: number): void {
    if (this.tree.parent[entity] !== 0) this.deriveLocal(entity)
    this.refreshChildren(entity, 0, false)
  }

  /** The game's own arrays keep their values. */
  private clearLocal(entity: number): void {
    const { fields } = this
    const parts =
      (fields.isBorrowed(0) ? 0 : POSITION) |
      (fields.isBorrowed(POSE_ROTATION) ? 0 : ROTATION) |
      (fields.isBorrowed(POSE_SCALE) ? 0 : SCALE)
    this.setLocal(entity, IDENTITY, parts)
  }

  private writeLocal(entity: number, pose: ScaledPose, parts: number): void {
    if (parts & POSITION) this.fields.write(entity, 0, pose.position)
    if (parts & ROTATION) this.fields.write(entity, POSE_ROTATION, pose.rotation)
    if (parts & SCALE) this.fields.write(entity, POSE_SCALE, pose.scale)
  }

  private toLocal(entity: number, pose: ScaledPose): ScaledPose {
    const parent = this.tree.parent[entity]
    return relativeScaledPose(local, parent === 0 ? IDENTITY : this.readWorld(parent, parentPose), pose)
  }

  private deriveLocal(entity: number): void {
    this.writeLocal(entity, this.toLocal(entity, this.readWorld(entity, worldPose)), POSITION | ROTATION)
  }

  /**
   * As `notice` straight after a scan, for the usual write: a good position or rotation of a kinematic body that has neither a
   * parent nor a child. Returns false, with nothing changed, for any other.
   */
  private takeTarget(entity: number): boolean {
    const { world, tree } = this
    const { live, seen, stride } = this.fields
    if (this.roles[entity] !== KINEMATIC || tree.parent[entity] !== 0 || tree.firstChild[entity] !== 0) return false
    if (this.interpolation.turnsAtOnce[entity]) return false
    const at = entity * POSE_STRIDE
    let parts = 0
    let sizeSquared = 0
    for (let i = 0, field = entity; i < POSE_STRIDE; i++, field += stride) {
      const value = live[field]
      if (i >= POSE_SCALE) {
        if (value !== seen[field] || value !== world[at + i]) return false
      } else if (!check.isUsable(value)) return false
      else if (i >= POSE_ROTATION) sizeSquared += value * value
      if (value !== seen[field]) parts |= i < POSE_ROTATION ? POSITION : ROTATION
    }
    if (parts === 0 || !isRotation(sizeSquared)) return false
    const factor = 1 / Math.sqrt(sizeSquared)
    for (let i = 0, field = entity; i < POSE_LENGTH; i++, field += stride) {
      if (parts & (i < POSE_ROTATION ? POSITION : ROTATION)) seen[field] = live[field]
      world[at + i] = i < POSE_ROTATION ? seen[field] : seen[field] * factor
    }
    this.moved.add(entity)
    this.written[entity] |= parts
    return true
  }

  /** Accepts the entity's direct writes, undoes the bad ones, and returns the parts that changed. */
  private takeWrites(entity: number): number {
    const { fields } = this
    let parts = 0
    if (fields.isWritten(entity, 0, 3)) {
      const position = fields.read(entity, 0, local.position)
      if (check.isUsableVector(position)) parts |= POSITION
      else this.undo(entity, 0, position, check.vector, 'Transform.position')
    }
    if (fields.isWritten(entity, POSE_ROTATION, 4)) {
      const q = fields.read(entity, POSE_ROTATION, local.rotation)
      if (isRotation(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])) parts |= ROTATION
      else this.undo(entity, POSE_ROTATION, q, check.rotation, 'Transform.rotation')
    }
    if (fields.isWritten(entity, POSE_SCALE, 3)) {
      const scale = fields.read(entity, POSE_SCALE, local.scale)
      if (check.isUsableVector(scale) && isScale(scale)) parts |= SCALE
      else this.undo(entity, POSE_SCALE, scale, checkScale, 'Transform.scale')
    }
    if (parts !== 0) this.writeLocal(entity, local, parts)
    return parts
  }

  private undo(entity: number, first: number, value: number[], explain: check.Check<unknown>, field: string): void {
    this.fields.restore(entity, first, value.length)
    this.faults.addRefusal(explain, [...value], field, entity)
  }

  /**
   * Works out the world pose of an entity and its descendants. `parts` are those of its own that were written.
   * `byGame` is false when an ancestor was moved by the simulation, which changes no offset within a body.
   */
  private refresh(entity: number, parts: number, byGame: boolean): void {
    const role = this.roles[entity]
    const parent = this.tree.parent[entity]
    this.readWorld(entity, oldPose)
    this.readLocal(entity, local)
    const pose = parent === 0 ? local : composeScaledPoses(worldPose, this.readWorld(parent, parentPose), local)
    const rescaled = nearlyEqual(pose.scale, oldPose.scale) ? 0 : SCALE
    const holdsItsPose = role === DYNAMIC && !(parts & JUMP)
    if (holdsItsPose && !(parts & POSITION)) readVector(pose.position, oldPose.position)
    if (holdsItsPose && !(parts & ROTATION)) readQuat(pose.rotation, oldPose.rotation)
    writeScaledPose(this.world, entity * POSE_STRIDE, pose)

    if (role >= KINEMATIC) {
      const snapped = parts & JUMP ? WHOLE : (role === DYNAMIC ? parts : 0) | rescaled
      if (snapped !== 0) this.interpolation.snap(entity, pose, snapped)
      if (parts & ~snapped & ROTATION) this.interpolation.steer(entity, pose.rotation)
    } else if (parts & WHOLE) {
      if (role === STATIC || parts & JUMP) this.interpolation.snap(entity, local, parts)
      else this.interpolation.move(entity, local, parts)
    }

    if (holdsItsPose && parent !== 0) this.deriveLocal(entity)
    if (holdsItsPose && (parts | rescaled) === 0) return
    if (byGame || parts !== 0 || role !== FOLLOWER) {
      this.moved.add(entity)
      this.written[entity] |= parts | rescaled
    }
    this.refreshChildren(entity, parts & JUMP, byGame || parts !== 0)
  }

  private refreshChildren(entity: number, jump: number, byGame: boolean): void {
    const { firstChild, nextSibling } = this.tree
    for (let child = firstChild[entity]; child !== 0; child = nextSibling[child]) {
      // A child's own write is taken first, or deriving its local Transform would wipe that out.
      this.refresh(child, this.takeWrites(child) | jump, byGame)
    }
  }
}
