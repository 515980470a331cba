import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { createScaledPose, nearlyEqual, relativePose, samePose } from '../../base/math/pose.js'
import { vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC, JUMP, KINEMATIC, SCALE, STATIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import { ANGULAR, LINEAR } from '../../state/bodies/velocities.js'
import type { Entities } from '../../state/components/entities.js'
import type { Tree } from '../../state/hierarchy/tree.js'
import type { Assembler, AssemblerParts } from './assembler.js'

const pose = createScaledPose()
const ownerPose = createScaledPose()
const velocity = vec3()

export interface ChangesParts extends Omit<AssemblerParts, 'filter' | 'forces' | 'faults'> {
  entities: Entities
  tree: Tree
  assembler: Assembler
  /** Told of an entity that has become a prefab, or stopped being one. */
  onPrefabChange(entity: number): void
}

/**
 * Collects what the game changes, and brings the bodies up to date with it on demand. The result depends on the
 * components that entities have then, never on the order in which they came.
 */
export class Changes {
  /** Whether the game's code has run since live fields were last scanned. Every frame begins by setting it. */
  gameHasRun = true
  /** Entities whose components, or whose place in the tree, have changed. */
  private readonly restructured: IntSet
  /** Entities whose body must be built, rebuilt or taken away. */
  private readonly stale: IntSet
  /** Entities whose damping or gravity scale has changed, which needs no rebuild. */
  private readonly tuned: IntSet
  /** Entities whose static body has lost solid colliders, which needs no rebuild either. */
  private readonly trimmed: IntSet
  private readonly newcomers = new IntList()

  constructor(
    store: StateStore,
    private readonly parts: ChangesParts,
  ) {
    this.restructured = store.intSet()
    this.stale = store.intSet()
    this.tuned = store.intSet()
    this.trimmed = store.intSet()
  }

  mark(entity: number): void {
    this.restructured.add(entity)
  }

  markTuned(entity: number): void {
    this.tuned.add(entity)
  }

  markSubtree(root: number): void {
    const { firstChild, nextSibling } = this.parts.tree
    this.mark(root)
    for (let child = firstChild[root]; child !== 0; child = nextSibling[child]) this.markSubtree(child)
  }

  /** Call before the entity's collider record goes. */
  removeCollider(entity: number): void {
    this.markLeaving(entity)
    this.parts.assembler.detach(entity)
    this.mark(entity)
  }

  /** Brings the bodies up to date with all that the game has done, direct writes to live fields included. */
  catchUp(): void {
    if (this.gameHasRun) this.noticeAll()
    this.gameHasRun = false
    this.apply()
  }

  private noticeAll(): void {
    const { entities, transforms, velocities, colliders, joints } = this.parts
    transforms.noticeAll()
    velocities.noticeAll(entities.highest)
    joints.motors.noticeAll(joints.all)
    for (
      let at = colliders.findToggled(1, entities.highest);
      at !== 0;
      at = colliders.findToggled(at + 1, entities.highest)
    ) {
      this.noticeEnabled(at)
    }
    for (let entity = entities.findPrefabChange(1); entity !== 0; entity = entities.findPrefabChange(entity + 1)) {
      this.isPrefab(entity)
    }
  }

  /** Takes in the direct writes that an operation on `entity` depends on. */
  notice(entity: number): void {
    const { transforms, velocities, colliders } = this.parts
    transforms.notice(entity)
    velocities.notice(entity)
    if (colliders.enabled[entity] !== colliders.seenEnabled[entity]) this.noticeEnabled(entity)
  }

  /** The entity with the `Rigidbody` that `entity` belongs to, or else `entity` itself. */
  ownerOf(entity: number): number {
    const { tree, bodies } = this.parts
    for (let at = entity; at !== 0; at = tree.parent[at]) if (bodies.rigidbodies.get(at)) return at
    return entity
  }

  /** The entity of the body that a joint to `entity` holds, or 0 if it has neither a `Rigidbody` nor a `Collider`. */
  ownerOfEnd(entity: number): number {
    const { bodies, colliders } = this.parts
    return bodies.rigidbodies.get(entity) || colliders.records.get(entity) ? this.ownerOf(entity) : 0
  }

  /** Call when a body gains or loses a joint. One that has nothing solid is in the engine only while it has any. */
  markJoined(owner: number): void {
    if (this.parts.bodies.rigidbodies.get(owner)?.motion !== 'dynamic') this.markStale(owner)
  }

  /** Brings the bodies up to date with all that has been noticed. */
  apply(): void {
    const { restructured, stale, tuned, newcomers } = this
    const { transforms, velocities, assembler } = this.parts
    const { moved } = transforms
    transforms.clearDropped()
    if (!this.hasAny()) return
    for (let i = 0; i < restructured.count; i++) this.markBodiesOf(restructured.items[i])
    restructured.clear()
    this.settleJoints()
    for (let i = 0; i < moved.count; i++) this.markIfReshaped(moved.items[i])
    this.trimBodies()

    stale.sort()
    // Bodies that go make room for those that come.
    for (let i = 0; i < stale.count; i++) {
      if (this.holdsRoom(stale.items[i])) this.rebuild(stale.items[i])
      else newcomers.push(stale.items[i])
    }
    for (let i = 0; i < newcomers.count; i++) this.rebuild(newcomers.items[i])
    newcomers.clear()
    stale.clear()
    this.admitWaiting()
    for (let i = 0; i < tuned.count; i++) assembler.tune(tuned.items[i])
    tuned.clear()

    for (let i = 0; i < moved.count; i++) this.move(moved.items[i])
    moved.clear()
    this.accelerate(velocities.linearWritten, LINEAR)
    this.accelerate(velocities.angularWritten, ANGULAR)
  }

  private hasAny(): boolean {
    const { transforms, velocities, joints, assembler } = this.parts
    const ofBodies = this.restructured.count + this.stale.count + this.tuned.count + this.trimmed.count
    const ofMotion = transforms.moved.count + velocities.linearWritten.count + velocities.angularWritten.count
    return ofBodies + ofMotion + joints.unsettled.count + assembler.waiting.count > 0
  }

  private noticeEnabled(entity: number): void {
    const { colliders } = this.parts
    colliders.seenEnabled[entity] = colliders.enabled[entity]
    if (colliders.records.get(entity)) this.mark(entity)
  }

  private changePrefab(entity: number): void {
    this.parts.onPrefabChange(entity)
    this.markSubtree(entity)
  }

  private markStale(entity: number): void {
    if (entity !== 0) this.stale.add(entity)
  }

  /** Marks the body that a collider is leaving. */
  private markLeaving(collider: number): void {
    const { bodies, colliders, assembler } = this.parts
    const owner = colliders.owner[collider]
    const body = colliders.body[collider]
    if (owner !== collider && body !== 0 && bodies.motion[body] === STATIC && !colliders.sensor[collider]) {
      assembler.detach(collider)
      this.trimmed.add(bodies.entity[body])
    } else this.markStale(owner)
  }

  private trimBodies(): void {
    const { trimmed, stale } = this
    for (let i = 0; i < trimmed.count; i++) {
      if (!stale.has(trimmed.items[i]) && !this.parts.assembler.trim(trimmed.items[i])) stale.add(trimmed.items[i])
    }
    trimmed.clear()
  }

  private markBodiesOf(entity: number): void {
    const { bodies, colliders, joints } = this.parts
    if (joints.find(entity)) joints.changed.add(entity)
    if (joints.all.count > 0) for (const joint of joints.naming(entity)) joints.unsettled.add(joint)
    if (colliders.records.get(entity)) {
      const owner = this.ownerOf(entity)
      if (owner !== colliders.owner[entity]) this.markLeaving(entity)
      this.markStale(owner)
      colliders.owner[entity] = 0
    }
    if (bodies.rigidbodies.get(entity) || bodies.ofEntity[entity] !== 0) this.markStale(entity)
  }

  /** Finds the bodies that the ends of joints belong to now. */
  private settleJoints(): void {
    const { joints } = this.parts
    const { unsettled } = joints
    unsettled.sort()
    for (let i = 0; i < unsettled.count; i++) {
      const { entity, values, ownerA, ownerB } = joints.get(unsettled.items[i])
      const a = this.ownerOfEnd(values.a)
      const b = values.b === null ? 0 : this.ownerOfEnd(values.b)
      if (a === ownerA && b === ownerB) continue
      joints.setOwners(entity, a, b)
      for (const owner of [ownerA, ownerB, a, b]) this.markJoined(owner)
    }
    unsettled.clear()
  }

  /** A move changes a body's form if it rescales something, or shifts a collider within the body. */
  private markIfReshaped(entity: number): void {
    const { bodies, colliders, transforms, tree } = this.parts
    if (bodies.rigidbodies.get(entity)?.centerOfMass) this.markStale(entity)
    const owner = colliders.owner[entity]
    if (owner === entity && tree.parent[entity] === 0 && !(transforms.written[entity] & SCALE)) return
    const collider = colliders.records.get(entity)
    if (!collider?.madeFor || owner === 0 || this.stale.has(owner)) return
    transforms.readWorld(entity, pose)
    const shifted =
      owner !== entity && !samePose(relativePose(pose, transforms.readWorld(owner, ownerPose), pose), collider.offset)
    if (shifted || !nearlyEqual(pose.scale, collider.madeFor.scale)) this.markStale(owner)
  }

  private holdsRoom(entity: number): boolean {
    const { bodies } = this.parts
    return bodies.descriptionOf(bodies.ofEntity[entity]) !== undefined
  }

  private admitWaiting(): void {
    const { assembler } = this.parts
    const { waiting } = assembler
    if (waiting.count === 0 || assembler.room === 0) return
    waiting.sort()
    for (const entity of waiting.items.slice(0, Math.min(waiting.count, assembler.room))) this.rebuild(entity)
  }

  private rebuild(entity: number): void {
    const { bodies, assembler, joints } = this.parts
    joints.touch(entity)
    const hasRigidbody = bodies.rigidbodies.get(entity) !== undefined
    const members = this.hasShape(entity) && (hasRigidbody || this.ownerOf(entity) === entity) ? [entity] : []
    if (hasRigidbody) this.addMembersBelow(entity, members)
    if ((hasRigidbody || members.length > 0) && !this.isInPrefab(entity)) assembler.build(entity, members)
    else assembler.dismantle(entity)
  }

  private hasShape(entity: number): boolean {
    return Boolean(this.parts.colliders.records.get(entity)?.values.shape)
  }

  private addMembersBelow(entity: number, members: number[]): void {
    const { bodies, tree } = this.parts
    for (let child = tree.firstChild[entity]; child !== 0; child = tree.nextSibling[child]) {
      if (bodies.rigidbodies.get(child) || this.isPrefab(child)) continue
      if (this.hasShape(child)) members.push(child)
      this.addMembersBelow(child, members)
    }
  }

  /** Also takes in a change of the tag. */
  private isPrefab(entity: number): boolean {
    if (this.parts.entities.noticePrefab(entity)) this.changePrefab(entity)
    return this.parts.entities.prefab[entity] === 1
  }

  isInPrefab(entity: number): boolean {
    for (let at = entity; at !== 0; at = this.parts.tree.parent[at]) if (this.isPrefab(at)) return true
    return false
  }

  private move(entity: number): void {
    const { bodies, transforms, kinematics, space } = this.parts
    const written = transforms.written[entity]
    transforms.written[entity] = 0
    const body = bodies.ofEntity[entity]
    if (body === 0) return
    if (transforms.roles[entity] === KINEMATIC && !(written & JUMP)) {
      kinematics.aim(body, written)
      return
    }
    bodies.place(body, transforms.readWorld(entity, pose))
    bodies.poseDirty.add(body)
    bodies.changedByGame.add(body)
    bodies.wake(body)
    space.outdate(body, true)
  }

  private accelerate(entities: IntSet, which: number): void {
    const { bodies, velocities, kinematics } = this.parts
    for (let i = 0; i < entities.count; i++) {
      const entity = entities.items[i]
      const body = bodies.ofEntity[entity]
      if (bodies.motion[body] === KINEMATIC) kinematics.drive(body, which, velocities.read(entity, which, velocity))
      if (bodies.motion[body] !== DYNAMIC) continue
      const at = body * STATE_STRIDE + STATE_LINEAR
      writeVector(bodies.states, at + LINEAR, velocities.read(entity, LINEAR, velocity))
      writeVector(bodies.states, at + ANGULAR, velocities.read(entity, ANGULAR, velocity))
      bodies.commitVelocity(body)
    }
    entities.clear()
  }
}
