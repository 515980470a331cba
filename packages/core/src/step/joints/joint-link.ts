import type { Engine } from '../../backend/engine.js'
import { type JointDescription, type JointEnd, type JointMotion, WORLD_BODY } from '../../backend/joints.js'
import { IntSet } from '../../base/collections/int-set.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { composePoses, createPose, createScaledPose, type Pose, relativePose, samePose } from '../../base/math/pose.js'
import { DYNAMIC } from '../../base/roles.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { IMMOVABLE } from '../../state/bodies/inertia.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Filter } from '../../state/colliders/filter.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import { scaleFrame } from '../../state/joints/frames.js'
import type { JointRecord, JointTable } from '../../state/joints/joint-table.js'
import { createMotorNumbers } from '../../state/joints/motors.js'
import type { JointType } from '../../state/joints/settings.js'
import { describeMotion, type JointValues } from '../../state/joints/values.js'
import type { EngineLink } from '../bodies/engine-link.js'
import type { JointSleep } from './joint-sleep.js'

const entityPose = createScaledPose()
const frame = createPose()
const motorNumbers = createMotorNumbers()

export function assertHasJoints(engine: Engine, backend: string): void {
  if (!engine.joints)
    throw new PhysicsError('invalid-state', `The ${backend} backend has no joints`, { field: 'Joint' })
}

/** Why a joint cannot hold, if its ends belong to the bodies of these entities. `fate` ends the message. */
export function findEndFault(
  slots: Slots,
  { a, b }: JointValues,
  ownerA: number,
  ownerB: number,
  fate = '',
): PhysicsError | undefined {
  const idA = slots.idOf(a)
  const idB = slots.idOf(b ?? 0)
  if (ownerA === 0 || (b !== null && ownerB === 0)) {
    const [field, value] = ownerA === 0 ? ['Joint.a', idA] : ['Joint.b', idB]
    const message = `${field} must be a body or a part of one, but ${value} has neither a Rigidbody nor a Collider`
    return new PhysicsError('no-body', message + fate, { field, value })
  }
  if (ownerA !== ownerB) return undefined
  const message = `Joint.b must be on another body than Joint.a, but ${idA} and ${idB} are each a part of the body ${slots.idOf(ownerA)}`
  return new PhysicsError('no-body', message + fate, { field: 'Joint.b', value: idB })
}

export interface JointLinkParts {
  joints: JointTable
  bodies: BodyTable
  colliders: ColliderTable
  transforms: Transforms
  filter: Filter
  link: EngineLink
  jointSleep: JointSleep
  faults: Faults
  isInPrefab(entity: number): boolean
}

/** Keeps the engine's joints in line with the components, and with the bodies as those are rebuilt. */
export class JointLink {
  /** Joints that the engine holds for components that have gone. */
  private readonly retired: Map<number, JointDescription>
  /** Joints to send once the bodies have been. */
  private readonly due: IntSet
  private readonly slots: Slots

  constructor(
    store: StateStore,
    private readonly parts: JointLinkParts,
  ) {
    this.slots = store.slots
    this.retired = store.map()
    this.due = new IntSet(store.capacity)
  }

  /** Call before the record goes. */
  retire(entity: number): void {
    this.switchTo(entity, false)
    const { held } = this.parts.joints.get(entity)
    if (!held) return
    this.retired.set(entity, held)
    // At once, so that a save does not take them for sleepers.
    this.wake(held)
  }

  /** Takes a joint out of the engine at once. */
  takeOut(held: JointDescription): void {
    this.remove(held)
    this.parts.joints.update(held.id, { held: undefined })
  }

  /** Before colliders and bodies are sent: takes out the joints that have ended, or whose body is about to go. */
  withdraw(): void {
    const { joints, bodies } = this.parts
    if (this.retired.size > 0) {
      for (const joint of [...this.retired.values()].sort((first, second) => first.id - second.id)) this.remove(joint)
      this.retired.clear()
    }
    if (joints.all.count === 0) return
    const { touched, changed } = joints
    this.touchJointsOf(bodies.descriptionDirty)
    this.touchJointsOf(bodies.changedByGame)
    this.touchJointsOf(bodies.poseDirty)
    for (let i = 0; i < changed.count; i++) touched.add(changed.items[i])
    touched.sort()
    for (let i = 0; i < touched.count; i++) this.review(touched.items[i])
    touched.clear()
    changed.clear()
  }

