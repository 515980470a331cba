import type { BodyPart } from '../../backend/engine.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { createPose, createScaledPose, ORIGIN, relativePose, samePose } from '../../base/math/pose.js'
import { DYNAMIC, FOLLOWER, KINEMATIC, STATIC } from '../../base/roles.js'
import type { Scalar } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyRecord, BodyTable } from '../../state/bodies/body-table.js'
import type { BodyValues } from '../../state/bodies/body-values.js'
import { STATIC_BODY } from '../../state/bodies/body-values.js'
import {
  describeBody,
  greatestTurnReachOf,
  safeTravelOf,
  sameBuild,
  sameTuning,
  thinnestOf,
} from '../../state/bodies/description.js'
import type { Forces } from '../../state/bodies/forces.js'
import { IMMOVABLE } from '../../state/bodies/inertia.js'
import type { Kinematics } from '../../state/bodies/kinematics.js'
import { ANGULAR, LINEAR, type Velocities } from '../../state/bodies/velocities.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Filter } from '../../state/colliders/filter.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { Space } from '../../state/space.js'
import { InertiaCache } from './inertia-cache.js'

const MOTIONS = { static: STATIC, kinematic: KINEMATIC, dynamic: DYNAMIC }
const NO_MEMBERS: readonly number[] = []
const bodyPose = createScaledPose()
const colliderPose = createScaledPose()

/** As `filter`, but with no copy if all pass, as they nearly always do. */
function select(members: readonly number[], test: (member: number) => boolean): readonly number[] {
  for (let i = 0; i < members.length; i++) if (!test(members[i])) return members.filter(test)
  return members
}

export interface AssemblerParts {
  bodies: BodyTable
  colliders: ColliderTable
  transforms: Transforms
  velocities: Velocities
  kinematics: Kinematics
  forces: Forces
  filter: Filter
  space: Space
  joints: JointTable
  faults: Faults
}

/** Builds a body from its entity's components and the colliders that belong to it. */
export class Assembler {
  /** Entities whose body found no room below `maxBodies`. */
  readonly waiting: IntSet
  /** Bodies that are simulated from the next tick on, and until then follow their parent. */
  private readonly newBodies: IntSet
  private readonly engineBodies: Scalar
  private readonly inertias: InertiaCache

  constructor(
    store: StateStore,
    private readonly parts: AssemblerParts,
    private readonly maxBodies: number,
  ) {
    this.waiting = store.intSet()
    this.newBodies = store.intSet()
    this.engineBodies = store.scalar()
    this.inertias = new InertiaCache(parts.colliders)
  }

  get room(): number {
    return this.maxBodies - this.engineBodies.value
  }

  /** `members` are the entities with a collider that has a shape and belongs to `entity`, enabled or not. */
  build(entity: number, members: readonly number[]): void {
    const { bodies, colliders, transforms, kinematics } = this.parts
    const body = bodies.ofEntity[entity] || bodies.create(entity)
    const values = bodies.rigidbodies.get(entity) ?? STATIC_BODY
    const motion = MOTIONS[values.motion]
    const previous = bodies.motion[body]
    const keepsItsPose = motion === KINEMATIC && transforms.roles[entity] === KINEMATIC
    transforms.readWorld(entity, bodyPose)

    for (let i = 0; i < members.length; i++) this.fitCollider(members[i], entity, motion === DYNAMIC)
    const shaped = select(members, this.hasParts)
    const enabled = select(shaped, this.isEnabled)
    const isOut = members.length > 0 && enabled.length === 0

    bodies.motion[body] = motion
    this.updateInertia(body, values, isOut ? shaped : enabled)
    const record = bodies.get(body)
    for (let i = 0; i < shaped.length; i++) colliders.placeInBody(shaped[i], record.frame)
    if (!keepsItsPose) bodies.place(body, bodyPose)

    const solved = select(enabled, this.isSolved)
    const isJoined = this.parts.joints.of(entity).size > 0
    const description = isOut ? undefined : describeBody(body, record, this.partsOf(solved), isJoined)
    if (isOut) this.waiting.delete(entity)
    if (isOut || !this.admit(entity, record, description)) this.withdraw(body)
    else this.enter(body, enabled, description)

    if (motion === previous && (motion !== KINEMATIC || keepsItsPose)) return
    bodies.stop(body)
    if (motion === KINEMATIC) kinematics.start(body, previous !== KINEMATIC)
    // A body that was dynamic stops when it becomes kinematic: only a velocity that the game wrote is a drive.
    if (previous === DYNAMIC || previous === motion) return
    this.parts.velocities.markWritten(entity, LINEAR)
    this.parts.velocities.markWritten(entity, ANGULAR)
  }

