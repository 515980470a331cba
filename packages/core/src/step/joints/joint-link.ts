import type { Engine } from '../../backend/engine.js'
import { type JointDescription, type JointEnd, WORLD_BODY } from '../../backend/joints.js'
import { IntSet } from '../../base/collections/int-set.js'
import { PhysicsError } from '../../base/errors.js'
import { createPose, createScaledPose, type Pose, relativePose, samePose } from '../../base/math/pose.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { IMMOVABLE } from '../../state/bodies/inertia.js'
import type { Filter } from '../../state/colliders/filter.js'
import type { Transforms } from '../../state/hierarchy/transforms.js'
import { scaleFrame } from '../../state/joints/frames.js'
import type { JointRecord, JointTable } from '../../state/joints/joint-table.js'
import type { JointType } from '../../state/joints/settings.js'
import type { JointValues } from '../../state/joints/values.js'
import { describeMotion } from '../../state/joints/values.js'
import type { EngineLink } from '../bodies/engine-link.js'

const entityPose = createScaledPose()
const frame = createPose()

export function assertHasJoints(engine: Engine, backend: string): void {
  if (!engine.joints)
    throw new PhysicsError('invalid-state', `The ${backend} backend has no joints`, { field: 'Joint' })
}

export interface JointLinkParts {
  joints: JointTable
  bodies: BodyTable
  transforms: Transforms
  filter: Filter
  link: EngineLink
  isInPrefab(entity: number): boolean
}

/** Keeps the engine's joints in line with the components, and with the bodies as those are rebuilt. */
export class JointLink {
  /** Joints that the engine holds for components that have gone. */
  private readonly retired: Map<number, JointDescription>
  /** Joints to send once the bodies have been. */
  private readonly due: IntSet

  constructor(
    store: StateStore,
    private readonly parts: JointLinkParts,
  ) {
    this.retired = store.map()
    this.due = new IntSet(store.capacity)
  }

  /** Call before the record goes. */
  retire(entity: number): void {
    this.switchTo(entity, false)
    const { held } = this.parts.joints.get(entity)
    if (held) this.retired.set(entity, held)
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
    const haveBodiesChanged = bodies.descriptionDirty.count + bodies.changedByGame.count + bodies.poseDirty.count > 0
    if (!haveBodiesChanged && joints.changed.count === 0) return
    for (let i = 0; i < joints.all.count; i++) this.review(joints.all.items[i])
    joints.changed.clear()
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
      } else link.engine.joints?.set(held)
    }
  }

  /** What a joint is between its bodies as they are now, if both exist. */
  private describe({ entity, values }: JointRecord): JointDescription | undefined {
    const a = this.describeEnd(values.a, values.frameA, values.type)
    const b = this.describeEnd(values.b, values.frameB, values.type)
    return a && b && { id: entity, a, b, ...describeMotion(values) }
  }

  private review(entity: number): void {
    const { joints, bodies, isInPrefab } = this.parts
    const isChanged = joints.changed.has(entity)
    if (isChanged) this.switchTo(entity, joints.get(entity).values.enabled && !isInPrefab(entity))
    const { values, held, isOn } = joints.get(entity)
    const bodyA = bodies.ofEntity[values.a]
    const bodyB = values.b === null ? WORLD_BODY : bodies.ofEntity[values.b]
    const isRebuilt = bodies.descriptionDirty.has(bodyA) || bodies.descriptionDirty.has(bodyB)
    const hasLostBody = bodyB === WORLD_BODY && values.b !== null
    const stays = held && isOn && !isRebuilt && !hasLostBody && bodyA === held.a.body && bodyB === held.b.body
    if (held && !stays) this.takeOut(held)
    if (!isOn) return
    if (isChanged || isRebuilt || (stays && this.hasShifted(values, held))) this.due.add(entity)
    else if (held && (bodies.changedByGame.has(bodyA) || bodies.changedByGame.has(bodyB))) this.wake(held)
  }

  /** Whether a new scale or centre of mass has moved a frame within its body. That can happen without a rebuild. */
  private hasShifted(values: JointValues, { a, b }: JointDescription): boolean {
    return this.hasEndShifted(a, values.frameA, values.type) || this.hasEndShifted(b, values.frameB, values.type)
  }

  private hasEndShifted(end: JointEnd, stored: Pose, type: JointType): boolean {
    const { poseDirty, changedByGame } = this.parts.bodies
    if (!poseDirty.has(end.body) && !changedByGame.has(end.body)) return false
    return !samePose(this.findFrame(frame, end.body, stored, type), end.frame)
  }

  private sendOne(record: JointRecord): void {
    const { bodies, link } = this.parts
    const joint = this.describe(record)
    if (!joint) return
    const { a, b } = joint
    const areHeld = link.holds(a.body) && (b.body === WORLD_BODY || link.holds(b.body))
    if (!areHeld || (bodies.motion[a.body] !== DYNAMIC && bodies.motion[b.body] !== DYNAMIC)) return
    this.parts.joints.update(joint.id, { held: joint })
    link.engine.joints?.set(joint)
    this.wake(joint)
  }

  private describeEnd(entity: number | null, stored: Pose, type: JointType): JointEnd | undefined {
    const { bodies } = this.parts
    const body = entity === null ? WORLD_BODY : bodies.ofEntity[entity]
    if (entity !== null && body === 0) return undefined
    const { inverseMass, inverseMoments, turns } = entity === null ? IMMOVABLE : bodies.get(body).inertia
    const inBody = entity === null ? stored : this.findFrame(createPose(), body, stored, type)
    return { body, frame: inBody, inverseMass, inverseMoments, turns }
  }

  private findFrame(out: Pose, body: number, stored: Pose, type: JointType): Pose {
    const { bodies, transforms } = this.parts
    transforms.readWorld(bodies.entity[body], entityPose)
    return relativePose(out, bodies.get(body).frame, scaleFrame(out, stored, entityPose.scale, type))
  }

  /** Switches a joint on or off, and with it the exclusion of its two bodies. */
  private switchTo(entity: number, isOn: boolean): void {
    const { joints, filter } = this.parts
    const { values, excluded } = joints.get(entity)
    const { a, b, collideConnected } = values
    const isWanted = isOn && !collideConnected && b !== null
    joints.update(entity, { isOn, excluded: isWanted ? [a, b] : undefined })
    if (isWanted && excluded?.[0] === a && excluded[1] === b) return
    if (excluded) filter.join(excluded[0], excluded[1], false)
    if (isWanted) filter.join(a, b, true)
  }

  private remove(joint: JointDescription): void {
    this.parts.link.engine.joints?.remove(joint.id)
    this.wake(joint)
  }

  private wake({ a, b }: JointDescription): void {
    this.parts.bodies.wake(a.body)
    this.parts.bodies.wake(b.body)
  }
}