  /** After the bodies are sent. */
  send(): void {
    const { due } = this
    due.sort()
    for (let i = 0; i < due.count; i++) {
      const record = this.parts.joints.find(due.items[i])
      if (record) this.sendOne(record)
    }
    due.clear()
    this.sendMotors()
  }

  /** After the engine has been replaced by one that has the bodies and no joints. Wakes nothing. */
  refill(): void {
    const { joints, bodies, link } = this.parts
    for (const joint of this.retired.values()) this.wake(joint)
    this.retired.clear()
    joints.all.sort()
    for (let i = 0; i < joints.all.count; i++) {
      const { held } = joints.get(joints.all.items[i])
      if (!held) continue
      if (bodies.descriptionDirty.has(held.a.body) || bodies.descriptionDirty.has(held.b.body)) {
        this.wake(held)
        joints.update(held.id, { held: undefined })
        joints.changed.add(held.id)
      } else link.engine.joints?.set(this.withPresentMotors(held))
    }
  }

  /** Moves the end that a joint has on the world, if it has one. Wakes nothing. */
  reanchor(entity: number, move: (frame: Pose) => Pose): void {
    const { joints, link } = this.parts
    const { values, held } = joints.get(entity)
    if (values.b === null) joints.update(entity, { values: { ...values, frameB: move(values.frameB) } })
    if (held?.b.body !== WORLD_BODY) return
    const moved = { ...held, b: { ...held.b, frame: move(held.b.frame) } }
    joints.update(entity, { held: moved })
    // A joint that has changed is sent anew before the next step, and its motors may no longer fit.
    if (!joints.changed.has(entity)) link.engine.joints?.set(this.withPresentMotors(moved))
  }

  private touchJointsOf(changed: IntSet): void {
    const { joints, bodies } = this.parts
    for (let i = 0; i < changed.count; i++) joints.touch(bodies.entity[changed.items[i]])
  }

  /** The body that an end is, or is a part of, or 0 if there is none yet. */
  private bodyOf(end: number | null, owner: number): number {
    const { bodies, colliders } = this.parts
    if (end === null) return WORLD_BODY
    return end === owner || colliders.owner[end] === owner ? bodies.ofEntity[owner] : 0
  }

  /** What a joint is between its bodies as they are now. */
  private describe({ entity, values }: JointRecord, bodyA: number, bodyB: number): JointDescription {
    const a = this.describeEnd(values.a, bodyA, values.frameA, values.type)
    const b = this.describeEnd(values.b, bodyB, values.frameB, values.type)
    return { id: entity, a, b, ...this.describeMotion(entity) }
  }

  private withPresentMotors(held: JointDescription): JointDescription {
    return { ...held, ...this.describeMotion(held.id) }
  }

  private describeMotion(entity: number): JointMotion {
    const { joints } = this.parts
    return describeMotion(joints.motors.updateValues(entity, joints.get(entity).values))
  }

  private review(entity: number): void {
    const { joints, bodies, isInPrefab } = this.parts
    const isChanged = joints.changed.has(entity)
    if (isChanged) {
      this.switchTo(entity, joints.get(entity).values.enabled && !isInPrefab(entity))
      this.checkEnds(joints.get(entity))
    }
    const { values, ownerA, ownerB, held, isOn, isReported, solvedBy } = joints.get(entity)
    const canHold = isOn && !isReported && solvedBy === 'engine'
    const bodyA = this.bodyOf(values.a, ownerA)
    const bodyB = this.bodyOf(values.b, ownerB)
    const isRebuilt = bodies.descriptionDirty.has(bodyA) || bodies.descriptionDirty.has(bodyB)
    const hasLostBody = bodyB === WORLD_BODY && values.b !== null
    const stays = held && canHold && !isRebuilt && !hasLostBody && bodyA === held.a.body && bodyB === held.b.body
    if (held && !stays) this.takeOut(held)
    if (!canHold) return
    if (isChanged || !stays || this.hasShifted(values, held)) this.due.add(entity)
    else if (bodies.changedByGame.has(bodyA) || bodies.changedByGame.has(bodyB)) this.wake(held)
  }