  /** Gives a body the settings of its entity, which differ from its own in `TUNING` at most. */
  tune(entity: number): void {
    const { bodies } = this.parts
    const body = bodies.ofEntity[entity]
    const values = bodies.rigidbodies.get(entity)
    if (body === 0 || !values) return
    const { values: oldValues, inertia, frame, colliders, description } = bodies.get(body)
    if (values === oldValues) return
    bodies.setValues(body, values, inertia, frame)
    bodies.gravityScale[body] = values.gravityScale
    if (description) this.setContents(body, colliders, describeBody(body, bodies.get(body), description.parts, true))
  }

  /** Drops the detached colliders from a static body, without a rebuild. Returns false if that leaves nothing solid. */
  trim(entity: number): boolean {
    const { bodies, colliders, filter } = this.parts
    const body = bodies.ofEntity[entity]
    if (body === 0) return false
    const { colliders: members, description } = bodies.get(body)
    const parts = description?.parts.filter((part) => colliders.body[part.collider] === body)
    if (!description || !parts?.length) return false
    const staying = members.filter((member) => colliders.body[member] === body)
    bodies.setContents(body, staying, { ...description, parts })
    bodies.tuningDirty.add(body)
    filter.markPartners(entity)
    return true
  }

  /** Takes away the body of an entity, if it has one. */
  dismantle(entity: number): void {
    const { bodies } = this.parts
    const body = bodies.ofEntity[entity]
    if (body === 0) return
    this.waiting.delete(entity)
    this.withdraw(body)
    this.parts.forces.drop(body)
    bodies.destroy(body)
  }

  /** Takes a body out of the simulation. It keeps its id. */
  withdraw(body: number): void {
    const { bodies, transforms, kinematics } = this.parts
    this.exchangeColliders(body, NO_MEMBERS)
    this.setContents(body, NO_MEMBERS, undefined)
    bodies.simulated[body] = 0
    bodies.setAsleep(body, 0)
    kinematics.stop(body)
    this.newBodies.delete(body)
    transforms.setRole(bodies.entity[body], FOLLOWER)
  }

  /** Takes a collider out of the simulation. */
  detach(collider: number): void {
    const { colliders, space, filter } = this.parts
    if (colliders.body[collider] === 0) return
    colliders.body[collider] = 0
    colliders.changed.add(collider)
    space.remove(collider)
    filter.markPartners(collider)
  }

  /** From this tick on, the new bodies hold their own pose. */
  startNewBodies(): void {
    const { bodies, transforms } = this.parts
    for (let i = 0; i < this.newBodies.count; i++) {
      const body = this.newBodies.items[i]
      transforms.setRole(bodies.entity[body], bodies.motion[body])
    }
    this.newBodies.clear()
  }

  private readonly hasParts = (member: number): boolean => this.parts.colliders.get(member).parts.length > 0

  private readonly isEnabled = (member: number): boolean => this.parts.colliders.seenEnabled[member] !== 0

  private readonly isSolved = (member: number): boolean => {
    const { bodies, colliders, filter } = this.parts
    return !colliders.sensor[member] && filter.isSolved(member, bodies.ofEntity[colliders.owner[member]])
  }

  /** Scales a collider's shape, and finds its place in the body at `bodyPose`. */
  private fitCollider(member: number, owner: number, convexOnly: boolean): void {
    const { colliders, transforms, faults } = this.parts
    transforms.readWorld(member, colliderPose)
    colliders.owner[member] = owner
    const offset = member === owner ? ORIGIN : relativePose(createPose(), bodyPose, colliderPose)
    try {
      colliders.shape(member, offset, colliderPose.scale, convexOnly)
    } catch (thrown) {
      faults.addCaught(thrown, member)
    }
  }