  /** Reports a joint that is on but whose ends cannot be joined, once for as long as that lasts. */
  private checkEnds({ entity, values, ownerA, ownerB, isOn, isReported }: JointRecord): void {
    const fault = isOn
      ? findEndFault(this.slots, values, ownerA, ownerB, '. The joint waits until that changes')
      : undefined
    if (isReported === (fault !== undefined)) return
    this.parts.joints.update(entity, { isReported: !isReported })
    if (fault) this.parts.faults.addCaught(fault, entity)
  }

  /** Whether a new scale, centre of mass or place of a part has moved a frame within its body. That needs no rebuild. */
  private hasShifted({ a, b, frameA, frameB, type }: JointValues, held: JointDescription): boolean {
    return this.hasEndShifted(held.a, a, frameA, type) || (b !== null && this.hasEndShifted(held.b, b, frameB, type))
  }

  private hasEndShifted(end: JointEnd, entity: number, stored: Pose, type: JointType): boolean {
    const { bodies } = this.parts
    const isPart = bodies.entity[end.body] !== entity
    if (!isPart && !bodies.poseDirty.has(end.body) && !bodies.changedByGame.has(end.body)) return false
    return !samePose(this.findFrame(frame, entity, end.body, stored, type), end.frame)
  }

  /** Passes on what the game has written to live fields. A joint that the engine does not hold gets it when it is sent. */
  private sendMotors(): void {
    const { joints, link } = this.parts
    const { motors } = joints
    const engine = link.engine.joints
    for (let i = 0; i < motors.written.count; i++) {
      const entity = motors.written.items[i]
      const axes = motors.takeWrittenAxes(entity)
      const { held } = joints.get(entity)
      if (!held || !engine) continue
      this.wake(held)
      if (!engine.setMotor) {
        engine.set(this.withPresentMotors(held))
        continue
      }
      const driven = motors.readNumbers(held, axes, motorNumbers)
      for (let axis = 0; driven >> axis !== 0; axis++) {
        if ((driven >> axis) & 1) engine.setMotor(entity, axis, motorNumbers[axis])
      }
    }
    motors.written.clear()
  }

  private sendOne(record: JointRecord): void {
    const { bodies, link } = this.parts
    const a = this.bodyOf(record.values.a, record.ownerA)
    const b = this.bodyOf(record.values.b, record.ownerB)
    const areHeld = link.holds(a) && (record.values.b === null || link.holds(b))
    if (!areHeld || (bodies.motion[a] !== DYNAMIC && bodies.motion[b] !== DYNAMIC)) return
    const joint = this.describe(record, a, b)
    this.parts.joints.update(joint.id, { held: joint })
    link.engine.joints?.set(joint)
    this.wake(joint)
  }

  private describeEnd(entity: number | null, body: number, stored: Pose, type: JointType): JointEnd {
    const { inverseMass, inverseMoments, turns } = entity === null ? IMMOVABLE : this.parts.bodies.get(body).inertia
    const inBody = entity === null ? stored : this.findFrame(createPose(), entity, body, stored, type)
    return { body, frame: inBody, inverseMass, inverseMoments, turns }
  }

  /** A frame that is stored in the space of `entity`, in that of the state of its `body`. */
  private findFrame(out: Pose, entity: number, body: number, stored: Pose, type: JointType): Pose {
    const { bodies, colliders, transforms } = this.parts
    scaleFrame(out, stored, transforms.readWorld(entity, entityPose).scale, type)
    if (bodies.entity[body] !== entity) composePoses(out, colliders.get(entity).offset, out)
    return relativePose(out, bodies.get(body).frame, out)
  }

  /** Switches a joint on or off, and with it the exclusion of the two entities that it names. */
  private switchTo(entity: number, isOn: boolean): void {
    const { joints, filter } = this.parts
    const { values, excluded, solvedBy } = joints.get(entity)
    const { a, b, collideConnected } = values
    const isWanted = isOn && !collideConnected && b !== null && solvedBy === 'engine'
    joints.update(entity, { isOn, excluded: isWanted ? [a, b] : undefined })
    if (isWanted && excluded?.[0] === a && excluded[1] === b) return
    if (excluded) filter.join(excluded[0], excluded[1], false)
    if (isWanted) filter.join(a, b, true)
  }

  private remove(joint: JointDescription): void {
    this.parts.link.engine.joints?.remove(joint.id)
    this.wake(joint)
  }

  private wake(joint: JointDescription): void {
    this.parts.jointSleep.wake(joint)
  }
}