  private partsOf(members: readonly number[]): readonly BodyPart[] {
    const { colliders } = this.parts
    if (members.length === 1) return colliders.get(members[0]).bodyParts
    return members.flatMap((member) => colliders.get(member).bodyParts)
  }

  /** Gives a body its new settings, and the mass that they and its colliders make. */
  private updateInertia(body: number, values: BodyValues, members: readonly number[]): void {
    const { bodies } = this.parts
    const old = bodies.get(body)
    const inertia = bodies.motion[body] === STATIC ? IMMOVABLE : this.inertias.get(values, members, bodyPose.scale)
    const frame = bodies.motion[body] === DYNAMIC ? inertia.frame : ORIGIN
    if (frame !== old.frame && !samePose(frame, old.frame)) bodies.poseDirty.add(body)
    bodies.setValues(body, values, inertia, frame)
  }

  private admit(entity: number, record: BodyRecord, description: BodyRecord['description']): boolean {
    if (!description || record.description || this.room > 0) {
      this.waiting.delete(entity)
      return true
    }
    if (!this.waiting.has(entity)) {
      const message = `The world is full: maxBodies is ${this.maxBodies}. This body waits until there is room`
      this.parts.faults.addCaught(
        new PhysicsError('limit-exceeded', message, { field: 'maxBodies', value: this.maxBodies }),
        entity,
      )
    }
    this.waiting.add(entity)
    return false
  }

  private enter(body: number, members: readonly number[], description: BodyRecord['description']): void {
    const { bodies, colliders, transforms, space } = this.parts
    const entity = bodies.entity[body]
    const motion = bodies.motion[body]
    const parts = this.partsOf(members)
    const { values, inertia } = bodies.get(body)
    bodies.simulated[body] = 1
    bodies.watchesSolids[body] = motion === KINEMATIC && values.kinematicContacts ? 1 : 0
    bodies.watches[body] = bodies.watchesSolids[body]
    for (let i = 0; i < members.length; i++) bodies.watches[body] |= colliders.sensor[members[i]]
    bodies.safeTravel[body] = safeTravelOf(parts, motion === KINEMATIC)
    bodies.turnReach[body] = greatestTurnReachOf(parts)
    const { mass, moments } = inertia
    bodies.mass[body] = mass
    for (let axis = 0; axis < 3; axis++) bodies.gyration[3 * body + axis] = moments[axis] / mass
    bodies.gravityScale[body] = values.gravityScale
    bodies.thinnest[body] = description ? thinnestOf(description.parts) : Number.POSITIVE_INFINITY
    this.exchangeColliders(body, members)
    this.setContents(body, members, description)
    space.refile(body)
    if (transforms.roles[entity] === FOLLOWER) this.newBodies.add(body)
    else transforms.setRole(entity, motion)
  }

  private exchangeColliders(body: number, members: readonly number[]): void {
    const { bodies, colliders, filter } = this.parts
    const record = bodies.get(body)
    const staying = record.colliders.length > 0 && members.length > 0 ? new Set(members) : undefined
    for (let i = 0; i < record.colliders.length; i++) {
      const old = record.colliders[i]
      if (colliders.body[old] === body && !staying?.has(old)) this.detach(old)
    }
    for (let i = 0; i < members.length; i++) {
      const member = members[i]
      colliders.body[member] = body
      colliders.changed.add(member)
      filter.markPartners(member)
    }
    filter.markPartners(bodies.entity[body])
  }

  private setContents(body: number, members: readonly number[], description: BodyRecord['description']): void {
    const { bodies } = this.parts
    const old = bodies.get(body).description
    if (sameBuild(old, description)) {
      const isTuned = old && description && !sameTuning(old, description)
      bodies.setContents(body, members, isTuned ? { ...description, parts: old.parts, inertia: old.inertia } : old)
      if (!isTuned) return
      bodies.tuningDirty.add(body)
      bodies.changedByGame.add(body)
      bodies.wake(body)
      return
    }
    this.engineBodies.value += (description ? 1 : 0) - (old ? 1 : 0)
    bodies.setContents(body, members, description)
    bodies.setAsleep(body, 0)
    bodies.descriptionDirty.add(body)
    bodies.changedByGame.add(body)
    // The new mass may come with new locks and caps.
    if (description?.motion === 'dynamic') this.parts.velocities.markWritten(bodies.entity[body], LINEAR)
  }
}
